// The holding folders: putting things in, and keeping the receipt there. A signed-in Chrome has one
// for the account and one for the device, since it saves the two in separate files.

import { parseReceipt, titlesOf } from "./receipt.js";
import { isSameTitle, lineage } from "./tree.js";

/** @typedef {import("./plan.js").Plan} Plan */
/** @typedef {import("./receipt.js").Receipt} Receipt */
/** @typedef {import("./tree.js").Node} Node */
/** @typedef {import("./tree.js").Tree} Tree */

/** The server remembers this many plans. */
const RECEIPTS_KEPT = 3;
/** An empty folder that is made and removed at once. One that a closed page left behind goes at the next click. */
const PASSING = "Made in passing by bookmarks-lifecycle";

/**
 * @param {Node} folder
 * @returns {number | null}
 */
function secondOf(folder) {
  return folder.added === null ? null : Math.floor(folder.added / 1000);
}

/**
 * @param {Node} folder
 * @returns {{node: Node, receipt: Receipt}[]}
 */
function receiptsIn(folder) {
  return folder.children.flatMap((node) => {
    const receipt = node.type === "folder" ? parseReceipt(node.title) : null;
    return receipt ? [{ node, receipt }] : [];
  });
}

export class Holding {
  /** @type {Map<string, Node>} The folders that show a former path, by their parent's id and their name. */
  #mirrors = new Map();

  /**
   * @param {Plan} plan
   * @param {Tree} tree
   * @param {(Node | undefined)[]} found The plan's nodes.
   */
  constructor(plan, tree, found) {
    this.plan = plan;
    this.tree = tree;
    const known = new Set(plan.holdings.map((at) => found[at]));
    const isHolding = (/** @type {Node} */ folder) =>
      known.has(folder) ||
      folder.title === plan.holdingFolder ||
      receiptsIn(folder).some(({ receipt }) => receipt.folder !== null && receipt.folder === secondOf(folder));
    this.folders = tree.folders().filter((folder) => folder.parent && isHolding(folder));
    // Chromium saves a new bookmark into the folder that last received something.
    const usable = tree.folders().filter((folder) => lineage(folder)[0].role && !this.holds(folder) && folder.title !== PASSING);
    const rank = (/** @type {Node} */ folder) => folder.modified || (folder.role === "other" ? 0.5 : 0);
    this.defaults = usable.sort((a, b) => rank(b) - rank(a));
  }

  /**
   * @param {Node} node
   * @returns {boolean}
   */
  holds(node) {
    return lineage(node).some((above) => this.folders.includes(above));
  }

  /** @returns {Receipt} What earlier clicks on this plan have recorded. */
  receipt() {
    const parts = this.folders.flatMap(receiptsIn).map(({ receipt }) => receipt).filter(({ plan }) => plan === this.plan.id);
    const states = new Map(parts.flatMap((part) => [...part.states]));
    return { plan: this.plan.id, folder: null, made: parts.find((part) => part.made)?.made ?? null, states };
  }

  /**
   * @param {boolean} account
   * @returns {Promise<Node>}
   */
  async #folder(account) {
    const existing = this.folders.find((folder) => folder.account === account);
    if (existing) return existing;
    const other = this.tree.root("other", account);
    if (!other) throw new Error("there is no Other bookmarks folder");
    const made = await this.tree.create(other, { type: "folder", title: this.plan.holdingFolder });
    this.folders.push(made);
    return made;
  }

  /**
   * Moves it in, under folders of these names.
   * @param {Node} node
   * @param {string[]} names
   * @returns {Promise<void>}
   */
  async take(node, names) {
    let folder = await this.#folder(node.account);
    for (const title of names) {
      const key = `${folder.id}/${title}`;
      const isNamed = (/** @type {Node} */ child) => child.type === "folder" && isSameTitle(child.title, title);
      const known = this.#mirrors.get(key);
      const mirror = known?.parent === folder && this.tree.byId.has(known.id) ? known : folder.children.find(isNamed);
      folder = mirror ?? (await this.tree.create(folder, { type: "folder", title }));
      this.#mirrors.set(key, folder);
    }
    await this.tree.move(node, folder);
  }

  /**
   * Writes the receipt, and then makes the folder for new bookmarks the one that it was.
   * @param {Map<boolean, Receipt>} receipts For the account (true) and the device.
   * @returns {Promise<void>}
   */
  async record(receipts) {
    for (const [account, receipt] of receipts) {
      const folder = await this.#folder(account);
      const all = receiptsIn(folder);
      const current = all.filter((entry) => entry.receipt.plan === receipt.plan);
      for (const [at, title] of titlesOf({ ...receipt, folder: secondOf(folder) }, this.plan.source.id).entries()) {
        if (current[at]) await this.tree.retitle(current[at].node, title);
        else await this.tree.create(folder, { type: "folder", title }, 0);
      }
      const [key, number] = receipt.plan.split("-");
      for (const { node, receipt: older } of all) {
        const [itsKey, itsNumber] = older.plan.split("-");
        const isForgotten = itsKey === key && Number(itsNumber) < Number(number) - RECEIPTS_KEPT;
        if (isForgotten && node.children.length === 0) await this.tree.removeEmptyFolder(node);
      }
    }
    const latest = this.defaults.find((folder) => !this.holds(folder));
    if (latest && !this.tree.isFirefox) await this.tree.create(latest, { type: "folder", title: PASSING });
    for (const folder of this.tree.folders()) {
      if (folder.title === PASSING && folder.children.length === 0) await this.tree.removeEmptyFolder(folder);
    }
  }
}
