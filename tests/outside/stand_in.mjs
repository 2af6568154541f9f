// A stand-in for Chromium's bookmarks API over a profile's files, with account and device
// bookmarks. Unlike a real browser it can be stopped at any call, and can have a trash or other ids.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const ROOTS = { bookmark_bar: ["bookmarks-bar", "Bookmarks bar"], other: ["other", "Other bookmarks"] };

export class StandIn {
  nodes = new Map();
  roots = [];
  lastId = 0;
  /** Calls that may change something before the page is "closed". */
  callsLeft = Infinity;

  /** With `ownIds`, the API's ids are not those of the files. */
  constructor(profile, { signedIn = false, ownIds = false } = {}) {
    Object.assign(this, { profile, ownIds });
    for (const syncing of signedIn ? [false, true] : [false]) {
      for (const [key, [folderType, title]] of Object.entries(ROOTS)) {
        this.roots.push(this.add(null, { title, key, folderType, syncing }));
      }
    }
  }

  add(parent, fields, index) {
    const serial = ++this.lastId;
    const id = `${this.ownIds ? "api-" : ""}${serial}`;
    const node = { id, serial, dateAdded: 1.5e12 + serial * 3_600_000, ...(fields.url ? {} : { children: [] }), ...fields };
    this.nodes.set(id, node);
    return parent ? this.attach(node, parent, index) : node;
  }

  attach(node, parent, index = parent.children.length) {
    if (index > parent.children.length) throw new Error("Index out of bounds.");
    parent.children.splice(index, 0, node);
    return Object.assign(node, { parentId: parent.id });
  }

  detach(node) {
    const siblings = this.nodes.get(node.parentId).children;
    siblings.splice(siblings.indexOf(node), 1);
    return node;
  }

  /** As in Chromium, `index` counts the children before the node is taken out. */
  move(node, parent, index = parent.children.length) {
    const from = parent.children.indexOf(node);
    return this.attach(this.detach(node), parent, from >= 0 && from < index ? index - 1 : index);
  }

  /** Installs itself as `chrome.bookmarks`. It has no `removeTree`, and removes no link. */
  install() {
    const find = (id) => this.nodes.get(id) ?? raise("Can't find bookmark for id.");
    const raise = (message) => {
      throw new Error(message);
    };
    const reading = (work) => async (id) => globalThis.structuredClone(work(id));
    const changing = (work) => async (...values) => (this.callsLeft-- > 0 ? { ...work(...values) } : raise("closed"));
    globalThis.chrome = {
      bookmarks: {
        getTree: reading(() => [{ id: "0", title: "", children: this.roots }]),
        get: reading((id) => [find(id)]),
        getSubTree: reading((id) => [find(id)]),
        create: changing(({ parentId, index, ...fields }) => this.add(find(parentId), fields, index)),
        move: changing((id, { parentId, index }) => this.move(find(id), find(parentId), index)),
        update: changing((id, fields) => Object.assign(find(id), fields)),
        remove: changing((id) => {
          if (find(id).children?.length !== 0) raise("DELETED A LINK");
          this.detach(find(id));
          this.nodes.delete(id);
        }),
      },
    };
  }

  save() {
    const stored = (node) => ({
      id: String(node.serial),
      guid: `guid-${node.serial}`,
      name: node.title,
      date_added: `${node.dateAdded + 11_644_473_600_000}000`,
      ...(node.url ? { type: "url", url: node.url } : { type: "folder", children: node.children.map(stored) }),
    });
    mkdirSync(this.profile, { recursive: true });
    for (const [file, syncing] of [["Bookmarks", false], ["AccountBookmarks", true]]) {
      const roots = this.roots.filter((root) => root.syncing === syncing).map((root) => [root.key, stored(root)]);
      if (roots.length) writeFileSync(join(this.profile, file), JSON.stringify({ version: 1, roots: Object.fromEntries(roots) }));
    }
  }

  /** A line for each link and folder, in order and with its id. The holding folder's only if asked for. */
  listing({ held = false } = {}) {
    const lines = (node, path) => {
      if (node.url) return [`${path}: ${node.title} ${node.url} ${node.id}`];
      if (node.title.startsWith("Dropped (") && !held) return [];
      return [`${path}/${node.title} ${node.id}`, ...node.children.flatMap((child) => lines(child, `${path}/${node.title}`))];
    };
    return this.roots.flatMap((root) => lines(root, root.syncing ? "account" : "device"));
  }
}
