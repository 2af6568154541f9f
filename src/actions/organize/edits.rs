//! The result of a call: its edits, which can be listed for a preview or committed to the state.
//! Only `Prepared::commit` and `carry_items` write to the state.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::annotation::Annotation;
use super::remembering::RuleChanges;
use crate::collection::catalog::{Catalog, LinkCopy};
use crate::collection::lifecycle::batch::EditStamp;
use crate::collection::lifecycle::changes::Edit;
use crate::collection::lifecycle::decide::{Action, Call, decide_all};
use crate::collection::lifecycle::ledger::Ledger;
use crate::collection::lifecycle::url_change::join;
use crate::collection::lifecycle::{BatchId, ItemIndex, State};
use crate::collection::tree::{Difference, Draft, follow_addresses};
use crate::model::text::Fingerprint;
use crate::model::{FolderPath, SourceId, Text, is_default};

/// All that one call would change, and what it leaves alone.
pub struct Edits<'a> {
    pub(super) stamp: EditStamp,
    /// The drafts that have been started, by the number of their tree in the catalog.
    pub(super) drafts: BTreeMap<u32, Draft<'a>>,
    pub(super) annotations: BTreeMap<ItemIndex, Annotation>,
    pub skipped: EditSkips,
    pub per_change: Vec<PerChange>,
    pub survivors: Vec<Survivor>,
    /// The undecided links that the call also keeps.
    pub kept: BTreeSet<ItemIndex>,
    /// The whole paths of the folders in which links are filed.
    pub filed_in: BTreeSet<FolderPath>,
    pub rules: RuleChanges,
}

/// A copy that stays when its duplicates are removed.
pub struct Survivor {
    pub item: ItemIndex,
    pub copy: LinkCopy,
    /// The folders of the copies that are removed.
    pub replaces: Vec<Option<FolderPath>>,
    /// The better address that it takes over from a near copy.
    pub address: Option<Text>,
    /// The names of what else it takes over, such as "title".
    pub takes: Vec<&'static str>,
    /// Whether it takes over something that the apply page cannot give to a browser, such as tags.
    pub waits: bool,
}

impl Survivor {
    pub fn changes(&self) -> bool {
        self.address.is_some() || !self.takes.is_empty()
    }
}

/// The preview's line about one change.
#[derive(Serialize)]
pub struct PerChange {
    pub count: usize,
    pub what: String,
    /// How many waiting changes a protection holds back, or its end releases.
    #[serde(skip_serializing_if = "is_default")]
    pub waiting: usize,
}

/// Links that a change named and left alone, by cause.
#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EditSkips {
    #[serde(skip_serializing_if = "is_default")]
    pub not_found: usize,
    /// The link is in `ids`, but outside `where` or `fromFolder`.
    #[serde(skip_serializing_if = "is_default")]
    pub not_selected: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub dropped: usize,
    /// The link is waiting to be taken out by `alsoTimedOut`.
    #[serde(skip_serializing_if = "is_default")]
    pub timed_out: usize,
    /// The link was deleted in the browser, or is only in a browser that cannot be read.
    #[serde(skip_serializing_if = "is_default")]
    pub out_of_reach: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub last_copy: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub already_so: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub protected: usize,
    /// In Firefox, its new address would have cost another bookmark its keyword.
    #[serde(skip_serializing_if = "is_default")]
    pub keyword_in_the_way: usize,
    /// The link is on a subdomain of the host that is replaced.
    #[serde(skip_serializing_if = "is_default")]
    pub other_subdomain: usize,
    /// The URL holds the text, but is no web address and would not become one, as with a bookmarklet.
    #[serde(skip_serializing_if = "is_default")]
    pub not_web: usize,
}

/// What is done to one item, or else to one folder or one link that has not been taken in.
pub struct Edited<'a> {
    pub item: Option<ItemIndex>,
    pub differences: Vec<(&'a Draft<'a>, Difference)>,
    pub annotation: Option<&'a Edit>,
    pub is_kept: bool,
}

/// A call's edits, ready for the state.
pub struct Prepared {
    pub count: usize,
    ledgers: Vec<(SourceId, Ledger)>,
    annotations: BTreeMap<ItemIndex, Annotation>,
    kept: Vec<ItemIndex>,
    rules: RuleChanges,
}

