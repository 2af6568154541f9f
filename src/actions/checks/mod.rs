//! What a link checker has found. We make no request: lychee does, on a list of ours. Pure.

pub mod exposure;
mod moves;
pub mod report;
mod side_effects;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::collection::lifecycle::{Item, ItemId};
use crate::model::{DAY_MS, Text, Timestamp, Use, named_enum};

pub const LIST_NAME: &str = "links-to-check";
/// A link that was opened this shortly before a check, or after it, is in use.
const IN_USE_DAYS: i64 = 90;

named_enum! {
    Finding { Ok = "ok", Moved = "moved", Dead = "dead", Unreachable = "unreachable", Unsure = "unsure" }
}

/// An id follows from its URL, so a link that is given a new address has no finding.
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

    /// The checker is not signed in, and not on the person's VPN. What they use is not broken.
    pub fn given(&self, used: Use) -> Check {
        let is_in_use = used.last >= Some(self.at.plus(-IN_USE_DAYS * DAY_MS));
        let finding = if self.is_broken() && is_in_use { Finding::Unsure } else { self.finding };
        Check { finding, ..self.clone() }
    }
}

/// The Wayback Machine shows its copy nearest to the date, if it has any.
pub fn archive_url(item: &Item) -> String {
    let date = item.added_at.map(|at| at.utc().format("%Y%m%d/").to_string());
    format!("https://web.archive.org/web/{}{}", date.unwrap_or_default(), item.url)
}
