// Changes and their results in words. Other people's text only ever becomes text nodes.

import { differences } from "./differences.js";
import { seenLineage } from "./plan.js";
import { STATES } from "./receipt.js";

/** @typedef {import("./plan.js").Plan} Plan */
/** @typedef {import("./plan.js").Change} Change */
/** @typedef {Map<Change, import("./engine.js").Outcome>} Outcomes */

/** A result lists this many changes for each reason. The search finds the rest. */
const NAMED = 50;

/** @type {{kind: string, heading: string, hint: string, done: string}[]} */
export const KINDS = [
  { kind: "drop link", heading: "Drop", done: "dropped", hint: "No link is deleted." },
  { kind: "retitle folder", heading: "Rename folders", done: "renamed", hint: "Only the name changes." },
  { kind: "move folder", heading: "Move folders", done: "moved", hint: "Each moves with all that is in it." },
  { kind: "move link", heading: "Move", done: "moved", hint: "Listed under the folder that they go to." },
  { kind: "retitle link", heading: "Retitle", done: "retitled", hint: "Only the title changes." },
  { kind: "readdress link", heading: "Change addresses", done: "given a new address", hint: "Each keeps its place and its date." },
  { kind: "sort folder", heading: "Sort folders", done: "sorted", hint: "Only the order of what is in them changes." },
  { kind: "add folder", heading: "Make folders", done: "made", hint: "Unticking one also leaves out what would go into it." },
  { kind: "add link", heading: "Add", done: "added", hint: "From your other browsers, files and saved links." },
  { kind: "put-back folder", heading: "Put back folders", done: "put back", hint: "Unticking one also leaves out what would go into it." },
  { kind: "put-back link", heading: "Put back", done: "put back", hint: "These return to the places that they came from." },
  { kind: "drop folder", heading: "Remove folders", done: "removed", hint: "A folder is removed only if no link is left in it." },
];

/** @type {Map<string | undefined, string>} By the `sortBy` of `organize`. */
const ORDERS = new Map([
  ["title", "by title"],
  ["site", "by site"],
  ["newest", "by date, newest first"],
  ["oldest", "by date, oldest first"],
]);

/**
 * @param {string} kind One of `KINDS`.
 * @param {string[]} holdingNames
 * @returns {(HTMLElement | string)[]}
 */
export function hintFor(kind, holdingNames) {
  const hint = KINDS.find((entry) => entry.kind === kind)?.hint ?? "";
  if (!kind.startsWith("drop ")) return [hint];
  const names = holdingNames.flatMap((name) => [" or ", "“", named(name), "”"]).slice(1);
  return ["These move to the holding folder, ", ...names, `. ${hint}`];
}

/**
 * @param {Change} change One that was carried out, and no longer stands.
 * @returns {string}
 */
export function reversal(change) {
  return change.kind === "drop" ? "Put back by you" : "Changed by you since";
}

/**
 * @param {Plan} plan
 * @param {Change} change
 * @returns {string} One of `KINDS`, unless it is about a separator.
 */
export function kindOf(plan, change) {
  return `${change.kind} ${plan.nodes[change.node].type}`;
}

/**
 * @param {Plan} plan
 * @returns {Change[]} Separators just follow their folders.
 */
export function listed(plan) {
  return plan.changes.filter((change) => plan.nodes[change.node].type !== "separator");
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {number} count
 * @param {string} noun
 * @returns {string}
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @template Key, Value
 * @param {Value[]} values
 * @param {(value: Value) => Key} keyOf
 * @returns {Map<Key, Value[]>}
 */
export function grouped(values, keyOf) {
  /** @type {Map<Key, Value[]>} */
  const groups = new Map();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key) ?? [];
    group.push(value);
    groups.set(key, group);
  }
  return groups;
}

/**
 * @param {Plan} plan
 * @returns {string} Such as “Drop: 918 · Rename folders: 2”.
 */
export function byKind(plan) {
  const groups = grouped(plan.changes, (change) => kindOf(plan, change));
  const present = KINDS.filter(({ kind }) => groups.has(kind));
  return present.map(({ kind, heading }) => `${heading}: ${groups.get(kind)?.length.toLocaleString("en")}`).join(" · ");
}

/**
 * @param {string} url
 * @returns {string} With its escapes spelt out, if they are text.
 */
export function readable(url) {
  try {
    return decodeURI(url);
  } catch {
    return url;
  }
}

/**
 * @param {string} text
 * @returns {string}
 */
