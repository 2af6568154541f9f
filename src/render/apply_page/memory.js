// What is known of earlier clicks and ticks: from the receipt, from the server, and from the page's
// own copy, which serves when the holding folder was deleted before the server read it.

import { Holding } from "./holding.js";
import { locate } from "./locate.js";
import { STATES } from "./receipt.js";

/** @typedef {import("./plan.js").Plan} Plan */
/** @typedef {import("./plan.js").Change} Change */
/** @typedef {import("./engine.js").Outcome} Outcome */
/** @typedef {import("./words.js").Outcomes} Outcomes */
/** @typedef {{unticked: Set<Change>, outcomes: Outcomes}} Memory */
/** @typedef {{plan: string, unticked: string[], outcomes: [string, Outcome][]}} Stored By `keysOf`. */

const WHY = { done: "", unticked: "", skipped: "Changed in the browser before the click", refused: "The browser refused" };

/**
 * @param {Plan} plan
 * @returns {Map<Change, string>} For each change, a name that it has in a later plan too.
 */
function keysOf(plan) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  const keyOf = (/** @type {Change} */ { kind, node, folder }) => {
    const { id, url, title, added } = plan.nodes[node];
    const key = JSON.stringify(id ? [kind, id, added] : [kind, url ?? title, folder]);
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return key + counts.get(key);
  };
  return new Map(plan.changes.map((change) => [change, keyOf(change)]));
}

/**
 * @param {string | null} json
 * @returns {any} Null if it is damaged. Each change still looks at the bookmarks first.
 */
function parsed(json) {
  try {
    return JSON.parse(json ?? "");
  } catch {
    return null;
  }
}

/**
 * @param {Plan} plan
 * @param {Memory} memory
 * @returns {void}
 */
export function remember(plan, { unticked, outcomes }) {
  const keys = keysOf(plan);
  /** @type {Stored} */
  const stored = {
    plan: plan.id,
    unticked: [...unticked].map((change) => keys.get(change) ?? ""),
    outcomes: [...outcomes].map(([change, outcome]) => [keys.get(change) ?? "", outcome]),
  };
  try {
    localStorage.setItem("memory", JSON.stringify(stored));
  } catch {
    // Too much to store. An older copy must not stand in for it.
    localStorage.removeItem("memory");
  }
}

/**
 * @param {Plan} plan
 * @param {import("./tree.js").Tree} tree
 * @param {string} heardJson What the server knows to be settled.
 * @returns {Memory}
 */
export function recall(plan, tree, heardJson) {
  const found = locate(plan, tree);
  const [heard, keys] = [parsed(heardJson), keysOf(plan)];
  /** @type {Stored | null} */
  const stored = parsed(localStorage.getItem("memory"));
  const [storedOutcomes, storedUnticks] = [new Map(stored?.outcomes), new Set(stored?.unticked)];
  const holding = new Holding(plan, tree, found);
  const { states } = holding.receipt();
  for (const state of heard?.plan === plan.id ? STATES : []) {
    for (const number of heard[state] ?? []) if (states.get(number) !== "done") states.set(number, state);
  }

  /** @type {Memory} */
  const memory = { unticked: new Set(), outcomes: new Map() };
  for (const [number, change] of plan.changes.entries()) {
    const key = keys.get(change) ?? "";
    const [state, remembered] = [states.get(number), storedOutcomes.get(key)];
    let outcome = state && { state, why: WHY[state] };
    let isUnticked = state === "unticked";
    if (stored?.plan === plan.id) {
      if (!state || remembered?.state === state || remembered?.state === "done") outcome = remembered;
      isUnticked = storedUnticks.has(key) || (isUnticked && !remembered);
    } else if (stored && plan.unheard.includes(stored.plan) && !state) {
      const [{ parent }, node] = [plan.nodes[change.node], found[change.node]];
      const wasToLeave = change.kind === "drop" || (change.kind === "move" && change.to !== parent);
      const isBack = wasToLeave && !!node && node.parent === found[parent ?? -1] && !holding.holds(node);
      isUnticked = storedUnticks.has(key) || (remembered?.state === "done" && isBack);
    }
    if (outcome) memory.outcomes.set(change, outcome);
    if (isUnticked) memory.unticked.add(change);
  }
  return memory;
}
