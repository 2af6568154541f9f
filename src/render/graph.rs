//! Writes a graph as JSON, Graphviz DOT or GEXF. People show these files to others, so every secret
//! in them must be masked.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::{Escaped, markup_escape};
use crate::actions::library::graph::{Graph, Vertex, VertexKind};
use crate::model::secrets::mask_secrets;
use crate::model::text::cut;
use crate::model::{Timestamp, named_enum};

named_enum! {
    GraphFormat { Json = "json", Dot = "dot", Gexf = "gexf" }
}

/// Graphviz refuses very long strings, and a picture has no room for them.
const DOT_LABEL_LIMIT: usize = 60;
const DOT_URL_LIMIT: usize = 2000;

/// `whole` is the graph that `graph` summarises, or `graph` itself.
pub fn write(
    out: &mut impl Write,
    graph: &Graph,
    whole: &Graph,
    format: GraphFormat,
    now: Timestamp,
) -> io::Result<()> {
    match format {
        GraphFormat::Json => json(out, graph, whole, now),
        GraphFormat::Dot => dot(out, graph),
        GraphFormat::Gexf => gexf(out, graph),
    }
}

fn json(out: &mut impl Write, graph: &Graph, whole: &Graph, now: Timestamp) -> io::Result<()> {
    #[derive(Serialize)]
    struct NodeView<'a> {
        id: &'a str,
        title: Cow<'a, str>,
        node_type: VertexKind,
        url: Option<Cow<'a, str>>,
        domain: Option<Cow<'a, str>>,
        folder: Option<Cow<'a, str>>,
        size: u64,
    }
    write!(out, "{{\"nodes\":")?;
    serde_json::Serializer::new(&mut *out).collect_seq(graph.vertices.iter().map(|vertex| {
        NodeView {
            id: &vertex.id,
            title: mask_secrets(&vertex.title),
            node_type: vertex.kind,
            url: vertex.url().map(mask_secrets),
            domain: vertex.domain(),
            folder: vertex.folder().map(mask_secrets),
            size: vertex.size,
        }
    }))?;
    // An edge holds none of other people's text, so it needs no escaping.
    write!(out, ",\"edges\":[")?;
    for (index, edge) in graph.edges.iter().enumerate() {
        let [source, target] = graph.end_ids(edge);
        let (kind, weight) = (graph.edge_type(edge), edge.weight);
        let comma = if index == 0 { "" } else { "," };
        write!(
            out,
            r#"{comma}{{"source":"{source}","target":"{target}","edge_type":"{kind}","weight":{weight}}}"#
        )?;
    }
    let metadata = serde_json::json!({
        "total_nodes": graph.vertices.len(),
        "total_edges": graph.edges.len(),
        "bookmark_count": whole.count(VertexKind::Bookmark),
        "domain_count": whole.count(VertexKind::Domain),
        "folder_count": whole.count(VertexKind::Folder),
        "generated_at": now,
    });
    write!(out, "],\"metadata\":{metadata}}}")
}

fn dot(out: &mut impl Write, graph: &Graph) -> io::Result<()> {
    writeln!(out, "digraph bookmarks {{")?;
    writeln!(out, "  graph [layout=sfdp, overlap=prism, sep=\"+6\", outputorder=edgesfirst];")?;
    writeln!(out, "  node [shape=box, style=\"filled,rounded\", penwidth=0, fontname=Helvetica];")?;
    writeln!(out, "  edge [color=\"#00000030\", arrowhead=none];")?;
    let largest = graph.hubs().map(|hub| hub.size).max().unwrap_or(1);
    for vertex in &graph.vertices {
        write!(out, "  {} [", vertex.id)?;
        dot_attributes(out, vertex, largest)?;
        writeln!(out, "];")?;
    }
    for edge in &graph.edges {
        let [source, target] = graph.end_ids(edge);
        write!(out, "  {source} -> {target} [class={}", graph.edge_type(edge))?;
        if edge.weight > 1 {
            let width = 1.0 + 12.0 * (f64::from(edge.weight) / largest as f64).sqrt();
            write!(out, ", penwidth={width:.1}")?;
        }
        writeln!(out, "];")?;
    }
    writeln!(out, "}}")
}

