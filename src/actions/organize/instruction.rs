//! A change after parsing: what it is about, and what it does to that.
//!
//! To add an operation:
//!
//! 1. Give it a variant here. One that edits a link's tags or note belongs in [`Annotate`], and one
//!    that edits a title or an address in [`Rewrite`]. Those two need nothing from the pipeline.
//! 2. Describe it in `Operation::describe`, and carry it out in `annotation.rs` or `rewrite.rs`.
//! 3. Give it a field in `Change`, a line in `parse.rs`, and a `Param` in the tool.

use std::collections::BTreeSet;

use super::request::End;
use crate::actions::select::folder_match::FolderMatch;
use crate::collection::lifecycle::ledger::SortBy;
use crate::collection::search::Query;
use crate::model::{FolderPath, Text};

pub struct Instruction {
    pub target: Target,
    /// At least one. They do not contradict each other, and are in the order that a preview lists.
    pub operations: Vec<Operation>,
    /// The `words`, or else the `fromFolder`, as the caller typed them.
    pub label: Option<String>,
    /// Whether to move only one copy of a link in each source.
    pub moves_one_copy: bool,
}

pub enum Target {
    /// The links that `where` selects, narrowed by each part that is given.
    Links { ids: Option<Vec<String>>, words: Option<Query>, under: Option<FolderMatch> },
    /// A folder as a whole. Operations that only a link can take go to the links under it.
    Folder(FolderMatch),
}

#[derive(PartialEq)]
pub enum Operation {
    BringBack,
    MoveTo { typed: String, names: Vec<String> },
    Rename(Text),
    Place(Placement),
    Sort { by: SortBy, subfolders: bool },
    Rewrite(Rewrite),
    Annotate(Annotate),
    RemoveCopies,
    Protect(bool),
}

/// Where something goes among the children of a folder.
#[derive(PartialEq)]
pub enum Placement {
    At(End),
    /// After the link with this id, or else the folder with this path.
    After(String),
}

/// An edit of each copy's title or address. A replacement without `with` takes the text out.
#[derive(PartialEq)]
pub enum Rewrite {
    Title(Text),
    ClearTitle,
    Url(Text),
    InUrl { find: String, with: Option<String> },
    InTitle { find: String, with: Option<String> },
    StripTracking,
    FollowRedirect,
}

/// An edit of what is stored with the item, and so is the same for all its copies.
#[derive(PartialEq)]
pub enum Annotate {
    Tags {
        add: Vec<Text>,
        remove: Vec<Text>,
    },
    /// Replaces the note.
    Note(Text),
    AddNote(Text),
}

impl Target {
    pub fn ids(&self) -> Option<&[String]> {
        if let Target::Links { ids, .. } = self { ids.as_deref() } else { None }
    }

    pub fn words(&self) -> Option<&Query> {
        if let Target::Links { words, .. } = self { words.as_ref() } else { None }
    }

    /// What `fromFolder` names, whether the target is that folder or links under it.
    pub fn folder(&self) -> Option<&FolderMatch> {
        match self {
            Target::Links { under, .. } => under.as_ref(),
            Target::Folder(folder) => Some(folder),
        }
    }

    /// Whether it picks out single links, rather than taking all that a folder or `where` holds.
    pub fn picks_links(&self) -> bool {
        self.ids().is_some() || self.words().is_some()
    }
}

impl Instruction {
    pub fn has(&self, operation: Operation) -> bool {
        self.operations.contains(&operation)
    }

    pub fn any(&self, test: fn(&Operation) -> bool) -> bool {
        self.operations.iter().any(test)
    }

    /// The path that the change moves things to.
    pub fn destination(&self) -> Option<&[String]> {
        self.operations.iter().find_map(|operation| match operation {
            Operation::MoveTo { names, .. } => Some(&names[..]),
            _ => None,
        })
    }

    pub fn placement(&self) -> Option<&Placement> {
        self.operations.iter().find_map(|operation| match operation {
            Operation::Place(placement) => Some(placement),
            _ => None,
        })
    }

