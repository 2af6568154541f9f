//! Law 4: replies are true. What `undo` refuses is left as it was, and what it counts comes back.
//!
//! An edit can come back without showing. Each such case is excused for one batch and one link,
//! from what the tools showed around that batch, and is counted.

use std::collections::HashSet;
use std::rc::Rc;

use serde_json::Value;

use super::life::Life;
use super::shown::Tree;
use super::tally::Count;
use super::view::View;
use crate::world::page::list;

/// A batch, with what was shown just before and just after it.
pub struct Batch {
    pub id: Value,
    pub before: Rc<View>,
    pub after: Rc<View>,
    pub kind: BatchKind,
}

/// An undo also has the kind of what it took back.
#[derive(Clone, Copy, Default)]
pub struct BatchKind {
    pub is_undo: bool,
    pub gives_position: bool,
    pub changes_protection: bool,
}

impl BatchKind {
    pub fn of(arguments: &Value) -> BatchKind {
        let has = |key: &str| !arguments["changes"][0][key].is_null();
        BatchKind {
            is_undo: false,
            gives_position: has("position") || has("after"),
            changes_protection: has("protect"),
        }
    }

    pub fn undoing(targets: &[&Batch]) -> BatchKind {
        BatchKind {
            is_undo: true,
            gives_position: targets.iter().any(|it| it.kind.gives_position),
            changes_protection: targets.iter().any(|it| it.kind.changes_protection),
        }
    }
}

/// What lies in the folders of a URL's copies, by title and in order.
fn neighbours<'a>(tree: &'a Tree, url: &str) -> Vec<Vec<&'a str>> {
    let folders = tree.folders().into_iter().filter(|it| it.iter().any(|entry| entry.url == url));
    folders.map(|contents| contents.iter().map(|entry| &*entry.title).collect()).collect()
}

impl Batch {
    /// The URL under which the batch left the copies that `url` has now. It may have changed since.
    fn url_then<'a>(&'a self, url: &'a str, now: &View) -> Option<&'a str> {
        let titles = now.tree.titles_at(url);
        let mut urls = [url].into_iter().chain(self.after.tree.links().map(|link| &*link.url));
        urls.find(|url| self.after.tree.titles_at(url) == titles)
    }

    fn has_shown_on(&self, url: &str) -> bool {
        let has_reordered =
            || neighbours(&self.before.tree, url) != neighbours(&self.after.tree, url);
        self.before.copies_at(url) != self.after.copies_at(url)
            || (self.kind.gives_position && has_reordered())
    }
}

impl Life {
    /// The batches that an undo with these arguments may take back.
    pub fn targets_of(&self, arguments: &Value) -> Vec<&Batch> {
        let is_target = |batch: &&Batch| match arguments.get("batchId") {
            Some(id) => batch.id == *id,
            None => !batch.kind.is_undo,
        };
        self.batches.iter().filter(is_target).collect()
    }

    pub fn check_that_the_reply_is_true(
        &mut self,
        arguments: &Value,
        reply: &Value,
        before: &View,
    ) {
        let after = self.view();
        let is_unchanged = after.tree == before.tree;
        if reply["count"] == 0 && reply.get("withdrawnCount").is_none() {
            // Any call may let a link drip or time out, so only the calls' own events are compared.
            let verdicts = |view: &View| -> Vec<_> {
                view.record
                    .live_items()
                    .map(|(id, item)| (id.clone(), item.events_by_calls()))
                    .collect()
            };
            assert_eq!(
                (&after.tree, &after.bookmarks, &after.rules, verdicts(&after)),
                (&before.tree, &before.bookmarks, &before.rules, verdicts(before)),
                "law 4: nothing was counted"
            );
        }
        let results = list(&reply["results"]);
        for result in results.iter().filter(|it| it["ok"] == true && it["withdrawn"] != true) {
            let Some(id) = result["itemId"].as_str() else { continue };
            let item = &after.record.items[id];
            // Two results for one link may cancel out, and a new address gives a link another id.
            if results.iter().filter(|it| it["itemId"] == id).count() > 1 || item.is_retired() {
                continue;
            }
            if result.get("newEventId").is_some() {
                assert_eq!(result["to"], item.state, "law 4: {result}");
                continue;
            }
            self.tally.add(Count::UndoneEdits, 1);
            if is_unchanged && after.copies_at(&item.url) == before.copies_at(&item.url) {
                let excuse = self.excuse(arguments, id, before);
                let excuse =
                    excuse.unwrap_or_else(|| panic!("law 4: nothing came back of {result}"));
                self.tally.add(excuse, 1);
            }
        }
    }

