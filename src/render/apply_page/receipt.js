// What Apply did with each change, as the title of an empty folder. The server reads it with the
// bookmarks; src/tree/receipt.rs is the other side.

/** @typedef {"done" | "unticked" | "skipped" | "refused"} State */

/**
 * @typedef {object} Receipt
 * @property {string} plan
 * @property {number | null} folder When its holding folder was made, in seconds.
 * @property {[number, number | null] | null} made From when to when links and folders were made anew.
 * @property {Map<number, State>} states By each change's place in the plan.
 */

/** @type {State[]} */
export const STATES = ["done", "unticked", "skipped", "refused"];
/** Firefox cuts a title at 4,096 characters. */
const MAX_LENGTH = 3500;

/**
 * FNV-1a, folded as the server folds it.
 * @param {string} text
 * @returns {string}
 */
function checkOf(text) {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return ((hash ^ (hash >> 48n)) & 0xffffn).toString(16);
}

/**
 * @param {number[]} numbers Ascending.
 * @returns {string} Such as `0-14,16`.
 */
function ranges(numbers) {
  const parts = numbers.map((number, at) => {
    if (numbers[at - 1] !== number - 1) return `,${number}`;
    return numbers[at + 1] === number + 1 ? "" : `-${number}`;
  });
  return parts.join("").slice(1);
}

/**
 * @param {Receipt} receipt
 * @param {string} source
 * @returns {string[]} One title, or several that share the changes between them.
 */
export function titlesOf(receipt, source) {
  const entries = [...receipt.states].sort(([a], [b]) => a - b);
  const fields = [`Dropped, receipt: plan ${receipt.plan}`];
  if (receipt.folder !== null) fields.push(`folder ${receipt.folder}`);
  if (receipt.made) fields.push(`made ${receipt.made[0]}-${receipt.made[1] ?? ""}`);
  for (const state of STATES) {
    const numbers = entries.filter((entry) => entry[1] === state).map(([number]) => number);
    if (numbers.length > 0) fields.push(`${state} ${ranges(numbers)}`);
  }
  const text = [...fields, `for ${source.replace(/\s+/g, " ").slice(0, 100)}`].join("; ");
  if (text.length <= MAX_LENGTH) return [`${text}; check ${checkOf(text)}`];
  const halves = [entries.slice(0, entries.length >> 1), entries.slice(entries.length >> 1)];
  return halves.flatMap((half) => titlesOf({ ...receipt, states: new Map(half) }, source));
}

/**
 * @param {string} title
 * @returns {Receipt | null} Null also for one that has been edited or cut.
 */
export function parseReceipt(title) {
  // The receipts of earlier releases start with "Receipt".
  const [, text, start, check] = /^((Dropped, receipt: |Receipt: ).*); check (\w+)$/.exec(title) ?? [];
  if (!text || checkOf(text) !== check) return null;
  const fields = text.slice(start.length, text.indexOf("; for ")).split("; ");
  const values = new Map(fields.map((field) => /** @type {[string, string]} */ (field.split(" "))));
  const made = values.get("made")?.split("-");
  /** @type {Map<number, State>} */
  const states = new Map();
  for (const state of STATES) {
    for (const range of values.get(state)?.split(",") ?? []) {
      const [first, last = first] = range.split("-").map(Number);
      for (let number = first; number <= Math.min(last, 4_000_000); number++) states.set(number, state);
    }
  }
  return {
    plan: values.get("plan") ?? "",
    folder: values.has("folder") ? Number(values.get("folder")) : null,
    made: made ? [Number(made[0]), made[1] ? Number(made[1]) : null] : null,
    states,
  };
}
