//! The promise above all others, tried against a person who does anything in any order.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::View;
use super::conditions::Where;
use super::evidence::Evidence;
use super::selection::Selection;
use super::sweep::Sweep;
use crate::catalog::Catalog;
use crate::lifecycle::BatchId;
use crate::lifecycle::changes::Ground;
use crate::lifecycle::decide::{Action, decide_all};
use crate::lifecycle::scenario::{Scenario, scan};
use crate::lifecycle::undo::Target;
use crate::model::outline::{HOLDING_FOLDER, Outline};
use crate::model::random::Random;
use crate::model::{Bookmark, Folder, Link, Node, Role, Scan, Timestamp};
use crate::plan::{Kind, cover, observe, offer, plan};

const PROFILES: [&str; 2] = ["chrome", "edge"];
const FOLDERS: [&str; 6] = ["Bar", "Bar/A", "Bar/A/B", "Other", "Other/A", "Other/C"];

/// The test's own picture of one copy. Its date is unique, and so names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Entry {
    date: i64,
    url: String,
    folder: String,
    title: String,
}

impl Entry {
    fn of(bookmark: &Bookmark) -> Entry {
        Entry {
            date: bookmark.link.added_at.unwrap().0,
            url: bookmark.link.url.to_string(),
            folder: bookmark.folder.as_deref().unwrap().into(),
            title: bookmark.link.title.to_string(),
        }
    }
}

struct Person {
    random: Random,
    story: Scenario,
    browsers: [Vec<Entry>; 2],
    /// An import gives every link a new guid.
    imports: [usize; 2],
    last_date: i64,
    /// Each copy as the person last left it by hand.
    own_doing: HashMap<i64, (usize, Entry)>,
    /// What each batch was made about.
    batches: Vec<(BatchId, HashSet<Entry>)>,
    removals: usize,
    put_backs: usize,
}

fn nodes(entries: &[&Entry], depth: usize, import: usize) -> Vec<Node> {
    let name = |entry: &Entry| entry.folder.split('/').nth(depth).map(String::from);
    let mut sorted = entries.to_vec();
    sorted.sort_by_key(|entry| name(entry));
    let mut nodes = Vec::new();
    for run in sorted.chunk_by(|a, b| name(a) == name(b)) {
        match name(run[0]) {
            Some(title) => {
                let role = (depth == 0).then_some(if title == "Bar" {
                    Role::Toolbar
                } else {
                    Role::Other
                });
                nodes.push(
                    Folder { role, ..Folder::named(&title, self::nodes(run, depth + 1, import)) }
                        .into(),
                );
            }
            None => nodes.extend(run.iter().map(|entry| {
                Node::from(Link {
                    url: entry.url.as_str().into(),
                    title: entry.title.as_str().into(),
                    added_at: Some(Timestamp(entry.date)),
                    guid: Some(format!("{import}-{}", entry.date).into()),
                    ..Link::default()
                })
            })),
        }
    }
    nodes
}

impl Person {
    fn new(seed: u64) -> Person {
        let mut person = Person {
            random: Random(seed),
            story: Scenario::with([]),
            browsers: Default::default(),
            imports: [0; 2],
            last_date: 0,
            own_doing: HashMap::new(),
            batches: Vec::new(),
            removals: 0,
            put_backs: 0,
        };
        (0..24).for_each(|number| person.save_a_link(number % 2));
        person.intake();
        person
    }

    fn scans(&self) -> Vec<Scan> {
        let tree =
            |at: usize| nodes(&self.browsers[at].iter().collect::<Vec<_>>(), 0, self.imports[at]);
        PROFILES.iter().zip(0..).map(|(id, at)| scan(id, tree(at))).collect()
    }

    /// As every tool does first.
    fn look(&mut self) -> Vec<Scan> {
        let scans = self.scans();
        observe::record_all(&mut self.story.state, &scans);
        scans
    }

    fn intake(&mut self) {
        let scans = self.look();
        self.story.intake(&scans);
    }

    fn some_url(&mut self) -> String {
        let page = self.random.below(7);
        format!(
            "{}://p{page}.example/{}",
            self.random.pick(&["https", "https", "http"]),
            self.random.pick(&["", "", "?utm_id=1"])
        )
    }

    fn save_a_link(&mut self, profile: usize) {
        self.last_date += 1000;
        let entry = Entry {
            date: self.last_date,
            url: self.some_url(),
            folder: self.random.pick(&FOLDERS).into(),
            title: "Saved".into(),
        };
        self.own_doing.insert(entry.date, (profile, entry.clone()));
        self.browsers[profile].push(entry);
    }

    fn edit_by_hand(&mut self, profile: usize) {
        let at = self.random.below(self.browsers[profile].len());
        let Some(before) = self.browsers[profile].get(at).cloned() else { return };
        let is_held = before.folder.contains(HOLDING_FOLDER);
        let mut entry = before.clone();
        match self.random.below(4) {
            0 => {
                self.browsers[profile].remove(at);
                // Emptying the holding folder gives up nothing: undo then works from the record.
                if !is_held {
                    self.own_doing.remove(&entry.date);
                }
                return;
            }
            _ if is_held => return,
            1 => entry.folder = self.random.pick(&FOLDERS).into(),
            2 => entry.title += " again",
            _ => entry.url = self.some_url(),
        }
        if entry != before {
            self.own_doing.insert(entry.date, (profile, entry.clone()));
            self.browsers[profile][at] = entry;
        }
    }

