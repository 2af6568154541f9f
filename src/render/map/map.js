// Draws the hubs as clouds of dots, and lists the links of the one that is clicked.
/* global tiesOf, familiesOf, balance, separate, spiral */

const MOST_DOTS = 260;
const PAGE = 100;
const GAP = 10;
const HEADER = 130;
const HUES = [168, 18, 222, 42, 328, 98, 268, 196, 356, 136, 296, 62];
/** @type {Record<string, string>} */
const KINDS = { topic: "A topic", folder: "A folder", domain: "A site", rest: "The rest" };

const element = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const counted = (/** @type {number} */ count) => `${count.toLocaleString("en")} link${count == 1 ? "" : "s"}`;

/** @type {{total: number, links: [string, string][], hubs: Hub[]}} */
const { total, links, hubs } = JSON.parse(element("data").textContent ?? "");
const ties = tiesOf(hubs);
const families = familiesOf(hubs, ties);
const points = balance(ties, families);
const largest = Math.max(1, ...hubs.map((hub) => hub.links.length));
const linksPerDot = Math.ceil(largest / MOST_DOTS);
const svg = /** @type {SVGElement} */ (document.querySelector("svg"));
const buttons = hubs.map(buttonFor);
/** @type {number | undefined} */
let chosen;

/**
 * @param {Hub} hub
 * @param {number} at
 */
function buttonFor(hub, at) {
  const button = document.createElement("button");
  button.className = `hub ${hub.kind}`;
  button.title = `${hub.name}: ${counted(hub.links.length)}`;
  button.append(Object.assign(document.createElement("span"), { textContent: hub.name, dir: "auto" }));
  button.onclick = () => choose(at == chosen ? undefined : at);
  return button;
}

/**
 * @param {string} tag
 * @param {number} hub
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, hub, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, String(value)));
  made.style.setProperty("--hue", String(HUES[families[hub] % HUES.length]));
  return made;
}

/**
 * The hubs' boxes, with the size of their clouds.
 * @param {number} width
 * @param {number} scale
 */
function layOut(width, scale) {
  const room = width * Math.max(innerHeight - HEADER, 560) * scale ** 2;
  const dots = hubs.map((hub) => Math.ceil(hub.links.length / linksPerDot));
  const spacing = Math.max(3.4, Math.min(28, Math.sqrt((room * 0.13) / dots.reduce((a, b) => a + b, 0))));
  const radii = dots.map((count) => spacing * (Math.sqrt(count / Math.PI) + 0.75));
  const [least, most] = width < 600 ? [11, 19] : [13 * Math.sqrt(scale), 27 * scale];
  buttons.forEach((button, at) => {
    const size = least + (most - least) * Math.sqrt(hubs[at].links.length / Math.max(largest, 20));
    button.style.cssText = `font-size: ${size.toFixed(1)}px`;
  });
  const boxes = buttons.map((button, at) => ({
    ...points[at],
    width: Math.max(button.offsetWidth + 1, 2 * radii[at]) + GAP,
    height: button.offsetHeight + 2 * radii[at] + GAP,
  }));
  const area = boxes.reduce((sum, box) => sum + box.width * box.height, 0) * 1.4;
  const across = Math.min(width, Math.sqrt(area * 3));
  boxes.forEach((box) => Object.assign(box, { x: (box.x * across) / 2, y: (box.y * area) / across / 2 }));
  separate(boxes, width);
  const top = Math.min(...boxes.map((it) => it.y - it.height / 2));
  const height = Math.max(...boxes.map((it) => it.y + it.height / 2)) - top;
  return { boxes, top, height, dots, radii, spacing };
}

