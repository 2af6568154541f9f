//! Builds a graph of bookmarks. A hub is a vertex for something that bookmarks can have in common:
//! a domain, folder, tag, category or topic. Each bookmark has an edge to each of its hubs.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::HashMap;

use super::categories::category;
use crate::collection::search::topics::{LinkWords, Membership, Topic, topics};
use crate::collection::search::{Index, SearchField};
use crate::model::address::site;
use crate::model::{Bookmark, named_enum};

/// In a summary, each hub keeps only its strongest ties, or the picture is a tangle.
const TIES_PER_HUB: usize = 2;

named_enum! {
    VertexKind { Bookmark = "bookmark", Domain = "domain", Folder = "folder", Tag = "tag", Category = "category", Topic = "topic" }
}

#[derive(Clone)]
pub struct Vertex<'a> {
    pub kind: VertexKind,
    /// Unique in the whole graph, and the same in its summary.
    pub number: usize,
    /// The name in a saved graph, such as `folder_12`.
    pub id: String,
    pub title: Cow<'a, str>,
    pub bookmark: Option<&'a Bookmark>,
    /// For a hub, the number of its bookmarks. For a bookmark, the number of its visits plus one.
    pub size: u64,
}

/// `source` and `target` are indexes into `Graph::vertices`.
#[derive(Clone, Copy)]
pub struct Edge {
    pub source: usize,
    pub target: usize,
    pub weight: u32,
}

#[derive(Default)]
pub struct Graph<'a> {
    pub vertices: Vec<Vertex<'a>>,
    pub edges: Vec<Edge>,
}

/// Finds the topics of these bookmarks. They may come from sources that were never taken in, so
/// they get a search index of their own.
pub fn topics_of(bookmarks: &[&Bookmark]) -> Vec<Topic> {
    let mut index = Index::with_capacity(bookmarks.len());
    for Bookmark { link, folder, .. } in bookmarks {
        index.add(SearchField::Title, &link.title);
        link.tags().iter().for_each(|tag| index.add(SearchField::Tags, tag));
        folder.iter().for_each(|folder| index.add(SearchField::Folder, folder));
        link.note().iter().for_each(|note| index.add(SearchField::Note, note));
        index.finish(&link.url, None);
    }
    let subject = |at: usize| {
        let link = &bookmarks[at].link;
        LinkWords { url: &link.url, title: &link.title, tags: link.tags().into() }
    };
    topics(&index, &(0..bookmarks.len()).collect::<Vec<_>>(), Membership::AsWordsSelects, subject)
}

impl Vertex<'_> {
    /// The title, or for a folder the last name in its path.
    pub fn short_name(&self) -> &str {
        match self.title.rsplit_once('/') {
            Some((_, name)) if self.kind == VertexKind::Folder => name,
            _ => &self.title,
        }
    }

    pub fn url(&self) -> Option<&str> {
        Some(&self.bookmark?.link.url)
    }

    pub fn domain(&self) -> Option<Cow<'_, str>> {
        match self.kind {
            VertexKind::Domain => Some(Cow::Borrowed(&self.title)),
            _ => site(self.url()?),
        }
    }

    pub fn folder(&self) -> Option<&str> {
        match self.kind {
            VertexKind::Folder => Some(&self.title),
            _ => self.bookmark?.folder.as_deref(),
        }
    }
}

