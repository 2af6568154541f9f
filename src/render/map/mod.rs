//! Writes the map: one HTML page that holds its own data, style and script. The page must never
//! make a network request.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::{self, Write};

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::Escaped;
use crate::actions::library::graph::{Graph, Vertex, VertexKind};
use crate::collection::catalog::SHELVES;
use crate::model::Role;
use crate::model::saved_tabs::names_no_subject;
use crate::model::secrets::mask_secrets;
use crate::model::text::{cut, folded};

/// The most hubs of each kind that the map shows. More would crowd a screen. Topics come first, and
/// tags are not listed because topics are made from them too.
const SHARES: [(VertexKind, usize); 3] =
    [(VertexKind::Topic, 52), (VertexKind::Folder, 14), (VertexKind::Domain, 6)];
const TITLE_LIMIT: usize = 200;
/// With fewer links than this, the map is left empty.
const FEWEST_LINKS: usize = 10;
/// With fewer hubs than this, there is room for one more that collects all remaining links.
const SPARSE: usize = 20;

#[derive(Serialize)]
struct Data<'a> {
    total: usize,
    /// Each is a title and a URL.
    links: Vec<(Cow<'a, str>, &'a str)>,
    hubs: Vec<Hub<'a>>,
}

#[derive(Serialize)]
struct Hub<'a> {
    name: Cow<'a, str>,
    kind: &'static str,
    links: Vec<usize>,
}

pub fn write(out: &mut impl Write, graph: &Graph) -> io::Result<()> {
    let (total, mut hubs) = (graph.count(VertexKind::Bookmark), hubs(graph));
    let mut shown: BTreeSet<_> = hubs.iter().flat_map(|hub| hub.links.clone()).collect();
    if total < FEWEST_LINKS || hubs.len() < 2 {
        (hubs, shown) = Default::default();
    } else if hubs.len() < SPARSE && shown.len() < total {
        let links: Vec<_> = (0..total).filter(|link| shown.insert(*link)).collect();
        hubs.push(Hub { name: "everything else".into(), kind: "rest", links });
    }
    // Number the shown links from zero, so that the file holds no link that the page cannot show.
    let numbers: HashMap<_, _> = shown.iter().copied().zip(0..).collect();
    for link in hubs.iter_mut().flat_map(|hub| &mut hub.links) {
        *link = numbers[link];
    }
    let vertices = shown.iter().map(|at| &graph.vertices[*at]);
    let links = vertices.filter_map(|it| Some((cut(&it.title, TITLE_LIMIT), it.url()?))).collect();
    let data = serde_json::to_string(&Data { total, links, hubs })?;
    // The page is for showing to others, so secrets are masked. `<` is escaped below, so that a
    // title with `</script>` cannot end the script.
    let data = mask_secrets(&data);
    write!(
        out,
        include_str!("map.html"),
        style = include_str!("map.css"),
        data = Escaped(&data, |c| (c == '<').then_some("\\u003c")),
        layout = include_str!("layout.js"),
        script = include_str!("map.js")
    )
}

/// Chooses the hubs to show. Each name is used once, since a folder `Python` beside the topic
/// Python would show the same links twice.
fn hubs<'a>(graph: &'a Graph) -> Vec<Hub<'a>> {
    let (mut telling, mut hubs) = (graph.telling_hubs(), Vec::new());
    // `telling_hubs` leaves out very large hubs, but a topic is worth showing at any size.
    telling.retain(|hub| hub.kind != VertexKind::Topic);
    telling.extend(graph.hubs().filter(|hub| hub.kind == VertexKind::Topic));
    telling.sort_by_key(|hub| (Reverse(hub.size), hub.number));
    let (mut names, mut index_of_hub) = (HashSet::default(), HashMap::default());
    for (kind, share) in SHARES {
        let of_kind = telling.iter().filter(|hub| hub.kind == kind && hub.size > 1);
        let named = of_kind.filter_map(|hub| Some((hub.number, name(hub)?)));
        for (number, name) in named.filter(|(_, name)| names.insert(gist(name))).take(share) {
            index_of_hub.insert(number, hubs.len());
            hubs.push(Hub { name: cut(name, TITLE_LIMIT), kind: kind.name(), links: Vec::new() });
        }
    }
    for edge in &graph.edges {
        if let Some(&at) = index_of_hub.get(&edge.target) {
            hubs[at].links.push(edge.source);
        }
    }
    hubs
}

/// A key that is the same for `Games` and `game`, and for `SourceForge` and `sourceforge.net`.
fn gist(name: &str) -> String {
    let name = folded(name);
    name.split_once('.').map_or(&*name, |(first, _)| first).trim_end_matches('s').into()
}

/// The hub's label. Returns `None` for a name that says nothing about the links, such as
/// `New folder` or `Bookmarks bar`.
fn name<'a>(hub: &'a Vertex) -> Option<&'a str> {
    let name = hub.short_name();
    let says_nothing = name.trim().is_empty()
        || names_no_subject(name)
        || SHELVES.contains(&name)
        || Role::usually_named(name).is_some();
    (!says_nothing).then_some(name)
}
