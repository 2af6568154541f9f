//! A plain list: one URL a line, perhaps with a bullet before it and a title beside it.

use super::rows::{Row, Rows};
use super::{ParseLog, unrecognized};
use crate::model::address::{looks_like_url, with_scheme};
use crate::model::{Failure, Tree};

pub fn parse(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    let mut rows = Rows::default();
    let (mut links, mut others) = (0, 0);
    let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim);
    for (line, number) in
        lines.zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
    {
        let entries = entries(line);
        if entries.is_empty() {
            others += 1;
            log.skip(|| format!("line {number}"));
        }
        for (url, title) in entries {
            log.admit()?;
            links += 1;
            rows.push(Row { url: &url, title, ..Row::default() });
        }
    }
    // Prose or source code that happens to hold a URL is no list. A heading or two is allowed.
    if links == 0 || others > links + 2 {
        return Err(unrecognized());
    }
    Ok(rows.into_tree())
}

/// A line's URLs, each with its title.
fn entries(line: &str) -> Vec<(String, &str)> {
    let line = without_bullet(line);
    let in_markdown =
        line.strip_prefix('[').and_then(|rest| rest.strip_suffix(')')?.rsplit_once("]("));
    if let Some((title, url)) = in_markdown.filter(|(_, url)| looks_like_url(url)) {
        return vec![(url.into(), title)];
    }
    // These hold spaces of their own.
    if looks_like_url(line) && (line.starts_with("javascript:") || line.starts_with("data:")) {
        return vec![(line.into(), "")];
    }
    let words: Vec<_> = line.split_whitespace().collect();
    if let Some(urls) = words.iter().map(|word| url_in(word)).collect::<Option<Vec<_>>>() {
        return urls.into_iter().map(|url| (url, "")).collect();
    }
    let (first, last) = (words[0], words[words.len() - 1]);
    let is_divider = |c: char| c.is_whitespace() || "|-–—:".contains(c);
    let leading =
        url_in(first).map(|url| (url, line[first.len()..].trim_start_matches(is_divider)));
    // After a title a URL needs a divider, or any sentence that ends in one would count.
    let trailing = || {
        let title = line[..line.len() - last.len()].trim_end_matches(' ');
        let url = url_in(last).filter(|_| title.ends_with(is_divider))?;
        Some((url, title.trim_end_matches(is_divider)))
    };
    leading.or_else(trailing).into_iter().collect()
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
