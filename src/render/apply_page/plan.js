// Reading plan.json. A plan is checked whole before any of it is shown or carried out.

/**
 * @typedef {object} Place
 * @property {string | null} root The role of its top folder. With none, that goes by its name.
 * @property {boolean} account Among a signed-in Chrome's account bookmarks.
 * @property {string[]} names From the top folder down.
 * @property {{depth: number, key: string, id: string | null} | null} twin Which of several
 *   siblings of one name, where it is not the first.
 */

/**
 * @typedef {"retitle" | "put-back" | "add" | "move" | "drop" | "make-folder" | "remove-folder"} Kind
 */

/**
 * @typedef {object} Change
 * @property {Kind} kind
 * @property {string} url Empty for a folder.
 * @property {string} title
 * @property {string | null} id The browser's id, as its files have it.
 * @property {number | null} added
 * @property {Place | null} from
 * @property {Place | null} to
 * @property {number | null} index Its place in `to`; the end if null.
 * @property {string | null} newTitle
 * @property {string[]} needs A copy of one of these URLs must stay, if there are any.
 * @property {number} stay Copies of the URL that `from` keeps; for a new link, that `to` has with it.
 */

/** @typedef {{id: string | null, url: string, added: number | null}} Landmark */

/**
 * @typedef {object} Plan
 * @property {number} version
 * @property {string} id
 * @property {{id: string, name: string, browser: string}} source
 * @property {string} exportedAt
 * @property {boolean} withdrawn
 * @property {string} holdingFolder
 * @property {{rootAdded: number | null, hasAccount: boolean, landmarks: Landmark[]}} profile
 * @property {Change[]} changes In the order in which to carry them out.
 */

/** @typedef {(value: any) => boolean} Check */

/** @type {Check} */
const text = (value) => typeof value === "string";
/** @type {Check} */
const flag = (value) => typeof value === "boolean";
/** @type {Check} */
const number = (value) => Number.isSafeInteger(value);
/** @type {(check: Check) => Check} */
const orNull = (check) => (value) => value === null || check(value);
/** @type {(check: Check) => Check} */
const listOf = (check) => (value) => Array.isArray(value) && value.every(check);
/** @type {(checks: Record<string, Check>) => Check} */
const shape = (checks) => (value) =>
  typeof value === "object" && value !== null && Object.entries(checks).every(([key, check]) => check(value[key]));

const isPlace = shape({
  root: orNull(text),
  account: flag,
  names: listOf(text),
  twin: orNull(shape({ depth: number, key: text, id: orNull(text) })),
});

/** The fields that each kind cannot do without. */
const NEEDED = new Map([
  ["retitle", ["from", "newTitle"]],
  ["put-back", ["to"]],
  ["add", ["to"]],
  ["move", ["from", "to"]],
  ["drop", ["from"]],
  ["make-folder", ["to"]],
  ["remove-folder", ["from"]],
]);

const hasChangeFields = shape({
  url: text,
  title: text,
  id: orNull(text),
  added: orNull(number),
  from: orNull(isPlace),
  to: orNull(isPlace),
  index: orNull(number),
  newTitle: orNull(text),
  needs: listOf(text),
  stay: number,
});

const isPlan = shape({
  version: (version) => version === 1,
  id: text,
  source: shape({ id: text, name: text, browser: text }),
  exportedAt: (time) => !Number.isNaN(Date.parse(time)),
  withdrawn: flag,
  holdingFolder: text,
  profile: shape({
    rootAdded: orNull(number),
    hasAccount: flag,
    landmarks: listOf(shape({ id: orNull(text), url: text, added: orNull(number) })),
  }),
  changes: listOf((own) => hasChangeFields(own) && !!NEEDED.get(own.kind)?.every((key) => own[key] !== null)),
});

/**
 * @param {string} json
 * @returns {Plan | null} Null if it is damaged.
 */
export function parsePlan(json) {
  try {
    const plan = JSON.parse(json);
    return isPlan(plan) ? plan : null;
  } catch {
    return null;
  }
}

/**
 * Names a change across renewals of its plan.
 * @param {Change} change
 * @returns {string}
 */
export function keyOf(change) {
  return JSON.stringify([change.kind, change.id ?? [change.url, change.from?.names, change.to?.names, change.stay]]);
}
