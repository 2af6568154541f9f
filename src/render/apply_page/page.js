// The page: shows the plan, and carries it out on a click.

import { ALREADY, applyPlan, isPlanFor } from "./engine.js";
import { keyOf, parsePlan } from "./plan.js";
import { Tree } from "./tree.js";
import { ChangeList, KINDS, counted, describe, element, grouped } from "./view.js";

/** @typedef {import("./plan.js").Plan} Plan */
/** @typedef {import("./plan.js").Change} Change */
/** @typedef {{change: Change, outcome: import("./engine.js").Outcome}} Result */

const ASK_AGAIN = "Ask your assistant to export again, then reload this page.";
const SAVED_EVERY = 200;

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const button = /** @type {HTMLButtonElement} */ (byId("apply"));
const progress = /** @type {HTMLProgressElement} */ (byId("progress"));
const list = /** @type {HTMLFieldSetElement} */ (byId("changes"));

/** @type {{json: string, plan: Plan | null, unticked: Set<Change>}} What the person is looking at. */
let shown = { json: "", plan: null, unticked: new Set() };

/** @returns {Promise<string>} Empty if there is none. */
function readPlan() {
  return fetch("plan.json", { cache: "no-store" }).then(
    (response) => response.text(),
    () => "",
  );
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
  const untickedKeys = new Set([...shown.unticked].map(keyOf));
  shown = { json, plan, unticked: new Set(plan?.changes.filter((change) => untickedKeys.has(keyOf(change)))) };
  list.replaceChildren();
  byId("bar").hidden = true;
  if (!plan) {
    tell("warning", "The plan is missing or damaged", `Nothing was changed. ${ASK_AGAIN}`);
    return false;
  }
  const time = new Date(plan.exportedAt).toLocaleString(undefined, { dateStyle: "long", timeStyle: "short" });
  byId("origin").textContent = `For ${profileOf(plan)}, exported ${time}.`;
  if (plan.withdrawn) {
    tell("warning", "This plan is out of date", `You have decided or undone something since, so it was withdrawn. ${ASK_AGAIN}`);
  } else if (plan.changes.length === 0) {
    tell("", "Nothing to apply", "No change is waiting. After your next decisions, export again and reload this page.");
  } else if (!isPlanFor(plan, await Tree.read(plan.profile.hasAccount))) {
    tellOfAnotherProfile(plan);
  } else {
    list.append(...new ChangeList(plan.changes, shown.unticked, showCount).sections);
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
  const total = shown.plan?.changes.length ?? 0;
  const chosen = total - shown.unticked.size;
  byId("count").textContent = `${chosen < total ? `${chosen.toLocaleString("en")} of ` : ""}${counted(total, "change")}`;
  button.disabled = chosen === 0;
}

/**
 * What was carried out stays done, also if the person then drags a link back.
 * @param {Plan} plan
 * @returns {{keys: Set<string>, save: () => void}}
 */
function doneOf(plan) {
  const stored = JSON.parse(localStorage.getItem("done") ?? "{}");
  /** @type {Set<string>} */
  const keys = new Set(stored.plan === plan.id ? stored.keys : []);
  const save = () => {
    try {
      localStorage.setItem("done", JSON.stringify({ plan: plan.id, keys: [...keys] }));
    } catch {
      // With no room for the list, each change still checks the bookmarks first.
    }
  };
  return { keys, save };
}

/** @returns {Promise<void>} */
async function apply() {
  const json = await readPlan();
  if (json !== shown.json || !shown.plan) {
    if (await show(json)) tell("warning", "The plan has been updated", "Nothing was changed. Look it over, and click Apply again.");
    return;
  }
  const { plan, unticked } = shown;
  const chosen = plan.changes.filter((change) => !unticked.has(change));
  const done = doneOf(plan);
  /** @type {Result[]} */
  const results = chosen.filter((change) => done.keys.has(keyOf(change))).map((change) => ({ change, outcome: ALREADY }));
  const due = chosen.filter((change) => !done.keys.has(keyOf(change)));
  progress.max = chosen.length;
  addEventListener("pagehide", done.save);
  const isOwnProfile = await applyPlan(plan, due, (change, outcome) => {
    progress.value = results.push({ change, outcome });
    if (outcome.done) done.keys.add(keyOf(change));
    if (results.length % SAVED_EVERY === 0) done.save();
  });
  removeEventListener("pagehide", done.save);
  done.save();
  if (isOwnProfile) showResults(results, unticked.size);
  else tellOfAnotherProfile(plan);
}

/**
 * @param {Result[]} results
 * @param {number} unticked
 * @returns {void}
 */
function showResults(results, unticked) {
  const byReason = grouped(results, ({ outcome }) => outcome.why);
  const byKind = grouped(byReason.get("") ?? [], ({ change }) => change.kind);
  const sums = KINDS.flatMap(({ kind, done }) => {
    const count = byKind.get(kind)?.length;
    return count ? [`${counted(count, kind.endsWith("folder") ? "folder" : "link")} ${done}`] : [];
  });
  if (unticked > 0) sums.push(`${unticked.toLocaleString("en")} unticked`);
  byReason.delete("");
  const reasons = [...byReason].map(([why, own]) => {
    const rows = element("ul", "");
    for (const { change } of own) rows.append(element("li", "row", ...describe(change)));
    const details = element("details", "", element("summary", "", `${why}: ${own.length.toLocaleString("en")}`), rows);
    details.open = !own[0].outcome.done && own.length <= 10;
    return details;
  });
  const skipped = results.filter(({ outcome }) => !outcome.done).length;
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

readPlan().then(show).catch(tellOfFailure);
