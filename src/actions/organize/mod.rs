//! Moving, ordering, rewriting, tagging and tidying bookmarks. An edit never changes a verdict or a
//! timer, and never takes away a link's last copy in a source.
//!
//! A call goes through four stages:
//!
//! 1. **Parse.** Each [`Change`] becomes an `Instruction`: a target, which is some links or a folder,
//!    and a list of operations. `{"fromFolder": "Work", "toFolder": "Job"}` is the folder Work and
//!    `[MoveTo(Job)]`. With `ids` added, it is those links in Work and the same operation.
//! 2. **Apply.** The operations are carried out on a draft of each source's wanted tree, so every
//!    change sees what the earlier ones did. One mistake refuses the whole call.
//! 3. **Tidy.** Duplicates and empty folders are removed from the same drafts, if that was asked for.
//! 4. **Preview or commit.** [`Organizer::run`] returns [`Edits`], and has stored nothing. A preview
//!    lists them with a token. The confirming call runs again, and commits if the token is the same.

mod annotation;
mod choosing;
pub mod destination;
mod edits;
mod entries;
pub mod folder_search;
mod folders;
mod instruction;
mod links;
mod ordering;
mod organizer;
mod parse;
mod recovery;
pub mod remembering;
pub mod request;
mod returning;
mod rewrite;
mod survivors;
#[cfg(test)]
mod tests;
mod tidy;

pub use edits::{EditSkips, Edited, Edits, PerChange, Survivor, carry_items};
use instruction::{Instruction, Operation};
pub use organizer::{Keep, Organizer};
use request::{Change, ChangeError, Mistake, Tidy};

impl<'a> Organizer<'a> {
    /// Applies the changes in their order, and then tidies.
    pub fn run(mut self, changes: &[Change], tidy: &[Tidy]) -> Result<Edits<'a>, ChangeError> {
        let mut first_ambiguous = None;
        for (index, change) in changes.iter().enumerate() {
            let outcome = change.parse(self.selection).and_then(|parsed| self.apply(&parsed));
            outcome.map_err(|mistake| ChangeError { index, mistake })?;
            if !self.ambiguous.is_empty() {
                first_ambiguous.get_or_insert(index);
            }
        }
        if let Some(index) = first_ambiguous {
            return Err(ChangeError { index, mistake: self.ambiguous.into() });
        }
        Tidy::ALL.iter().filter(|kind| tidy.contains(kind)).for_each(|kind| self.tidy(*kind));
        Ok(self.finish())
    }

    fn apply(&mut self, change: &Instruction) -> Result<(), Mistake> {
        // Look up what the change names, before it moves or renames any of that.
        self.current.anchors = self.find_anchors(change)?;
        let folders = self.find_folders(change)?;

        // Change the links one by one, and then each folder as a whole.
        let mut to_place = Vec::new();
        if change.has(Operation::BringBack) {
            self.bring_back(change)?;
        } else if !self.is_only_about_folders(change, &folders) {
            let links = self.choose_links(change)?;
            to_place = self.change_links(links, change, &folders)?;
        }
        for &folder in &folders {
            let moved = self.change_folder(folder, change)?;
            if change.destination().is_some() {
                moved.iter().for_each(|at| self.note_as_filed(*at));
            }
            to_place.extend(moved);
        }

        // Everything is now in its folder, and can be put in order there.
        for operation in &change.operations {
            match operation {
                Operation::Place(placement) => self.place(&to_place, placement, change)?,
                Operation::Sort { by, subfolders } => self.sort(&folders, *by, *subfolders),
                _ => {}
            }
        }
        self.report(change, &folders);
        Ok(())
    }
}
