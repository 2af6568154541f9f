// What is known of earlier clicks and ticks: from the receipt, from the server, and from the page's
// own copy, which serves when the holding folder was deleted before the server read it.

import { Holding } from "./holding.js";
import { locate } from "./locate.js";
import { seenLineage } from "./plan.js";
import { STATES } from "./receipt.js";
import { isInOrder, reversedAmong } from "./reversed.js";
import { isSameTitle } from "./tree.js";

/** @typedef {import("./plan.js").Plan} Plan */
/** @typedef {import("./plan.js").Change} Change */
/** @typedef {import("./engine.js").Outcome} Outcome */
/** @typedef {import("./words.js").Outcomes} Outcomes */
/**
 * @typedef {object} Memory
 * @property {Set<Change>} unticked
 * @property {Outcomes} outcomes
 * @property {Set<Change>} doneBefore Under earlier plans.
 * @property {Set<Change>} reversed Done, and since taken back or changed again in the browser.
 * @property {string[]} holdingNames What the holding folders that take this plan's drops are called now.
 */
/** @typedef {{plan: string, unticked: string[], doneBefore: string[], outcomes: [string, Outcome][]}} Stored By `keysOf`. */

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
export function remember(plan, { unticked, outcomes, doneBefore }) {
  const keys = keysOf(plan);
  /** @type {Stored} */
  const stored = {
    plan: plan.id,
    unticked: [...unticked].map((change) => keys.get(change) ?? ""),
    doneBefore: [...doneBefore].map((change) => keys.get(change) ?? ""),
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
  const [storedOutcomes, storedUnticks, storedDone] = [new Map(stored?.outcomes), new Set(stored?.unticked), new Set(stored?.doneBefore)];
  const [storedKey, storedNumber] = stored?.plan.split("-") ?? [];
  const holding = new Holding(plan, tree, found);
  const { states, made } = holding.receipt();
  for (const state of heard?.plan === plan.id ? STATES : []) {
    for (const number of heard[state] ?? []) if (states.get(number) !== "done") states.set(number, state);
  }

  /** @type {(change: Change) => boolean} */
  const isStillToDo = ({ kind, node: at, to, order }) => {
    const [seen, node] = [plan.nodes[at], found[at]];
    if (!node) return !!seen.absent && !!seen.url && tree.copiesOf(seen.url).every((copy) => holding.holds(copy));
    if (kind === "retitle") return isSameTitle(node.title, seen.title);
    if (kind === "readdress") return node.url === seen.url;
    if (kind === "sort") return !isInOrder((order ?? []).map((child) => found[child]), node);
    if (seen.held) return holding.holds(node);
    return to !== seen.parent && node.parent === found[seen.parent ?? -1] && !holding.holds(node);
  };

  /** @type {(change: Change) => boolean} A page that was closed half-way has done more than its receipt says. */
  const isDoneAlready = ({ kind, node: at, to, title }) => {
    const [seen, node, folder] = [plan.nodes[at], found[at], found[to ?? -1]];
    if (!node) return !!made && tree.copiesOf(seen.url ?? "").some((copy) => copy.parent === folder && (copy.added ?? 0) >= made[0]);
    if (kind === "drop") return holding.holds(node);
    if (kind === "retitle") return isSameTitle(node.title, title ?? "");
    if (kind === "readdress") return node.url !== seen.url;
    return kind !== "sort" && to !== seen.parent && node.parent === folder && !holding.holds(node);
  };

  const sides = new Set(plan.changes.filter(({ kind }) => kind === "drop").map(({ node }) => !!seenLineage(plan, node)[0].account));
  const holdingNames = [...new Set([...sides].map((account) => holding.name(account)))];
  /** @type {Memory} */
  const memory = { unticked: new Set(), outcomes: new Map(), doneBefore: new Set(), reversed: new Set(), holdingNames };
  for (const [number, change] of plan.changes.entries()) {
    const key = keys.get(change) ?? "";
    const [state, remembered] = [states.get(number), storedOutcomes.get(key)];
    let outcome = state && { state, why: WHY[state] };
    let isUnticked = state === "unticked";
    let wasDone = false;
    if (stored?.plan === plan.id) {
      if (!state || remembered?.state === state || remembered?.state === "done") outcome = remembered;
      isUnticked = storedUnticks.has(key) || (isUnticked && remembered?.state !== "unticked");
      wasDone = storedDone.has(key);
    } else if (!state && plan.id.startsWith(`${storedKey}-`) && Number(storedNumber) >= (change.since ?? Infinity)) {
      isUnticked = storedUnticks.has(key);
      wasDone = storedDone.has(key) || remembered?.state === "done";
    }
    if (!outcome && isDoneAlready(change)) [outcome, isUnticked] = [{ state: "done", why: "" }, false];
    if (outcome) memory.outcomes.set(change, outcome);
    // What was done, and is to do again, the person has reversed.
    if (isUnticked || (wasDone && isStillToDo(change))) memory.unticked.add(change);
    else if (wasDone) memory.doneBefore.add(change);
  }
  const done = plan.changes.filter((change) => memory.outcomes.get(change)?.state === "done");
  return { ...memory, reversed: reversedAmong(plan, done, tree, found, holding) };
}
