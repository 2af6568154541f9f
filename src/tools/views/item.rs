//! An item as a reply shows it.

use std::borrow::Cow;

use super::check::CheckView;
use crate::collection::lifecycle::LapsedBy;
use crate::files::store::{EventRecord, ItemRecord};
use crate::model::named_enum;
use crate::model::text::any_cut;
use crate::tools::prelude::*;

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
    #[serde(skip_serializing_if = "is_default")]
    left_by_you: bool,
    #[serde(skip_serializing_if = "is_default")]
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
        #[serde(skip_serializing_if = "is_default")]
        source_gone: bool,
        #[serde(skip_serializing_if = "is_default")]
        truncated: bool,
    },
}

/// The evidence that helps to decide about a link. A field is left out if nothing is known.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct EvidenceView {
    #[serde(skip_serializing_if = "Option::is_none")]
    last_used_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    visit_count: u64,
    #[serde(skip_serializing_if = "is_default")]
    on_toolbar: bool,
    #[serde(skip_serializing_if = "is_default")]
    near_copies: usize,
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
        let attention_state = match item.layer {
            Layer::Inbox => "waiting for its turn",
            Layer::Pending => "needs a decision",
            Layer::Watching => "being watched",
            Layer::Kept => "kept",
            Layer::Lapsed if left_by_you => "left by you",
            Layer::Lapsed if lapsed_by == Some(LapsedBy::Drop) => "dropped",
            Layer::Lapsed => "timed out",
        };
        let (record, attention_state) = match detail {
            ReplyDetail::Full => (Record::Full(ItemRecord::of(item)), Some(attention_state)),
            ReplyDetail::Brief => (brief(state, catalog, position), None),
        };
        ItemView {
            record,
            remaining_ms: deadline
                .map(|deadline| (deadline.0 - context.now.at.max(item.entered_at).0).max(0)),
            lapsed_by,
            left_by_you,
            read: state.status(position).is_read,
            attention_state,
            evidence: EvidenceView::default(),
            check: CheckView::of(&view, position),
        }
    }

    pub fn with_evidence(self, view: View, position: ItemIndex) -> ItemView<'a> {
        let View { state, catalog, evidence } = view;
        let used = evidence.use_of(&state.item(position).url);
        // A near copy is a reason to drop this link only if that copy will stay.
        let stays = |copy: &ItemIndex| !catalog.is_gone(*copy) && !state.status(*copy).is_dropped();
        let evidence = EvidenceView {
            last_used_at: used.last,
            visit_count: used.visits,
            on_toolbar: catalog.is_on_toolbar(position),
            near_copies: state.near_copies().others(position).filter(stays).count(),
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
    let mut history = Vec::new();
    if !item.history.is_empty() {
        history.push(EventRecord::of(item, item.latest_index()).abridged(TEXT_LIMIT));
    }
    Record::Brief {
        id: &item.id,
        url,
        title: title.into_owned(),
        folder: folder.map(Cow::into_owned),
        tags,
        added_at: item.added_at,
        state: item.layer,
        history,
        note,
        source_gone: item.source_gone,
        truncated,
    }
}
