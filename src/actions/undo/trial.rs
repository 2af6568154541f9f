//! A working copy of one source's ledger, in which an undo flips steps before it stores them.

use std::cell::OnceCell;

use foldhash::HashMap;

use crate::collection::lifecycle::State;
use crate::collection::lifecycle::ledger::{Ledger, NodeId, SlotPosition, Step, StepId, Tracked};
use crate::model::SourceId;

/// A step in any source: the index of the source's `Trial`, and the step's id in that ledger.
pub type StepRef = (usize, StepId);

/// An undo has one trial for each source that has a ledger.
pub struct Trial {
    pub source: SourceId,
    pub ledger: Ledger,
    /// Whether any step has been flipped.
    pub is_changed: bool,
    /// Each node's steps, oldest first.
    pub steps_of: HashMap<NodeId, Vec<StepId>>,
    pub positions: Vec<SlotPosition>,
    /// Filled by `objections` when it is first needed.
    pub conditional_drops: OnceCell<HashMap<String, Vec<StepId>>>,
}

impl Trial {
    pub fn of_each_ledger(state: &State) -> Vec<Trial> {
        let mut trials = Vec::new();
        for (source, ledger) in state.header.ledgers.iter() {
            let mut steps_of: HashMap<_, Vec<_>> = HashMap::default();
            for id in ledger.step_ids() {
                steps_of.entry(ledger.steps[id].node).or_default().push(id);
            }
            trials.push(Trial {
                source: source.clone(),
                ledger: Ledger::clone(ledger),
                is_changed: false,
                steps_of,
                positions: ledger.positions(),
                conditional_drops: OnceCell::new(),
            });
        }
        trials
    }

    pub fn step_and_node(&self, id: StepId) -> (&Step, &Tracked) {
        let step = &self.ledger.steps[id];
        (step, &self.ledger.nodes[step.node])
    }

    /// Whether the step asks for a link or folder of our making, so that flipping it takes that away.
    pub fn is_standing_addition(&self, state: &State, step: &Step) -> bool {
        self.ledger.is_addition(step) && step.stands(state)
    }
}
