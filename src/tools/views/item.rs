//! An item as a reply shows it.

use std::borrow::Cow;

use serde::Serialize;

use super::check::CheckView;
use crate::actions::select::view::View;
use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::{ItemId, ItemIndex, LapsedBy, Layer, State};
use crate::files::store::{EventRecord, ItemRecord};
use crate::model::text::{any_cut, cut};
use crate::model::{Timestamp, named_enum};
use crate::session::context::CallContext;
use crate::session::reply::TEXT_LIMIT;
use crate::tools::param::Param;

const MAX_TAGS: usize = 20;
const TAG_LIMIT: usize = 100;

named_enum! {
    ReplyDetail { Brief = "brief", Full = "full" }
}

pub const DETAIL: Param =
    Param::choice("detail", ReplyDetail::NAMES, "full gives each whole record with its history.")
        .default("\"brief\"");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ItemView<'a> {
    #[serde(flatten)]
    record: Record<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    remaining_ms: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lapsed_by: Option<LapsedBy>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    left_by_you: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    read: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    attention_state: Option<&'static str>,
    #[serde(flatten)]
    evidence: EvidenceView,
    #[serde(flatten)]
    check: Option<CheckView>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Record<'a> {
    Full(ItemRecord<'a>),
    Brief {
        id: &'a ItemId,
        url: Cow<'a, str>,
        title: String,
        folder: Option<String>,
        added_at: Option<Timestamp>,
        state: Layer,
        history: Vec<EventRecord<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        note: Option<Cow<'a, str>>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tags: Vec<String>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        source_gone: bool,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        truncated: bool,
    },
}

/// The evidence, each part only where it is known.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct EvidenceView {
    #[serde(skip_serializing_if = "Option::is_none")]
    last_used_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    visit_count: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    on_toolbar: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    near_copies: Option<usize>,
}

impl<'a> ItemView<'a> {
    pub fn of(
        view: View<'a>,
        position: ItemIndex,
        detail: ReplyDetail,
        context: &CallContext,
    ) -> ItemView<'a> {
        let View { state, catalog, .. } = view;
        let (item, left_by_you) = (state.item(position), catalog.is_left_by_you(position));
        let lapsed_by = if left_by_you { None } else { state.status(position).lapsed_by };
        let deadline = context.policy.deadline(state.status(position));
        ItemView {
            record: if detail == ReplyDetail::Full {
                Record::Full(ItemRecord::of(item))
            } else {
                brief(state, catalog, position)
            },
            remaining_ms: deadline
                .map(|deadline| (deadline.0 - context.now.at.max(item.entered_at).0).max(0)),
            lapsed_by,
            left_by_you,
            read: state.status(position).is_read,
            attention_state: (detail == ReplyDetail::Full).then_some(
                match (item.layer, lapsed_by) {
                    (Layer::Inbox, _) => "waiting for its turn",
                    (Layer::Pending, _) => "needs a decision",
                    (Layer::Watching, _) => "being watched",
                    (Layer::Kept, _) => "kept",
                    (Layer::Lapsed, _) if left_by_you => "left by you",
                    (Layer::Lapsed, Some(LapsedBy::Drop)) => "dropped",
                    (Layer::Lapsed, _) => "timed out",
                },
            ),
            evidence: EvidenceView::default(),
            check: CheckView::of(&view, position),
        }
    }

    pub fn with_evidence(
        self,
        View { state, catalog, evidence }: View,
        position: ItemIndex,
    ) -> ItemView<'a> {
        let item = state.item(position);
        let used = evidence.use_of(&item.url);
        // Dropping a link is safe only because of copies that will stay.
        let is_live =
            |copy: &ItemIndex| !catalog.is_gone(*copy) && !state.status(*copy).is_dropped();
        let evidence = EvidenceView {
            last_used_at: used.last,
            visit_count: Some(used.visits).filter(|visits| *visits > 0),
            on_toolbar: catalog.is_on_toolbar(position),
            near_copies: Some(state.near_copies().others(position).filter(is_live).count())
                .filter(|n| *n > 0),
        };
        ItemView { evidence, ..self }
    }
}

fn brief<'a>(state: &'a State, catalog: &Catalog, position: ItemIndex) -> Record<'a> {
    let item = state.item(position);
    let (title, folder) = catalog.title_and_folder(state, position);
    let url = cut(&item.url, TEXT_LIMIT);
    let title = cut(title, TEXT_LIMIT);
    let folder = folder.map(|folder| cut(folder, TEXT_LIMIT));
    let note = item.latest_note().map(|note| cut(note, TEXT_LIMIT));
    let truncated = any_cut([&url, &title].into_iter().chain(&folder).chain(&note));
    let tags =
        item.tags().iter().take(MAX_TAGS).map(|tag| cut(tag, TAG_LIMIT).into_owned()).collect();
    let latest = item
        .history
        .last()
        .map(|_| EventRecord::of(item, item.latest_index()).abridged(TEXT_LIMIT));
    let (id, added_at, source_gone) = (&item.id, item.added_at, item.source_gone);
    Record::Brief {
        id,
        url,
        title: title.into_owned(),
        folder: folder.map(Cow::into_owned),
        tags,
        added_at,
        state: item.layer,
        history: latest.into_iter().collect(),
        note,
        source_gone,
        truncated,
    }
}
