//! New titles and addresses. What is sought, and what replaces it, is literal text.

use super::request::{Checked, Mistake, Repair, one_line, web_address};
use crate::cleanup::View;
use crate::model::Text;
use crate::model::address::{is_web, is_web_address};
use crate::model::page_key::without_tracking;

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
    pub(super) fn new_url(&self, view: &View, url: &str) -> Result<Option<Text>, Mistake> {
        let replaced =
            self.replaced(&self.asked.find_in_url, url).filter(|new| is_web(url) || is_web(new));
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
