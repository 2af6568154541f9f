//! The preview of `organize`: what the call would do, in figures and words.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::link_line::link_line;
use super::ranking::{Top, top_of};
use super::results::{ReplacedNote, USE_ITEM_ID, replaced_notes};
use super::survivors::{Survivors, SurvivorsView};
use crate::actions::organize::{EditSkips, Edited, Edits, PerChange};
use crate::actions::select::listing::spread;
use crate::actions::select::rankings::rank_by_count;
use crate::collection::tree::{Difference, Draft, EntryId};
use crate::model::address::site;
use crate::model::tree::Family;
use crate::tools::prelude::*;

const SAMPLE: usize = 10;
const FOLDERS: usize = 30;
const LINE_LIMIT: usize = 400;
/// Addresses are shown whole, since they may differ anywhere.
const ADDRESS_LINE_LIMIT: usize = 5000;
const FIRST_TITLES: usize = 3;
const TITLE_LIMIT: usize = 60;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Preview<'a> {
    preview: bool,
    count: usize,
    /// How many of the links are also kept.
    #[serde(skip_serializing_if = "is_default")]
    kept: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    per_change: &'a [PerChange],
    sample: &'a [String],
    #[serde(flatten)]
    survivors: SurvivorsView<'a>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    new_folders: &'a [String],
    /// The folders that will be removed, because nothing is left in them.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    emptied_folders: &'a [String],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    new_hosts: Vec<Top<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    replaced_note: &'a [ReplacedNote],
    skipped: &'a EditSkips,
    token: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [String],
    next_step: NextStep,
}

/// The first few paths, as they would be typed.
pub fn typed_paths(paths: &BTreeSet<FolderPath>) -> Vec<String> {
    paths.iter().take(FOLDERS).map(|path| cut(&path.typed(), LINE_LIMIT).into()).collect()
}

pub fn preview(state: &State, mut edits: Edits, warnings: &[String], cap: usize) -> Reply {
    let line = |text: &str| cut(text, LINE_LIMIT).into_owned();
    edits.per_change.iter_mut().for_each(|change| change.what = line(&change.what));
    let edited = edits.list(state);
    let (links, folders): (Vec<_>, Vec<_>) =
        edited.iter().partition(|edited| edited.item.is_some());
    let sample = spread(&links, SAMPLE).into_iter().chain(folders.into_iter().take(SAMPLE));
    let sample: Vec<_> = sample.map(|edited| describe(state, edited)).collect();
    let [new_folders, emptied_folders] = [edits.new_folders(), edits.emptied_folders()]
        .map(|paths| Vec::from_iter(paths.iter().take(FOLDERS).map(|path| line(&path.typed()))));
    let (count, token) = (Edited::count(&edited), edits.token(&edited, state));
    let next_step = if count > 0 || !edits.rules.is_empty() {
        NextStep::confirm("confirm-organize")
    } else if !state.has_ever_intaken() {
        NextStep::call_intake_first()
    } else if edits.skipped == EditSkips::default() {
        let why = "Nothing would change: no link is selected, no link holds the text to find in \
            that letter case, or no link needs the change. browse shows the folders.";
        NextStep::new("no-match", why)
    } else {
        NextStep::new("no-match", "Every link was skipped; skipped gives the causes.")
    };
    let timed_out = "The links in skipped.timedOut are due to be removed by an export_clean with \
        alsoTimedOut: restore or keep them first.";
    let subdomains = "The links in skipped.otherSubdomain stay on their hosts. If such a \
        subdomain has moved too, add a separate change for it.";
    let emptied = "The folders in emptiedFolders will be removed, since nothing is left in them.";
    let keywords = "The address of {} stays as it is: it would share the new one with another bookmark, and \
        Firefox would then delete or move a keyword. Ask the user to remove that keyword in Firefox first.";
    let old_notes = edits.replaced_notes();
    let replaced = replaced_notes(state, &old_notes);
    let rule = edits
        .rules
        .lines
        .iter()
        .map(|it| line(it))
        .reduce(|first, second| format!("{first}. {second}"));
    let next_step = (edits.rules.notices.iter().fold(next_step, |step, it| step.and_if(true, it)))
        .and(edits.rules.advice.clone())
        .and_if(edits.skipped.not_found > 0, USE_ITEM_ID)
        .and_count(
            old_notes.len(),
            "link",
            "This replaces the note of {}: see replacedNote. To keep both, use addNote.",
        )
        .and_if(!emptied_folders.is_empty(), emptied)
        .and_if(edits.skipped.timed_out > 0, timed_out)
        .and_if(edits.skipped.other_subdomain > 0, subdomains)
        .and_count(edits.skipped.keyword_in_the_way, "link", keywords);
    let (per_change, hosts) =
        (&edits.per_change, rank_by_count(edited.iter().flat_map(host_change)));
    let is_untagged = |it: &&Edited| it.differences.iter().any(|(draft, it)| loses_tags(draft, it));
    let survivors =
        Survivors::of(state, &edits.survivors, edited.iter().filter(is_untagged).count());
    let lengths = [
        sample.len(),
        new_folders.len(),
        per_change.len(),
        hosts.len(),
        survivors.len(),
        replaced.len(),
    ];
    Reply::fitted(cap, 0, lengths.into_iter().fold(emptied_folders.len(), usize::max), |shown| {
        Reply::json(&Preview {
            preview: true,
            count,
            kept: edits.kept.len(),
            rule: rule.as_deref(),
            per_change: at_most(shown, per_change),
            sample: at_most(shown, &sample),
            survivors: survivors.first(shown),
            new_folders: at_most(shown, &new_folders),
            emptied_folders: at_most(shown, &emptied_folders),
            new_hosts: top_of(&hosts, "change", shown, LINE_LIMIT),
            replaced_note: at_most(shown, &replaced),
            skipped: &edits.skipped,
            token: &token,
            warnings,
            next_step: next_step.clone(),
        })
    })
}

