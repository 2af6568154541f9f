// The holding folders: putting things in, and keeping the receipts there. A signed-in Chrome has one
// for the account and one for the device, since it saves the two in separate files.
//
// Menus show only a folder's name, so every folder that we make has a name that starts with "Dropped":
//
//   Dropped (bookmarks-lifecycle)
//     Dropped from Recipes            the links that were dropped from Recipes
//     Dropped from Other bookmarks
//       Old job                       a folder that was dropped whole, which can be dragged back
//     Dropped: receipts of Apply …    always last

import { parseReceipt, titlesOf } from "./receipt.js";
import { isSameTitle, lineage, pathOf } from "./tree.js";

/** @typedef {import("./plan.js").Plan} Plan */
/** @typedef {import("./receipt.js").Receipt} Receipt */
/** @typedef {import("./tree.js").Node} Node */
/** @typedef {import("./tree.js").Tree} Tree */

/** The server remembers this many plans. */
const RECEIPTS_KEPT = 3;
const RECEIPTS_FOLDER = "Dropped: receipts of Apply, for your assistant";
const MAX_PATH_LETTERS = 150;

/**
 * @param {Node} folder
 * @returns {number | null}
 */
function secondOf(folder) {
  return folder.added === null ? null : Math.floor(folder.added / 1000);
}

/**
 * Receipts lie in a subfolder, which the person may have renamed. Earlier releases put them
 * directly in the holding folder.
 * @param {Node} holding
 * @returns {{node: Node, receipt: Receipt}[]}
 */
function receiptsIn(holding) {
  return holding.children
    .flatMap((child) => [child, ...child.children])
    .flatMap((node) => {
      const receipt = node.type === "folder" ? parseReceipt(node.title) : null;
      return receipt ? [{ node, receipt }] : [];
    });
}

/**
 * @param {string[]} path Of one of the person's folders, from its top folder down.
 * @returns {string} Such as “Dropped from Work › Docs”. The top folder is named only for what lay directly in it.
 */
function groupTitleFor(path) {
  const names = path.map((title) => title.replace(/\s+/g, " ").trim() || "(no name)");
  const letters = [...(names.length > 1 ? names.slice(1) : names).join(" › ")];
  return `Dropped from ${letters.length > MAX_PATH_LETTERS ? "…" : ""}${letters.slice(-MAX_PATH_LETTERS).join("")}`;
}

/**
 * @param {Node} parent
 * @param {string} title
 * @returns {Node | undefined}
 */
function subfolder(parent, title) {
  return parent.children.find((child) => child.type === "folder" && isSameTitle(child.title, title));
}

/**
 * @param {Node} node
 * @returns {Node[]} Itself if it is a link, and otherwise all links below it.
 */
function linksIn(node) {
  return node.type === "link" ? [node] : node.children.flatMap(linksIn);
}

/**
 * A plan's id is the key of the server's record of this profile, and a number.
 * @param {string} planId
 * @returns {{key: string, number: number}}
 */
function partsOf(planId) {
  const [key, number] = planId.split("-");
  return { key, number: Number(number) };
}

export class Holding {
  /**
   * @param {Plan} plan
   * @param {Tree} tree
   * @param {(Node | undefined)[]} found The plan's nodes.
   */
  constructor(plan, tree, found) {
    this.plan = plan;
    this.tree = tree;
    /** What the server knew of, apart from the links that it found astray in a holding folder. */
    this.expected = new Set(found.filter((_, at) => !plan.strays.includes(at)));
    this.knownStrays = new Set(plan.strays.map((at) => found[at]));
    const known = new Set(plan.holdings.map((at) => found[at]));
    const isHolding = (/** @type {Node} */ folder) =>
      known.has(folder) ||
      folder.title === plan.holdingFolder ||
      receiptsIn(folder).some(({ receipt }) => receipt.folder !== null && receipt.folder === secondOf(folder));
    const marked = tree.folders().filter((folder) => folder.parent && isHolding(folder));
    // The folder of receipts is often made in the same second as the holding folder around it.
    this.folders = marked.filter((folder) => !marked.some((other) => other === folder.parent));
    // One that came by sync from another computer is used only if there is no other.
    const hasOurReceipt = (/** @type {Node} */ folder) => Number(this.#ourReceiptsIn(folder).length > 0);
    this.folders.sort((a, b) => hasOurReceipt(b) - hasOurReceipt(a));
  }

  /**
   * Receipts from another computer are neither read nor touched.
   * @param {Node} holding
   * @returns {{node: Node, receipt: Receipt}[]}
   */
  #ourReceiptsIn(holding) {
    return receiptsIn(holding).filter(({ receipt }) => partsOf(receipt.plan).key === partsOf(this.plan.id).key);
  }

  /**
   * @param {boolean} account
   * @returns {string} What the folder that takes the drops is called now.
   */
  name(account) {
    return this.folders.find((folder) => folder.account === account)?.title ?? this.plan.holdingFolder;
  }

  /**
   * @param {Node} node
   * @returns {boolean}
   */
  holds(node) {
    return lineage(node).some((above) => this.folders.includes(above));
  }

