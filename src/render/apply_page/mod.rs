//! The apply page: the files of the browser extension, and the plan.json that it reads. plan.js
//! documents each field of the plan, and must change whenever these types do.

use foldhash::HashMap;
use serde::Serialize;
use serde_json::{Value, json};

use crate::collection::lifecycle::ledger::{Ledger, Outcome, SortBy};
use crate::collection::tree::plan::{OperationKind, PlanOperation};
use crate::collection::tree::{EntryId, Fate, HOLDING_FOLDER, HoldingStatus, Wanted};
use crate::model::tree::Family;
use crate::model::{Folder, FolderPath, Node, Role, Source, SourceId, Text, Timestamp, is_default};

/// A tab that still runs the page of an earlier release refuses a plan of a later version, and asks
/// to be reloaded. So raise this whenever such a page would carry a plan out wrongly.
const VERSION: u64 = 3;
/// The most links that a plan lists so that the page can recognise its profile.
const LANDMARKS: usize = 20;
/// How many neighbours a plan names, in case the person deletes the nearest before the click.
const NEIGHBOURS: usize = 4;

pub const PLAN_FILE: &str = "plan.json";
pub const HEARD_FILE: &str = "heard.json";
pub const MANIFEST_FILE: &str = "manifest.json";
/// The files that are the same for every browser.
pub const FILES: &[(&str, &[u8])] = &[
    ("apply.css", include_bytes!("apply.css")),
    ("apply.html", include_bytes!("apply.html")),
    ("background.js", include_bytes!("background.js")),
    ("differences.js", include_bytes!("differences.js")),
    ("engine.js", include_bytes!("engine.js")),
    ("holding.js", include_bytes!("holding.js")),
    ("icon.png", include_bytes!("icon.png")),
    ("keys.js", include_bytes!("keys.js")),
    ("list.js", include_bytes!("list.js")),
    ("locate.js", include_bytes!("locate.js")),
    ("memory.js", include_bytes!("memory.js")),
    ("page.js", include_bytes!("page.js")),
    ("plan.js", include_bytes!("plan.js")),
    ("receipt.js", include_bytes!("receipt.js")),
    ("recent.js", include_bytes!("recent.js")),
    ("reversed.js", include_bytes!("reversed.js")),
    ("tree.js", include_bytes!("tree.js")),
    ("words.js", include_bytes!("words.js")),
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PagePlan {
    #[serde(skip)]
    family: Family,
    version: u64,
    id: String,
    source: SourceName,
    exported_at: Timestamp,
    withdrawn: bool,
    holding_folder: &'static str,
    /// The existing holding folders, even if they were renamed. Like every other `usize` that
    /// refers to an entry, these are indexes into `nodes`.
    holdings: Vec<usize>,
    /// The links in those folders that Apply did not put there.
    strays: Vec<usize>,
    profile: Profile,
    nodes: Vec<PageNode>,
    changes: Vec<PageChange>,
}

#[derive(Serialize)]
struct SourceName {
    id: SourceId,
    name: String,
    browser: &'static str,
}

/// The facts by which the page checks that it runs in the profile that the plan was made for.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Profile {
    /// When the device's toolbar was made, and the account's.
    root_added: Option<i64>,
    account_added: Option<i64>,
    has_account: bool,
    /// The ids of the top folders that have no role, such as Opera's Speed Dial. The trash is left
    /// out.
    other_roots: Vec<Text>,
    /// The latest date in the profile. Anything newer was saved after the export.
    newest: Option<i64>,
    landmarks: Vec<Landmark>,
    /// In Firefox, the id of the folder that Ctrl+D saves into.
    #[serde(skip_serializing_if = "is_default")]
    saves_into: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Landmark {
    id: Option<Text>,
    url: Text,
    #[serde(skip_serializing_if = "is_default")]
    new_url: Option<Text>,
    added: Option<i64>,
}

/// An entry that a change is about, or that the page needs as a parent or a neighbour. It is
/// described as it is in the browser now, and not as it is to be.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PageNode {
    r#type: &'static str,
    title: Text,
    #[serde(skip_serializing_if = "is_default")]
    url: Option<Text>,
    #[serde(skip_serializing_if = "is_default")]
    new_url: Option<Text>,
    #[serde(skip_serializing_if = "is_default")]
    id: Option<Text>,
    #[serde(skip_serializing_if = "is_default")]
    added: Option<i64>,
    #[serde(skip_serializing_if = "is_default")]
    absent: bool,
    #[serde(skip_serializing_if = "is_default")]
    parent: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    index: usize,
    #[serde(skip_serializing_if = "is_default")]
    role: Option<Role>,
    #[serde(skip_serializing_if = "is_default")]
    account: bool,
    #[serde(skip_serializing_if = "is_default")]
    after: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    first: bool,
    #[serde(skip_serializing_if = "is_default")]
    leaves: bool,
    #[serde(skip_serializing_if = "is_default")]
    held: bool,
    #[serde(skip_serializing_if = "is_default")]
    mirror: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PageChange {
    kind: OperationKind,
    node: usize,
    #[serde(skip_serializing_if = "is_default")]
    to: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    title: Option<Text>,
    #[serde(skip_serializing_if = "is_default")]
    needs: Option<Text>,
    #[serde(skip_serializing_if = "is_default")]
    order: Vec<usize>,
    #[serde(skip_serializing_if = "is_default")]
    sort_by: Option<SortBy>,
    #[serde(skip_serializing_if = "is_default")]
    loses_tags: bool,
    #[serde(skip_serializing_if = "is_default")]
    along: bool,
    #[serde(skip_serializing_if = "is_default")]
    since: Option<u32>,
    /// The folder that the entry goes to, or else the one that it is in. The path has the names
    /// that the folders are to have.
    #[serde(skip_serializing_if = "is_default")]
    folder: Option<FolderPath>,
}

/// The contents of heard.json: the changes of a plan whose outcome the server knows.
#[derive(Serialize)]
pub struct Heard {
    plan: String,
    done: Vec<usize>,
    skipped: Vec<usize>,
    unticked: Vec<usize>,
}

impl Heard {
    /// The outcomes of the latest sent plan. Returns `None` while none of them is known.
    pub fn of(ledger: &Ledger) -> Option<Heard> {
        let sent = ledger.sent_plans.last()?;
        if sent.changes.iter().all(|change| change.outcome.is_none()) {
            return None;
        }
        let with = |outcome| {
            (0..sent.changes.len())
                .filter(|at| sent.changes[*at].outcome == Some(outcome))
                .collect()
        };
        let [done, skipped, unticked] =
            [Outcome::Done, Outcome::Skipped, Outcome::Unticked].map(with);
        Some(Heard { plan: ledger.plan_id(sent), done, skipped, unticked })
    }
}

impl PagePlan {
    /// `plan` must be the plan that the ledger has recorded as its latest sent plan.
    pub fn new(
        source: &Source,
        wanted: &Wanted,
        plan: &[PlanOperation],
        ledger: &Ledger,
        saves_into: Option<String>,
        at: Timestamp,
    ) -> PagePlan {
        let mut writer = Writer::new(wanted);
        let sent = ledger.sent_plans.last();
        let changes = plan.iter().zip(sent.into_iter().flat_map(|sent| &sent.changes));
        PagePlan {
            family: wanted.family(),
            version: VERSION,
            id: sent.map(|sent| ledger.plan_id(sent)).unwrap_or_default(),
            source: SourceName {
                id: source.id.clone(),
                name: source.name.clone(),
                browser: source.browser,
            },
            exported_at: at,
            withdrawn: false,
            holding_folder: HOLDING_FOLDER,
            holdings: wanted.seen.holdings.iter().map(|id| writer.number(*id)).collect(),
            strays: wanted.strays().map(|id| writer.number(id)).collect(),
            profile: writer.profile(saves_into),
            changes: changes.map(|(it, sent)| writer.change(*it, sent.since)).collect(),
            nodes: writer.nodes,
        }
    }

    /// The extension's manifest for this plan's browser. Firefox runs no service worker, and
    /// Chromium records an error for a manifest that names background scripts.
    pub fn manifest(&self) -> Value {
        let mut manifest: Value =
            serde_json::from_str(include_str!("manifest.json")).expect("the manifest is JSON");
        manifest["background"] = match self.family {
            Family::Firefox => json!({"scripts": ["background.js"]}),
            _ => json!({"service_worker": "background.js"}),
        };
        manifest
    }
}

/// Builds the plan's `nodes`. An entry is added the first time that something refers to it.
struct Writer<'a> {
    wanted: &'a Wanted,
    nodes: Vec<PageNode>,
    numbers: HashMap<EntryId, usize>,
    /// For each entry that was seen, how many siblings came before it.
    indexes: Vec<usize>,
    /// For each entry, the nearest one before it that will be in its folder when it arrives.
    neighbours: Vec<Option<EntryId>>,
}

