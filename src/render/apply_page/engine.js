// Carrying out a plan. Each change first looks at what is there, so a second run, or one after
// an interruption, ends in the same tree.

import { Holding } from "./holding.js";
import { isPlanFor, locate } from "./locate.js";
import { folderNeededBy, seenLineage, withDependents } from "./plan.js";
import { RecentFolders } from "./recent.js";
import { Tree, isSameTitle, lineage, normalized, pathOf } from "./tree.js";

/** @typedef {import("./plan.js").Plan} Plan */
/** @typedef {import("./plan.js").Change} Change */
/** @typedef {import("./receipt.js").State} State */
/** @typedef {import("./tree.js").Node} Node */
/** @typedef {{state: State, why: string}} Outcome */

/** @type {(why: string) => Outcome} */
const skipped = (why) => ({ state: "skipped", why });
/** @type {Outcome} */
const DONE = { state: "done", why: "" };
/** @type {Outcome} */
const UNTICKED = { state: "unticked", why: "" };
const GONE = skipped("No longer in the browser, or its address was changed");
const CHANGED = skipped("Moved or edited in the browser since the export");
const LAST_COPY = skipped("Now the last copy of its page");
const NOT_EMPTY = skipped("Something in the folder stays");
const NO_FOLDER = skipped("The folder that it was to go to is gone");
const SAVED_MEANWHILE = skipped("You have saved it yourself since the export");

/** The receipt is renewed after this many changes. */
const RECEIPT_EVERY = 200;

/**
 * @param {Plan} plan
 * @param {Set<Change>} unticked
 * @param {Map<Change, Outcome>} known What the page and the server remember of earlier clicks.
 * @param {(change: Change, outcome: Outcome) => void} report
 * @returns {Promise<boolean>} False, with nothing changed, in another profile.
 */
export async function applyPlan(plan, unticked, known, report) {
  const tree = await Tree.read(plan.profile);
  if (!isPlanFor(plan, tree)) return false;
  await new Run(plan, tree, withDependents(plan, unticked), known).all(report);
  return true;
}

class Run {
  /** @type {Map<Node, Change>} The ticked drops, and the ticked returns from the holding folder. */
  #drops = new Map();
  /** @type {Map<Node, Change>} */
  #returns = new Map();
  /** @type {Map<number | undefined, Outcome>} By node, the browser's refusals. */
  #refusals = new Map();

  /**
   * @param {Plan} plan
   * @param {Tree} tree
   * @param {Set<Change>} unticked
   * @param {Map<Change, Outcome>} known
   */
  constructor(plan, tree, unticked, known) {
    this.plan = plan;
    this.tree = tree;
    this.unticked = unticked;
    this.found = locate(plan, tree);
    /** Each one's place in the plan's nodes. */
    this.numbers = new Map(this.found.map((node, at) => [node, at]));
    this.holding = new Holding(plan, tree, this.found);
    this.recentFolders = new RecentFolders(tree, (node) => this.holding.holds(node));
    this.receipt = this.holding.receipt();
    /** What is done stays so, also if the person has dragged it back since. So does what they overruled. */
    this.settled = new Map([...this.receipt.states].filter(([, state]) => state === "done").map(([number]) => [number, DONE]));
    for (const [number, change] of plan.changes.entries()) {
      const outcome = known.get(change);
      if (outcome && (outcome.state === "done" || outcome.state === "skipped") && !this.settled.has(number)) this.settled.set(number, outcome);
    }
    this.accounts = plan.nodes.map((_, at) => !!seenLineage(plan, at)[0].account);
    for (const [number, change] of plan.changes.entries()) {
      if (plan.nodes[change.node].absent && change.to !== undefined) this.accounts[change.node] = this.accounts[change.to];
      const node = this.found[change.node];
      if (!node || unticked.has(change) || this.settled.has(number)) continue;
      if (change.kind === "drop") this.#drops.set(node, change);
      else if (plan.nodes[change.node].held && change.to !== undefined) this.#returns.set(node, change);
    }
  }

