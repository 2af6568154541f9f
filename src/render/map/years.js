// The row of years, with a bar for how much was saved in each.
/* global figure, counted, links, yearOf, textIn */

/** Every year in which something was saved, then 0 if some link has no date. `undefined` stands for all years. */
const years = [undefined, ...[...new Set(links.map((_, link) => yearOf(link)))].sort((a, b) => (a || Infinity) - (b || Infinity))];
const yearName = (/** @type {number | undefined} */ year) => (year == undefined ? "All years" : String(year || "No date"));

const yearButtons = years.map((year) => {
  const [button, count] = [document.createElement("button"), document.createElement("small")];
  button.append(document.createElement("i"), textIn("span", yearName(year)), count);
  return { button, count };
});

/**
 * @param {number[]} shown The links that the search and the subject leave, from all years.
 * @param {number | undefined} chosen
 */
function countYears(shown, chosen) {
  /** @type {Map<number | undefined, number>} */
  const counts = new Map();
  shown.forEach((link) => counts.set(yearOf(link), (counts.get(yearOf(link)) ?? 0) + 1));
  const most = Math.max(1, ...counts.values());
  yearButtons.forEach(({ button, count }, at) => {
    const inYear = counts.get(years[at]) ?? 0;
    const total = at == 0 ? shown.length : inYear;
    count.textContent = figure(total);
    button.style.setProperty("--share", String(inYear && Math.max(inYear / most, 0.05)));
    button.setAttribute("aria-pressed", String(years[at] === chosen));
    button.setAttribute("aria-label", `${yearName(years[at])}, ${counted(total)}`);
  });
}

/* exported years, yearButtons, countYears */
