//! What the map shows: every link once, and the subjects under which links lie. A subject is one of the
//! person's own folders or tags, or a topic that recurs in the titles.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::HashMap;

use crate::collection::catalog::{SHELVES, is_name_of_an_import};
use crate::collection::lifecycle::changes::is_same_tag;
use crate::collection::search::topics::{LinkWords, Membership, topics};
use crate::collection::search::word_forms::base_form;
use crate::collection::search::{Index, SearchField};
use crate::model::saved_tabs::names_no_subject;
use crate::model::secrets::has_secret;
use crate::model::text::folded;
use crate::model::time::earliest;
use crate::model::{Bookmark, FolderPath, Role, Text, Timestamp, named_enum};

/// More subjects than this would crowd a screen.
const MOST_SUBJECTS: usize = 56;
/// Folders get this many of those places, or more if there are not enough topics.
const PLACES_FOR_FOLDERS: usize = 24;
/// With fewer links than this, a plain list says more than a map.
const FEWEST_LINKS: usize = 20;

named_enum! {
    SubjectKind { Topic = "topic", Tag = "tag", Folder = "folder" }
}

/// One URL, with what all its copies have.
pub struct MapLink<'a> {
    pub url: &'a Text,
    pub title: &'a str,
    pub added_at: Option<Timestamp>,
    pub folders: Vec<&'a FolderPath>,
    pub tags: Cow<'a, [Text]>,
}

pub struct MapSubject {
    pub name: String,
    pub kind: SubjectKind,
    /// A folder's whole path.
    pub path: Option<FolderPath>,
    /// Indexes into `MapContents::links`, in rising order.
    pub links: Vec<usize>,
}

pub struct MapContents<'a> {
    /// The newest first.
    pub links: Vec<MapLink<'a>>,
    /// The largest first.
    pub subjects: Vec<MapSubject>,
}

impl<'a> MapContents<'a> {
    pub fn of(bookmarks: &[&'a Bookmark]) -> MapContents<'a> {
        let links = distinct_links(bookmarks);
        let (mut folders, mut topics) = (folder_subjects(&links), topic_subjects(&links));
        let folder_count = PLACES_FOR_FOLDERS.max(MOST_SUBJECTS.saturating_sub(topics.len()));
        folders.truncate(folder_count);
        tell_namesakes_apart(&mut folders);
        topics.retain(|topic| !folders.iter().any(|folder| repeats(topic, folder)));
        topics.truncate(MOST_SUBJECTS - folders.len());
        let mut subjects: Vec<_> = folders.into_iter().chain(topics).collect();
        subjects.sort_by_key(|subject| Reverse(subject.links.len()));
        MapContents { links, subjects }
    }

    /// Whether clouds would say nothing: there are few links, or they are all on one subject.
    pub fn is_plain_list(&self) -> bool {
        let total = self.links.len();
        let partial = self.subjects.iter().filter(|it| !is_nearly_all(it.links.len(), total));
        total < FEWEST_LINKS || partial.count() < 2
    }
}

fn is_nearly_all(part: usize, whole: usize) -> bool {
    part * 10 >= whole * 9
}

fn distinct_links<'a>(bookmarks: &[&'a Bookmark]) -> Vec<MapLink<'a>> {
    let (mut links, mut indexes) = (Vec::<MapLink>::new(), HashMap::default());
    for Bookmark { link, folder, .. } in bookmarks {
        let index = *indexes.entry(&link.url).or_insert(links.len());
        let Some(known) = links.get_mut(index) else {
            let (folders, tags) = (folder.iter().collect(), link.tags().into());
            links.push(MapLink {
                url: &link.url,
                title: &link.title,
                added_at: link.added_at,
                folders,
                tags,
            });
            continue;
        };
        if known.title.trim().is_empty() {
            known.title = &link.title;
        }
        known.added_at = earliest(known.added_at, link.added_at);
        known.folders.extend(folder.as_ref().filter(|it| !known.folders.contains(it)));
        for tag in link.tags() {
            if !known.tags.iter().any(|other| is_same_tag(other, tag)) {
                known.tags.to_mut().push(tag.clone());
            }
        }
    }
    links.sort_by_key(|link| Reverse(link.added_at));
    links
}

