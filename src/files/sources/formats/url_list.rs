//! A plain list: one URL a line, perhaps with a bullet before it and a title beside it.

use super::rows::{Row, Rows};
use super::{ParseLog, unrecognized};
use crate::model::address::{looks_like_url, with_scheme};
use crate::model::{Failure, Tree};

pub type UrlAndTitle = (String, String);

/// One more than a file may hold, so that an overlong line makes the file fail and is not just cut.
pub const MAX_LINKS_IN_LINE: usize = super::parse_log::MAX_ENTRIES + 1;

/// The characters that mark emphasis in Markdown and in org-mode.
const EMPHASIS: [char; 4] = ['*', '_', '~', '='];

pub fn parse(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    let mut rows = Rows::default();
    let (mut links, mut others) = (0, 0);
    let lines = || {
        let all = text.lines().flat_map(|line| line.split('\r')).map(str::trim).zip(1..);
        all.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
    };
    // In qutebrowser's quickmarks, every line is a short name, a space and a URL. In other files
    // such a line may be a sentence that happens to end in a URL.
    let is_quickmarks = lines().all(|(line, _)| {
        line.rsplit_once(' ').is_some_and(|(name, url)| looks_like_url(url) && name.len() < 60)
    });
    for (line, number) in lines() {
        let entries = entries(line, is_quickmarks);
        if entries.is_empty() {
            others += 1;
            log.skip(|| format!("line {number}"));
        }
        for (url, title) in entries {
            log.admit()?;
            links += 1;
            rows.push(Row { url: &url, title: &title, ..Row::default() });
        }
    }
    // Prose or source code that happens to hold a URL is no list. A heading or two is allowed.
    if links == 0 || others > links + 2 {
        return Err(unrecognized());
    }
    rows.into_tree(log)
}

/// A line's URLs, each with its title.
fn entries(line: &str, is_quickmark: bool) -> Vec<UrlAndTitle> {
    let line = without_bullet(line);
    // A script or an inline page may contain spaces, so the whole line is its URL.
    if looks_like_url(line) && (line.starts_with("javascript:") || line.starts_with("data:")) {
        return vec![(line.into(), String::new())];
    }
    let words = line.split_whitespace().flat_map(parted_at_commas).take(MAX_LINKS_IN_LINE);
    if let Some(only_urls) = words.map(|word| Some((url_in(word)?, String::new()))).collect() {
        return only_urls;
    }
    let mut words = line.split_whitespace();
    let first = words.next().unwrap_or_default();
    let last = words.next_back().unwrap_or(first);
    let is_divider = |c: char| c.is_whitespace() || "|-–—:".contains(c);
    if let Some(url) = url_in(first) {
        return vec![(url, line[first.len()..].trim_start_matches(is_divider).into())];
    }
    // A URL after a title needs a divider, or any sentence that ends in a URL would count.
    let title = line[..line.len() - last.len()].trim_end_matches(' ');
    match url_in(last.strip_suffix('.').unwrap_or(last)) {
        Some(url) if is_quickmark || title.ends_with(is_divider) => {
            vec![(url, title.trim_end_matches(is_divider).into())]
        }
        _ => Vec::new(),
    }
}

/// Like `entries`, for a line of prose, in which URLs may be anywhere. The line's other words
/// become the title of the first URL.
pub fn bare_links(line: &str) -> Vec<UrlAndTitle> {
    let (mut links, mut words, mut done) = (Vec::new(), String::new(), 0);
    let first_word = line.len() - without_bullet(line.trim_start()).len();
    let ends_a_word = |c: char| c.is_whitespace() || "，。<".contains(c);
    let is_row = line.trim_start().starts_with('|');
    for (start, _) in line.match_indices("http") {
        if links.len() == MAX_LINKS_IN_LINE {
            return links;
        }
        let is_attribute = line[..start].ends_with("=\"") || line[..start].ends_with("='");
        let is_url = ["http://", "https://"].iter().any(|scheme| line[start..].starts_with(scheme));
        if start < done || is_attribute || !is_url {
            continue;
        }
        let url = match line[start..].split(ends_a_word).next() {
            // A URL that starts the line keeps its last character, as `/wiki/Yahoo!` must.
            Some(word) if start == first_word => word.trim_end_matches([',', ';', ':']),
            _ => leading_url(&line[start..], &line[done..start], is_row),
        };
        let before = line[done..start].trim_end_matches(EMPHASIS);
        let is_emphasised = before.len() < start - done;
        words += before;
        done = start + url.len();
        if is_emphasised {
            done = line.len() - line[done..].trim_start_matches(EMPHASIS).len();
        }
        links.push((url.to_owned(), String::new()));
    }
    let Some((_, title)) = links.first_mut() else { return entries(line.trim(), false) };
    *title = gist(&(words + &line[done..]));
    links.retain(|(url, _)| !url.ends_with("//"));
    links
}

