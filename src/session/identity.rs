//! Tells apart profiles that have the same name.
//!
//! Two computers that share a state folder may each have a `chrome:Default`. Discovery sees only
//! names and paths, so the profile has to be read before we know which of the two it is.

use super::Session;
use crate::collection::lifecycle::profiles::{id_of_namesake, is_namesake};
use crate::model::source::KnownSource;
use crate::model::{Scan, Source};

impl Session {
    /// Corrects the id of each scan that turns out to be a namesake of the profile with that id.
    pub(super) fn identified(&mut self, mut scans: Vec<Scan>) -> Vec<Scan> {
        let Ok(store) = &mut self.store else { return scans };
        let known = store.known_sources();
        for scan in scans.iter_mut().filter(|scan| is_namesake(&known, scan)) {
            if let Ok(state) = store.read() {
                scan.source.id = id_of_namesake(state, scan);
            }
        }
        scans
    }

    /// Corrects the id of each source whose path belongs to several known profiles, by reading it.
    pub(super) fn told_apart(
        &mut self,
        mut sources: Vec<Source>,
        known: &[KnownSource],
    ) -> Vec<Source> {
        for source in &mut sources {
            if known.iter().filter(|it| source.path.as_os_str() == &*it.path).count() > 1 {
                source.id = self.scan(vec![source.clone()]).remove(0).source.id;
            }
        }
        sources
    }
}
