//! The `where` argument, with which many tools select links.

use super::param::{Param, ParamKind, UNBOUNDED};
use crate::actions::checks::Finding;
use crate::collection::lifecycle::Layer;
use crate::model::link_kinds::LinkKind;

const KEYS: &[Param] = &[
    Param::new("ids", ParamKind::Ids { most: 1000 }, ""),
    Param::new("exceptIds", ParamKind::Texts { most: 1000 }, ""),
    Param::text("folder", "Whole path segments, with subfolders. \\/ is a slash within a name."),
    Param::new("folders", ParamKind::Texts { most: 200 }, "Any of these."),
    Param::new("exceptFolders", ParamKind::Texts { most: 200 }, ""),
    Param::text("site", "A host, with subdomains."),
    Param::new("sites", ParamKind::Texts { most: 200 }, ""),
    Param::new("urls", ParamKind::Texts { most: 200 }, "These URLs and their variants."),
    Param::text("query", "Fragments of the title, URL, folder, tags or note."),
    Param::text("words", "Like query, but whole words."),
    Param::text("tag", ""),
    Param::boolean("untagged", ""),
    Param::boolean("undecided", ""),
    Param::choice("kind", LinkKind::NAMES, ""),
    Param::text("source", "A browser or source id."),
    Param::choice("layer", Layer::NAMES, "lapsed is dropped or timed out."),
    Param::text("addedBefore", "Dates are 2019, 2019-06 or 2019-06-30."),
    Param::text("addedAfter", "After the end of this date."),
    Param::text("addedIn", ""),
    Param::text("notAddedSince", "Matches undated links too."),
    Param::text("decidedSince", ""),
    Param::text("unusedSince", "Added before this date, no known use since."),
    Param::text("usedSince", ""),
    Param::integer("minVisits", 1, UNBOUNDED, ""),
    Param::boolean("duplicates", "All URLs of the same page but the best."),
    Param::boolean("sourceGone", "Already deleted in the browser."),
    Param::boolean("onToolbar", "Directly on the toolbar."),
    Param::boolean("read", "Marked read or archived by its service."),
    Param::boolean("entryPoint", "A home page, sign-in, cloud document or keyword."),
    Param::boolean("ownDocument", "Such as a Google Doc."),
    Param::boolean("reference", "A manual or similar page."),
    Param::choice("checked", Finding::NAMES, "By check_links."),
];

/// For `browse`, the one tool that explains the keys.
pub const DESCRIBED_WHERE: Param =
    Param::new("where", ParamKind::Object(KEYS), "Conditions that must all hold.");
/// For every other tool.
pub const WHERE: Param = Param::new("where", ParamKind::BareObject(KEYS), "As in browse.");
