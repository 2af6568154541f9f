//! The links in one line of an org file.

use foldhash::HashMap;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::url_list::{MAX_LINKS_IN_LINE, UrlAndTitle, bare_links};
use crate::model::address::{looks_like_url, scheme};

/// Links of these types lead to a heading, a file or a command, and are no bookmarks.
const INNER_TYPES: [&str; 7] = ["id", "file", "attachment", "elisp", "shell", "info", "help"];
/// Every link that uses an abbreviation holds a copy of it, so its length is limited.
const LONGEST_ABBREVIATION: usize = 300;

/// After `#+LINK: wp https://w.example/%s`, the link `[[wp:Kiln]]` leads to
/// `https://w.example/Kiln`.
pub struct Abbreviations<'a>(HashMap<&'a str, &'a str>);

impl<'a> Abbreviations<'a> {
    pub fn of(text: &'a str) -> Abbreviations<'a> {
        let definition = |line: &'a str| {
            let mut words = line.trim_start().strip_prefix("#+")?.split_whitespace();
            let (keyword, name, template) = (words.next()?, words.next()?, words.next()?);
            let is_link = keyword.eq_ignore_ascii_case("link:");
            (is_link && template.len() <= LONGEST_ABBREVIATION).then_some((name, template))
        };
        Abbreviations(text.lines().filter_map(definition).collect())
    }

    fn expand(&self, target: &str) -> Option<String> {
        let (name, tag) = target.split_once(':').unwrap_or((target, ""));
        let (template, tag) = (self.0.get(name)?, tag.trim_start_matches(':'));
        Some(if template.contains("%s") {
            template.replacen("%s", tag, 1)
        } else if template.contains("%h") {
            template.replacen("%h", &utf8_percent_encode(tag, NON_ALPHANUMERIC).to_string(), 1)
        } else {
            format!("{template}{tag}")
        })
    }
}

/// Each `[[url][title]]` and `[[url]]` in the line, and then its bare URLs. `skip` is called for a
/// link such as `[[wp:Kiln]]`, if the file does not define `wp`.
pub fn links_in(line: &str, known: &Abbreviations, skip: &mut dyn FnMut()) -> Vec<UrlAndTitle> {
    let line = line.replace("\\[", "%5B").replace("\\]", "%5D");
    let (mut links, mut outside, mut rest) = (Vec::new(), String::new(), &*line);
    while let Some((before, inside, after)) = next_link(rest) {
        if links.len() == MAX_LINKS_IN_LINE {
            return links;
        }
        let (target, title) = inside.split_once("][").unwrap_or((inside, ""));
        let url = known.expand(target).unwrap_or(target.into());
        if looks_like_url(&url) {
            // Org puts a space of no width after a title's own closing bracket.
            let title = title.replace('\u{200b}', "");
            links.push((url, title.split_whitespace().collect::<Vec<_>>().join(" ")));
        } else if scheme(&url).is_some_and(|kind| !INNER_TYPES.contains(&kind)) {
            skip();
        }
        outside.extend([before, " "]);
        rest = after;
    }
    links.extend(bare_links(&(outside + &rest.replace("[[", " "))));
    links
}

/// Splits the text into what is before the first link, inside its brackets, and after it. A title
/// may hold brackets of its own, so `[[url][Notes [pdf]]]` ends at the last of the three.
fn next_link(text: &str) -> Option<(&str, &str, &str)> {
    let start = text.find("[[")?;
    let start = start + text[start..].bytes().take_while(|byte| *byte == b'[').count();
    let mut end = start + text[start..].find("]]")?;
    // In `[[https://a.example/?q[0]][Title]]`, the first `]]` only ends the address.
    let is_in_address = !text[start..end].contains("][") && text[start..end].contains('[');
    if is_in_address && text[end + 2..].starts_with('[') {
        end += 2 + text[end + 2..].find("]]")?;
    }
    let title = text[start..end].split_once("][").map_or("", |(_, title)| title);
    let mut open = title.matches('[').count().saturating_sub(title.matches(']').count());
    while open > 0 && text[end + 2..].starts_with(']') {
        (end, open) = (end + 1, open - 1);
    }
    Some((&text[..start - 2], &text[start..end], &text[end + 2..]))
}
