//! What the person must be told about a wanted tree, because a plan cannot simply take care of it.

use super::seen::EntryId;
use super::source_tree::SourceTree;
use super::wanted::Fate;
use crate::model::FolderPath;
use crate::model::text::{counted, cut};

/// The most letters of a title that a warning quotes.
const NAME_LIMIT: usize = 50;

impl SourceTree {
    /// What the person should hear before they delete the holding folder.
    pub fn holding_warnings(&self) -> Vec<String> {
        let wanted = &self.wanted;
        let (strays, foreign) = (wanted.strays().count(), wanted.foreign().count());
        let mut warnings = Vec::new();
        if let Some(first) = wanted.strays().next() {
            let [link, folder] =
                [first, wanted.entries[first].parent].map(|id| wanted.entries[id].content.title());
            warnings.push(format!(
                "{}: the holding folder has {} that Apply did not put there, such as \"{}\" in \"{}\". Tell \
                 the user not to delete the folder yet. They can drag such a link out, or you can find it \
                 with search_bookmarks and file it with organize and toFolder.",
                self.source,
                counted(strays, "link"),
                cut(&link, NAME_LIMIT),
                cut(&folder, NAME_LIMIT),
            ));
        }
        if foreign > 0 {
            warnings.push(format!(
                "{}: a holding folder that was filled on another computer, or under another state folder, has \
                 {}. They are not taken in; the user should look them over before deleting it.",
                self.source,
                counted(foreign, "link")
            ));
        }
        warnings
    }

    /// Names each new folder that stands in for a root which the browser hides.
    pub fn stand_in_warnings(&self) -> Vec<String> {
        let wanted = &self.wanted;
        let is_new_stand_in = |id: &&EntryId| {
            let detail = wanted.tracked(**id).and_then(|node| node.detail.as_ref());
            wanted.entries[**id].fate == Fate::Arrives && detail.is_some_and(|it| it.stands_in)
        };
        let paths = wanted.folders.iter().filter(is_new_stand_in).filter_map(|id| wanted.path(*id));
        let warning = |path: &FolderPath| {
            format!(
                "The browser hides a top folder that is empty, and nothing can be put there. Tell the \
                 user that what belongs in it goes to {} instead.",
                path.typed()
            )
        };
        paths.map(warning).collect()
    }

    /// Says which changes of address the page leaves out, to save a keyword.
    pub fn keyword_warning(&self) -> Option<String> {
        let wanted = &self.wanted;
        let count = wanted.order.iter().filter(|id| wanted.would_delete_keyword(**id)).count();
        (count > 0).then(|| {
            format!(
                "The page leaves out the new address of {}. Another bookmark has that address and a keyword, \
                 which Firefox would delete. Remove one of the two keywords in Firefox, and export again.",
                counted(count, "link")
            )
        })
    }
}
