//! The search index, which lasts for as long as its sources are unchanged.

use std::sync::Arc;

use super::Session;
use crate::lifecycle::State;
use crate::model::{Scan, Source};
use crate::search::Index;

impl Session {
    pub fn search_index(&mut self, sources: Vec<Source>) -> (Vec<Scan>, Arc<Index>) {
        let cached = self.search_index.take();
        let index_urls = |state: &State| _ = state.find_url("");
        let (scans, index) = self.beside_state(index_urls, |cache| {
            let scans = cache.scan(sources);
            let readings: Vec<_> =
                scans.iter().filter_map(|scan| scan.outcome.clone().ok()).collect();
            let cached = cached.filter(|index| index.is_of(&readings));
            (scans, cached.unwrap_or_else(|| Arc::new(Index::of(readings))))
        });
        self.search_index = Some(index.clone());
        (scans, index)
    }
}
