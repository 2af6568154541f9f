//! From where each copy is, and where it is wanted, to what must be done.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::observe::{Observed, observe};
use super::{Change, Destination, Kind, Spared, Sparing};
use crate::lifecycle::changes::{Ground, Spot, TrackedCopy, is_same_title};
use crate::lifecycle::{Item, LapsedBy, Position, State};
use crate::model::{Bookmark, Link, Reading, SourceId, Text};

/// The changes in the order in which to carry them out, and the copies that stay all the same.
pub fn list(state: &State, source: &SourceId, reading: &Reading) -> (Vec<Change>, Vec<Spared>) {
    let mut planner = Planner {
        state,
        source,
        reading,
        held: HashMap::new(),
        changes: Vec::new(),
        spared: Vec::new(),
        pages_saved: HashSet::new(),
    };
    for bookmark in &reading.outline.held {
        planner.held.entry(&bookmark.link.url).or_default().push(bookmark);
    }
    for position in state.having(|status| status.is_tracked || status.is_dropped()) {
        planner.plan_item(position);
    }
    let Planner { mut changes, spared, .. } = planner;
    changes.sort_by(|a, b| order(a).cmp(&order(b)));
    (changes, spared)
}

/// Whatever puts a link somewhere comes before the drops, which may rely on it.
fn order(change: &Change) -> impl Ord {
    let stage = match change.kind {
        Kind::Retitle => 0,
        Kind::PutBack | Kind::Add | Kind::Move => 1,
        Kind::Drop => 2,
    };
    let to = change.to.as_ref().map(|to| (to.twin.is_some(), to.index.unwrap_or(usize::MAX)));
    (stage, to, change.from.as_ref().map(|from| (from.parent, from.index)))
}

struct Planner<'a> {
    state: &'a State,
    source: &'a SourceId,
    reading: &'a Reading,
    /// Each is taken out when a put-back claims it.
    held: HashMap<&'a str, Vec<&'a Bookmark>>,
    changes: Vec<Change>,
    spared: Vec<Spared>,
    /// Near copies that were spared, and so keep their page in the source.
    pages_saved: HashSet<Position>,
}

impl<'a> Planner<'a> {
    fn plan_item(&mut self, position: Position) {
        let item = self.state.item(position);
        let observed = observe(item, self.source, self.reading);
        let mut one_stays = observed.iter().any(|own| own.copy.wanted(item).is_some());
        for Observed { copy, live } in &observed {
            let bookmark = live.map(|at| &self.reading.outline.bookmarks[at]);
            match (bookmark, copy.wanted(item)) {
                (Some(bookmark), Some(wanted)) => self.keep(item, copy, bookmark, wanted),
                (None, Some(wanted)) => self.bring(item, copy, wanted),
                (Some(bookmark), None) => match self.needs(position, copy, one_stays) {
                    Some(needs) => {
                        self.changes.push(Change { needs, ..change(Kind::Drop, bookmark) })
                    }
                    None => {
                        one_stays = true;
                        self.pages_saved.insert(position);
                        self.spared
                            .push(Spared { bookmark: bookmark.clone(), why: Sparing::LastCopy });
                    }
                },
                (None, None) => {}
            }
        }
    }

    /// The URLs of which a copy must stay if this one is to go; `None` if none does.
    fn needs(&self, position: Position, copy: &TrackedCopy, one_stays: bool) -> Option<Vec<Text>> {
        let item = self.state.item(position);
        if !copy.is_dropped(item) {
            let is_undone_addition = copy.origin.is_none();
            return if is_undone_addition {
                Some(Vec::new())
            } else {
                one_stays.then(|| vec![item.url.clone()])
            };
        }
        if item.drop_ground() != Some(Ground::NearCopy) {
            return Some(Vec::new());
        }
        let others = || self.state.near_copies().others(position);
        let stays = |other: &Position| {
            self.pages_saved.contains(other) || self.stays(self.state.item(*other))
        };
        let mut survivors: Vec<_> =
            others().filter(stays).map(|other| self.state.item(other).url.clone()).collect();
        survivors.extend(one_stays.then(|| item.url.clone()));
        let was_page_dropped =
            || others().any(|other| self.state.item(other).drop_ground() == Some(Ground::Page));
        (!survivors.is_empty() || was_page_dropped()).then_some(survivors)
    }

    fn stays(&self, item: &Item) -> bool {
        observe(item, self.source, self.reading).iter().any(|own| own.copy.wanted(item).is_some())
    }

    fn keep(&mut self, item: &Item, copy: &TrackedCopy, bookmark: &Bookmark, wanted: Spot) {
        if item.lapsed_by() == Some(LapsedBy::Drop) {
            let why = if copy.overruled { Sparing::Changed } else { Sparing::NotCovered };
            self.spared.push(Spared { bookmark: bookmark.clone(), why });
        }
        let is_moved = copy.seen.as_ref().is_some_and(|seen| !copy.is_same_place(seen, &wanted));
        let is_retitled = !is_same_title(&bookmark.link.title, &wanted.title);
        for (kind, is_due) in [(Kind::Retitle, is_retitled), (Kind::Move, is_moved)] {
            if is_due {
                self.changes.push(Change {
                    to: is_moved.then(|| destination(copy, &wanted)),
                    new_title: is_retitled.then(|| wanted.title.clone()),
                    ..change(kind, bookmark)
                });
            }
        }
    }

    /// From the holding folder if it is still there, and otherwise from its record.
    fn bring(&mut self, item: &Item, copy: &TrackedCopy, wanted: Spot) {
        let kind = if copy.origin.is_some() { Kind::PutBack } else { Kind::Add };
        let held = self.held.get_mut(&*item.url).filter(|held| !held.is_empty()).map(|held| {
            let own =
                held.iter().position(|own| own.link.guid.is_some() && own.link.guid == copy.guid);
            held.remove(own.unwrap_or(0))
        });
        // Taking one from the other store would carry it between the account and the device.
        let held = held
            .filter(|own| self.reading.outline.folders[own.parent].in_account == copy.in_account);
        let made = || Link {
            url: item.url.clone(),
            title: wanted.title.clone(),
            added_at: copy.added_at,
            metadata: copy.metadata.clone(),
            ..Link::default()
        };
        let link = held.map_or_else(|| Arc::new(made()), |own| own.link.clone());
        self.changes.push(Change {
            kind,
            new_title: (!is_same_title(&link.title, &wanted.title)).then(|| wanted.title.clone()),
            link,
            from: held.cloned(),
            to: Some(destination(copy, &wanted)),
            needs: Vec::new(),
        });
    }
}

fn change(kind: Kind, bookmark: &Bookmark) -> Change {
    Change {
        kind,
        link: bookmark.link.clone(),
        from: Some(bookmark.clone()),
        to: None,
        new_title: None,
        needs: Vec::new(),
    }
}

/// A copy that goes back to where it was gets its old place there too.
fn destination(copy: &TrackedCopy, wanted: &Spot) -> Destination {
    let is_back = copy
        .origin
        .as_ref()
        .is_some_and(|origin| origin.folder == wanted.folder && origin.twin == wanted.twin);
    Destination {
        twin: wanted.twin.clone(),
        index: copy.index.filter(|_| is_back || copy.origin.is_none()),
        folder: wanted.folder.clone(),
        in_account: copy.in_account,
    }
}
