//! The `where` argument of `overview` and `sweep`.

use super::param::{Kind, Param, UNBOUNDED};
use crate::lifecycle::Layer;

const KEYS: &[Param] = &[
    Param::new("ids", Kind::Ids { most: 1000 }, ""),
    Param::text("folder", "Whole path segments, subfolders included."),
    Param::text("site", "A host, subdomains included."),
    Param::text("query", "Words in the title, URL, folder or note."),
    Param::text("source", "A browser or source id."),
    Param::choice("layer", Layer::NAMES, ""),
    Param::text("addedBefore", "2019, 2019-06 or 2019-06-30."),
    Param::text("addedAfter", "After the end of this date."),
    Param::text("unusedSince", "Added before this date, no use on record since."),
    Param::text("usedSince", "Used on or after this date."),
    Param::integer("minVisits", 1, UNBOUNDED, ""),
    Param::boolean("duplicates", "Every near copy but the best of its group."),
    Param::boolean("sourceGone", "Already deleted in the browser."),
];

pub const WHERE: Param = Param::new("where", Kind::Object(KEYS), "Conditions that must all hold.");