  /**
   * @param {(change: Change, outcome: Outcome) => void} report
   * @returns {Promise<void>}
   */
  async all(report) {
    const { plan, receipt } = this;
    const isUnticked = (/** @type {Change} */ change, /** @type {number} */ at) => this.unticked.has(change) && !this.settled.has(at);
    plan.changes.forEach((change, at) => isUnticked(change, at) && receipt.states.set(at, "unticked"));
    await this.record();
    for (const [at, change] of plan.changes.entries()) {
      const outcome = isUnticked(change, at) ? UNTICKED : await this.attempt(change, this.settled.get(at));
      receipt.states.set(at, outcome.state);
      report(change, outcome);
      if ((at + 1) % RECEIPT_EVERY === 0) await this.record();
    }
    if (receipt.made) receipt.made[1] ??= this.found.reduce((last, node) => Math.max(last, node?.added ?? 0), receipt.made[0]);
    await this.record();
  }

  /**
   * Leaves the browser in a state in which the page may be closed.
   * @returns {Promise<void>}
   */
  async record() {
    const accountOf = (/** @type {number} */ number) => this.accounts[this.plan.changes[number]?.node];
    const sides = new Set(this.plan.changes.map((_, number) => accountOf(number)));
    const share = (/** @type {boolean} */ account) => new Map([...this.receipt.states].filter(([number]) => accountOf(number) === account));
    // Chromium hides the device's folders while they are all empty, and nothing can be put there.
    const visible = [...sides].filter((account) => this.tree.root("other", account));
    await this.holding.record(new Map(visible.map((account) => [account, { ...this.receipt, states: share(account) }])));
    await this.recentFolders.restore();
  }

  /**
   * @param {Change} change
   * @param {Outcome | undefined} settled
   * @returns {Promise<Outcome>}
   */
  async attempt(change, settled) {
    if (settled) {
      const folder = this.found[change.to ?? -1];
      if (folder && this.plan.nodes[change.node].absent) this.adopt(change, folder);
      return settled;
    }
    /** @type {(error: Error) => Outcome} */
    const refusal = ({ message }) => ({ state: "refused", why: `The browser refused (${message.length > 150 ? `${message.slice(0, 150)}…` : message})` });
    const outcome = this.#refusals.get(folderNeededBy(change)) ?? (await this.carryOut(change).catch(refusal));
    if (outcome.state === "refused" && (change.kind === "add" || change.kind === "put-back")) this.#refusals.set(change.node, outcome);
    return outcome;
  }

  /**
   * @param {Change} change
   * @returns {Promise<Outcome>}
   */
  async carryOut(change) {
    const [seen, node] = [this.plan.nodes[change.node], this.found[change.node]];
    const folder = change.to === undefined ? this.tree.root("other", false) : this.found[change.to];
    if (!node && !seen.absent) return GONE;
    if (node && change.kind === "drop") return this.drop(change, node);
    if (node && change.kind === "retitle") return this.retitle(change, node);
    if (node && change.kind === "readdress") return this.readdress(node, seen.newUrl ?? node.url);
    if (change.kind === "sort") return node && !this.holding.holds(node) ? this.sort(change, node) : GONE;
    if (!folder || this.holding.holds(folder)) return NO_FOLDER;
    if (!node) return this.make(change, folder);
    return seen.held ? this.putBack(change, node, folder) : this.move(change, node, folder);
  }

  /**
   * @param {Change} change
   * @param {Node} node
   * @returns {Promise<Outcome>}
   */
  async retitle(change, node) {
    const title = change.title ?? "";
    if (isSameTitle(node.title, title)) return DONE;
    if (!this.hasItsTitle(change, node) || !(await this.tree.isUnchanged(node))) return CHANGED;
    await this.tree.retitle(node, title);
    return DONE;
  }

  /**
   * @param {Node} link
   * @param {string} url
   * @returns {Promise<Outcome>}
   */
  async readdress(link, url) {
    if (normalized(link.url) === normalized(url)) return DONE;
    if (!(await this.tree.isUnchanged(link))) return CHANGED;
    await this.tree.readdress(link, url);
    return DONE;
  }

