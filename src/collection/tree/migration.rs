//! Builds a source's first ledger from what releases before the ledger stored.
//!
//! They kept changes in three ways: in each item's `changes.copies`, in the state's `folderEdits`, and
//! as the list of drops that the first release had exported. All three knew folders only by their paths,
//! so this needs a reading of the source, and cannot be done when the state is loaded. The old fields stay
//! in the file as they are, and are not read again once the source has a ledger.

use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde_json::Value;

use super::wanted::Wanted;
use crate::collection::lifecycle::batch::EditStamp;
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::ledger::{
    Act, Cause, Ledger, NodeDetail, NodeId, NodeKind, PlannedChange, Presence, SentPlan, SlotId,
    Tracked,
};
use crate::collection::lifecycle::{BatchId, Item, State};
use crate::model::address::browser_spellings;
use crate::model::text::lasting_hash;
use crate::model::tree::Metadata;
use crate::model::{Bookmark, FolderPath, Reading, Role, SourceId, Text, Timestamp};

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OldCopy {
    source: SourceId,
    guid: Option<Text>,
    added_at: Option<Timestamp>,
    in_account: bool,
    index: Option<usize>,
    metadata: Option<Box<Metadata>>,
    /// `None` for a copy that a merge added.
    origin: Option<OldPlace>,
    seen: Option<OldPlace>,
    /// What the last exports asked for. `None` is a drop.
    exported: Vec<Option<OldPlace>>,
    steps: Vec<OldStep>,
    /// Set if the browser could not be read. The record then stands for each copy in its folder that was
    /// saved by this time.
    listed_at: Option<Timestamp>,
    arrived: bool,
    overruled: bool,
}

#[derive(Clone, Default, Deserialize)]
struct OldPlace {
    folder: Option<FolderPath>,
    twin: Option<Twin>,
    title: Text,
}

