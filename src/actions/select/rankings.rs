//! Counts a set of links by year, folder, site, tag and topic.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::listing::{ListOrder, links};
use super::selection::Selection;
use super::view::View;
use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::{ItemIndex, State};
use crate::collection::search::topics::{LinkWords, Membership, Topic, topics};
use crate::model::Zone;
use crate::model::address::site;

/// Names with their counts, the largest first.
pub type Ranking<'a> = Vec<(Cow<'a, str>, usize)>;

/// Counts by the year in which each link was added. Undated links are counted under `None`.
pub fn by_year(state: &State, items: &[ItemIndex], zone: Zone) -> BTreeMap<Option<i32>, usize> {
    let mut years = BTreeMap::new();
    for position in items {
        *years.entry(state.item(*position).added_at.map(|at| zone.year_of(at))).or_default() += 1;
    }
    years
}

/// Each link counts in the first of its folders that `selection` takes.
pub fn by_folder<'a>(
    catalog: &'a Catalog,
    items: &[ItemIndex],
    selection: Option<&Selection>,
) -> Ranking<'a> {
    let folder = |position: &ItemIndex| {
        let mut selected = catalog
            .known_copies(*position)
            .filter(|copy| selection.is_none_or(|selection| selection.selects(copy)));
        selected.find_map(|copy| copy.folder.as_deref()).map(Cow::Borrowed)
    };
    rank_by_count(items.iter().filter_map(folder))
}

pub fn by_site<'a>(state: &'a State, items: &[ItemIndex]) -> Ranking<'a> {
    rank_by_count(items.iter().filter_map(|position| site(&state.item(*position).url)))
}

/// Tags that differ only in letter case are counted together, under the first spelling that was met.
pub fn by_tag<'a>(View { state, catalog, .. }: &View, items: &[ItemIndex]) -> Ranking<'a> {
    let mut spellings = HashMap::default();
    let present =
        items.iter().filter(|at| !catalog.is_gone(**at) && !state.status(**at).is_dropped());
    let tags = present.flat_map(|position| state.item(*position).tags());
    rank_by_count(
        tags.map(|tag| spellings.entry(tag.to_lowercase()).or_insert(tag).to_string().into()),
    )
}

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TopicCount {
    topic: String,
    count: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_forms: Vec<String>,
}

/// Each count is the number of lines that `browse` lists for the topic, so a link that is in two
/// folders counts twice.
pub fn by_topic(view: &View, selection: Option<&Selection>) -> Vec<TopicCount> {
    let (View { state, catalog, .. }, listed) = (view, links(view, selection, ListOrder::Oldest));
    let runs: Vec<_> = listed.chunk_by(|a, b| a.position == b.position).collect();
    let documents: Vec<_> = runs.iter().map(|run| run[0].position).collect();
    let subject = |index: usize| {
        let item = state.item(documents[index]);
        LinkWords { url: &item.url, title: &runs[index][0].copy.title, tags: item.tags().into() }
    };
    let counted = |topic: Topic| TopicCount {
        count: topic.members.iter().map(|at| runs[*at].len()).sum(),
        topic: topic.name,
        other_forms: topic.other_forms,
    };
    topics(catalog.index(state), &documents, Membership::AsWordsSelects, subject)
        .into_iter()
        .map(counted)
        .collect()
}

/// What was saved in one year, or without a date if `year` is `None`.
pub struct YearOfSaving<'a> {
    pub year: Option<i32>,
    pub links: usize,
    pub topics: Ranking<'a>,
    pub sites: Ranking<'a>,
}

/// The latest year first. A link counts whatever was decided about it, also once a drop has taken it out
/// of the browser. One that the person has deleted there counts only if the selection asks for such links.
pub fn years_of_saving<'a>(
    view: &View<'a>,
    selection: Option<&Selection>,
    zone: Zone,
) -> Vec<YearOfSaving<'a>> {
    let View { state, catalog, .. } = *view;
    let shows_gone = selection.is_some_and(|it| it.conditions.asks_after_gone_links());
    let mut years: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for position in view.select(selection) {
        if shows_gone || !catalog.is_gone(position) || state.status(position).is_dropped() {
            years
                .entry(state.item(position).added_at.map(|at| zone.year_of(at)))
                .or_default()
                .push(position);
        }
    }
    let sum_up = |(year, items): (Option<i32>, Vec<ItemIndex>)| {
        let subject = |index: usize| {
            let (item, (title, _)) =
                (state.item(items[index]), catalog.title_and_folder(state, items[index]));
            LinkWords { url: &item.url, title, tags: item.tags().into() }
        };
        let topics =
            topics(catalog.index(state), &items, Membership::AsWordsSelects, subject).into_iter();
        let topics = topics.map(|topic| (topic.name.into(), topic.members.len())).collect();
        YearOfSaving { year, links: items.len(), topics, sites: by_site(state, &items) }
    };
    years.into_iter().rev().map(sum_up).collect()
}

pub fn rank_by_count<'a>(names: impl Iterator<Item = Cow<'a, str>>) -> Ranking<'a> {
    let mut counts: HashMap<_, usize> = HashMap::default();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let mut ranking: Ranking = counts.into_iter().collect();
    ranking.sort_unstable_by(|a, b| (Reverse(a.1), &a.0).cmp(&(Reverse(b.1), &b.0)));
    ranking
}