impl Edits<'_> {
    /// Lists the edited items in stored order, and then the other entries. Separators are left out.
    pub fn list(&self, state: &State) -> Vec<Edited<'_>> {
        let edited =
            |item| Edited { item, differences: Vec::new(), annotation: None, is_kept: false };
        let (mut items, mut others) = (BTreeMap::new(), Vec::new());
        for draft in self.drafts.values() {
            let differences = draft.differences().into_iter();
            for difference in differences.filter(|it| !draft.is_separator(it.entry)) {
                let link = draft.content(difference.entry).as_link();
                if let Some(at) = link.and_then(|link| state.find_url(&link.url)) {
                    let edited = items.entry(at).or_insert_with(|| edited(Some(at)));
                    edited.differences.push((draft, difference));
                } else {
                    others.push(Edited { differences: vec![(draft, difference)], ..edited(None) });
                }
            }
        }
        for (&at, annotation) in &self.annotations {
            items.entry(at).or_insert_with(|| edited(Some(at))).annotation = Some(&annotation.edit);
        }
        for &at in &self.kept {
            items.entry(at).or_insert_with(|| edited(Some(at))).is_kept = true;
        }
        items.into_values().chain(others).collect()
    }

    /// Each link whose note is replaced, with the old note.
    pub fn replaced_notes(&self) -> Vec<(ItemIndex, &Text)> {
        self.annotations.iter().filter_map(|(at, it)| Some((*at, it.replaced_note()?))).collect()
    }

    /// A fingerprint of what would be done, and to which copies. The confirming call must arrive at
    /// the preview's token, so that nothing is done which the person was not shown.
    pub fn token(&self, all: &[Edited], state: &State) -> String {
        let mut token = Fingerprint::default();
        for edited in all {
            token.add(edited.item.map_or("", |at| &state.item(at).id.0));
            if edited.is_kept {
                token.add("keep");
            }
            if let Some(edit) = edited.annotation {
                edit.add_tags.iter().for_each(|tag| token.add(&format!("+{tag}")));
                edit.remove_tags.iter().for_each(|tag| token.add(&format!("-{tag}")));
                token.add(edit.note.as_deref().unwrap_or_default());
            }
            for (draft, difference) in &edited.differences {
                let Difference { entry, moved_to, title, url, protects, is_removed, .. } =
                    difference;
                token.add(draft.former_folder_of(*entry).map_or("", |path| path));
                token.add(&draft.content(*entry).title());
                if draft.is_folder(*entry) {
                    token.add(&draft.link_count(*entry).to_string());
                }
                let new_folder = moved_to.and_then(|folder| draft.path(folder));
                token.add(new_folder.as_deref().unwrap_or_default());
                token.add(title.as_deref().unwrap_or(if *is_removed { "\0" } else { "" }));
                if let Some(url) = url {
                    token.add(url);
                }
                if let Some(is_on) = protects {
                    token.add(&is_on.to_string());
                }
            }
        }
        for draft in self.drafts.values() {
            for child in draft.reordered().into_iter().flat_map(|folder| draft.children(folder)) {
                token.add(draft.url(child).unwrap_or(&draft.title(child)));
            }
        }
        self.rules.lines.iter().for_each(|line| token.add(line));
        token.finish()
    }

    /// The folders that would be made. A preview lists them, so that a mistyped path is noticed.
    pub fn new_folders(&self) -> Vec<FolderPath> {
        // A link that is also among the saved links follows its bookmark there, which makes no real folder.
        let is_real =
            |draft: &&Draft| !draft.wanted.seen.is_from_records || self.filed_in.is_empty();
        let made = (self.drafts.values().filter(is_real))
            .flat_map(|draft| draft.new_folders().into_iter().filter_map(|id| draft.path(id)));
        made.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The folders that go because the changes take out all that is in them.
    pub fn emptied_folders(&self) -> Vec<FolderPath> {
        let emptied = self.drafts.values().flat_map(|draft| {
            draft.emptied_folders().into_iter().filter_map(|id| draft.wanted.path(id).cloned())
        });
        let holds_a_watched_one =
            |path: &FolderPath| self.rules.watched.iter().any(|it| it.is_within(path));
        emptied
            .filter(|path| !holds_a_watched_one(path))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// Turns the drafts into ledgers. The result no longer borrows the state, so it can be committed.
    pub fn prepare(self, count: usize, state: &State, catalog: &Catalog) -> Prepared {
        let ledger = |(tree, draft): (u32, Draft)| {
            let source = catalog.trees()[tree as usize].source.clone();
            Some((source, draft.into_ledger(&self.stamp, state)?))
        };
        let ledgers = self.drafts.into_iter().filter_map(ledger).collect();
        let (kept, rules) = (self.kept.into_iter().collect(), self.rules);
        Prepared { count, ledgers, annotations: self.annotations, kept, rules }
    }
}

impl Edited<'_> {
    /// Each edited link or folder counts once, but a link that loses three copies counts as three.
    pub fn count(all: &[Edited]) -> usize {
        let removed =
            |edited: &Edited| edited.differences.iter().filter(|(_, it)| it.is_removed).count();
        all.iter().map(|edited| removed(edited).max(1)).sum()
    }
}

impl Prepared {
    /// Stores the edits as one batch, or returns `None` if there was nothing to do. `catalog` must be
    /// the catalog from which the edits were worked out.
    pub fn commit(self, state: &mut State, catalog: &Catalog, call: &Call) -> Option<BatchId> {
        catalog.record_and_revive(state);
        for (source, ledger) in self.ledgers {
            state.set_ledger(&source, ledger);
        }
        for (item, annotation) in self.annotations {
            state.amend(item, |changes| changes.edits.push(annotation.edit));
        }
        // `count` includes the kept links, and keeping them counts them in the batch already.
        let kept_in = decide_all(state, call, &self.kept, Action::Keep).batch;
        let rule_count = self.rules.commit(state, call);
        call.close(state, self.count - self.kept.len() + rule_count).or(kept_in)
    }
}

/// An item's id follows from its URL, so a link with a new address is another item. This carries the
/// record over to that item. Call it after any commit that may have changed an address.
pub fn carry_items(state: &mut State, call: &Call) {
    for (from, to) in follow_addresses(state) {
        join(state, call, from, to);
    }
}
