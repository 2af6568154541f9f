//! A plain list: one URL a line, perhaps with a bullet before it and a title beside it. Or Markdown.

use super::rows::{Row, Rows, split_tags};
use super::{ParseLog, unrecognized};
use crate::model::address::{looks_like_url, with_scheme};
use crate::model::{Failure, Tree};

/// Past the limit on a file, so that a longer line is refused and not cut.
const MAX_LINKS_IN_LINE: usize = super::parse_log::MAX_ENTRIES + 1;

pub fn parse(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    let mut rows = Rows::default();
    let (mut links, mut others) = (0, 0);
    let lines = || {
        let all = text.lines().flat_map(|line| line.split('\r')).map(str::trim).zip(1..);
        all.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
    };
    // A sentence may end in a URL, but in qutebrowser's quickmarks every line does.
    let is_quickmarks = lines().all(|(line, _)| {
        line.rsplit_once(' ').is_some_and(|(name, url)| looks_like_url(url) && name.len() < 60)
    });
    for (line, number) in lines() {
        let tags = line.split_once("<!-- TAGS:").and_then(|(_, rest)| rest.split("-->").next());
        let entries = entries(line, is_quickmarks);
        if entries.is_empty() {
            others += 1;
            log.skip(|| format!("line {number}"));
        }
        for (url, title) in entries {
            log.admit()?;
            links += 1;
            rows.push(Row {
                url: &url,
                title,
                tags: split_tags(tags.unwrap_or_default(), &[',']),
                ..Row::default()
            });
        }
    }
    // Prose or source code that happens to hold a URL is no list. A heading or two is allowed.
    if links == 0 || others > links + 2 {
        return Err(unrecognized());
    }
    Ok(rows.into_tree())
}

/// A line's URLs, each with its title.
fn entries(line: &str, is_quickmark: bool) -> Vec<(String, &str)> {
    let line = without_bullet(line);
    let in_markdown = markdown_links(line);
    if !in_markdown.is_empty() {
        return in_markdown;
    }
    // These hold spaces of their own.
    if looks_like_url(line) && (line.starts_with("javascript:") || line.starts_with("data:")) {
        return vec![(line.into(), "")];
    }
    if let Some(urls) =
        line.split_whitespace().take(MAX_LINKS_IN_LINE).map(url_in).collect::<Option<Vec<_>>>()
    {
        return urls.into_iter().map(|url| (url, "")).collect();
    }
    let mut words = line.split_whitespace();
    let first = words.next().unwrap_or_default();
    let last = words.next_back().unwrap_or(first);
    let is_divider = |c: char| c.is_whitespace() || "|-–—:".contains(c);
    let leading =
        url_in(first).map(|url| (url, line[first.len()..].trim_start_matches(is_divider)));
    // After a title a URL needs a divider, or any sentence that ends in one would count.
    let trailing = || {
        let title = line[..line.len() - last.len()].trim_end_matches(' ');
        let url = url_in(last).filter(|_| is_quickmark || title.ends_with(is_divider))?;
        Some((url, title.trim_end_matches(is_divider)))
    };
    leading.or_else(trailing).into_iter().collect()
}

/// Each `[title](url)` that is no image. Both parts may hold balanced brackets.
fn markdown_links(mut line: &str) -> Vec<(String, &str)> {
    let mut links = Vec::new();
    while let Some((before, after)) =
        line.split_once("](").filter(|_| links.len() < MAX_LINKS_IN_LINE)
    {
        let Some(end) = unmatched(after.char_indices(), '(', ')') else { break };
        let start = unmatched(before.char_indices().rev(), ']', '[').or(before.find('['));
        let target = after[..end].split(" \"").next().unwrap_or_default().trim();
        if let Some((start, url)) = start.zip(url_in(target))
            && !before[..start].ends_with('!')
        {
            links.push((url, &before[start + 1..]));
        }
        line = &after[end + 1..];
    }
    links
}

/// Where the first `close` stands that no `open` before it accounts for.
fn unmatched(
    mut text: impl Iterator<Item = (usize, char)>,
    open: char,
    close: char,
) -> Option<usize> {
    let mut depth = 0_i64;
    let found = text.find(|(_, c)| {
        depth += i64::from(*c == open) - i64::from(*c == close);
        depth < 0
    });
    found.map(|(at, _)| at)
}

fn without_bullet(line: &str) -> &str {
    let is_bullet = |word: &str| {
        let number = word.strip_suffix(['.', ')']);
        ["-", "*", "+", "•"].contains(&word) || number.is_some_and(|n| n.parse::<u32>().is_ok())
    };
    let split = line.split_once(char::is_whitespace).filter(|(word, _)| is_bullet(word));
    split.map_or(line, |(_, rest)| rest.trim_start())
}

fn url_in(word: &str) -> Option<String> {
    let inside = |open, close| word.strip_prefix(open)?.strip_suffix(close);
    let word = inside('"', '"').or_else(|| inside('<', '>')).unwrap_or(word);
    match looks_like_url(word) {
        true => Some(word.into()),
        false => with_scheme(word).filter(|_| word.starts_with("www.")),
    }
}
