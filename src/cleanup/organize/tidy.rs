//! Taking away what is there twice, and what holds nothing. No link loses its last copy in a source.

use std::collections::BTreeMap;

use super::Organizer;
use super::request::Tidy;
use crate::catalog::{Copy, Presence};
use crate::lifecycle::Position;
use crate::lifecycle::changes::Step;

impl<'a> Organizer<'a> {
    pub(super) fn tidy(&mut self, kind: Tidy) {
        for at in 0..self.scope.len() {
            let position = self.scope[at];
            let copies = self.view.catalog.copies(position);
            match kind {
                Tidy::Repeats | Tidy::Copies if copies.len() > 1 => self.thin_out(position, kind),
                Tidy::TwinFolders if copies.iter().any(|copy| copy.in_twin) => {
                    self.join_twins(position)
                }
                _ => {}
            }
        }
        if matches!(kind, Tidy::TwinFolders | Tidy::EmptyFolders) {
            for (source, entry) in self.empty_folders() {
                if kind == Tidy::EmptyFolders || entry.twin.is_some() {
                    self.edits.folders.extend(self.removal(source, entry));
                }
            }
        }
    }

    /// The copies that are to stay, in sources that have been read and seen. The best come first.
    fn ranked(&mut self, position: Position) -> Vec<&'a Copy> {
        let catalog = self.view.catalog;
        let draft = self.draft(position);
        let mut copies: Vec<_> = catalog
            .known_copies(position)
            .filter(|copy| copy.presence == Presence::Stays)
            .collect();
        copies.retain(|copy| draft.wanted(copy).is_some());
        copies.sort_by_key(|copy| {
            let added_at = draft.tracked(copy).and_then(|own| own.added_at);
            (
                !copy.on_toolbar,
                copy.in_saved_tabs,
                catalog.place_of(copy).is_none(),
                added_at.is_none(),
                added_at,
            )
        });
        copies
    }

    fn is_selected(&self, copy: &Copy) -> bool {
        self.selection.is_none_or(|own| own.selects(copy))
    }

    /// Of each group of copies that count as the same, the best stays.
    fn thin_out(&mut self, position: Position, kind: Tidy) {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for copy in self.ranked(position) {
            let draft = self.draft(position);
            let in_account = draft.tracked(copy).is_some_and(|own| own.in_account);
            let spot = draft.wanted(copy).filter(|_| kind == Tidy::Repeats);
            groups
                .entry((&copy.source, spot.map(|spot| (spot.folder, spot.title, in_account))))
                .or_default()
                .push(copy);
        }
        for copy in groups.into_values().flat_map(|group| group.into_iter().skip(1)) {
            if self.is_selected(copy) {
                self.draft(position).ask(copy, |edit| Step::Remove { edit });
            }
        }
    }

    /// Removes `chosen`, but for the best in a source where nothing else stays. False if it spared one.
    pub(super) fn remove_but_one(&mut self, position: Position, chosen: Vec<&'a Copy>) -> bool {
        let slots: std::collections::HashSet<_> = chosen.iter().map(|copy| copy.slot).collect();
        let (chosen, others): (Vec<_>, Vec<_>) =
            self.ranked(position).into_iter().partition(|copy| slots.contains(&copy.slot));
        let mut served: std::collections::HashSet<_> =
            others.iter().map(|copy| &copy.source).collect();
        let mut took_all = true;
        for copy in chosen {
            if served.insert(&copy.source) {
                took_all = false;
            } else {
                self.draft(position).ask(copy, |edit| Step::Remove { edit });
            }
        }
        took_all
    }

    fn join_twins(&mut self, position: Position) {
        for copy in self.ranked(position) {
            if self.is_selected(copy)
                && self.draft(position).wanted(copy).is_some_and(|spot| spot.twin.is_some())
            {
                self.draft(position).ask(copy, |edit| Step::JoinTwin { edit });
            }
        }
    }
}
