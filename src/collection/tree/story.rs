//! One browser profile in memory, for tests of the tree that read like the story they tell.

use super::plan::plan;
use super::{Draft, EntryId, SourceTree, Wanted, cover_drops};
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::decide::{Action, decide_all};
use crate::collection::lifecycle::event_undo::UndoTarget;
use crate::collection::lifecycle::ledger::{Ledger, SentPlan};
use crate::collection::lifecycle::scenario::{Scenario, scan, shape, tree, url};
use crate::model::{Node, SourceId};

const SOURCE: &str = "chrome";

pub struct Story {
    scenario: Scenario,
    browser: Vec<Node>,
}

/// The first entry with this title.
pub fn named(wanted: &Wanted, title: &str) -> EntryId {
    *wanted.order.iter().find(|id| *wanted.entries[**id].content.title() == *title).unwrap()
}

/// Changes every link and folder of a tree, as a sync or an import does.
fn change_all(nodes: &mut [Node], keeps_dates: bool) {
    for node in nodes {
        let (guid, added_at) = match node {
            Node::Link(link) => {
                let link = std::sync::Arc::make_mut(link);
                (&mut link.guid, &mut link.added_at)
            }
            Node::Folder(folder) => {
                change_all(&mut folder.children, keeps_dates);
                (&mut folder.guid, &mut folder.added_at)
            }
            Node::Separator(_) => continue,
        };
        *guid = guid.as_ref().map(|old| format!("new {old}").into());
        if !keeps_dates {
            *added_at = None;
        }
    }
}

impl Story {
    /// The text is read by `scenario::tree`.
    pub fn of(text: &str) -> Story {
        Story { scenario: Scenario::with(tree(text)), browser: tree(text) }
    }

    fn source_tree(&self) -> SourceTree {
        SourceTree::of(&self.scenario.state, &scan(SOURCE, self.browser.clone())).unwrap()
    }

    pub fn wanted(&self) -> Wanted {
        self.source_tree().wanted
    }

    fn store(mut self, ledger: Ledger) -> Story {
        self.scenario.state.set_ledger(&SourceId(SOURCE.into()), ledger);
        self
    }

    fn observe(mut self) -> Story {
        self.source_tree().record(&mut self.scenario.state);
        self
    }

    /// The browser now has this tree, and a call reads it.
    pub fn sees(mut self, text: &str) -> Story {
        self.browser = tree(text);
        self.observe()
    }

    /// As `sees`, but everything has a new id, as after a sync.
    pub fn sees_synced(mut self, text: &str) -> Story {
        self.browser = tree(text);
        change_all(&mut self.browser, true);
        self.observe()
    }

    /// As `sees`, but everything has a new id and no date.
    pub fn sees_undated(mut self, text: &str) -> Story {
        self.browser = tree(text);
        change_all(&mut self.browser, false);
        self.observe()
    }

    pub fn drops(mut self, names: &str) -> Story {
        let (trees, call) = ([self.source_tree()], self.scenario.call(None));
        let state = &mut self.scenario.state;
        let items: Vec<_> = names.split(' ').map(|it| state.find_url(&url(it)).unwrap()).collect();
        let applied = decide_all(state, &call, &items, Action::Drop);
        let moves: Vec<_> = applied.outcomes.into_iter().flatten().collect();
        cover_drops(state, &trees, &moves, DropReason::Page, &|_, _| false);
        self
    }

    pub fn undoes_the_drop(mut self) -> Story {
        let batch = self.scenario.state.header.batches.last().unwrap().batch_id.clone();
        self.scenario.undo(UndoTarget::Batch(batch), false);
        self
    }

    pub fn edits(mut self, change: impl FnOnce(&mut Draft, &dyn Fn(&str) -> EntryId)) -> Story {
        let wanted = self.wanted();
        let mut draft = Draft::new(&wanted);
        change(&mut draft, &|title| named(&wanted, title));
        let stamp = self.scenario.call(None).stamp(&self.scenario.state);
        let ledger = draft.into_ledger(&stamp, &self.scenario.state).unwrap();
        self.store(ledger)
    }

    pub fn moves(self, title: &str, folder: &str) -> Story {
        self.edits(|draft, id| draft.move_to(id(title), id(folder)))
    }

    /// Sends a plan, which leaves no receipt.
    pub fn exports(self) -> Story {
        let wanted = self.wanted();
        let mut tracker = wanted.tracker();
        let operations = plan(&wanted).into_iter();
        let changes = operations.map(|it| it.asked(&wanted, tracker.track(it.entry))).collect();
        let mut ledger = tracker.ledger;
        ledger.sent_plans.push(SentPlan {
            number: ledger.sent_plans.len() as u32 + 1,
            steps_hash: ledger.steps_hash(&self.scenario.state),
            changes,
            unknown: Default::default(),
        });
        self.store(ledger)
    }

    /// Checks the wanted tree, written as `scenario::shape` does.
    #[track_caller]
    pub fn wants(self, expected: &str) -> Story {
        assert_eq!(shape(&self.wanted().tree(&self.scenario.state).roots), expected);
        self
    }

    pub fn steps_by_hand(&self) -> usize {
        self.wanted().ledger.steps.iter().filter(|step| step.is_by_hand()).count()
    }
}
