//! `save_links`: new links, handed in by the assistant.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::call::arguments::ArgumentError;
use crate::call::param::Kind;
use crate::call::reply::{NextStep, TEXT_LIMIT};
use crate::call::results::{ACTOR_CLAIM, ask_the_user};
use crate::catalog::{Catalog, Presence};
use crate::cleanup::organize::request::{Mistake, folder_names, one_line, tags};
use crate::lifecycle::decide::{Action, Call};
use crate::lifecycle::save::{NewLink, save};
use crate::lifecycle::{Actor, BatchId, ItemId, Layer, RefusalReason, State};
use crate::model::FolderPath;
use crate::model::address::typed_url;
use crate::model::page_key::page_key;
use crate::model::text::{cut, trimmed};
use crate::tools::prelude::*;

const PLACES_SHOWN: usize = 3;

const LINK: &[Param] = &[
    Param::text("url", "").required(),
    Param::text("title", ""),
    Param::text("folder", ""),
    Param::new("tags", Kind::Texts { most: 50 }, ""),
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
        Param::new("links", Kind::Objects { of: LINK, most: 25 }, "").required(),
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
    let collection = session.read_collection();
    let ((batch_id, results), housekeeping, _) =
        session.update(&context, Upkeep::ExpiryOnly, &collection.scans, |state| {
            let catalog = collection.catalog(state);
            Ok(save_all(state, &catalog, &call, &links, action))
        })?;
    let known = results.iter().any(|own| !own.already_in.is_empty()).then(|| {
        "A link with alreadyIn kept its title and folder; organize changes those.".to_owned()
    });
    let next_step = NextStep::new(
        "saved",
        "To put new links in a browser, call export_clean for it with mergeFrom [\"saved\"].",
    )
    .and(known)
    .and(housekeeping.export_notice());
    Ok(Reply::json(&Output { batch_id, results, next_step }))
}

impl Given {
    fn check(&self) -> Result<NewLink, Mistake> {
        Ok(NewLink {
            url: typed_url(self.url.trim()).ok_or(Mistake::NotAUrl)?.into(),
            title: self.title.as_deref().and_then(one_line),
            folder: self.folder.as_deref().map(folder_names).transpose()?.and_then(FolderPath::of),
            tags: tags(&self.tags)?,
            note: self.note.as_deref().and_then(trimmed),
        })
    }
}

fn save_all(
    state: &mut State,
    catalog: &Catalog,
    call: &Call,
    links: &[NewLink],
    action: Option<Action>,
) -> (Option<BatchId>, Vec<Saved>) {
    let entries = catalog.entries_for(state, links.iter().map(|link| &*link.url));
    let item_count = state.items().len();
    let mut saved_now = HashMap::new();
    let mut changed = 0;
    let mut results = Vec::new();
    for (link, entry) in links.iter().zip(entries) {
        let held = entry
            .iter()
            .flat_map(|entry| catalog.copies(*entry))
            .filter(|copy| copy.presence != Presence::Gone);
        let place = |copy: &crate::catalog::Copy| match &copy.folder {
            Some(folder) => format!("{}: {}", copy.source, cut(&folder.typed(), TEXT_LIMIT)),
            None => copy.source.to_string(),
        };
        let mut already_in: Vec<_> = held.take(PLACES_SHOWN).map(place).collect();
        let key = page_key(&link.url);
        let position = match saved_now.get(&key) {
            Some(position) => {
                already_in.push("this call".into());
                *position
            }
            None => {
                let known = entry.filter(|entry| *entry < item_count).or(state.find_url(&link.url));
                let (position, is_changed) =
                    save(state, call, link, known, !already_in.is_empty(), action);
                changed += usize::from(is_changed);
                *saved_now.entry(key).or_insert(position)
            }
        };
        let item = state.item(position);
        results.push(Saved {
            id: Some(item.id.clone()),
            ok: true,
            state: Some(item.layer),
            reason: None,
            already_in,
        });
    }
    (call.close(state, changed), results)
}
