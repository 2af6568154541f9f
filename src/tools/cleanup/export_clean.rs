//! `export_clean`: a source less what was dropped, ready to go back into its browser.

use serde::{Deserialize, Serialize};

use crate::call::param::ONE_SOURCE;
use crate::call::reply::NextStep;
use crate::model::Tree;
use crate::plan::prune::prune;
use crate::plan::steps::steps;
use crate::plan::verify::Expected;
use crate::render::{firefox_backup, netscape};
use crate::store::{clean_record, exports};
use crate::tools::prelude::*;

pub const TOOL: Tool = Tool {
    name: "export_clean",
    title: "Export a clean file",
    description: "Save two files for one browser profile: a full backup, and the same less the links that were \
        dropped. Undecided links stay. Returns the steps by which the user imports it; pass them on in full. \
        The browser itself is not touched.",
    effect: Effect::Adds,
    set: ToolSet::Cleanup,
    params: &[
        ONE_SOURCE,
        Param::boolean(
            "alsoTimedOut",
            "Also leave out links that merely timed out. Only if the user asks.",
        )
        .default("false"),
    ],
    run,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Input {
    source: String,
    also_timed_out: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output {
    path: String,
    backup_path: String,
    format: &'static str,
    before: usize,
    removed: usize,
    after: usize,
    steps: Vec<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    next_step: NextStep,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { source, also_timed_out } = arguments.parse()?;
    let context = session.context()?;
    let folder = session.config.state_folder.clone()?;
    let now = context.now.at;
    let (source, reading) = session.read_one(&source)?;
    let (_, state) = session.settle(&context, Upkeep::ExpiryOnly)?;
    let clean = prune(&reading.tree, state, also_timed_out, now);
    let remaining = clean.bookmarks();

    let format = if clean.from_firefox { "json" } else { "html" };
    let save = |tree: &Tree, kind: &str| {
        exports::save(&folder, &format!("{kind}-{}", source.id), format, now, |out| {
            match tree.from_firefox {
                true => firefox_backup::write(out, &tree.roots),
                false => netscape::write_for_import(out, &tree.roots),
            }
        })
    };
    let (backup_path, path) = (save(&reading.tree, "backup")?, save(&clean, "clean")?);
    clean_record::save(&folder, &source.id, &Expected::new(&reading.bookmarks, &remaining, now))?;

    let (before, after) = (reading.bookmarks.len(), remaining.len());
    let next_step = match before - after {
        0 => NextStep::new(
            "nothing-to-remove",
            "No link of this source has been dropped, so there is nothing to import. Use overview and sweep first.",
        ),
        _ => NextStep::new(
            "follow-steps",
            "Give the user both paths and the steps. When they are done, call verify_clean.",
        ),
    };
    Ok(Reply::json(&Output {
        path: path.display().to_string(),
        backup_path: backup_path.display().to_string(),
        format,
        before,
        removed: before - after,
        after,
        steps: steps(&source),
        warnings: few_warnings(reading.warnings.clone()),
        next_step,
    }))
}