  /**
   * What the plan does not name stays behind what it follows, and the holding folder goes last.
   * @param {Change} change
   * @param {Node} folder
   * @returns {Promise<Outcome>}
   */
  async sort(change, folder) {
    const ranks = new Map(change.order?.map((at, rank) => [this.found[at], rank]));
    let previous = -1;
    const rankOf = (/** @type {Node} */ node) => (this.holding.folders.includes(node) ? ranks.size : (previous = ranks.get(node) ?? previous));
    const ranked = folder.children.map((node) => ({ node, rank: rankOf(node) })).sort((a, b) => a.rank - b.rank);
    for (const [index, { node }] of ranked.entries()) {
      if (folder.children[index] === node) continue;
      if (!(await this.tree.isUnchanged(node))) return CHANGED;
      await this.tree.move(node, folder, index);
    }
    return DONE;
  }

  /**
   * @param {Change} change
   * @param {Node} node
   * @param {Node} folder
   * @returns {Promise<Outcome>}
   */
  async move(change, node, folder) {
    if (!this.isInItsFolder(change, node)) return node.parent === folder ? DONE : CHANGED;
    if (lineage(folder).includes(node) || !(await this.tree.isUnchanged(node))) return CHANGED;
    await this.tree.move(node, folder, this.indexFor(change, folder));
    return DONE;
  }

  /**
   * @param {Change} change
   * @param {Node} node
   * @param {Node} folder
   * @returns {Promise<Outcome>}
   */
  async putBack(change, node, folder) {
    const hasComeAlong = node.parent === folder && this.isInItsFolder(change, node);
    if (!hasComeAlong && !this.holding.holds(node)) return node.parent === folder ? DONE : CHANGED;
    const hasItsTitle = this.hasItsTitle(change, node) || isSameTitle(node.title, change.title ?? "\0");
    if (!hasItsTitle || !(await this.tree.isUnchanged(node))) return CHANGED;
    await this.setAside(node);
    let emptied = node.parent;
    if (change.title !== undefined) await this.tree.retitle(node, change.title);
    await this.tree.move(node, folder, this.indexFor(change, folder));
    while (emptied?.children.length === 0 && this.plan.nodes[this.numbers.get(emptied) ?? -1]?.mirror) {
      await this.tree.removeEmptyFolder(emptied);
      emptied = emptied.parent;
    }
    return DONE;
  }

  /**
   * What is still dropped stays in the holding folder when the folder around it returns.
   * @param {Node} folder
   * @returns {Promise<void>}
   */
  async setAside(folder) {
    for (const child of [...folder.children]) {
      const seen = this.plan.nodes[this.numbers.get(child) ?? -1];
      const change = this.#returns.get(child);
      if (change && this.found[change.to ?? -1] === folder) await this.setAside(child);
      else if (seen?.held || seen?.mirror) await this.holding.take(child, this.#pathOnReturn(folder));
    }
  }

  /**
   * @param {Node} folder One that is about to return from the holding folder.
   * @returns {string[]}
   */
  #pathOnReturn(folder) {
    const change = this.#returns.get(folder);
    return [...(change?.folder ?? []), change?.title ?? folder.title];
  }

  /**
   * @param {Change} change
   * @param {Node} folder
   * @returns {Promise<Outcome>}
   */
  async make(change, folder) {
    const { type, title, url } = this.plan.nodes[change.node];
    const adopted = this.adopt(change, folder);
    const { made } = this.receipt;
    if (adopted) return made && made[1] === null && (adopted.added ?? 0) >= made[0] ? DONE : SAVED_MEANWHILE;
    if (url && this.tree.copiesOf(url).some((copy) => this.isNew(copy) && !this.holding.holds(copy))) return SAVED_MEANWHILE;
    const node = await this.tree.create(folder, { type, title: change.title ?? title, url }, this.indexFor(change, folder));
    this.claim(change, node);
    // Written at once and with no end, so that what an interrupted run made is known as ours.
    if (!made || made[1] !== null) {
      this.receipt.made = [made?.[0] ?? node.added ?? 0, null];
      await this.record();
    }
    return DONE;
  }

