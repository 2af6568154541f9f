//! `save_links` adds links that the assistant hands in. They belong to the source `saved`, and with
//! `into` they also wait to be added to a browser.

use crate::actions::organize::request::{
    Mistake, check_new_name, folder_names, one_line, tags, unmasked,
};
use crate::actions::profiles::lag_notice;
use crate::actions::save::{self, SaveRequest};
use crate::collection::catalog::LinkCopy;
use crate::collection::lifecycle::decide::Action;
use crate::collection::lifecycle::save::NewLink;
use crate::model::address::typed_url;
use crate::model::text::trimmed;
use crate::tools::arguments::ArgumentError;
use crate::tools::prelude::*;
use crate::tools::views::results::{ask_the_user, old_note};

const MOST_LINKS: usize = 25;
const COPIES_SHOWN: usize = 3;

const LINK: &[Param] = &[
    Param::text("url", "").required(),
    Param::text("title", ""),
    Param::text("folder", ""),
    Param::new("tags", ParamKind::Texts { most: 50 }, ""),
    Param::text("note", ""),
];

pub const TOOL: Tool = Tool {
    name: "save_links",
    title: "Save web links",
    description: "Save web links for the user: in the queue, or decided at once. A known link is \
        not added twice.",
    effect: Effect::Settles,
    set: ToolSet::Cleanup,
    params: &[
        Param::new("links", ParamKind::Objects { of: LINK, most: MOST_LINKS }, "").required(),
        Param::text("into", "The browser to add them to, at the next export_clean."),
        Param::choice("action", &["keep", "watch"], ""),
        ACTOR_CLAIM,
    ],
    run,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Input {
    links: Vec<Given>,
    into: Option<String>,
    action: Option<Action>,
    actor_claim: Option<Actor>,
}

#[derive(Deserialize)]
struct Given {
    url: String,
    title: Option<String>,
    folder: Option<String>,
    #[serde(default)]
    tags: Vec<String>,
    note: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output {
    batch_id: Option<BatchId>,
    results: Vec<Saved>,
    next_step: NextStep,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Saved {
    id: Option<ItemId>,
    ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<Layer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<RefusalReason>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    already_in: Vec<String>,
    /// The whole path of the folder in `into`.
    #[serde(skip_serializing_if = "Option::is_none")]
    folder: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    replaced_note: Option<String>,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { links, into, action, actor_claim } = arguments.parse()?;
    let check = |(index, given): (usize, &Given)| {
        given.check().map_err(|mistake| ArgumentError::Link { index, mistake })
    };
    let links: Vec<_> = links.iter().enumerate().map(check).collect::<Result<_, _>>()?;
    let context = session.context()?;
    let call = session.call(&context, TOOL.name, actor_claim, None)?;
    if !call.is_authorized() {
        let refused =
            |_| Saved { reason: Some(RefusalReason::AiNotAuthorized), ..Saved::default() };
        let results = links.iter().map(refused).collect();
        return Ok(Reply::json(&Output { batch_id: None, results, next_step: ask_the_user() }));
    }
    let into = into.map(|name| session.read_one(&name)).transpose()?.map(|(source, _)| source.id);
    session.read_collection(Freshness::Exact);
    let request = SaveRequest { call: &call, links: &links, action, into: into.as_ref() };
    let ((batch_id, saved), housekeeping, state) =
        session.update(&context, HousekeepingScope::ExpiryOnly, |state, collection| {
            if let Some(source) = &into {
                check_target(state, &collection.catalog(state), source)?;
            }
            let applied = request.apply(state, &mut |state| collection.catalog(state));
            Ok(applied.map_err(|(index, mistake)| ArgumentError::Link { index, mistake })?)
        })?;
    let results: Vec<_> = saved.iter().map(|saved| Saved::of(state, saved)).collect();
    let added = saved.iter().filter(|saved| saved.added_to.is_some()).count();
    let in_new_folders = saved.iter().filter(|saved| saved.is_folder_new).count();
    let returning = saved.iter().filter(|saved| saved.is_returning).count();
    let why = match &into {
        Some(source) if added == 0 => format!("Nothing more is needed: {source} has these pages, or gets them with the next Apply."),
        Some(source) => format!("{} will be added to {source} by the next Apply: offer export_clean with pageOnly.", counted(added, "link")),
        None => "New links are saved here, and are not in any browser. To add them to one, call again with into, such as into \"chrome\".".into(),
    };
    let known = "A link with alreadyIn was bookmarked before, and kept its title and folder. To \
        change those, call organize.";
    let returns = "For {} that had been dropped, all the old bookmarks come back under their old \
        titles. They go to their old folders, except that one goes to folder if the result has that.";
    let next_step = NextStep::new("saved", why)
        .and_if(results.iter().any(|it| !it.already_in.is_empty() && it.folder.is_none()), known)
        .and_count(returning, "link", returns)
        .and_count(in_new_folders, "link", "The folder of {} is new: see folder.")
        .and(housekeeping.export_notice());
    Ok(Reply::json(&Output { batch_id, results, next_step }))
}

fn check_target(state: &State, catalog: &Catalog, source: &SourceId) -> Result<(), ToolError> {
    let problem = match catalog.trees().iter().find(|tree| tree.source == *source) {
        Some(tree) if tree.is_behind => lag_notice(source),
        Some(tree) if tree.is_reliable && (source.is_profile() || state.has_taken_in(source)) => {
            return Ok(());
        }
        _ => format!("into names {source}, which has not been taken in. Call intake for it first."),
    };
    Err(ToolError::bad_arguments(format!("{problem} Nothing was saved")))
}

impl Given {
    fn check(&self) -> Result<NewLink, Mistake> {
        let names = self.folder.as_deref().map(folder_names).transpose()?.unwrap_or_default();
        names.iter().try_for_each(|name| check_new_name(name))?;
        Ok(NewLink {
            url: typed_url(unmasked(&self.url)?).ok_or(Mistake::NotAUrl)?.into(),
            title: self.title.as_deref().and_then(one_line),
            folder: FolderPath::of(names),
            tags: tags(&self.tags)?,
            note: self.note.as_deref().and_then(trimmed),
        })
    }
}

impl Saved {
    fn of(state: &State, saved: &save::Saved) -> Saved {
        let location = |copy: &LinkCopy| match &copy.folder {
            Some(folder) => format!("{}: {}", copy.source, cut(&folder.typed(), TEXT_LIMIT)),
            None => copy.source.to_string(),
        };
        let mut already_in: Vec<_> = saved.copies.iter().take(COPIES_SHOWN).map(location).collect();
        if saved.is_repeat {
            already_in.push("this call".into());
        }
        let item = state.item(saved.item);
        let (id, state) = (Some(item.id.clone()), Some(item.layer));
        let folder =
            saved.added_to.iter().flatten().next().map(|it| cut(&it.typed(), TEXT_LIMIT).into());
        let replaced_note = saved.replaced_note.as_ref().map(|it| old_note(it, MOST_LINKS));
        Saved { id, ok: true, state, reason: None, already_in, folder, replaced_note }
    }
}
