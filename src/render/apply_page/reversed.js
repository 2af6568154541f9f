// Which of the changes that Apply carried out the person has since taken back, or changed again.
// This only decides what the page says. Where we cannot tell, a change still counts as done.

import { isSameTitle, normalized } from "./tree.js";

/** @typedef {import("./plan.js").Plan} Plan */
/** @typedef {import("./plan.js").Change} Change */
/** @typedef {import("./holding.js").Holding} Holding */
/** @typedef {import("./tree.js").Node} Node */
/** @typedef {import("./tree.js").Tree} Tree */

/**
 * @param {(Node | undefined)[]} sorted
 * @param {Node} folder
 * @returns {boolean} Whether those of them that are in the folder lie in this order.
 */
export function isInOrder(sorted, folder) {
  const present = new Set(sorted.filter((node) => node?.parent === folder));
  const lying = folder.children.filter((child) => present.has(child));
  return [...present].every((node, index) => node === lying[index]);
}

/**
 * The plan has no ids for what Apply made anew, so we look for that by its address or its title.
 * @param {Plan} plan
 * @param {Tree} tree
 * @param {(Node | undefined)[]} located
 * @param {Holding} holding
 * @returns {(Node | undefined)[]} The plan's nodes, with those that Apply made.
 */
function withWhatWasMade(plan, tree, located, holding) {
  const [found, claimed] = [[...located], new Set(located)];
  const madeSince = holding.receipt().made?.[0] ?? 0;
  const isFree = (/** @type {Node} */ node) => !claimed.has(node) && (node.added ?? Infinity) >= madeSince && !holding.holds(node);
  const folders = tree.folders();
  for (const change of plan.changes) {
    const { absent, type, title, url } = plan.nodes[change.node];
    if (!absent || found[change.node] || change.kind === "sort") continue;
    const isNamesake = (/** @type {Node} */ node) => node.type === type && isSameTitle(node.title, change.title ?? title) && isFree(node);
    const siblings = found[change.to ?? -1]?.children ?? [];
    // Chromium respells some addresses, and such a link is known only by its title.
    const made = url ? (tree.copiesOf(url).find(isFree) ?? siblings.find(isNamesake)) : (siblings.find(isNamesake) ?? folders.find(isNamesake));
    found[change.node] = made;
    claimed.add(made);
  }
  return found;
}

/**
 * @param {Plan} plan
 * @param {Change[]} done
 * @param {Tree} tree
 * @param {(Node | undefined)[]} located The plan's nodes.
 * @param {Holding} holding
 * @returns {Set<Change>}
 */
export function reversedAmong(plan, done, tree, located, holding) {
  if (done.length === 0) return new Set();
  const found = withWhatWasMade(plan, tree, located, holding);
  const sortedFolders = new Set(done.filter(({ kind }) => kind === "sort").map(({ node }) => node));

  /** @type {(change: Change, node: Node) => boolean} */
  const wasMovedAgain = ({ node: at, to }, node) => {
    const { parent, after, index = 0 } = plan.nodes[at];
    const folder = found[to ?? -1];
    if (to !== parent) return folder ? node.parent !== folder : node.parent === found[parent ?? -1];
    if (!folder || node.parent !== folder) return !!folder;
    // Within one folder other changes shift it too, so only a return to its old place counts.
    return !sortedFolders.has(to ?? -1) && folder.children[index] === node && folder.children[index - 1] !== found[after ?? -1];
  };

  /** @type {(change: Change) => boolean} */
  const isReversed = (change) => {
    const [seen, node] = [plan.nodes[change.node], found[change.node]];
    switch (change.kind) {
      case "add":
      case "put-back":
        return !node || holding.holds(node);
      case "drop":
        return !!node && !holding.holds(node);
      case "retitle":
        return !!node && !isSameTitle(node.title, change.title ?? "");
      case "readdress":
        return !!node && normalized(node.url) !== normalized(seen.newUrl ?? "");
      case "sort":
        return !!node && !isInOrder((change.order ?? []).map((at) => found[at]).filter((child) => child && !holding.holds(child)), node);
      case "move":
        return !!node && wasMovedAgain(change, node);
    }
  };
  return new Set(done.filter(isReversed));
}
