//! What `organize` is asked for, and what can be wrong with that.

use serde::Deserialize;

use crate::actions::select::folder_match::FolderMatch;
use crate::collection::lifecycle::ledger::SortBy;
use crate::collection::search::Query;
use crate::collection::tree::HOLDING_FOLDER;
use crate::model::address::{is_web_address, typed_url};
use crate::model::secrets::is_masked;
use crate::model::text::{cut, trimmed};
use crate::model::{FolderPath, Text, named_enum};

/// Leaves room below the readers' limit for subfolders that move along.
const MAX_TYPED_DEPTH: usize = 50;

named_enum! {
    /// In the order in which they are done.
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

#[derive(Clone, Debug, Default, Deserialize)]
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
    pub remove: bool,
    pub protect: Option<bool>,
    pub bring_back: bool,
    /// With no preview, a link's other copies in a source are left where they are.
    #[serde(skip)]
    pub is_of_one_copy: bool,
}

/// Each key, and those that it rules out.
const CLASHES: &[(&str, &[&str])] = &[
    ("renameTo", &["ids", "toFolder", "title", "remove"]),
    ("words", &["renameTo", "sortBy"]),
    ("position", &["after", "sortBy", "remove"]),
    ("after", &["sortBy", "remove"]),
    ("sortBy", &["ids", "toFolder", "remove"]),
    ("title", &["clearTitle", "findInTitle"]),
    ("clearTitle", &["findInTitle", "remove"]),
    ("url", &["findInUrl", "remove"]),
    ("findInUrl", &["findInTitle", "remove"]),
    ("remove", &["findInTitle", "stripTracking"]),
    ("repair", &["url", "findInUrl", "findInTitle", "remove"]),
];
/// Each key, and the only ones that it goes with.
const LONERS: &[(&str, &[&str])] =
    &[("protect", &["fromFolder"]), ("bringBack", &["ids", "fromFolder", "toFolder"])];
/// Each key, and those of which it needs one.
const NEEDS: &[(&str, &[&str])] = &[
    ("renameTo", &["fromFolder"]),
    ("protect", &["fromFolder"]),
    ("subfolders", &["sortBy"]),
    ("replaceWith", &["findInUrl", "findInTitle"]),
];

#[derive(Debug, thiserror::Error)]
#[error("changes[{index}] {mistake}. Nothing was changed.")]
pub struct ChangeError {
    pub index: usize,
    pub mistake: Mistake,
}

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
        "names no folder in fromFolder that where takes whole: browse with view folders lists them, after an intake"
    )]
    NoSuchFolder,
    #[error("names several folders: {0}. Give one by its full path, or its source in where")]
    SeveralFolders(String),
    #[error("names two folders of the path {0}: join them first, with tidy twin-folders")]
    Twins(String),
    #[error("renames or places one of the browser's own top folders, which cannot be changed")]
    Root,
    #[error("gives the folder the name of another beside it: to merge the two, use toFolder")]
    NameTaken,
    #[error(
        "has an after that names no other link or folder there: give a link's id or a folder's path, inside any toFolder"
    )]
    NoAnchor,
}

/// A change whose values have been checked. Those that need no checking are in `asked`.
pub struct Checked<'a> {
    pub asked: &'a Change,
    pub ids: Option<&'a [String]>,
    pub words: Option<Query>,
    pub from: Option<FolderMatch>,
    pub to: Option<Vec<String>>,
    pub name: Option<Text>,
    pub title: Option<Text>,
    pub url: Option<Text>,
    pub add_tags: Vec<Text>,
    pub remove_tags: Vec<Text>,
    pub note: Option<Text>,
    pub protect: Option<bool>,
}