/// The URL with which `text` starts, without the punctuation or emphasis after it. `before` is the
/// text that precedes it. Between the parentheses of a Markdown link, a URL may contain spaces.
fn leading_url<'a>(text: &'a str, before: &str, is_row: bool) -> &'a str {
    let end = |may_hold_spaces: bool| {
        let mut depth = 0_i64;
        text.find(|c: char| {
            depth += i64::from("([".contains(c)) - i64::from(")]".contains(c));
            depth < 0
                || (is_row && c == '|')
                || (c.is_whitespace() && !(may_hold_spaces && c == ' '))
                || "<>\"`“”«»，。、；！？（）「」【】".contains(c)
        })
    };
    let is_closed = |end: &usize| text[*end..].starts_with([')', '"']);
    let bracketed = if before.ends_with("](") { end(true).filter(is_closed) } else { None };
    let url = &text[..bracketed.or_else(|| end(false)).unwrap_or(text.len())];
    let opening = &before[before.trim_end_matches(EMPHASIS).len()..];
    url.trim_end_matches(|c| ".,;:!?'’ ".contains(c) || opening.contains(c))
}

/// Tidies what is left of a line once its links are taken out. `- Kiln: ()` gives `Kiln`.
pub fn gist(rest: &str) -> String {
    let rest = without_bullet(rest.trim()).to_owned();
    let rest = ["()", "<>", "[]", "“”"].iter().fold(rest, |rest, empty| rest.replace(empty, " "));
    let words = rest.split_whitespace().collect::<Vec<_>>().join(" ");
    let gist = words.trim_matches(|c| " |-–—:：,.;".contains(c)).trim_end_matches('(');
    if !gist.contains(char::is_alphanumeric) {
        return String::new();
    }
    gist.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(gist).into()
}

/// The line without a leading bullet or number, and without a tick box such as `[x]` after that.
fn without_bullet(line: &str) -> &str {
    let is_bullet = |word: &str| {
        let number = word.strip_suffix(['.', ')']);
        ["-", "*", "+", "•"].contains(&word) || number.is_some_and(|n| n.parse::<u32>().is_ok())
    };
    let (first, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    if !is_bullet(first) {
        return line;
    }
    let rest = rest.trim_start();
    let unticked = ["[ ]", "[x]", "[X]"].iter().find_map(|tick| rest.strip_prefix(tick));
    unticked.filter(|it| !it.starts_with(['(', '['])).map_or(rest, str::trim_start)
}

/// `https://a.example/1,https://a.example/2` is two addresses. In a query it may be one value.
fn parted_at_commas(word: &str) -> impl Iterator<Item = &str> {
    let query = word.find('?').unwrap_or(word.len());
    let commas = word[..query].match_indices([',', ';']).map(|(at, _)| at + 1);
    let commas = commas.filter(|at| word[*at..].starts_with("http"));
    let mut start = 0;
    commas.chain([word.len()]).map(move |end| &word[std::mem::replace(&mut start, end)..end])
}

fn url_in(word: &str) -> Option<String> {
    // A comma or a semicolon after an address separates it from the next one.
    let word = word.trim_end_matches([',', ';']);
    let inside = |open, close| word.strip_prefix(open)?.strip_suffix(close);
    let word = inside('"', '"').or_else(|| inside('<', '>')).unwrap_or(word);
    if looks_like_url(word) {
        return Some(word.into());
    }
    if word.starts_with("www.") { with_scheme(word) } else { None }
}
