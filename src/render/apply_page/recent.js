// Chromium's Ctrl+D menu lists the five folders that were modified last, and saves into the first
// of them. Applying a plan modifies folders, so afterwards we put that order back as it was.

import { lineage } from "./tree.js";

/** @typedef {import("./tree.js").Node} Node */
/** @typedef {import("./tree.js").Tree} Tree */

const FOLDERS_IN_MENU = 5;
/** An empty folder that is made and removed at once. One that a closed page left behind goes at the next click. */
const PASSING = "Dropped in a moment by bookmarks-lifecycle";
/** Earlier releases gave that folder this name, and may have left one behind. */
const FORMERLY_PASSING = "Made in passing by bookmarks-lifecycle";

/**
 * @param {Node} folder
 * @returns {boolean}
 */
function isPassing(folder) {
  return [PASSING, FORMERLY_PASSING].includes(folder.title) && folder.children.length === 0;
}

export class RecentFolders {
  /**
   * Notes the order. Call it before the first change.
   * @param {Tree} tree
   * @param {(node: Node) => boolean} isHeld Whether it is a holding folder, or lies in one.
   */
  constructor(tree, isHeld) {
    this.tree = tree;
    this.isHeld = isHeld;
    // Where no folder was ever modified, Chromium saves into Other bookmarks.
    const rank = (/** @type {Node} */ folder) => folder.modified || (folder.role === "other" ? 0.5 : 0);
    this.newestFirst = this.#usable().sort((a, b) => rank(b) - rank(a));
  }

  /** @returns {Node[]} The person's folders, into which a page can be saved. */
  #usable() {
    return this.tree.folders().filter((folder) => lineage(folder)[0].role && !this.isHeld(folder) && !isPassing(folder));
  }

  /**
   * The folders of the menu that the person still has, newest first. The menu always offers the
   * top folders, so those take none of its five places. If places are left, the folders that the
   * plan made or put back fill them, ahead of ours.
   * @returns {Node[]}
   */
  #menu() {
    const menu = [];
    for (const folder of new Set([...this.newestFirst, ...this.#usable()])) {
      if (!this.isHeld(folder)) menu.push(folder);
      if (menu.filter(({ parent }) => parent).length === FOLDERS_IN_MENU) break;
    }
    return menu;
  }

  /**
   * Making a folder inside another marks that one as modified, so we do it in each, oldest first.
   * @returns {Promise<void>}
   */
  async restore() {
    if (this.tree.isFirefox) return;
    for (const folder of this.#menu().reverse()) {
      // Extensions see these dates in whole milliseconds, so each needs one of its own. A timer
      // would be slowed to a second in a hidden tab.
      for (const start = Date.now(); Date.now() === start; );
      // This fails for a folder that was deleted meanwhile, and for Mobile bookmarks once that is
      // empty. The menu offers neither, so the plan goes on.
      await this.tree.create(folder, { type: "folder", title: PASSING }).catch(() => null);
    }
    for (const folder of this.tree.folders().filter(isPassing)) await this.tree.removeEmptyFolder(folder);
  }
}
