// The page: shows the plan, and carries it out on a click.

import { applyPlan } from "./engine.js";
import { Holding } from "./holding.js";
import { listenToKeys, markStop } from "./keys.js";
import { ChangeList } from "./list.js";
import { isPlanFor, locate } from "./locate.js";
import { recall, remember } from "./memory.js";
import { parsePlan } from "./plan.js";
import { Tree } from "./tree.js";
import { byKind, counted, element, result } from "./words.js";

/** @typedef {import("./plan.js").Plan} Plan */

const ASK_AGAIN = "Ask your assistant to export again. The new plan will show here.";
const LOOK_EVERY_MS = 2000;
/** How Chromium refuses every change under that policy, in any language. */
const FORBIDDEN_BY_POLICY = "Bookmark editing is disabled";

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const button = /** @type {HTMLButtonElement} */ (byId("apply"));
const search = /** @type {HTMLInputElement} */ (byId("search"));
const progress = /** @type {HTMLProgressElement} */ (byId("progress"));
const list = /** @type {HTMLFieldSetElement} */ (byId("changes"));

/** @type {{json: string | null, changes: ChangeList | null}} What the person is looking at. */
let shown = { json: null, changes: null };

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
  return `the profile “\u2068${source.name}\u2069” (${source.id})`;
}

/**
 * @param {import("./tree.js").Node[]} links
 * @returns {void}
 */
function warnOfStrays(links) {
  byId("strays").hidden = links.length === 0;
  if (links.length === 0) return;
  const [{ title, url, parent }] = links;
  const [example, them] = links.length === 1 ? [":", "that link"] : [", such as", "those links"];
  byId("strays").textContent =
    `The holding folder has ${counted(links.length, "link")} that Apply did not put there${example} “\u2068${title || url}\u2069” ` +
    `in “\u2068${parent?.title}\u2069”. Move ${them} out before you delete the folder.`;
}

/**
 * @param {string} json
 * @returns {Promise<void>}
 */
async function show(json) {
  const plan = parsePlan(json);
  const [tree, heard] = await Promise.all([plan && Tree.read(plan.profile), readFile("heard.json")]);
  shown = { json, changes: null };
  list.replaceChildren();
  byId("kinds").textContent = "";
  byId("bar").hidden = byId("newer").hidden = byId("notice").hidden = true;
  if (!plan || !tree) {
    return tell("warning", "The plan is damaged, or from a newer release", `Nothing was changed. Reload this page. If that does not help: ${ASK_AGAIN}`);
  }
  const time = new Date(plan.exportedAt).toLocaleString(undefined, { dateStyle: "long", timeStyle: "short" });
  byId("origin").textContent = `For ${profileOf(plan)}, exported ${time}.`;
  warnOfStrays(plan.withdrawn || !isPlanFor(plan, tree) ? [] : new Holding(plan, tree, locate(plan, tree)).strays());
  if (plan.withdrawn) {
    tell("warning", "This plan is out of date", `You have decided or undone something since, so it was withdrawn. ${ASK_AGAIN}`);
  } else if (plan.changes.length === 0) {
    tell("", "Nothing to apply", "No change is waiting. After your next decisions, ask your assistant to export again.");
  } else if (!isPlanFor(plan, tree)) {
    tellOfAnotherProfile(plan);
  } else {
    const memory = recall(plan, tree, heard);
    remember(plan, memory);
    showChanges(plan, memory);
  }
}

/**
 * @param {Plan} plan
 * @param {import("./memory.js").Memory} memory
 * @returns {void}
 */
function showChanges(plan, memory) {
  shown.changes = new ChangeList(plan, memory, () => {
    remember(plan, memory);
    showCount();
  });
  byId("kinds").textContent = byKind(plan);
  byId("bar").hidden = false;
  showMatches();
  showCount();
  if (shown.changes.changes.every((change) => memory.outcomes.has(change))) {
    const { isWarning, heading, parts } = result(plan, memory);
    if (memory.outcomes.size > 0) tell(isWarning ? "warning" : "", heading, ...parts);
  } else if ([...memory.outcomes.values()].some(({ state }) => state === "done")) {
    tell("warning", "Part of this plan is done", "Apply does only what is still left to do.");
  }
}

