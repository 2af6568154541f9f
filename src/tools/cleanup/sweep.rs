//! `sweep` makes one decision for every link that a `where` selects.
//!
//! The first call only previews, and returns a token for what it showed. The second call passes
//! that token, and is refused if the sweep would no longer do the same.

use crate::actions::select::listing::spread;
use crate::actions::select::rankings::by_folder;
use crate::actions::sweep::{Sweep, SweepSkips};
use crate::collection::lifecycle::decide::{Action, Call};
use crate::tools::prelude::*;
use crate::tools::views::item::{ItemView, ReplyDetail};
use crate::tools::views::link_line::link_line;
use crate::tools::views::ranking::{Top, top_of};
use crate::tools::views::results::{
    ACTION, CONFIRM, Confirmed, NOTE, REDECIDE, ReplacedNote, UNTIL, USE_ITEM_ID, replaced_notes,
};
use crate::tools::views::survivors::{Survivors, SurvivorsView};

const SAMPLE: usize = 5;
const MORE: usize = 20;
const FOLDERS: usize = 5;

pub const TOOL: Tool = Tool {
    name: "sweep",
    title: "Decide in bulk",
    description: "One decision for every undecided link (inbox, pending or timed out) that where selects. Without \
        confirm it only previews. Show the preview, wait for the user's yes, then call again with its token. One \
        undo takes it all back. A drop spares toolbar links, and links also filed outside the folder.",
    effect: Effect::Replaces,
    set: ToolSet::Cleanup,
    params: &[WHERE.required(), ACTION, UNTIL, REDECIDE, CONFIRM, ACTOR_CLAIM, NOTE],
    run,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Input {
    #[serde(rename = "where")]
    conditions: Where,
    action: Action,
    until: Option<String>,
    redecide: bool,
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
    more: &'a [String],
    #[serde(flatten)]
    survivors: SurvivorsView<'a>,
    folders: Vec<Top<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    replaced_note: &'a [ReplacedNote],
    skipped: &'a SweepSkips,
    token: String,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [String],
    next_step: NextStep,
}

struct Request {
    scans: Vec<Scan>,
    selection: Selection,
    evidence: Evidence,
    action: Action,
    until: Option<Timestamp>,
    redecides: bool,
    context: CallContext,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { conditions, action, until, redecide, confirm, actor_claim, note } =
        arguments.parse()?;
    let context = session.context()?;
    let until = context.end_of_watch(until.as_deref(), action)?;
    let scans = session.read_collection(Freshness::Exact);
    let selection = session.selection(conditions)?;
    let (evidence, warnings) = session.evidence_to_select(&scans, Some(&selection))?;
    let request =
        Request { scans, selection, evidence, action, until, redecides: redecide, context };
    let call = Call { until, ..session.call(&context, TOOL.name, actor_claim, note.as_deref())? };
    match confirm {
        None => request.preview(session, &call, &warnings),
        Some(token) => request.apply(session, token.trim(), &call),
    }
}

impl Request {
    /// What the sweep would change, and the token that confirms exactly that.
    fn plan(&self, view: View) -> (Sweep, String) {
        let sweep = Sweep::new(&view, &self.selection, self.action, self.redecides);
        let token = sweep.token(&view, self.action, self.until);
        (sweep, token)
    }

    /// Looks at the state twice. The first look chooses the sample, so that the browsers' history
    /// has to be read for only those few links before the second look builds the reply.
    fn preview(
        &self,
        session: &mut Session,
        call: &Call,
        warnings: &[String],
    ) -> Result<Reply, ToolError> {
        let cap = session.reply_cap()?;
        let context = &self.context;
        let (sweep, token, survivors, urls) =
            session.with_view(context, &self.evidence, |view| {
                let (sweep, token) = self.plan(view);
                let (edits, _) = sweep.survivor_edits(view, &self.selection, self.action, call);
                let survivors = Survivors::of(view.state, &edits.survivors, 0);
                let sample = spread(&sweep.items, SAMPLE);
                let urls: Vec<_> =
                    sample.iter().map(|at| view.state.item(*at).url.clone()).collect();
                Ok((sweep, token, survivors, urls))
            })?;
        let evidence = session.evidence_for(&self.scans, &urls);
        session.with_view(context, &evidence, |view @ View { state, catalog, .. }| {
            // Another program may have replaced the file between the two looks.
            if sweep.items.iter().any(|at| *at >= state.items().len()) {
                return Err(ToolError::StaleToken { tool: TOOL.name, count: 0 });
            }
            let sample = spread(&sweep.items, SAMPLE);
            let others: Vec<_> =
                sweep.items.iter().copied().filter(|at| !sample.contains(at)).collect();
            let line = |at| {
                let (title, _) = catalog.title_and_folder(state, at);
                link_line(state, at, title, catalog.is_left_by_you(at))
            };
            let more: Vec<_> = spread(&others, MORE).into_iter().map(line).collect();
            let folders = by_folder(catalog, &sweep.items, Some(&self.selection));
            let old_note =
                |at: &ItemIndex| Some((*at, state.item(*at).note_replaced_by(call.note.as_ref())?));
            let old_notes: Vec<_> = sweep.items.iter().filter_map(old_note).collect();
            let replaced = replaced_notes(state, &old_notes);
            let next_step = advise(state, &sweep, self.redecides)
                .and_if(sweep.skipped.not_found > 0, USE_ITEM_ID)
                .and_count(
                    old_notes.len(),
                    "link",
                    "The new note replaces the note of {}: see replacedNote.",
                );
            let item_view = |at: &ItemIndex| {
                ItemView::of(view, *at, ReplyDetail::Brief, context).with_evidence(view, *at)
            };
            Ok(Reply::fitted(cap, 0, sample.len() + more.len().max(survivors.len()), |room| {
                let shown = room.min(sample.len());
                Reply::json(&Preview {
                    preview: true,
                    count: sweep.items.len(),
                    sample: sample[..shown].iter().map(item_view).collect(),
                    more: at_most(room - shown, &more),
                    survivors: survivors.first(room - shown),
                    folders: top_of(&folders, "folder", FOLDERS, TEXT_LIMIT),
                    replaced_note: at_most(room, &replaced),
                    skipped: &sweep.skipped,
                    token: token.clone(),
                    warnings,
                    next_step: self.offer_removal(next_step.clone(), &sweep),
                })
            }))
        })
    }

    fn apply(&self, session: &mut Session, token: &str, call: &Call) -> Result<Reply, ToolError> {
        if !call.is_authorized() {
            return Ok(Reply::json(&Confirmed::unauthorized()));
        }
        let Request { selection, evidence, action, context, .. } = self;
        let ((batch, sweep), housekeeping, state) =
            session.update(context, HousekeepingScope::ExpiryOnly, |state, collection| {
                let (sweep, expected) =
                    self.plan(View { state, catalog: &collection.catalog(state), evidence });
                if expected != token {
                    let count = sweep.items.len();
                    return Err(ToolError::StaleToken { tool: TOOL.name, count });
                }
                let mut catalog_of = |state: &State| collection.catalog(state);
                let batch = sweep.apply(state, &mut catalog_of, evidence, call, selection, *action);
                Ok((batch, sweep))
            })?;
        let why = match batch {
            Some(_) => "undo with the batchId takes all of it back.",
            None => "Nothing was selected, so nothing changed.",
        };
        let left = counted(state.count(Status::is_undecided), "link");
        let why = format!("{why} {left} still undecided. Go on, or offer export_clean.");
        let next_step = NextStep::new("swept", why).and(housekeeping.export_notice());
        let next_step = self.offer_removal(next_step, &sweep);
        Ok(Reply::json(&Confirmed::done(sweep.items.len(), batch, next_step)))
    }

    /// A drop of the folder `Old` spares a link that is also filed in `Work`, so its copy in `Old`
    /// stays too. This offers the call of `organize` that removes just such copies.
    fn offer_removal(&self, step: NextStep, sweep: &Sweep) -> NextStep {
        if sweep.removable == 0 {
            return step;
        }
        let conditions = &self.selection.conditions;
        let mut change = serde_json::json!({"remove": true});
        if let Some(folder) = &conditions.folder {
            change["fromFolder"] = folder.as_str().into();
        }
        let arguments = serde_json::json!({"where": conditions, "changes": [change]});
        let call = if conditions.ids.is_some() || conditions.except_ids.is_some() {
            "these arguments".into()
        } else {
            arguments.to_string()
        };
        let offer = format!(
            "For {} also filed elsewhere, you can remove just the copy that is here: call \
                organize with {call}",
            counted(sweep.removable, "link")
        );
        NextStep { arguments: Some(arguments), ..step.and(Some(offer)) }
    }
}

fn advise(state: &State, sweep: &Sweep, redecides: bool) -> NextStep {
    let SweepSkips { already_decided, watching, also_elsewhere, on_toolbar, .. } = sweep.skipped;
    let has_decided = !redecides && already_decided + watching > 0;
    let redecide = "To change a decision, or renew a watch, pass redecide: true.";
    if !sweep.items.is_empty() {
        return NextStep::confirm("confirm-sweep").and_if(has_decided, redecide);
    }
    if !state.has_ever_intaken() {
        return NextStep::call_intake_first();
    }
    let why = if sweep.skipped == SweepSkips::default() {
        "No link meets all the conditions. overview shows the folders and sites; a link without a \
            date matches no addedBefore, addedIn or addedAfter."
    } else {
        "Every match was skipped; skipped gives the causes."
    };
    let has_spared = also_elsewhere + on_toolbar > 0;
    NextStep::new("no-match", why).and_if(has_decided, redecide).and_if(
        has_spared,
        "To drop a link that was skipped as onToolbar or alsoElsewhere, call \
            again with its id in where.ids and no other condition.",
    )
}
