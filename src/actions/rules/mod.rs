//! Runs the standing rules on the fresh links that `today` or `intake` has just taken in.
//!
//! The first rule that matches a link acts on it, once. With the rule "file `github.com` in Code and keep it":
//!
//! | A new GitHub link is saved in | The rule |
//! |---|---|
//! | Other bookmarks | moves it to Code, and keeps it |
//! | Work, or on the toolbar | only keeps it, because the person has chosen its place |
//! | a protected folder | leaves it alone |
//!
//! One run is one batch, which waits for Apply and can be undone like any other. A rule never drops a link.

pub mod folders;
pub mod report;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::organize::destination::Destination;
use super::select::evidence::Evidence;
use super::select::near_copies::staying;
use super::select::selection::Selection;
use super::select::view::View;
use crate::collection::catalog::{Catalog, EntryRef, LinkCopy, is_name_of_an_import};
use crate::collection::lifecycle::changes::{Edit, is_same_tag};
use crate::collection::lifecycle::decide::{Action, Call, decide_all};
use crate::collection::lifecycle::rule::Rule;
use crate::collection::lifecycle::{BatchId, ItemIndex, State};
use crate::collection::tree::{Draft, EntryId};
use crate::model::{Role, Timestamp, Zone};
use folders::{
    Obstacle, destination, follow_folders_after_a_run, present_conditions, unwanted_folders,
};

/// More links than this with the very same date were not saved one by one.
const MOST_AT_ONCE: usize = 10;

/// What the rules did in one call.
#[derive(Default)]
pub struct RuleRun {
    pub batch: Option<BatchId>,
    /// For each rule, by its index, the links that it acted on.
    pub acted_on: BTreeMap<usize, Vec<ItemIndex>>,
    /// The rules that matched a link and could not act, each with the reason.
    pub hindered: BTreeMap<usize, Obstacle>,
}

/// Links saved before `fresh_since` are not fresh.
pub fn run_rules(
    state: &mut State,
    catalog_of: &mut dyn FnMut(&State) -> Rc<Catalog>,
    now: Timestamp,
    fresh_since: Timestamp,
) -> RuleRun {
    let mut links = state.take_links_for_rules();
    links.retain(|at| !state.status(*at).is_protected);
    if links.is_empty() {
        return RuleRun::default();
    }
    // Nobody confirms a run, so it claims no actor. The rule was confirmed when it was made.
    let call =
        Call { tool: "rule", at: now, claim: None, auto_decide: false, note: None, until: None };
    let catalog = catalog_of(state);
    leave_out_imports(&catalog, &mut links);
    let view = View { state, catalog: &catalog, evidence: &Evidence::default() };
    let mut runner = Runner {
        view,
        call: &call,
        fresh_since,
        drafts: BTreeMap::new(),
        edits: Vec::new(),
        kept: Vec::new(),
        run: RuleRun::default(),
    };
    for (index, rule) in state.standing_rules() {
        runner.offer(index, rule, &mut links);
    }
    let Runner { drafts, edits, kept, mut run, .. } = runner;
    let stamp = call.stamp(state);
    let ledger = |(tree, draft): (u32, Draft)| {
        Some((&catalog.trees()[tree as usize].source, draft.into_ledger(&stamp, state)?))
    };
    let ledgers: Vec<_> = drafts.into_iter().filter_map(ledger).collect();
    if run.acted_on.is_empty() {
        return run;
    }

    catalog.record(state);
    ledgers.into_iter().for_each(|(source, ledger)| state.set_ledger(source, ledger));
    for (position, edit) in edits {
        state.amend(position, |changes| changes.edits.push(edit));
    }
    // Keeping counts its links in the batch already.
    decide_all(state, &call, &kept, Action::Keep);
    call.close(state, run.acted_on.values().map(Vec::len).sum::<usize>() - kept.len());
    let batch = call.batch_id(state);
    for (index, links) in &run.acted_on {
        let ids: Vec<_> =
            links.iter().map(|at| (state.item(*at).id.clone(), batch.clone())).collect();
        state.rules_mut()[*index].acted_on.extend(ids);
    }
    // This run may have made a rule's folder, or brought back one that had gone.
    let had_gone = unwanted_folders(&catalog);
    drop(catalog);
    let rules = Vec::from_iter(run.acted_on.keys().copied());
    follow_folders_after_a_run(state, &catalog_of(state), &rules, &had_gone);
    run.batch = Some(batch);
    run
}

/// An import or a sync gives the links that had no date either none, or all the same one. Only in a
/// browser that dates nothing, as Safari, can a link without a date be a new save.
fn leave_out_imports(catalog: &Catalog, links: &mut Vec<ItemIndex>) {
    let second = |at: &ItemIndex| {
        let dates = staying(catalog, *at).filter_map(|copy| catalog.link(copy)?.added_at);
        dates.max().map(|date| date.0.div_euclid(1000))
    };
    let is_in_a_dating_browser = |at: &ItemIndex| {
        let mut trees =
            staying(catalog, *at).filter_map(|copy| Some(catalog.tree_at(copy.entry_ref?)));
        trees.any(|tree| tree.wanted.seen.ids().any(|id| tree.wanted.seen.second(id).is_some()))
    };
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    links.iter().for_each(|at| *counts.entry(second(at)).or_default() += 1);
    links.retain(|at| {
        counts[&second(at)] <= MOST_AT_ONCE && (second(at).is_some() || !is_in_a_dating_browser(at))
    });
}