/// A topic counts as a tag if all its links have that tag.
fn topic_subjects(links: &[MapLink]) -> Vec<MapSubject> {
    let mut index = Index::with_capacity(links.len());
    for link in links {
        index.add(SearchField::Title, link.title);
        link.tags.iter().for_each(|tag| index.add(SearchField::Tags, tag));
        index.finish("", None);
    }
    let subject = |at: usize| LinkWords {
        url: links[at].url,
        title: links[at].title,
        tags: Cow::Borrowed(&links[at].tags),
    };
    let found = topics(&index, &Vec::from_iter(0..links.len()), Membership::ByTitleOrTags, subject);
    let subjects = found.into_iter().map(|topic| {
        let has_tag =
            |at: &usize| links[*at].tags.iter().any(|tag| is_same_tag(tag.trim(), &topic.name));
        let kind =
            if topic.members.iter().all(has_tag) { SubjectKind::Tag } else { SubjectKind::Topic };
        MapSubject { name: topic.name, kind, path: None, links: topic.members }
    });
    subjects.collect()
}

/// The folders that are worth showing, largest first. Each holds the links of its subfolders too.
fn folder_subjects(links: &[MapLink]) -> Vec<MapSubject> {
    let mut directly_in: HashMap<&FolderPath, Vec<usize>> = HashMap::default();
    for (index, link) in links.iter().enumerate() {
        link.folders.iter().for_each(|folder| directly_in.entry(folder).or_default().push(index));
    }
    let mut below: HashMap<FolderPath, Vec<usize>> = HashMap::default();
    for (folder, links) in directly_in {
        folder.lineage().for_each(|above| below.entry(above).or_default().extend(&links));
    }
    below.retain(|path, _| names_a_subject(path));
    let mut folders: Vec<_> = below.into_iter().collect();
    for (_, members) in &mut folders {
        members.sort_unstable();
        members.dedup();
    }
    folders.retain(|(_, members)| members.len() > 1);
    folders.sort_unstable_by(|a, b| (b.1.len(), &a.0).cmp(&(a.1.len(), &b.0)));
    folders.truncate(4 * MOST_SUBJECTS);

    // Subfolders say more than a folder around nearly the whole collection, or around nearly nothing else.
    let only_wraps_another = |(path, members): &(FolderPath, Vec<usize>)| {
        let mut inside = folders.iter().filter(|(inner, _)| inner != path && inner.is_within(path));
        inside.any(|(_, its)| {
            is_nearly_all(members.len(), links.len()) || is_nearly_all(its.len(), members.len())
        })
    };
    let subject = |(path, members): &(FolderPath, Vec<usize>)| MapSubject {
        name: last_names(path, 1),
        kind: SubjectKind::Folder,
        path: Some(path.clone()),
        links: members.clone(),
    };
    folders.iter().filter(|it| !only_wraps_another(it)).map(subject).collect()
}

/// A name that a program has given, such as `New folder`, names no subject. A path with a secret is left
/// out too, because the secret could not be recognised and masked in a part of that path.
fn names_a_subject(path: &FolderPath) -> bool {
    let name = path.names().last().unwrap_or_default().trim();
    let is_a_programs = names_no_subject(name)
        || is_name_of_an_import(name)
        || SHELVES.contains(&name)
        || Role::usually_named(name).is_some();
    name.contains(|c: char| !c.is_whitespace() && !c.is_ascii_punctuation())
        && !is_a_programs
        && !has_secret(path)
}

fn last_names(path: &FolderPath, count: usize) -> String {
    Vec::from_iter(path.names().skip(path.depth().saturating_sub(count)).map(str::trim)).join(" › ")
}

/// Gives folders of one name as much of their paths as tells them apart, as in `Work › Docs` and `Home › Docs`.
fn tell_namesakes_apart(folders: &mut [MapSubject]) {
    let paths: Vec<_> = folders.iter().filter_map(|folder| folder.path.clone()).collect();
    for (folder, path) in folders.iter_mut().zip(&paths) {
        let is_unique = |count: &usize| {
            let name = last_names(path, *count).to_lowercase();
            paths
                .iter()
                .all(|other| other == path || last_names(other, *count).to_lowercase() != name)
        };
        folder.name = last_names(path, (1..path.depth()).find(is_unique).unwrap_or(path.depth()));
    }
}

/// Whether the topic has the folder's name, and at least half of its links lie in that folder.
fn repeats(topic: &MapSubject, folder: &MapSubject) -> bool {
    let name = folder.path.as_ref().map(|path| last_names(path, 1)).unwrap_or_default();
    let shared = || topic.links.iter().filter(|at| folder.links.binary_search(at).is_ok()).count();
    base_form(&folded(&topic.name)) == base_form(&folded(&name))
        && shared() * 2 >= topic.links.len()
}
