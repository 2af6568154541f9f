//! What each batch did, and what has become of it. All of it is read from the events and the steps,
//! so it is as true of what an earlier release recorded.

pub mod overruled;

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::batch::EditStamp;
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::ledger::{
    Act, Cause, Ledger, NodeId, NodeKind, SlotPosition, Step,
};
use crate::collection::lifecycle::{Batch, BatchId, Item, ItemIndex, Layer, State};
use crate::collection::tree::plan::plan;
use crate::model::address::site;
use crate::model::text::{counted, cut};
use crate::model::tracking::without_tracking;
use crate::model::{Text, named_enum};
use overruled::overruled_by_hand;

const EXAMPLES: usize = 2;
const NAME_LIMIT: usize = 50;
const CLAUSES: usize = 4;

named_enum! {
    /// Of its parts, the one that comes last here speaks for a batch.
    Standing { Undone = "undone", Recorded = "recorded", Applied = "applied", Waiting = "waiting" }
}

#[derive(Default)]
pub struct Account<'a> {
    /// Perhaps with repeats.
    pub items: Vec<ItemIndex>,
    standing: Option<Standing>,
    /// The nodes whose change the person unticked or reversed, each with the number of its tree.
    left_by_you: HashSet<(usize, NodeId)>,
    /// By verb, noun and destination.
    stamps: BTreeMap<(&'static str, &'static str, Option<Cow<'a, str>>), Names<'a>>,
    undoes: Option<&'a BatchId>,
}

/// What one kind of thing was done to.
#[derive(Default)]
struct Names<'a> {
    count: usize,
    first: Vec<&'a Text>,
    /// The folder, while they all share one.
    folder: Option<&'a str>,
}

/// Every batch, newest first. Earlier releases kept a record of only the last five.
pub fn batches(state: &State) -> Vec<Batch> {
    let recorded: HashSet<_> = state.header.batches.iter().map(|batch| &batch.batch_id).collect();
    let mut unrecorded = BTreeMap::new();
    let events =
        state.with_histories(|status| status.has_batches).flat_map(|at| &state.item(at).history);
    for event in events {
        let Some(id) = event.batch().filter(|id| !recorded.contains(id)) else { continue };
        let tool = || if event.undoes().is_some() { "undo" } else { "decide" }.into();
        let blank = || Batch {
            batch_id: id.clone(),
            at: event.at,
            tool: tool(),
            count: 0,
            unknown: Default::default(),
        };
        unrecorded.entry(id).or_insert_with(blank).count += 1;
    }
    let mut all: Vec<_> = unrecorded.into_values().collect();
    all.sort_by_key(|batch| batch.at);
    all.extend(state.header.batches.iter().cloned());
    all.reverse();
    all
}

pub struct Accounts<'a>(HashMap<&'a BatchId, Account<'a>>);

