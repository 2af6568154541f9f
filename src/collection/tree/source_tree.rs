//! One source's wanted tree for one call: deriving it from the state, and storing what was observed.

use std::sync::Arc;

use super::addresses::follow_addresses;
use super::copies::{cover_as_listed, uncovered_drops};
use super::hidden_roots::with_stand_ins;
use super::lag::{applied_plans, lags_behind};
use super::replay::Sparing;
use super::wanted::{Fate, Wanted, WantedEntry};
use super::{migration, records};
use crate::collection::lifecycle::changes::{DropReason, DropRecord};
use crate::collection::lifecycle::ledger::Ledger;
use crate::collection::lifecycle::{ItemIndex, State};
use crate::model::{Reading, Scan, SourceId, SourceKind};

pub struct SourceTree {
    pub source: SourceId,
    pub wanted: Wanted,
    /// `None` if the source could not be read, and the tree was put together from its items' records.
    pub reading: Option<Arc<Reading>>,
    /// False for a browser that could not be read whole. Such a tree is shown, but never changed.
    pub is_reliable: bool,
    /// It is a profile on a second computer, which an applied plan has not reached yet. It is not reliable.
    pub is_behind: bool,
    /// Whether the tree tells us which copies a link has. It does not if it is unreliable, or if it is a
    /// profile with no link at all, which a sync may be about to fill.
    pub(super) shows_copies: bool,
    /// What `record` stores.
    ledger: Arc<Ledger>,
    /// The items whose drops were uncovered until this reading. See `copies.rs`.
    covered: Vec<ItemIndex>,
}

impl SourceTree {
    /// A tree for each scan, and for each further source that the state knows. For a profile that
    /// lags behind, the records are truer than the scan, so its tree is made from those.
    pub fn all(state: &State, scans: &[Scan]) -> Vec<SourceTree> {
        let scanned = scans.iter().filter_map(|scan| SourceTree::of(state, scan));
        let (behind, mut trees): (Vec<_>, Vec<_>) = scanned.partition(|tree| tree.is_behind);
        let read: Vec<_> = trees.iter().map(|tree| &tree.source).collect();
        for (source, reading) in records::readings(state, &read) {
            let is_behind = behind.iter().any(|tree| tree.source == source);
            let tree = SourceTree::new(state, source, &reading, None);
            trees.push(SourceTree { is_behind, ..tree });
        }
        trees
    }

    /// `None` if the scan failed.
    pub fn of(state: &State, scan: &Scan) -> Option<SourceTree> {
        let reading = scan.outcome.as_ref().ok()?;
        let mut tree =
            SourceTree::new(state, scan.source.id.clone(), reading, Some(reading.clone()));
        if scan.source.kind == SourceKind::Export && tree.is_reliable {
            tree.drop_every_copy(state, reading);
        }
        Some(tree)
    }

    fn new(
        state: &State,
        source: SourceId,
        reading: &Reading,
        real: Option<Arc<Reading>>,
    ) -> SourceTree {
        let is_whole = if real.is_some() { !reading.is_incomplete() } else { !source.is_profile() };
        let derive = |ledger: &Ledger| Wanted::derive(state, ledger, reading, real.is_none());
        let stored = match state.header.ledgers.get(&source) {
            Some(stored) => stored.clone(),
            None => Arc::new(migration::migrate(state, &source, reading, &derive)),
        };
        let mut wanted = derive(&stored);
        let created_at = if source.is_profile() { reading.created_at().next() } else { None };
        let is_behind = is_whole && created_at.is_some_and(|at| lags_behind(&stored, &wanted, at));
        let is_reliable = is_whole && !is_behind;
        let shows_copies = is_reliable && (wanted.seen.has_links() || !source.is_profile());
        let covered = if shows_copies { uncovered_drops(state, &source) } else { Vec::new() };
        if !covered.is_empty() {
            wanted = derive(&cover_as_listed(state, &source, &wanted, &covered));
        }
        if source.is_profile()
            && let Some(ledger) = with_stand_ins(&wanted)
        {
            wanted = derive(&ledger);
        }
        if let Some(created_at) = created_at {
            Arc::make_mut(&mut wanted.ledger).applied = applied_plans(&stored, &wanted, created_at);
        }
        // Sharing an unchanged ledger lets the store see at once that there is nothing to save.
        if wanted.ledger == stored {
            wanted.ledger = stored.clone();
        }
        let ledger = match state.header.ledgers.contains_key(&source) {
            // A migration needs the links around each old change, so it is stored only once they show.
            false if !shows_copies && real.is_some() => Arc::default(),
            _ if is_reliable => wanted.ledger.clone(),
            _ => stored,
        };
        SourceTree {
            source,
            wanted,
            reading: real,
            is_reliable,
            is_behind,
            shows_copies,
            ledger,
            covered,
        }
    }

    /// We cannot follow what happens to an export file, so there a drop covers every copy of its URL.
    /// Only a copy that is dated later than the drop is known to have been saved again.
    fn drop_every_copy(&mut self, state: &State, reading: &Reading) {
        let dropped: Vec<_> = state.having(|status| status.is_dropped()).collect();
        let mut copies = self.wanted.copies_of(state, &dropped);
        copies.retain(|&(position, id)| {
            let entry = &self.wanted.entries[id];
            let dropped_at = state.item(position).standing_decision().map(|event| event.at);
            matches!(entry.fate, Fate::Stays | Fate::Spared(Sparing::Changed | Sparing::Left))
                && entry.content.added_at() <= dropped_at
        });
        if !copies.is_empty() {
            let ledger = self.wanted.with_drops(state, &copies).ledger;
            self.wanted = Wanted::derive(state, &ledger, reading, false);
            self.ledger = self.wanted.ledger.clone();
        }
    }

    /// Stores what was observed. This runs before a call changes anything, so that the call's steps come
    /// after what the person has done by hand.
    pub fn record(&self, state: &mut State) {
        if !self.ledger.is_blank() {
            state.set_ledger(&self.source, self.ledger.clone());
        }
        for &position in &self.covered {
            let item = state.item(position);
            let Some(event) = item.lapse_event() else { continue };
            let unread = item.sources.iter().map(|entry| entry.source.clone()).collect();
            state.amend(position, |changes| {
                if changes.drops.iter().all(|record| record.event != event) {
                    changes.drops.push(DropRecord {
                        event,
                        reason: DropReason::Unknown,
                        unread,
                        unknown: Default::default(),
                    });
                }
                for record in changes.drops.iter_mut().filter(|record| record.event == event) {
                    record.unread.retain(|source| *source != self.source);
                }
            });
        }
        let is_readdressed = |entry: &WantedEntry| {
            let url = entry.node.and_then(|node| self.wanted.ledger.nodes[node].address());
            url.zip(entry.content.as_link()).is_some_and(|(url, link)| *url != link.url)
        };
        if self.is_reliable && self.wanted.entries.iter().any(is_readdressed) {
            follow_addresses(state);
        }
    }

    /// The scan as `intake` is to see it.
    pub fn as_seen(&self, scan: &Scan) -> Scan {
        let outcome = scan.outcome.clone().map(|reading| self.wanted.as_seen(&reading));
        Scan { source: scan.source.clone(), outcome }
    }
}
