// The list of changes: by kind, then by folder. Only what can be seen is built, so its length
// does not matter. keys.js moves among the elements of the class `stop`.

import { folderNeededBy, seenLineage, withDependents } from "./plan.js";
import { KINDS, describe, element, grouped, hintFor, kindOf, listed, path, presentPath, readable, reversal } from "./words.js";

/** @typedef {import("./plan.js").Plan} Plan */
/** @typedef {import("./plan.js").Change} Change */

/** This many rows are built at a time, and up to this many changes every folder starts open. */
const CHUNK = 100;
/** @type {Record<string, string>} Letters that Unicode does not take apart. */
const PLAIN = { ß: "ss", ł: "l", ø: "o", đ: "d", ı: "i" };
const BADGES = { done: "Done", unticked: "Left as it is", skipped: "Skipped", refused: "Refused" };

/**
 * @param {string} text
 * @returns {string} Without case and accents.
 */
function folded(text) {
  return text.normalize("NFKD").toLowerCase().replace(/\p{M}|[ßłøđı]/gu, (letter) => PLAIN[letter] ?? "");
}

/**
 * @template Value
 * @param {HTMLElement} parent
 * @param {Value[]} values
 * @param {(value: Value) => HTMLElement} build
 * @returns {HTMLElement} The parent, with the first of them and a button for more.
 */
function inChunks(parent, values, build) {
  parent.append(...values.slice(0, CHUNK).map(build));
  if (values.length <= CHUNK) return parent;
  const button = element("button", "stop further", `Show more (${(values.length - CHUNK).toLocaleString("en")} left)`);
  const row = element("li", "", button);
  button.tabIndex = -1;
  button.addEventListener("click", () => {
    inChunks(parent, values.slice(CHUNK), build);
    row.nextElementSibling?.querySelector("input")?.focus();
    row.remove();
  });
  parent.append(row);
  return parent;
}

/**
 * @param {HTMLElement} row
 * @param {string} label
 * @param {() => void} [onToggle]
 * @returns {HTMLElement} A button that opens and closes the row.
 */
function opener(row, label, onToggle) {
  const button = element("button", "opener");
  Object.assign(button, { tabIndex: -1, ariaLabel: label, title: label, ariaExpanded: "false" });
  button.addEventListener("click", () => {
    button.ariaExpanded = String(row.classList.toggle("open"));
    onToggle?.();
  });
  return button;
}

export class ChangeList {
  /** @type {Map<HTMLInputElement, Change[]>} */
  #boxes = new Map();
  /** @type {Map<Change, string>} What the search looks at. */
  #words = new Map();

  /**
   * @param {Plan} plan
   * @param {import("./memory.js").Memory} memory Its `unticked` is kept up to date.
   * @param {() => void} onTick
   */
  constructor(plan, { unticked, outcomes, reversed, holdingNames }, onTick) {
    this.plan = plan;
    this.unticked = unticked;
    this.outcomes = outcomes;
    this.reversed = reversed;
    this.holdingNames = holdingNames;
    this.onTick = onTick;
    this.changes = listed(plan);
    /** Also what cannot be done without them. */
    this.leftOut = withDependents(plan, unticked);
  }

  /**
   * @param {Change} change
   * @returns {boolean} Whether a tick can no longer make a difference.
   */
  isSettled(change) {
    const state = this.outcomes.get(change)?.state;
    return state === "done" || state === "skipped";
  }

