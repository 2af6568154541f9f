//! Checking for dead and moved links. The server must never make a request itself: it writes a list
//! of URLs, the person runs lychee on that list, and this module judges lychee's report.

pub mod exposure;
mod moves;
pub mod report;
mod side_effects;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::collection::lifecycle::{Item, ItemId};
use crate::model::{DAY_MS, Text, Timestamp, Use, named_enum};

pub const LIST_NAME: &str = "links-to-check";
/// A link counts as in use if it was opened at most this many days before a check, or after it.
const IN_USE_DAYS: i64 = 90;

named_enum! {
    Finding { Ok = "ok", Moved = "moved", Dead = "dead", Unreachable = "unreachable", Unsure = "unsure" }
}

/// The latest check of each item. An item's id follows from its URL, so a link that is given a new
/// URL starts without a finding.
pub type Checks = HashMap<ItemId, Check>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    pub finding: Finding,
    pub at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<Text>,
}

impl Check {
    pub fn is_broken(&self) -> bool {
        matches!(self.finding, Finding::Dead | Finding::Unreachable)
    }

    /// This check, corrected by the browser's history. The checker is not signed in and may not be
    /// on the person's VPN, so a link that looks broken but is in use becomes `Unsure`.
    pub fn given(&self, used: Use) -> Check {
        let is_in_use = used.last >= Some(self.at.plus(-IN_USE_DAYS * DAY_MS));
        let finding = if self.is_broken() && is_in_use { Finding::Unsure } else { self.finding };
        Check { finding, ..self.clone() }
    }
}

/// The Wayback Machine's URL for the copy nearest to the day on which the link was saved. We do not
/// know whether a copy exists.
pub fn archive_url(item: &Item) -> String {
    let date = item.added_at.map(|at| at.utc().format("%Y%m%d/").to_string());
    format!("https://web.archive.org/web/{}{}", date.unwrap_or_default(), item.url)
}
