// Carrying out a plan. Each change first looks at what is there, so a second run, or one after
// an interruption, ends in the same tree.

import { Tree, isSameTitle, lineage, normalized } from "./tree.js";

/** @typedef {import("./plan.js").Plan} Plan */
/** @typedef {import("./plan.js").Change} Change */
/** @typedef {import("./plan.js").Place} Place */
/** @typedef {import("./tree.js").Node} Node */
/** @typedef {{done: boolean, why: string}} Outcome `why` is empty for what has just been done. */

const DONE = { done: true, why: "" };
export const ALREADY = { done: true, why: "Already done" };
const GONE = { done: false, why: "No longer in the browser, or its address was changed" };
const CHANGED = { done: false, why: "Moved or edited in the browser since the export" };
const LAST_COPY = { done: false, why: "Now the last copy of its page" };
const NOT_EMPTY = { done: false, why: "The folder is not empty" };

/**
 * Whether this is the profile that the plan was made from. One that was filled from it has the
 * same links and dates, but its own ids and its own day of birth.
 * @param {Plan} plan
 * @param {Tree} tree
 * @returns {boolean}
 */
export function isPlanFor(plan, tree) {
  const { rootAdded, landmarks } = plan.profile;
  const bar = tree.roots.find((root) => root.role === "toolbar" && !root.account);
  const hasSameBirth = rootAdded !== null && bar?.added === rootAdded;
  if (landmarks.length === 0) {
    const planned = new Set(plan.changes.map((change) => normalized(change.url)));
    return hasSameBirth || (rootAdded === null && [...tree.byUrl.keys()].every((url) => planned.has(url)));
  }
  const found = landmarks.filter((mark) =>
    tree.copiesOf(mark.url).some((own) => hasDate(own, mark.added) && (hasSameBirth || own.id === mark.id)),
  );
  return found.length >= (hasSameBirth ? 1 : landmarks.length / 2);
}

/**
 * @param {Node} node
 * @param {number | null} added
 * @returns {boolean}
 */
function hasDate(node, added) {
  return added === null || node.added === null || Math.abs(node.added - added) <= 1;
}

/**
 * @param {Plan} plan
 * @param {Change[]} chosen
 * @param {(change: Change, outcome: Outcome) => void} report
 * @returns {Promise<boolean>} False, with nothing changed, in another profile.
 */
export async function applyPlan(plan, chosen, report) {
  const tree = await Tree.read(plan.profile.hasAccount);
  if (!isPlanFor(plan, tree)) return false;
  const run = new Run(plan, tree);
  for (const change of chosen) {
    const outcome = await run.carryOut(change).catch((/** @type {Error} */ error) => ({
      done: false,
      why: `The browser refused: ${error.message}`,
    }));
    report(change, outcome);
  }
  await tree.restoreDefaultFolder((folder) => run.isHeld(folder)).catch(() => {});
  return true;
}

class Run {
  /**
   * @param {Plan} plan
   * @param {Tree} tree
   */
  constructor(plan, tree) {
    this.tree = tree;
    this.holdingFolder = plan.holdingFolder;
    const leaving = plan.changes.filter((change) => change.kind === "drop");
    /** The links that the plan drops. */
    this.leaving = new Set(leaving.map((change) => this.byId(change)));
  }

  /**
   * @param {Change} change
   * @returns {Promise<Outcome>}
   */
  async carryOut(change) {
    const { kind, from, to } = change;
    if (to && (kind === "add" || kind === "put-back")) return this.bring(change, to);
    if (to && kind === "make-folder") return this.makeFolder(to);
    if (!from) return GONE;
    if (kind === "remove-folder") return this.removeFolder(change, from);

    const link = this.byId(change) ?? this.byPlace(change, from);
    if (!link) return this.seemsDone(change) ? ALREADY : GONE;
    if (kind === "drop" && this.isHeld(link)) return ALREADY;
    const hasTitle = [change.title, change.newTitle].some((own) => own !== null && isSameTitle(own, link.title));
    const hasArrived = this.hasArrived(link, change);
    const isInPlace = hasArrived || this.tree.isAt(link.parent, from);
    if (!hasTitle || !isInPlace || !(await this.tree.isUnchanged(link))) return CHANGED;

    if (kind === "retitle" && change.newTitle !== null) {
      if (isSameTitle(link.title, change.newTitle)) return ALREADY;
      await this.tree.retitle(link, change.newTitle);
    } else if (kind === "move" && to) {
      if (hasArrived) return ALREADY;
      await this.tree.move(link, await this.tree.folderAt(to), change.index);
    } else if (kind === "drop") {
      if (!this.hasSurvivor(change, link)) return LAST_COPY;
      const names = ["Other bookmarks", this.holdingFolder, ...from.names];
      const holding = await this.tree.folderAt({ root: "other", account: from.account, names, twin: null });
      await this.tree.move(link, holding, null);
    }
    return DONE;
  }

  /**
   * @param {Change} change
   * @returns {Node | undefined}
   */
  byId(change) {
    const node = this.tree.byId.get(change.id ?? "");
    const isSameLink = node?.url && normalized(node.url) === normalized(change.url) && hasDate(node, change.added);
    return isSameLink && node.account === change.from?.account ? node : undefined;
  }