    pub fn rewrites(&self) -> impl Iterator<Item = &Rewrite> {
        self.operations.iter().filter_map(|operation| match operation {
            Operation::Rewrite(rewrite) => Some(rewrite),
            _ => None,
        })
    }

    /// One line for the preview, such as `Work: move to Job, tag old`. `filed_in` has the whole paths
    /// that its `toFolder` has led to, which are shown in place of what was typed.
    pub fn describe(&self, filed_in: &BTreeSet<FolderPath>) -> String {
        let describe = |operation: &Operation| match operation {
            Operation::MoveTo { .. } if !filed_in.is_empty() => {
                format!(
                    "move to {}",
                    Vec::from_iter(filed_in.iter().map(FolderPath::typed)).join(" and ")
                )
            }
            _ => operation.describe(),
        };
        let what = self.operations.iter().map(describe).collect::<Vec<_>>().join(", ");
        if let Some(label) = &self.label { format!("{label}: {what}") } else { what }
    }
}

impl Operation {
    /// Whether a link could not take it.
    pub fn needs_a_folder(&self) -> bool {
        matches!(self, Self::Rename(_) | Self::Sort { .. } | Self::Protect(_))
    }

    /// Whether a folder could not take it.
    pub fn needs_links(&self) -> bool {
        matches!(self, Self::Rewrite(_) | Self::Annotate(_) | Self::RemoveCopies)
    }

    /// Whether it is useless for a link that has no copy in a source that can be changed.
    pub fn needs_a_copy(&self) -> bool {
        matches!(self, Self::MoveTo { .. } | Self::Place(_) | Self::Rewrite(_) | Self::RemoveCopies)
    }

    /// Whether it looks for its own links: those that hold some text, or that have moved.
    pub fn searches(&self) -> bool {
        use Rewrite::{FollowRedirect, InTitle, InUrl, StripTracking};
        matches!(
            self,
            Self::Rewrite(InUrl { .. } | InTitle { .. } | StripTracking | FollowRedirect)
        )
    }

    fn describe(&self) -> String {
        let replace = |find: &String, with: &Option<String>, field| match with {
            Some(with) => format!("replace \"{find}\" with \"{with}\" in {field}"),
            None => format!("take \"{find}\" out of {field}"),
        };
        match self {
            Self::BringBack => "bring back what was deleted".into(),
            Self::MoveTo { typed, .. } => format!("move to {typed}"),
            Self::Rename(name) => format!("rename to {name}"),
            Self::Place(Placement::At(end)) => format!("put {}", end.name()),
            Self::Place(Placement::After(other)) => format!("put after {other}"),
            Self::Sort { by, subfolders: false } => format!("sort by {}", by.name()),
            Self::Sort { by, .. } => format!("sort by {}, with subfolders", by.name()),
            Self::Rewrite(Rewrite::Title(title)) => format!("retitle as {title}"),
            Self::Rewrite(Rewrite::ClearTitle) => "clear titles".into(),
            Self::Rewrite(Rewrite::Url(url)) => format!("change the address to {url}"),
            Self::Rewrite(Rewrite::InUrl { find, with }) => replace(find, with, "addresses"),
            Self::Rewrite(Rewrite::InTitle { find, with }) => replace(find, with, "titles"),
            Self::Rewrite(Rewrite::StripTracking) => "strip tracking parameters".into(),
            Self::Rewrite(Rewrite::FollowRedirect) => "give moved links their new addresses".into(),
            Self::Annotate(Annotate::Tags { add, remove }) => match (&add[..], &remove[..]) {
                (_, []) => format!("tag {}", add.join(", ")),
                ([], _) => format!("untag {}", remove.join(", ")),
                _ => format!("tag {}, untag {}", add.join(", "), remove.join(", ")),
            },
            Self::Annotate(Annotate::Note(_)) => {
                "set the note, in place of any that is there".into()
            }
            Self::Annotate(Annotate::AddNote(_)) => "add to the note".into(),
            Self::RemoveCopies => "remove copies".into(),
            Self::Protect(true) => "protect".into(),
            Self::Protect(false) => "stop protecting".into(),
        }
    }
}
