//! What one call of `organize` would do, and doing it.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use serde::Serialize;

use super::request::Checked;
use crate::collection::catalog::{Catalog, LinkCopy};
use crate::collection::lifecycle::batch::EditStamp;
use crate::collection::lifecycle::changes::{Edit, is_same_tag};
use crate::collection::lifecycle::decide::Call;
use crate::collection::lifecycle::ledger::Ledger;
use crate::collection::lifecycle::url_change::join;
use crate::collection::lifecycle::{BatchId, Item, ItemIndex, State};
use crate::collection::tree::{Difference, Draft, follow_addresses};
use crate::model::text::Fingerprint;
use crate::model::{FolderPath, SourceId, Text, is_default};

pub struct Edits<'a> {
    pub(super) stamp: EditStamp,
    /// By the number of their tree.
    pub(super) drafts: BTreeMap<u32, Draft<'a>>,
    pub(super) annotations: BTreeMap<ItemIndex, Annotation>,
    pub skipped: EditSkips,
    pub per_change: Vec<PerChange>,
    pub survivors: Vec<Survivor>,
}

/// A copy that stays where others go.
pub struct Survivor {
    pub item: ItemIndex,
    pub copy: LinkCopy,
    /// The folders of the others.
    pub replaces: Vec<Option<FolderPath>>,
    pub address: Option<Text>,
    /// What else it takes over from them.
    pub takes: Vec<&'static str>,
    /// The page cannot give some of that to the browser.
    pub waits: bool,
}

impl Survivor {
    pub fn changes(&self) -> bool {
        self.address.is_some() || !self.takes.is_empty()
    }
}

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
    /// In `ids`, but outside `where` or `fromFolder`.
    #[serde(skip_serializing_if = "is_default")]
    pub not_selected: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub dropped: usize,
    /// It waits to be taken out by `alsoTimedOut`.
    #[serde(skip_serializing_if = "is_default")]
    pub timed_out: usize,
    /// Deleted in the browser, or in one that cannot be read.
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
    /// It is on a subdomain of the host that is replaced.
    #[serde(skip_serializing_if = "is_default")]
    pub other_subdomain: usize,
    /// It holds the text, but is no web address and would not become one, as with a bookmarklet.
    #[serde(skip_serializing_if = "is_default")]
    pub not_web: usize,
}

/// One item's tags and note as the changes so far leave them.
pub struct Annotation {
    pub edit: Edit,
    /// In lower case.
    tags: HashSet<String>,
    note_before: Option<Text>,
}

impl Annotation {
    pub fn of(item: &Item, stamp: &EditStamp) -> Annotation {
        let tags = item.tags().iter().map(|tag| tag.to_lowercase()).collect();
        Annotation {
            edit: Edit::blank(stamp.clone()),
            tags,
            note_before: item.edited_note().cloned(),
        }
    }

    /// Whether that changed anything.
    pub fn apply(&mut self, change: &Checked) -> bool {
        let mut is_changed = false;
        for tag in &change.remove_tags {
            if self.tags.remove(&tag.to_lowercase()) {
                self.edit.add_tags.retain(|added| !is_same_tag(added, tag));
                self.edit.remove_tags.push(tag.clone());
                is_changed = true;
            }
        }
        for tag in &change.add_tags {
            if self.tags.insert(tag.to_lowercase()) {
                self.edit.add_tags.push(tag.clone());
                is_changed = true;
            }
        }
        if change.note.is_some()
            && change.note.as_ref() != self.edit.note.as_ref().or(self.note_before.as_ref())
        {
            self.edit.note = change.note.clone();
            is_changed = true;
        }
        is_changed
    }
}

/// What is done to one item, or else to one folder or one link that has not been taken in.
pub struct Edited<'a> {
    pub item: Option<ItemIndex>,
    pub differences: Vec<(&'a Draft<'a>, Difference)>,
    pub annotation: Option<&'a Edit>,
}

/// A call's edits, ready for the state.
pub struct Prepared {
    pub count: usize,
    ledgers: Vec<(SourceId, Ledger)>,
    annotations: Vec<(ItemIndex, Edit)>,
}

