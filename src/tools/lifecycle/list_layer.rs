//! `list_layer` lists the items of one layer, a page at a time.

use crate::collection::lifecycle::queue::in_layer;
use crate::collection::search::{Query, Scope};
use crate::tools::prelude::*;
use crate::tools::views::item::{DETAIL, ItemView, ReplyDetail};

pub const TOOL: Tool = Tool {
    name: "list_layer",
    title: "List a layer",
    description: "Lists the links in one state (layer), oldest first (pending and watching: by \
        deadline). lapsed holds both dropped and timed-out links; lapsedBy tells which.",
    effect: Effect::Settles,
    set: ToolSet::Lifecycle,
    params: &[
        Param::choice("layer", Layer::NAMES, "").required(),
        Param::integer("limit", 1, 500, "").default("50"),
        OFFSET,
        Param::text("query", "Words that a link must contain."),
        DETAIL,
    ],
    run,
};

#[derive(Deserialize)]
struct Input {
    layer: Layer,
    limit: usize,
    offset: usize,
    query: Option<String>,
    detail: ReplyDetail,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    layer: Layer,
    total: usize,
    returned: usize,
    limit: usize,
    offset: usize,
    items: Vec<ItemView<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    #[serde(flatten)]
    footer: Footer,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { layer, limit, offset, query, detail } = arguments.parse()?;
    let context = session.context()?;
    let cap = session.reply_cap()?;
    let query = Query::parse(query.as_deref().unwrap_or_default());
    session.read_collection(Freshness::Recent);
    let (evidence, _) = session.evidence_of_checks();
    let (catalog, housekeeping, state) =
        session.look(&context, HousekeepingScope::ExpiryAndDrip, |state, collection| {
            Ok(collection.catalog(state))
        })?;
    let mut members = in_layer(state, layer);
    let unfiltered = members.len();
    if !query.is_empty() {
        let index = catalog.index(state);
        members.retain(|position| query.matches(index.document(*position), Scope::Everything));
    }
    let (total, view) = (members.len(), View { state, catalog: &catalog, evidence: &evidence });
    Ok(Reply::page(cap, total, offset, limit, |page| {
        let next_step = page.next_step().unwrap_or_else(|| advise(state, layer, total, unfiltered));
        let detail = if page.is_abridged { ReplyDetail::Brief } else { detail };
        let items = page.of(&members).iter().map(|at| ItemView::of(view, *at, detail, &context));
        let (returned, items) = (items.len(), items.collect());
        let (next_offset, footer) = (page.next_offset, housekeeping.clone().into_footer(next_step));
        Reply::json(&Output { layer, total, returned, limit, offset, items, next_offset, footer })
    }))
}

/// The advice on the last page. `unfiltered` is the size of the layer, and `total` is how many of
/// its items match the query.
fn advise(state: &State, layer: Layer, total: usize, unfiltered: usize) -> NextStep {
    let (links, layer) = (counted(unfiltered, "link"), layer.name());
    if total > 0 {
        NextStep::new("end-of-layer", "There are no more links to list.")
    } else if !state.has_ever_intaken() {
        NextStep::call_intake_first()
    } else if unfiltered == 0 {
        NextStep::new("layer-empty", format!("No link is in {layer}."))
    } else {
        NextStep::new("no-match", format!("Of {links} in {layer}, none holds all those words."))
    }
}
