// The browser's bookmarks as they were at the click, kept in step with what we do to them.
// All calls of the bookmarks API are here, and none of them can delete a link.

/** @typedef {import("./plan.js").Place} Place */
/** @typedef {chrome.bookmarks.BookmarkTreeNode & {type?: string}} ApiNode */

/**
 * @typedef {object} Node
 * @property {string} id
 * @property {string} title
 * @property {string | null} url
 * @property {number | null} added
 * @property {number} modified When a folder last received something.
 * @property {Node | null} parent Null for a top folder.
 * @property {Node[]} folders
 * @property {number} size How many children of any kind.
 * @property {string | null} role Of the top folder that it lies in.
 * @property {boolean} account
 */

/** By Chromium's `folderType`, by its ids before it had one, and by Firefox's ids. */
const ROLES = new Map([
  ["bookmarks-bar", "toolbar"], ["other", "other"], ["mobile", "mobile"],
  ["1", "toolbar"], ["2", "other"], ["3", "mobile"],
  ["toolbar_____", "toolbar"], ["unfiled_____", "other"], ["mobile______", "mobile"], ["menu________", "menu"],
]);

/**
 * Browsers respell a URL that they are given.
 * @param {string} url
 * @returns {string}
 */
export function normalized(url) {
  return URL.canParse(url) ? new URL(url).href : url;
}

/**
 * Chromium turns line breaks and tabs into spaces.
 * @param {string} a
 * @param {string} b
 * @returns {boolean}
 */
export function isSameTitle(a, b) {
  return a === b || a.trim().replace(/\s+/g, " ") === b.trim().replace(/\s+/g, " ");
}

/**
 * @param {Node} folder
 * @returns {Node[]} Its top folder first, itself last.
 */
export function lineage(folder) {
  return folder.parent ? [...lineage(folder.parent), folder] : [folder];
}

export class Tree {
  /** @type {Map<string, Node>} */
  byId = new Map();
  /** @type {Map<string, Node[]>} */
  byUrl = new Map();
  /** @type {Node[]} */
  roots = [];
  /** @type {Map<string, Node>} The folders that stand for twins which are gone. */
  twins = new Map();

  /**
   * @param {boolean} hasAccount Whether the plan knows of account bookmarks.
   * @returns {Promise<Tree>}
   */
  static async read(hasAccount) {
    const tree = new Tree();
    const roots = (await chrome.bookmarks.getTree())[0].children ?? [];
    // With the older kind of sync, the one set of bookmarks is `syncing` too.
    const hasTwoSets = hasAccount || roots.some((root) => root.syncing === false && root.folderType !== "managed");
    for (const root of roots) {
      const role = ROLES.get(root.folderType ?? root.id) ?? null;
      tree.roots.push(tree.#enter(root, null, role, hasTwoSets && root.syncing === true));
    }
    return tree;
  }

  /**
   * @param {ApiNode} found
   * @param {Node | null} parent
   * @param {string | null} role
   * @param {boolean} account
   * @returns {Node}
   */
  #enter(found, parent, role, account) {
    const { id, title, url = null, dateAdded } = found;
    const added = dateAdded ? Math.floor(dateAdded) : null;
    /** @type {Node} */
    const node = { id, title, url, added, modified: found.dateGroupModified ?? 0, parent, folders: [], size: 0, role, account };
    if (parent) parent.size += 1;
    if (found.type === "separator") return node;
    this.byId.set(id, node);
    if (url === null) {
      parent?.folders.push(node);
    } else {
      const copies = this.copiesOf(url);
      copies.push(node);
      this.byUrl.set(normalized(url), copies);
    }
    for (const child of found.children ?? []) this.#enter(child, node, role, account);
    return node;
  }

  /**
   * @param {string} url
   * @returns {Node[]}
   */
  copiesOf(url) {
    return this.byUrl.get(normalized(url)) ?? [];
  }

  /**
   * @param {Place} place
   * @returns {Node | undefined}
   */
  rootOf(place) {
    const isNamed = (/** @type {Node} */ root) => (place.root ? root.role === place.root : root.title === place.names[0]);
    return this.roots.find((root) => root.account === place.account && isNamed(root));
  }

  /**
   * Whether `folder` has the place's path. Twins share one.
   * @param {Node | null} folder
   * @param {Place | null} place
   * @returns {boolean}
   */
  isAt(folder, place) {
    if (!folder || !place) return false;
    const [root, ...below] = lineage(folder);
    const hasNames = below.every((own, depth) => isSameTitle(own.title, place.names[depth + 1] ?? ""));
    return root === this.rootOf(place) && below.length === place.names.length - 1 && hasNames;
  }

