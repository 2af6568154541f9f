//! The map: one page that holds its data, its style and its script, and may make no request.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Write};

use serde::Serialize;

use crate::library::graph::{Graph, Kind, Vertex};
use crate::model::Role;
use crate::model::secrets::mask_secrets;
use crate::model::text::{cut, folded};

/// What the links are about comes first, which takes in their tags. More would crowd a screen.
const SHARES: [(Kind, usize); 3] = [(Kind::Topic, 52), (Kind::Folder, 14), (Kind::Domain, 6)];
const TITLE_LIMIT: usize = 200;

#[derive(Serialize)]
struct Data<'a> {
    /// Each is a title and a URL.
    links: Vec<(Cow<'a, str>, &'a str)>,
    hubs: Vec<Hub<'a>>,
}

#[derive(Serialize)]
struct Hub<'a> {
    name: Cow<'a, str>,
    kind: Kind,
    links: Vec<usize>,
}

pub fn write(out: &mut impl Write, graph: &Graph) -> io::Result<()> {
    let links =
        graph.vertices.iter().filter_map(|it| Some((cut(&it.title, TITLE_LIMIT), it.url()?)));
    let data = serde_json::to_string(&Data { links: links.collect(), hubs: hubs(graph) })?;
    // The page is for showing to others, and no title may end its script.
    let data = mask_secrets(&data).replace('<', "\\u003c");
    write!(
        out,
        include_str!("map.html"),
        style = include_str!("map.css"),
        data = data,
        layout = include_str!("layout.js"),
        script = include_str!("map.js")
    )
}

/// One hub for each name: a folder `Python` beside the topic would show the same links twice.
fn hubs<'a>(graph: &'a Graph) -> Vec<Hub<'a>> {
    let (telling, mut hubs) = (graph.telling_hubs(), Vec::new());
    let (mut names, mut places) = (std::collections::HashSet::new(), HashMap::new());
    for (kind, share) in SHARES {
        let of_kind = telling.iter().filter(|hub| hub.kind == kind && hub.size > 1);
        let named = of_kind.filter_map(|hub| Some((hub.number, name(hub)?)));
        for (number, name) in named.filter(|(_, name)| names.insert(folded(name))).take(share) {
            places.insert(number, hubs.len());
            hubs.push(Hub { name: cut(name, TITLE_LIMIT), kind, links: Vec::new() });
        }
    }
    for edge in &graph.edges {
        places.get(&edge.target).into_iter().for_each(|at| hubs[*at].links.push(edge.source));
    }
    hubs
}

/// A folder goes by its own name. A browser's top folders have none that says anything.
fn name<'a>(hub: &'a Vertex) -> Option<&'a str> {
    const SHELVES: [&str; 4] = ["Unread", "Archive", "Read Archive", "New folder"];
    let name = if hub.kind == Kind::Folder { hub.title.rsplit('/').next()? } else { &hub.title };
    let says_nothing =
        name.trim().is_empty() || SHELVES.contains(&name) || Role::usually_named(name).is_some();
    (!says_nothing).then_some(name)
}