/** @returns {void} */
function showMatches() {
  if (!shown.changes) return;
  const matches = shown.changes.matching(search.value);
  list.replaceChildren(...shown.changes.sections(matches));
  markStop(list);
  const found = matches.length > 0 ? `${counted(matches.length, "change")} found.` : "No change has all of those words.";
  byId("found").textContent = search.value.trim() ? `${found} Apply covers all that is ticked, also outside the search.` : "";
}

/** @returns {void} */
function showCount() {
  if (!shown.changes) return;
  const { leftOut, outcomes, changes } = shown.changes;
  const waiting = shown.changes.waiting();
  const ticked = waiting.filter((change) => !leftOut.has(change));
  const isOver = waiting.length === 0 && outcomes.size > 0;
  const share = ticked.length < changes.length ? `${ticked.length.toLocaleString("en")} of ` : "";
  byId("count").textContent = isOver ? "Nothing is left to apply" : `${share}${counted(changes.length, "change")} to apply`;
  byId("promise").hidden = button.hidden = isOver;
  button.disabled = !byId("newer").hidden;
  if (ticked.length === 0 && waiting.length > 0) button.textContent = "Leave as it is";
  else button.textContent = ticked.some((change) => outcomes.get(change)?.state === "refused") ? "Try again" : "Apply";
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

/**
 * A list is never swapped under the person's hand: they might apply what they have not seen.
 * @returns {Promise<boolean>} Whether the plan on the page is the current one.
 */
async function lookForNewerPlan() {
  const json = await readFile("plan.json");
  if (json === shown.json) return true;
  if (shown.changes && parsePlan(json)?.withdrawn === false) {
    byId("newer").hidden = false;
    button.disabled = true;
  } else {
    await show(json);
  }
  return false;
}

/** @returns {Promise<void>} */
async function apply() {
  if (!(await lookForNewerPlan()) || !shown.changes) return;
  const { plan, unticked } = shown.changes;
  // Another tab, a tool or the person may have had a word since this list was built.
  const memory = recall(plan, await Tree.read(plan.profile), await readFile("heard.json"));
  const { outcomes } = memory;
  const hasNews = [...memory.unticked].some((change) => !unticked.has(change));
  unticked.forEach((change) => memory.unticked.add(change));
  if (hasNews) {
    remember(plan, memory);
    showChanges(plan, memory);
    return tell("warning", "Look again", "Nothing was changed. Something here was unticked in another tab, or reversed in the browser, and is now unticked.");
  }
  const known = new Map(outcomes);
  progress.max = plan.changes.length;
  progress.value = 0;
  const isOwnProfile = await applyPlan(plan, unticked, known, (change, outcome) => {
    outcomes.set(change, outcome);
    progress.value += 1;
  });
  if (!isOwnProfile) return tellOfAnotherProfile(plan);
  remember(plan, memory);
  showChanges(plan, memory);
}

/**
 * @param {Error} error
 * @returns {void}
 */
function tellOfFailure(error) {
  if (error.message.includes(FORBIDDEN_BY_POLICY)) {
    return tell(
      "warning",
      "A policy forbids changing bookmarks",
      "Whoever manages this browser has set the policy EditBookmarksEnabled to false, so neither you nor this page can change a bookmark. No link was deleted.",
      "Ask them to lift it. Your changes keep waiting until then.",
    );
  }
  tell("warning", "That did not finish", `${error.message}. No link was deleted. Reload this page and apply again.`);
}

button.addEventListener("click", async () => {
  button.disabled = list.disabled = search.disabled = byId("promise").hidden = byId("notice").hidden = true;
  progress.hidden = false;
  await apply().catch(tellOfFailure);
  progress.hidden = true;
  list.disabled = search.disabled = false;
  showCount();
  byId(byId("newer").hidden ? "notice" : "show-newer").focus();
});
byId("show-newer").addEventListener("click", async () => {
  await readFile("plan.json").then(show).catch(tellOfFailure);
  search.focus();
});
search.addEventListener("input", showMatches);
listenToKeys({ list, search });

await lookForNewerPlan().catch(tellOfFailure);
setInterval(() => {
  if (!document.hidden && progress.hidden) lookForNewerPlan().catch(tellOfFailure);
}, LOOK_EVERY_MS);
