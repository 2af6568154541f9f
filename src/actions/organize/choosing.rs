//! Finding the links that a change is about, and which copies of each. Nothing is changed here.

use foldhash::HashSet;

use super::Organizer;
use super::entries::is_on_toolbar;
use super::instruction::{Instruction, Operation, Rewrite, Target};
use super::request::Mistake;
use super::rewrite::HostChange;
use crate::collection::catalog::{EntryRef, LinkCopy};
use crate::collection::lifecycle::ItemIndex;
use crate::collection::search::Scope;
use crate::model::Text;
use crate::model::address::is_web;

/// Links, each with the copies that a change takes.
pub type Chosen<'a> = Vec<(ItemIndex, Vec<&'a LinkCopy>)>;

impl<'a> Organizer<'a> {
    pub(super) fn choose_links(&mut self, change: &Instruction) -> Result<Chosen<'a>, Mistake> {
        let (target, named) = (&change.target, self.named_items(change));
        let mut chosen = Vec::new();
        for &item in named.iter().filter(|item| self.scope.binary_search(item).is_ok()) {
            chosen.push((item, self.choose_copies(item, target)));
        }
        let searches = change.any(Operation::searches);
        let skipped = if searches { self.keep_what_is_found(&mut chosen, change) } else { 0 };
        chosen.retain(|(_, copies)| !copies.is_empty());
        if target.ids().is_some() {
            self.edits.skipped.not_selected += named.len() - chosen.len() - skipped;
        }
        if target.picks_links() {
            self.picked.extend(chosen.iter().map(|(item, _)| item));
        }
        if change.has(Operation::Rewrite(Rewrite::ClearTitle)) {
            self.prefer_the_toolbar(&mut chosen, target);
        }
        for rewrite in change.rewrites() {
            match (rewrite, chosen.len()) {
                (Rewrite::Title(_), count @ 2..) => return Err(Mistake::TitleForMany(count)),
                (Rewrite::Url(_), count @ 2..) => return Err(Mistake::UrlForMany(count)),
                _ => {}
            }
        }
        Ok(chosen)
    }

    /// The items that `ids` and `words` ask for, or else all in scope, in the order to change them.
    fn named_items(&mut self, change: &Instruction) -> Vec<ItemIndex> {
        let (state, catalog, ids) = (self.view.state, self.view.catalog, change.target.ids());
        let mut named = ids.map_or(self.scope.to_vec(), |ids| self.find_items(ids));
        if let Some(words) = change.target.words() {
            let index = catalog.index(state);
            named.retain(|at| words.matches(index.document(*at), Scope::Everything));
            named.retain(|at| !self.picked.contains(at));
        }
        // Links that move together keep the order of their tree, unless `ids` gives another.
        if ids.is_none() && (change.destination().is_some() || change.placement().is_some()) {
            named.sort_by_key(|item| catalog.copies(*item).first().map(|copy| copy.rank));
        }
        named
    }

    /// The items with these ids, each once. An unknown id is counted as `notFound`.
    pub(super) fn find_items(&mut self, ids: &[String]) -> Vec<ItemIndex> {
        let mut items: Vec<_> = ids.iter().filter_map(|id| self.view.state.find(id)).collect();
        self.edits.skipped.not_found += ids.len() - items.len();
        let mut seen = HashSet::default();
        items.retain(|item| seen.insert(*item));
        items
    }

    pub(super) fn is_selected(&self, copy: &LinkCopy) -> bool {
        self.selection.is_none_or(|selection| selection.selects(copy))
    }

    /// The item's copies that both `where` and `fromFolder` take.
    pub(super) fn choose_copies(&mut self, item: ItemIndex, target: &Target) -> Vec<&'a LinkCopy> {
        let mut copies: Vec<_> = self.view.catalog.known_copies(item).collect();
        copies.retain(|copy| self.is_selected(copy));
        if let Some(from) = target.folder() {
            copies.retain(|copy| match copy.entry_ref {
                Some(at) => self.origin_of(at, target).is_some(),
                None => copy.folder.as_ref().is_some_and(|folder| from.holds(folder)),
            });
        }
        copies
    }

    /// The outermost folder above the copy that `fromFolder` names. With `Work[Old[a]]` and the
    /// `fromFolder` Work, the origin of `a` is Work.
    pub(super) fn origin_of(&mut self, copy: EntryRef, target: &Target) -> Option<EntryRef> {
        let (from, tree) = (target.folder()?, copy.tree);
        let folder = self.draft(tree).parent(copy.entry);
        let draft = &self.edits.drafts[&tree];
        let origin =
            self.current.origins.entry(EntryRef { tree, entry: folder }).or_insert_with(|| {
                let path = draft.path(folder)?;
                draft.lineage(folder).nth(path.depth() - from.depth_in(&path)?)
            });
        origin.map(|entry| EntryRef { tree, entry })
    }

    /// Clearing titles is meant for a toolbar of icons. A copy elsewhere loses its title only if the
    /// caller can have meant nothing else: `ids` names a link that is not on the toolbar, or
    /// `fromFolder` or `where` takes nothing that is.
    fn prefer_the_toolbar(&mut self, chosen: &mut Chosen<'a>, target: &Target) {
        let covers_everything = target.folder().is_none() && self.selection.is_none();
        let mut on_toolbar = |copy: &&LinkCopy| {
            copy.entry_ref.is_some_and(|at| is_on_toolbar(self.draft(at.tree), at.entry))
        };
        let toolbar_only = target.ids().is_none()
            && (covers_everything || chosen.iter().flat_map(|it| &it.1).any(&mut on_toolbar));
        chosen.retain_mut(|(_, copies)| {
            if copies.iter().any(&mut on_toolbar) || toolbar_only {
                copies.retain(&mut on_toolbar);
            }
            !copies.is_empty()
        });
    }

    /// Keeps only the copies whose title or address the change would rewrite. Some links hold the
    /// text that is sought and yet stay as they are. It counts those as skipped, and returns how many.
    fn keep_what_is_found(&mut self, chosen: &mut Chosen<'a>, change: &Instruction) -> usize {
        let mut copies = chosen.iter().flat_map(|(_, copies)| copies);
        if let Some(host) = change.rewrites().find_map(HostChange::asked_by)
            && copies.any(|copy| self.url_of(copy).is_some_and(|url| host.is_confirmed_by(&url)))
        {
            self.current.host_change = Some(host);
        }
        let mut skipped = 0;
        for (_, copies) in chosen {
            let url = copies.iter().find_map(|copy| self.url_of(copy)).unwrap_or_default();
            copies.retain(|copy| copy.entry_ref.is_some_and(|at| self.would_rewrite(at, change)));
            let finds_text =
                |it: &Rewrite| matches!(it, Rewrite::InUrl { find, .. } if url.contains(find));
            match &self.current.host_change {
                _ if !copies.is_empty() => continue,
                Some(host) if host.covers(&url) => self.edits.skipped.other_subdomain += 1,
                None if !is_web(&url) && change.rewrites().any(finds_text) => {
                    self.edits.skipped.not_web += 1
                }
                _ => continue,
            }
            skipped += 1;
        }
        skipped
    }

    /// The copy's address, as the earlier changes of this call have left it.
    fn url_of(&mut self, copy: &LinkCopy) -> Option<Text> {
        let EntryRef { tree, entry } = copy.entry_ref?;
        self.draft(tree).url(entry).cloned()
    }
}
