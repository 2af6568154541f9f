//! Sources as an export shows them: with the waiting edits made, and narrowed by a `where`.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::Session;
use crate::call::error::ToolError;
use crate::catalog::{Catalog, Presence};
use crate::cleanup::View;
use crate::cleanup::selection::Selection;
use crate::lifecycle::State;
use crate::model::tree::Filed;
use crate::model::{Bookmark, Node, Reading, Scan, Source, SourceId, SourceKind};

/// One source's share of an export.
pub struct Shown {
    pub source: Source,
    reading: Option<Arc<Reading>>,
    /// `None` where the source is shown just as it was read.
    edited: Option<Edited>,
}

#[derive(Default)]
struct Edited {
    roots: Vec<Node>,
    bookmarks: Vec<Bookmark>,
    numbers: Vec<usize>,
}

impl Shown {
    pub fn is_read(&self) -> bool {
        self.reading.is_some() || self.edited.is_some()
    }

    /// Its tree, its bookmarks, and each one's place in the source if that is not its place here.
    pub fn parts(&self) -> (&[Node], &[Bookmark], &[usize]) {
        match (&self.edited, &self.reading) {
            (Some(own), _) => (&own.roots, &own.bookmarks, &own.numbers),
            (None, Some(own)) => (&own.tree.roots, &own.outline.bookmarks, &[]),
            (None, None) => (&[], &[], &[]),
        }
    }
}

impl Session {
    /// `ids` are the sources to show; with none, all. A state that cannot be read adds a warning,
    /// unless there is a selection.
    pub fn show_sources(
        &mut self,
        ids: Option<&[SourceId]>,
        selection: Option<&Selection>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Shown>, ToolError> {
        let collection = self.read_collection();
        let (evidence, _) = self.evidence_to_select(&collection.scans, selection)?;
        // Plain "all" means this machine's browsers and configured files.
        let takes_imports = ids.is_some() || selection.is_some();
        let is_chosen = |id: &SourceId| ids.is_none_or(|ids| ids.contains(id));
        let chosen =
            |scan: &&Scan| is_chosen(&scan.source.id) && (takes_imports || !scan.source.is_one_off);
        let scans: Vec<_> = collection.scans.iter().filter(chosen).cloned().collect();
        warnings.extend(crate::call::warnings::source_warnings(&scans));
        let mut shown: Vec<_> = scans
            .into_iter()
            .map(|scan| Shown { source: scan.source, reading: scan.outcome.ok(), edited: None })
            .collect();

        let is_unread = |id: &SourceId| shown.iter().all(|own| own.source.id != *id);
        let has_unread = ids.is_some_and(|ids| ids.iter().any(is_unread));
        let edit = |state: &mut State| {
            if selection.is_none()
                && !has_unread
                && state.items().iter().all(|item| item.standing_edits().next().is_none())
            {
                return Ok(None);
            }
            let catalog = collection.catalog(state);
            Ok(Some(edit(&View { state, catalog: &catalog, evidence: &evidence }, selection)))
        };
        let context = self.context();
        let edited = match context
            .map_err(ToolError::from)
            .and_then(|context| self.rehearse(&context, &[], edit))
        {
            Err(error) if selection.is_none() => {
                warnings.push(error.message());
                None
            }
            other => other?,
        };
        let Some(mut edited) = edited else { return Ok(shown) };
        for own in shown.iter_mut().filter(|own| own.reading.is_some() || selection.is_some()) {
            own.edited = Some(edited.remove(&own.source.id).unwrap_or_default());
        }
        edited.retain(|id, _| {
            takes_imports && is_chosen(id) && shown.iter().all(|own| own.source.id != *id)
        });
        for (id, own) in edited {
            let name = id.to_string();
            let browser = if id.is_saved() { crate::model::source::SAVED } else { "file" };
            let source = Source {
                id,
                browser,
                name,
                path: "".into(),
                kind: SourceKind::Export,
                is_one_off: true,
            };
            shown.push(Shown { source, reading: None, edited: Some(own) });
        }
        Ok(shown)
    }
}

fn edit(view: &View, selection: Option<&Selection>) -> BTreeMap<SourceId, Edited> {
    let View { state, catalog, .. } = view;
    let entries =
        selection.map_or_else(|| (0..catalog.entry_count()).collect(), |own| own.matches(view));
    let mut by_source: BTreeMap<&SourceId, Vec<_>> = BTreeMap::new();
    for entry in entries {
        // What a `where` selects is a list of links, in which a repeat says nothing.
        let mut places = HashSet::new();
        for copy in catalog.copies(entry) {
            let is_shown = match selection {
                Some(own) => own.selects(copy) && places.insert((&copy.source, &copy.folder)),
                None => copy.presence != Presence::Gone,
            };
            if is_shown {
                by_source.entry(&copy.source).or_default().push((
                    catalog.number_in_source(entry, copy),
                    entry,
                    copy,
                ));
            }
        }
    }
    let edited = |(id, mut copies): (&SourceId, Vec<(usize, usize, _)>)| {
        copies.sort_by_key(|(number, ..)| *number);
        let numbered = copies
            .into_iter()
            .map(|(number, entry, copy)| (number, catalog.as_bookmark(state, entry, copy)));
        (id.clone(), arrange(catalog, id, numbered.collect()))
    };
    by_source.into_iter().map(edited).collect()
}

/// Gathers each folder's links, in the order in which the folders first come up.
fn arrange(catalog: &Catalog, source: &SourceId, mut numbered: Vec<(usize, Bookmark)>) -> Edited {
    let mut ranks = std::collections::HashMap::new();
    let mut filed = Filed::default();
    for (_, bookmark) in &numbered {
        let next = ranks.len();
        ranks.entry(bookmark.folder.clone()).or_insert(next);
        filed.push(bookmark.folder.iter().flat_map(|path| path.names()), bookmark.link.clone());
    }
    numbered.sort_by_cached_key(|(_, bookmark)| ranks[&bookmark.folder]);
    let mut roots = filed.into_nodes();
    for root in &mut roots {
        if let (Node::Folder(folder), Some(reading)) = (root, catalog.reading_of(source)) {
            folder.role = reading.tree.role_of(&folder.title);
        }
    }
    let (numbers, bookmarks) = numbered.into_iter().unzip();
    Edited { roots, bookmarks, numbers }
}
