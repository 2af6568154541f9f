//! Chooses which links a merge adds to its target, and into which folders. `merge` records the result.
//!
//! A merge must never add a page that the target already has, that was dropped, or that the person
//! declined after an earlier merge.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::actions::organize::destination::Destination;
use crate::actions::organize::request::{Mistake, one_line};
use crate::actions::select::near_copies::staying;
use crate::collection::catalog::{Catalog, CopyStatus, Filing, LinkCopy};
use crate::collection::lifecycle::batch::EditStamp;
use crate::collection::lifecycle::changes::Edit;
use crate::collection::lifecycle::ledger::MergeOrigin;
use crate::collection::lifecycle::{BatchId, ItemIndex, State};
use crate::collection::tree::{Draft, HOLDING_FOLDER};
use crate::model::address::{article_in, scheme};
use crate::model::link_kinds::is_browser_page;
use crate::model::page_key::page_key;
use crate::model::text::lasting_hash;
use crate::model::{FolderPath, Link, Role, Source, SourceId, Text};

/// What a merge is asked to do. In each catalog that its methods take, the target's tree comes first.
pub struct Merge<'a> {
    /// The target, which gains the links.
    pub source: &'a Source,
    pub from: &'a [SourceId],
    /// `mergeInto`: the path of the one folder that is to take all additions, as a list of names.
    pub into: Option<&'a [String]>,
    pub leaves_out_timed_out: bool,
}

/// A copy in another source, which the target is to gain.
pub struct Addition<'a> {
    position: ItemIndex,
    copy: &'a LinkCopy,
    pub url: Text,
}

/// What a merge did, with counts of links for the reply.
#[derive(Default)]
pub struct Merged {
    pub batch: Option<BatchId>,
    /// Not added, because they are another browser's own pages.
    pub left_out: usize,
    /// Not added, because the person unticked or deleted them after an earlier merge.
    pub left_by_you: usize,
    /// Not added, because they have timed out and the call has `alsoTimedOut` too.
    pub timed_out: usize,
    /// Not added, because they would have gone into a protected folder.
    pub protected: usize,
    /// These take over tags, a note or a keyword from another copy.
    pub annotated: usize,
}

