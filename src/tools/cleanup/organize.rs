//! `organize`: moves, rewrites, tags and tidies. A call without `confirm` only previews. The rules
//! are in `actions/organize`.

use serde::Deserialize;

use crate::actions::organize::remembering::{RuleChanges, RuleError};
use crate::actions::organize::request::{Change, End, Repair, Tidy};
use crate::actions::organize::{Edited, Edits, Keep, Organizer, carry_items};
use crate::actions::rules::folders::follow_folders;
use crate::actions::select::conditions::Where;
use crate::actions::select::view::View;
use crate::collection::lifecycle::Actor;
use crate::collection::lifecycle::batch::EditStamp;
use crate::collection::lifecycle::ledger::SortBy;
use crate::model::text::counted;
use crate::session::reply::NextStep;
use crate::tools::param::ParamKind;
use crate::tools::prelude::*;
use crate::tools::views::edits::{preview, typed_paths};
use crate::tools::views::results::{ACTOR_CLAIM, CONFIRM, Confirmed};
use crate::tools::where_param::WHERE;

pub const MOST_CHANGES: usize = 200;

const CHANGE: &[Param] = &[
    Param::new("ids", ParamKind::Ids { most: 1000 }, "Default: all that where selects."),
    Param::text(
        "words",
        "Selects links with these whole words, unless an earlier change took them.",
    ),
    Param::text(
        "fromFolder",
        "Only bookmarks in this folder. With just toFolder, moves or merges the folder.",
    ),
    Param::text("toFolder", "A folder's name or path. Made if missing."),
    Param::text("renameTo", "A new name for fromFolder."),
    Param::choice("position", End::NAMES, "Where to put the links, or else fromFolder."),
    Param::text("after", "Put them after this link id or folder."),
    Param::choice("sortBy", SortBy::NAMES, "Sorts fromFolder."),
    Param::boolean("subfolders", "Sort subfolders too."),
    Param::text("title", "A new title for one link."),
    Param::boolean("clearTitle", "Empty the titles, for a toolbar of icons."),
    Param::text("url", "A new address for one link."),
    Param::text("findInUrl", "Exact text to replace, in all links unless some are selected."),
    Param::text("findInTitle", "Like findInUrl, in titles."),
    Param::text("replaceWith", "Replaces the found text. Default: empty."),
    Param::boolean("stripTracking", ""),
    Param::choice("repair", Repair::NAMES, "Use the new URLs that check_links found."),
    Param::new("addTags", ParamKind::Texts { most: 50 }, ""),
    Param::new("removeTags", ParamKind::Texts { most: 50 }, ""),
    Param::text("note", "Replaces the link's note."),
    Param::text("addNote", ""),
    Param::boolean("remove", "Remove these bookmarks, but never a link's last copy."),
    Param::boolean("protect", "No tool may change fromFolder."),
    Param::boolean("bringBack", "Return links deleted in the browser."),
];