  /** @returns {Node[]} The links in a holding folder that Apply did not put there, as they lie now. */
  strays() {
    return this.folders.flatMap(linksIn).filter((link) => this.#isStray(link));
  }

  /**
   * @param {Node} link One that lies in a holding folder.
   * @returns {boolean}
   */
  #isStray(link) {
    const isSavedSince = !this.expected.has(link) && (link.added ?? 0) > (this.plan.profile.newest ?? 0);
    return isSavedSince || this.knownStrays.has(link);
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
   * Moves a link or a folder into the group for what was dropped from its former folder.
   * @param {Node} node
   * @param {string[]} formerPath
   * @returns {Promise<void>}
   */
  async take(node, formerPath) {
    const holding = await this.#folder(node.account);
    if (node.type === "folder" && !this.holds(node)) await this.#reunite(node, holding);
    await this.tree.move(node, await this.#groupFor(node, groupTitleFor(formerPath), holding));
    const remembered = this.tree.byId.get(this.plan.profile.savesInto ?? "");
    if (remembered && lineage(remembered).includes(node)) await this.#replaceWithNamesake(remembered);
  }

  /**
   * Firefox's Ctrl+D saves into the folder that was chosen last, wherever that folder has gone. It
   * knows the folder by its id, so a new folder of the same name takes over the contents.
   * @param {Node} folder
   * @returns {Promise<void>}
   */
  async #replaceWithNamesake(folder) {
    const { parent, title } = folder;
    if (!parent) return;
    const namesake = await this.tree.create(parent, { type: "folder", title }, parent.children.indexOf(folder));
    for (const child of [...folder.children]) await this.tree.move(child, namesake);
    await this.tree.removeEmptyFolder(folder);
  }

  /**
   * A folder that goes takes in what was dropped from it earlier, so that its links lie together.
   * What the person has saved among those was never dropped, and stays where they can find it.
   * @param {Node} folder
   * @param {Node} holding
   * @returns {Promise<void>}
   */
  async #reunite(folder, holding) {
    const title = groupTitleFor(pathOf(folder));
    const group = subfolder(holding, title);
    if (!group) return;
    // Another folder of the same path shares the group, so we cannot tell which links were whose.
    const isShared = this.tree.folders().some((other) => other !== folder && other.title === folder.title && !this.holds(other) && groupTitleFor(pathOf(other)) === title);
    if (isShared) return;
    for (const child of [...group.children]) {
      const hasNamesake = child.type === "folder" && subfolder(folder, child.title);
      if (!hasNamesake && !linksIn(child).some((link) => this.#isStray(link))) await this.tree.move(child, folder);
    }
    if (group.children.length === 0) await this.tree.removeEmptyFolder(group);
  }

  /**
   * A second folder of one name goes to “Dropped from Work (2)”, so that no two siblings look alike.
   * @param {Node} node
   * @param {string} title
   * @param {Node} holding
   * @returns {Promise<Node>}
   */
  async #groupFor(node, title, holding) {
    for (let number = 1; ; number++) {
      const numbered = number === 1 ? title : `${title} (${number})`;
      // Drops come folder by folder, so the group is most often the newest.
      const group = holding.children.findLast((child) => child.type === "folder" && child.title === numbered);
      if (!group) {
        const isBeforeReceipts = holding.children.at(-1)?.title === RECEIPTS_FOLDER;
        return this.tree.create(holding, { type: "folder", title: numbered }, holding.children.length - Number(isBeforeReceipts));
      }
      if (node.type !== "folder" || !subfolder(group, node.title)) return group;
    }
  }

  /**
   * Writes the receipt of this plan, and removes those that the server has forgotten.
   * @param {Map<boolean, Receipt>} receipts For the account (true) and the device.
   * @returns {Promise<void>}
   */
  async record(receipts) {
    for (const [account, receipt] of receipts) {
      const holding = await this.#folder(account);
      const all = this.#ourReceiptsIn(holding);
      const renamed = all.map(({ node }) => node.parent).find((parent) => parent !== holding);
      const folder = subfolder(holding, RECEIPTS_FOLDER) ?? renamed ?? (await this.tree.create(holding, { type: "folder", title: RECEIPTS_FOLDER }));
      await this.tree.move(folder, holding);
      const current = all.filter((entry) => entry.receipt.plan === receipt.plan);
      const titles = titlesOf({ ...receipt, folder: secondOf(holding) }, this.plan.source.id);
      for (const [at, title] of titles.entries()) {
        if (current[at]) await this.tree.retitle(current[at].node, title);
        else await this.tree.create(folder, { type: "folder", title });
      }
      // A long receipt has several titles, and may need fewer than it did at the last click.
      const spare = current.slice(titles.length).map(({ node }) => node);
      for (const { node, receipt: older } of all) {
        const isForgotten = partsOf(older.plan).number < partsOf(receipt.plan).number - RECEIPTS_KEPT;
        if ((isForgotten || spare.includes(node)) && node.children.length === 0) await this.tree.removeEmptyFolder(node);
        else if (node.parent !== folder) await this.tree.move(node, folder);
      }
    }
  }
}
