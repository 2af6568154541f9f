//! Links that steps give another URL: knowing them under each, and keeping their items with them.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

use super::replay::replay;
use super::seen::Seen;
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::ledger::{Act, Ledger, NodeId, Presence};
use crate::collection::lifecycle::url_change::{UrlChanges, carry};
use crate::collection::lifecycle::{ItemIndex, State};
use crate::model::Text;
use crate::model::address::browser_spellings;
use crate::model::text::lasting_hash;

/// For each such link, every URL that it has had or was to have.
pub struct Addresses(HashMap<NodeId, Vec<Text>>);

fn spellings(url: &str) -> impl Iterator<Item = u64> {
    let respelt = std::iter::once(url).flat_map(browser_spellings).map(lasting_hash);
    std::iter::once(lasting_hash(url)).chain(respelt)
}

impl Addresses {
    pub fn of(ledger: &Ledger) -> Addresses {
        let mut by_node: HashMap<_, Vec<_>> = HashMap::default();
        for step in &ledger.steps {
            if let (Act::Address(url), Some(detail)) = (&step.act, &ledger.nodes[step.node].detail)
            {
                let first = || detail.first_url.iter().cloned().collect();
                by_node.entry(step.node).or_insert_with(first).push(url.clone());
            }
        }
        Addresses(by_node)
    }

    /// Which of the node's URLs a browser has, by the hash of its spelling.
    pub fn spelt(&self, node: NodeId, hash: u64) -> Option<&Text> {
        self.0.get(&node)?.iter().find(|url| spellings(url).any(|it| it == hash))
    }

    /// For each node, the hash of the URL to look for it under: the one that a link with its id has,
    /// or else one with its date, or its title.
    pub fn likeliest(&self, ledger: &Ledger, seen: &Seen, entry_urls: &[u64]) -> Vec<u64> {
        let mut hashes: Vec<_> = ledger.nodes.iter().map(|node| node.url).collect();
        let links = || seen.ids().map(|id| (entry_urls[id], id));
        let by_id = LazyCell::new(|| -> HashSet<_> {
            links().map(|(url, id)| (url, seen.guid_hash(id))).collect()
        });
        let by_date = LazyCell::new(|| -> HashSet<_> {
            links().map(|(url, id)| (url, seen.second(id))).collect()
        });
        let by_title = LazyCell::new(|| -> HashSet<_> {
            links().map(|(url, id)| (url, seen.entries[id].content.title())).collect()
        });
        for (&id, urls) in &self.0 {
            let node = &ledger.nodes[id];
            let all = || [node.url].into_iter().chain(urls.iter().flat_map(|url| spellings(url)));
            let title = || node.seen_title().cloned().unwrap_or_default();
            hashes[id] = all()
                .find(|url| node.guid.is_some() && by_id.contains(&(*url, node.guid)))
                .or_else(|| {
                    all().find(|url| node.added.is_some() && by_date.contains(&(*url, node.added)))
                })
                .or_else(|| all().find(|url| by_title.contains(&(*url, title()))))
                .or_else(|| all().find(|url| by_date.contains(&(*url, None))))
                .unwrap_or(node.url);
        }
        hashes
    }
}

/// Moves each item to the URL that its copies are to have. Returns those whose URL was another
/// item's, each with that one.
pub fn follow_addresses(state: &mut State) -> Vec<(ItemIndex, ItemIndex)> {
    let (mut url_changes, mut ledgers) = (UrlChanges::new(), Vec::new());
    for (source, stored) in &state.header.ledgers {
        if stored.steps.iter().all(|step| !matches!(step.act, Act::Address(_))) {
            continue;
        }
        let intents = replay(stored, &stored.positions(), state);
        let links = || {
            let urls =
                |id: NodeId| Some((id, stored.nodes[id].address()?, intents[id].url(stored, id)?));
            stored.node_ids().filter_map(urls)
        };
        if links().all(|(_, from, to)| from == to) {
            continue;
        }
        // A dropped copy keeps its item on record. One that gave way to another does not.
        let is_wanted = |id: NodeId| {
            intents[id].drop.is_none_or(|drop| drop.is_verdict && drop.reason != DropReason::Repeat)
                && !intents[id].is_unmade
                && stored.nodes[id].presence != Presence::DeletedByUser
        };
        let staying: HashSet<_> = links()
            .filter(|(id, from, to)| from == to && is_wanted(*id))
            .map(|(.., url)| url)
            .collect();
        let (mut ledger, mut moved) = ((**stored).clone(), HashMap::default());
        for (id, from, to) in links().filter(|(_, from, to)| from != to) {
            ledger.nodes[id].detail.get_or_insert_default().url = to.clone();
            let Some(item) = state.find_url(from) else { continue };
            let url_change = url_changes.entry((item, to.clone())).or_default();
            moved.insert(id, (item, to.clone()));
            url_change.sources.push(source.clone());
            url_change.left.extend((!staying.contains(from)).then(|| source.clone()));
        }
        ledgers.push((source.clone(), ledger, moved));
    }
    let outcomes: HashMap<_, _> = url_changes.keys().zip(carry(state, &url_changes)).collect();
    for (source, mut ledger, moved) in ledgers {
        // A verdict that was undone can be redone, and is then in the copied record.
        for step in &mut ledger.steps {
            if let (Some(item), Some(key)) = (step.cause.item_mut(), moved.get(&step.node))
                && let Some(&(to, true)) =
                    outcomes.get(key).filter(|_| *item == state.item(key.0).id)
            {
                *item = state.item(to).id.clone();
            }
        }
        state.set_ledger(&source, ledger);
    }
    let joins = url_changes.keys().filter_map(|key| Some((key.0, *outcomes.get(key)?)));
    joins.filter(|(_, (_, is_copied))| !is_copied).map(|(from, (to, _))| (from, to)).collect()
}
