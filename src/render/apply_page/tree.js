// The browser's bookmarks as they were at the click, kept in step with what we do to them.
// All calls of the bookmarks API are here, and none of them can delete a link.

/** @typedef {"link" | "folder" | "separator"} Type */
/** @typedef {chrome.bookmarks.BookmarkTreeNode & {type?: string}} ApiNode */

/**
 * @typedef {object} Node
 * @property {string} id
 * @property {Type} type
 * @property {string} title
 * @property {string} url Empty unless it is a link.
 * @property {number | null} added
 * @property {number} modified When a folder last received something.
 * @property {Node | null} parent Null for a top folder.
 * @property {Node[]} children
 * @property {string | null} role A top folder's.
 * @property {boolean} account
 */

/** By Chromium's `folderType`, by its ids before it had one, and by Firefox's ids. */
const ROLES = new Map([
  ["bookmarks-bar", "toolbar"], ["other", "other"], ["mobile", "mobile"],
  ["1", "toolbar"], ["2", "other"], ["3", "mobile"],
  ["toolbar_____", "toolbar"], ["unfiled_____", "other"], ["mobile______", "mobile"], ["menu________", "menu"],
]);
/** Vivaldi's separators are links to this. */
const PLACEHOLDER = "http://bookmark.placeholder.url/";
const BREAKS = /[\n\r\t\u2028\u2029]/g;

/**
 * Browsers respell a URL that they are given.
 * @param {string} url
 * @returns {string}
 */
export function normalized(url) {
  return URL.canParse(url) ? new URL(url).href : url;
}

/**
 * Chromium turns each line break and tab into a space. Any other difference counts, also one in
 * spaces alone. The server compares titles by the same rule.
 * @param {string} a
 * @param {string} b
 * @returns {boolean}
 */
export function isSameTitle(a, b) {
  return a === b || a.replace(BREAKS, " ") === b.replace(BREAKS, " ");
}

/**
 * @param {Node} node
 * @returns {Node[]} Its top folder first, itself last.
 */
export function lineage(node) {
  return node.parent ? [...lineage(node.parent), node] : [node];
}

/**
 * @param {Node} node
 * @returns {string[]} The titles of its lineage.
 */
export function pathOf(node) {
  return lineage(node).map(({ title }) => title);
}

export class Tree {
  /** @type {Map<string, Node>} */
  byId = new Map();
  /** @type {Map<string, Node[]>} */
  #byUrl = new Map();
  /** @type {Node[]} */
  roots = [];
  isFirefox = false;

