//! `alsoTimedOut`: one batch that removes from one source the links that have timed out.
//!
//! Timing out is no verdict, so such links otherwise stay in the browser. This batch gives them no
//! verdict either. Any later event on a link, such as a `restore`, takes that link out of the batch for good.

use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::decide::Call;
use crate::collection::lifecycle::ledger::{Act, Cause};
use crate::collection::lifecycle::{BatchId, ItemIndex, State};
use crate::collection::tree::{EntryId, Fate, SourceTree};
use crate::model::Role;

/// The batch, and how many timed-out links stay for each reason.
#[derive(Default)]
pub struct TimedOut {
    pub batch: Option<BatchId>,
    pub on_toolbar: usize,
    pub never_listed: usize,
    pub protected: usize,
    pub left_by_you: usize,
}

/// A link stays whole if any of its copies was left by the person, is protected or lies directly on the
/// toolbar. It also stays if `today` never showed it, since the person then had no chance to decide.
pub fn take_out(state: &mut State, call: &Call, tree: &SourceTree) -> TimedOut {
    let wanted = &tree.wanted;
    let timed_out: Vec<_> = state.having(|status| status.has_timed_out()).collect();
    let mut copies = wanted.copies_of(state, &timed_out);
    copies.retain(|(_, entry)| wanted.stays(*entry));
    copies.sort_by_key(|(item, _)| *item);

    let (mut outcome, mut leaving) = (TimedOut::default(), Vec::new());
    for of_one_link in copies.chunk_by(|a, b| a.0 == b.0) {
        let any = |test: &dyn Fn(EntryId) -> bool| of_one_link.iter().any(|(_, it)| test(*it));
        if any(&|entry| wanted.is_left_by_you(entry)) {
            outcome.left_by_you += 1;
        } else if any(&|entry| wanted.entries[entry].is_protected) {
            outcome.protected += 1;
        } else if any(&|entry| wanted.role(wanted.entries[entry].parent) == Some(Role::Toolbar)) {
            outcome.on_toolbar += 1;
        } else if state.was_never_listed(of_one_link[0].0) {
            outcome.never_listed += 1;
        } else {
            leaving.extend(of_one_link.iter().filter(|copy| is_untouched(state, tree, **copy)));
        }
    }
    if leaving.is_empty() {
        return outcome;
    }

    let (mut tracker, stamp) = (wanted.tracker(), call.stamp(state));
    tracker.track_copies(&leaving.iter().map(|(at, _)| &*state.item(*at).url).collect());
    for &(position, entry) in &leaving {
        let (node, cause) = (tracker.track(entry), Cause::time_out(state.item(position), &stamp));
        tracker.ledger.add_step(node, Act::Drop(DropReason::TimedOut), cause);
    }
    state.set_ledger(&tree.source, tracker.ledger);
    let link_count = leaving.chunk_by(|a, b| a.0 == b.0).count();
    TimedOut { batch: call.close(state, link_count), ..outcome }
}

/// False for a copy that the person saved after the link timed out, or has moved since the last
/// intake. Either shows that they want the link.
fn is_untouched(state: &State, tree: &SourceTree, (position, entry): (ItemIndex, EntryId)) -> bool {
    let (wanted, item) = (&tree.wanted, state.item(position));
    wanted.entries[entry].fate == Fate::Stays
        && (wanted.is_filed_by_us(entry)
            || wanted.is_as_recorded(entry, item, &tree.source, item.entered_at))
}
