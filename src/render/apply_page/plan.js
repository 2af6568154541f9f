// Reading plan.json. A plan is checked whole before any of it is shown or carried out.
// A field that would be false, null or 0 is left out.

/**
 * Something that a change is about, lies in or goes beside, as the server saw it.
 * Numbers are places in the plan's `nodes`.
 * @typedef {object} PlanNode
 * @property {import("./tree.js").Type} type
 * @property {string} title
 * @property {string} [url]
 * @property {string} [newUrl] The one that a change gives it.
 * @property {string} [id] The browser's id, as its files have it.
 * @property {number} [added]
 * @property {boolean} [absent] It is to be made.
 * @property {number} [parent]
 * @property {number} [index] Among its siblings.
 * @property {string} [role] A top folder's.
 * @property {boolean} [account] A top folder of a signed-in Chrome's account.
 * @property {number} [after] What is to come just before it.
 * @property {boolean} [first] Nothing is to come before it.
 * @property {boolean} [leaves] It is to be dropped.
 * @property {boolean} [held] It was dropped, and lies in the holding folder.
 * @property {boolean} [mirror] A folder there that Apply made, such as “Dropped from Recipes”.
 */

/** @typedef {"readdress" | "retitle" | "put-back" | "add" | "move" | "sort" | "drop"} Kind */

/**
 * @typedef {object} Change
 * @property {Kind} kind
 * @property {number} node
 * @property {number} [to]
 * @property {string} [title] Its new one.
 * @property {string} [needs] A copy of this URL must stay.
 * @property {number[]} [order] A folder's children, sorted.
 * @property {string} [sortBy] What that order goes by. An undo has none, and neither has a sort that an earlier release left waiting.
 * @property {boolean} [losesTags] In Firefox, the tags stay with the old address.
 * @property {boolean} [along] It only goes with its folder.
 * @property {number} [since] Plans from this number on had it too, and the server has had no word of it.
 * @property {string[]} [folder] Where it goes, or else where it is.
 */

/** @typedef {{id: string | null, url: string, newUrl?: string, added: number | null}} Landmark */

/**
 * @typedef {object} Profile
 * @property {number | null} rootAdded When the device's toolbar was made.
 * @property {number | null} accountAdded
 * @property {boolean} hasAccount
 * @property {string[]} otherRoots The ids of the top folders that have no role.
 * @property {number | null} newest
 * @property {Landmark[]} landmarks
 * @property {string} [savesInto] In Firefox, the id of the folder that Ctrl+D saves into.
 */

/**
 * @typedef {object} Plan
 * @property {number} version Version 3 only adds fields to version 2.
 * @property {string} id Its changes never alter under one id.
 * @property {{id: string, name: string, browser: string}} source
 * @property {string} exportedAt
 * @property {boolean} withdrawn
 * @property {string} holdingFolder The name that a new one gets.
 * @property {number[]} holdings
 * @property {number[]} strays Links in a holding folder that Apply did not put there.
 * @property {Profile} profile
 * @property {PlanNode[]} nodes
 * @property {Change[]} changes In the order in which to carry them out.
 */

/** @typedef {(value: any) => boolean} Check */

/** @type {Check} */
const text = (value) => typeof value === "string";
/** @type {Check} */
const flag = (value) => typeof value === "boolean";
/** @type {Check} */
const number = (value) => Number.isSafeInteger(value);
/** @type {(check: Check) => Check} */
const optional = (check) => (value) => value === null || value === undefined || check(value);
/** @type {(...values: string[]) => Check} */
const oneOf = (...values) => (value) => values.includes(value);
/** @type {(check: Check) => Check} */
const listOf = (check) => (value) => Array.isArray(value) && value.every(check);
/** @type {(checks: Record<string, Check>) => Check} */
const shape = (checks) => (value) =>
  typeof value === "object" && value !== null && Object.entries(checks).every(([key, check]) => check(value[key]));

