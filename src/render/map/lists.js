// The two lists beside the map: the ranked subjects, and the links of one subject or of a search.
/* global element, figure, links, subjects, groups, ALL_LINKS, textIn */

const ROWS_AT_A_TIME = 100;

const rankRows = groups.map((group, at) => {
  const [item, button, count] = [document.createElement("li"), document.createElement("button"), document.createElement("b")];
  button.append(textIn("span", group.name));
  if (at < subjects.length && group.kind != "topic") button.append(textIn("small", group.kind));
  button.append(count);
  item.append(button);
  return { item, button, count };
});

/**
 * Lists the groups that have a link to show: all links first, then the subjects by size, then the rest.
 * @param {number[]} counts
 */
function rankSubjects(counts) {
  const bySize = subjects.map((_, at) => at).sort((a, b) => counts[b] - counts[a]);
  const order = [ALL_LINKS, ...bySize, subjects.length].filter((at) => counts[at] > 0 || at == ALL_LINKS);
  for (const at of order) {
    rankRows[at].count.textContent = figure(counts[at]);
    rankRows[at].button.style.setProperty("--share", String(at < subjects.length ? counts[at] / counts[bySize[0]] : 0));
  }
  element("ranks").replaceChildren(...order.map((at) => rankRows[at].item));
}

/** @type {number[]} */
let listed = [];

/**
 * @param {string} name
 * @param {string} about
 * @param {number[]} shown
 */
function listLinks(name, about, shown) {
  element("name").textContent = name;
  element("about").textContent = about;
  listed = shown;
  element("links").replaceChildren();
  element("rows").scrollTop = 0;
  listMore();
}

/** Returns the title of the first row that it adds. */
function listMore() {
  const list = element("links");
  const rows = listed.slice(list.children.length, list.children.length + ROWS_AT_A_TIME).map((link) => rowOf(links[link]));
  list.append(...rows);
  element("more").hidden = list.children.length == listed.length;
  return /** @type {HTMLElement | undefined} */ (rows[0]?.firstElementChild);
}

/**
 * Only a web address becomes a link, because a bookmarklet would run in this page.
 * @param {Link} link
 */
function rowOf([title, url, day]) {
  const site = /^https?:\/\/(?:[^/?#]*@)?(?:www\.)?([^/?#]*)/i.exec(url)?.[1];
  const name = textIn(site ? "a" : "span", title.trim() || url.slice(0, 300));
  Object.assign(name, site ? { href: url, target: "_blank" } : { tabIndex: -1 });
  const date = day ? String(day).replace(/(..)(..)$/, "-$1-$2") : "no date";
  const item = document.createElement("li");
  item.append(name, textIn("small", `${site ?? url.slice(0, 60)} · ${date}`));
  return item;
}

/* exported rankRows, rankSubjects, listLinks */
