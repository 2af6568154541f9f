//! The YAML at the top of a Markdown file in which a web clipper has saved one page.

use foldhash::HashMap;
use saphyr_parser::{Event, Parser};

use super::ParseLog;
use super::dates::DayOrder;
use super::rows::Row;
use crate::model::Link;
use crate::model::address::looks_like_url;

const ADDRESS_KEYS: [&str; 4] = ["source", "url", "link", "source_url"];
/// Keys that say when the page was saved. `published` is absent: it says when the page was written.
const DATE_KEYS: [&str; 5] = ["created", "clipped", "saved", "date_saved", "date"];
const MAX_BYTES: usize = 64 << 10;

/// Whether the file starts with front matter that names a URL. `head` is its start in lower case.
pub fn has_address(head: &str) -> bool {
    let is_address =
        |(key, value): (&str, &str)| ADDRESS_KEYS.contains(&key) && value.contains("://");
    let mut lines = head.lines().map(str::trim_end);
    lines.next() == Some("---")
        && lines
            .take_while(|line| *line != "---")
            .filter_map(|it| it.split_once(':'))
            .any(is_address)
}

/// The page that the front matter is about, and the offset at which the front matter ends.
pub fn read(text: &str, log: &mut ParseLog) -> Option<(Link, usize)> {
    let (yaml, rest) = text.strip_prefix("---")?.split_once("\n---")?;
    if yaml.len() > MAX_BYTES || !has_address(&format!("---{}", yaml.to_lowercase())) {
        return None;
    }
    let Some(values) = values(yaml) else {
        let lost = "so the title, tags and date there were not read";
        log.warn(format!("its front matter is not valid YAML, {lost}"));
        return None;
    };
    let first = |key: &str| Some(values.get(key)?.first()?.as_str());
    let date = DATE_KEYS.into_iter().find_map(first).unwrap_or_default();
    let tags = values.get("tags").map(|tags| tags.join(",")).unwrap_or_default();
    let row = Row {
        url: ADDRESS_KEYS.into_iter().filter_map(first).find(|url| looks_like_url(url))?,
        title: first("title").unwrap_or_default().trim(),
        added_at: DayOrder::Unknown.read(date, log, || "its front matter".into()),
        tags: log.split_tags(&tags, &[',']),
        ..Row::default()
    };
    Some((row.into_link(), text.len() - rest.len()))
}

/// Each key of the outermost map, in lower case, with its value or the values of its list.
fn values(yaml: &str) -> Option<HashMap<String, Vec<String>>> {
    let mut values: HashMap<_, Vec<_>> = HashMap::default();
    let (mut depth, mut key) = (0, None);
    for event in Parser::new_from_str(yaml) {
        match event.ok()?.0 {
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                depth += 1;
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => depth -= 1,
            Event::Scalar(text, ..) => match &key {
                None => {
                    key = Some(text.to_lowercase());
                    continue;
                }
                Some(_) if ["", "~", "null"].contains(&&*text) => {}
                Some(key) => values.entry(key.clone()).or_default().push(text.into_owned()),
            },
            _ => {}
        }
        // A value has just ended, so the next scalar of the outermost map is a key.
        if depth == 1 {
            key = None;
        }
    }
    Some(values)
}
