//! Bookmarks joined to their hubs: domains, folders, tags, categories and topics.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::categories::category;
use crate::collection::search::topics::{Subject, Topic, topics};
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
    pub title: Cow<'a, str>,
    pub bookmark: Option<&'a Bookmark>,
    /// A hub's bookmarks; for a bookmark, one more than its visits.
    pub size: u64,
}

/// Ends are indexes into `Graph::vertices`.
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

/// The bookmarks may be of sources that were never taken in, so they get an index of their own.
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
        Subject { url: &link.url, title: &link.title, tags: link.tags().into() }
    };
    topics(&index, &(0..bookmarks.len()).collect::<Vec<_>>(), subject)
}

impl Vertex<'_> {
    pub fn id(&self) -> impl std::fmt::Display + use<> {
        struct Id(VertexKind, usize);
        impl std::fmt::Display for Id {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                write!(out, "{}_{}", self.0.name(), self.1)
            }
        }
        Id(self.kind, self.number)
    }

    pub fn url(&self) -> Option<&str> {
        Some(&self.bookmark?.link.url)
    }

    pub fn domain(&self) -> Option<Cow<'_, str>> {
        if self.kind == VertexKind::Domain {
            Some(Cow::Borrowed(&self.title))
        } else {
            site(self.url()?)
        }
    }

    pub fn folder(&self) -> Option<&str> {
        if self.kind == VertexKind::Folder {
            Some(&self.title)
        } else {
            self.bookmark?.folder.as_deref()
        }
    }
}

impl<'a> Graph<'a> {
    /// A domain becomes a hub with `min_threshold` bookmarks.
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

        let vertex = |(number, bookmark): (usize, &&'a Bookmark)| {
            let link = &bookmark.link;
            let title =
                Cow::Borrowed(&**if link.title.is_empty() { &link.url } else { &link.title });
            let size = visits(&link.url).saturating_add(1);
            Vertex { kind: VertexKind::Bookmark, number, title, bookmark: Some(*bookmark), size }
        };
        let mut graph = Graph {
            vertices: bookmarks.iter().enumerate().map(vertex).collect(),
            edges: Vec::new(),
        };
        let mut hubs = HashMap::default();
        for (source, (bookmark, site)) in bookmarks.iter().zip(&sites).enumerate() {
            let domain = site.clone().filter(|site| per_site[&**site] >= min_threshold);
            let category = category(&bookmark.link.url, &bookmark.link.title);
            let fixed = [
                (VertexKind::Domain, domain),
                (VertexKind::Folder, bookmark.folder.as_deref().map(Cow::Borrowed)),
                (VertexKind::Category, category.map(Cow::Borrowed)),
            ];
            let tags =
                bookmark.link.tags().iter().map(|tag| (VertexKind::Tag, Cow::Borrowed(&**tag)));
            let topics =
                topics_of[source].iter().map(|it| (VertexKind::Topic, Cow::from(&it.name)));
            for (kind, title) in fixed
                .into_iter()
                .filter_map(|(kind, title)| Some((kind, title?)))
                .chain(tags)
                .chain(topics)
            {
                let target = *hubs.entry((kind, title.clone())).or_insert_with(|| {
                    let number = graph.vertices.len();
                    graph.vertices.push(Vertex { kind, number, title, bookmark: None, size: 0 });
                    number
                });
                graph.vertices[target].size += 1;
                graph.edges.push(Edge { source, target, weight: 1 });
            }
        }
        graph
    }

    pub fn hubs(&self) -> impl Iterator<Item = &Vertex<'a>> {
        self.vertices.iter().filter(|vertex| vertex.kind != VertexKind::Bookmark)
    }

    /// A hub that holds most of the links says nothing of any. The largest come first.
    pub fn telling_hubs(&self) -> Vec<&Vertex<'a>> {
        let links = self.count(VertexKind::Bookmark) as u64;
        let mut hubs: Vec<_> = self.hubs().filter(|hub| hub.size * 2 <= links).collect();
        hubs.sort_by_key(|hub| (Reverse(hub.size), hub.number));
        hubs
    }

    pub fn count(&self, kind: VertexKind) -> usize {
        self.vertices.iter().filter(|vertex| vertex.kind == kind).count()
    }

    pub fn end_ids(&self, edge: &Edge) -> [impl std::fmt::Display; 2] {
        [edge.source, edge.target].map(|end| self.vertices[end].id())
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
        let place: HashMap<_, _> = hubs.iter().map(|hub| hub.number).zip(0..).collect();

        let mut shared: BTreeMap<(usize, usize), u32> = BTreeMap::new();
        for of_bookmark in self.edges.chunk_by(|a, b| a.source == b.source) {
            let ends = || of_bookmark.iter().filter_map(|edge| place.get(&edge.target).copied());
            for (source, target) in
                ends().flat_map(|source| ends().map(move |target| (source, target)))
            {
                let are_topics =
                    [source, target].iter().all(|end| hubs[*end].kind == VertexKind::Topic);
                if hubs[source].kind < hubs[target].kind || (are_topics && source > target) {
                    *shared.entry((source, target)).or_default() += 1;
                }
            }
        }
        let mut ties: Vec<_> = shared
            .into_iter()
            .map(|((source, target), weight)| Edge { source, target, weight })
            .collect();
        ties.sort_by_key(|edge| (edge.source, Reverse(edge.weight), edge.target));
        let strongest = ties
            .chunk_by(|a, b| a.source == b.source)
            .flat_map(|ties_of_hub| ties_of_hub.iter().take(TIES_PER_HUB));
        Graph { edges: strongest.copied().collect(), vertices: hubs.into_iter().cloned().collect() }
    }
}