function draw() {
  const [map, screen] = [element("map"), innerHeight - HEADER];
  const width = Math.min(map.clientWidth - 2 * GAP, 1700);
  let layout = layOut(width, 1);
  // A wide window shows it whole if it can. A phone scrolls.
  for (let scale = 0.9; scale > 0.65 && width >= 600 && layout.height > screen; scale -= 0.1) {
    layout = layOut(width, scale);
  }
  const { boxes, top, height, dots, radii, spacing } = layout;
  const margin = Math.max(GAP, (screen - height) / 2);
  map.style.height = `${height + margin}px`;
  const centres = boxes.map((box, at) => {
    const [x, y] = [box.x + map.clientWidth / 2, box.y - top + margin - (box.height - GAP) / 2];
    const sides = { left: x - (box.width - GAP) / 2, top: y, width: box.width - GAP, height: box.height - GAP };
    Object.entries(sides).forEach(([name, value]) => buttons[at].style.setProperty(name, `${value}px`));
    return { x, y: y + radii[at] };
  });
  const lines = ties.map(({ from, to, strength }) => {
    const [a, b] = [centres[from], centres[to]];
    const bend = `${(a.x + b.x) / 2 + (a.y - b.y) / 7} ${(a.y + b.y) / 2 + (b.x - a.x) / 7}`;
    return shape("path", from, { class: "tie", d: `M${a.x} ${a.y}Q${bend} ${b.x} ${b.y}`, "stroke-width": 0.6 + 4 * strength });
  });
  const clouds = centres.map(({ x, y }, at) => {
    const spots = Array.from({ length: dots[at] }, (_, n) => spiral(n));
    const d = spots.map((spot) => `M${(x + spot.x * spacing).toFixed(1)} ${(y + spot.y * spacing).toFixed(1)}h0`);
    const cloud = shape("g", at, {});
    cloud.append(shape("circle", at, { class: "glow", cx: x, cy: y, r: radii[at] }));
    cloud.append(shape("path", at, { d: d.join(""), "stroke-width": spacing * 0.66 }));
    return cloud;
  });
  svg.replaceChildren(...lines, ...clouds);
  fade();
}

/** All that is not tied to the chosen hub steps back. */
function fade() {
  const isAway = ties.map((tie) => chosen != undefined && tie.from != chosen && tie.to != chosen);
  const near = new Set([chosen, ...ties.filter((_, at) => !isAway[at]).flatMap((tie) => [tie.from, tie.to])]);
  const isFar = hubs.map((_, at) => chosen != undefined && !near.has(at));
  [...isAway, ...isFar].forEach((far, at) => svg.children[at].classList.toggle("far", far));
  buttons.forEach((button, at) => button.classList.toggle("far", isFar[at]));
}

/** @param {number | undefined} at */
function choose(at) {
  const [panel, before] = [element("panel"), chosen];
  chosen = at;
  panel.hidden = at == undefined;
  fade();
  if (at == undefined) return buttons[before ?? -1]?.focus();
  panel.classList.toggle("left", buttons[at].offsetLeft > innerWidth / 2);
  element("name").textContent = hubs[at].name;
  element("about").textContent = `${KINDS[hubs[at].kind]}, with ${counted(hubs[at].links.length)}`;
  element("links").replaceChildren();
  listMore();
  element("name").focus();
}

function listMore() {
  const [list, all] = [element("links"), hubs[chosen ?? 0].links];
  list.append(...all.slice(list.children.length, list.children.length + PAGE).map((link) => row(...links[link])));
  element("more").hidden = list.children.length == all.length;
}

/**
 * Only a web address becomes a link: a bookmarklet would run in this page.
 * @param {string} title
 * @param {string} url
 */
function row(title, url) {
  const host = /^https?:\/\/(?:[^/?#]*@)?(?:www\.)?([^/?#]*)/i.exec(url)?.[1];
  const name = host ? Object.assign(document.createElement("a"), { href: url, target: "_blank" }) : document.createElement("span");
  const item = document.createElement("li");
  item.append(Object.assign(name, { textContent: title, dir: "auto" }));
  item.append(Object.assign(document.createElement("small"), { textContent: host ?? url.slice(0, 60) }));
  return item;
}

if (hubs.length == 0) {
  const have = total ? `There are only ${counted(total)}, with too little in common` : "There are no links yet";
  element("summary").textContent = `${total == 1 ? "There is only 1 link" : have}, so there is no map to draw.`;
} else {
  const shown = links.length < total ? `${links.length.toLocaleString("en")} of ${counted(total)}` : counted(total);
  const dot = linksPerDot == 1 ? "a link" : `about ${linksPerDot} links`;
  element("summary").textContent = `${shown}. Each dot is ${dot}, and clouds that share links lie together, in one colour. Click one to see its links.`;
  element("map").append(...buttons);
  element("close").onclick = () => choose(undefined);
  element("more").onclick = listMore;
  addEventListener("keydown", (event) => event.key == "Escape" && choose(undefined));
  addEventListener("resize", draw);
  draw();
}
