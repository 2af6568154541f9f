//! Moving, retitling, tagging and tidying. An edit changes no verdict and no clock.

pub mod draft;
pub mod request;
mod tidy;

use std::collections::{BTreeMap, HashMap, HashSet};

use draft::Draft;
use request::{Change, ChangeError, Checked, Mistake, Tidy};
use serde::Serialize;

use super::View;
use super::filing::Filing;
use super::selection::Selection;
use crate::catalog::Copy;
use crate::lifecycle::changes::{Step, is_same_title};
use crate::lifecycle::decide::Call;
use crate::lifecycle::edit::{Edit, FolderEdit, is_same_tag};
use crate::lifecycle::{BatchId, Position, State};
use crate::model::outline::FolderEntry;
use crate::model::text::Fingerprint;
use crate::model::tree::{Family, MAX_DEPTH};
use crate::model::{FolderPath, SourceId, is_default};

/// What one call would do.
#[derive(Default)]
pub struct Edits {
    pub drafts: BTreeMap<Position, Draft>,
    pub folders: Vec<FolderEdit>,
    pub skipped: Skipped,
}

/// Links that a change named and left alone, by cause.
#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Skipped {
    #[serde(skip_serializing_if = "is_default")]
    pub not_found: usize,
    /// In `ids`, but outside `where` or `fromFolder`.
    #[serde(skip_serializing_if = "is_default")]
    pub not_selected: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub dropped: usize,
    /// Deleted in the browser, or in one that cannot be read.
    #[serde(skip_serializing_if = "is_default")]
    pub out_of_reach: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub last_copy: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub already_so: usize,
}

pub struct Organizer<'a> {
    view: View<'a>,
    selection: Option<&'a Selection>,
    /// What `where` selects, or else every item, in stored order.
    scope: Vec<Position>,
    /// The edit that each draft starts from.
    blank: Edit,
    filings: HashMap<SourceId, Filing<'a>>,
    edits: Edits,
}