impl<'a> Accounts<'a> {
    pub fn of(state: &'a State, catalog: &'a Catalog) -> Accounts<'a> {
        let mut accounts = Accounts(HashMap::default());
        for position in state.with_histories(|status| status.has_batches || status.has_changes) {
            accounts.add_item(position, state.item(position));
        }
        let trees = catalog.trees().iter().filter(|tree| !tree.wanted.ledger.steps.is_empty());
        for (number, tree) in trees.enumerate() {
            let (wanted, ledger) = (&tree.wanted, &*tree.wanted.ledger);
            let mut is_planned = vec![false; ledger.nodes.len()];
            for change in plan(wanted).iter().filter(|_| !tree.source.is_saved()) {
                wanted.entries[change.entry].node.inspect(|node| is_planned[*node] = true);
            }
            let positions = ledger.positions();
            for step in &ledger.steps {
                accounts.add_step(state, ledger, &positions, step, is_planned[step.node]);
            }
            for (batch, node) in overruled_by_hand(state, ledger) {
                accounts.0.entry(batch).or_default().left_by_you.insert((number, node));
            }
        }
        accounts
    }

    pub fn get(&self, batch: &BatchId) -> Option<&Account<'a>> {
        self.0.get(batch)
    }

    fn note(&mut self, batch: &'a BatchId, standing: Standing) -> &mut Account<'a> {
        let account = self.0.entry(batch).or_default();
        account.standing = account.standing.max(Some(standing));
        account
    }

    fn add_item(&mut self, position: ItemIndex, item: &'a Item) {
        for (index, event) in item.history.iter().enumerate() {
            let Some(batch) = event.batch() else { continue };
            let account = self.note(batch, recorded_if(!item.is_taken_back(index)));
            account.items.push(position);
            account.undoes = event.undoes().and_then(|undone| item.history.get(undone)?.batch());
            let verb = match event.layer {
                _ if item.changes.iter().any(|changes| changes.saves.contains(&index)) => "saved",
                _ if event.undoes().is_some() => "took back",
                Layer::Kept => "kept",
                Layer::Watching => "watched",
                Layer::Lapsed => "dropped",
                Layer::Inbox | Layer::Pending => "queued",
            };
            account.add((verb, "link", None), &item.title, item.folder.as_deref());
        }
        for edit in item.edits() {
            for (batch, undone) in chain(&edit.stamp) {
                let account = self.note(batch, recorded_if(edit.stamp.is_as_left_by(batch)));
                account.items.push(position);
                account.undoes = undone.or(account.undoes);
                let (verb, tag) = match (edit.add_tags.first(), edit.remove_tags.first()) {
                    (None, None) if edit.note.is_none() => continue,
                    (None, None) => ("noted", None),
                    (None, tag) => ("untagged", tag),
                    (tag, _) => ("tagged", tag),
                };
                account.add((verb, "link", tag.map(|tag| Cow::from(&**tag))), &item.title, None);
            }
        }
    }

    fn add_step(
        &mut self,
        state: &'a State,
        ledger: &'a Ledger,
        positions: &[SlotPosition],
        step: &'a Step,
        is_planned: bool,
    ) {
        let node = &ledger.nodes[step.node];
        // An undo waits only if there is something to take out of the browser, or to bring there again.
        let standing = |is_undo: bool| match (is_planned, step.reached) {
            (true, reached) if reached == is_undo || (is_undo && step.stands(state)) => {
                Standing::Waiting
            }
            (_, true) => Standing::Applied,
            _ => Standing::Recorded,
        };
        match (&step.cause, step.stamp()) {
            (Cause::Verdict { item, event, .. }, _) => {
                let Some(item) = state.history_of(&item.0).map(|at| state.item(at)) else { return };
                let mut index = Some(*event);
                while let Some((at, batch)) =
                    index.and_then(|at| Some((at, item.history.get(at)?.batch()?)))
                {
                    if !item.is_taken_back(at) {
                        self.note(batch, standing(at != *event));
                    }
                    index = item.undo_of(at);
                }
            }
            (_, Some(stamp)) if step.has_left_its_batch(state) && !step.reached => {
                stamp.made_by().inspect(|batch| _ = self.note(batch, Standing::Undone));
            }
            (_, Some(stamp)) if node.kind != NodeKind::Separator => {
                let item = node.address().and_then(|url| state.find_url(url));
                let noun = if node.kind == NodeKind::Folder { "folder" } else { "bookmark" };
                let text = |text: &'a Text| Cow::from(&**text);
                let stripped = || without_tracking(node.detail.as_ref()?.first_url.as_ref()?);
                let (verb, object) = match &step.act {
                    Act::Put(_) if node.is_recovered() => ("brought back", None),
                    Act::Put(place) if node.made && *place == node.origin => ("merged in", None),
                    Act::Put(place) if *place == node.origin => ("brought back", None),
                    Act::Put(place) => {
                        ("moved", ledger.nodes[positions[*place].folder].seen_title().map(text))
                    }
                    Act::Title(title) if node.kind == NodeKind::Folder => {
                        ("renamed", Some(text(title)))
                    }
                    Act::Title(title) if title.is_empty() => ("cleared the title of", None),
                    Act::Title(_) => ("retitled", None),
                    Act::Address(url) if stripped().as_deref() == Some(url) => {
                        ("stripped tracking from", None)
                    }
                    Act::Address(url) => ("changed the address of", site(url)),
                    Act::Order(_) => ("sorted", None),
                    Act::Drop(DropReason::TimedOut) => ("took out as timed out", None),
                    Act::Drop(_) => ("removed", None),
                    Act::Protect(_) => ("protected", None),
                    Act::Unprotect => ("stopped protecting", None),
                };
                let name = node
                    .detail
                    .as_ref()
                    .map(|it| if it.title.is_empty() { &it.url } else { &it.title });
                for (batch, undone) in chain(stamp) {
                    let standing = match &step.act {
                        _ if !stamp.is_as_left_by(batch) => Standing::Undone,
                        _ if step.has_left_its_batch(state) => Standing::Applied,
                        Act::Protect(_) | Act::Unprotect => Standing::Recorded,
                        _ => standing(undone.is_some()),
                    };
                    let account = self.note(batch, standing);
                    account.items.extend(item);
                    account.undoes = undone.or(account.undoes);
                    name.inspect(|name| account.add((verb, noun, object.clone()), name, None));
                }
            }
            _ => {}
        }
    }

    /// A line by which a person can recognise the batch.
    pub fn summary(&self, batch: &Batch) -> String {
        let (mut account, mut undos) = (self.get(&batch.batch_id), 0);
        while let Some(undone) =
            account.and_then(|it| self.get(it.undoes?)).filter(|_| undos < self.0.len())
        {
            (account, undos) = (Some(undone), undos + 1);
        }
        let mut stamps: Vec<_> = account.iter().flat_map(|account| &account.stamps).collect();
        stamps.sort_by_key(|(_, names)| std::cmp::Reverse(names.count));
        let mut clauses: Vec<_> =
            stamps.iter().take(CLAUSES).map(|(stamp, names)| names.clause(stamp)).collect();
        clauses.extend((stamps.len() > CLAUSES).then(|| "and more".into()));
        match (clauses.join("; "), undos) {
            (words, _)
                if words.is_empty() && self.standing(&batch.batch_id) == Standing::Undone =>
            {
                "cancelled before it was applied".into()
            }
            (words, _) if words.is_empty() => counted(batch.count, "change"),
            (words, 0) => words,
            _ if undos % 2 == 1 => {
                format!("took back {} of: {}", counted(batch.count, "change"), clauses.join("; "))
            }
            (words, _) => format!("redid {} of: {words}", counted(batch.count, "change")),
        }
    }

    pub fn left_by_you(&self, batch: &BatchId) -> usize {
        self.get(batch).map_or(0, |account| account.left_by_you.len())
    }

    pub fn standing(&self, batch: &BatchId) -> Standing {
        self.get(batch).and_then(|account| account.standing).unwrap_or(Standing::Recorded)
    }
}