impl Merge<'_> {
    /// The copies to add, in the order of their sources. What is left out is counted in `counts`.
    ///
    /// For each page that the target lacks, even as a near copy, the best filed copy is chosen. If that
    /// copy's source has the same link in further folders, those copies are added too.
    pub fn lacking<'a>(
        &self,
        state: &State,
        catalog: &'a Catalog,
        counts: &mut Merged,
    ) -> Vec<Addition<'a>> {
        let wanted = &catalog.trees()[0].wanted;
        // The pages that are not to be added. That includes the former addresses of the target's
        // links, which an older export file still has.
        let mut settled: HashSet<_> =
            wanted.ledger.earlier_addresses(state).map(|url| page_key(url)).collect();
        let mut offered = Vec::new();
        for entry in 0..catalog.entry_count() {
            // A catalog entry past the items is a bookmark that has not been taken in yet.
            let is_item = entry < state.items().len();
            let is_dropped = is_item && state.status(entry).is_dropped();
            let is_in_target = |copy: &LinkCopy| {
                copy.source == self.source.id && (is_dropped || copy.presence != CopyStatus::Gone)
            };
            if catalog.copies(entry).iter().any(is_in_target) {
                settled.insert(page_key(catalog.url(state, entry)));
            } else if is_item && !is_dropped && self.offered(catalog, entry).next().is_some() {
                let is_timed_out = self.leaves_out_timed_out
                    && state.status(entry).has_timed_out()
                    && !state.was_never_listed(entry);
                match self.url_to_add(&state.item(entry).url) {
                    None => counts.left_out += 1,
                    Some(url)
                        if state.find_url(&url).is_some_and(|at| state.status(at).is_dropped()) => {
                    }
                    Some(_) if is_timed_out => counts.timed_out += 1,
                    Some(url) => {
                        let addition = |copy| Addition { position: entry, copy, url: url.clone() };
                        offered.extend(self.offered(catalog, entry).map(addition));
                    }
                }
            }
        }
        let declined = wanted.order.iter().filter(|id| wanted.is_declined(**id));
        let declined: HashSet<_> =
            declined.filter_map(|id| Some(page_key(&wanted.bookmark(*id)?.url))).collect();
        if !declined.is_empty() {
            for page in offered.iter().map(|addition| page_key(&addition.url)) {
                counts.left_by_you += usize::from(declined.contains(&page) && settled.insert(page));
            }
        }
        let order = |Addition { position, copy, .. }: &Addition| {
            (self.from.iter().position(|id| *id == copy.source), copy.rank, *position)
        };
        // With the best filed copies first, the first copy of each page is the one to choose.
        offered.sort_by_cached_key(|it| (Reverse(catalog.filing(it.copy)), order(it)));
        let (mut chosen, mut folders) = (HashSet::default(), HashSet::default());
        offered.retain(|Addition { position, copy, url }| {
            if settled.insert(page_key(url)) {
                chosen.insert((*position, &copy.source));
            } else if catalog.filing(copy) < Filing::Unsorted {
                return false;
            }
            chosen.contains(&(*position, &copy.source)) && folders.insert((*position, &copy.folder))
        });
        offered.sort_by_cached_key(order);
        offered
    }

    /// The link's copies that stay in the merged sources.
    fn offered<'a>(
        &self,
        catalog: &'a Catalog,
        at: ItemIndex,
    ) -> impl Iterator<Item = &'a LinkCopy> {
        staying(catalog, at).filter(|copy| self.from.contains(&copy.source))
    }

    /// What a later merge needs in order to tell whether it would make the same addition.
    pub fn origin_of(&self, Addition { copy, url, .. }: &Addition) -> MergeOrigin {
        let request = serde_json::json!([url, copy.folder, self.into]).to_string();
        MergeOrigin { source: copy.source.clone(), request: lasting_hash(request) }
    }

    /// The origin of every addition that this merge could make, whatever the target has.
    pub fn origins(&self, state: &State, catalog: &Catalog) -> HashSet<MergeOrigin> {
        let mut origins = HashSet::default();
        for position in catalog.items(state) {
            for copy in self.offered(catalog, position) {
                let url = self.url_to_add(&state.item(position).url);
                origins.extend(url.map(|url| self.origin_of(&Addition { position, copy, url })));
            }
        }
        origins
    }

    /// For each link that the target has or gains, an edit that gives it the tags, note and keyword
    /// which only the merged sources have for that page.
    pub fn annotations(
        &self,
        state: &State,
        catalog: &Catalog,
        added: &[Addition],
        stamp: &EditStamp,
    ) -> Vec<(ItemIndex, Edit)> {
        let link_of = |at: ItemIndex, copy: &LinkCopy| catalog.as_bookmark(state, at, copy).link;
        let offered = |at: ItemIndex| self.offered(catalog, at).map(move |copy| link_of(at, copy));
        let there = catalog.items(state).filter(|at| !catalog.is_protected(*at)).filter_map(|at| {
            Some((at, staying(catalog, at).find(|copy| copy.source == self.source.id)?))
        });
        let mut edits = BTreeMap::new();
        for (position, survivor) in there.chain(added.iter().map(|it| (it.position, it.copy))) {
            let page = [position].into_iter().chain(state.near_copies().some_others(position));
            let others: Vec<_> =
                page.flat_map(offered).filter(|it| it.metadata.is_some()).collect();
            let mut edit = Edit::blank(stamp.clone());
            if !others.is_empty()
                && !edit.take_over(&link_of(position, survivor), &others).is_empty()
            {
                edits.entry(position).or_insert(edit);
            }
        }
        edits.into_iter().collect()
    }

    /// The URL under which the target gains the link. Another browser's own page would not open in
    /// the target, so that gives `None`, and its reader view gives the URL of the article.
    fn url_to_add(&self, url: &Text) -> Option<Text> {
        let is_native = scheme(url).is_some_and(|scheme| match scheme {
            "about" => !self.source.is_chromium() || &**url == "about:blank",
            "chrome" => self.source.is_chromium(),
            _ => self.source.browser.starts_with(scheme),
        });
        if is_native || !self.source.takes_extensions() {
            return Some(url.clone());
        }
        match article_in(url) {
            Some(article) => Some(article.into()),
            None if is_browser_page(url) => None,
            None => Some(url.clone()),
        }
    }

    /// The folder that the addition goes to. It keeps its path below the matching root, so a link in
    /// Firefox's `Bookmarks Toolbar/Work` goes to Chrome's `Bookmarks bar/Work`. With `mergeInto`,
    /// the path is put below that folder instead.
    pub fn destination(
        &self,
        Addition { copy, .. }: &Addition,
        catalog: &Catalog,
        draft: &Draft,
        in_account: bool,
    ) -> Result<Destination, Mistake> {
        // A link that was saved into the other source's holding folder leaves that folder behind.
        let names = copy.folder.iter().flat_map(FolderPath::names);
        let names = names.take_while(|name| *name != HOLDING_FOLDER);
        let names: Vec<String> =
            names.map(|name| one_line(name).as_deref().unwrap_or_default().into()).collect();
        let role = copy.entry_ref.and_then(|entry_ref| {
            let wanted = &catalog.tree_at(entry_ref).wanted;
            wanted.role(wanted.root_of(entry_ref.entry))
        });
        let role = role.or_else(|| Role::usually_named(names.first()?));
        let below_root = names.get(1..).unwrap_or_default();
        let found = match (self.into, role) {
            (Some(into), _) => {
                Destination::typed(draft, into, in_account, catalog).checked(draft)?;
                let below = if role == Some(Role::Other) { below_root } else { &names };
                Destination::typed(draft, &[into, below].concat(), in_account, catalog)
            }
            // The folder of a link that was saved here was typed, so it is sought as for any filing.
            (None, None) if copy.source.is_saved() && !names.is_empty() => {
                Destination::for_filing(draft, &names, in_account, catalog)
                    .unwrap_or_else(|_| Destination::under(draft, Role::Other, &names, in_account))
            }
            // Chromium hides its mobile folder while that is empty, and an extension cannot fill it.
            (None, Some(Role::Mobile) | None) => {
                Destination::under(draft, Role::Other, &names, in_account)
            }
            (None, Some(role)) => Destination::under(draft, role, below_root, in_account),
        };
        match (found.is_in_holding(draft), self.into) {
            (false, _) => Ok(found),
            (true, None) => Ok(Destination::under(draft, Role::Other, &[], in_account)),
            (true, Some(_)) => Err(Mistake::HoldingFolder),
        }
    }
}

impl Addition<'_> {
    pub fn link(&self, state: &State, catalog: &Catalog) -> Link {
        let link = catalog.as_bookmark(state, self.position, self.copy).link;
        Link { url: self.url.clone(), guid: None, browser_id: None, ..(*link).clone() }
    }
}
