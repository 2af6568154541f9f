// The page's data, and which links a search and a year leave of it.

/**
 * A title, a URL, the day of saving (such as 20190630), indexes into `folders`, and tags.
 * @typedef {[string, string, number | null, number[], string[]]} Link
 */
/**
 * `links` are indexes into the page's links. `path` is a folder's whole path.
 * @typedef {{name: string, kind: string, path: string | null, links: number[]}} Subject
 */

const element = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const figure = (/** @type {number} */ count) => count.toLocaleString("en");
const counted = (/** @type {number} */ count) => `${figure(count)} link${count == 1 ? "" : "s"}`;

/**
 * The links come newest first, and the subjects largest first.
 * @type {{filter: string | null, isPlainList: boolean, links: Link[], folders: string[], subjects: Subject[]}}
 */
const { filter, isPlainList, links, folders, subjects } = JSON.parse(element("data").textContent ?? "");

/** The year of saving, or 0 for a link without a date. */
const yearOf = (/** @type {number} */ link) => Math.floor((links[link][2] ?? 0) / 10000);

/** What can be listed: each subject, then the links that have none, and last all links. */
const groups = (() => {
  const hasSubject = new Uint8Array(links.length);
  subjects.forEach((subject) => subject.links.forEach((link) => (hasSubject[link] = 1)));
  const all = links.map((_, link) => link);
  return [
    ...subjects,
    { name: "No subject", kind: "rest", path: null, links: all.filter((link) => !hasSubject[link]) },
    { name: "All links", kind: "all", path: null, links: all },
  ];
})();
const ALL_LINKS = groups.length - 1;

/**
 * Makes an element whose content is text, and never markup.
 * @param {string} tag
 * @param {string} text
 */
function textIn(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text, dir: "auto" });
}

const ACCENTS = /[\u0300-\u036f]/g;
/**
 * What people type for characters that have no accent to take off.
 * @type {Record<string, string>}
 */
const AS_TYPED = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", "’": "'", "‘": "'", "“": '"', "”": '"', "–": "-", "—": "-" };
const SPECIAL = new RegExp(`[${Object.keys(AS_TYPED).join("")}]`, "g");

/**
 * Lower case and without accents, so that `creme` finds `Crème`, and `don't` finds `Don’t`.
 * @param {string} text
 */
function folded(text) {
  const lower = text.toLowerCase();
  return /^[ -~]*$/.test(lower) ? lower : lower.normalize("NFKD").replace(ACCENTS, "").normalize("NFC").replace(SPECIAL, (it) => AS_TYPED[it]);
}

/** @param {string} url */
function readable(url) {
  try {
    return url.includes("%") ? `${url} ${decodeURI(url)}` : url;
  } catch {
    return url;
  }
}

/** @type {string[] | undefined} */
let searchTexts;

/** For each link, all that a search looks in. It is built once, after the page has been drawn. */
function prepareSearch() {
  return (searchTexts ??= links.map(([title, url, , filedIn, tags]) =>
    folded([title, readable(url), ...filedIn.map((folder) => folders[folder]), ...tags].join(" ")),
  ));
}

/**
 * For each link, 0 if it lacks a word of the query, 2 if it has each as a whole word, and otherwise 1.
 * So `art` lists "Street art" ahead of "Martha". A subject's name also finds all the links of that subject.
 * @param {string} query
 */
function matchesOf(query) {
  const words = folded(query).split(/[\s"]+/).filter(Boolean);
  const matches = new Uint8Array(links.length).fill(1);
  if (!words.length) return matches;
  const wholeWords = words.map((word) => new RegExp(`(?<![a-z])${word.replace(/[^\w\u0080-\uffff]/g, "\\$&")}(?![a-z])`));
  prepareSearch().forEach((text, link) => {
    if (!words.every((word) => text.includes(word))) matches[link] = 0;
    else if (wholeWords.every((word) => word.test(text))) matches[link] = 2;
  });
  for (const subject of subjects.filter(({ name }) => folded(name) == words.join(" "))) {
    subject.links.forEach((link) => (matches[link] = 2));
  }
  return matches;
}

/* exported element, figure, counted, filter, isPlainList, yearOf, groups, ALL_LINKS, textIn, matchesOf */
