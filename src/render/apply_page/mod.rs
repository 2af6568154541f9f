//! The apply page: an unpacked extension, and the plan that it reads. plan.js describes the
//! same fields from the other side.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::model::outline::{FolderEntry, HOLDING_FOLDER, Outline, Twin};
use crate::model::tree::Family;
use crate::model::{FolderPath, Link, Reading, Role, Source, SourceId, Text, Timestamp};
use crate::plan::{Change, Destination, Kind, Plan};

const VERSION: u64 = 1;
const LANDMARKS: usize = 20;
const REMOVE_FOLDER: &str = "remove-folder";

pub const PLAN_FILE: &str = "plan.json";
pub const FILES: &[(&str, &str)] = &[
    ("apply.css", include_str!("apply.css")),
    ("apply.html", include_str!("apply.html")),
    ("background.js", include_str!("background.js")),
    ("engine.js", include_str!("engine.js")),
    ("manifest.json", include_str!("manifest.json")),
    ("page.js", include_str!("page.js")),
    ("plan.js", include_str!("plan.js")),
    ("tree.js", include_str!("tree.js")),
    ("view.js", include_str!("view.js")),
];

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PagePlan {
    version: u64,
    /// The same for every renewal of one export.
    id: String,
    source: SourceName,
    exported_at: Timestamp,
    pub withdrawn: bool,
    holding_folder: String,
    profile: Profile,
    changes: Vec<PageChange>,
}

#[derive(Serialize, Deserialize)]
struct SourceName {
    id: SourceId,
    name: String,
    browser: String,
}

/// What the page knows its profile by.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Profile {
    root_added: Option<i64>,
    has_account: bool,
    landmarks: Vec<Landmark>,
}

#[derive(Serialize, Deserialize)]
struct Landmark {
    id: Option<Text>,
    url: Text,
    added: Option<i64>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageChange {
    kind: Text,
    url: Text,
    title: Text,
    id: Option<Text>,
    added: Option<i64>,
    from: Option<Place>,
    to: Option<Place>,
    index: Option<usize>,
    new_title: Option<Text>,
    needs: Vec<Text>,
    stay: usize,
}

#[derive(Serialize, Deserialize)]
struct Place {
    root: Option<Role>,
    account: bool,
    names: FolderPath,
    twin: Option<PageTwin>,
}

#[derive(Serialize, Deserialize)]
struct PageTwin {
    depth: usize,
    key: Text,
    id: Option<Text>,
}

impl PagePlan {
    /// `clean` is the outline of `plan.clean`, and `revision` that of the state.
    pub fn new(
        source: &Source,
        reading: &Reading,
        plan: &Plan,
        clean: &Outline,
        at: Timestamp,
        revision: u64,
    ) -> PagePlan {
        let writer = Writer::new(reading, clean);
        let mut changes = writer.link_changes(plan);
        changes.extend(
            plan.removed_folders.iter().map(|at| writer.removal(&reading.outline.folders[*at])),
        );
        PagePlan {
            version: VERSION,
            id: format!("{revision}-{at}"),
            source: SourceName {
                id: source.id.clone(),
                name: source.name.clone(),
                browser: source.browser.into(),
            },
            exported_at: at,
            withdrawn: false,
            holding_folder: HOLDING_FOLDER.into(),
            profile: writer.profile(),
            changes,
        }
    }

    pub fn withdraw(&mut self) {
        self.withdrawn = true;
        self.profile = Profile::default();
        self.changes.clear();
    }

    /// Leaves just what is still to do. A folder that an interrupted run emptied is in no later
    /// plan, so its removal is carried over.
    pub fn renew(&mut self, reading: &Reading, left: &Plan) {
        let clean = Outline::of(&left.clean);
        let writer = Writer::new(reading, &clean);
        let existing: std::collections::HashSet<_> =
            reading.outline.folders.iter().map(|entry| writer.folder_id(entry)).collect();
        self.changes
            .retain(|change| &*change.kind == REMOVE_FOLDER && existing.contains(&change.id));
        self.changes.splice(..0, writer.link_changes(left));
        self.profile = writer.profile();
    }
}

struct Writer<'a> {
    reading: &'a Reading,
    clean: &'a Outline,
    folders_by_key: HashMap<&'a str, &'a FolderEntry>,
    /// How many folders each path has once the plan is done.
    folders_left: HashMap<(&'a Option<FolderPath>, bool), usize>,
}

impl<'a> Writer<'a> {
    fn new(reading: &'a Reading, clean: &'a Outline) -> Writer<'a> {
        let folders_by_key =
            reading.outline.folders.iter().map(|entry| (&*entry.key, entry)).collect();
        let mut folders_left = HashMap::new();
        for entry in &clean.folders {
            *folders_left.entry((&entry.path, entry.in_account)).or_default() += 1;
        }
        Writer { reading, clean, folders_by_key, folders_left }
    }

