// The page's engine against a stand-in for the API, on plans that the server made.
// Usage: node apply_engine.mjs BINARY

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { log } from "node:console";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { argv } from "node:process";

import { differences } from "../../src/render/apply_page/differences.js";
import { applyPlan } from "../../src/render/apply_page/engine.js";
import { parsePlan } from "../../src/render/apply_page/plan.js";
import { titlesOf } from "../../src/render/apply_page/receipt.js";
import { isSameTitle } from "../../src/render/apply_page/tree.js";
import { StandIn } from "./stand_in.mjs";

const SEEDS = Number(argv[3] ?? 24);

async function withProfile(options, story) {
  const home = mkdtempSync(join(tmpdir(), "engine-"));
  const env = { HOME: home, BOOKMARKS_LIFECYCLE_NOW: "2026-12-28T09:00:00Z" };
  const tool = (name, values = {}) => JSON.parse(execFileSync(argv[2], ["--call", name, JSON.stringify(values)], { env }));
  const browser = new StandIn(join(home, ".config/chromium/Default"), options);
  browser.install();
  const world = {
    browser,
    tool,
    confirmed(name, values) {
      const { count, token } = tool(name, values);
      return count > 0 ? [tool(name, { ...values, confirm: token }).batchId] : [];
    },
    plan: () => parsePlan(readFileSync(join(tool("export_clean", { source: "chromium" }).applyPath, "plan.json"), "utf8")),
    /** Returns the reasons for what was skipped. */
    async click(plan) {
      const skipped = [];
      const report = (change, { state, why }) => state === "done" || skipped.push(`${change.kind}: ${why}`);
      assert.ok(await applyPlan(plan, new Set(), new Map(), report).finally(() => browser.save()));
      return skipped;
    },
  };
  try {
    await story(world);
  } finally {
    rmSync(home, { recursive: true });
  }
}

async function accountAndDevice({ browser, tool, confirmed, plan, click }) {
  for (const root of browser.roots) {
    const folder = browser.add(root, { title: "Old" });
    browser.add(folder, { title: "Both", url: "https://both.example/" });
    browser.add(root, { title: "Stays", url: `https://stays.example/${root.id}` });
  }
  browser.save();
  const before = browser.listing();
  tool("intake");
  const [batchId] = confirmed("sweep", { where: { folder: "Old" }, action: "drop" });
  assert.deepEqual(await click(plan()), []);
  const held = browser.listing({ held: true }).filter((line) => line.includes("both.example"));
  assert.deepEqual(held.map((line) => line.split("/Dropped")[0]), ["device", "device", "account", "account"].map((side) => `${side}/Other bookmarks`));
  assert.ok(tool("verify_clean", { source: "chromium" }).clean);
  tool("undo", { batchId });
  assert.deepEqual(await click(plan()), []);
  assert.deepEqual(browser.listing(), before);
}

async function trashIsNoSurvivor({ browser, tool, confirmed, plan, click }) {
  const [survivor] = browser.roots.map((root) => browser.add(root, { title: "Twice", url: "https://twice.example/" }));
  browser.add(browser.roots[1], { title: "Stays", url: "https://stays.example/" });
  browser.save();
  tool("intake");
  confirmed("organize", { tidy: ["copies"] });
  const current = plan();
  browser.roots.push(browser.add(null, { title: "Trash", trash: true }));
  browser.move(survivor, browser.roots.at(-1));
  assert.deepEqual(await click(current), ["drop: Now the last copy of its page"]);
}

async function movedFolderKeepsItsContents({ browser, tool, confirmed, plan, click }) {
  const [bar, other] = browser.roots;
  const link = (folder, title) => browser.add(folder, { title, url: `https://a.example/${title}` });
  const outer = browser.add(other, { title: "Outer" });
  const moved = browser.add(outer, { title: "Moved" });
  link(outer, "goes");
  link(moved, "shallow");
  link(browser.add(moved, { title: "Inner" }), "deep");
  link(other, "stays");
  browser.save();
  tool("intake");
  confirmed("sweep", { where: { folder: "Outer" }, action: "drop" });
  const current = plan();
  browser.move(moved, bar);
  const expected = browser.listing().filter((line) => !line.includes("Outer"));
  assert.deepEqual(await click(current), Array(4).fill("drop: Moved or edited in the browser since the export"));
  assert.deepEqual(browser.listing(), expected);
}

/** Each receipt says that the drop is done. The page must believe none, and leave them as they are. */
async function falseReceiptsAreIgnored({ browser, tool, confirmed, plan, click }) {
  const other = browser.roots[1];
  for (const title of ["goes", "stays"]) browser.add(other, { title, url: `https://${title}.example/` });
  browser.save();
  tool("intake");
  confirmed("sweep", { where: { site: "goes.example" }, action: "drop" });
  const current = plan();
  const receipt = (id, state) => titlesOf({ plan: id, folder: null, made: null, states: new Map([[0, state]]) }, current.source.id)[0];
  const holding = browser.add(other, { title: current.holdingFolder });
  const edited = receipt(current.id, "unticked").replace("unticked", "done");
  const titles = [edited, receipt(current.id, "done").slice(0, -1), receipt(current.id.replace(/^\w+/, "0ther"), "done")];
  const receipts = titles.map((title) => browser.add(holding, { title }));
  assert.deepEqual(await click(current), []);
  assert.ok(!browser.listing().some((line) => line.includes("goes.example")));
  assert.deepEqual(receipts.map(({ title, parentId }) => [title, parentId]), titles.map((title) => [title, holding.id]));
}

