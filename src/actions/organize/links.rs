//! Changes to single links: choosing their copies, and filing, rewriting and annotating them.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::Organizer;
use super::destination::Destination;
use super::edits::{Annotation, Edits};
use super::request::{Checked, Mistake};
use super::rewrite::HostChange;
use crate::collection::catalog::{CopyStatus, EntryRef, LinkCopy};
use crate::collection::lifecycle::ItemIndex;
use crate::collection::search::Scope;
use crate::collection::tree::EntryId;
use crate::model::address::{browser_spellings, is_web};
use crate::model::tree::{MAX_DEPTH, is_toolbar_name};
use crate::model::{Role, Text};

impl<'a> Organizer<'a> {
    /// Returns the copies that are to be placed. The links in `folders` move with those.
    pub(super) fn change_links(
        &mut self,
        change: &Checked,
        folders: &[EntryRef],
    ) -> Result<Vec<EntryRef>, Mistake> {
        let mut named = self.scope.to_vec();
        if let Some(ids) = change.ids {
            named = ids.iter().filter_map(|id| self.view.state.find(id)).collect();
            self.edits.skipped.not_found += ids.len() - named.len();
            let mut seen = HashSet::default();
            named.retain(|position| seen.insert(*position));
        }
        if let Some(words) = &change.words {
            let index = self.view.catalog.index(self.view.state);
            named.retain(|at| {
                words.matches(index.document(*at), Scope::Everything) && !self.picked.contains(at)
            });
        }
        if change.ids.is_none() && (change.to.is_some() || change.places()) {
            // What is filed keeps its order.
            named.sort_by_key(|position| {
                self.view.catalog.copies(*position).first().map(|copy| copy.rank)
            });
        }
        let mut chosen = Vec::new();
        for &position in named.iter().filter(|position| self.scope.binary_search(position).is_ok())
        {
            chosen.push((position, self.chosen(position, change)));
        }
        let mut skipped = 0;
        if change.finds() {
            skipped = self.keep_to_what_is_found(&mut chosen, change);
        }
        chosen.retain(|(_, copies)| !copies.is_empty());
        if change.ids.is_some() {
            self.edits.skipped.not_selected += named.len() - chosen.len() - skipped;
        }
        if change.picks_links() {
            self.picked.extend(chosen.iter().map(|(position, _)| position));
        }
        if change.asked.clear_title {
            self.keep_to_the_toolbar(&mut chosen, change);
        }
        match chosen.len() {
            count @ 2.. if change.title.is_some() => return Err(Mistake::TitleForMany(count)),
            count @ 2.. if change.url.is_some() => return Err(Mistake::UrlForMany(count)),
            _ => {}
        }
        let (folders, mut placed) = (folders.iter().copied().collect(), Vec::new());
        for (position, copies) in chosen {
            placed.extend(self.change_item(position, &copies, change, &folders)?);
        }
        Ok(placed)
    }

    /// Only a toolbar shows icons alone. Titles elsewhere are cleared if nothing else can be meant.
    fn keep_to_the_toolbar(
        &mut self,
        chosen: &mut Vec<(ItemIndex, Vec<&'a LinkCopy>)>,
        change: &Checked,
    ) {
        let is_unselected =
            change.ids.is_none() && change.from.is_none() && self.selection.is_none();
        let mut is_on_toolbar = |copy: &&LinkCopy| {
            copy.entry_ref.is_some_and(|EntryRef { tree, entry }| {
                let draft = self.draft(tree);
                draft.role(draft.parent(entry)) == Some(Role::Toolbar)
            })
        };
        let has_any =
            is_unselected || chosen.iter().flat_map(|(_, copies)| copies).any(&mut is_on_toolbar);
        chosen.retain_mut(|(_, copies)| {
            if copies.iter().any(&mut is_on_toolbar) || (has_any && change.ids.is_none()) {
                copies.retain(&mut is_on_toolbar);
            }
            !copies.is_empty()
        });
    }

    /// The item's copies that both `where` and `fromFolder` take.
    pub(super) fn chosen(&mut self, position: ItemIndex, change: &Checked) -> Vec<&'a LinkCopy> {
        let mut copies: Vec<_> = self.view.catalog.known_copies(position).collect();
        copies.retain(|copy| self.selection.is_none_or(|selection| selection.selects(copy)));
        if let Some(from) = &change.from {
            copies.retain(|copy| match copy.entry_ref {
                Some(entry_ref) => self.origin_of(entry_ref, change).is_some(),
                None => copy.folder.as_ref().is_some_and(|folder| from.holds(folder)),
            });
        }
        copies
    }

