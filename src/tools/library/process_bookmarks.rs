//! `process_bookmarks` dedupes and categorises a list that the caller hands in. It stores nothing.

use crate::actions::library::categories::organize;
use crate::actions::library::dedupe::{DuplicateGroup, Strategy, dedupe};
use crate::actions::library::entry::{InputBookmark, flatten};
use crate::model::named_enum;
use crate::tools::arguments::ArgumentError;
use crate::tools::prelude::*;

named_enum! {
    Mode { Dedupe = "dedupe", Organize = "organize", Both = "both" }
}

const ENTRY: &[Param] = &[
    Param::text("url", ""),
    Param::text("id", ""),
    Param::text("title", ""),
    Param::text("folder", ""),
    Param::text("date_added", "RFC 3339."),
    Param::new("tags", ParamKind::Texts { most: usize::MAX }, ""),
    Param::new(
        "children",
        ParamKind::Records(&[Param::text("url", "")]),
        "Nested, with the same keys.",
    ),
];

pub const TOOL: Tool = Tool {
    name: "process_bookmarks",
    title: "Dedupe and organize a list",
    description: "Merge duplicates in a list of bookmarks that you pass in, and file each under a \
        category. Returns the new list and stores nothing. For the user's whole collection use \
        overview and sweep.",
    effect: Effect::Reads,
    set: ToolSet::Library,
    params: &[
        Param::new("bookmarks", ParamKind::Records(ENTRY), "Each needs only url.").required(),
        Param::choice("mode", Mode::NAMES, "").default("\"both\""),
        Param::choice("strategy", Strategy::NAMES, "Which duplicate stays.").default("\"merge\""),
    ],
    run,
};

#[derive(Deserialize)]
struct Input {
    mode: Mode,
    strategy: Strategy,
}

#[derive(Serialize)]
struct Output {
    original_count: usize,
    final_count: usize,
    duplicates_removed: usize,
    duplicate_groups: Vec<DuplicateGroup>,
    processed_bookmarks: Vec<InputBookmark>,
    warnings: Vec<String>,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { mode, strategy } = arguments.parse()?;
    let entries = serde_json::from_str(arguments.records()).map_err(ArgumentError::Records)?;
    let entries = flatten(entries);
    let original_count = entries.len();
    let odd = entries.iter().zip(1..).filter(|(entry, _)| entry.sound_url().is_none());
    let warnings = few_warnings(odd.map(|(_, number)| {
        format!("Entry {number} has a missing or odd URL, and passed through unchanged.")
    }));

    let (mut entries, duplicate_groups) =
        if mode == Mode::Organize { (entries, Vec::new()) } else { dedupe(entries, strategy) };
    if mode != Mode::Dedupe {
        entries.iter_mut().for_each(organize);
    }
    let final_count = entries.len();
    let duplicates_removed = original_count - final_count;
    let output = Output {
        original_count,
        final_count,
        duplicates_removed,
        duplicate_groups,
        processed_bookmarks: entries,
        warnings,
    };
    // A caller may store the result, and a masked URL would then be a broken link.
    let mut reply = Reply::unmasked(serde_json::to_string(&output).expect("its keys are strings"));
    if session.config.offers_only(ToolSet::Library) {
        reply.beside = Some(("processed_bookmarks", serde_json::json!(output.processed_bookmarks)));
    }
    Ok(reply)
}
