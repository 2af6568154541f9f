//! A plan in figures and words, for `export_clean`, its preview, and `verify_clean`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::actions::apply::export::Exported;
use crate::actions::apply::timed_out::TimedOut;
use crate::actions::apply::waiting_batches::{BatchKind, WaitingBatch};
use crate::collection::tree::EntryId;
use crate::collection::tree::plan::{OperationKind, PlanOperation};
use crate::tools::prelude::*;

const FOLDERS: usize = 50;
const TITLES: usize = 3;
const TITLE_LIMIT: usize = 100;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    before: usize,
    removed: usize,
    after: usize,
    changes: Counts,
    #[serde(skip_serializing_if = "is_default")]
    left_out: usize,
    #[serde(skip_serializing_if = "is_default")]
    annotated: usize,
    #[serde(skip_serializing_if = "is_default")]
    left_by_you: usize,
    #[serde(skip_serializing_if = "is_default")]
    skipped: Skipped,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    waiting_batches: Vec<WaitingBatch>,
}

/// The links that a merge or `alsoTimedOut` leaves alone, by cause.
#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Skipped {
    #[serde(skip_serializing_if = "is_default")]
    protected: usize,
    #[serde(skip_serializing_if = "is_default")]
    on_toolbar: usize,
    #[serde(skip_serializing_if = "is_default")]
    never_listed: usize,
    #[serde(skip_serializing_if = "is_default")]
    timed_out: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Counts {
    dropped: usize,
    moved: usize,
    retitled: usize,
    added: usize,
    restored: usize,
    #[serde(skip_serializing_if = "is_default")]
    folders_removed: usize,
    #[serde(skip_serializing_if = "is_default")]
    folders_moved: usize,
    #[serde(skip_serializing_if = "is_default")]
    folders_renamed: usize,
    #[serde(skip_serializing_if = "is_default")]
    folders_restored: usize,
    #[serde(skip_serializing_if = "is_default")]
    folders_sorted: usize,
    #[serde(skip_serializing_if = "is_default")]
    readdressed: usize,
}

