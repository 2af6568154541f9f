// The page: shows the plan, and carries it out on a click.

import { applyPlan } from "./engine.js";
import { isPlanFor } from "./locate.js";
import { parsePlan } from "./plan.js";
import { Tree } from "./tree.js";
import { ChangeList, KINDS, counted, describe, element, grouped, kindOf, listed } from "./view.js";

/** @typedef {import("./receipt.js").State} State */
/** @typedef {import("./plan.js").Plan} Plan */
/** @typedef {import("./plan.js").Change} Change */
/** @typedef {{change: Change, outcome: import("./engine.js").Outcome}} Result */

const ASK_AGAIN = "Ask your assistant to export again, then reload this page.";

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const button = /** @type {HTMLButtonElement} */ (byId("apply"));
const progress = /** @type {HTMLProgressElement} */ (byId("progress"));
const list = /** @type {HTMLFieldSetElement} */ (byId("changes"));

/** @type {{json: string, plan: Plan | null, unticked: Set<Change>}} What the person is looking at. */
let shown = { json: "", plan: null, unticked: new Set() };

/**
 * @param {string} name
 * @returns {Promise<string>} Empty if there is no such file.
 */
function readFile(name) {
  return fetch(name, { cache: "no-store" })
    .then((response) => response.text())
    .catch(() => "");
}

/**
 * @param {"" | "warning"} tone
 * @param {string} heading
 * @param {...(string | HTMLElement)} parts
 * @returns {void}
 */
function tell(tone, heading, ...parts) {
  const notice = byId("notice");
  const paragraphs = parts.map((part) => (typeof part === "string" ? element("p", "", part) : part));
  notice.replaceChildren(element("h2", "", heading), ...paragraphs);
  notice.className = tone;
  notice.hidden = false;
}

/**
 * @param {Plan} plan
 * @returns {string}
 */
function profileOf({ source }) {
  return `the profile “${source.name}” (${source.id})`;
}

/**
 * @param {string} json
 * @returns {Promise<boolean>} Whether there is something to apply.
 */
async function show(json) {
  const plan = parsePlan(json);
  // An untick outlasts a new export that has the same change.
  const keyOf = (/** @type {Plan | null} */ of, /** @type {Change} */ { kind, node }) => {
    const { id, url, title } = of?.nodes[node] ?? {};
    return JSON.stringify([kind, id ?? [url, title]]);
  };
  const untickedKeys = new Set([...shown.unticked].map((change) => keyOf(shown.plan, change)));
  shown = { json, plan, unticked: new Set(plan?.changes.filter((change) => untickedKeys.has(keyOf(plan, change)))) };
  list.replaceChildren();
  byId("bar").hidden = true;
  if (!plan) {
    tell("warning", "The plan is missing or damaged", `Nothing was changed. ${ASK_AGAIN}`);
    return false;
  }
  const time = new Date(plan.exportedAt).toLocaleString(undefined, { dateStyle: "long", timeStyle: "short" });
  byId("origin").textContent = `For ${profileOf(plan)}, exported ${time}.`;
  byId("strays").hidden = plan.withdrawn || plan.strays.length === 0;
  byId("strays").textContent =
    `The holding folder has ${counted(plan.strays.length, "link")} that Apply did not put there. Do not delete it until you have moved them out.`;
  if (plan.withdrawn) {
    tell("warning", "This plan is out of date", `You have decided or undone something since, so it was withdrawn. ${ASK_AGAIN}`);
  } else if (plan.changes.length === 0) {
    tell("", "Nothing to apply", "No change is waiting. After your next decisions, export again and reload this page.");
  } else if (!isPlanFor(plan, await Tree.read(plan.profile.hasAccount))) {
    tellOfAnotherProfile(plan);
  } else {
    list.append(...new ChangeList(plan, shown.unticked, showCount).sections);
    byId("bar").hidden = false;
    showCount();
    return true;
  }
  return false;
}

/**
 * @param {Plan} plan
 * @returns {void}
 */
function tellOfAnotherProfile(plan) {
  tell(
    "warning",
    "This plan is for another profile",
    `Nothing was changed. It was made for ${profileOf(plan)}, and the bookmarks here are not the ones that it saw.`,
    "Load this folder in that profile, or ask your assistant to export for this one.",
  );
}

