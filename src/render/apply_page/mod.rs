//! The apply page: an unpacked extension, and the plan that it reads. plan.js describes the
//! same fields from the other side.

use foldhash::HashMap;
use serde::Serialize;
use serde_json::{Value, json};

use crate::collection::lifecycle::ledger::{Ledger, Outcome, SortBy};
use crate::collection::tree::plan::{Operation, OperationKind};
use crate::collection::tree::{EntryId, Fate, HOLDING_FOLDER, HoldingStatus, Wanted};
use crate::model::tree::Family;
use crate::model::{Folder, FolderPath, Node, Role, Source, SourceId, Text, Timestamp, is_default};

/// A tab that still runs the page of an earlier release refuses a plan of a later version, and asks
/// to be reloaded. So raise this whenever such a page would carry a plan out wrongly.
const VERSION: u64 = 3;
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
    /// The holding folders that there are, whatever they are called by now.
    holdings: Vec<usize>,
    /// The links in them that Apply did not put there.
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

/// What the page knows its profile by.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Profile {
    /// When the device's toolbar was made, and the account's.
    root_added: Option<i64>,
    account_added: Option<i64>,
    has_account: bool,
    /// The ids of the top folders that have no role, such as Opera's Speed Dial. A trash is none.
    other_roots: Vec<Text>,
    /// The latest date in it. What is younger was saved after the export.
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

/// Something that a change is about, lies in, or goes beside. It is described as it was seen.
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
    /// Where it goes, or else where it is, by the names that the folders are to have.
    #[serde(skip_serializing_if = "is_default")]
    folder: Option<FolderPath>,
}

/// The changes of a plan that the server knows to be settled.
#[derive(Serialize)]
pub struct Heard {
    plan: String,
    done: Vec<usize>,
    skipped: Vec<usize>,
    unticked: Vec<usize>,
}

impl Heard {
    /// Of the latest export. `None` while nothing is known of it.
    pub fn of(ledger: &Ledger) -> Option<Heard> {
        let export = ledger
            .sent_plans
            .last()
            .filter(|export| export.changes.iter().any(|it| it.outcome.is_some()))?;
        let with = |outcome| {
            (0..export.changes.len())
                .filter(|at| export.changes[*at].outcome == Some(outcome))
                .collect()
        };
        let (done, skipped, unticked) =
            (with(Outcome::Done), with(Outcome::Skipped), with(Outcome::Unticked));
        Some(Heard { plan: ledger.plan_id(export), done, skipped, unticked })
    }
}

