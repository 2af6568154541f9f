// Carries out plans with the page's real engine, for tests/server/lives/engine.rs.
// Each line of input is a click: {plan, unticked, roots, isFirefox}. Each line of output has what
// became of every change, and the tree afterwards.

import { log } from "node:console";
import { stdin } from "node:process";
import { createInterface } from "node:readline";

import { applyPlan } from "../../src/render/apply_page/engine.js";
import { parsePlan } from "../../src/render/apply_page/plan.js";

/** The bookmarks API over two top folders, with the rules of Chromium or of Firefox. */
function bookmarksApi(roots, isFirefox) {
  const top = { id: isFirefox ? "root________" : "0", title: "", children: roots };
  const nodes = new Map();
  let newest = 0;
  const enter = (node, parentId) => {
    nodes.set(node.id, Object.assign(node, { parentId }));
    newest = Math.max(newest, node.dateAdded ?? 0);
    node.children?.forEach((child) => enter(child, node.id));
    return node;
  };
  enter(top);
  if (!isFirefox) [roots[0].folderType, roots[1].folderType] = ["bookmarks-bar", "other"];
  const siblingsOf = (id) => nodes.get(nodes.get(id).parentId).children;
  const detach = (id) => siblingsOf(id).splice(siblingsOf(id).indexOf(nodes.get(id)), 1)[0];
  const attach = (node, parentId, index = Infinity) => {
    nodes.get(parentId).children.splice(index, 0, node);
    return { ...enter(node, parentId) };
  };
  const read = async (id) => [globalThis.structuredClone(nodes.get(id))];
  return {
    getTree: () => read(top.id),
    get: read,
    getSubTree: read,
    update: async (id, fields) => ({ ...Object.assign(nodes.get(id), fields) }),
    remove: async (id) => void detach(id),
    async create({ parentId, index, ...fields }) {
      const contents = fields.url || fields.type === "separator" ? {} : { children: [] };
      return attach({ id: `made-${nodes.size}`, title: "", dateAdded: Math.max(newest + 1000, Date.now()), ...contents, ...fields }, parentId, index);
    },
    async move(id, { parentId, index }) {
      // Chromium counts the index before the node is taken out, and Firefox after.
      const from = nodes.get(parentId).children.indexOf(nodes.get(id));
      return attach(detach(id), parentId, !isFirefox && from >= 0 && from < index ? index - 1 : index);
    },
  };
}

for await (const line of createInterface({ input: stdin })) {
  const { plan: written, unticked, roots, isFirefox } = JSON.parse(line);
  const plan = parsePlan(JSON.stringify(written));
  globalThis.chrome = { bookmarks: bookmarksApi(roots, isFirefox) };
  const reported = [];
  await applyPlan(plan, new Set(plan.changes.filter((_, at) => unticked[at])), new Map(), (_, outcome) => reported.push(outcome));
  log(JSON.stringify({ outcomes: reported.map(({ state }) => state), reasons: reported.map(({ why }) => why), roots }));
}
