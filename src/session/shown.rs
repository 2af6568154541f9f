//! Chooses and loads the bookmarks that `export_bookmarks` and `generate_graph` show.

use foldhash::{HashMap, HashSet};

use super::Session;
use super::error::ToolError;
use super::warnings::source_warnings;
use crate::actions::select::selection::Selection;
use crate::actions::select::view::View;
use crate::collection::catalog::shown::Shown;
use crate::collection::catalog::{Catalog, CopyStatus, LinkCopy};
use crate::collection::tree::SourceTree;
use crate::files::sources::Freshness;
use crate::model::source::SAVED;
use crate::model::{Scan, Source, SourceId, SourceKind};

pub struct ShownSource {
    pub source: Source,
    /// `None` if the source could not be read, or if a selection matches nothing in it.
    pub shown: Option<Shown>,
}

impl Session {
    /// Loads the sources in `ids`, or every source if that is `None`. A state that cannot be read
    /// is only a warning, unless there is a selection, which needs the state.
    pub fn show_sources(
        &mut self,
        ids: Option<&[SourceId]>,
        selection: Option<&Selection>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<ShownSource>, ToolError> {
        let mut scans = self.read_collection(Freshness::Exact);
        let (evidence, _) = self.evidence_to_select(&scans, selection)?;
        let is_chosen = |id: &SourceId| ids.is_none_or(|ids| ids.contains(id));
        scans.retain(|scan| is_chosen(&scan.source.id));
        warnings.extend(source_warnings(&scans));

        let Some(selection) = selection else {
            let (state, catalog) = self.state_and_catalog(warnings);
            let whole = |tree: &SourceTree| {
                let has_failed =
                    scans.iter().any(|scan| scan.source.id == tree.source && scan.outcome.is_err());
                if has_failed { None } else { Some(Shown::whole(state, tree)) }
            };
            return Ok(with_sources(&scans, &catalog, is_chosen, whole));
        };
        self.with_view(&self.context()?, &evidence, |view @ View { state, catalog, .. }| {
            let mut copies = selected(view, selection);
            let narrowed = |tree: &SourceTree| {
                Some(Shown::of(state, catalog, tree, copies.remove(&tree.source)?))
            };
            Ok(with_sources(&scans, catalog, is_chosen, narrowed))
        })
    }
}

/// The selected copies of each source. A `where` selects links, so a link that is bookmarked twice
/// in one folder is listed there once.
fn selected<'a>(
    view: View<'a>,
    selection: &Selection,
) -> HashMap<SourceId, Vec<(usize, &'a LinkCopy)>> {
    let mut by_source: HashMap<_, Vec<_>> = HashMap::default();
    let shows_dropped = selection.conditions.asks_after_gone_links();
    for entry in selection.matches(&view) {
        let mut folders = HashSet::default();
        for copy in view.catalog.copies(entry) {
            let is_shown = shows_dropped || copy.presence != CopyStatus::Leaving;
            if is_shown && selection.selects(copy) && folders.insert((&copy.source, &copy.folder)) {
                by_source.entry(copy.source.clone()).or_default().push((entry, copy));
            }
        }
    }
    by_source
}

/// The scanned sources, and then those that are known only from their items' records.
fn with_sources(
    scans: &[Scan],
    catalog: &Catalog,
    is_chosen: impl Fn(&SourceId) -> bool,
    mut show: impl FnMut(&SourceTree) -> Option<Shown>,
) -> Vec<ShownSource> {
    let mut sources = Vec::new();
    for scan in scans {
        let tree = catalog.trees().iter().find(|tree| tree.source == scan.source.id);
        sources.push(ShownSource { source: scan.source.clone(), shown: tree.and_then(&mut show) });
    }
    for tree in catalog.trees() {
        if is_chosen(&tree.source)
            && scans.iter().all(|scan| scan.source.id != tree.source)
            && let Some(shown) = show(tree)
        {
            let source = Source {
                id: tree.source.clone(),
                browser: if tree.source.is_saved() { SAVED } else { "file" },
                name: tree.source.to_string(),
                path: "".into(),
                kind: SourceKind::Export,
                is_one_off: true,
            };
            sources.push(ShownSource { source, shown: Some(shown) });
        }
    }
    sources
}
