//! New titles and addresses. Finding and replacing goes by literal text, unless both texts are hosts.

use super::Organizer;
use super::instruction::{Instruction, Operation, Rewrite};
use super::request::{Mistake, one_line, web_address};
use crate::collection::catalog::EntryRef;
use crate::model::Text;
use crate::model::address::{
    article_in, browser_spellings, is_web, is_web_address, is_within, site, with_host,
};
use crate::model::tracking::without_tracking;

impl Organizer<'_> {
    /// Gives one copy the title and the address that the change asks for, if it asks for any.
    pub(super) fn rewrite(&mut self, copy: EntryRef, change: &Instruction) -> Result<(), Mistake> {
        let new_url = self.new_url(copy, change)?;
        let (state, draft, entry) = (self.view.state, self.draft(copy.tree), copy.entry);
        if let Some(title) = new_title(&draft.title(entry), change) {
            draft.retitle(entry, title);
        }
        let Some(mut url) = new_url else { return Ok(()) };
        let is_bookmarked =
            |url: &str| state.find_url(url).is_some_and(|at| !state.status(at).source_gone);
        // The browser would turn `https://a.example` into the `https://a.example/` that it has.
        let known_spelling = browser_spellings(&url).find(|spelling| is_bookmarked(spelling));
        if let Some(spelling) = known_spelling.map(Text::from)
            && !is_bookmarked(&url)
        {
            url = spelling;
        }
        // If the tree was rebuilt from the items' records, two copies of one URL could not be told
        // apart afterwards.
        if draft.wanted.seen.is_from_records && is_bookmarked(&url) {
            return Ok(());
        }
        if draft.endangers_keyword(entry, &url) {
            let item = draft.url(entry).and_then(|url| state.find_url(url));
            self.current.keyword_clashes.extend(item);
        } else {
            draft.readdress(entry, url);
        }
        Ok(())
    }

    /// Also true if the new address is invalid, so that `rewrite` gets to refuse it.
    pub(super) fn would_rewrite(&mut self, copy: EntryRef, change: &Instruction) -> bool {
        new_title(&self.draft(copy.tree).title(copy.entry), change).is_some()
            || !matches!(self.new_url(copy, change), Ok(None))
    }

    fn new_url(&self, copy: EntryRef, change: &Instruction) -> Result<Option<Text>, Mistake> {
        let Some(url) = self.draft_of(copy).url(copy.entry) else { return Ok(None) };
        let mut new = None;
        for rewrite in change.rewrites() {
            match rewrite {
                Rewrite::Url(given) => new = Some(given.clone()),
                Rewrite::InUrl { find, with } => {
                    let replaced = match &self.current.host_change {
                        Some(host_change) => host_change.applied_to(url),
                        None => replace_in_url(url, find, with),
                    };
                    new = replaced.map(|new| checked_replacement(url, new)).transpose()?;
                }
                Rewrite::FollowRedirect => {
                    let check = self.view.state.find_url(url).and_then(|at| self.view.check(at));
                    new = check.and_then(|it| it.moved_to).filter(|new| is_web_address(new));
                }
                _ => {}
            }
        }
        // This comes last, so that it cleans the new address too.
        if change.has(Operation::Rewrite(Rewrite::StripTracking)) {
            new = without_tracking(new.as_deref().unwrap_or(url)).map(Text::from).or(new);
        }
        Ok(new)
    }
}

/// A replacement that would leave the title blank is not made.
fn new_title(title: &str, change: &Instruction) -> Option<Text> {
    change.rewrites().find_map(|rewrite| match rewrite {
        Rewrite::Title(given) => Some(given.clone()),
        Rewrite::ClearTitle => Some(Text::default()),
        Rewrite::InTitle { find, with } => one_line(&replace(title, find, with)?),
        _ => None,
    })
}

/// Returns `None` if the text does not hold `find`.
fn replace(text: &str, find: &str, with: &Option<String>) -> Option<String> {
    if text.contains(find) { Some(text.replace(find, with.as_deref().unwrap_or(""))) } else { None }
}

/// A bookmarklet that happens to hold the text is left alone.
fn replace_in_url(url: &str, find: &str, with: &Option<String>) -> Option<String> {
    let new = replace(url, find, with)?;
    if is_web(url) || is_web_address(&new) {
        return Some(new);
    }
    // Taking `about:reader?url=` off a reader view leaves its article's address in escaped form, as
    // `https%3A%2F%2F…`. The article is what was meant.
    if new.starts_with("http") { article_in(url) } else { None }
}

/// Refuses a replacement that is no web address. Spaces are forgiven if the old URL had one.
fn checked_replacement(old: &str, new: String) -> Result<Text, Mistake> {
    web_address(&if old.contains(' ') { new.replace(' ', "%20") } else { new.clone() })?;
    Ok(new.into())
}

/// A site's move to another host. Replacing `clay.example` as text would also change
/// `myclay.example`, and the site's name within an archive's address.
pub(super) struct HostChange {
    /// Without `www.`.
    from: String,
    to: String,
}

impl HostChange {
    /// Returns `None` unless both texts look like hosts. `index.html` looks like a host too, so the
    /// caller must also find a link for which `is_confirmed_by` holds.
    pub(super) fn asked_by(rewrite: &Rewrite) -> Option<HostChange> {
        let Rewrite::InUrl { find: from, with: Some(to) } = rewrite else { return None };
        let is_label =
            |it: &str| !it.is_empty() && it.chars().all(|c| c.is_alphanumeric() || c == '-');
        if ![from, to].iter().all(|host| host.split('.').all(is_label)) {
            return None;
        }
        Some(HostChange { from: site(&format!("https://{from}"))?.into(), to: to.into() })
    }

    /// Whether the link shows that the texts are hosts. A link on the new host counts too, or else
    /// repeating a call would fall back to replacing text.
    pub(super) fn is_confirmed_by(&self, url: &str) -> bool {
        is_on(url, &self.from) || is_on(url, &self.to) || self.covers(url)
    }

    /// Whether the link is on the old host or a subdomain of it. `com` does not cover `a.com`.
    pub(super) fn covers(&self, url: &str) -> bool {
        let is_within_old_host = || site(url).is_some_and(|site| is_within(&site, &self.from));
        self.from.contains('.') && is_web(url) && is_within_old_host()
    }

    fn applied_to(&self, url: &str) -> Option<String> {
        if is_on(url, &self.from) { with_host(url, &self.to) } else { None }
    }
}

fn is_on(url: &str, host: &str) -> bool {
    is_web(url) && site(url).is_some_and(|site| site == host)
}
