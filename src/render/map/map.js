// What the person has chosen (a search, a year and a subject), and bringing the page in line with it.
/* global element, figure, counted, filter, isPlainList, links, yearOf, groups, ALL_LINKS, prepareSearch, matchesOf */
/* global hubs, linksPerDot, drawClouds, lightClouds, rankRows, rankSubjects, listLinks, listMore, years, yearButtons, countYears */

/** @type {Record<string, string>} */
const KINDS = {
  topic: "with this in their title or tags",
  tag: "with this tag",
  folder: "in this folder and its subfolders",
  rest: "under none of the subjects",
  all: "",
};

const searchBox = /** @type {HTMLInputElement} */ (element("search"));
let matches = matchesOf("");
/** @type {number | undefined} */
let chosenYear;
/**
 * An index into `groups`.
 * @type {number | undefined}
 */
let chosenGroup;
/**
 * The button that opened the list, which gets the focus back.
 * @type {HTMLElement | undefined}
 */
let listOpener;

const typed = () => searchBox.value.trim();
const isShown = (/** @type {number} */ link) => matches[link] && (chosenYear == undefined || yearOf(link) == chosenYear);

/** Such as ` saved in 2019 that match “soup”`. */
function narrowing() {
  const year = chosenYear == undefined ? "" : chosenYear ? ` saved in ${chosenYear}` : " without a date";
  return year + (typed() ? ` matching “${typed()}”` : "");
}

function update() {
  const shown = groups.map((group) => group.links.filter(isShown));
  const counts = shown.map((list) => list.length);
  const group = groups[chosenGroup ?? ALL_LINKS];
  countYears(group.links.filter((link) => matches[link]), chosenYear);

  const dot = linksPerDot == 1 ? "a link" : `about ${linksPerDot} links`;
  const help = isPlainList ? "" : ` The map has the largest subjects, and each dot is ${dot}. Choose a subject to list its links.`;
  const share = `${figure(counts[ALL_LINKS])} of ${counted(links.length)}${narrowing()}.`;
  element("summary").textContent = narrowing() ? share : `${counted(links.length)}.${help}`;

  const panel = element("panel");
  panel.hidden = chosenGroup == undefined && !typed() && !isPlainList;
  panel.classList.toggle("of-a-subject", chosenGroup != undefined);
  element("close").hidden = isPlainList && !typed();
  if (!panel.hidden) {
    const list = shown[chosenGroup ?? ALL_LINKS].sort((a, b) => matches[b] - matches[a]);
    const about = [`${counted(list.length)}${narrowing()}`, KINDS[group.kind]].filter(Boolean).join(narrowing() ? ", " : " ");
    const hint = list.length == 0 && chosenYear != undefined ? ". Try “All years”." : group.path ? `: ${group.path}` : "";
    listLinks(chosenGroup == undefined && typed() ? "Search results" : group.name, about + hint, list);
  }
  if (isPlainList) return;
  rankSubjects(counts);
  lightClouds(counts, chosenGroup);
}

/**
 * An open list is one step in the browser's history, so that the Back button closes it.
 * @param {number} at
 * @param {HTMLElement} button
 */
function openList(at, button) {
  if (at == chosenGroup) return closeList();
  history[chosenGroup == undefined ? "pushState" : "replaceState"]({ group: at }, "");
  listOpener = button;
  followHistory();
}

function closeList() {
  if (chosenGroup != undefined) return history.back();
  searchBox.value = "";
  search();
  searchBox.focus();
}

function followHistory() {
  chosenGroup = groups[history.state?.group] && !isPlainList ? history.state.group : undefined;
  update();
  const canReturn = listOpener?.checkVisibility();
  (chosenGroup != undefined ? element("name") : canReturn ? listOpener : searchBox)?.focus({ preventScroll: true });
}

function search() {
  matches = matchesOf(typed());
  // A search is for all links, unless the person then chooses a subject.
  if (chosenGroup != undefined && typed()) {
    chosenGroup = undefined;
    listOpener = searchBox;
    history.back();
  }
  update();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.key == "Escape" && (chosenGroup != undefined || searchBox.value)) closeList();
  else if (event.key == "/" && event.target != searchBox && !event.ctrlKey && !event.metaKey) searchBox.focus();
  else if (event.key == "Enter" && event.target == searchBox && !event.isComposing) element("links").querySelector("a")?.focus();
  else return;
  event.preventDefault();
}

/**
 * On a narrow screen a subject's list lies over the page. What has the focus must not be hidden under it.
 * @param {FocusEvent} event
 */
function uncoverFocus({ target }) {
  const panel = element("panel");
  if (panel.hidden || getComputedStyle(panel).position != "fixed" || !(target instanceof Element) || panel.contains(target)) return;
  scrollBy(0, Math.max(0, target.getBoundingClientRect().bottom + 8 - panel.getBoundingClientRect().top));
}

let drawnWidth = 0;

/** A phone changes the window's height while it scrolls, and that must not move the clouds. */
function draw() {
  update();
  const header = /** @type {HTMLElement} */ (document.querySelector("header")).offsetHeight;
  document.body.style.setProperty("--header", `${header}px`);
  if (isPlainList || drawnWidth == innerWidth) return;
  drawnWidth = innerWidth;
  drawClouds(innerHeight - header - 24);
  update();
}

if (filter) {
  element("filter").textContent = `: ${filter}`;
  document.title += `: ${filter}`;
}
document.body.classList.toggle("plain", isPlainList);
element("map").hidden = element("ranking").hidden = isPlainList;
element("years").hidden = years.length < 3;
element("years").append(...yearButtons.map(({ button }) => button));
element("map").append(...hubs.map(({ button }) => button));

yearButtons.forEach(({ button }, at) =>
  button.addEventListener("click", () => {
    chosenYear = years[at] === chosenYear ? undefined : years[at];
    update();
  }),
);
for (const rows of [hubs, rankRows]) {
  rows.forEach(({ button }, at) => button.addEventListener("click", () => openList(at, button)));
}
element("close").addEventListener("click", closeList);
element("more").addEventListener("click", () => listMore()?.focus());
searchBox.addEventListener("input", search);
addEventListener("keydown", onKey);
addEventListener("focusin", uncoverFocus);
addEventListener("popstate", followHistory);
addEventListener("resize", draw);

// A reload keeps the history's entry, and with it the open list.
if (history.state) followHistory();
draw();
requestAnimationFrame(() => setTimeout(prepareSearch));