  /**
   * @param {Change} change
   * @returns {boolean} Whether it was carried out, and still stands.
   */
  #isDone(change) {
    return this.outcomes.get(change)?.state === "done" && !this.reversed.has(change);
  }

  /** @returns {Change[]} What a click would carry out, or record as unticked. */
  waiting() {
    const isOnRecord = (/** @type {Change} */ change) => this.leftOut.has(change) && this.outcomes.get(change)?.state === "unticked";
    return this.changes.filter((change) => !this.isSettled(change) && !isOnRecord(change));
  }

  /**
   * @param {string} query
   * @returns {Change[]} Those that have all of its words in their titles, address or folders.
   */
  matching(query) {
    const sought = folded(query).split(/[\s/›"“”]+/).filter(Boolean);
    return this.changes.filter((change) => sought.every((word) => this.#wordsOf(change).includes(word)));
  }

  /**
   * @param {Change} change
   * @returns {string}
   */
  #wordsOf(change) {
    const { title, url, newUrl } = this.plan.nodes[change.node];
    const parts = () => [title, change.title, url, newUrl, readable(url ?? ""), ...(change.folder ?? []), ...presentPath(this.plan, change)];
    const words = this.#words.get(change) ?? folded(parts().join("\n"));
    this.#words.set(change, words);
    return words;
  }

  /**
   * @param {Change[]} shown A heading's tick covers only these.
   * @returns {HTMLElement[]}
   */
  sections(shown) {
    this.#boxes.clear();
    const byKind = grouped(shown, (change) => kindOf(this.plan, change));
    return KINDS.flatMap(({ kind, heading }) => {
      const changes = byKind.get(kind);
      if (!changes) return [];
      const folders = grouped(changes, (change) => JSON.stringify([change.folder, this.#isInAccount(change)]));
      const rows = inChunks(element("ul", "folders"), [...folders.values()], (inFolder) => this.#folder(inFolder, shown.length <= CHUNK));
      const label = element("label", "", this.#box(changes), element("h2", "", heading), this.#count(changes));
      return [element("section", "kind", element("div", "row", label), element("p", "hint", ...hintFor(kind, this.holdingNames)), rows)];
    });
  }

  /**
   * @param {Change} change
   * @returns {boolean}
   */
  #isInAccount(change) {
    return !!seenLineage(this.plan, this.plan.nodes[change.node].absent ? change.to : change.node)[0]?.account;
  }

  /**
   * @param {Change[]} changes
   * @param {boolean} isOpen
   * @returns {HTMLElement}
   */
  #folder(changes, isOpen) {
    const name = element("span", "path", ...path(changes[0].folder ?? []), this.#isInAccount(changes[0]) ? " (in your account)" : "");
    const [box, rows] = [this.#box(changes), element("ul", "")];
    box.ariaLabel = `All in ${name.textContent}`;
    const head = element("div", "row", box, name, this.#count(changes));
    const button = opener(head, "Show or hide its changes", () => {
      if (!rows.hasChildNodes()) inChunks(rows, changes, (change) => this.#row(change));
    });
    head.append(button);
    name.addEventListener("click", () => button.click());
    if (isOpen) button.click();
    return element("li", "folder", head, rows);
  }

  /**
   * @param {Change} change
   * @returns {HTMLElement}
   */
  #row(change) {
    const state = this.outcomes.get(change)?.state;
    const label = element("label", "", this.#box([change]), describe(this.plan, change));
    if (this.reversed.has(change)) label.append(element("span", "badge reversed", reversal(change)));
    else if (state) label.append(element("span", `badge ${state}`, BADGES[state]));
    const row = element("li", "row change", label);
    row.append(opener(row, "Show it whole"));
    return row;
  }

  /**
   * @param {Change[]} changes
   * @returns {HTMLElement}
   */
  #count(changes) {
    const done = changes.filter((change) => this.#isDone(change)).length;
    const all = changes.length.toLocaleString("en");
    return element("span", "count", done === 0 ? all : `${done < changes.length ? `${done.toLocaleString("en")} of ` : ""}${all} done`);
  }

  /**
   * @param {Change[]} changes
   * @returns {HTMLInputElement} A settled one can still be reached by the keyboard, and read.
   */
  #box(changes) {
    const box = Object.assign(element("input", "stop"), { type: "checkbox", tabIndex: -1 });
    const open = changes.filter((change) => !this.isSettled(change));
    box.ariaDisabled = String(open.length === 0);
    box.addEventListener("change", () => {
      for (const change of open) {
        if (box.checked) this.#tick(change);
        else this.unticked.add(change);
      }
      this.leftOut = withDependents(this.plan, this.unticked);
      this.#boxes.forEach((itsChanges, other) => this.#show(other, itsChanges));
      this.onTick();
    });
    this.#boxes.set(box, changes);
    this.#show(box, changes);
    return box;
  }

  /** @type {Map<number | undefined, Change> | undefined} By node, the change that makes or returns it. */
  #arrivals;

  /**
   * Also the folders that it needs.
   * @param {Change | undefined} change
   * @returns {void}
   */
  #tick(change) {
    const brings = (/** @type {Change} */ { kind }) => kind === "add" || kind === "put-back";
    this.#arrivals ??= new Map(this.changes.filter(brings).map((arrival) => [arrival.node, arrival]));
    for (let hops = 0; change && hops < this.changes.length; hops++) {
      this.unticked.delete(change);
      change = this.#arrivals.get(folderNeededBy(change));
    }
  }

  /**
   * @param {HTMLInputElement} box
   * @param {Change[]} changes
   * @returns {void}
   */
  #show(box, changes) {
    const isOff = (/** @type {Change} */ change) => (this.isSettled(change) ? !this.#isDone(change) : this.leftOut.has(change));
    const off = changes.filter(isOff).length;
    box.checked = off === 0;
    box.indeterminate = off > 0 && off < changes.length;
  }
}