/// Firefox stores tags by URL, so a link that gets a new address leaves its tags behind.
fn loses_tags(draft: &Draft, Difference { entry, url, .. }: &Difference) -> bool {
    let has_tags = draft.content(*entry).as_link().is_some_and(|link| !link.tags().is_empty());
    url.is_some() && has_tags && draft.wanted.family() == Family::Firefox
}

/// Describes a move to another host, such as "old.example to new.example". The preview counts
/// these, because a sample could hide that `findInUrl` also matches the name of another site.
fn host_change<'a>(edited: &Edited) -> Option<Cow<'a, str>> {
    let (draft, difference) = edited.differences.first()?;
    let (old, new) = (&draft.content(difference.entry).as_link()?.url, difference.url.as_ref()?);
    let (old, new) = (site(old).unwrap_or_default(), site(new)?);
    if old == new { None } else { Some(format!("{old} to {new}").into()) }
}

/// One line of the sample: a link as `browse` shows it and what would happen to it, or the change
/// to a folder.
fn describe(state: &State, Edited { item, differences, annotation, is_kept }: &Edited) -> String {
    let (mut parts, mut limit) = (Vec::new(), LINE_LIMIT);
    for (draft, difference) in differences.iter().take(3) {
        let Difference { entry, moved_to, title, url, is_removed, .. } = difference;
        if draft.is_folder(*entry) {
            return cut(&describe_folder(draft, &differences[0].1), limit).into();
        }
        let from = typed(draft.former_folder_of(*entry));
        if *is_removed {
            parts.push(format!("remove its copy in {from}"));
        }
        if let Some(to) = moved_to.map(|folder| typed(draft.path(folder).as_ref())) {
            parts.push(match rank(draft, *entry) {
                _ if draft.is_brought(*entry) => format!("bring back to {to}"),
                Some(rank) if from == to => format!("put {rank} in {to}"),
                Some(rank) => format!("move from {from} to {to}, {rank}"),
                None if from == to => format!("move to the first {to}"),
                None => format!("move from {from} to {to}"),
            });
        }
        parts.extend(title.iter().map(|title| match &**title {
            "" => "clear its title".into(),
            title => format!("retitle as {title}"),
        }));
        if let (Some(link), Some(new)) = (draft.content(*entry).as_link(), url) {
            let old = &link.url;
            let host = if site(old) == site(new) { "" } else { " (another host)" };
            let known = match state.find_url(new).map(|at| state.status(at)) {
                Some(status) if status.is_dropped() => ", which was dropped; this link stays",
                Some(status) if !status.source_gone => ", which is a bookmark already",
                _ => "",
            };
            parts.push(format!("change {old} to {new}{host}{known}"));
            if loses_tags(draft, difference) {
                parts.push("in Firefox it loses its tags".into());
            }
            limit = ADDRESS_LINE_LIMIT;
        }
    }
    if let Some(edit) = annotation {
        parts.extend(edit.add_tags.iter().map(|tag| format!("tag {tag}")));
        parts.extend(edit.remove_tags.iter().map(|tag| format!("untag {tag}")));
        parts.extend(edit.note.iter().map(|note| format!("note {note}")));
    }
    if *is_kept {
        parts.push("keep".into());
    }
    parts.dedup();
    let title = differences.first().map(|(draft, it)| draft.content(it.entry).title());
    let name = match *item {
        Some(at) => {
            let is_left = |(draft, it): &(&Draft, Difference)| {
                !draft.is_made(it.entry) && draft.wanted.is_left_by_you(it.entry)
            };
            let title = title.as_ref().unwrap_or(&state.item(at).title);
            link_line(state, at, title, differences.iter().any(is_left))
        }
        None => title.unwrap_or_default().to_string(),
    };
    cut(&format!("{name}: {}", parts.join("; ")), limit).into()
}

