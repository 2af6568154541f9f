// The list of changes. Other people's text only ever becomes text nodes.

import { seenLineage } from "./plan.js";

/** @typedef {import("./plan.js").Plan} Plan */
/** @typedef {import("./plan.js").Change} Change */

/** Up to this many changes, every folder starts open. */
const SHOWN_OPEN = 200;

/** @type {{kind: string, heading: string, hint: string, done: string}[]} */
export const KINDS = [
  { kind: "drop link", heading: "Drop", done: "dropped", hint: "These move to the holding folder, “Dropped (bookmarks-lifecycle)”." },
  { kind: "retitle folder", heading: "Rename folders", done: "renamed", hint: "Only the name changes." },
  { kind: "move folder", heading: "Move folders", done: "moved", hint: "Each moves with all that is in it." },
  { kind: "move link", heading: "Move", done: "moved", hint: "Listed under the folder that they go to." },
  { kind: "retitle link", heading: "Retitle", done: "retitled", hint: "Only the title changes." },
  { kind: "add folder", heading: "Make folders", done: "made", hint: "Unticking one also leaves out what would go into it." },
  { kind: "add link", heading: "Add", done: "added", hint: "From your other browsers, files and saved links." },
  { kind: "put-back folder", heading: "Put back folders", done: "put back", hint: "Unticking one also leaves out what would go into it." },
  { kind: "put-back link", heading: "Put back", done: "put back", hint: "These return to the places that they came from." },
  { kind: "drop folder", heading: "Remove folders", done: "removed", hint: "These move to the holding folder too. One stays if anything in it does." },
];

/**
 * @param {Plan} plan
 * @param {Change} change
 * @returns {string} One of `KINDS`, unless it is about a separator.
 */
export function kindOf(plan, change) {
  return `${change.kind} ${plan.nodes[change.node].type}`;
}

/**
 * @param {Plan} plan
 * @returns {Change[]} Separators just follow their folders.
 */
export function listed(plan) {
  return plan.changes.filter((change) => plan.nodes[change.node].type !== "separator");
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @template Key, Value
 * @param {Value[]} values
 * @param {(value: Value) => Key} keyOf
 * @returns {Map<Key, Value[]>}
 */
export function grouped(values, keyOf) {
  /** @type {Map<Key, Value[]>} */
  const groups = new Map();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key) ?? [];
    group.push(value);
    groups.set(key, group);
  }
  return groups;
}

/**
 * @param {Plan} plan
 * @param {Change} change
 * @returns {HTMLElement[]} Its name, and a word on its site or its past.
 */
export function describe(plan, change) {
  const { title, url = "", parent } = plan.nodes[change.node];
  const withoutLogin = (/** @type {string} */ text) => text.replace(/:\/\/[^\s/?#]*@/g, "://").slice(0, 300);
  const site = URL.canParse(url) ? new URL(url).hostname.replace(/^www\./, "") : "";
  const present = withoutLogin(title || url) || "(no name)";
  let [name, detail] = [change.title ?? present, site];
  if (change.kind === "retitle") detail = `was ${present}`;
  if (change.kind === "move") detail = `from ${plan.nodes[parent ?? -1]?.title ?? "the top"}`;
  if (change.needs) detail = `${site} · another copy stays`;
  const parts = [element("span", "name", name), element("span", "detail", detail)];
  parts[0].title = withoutLogin(url);
  return parts;
}

/**
 * @param {Plan} plan
 * @param {Change} change
 * @returns {string}
 */
function folderOf(plan, change) {
  const [root] = seenLineage(plan, plan.nodes[change.node].absent ? change.to : change.node);
  return (change.folder ?? []).map((name) => name || "(no name)").join(" › ") + (root?.account ? " (in your account)" : "");
}

export class ChangeList {
  /** @type {Map<HTMLInputElement, Change[]>} */
  #boxes = new Map();

  /**
   * @param {Plan} plan
   * @param {Set<Change>} unticked Kept up to date.
   * @param {() => void} onTick
   */
  constructor(plan, unticked, onTick) {
    this.plan = plan;
    this.unticked = unticked;
    this.onTick = onTick;
    const byKind = grouped(plan.changes, (change) => kindOf(plan, change));
    this.sections = KINDS.flatMap(({ kind, heading, hint }) => {
      const changes = byKind.get(kind);
      if (!changes) return [];
      const folders = element("div", "folders");
      for (const [name, inFolder] of grouped(changes, (change) => folderOf(plan, change))) {
        folders.append(this.#folder(name, inFolder, plan.changes.length <= SHOWN_OPEN));
      }
      const label = element("label", "", this.#box(changes), element("h2", "", heading), this.#count(changes));
      return [element("section", "kind", label, element("p", "hint", hint), folders)];
    });
  }

  /**
   * Its rows are made when it is first opened, which keeps a long plan quick.
   * @param {string} name
   * @param {Change[]} changes
   * @param {boolean} isOpen
   * @returns {HTMLElement}
   */
  #folder(name, changes, isOpen) {
    const rows = element("ul", "");
    const fill = () => {
      if (rows.hasChildNodes()) return;
      for (const change of changes) {
        rows.append(element("li", "", element("label", "row", this.#box([change]), ...describe(this.plan, change))));
      }
    };
    const details = element("details", "", element("summary", "", element("span", "name", name), this.#count(changes)), rows);
    details.addEventListener("toggle", fill);
    details.open = isOpen;
    if (isOpen) fill();
    const box = this.#box(changes);
    box.ariaLabel = `All in ${name}`;
    return element("div", "folder", box, details);
  }

  /**
   * @param {Change[]} changes
   * @returns {HTMLElement}
   */
  #count(changes) {
    return element("span", "count", changes.length.toLocaleString("en"));
  }

  /**
   * @param {Change[]} changes
   * @returns {HTMLInputElement}
   */
  #box(changes) {
    const box = element("input", "");
    box.type = "checkbox";
    box.addEventListener("change", () => {
      for (const change of changes) {
        if (box.checked) this.unticked.delete(change);
        else this.unticked.add(change);
      }
      this.#boxes.forEach((itsChanges, other) => this.#show(other, itsChanges));
      this.onTick();
    });
    this.#boxes.set(box, changes);
    this.#show(box, changes);
    return box;
  }

  /**
   * @param {HTMLInputElement} box
   * @param {Change[]} changes
   * @returns {void}
   */
  #show(box, changes) {
    const left = changes.filter((change) => this.unticked.has(change)).length;
    box.checked = left === 0;
    box.indeterminate = left > 0 && left < changes.length;
  }
}
