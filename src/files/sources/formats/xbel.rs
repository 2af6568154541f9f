//! XBEL, the XML that floccus, buku and KDE write.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::dates::DayOrder;
use super::rows::Row;
use super::{ParseLog, corrupt, line_at, too_deep};
use crate::model::tree::MAX_DEPTH;
use crate::model::{Failure, Folder, Node, Role, Text, Tree};

/// A folder or a bookmark whose end has not been reached.
#[derive(Default)]
struct Open<'a> {
    tag: Option<BytesStart<'a>>,
    offset: usize,
    title: Text,
    note: Option<Text>,
    children: Vec<Node>,
}

pub fn parse(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let (mut current, mut outer) = (Open::default(), Vec::new());
    loop {
        let offset = reader.buffer_position() as usize;
        let invalid = |_| corrupt(&format!("its XML is not valid at {}", line_at(text, offset)));
        match reader.read_event().map_err(invalid)? {
            Event::Start(tag) => match tag.name().into_inner() {
                "xbel" => {}
                "folder" | "bookmark" => {
                    log.admit()?;
                    let inner = Open { tag: Some(tag), offset, ..Open::default() };
                    outer.push(std::mem::replace(&mut current, inner));
                    if outer.len() > MAX_DEPTH {
                        return Err(too_deep());
                    }
                }
                name => {
                    let span = reader.read_to_end(tag.name()).map_err(invalid)?;
                    let span = span.start as usize..span.end as usize;
                    let inside = text.get(span).unwrap_or_default();
                    match name {
                        "title" => current.title = plain(inside),
                        "desc" => current.note = Some(plain(inside)),
                        "separator" => {
                            log.admit()?;
                            current.children.push(Node::Separator(Default::default()))
                        }
                        _ => {}
                    }
                }
            },
            Event::End(_) => {
                if let Some(parent) = outer.pop() {
                    let node = std::mem::replace(&mut current, parent).into_node(text, log);
                    current.children.extend(node);
                }
            }
            Event::Eof if outer.is_empty() => return Ok(Tree::of(current.children)),
            Event::Eof => return Err(corrupt("its XML ends early")),
            _ => {}
        }
    }
}

impl Open<'_> {
    fn into_node(self, text: &str, log: &mut ParseLog) -> Option<Node> {
        let Open { tag, offset, title, note, children } = self;
        let tag = tag?;
        let value = |name| attribute(&tag, name).unwrap_or_default();
        let place = || line_at(text, offset);
        let added_at = DayOrder::Unknown.read(&value("added"), log, place);
        if tag.name().into_inner() == "folder" {
            let role = (&*value("toolbar") == "yes").then_some(Role::Toolbar);
            return Some(Folder { title, added_at, role, children, ..Folder::default() }.into());
        }
        let Some(url) = attribute(&tag, "href") else {
            log.skip(place);
            return None;
        };
        let (tags, note) = (log.split_tags(&value("tags"), &[',']), note.as_deref());
        let row = Row { url: &url, title: &title, added_at, tags, note, ..Row::default() };
        Some(row.into_link().into())
    }
}

/// An attribute's decoded value, unless it is missing or empty. The name's case does not matter.
pub fn attribute(tag: &BytesStart, name: &str) -> Option<Text> {
    let mut attributes = tag.html_attributes();
    attributes.with_checks(false);
    let found = attributes.flatten().find(|it| it.key.into_inner().eq_ignore_ascii_case(name))?;
    Some(plain(&found.value)).filter(|value| !value.is_empty())
}

/// The text that markup stands for: a CDATA section as it is, or else with its references decoded.
fn plain(markup: &str) -> Text {
    let markup = markup.trim();
    let literal = markup.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>"));
    literal.map_or_else(|| htmlize::unescape_attribute(markup).into(), Text::from)
}
