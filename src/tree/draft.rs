//! Changes to one wanted tree, each seeing those before it, until they become steps.
//! However often an entry is moved, it gets one step: to where it ends up.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt, HashSet};

use super::seen::{EntryId, kind_of};
use super::tracker::detail_of;
use super::wanted::Wanted;
use crate::lifecycle::batch::Deed;
use crate::lifecycle::changes::Ground;
use crate::lifecycle::ledger::{Act, Cause, Ledger, Presence, Tracked};
use crate::model::text::{is_same_title, lasting_hash};
use crate::model::{Folder, FolderPath, Link, Node, Role, Text};

pub struct Draft<'a> {
    pub wanted: &'a Wanted,
    /// New links and folders. Their ids follow those of `wanted`.
    made: Vec<Node>,
    /// For what is moved or made: its folder, and when it came there.
    arrivals: HashMap<EntryId, (EntryId, usize)>,
    /// The same by folder. It also has what has since moved on.
    arrived_in: HashMap<EntryId, Vec<(EntryId, usize)>>,
    clock: usize,
    titles: HashMap<EntryId, Text>,
    removed: HashSet<EntryId>,
    /// By parent and name in lower case. It also has what has since moved or been renamed.
    subfolders: HashMap<(EntryId, String), Vec<EntryId>>,
    /// By role, and whether it is the account's.
    roots: HashMap<(Role, bool), EntryId>,
}

/// What a draft does to one entry of the wanted tree.
pub struct Difference {
    pub entry: EntryId,
    pub moved_to: Option<EntryId>,
    pub title: Option<Text>,
    pub is_removed: bool,
}