/// Works out what the rules do. It never changes the state.
struct Runner<'a> {
    view: View<'a>,
    call: &'a Call,
    fresh_since: Timestamp,
    /// By the number of their tree in the catalog.
    drafts: BTreeMap<u32, Draft<'a>>,
    edits: Vec<(ItemIndex, Edit)>,
    kept: Vec<ItemIndex>,
    run: RuleRun,
}

impl<'a> Runner<'a> {
    /// Lets the rule act on those of `links` that it matches, and takes them out of the list.
    fn offer(&mut self, index: usize, rule: &Rule, links: &mut Vec<ItemIndex>) {
        // A rule has no condition on dates, so the time zone does not matter.
        let conditions = present_conditions(rule, self.view.catalog);
        let Some(selection) = conditions.and_then(|it| Selection::new(it, Zone::UTC).ok()) else {
            return;
        };
        let mut matched: Vec<ItemIndex> = Vec::new();
        for position in selection.narrow(&self.view, links.clone()) {
            let mut copies = self.latest_saves(position);
            copies.retain(|copy| selection.selects(copy));
            if copies.is_empty() {
                continue;
            }
            matched.push(position);
            match self.act(rule, &selection, position, &copies) {
                Ok(true) => self.run.acted_on.entry(index).or_default().push(position),
                Ok(false) => {}
                Err(obstacle) => _ = self.run.hindered.insert(index, obstacle),
            }
        }
        links.retain(|position| matched.binary_search(position).is_err());
    }

    /// If the person saves a page a second time, only that copy is new. The rules have seen the first.
    fn latest_saves(&self, position: ItemIndex) -> Vec<&'a LinkCopy> {
        let catalog = self.view.catalog;
        let date = |copy: &LinkCopy| catalog.link(copy).and_then(|link| link.added_at);
        let mut copies: Vec<_> =
            staying(catalog, position).filter(|copy| self.is_newly_saved(copy)).collect();
        let latest = copies.iter().map(|copy| date(copy)).max();
        copies.retain(|copy| Some(date(copy)) == latest);
        copies
    }

    /// Whether the person has just saved this copy. A fresh link may have older copies too. And an
    /// import gives today's date to each link that has none, but puts it in a new folder such as `Imported`.
    fn is_newly_saved(&self, copy: &LinkCopy) -> bool {
        let Some(at) = copy.entry_ref else { return false };
        let tree = self.view.catalog.tree_at(at);
        if !tree.source.is_profile() || !tree.is_reliable || !tree.wanted.is_in_reading(at.entry) {
            return false;
        }
        let seen = &tree.wanted.seen;
        let is_recent = |id: EntryId| {
            seen.entries[id].content.added_at().is_none_or(|at| at >= self.fresh_since)
        };
        let is_a_new_import =
            |id: EntryId| is_recent(id) && is_name_of_an_import(&seen.entries[id].content.title());
        is_recent(at.entry) && !seen.lineage(at.entry).skip(1).any(is_a_new_import)
    }

    /// Returns whether that changed anything.
    fn act(
        &mut self,
        rule: &Rule,
        selection: &Selection,
        position: ItemIndex,
        copies: &[&LinkCopy],
    ) -> Result<bool, Obstacle> {
        let View { state, catalog, .. } = self.view;
        // A rule that has lost its folder does nothing at all, so look for obstacles first.
        let mut movable = Vec::new();
        for (copy, at) in copies.iter().filter_map(|copy| Some((copy, copy.entry_ref?))) {
            let wanted = &catalog.tree_at(at).wanted;
            let is_loose = matches!(
                wanted.role(wanted.entries[at.entry].parent),
                Some(Role::Other | Role::Mobile)
            );
            let may_move =
                is_loose || copy.folder.as_ref().is_some_and(|it| selection.names_exactly(it));
            if self.destination_of(rule, at)?.is_some() && may_move {
                movable.push(at);
            }
        }
        let mut has_acted = rule.keep;
        for at in movable {
            let Some(destination) = self.destination_of(rule, at)? else { continue };
            let draft = self.draft(at.tree);
            let folder = destination.make(draft);
            has_acted |= draft.parent(at.entry) != folder;
            draft.move_to(at.entry, folder);
        }
        let (mut edit, tags) = (Edit::blank(self.call.stamp(state)), state.item(position).tags());
        edit.add_tags.extend(
            rule.add_tags.iter().filter(|new| !tags.iter().any(|it| is_same_tag(it, new))).cloned(),
        );
        if edit.annotates() {
            self.edits.push((position, edit));
            has_acted = true;
        }
        if rule.keep {
            self.kept.push(position);
        }
        Ok(has_acted)
    }

    fn draft(&mut self, tree: u32) -> &mut Draft<'a> {
        let wanted = &self.view.catalog.trees()[tree as usize].wanted;
        self.drafts.entry(tree).or_insert_with(|| Draft::new(wanted))
    }

    fn destination_of(
        &mut self,
        rule: &Rule,
        at: EntryRef,
    ) -> Result<Option<Destination>, Obstacle> {
        let (catalog, draft) = (self.view.catalog, self.draft(at.tree));
        destination(rule, draft, draft.is_in_account(at.entry), catalog)
    }
}
