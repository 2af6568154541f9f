//! What `organize` is asked for, and what can be wrong with that.

use serde::{Deserialize, Serialize};

use crate::cleanup::folder_match::FolderMatch;
use crate::model::text::trimmed;
use crate::model::{FolderPath, Text, named_enum};
use crate::tree::HOLDING_FOLDER;

/// Leaves room below the readers' limit for subfolders that move along.
const MAX_TYPED_DEPTH: usize = 50;

named_enum! {
    /// In the order in which they are done.
    Tidy { Repeats = "repeats", Copies = "copies", TwinFolders = "twin-folders", EmptyFolders = "empty-folders" }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Change {
    pub ids: Option<Vec<String>>,
    pub from_folder: Option<String>,
    pub to_folder: Option<String>,
    pub title: Option<String>,
    pub add_tags: Vec<String>,
    pub remove_tags: Vec<String>,
    pub note: Option<String>,
    pub remove: bool,
    /// With no preview, a link's other copies in a source are left where they are.
    #[serde(skip)]
    pub is_of_one_copy: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("changes[{index}] {mistake}. Nothing was changed.")]
pub struct ChangeError {
    pub index: usize,
    pub mistake: Mistake,
}

#[derive(Debug, thiserror::Error)]
pub enum Mistake {
    #[error(
        "has nothing to do: give it toFolder, title, addTags, removeTags, note or remove, not left empty"
    )]
    NothingToDo,
    #[error("selects no links: give it ids or fromFolder, or give the call a where")]
    NoSelection,
    #[error("has an empty folder name: write a path as Recipes/Soups")]
    EmptyName,
    #[error("has a folder name with a line break or tab, or a path over {MAX_TYPED_DEPTH} deep")]
    OddName,
    #[error(
        "files links in the apply page's own folder, where they would count as dropped: use sweep to drop them"
    )]
    HoldingFolder,
    #[error(
        "moves a folder into itself: choose a toFolder outside fromFolder, by its full path, or name the links in ids"
    )]
    IntoItself,
    #[error("gives a title, which is for one link, but selects {0}: name one in ids")]
    TitleForMany(usize),
    #[error("has a url that is none: give one such as https://example.com/page")]
    NotAUrl,
    #[error("both removes copies and moves or retitles them: choose one")]
    RemoveAndEdit,
    #[error(
        "has a tag with a comma or a bar, which bookmark files use to separate tags: give them as a list"
    )]
    OddTag,
}

/// A change whose values have been checked.
pub struct Checked<'a> {
    pub ids: Option<&'a [String]>,
    pub from: Option<FolderMatch>,
    pub to: Option<Vec<String>>,
    pub title: Option<Text>,
    pub add_tags: Vec<Text>,
    pub remove_tags: Vec<Text>,
    pub note: Option<Text>,
    pub remove: bool,
    pub is_of_one_copy: bool,
}

impl Change {
    pub fn check(&self) -> Result<Checked<'_>, Mistake> {
        let from = self
            .from_folder
            .as_ref()
            .map(|folder| FolderMatch::new([folder]).ok_or(Mistake::EmptyName));
        let checked = Checked {
            ids: self.ids.as_deref(),
            from: from.transpose()?,
            to: self.to_folder.as_deref().map(folder_names).transpose()?,
            title: self.title.as_deref().and_then(one_line),
            add_tags: tags(&self.add_tags)?,
            remove_tags: self
                .remove_tags
                .iter()
                .filter_map(|tag| one_line(tag.trim_start_matches('#')))
                .collect(),
            note: self.note.as_deref().and_then(trimmed),
            remove: self.remove,
            is_of_one_copy: self.is_of_one_copy,
        };
        if !checked.is_about_copies() && !checked.annotates() {
            return Err(Mistake::NothingToDo);
        }
        if checked.remove && (checked.to.is_some() || checked.title.is_some()) {
            return Err(Mistake::RemoveAndEdit);
        }
        // The folder may lie elsewhere than that path leads, but this is what was meant.
        if let (None, Some(from), Some(to)) = (&self.ids, &self.from_folder, &checked.to)
            && to.starts_with(&FolderPath::segments(from.trim()))
        {
            return Err(Mistake::IntoItself);
        }
        Ok(checked)
    }
}

impl Checked<'_> {
    pub fn is_about_copies(&self) -> bool {
        self.to.is_some() || self.title.is_some() || self.remove
    }

    pub fn annotates(&self) -> bool {
        !self.add_tags.is_empty() || !self.remove_tags.is_empty() || self.note.is_some()
    }
}

/// The names of a folder that is to be filed in.
pub fn folder_names(typed: &str) -> Result<Vec<String>, Mistake> {
    let names: Vec<_> =
        FolderPath::segments(typed).iter().map(|name| name.trim().to_owned()).collect();
    if names.iter().any(String::is_empty) {
        Err(Mistake::EmptyName)
    } else if names.len() > MAX_TYPED_DEPTH || typed.trim().contains(char::is_control) {
        Err(Mistake::OddName)
    } else if names.iter().any(|name| name.eq_ignore_ascii_case(HOLDING_FOLDER)) {
        Err(Mistake::HoldingFolder)
    } else {
        Ok(names)
    }
}

pub fn tags(typed: &[String]) -> Result<Vec<Text>, Mistake> {
    if typed.iter().any(|tag| tag.contains([',', '|'])) {
        return Err(Mistake::OddTag);
    }
    Ok(typed.iter().filter_map(|tag| one_line(tag.trim_start_matches('#'))).collect())
}

/// `None` if it is blank.
pub fn one_line(text: &str) -> Option<Text> {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    (!line.is_empty()).then(|| line.into())
}