impl<'a> Draft<'a> {
    pub fn new(wanted: &'a Wanted) -> Draft<'a> {
        let mut draft = Draft {
            wanted,
            made: Vec::new(),
            arrivals: HashMap::new(),
            arrived_in: HashMap::new(),
            clock: 0,
            titles: HashMap::new(),
            removed: HashSet::default(),
            subfolders: HashMap::new(),
            roots: HashMap::new(),
        };
        wanted.folders.iter().for_each(|id| draft.index(*id));
        draft
    }

    fn index(&mut self, id: EntryId) {
        if self.is_folder(id) {
            let key = (self.parent(id), self.title(id).to_lowercase());
            self.subfolders.entry(key).or_default().push(id);
        }
        if let Some(role) = self.role(id) {
            self.roots.entry((role, self.is_in_account(id))).or_insert(id);
        }
    }

    pub fn is_made(&self, id: EntryId) -> bool {
        id.index() >= self.wanted.entries.len()
    }

    fn content(&self, id: EntryId) -> &Node {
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

    /// Whether it is to be in the source. A folder that was to go stays once something is sent there.
    pub fn stays(&self, id: EntryId) -> bool {
        let was_to_stay =
            self.is_made(id) || self.wanted.stays(id) || self.arrived_in.contains_key(&id);
        was_to_stay && !self.removed.contains(&id)
    }

    /// Those that stay, the outer ones first unless they were moved.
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

    pub fn is_in_account(&self, id: EntryId) -> bool {
        let root = self.lineage(id).last().and_then(|root| self.content(root).as_folder());
        root.is_some_and(|root| root.in_account)
    }

    /// Those that stay, in their order.
    pub fn children(&self, folder: EntryId) -> Vec<EntryId> {
        let before = if self.is_made(folder) { &[] } else { self.wanted.children(folder) };
        let unmoved = before.iter().copied().filter(|id| !self.arrivals.contains_key(id));
        let arrived = self.arrived_in.get(&folder).into_iter().flatten();
        let arrived = arrived.filter(|(id, when)| self.arrivals.get(id) == Some(&(folder, *when)));
        unmoved.chain(arrived.map(|(id, _)| *id)).filter(|id| self.stays(*id)).collect()
    }

    /// How many links stay in the folder or below it.
    pub fn link_count(&self, folder: EntryId) -> usize {
        let count = |child| {
            if self.content(child).as_link().is_some() { 1 } else { self.link_count(child) }
        };
        self.children(folder).into_iter().map(count).sum()
    }

    /// The subfolders of that name, in any letter case. Also those that are to go, or have gone.
    pub fn subfolders(&self, parent: EntryId, name: &str) -> impl Iterator<Item = EntryId> {
        let name = name.to_lowercase();
        let listed = self.subfolders.get(&(parent, name.clone())).into_iter().flatten().copied();
        listed
            .filter(move |id| self.parent(*id) == parent && self.title(*id).to_lowercase() == name)
    }

    /// Puts it last in the folder, unless it is there already. One that comes back keeps its place.
    pub fn move_to(&mut self, id: EntryId, folder: EntryId) {
        if self.parent(id) == folder {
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
        // The folders above it stay now, whatever was to become of them.
        let mut above = folder;
        while !self.is_made(above) && !self.wanted.stays(above) {
            above = self.parent(above);
            self.arrived_in.entry(above).or_default();
        }
        self.removed.remove(&folder);
    }

    pub fn retitle(&mut self, id: EntryId, title: Text) {
        self.titles.insert(id, title);
        self.index(id);
    }

    /// A link goes only while another copy of it stays, and a folder only if it holds nothing.
    pub fn remove(&mut self, id: EntryId) {
        self.removed.insert(id);
    }

    pub fn add_link(&mut self, folder: EntryId, link: Arc<Link>) {
        self.add(folder, Node::Link(link));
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

    /// The new folders that hold something in the end.
    pub fn new_folders(&self) -> Vec<EntryId> {
        let differences = self.differences();
        let filled = differences.iter().filter_map(|difference| difference.moved_to);
        let mut folders: Vec<_> =
            filled.collect::<HashSet<_>>().into_iter().filter(|id| self.is_made(*id)).collect();
        folders.sort_unstable();
        folders
    }

    /// In the order of the entries.
    pub fn differences(&self) -> Vec<Difference> {
        let touched = self.arrivals.keys().chain(self.titles.keys()).chain(&self.removed);
        let mut touched: Vec<_> = touched.copied().filter(|id| !self.is_made(*id)).collect();
        touched.sort_unstable();
        touched.dedup();
        let difference = |entry: EntryId| {
            let is_removed = self.removed.contains(&entry);
            let is_new_title = |title: &&Text| !is_same_title(title, &self.content(entry).title());
            let title =
                self.titles.get(&entry).filter(is_new_title).filter(|_| !is_removed).cloned();
            let moved_to =
                self.arrivals.get(&entry).map(|(folder, _)| *folder).filter(|_| !is_removed);
            (is_removed || title.is_some() || moved_to.is_some()).then_some(Difference {
                entry,
                moved_to,
                title,
                is_removed,
            })
        };
        touched.into_iter().filter_map(difference).collect()
    }

    /// The ledger with a step for each difference. `None` if there is none, and nothing was added.
    pub fn into_ledger(self, deed: &Deed) -> Option<Ledger> {
        let differences = self.differences();
        if differences.is_empty() && self.made.iter().all(|content| content.as_link().is_none()) {
            return None;
        }
        let mut tracker = self.wanted.tracker();
        let links =
            differences.iter().filter_map(|difference| self.content(difference.entry).as_link());
        tracker.track_copies(&links.map(|link| &*link.url).collect());
        // Every node must exist before any is placed: a new folder may end up inside a later one.
        for (content, id) in self.made.iter().zip((self.wanted.entries.len()..).map(EntryId::at)) {
            let mut detail = detail_of(content);
            detail.title = self.title(id);
            let node = tracker.ledger.add_node(Tracked {
                kind: kind_of(content),
                url: content.as_link().map_or(0, |link| lasting_hash(&*link.url)),
                added: content.added_at().map(|at| at.0.div_euclid(1000)),
                presence: Presence::Unborn,
                made: true,
                detail: Some(detail),
                ..Tracked::default()
            });
            tracker.node_of.push(Some(node));
        }
        let cause = || Cause::Edit(deed.clone());
        let mut arrivals: Vec<_> =
            self.arrivals.iter().map(|(id, (folder, when))| (*when, *id, *folder)).collect();
        arrivals.sort_unstable();
        for (_, id, folder) in arrivals {
            if self.removed.contains(&id) && !self.is_made(id) {
                continue;
            }
            let (node, folder) = (tracker.track(id), tracker.list(folder));
            let place = tracker.ledger.new_last_place(folder);
            if self.is_made(id) {
                tracker.ledger.nodes[node].origin = place;
            }
            // A folder of our making needs no step: it is there for as long as it holds something.
            if !(self.is_made(id) && self.is_folder(id)) {
                tracker.ledger.add_step(node, Act::Put(place), cause());
            }
        }
        for Difference { entry, title, is_removed, .. } in differences {
            let node = tracker.track(entry);
            if let Some(title) = title {
                tracker.ledger.add_step(node, Act::Title(title), cause());
            }
            if is_removed {
                let ground = if self.is_folder(entry) { Ground::Page } else { Ground::Repeat };
                tracker.ledger.add_step(node, Act::Drop(ground), cause());
            }
        }
        Some(tracker.ledger)
    }
}
