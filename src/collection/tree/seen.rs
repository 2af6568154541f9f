//! A reading laid out flat, with each folder before its contents.

use super::receipt::Receipt;
use crate::collection::lifecycle::ledger::NodeKind;
use crate::model::text::lasting_hash;
use crate::model::tree::Family;
use crate::model::{Folder, Node, Reading, index_type};

/// What the apply page calls the folder in which it puts what was dropped.
pub const HOLDING_FOLDER: &str = "Dropped (bookmarks-lifecycle)";

index_type! {
    /// A link, folder or separator in one derivation. Those that were read come first.
    EntryId
}

impl EntryId {
    /// The folder that holds the roots.
    pub const TOP: EntryId = EntryId(0);
}

pub struct Seen {
    pub entries: Vec<SeenEntry>,
    pub family: Family,
    /// The source could not be read, so this was put together from its items' records.
    pub is_from_records: bool,
    pub holdings: Vec<EntryId>,
    /// Each with the holding folder that it lies in.
    pub receipts: Vec<(EntryId, Receipt)>,
}

pub struct SeenEntry {
    /// A folder comes without its children.
    pub content: Node,
    pub parent: EntryId,
    /// The first entry that is not inside it.
    end: EntryId,
    /// How many bookmarks come before it.
    pub number: u32,
    pub is_saved_tabs: bool,
    pub holding_status: HoldingStatus,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HoldingStatus {
    /// Among the person's bookmarks.
    Open,
    /// A holding folder, or something in one that Apply did not put there.
    Stray,
    /// Apply put it in the holding folder.
    Held,
    /// In a holding folder that another computer fills. We cannot tell who put it there.
    Foreign,
}

impl Seen {
    /// `holding` has the hashed guids of the holding folders that we know.
    pub fn of(reading: &Reading, holding: &[u64], is_from_records: bool) -> Seen {
        let outline = &reading.outline;
        let mut seen = Seen {
            entries: Vec::with_capacity(outline.bookmarks.len() + outline.folders.len()),
            family: reading.tree.family,
            is_from_records,
            holdings: Vec::new(),
            receipts: Vec::new(),
        };
        seen.push(Folder::default().into(), EntryId::TOP);
        seen.push_children(&reading.tree.roots, EntryId::TOP);

        let (mut folders, mut bookmark_count) = (outline.folders.iter(), 0);
        for entry in &mut seen.entries {
            entry.number = bookmark_count;
            match &entry.content {
                Node::Link(link) if link.is_bookmark() => bookmark_count += 1,
                Node::Folder(_) => {
                    entry.is_saved_tabs = folders.next().is_some_and(|folder| folder.is_saved_tabs);
                }
                _ => {}
            }
        }
        seen.find_holdings(holding);
        seen
    }

    fn push(&mut self, content: Node, parent: EntryId) -> EntryId {
        let id = EntryId::at(self.entries.len());
        let (end, holding_status) = (EntryId(id.0 + 1), HoldingStatus::Open);
        self.entries.push(SeenEntry {
            content,
            parent,
            end,
            number: 0,
            is_saved_tabs: false,
            holding_status,
        });
        id
    }

    fn push_children(&mut self, nodes: &[Node], parent: EntryId) {
        for node in nodes {
            if let Node::Folder(folder) = node {
                let id = self.push(folder.without_children().into(), parent);
                self.push_children(&folder.children, id);
            } else {
                self.push(node.clone(), parent);
            }
        }
        self.entries[parent].end = EntryId::at(self.entries.len());
    }