/**
 * @param {any} plan
 * @returns {boolean}
 */
function isPlan(plan) {
  /** @type {Check} */
  const node = (value) => number(value) && value >= 0 && value < plan.nodes.length;
  const isShaped = shape({
    version: (version) => version === 2 || version === 3,
    id: text,
    source: shape({ id: text, name: text, browser: text }),
    exportedAt: (time) => !Number.isNaN(Date.parse(time)),
    withdrawn: flag,
    holdingFolder: text,
    profile: shape({
      rootAdded: optional(number),
      accountAdded: optional(number),
      hasAccount: flag,
      otherRoots: listOf(text),
      newest: optional(number),
      savesInto: optional(text),
      landmarks: listOf(shape({ id: optional(text), url: text, newUrl: optional(text), added: optional(number) })),
    }),
    nodes: listOf(
      shape({
        type: oneOf("link", "folder", "separator"),
        title: text,
        url: optional(text),
        newUrl: optional(text),
        id: optional(text),
        added: optional(number),
        parent: optional(node),
        index: optional(number),
        after: optional(node),
      }),
    ),
    changes: listOf(
      shape({
        kind: oneOf("readdress", "retitle", "put-back", "add", "move", "sort", "drop"),
        node,
        to: optional(node),
        title: optional(text),
        needs: optional(text),
        order: optional(listOf(node)),
        sortBy: optional(text),
        folder: optional(listOf(text)),
      }),
    ),
  });
  if (!isShaped(plan)) return false;
  /** @type {(entry: PlanNode, at: number) => boolean} */
  const isSound = (entry, at) => (entry.parent ?? -1) < at && (entry.type === "link") === !!entry.url;
  /** @type {(change: Change) => boolean} */
  const isWhole = (change) => change.kind !== "readdress" || !!plan.nodes[change.node].newUrl;
  return plan.withdrawn || (plan.nodes.every(isSound) && plan.changes.every(isWhole) && listOf(node)(plan.holdings) && listOf(node)(plan.strays));
}

/**
 * @param {string} json
 * @returns {Plan | null} Null if it is damaged.
 */
export function parsePlan(json) {
  try {
    const plan = JSON.parse(json);
    return isPlan(plan) ? plan : null;
  } catch {
    return null;
  }
}

/**
 * @param {Plan} plan
 * @param {number | undefined} node
 * @returns {PlanNode[]} The folders that it was seen in, from the top down, and itself.
 */
export function seenLineage(plan, node) {
  return node === undefined ? [] : [...seenLineage(plan, plan.nodes[node].parent), plan.nodes[node]];
}

/**
 * @param {Change} change
 * @returns {number | undefined} The folder without which it cannot be carried out.
 */
export function folderNeededBy(change) {
  return change.kind === "sort" ? change.node : change.to;
}

/**
 * Unticking a folder that is to come unticks what goes into it, and its sort. Nor does it come for nothing.
 * @param {Plan} plan
 * @param {Set<Change>} unticked
 * @returns {Set<Change>}
 */
export function withDependents(plan, unticked) {
  const all = new Set(unticked);
  const brings = (/** @type {Change} */ { kind }) => kind === "add" || kind === "put-back";
  /** @type {Map<number | undefined, boolean>} */
  const isFilled = new Map();
  for (const change of [...plan.changes].reverse()) {
    if (brings(change) && isFilled.get(change.node) === false) all.add(change);
    if (plan.nodes[change.node].type !== "separator") isFilled.set(change.to, isFilled.get(change.to) || !all.has(change));
  }
  const missing = new Set();
  for (const change of plan.changes) {
    // A separator has no tick, and follows what goes to its folder.
    const isLoneSeparator = plan.nodes[change.node].type === "separator" && change.to !== undefined && isFilled.get(change.to) === false;
    if (missing.has(folderNeededBy(change)) || isLoneSeparator) all.add(change);
    if (all.has(change) && brings(change)) missing.add(change.node);
  }
  return all;
}