impl Change {
    pub fn check(&self) -> Result<Checked<'_>, Mistake> {
        let from = self
            .from_folder
            .as_ref()
            .map(|folder| FolderMatch::new([folder]).ok_or(Mistake::EmptyName));
        let words = self.words.as_deref().map(Query::whole_words);
        let words =
            words.map(|query| Some(query).filter(|it| !it.is_empty()).ok_or(Mistake::NoSelection));
        let url = |typed: &str| web_address(&typed_url(unmasked(typed)?).unwrap_or(typed.into()));
        let mut checked = Checked {
            asked: self,
            ids: self.ids.as_deref(),
            words: words.transpose()?,
            from: from.transpose()?,
            to: self.to_folder.as_deref().map(folder_names).transpose()?,
            name: self.rename_to.as_deref().map(folder_name).transpose()?,
            title: self.title.as_deref().and_then(one_line),
            url: self.url.as_deref().map(url).transpose()?,
            add_tags: tags(&self.add_tags)?,
            remove_tags: self
                .remove_tags
                .iter()
                .filter_map(|tag| one_line(tag.trim_start_matches('#')))
                .collect(),
            note: self.note.as_deref().and_then(trimmed),
            protect: self.protect.filter(|is_on| *is_on),
        };
        // Some clients fill in every flag with `false`, so that counts only where it stands alone.
        if checked.keys().iter().all(|key| ["ids", "words", "fromFolder"].contains(key)) {
            checked.protect = Some(self.protect.ok_or(Mistake::NothingToDo)?);
        }
        if self.remove && (checked.to.is_some() || checked.title.is_some()) {
            return Err(Mistake::RemoveAndEdit);
        }
        check_together(&checked.keys())?;
        // The folder may lie elsewhere than that path leads, but this is what was meant.
        if let (Some(from), Some(to)) = (&self.from_folder, &checked.to)
            && !checked.picks_links()
            && to.starts_with(&FolderPath::segments(from.trim()))
            && !self.bring_back
        {
            return Err(Mistake::IntoItself);
        }
        Ok(checked)
    }
}