impl<'a> Organizer<'a> {
    pub fn new(
        view: View<'a>,
        selection: Option<&'a Selection>,
        scope: Vec<Position>,
        blank: Edit,
    ) -> Organizer<'a> {
        Organizer {
            view,
            selection,
            scope,
            blank,
            filings: HashMap::new(),
            edits: Edits::default(),
        }
    }

    /// The changes in their order, each seeing those before it, and then the tidying.
    pub fn run(mut self, changes: &[Change], tidy: &[Tidy]) -> Result<Edits, ChangeError> {
        for (index, change) in changes.iter().enumerate() {
            change
                .check()
                .and_then(|own| self.change(&own))
                .map_err(|mistake| ChangeError { index, mistake })?;
        }
        Tidy::ALL.iter().filter(|kind| tidy.contains(kind)).for_each(|kind| self.tidy(*kind));
        self.edits.drafts.retain(|_, draft| draft.is_changed());
        let mut seen = HashSet::new();
        self.edits
            .folders
            .retain(|edit| seen.insert((edit.source.clone(), edit.path.clone(), edit.key.clone())));
        Ok(self.edits)
    }

    fn draft(&mut self, position: Position) -> &mut Draft {
        let View { state, catalog, .. } = self.view;
        self.edits
            .drafts
            .entry(position)
            .or_insert_with(|| Draft::new(state.item(position), catalog.scans(), &self.blank))
    }

    /// Where the copy is filed by now; `None` if an earlier change removed it.
    fn folder_of(&self, position: Position, copy: &Copy) -> Option<Option<FolderPath>> {
        match self.edits.drafts.get(&position).and_then(|draft| Some((draft, draft.tracked(copy)?)))
        {
            Some((draft, tracked)) => tracked.filed(&draft.item).map(|spot| spot.folder),
            None => Some(copy.folder.clone()),
        }
    }

    /// The item's copies that both `where` and `fromFolder` take.
    fn chosen(&self, position: Position, change: &Checked) -> Vec<&'a Copy> {
        let is_under = |copy: &&Copy| match (&change.from, self.folder_of(position, copy)) {
            (_, None) => false,
            (None, _) => true,
            (Some(from), Some(folder)) => folder.is_some_and(|folder| from.holds(&folder)),
        };
        let selected = self
            .view
            .catalog
            .known_copies(position)
            .filter(|copy| self.selection.is_none_or(|own| own.selects(copy)));
        selected.filter(is_under).collect()
    }

    fn change(&mut self, change: &Checked) -> Result<(), Mistake> {
        let mut targets: Vec<_> = match change.ids {
            Some(ids) => {
                let mut named: Vec<_> =
                    ids.iter().filter_map(|id| self.view.state.find(id)).collect();
                self.edits.skipped.not_found += ids.len() - named.len();
                named.sort_unstable();
                named.dedup();
                named
            }
            None if self.selection.is_none() && change.from.is_none() => {
                return Err(Mistake::NoSelection);
            }
            None => self.scope.clone(),
        };
        let named = targets.len();
        targets.retain(|at| {
            self.scope.binary_search(at).is_ok() && !self.chosen(*at, change).is_empty()
        });
        if change.ids.is_some() {
            self.edits.skipped.not_selected += named - targets.len();
        }
        if change.title.is_some() && targets.len() > 1 {
            return Err(Mistake::TitleForMany(targets.len()));
        }
        for position in targets {
            self.change_item(position, change)?;
        }
        self.move_empty_subfolders(change)
    }

    fn change_item(&mut self, position: Position, change: &Checked) -> Result<(), Mistake> {
        let mut copies = self.chosen(position, change);
        let catalog = self.view.catalog;
        let draft = self.draft(position);
        let is_annotated = annotate(draft, change);
        // Where a browser cannot be read, nobody knows its folders.
        copies.retain(|copy| {
            draft.wanted(copy).is_some()
                && (!copy.source.is_profile() || catalog.reading_of(&copy.source).is_some())
        });
        let mut is_changed = is_annotated;
        if change.is_about_copies() && copies.is_empty() {
            if self.view.state.status(position).is_dropped() {
                self.edits.skipped.dropped += 1;
            } else {
                self.edits.skipped.out_of_reach += 1;
            }
            return Ok(());
        }
        if change.remove {
            self.edits.skipped.last_copy += usize::from(!self.remove_but_one(position, copies));
            return Ok(());
        }
        for copy in copies {
            let Some(spot) = self.draft(position).wanted(copy) else { continue };
            if let Some(to) = self.destination(&copy.source, spot.folder.as_ref(), change)?
                && Some(&to) != spot.folder.as_ref()
            {
                self.draft(position).ask(copy, |edit| Step::Move { edit, to });
                is_changed = true;
            }
            if let Some(to) =
                change.title.clone().filter(|title| !is_same_title(title, &spot.title))
            {
                self.draft(position).ask(copy, |edit| Step::Retitle { edit, to });
                is_changed = true;
            }
        }
        self.edits.skipped.already_so += usize::from(!is_changed);
        Ok(())
    }

    /// Where the change sends what is now in `folder`. With `fromFolder`, subfolders go along.
    fn destination(
        &mut self,
        source: &SourceId,
        folder: Option<&FolderPath>,
        change: &Checked,
    ) -> Result<Option<FolderPath>, Mistake> {
        let Some(names) = &change.to else { return Ok(None) };
        let catalog = self.view.catalog;
        let filing = self
            .filings
            .entry(source.clone())
            .or_insert_with(|| Filing::new(catalog.reading_of(source)));
        let Some(mut target) = filing.typed(names, catalog.scans()) else { return Ok(None) };
        let depth =
            change.from.as_ref().zip(folder).and_then(|(from, folder)| from.depth_in(folder));
        let (Some(depth), Some(folder)) = (depth, folder) else { return Ok(Some(target)) };

        let from = FolderPath::of(folder.names().take(depth));
        let typed_name = names.last().map_or("", String::as_str);
        let is_recased = from.as_ref() == Some(&target)
            && depth > 1
            && target.names().last().is_some_and(|own| {
                own != typed_name && own.to_lowercase() == typed_name.to_lowercase()
            });
        if is_recased {
            target = FolderPath::child(
                FolderPath::of(target.names().take(depth - 1)).as_ref(),
                typed_name,
            );
        } else if change.ids.is_none()
            && from.is_some_and(|from| target != from && target.is_within(&from))
        {
            return Err(Mistake::IntoItself);
        }
        let moved = FolderPath::of(target.names().chain(folder.names().skip(depth)));
        if moved.as_ref().is_some_and(|path| path.depth() >= MAX_DEPTH) {
            Err(Mistake::OddName)
        } else {
            Ok(moved)
        }
    }

    /// A folder that is moved whole takes along the folders in it that hold no link.
    fn move_empty_subfolders(&mut self, change: &Checked) -> Result<(), Mistake> {
        let Some(from) = change.from.as_ref().filter(|_| change.ids.is_none()) else {
            return Ok(());
        };
        for (source, entry) in self.empty_folders() {
            if entry.path.as_ref().is_some_and(|path| from.holds(path))
                && let Some(to) = self.destination(source, entry.path.as_ref(), change)?
                && Some(&to) != entry.path.as_ref()
                && let Some(removal) = self.removal(source, entry)
            {
                let folders = self
                    .view
                    .catalog
                    .reading_of(source)
                    .iter()
                    .flat_map(|own| &own.outline.folders)
                    .collect::<Vec<_>>();
                if folders.iter().all(|own| own.path.as_ref() != Some(&to)) {
                    self.edits.folders.push(FolderEdit {
                        path: to,
                        makes: true,
                        exists: false,
                        ..removal.clone()
                    });
                }
                self.edits.folders.push(removal);
            }
        }
        Ok(())
    }

    /// The folders in scope that hold no link, and that no edit is about to remove.
    fn empty_folders(&self) -> Vec<(&'a SourceId, &'a FolderEntry)> {
        let View { state, catalog, .. } = self.view;
        let mut found = Vec::new();
        if self.selection.is_some_and(|own| !own.conditions.names_only_places()) {
            return found;
        }
        let waiting = state.header.folder_edits.iter().filter(|edit| edit.is_waiting());
        let waiting: HashSet<_> =
            waiting.map(|edit| (&edit.source, &edit.path, &edit.key)).collect();
        for (source, reading) in catalog.scans().iter().filter_map(|scan| scan.whole()) {
            // Opera's Speed Dial and the like are roots with no role.
            let top = usize::from(reading.tree.family == Family::Chromium);
            for entry in reading
                .outline
                .folders
                .iter()
                .filter(|own| !own.has_links && !own.is_root && !own.is_held)
            {
                if let Some(path) = entry.path.as_ref().filter(|path| path.depth() > top)
                    && state.has_taken_in(&source.id)
                    && !waiting.contains(&(&source.id, path, &entry.key))
                    && self.selection.is_none_or(|own| {
                        own.is_in_folder(Some(path)) && own.is_in_source(&source.id)
                    })
                {
                    found.push((&source.id, entry));
                }
            }
        }
        found
    }

    fn removal(&self, source: &SourceId, entry: &FolderEntry) -> Option<FolderEdit> {
        Some(FolderEdit {
            batch: self.blank.batch.clone(),
            source: source.clone(),
            path: entry.path.clone()?,
            key: entry.key.clone(),
            in_account: entry.in_account,
            makes: false,
            exists: true,
            exported: false,
            overruled: false,
        })
    }
}

