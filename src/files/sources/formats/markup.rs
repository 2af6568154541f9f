//! Just enough of a tag scanner for bookmark files, which are not well-formed HTML.

pub struct Tag<'a> {
    /// The name, including the `/` of a closing tag.
    name: &'a str,
    pub attributes: Vec<(&'a str, &'a str)>,
    /// The byte at which the tag starts.
    pub offset: usize,
}

impl<'a> Tag<'a> {
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// An attribute's value as it is written. Character references such as `&amp;` are not decoded.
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

    /// Takes the text up to the next structural tag. So a title may hold a stray `<b>`.
    pub fn text(&mut self) -> &'a str {
        self.take(find_tag(self.rest(), |_| true).unwrap_or(self.rest().len()))
    }

    /// Takes the markup up to the next entry or list. That is a note, which may hold links.
    pub fn note(&mut self) -> &'a str {
        let ends_note = |name: &str| is_one_of(name, &["dt", "dl", "/dl", "dd", "/dd", "hr"]);
        self.take(find_tag(self.rest(), ends_note).unwrap_or(self.rest().len()))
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

    /// Skips white space, and then `expected` if it comes next. Returns whether it did.
    fn skip(&mut self, expected: char) -> bool {
        self.take_until(|c| !c.is_whitespace());
        self.rest().starts_with(expected) && !self.take(1).is_empty()
    }

    /// Reads the attributes and the end of the tag. `None` if the tag is cut short or misquoted.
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
        // If the closing quote is missing, the value runs on into the next entry, or over the
        // `</a>` of its own link. Only a script or an inline page may really hold `</a>`.
        let next_entry = value.match_indices('\n').map(|found| found.0).find(|at| {
            let next_line = value[at + 1..].trim_start_matches([' ', '\t']);
            tag_name(next_line).is_some_and(|name| is_one_of(name, &["dt", "li"]))
        });
        let is_code =
            value.split_once(':').is_some_and(|it| is_one_of(it.0, &["javascript", "data"]));
        let link_end =
            if is_code { None } else { find_tag(value, |name| is_one_of(name, &["/a"])) };
        if let Some(real_end) = next_entry.or(link_end) {
            self.at = start + real_end;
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
                let attributes = self.attributes().unwrap_or_default();
                return Some(Tag { name, attributes, offset });
            } else {
                self.take(1);
            }
        }
    }
}

/// The offset of the first structural tag whose name is wanted.
fn find_tag(text: &str, is_wanted: impl Fn(&str) -> bool) -> Option<usize> {
    let mut starts = text.match_indices('<').map(|(at, _)| at);
    starts.find(|at| tag_name(&text[*at..]).is_some_and(&is_wanted))
}

fn is_one_of(name: &str, names: &[&str]) -> bool {
    names.iter().any(|other| name.eq_ignore_ascii_case(other))
}

/// The name of the structural tag that `text` starts with.
fn tag_name(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('<')?;
    let slash = usize::from(inside.starts_with('/'));
    let is_end = |byte: u8| byte.is_ascii_whitespace() || byte == b'>' || byte == b'/';
    let length = inside.bytes().skip(slash).take(3).position(is_end)?;
    let name = &inside[..slash + length];
    is_one_of(&name[slash..], STRUCTURAL).then_some(name)
}
