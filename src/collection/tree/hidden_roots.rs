//! Chromium hides Mobile bookmarks while it is empty, and a signed-in user's device folders while
//! they all are. Nothing can be put in a hidden root, so a folder in Other bookmarks stands in.

use foldhash::HashSet;

use super::seen::EntryId;
use super::wanted::Wanted;
use crate::collection::lifecycle::ledger::{Ledger, NodeDetail, NodeKind, Presence, Tracked};
use crate::model::Role;
use crate::model::tree::Family;

/// Moves the slots of what was to go into a hidden root to a new folder. The steps need no change, since
/// they only name slots. Returns the changed ledger, or `None` if nothing was to go into such a root.
pub fn with_stand_ins(wanted: &Wanted) -> Option<Ledger> {
    let mut tracker = None;
    for &root in wanted.children(EntryId::TOP).iter().filter(|root| is_hidden(wanted, **root)) {
        let arriving = wanted.children(root).iter().filter(|child| wanted.stays(**child));
        let slots: Vec<_> = arriving.filter_map(|child| wanted.wanted_slot(*child)).collect();
        let (Some(folder), Some(other)) = (wanted.folder(root), visible_other(wanted, root)) else {
            continue;
        };
        if slots.is_empty() {
            continue;
        }
        let title = if folder.in_account == wanted.is_in_account(other) {
            folder.title.clone()
        } else {
            format!("{} (this device)", folder.title).into()
        };
        let tracker = tracker.get_or_insert_with(|| wanted.tracker());
        let (root, other) = (tracker.track(root), tracker.list(other));
        let moved: HashSet<_> = slots.iter().copied().collect();
        tracker.ledger.nodes[root].slots_mut().retain(|slot| !moved.contains(slot));
        let origin = tracker.ledger.new_last_slot(other);
        let detail =
            NodeDetail { title, slots: Some(slots), stands_in: true, ..NodeDetail::default() };
        tracker.ledger.add_node(Tracked {
            kind: NodeKind::Folder,
            origin,
            presence: Presence::ToBeCreated,
            made: true,
            detail: Some(detail.into()),
            ..Tracked::default()
        });
    }
    tracker.map(|tracker| tracker.ledger)
}

fn is_hidden(wanted: &Wanted, root: EntryId) -> bool {
    let is_empty =
        |root| !wanted.is_in_reading(root) || wanted.seen.children(root).next().is_none();
    let roots = || wanted.seen.children(EntryId::TOP);
    let is_device_unused = || {
        roots().any(|root| wanted.is_in_account(root))
            && roots().all(|root| wanted.is_in_account(root) || is_empty(root))
    };
    wanted.family() == Family::Chromium
        && match wanted.role(root) {
            Some(Role::Mobile) => is_empty(root),
            role => role.is_some() && !wanted.is_in_account(root) && is_device_unused(),
        }
}

/// The Other bookmarks that is to hold the stand-in. For a root of the account that is the account's, and
/// for a root of the device the device's, unless that one is hidden too.
fn visible_other(wanted: &Wanted, beside: EntryId) -> Option<EntryId> {
    let roots = wanted.seen.children(EntryId::TOP).filter(|root| !is_hidden(wanted, *root));
    roots
        .filter(|root| wanted.role(*root) == Some(Role::Other))
        .min_by_key(|root| wanted.is_in_account(*root) != wanted.is_in_account(beside))
}
