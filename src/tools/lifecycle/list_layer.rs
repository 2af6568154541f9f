//! `list_layer`: one page of a layer.

use serde::{Deserialize, Serialize};

use crate::actions::select::view::View;
use crate::collection::lifecycle::Layer;
use crate::collection::lifecycle::queue::in_layer;
use crate::collection::search::{Query, Scope};
use crate::model::text::counted;
use crate::session::reply::{NextStep, past_the_end};
use crate::tools::param::OFFSET;
use crate::tools::prelude::*;
use crate::tools::views::item::{DETAIL, ItemView, ReplyDetail};

pub const TOOL: Tool = Tool {
    name: "list_layer",
    title: "List a layer",
    description: "One page of a layer, oldest first (pending and watching: by deadline). lapsed holds both \
        dropped and timed-out links; lapsedBy tells which.",
    effect: Effect::Settles,
    set: ToolSet::Lifecycle,
    params: &[
        Param::choice("layer", Layer::NAMES, "").required(),
        Param::integer("limit", 1, 500, "").default("50"),
        OFFSET,
        Param::text("query", "Words that each must hold."),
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
        let next_step = match (page.next_offset, past_the_end(offset, total)) {
            (Some(next), _) => NextStep::next_page(next),
            (_, Some(why)) => NextStep::new("past-the-end", why),
            _ if total > 0 => NextStep::new("end-of-layer", "That is the last of them."),
            _ if !state.has_ever_intaken() => NextStep::call_intake_first(),
            _ if unfiltered == 0 => {
                NextStep::new("layer-empty", format!("No link is in {}.", layer.name()))
            }
            _ => NextStep::new(
                "no-match",
                format!(
                    "Of {} in {}, none holds all those words.",
                    counted(unfiltered, "link"),
                    layer.name()
                ),
            ),
        };
        let detail = if page.is_abridged { ReplyDetail::Brief } else { detail };
        let items: Vec<_> = members[page.entries]
            .iter()
            .map(|at| ItemView::of(view, *at, detail, &context))
            .collect();
        let (next_offset, footer) = (page.next_offset, housekeeping.clone().then(next_step));
        Reply::json(&Output {
            layer,
            total,
            returned: items.len(),
            limit,
            offset,
            items,
            next_offset,
            footer,
        })
    }))
}
