//! A change as the caller writes it, the mistakes that it can have, and the checks of single values.
//! Other tools that take a folder, a tag or a URL use the same checks.

use serde::Deserialize;

use super::folder_search::AmbiguousNames;
use crate::collection::lifecycle::ledger::SortBy;
use crate::collection::tree::HOLDING_FOLDER;
use crate::model::address::is_web_address;
use crate::model::secrets::is_masked;
use crate::model::text::cut;
use crate::model::{FolderPath, Text, named_enum};

/// This is well under the depth that a source may have, to leave room for subfolders that move along.
const MAX_TYPED_DEPTH: usize = 50;

named_enum! {
    /// The kinds of tidying. They are done in this order, whatever order the caller gives.
    Tidy {
        Repeats = "repeats",
        MirroredFolders = "mirrored-folders",
        Copies = "copies",
        TwinFolders = "twin-folders",
        EmptyFolders = "empty-folders",
    }
}

named_enum! {
    Repair { Redirect = "redirect" }
}

named_enum! {
    End { First = "first", Last = "last" }
}

/// One entry of `changes`, unchecked. The tool's parameters say what each field means.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Change {
    pub ids: Option<Vec<String>>,
    pub words: Option<String>,
    pub from_folder: Option<String>,
    pub to_folder: Option<String>,
    pub rename_to: Option<String>,
    pub position: Option<End>,
    pub after: Option<String>,
    pub sort_by: Option<SortBy>,
    pub subfolders: bool,
    pub title: Option<String>,
    pub clear_title: bool,
    pub url: Option<String>,
    pub find_in_url: Option<String>,
    pub find_in_title: Option<String>,
    pub replace_with: Option<String>,
    pub strip_tracking: bool,
    pub repair: Option<Repair>,
    pub add_tags: Vec<String>,
    pub remove_tags: Vec<String>,
    pub note: Option<String>,
    pub add_note: Option<String>,
    pub remove: bool,
    pub protect: Option<bool>,
    pub bring_back: bool,
    /// Move only one copy of a link in each source. `decide` sets this, because it has no preview
    /// in which the person could see that other copies would move too.
    #[serde(skip)]
    pub is_of_one_copy: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("changes[{index}] {mistake}. Nothing was changed.")]
pub struct ChangeError {
    pub index: usize,
    pub mistake: Mistake,
}

/// Each text continues a sentence whose subject is the change, as in `ChangeError`.
#[derive(Debug, thiserror::Error)]
pub enum Mistake {
    #[error(
        "has nothing to do: give it a key such as toFolder, title, addTags or remove, not left empty"
    )]
    NothingToDo,
    #[error("selects no links: give it ids, words or fromFolder, or give the call a where")]
    NoSelection,
    #[error("has an empty folder name: write a path as Recipes/Soups")]
    EmptyName,
    #[error(
        "has a folder name with a line break or tab, or a path over {MAX_TYPED_DEPTH} folders \
        deep"
    )]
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
    #[error("has a url that is not a valid address: give a URL such as https://example.com/page")]
    NotAUrl,
    #[error(
        "has a url with *** where a reply hid its secret: name the link by its id, or give the whole URL"
    )]
    MaskedUrl,
    #[error("both removes copies and moves or retitles them: choose one")]
    RemoveAndEdit,
    #[error(
        "has a tag with a comma or a bar, which bookmark files use to separate tags: give them as a list"
    )]
    OddTag,
    #[error("has both {0} and {1}, which do not go together: make them two changes, or choose one")]
    Clash(&'static str, &'static str),
    #[error("has {0}, which needs {1}")]
    Lacks(&'static str, String),
    #[error(
        "gives a url, which is for one link, but selects {0}: name one in ids, or use findInUrl"
    )]
    UrlForMany(usize),
    #[error("would make the address {0}, which is no valid http or https URL")]
    BadAddress(String),
    #[error(
        "has a fromFolder that names no folder, or a folder that where does not select in full: \
            after an intake, browse with view folders lists the folders"
    )]
    NoSuchFolder,
    #[error("names several folders: {0}. Give one by its full path, or its source in where")]
    SeveralFolders(String),
    #[error("names two folders of the path {0}: join them first, with tidy twin-folders")]
    Twins(String),
    #[error("renames or places one of the browser's own top folders, which cannot be changed")]
    Root,
    #[error(
        "gives the folder the name of another folder beside it: to merge the two, use toFolder"
    )]
    NameTaken,
    #[error(
        "has a value for after that names no other link or folder at the destination: give a \
            link's id or a folder's path, inside any toFolder"
    )]
    NoAnchor,
    #[error(
        "names a folder that exists several times. {0}Ask the user which is meant, and give its whole path"
    )]
    Ambiguous(AmbiguousNames),
    #[error(
        "files links in a protected folder: choose another, or lift the protection with organize"
    )]
    ProtectedFolder,
}

impl From<AmbiguousNames> for Mistake {
    fn from(names: AmbiguousNames) -> Mistake {
        Mistake::Ambiguous(names)
    }
}

/// Refuses a URL that was copied from a reply in which its secret was hidden.
pub fn unmasked(url: &str) -> Result<&str, Mistake> {
    if is_masked(url) { Err(Mistake::MaskedUrl) } else { Ok(url.trim()) }
}

pub(super) fn web_address(url: &str) -> Result<Text, Mistake> {
    if is_web_address(url) {
        Ok(url.into())
    } else {
        Err(Mistake::BadAddress(cut(url, 300).into()))
    }
}

/// Checks the name of a single folder. A slash is part of the name, as in `CI/CD`.
pub(super) fn folder_name(typed: &str) -> Result<Text, Mistake> {
    let name = folder_names(&typed.replace("\\/", "/").replace('/', "\\/"))?.concat();
    check_new_name(&name).map(|()| name.into())
}

/// Splits a path that links are to be filed under, such as `Recipes/Soups`, into its names.
pub fn folder_names(typed: &str) -> Result<Vec<String>, Mistake> {
    let names: Vec<_> =
        FolderPath::segments(typed).iter().map(|name| name.trim().to_owned()).collect();
    if names.iter().all(String::is_empty) {
        Err(Mistake::EmptyName)
    } else if names.len() > MAX_TYPED_DEPTH {
        Err(Mistake::OddName)
    } else if names.iter().any(|name| name.eq_ignore_ascii_case(HOLDING_FOLDER)) {
        Err(Mistake::HoldingFolder)
    } else {
        Ok(names)
    }
}

/// A folder that exists may have any name. A folder that we make needs a name that can be shown.
pub fn check_new_name(name: &str) -> Result<(), Mistake> {
    match name {
        "" => Err(Mistake::EmptyName),
        _ if name.contains(char::is_control) => Err(Mistake::OddName),
        _ => Ok(()),
    }
}

pub fn tags(typed: &[String]) -> Result<Vec<Text>, Mistake> {
    if typed.iter().any(|tag| tag.contains([',', '|'])) {
        return Err(Mistake::OddTag);
    }
    Ok(typed.iter().filter_map(|typed| tag(typed)).collect())
}

pub(super) fn tag(typed: &str) -> Option<Text> {
    one_line(typed.trim_start_matches('#'))
}

/// Turns each run of white space into one space. Returns `None` if the text is blank.
pub fn one_line(text: &str) -> Option<Text> {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.is_empty() { None } else { Some(line.into()) }
}
