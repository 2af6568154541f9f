//! What a change of address does in Firefox, which keeps tags and keywords by URL. Tags stay with
//! the old URL. A keyword moves to the new URL, and deletes any keyword that the new URL had.

use foldhash::HashMap;

use super::seen::EntryId;
use super::wanted::Wanted;
use crate::model::tree::Family;
use crate::model::{Link, Text};

impl Wanted {
    /// The link as the source has it now.
    pub fn seen_link(&self, id: EntryId) -> Option<&Link> {
        self.seen.get(id)?.content.as_link().map(|link| &**link)
    }

    /// A bookmark that Firefox has at this URL with tags or a keyword, also in the holding folder.
    fn annotated_at(&self, url: &str) -> Option<&Link> {
        let index = || {
            let links = self.seen.ids().filter_map(|id| Some((self.seen_link(id)?, id)));
            let annotated = links.filter(|(link, _)| link.metadata.is_some());
            annotated.map(|(link, id)| (link.url.clone(), id)).collect::<HashMap<_, _>>()
        };
        if self.family() != Family::Firefox {
            return None;
        }
        self.seen_link(*self.annotated_by_url.get_or_init(index).get(url)?)
    }

    /// Whether Firefox has a keyword for this URL.
    pub fn has_keyword_at(&self, url: &str) -> bool {
        self.annotated_at(url).is_some_and(|link| link.keyword().is_some())
    }

    /// Whether the link's waiting change of address would delete another bookmark's keyword.
    /// `organize` plans no such change, but a keyword can be added afterwards.
    pub fn would_delete_keyword(&self, id: EntryId) -> bool {
        self.seen_link(id).is_some_and(|link| link.keyword().is_some())
            && self.waiting_address(id).is_some_and(|url| self.has_keyword_at(url))
    }

    /// The tags that Firefox will show on the link once the apply page has run.
    pub fn tags_after_apply(&self, id: EntryId) -> &[Text] {
        let Some(url) = self.waiting_address(id) else {
            return self.seen_link(id).map_or(&[], Link::tags);
        };
        // A link that returns to its first address finds the tags that it left there.
        let detail = self.tracked(id).and_then(|node| node.detail.as_deref());
        match detail.filter(|detail| detail.first_url.as_ref() == Some(url)) {
            Some(detail) => detail.metadata.as_ref().map_or(&[], |metadata| &metadata.tags),
            None => self.annotated_at(url).map_or(&[], Link::tags),
        }
    }

    /// Whether the link's waiting change of address takes tags off it.
    pub fn loses_tags(&self, id: EntryId) -> bool {
        let (now, after) =
            (self.seen_link(id).map_or(&[][..], Link::tags), self.tags_after_apply(id));
        self.family() == Family::Firefox && now.iter().any(|tag| !after.contains(tag))
    }
}