impl<'a> Writer<'a> {
    fn new(wanted: &'a Wanted) -> Writer<'a> {
        let mut indexes = vec![0; wanted.seen.entries.len()];
        let mut neighbours = vec![None; wanted.entries.len()];
        for &folder in wanted.folders.iter().chain([&EntryId::TOP]) {
            if wanted.seen.get(folder).is_some() {
                for (index, child) in wanted.seen.children(folder).enumerate() {
                    indexes[child] = index;
                }
            }
            // An entry that is to leave can serve as a neighbour if it still lies in its slot.
            // While a sort is waiting, it may lie anywhere.
            let is_in_order = wanted.unreached_order(folder).is_none();
            let mut previous = None;
            for &child in wanted.children(folder) {
                neighbours[child] = previous;
                let is_unmoved =
                    wanted.tracked(child).map(|node| node.seen()) == wanted.wanted_slot(child);
                let lies_in_its_slot = wanted.seen.is_shown(child) && is_unmoved && is_in_order;
                if wanted.stays(child) || lies_in_its_slot {
                    previous = Some(child);
                }
            }
        }
        Writer { wanted, nodes: Vec::new(), numbers: HashMap::default(), indexes, neighbours }
    }

    fn profile(&self, saves_into: Option<String>) -> Profile {
        let seen = &self.wanted.seen;
        let mut links: Vec<_> =
            seen.ids().filter(|id| self.wanted.bookmark(*id).is_some()).collect();
        // Links that are to stay make the best landmarks, since the person may have deleted the
        // others.
        let is_lasting =
            |id: &EntryId| self.wanted.stays(*id) && self.id(&seen.entries[*id].content).is_some();
        if links.iter().any(is_lasting) {
            links.retain(is_lasting);
        }
        let landmark = |id: &EntryId| {
            let content = &seen.entries[*id].content;
            Some(Landmark {
                id: self.id(content),
                url: content.as_link()?.url.clone(),
                new_url: self.wanted.waiting_address(*id).cloned(),
                added: content.added_at().map(|at| at.0),
            })
        };
        let roots = || seen.children(EntryId::TOP).filter_map(|id| seen.folder(id));
        let toolbar_added = |in_account| {
            let is_bar =
                |root: &&Folder| root.role == Some(Role::Toolbar) && root.in_account == in_account;
            roots().find(is_bar)?.added_at.map(|at| at.0)
        };
        let dates = seen.entries.iter().filter_map(|entry| entry.content.added_at());
        let other_roots = seen.children(EntryId::TOP).filter(|id| self.wanted.role(*id).is_none());
        let spacing = links.len().div_ceil(LANDMARKS).max(1);
        Profile {
            saves_into,
            root_added: toolbar_added(false),
            account_added: toolbar_added(true),
            newest: dates.max().map(|at| at.0),
            other_roots: other_roots.filter_map(|id| self.id(&seen.entries[id].content)).collect(),
            has_account: roots().any(|root| root.in_account),
            landmarks: links.iter().step_by(spacing).filter_map(landmark).collect(),
        }
    }

    fn change(
        &mut self,
        PlanOperation { kind, entry }: PlanOperation,
        since: Option<u32>,
    ) -> PageChange {
        use OperationKind::{Add, Drop, Move, PutBack, Readdress, Retitle, Sort};
        let wanted = self.wanted;
        let (node, parent) = (self.number(entry), wanted.entries[entry].parent);
        let mut change = PageChange {
            kind,
            node,
            to: None,
            title: None,
            since,
            order: Vec::new(),
            sort_by: None,
            loses_tags: kind == Readdress && wanted.loses_tags(entry),
            needs: wanted.survivors.get(&entry).cloned(),
            along: kind == Drop && wanted.goes_along(entry),
            folder: wanted.folder_of(entry).cloned(),
        };
        let title = wanted.entries[entry].content.title();
        if matches!(kind, Retitle | Add | PutBack) && title != self.nodes[node].title {
            change.title = Some(title);
        }
        match kind {
            Add | PutBack | Move => {
                self.name_neighbours(entry);
                // When a folder comes back from the holding folder, the page must know its
                // children, so that those that are still dropped do not come back with it.
                if wanted.holding_status(entry) == Some(HoldingStatus::Held) {
                    wanted.seen.children(entry).for_each(|child| _ = self.number(child));
                }
                change.to = self.parent_number(parent);
            }
            Sort => {
                // A child that is to leave is listed too, in case its drop is unticked.
                let children = wanted.children(entry).iter().copied();
                let listed = children
                    .filter(|it| wanted.stays(*it) || wanted.entries[*it].fate == Fate::Leaves);
                change.order = listed.map(|child| self.number(child)).collect();
                change.sort_by = wanted.sorted_by(entry);
            }
            // Show a dropped entry where the person can find it now.
            Drop if wanted.seen.get(entry).is_some_and(|seen| seen.parent != parent) => {
                change.folder = wanted.seen_folder_of(entry);
            }
            _ => {}
        }
        change
    }

    /// The number of a parent folder. The top level has none.
    fn parent_number(&mut self, parent: EntryId) -> Option<usize> {
        if parent == EntryId::TOP { None } else { Some(self.number(parent)) }
    }

    /// Records which entries come just before this one. If `c` arrives in `[a b c]`, then `c` is
    /// after `b`, `b` is after `a`, and `a` is first.
    fn name_neighbours(&mut self, mut entry: EntryId) {
        for _ in 0..NEIGHBOURS {
            let node = self.number(entry);
            let Some(neighbour) = self.neighbours[entry] else {
                self.nodes[node].first = true;
                return;
            };
            self.nodes[node].after = Some(self.number(neighbour));
            entry = neighbour;
        }
    }

    /// Returns the entry's index in `nodes`, and adds the entry if it is not there yet. The folders
    /// that it lies in are added before it.
    fn number(&mut self, entry: EntryId) -> usize {
        if let Some(number) = self.numbers.get(&entry) {
            return *number;
        }
        let seen = self.wanted.seen.get(entry);
        let parent = seen.and_then(|seen| self.parent_number(seen.parent));
        let content = seen.map_or(&self.wanted.entries[entry].content, |seen| &seen.content);
        let folder = content.as_folder();
        let fate = self.wanted.entries[entry].fate;
        let holding_status = seen.map(|seen| seen.holding_status);
        self.nodes.push(PageNode {
            r#type: match content {
                Node::Link(_) => "link",
                Node::Folder(_) => "folder",
                Node::Separator(_) => "separator",
            },
            title: content.title(),
            url: content.as_link().map(|link| link.url.clone()),
            new_url: self.wanted.waiting_address(entry).cloned(),
            id: seen.and_then(|seen| self.id(&seen.content)),
            added: seen.and_then(|seen| seen.content.added_at()).map(|at| at.0),
            absent: seen.is_none(),
            parent,
            index: self.indexes.get(entry.index()).copied().unwrap_or(0),
            role: folder.and_then(|folder| folder.role),
            account: folder.is_some_and(|folder| folder.in_account),
            after: None,
            first: false,
            leaves: fate == Fate::Leaves,
            held: matches!(holding_status, Some(HoldingStatus::Held | HoldingStatus::Foreign)),
            mirror: holding_status == Some(HoldingStatus::Stray) && fate == Fate::Held,
        });
        self.numbers.insert(entry, self.nodes.len() - 1);
        self.nodes.len() - 1
    }

    /// The id by which an extension knows the entry: the guid in Firefox, and the number in
    /// Chromium.
    fn id(&self, content: &Node) -> Option<Text> {
        match self.wanted.family() {
            Family::Firefox => content.guid().cloned(),
            _ => content.browser_id().map(|number| number.to_string().into()),
        }
    }
}
