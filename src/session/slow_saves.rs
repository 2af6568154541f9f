//! Waits for a browser to save. Chromium writes its bookmarks file some seconds after a click on
//! Apply.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::error::ToolError;
use super::{Session, whole};
use crate::actions::apply::export::may_have_been_clicked;
use crate::collection::tree::SourceTree;
use crate::files::sources::saves_late;
use crate::model::{Reading, Scan, Source};

/// Chromium was measured to take 2 to 6 seconds.
const SAVE_DELAY: Duration = Duration::from_secs(7);
const PAUSE: Duration = Duration::from_millis(100);

impl Session {
    /// How long to wait for a source, unless the caller says.
    pub fn usual_wait(&self, source: &Source) -> Duration {
        if saves_late(source) { SAVE_DELAY } else { Duration::ZERO }
    }

    /// Polls the source until its reading differs from `known`, and returns `None` if the deadline
    /// comes first. A file that is being replaced may be missing or cut short for a moment, so a
    /// failure counts only if the last attempt failed.
    pub fn next_reading(
        &mut self,
        source: &Source,
        known: &Arc<Reading>,
        deadline: Instant,
    ) -> Result<Option<Arc<Reading>>, ToolError> {
        log::debug!("waiting for the browser to save");
        let mut last_look = Ok(None);
        while Instant::now() < deadline {
            std::thread::sleep(PAUSE);
            let scan = self.scan(vec![source.clone()]).pop().ok_or(ToolError::NoSources)?;
            last_look = match whole(&scan) {
                Ok(reading) if Arc::ptr_eq(&reading, known) => Ok(None),
                Ok(reading) => return Ok(Some(reading)),
                Err(error) => {
                    log::debug!("the browser's file is not whole yet");
                    Err(error)
                }
            };
        }
        last_look
    }

    /// Returns the reading to plan from. The person may have clicked Apply just before an undo
    /// withdrew the plan. In that case this waits for the browser to save, because the new plan has
    /// to reverse what the click did.
    pub fn after_a_late_click(
        &mut self,
        source: &Source,
        mut reading: Arc<Reading>,
    ) -> Result<Arc<Reading>, ToolError> {
        let folders = self.folders()?;
        let page = folders.page_of(&source.id, self.state()?.header.ledgers.get(&source.id));
        let left = page.age().and_then(|age| self.usual_wait(source).checked_sub(age));
        let deadline = match left {
            Some(left) if page.is_withdrawn() => Instant::now() + left,
            _ => return Ok(reading),
        };
        loop {
            let scan = Scan { source: source.clone(), outcome: Ok(reading.clone()) };
            let tree = SourceTree::of(self.state()?, &scan);
            if !tree.is_some_and(|tree| may_have_been_clicked(&tree.wanted)) {
                return Ok(reading);
            }
            match self.next_reading(source, &reading, deadline)? {
                Some(next) => reading = next,
                None => return Ok(reading),
            }
        }
    }
}