    fn some_selection(&mut self) -> Selection {
        let item = self.story.state.item(self.random.below(self.story.state.items().len()));
        let conditions = match self.random.below(5) {
            0 => Where { duplicates: Some(true), ..Where::default() },
            1 => Where { source: Some(self.random.pick(&PROFILES).into()), ..Where::default() },
            2 => Where { folder: Some(self.random.pick(&FOLDERS).into()), ..Where::default() },
            _ => Where { ids: Some(vec![item.id.0.to_string()]), ..Where::default() },
        };
        Selection::new(conditions).unwrap()
    }

    fn sweep(&mut self) {
        let selection = self.some_selection();
        let action = self.random.pick(&[Action::Drop, Action::Drop, Action::Drop, Action::Keep]);
        let scans = self.look();
        let call = self.story.call(None);
        let state = &mut self.story.state;
        let view =
            View { state, catalog: &Catalog::new(state, &scans), evidence: &Evidence::default() };
        let items = Sweep::new(&view, &selection, action, false).items;
        let applied = decide_all(state, &call, &items, action);
        let ground =
            if selection.conditions.duplicates.is_some() { Ground::NearCopy } else { Ground::Page };
        cover::cover_drops(state, &scans, &applied.outcomes, ground, call.at);
        let is_dropped = |entry: &&Entry| {
            action == Action::Drop && items.iter().any(|at| *state.item(*at).url == entry.url)
        };
        let about = self.browsers.iter().flatten().filter(is_dropped).cloned().collect();
        self.batches.extend(applied.batch.map(|batch| (batch, about)));
    }

    fn undo(&mut self, at: usize) {
        if at < self.batches.len() {
            self.look();
            let (batch, _) = self.batches.remove(at);
            let outcomes = self.story.undo(Target::Batch(batch.0.to_string()), false).outcomes;
            assert!(outcomes.iter().all(Result::is_ok));
        }
    }

    /// Exports, checks the plan, and perhaps carries it out, by the page or by the file.
    fn export(&mut self, profile: usize, applies: bool) {
        let Scan { source, outcome } = self.look().swap_remove(profile);
        let reading: Arc<_> = outcome.unwrap();
        offer::prepare(&mut self.story.state, &source, &reading, false);
        offer::record(&mut self.story.state, &source.id);
        let plan = plan(&self.story.state, &source.id, &reading);

        let removed: Vec<_> = plan
            .of_kind(Kind::Drop)
            .map(|change| Entry::of(change.from.as_ref().unwrap()))
            .collect();
        for entry in &removed {
            assert!(
                self.batches.iter().any(|(_, about)| about.contains(entry)),
                "nobody decided about {entry:?}"
            );
        }
        let clean = Outline::of(&plan.clean);
        let dates = |lists: [&[Bookmark]; 2]| {
            lists.concat().iter().map(|own| Entry::of(own).date).collect::<Vec<_>>()
        };
        let mut placed = dates([&clean.bookmarks, &clean.held]);
        placed.extend(removed.iter().map(|entry| entry.date));
        let mut given = dates([&reading.outline.bookmarks, &reading.outline.held]);
        let remade = plan.of_kind(Kind::PutBack).filter(|change| change.from.is_none());
        given.extend(remade.map(|change| change.link.added_at.unwrap().0));
        placed.sort_unstable();
        given.sort_unstable();
        assert_eq!(placed, given, "every link is placed or accounted for");
        if !applies {
            return;
        }
        self.removals += removed.len();
        self.put_backs += plan.of_kind(Kind::PutBack).count();
        self.browsers[profile] = clean.bookmarks.iter().chain(&clean.held).map(Entry::of).collect();
        if self.random.chance(30) {
            self.imports[profile] += 1;
        } else {
            let held = |entry: Entry| Entry {
                folder: format!("Other/{HOLDING_FOLDER}/{}", entry.folder),
                ..entry
            };
            self.browsers[profile].extend(removed.into_iter().map(held));
        }
    }

    fn do_something(&mut self) {
        let profile = self.random.below(2);
        match self.random.below(12) {
            0 => self.save_a_link(profile),
            1..=3 => self.edit_by_hand(profile),
            4 => self.intake(),
            5..=7 => self.sweep(),
            8 => self.undo(self.batches.len().saturating_sub(1)),
            9 => self.export(profile, false),
            _ => self.export(profile, true),
        }
    }
}

#[test]
fn only_decided_copies_leave_and_undoing_everything_brings_each_back() {
    let (mut removals, mut put_backs) = (0, 0);
    for seed in 0..200 {
        println!("seed {seed}");
        let mut person = Person::new(seed);
        (0..40).for_each(|_| person.do_something());
        while !person.batches.is_empty() {
            person.undo(person.batches.len() - 1);
        }
        (0..2).for_each(|profile| person.export(profile, true));
        for (profile, entry) in person.own_doing.values() {
            let is_back = |own: &Entry| own.url == entry.url && own.folder == entry.folder;
            assert!(person.browsers[*profile].iter().any(is_back), "{entry:?} is not back");
        }
        removals += person.removals;
        put_backs += person.put_backs;
    }
    assert!(
        removals > 500 && put_backs > 500,
        "only {removals} removals and {put_backs} put-backs"
    );
}
