//! Adding to one source what others have and it lacks.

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
use crate::collection::lifecycle::{ItemIndex, State};
use crate::collection::tree::{Draft, HOLDING_FOLDER};
use crate::model::address::{article_in, scheme};
use crate::model::link_kinds::is_browser_page;
use crate::model::page_key::page_key;
use crate::model::text::lasting_hash;
use crate::model::{FolderPath, Link, Role, Source, SourceId, Text};

/// The catalog that its methods take has the tree of `source` first.
pub struct Merge<'a> {
    pub source: &'a Source,
    pub from: &'a [SourceId],
    /// The names of the one folder that is to take it all.
    pub into: Option<&'a [String]>,
    pub leaves_out_timed_out: bool,
}

pub struct Addition<'a> {
    position: ItemIndex,
    copy: &'a LinkCopy,
    pub url: Text,
}

pub struct Lacking<'a> {
    /// In the order of their sources.
    pub additions: Vec<Addition<'a>>,
    /// How many links are another browser's own pages.
    pub left_out: usize,
    /// How many the person has unticked, or deleted after an earlier merge. They do not come back.
    pub left_by_you: usize,
    /// How many `leaves_out_timed_out` keeps out.
    pub timed_out: usize,
}

impl Merge<'_> {
    /// The best filed copy of each page that is not dropped and that the target lacks, even as a near
    /// copy, and those that its source has filed in further folders.
    pub fn lacking<'a>(&self, state: &State, catalog: &'a Catalog) -> Lacking<'a> {
        let wanted = &catalog.trees()[0].wanted;
        // An older export still has the addresses that links have been moved away from.
        let mut pages: HashSet<_> =
            wanted.ledger.earlier_addresses(state).map(|url| page_key(url)).collect();
        let (mut offered, mut left_out, mut timed_out) = (Vec::new(), 0, 0);
        for entry in 0..catalog.entry_count() {
            let copies = catalog.copies(entry);
            let status = (entry < state.items().len()).then(|| state.status(entry));
            let is_dropped = status.is_some_and(|status| status.is_dropped());
            let is_there = |copy: &LinkCopy| {
                copy.source == self.source.id && (is_dropped || copy.presence != CopyStatus::Gone)
            };
            if copies.iter().any(is_there) {
                pages.insert(page_key(catalog.url(state, entry)));
            } else if let Some(status) = status
                && !is_dropped
            {
                let is_left_out = self.leaves_out_timed_out
                    && status.has_timed_out()
                    && !state.was_never_listed(entry);
                let is_offered = |copy: &&LinkCopy| {
                    copy.presence == CopyStatus::Stays && self.from.contains(&copy.source)
                };
                let mut copies = copies.iter().filter(is_offered).peekable();
                let is_dropped =
                    |url: &str| state.find_url(url).is_some_and(|at| state.status(at).is_dropped());
                match self.url_to_add(&state.item(entry).url) {
                    Some(url) if is_dropped(&url) => {}
                    Some(_) if is_left_out => timed_out += usize::from(copies.peek().is_some()),
                    Some(url) => offered.extend(copies.map(|copy| Addition {
                        position: entry,
                        copy,
                        url: url.clone(),
                    })),
                    None if copies.peek().is_some() => left_out += 1,
                    None => {}
                }
            }
        }
        let declined = wanted.order.iter().filter(|id| wanted.is_declined(**id));
        let declined: HashSet<_> =
            declined.filter_map(|id| Some(page_key(&wanted.bookmark(*id)?.url))).collect();
        let mut left_by_you = 0;
        if !declined.is_empty() {
            for page in offered.iter().map(|addition| page_key(&addition.url)) {
                left_by_you += usize::from(declined.contains(&page) && pages.insert(page));
            }
        }
        let order = |Addition { position, copy, .. }: &Addition| {
            (self.from.iter().position(|id| *id == copy.source), copy.rank, *position)
        };
        offered.sort_by_cached_key(|it| (Reverse(catalog.filing(it.copy)), order(it)));
        let (mut chosen, mut places) = (HashSet::default(), HashSet::default());
        offered.retain(|Addition { position, copy, url }| {
            if pages.insert(page_key(url)) {
                chosen.insert((*position, &copy.source));
            } else if catalog.filing(copy) < Filing::Unsorted {
                return false;
            }
            chosen.contains(&(*position, &copy.source)) && places.insert((*position, &copy.folder))
        });
        offered.sort_by_cached_key(order);
        Lacking { additions: offered, left_out, left_by_you, timed_out }
    }

    pub fn origin_of(&self, Addition { copy, url, .. }: &Addition) -> MergeOrigin {
        let request = serde_json::json!([url, copy.folder, self.into]).to_string();
        MergeOrigin { source: copy.source.clone(), request: lasting_hash(request) }
    }

    /// The origin of every addition that this merge could make, whatever the target has.
    pub fn origins(&self, state: &State, catalog: &Catalog) -> HashSet<MergeOrigin> {
        let mut origins = HashSet::default();
        for position in catalog.items(state) {
            for copy in staying(catalog, position).filter(|copy| self.from.contains(&copy.source)) {
                let url = self.url_to_add(&state.item(position).url);
                origins.extend(url.map(|url| self.origin_of(&Addition { position, copy, url })));
            }
        }
        origins
    }

    /// For each link that the target has or gains, the tags, note and keyword that only the merged
    /// sources' copies of its page have.
    pub fn annotations(
        &self,
        state: &State,
        catalog: &Catalog,
        added: &[Addition],
        stamp: &EditStamp,
    ) -> Vec<(ItemIndex, Edit)> {
        let link_of = |at: ItemIndex, copy: &LinkCopy| catalog.as_bookmark(state, at, copy).link;
        let offered = |at: ItemIndex| {
            let copies = staying(catalog, at).filter(|copy| self.from.contains(&copy.source));
            copies.map(move |copy| link_of(at, copy)).filter(|link| link.metadata.is_some())
        };
        let there = catalog.items(state).filter(|at| !catalog.is_protected(*at)).filter_map(|at| {
            Some((at, staying(catalog, at).find(|copy| copy.source == self.source.id)?))
        });
        let mut edits = BTreeMap::new();
        for (position, survivor) in there.chain(added.iter().map(|it| (it.position, it.copy))) {
            let page = [position].into_iter().chain(state.near_copies().some_others(position));
            let others: Vec<_> = page.flat_map(offered).collect();
            let mut edit = Edit::blank(stamp.clone());
            if !others.is_empty()
                && !edit.take_over(&link_of(position, survivor), &others).is_empty()
            {
                edits.entry(position).or_insert(edit);
            }
        }
        edits.into_iter().collect()
    }

    /// Another browser's own page would not open here, and its reader view stands for the article.
    fn url_to_add(&self, url: &Text) -> Option<Text> {
        let Source { browser, .. } = self.source;
        let is_native = scheme(url).is_some_and(|scheme| match scheme {
            "about" => !self.source.is_chromium() || &**url == "about:blank",
            "chrome" => self.source.is_chromium(),
            _ => browser.starts_with(scheme),
        });
        if is_native || !self.source.takes_extensions() {
            return Some(url.clone());
        }
        match article_in(url) {
            Some(article) => Some(article.into()),
            None => (!is_browser_page(url)).then(|| url.clone()),
        }
    }

    /// Toolbar to toolbar, and below that the same names.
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
