//! `sweep`: one decision for everything that a `where` selects.

use serde::{Deserialize, Serialize};

use crate::call::conditions::WHERE;
use crate::call::results::{self, ACTION, ACTOR_CLAIM, NOTE};
use crate::session::Browsers;

use super::ranking::{Top, top_of};
use crate::call::item_view::{Detail, ItemView};
use crate::call::reply::{NextStep, TEXT_LIMIT};

use crate::cleanup::evidence::Evidence;
use crate::cleanup::overview::by_folder;
use crate::cleanup::selection::{Selection, Where};
use crate::cleanup::sweep::{Plan, Skipped, plan};
use crate::lifecycle::decide::{Action, Call, decide_all};
use crate::lifecycle::state::Status;
use crate::lifecycle::{Actor, BatchId, RefusalReason, State};
use crate::model::text::counted;
use crate::tools::prelude::*;

const SAMPLE: usize = 5;
const FOLDERS: usize = 5;

pub const TOOL: Tool = Tool {
    name: "sweep",
    title: "Decide in bulk",
    description: "One decision for every undecided link (inbox, pending or timed out) that where selects. Without \
        confirm it only previews. Show the preview, wait for the user's yes, then call again with its token. One \
        undo takes it all back. A drop spares toolbar links, and links also filed outside the folder.",
    effect: Effect::Settles,
    set: ToolSet::Cleanup,
    params: &[
        WHERE.required(),
        ACTION,
        Param::text("confirm", "The preview's token."),
        ACTOR_CLAIM,
        NOTE,
    ],
    run,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Input {
    #[serde(rename = "where")]
    conditions: Where,
    action: Action,
    confirm: Option<String>,
    actor_claim: Option<Actor>,
    note: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Preview<'a> {
    preview: bool,
    count: usize,
    sample: Vec<ItemView<'a>>,
    folders: Vec<Top<'a>>,
    skipped: &'a Skipped,
    token: String,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [String],
    next_step: NextStep,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Done {
    ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<RefusalReason>,
    count: usize,
    batch_id: Option<BatchId>,
    next_step: NextStep,
}

struct Sweep {
    selection: Selection,
    evidence: Evidence,
    action: Action,
    context: CallContext,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { conditions, action, confirm, actor_claim, note } = arguments.parse()?;
    let context = session.context()?;
    let browsers = session.read_browsers();
    let selection = session.selection(conditions)?;
    let (evidence, warnings) = match selection.needs_history() {
        true => session.evidence_for_all(&browsers)?,
        false => (browsers.of_bookmarks(), Vec::new()),
    };
    let sweep = Sweep { selection, evidence, action, context };
    match confirm {
        None => sweep.preview(session, &browsers, &warnings),
        Some(token) => {
            let call = session.call(&context, TOOL.name, actor_claim, note.as_deref())?;
            sweep.apply(session, token.trim(), &call)
        }
    }
}

impl Sweep {
    fn plan(&self, state: &State) -> Plan {
        plan(state, &self.evidence, &self.selection, self.action)
    }

    fn preview(
        &self,
        session: &mut Session,
        browsers: &Browsers,
        warnings: &[String],
    ) -> Result<Reply, ToolError> {
        let (cap, context) = (session.reply_cap()?, &self.context);
        let urls: Vec<_> = session.rehearse(context, |state| {
            self.plan(state)
                .sample(SAMPLE)
                .iter()
                .map(|position| state.item(*position).url.clone())
                .collect()
        })?;
        let evidence = session.evidence_for(browsers, &urls);
        session.rehearse(context, |state| {
            let (plan, state) = (self.plan(state), &*state);
            let sample = plan.sample(SAMPLE);
            let (folders, token) = (by_folder(state, &plan.items), plan.token(state, self.action));
            let view = |at: &usize| {
                ItemView::of(state, *at, Detail::Brief, context)
                    .with_evidence(state, *at, &evidence)
            };
            Reply::fitted(cap, 0, sample.len(), |shown| {
                Reply::json(&Preview {
                    preview: true,
                    count: plan.items.len(),
                    sample: sample[..shown].iter().map(view).collect(),
                    folders: top_of(&folders, "folder", FOLDERS, TEXT_LIMIT),
                    skipped: &plan.skipped,
                    token: token.clone(),
                    warnings,
                    next_step: advise(state, &plan),
                })
            })
        })
    }

    fn apply(&self, session: &mut Session, token: &str, call: &Call) -> Result<Reply, ToolError> {
        if !call.is_authorized() {
            let reason = Some(RefusalReason::AiNotAuthorized);
            return Ok(Reply::json(&Done {
                ok: false,
                reason,
                count: 0,
                batch_id: None,
                next_step: results::ask_the_user(),
            }));
        }
        let (applied, _, state) = session.update(&self.context, Upkeep::ExpiryOnly, |state| {
            let plan = self.plan(state);
            if plan.token(state, self.action) != token {
                return Err(ToolError::StaleToken { tool: TOOL.name, count: plan.items.len() });
            }
            Ok(decide_all(state, call, &plan.items, self.action))
        })?;
        let why = match applied.batch {
            Some(_) => "undo with the batchId takes all of it back.",
            None => "Nothing was selected, so nothing changed.",
        };
        let left = format!(
            "{} still undecided. Go on, or offer export_clean.",
            counted(state.count(Status::is_undecided), "link")
        );
        let next_step = NextStep::new("swept", why).and(Some(left));
        Ok(Reply::json(&Done {
            ok: true,
            reason: None,
            count: applied.outcomes.len(),
            batch_id: applied.batch,
            next_step,
        }))
    }
}

fn advise(state: &State, plan: &Plan) -> NextStep {
    if !plan.items.is_empty() {
        NextStep::new(
            "confirm-sweep",
            "Nothing has changed yet. Show this, and on a yes call again with confirm set to the token.",
        )
    } else if !state.has_ever_intaken() {
        NextStep::call_intake_first()
    } else if plan.skipped == Skipped::default() {
        NextStep::new(
            "no-match",
            "No link meets all the conditions. overview shows the folders and sites; an undated link meets no date.",
        )
    } else {
        NextStep::new(
            "no-match",
            "Every match was skipped; skipped gives the causes. A link that a drop spares can be named in where.ids alone.",
        )
    }
}