/// Bookmarks are dots and hubs are labels that grow with their size, so the topics stand out.
fn dot_attributes(out: &mut impl Write, vertex: &Vertex, largest: u64) -> io::Result<()> {
    let colour = match vertex.kind {
        VertexKind::Bookmark => {
            let title = quoted(&cut(&vertex.title, DOT_LABEL_LIMIT));
            let url = quoted(&cut(vertex.url().unwrap_or_default(), DOT_URL_LIMIT));
            let hundredths = 8 + 4 * vertex.size.ilog2().min(8);
            return write!(
                out,
                "shape=point, width=0.{hundredths:02}, fillcolor=gray50, label=\"{title}\", URL=\"{url}\""
            );
        }
        VertexKind::Domain => "#cfe3f7",
        VertexKind::Folder => "#fbe7b2",
        VertexKind::Tag => "#e6d5f5",
        VertexKind::Category => "#b9e6c3",
        VertexKind::Topic => "#f7cfc6",
    };
    let name = if vertex.short_name().is_empty() { &vertex.title } else { vertex.short_name() };
    let (name, size) = (quoted(&cut(name, DOT_LABEL_LIMIT)), vertex.size);
    let points = 9.0 + 31.0 * (size as f64 / largest as f64).sqrt();
    write!(out, "label=\"{name} ({size})\", fontsize={points:.0}, fillcolor=\"{colour}\"")
}

/// Masks and escapes text for use between DOT's double quotes.
fn quoted(text: &str) -> String {
    let escape = |c| match c {
        '"' => Some("\\\""),
        '\\' => Some("\\\\"),
        // Graphviz reads character references in labels.
        '&' => Some("&amp;"),
        _ => is_unprintable(c).then_some(" "),
    };
    Escaped(&mask_secrets(text), escape).to_string()
}

fn gexf(out: &mut impl Write, graph: &Graph) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">"#)?;
    writeln!(out, r#"<graph mode="static" defaultedgetype="directed">"#)?;
    writeln!(out, r#"<attributes class="node">"#)?;
    for (id, title) in ["node_type", "url", "domain", "folder", "size"].into_iter().enumerate() {
        let kind = if title == "size" { "long" } else { "string" };
        writeln!(out, r#"<attribute id="{id}" title="{title}" type="{kind}"/>"#)?;
    }
    writeln!(out, "</attributes>\n<nodes>")?;
    for vertex in &graph.vertices {
        write!(out, r#"<node id="{}" label="{}"><attvalues>"#, vertex.id, xml(&vertex.title))?;
        let (kind, domain, size) = (vertex.kind.name(), vertex.domain(), vertex.size.to_string());
        // In the order of the attributes above.
        let values = [Some(kind), vertex.url(), domain.as_deref(), vertex.folder(), Some(&size)];
        for (id, value) in values.into_iter().enumerate() {
            if let Some(value) = value {
                write!(out, r#"<attvalue for="{id}" value="{}"/>"#, xml(value))?;
            }
        }
        writeln!(out, "</attvalues></node>")?;
    }
    writeln!(out, "</nodes>\n<edges>")?;
    for (id, edge) in graph.edges.iter().enumerate() {
        let [source, target] = graph.end_ids(edge);
        let (kind, weight) = (graph.edge_type(edge), edge.weight);
        writeln!(
            out,
            r#"<edge id="{id}" source="{source}" target="{target}" label="{kind}" weight="{weight}"/>"#
        )?;
    }
    writeln!(out, "</edges>\n</graph>\n</gexf>")
}

fn xml(text: &str) -> String {
    let escape = |c| markup_escape(c).or_else(|| is_unprintable(c).then_some(" "));
    Escaped(&mask_secrets(text), escape).to_string()
}

/// XML 1.0 cannot hold most of these even as references.
fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}')
}

/// The sizes of a graph, under the names that `bookmark-mcp` gives them.
pub fn counts(graph: &Graph) -> serde_json::Value {
    serde_json::json!({
        "nodes": graph.vertices.len(),
        "edges": graph.edges.len(),
        "bookmarks": graph.count(VertexKind::Bookmark),
        "domains": graph.count(VertexKind::Domain),
    })
}