  /**
   * Takes what has been made in the folder since the export for what the change was to make.
   * @param {Change} change
   * @param {Node} folder
   * @returns {Node | undefined}
   */
  adopt(change, folder) {
    const { type, title, url } = this.plan.nodes[change.node];
    const candidates = url ? this.tree.copiesOf(url).filter((copy) => copy.parent === folder) : folder.children;
    const isAlike = (/** @type {Node} */ node) => !!url || (node.type === type && isSameTitle(node.title, change.title ?? title));
    const node = candidates.find((candidate) => this.isNew(candidate) && isAlike(candidate));
    if (node) this.claim(change, node);
    return node;
  }

  /**
   * @param {Change} change
   * @param {Node} node
   * @returns {void}
   */
  claim(change, node) {
    this.found[change.node] = node;
    this.numbers.set(node, change.node);
  }

  /**
   * @param {Node} node
   * @returns {boolean}
   */
  isNew(node) {
    return !this.numbers.has(node) && (node.added ?? 0) > (this.plan.profile.newest ?? 0);
  }

  /**
   * A folder goes whole, if all that is in it goes.
   * @param {Change} change
   * @param {Node} node
   * @returns {Promise<Outcome>}
   */
  async drop(change, node) {
    if (this.holding.holds(node)) return DONE;
    if (this.isInMovedFolder(change)) return CHANGED;
    if (change.along) return NOT_EMPTY;
    const objection = this.objectionToDrop(node, node);
    if (objection) return objection;
    if (!(await this.tree.isUnchanged(node, node.type === "folder"))) return CHANGED;
    await this.holding.take(node, pathOf(node).slice(0, -1));
    return DONE;
  }

  /**
   * Moving a dropped folder by hand keeps it, with all that is in it.
   * @param {Change} change
   * @returns {boolean} Whether it was seen in a folder that was to be dropped, and has been moved since.
   */
  isInMovedFolder(change) {
    for (let at = this.plan.nodes[change.node].parent; at !== undefined; at = this.plan.nodes[at].parent) {
      const [{ leaves, parent }, folder] = [this.plan.nodes[at], this.found[at]];
      // A folder in the holding folder was moved by this plan, and not by the person.
      if (leaves && folder && parent !== undefined && !this.holding.holds(folder) && folder.parent !== this.found[parent]) return true;
    }
    return false;
  }

  /**
   * @param {Node} node
   * @param {Node} outermost What is to be moved: the node, or a folder around it.
   * @returns {Outcome | null}
   */
  objectionToDrop(node, outermost) {
    const change = this.#drops.get(node);
    if (!change) return node.type === "separator" ? null : NOT_EMPTY;
    if (!this.isInItsFolder(change, node) || (node.type === "link" && !this.hasItsTitle(change, node))) return CHANGED;
    const survives = (/** @type {Node} */ copy) => !lineage(copy).includes(outermost) && (!this.holding.holds(copy) || this.isStray(copy));
    if (change.needs && !this.tree.copiesOf(normalized(change.needs)).some(survives)) return LAST_COPY;
    return node.children.some((child) => this.objectionToDrop(child, outermost)) ? NOT_EMPTY : null;
  }

  /**
   * @param {Node} link
   * @returns {boolean}
   */
  isStray(link) {
    return this.plan.strays.includes(this.numbers.get(link) ?? -1);
  }

  /**
   * @param {Change} change
   * @param {Node} node
   * @returns {boolean}
   */
  isInItsFolder(change, node) {
    const { parent } = this.plan.nodes[change.node];
    return parent === undefined || node.parent === this.found[parent];
  }

  /**
   * @param {Change} change
   * @param {Node} node
   * @returns {boolean}
   */
  hasItsTitle(change, node) {
    return isSameTitle(node.title, this.plan.nodes[change.node].title);
  }

  /**
   * Just after the nearest of its neighbours that is there. With none, it goes last.
   * @param {Change} change
   * @param {Node} folder
   * @returns {number}
   */
  indexFor(change, folder) {
    let seen = this.plan.nodes[change.node];
    for (let hops = 0; seen.after !== undefined && hops < this.plan.nodes.length; hops++) {
      const neighbour = this.found[seen.after];
      if (neighbour?.parent === folder) return folder.children.lastIndexOf(neighbour) + 1;
      seen = this.plan.nodes[seen.after];
    }
    return seen.first ? 0 : folder.children.length;
  }
}
