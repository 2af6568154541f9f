//! `decide` records a verdict for links that are named by id, and can file them in a folder too.

use crate::actions::decide::{Decision, FilingReport};
use crate::actions::organize::folder_search::AmbiguousNames;
use crate::actions::organize::request::{Mistake, folder_names};
use crate::collection::lifecycle::decide::{Action, Applied};
use crate::tools::prelude::*;
use crate::tools::views::edits::typed_paths;
use crate::tools::views::results::{self, ACTION, IDS, NOTE, REDECIDE, SideEffects, UNTIL};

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
        Param::text("toFolder", "Also move them to this folder, such as one from filedWith."),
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
    let misfiled =
        |mistake| ToolError::bad_arguments(format!("toFolder {mistake}. Nothing was changed"));
    let mut decisions = Vec::new();
    for Group { mut ids, action, to_folder, until, note } in [first].into_iter().chain(also) {
        let mut call = session.call(&context, TOOL.name, actor_claim, note.as_deref())?;
        call.until = context.end_of_watch(until.as_deref(), action)?;
        if to_folder.is_some() && action == Action::Drop {
            let rule = "toFolder is for keep or watch: a dropped link is filed nowhere";
            return Err(ToolError::bad_arguments(rule));
        }
        to_folder.as_deref().map(folder_names).transpose().map_err(misfiled)?;
        session.state()?.expand_ids(&mut ids)?;
        decisions.push(Decision { call, ids, action, redecides: redecide, to_folder });
    }
    let ids: Vec<_> = decisions.iter().flat_map(|decision| decision.ids.clone()).collect();
    if ids.len() > MAX_IDS {
        let rule = format!("one call takes {MAX_IDS} ids; for more, use sweep");
        return Err(ToolError::bad_arguments(rule));
    }
    if decisions.iter().any(Decision::is_about_copies) {
        session.read_collection(Freshness::Exact);
    }
    let is_authorized = decisions[0].call.is_authorized();
    let ((applied, filed, replaced_notes, offer), housekeeping, state) =
        session.update(&context, HousekeepingScope::ExpiryAndDrip, |state, collection| {
            let (mut all, mut filed) = (Applied::default(), FilingReport::default());
            let replaced_notes = decisions.iter().flat_map(|it| it.replaced_notes(state)).collect();
            let mut ambiguous = AmbiguousNames::default();
            for decision in &decisions {
                match decision.apply(state, &mut filed, &mut |state| collection.catalog(state)) {
                    Ok(Applied { batch, outcomes }) => {
                        all.batch = all.batch.or(batch);
                        all.outcomes.extend(outcomes);
                    }
                    Err(Mistake::Ambiguous(names)) => ambiguous.add(names),
                    Err(mistake) => return Err(misfiled(mistake)),
                }
            }
            if !ambiguous.is_empty() {
                return Err(misfiled(ambiguous.into()));
            }
            let is_queue_done = is_authorized && state.count(Status::is_open) == 0;
            let offer = if is_queue_done { context.offer_a_sitting(state) } else { None };
            Ok((all, filed, replaced_notes, offer))
        })?;
    let has_a_change =
        decisions.iter().any(|it| it.action == Action::Drop || it.to_folder.is_some());
    let may_export = context.can_sweep && has_a_change && applied.batch.is_some();
    // If an export has become outdated, the footer asks for a new one already.
    let offers_export = may_export && housekeeping.outdated.is_empty();
    let next_step = if is_authorized {
        with_filing_notices(advise(state, &applied), &filed)
            .and_if(offers_export, "export_clean with pageOnly brings the change to the browser.")
            .and(offer)
    } else {
        results::ask_the_user()
    };
    let side_effects = SideEffects { filed_in: typed_paths(&filed.filed_in), replaced_notes };
    Ok(results::reply_by_id(state, &ids, &applied, &side_effects, housekeeping, next_step))
}

/// `decide` has no preview, so naming each new folder is how a misspelt path gets noticed.
fn with_filing_notices(mut step: NextStep, filed: &FilingReport) -> NextStep {
    for path in &filed.new_folders {
        step = step.and(Some(format!("The folder {} is new.", cut(&path.typed(), TEXT_LIMIT))));
    }
    let unfiled = "{} could not be filed: a folder is protected, the link was deleted in the \
        browser, or the browser's bookmarks cannot be read.";
    step.and_count(filed.out_of_reach, "link", unfiled)
}

fn advise(state: &State, applied: &Applied) -> NextStep {
    let refused: Vec<_> = applied.outcomes.iter().filter_map(|outcome| outcome.err()).collect();
    let statuses = refused.iter().filter_map(|refusal| Some(state.status(refusal.item?)));
    let timed_out = statuses.filter(|status| status.has_timed_out()).count();
    let open = state.count(Status::is_open);
    if refused.iter().any(|refusal| refusal.why == RefusalReason::Protected) {
        let why = "Some decisions were not applied; see each reason. A link in a protected folder \
            cannot be dropped. overview lists those folders. If the user agrees, lift the \
            protection with organize: give the folder as fromFolder, and protect false. If the \
            folder's browser profile is no longer on this computer, find the protection with \
            history and undo it. Then decide again, with redecide.";
        NextStep::new("check-results", why)
    } else if timed_out > 0 {
        let links = counted(timed_out, "link");
        let why = format!(
            "{links} timed out before this decision arrived. Call again for those, with redecide."
        );
        NextStep::new("timed-out", why)
    } else if !refused.is_empty() {
        let why = "Some decisions were not applied; see each reason. Only pending links can be \
            decided, and watched links can only be kept. To decide any other link, or to change \
            an earlier decision, pass redecide: true.";
        NextStep::new("check-results", why)
    } else if open > 0 {
        let links = counted(open, "link");
        let why = format!("{links} left in the queue. undo with the batchId takes this back.");
        NextStep::new("triage-these", why)
    } else {
        NextStep::new("queue-done", "The queue is empty. undo with the batchId takes this back.")
    }
}
