//! The head of a ranking, as a reply shows it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::model::text::cut;

#[derive(Serialize)]
pub struct Top<'a> {
    #[serde(flatten)]
    name: BTreeMap<&'static str, Cow<'a, str>>,
    count: usize,
}

/// The first `count` names, each under `key` and cut to `limit` characters.
pub fn top_of<'a>(
    ranking: &'a [(Cow<'a, str>, usize)],
    key: &'static str,
    count: usize,
    limit: usize,
) -> Vec<Top<'a>> {
    ranking
        .iter()
        .take(count)
        .map(|(name, count)| Top { name: [(key, cut(name, limit))].into(), count: *count })
        .collect()
}
