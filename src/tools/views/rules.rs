//! What the standing rules did in a call, as `today` and `intake` report it.

use super::link_line::link_line;
use crate::actions::rules::RuleRun;
use crate::actions::select::listing::spread;
use crate::collection::lifecycle::rule::RuleId;
use crate::tools::prelude::*;

/// How many links are named for all rules together. Each rule gets at least one.
const SAMPLE: usize = 10;

pub const TELL_ABOUT_RULES: &str =
    "Tell the user what their rules did: see filedByRule. undo with its batchId takes that back.";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FiledByRule {
    rule_id: RuleId,
    count: usize,
    batch_id: Option<BatchId>,
    sample: Vec<String>,
}

pub fn filed_by_rule(state: &State, catalog: &Catalog, run: &RuleRun) -> Vec<FiledByRule> {
    let line = |position: ItemIndex| {
        let (title, folder) = catalog.title_and_folder(state, position);
        let folder =
            folder.map(|it| format!(" in {}", cut(&it.typed(), TEXT_LIMIT))).unwrap_or_default();
        link_line(state, position, title, false) + &folder
    };
    let entry = |(index, links): (&usize, &Vec<ItemIndex>)| FiledByRule {
        rule_id: state.header.rules[*index].rule_id.clone(),
        count: links.len(),
        batch_id: run.batch.clone(),
        sample: spread(links, SAMPLE.div_ceil(run.acted_on.len())).into_iter().map(line).collect(),
    };
    run.acted_on.iter().map(entry).collect()
}