impl<'a> Graph<'a> {
    /// The bookmarks are the first vertices, in their order. A domain becomes a hub only if it has
    /// at least `min_threshold` bookmarks.
    pub fn of(
        bookmarks: &[&'a Bookmark],
        visits: impl Fn(&str) -> u64,
        min_threshold: usize,
        topics: &'a [Topic],
    ) -> Graph<'a> {
        let mut topics_of = vec![Vec::new(); bookmarks.len()];
        for topic in topics {
            topic.members.iter().for_each(|at| topics_of[*at].push(topic));
        }
        let sites: Vec<_> = bookmarks.iter().map(|bookmark| site(&bookmark.link.url)).collect();
        let mut per_site: HashMap<&str, usize> = HashMap::default();
        sites.iter().flatten().for_each(|site| *per_site.entry(site).or_default() += 1);

        let mut graph = Graph::default();
        for &bookmark in bookmarks {
            let link = &bookmark.link;
            let title: &str = if link.title.is_empty() { &link.url } else { &link.title };
            let size = visits(&link.url).saturating_add(1);
            graph.add_vertex(VertexKind::Bookmark, title.into(), Some(bookmark), size);
        }
        let mut hubs = HashMap::default();
        for (source, Bookmark { link, folder, .. }) in bookmarks.iter().copied().enumerate() {
            let mut join = |kind, title: Cow<'a, str>| {
                let hub = hubs.entry((kind, title.clone()));
                let target = *hub.or_insert_with(|| graph.add_vertex(kind, title, None, 0));
                graph.vertices[target].size += 1;
                graph.edges.push(Edge { source, target, weight: 1 });
            };
            if let Some(site) = &sites[source]
                && per_site[&**site] >= min_threshold
            {
                join(VertexKind::Domain, site.clone());
            }
            if let Some(folder) = folder.as_deref() {
                join(VertexKind::Folder, folder.into());
            }
            if let Some(category) = category(&link.url, &link.title) {
                join(VertexKind::Category, category.into());
            }
            link.tags().iter().for_each(|tag| join(VertexKind::Tag, Cow::Borrowed(tag)));
            topics_of[source].iter().for_each(|it| join(VertexKind::Topic, Cow::from(&it.name)));
        }
        graph
    }

    /// Returns the number of the new vertex.
    fn add_vertex(
        &mut self,
        kind: VertexKind,
        title: Cow<'a, str>,
        bookmark: Option<&'a Bookmark>,
        size: u64,
    ) -> usize {
        let number = self.vertices.len();
        let id = format!("{}_{number}", kind.name());
        self.vertices.push(Vertex { kind, number, id, title, bookmark, size });
        number
    }

    pub fn hubs(&self) -> impl Iterator<Item = &Vertex<'a>> {
        self.vertices.iter().filter(|vertex| vertex.kind != VertexKind::Bookmark)
    }

    /// The hubs that have at most half of the links, largest first. A hub that has most of the
    /// links tells nothing about any of them.
    fn telling_hubs(&self) -> Vec<&Vertex<'a>> {
        let links = self.count(VertexKind::Bookmark) as u64;
        let mut hubs: Vec<_> = self.hubs().filter(|hub| hub.size * 2 <= links).collect();
        hubs.sort_by_key(|hub| (Reverse(hub.size), hub.number));
        hubs
    }

    pub fn count(&self, kind: VertexKind) -> usize {
        self.vertices.iter().filter(|vertex| vertex.kind == kind).count()
    }

    pub fn end_ids(&self, edge: &Edge) -> [&str; 2] {
        [edge.source, edge.target].map(|end| self.vertices[end].id.as_str())
    }

    /// An edge is named for what it leads to.
    pub fn edge_type(&self, edge: &Edge) -> &'static str {
        match self.vertices[edge.target].kind {
            VertexKind::Domain | VertexKind::Bookmark => "belongstodomain",
            VertexKind::Folder => "infolder",
            VertexKind::Tag => "hastag",
            VertexKind::Category => "incategory",
            VertexKind::Topic => "abouttopic",
        }
    }

    /// The `count` largest hubs, tied to each other by the bookmarks that they share.
    pub fn summary(&self, count: usize) -> Graph<'a> {
        let mut hubs = self.telling_hubs();
        hubs.truncate(count);
        let index_in_summary: HashMap<_, _> = hubs.iter().map(|hub| hub.number).zip(0..).collect();

        let mut shared = HashMap::default();
        for of_bookmark in self.edges.chunk_by(|a, b| a.source == b.source) {
            let indexes = of_bookmark.iter().filter_map(|edge| index_in_summary.get(&edge.target));
            for &source in indexes.clone() {
                for &target in indexes.clone() {
                    // Count each pair in one direction only. Two hubs of one kind are tied only
                    // if they are topics.
                    let (from, to) = (hubs[source].kind, hubs[target].kind);
                    let are_topics = from == VertexKind::Topic && to == VertexKind::Topic;
                    if from < to || (are_topics && source > target) {
                        let tie = Edge { source, target, weight: 0 };
                        shared.entry((source, target)).or_insert(tie).weight += 1;
                    }
                }
            }
        }
        let mut ties: Vec<Edge> = shared.into_values().collect();
        ties.sort_by_key(|edge| (edge.source, Reverse(edge.weight), edge.target));
        let strongest = ties
            .chunk_by(|a, b| a.source == b.source)
            .flat_map(|ties_of_hub| ties_of_hub.iter().take(TIES_PER_HUB));
        Graph { edges: strongest.copied().collect(), vertices: hubs.into_iter().cloned().collect() }
    }
}
