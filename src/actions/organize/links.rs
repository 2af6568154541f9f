//! Changes to single links: choosing their copies, and filing, rewriting and annotating them.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::Organizer;
use super::destination::Destination;
use super::edits::{Annotation, Edits};
use super::request::{Checked, Mistake};
use super::rewrite::HostChange;
use crate::collection::catalog::{Copy, Presence, Spot};
use crate::collection::lifecycle::Position;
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
        folders: &[Spot],
    ) -> Result<Vec<Spot>, Mistake> {
        let mut named = self.scope.to_vec();
        if let Some(ids) = change.ids {
            named = ids.iter().filter_map(|id| self.view.state.find(id)).collect();
            self.edits.skipped.not_found += ids.len() - named.len();
            let mut seen = HashSet::new();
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
        chosen: &mut Vec<(Position, Vec<&'a Copy>)>,
        change: &Checked,
    ) {
        let is_unselected =
            change.ids.is_none() && change.from.is_none() && self.selection.is_none();
        let mut is_on_toolbar = |copy: &&Copy| {
            copy.spot.is_some_and(|Spot { tree, entry }| {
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
    pub(super) fn chosen(&mut self, position: Position, change: &Checked) -> Vec<&'a Copy> {
        let mut copies: Vec<_> = self.view.catalog.known_copies(position).collect();
        copies.retain(|copy| self.selection.is_none_or(|selection| selection.selects(copy)));
        if let Some(from) = &change.from {
            copies.retain(|copy| match copy.spot {
                Some(spot) => self.origin_of(spot, change).is_some(),
                None => copy.folder.as_ref().is_some_and(|folder| from.holds(folder)),
            });
        }
        copies
    }

    /// Leaves the copies whose title or address the change would rewrite. Returns how many links it
    /// has counted as skipped, because they hold the text and yet stay as they are.
    fn keep_to_what_is_found(
        &mut self,
        chosen: &mut [(Position, Vec<&'a Copy>)],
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
                let Some(Spot { tree, entry }) = copy.spot else { return false };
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
    fn url_of(&mut self, copy: &Copy) -> Option<Text> {
        let Spot { tree, entry } = copy.spot?;
        self.draft(tree).url(entry).cloned()
    }

    fn origin_of(&mut self, Spot { tree, entry }: Spot, change: &Checked) -> Option<Spot> {
        let from = change.from.as_ref()?;
        let folder = self.draft(tree).parent(entry);
        let draft = &self.edits.drafts[&tree];
        let origin = self.origins.entry(Spot { tree, entry: folder }).or_insert_with(|| {
            let path = draft.path(folder)?;
            draft.lineage(folder).nth(path.depth() - from.depth_in(&path)?)
        });
        origin.map(|entry| Spot { tree, entry })
    }

    /// Where the copy is, if it is to stay and its source can be changed.
    pub(super) fn editable(&mut self, copy: &Copy) -> Option<Spot> {
        let spot = copy.spot.filter(|spot| self.view.catalog.tree_at(*spot).is_reliable)?;
        self.draft(spot.tree).stays(spot.entry).then_some(spot)
    }

    /// Returns the copies that are to be placed.
    fn change_item(
        &mut self,
        position: Position,
        copies: &[&Copy],
        change: &Checked,
        folders: &HashSet<Spot>,
    ) -> Result<Vec<Spot>, Mistake> {
        let mut spots: Vec<_> = copies.iter().filter_map(|copy| self.editable(copy)).collect();
        let is_protected = |it: &Spot| self.edits.drafts[&it.tree].is_protected(it.entry);
        if !spots.is_empty() && spots.iter().all(is_protected) {
            self.draft(spots[0].tree).spared.insert(spots[0].entry);
            return Ok(Vec::new());
        }
        if change.annotates() && self.annotation(position).apply(change) {
            self.annotated.push(position);
        }
        if change.is_about_copies() && spots.is_empty() {
            if self.view.state.status(position).is_dropped() {
                self.edits.skipped.dropped += 1;
            } else if copies.iter().any(|copy| copy.presence == Presence::Leaving) {
                self.edits.skipped.timed_out += 1;
            } else {
                self.edits.skipped.out_of_reach += 1;
            }
            return Ok(spots);
        }
        if change.asked.remove {
            if !self.remove_but_one(position, &spots) {
                self.edits.skipped.last_copy += 1;
            }
            return Ok(Vec::new());
        }
        for &spot in &spots {
            self.rewrite(spot, change)?;
        }
        let count = spots.len();
        spots.retain(|spot| !self.origin_of(*spot, change).is_some_and(|it| folders.contains(&it)));
        if spots.len() == count || change.to.is_none() {
            self.reached.push(position);
        }
        if change.to.is_some() {
            self.leave_what_is_well_placed(&mut spots, change);
        }
        if change.asked.is_of_one_copy
            || change.asked.after.is_some()
            || (change.places() && change.to.is_some())
        {
            spots
                .sort_by_cached_key(|spot| (spot.tree, Reverse(self.claim_to_move(*spot, change))));
            spots.dedup_by_key(|spot| spot.tree);
        }
        spots.iter().try_for_each(|spot| self.move_link(*spot, change))?;
        Ok(spots)
    }

    /// A link that is on the toolbar too is there for a reason, so that copy moves only if its folder
    /// is named. Nor, otherwise, do words take any from the toolbar or from a folder on their subject.
    fn leave_what_is_well_placed(&self, spots: &mut Vec<Spot>, change: &Checked) {
        let is_named = change.from.is_some() || self.selection.is_some_and(|it| it.names_folders());
        let is_on_toolbar = |spot: &Spot| {
            let draft = &self.edits.drafts[&spot.tree];
            draft.role(draft.parent(spot.entry)) == Some(Role::Toolbar)
        };
        let elsewhere: HashSet<_> =
            spots.iter().filter(|it| !is_on_toolbar(it)).map(|it| it.tree).collect();
        let goes_to_toolbar =
            |names: &Vec<String>| matches!(&names[..], [name] if is_toolbar_name(name));
        if !is_named && !change.to.as_ref().is_some_and(goes_to_toolbar) {
            let may_leave = |spot: &Spot| change.words.is_none() && !elsewhere.contains(&spot.tree);
            spots.retain(|spot| !is_on_toolbar(spot) || may_leave(spot));
            spots.retain(|spot| {
                let draft = &self.edits.drafts[&spot.tree];
                let path = draft.path(draft.parent(spot.entry));
                !change.words.as_ref().zip(path).is_some_and(|(words, path)| words.is_in(&path))
            });
        }
    }

    fn rewrite(&mut self, Spot { tree, entry }: Spot, change: &Checked) -> Result<(), Mistake> {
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
    fn claim_to_move(&mut self, spot: Spot, change: &Checked) -> impl Ord + use<> {
        let destination = change.to.as_ref().and_then(|names| self.destination(spot, names).ok());
        let draft = &self.edits.drafts[&spot.tree];
        let beside = self.anchor_for(spot).map(|anchor| draft.parent(anchor));
        let target = destination.filter(|it| it.missing.is_empty()).map(|it| it.found).or(beside);
        let (folder, added_at) = (draft.parent(spot.entry), draft.content(spot.entry).added_at());
        let is_free = (!draft.is_protected(folder), draft.role(folder) != Some(Role::Toolbar));
        (target == Some(folder), is_free, added_at)
    }

    pub(super) fn annotation(&mut self, position: Position) -> &mut Annotation {
        let Edits { annotations, deed, .. } = &mut self.edits;
        annotations
            .entry(position)
            .or_insert_with(|| Annotation::of(self.view.state.item(position), deed))
    }

    fn move_link(&mut self, spot: Spot, change: &Checked) -> Result<(), Mistake> {
        let Some(names) = &change.to else { return Ok(()) };
        let folder = Spot { entry: self.draft(spot.tree).parent(spot.entry), ..spot };
        let target = match self.targets.get(&folder) {
            Some(target) => *target,
            None => {
                let origin = self.origin_of(spot, change).map(|origin| origin.entry);
                self.target_for(folder, origin, names, change)?
            }
        };
        self.targets.insert(folder, target);
        self.draft(spot.tree).move_to(spot.entry, target);
        Ok(())
    }

    /// Where the links of `folder` go. The folders between it and `origin` are kept.
    fn target_for(
        &mut self,
        folder: Spot,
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
