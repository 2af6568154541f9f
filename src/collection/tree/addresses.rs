//! Links to which a step gives another address.
//!
//! While such a change waits, the browser has the old URL, and afterwards the new one. `Addresses` lets
//! `bind` find the link under either. `follow_addresses` moves the link's item, with its verdict and its
//! history, to the URL that the link is to have.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

use super::replay::replay;
use super::seen::Seen;
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::ledger::{Act, Ledger, NodeId};
use crate::collection::lifecycle::url_change::{UrlChanges, carry};
use crate::collection::lifecycle::{ItemIndex, State};
use crate::model::Text;
use crate::model::address::browser_spellings;
use crate::model::text::lasting_hash;

/// For each such link, every URL that it has had or was to have.
pub struct Addresses(HashMap<NodeId, Vec<Text>>);

/// The hashes of the URL as we have it and as a browser may store it, such as with a slash after the host.
fn spellings(url: &str) -> impl Iterator<Item = u64> {
    std::iter::once(lasting_hash(url)).chain(browser_spellings(url).map(lasting_hash))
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

    /// For each node, the hash of the URL under which `bind` should look for it. Of a node's several URLs,
    /// that is the one at which the reading has a link with the node's id, or else its date, or else its title.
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

/// Moves each item to the URL that its copies are to have. If another item has that URL already, the two
/// are joined. Returns each such pair, as the item that moved and the item that it joined.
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
        // An item stays at its old URL if some copy keeps that URL. A dropped copy counts, because its
        // record must not be lost. A copy that was removed as a duplicate does not.
        let is_wanted = |id: NodeId| {
            intents[id].drop.is_none_or(|drop| drop.is_verdict && drop.reason != DropReason::Repeat)
                && !intents[id].is_unmade
                && !stored.nodes[id].is_deleted()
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
            if !staying.contains(from) {
                url_change.left.push(source.clone());
            }
        }
        ledgers.push((source.clone(), ledger, moved));
    }
    let outcomes: HashMap<_, _> = url_changes.keys().zip(carry(state, &url_changes)).collect();
    for (source, mut ledger, moved) in ledgers {
        // The record was copied to the new URL with its history, so a step's verdict is now found there.
        for step in &mut ledger.steps {
            if let (Some(item), Some(key)) = (step.cause.item_mut(), moved.get(&step.node))
                && let Some(&(to, true)) = outcomes.get(key)
                && *item == state.item(key.0).id
            {
                *item = state.item(to).id.clone();
            }
        }
        state.set_ledger(&source, ledger);
    }
    let joins = url_changes.keys().filter_map(|key| Some((key.0, *outcomes.get(key)?)));
    joins.filter(|(_, (_, is_copied))| !is_copied).map(|(from, (to, _))| (from, to)).collect()
}