  /**
   * For a browser whose ids are not those of its files. Of identical repeats, only as many are
   * taken as the plan means to.
   * @param {Change} change
   * @param {Place} from
   * @returns {Node | undefined}
   */
  byPlace(change, from) {
    const there = this.copiesAt(change.url, from);
    // A link that is also retitled has its new title by the time that it is moved.
    const titles = change.kind === "move" ? [change.title, change.newTitle ?? change.title] : [change.title];
    const alike = there.filter((own) => hasDate(own, change.added) && titles.some((title) => isSameTitle(own.title, title)));
    const isSamePath = change.to?.names.join("\n") === from.names.join("\n");
    if (change.kind !== "retitle" && !isSamePath && there.length <= change.stay) return undefined;
    return alike.findLast((own) => change.kind === "retitle" || !this.hasArrived(own, change));
  }

  /**
   * @param {Change} change
   * @returns {boolean}
   */
  seemsDone(change) {
    const copies = this.tree.copiesOf(change.url);
    if (change.kind === "drop") return copies.some((own) => this.isHeld(own));
    const isTitled = (/** @type {Node} */ own) => isSameTitle(own.title, change.newTitle ?? change.title);
    return copies.some((own) => this.tree.isAt(own.parent, change.to ?? change.from) && isTitled(own));
  }

  /**
   * Also notes which folder stands for the twin that it is in.
   * @param {Node} link
   * @param {Change} change
   * @returns {boolean}
   */
  hasArrived(link, { from, to }) {
    if (!to || !link.parent || !this.tree.isAt(link.parent, to)) return false;
    const folders = lineage(link.parent);
    const isLaterTwin = (/** @type {Node} */ own) =>
      !!own.parent && own.parent.folders.find((sibling) => sibling.title === own.title) !== own;
    if (this.tree.isAt(link.parent, from) && folders.some(isLaterTwin) !== (to.twin !== null)) return false;
    if (to.twin && isLaterTwin(folders[to.twin.depth])) this.tree.twins.set(to.twin.key, folders[to.twin.depth]);
    return true;
  }

  /**
   * @param {Change} change
   * @param {Node} link
   * @returns {boolean}
   */
  hasSurvivor({ needs }, link) {
    const stays = (/** @type {Node} */ own) => own !== link && !this.isHeld(own);
    return needs.length === 0 || needs.some((url) => this.tree.copiesOf(url).some(stays));
  }

  /**
   * @param {Node} node
   * @returns {boolean}
   */
  isHeld(node) {
    return lineage(node).some((own) => own.url === null && own.title === this.holdingFolder);
  }

  /**
   * @param {string} url
   * @param {Place} place
   * @returns {Node[]}
   */
  copiesAt(url, place) {
    return this.tree.copiesOf(url).filter((own) => this.tree.isAt(own.parent, place));
  }

  /**
   * Takes a link out of the holding folder, or else makes it anew.
   * @param {Change} change
   * @param {Place} to
   * @returns {Promise<Outcome>}
   */
  async bring(change, to) {
    const own = this.byId(change);
    if (own && !this.isHeld(own)) return this.hasArrived(own, change) ? ALREADY : CHANGED;
    const there = this.copiesAt(change.url, to).filter((link) => !this.leaving.has(link));
    if (!own && there.length >= change.stay) {
      there.forEach((link) => this.hasArrived(link, change));
      return ALREADY;
    }
    const title = change.newTitle ?? change.title;
    const folder = await this.tree.folderAt(to);
    const held = own ?? this.tree.copiesOf(change.url).find((link) => link.account === to.account && this.isHeld(link));
    if (!held) {
      await this.tree.create(folder, title, { url: change.url, index: change.index });
      return DONE;
    }
    let emptied = held.parent;
    if (!isSameTitle(held.title, title)) await this.tree.retitle(held, title);
    await this.tree.move(held, folder, change.index);
    while (emptied?.size === 0 && this.isHeld(emptied) && (await this.tree.removeIfEmpty(emptied))) {
      emptied = emptied.parent;
    }
    return DONE;
  }

  /**
   * @param {Place} place
   * @returns {Promise<Outcome>}
   */
  async makeFolder(place) {
    const before = this.tree.byId.size;
    await this.tree.folderAt(place);
    return this.tree.byId.size > before ? DONE : ALREADY;
  }

  /**
   * @param {Change} change
   * @param {Place} place
   * @returns {Promise<Outcome>}
   */
  async removeFolder(change, place) {
    const isThere = (/** @type {Node} */ own) => own.url === null && this.tree.isAt(own, place);
    const own = this.tree.byId.get(change.id ?? "");
    if (own && isThere(own)) return (await this.tree.removeIfEmpty(own)) ? DONE : NOT_EMPTY;
    // Without its id, `stay` says how many folders of that path the plan leaves.
    const there = [...this.tree.byId.values()].filter((node) => node.title === change.title && isThere(node));
    if (there.length <= change.stay) return ALREADY;
    for (const folder of there.reverse()) {
      if (await this.tree.removeIfEmpty(folder)) return DONE;
    }
    return NOT_EMPTY;
  }
}
