// Where two addresses differ, so that a row can mark it.

/** Comparing takes time by the product of two lengths. Past this, all between the common ends is marked. */
const MAX_PAIRS = 40_000;

/**
 * @param {string} url
 * @returns {string[]} Its words and numbers, and each character between them.
 */
function piecesOf(url) {
  return url.match(/[\p{L}\p{N}]+|./gsu) ?? [];
}

/**
 * @param {string[]} ours
 * @param {string[]} theirs
 * @returns {boolean[]} For each of ours, whether it is in the longest sequence that both have.
 */
function shared(ours, theirs) {
  if (ours.length * theirs.length > MAX_PAIRS) return ours.map(() => false);
  // longest[i][j] is the length of that sequence for ours from i on, and theirs from j on.
  const longest = Array.from({ length: ours.length + 1 }, () => new Uint16Array(theirs.length + 1));
  for (let i = ours.length - 1; i >= 0; i--) {
    for (let j = theirs.length - 1; j >= 0; j--) {
      longest[i][j] = ours[i] === theirs[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  const isShared = ours.map(() => false);
  for (let i = 0, j = 0; i < ours.length && j < theirs.length; ) {
    if (ours[i] === theirs[j]) [isShared[i], i, j] = [true, i + 1, j + 1];
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return isShared;
}

/**
 * Of `http://a.example/?ref=1` and `https://a.example/`, the first differs in `http` and `?ref=1`.
 * @param {string} url
 * @param {string} other
 * @returns {{text: string, differs: boolean}[]} The whole of `url`, in parts.
 */
export function differences(url, other) {
  const [ours, theirs] = [piecesOf(url), piecesOf(other)];
  const shorter = Math.min(ours.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < shorter && ours[start] === theirs[start]) start++;
  while (start + end < shorter && ours.at(-1 - end) === theirs.at(-1 - end)) end++;
  const middle = shared(ours.slice(start, ours.length - end), theirs.slice(start, theirs.length - end));
  /** @type {{text: string, differs: boolean}[]} */
  const parts = [];
  for (const [at, text] of ours.entries()) {
    const [differs, last] = [middle[at - start] === false, parts.at(-1)];
    if (last?.differs === differs) last.text += text;
    else parts.push({ text, differs });
  }
  return parts;
}