function withoutLogin(text) {
  return text.replace(/:\/\/[^\s/?#]*@/g, "://");
}

/**
 * @param {string} url
 * @returns {string}
 */
function siteOf(url) {
  return URL.canParse(url) ? new URL(url).hostname.replace(/^www\./, "") : "";
}

/**
 * A title in its own writing direction, whatever stands around it.
 * @param {string} title
 * @param {string} [url] Shown in place of a title that has nothing to see.
 * @returns {HTMLElement}
 */
function named(title, url) {
  if (/[^\s\p{Default_Ignorable_Code_Point}]/u.test(title)) return element("bdi", "", withoutLogin(title));
  return element("bdi", "blank", url ? withoutLogin(url) : "(no name)");
}

/**
 * @param {string[]} names
 * @returns {(HTMLElement | string)[]}
 */
export function path(names) {
  // The mark keeps two right-to-left names in the order of the path.
  return names.length > 0 ? names.flatMap((name) => ["\u200e › ", named(name)]).slice(1) : ["The top"];
}

/**
 * @param {Plan} plan
 * @param {Change} change
 * @returns {string[]} The folders that it lies in now.
 */
export function presentPath(plan, change) {
  return seenLineage(plan, plan.nodes[change.node].parent).map(({ title }) => title);
}

/**
 * @param {string} label
 * @param {string} url
 * @param {string} other The address that it is compared with.
 * @returns {HTMLElement} The address as it is spelt, with what the other lacks marked.
 */
function addressLine(label, url, other) {
  const parts = differences(withoutLogin(url), withoutLogin(other)).map(({ text, differs }) => (differs ? element("mark", "", text) : text));
  return element("span", "more address", `${label} `, ...parts);
}

/**
 * @param {string} a
 * @param {string} b
 * @returns {boolean} Whether the two titles look alike on the page.
 */
function looksAlike(a, b) {
  const visible = (/** @type {string} */ title) => title.replace(/\p{Default_Ignorable_Code_Point}/gu, "").replace(/\s+/g, " ").trim();
  return visible(a) === visible(b);
}

/**
 * @param {Plan} plan
 * @param {Change} change
 * @returns {HTMLElement} Its name, a word on its site or its past, and what shows when it is opened.
 */
export function describe(plan, change) {
  const { title, url = "", newUrl = url, parent, after } = plan.nodes[change.node];
  const site = siteOf(url);
  const nameOf = (/** @type {number} */ at) => named(plan.nodes[at].title, plan.nodes[at].url);
  /** @type {(HTMLElement | string)[]} */
  let detail = [site];
  if (change.kind === "retitle") detail = [change.title ? "was " : "no title; was ", named(title)];
  if (change.kind === "retitle" && looksAlike(title, change.title ?? "")) detail = ["only spaces or invisible characters change"];
  if (change.kind === "move") detail = ["from ", ...path(presentPath(plan, change).slice(-1))];
  if (change.kind === "move" && change.to === parent) detail = after === undefined ? ["to the first place"] : ["to just after ", nameOf(after)];
  if (change.kind === "move" && site) detail.unshift(`${site} · `);
  if (change.kind === "readdress" && siteOf(newUrl) !== site) detail = [element("strong", "", `Another host: ${siteOf(newUrl)}`)];
  if (change.needs) detail = [`${site} · another copy stays`];
  const name = named(change.title ?? title, url);
  name.classList.add("name");
  let more = [element("span", "more", readable(withoutLogin(url)))];
  // Both addresses are always in view, since the difference may lie anywhere.
  if (change.kind === "readdress") more = [addressLine("From", url, newUrl), addressLine("To", newUrl, url)];
  if (change.losesTags) more.push(element("strong", "more loss", "Loses its tags, because Firefox keeps tags with the old address."));
  if (change.order) {
    const sorted = change.order.filter((at) => plan.nodes[at].type !== "separator" && !plan.nodes[at].leaves);
    const names = (/** @type {number} */ count) => [...sorted.slice(0, count).flatMap((at) => ["\u200e, ", nameOf(at)]).slice(1), sorted.length > count ? ", …" : ""];
    detail = [`${ORDERS.get(change.sortBy) ?? "into another order"} · starts with `, ...names(2)];
    more = [element("span", "more", ...names(NAMED))];
  }
  if (change.kind === "move") more.push(element("span", "more", "Now in ", ...path(presentPath(plan, change))));
  if (change.needs && change.needs !== url) more.push(element("span", "more", `The copy that stays: ${withoutLogin(change.needs)}`));
  return element("span", "text", name, element("span", "detail", ...detail), ...more);
}

/**
 * @param {Plan} plan
 * @param {import("./memory.js").Memory} memory It has an outcome for every change.
 * @returns {{isWarning: boolean, heading: string, parts: (string | HTMLElement)[]}}
 */
export function result(plan, { outcomes, reversed }) {
  const byState = grouped(listed(plan), (change) => (reversed.has(change) ? "reversed" : outcomes.get(change)?.state));
  const [done, unticked, skipped, refused] = STATES.map((state) => byState.get(state) ?? []);
  const doneByKind = grouped(done, (change) => kindOf(plan, change));
  const sums = KINDS.flatMap(({ kind, done: verb }) => {
    const count = doneByKind.get(kind)?.length;
    return count ? [`${counted(count, kind.split(" ")[1])} ${verb}`] : [];
  });
  const takenBack = byState.get("reversed") ?? [];
  for (const [words, changes] of grouped(takenBack, reversal)) sums.push(`${changes.length.toLocaleString("en")} ${words.toLowerCase()}`);
  if (unticked.length > 0) sums.push(`${unticked.length.toLocaleString("en")} unticked`);
  // That a folder stays around what stays is as promised.
  const failed = [...refused, ...skipped.filter((change) => kindOf(plan, change) !== "drop folder")];
  const keptFolders = refused.length + skipped.length - failed.length;
  if (keptFolders > 0) sums.push(`${counted(keptFolders, "folder")} kept`);
  const reasons = [...grouped(failed, (change) => outcomes.get(change)?.why)].map(([why, changes]) => {
    const rows = changes.slice(0, NAMED).map((change) => element("li", "", describe(plan, change)));
    const details = element("details", "", element("summary", "", `${why}: ${changes.length.toLocaleString("en")}`), element("ul", "", ...rows));
    details.open = changes.length <= 10;
    return details;
  });
  let heading = done.length > 0 ? "Done" : "All is left as it is";
  if (failed.length > 0) heading = done.length > 0 ? `Done, but for ${counted(failed.length, "change")}` : "Nothing could be done";
  if (done.length === 0 && takenBack.length > 0) heading = "You have changed what was done";
  const next = "Ask your assistant to check the result with verify_clean. Keep the holding folder until it has.";
  const parts = [...(sums.length > 0 ? [`${sums.join(", ")}.`] : []), ...reasons, next];
  return { isWarning: refused.length > 0 || (failed.length > 0 && done.length === 0), heading, parts };
}