/// Whether that changed anything.
fn annotate(draft: &mut Draft, change: &Checked) -> bool {
    if !change.annotates() {
        return false;
    }
    let tags = draft.item.tags();
    let has = |tag: &str| tags.iter().any(|own| is_same_tag(own, tag));
    let note = change.note.clone().filter(|note| Some(note) != draft.item.edited_note());
    let edit = draft.edit_mut();
    let before = edit.clone();
    edit.add_tags.retain(|added| !change.remove_tags.iter().any(|tag| is_same_tag(tag, added)));
    edit.remove_tags.extend(change.remove_tags.iter().filter(|tag| has(tag)).cloned());
    edit.add_tags.extend(change.add_tags.iter().filter(|tag| !has(tag)).cloned());
    edit.note = note.or(edit.note.take());
    *edit != before
}

impl Edits {
    /// Links changed, where each removed copy counts as one, and folders.
    pub fn count(&self) -> usize {
        let removed =
            |draft: &Draft| draft.differences().filter(|(_, _, after)| after.is_none()).count();
        self.drafts.values().map(|draft| removed(draft).max(1)).sum::<usize>() + self.folders.len()
    }

    /// Changes with anything that would be done, and with any copy that it would be done to.
    pub fn token(&self) -> String {
        let mut token = Fingerprint::default();
        for draft in self.drafts.values() {
            token.add(&draft.item.id.0);
            let edit = draft.edit();
            edit.add_tags.iter().for_each(|tag| token.add(&format!("+{tag}")));
            edit.remove_tags.iter().for_each(|tag| token.add(&format!("-{tag}")));
            token.add(edit.note.as_deref().unwrap_or_default());
            for (copy, before, after) in draft.differences() {
                token.add(&copy.source.0);
                for spot in [before, &after] {
                    token.add(
                        &spot
                            .as_ref()
                            .and_then(|spot| spot.folder.as_ref())
                            .map(FolderPath::typed)
                            .unwrap_or_default(),
                    );
                    token.add(spot.as_ref().map_or("\0", |spot| &spot.title));
                }
            }
        }
        for edit in &self.folders {
            [&*edit.source.0, &edit.path, &edit.key].iter().for_each(|part| token.add(part));
        }
        token.finish()
    }

    /// `None` if there was nothing to do.
    pub fn commit(self, state: &mut State, call: &Call) -> Option<BatchId> {
        let count = self.count();
        for (position, draft) in self.drafts {
            draft.commit(state, position);
        }
        state.header.folder_edits.extend(self.folders);
        call.close(state, count)
    }
}
