//! `decide`: keep, watch or drop items of the queue.

use serde::Deserialize;

use crate::actions::decide::{Decision, FilingReport};
use crate::actions::organize::request::folder_names;
use crate::collection::lifecycle::decide::{Action, Applied};
use crate::collection::lifecycle::{Actor, RefusalReason, State, Status};
use crate::model::FolderPath;
use crate::model::text::{counted, cut};
use crate::session::reply::{NextStep, TEXT_LIMIT};
use crate::tools::param::ParamKind;
use crate::tools::prelude::*;
use crate::tools::views::results::{self, ACTION, ACTOR_CLAIM, IDS, NOTE, REDECIDE, UNTIL};

const MAX_IDS: usize = 100;

const FURTHER: &[Param] = &[
    Param::new("ids", ParamKind::Texts { most: 25 }, "").required(),
    Param::choice("action", Action::NAMES, "").required(),
    Param::text("toFolder", ""),
    Param::text("until", ""),
    Param::text("note", ""),
];

pub const TOOL: Tool = Tool {
    name: "decide",
    title: "Keep, watch or drop links",
    description: "Record the user's decision on pending links; for any other, pass redecide. A drop is a mark: \
        nothing is deleted and the browser is untouched. Call it only for what the user confirmed. The server \
        cannot verify that; the real guards are the client's approval prompt and undo.",
    effect: Effect::Replaces,
    set: ToolSet::Lifecycle,
    params: &[
        IDS,
        ACTION,
        Param::text("toFolder", "Also file them here, such as a folder of filedWith."),
        UNTIL,
        Param::new(
            "also",
            ParamKind::Objects { of: FURTHER, most: 50 },
            "Further decisions, in the same batch.",
        ),
        REDECIDE,
        ACTOR_CLAIM,
        NOTE,
    ],
    run,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Input {
    #[serde(flatten)]
    first: Group,
    #[serde(default)]
    also: Vec<Group>,
    redecide: bool,
    actor_claim: Option<Actor>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Group {
    ids: Vec<String>,
    action: Action,
    to_folder: Option<String>,
    until: Option<String>,
    note: Option<String>,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { first, also, redecide, actor_claim } = arguments.parse()?;
    let context = session.context()?;
    let misfiled = |mistake| ToolError::breaks(format!("toFolder {mistake}"));
    let mut decisions = Vec::new();
    for Group { mut ids, action, to_folder, until, note } in [first].into_iter().chain(also) {
        let mut call = session.call(&context, TOOL.name, actor_claim, note.as_deref())?;
        call.until = context.end_of_watch(until.as_deref(), action)?;
        if to_folder.is_some() && action == Action::Drop {
            return Err(ToolError::breaks(
                "toFolder is for keep or watch: a dropped link is filed nowhere",
            ));
        }
        to_folder.as_deref().map(folder_names).transpose().map_err(misfiled)?;
        session.state()?.expand_ids(&mut ids)?;
        decisions.push(Decision { call, ids, action, redecides: redecide, to_folder });
    }
    let ids: Vec<_> = decisions.iter().flat_map(|decision| decision.ids.clone()).collect();
    if ids.len() > MAX_IDS {
        return Err(ToolError::breaks(format!(
            "one call takes {MAX_IDS} ids; for more, use sweep"
        )));
    }
    let is_about_copies = decisions.iter().any(Decision::is_about_copies);
    if is_about_copies {
        session.read_collection(Freshness::Exact);
    }
    let is_authorized = decisions[0].call.is_authorized();
    let ((applied, filed, offer), housekeeping, state) =
        session.update(&context, HousekeepingScope::ExpiryAndDrip, |state, collection| {
            let (mut all, mut filed) = (Applied::default(), FilingReport::default());
            for decision in &decisions {
                let Applied { batch, outcomes } = decision
                    .apply(state, &mut filed, &mut |state| collection.catalog(state))
                    .map_err(misfiled)?;
                all.batch = all.batch.or(batch);
                all.outcomes.extend(outcomes);
            }
            let is_last = is_authorized && state.count(Status::is_open) == 0;
            Ok((all, filed, is_last.then(|| context.offer_a_sitting(state)).flatten()))
        })?;
    let has_a_change =
        decisions.iter().any(|it| it.action == Action::Drop || it.to_folder.is_some());
    let may_export = context.can_sweep && has_a_change && applied.batch.is_some();
    let export = (may_export && housekeeping.outdated.is_empty())
        .then(|| "export_clean with pageOnly brings it to the browser.".into());
    let next_step = if is_authorized {
        tell_of_filing(advise(state, &applied), &filed).and(export).and(offer)
    } else {
        results::ask_the_user()
    };
    Ok(results::reply_by_id(state, &ids, &applied, housekeeping, next_step))
}

/// There is no preview, so a slip in the path must show here.
fn tell_of_filing(
    step: NextStep,
    FilingReport { new_folders, out_of_reach }: &FilingReport,
) -> NextStep {
    let new = |path: &FolderPath| format!("The folder {} is new.", cut(&path.typed(), TEXT_LIMIT));
    let unfiled = (*out_of_reach > 0).then(|| {
        format!(
            "{} could not be filed: a folder is protected, the link was deleted in the browser, or that cannot be read.",
            counted(*out_of_reach, "link")
        )
    });
    new_folders.iter().fold(step, |step, path| step.and(Some(new(path)))).and(unfiled)
}

fn advise(state: &State, applied: &Applied) -> NextStep {
    let refused: Vec<_> = applied.outcomes.iter().filter_map(|outcome| outcome.err()).collect();
    let statuses = refused.iter().filter_map(|refusal| Some(state.status(refusal.item?)));
    let timed_out = statuses.filter(|status| status.has_timed_out()).count();
    let open = state.count(Status::is_open);
    if refused.iter().any(|refusal| refusal.why == RefusalReason::Protected) {
        let why = "Some were not applied; see each reason. A link in a protected folder cannot be dropped. \
            overview lists those folders. If the user agrees, lift the protection with organize: give the \
            folder as fromFolder, and protect false. If the folder's profile is away, \
            find the protection with history and undo it. Then decide again, with redecide.";
        NextStep::new("check-results", why)
    } else if timed_out > 0 {
        let links = counted(timed_out, "link");
        NextStep::new(
            "timed-out",
            format!(
                "{links} timed out before this decision arrived. Call again for those, with redecide."
            ),
        )
    } else if !refused.is_empty() {
        let why = "Some were not applied; see each reason. Only pending links can be decided, and watched \
            ones kept. redecide takes any other, and changes an earlier decision.";
        NextStep::new("check-results", why)
    } else if open > 0 {
        let links = counted(open, "link");
        NextStep::new(
            "triage-these",
            format!("{links} left in the queue. undo with the batchId takes this back."),
        )
    } else {
        NextStep::new("queue-done", "The queue is empty. undo with the batchId takes this back.")
    }
}
