//! The `where` argument of `overview` and `sweep`.

use super::context::Context;
use super::param::{Kind, Param, UNBOUNDED};
use super::reply::ToolError;
use crate::cleanup::selection::{Selection, Where};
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

pub fn selection(context: &mut Context, conditions: Where) -> Result<Selection, ToolError> {
    if let Some(name) = &conditions.source {
        refuse_unknown_source(context, name)?;
    }
    Selection::new(conditions).map_err(ToolError::BadArguments)
}

/// A source is known if an item came from it, or if it is on this machine.
pub fn refuse_unknown_source(context: &mut Context, name: &str) -> Result<(), ToolError> {
    let on_machine = super::browsers::named(&context.config, None).unwrap_or_default();
    let items = context.store.as_mut()?.read()?.items();
    let stored = items.iter().flat_map(|item| &item.sources).map(|sighting| &sighting.source);
    let known: std::collections::BTreeSet<_> =
        stored.chain(on_machine.iter().map(|source| &source.id)).collect();
    if known.is_empty() || known.iter().any(|id| id.answers_to(name)) {
        return Ok(());
    }
    let known: Vec<_> = known.into_iter().map(|id| &*id.0).collect();
    Err(format!("Unknown source \"{name}\". The sources are: {}.", known.join(", ")).into())
}