/** @returns {void} */
function showCount() {
  const total = shown.plan ? listed(shown.plan).length : 0;
  const chosen = total - shown.unticked.size;
  byId("count").textContent = `${chosen < total ? `${chosen.toLocaleString("en")} of ` : ""}${counted(total, "change")}`;
  button.disabled = chosen === 0;
}

/**
 * What the server and this page remember of a plan, in case its receipt has been deleted.
 * @param {Plan} plan
 * @returns {Promise<Map<number, State>>}
 */
async function remembered(plan) {
  /** @type {Map<number, State>} */
  const known = new Map();
  for (const json of [await readFile("heard.json"), localStorage.getItem("heard") ?? ""]) {
    try {
      const heard = JSON.parse(json);
      for (const state of /** @type {State[]} */ (heard.plan === plan.id ? ["skipped", "done"] : [])) {
        for (const number of heard[state] ?? []) known.set(number, state);
      }
    } catch {
      // Each change still checks the bookmarks first.
    }
  }
  return known;
}

/** @returns {Promise<void>} */
async function apply() {
  const json = await readFile("plan.json");
  if (json !== shown.json || !shown.plan) {
    if (await show(json)) tell("warning", "The plan has been updated", "Nothing was changed. Look it over, and click Apply again.");
    return;
  }
  const { plan, unticked } = shown;
  /** @type {Result[]} */
  const results = [];
  progress.max = plan.changes.length;
  const isOwnProfile = await applyPlan(plan, unticked, await remembered(plan), (change, outcome) => {
    progress.value = results.push({ change, outcome });
  });
  if (!isOwnProfile) return tellOfAnotherProfile(plan);
  const done = results.flatMap(({ outcome }, number) => (outcome.state === "done" ? [number] : []));
  localStorage.setItem("heard", JSON.stringify({ plan: plan.id, done }));
  showResults(plan, results.filter(({ change }) => plan.nodes[change.node].type !== "separator"));
}

/**
 * @param {Plan} plan
 * @param {Result[]} results
 * @returns {void}
 */
function showResults(plan, results) {
  const byReason = grouped(results.filter(({ outcome }) => outcome.state !== "unticked"), ({ outcome }) => outcome.why);
  const byKind = grouped(byReason.get("") ?? [], ({ change }) => kindOf(plan, change));
  const sums = KINDS.flatMap(({ kind, done }) => {
    const count = byKind.get(kind)?.length;
    return count ? [`${counted(count, kind.split(" ")[1])} ${done}`] : [];
  });
  const unticked = results.filter(({ outcome }) => outcome.state === "unticked").length;
  if (unticked > 0) sums.push(`${unticked.toLocaleString("en")} unticked`);
  byReason.delete("");
  const reasons = [...byReason].map(([why, group]) => {
    const rows = element("ul", "");
    for (const { change } of group) rows.append(element("li", "row", ...describe(plan, change)));
    const details = element("details", "", element("summary", "", `${why}: ${group.length.toLocaleString("en")}`), rows);
    details.open = group[0].outcome.state !== "done" && group.length <= 10;
    return details;
  });
  const skipped = results.filter(({ outcome }) => outcome.state === "skipped" || outcome.state === "refused").length;
  const heading = skipped > 0 ? `Done, with ${counted(skipped, "change")} skipped` : "Done";
  const summary = byKind.size > 0 ? `${sums.join(", ")}.` : "Nothing needed changing.";
  byId("promise").textContent = "Another click does only what is still left to do.";
  tell("", heading, summary, ...reasons, "You can close this page, and ask your assistant to check the result.");
}

/**
 * @param {Error} error
 * @returns {void}
 */
function tellOfFailure(error) {
  tell("warning", "That did not finish", `${error.message}. No link was deleted. Reload this page and apply again.`);
}

button.addEventListener("click", async () => {
  button.disabled = list.disabled = byId("promise").hidden = byId("notice").hidden = true;
  progress.hidden = false;
  await apply().catch(tellOfFailure);
  progress.hidden = true;
  list.disabled = byId("promise").hidden = false;
  showCount();
  byId("notice").focus();
});

readFile("plan.json").then(show).catch(tellOfFailure);