  /**
   * @param {import("./plan.js").Profile} profile
   * @returns {Promise<Tree>}
   */
  static async read({ hasAccount, otherRoots }) {
    const tree = new Tree();
    const [top] = await chrome.bookmarks.getTree();
    const roots = top.children ?? [];
    tree.isFirefox = top.id === "root________";
    // With the older kind of sync, the one set of bookmarks is `syncing` too.
    const hasTwoSets = hasAccount || roots.some((root) => root.syncing === false && root.folderType !== "managed");
    for (const found of roots) {
      const role = ROLES.get(found.folderType ?? found.id) ?? null;
      // Vivaldi and Opera show their trash as a top folder, and a copy in there is no copy.
      if (!role && !otherRoots.includes(found.id)) continue;
      tree.roots.push(Object.assign(tree.#enter(found, null, hasTwoSets && found.syncing === true), { role }));
    }
    return tree;
  }

  /**
   * @param {ApiNode} found
   * @param {Node | null} parent
   * @param {boolean} account
   * @returns {Node}
   */
  #enter(found, parent, account) {
    const isSeparator = found.type === "separator" || found.url === PLACEHOLDER;
    const url = isSeparator ? "" : (found.url ?? "");
    /** @type {Node} */
    const node = {
      id: found.id,
      type: isSeparator ? "separator" : url ? "link" : "folder",
      title: isSeparator ? "" : found.title,
      url,
      added: found.dateAdded ? Math.floor(found.dateAdded) : null,
      modified: found.dateGroupModified ?? 0,
      parent,
      children: [],
      role: null,
      account,
    };
    this.byId.set(node.id, node);
    if (url) this.#index(node);
    node.children = (found.children ?? []).map((child) => this.#enter(child, node, account));
    return node;
  }

  /**
   * @param {Node} link
   * @returns {void}
   */
  #index(link) {
    const copies = this.copiesOf(link.url);
    copies.push(link);
    this.#byUrl.set(normalized(link.url), copies);
  }

  /**
   * @param {string} url
   * @returns {Node[]}
   */
  copiesOf(url) {
    return this.#byUrl.get(normalized(url)) ?? [];
  }

  /**
   * @param {string} role
   * @param {boolean} account
   * @returns {Node | undefined}
   */
  root(role, account) {
    return this.roots.find((root) => root.role === role && root.account === account);
  }

  /** @returns {Node[]} */
  folders() {
    return [...this.byId.values()].filter((node) => node.type === "folder");
  }

  /**
   * @param {Node} parent
   * @param {{type: Type, title: string, url?: string}} content
   * @param {number} index
   * @returns {Promise<Node>}
   */
  async create(parent, { type, title, url }, index = parent.children.length) {
    const separator = this.isFirefox ? { type } : { title: "---", url: PLACEHOLDER };
    const details = type === "separator" ? separator : { title, ...(url ? { url } : {}) };
    const made = await chrome.bookmarks.create({ ...this.#position(parent, index), ...details });
    const node = this.#enter(made, parent, parent.account);
    parent.children.splice(index, 0, node);
    return node;
  }

  /**
   * @param {Node} node
   * @param {Node} parent
   * @param {number} index Of the child that it is to come before, as they lie now.
   * @returns {Promise<void>}
   */
  async move(node, parent, index = parent.children.length) {
    if (node.account !== parent.account) throw new Error("it would cross between the account and this device");
    const siblings = node.parent?.children ?? [];
    const from = siblings.indexOf(node);
    const to = node.parent === parent && from < index ? index - 1 : index;
    if (node.parent === parent && from === to) return;
    // Chromium counts the index before the node is taken out, and Firefox after.
    await chrome.bookmarks.move(node.id, this.#position(parent, this.isFirefox ? to : index));
    siblings.splice(from, 1);
    parent.children.splice(to, 0, node);
    node.parent = parent;
  }

  /**
   * @param {Node} parent
   * @param {number} index
   * @returns {{parentId: string, index?: number}}
   */
  #position(parent, index) {
    return index < parent.children.length ? { parentId: parent.id, index } : { parentId: parent.id };
  }

  /**
   * @param {Node} node
   * @param {string} title
   * @returns {Promise<void>}
   */
  async retitle(node, title) {
    if (node.title !== title) await chrome.bookmarks.update(node.id, { title });
    node.title = title;
  }

  /**
   * @param {Node} link
   * @param {string} url
   * @returns {Promise<void>}
   */
  async readdress(link, url) {
    const updated = await chrome.bookmarks.update(link.id, { url });
    this.#byUrl.set(normalized(link.url), this.copiesOf(link.url).filter((copy) => copy !== link));
    link.url = updated.url ?? url;
    this.#index(link);
  }

  /**
   * Asks the browser again, since a long run leaves time for edits. A folder's contents count too.
   * @param {Node} node
   * @param {boolean} withContents
   * @returns {Promise<boolean>}
   */
  async isUnchanged(node, withContents = false) {
    const [now] = await (withContents ? chrome.bookmarks.getSubTree(node.id) : chrome.bookmarks.get(node.id)).catch(() => []);
    /** @type {(known: Node, found: ApiNode | undefined) => boolean} */
    const isSame = (known, found) =>
      found?.id === known.id &&
      (known.type === "separator" || ((found.url ?? "") === known.url && isSameTitle(found.title, known.title))) &&
      (!withContents ||
        ((found.children?.length ?? 0) === known.children.length &&
          known.children.every((child, at) => isSame(child, found.children?.[at]))));
    return isSame(node, now) && now.parentId === node.parent?.id;
  }

  /**
   * Unlike `removeTree`, the browser refuses this for a folder that has been filled meanwhile.
   * @param {Node} folder
   * @returns {Promise<void>}
   */
  async removeEmptyFolder(folder) {
    if (folder.type !== "folder" || !folder.parent) return;
    await chrome.bookmarks.remove(folder.id);
    this.byId.delete(folder.id);
    folder.parent.children.splice(folder.parent.children.indexOf(folder), 1);
  }
}
