//! Whole operations that span the items and the trees. Pure: each takes the state, what was read
//! and the call, and is one batch at most. Sweeps and `organize` are in `cleanup`.

pub mod export;
pub mod save;
pub mod undo;
pub mod verify;

use crate::catalog::Catalog;
use crate::lifecycle::State;
use crate::lifecycle::changes::Ground;
use crate::lifecycle::decide::{Action, Applied, Call, decide};
use crate::lifecycle::intake::{Report, intake};
use crate::model::{Scan, Timestamp};
use crate::tree::{SourceTree, WasLeftOut, cover_drops};

/// Drops pending items, and with them the copies that they have now.
pub fn drop_items(state: &mut State, catalog: &Catalog, call: &Call, ids: &[String]) -> Applied {
    catalog.record(state);
    let applied = decide(state, call, ids, Action::Drop);
    let moves: Vec<_> = applied.outcomes.iter().flatten().copied().collect();
    cover_drops(state, catalog.trees(), &moves, Ground::Page, &|_, _| false);
    applied
}

pub struct TakenIn {
    pub report: Report,
    /// The scans less what Apply has put in a holding folder.
    pub scans: Vec<Scan>,
    pub warnings: Vec<String>,
}

/// Brings the ledgers and the items in line with these scans. `drip` is as for `intake`.
pub fn take_in(
    state: &mut State,
    scans: &[Scan],
    was_left_out: WasLeftOut,
    now: Timestamp,
    drip: impl FnOnce(&mut State),
) -> TakenIn {
    let (mut seen, mut warnings) = (Vec::new(), Vec::new());
    for scan in scans {
        let Some(tree) = SourceTree::of(state, scan, was_left_out) else {
            seen.push(scan.clone());
            continue;
        };
        tree.record(state);
        seen.push(tree.as_seen(scan));
        warnings.extend(tree.holding_warnings());
    }
    TakenIn { report: intake(state, &seen, now, drip), scans: seen, warnings }
}