impl PagePlan {
    pub fn new(
        source: &Source,
        wanted: &Wanted,
        plan: &[Operation],
        ledger: &Ledger,
        saves_into: Option<String>,
        at: Timestamp,
    ) -> PagePlan {
        let mut writer = Writer::new(wanted);
        let export = ledger.sent_plans.last();
        let asked = export.into_iter().flat_map(|export| &export.changes);
        PagePlan {
            family: wanted.family(),
            version: VERSION,
            id: export.map(|export| ledger.plan_id(export)).unwrap_or_default(),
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
            changes: plan
                .iter()
                .zip(asked)
                .map(|(it, asked)| writer.change(*it, asked.since))
                .collect(),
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
        let (mut indexes, mut neighbours) =
            (vec![0; wanted.seen.entries.len()], vec![None; wanted.entries.len()]);
        for &folder in wanted.folders.iter().chain([&EntryId::TOP]) {
            if wanted.seen.get(folder).is_some() {
                wanted
                    .seen
                    .children(folder)
                    .zip(0..)
                    .for_each(|(child, index)| indexes[child] = index);
            }
            // Until a sort is carried out, what is to leave may lie anywhere.
            let (mut previous, is_in_order) = (None, wanted.unreached_order(folder).is_none());
            for &child in wanted.children(folder) {
                neighbours[child] = previous;
                let is_unmoved =
                    wanted.tracked(child).map(|node| node.seen()) == wanted.wanted_slot(child);
                if wanted.stays(child) || (wanted.seen.is_shown(child) && is_unmoved && is_in_order)
                {
                    previous = Some(child);
                }
            }
        }
        Writer { wanted, nodes: Vec::new(), numbers: HashMap::default(), indexes, neighbours }
    }

    /// Links that are to stay serve best: the person may have deleted the others.
    fn profile(&self, saves_into: Option<String>) -> Profile {
        let seen = &self.wanted.seen;
        let mut links: Vec<_> =
            seen.ids().filter(|id| self.wanted.bookmark(*id).is_some()).collect();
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
        let bar = |in_account| {
            let is_bar =
                |root: &&Folder| root.role == Some(Role::Toolbar) && root.in_account == in_account;
            roots().find(is_bar)?.added_at.map(|at| at.0)
        };
        Profile {
            saves_into,
            root_added: bar(false),
            account_added: bar(true),
            newest: seen
                .entries
                .iter()
                .filter_map(|entry| entry.content.added_at())
                .max()
                .map(|at| at.0),
            other_roots: (seen.children(EntryId::TOP))
                .filter(|id| self.wanted.role(*id).is_none())
                .filter_map(|id| self.id(&seen.entries[id].content))
                .collect(),
            has_account: roots().any(|root| root.in_account),
            landmarks: links
                .iter()
                .step_by(links.len().div_ceil(LANDMARKS).max(1))
                .filter_map(landmark)
                .collect(),
        }
    }

    fn change(&mut self, Operation { kind, entry }: Operation, since: Option<u32>) -> PageChange {
        let wanted = self.wanted;
        let (node, parent) = (self.number(entry), wanted.entries[entry].parent);
        let arrives =
            matches!(kind, OperationKind::Add | OperationKind::PutBack | OperationKind::Move);
        if arrives {
            self.name_neighbours(entry);
        }
        // What is still dropped must not come back inside its folder.
        if arrives && wanted.holding_status(entry) == Some(HoldingStatus::Held) {
            wanted.seen.children(entry).for_each(|child| _ = self.number(child));
        }
        let title = wanted.entries[entry].content.title();
        let is_seen_in = |folder| {
            kind == OperationKind::Drop
                && wanted.seen.get(entry).is_some_and(|seen| seen.parent != folder)
        };
        let sorted = if kind == OperationKind::Sort { wanted.children(entry) } else { &[] }.iter();
        // What is to leave has its rank too, in case it is unticked.
        let is_listed = |child: &&EntryId| {
            wanted.stays(**child) || wanted.entries[**child].fate == Fate::Leaves
        };
        PageChange {
            kind,
            node,
            to: (arrives && parent != EntryId::TOP).then(|| self.number(parent)),
            title: Some(title).filter(|title| {
                matches!(kind, OperationKind::Retitle | OperationKind::Add | OperationKind::PutBack)
                    && *title != self.nodes[node].title
            }),
            since,
            order: sorted.filter(is_listed).map(|child| self.number(*child)).collect(),
            sort_by: if kind == OperationKind::Sort { wanted.sorted_by(entry) } else { None },
            loses_tags: kind == OperationKind::Readdress && wanted.loses_tags(entry),
            needs: wanted.survivors.get(&entry).cloned(),
            along: kind == OperationKind::Drop && wanted.goes_along(entry),
            folder: if is_seen_in(parent) {
                wanted.seen_folder_of(entry)
            } else {
                wanted.folder_of(entry).cloned()
            },
        }
    }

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

    /// Its place in `nodes`. The folders that it was seen in come before it.
    fn number(&mut self, entry: EntryId) -> usize {
        if let Some(number) = self.numbers.get(&entry) {
            return *number;
        }
        let seen = self.wanted.seen.get(entry);
        let parent = seen
            .map(|seen| seen.parent)
            .filter(|parent| *parent != EntryId::TOP)
            .map(|parent| self.number(parent));
        let content = seen.map_or(&self.wanted.entries[entry].content, |seen| &seen.content);
        let folder = content.as_folder();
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
            id: seen.and_then(|_| self.id(content)),
            added: seen.and(content.added_at()).map(|at| at.0),
            absent: seen.is_none(),
            parent,
            index: self.indexes.get(entry.index()).copied().unwrap_or(0),
            role: folder.and_then(|folder| folder.role),
            account: folder.is_some_and(|folder| folder.in_account),
            after: None,
            first: false,
            leaves: self.wanted.entries[entry].fate == Fate::Leaves,
            held: matches!(holding_status, Some(HoldingStatus::Held | HoldingStatus::Foreign)),
            mirror: holding_status == Some(HoldingStatus::Stray)
                && self.wanted.entries[entry].fate == Fate::Held,
        });
        self.numbers.insert(entry, self.nodes.len() - 1);
        self.nodes.len() - 1
    }

    /// To an extension, Firefox's ids are its guids.
    fn id(&self, content: &Node) -> Option<Text> {
        match self.wanted.family() {
            Family::Firefox => content.guid().cloned(),
            _ => content.browser_id().map(|number| number.to_string().into()),
        }
    }
}