impl Figures {
    pub fn of(settled: &Exported) -> Figures {
        let Exported { tree, plan, merged, timed_out, waiting_batches, .. } = settled;
        let none = TimedOut::default();
        let timed_out = timed_out.as_ref().unwrap_or(&none);
        let wanted = &tree.wanted;
        let is_link = |id: &EntryId| wanted.bookmark(*id).is_some();
        let of_kind = |kind| plan.iter().filter(move |it| it.kind == kind).map(|it| it.entry);
        let links = |kind| of_kind(kind).filter(is_link).count();
        let folders = |kind| of_kind(kind).filter(|id| wanted.folder(*id).is_some()).count();
        Figures {
            before: wanted.seen.ids().filter(|id| wanted.seen.is_shown(*id) && is_link(id)).count(),
            removed: links(OperationKind::Drop),
            after: wanted.order.iter().filter(|id| wanted.stays(**id) && is_link(id)).count(),
            changes: Counts {
                dropped: links(OperationKind::Drop),
                moved: links(OperationKind::Move),
                retitled: links(OperationKind::Retitle),
                added: links(OperationKind::Add),
                restored: links(OperationKind::PutBack),
                folders_removed: folders(OperationKind::Drop),
                folders_moved: folders(OperationKind::Move),
                folders_renamed: folders(OperationKind::Retitle),
                folders_restored: folders(OperationKind::PutBack),
                folders_sorted: folders(OperationKind::Sort),
                readdressed: links(OperationKind::Readdress),
            },
            left_out: merged.left_out,
            annotated: merged.annotated,
            left_by_you: merged.left_by_you + timed_out.left_by_you,
            skipped: Skipped {
                protected: merged.protected + timed_out.protected,
                on_toolbar: timed_out.on_toolbar,
                never_listed: timed_out.never_listed,
                timed_out: merged.timed_out,
            },
            waiting_batches: waiting_batches.clone(),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Preview<'a> {
    preview: bool,
    #[serde(flatten)]
    figures: &'a Figures,
    additions: &'a [Additions],
    #[serde(skip_serializing_if = "is_default")]
    further_folders: usize,
    next_step: &'a NextStep,
}

/// What is to be added to one folder.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Additions {
    folder: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    new_folder: bool,
    count: usize,
    sample: Vec<String>,
}

/// The preview of `export_clean`. It lists the folders that gain the most links, as many as fit.
pub fn preview(settled: &Exported, cap: usize) -> Reply {
    let wanted = &settled.tree.wanted;
    let mut by_folder: BTreeMap<EntryId, Additions> = BTreeMap::new();
    for &PlanOperation { entry, .. } in
        settled.plan.iter().filter(|it| it.kind == OperationKind::Add)
    {
        let Some(link) = wanted.bookmark(entry) else { continue };
        let folder = wanted.entries[entry].parent;
        let additions = by_folder.entry(folder).or_insert_with(|| Additions {
            folder: wanted.path(folder).map(|path| cut(&path.typed(), TEXT_LIMIT).into()),
            new_folder: !wanted.is_root(folder) && !wanted.seen.is_shown(folder),
            ..Additions::default()
        });
        additions.count += 1;
        if additions.sample.len() < TITLES {
            let name = if link.title.trim().is_empty() { &link.url } else { &link.title };
            additions.sample.push(cut(name, TITLE_LIMIT).into());
        }
    }
    let mut additions: Vec<_> = by_folder.into_values().collect();
    additions.sort_by_key(|additions| Reverse(additions.count));
    let next_step = if settled.plan.is_empty() && settled.merged.annotated == 0 {
        NextStep::new("nothing-to-remove", "Nothing is waiting for this source, or to be merged.")
    } else {
        let why =
            "Nothing was written. Show this to the user; on a yes, call again without preview.";
        NextStep::new("confirm-export", why)
    };
    let (figures, next_step) = (Figures::of(settled), with_batch_notices(next_step, settled));
    Reply::fitted(cap, 0, additions.len().min(FOLDERS), |shown| {
        Reply::json(&Preview {
            preview: true,
            figures: &figures,
            additions: &additions[..shown],
            further_folders: additions.len() - shown,
            next_step: &next_step,
        })
    })
}

/// Adds what the person should be told about merges and `alsoTimedOut`: what this call left out,
/// and what the plan still carries from earlier calls.
pub fn with_batch_notices(step: NextStep, settled: &Exported) -> NextStep {
    let Exported { merged, timed_out, waiting_batches, .. } = settled;
    let of_timed_out = |count: fn(&TimedOut) -> usize| timed_out.as_ref().map_or(0, count);
    let earlier = |kind| {
        let of_kind = waiting_batches.iter().filter(move |batch| batch.kind == kind);
        let is_asked_now = |id: &Option<_>| id.is_some() && id.as_ref() == settled.batch();
        of_kind.filter(|batch| !is_asked_now(&batch.batch_id)).map(|batch| batch.count).sum()
    };
    let notices = [
        (merged.left_out, "The merge leaves out {} that only another browser can open."),
        (
            merged.left_by_you,
            "The merge leaves out {} that the user unticked or deleted after an earlier merge. To \
                add such a link after all, call organize with its id and bringBack.",
        ),
        (of_timed_out(|it| it.on_toolbar), "alsoTimedOut spares {} on the toolbar."),
        (of_timed_out(|it| it.never_listed), "alsoTimedOut spares {} that today has never listed."),
        (
            of_timed_out(|it| it.left_by_you),
            "alsoTimedOut spares {} that the user unticked or put back.",
        ),
        (
            earlier(BatchKind::Merge),
            "Tell the user that this plan also adds {} from an earlier merge. undo with its batchId in \
             waitingBatches cancels that.",
        ),
        (
            earlier(BatchKind::AlsoTimedOut),
            "Tell the user that this plan also takes out {} from an earlier alsoTimedOut. restore \
             spares single links, and undo cancels a batch that has a batchId in waitingBatches.",
        ),
    ];
    notices.into_iter().fold(step, |step, (count, text)| step.and_count(count, "link", text))
}

/// A sentence for `NextStep::and_count`, about the links whose tags the apply page cannot set.
pub const TAGS_WAITING: &str = "The page cannot set tags or keywords, even on a bookmark that it \
    creates. This server keeps those of {}, and only the clean file carries them: call \
    export_clean without pageOnly, and give the user its fileSteps.";