impl Edits<'_> {
    /// The items in stored order, and then the rest. Separators go unmentioned.
    pub fn list(&self, state: &State) -> Vec<Edited<'_>> {
        let edited = |item| Edited { item, differences: Vec::new(), annotation: None };
        let (mut items, mut others) = (BTreeMap::new(), Vec::new());
        for draft in self.drafts.values() {
            for difference in
                draft.differences().into_iter().filter(|it| !draft.is_separator(it.entry))
            {
                let link = draft.content(difference.entry).as_link();
                let item = link.and_then(|link| state.find_url(&link.url));
                match item {
                    Some(at) => items
                        .entry(at)
                        .or_insert_with(|| edited(item))
                        .differences
                        .push((draft, difference)),
                    None => others
                        .push(Edited { differences: vec![(draft, difference)], ..edited(None) }),
                }
            }
        }
        for (&at, annotation) in &self.annotations {
            items.entry(at).or_insert_with(|| edited(Some(at))).annotation = Some(&annotation.edit);
        }
        items.into_values().chain(others).collect()
    }

    /// Changes with anything that would be done, and with any copy that it would be done to.
    pub fn token(&self, all: &[Edited], state: &State) -> String {
        let mut token = Fingerprint::default();
        for edited in all {
            token.add(edited.item.map_or("", |at| &state.item(at).id.0));
            if let Some(edit) = edited.annotation {
                edit.add_tags.iter().for_each(|tag| token.add(&format!("+{tag}")));
                edit.remove_tags.iter().for_each(|tag| token.add(&format!("-{tag}")));
                token.add(edit.note.as_deref().unwrap_or_default());
            }
            for (draft, Difference { entry, moved_to, title, url, protects, is_removed, .. }) in
                &edited.differences
            {
                token.add(draft.former_folder_of(*entry).map_or("", |path| path));
                token.add(&draft.content(*entry).title());
                if draft.is_folder(*entry) {
                    token.add(&draft.link_count(*entry).to_string());
                }
                token.add(
                    moved_to.and_then(|folder| draft.path(folder)).as_deref().unwrap_or_default(),
                );
                token.add(title.as_deref().unwrap_or(if *is_removed { "\0" } else { "" }));
                url.iter().for_each(|url| token.add(url));
                protects.iter().for_each(|is_on| token.add(&is_on.to_string()));
            }
        }
        for draft in self.drafts.values() {
            for child in draft.reordered().into_iter().flat_map(|folder| draft.children(folder)) {
                token.add(draft.url(child).unwrap_or(&draft.title(child)));
            }
        }
        token.finish()
    }

    /// So that a slip in a path shows before it makes a folder.
    pub fn new_folders(&self) -> Vec<FolderPath> {
        let made = self
            .drafts
            .values()
            .flat_map(|draft| draft.new_folders().into_iter().filter_map(|id| draft.path(id)));
        let mut paths: Vec<_> = made.collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// The folders that go because the changes take out all that is in them.
    pub fn emptied_folders(&self) -> Vec<FolderPath> {
        let emptied = self.drafts.values().flat_map(|draft| {
            draft.emptied_folders().into_iter().filter_map(|id| draft.wanted.path(id).cloned())
        });
        emptied.collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn prepare(self, count: usize, state: &State, catalog: &Catalog) -> Prepared {
        let ledger = |(tree, draft): (u32, Draft)| {
            Some((
                catalog.trees()[tree as usize].source.clone(),
                draft.into_ledger(&self.stamp, state)?,
            ))
        };
        Prepared {
            count,
            ledgers: self.drafts.into_iter().filter_map(ledger).collect(),
            annotations: self
                .annotations
                .into_iter()
                .map(|(at, annotation)| (at, annotation.edit))
                .collect(),
        }
    }
}

impl Edited<'_> {
    /// Each removed copy counts as one, and otherwise each link and each folder.
    pub fn count(all: &[Edited]) -> usize {
        let removed =
            |edited: &Edited| edited.differences.iter().filter(|(_, it)| it.is_removed).count();
        all.iter().map(|edited| removed(edited).max(1)).sum()
    }
}

impl Prepared {
    /// `None` if there was nothing to do. `catalog` is the one that the edits were planned by.
    pub fn commit(self, state: &mut State, catalog: &Catalog, call: &Call) -> Option<BatchId> {
        catalog.record_and_revive(state);
        for (source, ledger) in self.ledgers {
            state.set_ledger(&source, ledger);
        }
        for (position, edit) in self.annotations {
            state.amend(position, |changes| changes.edits.push(edit));
        }
        call.close(state, self.count)
    }
}

/// After a commit that may have given links other URLs.
pub fn carry_items(state: &mut State, call: &Call) {
    for (from, to) in follow_addresses(state) {
        join(state, call, from, to);
    }
}
