//! A link as one short line, so that an assistant can read thousands of them.

use std::borrow::Cow;

use crate::model::address::{after_host, in_own_script, percent_decode, site};
use crate::model::secrets::mask_secrets;
use crate::model::text::is_untitled;
use crate::tools::prelude::*;

/// Enough of a title to tell what the page is about. The end of a path says less, so it is cut
/// sooner.
const TITLE_LETTERS: usize = 84;
const PATH_LETTERS: usize = 64;

/// `1f3a9c Title (site.example) [kept]`. A link with no title shows its path.
pub fn link_line(state: &State, position: ItemIndex, title: &str, is_left_by_you: bool) -> String {
    let item = state.item(position);
    let mut line = format!("{} ", state.short_id(position));
    let site = site(&item.url);
    if is_untitled(title, &item.url) {
        let url = mask_secrets(&item.url);
        let path =
            after_host(&url).map_or(Cow::Borrowed(&*url), |path| percent_decode(path).into());
        push_cut(&mut line, if path.is_empty() { "/" } else { &path }, PATH_LETTERS);
    } else {
        push_cut(&mut line, &mask_secrets(title), TITLE_LETTERS);
    }
    if let Some(site) = site {
        line.push_str(" (");
        push_cut(&mut line, &in_own_script(&site), PATH_LETTERS);
        line.push(')');
    }
    line.push_str(match item.layer {
        Layer::Kept => " [kept]",
        Layer::Watching => " [watching]",
        Layer::Lapsed if is_left_by_you => " [left by you]",
        _ if state.status(position).is_dropped() => " [dropped]",
        _ => "",
    });
    line
}

/// Appends about `letters` letters of `text`, and an ellipsis if there was more.
fn push_cut(line: &mut String, text: &str, letters: usize) {
    let mut used = 0;
    for c in text.trim().chars() {
        if used >= letters {
            return line.push('…');
        }
        // A Chinese, Japanese or Korean character says as much as several letters.
        used += if c < '\u{2e80}' { 1 } else { 3 };
        line.push(if c.is_control() { ' ' } else { c });
    }
}
