// Changes and their results in words. Other people's text only ever becomes text nodes.

import { seenLineage } from "./plan.js";
import { STATES } from "./receipt.js";

/** @typedef {import("./plan.js").Plan} Plan */
/** @typedef {import("./plan.js").Change} Change */
/** @typedef {Map<Change, import("./engine.js").Outcome>} Outcomes */

/** A result lists this many changes for each reason. The search finds the rest. */
const NAMED = 50;

/** @type {{kind: string, heading: string, hint: string, done: string}[]} */
export const KINDS = [
  { kind: "drop link", heading: "Drop", done: "dropped", hint: "These move to the holding folder, “Dropped (bookmarks-lifecycle)”." },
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
  { kind: "drop folder", heading: "Remove folders", done: "removed", hint: "These move to the holding folder too. One stays if anything in it does." },
];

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
  if (change.kind === "move") detail = ["from ", ...path(presentPath(plan, change).slice(-1))];
  if (change.kind === "move" && change.to === parent) detail = after === undefined ? ["to the first place"] : ["to just after ", nameOf(after)];
  if (change.kind === "readdress" && siteOf(newUrl) !== site) detail = [element("strong", "", `Another host: ${siteOf(newUrl)}`)];
  if (change.needs) detail = [`${site} · another copy stays`];
  const name = named(change.title ?? title, url);
  name.classList.add("name");
  let more = [element("span", "more", readable(withoutLogin(url)))];
  // As they are spelt, and always in view: the difference may lie anywhere.
  if (change.kind === "readdress") more = [element("span", "more address", `From ${withoutLogin(url)}`), element("span", "more address", `To ${withoutLogin(newUrl)}`)];
  if (change.order) {
    const sorted = change.order.filter((at) => plan.nodes[at].type !== "separator" && !plan.nodes[at].leaves);
    const names = (/** @type {number} */ count) => [...sorted.slice(0, count).flatMap((at) => ["\u200e, ", nameOf(at)]).slice(1), sorted.length > count ? ", …" : ""];
    detail = ["starts with ", ...names(2)];
    more = [element("span", "more", ...names(NAMED))];
  }
  if (change.kind === "move") more.push(element("span", "more", "Now in ", ...path(presentPath(plan, change))));
  if (change.needs && change.needs !== url) more.push(element("span", "more", `The copy that stays: ${withoutLogin(change.needs)}`));
  return element("span", "text", name, element("span", "detail", ...detail), ...more);
}

/**
 * @param {Plan} plan
 * @param {Outcomes} outcomes Of every change.
 * @returns {{isWarning: boolean, heading: string, parts: (string | HTMLElement)[]}}
 */
export function result(plan, outcomes) {
  const byState = grouped(listed(plan), (change) => outcomes.get(change)?.state);
  const [done, unticked, skipped, refused] = STATES.map((state) => byState.get(state) ?? []);
  const doneByKind = grouped(done, (change) => kindOf(plan, change));
  const sums = KINDS.flatMap(({ kind, done: verb }) => {
    const count = doneByKind.get(kind)?.length;
    return count ? [`${counted(count, kind.split(" ")[1])} ${verb}`] : [];
  });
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
  const next = "Ask your assistant to check the result. Keep the holding folder until it has.";
  const parts = [...(sums.length > 0 ? [`${sums.join(", ")}.`] : []), ...reasons, next];
  return { isWarning: refused.length > 0 || (failed.length > 0 && done.length === 0), heading, parts };
}