    /// Links that are to stay serve best: the person may have deleted the others.
    fn profile(&self) -> Profile {
        let outline = &self.reading.outline;
        let mut links: Vec<_> =
            self.clean.bookmarks.iter().filter(|own| self.link_id(&own.link).is_some()).collect();
        if links.is_empty() {
            links = outline.bookmarks.iter().chain(&outline.held).collect();
        }
        let spread = links.iter().step_by(links.len().div_ceil(LANDMARKS).max(1));
        let bar = self.reading.tree.root(Role::Toolbar).filter(|bar| !bar.in_account);
        Profile {
            root_added: bar.and_then(|bar| bar.added_at).map(|at| at.0),
            has_account: outline.folders.iter().any(|entry| entry.in_account),
            landmarks: spread
                .map(|own| Landmark {
                    id: self.link_id(&own.link),
                    url: own.link.url.clone(),
                    added: own.link.added_at.map(|at| at.0),
                })
                .collect(),
        }
    }

    fn link_changes(&self, plan: &Plan) -> Vec<PageChange> {
        let mut changes: Vec<_> =
            plan.changes.iter().map(|change| self.link_change(change)).collect();
        // Of several new copies in one folder, each waits only for those before it.
        let mut later: HashMap<_, usize> = HashMap::new();
        for (change, written) in plan.changes.iter().zip(&mut changes).rev() {
            if let (Kind::Add | Kind::PutBack, Some(to)) = (change.kind, &change.to) {
                let count = later.entry((&change.link.url, &to.folder)).or_default();
                written.stay = written.stay.saturating_sub(*count).max(1);
                *count += 1;
            }
        }
        changes.extend(plan.made_folders.iter().map(|to| PageChange {
            kind: "make-folder".into(),
            title: last_name(&to.folder),
            to: self.destination(to),
            ..PageChange::default()
        }));
        changes
    }

    fn link_change(&self, change: &Change) -> PageChange {
        let from = change.from.as_ref().map(|from| &self.reading.outline.folders[from.parent]);
        let counted_in = match (change.kind, &change.to, from) {
            (Kind::Add | Kind::PutBack, Some(to), _) => Some((&to.folder, to.in_account)),
            (_, _, from) => from.map(|entry| (&entry.path, entry.in_account)),
        };
        let copies = self
            .clean
            .copies_of(&change.link.url)
            .map(|at| &self.clean.folders[self.clean.bookmarks[at].parent]);
        PageChange {
            kind: change.kind.name().into(),
            url: change.link.url.clone(),
            title: change.link.title.clone(),
            id: self.link_id(&change.link),
            added: change.link.added_at.map(|at| at.0),
            from: from.and_then(|entry| self.place(&entry.path, entry.in_account, None)),
            to: change.to.as_ref().and_then(|to| self.destination(to)),
            index: change.to.as_ref().and_then(|to| to.index),
            new_title: change.new_title.clone(),
            needs: change.needs.clone(),
            stay: copies
                .filter(|entry| Some((&entry.path, entry.in_account)) == counted_in)
                .count(),
        }
    }

    fn removal(&self, entry: &FolderEntry) -> PageChange {
        PageChange {
            kind: REMOVE_FOLDER.into(),
            title: last_name(&entry.path),
            id: self.folder_id(entry),
            from: self.place(&entry.path, entry.in_account, None),
            stay: self.folders_left.get(&(&entry.path, entry.in_account)).copied().unwrap_or(0),
            ..PageChange::default()
        }
    }

    fn destination(&self, to: &Destination) -> Option<Place> {
        self.place(&to.folder, to.in_account, to.twin.as_ref())
    }

    fn place(
        &self,
        path: &Option<FolderPath>,
        account: bool,
        twin: Option<&Twin>,
    ) -> Option<Place> {
        // A browser has no link outside its top folders, but a damaged database may.
        let names = path.clone().unwrap_or_else(|| FolderPath::split("Other bookmarks"));
        let root = self.reading.tree.role_of(names.names().next()?);
        let twin = twin.map(|Twin { depth, key }| {
            let id = self.folders_by_key.get(&**key).and_then(|entry| self.folder_id(entry));
            PageTwin { depth: *depth, key: key.clone(), id }
        });
        Some(Place { root, account, names, twin })
    }

    fn link_id(&self, link: &Link) -> Option<Text> {
        self.id(link.guid.as_ref(), link.browser_id)
    }

    fn folder_id(&self, entry: &FolderEntry) -> Option<Text> {
        self.id(Some(&entry.key), entry.browser_id)
    }

    /// To an extension, Firefox's ids are its guids.
    fn id(&self, guid: Option<&Text>, number: Option<u64>) -> Option<Text> {
        match self.reading.tree.family {
            Family::Firefox => guid.cloned(),
            _ => number.map(|number| number.to_string().into()),
        }
    }
}

fn last_name(path: &Option<FolderPath>) -> Text {
    path.iter().flat_map(FolderPath::names).last().unwrap_or_default().into()
}
