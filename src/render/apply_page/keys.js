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
 * @param {{list: HTMLElement, search: HTMLInputElement, apply: HTMLButtonElement}} parts
 * @returns {void}
 */
export function listenToKeys({ list, search, apply }) {
  list.addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLElement && target.matches(".stop")) markStop(list, target);
  });
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isCommand = event.ctrlKey || event.metaKey;
    if (event.isComposing || event.altKey || !search.offsetParent) return;
    if (key === "Escape") {
      apply.focus();
    } else if (isCommand ? key.toLowerCase() === "f" : key === "/" && target !== search) {
      // The browser's own search cannot see the rows that are not built.
      search.focus();
      search.select();
    } else if (target === search && (key === "ArrowDown" || key === "Enter")) {
      const stops = stopsIn(list);
      (stops.find((stop) => stop.closest(".change")) ?? stops[0])?.focus();
    } else if (isCommand || !(target instanceof HTMLElement) || !target.matches(".stop") || !moveInList(list, target, key)) {
      return;
    }
    event.preventDefault();
  });
}
