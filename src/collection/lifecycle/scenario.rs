//! A small world for tests, which read like the story that they tell.

use std::sync::Arc;

use super::decide::{self, Action, Applied, Call};
use super::drip::{DripOrder, drip, pull};
use super::event_undo::{Filter, UndoTarget, undo_event};
use super::expiry::expire;
use super::intake::{Report, intake};
use super::{BatchId, Item, Layer, Move, Policy, Refusal, State};
use crate::model::random::Random;
use crate::model::text::lasting_hash;
use crate::model::{
    DAY_MS, Folder, HOUR_MS, Link, Node, Now, Reading, Scan, Source, SourceId, SourceKind,
    Timestamp, Tree,
};

pub const POLICY: Policy =
    Policy { pending_ms: DAY_MS, watching_ms: 30 * DAY_MS, drip_per_day: 3, fresh_ms: 14 * DAY_MS };
/// Monday 2026-01-05, 09:00 UTC.
const START: Timestamp = Timestamp(1_767_603_600_000);

pub struct Scenario {
    pub state: State,
    pub at: Timestamp,
}

pub fn url(name: &str) -> String {
    format!("https://{name}.example/")
}

pub fn link(name: &str) -> Node {
    Node::from(Link { url: url(name).into(), title: name.into(), ..Link::default() })
}

pub fn dated(name: &str, day: i64) -> Node {
    let added_at = Some(Timestamp(day * DAY_MS));
    Node::from(Link { url: url(name).into(), title: name.into(), added_at, ..Link::default() })
}

pub fn folder(title: &str, children: impl Into<Vec<Node>>) -> Node {
    Folder::named(title, children.into()).into()
}

/// The tree that a text such as `a Work[w1 w2] b` describes, with the ids and dates that a browser gives.
///
/// Both follow from the word, so `a` is the same bookmark wherever it stands in a later text. `a#2` is
/// another copy of `a`, and `a=Title` is `a` under another title. The same goes for folders.
pub fn tree(text: &str) -> Vec<Node> {
    let spaced = text.replace('[', "[ ").replace(']', " ] ");
    let mut open = vec![Folder::default()];
    for word in spaced.split_whitespace() {
        let spelling = word.trim_end_matches('[');
        let (id, title) = spelling.split_once('=').unwrap_or((spelling, spelling));
        let [name, title] = [id, title].map(|it| it.split('#').next().unwrap());
        let guid = Some(id.into());
        let added_at =
            Some(Timestamp(1_500_000_000_000 + (lasting_hash(id) % 1_000_000) as i64 * 1000));
        let node = match word {
            "]" => open.pop().unwrap().into(),
            _ if word.ends_with('[') => {
                open.push(Folder { guid, added_at, ..Folder::named(title, Vec::new()) });
                continue;
            }
            _ => Link {
                url: url(name).into(),
                title: title.into(),
                guid,
                added_at,
                ..Link::default()
            }
            .into(),
        };
        open.last_mut().unwrap().children.push(node);
    }
    open.remove(0).children
}

/// The titles of a tree, written as `tree` reads them.
pub fn shape(nodes: &[Node]) -> String {
    let word = |node: &Node| match node {
        Node::Folder(folder) => format!("{}[{}]", folder.title, shape(&folder.children)),
        other => other.title().to_string(),
    };
    nodes.iter().map(word).collect::<Vec<_>>().join(" ")
}

pub fn scan(id: &str, roots: impl Into<Vec<Node>>) -> Scan {
    let kind =
        if id.starts_with("file:") { SourceKind::Export } else { SourceKind::ChromiumProfile };
    let source = Source {
        id: SourceId(id.into()),
        browser: "",
        name: id.into(),
        path: id.into(),
        kind,
        is_one_off: false,
    };
    Scan { source, outcome: Ok(Arc::new(Reading::new(Tree::of(roots.into()), Vec::new()))) }
}

impl Scenario {
    pub fn with(roots: impl Into<Vec<Node>>) -> Scenario {
        let mut scenario = Scenario { state: State::default(), at: START };
        scenario.intake(&[scan("chrome", roots)]);
        scenario
    }

    pub fn with_pending(name: &str) -> Scenario {
        let mut scenario = Scenario::with([link(name)]);
        scenario.drip();
        scenario
    }

    pub fn now(&self) -> Now {
        Now {
            at: self.at,
            date: self.at.utc().date_naive(),
            day_start: Timestamp(self.at.0 - self.at.0.rem_euclid(DAY_MS)),
        }
    }

    pub fn item(&self, name: &str) -> &Item {
        self.state.item(self.state.find_url(&url(name)).unwrap())
    }

    pub fn intake(&mut self, scans: &[Scan]) -> Report {
        intake(&mut self.state, scans, self.at, |_| ())
    }

    pub fn wait(&mut self, ms: i64) -> Vec<Move> {
        self.at = self.at.plus(ms);
        expire(&mut self.state, &POLICY, self.at)
    }