function titlesAndAddresses() {
  assert.ok(isSameTitle("a\nb\rc\td\u2028e\u2029f", "a b c d e f"));
  for (const title of [" a b", "a  b", "a\r\nb", "\ufeffa b", "a\u00a0b"]) assert.ok(!isSameTitle(title, "a b"), title);
  const marked = (url, other) => differences(url, other).map(({ text, differs }) => (differs ? `[${text}]` : text)).join("");
  assert.equal(marked("http://a.example/x?ref=1", "https://a.example/x"), "[http]://a.example/x[?ref=1]");
  assert.equal(marked("https://a.example/x", "https://a.example/x?ref=1"), "https://a.example/x");
  assert.equal(marked(`a/${"b/".repeat(5000)}z`, `a/${"c/".repeat(5000)}z`), `a/[${"b/".repeat(4999)}b]/z`);
}

/** A messy tree, some decisions, an interrupted click, and the way back. */
async function atRandom(seed, { browser, tool, confirmed, plan, click }) {
  const pick = (choices) => choices[(seed = (seed * 48271 + 11) % 2147483647) % choices.length];
  const names = ["A", "B", "C/D"];
  const folders = [...browser.roots];
  for (let count = 0; count < 40; count++) {
    const url = `${pick(["https", "https", "http"])}://p${pick([1, 2, 3, 4, 5, 6, 7, 8])}.example/`;
    const kind = pick(["folder", "folder", "separator", "link", "link", "link", "link", "link", "link"]);
    if (kind === "folder") folders.push(browser.add(pick(folders), { title: pick(names) }));
    // Only Vivaldi has them, and its ids hold.
    else if (kind === "separator" && !browser.ownIds) browser.add(pick(folders), { title: "---", url: "http://bookmark.placeholder.url/" });
    else browser.add(pick(folders), { title: pick(["One", "Two"]), url });
  }
  browser.save();
  const before = browser.listing();
  tool("intake");
  const site = () => ({ site: `p${pick([1, 2, 3, 4, 5, 6, 7, 8])}.example` });
  const moves = [
    () => confirmed("sweep", { where: pick([site(), { folder: pick(names) }, { duplicates: true }]), action: "drop" }),
    () => confirmed("organize", { where: site(), changes: [{ toFolder: pick(["Other bookmarks/A", "Other bookmarks/New/Deep", "Bookmarks bar"]) }] }),
    () => confirmed("organize", { where: site(), changes: [{ toFolder: "Other bookmarks/B" }, { fromFolder: "A", remove: true }] }),
    () => confirmed("organize", { changes: [{ fromFolder: pick(names), toFolder: "Renamed" }] }),
    () => confirmed("organize", { tidy: [pick(["repeats", "copies", "twin-folders", "empty-folders"])] }),
    () => confirmed("organize", { tidy: ["twin-folders", "empty-folders"] }),
    () => {
      const ids = tool("browse", { where: site() }).groups.slice(0, 1).map((group) => group.links[0].split(" ")[0]);
      return ids.length ? confirmed("organize", { changes: [{ ids, title: "Three" }] }) : [];
    },
  ];
  const batches = [];
  for (const undoes of [false, false, true]) {
    if (undoes) batches.reverse().forEach((batchId) => assert.equal(tool("undo", { batchId }).failedCount, 0));
    else for (let count = 0; count < 3; count++) batches.push(...pick(moves)());
    const current = plan();
    browser.callsLeft = pick([1, 3, 6, 8, 13, Infinity]);
    await click(current).catch((error) => assert.equal(error.message, "closed"));
    browser.callsLeft = Infinity;
    assert.deepEqual(await click(current), []);
    const once = browser.listing({ held: true });
    assert.deepEqual([await click(current), browser.listing({ held: true })], [[], once], "a second click changes nothing");
    const check = tool("verify_clean", { source: "chromium" });
    assert.ok(check.clean, JSON.stringify(check));
  }
  assert.deepEqual(browser.listing(), before);
}

for (const ownIds of [false, true]) await withProfile({ signedIn: true, ownIds }, accountAndDevice);
for (const story of [trashIsNoSurvivor, movedFolderKeepsItsContents, falseReceiptsAreIgnored]) await withProfile({}, story);
titlesAndAddresses();
for (let seed = 1; seed <= SEEDS; seed++) {
  const options = { signedIn: seed % 2 === 0, ownIds: seed % 4 === 0 };
  await withProfile(options, (world) => atRandom(seed, world)).catch((error) => {
    log(`seed ${seed}`);
    throw error;
  });
}
log(`engine: account and device bookmarks stay apart, and ${SEEDS} random trees come back whole after an undo`);
