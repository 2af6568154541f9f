// Finding in the browser what a plan speaks of.

import { seenLineage } from "./plan.js";
import { isSameTitle, normalized } from "./tree.js";

/** @typedef {import("./plan.js").Plan} Plan */
/** @typedef {import("./plan.js").PlanNode} PlanNode */
/** @typedef {import("./tree.js").Node} Node */
/** @typedef {import("./tree.js").Tree} Tree */

/**
 * Whether this is the profile that the plan was made from. One that was filled from it has the
 * same links and dates, but its own ids and its own day of birth.
 * @param {Plan} plan
 * @param {Tree} tree
 * @returns {boolean}
 */
export function isPlanFor(plan, tree) {
  const { rootAdded, accountAdded, landmarks } = plan.profile;
  const hasSameBirth = [rootAdded, accountAdded].some((added, side) => added !== null && tree.root("toolbar", side === 1)?.added === added);
  if (landmarks.length === 0) {
    const planned = new Set(plan.nodes.map((node) => normalized(node.url ?? "")));
    const isPlanned = (/** @type {Node} */ node) => node.type !== "link" || planned.has(normalized(node.url));
    return hasSameBirth || (rootAdded === null && [...tree.byId.values()].every(isPlanned));
  }
  const found = landmarks.filter((mark) =>
    copiesOf(mark, tree).some((copy) => hasDate(copy, mark.added) && (hasSameBirth || copy.id === mark.id)),
  );
  return found.length >= (hasSameBirth ? 1 : landmarks.length / 2);
}

/**
 * @param {{url?: string, newUrl?: string}} link
 * @param {Tree} tree
 * @returns {Node[]} Under its old address, or its new one.
 */
function copiesOf({ url = "", newUrl = "" }, tree) {
  return [...new Set([...tree.copiesOf(url), ...tree.copiesOf(newUrl)])];
}

/**
 * @param {Node} node
 * @param {number | null | undefined} added
 * @returns {boolean}
 */
function hasDate(node, added) {
  return added === null || added === undefined || node.added === null || Math.abs(node.added - added) <= 1;
}

/**
 * For each of the plan's nodes, what it is in the browser. The ids in a signed-in Chrome's files
 * need not be those of its API, so where an id fails, the date and the place decide.
 * @param {Plan} plan
 * @param {Tree} tree
 * @returns {(Node | undefined)[]}
 */
export function locate(plan, tree) {
  const accounts = plan.nodes.map((_, at) => !!seenLineage(plan, at)[0].account);
  /** @type {(node: Node, at: number) => boolean} */
  const isAlike = (node, at) => {
    const { type, url = "", newUrl = url, added } = plan.nodes[at];
    const hasUrl = node.url === url || [url, newUrl].map(normalized).includes(normalized(node.url));
    return node.type === type && node.account === accounts[at] && hasDate(node, added) && hasUrl;
  };
  const found = plan.nodes.map((sought, at) => {
    if (sought.role) return tree.root(sought.role, accounts[at]);
    const node = tree.byId.get(sought.id ?? "");
    return node && isAlike(node, at) ? node : undefined;
  });
  const claimed = new Set(found);
  const doIdsHold = found.some((node) => node?.parent);
  const folders = tree.folders();
  for (const [at, sought] of plan.nodes.entries()) {
    const isDated = sought.added !== undefined;
    if (found[at] || sought.absent || sought.role || (doIdsHold && !isDated)) continue;
    const isFree = (/** @type {Node} */ node) => !claimed.has(node) && isAlike(node, at);
    const siblings = sought.parent === undefined ? tree.roots : (found[sought.parent]?.children ?? []);
    const candidates = (sought.url ? copiesOf(sought, tree) : sought.type === "folder" ? folders : siblings).filter(isFree);
    const inPlace = candidates.filter((node) => (node.parent?.children ?? tree.roots) === siblings && isSameTitle(node.title, sought.title));
    const distance = (/** @type {Node} */ node) => Math.abs(siblings.indexOf(node) - (sought.index ?? 0));
    const [nearest] = inPlace.sort((a, b) => distance(a) - distance(b));
    found[at] = nearest ?? (isDated && !doIdsHold && candidates.length === 1 ? candidates[0] : undefined);
    claimed.add(found[at]);
  }
  return found;
}