    /// The titles released.
    pub fn drip(&mut self) -> Vec<String> {
        let now = self.now();
        let moves = drip(&mut self.state, &POLICY, now);
        moves.iter().map(|moved| self.state.item(moved.item).title.to_string()).collect()
    }

    /// Each call is a revision of its own, as it is behind the store.
    pub fn call(&mut self, note: Option<&str>) -> Call {
        self.state.header.revision += 1;
        Call {
            until: None,
            tool: "test",
            at: self.at,
            claim: None,
            auto_decide: false,
            note: note.map(Into::into),
        }
    }

    pub fn decide(&mut self, name: &str, action: Action, note: Option<&str>) -> Applied {
        let (call, id) = (self.call(note), self.item(name).id.0.to_string());
        decide::decide(&mut self.state, &call, &[id], action)
    }

    pub fn restore(&mut self, name: &str) -> Applied {
        let (call, id) = (self.call(None), self.item(name).id.0.to_string());
        decide::restore(&mut self.state, &call, &[id])
    }

    /// Of events alone.
    pub fn undo(&mut self, target: UndoTarget, force: bool) -> Applied {
        let call = self.call(Some("changed my mind"));
        let events = target.events(&self.state, force);
        let take_back = |event: Option<(usize, usize)>| {
            let (position, index) = event.ok_or(Refusal::NOT_FOUND)?;
            match target.objection(self.state.item(position), index, force) {
                Some(why) => Err(Refusal::of(position, why)),
                None => Ok(undo_event(&mut self.state, &call, (position, index))),
            }
        };
        let outcomes: Vec<_> = events.into_iter().map(take_back).collect();
        Applied { batch: call.close(&mut self.state, outcomes.iter().flatten().count()), outcomes }
    }

    pub fn undo_event(&mut self, name: &str, index: usize, force: bool) -> Applied {
        self.undo(UndoTarget::Events(vec![self.item(name).event_id(index)]), force)
    }

    /// One random call or jump of the clock, and what it moved, with the kind of each move.
    pub fn step(&mut self, random: &mut Random) -> (MoveKind, Vec<Move>) {
        let position = random.below(self.state.items().len());
        let item = self.state.item(position).clone();
        let (ids, action) = ([item.id.0.to_string()], random.pick(Action::ALL));
        let call = self.call(random.pick(&[None, None, Some("one"), Some("two")]));
        let (now, force) = (self.now(), random.chance(30));
        let done = |applied: Applied| applied.outcomes.into_iter().flatten().collect();
        match random.below(10) {
            0 => (
                MoveKind::Expiry,
                self.wait(random.pick(&[HOUR_MS, 13 * HOUR_MS, DAY_MS + 1, 31 * DAY_MS])),
            ),
            1 => (MoveKind::Drip, drip(&mut self.state, &POLICY, now)),
            2 => (MoveKind::Other, pull(&mut self.state, 2, random.pick(DripOrder::ALL), now.at)),
            3 | 4 => (
                MoveKind::Decision(action),
                done(decide::decide(&mut self.state, &call, &ids, action)),
            ),
            5 => {
                let mut items = vec![0, position];
                items.dedup();
                (
                    MoveKind::Decision(action),
                    done(decide::decide_all(&mut self.state, &call, &items, action)),
                )
            }
            6 => (MoveKind::Other, done(decide::restore(&mut self.state, &call, &ids))),
            7 => {
                let index = item.latest_index().saturating_sub(random.below(3));
                (
                    MoveKind::Undo,
                    done(self.undo(UndoTarget::Events(vec![item.event_id(index)]), force)),
                )
            }
            8 => {
                let batch = self.state.header.batches.iter().nth_back(random.below(3));
                let id = batch.map_or(BatchId("none".into()), |batch| batch.batch_id.clone());
                (MoveKind::Undo, done(self.undo(UndoTarget::Batch(id), force)))
            }
            _ => {
                let filter = Filter {
                    since_ms: Some(now.at.0),
                    by: Some("mcp-client".into()),
                    ..Filter::default()
                };
                (MoveKind::Undo, done(self.undo(UndoTarget::Filter(filter), force)))
            }
        }
    }

    pub fn layer(&self, name: &str) -> Layer {
        self.item(name).layer
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum MoveKind {
    Expiry,
    Drip,
    Decision(Action),
    Undo,
    Other,
}

/// A tree of up to some 40 links among 12 URLs, with separators and empty folders.
pub fn random_nodes(random: &mut Random, depth: usize) -> Vec<Node> {
    let node = |random: &mut Random| match random.below(10) {
        0 => Node::Separator(Default::default()),
        1..=3 if depth < 3 => {
            folder(random.pick(&["A", "B", "C/D", ""]), random_nodes(random, depth + 1))
        }
        4 => link(&format!("n{}", random.below(12))),
        _ => dated(&format!("n{}", random.below(12)), 1 + random.below(5) as i64),
    };
    let first = (depth == 0).then(|| link("n0"));
    first.into_iter().chain((0..random.below(7)).map(|_| node(random))).collect()
}