fn short_title(draft: &Draft, entry: EntryId) -> String {
    let title = Some(draft.title(entry)).filter(|title| !title.is_empty());
    cut(title.as_ref().or(draft.url(entry)).map_or("", |it| it), TITLE_LIMIT).into()
}

/// Where the entry comes in its folder, as "first" or "after …". `None` unless the call reorders
/// that folder.
fn rank(draft: &Draft, entry: EntryId) -> Option<String> {
    let folder = Some(draft.parent(entry)).filter(|folder| draft.reordered().contains(folder))?;
    let before = draft.children(folder).into_iter().take_while(|child| *child != entry).last();
    Some(before.map_or("first".into(), |other| format!("after {}", short_title(draft, other))))
}

fn describe_folder(draft: &Draft, difference: &Difference) -> String {
    let &Difference { entry, moved_to, is_sorted, protects, is_removed, .. } = difference;
    let to = typed(draft.path(entry).as_ref());
    let from = if draft.is_made(entry) { to.clone() } else { typed(draft.wanted.path(entry)) };
    let links = counted(draft.link_count(entry), "link");
    let rank = if moved_to.is_some() { rank(draft, entry) } else { None };
    let moved = match (moved_to, rank) {
        _ if is_removed && draft.wanted.children(entry).is_empty() => {
            return format!("remove the empty folder {from}");
        }
        _ if is_removed => return format!("remove the folder {from}, which is left with no link"),
        (Some(_), _) if draft.is_brought(entry) => Some(format!("bring back the folder {to}")),
        (Some(_), Some(rank)) if from == to => Some(format!("put the folder {from} {rank}")),
        (Some(_), Some(rank)) => {
            Some(format!("move the folder {from} to {to}, {rank}, with its {links}"))
        }
        (Some(_), None) => Some(format!("move the folder {from} to {to}, with its {links}")),
        (None, _) => (difference.title.as_ref())
            .map(|name| format!("rename the folder {from} to {name}, with its {links}")),
    };
    let mut parts = Vec::from_iter(moved);
    if is_sorted {
        let children =
            draft.children(entry).into_iter().filter(|child| !draft.is_separator(*child));
        let first: Vec<_> =
            children.take(FIRST_TITLES).map(|child| short_title(draft, child)).collect();
        parts.push(format!("sort the folder {to}, which then starts with {}", first.join(", ")));
    }
    if let Some(is_on) = protects {
        let verb = if is_on { "protect" } else { "stop protecting" };
        parts.push(format!("{verb} the folder {to}, with its {links}"));
    }
    parts.join("; ")
}

fn typed(folder: Option<&FolderPath>) -> String {
    folder.map_or("no folder".into(), FolderPath::typed)
}
