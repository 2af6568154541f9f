// Draws each subject as a cloud of dots. Only the size of the window decides where a cloud lies. A search or
// a year lights fewer of its dots, and moves nothing, so that two years can be compared.
/* global element, figure, counted, subjects, textIn, tiesOf, familiesOf, balance, separate, lineUp, spiral */

const MOST_DOTS = 260;
const GAP = 8;
const NARROW = 520;
const HUES = [168, 18, 222, 42, 328, 98, 268, 196, 356, 136, 296, 62];

const ties = tiesOf(subjects);
const families = familiesOf(subjects, ties);
const points = balance(ties, families);
const largest = Math.max(1, ...subjects.map((subject) => subject.links.length));
const linksPerDot = Math.ceil(largest / MOST_DOTS);
const dotsFor = (/** @type {number} */ count) => Math.ceil(count / linksPerDot);

const hubs = subjects.map((subject) => {
  const [button, label, count] = [document.createElement("button"), document.createElement("div"), document.createElement("small")];
  button.className = `hub ${subject.kind}`;
  label.className = "label";
  const hasNamesake = subjects.some((other) => other.kind !== "folder" && other.name.toLowerCase() === subject.name.toLowerCase());
  label.append(textIn("span", subject.kind === "folder" && hasNamesake ? `${subject.name} (folder)` : subject.name), count);
  button.append(label);
  return { button, label, count };
});
/** @type {{group: SVGElement, lit: SVGElement, dots: string[]}[]} */
let clouds = [];
/** @type {SVGElement[]} */
let tieLines = [];

/**
 * @param {string} tag
 * @param {number} subject
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, subject, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, String(value)));
  made.style.setProperty("--hue", String(HUES[families[subject] % HUES.length]));
  return made;
}

/**
 * Each subject's box, with the size of its cloud, for a map of about this width and height.
 * @param {number} width
 * @param {number} height
 * @param {number} scale
 */
function layOut(width, height, scale) {
  const dots = subjects.map((subject) => dotsFor(subject.links.length));
  const room = width * height * scale ** 2;
  const spacing = Math.max(3.4, Math.min(24, Math.sqrt((room * 0.12) / dots.reduce((a, b) => a + b, 0))));
  const radii = dots.map((count) => spacing * (Math.sqrt(count / Math.PI) + 0.75));
  const [least, most] = width < NARROW ? [13, 18] : [12, 23 * scale];
  hubs.forEach(({ button, count }, at) => {
    const size = least + (most - least) * Math.sqrt(subjects[at].links.length / Math.max(largest, 20));
    button.style.cssText = `font-size: ${size.toFixed(1)}px; left: 0`;
    // The whole count is the widest that this label will ever have to show.
    count.textContent = figure(subjects[at].links.length);
  });
  const boxes = hubs.map(({ label }, at) => ({
    ...points[at],
    width: Math.max(label.offsetWidth + 2, 2 * radii[at]) + GAP,
    height: label.offsetHeight + 2 * radii[at] + GAP,
  }));
  if (width < NARROW) {
    lineUp(boxes, width);
  } else {
    const area = boxes.reduce((sum, box) => sum + box.width * box.height, 0) * 1.4;
    const across = Math.min(width, Math.sqrt(area * 3));
    boxes.forEach((box) => Object.assign(box, { x: (box.x * across) / 2, y: (box.y * area) / across / 2 }));
    separate(boxes, width);
  }
  const top = Math.min(...boxes.map((it) => it.y - it.height / 2));
  return { boxes, top, height: Math.max(...boxes.map((it) => it.y + it.height / 2)) - top, dots, radii, spacing };
}

/** @param {number} screen The height that the window has for the map. */
function drawClouds(screen) {
  const map = element("map");
  const width = map.clientWidth;
  let layout = layOut(width, Math.max(screen, 560), 1);
  // A wide window shows the whole map if it can. A phone scrolls.
  for (let scale = 0.9; scale > 0.65 && width >= NARROW && layout.height > screen; scale -= 0.1) {
    layout = layOut(width, Math.max(screen, 560), scale);
  }
  const { boxes, top, height, dots, radii, spacing } = layout;
  const margin = width < NARROW ? GAP : Math.max(GAP, (screen - height) / 2);
  map.style.height = `${height + margin}px`;
  const centres = boxes.map((box, at) => {
    const [x, y] = [box.x + width / 2, box.y - top + margin - (box.height - GAP) / 2];
    const sides = { left: x - (box.width - GAP) / 2, top: y, width: box.width - GAP, height: box.height - GAP };
    Object.entries(sides).forEach(([name, value]) => hubs[at].button.style.setProperty(name, `${value}px`));
    return { x, y: y + radii[at] };
  });
  tieLines = (width < NARROW ? [] : ties).map(({ from, to, strength }) => {
    const [a, b] = [centres[from], centres[to]];
    const bend = `${(a.x + b.x) / 2 + (a.y - b.y) / 7} ${(a.y + b.y) / 2 + (b.x - a.x) / 7}`;
    return shape("path", from, { class: "tie", d: `M${a.x} ${a.y}Q${bend} ${b.x} ${b.y}`, "stroke-width": 0.6 + 3 * strength });
  });
  clouds = centres.map(({ x, y }, at) => {
    const spots = Array.from({ length: dots[at] }, (_, n) => spiral(n));
    const all = spots.map((spot) => `M${(x + spot.x * spacing).toFixed(1)} ${(y + spot.y * spacing).toFixed(1)}h0`);
    const [group, lit] = [shape("g", at, { "stroke-width": spacing * 0.66 }), shape("path", at, { class: "lit" })];
    group.append(shape("circle", at, { class: "glow", cx: x, cy: y, r: radii[at] }), shape("path", at, { class: "unlit", d: all.join("") }), lit);
    return { group, lit, dots: all };
  });
  map.querySelector("svg")?.replaceChildren(...tieLines, ...clouds.map((cloud) => cloud.group));
}

/**
 * Clouds that are not tied to the chosen one fade. Their labels do not, so that they can still be read.
 * @param {number[]} counts How many of each subject's links are shown.
 * @param {number | undefined} chosen
 */
function lightClouds(counts, chosen) {
  const isOnMap = chosen != undefined && chosen < subjects.length;
  const touchesChosen = (/** @type {Tie} */ tie) => tie.from == chosen || tie.to == chosen;
  const near = new Set([chosen, ...ties.filter(touchesChosen).flatMap((tie) => [tie.from, tie.to])]);
  tieLines.forEach((line, at) => {
    const isEmpty = !counts[ties[at].from] || !counts[ties[at].to];
    line.classList.toggle("far", isEmpty || (isOnMap && !touchesChosen(ties[at])));
  });
  clouds.forEach(({ group, lit, dots }, at) => {
    lit.setAttribute("d", dots.slice(0, dotsFor(counts[at])).join(""));
    group.classList.toggle("far", isOnMap && !near.has(at));
    group.classList.toggle("chosen", at == chosen);
    const { button, count } = hubs[at];
    count.textContent = figure(counts[at]);
    button.classList.toggle("empty", counts[at] == 0);
    button.setAttribute("aria-pressed", String(at == chosen));
    button.setAttribute("aria-label", `${subjects[at].name}, ${subjects[at].kind}, ${counted(counts[at])}`);
  });
}

/* exported linksPerDot, drawClouds, lightClouds */