  /**
   * The folder at `place`, made if it is missing.
   * @param {Place} place
   * @returns {Promise<Node>}
   */
  async folderAt(place) {
    let folder = this.rootOf(place);
    if (!folder) throw new Error(`there is no top folder for ${place.names[0]}`);
    for (const [depth, title] of place.names.entries()) {
      if (depth === 0) continue;
      /** @type {Node[]} */
      const named = folder.folders.filter((own) => isSameTitle(own.title, title));
      const twin = place.twin?.depth === depth ? place.twin : null;
      if (!twin) {
        folder = named[0] ?? (await this.create(folder, title));
        continue;
      }
      // An empty twin that nothing has claimed is what an interrupted run left.
      const isSpare = (/** @type {Node} */ own) => own.size === 0 && ![...this.twins.values()].includes(own);
      /** @type {Node | undefined} */
      const known = this.twins.get(twin.key) ?? named.find((own) => own.id === twin.id) ?? named.slice(1).find(isSpare);
      folder = known ?? (await this.create(folder, title));
      this.twins.set(twin.key, folder);
    }
    return folder;
  }

  /**
   * Makes a folder, or with `url` a link.
   * @param {Node} parent
   * @param {string} title
   * @param {{url?: string, index?: number | null}} link
   * @returns {Promise<Node>}
   */
  async create(parent, title, { url, index = null } = {}) {
    const details = { ...this.#position(parent, index), title, ...(url ? { url } : {}) };
    const made = { ...(await chrome.bookmarks.create(details)), dateGroupModified: 0 };
    return this.#enter(made, parent, parent.role, parent.account);
  }

  /**
   * @param {Node} link
   * @param {Node} parent
   * @param {number | null} index
   * @returns {Promise<void>}
   */
  async move(link, parent, index) {
    if (link.account !== parent.account) throw new Error("it would cross between the account and this device");
    await chrome.bookmarks.move(link.id, this.#position(parent, index));
    if (link.parent) link.parent.size -= 1;
    parent.size += 1;
    link.parent = parent;
  }

  /**
   * @param {Node} parent
   * @param {number | null} index
   * @returns {{parentId: string, index?: number}}
   */
  #position(parent, index) {
    return index !== null && index < parent.size ? { parentId: parent.id, index } : { parentId: parent.id };
  }

  /**
   * @param {Node} link
   * @param {string} title
   * @returns {Promise<void>}
   */
  async retitle(link, title) {
    await chrome.bookmarks.update(link.id, { title });
    link.title = title;
  }

  /**
   * Chromium saves a new bookmark into the folder that last received something. This makes that
   * the one that it was when the tree was read.
   * @param {(folder: Node) => boolean} isHeld
   * @returns {Promise<void>}
   */
  async restoreDefaultFolder(isHeld) {
    const folders = [...this.byId.values()].filter((node) => node.url === null && node.role !== null && !isHeld(node));
    const other = this.roots.findLast((root) => root.role === "other");
    const latest = folders.reduce((best, folder) => (folder.modified > (best?.modified ?? 0) ? folder : best), other);
    if (latest) await chrome.bookmarks.remove((await chrome.bookmarks.create({ parentId: latest.id, title: "" })).id);
  }

  /**
   * Asks the browser again, since a long run leaves time for edits.
   * @param {Node} link
   * @returns {Promise<boolean>}
   */
  async isUnchanged(link) {
    const [now] = await chrome.bookmarks.get(link.id).catch(() => []);
    return now?.url === link.url && now.parentId === link.parent?.id && isSameTitle(now.title, link.title);
  }

  /**
   * @param {Node} folder
   * @returns {Promise<boolean>} False if it holds anything but separators.
   */
  async removeIfEmpty(folder) {
    if (!folder.parent || folder.url !== null) return false;
    /** @type {ApiNode[]} */
    const children = await chrome.bookmarks.getChildren(folder.id);
    if (children.some((child) => child.type !== "separator")) return false;
    for (const separator of children) await chrome.bookmarks.remove(separator.id);
    // Unlike `removeTree`, this refuses a folder that has been filled meanwhile.
    await chrome.bookmarks.remove(folder.id);
    this.byId.delete(folder.id);
    folder.parent.folders = folder.parent.folders.filter((own) => own !== folder);
    folder.parent.size -= 1;
    return true;
  }
}
