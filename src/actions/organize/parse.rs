//! Turns a [`Change`] into an [`Instruction`], or says what is wrong with it. The rest of
//! this folder works with the instruction alone. Parsing never looks at the bookmarks.

use Rule::{NeedsOneOf, NotWith, OnlyWith};

use super::instruction::{Annotate, Instruction, Operation, Placement, Rewrite, Target};
use super::request::{
    Change, Mistake, Repair, folder_name, folder_names, one_line, tag, tags, unmasked, web_address,
};
use crate::actions::select::folder_match::FolderMatch;
use crate::actions::select::selection::Selection;
use crate::collection::search::Query;
use crate::model::FolderPath;
use crate::model::address::typed_url;
use crate::model::text::trimmed;

enum Rule {
    NotWith(&'static [&'static str]),
    OnlyWith(&'static [&'static str]),
    NeedsOneOf(&'static [&'static str]),
}

/// Which keys can share a change. The first rule that is broken gives the refusal.
const RULES: &[(&str, Rule)] = &[
    ("renameTo", NotWith(&["ids", "toFolder", "title", "remove"])),
    ("words", NotWith(&["renameTo", "sortBy"])),
    ("position", NotWith(&["after", "sortBy", "remove"])),
    ("after", NotWith(&["sortBy", "remove"])),
    ("sortBy", NotWith(&["ids", "toFolder", "remove"])),
    ("title", NotWith(&["clearTitle", "findInTitle"])),
    ("clearTitle", NotWith(&["findInTitle", "remove"])),
    ("url", NotWith(&["findInUrl", "remove"])),
    ("findInUrl", NotWith(&["findInTitle", "remove"])),
    ("remove", NotWith(&["findInTitle", "stripTracking"])),
    ("repair", NotWith(&["url", "findInUrl", "findInTitle", "remove"])),
    ("protect", OnlyWith(&["fromFolder"])),
    ("bringBack", OnlyWith(&["ids", "fromFolder", "toFolder"])),
    ("renameTo", NeedsOneOf(&["fromFolder"])),
    ("protect", NeedsOneOf(&["fromFolder"])),
    ("subfolders", NeedsOneOf(&["sortBy"])),
    ("replaceWith", NeedsOneOf(&["findInUrl", "findInTitle"])),
];

impl Change {
    /// `selection` is the call's `where`, which has a say in whether a folder is meant whole.
    pub(super) fn parse(&self, selection: Option<&Selection>) -> Result<Instruction, Mistake> {
        let mut change = Instruction {
            target: self.links()?,
            operations: self.operations()?,
            label: self.words.clone().or(self.from_folder.clone()),
            moves_one_copy: self.is_of_one_copy,
        };
        let takes_all = !change.target.picks_links() && !self.bring_back;
        // Work to Work/Old is refused by its spelling, and so is Work to Work. The Work that `fromFolder` finds may lie
        // elsewhere than the one that `toFolder` leads to, but the caller meant the same folder.
        if let (Some(from), Some(to)) = (&self.from_folder, change.destination())
            && takes_all
            && to.starts_with(&FolderPath::segments(from.trim()))
        {
            return Err(Mistake::IntoItself);
        }
        // A folder is moved or placed whole, unless `where` takes only some of what is in it.
        let places = change.placement().is_some();
        let where_takes_folders =
            selection.is_none_or(|it| it.is_of_places && (places || !it.has_exceptions()));
        let moves_whole = takes_all && where_takes_folders && (places || self.to_folder.is_some());
        let is_folder = moves_whole || change.any(Operation::needs_a_folder);
        let may_cover_everything =
            change.any(Operation::searches) || self.clear_title || self.sort_by.is_some();
        change.target = match change.target {
            Target::Links { under: Some(folder), .. } if is_folder => Target::Folder(folder),
            Target::Links { ids: None, words: None, under: None }
                if selection.is_none() && !may_cover_everything =>
            {
                return Err(Mistake::NoSelection);
            }
            links => links,
        };
        Ok(change)
    }

    fn links(&self) -> Result<Target, Mistake> {
        let words = self.words.as_deref().map(Query::whole_words);
        if words.as_ref().is_some_and(Query::is_empty) {
            return Err(Mistake::NoSelection);
        }
        let folder = |path| FolderMatch::new([path]).ok_or(Mistake::EmptyName);
        let under = self.from_folder.as_ref().map(folder).transpose()?;
        Ok(Target::Links { ids: self.ids.clone(), words, under })
    }

