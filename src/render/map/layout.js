// Where each subject's cloud goes: near those that it shares links with, and over no other. Here a cloud with
// its label is called a hub.

/** @typedef {{from: number, to: number, strength: number}} Tie */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & {width: number, height: number}} Box By its centre. */

const TIES_PER_HUB = 3;
const WEAKEST_TIE = 0.06;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/**
 * Each hub's strongest ties, the strongest of all first.
 * @param {Subject[]} hubs
 * @returns {Tie[]}
 */
function tiesOf(hubs) {
  /** @type {number[][]} */
  const hubsOfLink = [];
  hubs.forEach((hub, at) => hub.links.forEach((link) => (hubsOfLink[link] ??= []).push(at)));
  const shared = hubs.map(() => hubs.map(() => 0));
  hubsOfLink.forEach((all) => all.forEach((from) => all.forEach((to) => shared[from][to]++)));
  const ties = shared.flatMap((row, from) =>
    row
      .map((count, to) => ({ from, to, strength: count / Math.sqrt(row[from] * shared[to][to]) }))
      .filter((tie) => tie.to != from && tie.strength >= WEAKEST_TIE)
      .sort((a, b) => b.strength - a.strength)
      .slice(0, TIES_PER_HUB),
  );
  const byEnds = new Map(ties.map((tie) => [[tie.from, tie.to].sort().join(), tie]));
  return [...byEnds.values()].sort((a, b) => b.strength - a.strength);
}

/**
 * For each hub, the number of its family. The strongest ties join first, up to a size.
 * @param {Subject[]} hubs
 * @param {Tie[]} ties
 */
function familiesOf(hubs, ties) {
  let families = hubs.map((_, at) => at);
  for (const { from, to } of ties) {
    const pair = [families[from], families[to]];
    if (families.filter((it) => pair.includes(it)).length <= Math.max(3, hubs.length / 7)) {
      families = families.map((it) => (pair.includes(it) ? Math.min(...pair) : it));
    }
  }
  const distinct = [...new Set(families)];
  return families.map((it) => distinct.indexOf(it));
}

/**
 * The nth of the points that fill a disc evenly, about one unit apart.
 * @param {number} n
 */
function spiral(n) {
  const radius = Math.sqrt((n + 0.5) / Math.PI);
  return { x: radius * Math.cos(n * GOLDEN_ANGLE), y: radius * Math.sin(n * GOLDEN_ANGLE) };
}

/**
 * Ties pull, all hubs push one another, and the middle holds them together. Within -1 and 1.
 * @param {Tie[]} ties
 * @param {number[]} families
 * @returns {Point[]}
 */
function balance(ties, families) {
  const points = families.map((family, at) => {
    const [home, offset] = [spiral(family), spiral(at)];
    return { x: home.x * 3 + offset.x / 9, y: home.y * 3 + offset.y / 9 };
  });
  for (let heat = 0.5; heat > 0.01; heat *= 0.97) {
    const forces = points.map((point) => ({ x: -0.5 * point.x, y: -0.5 * point.y }));
    /** @type {(at: number, other: number, by: (distance: number) => number) => void} */
    const pull = (at, other, by) => {
      const [x, y] = [points[other].x - points[at].x, points[other].y - points[at].y];
      const factor = by(Math.sqrt(x * x + y * y) + 0.01);
      forces[at].x += x * factor;
      forces[at].y += y * factor;
    };
    points.forEach((_, at) => points.forEach((_, other) => pull(at, other, (distance) => -0.25 / distance / distance)));
    for (const { from, to, strength } of ties) {
      const stiffness = (0.2 + strength) * (families[from] == families[to] ? 3 : 0.5);
      pull(from, to, () => stiffness);
      pull(to, from, () => stiffness);
    }
    forces.forEach((force, at) => {
      const factor = Math.min(0.1, heat / Math.hypot(force.x, force.y));
      points[at].x += force.x * factor;
      points[at].y += force.y * factor;
    });
  }
  const reach = Math.max(...points.map((point) => Math.hypot(point.x, point.y)), 0.01);
  return points.map((point) => ({ x: point.x / reach, y: point.y / reach }));
}

/**
 * Moves each box, the largest first, to the free spot nearest to where it is. The map may grow
 * downwards, but not beyond `width`.
 * @param {Box[]} boxes
 * @param {number} width
 */
function separate(boxes, width) {
  /** @type {Box[]} */
  const placed = [];
  for (const box of [...boxes].sort((a, b) => b.height - a.height)) {
    const { x, y } = box;
    const leeway = Math.max(0, (width - box.width) / 2);
    /** @type {(other: Box) => boolean} */
    const isCovered = (other) =>
      Math.abs(box.x - other.x) * 2 < box.width + other.width &&
      Math.abs(box.y - other.y) * 2 < box.height + other.height;
    let n = 0;
    do {
      const offset = spiral(n++);
      box.x = Math.min(leeway, Math.max(-leeway, x + offset.x * 9));
      box.y = y + offset.y * 7;
    } while (placed.some(isCovered));
    placed.push(box);
  }
}

/**
 * Puts the boxes in centred rows, in their order. A narrow screen has no room to show what lies near what.
 * @param {Box[]} boxes
 * @param {number} width
 */
function lineUp(boxes, width) {
  for (let [first, top] = [0, 0]; first < boxes.length; ) {
    let [end, used] = [first + 1, boxes[first].width];
    while (end < boxes.length && used + boxes[end].width <= width) used += boxes[end++].width;
    const row = boxes.slice(first, end);
    const height = Math.max(...row.map((box) => box.height));
    let left = -used / 2;
    for (const box of row) {
      Object.assign(box, { x: left + box.width / 2, y: top + height - box.height / 2 });
      left += box.width;
    }
    [first, top] = [end, top + height];
  }
}

/* exported tiesOf, familiesOf, balance, separate, lineUp */
