//! Just enough of a tag scanner for bookmark files, which are not well-formed HTML.

pub struct Tag<'a> {
    /// With the `/` of a closing tag.
    name: &'a str,
    attributes: Vec<(&'a str, &'a str)>,
    /// The byte at which the tag starts.
    pub offset: usize,
}

impl<'a> Tag<'a> {
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub fn attributes(&self) -> &[(&'a str, &'a str)] {
        &self.attributes
    }

    /// The value as it is written, with its character references.
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        self.attributes.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|pair| pair.1)
    }
}

/// The tags that give a bookmark file its shape. Any other is text to us.
const STRUCTURAL: &[&str] = &["a", "dt", "dd", "dl", "h1", "h2", "h3", "hr", "li", "ul", "ol"];
const MAX_ATTRIBUTES: usize = 64;

pub struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Scanner<'a> {
        Scanner { text, at: 0 }
    }

    /// The text up to the next structural tag, so a title may hold a stray `<b>`.
    pub fn text(&mut self) -> &'a str {
        let rest = self.rest();
        let end = rest
            .match_indices('<')
            .map(|found| found.0)
            .find(|at| tag_name(&rest[*at..]).is_some());
        self.take(end.unwrap_or(rest.len()))
    }

    /// The markup up to the next entry or list: a note, which may hold links.
    pub fn note(&mut self) -> &'a str {
        let rest = self.rest();
        let ends_it = |name: &str| {
            ["dt", "dl", "/dl", "dd", "/dd", "hr"]
                .iter()
                .any(|ending| name.eq_ignore_ascii_case(ending))
        };
        let end = rest
            .match_indices('<')
            .map(|found| found.0)
            .find(|at| tag_name(&rest[*at..]).is_some_and(ends_it));
        self.take(end.unwrap_or(rest.len()))
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let taken = &self.rest()[..bytes];
        self.at += bytes;
        taken
    }

    fn take_until(&mut self, is_end: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest().find(is_end).unwrap_or(self.rest().len()))
    }

    fn skip(&mut self, expected: char) -> bool {
        self.take_until(|c| !c.is_whitespace());
        self.rest().starts_with(expected) && !self.take(1).is_empty()
    }

    /// Reads to the end of the tag. A tag that is cut short or misquoted has none.
    fn attributes(&mut self) -> Option<Vec<(&'a str, &'a str)>> {
        let mut attributes = Vec::new();
        while !self.skip('>') {
            let name = self.take_until(|c| c.is_whitespace() || "=<>".contains(c));
            let value = if self.skip('=') { self.value()? } else { "" };
            if name.is_empty() && (self.rest().is_empty() || self.rest().starts_with('<')) {
                return None;
            }
            if attributes.len() < MAX_ATTRIBUTES {
                attributes.push((name, value));
            }
        }
        Some(attributes)
    }

    fn value(&mut self) -> Option<&'a str> {
        let Some(quote) = ['"', '\''].into_iter().find(|quote| self.skip(*quote)) else {
            return Some(self.take_until(|c| c.is_whitespace() || c == '>'));
        };
        let start = self.at;
        let value = self.take_until(|c| c == quote);
        // A missing quote would take the next entry with it.
        let runs_on = value.match_indices('\n').map(|found| found.0).find(|at| {
            tag_name(value[at + 1..].trim_start_matches([' ', '\t'])).is_some_and(|name| {
                name.eq_ignore_ascii_case("dt") || name.eq_ignore_ascii_case("li")
            })
        });
        // Only a script or an inline page has reason to hold the end of a link.
        let is_code = ["javascript:", "data:"].iter().any(|scheme| {
            value.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme))
        });
        let link_end = || {
            let ends_link = |at: &usize| {
                tag_name(&value[*at..]).is_some_and(|name| name.eq_ignore_ascii_case("/a"))
            };
            value.match_indices('<').map(|found| found.0).find(ends_link)
        };
        if let Some(line_end) = runs_on.or_else(|| (!is_code).then(link_end).flatten()) {
            self.at = start + line_end;
            return None;
        }
        self.skip(quote).then_some(value)
    }
}

impl<'a> Iterator for Scanner<'a> {
    type Item = Tag<'a>;

    fn next(&mut self) -> Option<Tag<'a>> {
        loop {
            self.take(self.rest().find('<')?);
            let offset = self.at;
            if self.rest().starts_with("<!--") {
                self.take(self.rest().find("-->")?);
            } else if let Some(name) = tag_name(self.rest()) {
                self.take(1 + name.len());
                return Some(Tag {
                    name,
                    attributes: self.attributes().unwrap_or_default(),
                    offset,
                });
            } else {
                self.take(1);
            }
        }
    }
}

/// The name of the structural tag that `text` starts with.
fn tag_name(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('<')?;
    let slash = usize::from(inside.starts_with('/'));
    let is_end = |byte: u8| byte.is_ascii_whitespace() || byte == b'>' || byte == b'/';
    let length = inside.bytes().skip(slash).take(3).position(is_end)?;
    let name = &inside[..slash + length];
    STRUCTURAL.iter().any(|known| name[slash..].eq_ignore_ascii_case(known)).then_some(name)
}