pub const TOOL: Tool = Tool {
    name: "organize",
    title: "File, retitle, tag and tidy",
    description: "Move, order, rename, re-address, tag, protect, recover or tidy links and folders. Without confirm it only previews: show \
        that, wait for a yes, then call again with its token. One undo takes it back; export_clean brings it to the browser.",
    effect: Effect::Replaces,
    set: ToolSet::Cleanup,
    params: &[
        WHERE,
        Param::new("changes", ParamKind::Objects { of: CHANGE, most: MOST_CHANGES }, ""),
        Param::new(
            "tidy",
            ParamKind::Choices(Tidy::NAMES),
            "repeats removes duplicates within a folder; copies, across folders too.",
        ),
        Param::flag("keep", "Also keep the undecided links that it files."),
        Param::flag(
            "remember",
            "Also apply toFolder, addTags and keep to future links, as a rule.",
        ),
        Param::text("forgetRule", "Remove the rule with this ruleId from overview."),
        CONFIRM,
        ACTOR_CLAIM,
    ],
    run,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Input {
    #[serde(rename = "where")]
    conditions: Option<Where>,
    #[serde(default)]
    changes: Vec<Change>,
    #[serde(default)]
    tidy: Vec<Tidy>,
    keep: bool,
    remember: bool,
    forget_rule: Option<String>,
    confirm: Option<String>,
    actor_claim: Option<Actor>,
}

impl Input {
    fn check(&self) -> Result<(), ToolError> {
        let files = self.changes.iter().any(|change| change.to_folder.is_some());
        if self.remember && !self.tidy.is_empty() {
            Err(RuleError::Removes.into())
        } else if self.remember && self.conditions.as_ref().is_none_or(Where::is_empty) {
            Err(RuleError::NoConditions.into())
        } else if self.keep && !files && !self.remember {
            Err(ToolError::bad_arguments(
                "keep is for the links that a change files with toFolder. To keep links where they are, call sweep",
            ))
        } else if self.changes.is_empty()
            && self.tidy.is_empty()
            && !self.remember
            && self.forget_rule.is_none()
        {
            Err(ToolError::bad_arguments("there is nothing to do: give changes, tidy or both"))
        } else {
            Ok(())
        }
    }

    /// Works out all that the call would change.
    fn edits<'a>(
        &self,
        view: View<'a>,
        selection: Option<&'a Selection>,
        scope: &'a [ItemIndex],
        stamp: EditStamp,
    ) -> Result<Edits<'a>, ToolError> {
        let mut rules = RuleChanges::default();
        if let Some(id) = &self.forget_rule {
            rules.forget(view.state, id)?;
        }
        if self.remember {
            rules.remember(view, selection, &self.changes, self.keep)?;
        }
        let keep = match (self.keep, self.remember) {
            (false, _) => Keep::Nothing,
            (true, false) => Keep::WhatIsFiled,
            (true, true) => Keep::WhatIsSelected,
        };
        let organizer = Organizer::new(view, selection, scope, stamp).keeping(keep);
        let mut edits = organizer.run(&self.changes, &self.tidy)?;
        edits.rules = rules;
        Ok(edits)
    }
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let mut input: Input = arguments.parse()?;
    input.check()?;
    let context = session.context()?;
    let cap = session.reply_cap()?;
    let call = session.call(&context, TOOL.name, input.actor_claim, None)?;
    let scans = session.read_collection(Freshness::Exact);
    let selection = session.optional_selection(input.conditions.take())?;
    // Replies show short ids, and `after` may hold an id too.
    for Change { ids, after, .. } in &mut input.changes {
        session.state()?.expand_ids(ids.iter_mut().flatten().chain(after))?;
    }
    let (evidence, mut warnings) = session.evidence_to_select(&scans, selection.as_ref())?;
    let selection = selection.as_ref();
    let Some(token) = &input.confirm else {
        return session.preview(&context, |state, collection| {
            let view = View { state, catalog: &collection.catalog(state), evidence: &evidence };
            let scope = view.select(selection);
            let edits = input.edits(view, selection, &scope, call.stamp(state))?;
            // The catalog also lists the links that have not been taken in. They have no item yet.
            let newer = view.catalog.entry_count() - state.items().len();
            if newer > 0 && input.changes.iter().any(|change| change.ids.is_none()) {
                let links = counted(newer, "newer link");
                warnings.push(format!(
                    "These changes leave out {links} that the server has not \
                    taken in yet. Call today or intake first."
                ));
            }
            if edits.rules.new.is_some() && context.policy.fresh_ms == 0 {
                warnings.push(
                    "The rule will not act, because BOOKMARKS_LIFECYCLE_FRESH_DAYS is \
                    0, so no link counts as newly saved."
                        .into(),
                );
            }
            Ok(preview(state, edits, &warnings, cap))
        });
    };
    if !call.is_authorized() {
        return Ok(Reply::json(&Confirmed::unauthorized()));
    }
    let (mut confirmed, housekeeping, _) =
        session.update(&context, HousekeepingScope::ExpiryOnly, |state, collection| {
            // The edits are worked out again. If they differ from the preview's, so does the token.
            let catalog = collection.catalog(state);
            let view = View { state, catalog: &catalog, evidence: &evidence };
            let scope = view.select(selection);
            let edits = input.edits(view, selection, &scope, call.stamp(state))?;
            let edited = edits.list(state);
            let count = Edited::count(&edited);
            if edits.token(&edited, state) != token.trim() {
                return Err(ToolError::StaleToken { tool: TOOL.name, count });
            }
            let (filed_in, kept) = (typed_paths(&edits.filed_in), edits.kept.len());
            let rule_id = edits.rules.new.as_ref().map(|rule| rule.rule_id.clone());
            let notice = edits.rules.notices.first().cloned();
            let batch = edits.prepare(count, state, &catalog).commit(state, &catalog, &call);
            collection.free(catalog);
            carry_items(state, &call);
            if rule_id.is_some() {
                follow_folders(state, &collection.catalog(state), &[state.header.rules.len() - 1]);
            }
            let why = match batch {
                Some(_) if count == 0 => "undo with the batchId takes it back.",
                Some(_) => "undo with the batchId takes all of it back. The browser is as it was until export_clean is applied.",
                None => "Nothing was selected, so nothing changed.",
            };
            let acts = "The rule acts whenever today finds a new link, and the links that it \
                files reach the browser through export_clean too.";
            let next_step = NextStep::new("organized", why).and_if(rule_id.is_some() && notice.is_none(), acts).and(notice);
            Ok(Confirmed { filed_in, kept, rule_id, ..Confirmed::done(count, batch, next_step) })
        })?;
    confirmed.next_step = confirmed.next_step.and(housekeeping.export_notice());
    Ok(Reply::json(&confirmed))
}