fn recorded_if(stands: bool) -> Standing {
    if stands { Standing::Recorded } else { Standing::Undone }
}

/// Each batch that made or flipped it, with the one that it undid.
fn chain(stamp: &EditStamp) -> impl Iterator<Item = (&BatchId, Option<&BatchId>)> {
    stamp.batches().iter().zip([None].into_iter().chain(stamp.batches().iter().map(Some)))
}

impl<'a> Account<'a> {
    fn add(
        &mut self,
        stamp: (&'static str, &'static str, Option<Cow<'a, str>>),
        name: &'a Text,
        folder: Option<&'a str>,
    ) {
        let names =
            self.stamps.entry(stamp).or_insert_with(|| Names { folder, ..Names::default() });
        names.count += 1;
        names.folder = names.folder.filter(|_| names.folder == folder);
        if names.first.len() < EXAMPLES && !names.first.contains(&name) {
            names.first.push(name);
        }
    }
}

impl Names<'_> {
    fn clause(&self, (verb, noun, object): &(&str, &str, Option<Cow<str>>)) -> String {
        let quoted = |name: &str| format!("\"{}\"", cut(name, NAME_LIMIT));
        let names: Vec<_> = self.first.iter().map(|name| quoted(name)).collect();
        let joint = if verb.ends_with("tagged") { "as" } else { "to" };
        let object =
            object.as_ref().map_or(String::new(), |object| format!(" {joint} {}", quoted(object)));
        let folder =
            self.folder.map_or(String::new(), |it| format!(" in {}", cut(it, 2 * NAME_LIMIT)));
        match self.count {
            1 => format!("{verb} the {noun} {}{object}", names.concat()),
            count => format!(
                "{verb} {}{folder}{object}, such as {}",
                counted(count, noun),
                names.join(" and ")
            ),
        }
    }
}