    /// Why taking back an edit of this item may show nothing. `now` is from before the undo.
    fn excuse(&self, arguments: &Value, id: &str, now: &View) -> Option<Count> {
        let (item, targets) = (&now.record.items[id], self.targets_of(arguments));
        if let [batch] = targets[..] {
            return self.excuse_for(batch, id, now);
        }
        // A filter does not say whose edit it took back, so it may be any that showed on the link.
        let has_shown = |batch: &&Batch| {
            batch.has_shown_on(batch.url_then(&item.url, now).unwrap_or(&item.url))
        };
        let suspects: Vec<_> = targets.into_iter().filter(has_shown).collect();
        if suspects.is_empty() || !item.is_only_in(self.source()) {
            return Some(Count::EditsThatNeverShowed);
        }
        suspects.into_iter().find_map(|batch| self.excuse_for(batch, id, now))
    }

    fn excuse_for(&self, batch: &Batch, id: &str, now: &View) -> Option<Count> {
        let item = &now.record.items[id];
        // The copy that it edited may be the one that is now dropped or deleted.
        let Some(url) = batch
            .url_then(&item.url, now)
            .filter(|_| item.state != "lapsed" || !now.copies_at(&item.url).is_empty())
        else {
            return Some(Count::EditsOfCopiesThatCameOrWent);
        };
        // It edited a copy in another source, or one that was out of sight.
        if !batch.has_shown_on(url) {
            return Some(Count::EditsThatNeverShowed);
        }
        // Another batch has brought the link to where this undo would bring it.
        if batch.before.copies_at(&item.url) == now.copies_at(&item.url)
            && (!batch.kind.gives_position
                || neighbours(&batch.before.tree, &item.url) == neighbours(&now.tree, &item.url))
        {
            return Some(Count::EditsThatAnotherBatchCovers);
        }
        // The same request was made twice, and the other batch still holds the link where it is.
        let has_left_it_so = |it: &&Batch| {
            !it.kind.is_undo
                && it.has_shown_on(url)
                && it.after.copies_at(url) == batch.after.copies_at(url)
        };
        if self.batches.iter().filter(has_left_it_so).count() > 1 {
            return Some(Count::EditsThatAnotherBatchCovers);
        }
        // A folder was protected while the edit waited, and that visibly took the edit away. Or it
        // was protected while a removal was undone, and now holds back the redo.
        let later = self.batches.iter().skip_while(|it| it.id != batch.id).skip(1);
        let mut protections = later.filter(|it| it.kind.changes_protection);
        let would_take_a_copy =
            batch.before.copies_at(url).len() < batch.after.copies_at(url).len();
        if protections.any(|it| {
            (batch.kind.is_undo && would_take_a_copy)
                || it.has_shown_on(url)
                || neighbours(&it.before.tree, url) != neighbours(&it.after.tree, url)
        }) {
            return Some(Count::EditsHeldBackByProtection);
        }
        // In `a b`, put `b` first and drop `a`. Undoing the position shows only once `a` is back.
        let siblings =
            |tree, url| neighbours(tree, url).concat().into_iter().collect::<HashSet<_>>();
        let has_lost_a_neighbour =
            !siblings(&batch.after.tree, url).is_subset(&siblings(&now.tree, &item.url));
        (batch.kind.gives_position && has_lost_a_neighbour)
            .then_some(Count::PositionsAmongOtherNeighbours)
    }
}