    /// The order of these lines is the order in which a preview lists the operations. It also
    /// decides which key a refusal names, if several clash.
    fn operations(&self) -> Result<Vec<Operation>, Mistake> {
        let mut given = Given::default();
        given.key("ids", self.ids.is_some());
        given.key("words", self.words.is_some());
        given.key("fromFolder", self.from_folder.is_some());
        let target_keys = given.keys.len();

        if let Some(typed) = self.to_folder.clone() {
            given.add("toFolder", Operation::MoveTo { names: folder_names(&typed)?, typed });
        }
        if let Some(name) = &self.rename_to {
            given.add("renameTo", Operation::Rename(folder_name(name)?));
        }
        if let Some(end) = self.position {
            given.add("position", Operation::Place(Placement::At(end)));
        }
        if let Some(other) = self.after.clone() {
            given.add("after", Operation::Place(Placement::After(other)));
        }
        if let Some(by) = self.sort_by {
            given.add("sortBy", Operation::Sort { by, subfolders: self.subfolders });
        }
        given.key("subfolders", self.subfolders);
        if let Some(title) = self.title.as_deref().and_then(one_line) {
            given.add("title", Operation::Rewrite(Rewrite::Title(title)));
        }
        if self.clear_title {
            given.add("clearTitle", Operation::Rewrite(Rewrite::ClearTitle));
        }
        if let Some(typed) = &self.url {
            let url = web_address(&typed_url(unmasked(typed)?).unwrap_or(typed.into()))?;
            given.add("url", Operation::Rewrite(Rewrite::Url(url)));
        }
        let with = || self.replace_with.clone();
        if let Some(find) = self.find_in_url.clone() {
            given.add("findInUrl", Operation::Rewrite(Rewrite::InUrl { find, with: with() }));
        }
        if let Some(find) = self.find_in_title.clone() {
            given.add("findInTitle", Operation::Rewrite(Rewrite::InTitle { find, with: with() }));
        }
        given.key("replaceWith", self.replace_with.is_some());
        if self.strip_tracking {
            given.add("stripTracking", Operation::Rewrite(Rewrite::StripTracking));
        }
        if let Some(Repair::Redirect) = self.repair {
            given.add("repair", Operation::Rewrite(Rewrite::FollowRedirect));
        }
        let add = tags(&self.add_tags)?;
        let remove: Vec<_> = self.remove_tags.iter().filter_map(|typed| tag(typed)).collect();
        if !add.is_empty() || !remove.is_empty() {
            given.add("tags or a note", Operation::Annotate(Annotate::Tags { add, remove }));
        }
        if let Some(note) = self.note.as_deref().and_then(trimmed) {
            given.add("tags or a note", Operation::Annotate(Annotate::Note(note)));
        }
        if let Some(note) = self.add_note.as_deref().and_then(trimmed) {
            given.add("tags or a note", Operation::Annotate(Annotate::AddNote(note)));
        }
        if self.remove {
            given.add("remove", Operation::RemoveCopies);
        }
        // Some clients fill in every flag with `false`, so `protect: false` counts only on its own.
        let asks_nothing_else = given.keys.len() == target_keys && !self.bring_back;
        if asks_nothing_else || self.protect == Some(true) {
            given.add("protect", Operation::Protect(self.protect.ok_or(Mistake::NothingToDo)?));
        }
        if self.bring_back {
            // It is listed first, since the links come back before they are moved.
            given.keys.push("bringBack");
            given.operations.insert(0, Operation::BringBack);
        }
        check_rules(&given.keys)?;
        Ok(given.operations)
    }
}

/// The keys to which a change gives a value, and the operations that they ask for.
#[derive(Default)]
struct Given {
    keys: Vec<&'static str>,
    operations: Vec<Operation>,
}

impl Given {
    fn add(&mut self, key: &'static str, operation: Operation) {
        self.keys.push(key);
        self.operations.push(operation);
    }

    /// Notes a key that is no operation of its own.
    fn key(&mut self, key: &'static str, is_given: bool) {
        if is_given {
            self.keys.push(key);
        }
    }
}

fn check_rules(keys: &[&'static str]) -> Result<(), Mistake> {
    let has = |key| keys.contains(&key);
    if has("remove") && (has("toFolder") || has("title")) {
        return Err(Mistake::RemoveAndEdit);
    }
    for (key, rule) in RULES.iter().filter(|(key, _)| has(key)) {
        let clash = match rule {
            NotWith(others) => keys.iter().find(|it| others.contains(it)),
            OnlyWith(others) => keys.iter().find(|it| *it != key && !others.contains(it)),
            NeedsOneOf(others) if others.iter().any(|other| has(other)) => None,
            NeedsOneOf(others) => return Err(Mistake::Lacks(key, others.join(" or "))),
        };
        if let Some(other) = clash {
            return Err(Mistake::Clash(key, other));
        }
    }
    Ok(())
}