    /// A holding folder is known by its name, by its id, or by a receipt that was written in it.
    fn find_holdings(&mut self, known: &[u64]) {
        let receipt_at = |id| Some((id, Receipt::parse(&self.folder(id)?.title)?));
        let receipts: Vec<_> = self.ids().filter_map(receipt_at).collect();
        // A receipt lies in a subfolder of its holding folder. Earlier releases put it directly there.
        let mut marked = Vec::new();
        for (id, receipt) in receipts.iter().filter(|(_, it)| it.folder_added.is_some()) {
            let above = self.lineage(*id).skip(1).take(2);
            marked.extend(above.filter(|folder| self.second(*folder) == receipt.folder_added));
        }
        for id in self.ids() {
            let Some(folder) = self.folder(id) else { continue };
            if folder.role.is_some() || self.entries[id].holding_status != HoldingStatus::Open {
                continue;
            }
            if &*folder.title == HOLDING_FOLDER
                || self.guid_hash(id).is_some_and(|guid| known.contains(&guid))
                || marked.contains(&id)
            {
                self.holdings.push(id);
                for inside in self.subtree(id) {
                    self.entries[inside].holding_status = HoldingStatus::Stray;
                }
            }
        }
        for (id, receipt) in receipts {
            let holding = self.lineage(id).find(|above| self.holdings.contains(above));
            self.receipts.extend(holding.map(|holding| (holding, receipt)));
        }
    }

    /// All but `TOP`.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = EntryId> + Clone + use<> {
        (1..self.entries.len()).map(EntryId::at)
    }

    pub fn get(&self, id: EntryId) -> Option<&SeenEntry> {
        self.entries.get(id.index())
    }

    /// The entry, and all that is inside it.
    pub fn subtree(&self, id: EntryId) -> impl Iterator<Item = EntryId> + Clone + use<> {
        (id.0..self.entries[id].end.0).map(EntryId)
    }

    /// The entry, and each folder above it but the top.
    pub fn lineage(&self, id: EntryId) -> impl Iterator<Item = EntryId> {
        std::iter::successors(Some(id), |id| Some(self.entries[*id].parent))
            .take_while(|id| *id != EntryId::TOP)
    }

    pub fn children(&self, folder: EntryId) -> impl Iterator<Item = EntryId> + Clone {
        let end = self.entries[folder].end;
        let inside = move |id: EntryId| (id < end).then_some(id);
        std::iter::successors(inside(EntryId(folder.0 + 1)), move |id| {
            inside(self.entries[*id].end)
        })
    }

    pub fn folder(&self, id: EntryId) -> Option<&Folder> {
        self.entries[id].content.as_folder()
    }

    pub fn kind(&self, id: EntryId) -> NodeKind {
        kind_of(&self.entries[id].content)
    }

    pub fn has_links(&self) -> bool {
        self.ids().any(|id| self.kind(id) == NodeKind::Link)
    }

    pub fn has_ids(&self) -> bool {
        self.entries.iter().any(|entry| entry.content.guid().is_some())
    }

    /// Whether it is a holding folder, or lies in one.
    pub fn is_in_holding(&self, id: EntryId) -> bool {
        self.entries[id].holding_status != HoldingStatus::Open
    }

    /// Whether it counts as being in the source. What was dropped into the holding folder does not.
    pub fn is_shown(&self, id: EntryId) -> bool {
        self.get(id).is_some_and(|entry| {
            matches!(entry.holding_status, HoldingStatus::Open | HoldingStatus::Stray)
        })
    }

    pub fn guid_hash(&self, id: EntryId) -> Option<u64> {
        self.entries[id].content.guid().map(|guid| lasting_hash(&**guid))
    }

    pub fn url_hash(&self, id: EntryId) -> u64 {
        self.entries[id].content.as_link().map_or(0, |link| lasting_hash(&*link.url))
    }

    /// When it was added. A record has only the earliest date of all its copies, which tells nothing.
    pub fn second(&self, id: EntryId) -> Option<i64> {
        let added_at = self.entries[id].content.added_at().filter(|_| !self.is_from_records);
        added_at.map(|at| at.0.div_euclid(1000))
    }
}

pub fn kind_of(content: &Node) -> NodeKind {
    match content {
        Node::Link(_) => NodeKind::Link,
        Node::Folder(_) => NodeKind::Folder,
        Node::Separator(_) => NodeKind::Separator,
    }
}