fn check_together(keys: &[&'static str]) -> Result<(), Mistake> {
    let of_keys =
        |rules: &'static [(&str, &[&str])]| rules.iter().filter(|(key, _)| keys.contains(key));
    let clashes =
        of_keys(CLASHES).map(|(key, foes)| (key, keys.iter().find(|it| foes.contains(it))));
    let strangers = of_keys(LONERS)
        .map(|(key, friends)| (key, keys.iter().find(|it| *it != key && !friends.contains(it))));
    if let Some((key, Some(other))) = clashes.chain(strangers).find(|(_, other)| other.is_some()) {
        return Err(Mistake::Clash(key, other));
    }
    let unmet = of_keys(NEEDS).find(|(_, needed)| needed.iter().all(|it| !keys.contains(it)));
    unmet.map_or(Ok(()), |(key, needed)| Err(Mistake::Lacks(key, needed.join(" or "))))
}

impl Checked<'_> {
    /// The keys that it gives a value.
    fn keys(&self) -> Vec<&'static str> {
        let asked = self.asked;
        let all = [
            ("ids", self.ids.is_some()),
            ("words", self.words.is_some()),
            ("fromFolder", self.from.is_some()),
            ("toFolder", self.to.is_some()),
            ("renameTo", self.name.is_some()),
            ("position", asked.position.is_some()),
            ("after", asked.after.is_some()),
            ("sortBy", asked.sort_by.is_some()),
            ("subfolders", asked.subfolders),
            ("title", self.title.is_some()),
            ("clearTitle", asked.clear_title),
            ("url", self.url.is_some()),
            ("findInUrl", asked.find_in_url.is_some()),
            ("findInTitle", asked.find_in_title.is_some()),
            ("replaceWith", asked.replace_with.is_some()),
            ("stripTracking", asked.strip_tracking),
            ("repair", asked.repair.is_some()),
            ("tags or a note", self.annotates()),
            ("remove", asked.remove),
            ("protect", self.protect.is_some()),
            ("bringBack", asked.bring_back),
        ];
        all.into_iter().filter(|(_, is_given)| *is_given).map(|(key, _)| key).collect()
    }

    /// It is about some of the links of a folder, and never the folder itself.
    pub fn picks_links(&self) -> bool {
        self.ids.is_some() || self.words.is_some()
    }

    pub fn annotates(&self) -> bool {
        !self.add_tags.is_empty() || !self.remove_tags.is_empty() || self.note.is_some()
    }

    /// It is only about the links that hold some text, or that have moved.
    pub fn finds(&self) -> bool {
        let asked = self.asked;
        asked.find_in_url.is_some()
            || asked.find_in_title.is_some()
            || asked.strip_tracking
            || asked.repair.is_some()
    }

    pub fn rewrites(&self) -> bool {
        self.title.is_some() || self.url.is_some() || self.asked.clear_title || self.finds()
    }

    pub fn places(&self) -> bool {
        self.asked.position.is_some() || self.asked.after.is_some()
    }

    pub fn is_about_copies(&self) -> bool {
        self.to.is_some() || self.places() || self.rewrites() || self.asked.remove
    }

    /// It can only be about a folder.
    pub fn needs_a_folder(&self) -> bool {
        self.name.is_some() || self.asked.sort_by.is_some() || self.protect.is_some()
    }

    /// What it does, in one line.
    pub fn in_words(&self) -> String {
        let asked = self.asked;
        let replaced = |sought: &String, place| match &asked.replace_with {
            Some(text) => format!("replace \"{sought}\" with \"{text}\" in {place}"),
            None => format!("take \"{sought}\" out of {place}"),
        };
        let said = |is_asked: bool, words: &str| is_asked.then(|| words.to_owned());
        let tags =
            |verb, tags: &[Text]| (!tags.is_empty()).then(|| format!("{verb} {}", tags.join(", ")));
        let parts = [
            said(asked.bring_back, "bring back what was deleted"),
            asked.to_folder.as_ref().map(|folder| format!("move to {folder}")),
            self.name.as_ref().map(|name| format!("rename to {name}")),
            asked.position.map(|end| format!("put {}", end.name())),
            asked.after.as_ref().map(|other| format!("put after {other}")),
            asked.sort_by.map(|order| format!("sort by {}", order.name())),
            said(asked.subfolders, "with subfolders"),
            self.title.as_ref().map(|title| format!("retitle as {title}")),
            said(asked.clear_title, "clear titles"),
            self.url.as_ref().map(|url| format!("change the address to {url}")),
            asked.find_in_url.as_ref().map(|sought| replaced(sought, "addresses")),
            asked.find_in_title.as_ref().map(|sought| replaced(sought, "titles")),
            said(asked.strip_tracking, "strip tracking parameters"),
            said(asked.repair.is_some(), "give moved links their new addresses"),
            tags("tag", &self.add_tags),
            tags("untag", &self.remove_tags),
            said(self.note.is_some(), "add a note"),
            said(asked.remove, "remove copies"),
            self.protect.map(|is_on| if is_on { "protect" } else { "stop protecting" }.into()),
        ];
        let words = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        asked
            .words
            .as_ref()
            .or(asked.from_folder.as_ref())
            .map_or(words.clone(), |folder| format!("{folder}: {words}"))
    }
}

pub fn unmasked(url: &str) -> Result<&str, Mistake> {
    if is_masked(url) { Err(Mistake::MaskedUrl) } else { Ok(url.trim()) }
}

pub fn web_address(url: &str) -> Result<Text, Mistake> {
    is_web_address(url).then(|| url.into()).ok_or_else(|| Mistake::BadAddress(cut(url, 300).into()))
}

/// One name, in which a slash is part of the name.
fn folder_name(typed: &str) -> Result<Text, Mistake> {
    let name = folder_names(&typed.replace("\\/", "/").replace('/', "\\/"))?.concat();
    check_new_name(&name).map(|()| name.into())
}

/// The names of a folder that is to be filed in.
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

/// A folder that exists may have any name, but we make none such.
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
    Ok(typed.iter().filter_map(|tag| one_line(tag.trim_start_matches('#'))).collect())
}

/// `None` if it is blank.
pub fn one_line(text: &str) -> Option<Text> {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    (!line.is_empty()).then(|| line.into())
}
