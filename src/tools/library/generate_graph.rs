//! `generate_graph` shows the collection as a graph, in the reply or in a file.

use super::map::save_map;
use crate::actions::library::graph::{Graph, topics_of};
use crate::files::store::exports;
use crate::model::SourceKind;
use crate::render::graph::{self, GraphFormat};
use crate::tools::prelude::*;

/// Every format needs at least this much for a node. That tells us, without rendering a graph, that
/// it cannot fit in a reply.
const MIN_NODE_BYTES: usize = 50;
/// With more hubs than this, a summary no longer shows the main topics.
const MAX_HUBS: usize = 80;

pub const TOOL: Tool = Tool {
    name: "generate_graph",
    title: "Graph of topics",
    description: "For \"show me what I have been saving\" use format html: it saves a map with a \
        search, to open in a browser. Other formats give a graph of bookmarks, domains, folders, \
        tags and categories; a large one is cut unless saved.",
    effect: Effect::Adds,
    set: ToolSet::Library,
    params: &[
        BROWSER.default("\"all\""),
        WHERE,
        Param::choice(
            "format",
            &["json", "dot", "gexf", "html"],
            "dot is for Graphviz, gexf for Gephi.",
        )
        .default("\"json\""),
        Param::integer(
            "min_threshold",
            0,
            UNBOUNDED,
            "Bookmarks that a domain needs to get a node.",
        )
        .default("2"),
        Param::flag("topics", "Add nodes for topics in titles."),
        Param::flag("save", "Save to a file and return its path."),
    ],
    run,
};

#[derive(Deserialize)]
struct Input {
    browser: String,
    #[serde(rename = "where")]
    conditions: Option<Where>,
    /// A `GraphFormat`, or `html` for the map.
    format: String,
    min_threshold: usize,
    topics: bool,
    save: bool,
}

#[derive(Serialize)]
struct Saved {
    path: String,
    nodes: usize,
    edges: usize,
    warnings: Vec<String>,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { browser, conditions, format, min_threshold, topics, save } = arguments.parse()?;
    let now = session.config.now()?.at;
    let cap = session.reply_cap()?;
    let ids = session.ids_named(Some(&browser))?;
    let selection = session.optional_selection(conditions)?;
    let mut warnings = Vec::new();
    let shown = session.show_sources(ids.as_deref(), selection.as_ref(), &mut warnings)?;
    let bookmarks: Vec<_> =
        shown.iter().flat_map(|source| &source.shown).flat_map(|shown| &shown.bookmarks).collect();
    if shown.is_empty() {
        warnings.push(NONE_FOUND.into());
    }
    let Some(format) = GraphFormat::named(&format) else {
        return save_map(
            session,
            &bookmarks,
            &browser,
            selection.as_ref().map(|it| &it.conditions),
            warnings,
        );
    };
    let browsers =
        shown.iter().map(|it| it.source.clone()).filter(|it| it.kind != SourceKind::Export);
    let scans = session.scan_beside_state(browsers.collect(), Freshness::Recent);
    let mut urls: Vec<_> = bookmarks.iter().map(|bookmark| bookmark.link.url.clone()).collect();
    urls.sort_unstable();
    urls.dedup();
    let mut evidence = Evidence::default();
    warnings.extend(session.add_visits(&scans, &urls, &mut evidence, Freshness::Exact));
    if bookmarks.is_empty() && !shown.is_empty() {
        let cause = if selection.is_some() {
            "no link meets all the conditions"
        } else {
            "no bookmarks were read"
        };
        warnings.push(format!("The graph is empty: {cause}."));
    }
    let topics = if topics { topics_of(&bookmarks) } else { Vec::new() };
    let whole = Graph::of(&bookmarks, |url| evidence.use_of(url).visits, min_threshold, &topics);

    if save {
        let folder = session.config.state_folder.clone()?;
        let path =
            exports::save(&folder, &format!("{browser}-graph"), format.name(), now, |out| {
                graph::write(out, &whole, &whole, format, now)
            })?;
        session.warn_of_large_exports();
        let (nodes, edges) = (whole.vertices.len(), whole.edges.len());
        let path = path.display().to_string();
        return Ok(Reply::json(&Saved { path, nodes, edges, warnings }));
    }
    let mut reply = inline(&whole, format, now, cap);
    let mut notices = Vec::from_iter(reply.notice.take());
    notices.extend(warnings.iter().map(|warning| format!("Warning: {warning}")));
    if !notices.is_empty() {
        reply.notice = Some(notices.join("\n"));
    }
    if session.config.offers_only(ToolSet::Library) {
        reply.beside = Some(("metadata", graph::counts(&whole)));
    }
    Ok(reply)
}

/// The whole graph if it fits; otherwise its summary, and a notice that says so.
fn inline(whole: &Graph, format: GraphFormat, now: Timestamp, cap: usize) -> Reply {
    let render = |part: &Graph| {
        let mut bytes = Vec::new();
        graph::write(&mut bytes, part, whole, format, now).expect("writing to memory cannot fail");
        Reply::text(String::from_utf8(bytes).expect("every format is written from strings"))
    };
    if whole.vertices.len() <= cap / MIN_NODE_BYTES {
        let reply = render(whole);
        if reply.text.len() <= cap {
            return reply;
        }
    }
    let hubs = whole.hubs().count();
    let notice = format!(
        "The whole graph has {} nodes and {} edges, too many for a reply, so it was cut to its largest hubs. \
         An edge's weight is the number of bookmarks that two hubs share. Call again with save: true for all of it.",
        whole.vertices.len(),
        whole.edges.len()
    );
    let summary = Reply::fitted(cap, 0, hubs.min(MAX_HUBS), |count| render(&whole.summary(count)));
    Reply { notice: Some(notice), ..summary }
}
