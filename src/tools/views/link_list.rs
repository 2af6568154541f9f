//! Links under their folders, as `browse` and `history` list them.

use std::borrow::Cow;

use serde_json::value::{RawValue, to_raw_value};

use super::check::{CheckView, URL_LIMIT};
use super::item::ReplyDetail;
use super::link_line::link_line;
use crate::actions::select::listing::Listed;
use crate::collection::catalog::CopyStatus;
use crate::collection::lifecycle::LapsedBy;
use crate::tools::prelude::*;

const MOST_TAGS: usize = 20;
const TAG_LIMIT: usize = 100;

#[derive(Serialize)]
pub struct Group<'a> {
    folder: Option<String>,
    links: Vec<&'a RawValue>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FullLink<'a> {
    id: &'a str,
    title: Cow<'a, str>,
    url: Cow<'a, str>,
    added_at: Option<Timestamp>,
    state: Layer,
    #[serde(skip_serializing_if = "Option::is_none")]
    lapsed_by: Option<LapsedBy>,
    #[serde(skip_serializing_if = "is_default")]
    left_by_you: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    visit_count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_used_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    read: bool,
    #[serde(skip_serializing_if = "is_default")]
    source_gone: bool,
    #[serde(flatten)]
    check: Option<CheckView>,
}

/// Renders links until they exceed `cap` bytes. `Reply::page` tries several page lengths, and this
/// way each link is rendered only once.
pub fn lines_within<'a>(
    cap: usize,
    view: &View,
    detail: ReplyDetail,
    links: impl Iterator<Item = &'a Listed<'a>>,
) -> Vec<Box<RawValue>> {
    let mut bytes = 0;
    let lines = links.flat_map(|link @ Listed { position, copy }| match detail {
        ReplyDetail::Brief => {
            to_raw_value(&link_line(view.state, *position, &copy.title, copy.is_left_by_you))
        }
        ReplyDetail::Full => to_raw_value(&FullLink::of(view, link)),
    });
    let fitting = lines.take_while(|line| {
        let has_room = bytes < cap;
        bytes += line.get().len();
        has_room
    });
    fitting.collect()
}

impl<'a> FullLink<'a> {
    fn of(view: &View<'a>, &Listed { position, copy }: &Listed<'a>) -> FullLink<'a> {
        let state = view.state;
        let (item, status) = (state.item(position), state.status(position));
        let used = view.evidence.use_of(&item.url);
        FullLink {
            id: state.short_id(position),
            title: cut(&copy.title, TEXT_LIMIT),
            url: cut(&item.url, URL_LIMIT),
            added_at: item.added_at,
            state: item.layer,
            lapsed_by: if copy.is_left_by_you { None } else { status.lapsed_by },
            left_by_you: copy.is_left_by_you,
            note: item.latest_note().map(|note| cut(note, TEXT_LIMIT)),
            tags: item
                .tags()
                .iter()
                .take(MOST_TAGS)
                .map(|tag| cut(tag, TAG_LIMIT).into())
                .collect(),
            visit_count: used.visits,
            last_used_at: used.last,
            read: status.is_read,
            source_gone: copy.presence == CopyStatus::Gone,
            check: CheckView::of(view, position),
        }
    }
}

/// Groups neighbouring links by the folder that they are in. `lines[i]` must be the line of `links[i]`,
/// and any further lines are ignored.
pub fn groups<'a>(links: &[Listed], lines: &'a [Box<RawValue>]) -> Vec<Group<'a>> {
    groups_under(&Vec::from_iter(links.iter().map(|link| link.copy.folder.as_ref())), lines)
}

/// As `groups`, but `folders[i]` is the folder under which `lines[i]` is listed.
pub fn groups_under<'a>(
    folders: &[Option<&FolderPath>],
    lines: &'a [Box<RawValue>],
) -> Vec<Group<'a>> {
    let mut lines = lines.iter().map(|line| &**line);
    let group = |run: &[Option<&FolderPath>]| Group {
        folder: run[0].map(|folder| cut(&folder.typed(), TEXT_LIMIT).into_owned()),
        links: lines.by_ref().take(run.len()).collect(),
    };
    folders.chunk_by(|a, b| a == b).map(group).collect()
}
