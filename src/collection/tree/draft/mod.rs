//! A draft: the changes that one call makes to one wanted tree, before they become steps.
//!
//! It lies over the wanted tree like a sheet of tracing paper. Each question, such as `parent`, looks at
//! the draft first and then at the tree, so every change sees those before it. Moving `a` to `Work` and
//! then to `Home` gives one step, which puts it in `Home`. A draft never changes a protected folder.

mod steps;

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};
pub use steps::Difference;

use super::seen::{EntryId, HoldingStatus};
use super::wanted::Wanted;
use crate::collection::lifecycle::ledger::{MergeOrigin, SortBy};
use crate::model::text::is_same_title;
use crate::model::tree::Family;
use crate::model::{Folder, FolderPath, Link, Node, Role, Text};

pub struct Draft<'a> {
    pub wanted: &'a Wanted,
    /// New links and folders. Their ids follow those of `wanted`.
    made: Vec<Node>,
    /// The new links that replace one which the person had deleted.
    recovered: HashSet<EntryId>,
    /// The new links that `save_links` adds.
    saved: HashSet<EntryId>,
    /// The new links that a merge adds.
    merged: HashMap<EntryId, MergeOrigin>,
    /// What was out of the source and is to return. It goes to its former slot, unless it is moved too.
    returns: HashSet<EntryId>,
    /// For each entry that is moved or made: its new folder, and what `clock` was when it came there.
    arrivals: HashMap<EntryId, (EntryId, usize)>,
    /// For each folder, what came into it and when. An entry that has moved on stays listed, but its time no
    /// longer matches `arrivals`.
    arrived_in: HashMap<EntryId, Vec<(EntryId, usize)>>,
    /// The folders whose whole order the draft has set, each with what it was sorted by, if it was. For
    /// these, `arrived_in` lists every child, and those that were there before have the time 0.
    lined_up: HashMap<EntryId, Option<SortBy>>,
    /// Counts the arrivals.
    clock: usize,
    titles: HashMap<EntryId, Text>,
    urls: HashMap<EntryId, Text>,
    /// In Firefox, for each URL that a link is to be given, one such link.
    bound_for: HashMap<Text, EntryId>,
    removed: HashSet<EntryId>,
    protections: HashMap<EntryId, bool>,
    has_protections: bool,
    adds_to_account: OnceCell<bool>,
    /// What was changed, and what was left alone because it is protected. The caller empties both lists
    /// between changes, to count each change by itself.
    pub changed: Vec<EntryId>,
    pub spared: HashSet<EntryId>,
    /// The folders by parent and `name_key`. A folder that has moved or been renamed stays listed under its
    /// old key too.
    subfolders: HashMap<(EntryId, String), Vec<EntryId>>,
    /// By role, and whether it is the account's.
    roots: HashMap<(Role, bool), EntryId>,
}

/// Where among a folder's children.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Anchor {
    First,
    Last,
    After(EntryId),
}

/// A typed path loses letter case and the spaces around each slash, so a name is found without them.
fn name_key(name: &str) -> String {
    let parts = name.split('/').map(|part| part.split_whitespace().collect::<Vec<_>>().join(" "));
    parts.collect::<Vec<_>>().join("/").to_lowercase()
}