/// Tells apart two sibling folders of one name. The folder at this depth of the path is not the first of
/// its name, and `key` is its guid.
#[derive(Clone, Deserialize)]
struct Twin {
    depth: usize,
    key: Text,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
enum OldStep {
    Drop { event: usize },
    Remove { edit: usize },
    Move { edit: usize, to: FolderPath },
    JoinTwin { edit: usize },
    Retitle { edit: usize, to: Text },
    Add { edit: usize, at: OldPlace },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FolderEdit {
    batch_ids: Vec<BatchId>,
    source: SourceId,
    path: FolderPath,
    key: Text,
    makes: bool,
    exists: bool,
    #[serde(default)]
    in_account: bool,
    #[serde(default)]
    exported: bool,
    #[serde(default)]
    overruled: bool,
}

pub fn migrate(
    state: &State,
    source: &SourceId,
    reading: &Reading,
    derive: &dyn Fn(&Ledger) -> Wanted,
) -> Ledger {
    let mut copies = Vec::new();
    for position in state.having(|status| status.has_changes || status.has_uncovered_drop) {
        let item = state.item(position);
        let stored = item.changes.as_ref().and_then(|changes| changes.unknown.get("copies"));
        let stored = each::<OldCopy>(stored).filter(|copy| copy.source == *source);
        let all = (stored.flat_map(|copy| stood_for(copy, item, reading)))
            .chain(left_out_by_first_release(state, item, source, reading));
        copies.extend(all.map(|copy| (item, copy)));
    }
    // A merge numbered its links in the order in which to add them.
    copies.sort_by_key(|(_, copy)| copy.index);
    let edits = each::<FolderEdit>(state.header.unknown.get("folderEdits"));

    let mut migration = Migration::new(reading);
    for (item, copy) in &copies {
        migration.add_copy(item, copy);
    }
    for edit in edits.filter(|edit| edit.source == *source && !edit.overruled) {
        migration.add_folder_edit(state, &edit);
    }
    if migration.ledger.follows_nothing() {
        return migration.ledger;
    }
    note_export(&mut migration.ledger, state, std::mem::take(&mut migration.exported));
    let observed = (*derive(&migration.ledger).ledger).clone();
    migration.finish(observed)
}

/// The members of a stored list. One that cannot be parsed is passed over, and stays in the file.
fn each<'a, T: Deserialize<'a>>(list: Option<&'a Value>) -> impl Iterator<Item = T> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(|it| T::deserialize(it).ok())
}

/// The copies that a stored one stands for. That is itself, unless it has `listed_at`.
fn stood_for(copy: OldCopy, item: &Item, reading: &Reading) -> Vec<OldCopy> {
    if copy.listed_at.is_none() {
        return vec![copy];
    }
    let folder = copy.origin.as_ref().and_then(|place| place.folder.as_deref());
    let all = reading.outline.copies_of(&item.url).map(|at| &reading.outline.bookmarks[at]);
    let there = all.filter(|bookmark| {
        bookmark.folder.as_deref() == folder
            && bookmark.link.added_at <= copy.listed_at.max(item.added_at)
    });
    let bound = |Bookmark { link, .. }: &Bookmark| OldCopy {
        guid: link.guid.clone(),
        added_at: link.added_at,
        ..copy.clone()
    };
    let copies: Vec<_> = there.map(bound).collect();
    if copies.is_empty() { vec![OldCopy { added_at: item.added_at, ..copy }] } else { copies }
}

/// Notes changes that an earlier release exported. Its page left no receipt.
pub fn note_export(ledger: &mut Ledger, state: &State, changes: Vec<(NodeId, Act)>) {
    if changes.is_empty() || ledger.sent_plans.iter().any(|plan| plan.number > 0) {
        return;
    }
    let mut all = ledger.sent_plans.pop().map(|plan| plan.changes).unwrap_or_default();
    all.extend(changes.into_iter().map(|(node, act)| PlannedChange::new(node, act)));
    let steps_hash = ledger.steps_hash(state);
    ledger.sent_plans.push(SentPlan {
        number: 0,
        steps_hash,
        changes: all,
        unknown: Default::default(),
    });
}

pub fn was_left_out(state: &State, source: &SourceId, item: &Item) -> bool {
    state.left_out_by_first_release.get(source).is_some_and(|urls| urls.contains(&item.url))
}

/// The copies that the first release dropped and exported, and that have left since.
fn left_out_by_first_release(
    state: &State,
    item: &Item,
    source: &SourceId,
    reading: &Reading,
) -> Vec<OldCopy> {
    let listing = item.sources.iter().find(|listing| listing.source == *source);
    let (Some(listing), Some(event), None) = (listing, item.lapse_event(), item.drop_record())
    else {
        return Vec::new();
    };
    if !was_left_out(state, source, item) || reading.outline.copies_of(&item.url).next().is_some() {
        return Vec::new();
    }
    let copy = |folder: &Option<FolderPath>| OldCopy {
        added_at: item.added_at,
        metadata: listing.metadata.clone(),
        origin: Some(OldPlace { folder: folder.clone(), twin: None, title: item.browser_title() }),
        exported: vec![None],
        steps: vec![OldStep::Drop { event }],
        ..OldCopy::default()
    };
    item.folders_in(listing).iter().map(copy).collect()
}

struct Migration<'a> {
    reading: &'a Reading,
    ledger: Ledger,
    /// By parent, name, whether it is the account's, and for a later twin its key.
    folders: HashMap<(NodeId, Text, bool, Option<Text>), NodeId>,
    /// The paths that several folders of the reading have.
    twins: HashSet<&'a FolderPath>,
    /// The folders that something was in to begin with.
    origins: HashSet<NodeId>,
    /// For each other folder, when something was first sent there.
    destinations: HashMap<NodeId, Timestamp>,
    /// Each copy of the person's, and its index in its folder.
    indexes: Vec<(NodeId, usize)>,
    exported: Vec<(NodeId, Act)>,
}

impl<'a> Migration<'a> {
    fn new(reading: &'a Reading) -> Migration<'a> {
        let twins = reading.outline.folders.iter().filter(|folder| folder.is_later_twin);
        Migration {
            reading,
            twins: twins.filter_map(|folder| folder.path.as_ref()).collect(),
            ledger: Ledger::default(),
            folders: HashMap::default(),
            origins: HashSet::default(),
            destinations: HashMap::default(),
            indexes: Vec::new(),
            exported: Vec::new(),
        }
    }

    /// The folders on the way to a place, from the top down.
    fn folders_to(&mut self, place: &OldPlace, in_account: bool) -> Vec<NodeId> {
        let mut folders = vec![NodeId::TOP];
        for (depth, name) in place.folder.iter().flat_map(FolderPath::names).enumerate() {
            let twin =
                place.twin.as_ref().filter(|twin| twin.depth == depth).map(|twin| twin.key.clone());
            let key = (folders[depth], Text::from(name), in_account, twin.clone());
            let known = self.folders.get(&key).copied();
            let folder = known.unwrap_or_else(|| {
                self.add_folder(folders[depth], name, in_account, twin.as_deref())
            });
            self.folders.insert(key, folder);
            folders.push(folder);
        }
        folders
    }

    fn add_folder(
        &mut self,
        parent: NodeId,
        name: &str,
        in_account: bool,
        guid: Option<&str>,
    ) -> NodeId {
        let is_top = parent == NodeId::TOP;
        let root = self.reading.tree.top_folders().find(|root| *root.title == *name);
        let role =
            if is_top { root.map_or(Role::usually_named(name), |root| root.role) } else { None };
        let detail = NodeDetail {
            title: name.into(),
            role,
            in_account: in_account && is_top,
            ..NodeDetail::default()
        };
        let origin = self.ledger.new_last_slot(parent);
        // Where a folder had no guid, its key was its index.
        let guid = guid.filter(|key| key.parse::<usize>().is_err()).map(lasting_hash);
        self.ledger.add_node(Tracked {
            kind: NodeKind::Folder,
            guid,
            origin,
            detail: Some(detail.into()),
            ..Tracked::default()
        })
    }

    /// The folder at that place, and a new slot in it. `sent_at` is when an edit sent something there.
    fn slot_at(
        &mut self,
        place: &OldPlace,
        in_account: bool,
        sent_at: Option<Timestamp>,
    ) -> (NodeId, SlotId) {
        let folders = self.folders_to(place, in_account);
        for &folder in &folders {
            if let Some(at) = sent_at {
                let first = self.destinations.entry(folder).or_insert(at);
                *first = at.min(*first);
            } else {
                self.origins.insert(folder);
            }
        }
        let folder = folders[folders.len() - 1];
        (folder, self.ledger.new_last_slot(folder))
    }

    fn add_copy(&mut self, item: &Item, copy: &OldCopy) {
        let stamp = |edit: usize| item.edits().get(edit).map(|edit| edit.stamp.clone());
        let addition = copy.steps.iter().find_map(|step| match step {
            OldStep::Add { edit, at } => Some((at, stamp(*edit)?.at)),
            _ => None,
        });
        let (first, sent_at) = match (&copy.origin, addition) {
            (Some(origin), _) => (origin.clone(), None),
            (None, Some((at, when))) => (at.clone(), Some(when)),
            // The person deleted what a merge had added, so it is not to be added again.
            (None, None) if copy.overruled => (OldPlace::default(), Some(item.entered_at)),
            (None, None) => return,
        };
        let mut slots = vec![self.slot_at(&first, copy.in_account, sent_at)];
        let is_made = copy.origin.is_none();
        let respelt = browser_spellings(&item.url)
            .find(|url| is_made && self.reading.outline.copies_of(url).next().is_some());
        let detail = NodeDetail {
            url: item.url.clone(),
            title: first.title.clone(),
            metadata: copy.metadata.clone(),
            ..NodeDetail::default()
        };
        let node = self.ledger.add_node(Tracked {
            guid: copy.guid.as_deref().map(lasting_hash),
            url: lasting_hash(respelt.as_deref().unwrap_or(&item.url)),
            added: copy.added_at.map(|at| at.0.div_euclid(1000)),
            origin: slots[0].1,
            presence: match copy.seen {
                Some(_) => Presence::Present,
                None if is_made && copy.overruled => Presence::DeletedByUser,
                None if is_made && !copy.arrived => Presence::ToBeCreated,
                None => Presence::RemovedByPlan,
            },
            made: is_made,
            detail: Some(detail.into()),
            ..Tracked::default()
        });
        if !is_made && let Some(index) = copy.index {
            self.indexes.push((node, index));
        }

        let mut folder = first.folder.clone();
        for step in &copy.steps {
            let (act, edit) = match step {
                OldStep::Drop { event } => {
                    let record = item
                        .changes
                        .iter()
                        .flat_map(|changes| &changes.drops)
                        .find(|drop| drop.event == *event);
                    let cause = Cause::verdict(item, *event);
                    self.ledger.add_step(
                        node,
                        Act::Drop(record.map_or(DropReason::Unknown, |drop| drop.reason)),
                        cause,
                    );
                    continue;
                }
                OldStep::Remove { edit } => (Act::Drop(DropReason::Repeat), edit),
                OldStep::Retitle { edit, to } => (Act::Title(to.clone()), edit),
                OldStep::Add { edit, .. } => (Act::Put(slots[0].1), edit),
                OldStep::Move { edit, .. } | OldStep::JoinTwin { edit } => {
                    let mut sent_at = None;
                    if let OldStep::Move { to, .. } = step {
                        folder = Some(to.clone());
                        sent_at = stamp(*edit).map(|stamp| stamp.at);
                    }
                    let place = OldPlace { folder: folder.clone(), ..OldPlace::default() };
                    slots.push(self.slot_at(&place, copy.in_account, sent_at));
                    (Act::Put(slots[slots.len() - 1].1), edit)
                }
            };
            if let Some(stamp) = stamp(*edit) {
                self.ledger.add_step(node, act, Cause::Edit(stamp));
            }
        }
        self.note_progress(node, copy, &slots);
    }

    /// Where the copy was last seen, and what had been exported for it.
    fn note_progress(&mut self, node: NodeId, copy: &OldCopy, slots: &[(NodeId, SlotId)]) {
        let folder_of = |migration: &mut Migration, place: &OldPlace| {
            let folder = migration.folders_to(place, copy.in_account).pop();
            slots.iter().rfind(|(its_folder, _)| Some(*its_folder) == folder).map(|(_, slot)| *slot)
        };
        if let Some(seen) = &copy.seen {
            let slot = folder_of(self, seen).unwrap_or(slots[0].1);
            self.ledger.nodes[node].see_at(slot);
            self.ledger.nodes[node].see_titled(&seen.title);
        }
        for asked in &copy.exported {
            let Some(place) = asked else {
                self.exported.push((node, Act::Drop(DropReason::Page)));
                continue;
            };
            let slot = folder_of(self, place);
            self.exported.extend(slot.map(|slot| (node, Act::Put(slot))));
            if self.ledger.nodes[node].seen_title() != Some(&place.title) {
                self.exported.push((node, Act::Title(place.title.clone())));
            }
        }
    }

    fn add_folder_edit(&mut self, state: &State, edit: &FolderEdit) {
        let Some((batch, undos)) = edit.batch_ids.split_first() else { return };
        let recorded = state.header.batches.iter().find(|known| known.batch_id == *batch);
        let mut stamp = EditStamp::new(
            batch.clone(),
            recorded.map_or(Timestamp(0), |known| known.at),
            "mcp-client".into(),
        );
        undos.iter().for_each(|undo| stamp.flip(undo.clone()));

        // Only its guid tells it from a sibling of its name. One that is yet to be made has none.
        let is_twin = self.twins.contains(&edit.path) && (edit.exists || !edit.makes);
        let twin = is_twin.then(|| Twin { depth: edit.path.depth() - 1, key: edit.key.clone() });
        let folders = self.folders_to(
            &OldPlace { folder: Some(edit.path.clone()), twin, title: Text::default() },
            edit.in_account,
        );
        let node = folders[folders.len() - 1];
        let folder = &mut self.ledger.nodes[node];
        folder.made = edit.makes;
        if !edit.exists {
            folder.presence =
                if edit.makes { Presence::ToBeCreated } else { Presence::RemovedByPlan };
        }
        let (arrival, departure) = (Act::Put(folder.origin), Act::Drop(DropReason::Page));
        if edit.exported {
            self.exported
                .push((node, if edit.exists { departure.clone() } else { arrival.clone() }));
        }
        if edit.makes {
            self.destinations.extend(folders.iter().map(|folder| (*folder, stamp.at)));
        }
        self.ledger.add_step(
            node,
            if edit.makes { arrival } else { departure },
            Cause::Edit(stamp),
        );
    }

    /// Settles what only the reading could tell: which folders were of our making, and where among
    /// its siblings each copy that has moved or left once lay.
    fn finish(self, mut ledger: Ledger) -> Ledger {
        for (id, sent_at) in
            self.destinations.into_iter().filter(|(id, _)| !self.origins.contains(id))
        {
            let folder = &mut ledger.nodes[id];
            let is_root = id == NodeId::TOP || folder.role().is_some();
            folder.made |=
                !is_root && folder.added.is_none_or(|added| added >= sent_at.0.div_euclid(1000));
        }
        let positions = ledger.positions();
        let mut vacated: HashMap<NodeId, Vec<(usize, SlotId)>> = HashMap::default();
        for (id, index) in self.indexes {
            let node = &ledger.nodes[id];
            if !node.is_present() || node.moved_to.is_some() {
                vacated
                    .entry(positions[node.origin].folder)
                    .or_default()
                    .push((index, node.origin));
            }
        }
        let occupied: HashSet<_> =
            ledger.nodes.iter().filter(|node| node.is_present()).map(Tracked::seen).collect();
        for (folder, returning) in vacated {
            let slots = ledger.nodes[folder].slots_mut();
            let lifted: HashSet<_> = returning.iter().map(|(_, slot)| *slot).collect();
            let (there, mut empty): (Vec<_>, Vec<_>) = slots
                .iter()
                .filter(|slot| !lifted.contains(slot))
                .partition(|slot| occupied.contains(slot));
            let mut there = there.into_iter();
            slots.clear();
            for (index, slot) in returning {
                slots.extend(there.by_ref().take(index.saturating_sub(slots.len())));
                slots.push(slot);
            }
            slots.extend(there);
            slots.append(&mut empty);
        }
        ledger
    }
}
