//! Writes the map: one HTML page that holds its own data, style and script. The page must never
//! make a network request.

use std::borrow::Cow;
use std::io::{self, Write};

use chrono::Datelike;
use foldhash::HashMap;
use serde::Serialize;

use super::Escaped;
use crate::actions::library::subjects::{MapContents, MapLink, MapSubject, SubjectKind};
use crate::model::secrets::mask_secrets;
use crate::model::text::cut;
use crate::model::{FolderPath, Text, Zone};

const TITLE_LIMIT: usize = 300;
/// The scripts share one scope, and each uses only those before it.
const SCRIPTS: [&str; 6] = [
    include_str!("data.js"),
    include_str!("layout.js"),
    include_str!("clouds.js"),
    include_str!("lists.js"),
    include_str!("years.js"),
    include_str!("map.js"),
];

/// `data.js` describes these fields.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Data<'a> {
    filter: Option<&'a str>,
    is_plain_list: bool,
    links: Vec<Row<'a>>,
    folders: Vec<&'a str>,
    subjects: Vec<SubjectData<'a>>,
}

/// A title, a URL, a day such as 20190630, indexes into `Data::folders`, and tags.
type Row<'a> = (Cow<'a, str>, &'a str, Option<i32>, Vec<usize>, &'a [Text]);

#[derive(Serialize)]
struct SubjectData<'a> {
    name: Cow<'a, str>,
    kind: SubjectKind,
    path: Option<&'a str>,
    links: &'a [usize],
}

/// `filter` says in words which links were chosen, if not all.
pub fn write<'a>(
    out: &mut impl Write,
    contents: &'a MapContents,
    filter: Option<&str>,
    zone: Zone,
) -> io::Result<()> {
    let (mut folders, mut numbers) = (Vec::new(), HashMap::default());
    let mut number_of = |folder: &&'a FolderPath| {
        *numbers.entry(*folder).or_insert_with(|| {
            folders.push(&***folder);
            folders.len() - 1
        })
    };
    let row = |link: &'a MapLink| {
        let day = link.added_at.map(|at| zone.date_of(at));
        let day = day.map(|it| it.year() * 10_000 + (it.month() * 100 + it.day()) as i32);
        (
            cut(link.title, TITLE_LIMIT),
            &**link.url,
            day,
            link.folders.iter().map(&mut number_of).collect(),
            &*link.tags,
        )
    };
    let links = contents.links.iter().map(row).collect();
    let subject = |MapSubject { name, kind, path, links }: &'a MapSubject| SubjectData {
        name: cut(name, TITLE_LIMIT),
        kind: *kind,
        path: path.as_deref(),
        links,
    };
    let subjects = contents.subjects.iter().map(subject).collect();
    let data = serde_json::to_string(&Data {
        filter,
        is_plain_list: contents.is_plain_list(),
        links,
        folders,
        subjects,
    })?;
    // The page is for showing to others, so secrets are masked. `<` is escaped below, so that a
    // title with `</script>` cannot end the script.
    let data = mask_secrets(&data);
    write!(
        out,
        include_str!("map.html"),
        style = include_str!("map.css"),
        data = Escaped(&data, |c| (c == '<').then_some("\\u003c")),
        script = SCRIPTS.join("\n")
    )
}