impl<'a> Draft<'a> {
    pub fn new(wanted: &'a Wanted) -> Draft<'a> {
        let mut draft = Draft {
            wanted,
            made: Vec::new(),
            recovered: HashSet::default(),
            saved: HashSet::default(),
            merged: HashMap::default(),
            returns: HashSet::default(),
            arrivals: HashMap::default(),
            arrived_in: HashMap::default(),
            lined_up: HashMap::default(),
            clock: 0,
            titles: HashMap::default(),
            urls: HashMap::default(),
            bound_for: HashMap::default(),
            removed: HashSet::default(),
            protections: HashMap::default(),
            has_protections: wanted.ledger.has_protected(),
            adds_to_account: OnceCell::new(),
            changed: Vec::new(),
            spared: HashSet::default(),
            subfolders: HashMap::default(),
            roots: HashMap::default(),
        };
        wanted.folders.iter().for_each(|id| draft.index(*id));
        if wanted.family() == Family::Firefox {
            let waiting = |id: &EntryId| Some((wanted.waiting_address(*id)?.clone(), *id));
            draft.bound_for = wanted.order.iter().filter_map(waiting).collect();
        }
        draft
    }

    fn index(&mut self, id: EntryId) {
        if self.is_folder(id) {
            let key = (self.parent(id), name_key(&self.title(id)));
            self.subfolders.entry(key).or_default().push(id);
        }
        if let Some(role) = self.role(id) {
            self.roots.entry((role, self.is_in_account(id))).or_insert(id);
        }
    }

    pub fn is_made(&self, id: EntryId) -> bool {
        id.index() >= self.wanted.entries.len()
    }

    /// As it was before the draft.
    pub fn content(&self, id: EntryId) -> &Node {
        match id.index().checked_sub(self.wanted.entries.len()) {
            Some(number) => &self.made[number],
            None => &self.wanted.entries[id].content,
        }
    }

    pub fn is_folder(&self, id: EntryId) -> bool {
        self.content(id).as_folder().is_some()
    }

    pub fn is_root(&self, id: EntryId) -> bool {
        if self.is_made(id) { self.role(id).is_some() } else { self.wanted.is_root(id) }
    }

    pub fn role(&self, id: EntryId) -> Option<Role> {
        self.content(id).as_folder()?.role
    }

    pub fn root(&self, role: Role, in_account: bool) -> Option<EntryId> {
        self.roots.get(&(role, in_account)).copied()
    }

    pub fn parent(&self, id: EntryId) -> EntryId {
        self.arrivals.get(&id).map_or_else(|| self.wanted.entries[id].parent, |(folder, _)| *folder)
    }

    pub fn title(&self, id: EntryId) -> Text {
        self.titles.get(&id).cloned().unwrap_or_else(|| self.content(id).title())
    }

    pub fn url(&self, id: EntryId) -> Option<&Text> {
        self.urls.get(&id).or(self.content(id).as_link().map(|link| &link.url))
    }

    /// Whether it is the very folder that is protected.
    pub fn protects(&self, id: EntryId) -> bool {
        let was_protected = || !self.is_made(id) && self.wanted.protects(id);
        self.protections.get(&id).copied().unwrap_or_else(was_protected)
    }

    pub fn is_protected(&self, id: EntryId) -> bool {
        self.has_protections && self.lineage(id).any(|above| self.protects(above))
    }

    /// Whether the entry may be changed and be in `folder`, which it may unless either is protected.
    /// Every change asks this first, so this is also where `changed` and `spared` are filled.
    fn admits(&mut self, id: EntryId, folder: EntryId) -> bool {
        let is_protected = self.is_protected(id) || self.is_protected(folder);
        if is_protected {
            self.spared.insert(id);
        } else {
            self.changed.push(id);
        }
        !is_protected
    }

    /// Whether it is to be in the source. A folder that was to go stays once something is sent there.
    pub fn stays(&self, id: EntryId) -> bool {
        let was_to_stay = self.is_made(id) || self.wanted.stays(id);
        let is_asked_for = || self.returns.contains(&id) || self.arrived_in.contains_key(&id);
        (was_to_stay || is_asked_for()) && !self.removed.contains(&id)
    }

    /// The folders that stay: first those of the wanted tree, in its order, and then the new ones.
    pub fn folders(&self) -> Vec<EntryId> {
        let made =
            (0..self.made.len()).map(|number| EntryId::at(self.wanted.entries.len() + number));
        let all = self.wanted.folders.iter().copied().chain(made);
        all.filter(|id| self.is_folder(*id) && self.stays(*id)).collect()
    }

    pub fn is_separator(&self, id: EntryId) -> bool {
        matches!(self.content(id), Node::Separator(_))
    }

    /// The entry, and each folder above it but the top.
    pub fn lineage(&self, id: EntryId) -> impl Iterator<Item = EntryId> {
        std::iter::successors(Some(id), |id| Some(self.parent(*id)))
            .take_while(|id| *id != EntryId::TOP)
    }

    pub fn path(&self, folder: EntryId) -> Option<FolderPath> {
        let names: Vec<_> = self.lineage(folder).map(|id| self.title(id)).collect();
        FolderPath::of(names.iter().rev())
    }

    /// The path of the folder that the entry was in before the draft. `None` for a new entry.
    pub fn former_folder_of(&self, id: EntryId) -> Option<&FolderPath> {
        if self.is_made(id) { None } else { self.wanted.folder_of(id) }
    }

    pub fn is_in_account(&self, id: EntryId) -> bool {
        let root = self.lineage(id).last().and_then(|root| self.content(root).as_folder());
        root.is_some_and(|root| root.in_account)
    }

    pub fn adds_to_account(&self) -> bool {
        *self.adds_to_account.get_or_init(|| self.wanted.is_mostly_in_account())
    }

    /// The folders whose whole order the draft has set.
    pub fn reordered(&self) -> Vec<EntryId> {
        let mut folders: Vec<_> = self.lined_up.keys().copied().collect();
        folders.sort_unstable();
        folders
    }

    pub fn sorted_by(&self, folder: EntryId) -> Option<SortBy> {
        self.lined_up.get(&folder).copied().flatten()
    }

    /// The folder's children that stay, in their order.
    pub fn children(&self, folder: EntryId) -> Vec<EntryId> {
        self.lineup(folder).filter(|id| self.stays(*id)).collect()
    }

    /// The folder's children in their order, also those that are to go.
    fn lineup(&self, folder: EntryId) -> impl Iterator<Item = EntryId> {
        let is_listed = self.is_made(folder) || self.lined_up.contains_key(&folder);
        let before = if is_listed { &[] } else { self.wanted.children(folder) };
        let arrived = self.arrived_in.get(&folder).into_iter().flatten().copied();
        let all = before.iter().map(|id| (*id, 0)).chain(arrived);
        all.filter(|&(id, when)| self.came_at(id) == when).map(|(id, _)| id)
    }

    fn came_at(&self, id: EntryId) -> usize {
        self.arrivals.get(&id).map_or(0, |(_, when)| *when)
    }

    /// Gives a folder's `children` this order. A child that has left stays listed at the end, in case it comes back.
    fn line_up(&mut self, folder: EntryId, children: &[EntryId], sort: Option<SortBy>) {
        let listed: HashSet<_> = children.iter().copied().collect();
        let before = if self.is_made(folder) { &[] } else { self.wanted.children(folder) };
        let gone = before.iter().filter(|id| self.parent(**id) != folder).map(|id| (*id, 0));
        let unlisted = self.lineup(folder).filter(|id| !listed.contains(id));
        let all = children.iter().copied().chain(unlisted).map(|id| (id, self.came_at(id)));
        let lineup = all.chain(gone).collect();
        self.arrived_in.insert(folder, lineup);
        let sorted_by = self.lined_up.entry(folder).or_default();
        *sorted_by = sort.or(*sorted_by);
    }

    /// Puts the entries there in this order, unless that is where they are.
    pub fn put_in_order(&mut self, ids: &[EntryId], folder: EntryId, anchor: Anchor) {
        let (before, moved) = (self.children(folder), ids.iter().collect::<HashSet<_>>());
        let mut after: Vec<_> = before.iter().copied().filter(|id| !moved.contains(id)).collect();
        let index = match anchor {
            Anchor::First => 0,
            Anchor::Last => after.len(),
            Anchor::After(other) => {
                after.iter().position(|id| *id == other).map_or(after.len(), |at| at + 1)
            }
        };
        after.splice(index..index, ids.iter().copied());
        if after == before {
            return;
        }
        for &id in ids {
            if self.admits(id, folder) {
                self.arrive(id, folder);
            }
        }
        after.retain(|id| self.parent(*id) == folder);
        if !self.is_protected(folder) {
            self.line_up(folder, &after, None);
        }
    }

    /// Sorts a folder's children, each run between two separators by itself. The holding folder stays where it is.
    pub fn sort<Key: Ord>(
        &mut self,
        folder: EntryId,
        by: SortBy,
        key: impl Fn(&Draft, EntryId) -> Key,
    ) {
        let mut before = self.children(folder);
        before.retain(|id| self.wanted.holding_status(*id) != Some(HoldingStatus::Stray));
        let mut after = before.clone();
        for run in after.split_mut(|id| self.is_separator(*id)) {
            run.sort_by_cached_key(|id| key(self, *id));
        }
        if after != before && self.admits(folder, folder) {
            self.line_up(folder, &after, Some(by));
        }
    }

    /// How many links stay in the folder or below it.
    pub fn link_count(&self, folder: EntryId) -> usize {
        let count = |child| {
            if self.content(child).as_link().is_some() { 1 } else { self.link_count(child) }
        };
        self.children(folder).into_iter().map(count).sum()
    }

    /// The subfolders of that name, however it is typed. Also those that are to go, or have gone.
    pub fn subfolders(&self, parent: EntryId, name: &str) -> impl Iterator<Item = EntryId> {
        let name = name_key(name);
        let listed = self.subfolders.get(&(parent, name.clone())).into_iter().flatten().copied();
        listed.filter(move |id| self.parent(*id) == parent && name_key(&self.title(*id)) == name)
    }

    /// Puts the entry last in the folder, unless it is there already. If this draft had moved it out of that
    /// folder, it gets its old slot back.
    pub fn move_to(&mut self, id: EntryId, folder: EntryId) {
        if self.parent(id) == folder || !self.admits(id, folder) {
            return;
        }
        if !self.is_made(id) && self.wanted.entries[id].parent == folder {
            self.arrivals.remove(&id);
        } else {
            self.arrive(id, folder);
        }
    }

    fn arrive(&mut self, id: EntryId, folder: EntryId) {
        self.clock += 1;
        self.arrivals.insert(id, (folder, self.clock));
        self.arrived_in.entry(folder).or_default().push((id, self.clock));
        self.index(id);
        self.keep_the_way_to(folder);
    }

    /// Something is to be in the folder, so it and the folders above it stay, whatever was to become of them.
    fn keep_the_way_to(&mut self, folder: EntryId) {
        self.arrived_in.entry(folder).or_default();
        let mut above = folder;
        while !self.is_made(above) && !self.wanted.stays(above) {
            above = self.parent(above);
            self.arrived_in.entry(above).or_default();
        }
        self.removed.remove(&folder);
    }

    /// Asks for something that is out of the source to return. False if its folder is protected.
    pub fn bring_back(&mut self, id: EntryId) -> bool {
        let folder = self.parent(id);
        let is_admitted = self.admits(id, folder);
        if is_admitted {
            self.returns.insert(id);
            self.keep_the_way_to(folder);
        }
        is_admitted
    }

    /// Whether it is made anew, or returns.
    pub fn is_brought(&self, id: EntryId) -> bool {
        self.is_made(id) || self.returns.contains(&id)
    }

    /// Gives the folder's children this order. It differs from theirs only in where new ones lie.
    pub fn fit_in(&mut self, folder: EntryId, children: &[EntryId]) {
        self.line_up(folder, children, None);
    }

    pub fn retitle(&mut self, id: EntryId, title: Text) {
        if !is_same_title(&title, &self.title(id)) && self.admits(id, id) {
            self.titles.insert(id, title);
            self.index(id);
        }
    }

    pub fn readdress(&mut self, id: EntryId, url: Text) {
        if self.url(id) != Some(&url) && self.admits(id, id) {
            if self.wanted.family() == Family::Firefox {
                self.bound_for.insert(url.clone(), id);
            }
            self.urls.insert(id, url);
        }
    }

    /// Whether giving the link this URL would put a keyword at risk in Firefox. The change deletes
    /// the keyword of a bookmark that is there already, or else its undo carries that keyword off.
    /// The same goes for two links that are sent to one URL, if either has a keyword.
    pub fn endangers_keyword(&self, id: EntryId, url: &str) -> bool {
        let Some(link) = self.wanted.seen_link(id).filter(|link| *link.url != *url) else {
            return false;
        };
        let other = self.bound_for.get(url).and_then(|other| self.wanted.seen_link(*other));
        let clashes = |other: &Link| {
            other.url != link.url && (other.keyword().is_some() || link.keyword().is_some())
        };
        self.wanted.has_keyword_at(url) || other.is_some_and(clashes)
    }

    /// Asks for the entry to go. `fate.rs` lets a link go only if another copy stays, and a folder only if
    /// it is empty.
    pub fn remove(&mut self, id: EntryId) {
        if self.admits(id, id) {
            self.removed.insert(id);
        }
    }

    /// Takes a `remove` back.
    pub fn keep(&mut self, id: EntryId) {
        self.removed.remove(&id);
        self.changed.retain(|other| *other != id);
    }

    pub fn protect(&mut self, folder: EntryId, is_on: bool) {
        if self.protects(folder) != is_on {
            self.has_protections = true;
            self.protections.insert(folder, is_on);
            self.changed.push(folder);
        }
    }

    /// The caller has checked that the folder is not protected.
    pub fn add_merged_link(&mut self, folder: EntryId, link: Link, origin: MergeOrigin) {
        let id = self.add(folder, link.into());
        self.merged.insert(id, origin);
    }

    /// The caller has checked the folder here too.
    pub fn add_saved_link(&mut self, folder: EntryId, link: Link) {
        let id = self.add(folder, link.into());
        self.saved.insert(id);
    }

    /// Makes anew a link that the person had deleted. The caller has checked the folder here too.
    pub fn add_recovered_link(&mut self, folder: EntryId, link: Link) -> EntryId {
        let id = self.add(folder, link.into());
        self.changed.push(id);
        self.recovered.insert(id);
        id
    }

    pub fn add_folder(&mut self, parent: EntryId, folder: Folder) -> EntryId {
        self.add(parent, folder.into())
    }

    fn add(&mut self, folder: EntryId, content: Node) -> EntryId {
        let id = EntryId::at(self.wanted.entries.len() + self.made.len());
        self.made.push(content);
        self.arrive(id, folder);
        id
    }
}
