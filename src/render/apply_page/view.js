// The list of changes. Other people's text only ever becomes text nodes.

/** @typedef {import("./plan.js").Change} Change */
/** @typedef {import("./plan.js").Kind} Kind */

/** Up to this many changes, every folder starts open. */
const SHOWN_OPEN = 200;

/** @type {{kind: Kind, heading: string, hint: string, done: string}[]} */
export const KINDS = [
  { kind: "drop", heading: "Drop", done: "dropped", hint: "These move to “Dropped (bookmarks-lifecycle)” in Other bookmarks." },
  { kind: "move", heading: "Move", done: "moved", hint: "Listed under the folder that they go to." },
  { kind: "retitle", heading: "Retitle", done: "retitled", hint: "Only the title changes." },
  { kind: "add", heading: "Add", done: "added", hint: "From your other browsers, files and saved links." },
  { kind: "put-back", heading: "Put back", done: "put back", hint: "These return to the folders that they came from." },
  { kind: "remove-folder", heading: "Remove empty folders", done: "removed as empty", hint: "A folder stays if anything is left in it." },
  { kind: "make-folder", heading: "Make empty folders", done: "made", hint: "These hold no links." },
];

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
 * @param {Change} change
 * @returns {HTMLElement[]} Its name, and a word on its site or its past.
 */
export function describe(change) {
  const withoutLogin = (/** @type {string} */ text) => text.replace(/:\/\/[^\s/?#]*@/g, "://").slice(0, 300);
  const site = URL.canParse(change.url) ? new URL(change.url).hostname.replace(/^www\./, "") : "";
  const title = withoutLogin(change.title || change.url) || "(no name)";
  let [name, detail] = [title, site];
  if (change.kind === "retitle") [name, detail] = [change.newTitle ?? "", `was ${title}`];
  if (change.kind === "move") detail = `from ${change.from?.names.at(-1)}`;
  if (change.needs.length > 0) detail = `${site} · another copy stays`;
  const parts = [element("span", "name", name), element("span", "detail", detail)];
  parts[0].title = withoutLogin(change.url);
  return parts;
}

/**
 * @param {Change} change
 * @returns {string}
 */
function folderOf(change) {
  const place = change.kind === "retitle" ? change.from : (change.to ?? change.from);
  const names = change.url ? place?.names : place?.names.slice(0, -1);
  return (names ?? []).map((name) => name || "(no name)").join(" › ") + (place?.account ? " (in your account)" : "");
}

export class ChangeList {
  /** @type {Map<HTMLInputElement, Change[]>} */
  #boxes = new Map();

  /**
   * @param {Change[]} changes
   * @param {Set<Change>} unticked Kept up to date.
   * @param {() => void} onTick
   */
  constructor(changes, unticked, onTick) {
    this.unticked = unticked;
    this.onTick = onTick;
    const byKind = grouped(changes, (change) => change.kind);
    this.sections = KINDS.flatMap(({ kind, heading, hint }) => {
      const own = byKind.get(kind);
      if (!own) return [];
      const folders = element("div", "folders");
      for (const [name, inFolder] of grouped(own, folderOf)) {
        folders.append(this.#folder(name, inFolder, changes.length <= SHOWN_OPEN));
      }
      const label = element("label", "", this.#box(own), element("h2", "", heading), this.#count(own));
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
        rows.append(element("li", "", element("label", "row", this.#box([change]), ...describe(change))));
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
      this.#boxes.forEach((own, other) => this.#show(other, own));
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
