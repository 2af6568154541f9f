//! How many changes wait to be applied in each browser. Counting them takes a plan for every tree,
//! so the catalog caches the counts.

use serde::Serialize;

use super::Catalog;
use crate::collection::tree::{SourceTree, plan::plan};
use crate::model::SourceId;

#[derive(Serialize)]
pub struct Waiting {
    source: SourceId,
    changes: usize,
}

impl Catalog {
    /// The browsers in which some change has yet to be applied.
    pub fn waiting(&self) -> &[Waiting] {
        self.waiting.get_or_init(|| {
            let browsers = self.trees.iter().filter(|it| it.source.is_profile() && it.is_reliable);
            browsers.map(waiting_in).filter(|waiting| waiting.changes > 0).collect()
        })
    }
}

/// Counts the changes to links and folders, and not those to separators.
fn waiting_in(SourceTree { source, wanted, .. }: &SourceTree) -> Waiting {
    let is_listed = |entry| wanted.bookmark(entry).is_some() || wanted.folder(entry).is_some();
    let changes = plan(wanted).iter().filter(|change| is_listed(change.entry)).count();
    Waiting { source: source.clone(), changes }
}
