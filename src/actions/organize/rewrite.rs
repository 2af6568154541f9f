//! New titles and addresses. What is sought, and what replaces it, is literal text, unless both are hosts.

use super::request::{Change, Checked, Mistake, Repair, one_line, web_address};
use crate::actions::select::view::View;
use crate::model::Text;
use crate::model::address::{article_in, is_web, is_web_address, is_within, site, with_host};
use crate::model::tracking::without_tracking;

/// A site's move to another host. Replacing `clay.example` as text would also change
/// `myclay.example`, and the site's name within an archive's address.
pub(super) struct HostChange {
    /// Without `www.`.
    from: String,
    to: String,
}

impl HostChange {
    /// `None` unless both texts look like hosts. So does `index.html`, so the caller also checks that
    /// some link shows them to be hosts.
    pub(super) fn asked_by(change: &Change) -> Option<HostChange> {
        let (from, to) = (change.find_in_url.as_deref()?, change.replace_with.as_deref()?);
        let is_label =
            |it: &str| !it.is_empty() && it.chars().all(|c| c.is_alphanumeric() || c == '-');
        if ![from, to].iter().all(|host| host.split('.').all(is_label)) {
            return None;
        }
        Some(HostChange { from: site(&format!("https://{from}"))?.into(), to: to.into() })
    }

    /// A link on the new host counts too, so that repeating a call does not replace text after all.
    pub(super) fn is_shown_by(&self, url: &str) -> bool {
        let is_on = |host: &str| is_web(url) && site(url).is_some_and(|site| site == host);
        is_on(&self.from) || is_on(&self.to) || self.is_above(url)
    }

    /// Whether the link is on a subdomain of the old host. `com` is no host of `a.com`.
    pub(super) fn is_above(&self, url: &str) -> bool {
        self.from.contains('.')
            && is_web(url)
            && site(url).is_some_and(|site| is_within(&site, &self.from))
    }

    fn applied_to(&self, url: &str) -> Option<String> {
        if is_web(url) && site(url)? == self.from { with_host(url, &self.to) } else { None }
    }
}

impl Checked<'_> {
    fn replaced(&self, sought: &Option<String>, text: &str) -> Option<String> {
        let sought = sought.as_deref().filter(|sought| text.contains(sought))?;
        Some(text.replace(sought, self.asked.replace_with.as_deref().unwrap_or_default()))
    }

    /// A title that is all replaced by nothing stays as it is.
    pub(super) fn new_title(&self, title: &str) -> Option<Text> {
        let cleared = self.asked.clear_title.then(Text::default);
        let replaced = || one_line(&self.replaced(&self.asked.find_in_title, title)?);
        self.title.clone().or(cleared).or_else(replaced)
    }

    /// A bookmarklet that happens to hold the text is left alone.
    fn replaced_in_url(&self, url: &str) -> Option<String> {
        let new = self.replaced(&self.asked.find_in_url, url)?;
        if is_web(url) || is_web_address(&new) {
            return Some(new);
        }
        // A reader view holds its article's address in escaped form, as `https%3A%2F%2F`.
        if new.starts_with("http") { article_in(url) } else { None }
    }

    pub(super) fn new_url(
        &self,
        view: &View,
        url: &str,
        host_change: Option<&HostChange>,
    ) -> Result<Option<Text>, Mistake> {
        let replaced = match host_change {
            Some(change) => change.applied_to(url),
            None => self.replaced_in_url(url),
        };
        // A space that the URL had is no fault of the replacement.
        let check = |new: String| {
            let escaped = if url.contains(' ') { new.replace(' ', "%20") } else { new.clone() };
            web_address(&escaped).map(|_| Text::from(new))
        };
        let moved_to = || view.check(view.state.find_url(url)?)?.moved_to;
        let repaired = self.asked.repair.and_then(|Repair::Redirect| moved_to());
        let repaired = repaired.filter(|new| is_web_address(new));
        let new = self.url.clone().or(repaired).or(replaced.map(check).transpose()?);
        let stripped =
            self.asked.strip_tracking.then(|| without_tracking(new.as_deref().unwrap_or(url)));
        Ok(stripped.flatten().map(Text::from).or(new))
    }
}
