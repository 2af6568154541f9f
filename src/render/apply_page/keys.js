// The keyboard. The list is one stop for Tab, and the arrows move within it.

/**
 * @param {HTMLElement} list
 * @returns {HTMLElement[]}
 */
function stopsIn(list) {
  return [.../** @type {NodeListOf<HTMLElement>} */ (list.querySelectorAll(".stop"))].filter((stop) => stop.offsetParent);
}

/**
 * Makes it the one that Tab leads to.
 * @param {HTMLElement} list
 * @param {HTMLElement | null} stop
 * @returns {void}
 */
export function markStop(list, stop = list.querySelector(".stop")) {
  list.querySelector(".stop[tabindex='0']")?.setAttribute("tabindex", "-1");
  stop?.setAttribute("tabindex", "0");
}

/**
 * @param {HTMLElement} list
 * @param {HTMLElement} stop
 * @param {string} key
 * @returns {boolean} Whether the key means something here.
 */
function moveInList(list, stop, key) {
  const [stops, row] = [stopsIn(list), stop.closest(".row")];
  const at = stops.indexOf(stop);
  const isOpen = !!row?.classList.contains("open");
  const opener = /** @type {HTMLElement | null | undefined} */ (row?.querySelector(".opener"));
  const target = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 15, PageUp: at - 15, Home: 0, End: stops.length }[key];
  if (target !== undefined) stops[Math.max(0, Math.min(target, stops.length - 1))].focus();
  else if (opener && (key === "Enter" || key === (isOpen ? "ArrowLeft" : "ArrowRight"))) opener.click();
  else if (key === "ArrowLeft") stop.closest(".folder")?.querySelector("input")?.focus();
  else return false;
  return true;
}

/**
 * The folders of a long list start closed. The focus must not stop on a heading, where Space would
 * untick every match.
 * @param {HTMLElement} list
 * @returns {void}
 */
function focusFirstChange(list) {
  const folder = list.querySelector(".folder");
  /** @type {HTMLElement | null | undefined} */ (folder?.querySelector(":scope > .row:not(.open) > .opener"))?.click();
  /** @type {HTMLElement | null | undefined} */ (folder?.querySelector(".change .stop"))?.focus();
}

/**
 * The focus goes to the search box, also from the Apply button, so that an Enter after Esc applies nothing.
 * @param {HTMLInputElement} search
 * @returns {void}
 */
function clearSearch(search) {
  if (search.disabled) return;
  search.focus();
  if (search.value === "") return;
  search.value = "";
  search.dispatchEvent(new Event("input"));
}

/**
 * @param {{list: HTMLElement, search: HTMLInputElement}} parts
 * @returns {void}
 */
export function listenToKeys({ list, search }) {
  list.addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLElement && target.matches(".stop")) markStop(list, target);
  });
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isCommand = event.ctrlKey || event.metaKey;
    if (event.isComposing || event.altKey || !search.offsetParent) return;
    if (key === "Escape") {
      clearSearch(search);
    } else if (isCommand ? key.toLowerCase() === "f" : key === "/" && target !== search) {
      // The browser's own search cannot see the rows that are not built.
      search.focus();
      search.select();
    } else if (target === search && (key === "ArrowDown" || key === "Enter")) {
      focusFirstChange(list);
    } else if (isCommand || !(target instanceof HTMLElement) || !target.matches(".stop") || !moveInList(list, target, key)) {
      return;
    }
    event.preventDefault();
  });
}
