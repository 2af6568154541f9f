//! `save_links` adds links that the assistant hands in. They belong to the source `saved`.

use crate::actions::organize::request::{
    Mistake, check_new_name, folder_names, one_line, tags, unmasked,
};
use crate::actions::save::{self, save_all};
use crate::collection::catalog::LinkCopy;
use crate::collection::lifecycle::decide::Action;
use crate::collection::lifecycle::save::NewLink;
use crate::model::address::typed_url;
use crate::model::text::trimmed;
use crate::tools::arguments::ArgumentError;
use crate::tools::prelude::*;
use crate::tools::views::results::ask_the_user;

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
    description: "Save web links for the user, under the source saved: in the queue, or decided at once. A known \
        link is not doubled. They reach a browser through export_clean's mergeFrom.",
    effect: Effect::Settles,
    set: ToolSet::Cleanup,
    params: &[
        Param::new("links", ParamKind::Objects { of: LINK, most: 25 }, "").required(),
        Param::choice("action", &["keep", "watch"], ""),
        ACTOR_CLAIM,
    ],
    run,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Input {
    links: Vec<Given>,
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
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { links, action, actor_claim } = arguments.parse()?;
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
    session.read_collection(Freshness::Exact);
    let ((batch_id, results), housekeeping, _) =
        session.update(&context, HousekeepingScope::ExpiryOnly, |state, collection| {
            let catalog = collection.catalog(state);
            let (batch_id, saved) = save_all(state, &catalog, &call, &links, action);
            Ok((batch_id, saved.iter().map(|saved| Saved::of(state, saved)).collect::<Vec<_>>()))
        })?;
    let why = "To put new links in a browser, call export_clean for it with mergeFrom [\"saved\"].";
    let known = "A link with alreadyIn kept its title and folder; organize changes those.";
    let next_step = NextStep::new("saved", why)
        .and_if(results.iter().any(|saved| !saved.already_in.is_empty()), known)
        .and(housekeeping.export_notice());
    Ok(Reply::json(&Output { batch_id, results, next_step }))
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
        let location = |copy: &&LinkCopy| match &copy.folder {
            Some(folder) => format!("{}: {}", copy.source, cut(&folder.typed(), TEXT_LIMIT)),
            None => copy.source.to_string(),
        };
        let mut already_in: Vec<_> = saved.copies.iter().take(COPIES_SHOWN).map(location).collect();
        if saved.is_repeat {
            already_in.push("this call".into());
        }
        let item = state.item(saved.item);
        let (id, state) = (Some(item.id.clone()), Some(item.layer));
        Saved { id, ok: true, state, reason: None, already_in }
    }
}
