//! The copies that stay when their duplicates go, as the previews of `sweep` and `organize` show
//! them.

use super::link_line::link_line;
use crate::actions::organize::Survivor;
use crate::tools::prelude::*;

const LISTED: usize = 100;
const FOLDERS: usize = 3;
const LINE_LIMIT: usize = 1000;

pub struct Survivors {
    lines: Vec<String>,
    total: usize,
    notice: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SurvivorsView<'a> {
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    survivors: &'a [String],
    #[serde(skip_serializing_if = "is_default")]
    further_survivors: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_in_browser: Option<&'a str>,
}

impl Survivors {
    /// Lists first the survivors that themselves change. `further` is the number of other links
    /// whose tags the apply page cannot keep.
    pub fn of(state: &State, all: &[Survivor], further: usize) -> Survivors {
        let (changed, plain): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.changes());
        let waiting = all.iter().filter(|survivor| survivor.waits).count() + further;
        let notice = format!(
            "The apply page cannot set tags, keywords or notes. This server keeps those of {}, \
                and they reach the browser only if the user imports the clean file from \
                export_clean.",
            counted(waiting, "link")
        );
        let lines = changed.into_iter().chain(plain).take(LISTED).map(|it| line(state, it));
        let notice = if waiting > 0 { Some(notice) } else { None };
        Survivors { lines: lines.collect(), total: all.len(), notice }
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn first(&self, count: usize) -> SurvivorsView<'_> {
        let survivors = at_most(count, &self.lines);
        let further_survivors = self.total - survivors.len();
        SurvivorsView { survivors, further_survivors, not_in_browser: self.notice.as_deref() }
    }
}

fn line(state: &State, Survivor { item, copy, replaces, address, takes, .. }: &Survivor) -> String {
    let name =
        |it: &Option<FolderPath>| it.as_ref().map_or("the top level".into(), FolderPath::typed);
    let link = link_line(state, *item, &copy.title, copy.is_left_by_you);
    let mut line = format!("{link} stays in {}", name(&copy.folder));
    let others: Vec<_> =
        replaces.iter().filter(|it| **it != copy.folder).take(FOLDERS).map(name).collect();
    if !others.is_empty() {
        line += &format!(", not in {}", others.join(" or "));
    }
    if !takes.is_empty() {
        line += &format!("; it takes over: {}", takes.join(", "));
    }
    if let Some(address) = address {
        line += &format!("; its address becomes {address}");
    }
    cut(&line, LINE_LIMIT).into()
}