    /// Leaves the copies whose title or address the change would rewrite. Returns how many links it
    /// has counted as skipped, because they hold the text and yet stay as they are.
    fn keep_to_what_is_found(
        &mut self,
        chosen: &mut [(ItemIndex, Vec<&'a LinkCopy>)],
        change: &Checked,
    ) -> usize {
        let mut host_change = HostChange::asked_by(change.asked);
        let mut copies = chosen.iter().flat_map(|(_, copies)| copies);
        host_change.take_if(|host| {
            !copies.any(|copy| self.url_of(copy).is_some_and(|url| host.is_shown_by(&url)))
        });
        let (view, mut skipped) = (self.view, 0);
        for (_, copies) in chosen {
            let url = copies.iter().find_map(|copy| self.url_of(copy)).unwrap_or_default();
            copies.retain(|copy| {
                let Some(EntryRef { tree, entry }) = copy.entry_ref else { return false };
                let draft = self.draft(tree);
                let has_new_url = |url: &Text| {
                    !matches!(change.new_url(&view, url, host_change.as_ref()), Ok(None))
                };
                change.new_title(&draft.title(entry)).is_some()
                    || draft.url(entry).is_some_and(has_new_url)
            });
            let count = match (&host_change, &change.asked.find_in_url) {
                _ if !copies.is_empty() => continue,
                (Some(host), _) if host.is_above(&url) => &mut self.edits.skipped.other_subdomain,
                (None, Some(text)) if !is_web(&url) && url.contains(text) => {
                    &mut self.edits.skipped.not_web
                }
                _ => continue,
            };
            *count += 1;
            skipped += 1;
        }
        self.host_change = host_change;
        skipped
    }

    /// As the earlier changes of this call have left it.
    fn url_of(&mut self, copy: &LinkCopy) -> Option<Text> {
        let EntryRef { tree, entry } = copy.entry_ref?;
        self.draft(tree).url(entry).cloned()
    }

    fn origin_of(
        &mut self,
        EntryRef { tree, entry }: EntryRef,
        change: &Checked,
    ) -> Option<EntryRef> {
        let from = change.from.as_ref()?;
        let folder = self.draft(tree).parent(entry);
        let draft = &self.edits.drafts[&tree];
        let origin = self.origins.entry(EntryRef { tree, entry: folder }).or_insert_with(|| {
            let path = draft.path(folder)?;
            draft.lineage(folder).nth(path.depth() - from.depth_in(&path)?)
        });
        origin.map(|entry| EntryRef { tree, entry })
    }

    /// Where the copy is, if it is to stay and its source can be changed.
    pub(super) fn editable(&mut self, copy: &LinkCopy) -> Option<EntryRef> {
        let entry_ref =
            copy.entry_ref.filter(|entry_ref| self.view.catalog.tree_at(*entry_ref).is_reliable)?;
        self.draft(entry_ref.tree).stays(entry_ref.entry).then_some(entry_ref)
    }

    /// Returns the copies that are to be placed.
    fn change_item(
        &mut self,
        position: ItemIndex,
        copies: &[&LinkCopy],
        change: &Checked,
        folders: &HashSet<EntryRef>,
    ) -> Result<Vec<EntryRef>, Mistake> {
        let mut entry_refs: Vec<_> = copies.iter().filter_map(|copy| self.editable(copy)).collect();
        let is_protected = |it: &EntryRef| self.edits.drafts[&it.tree].is_protected(it.entry);
        if !entry_refs.is_empty() && entry_refs.iter().all(is_protected) {
            self.draft(entry_refs[0].tree).spared.insert(entry_refs[0].entry);
            return Ok(Vec::new());
        }
        if change.annotates() && self.annotation(position).apply(change) {
            self.annotated.push(position);
        }
        if change.is_about_copies() && entry_refs.is_empty() {
            if self.view.state.status(position).is_dropped() {
                self.edits.skipped.dropped += 1;
            } else if copies.iter().any(|copy| copy.presence == CopyStatus::Leaving) {
                self.edits.skipped.timed_out += 1;
            } else {
                self.edits.skipped.out_of_reach += 1;
            }
            return Ok(entry_refs);
        }
        if change.asked.remove {
            if !self.remove_but_one(position, &entry_refs) {
                self.edits.skipped.last_copy += 1;
            }
            return Ok(Vec::new());
        }
        for &entry_ref in &entry_refs {
            self.rewrite(entry_ref, change)?;
        }
        let count = entry_refs.len();
        entry_refs.retain(|entry_ref| {
            !self.origin_of(*entry_ref, change).is_some_and(|it| folders.contains(&it))
        });
        if entry_refs.len() == count || change.to.is_none() {
            self.reached.push(position);
        }
        if change.to.is_some() {
            self.leave_what_is_well_placed(&mut entry_refs, change);
        }
        if change.asked.is_of_one_copy
            || change.asked.after.is_some()
            || (change.places() && change.to.is_some())
        {
            entry_refs.sort_by_cached_key(|entry_ref| {
                (entry_ref.tree, Reverse(self.claim_to_move(*entry_ref, change)))
            });
            entry_refs.dedup_by_key(|entry_ref| entry_ref.tree);
        }
        entry_refs.iter().try_for_each(|entry_ref| self.move_link(*entry_ref, change))?;
        Ok(entry_refs)
    }

    /// A link that is on the toolbar too is there for a reason, so that copy moves only if its folder
    /// is named. Nor, otherwise, do words take any from the toolbar or from a folder on their subject.
    fn leave_what_is_well_placed(&self, entry_refs: &mut Vec<EntryRef>, change: &Checked) {
        let is_named = change.from.is_some() || self.selection.is_some_and(|it| it.names_folders());
        let is_on_toolbar = |entry_ref: &EntryRef| {
            let draft = &self.edits.drafts[&entry_ref.tree];
            draft.role(draft.parent(entry_ref.entry)) == Some(Role::Toolbar)
        };
        let elsewhere: HashSet<_> =
            entry_refs.iter().filter(|it| !is_on_toolbar(it)).map(|it| it.tree).collect();
        let goes_to_toolbar =
            |names: &Vec<String>| matches!(&names[..], [name] if is_toolbar_name(name));
        if !is_named && !change.to.as_ref().is_some_and(goes_to_toolbar) {
            let may_leave = |entry_ref: &EntryRef| {
                change.words.is_none() && !elsewhere.contains(&entry_ref.tree)
            };
            entry_refs.retain(|entry_ref| !is_on_toolbar(entry_ref) || may_leave(entry_ref));
            entry_refs.retain(|entry_ref| {
                let draft = &self.edits.drafts[&entry_ref.tree];
                let path = draft.path(draft.parent(entry_ref.entry));
                !change.words.as_ref().zip(path).is_some_and(|(words, path)| words.is_in(&path))
            });
        }
    }

    fn rewrite(
        &mut self,
        EntryRef { tree, entry }: EntryRef,
        change: &Checked,
    ) -> Result<(), Mistake> {
        let url = match self.draft(tree).url(entry).cloned() {
            Some(old) => change.new_url(&self.view, &old, self.host_change.as_ref())?,
            None => None,
        };
        let (state, draft) = (self.view.state, self.draft(tree));
        if let Some(title) = change.new_title(&draft.title(entry)) {
            draft.retitle(entry, title);
        }
        // The browser would turn `https://a.example` into the `https://a.example/` that is there.
        let as_known = |url: Text| {
            let is_there =
                |url: &str| state.find_url(url).is_some_and(|at| !state.status(at).source_gone);
            let known =
                browser_spellings(&url).find(|spelling| !is_there(&url) && is_there(spelling));
            known.map_or(url.clone(), Text::from)
        };
        // Where only records stand for a source, two copies of one URL could not be told apart again.
        let is_clash = |url: &Text| {
            draft.wanted.seen.is_from_records
                && state.find_url(url).is_some_and(|at| !state.status(at).source_gone)
        };
        let Some(url) = url.map(as_known).filter(|url| !is_clash(url)) else { return Ok(()) };
        if draft.endangers_keyword(entry, &url) {
            let item = draft.url(entry).and_then(|url| state.find_url(url));
            self.keyword_clashes.extend(item);
        } else {
            draft.readdress(entry, url);
        }
        Ok(())
    }

    /// Of a link's copies, the one that is there already; or else the newest, and last the toolbar's.
    fn claim_to_move(&mut self, entry_ref: EntryRef, change: &Checked) -> impl Ord + use<> {
        let destination =
            change.to.as_ref().and_then(|names| self.destination(entry_ref, names).ok());
        let draft = &self.edits.drafts[&entry_ref.tree];
        let beside = self.anchor_for(entry_ref).map(|anchor| draft.parent(anchor));
        let target = destination.filter(|it| it.missing.is_empty()).map(|it| it.found).or(beside);
        let (folder, added_at) =
            (draft.parent(entry_ref.entry), draft.content(entry_ref.entry).added_at());
        let is_free = (!draft.is_protected(folder), draft.role(folder) != Some(Role::Toolbar));
        (target == Some(folder), is_free, added_at)
    }

    pub(super) fn annotation(&mut self, position: ItemIndex) -> &mut Annotation {
        let Edits { annotations, stamp, .. } = &mut self.edits;
        annotations
            .entry(position)
            .or_insert_with(|| Annotation::of(self.view.state.item(position), stamp))
    }

    fn move_link(&mut self, entry_ref: EntryRef, change: &Checked) -> Result<(), Mistake> {
        let Some(names) = &change.to else { return Ok(()) };
        let folder =
            EntryRef { entry: self.draft(entry_ref.tree).parent(entry_ref.entry), ..entry_ref };
        let target = match self.targets.get(&folder) {
            Some(target) => *target,
            None => {
                let origin = self.origin_of(entry_ref, change).map(|origin| origin.entry);
                self.target_for(folder, origin, names, change)?
            }
        };
        self.targets.insert(folder, target);
        self.draft(entry_ref.tree).move_to(entry_ref.entry, target);
        Ok(())
    }

    /// Where the links of `folder` go. The folders between it and `origin` are kept.
    fn target_for(
        &mut self,
        folder: EntryRef,
        origin: Option<EntryId>,
        names: &[String],
        change: &Checked,
    ) -> Result<EntryId, Mistake> {
        let destination = self.destination(folder, names)?;
        let draft = self.draft(folder.tree);
        let base = destination.make(draft);
        let Some(origin) = origin else { return Ok(base) };
        if !change.picks_links()
            && base != origin
            && draft.lineage(base).any(|above| above == origin)
        {
            return Err(Mistake::IntoItself);
        }
        let between = draft.lineage(folder.entry).take_while(|above| *above != origin);
        let mut below: Vec<_> = between.map(|above| draft.title(above).to_string()).collect();
        below.reverse();
        if draft.lineage(base).count() + below.len() >= MAX_DEPTH {
            return Err(Mistake::OddName);
        }
        Ok(if base == origin {
            folder.entry
        } else {
            Destination::below(draft, base, &below).make(draft)
        })
    }
}
