//! The top of a ranking, such as `[{"site": "example.org", "count": 12}]`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::tools::prelude::*;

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
    let top = ranking.iter().take(count);
    top.map(|(name, count)| Top { name: [(key, cut(name, limit))].into(), count: *count }).collect()
}
