//! `generate_graph`: the collection as a graph.

use serde::{Deserialize, Serialize};

use crate::call::param::BROWSER;
use crate::call::param::UNBOUNDED;
use crate::cleanup::evidence::Evidence;
use crate::library::graph::Graph;
use crate::model::Timestamp;
use crate::render::graph::{self, Format};
use crate::store::exports;
use crate::tools::prelude::*;

/// No format spends less on a node, so a larger graph need not be tried whole.
const MIN_NODE_BYTES: usize = 50;
/// More hubs than this no longer show the main topics.
const MAX_HUBS: usize = 80;

pub const TOOL: Tool = Tool {
    name: "generate_graph",
    title: "Graph of topics",
    description: "A graph that joins bookmarks to their domains, folders, tags and categories. A large one is \
        cut to its main hubs; save writes it whole to a new file.",
    effect: Effect::Adds,
    set: ToolSet::Library,
    params: &[
        BROWSER.default("\"all\""),
        Param::choice("format", Format::NAMES, "dot is for Graphviz, gexf for Gephi.")
            .default("\"json\""),
        Param::integer(
            "min_threshold",
            0,
            UNBOUNDED,
            "Bookmarks that a domain needs to get a node.",
        )
        .default("2"),
        Param::boolean("save", "Save to a file and return its path.").default("false"),
    ],
    run,
};

#[derive(Deserialize)]
struct Input {
    browser: String,
    format: Format,
    min_threshold: usize,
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
    let Input { browser, format, min_threshold, save } = arguments.parse()?;
    let now = session.config.now()?.at;
    let cap = session.reply_cap()?;
    let sources = session.browsers_named(Some(&browser))?;
    let ids: Vec<_> = sources.iter().map(|source| source.id.clone()).collect();
    let mut warnings = Vec::new();
    let shown = session.show_sources(Some(&ids), None, &mut warnings)?;
    let bookmarks: Vec<_> =
        shown.iter().flat_map(|source| &source.shown).flat_map(|shown| &shown.bookmarks).collect();
    let scans = session.scan_beside_state(sources, Freshness::Recent);
    let mut urls: Vec<_> = bookmarks.iter().map(|bookmark| bookmark.link.url.clone()).collect();
    urls.sort_unstable();
    urls.dedup();
    let mut evidence = Evidence::default();
    warnings.extend(session.add_visits(&scans, &urls, &mut evidence, Freshness::Exact));
    if scans.is_empty() {
        warnings.push(NONE_FOUND.into());
    } else if bookmarks.is_empty() {
        warnings.push("The graph is empty: no bookmarks were read.".into());
    }
    let whole = Graph::of(&bookmarks, |url| evidence.use_of(url).visits, min_threshold);

    if save {
        let folder = session.config.state_folder.clone()?;
        let path =
            exports::save(&folder, &format!("{browser}-graph"), format.name(), now, |out| {
                graph::write(out, &whole, &whole, format, now)
            })?;
        let (nodes, edges) = (whole.vertices.len(), whole.edges.len());
        return Ok(Reply::json(&Saved {
            path: path.display().to_string(),
            nodes,
            edges,
            warnings,
        }));
    }
    let (reply, cut) = inline(&whole, format, now, cap);
    let notices: Vec<_> = cut
        .into_iter()
        .chain(warnings.into_iter().map(|warning| format!("Warning: {warning}")))
        .collect();
    let beside =
        session.config.offers_only(ToolSet::Library).then(|| ("metadata", graph::counts(&whole)));
    Ok(Reply { notice: (!notices.is_empty()).then(|| notices.join("\n")), beside, ..reply })
}

/// The whole graph if it fits; otherwise its summary, and a notice that says so.
fn inline(whole: &Graph, format: Format, now: Timestamp, cap: usize) -> (Reply, Option<String>) {
    let render = |part: &Graph| {
        let mut bytes = Vec::new();
        graph::write(&mut bytes, part, whole, format, now).expect("writing to memory cannot fail");
        Reply::text(String::from_utf8(bytes).expect("every format is written from strings"))
    };
    let uncut = (whole.vertices.len() <= cap / MIN_NODE_BYTES).then(|| render(whole));
    if let Some(reply) = uncut.filter(|reply| reply.text.len() <= cap) {
        return (reply, None);
    }
    let hubs = whole.hubs().count();
    let notice = format!(
        "The whole graph has {} nodes and {} edges, too many for a reply, so it was cut to its largest hubs. \
         An edge's weight is the number of bookmarks that two hubs share. Call again with save: true for all of it.",
        whole.vertices.len(),
        whole.edges.len()
    );
    (Reply::fitted(cap, 0, hubs.min(MAX_HUBS), |count| render(&whole.summary(count))), Some(notice))
}
