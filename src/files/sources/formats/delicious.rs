//! The XML that Delicious and Pinboard export: one `post` for each link.

use quick_xml::Reader;
use quick_xml::events::Event;

use super::dates::DayOrder;
use super::rows::{Row, Rows};
use super::xbel::attribute;
use super::{ParseLog, corrupt, line_at};
use crate::model::{Failure, Tree};

pub fn parse(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    let (mut reader, mut rows) = (Reader::from_str(text), Rows::default());
    reader.config_mut().expand_empty_elements = true;
    let mut is_whole = false;
    loop {
        let offset = reader.buffer_position() as usize;
        let place = || line_at(text, offset);
        let invalid = |_| corrupt(&format!("its XML is not valid at {}", place()));
        match reader.read_event().map_err(invalid)? {
            Event::Start(tag) if tag.name().into_inner() == "post" => {
                is_whole = false;
                log.admit()?;
                let value = |name| attribute(&tag, name).unwrap_or_default();
                let Some(url) = attribute(&tag, "href") else {
                    log.skip(place);
                    continue;
                };
                rows.push(Row {
                    url: &url,
                    title: &value("description"),
                    added_at: DayOrder::Unknown.read(&value("time"), log, place),
                    tags: log.split_tags(&value("tag"), &[' ']),
                    note: attribute(&tag, "extended").as_deref(),
                    private: &*value("shared") == "no" || &*value("private") == "yes",
                    to_read: &*value("toread") == "yes",
                    ..Row::default()
                });
            }
            Event::End(tag) if tag.name().into_inner() == "posts" => is_whole = true,
            Event::Eof if is_whole => return rows.into_tree(log),
            Event::Eof => return Err(corrupt("its XML ends early")),
            _ => {}
        }
    }
}
