//! Which profile is which. A name alone proves nothing, so we keep two kinds of evidence: when each
//! profile was made, and which profiles were on a computer at the same time.
//!
//! A wrong guess would send one profile's changes to another. Where the evidence is not clear, two
//! profiles therefore count as different.

use std::path::Path;

use foldhash::HashSet;

use super::{ItemIndex, State};
use crate::model::source::KnownSource;
use crate::model::text::short_hash;
use crate::model::{Scan, Source, SourceId};

/// How the links that a source had compare with those that a scan has. A link that was dropped or
/// deleted never counts as a difference, since either side may have lost it by now.
#[derive(Clone, Copy, Default)]
pub struct Overlap {
    pub shared: usize,
    only_in_source: usize,
    only_in_scan: usize,
}

impl Overlap {
    pub fn of(state: &State, source: &SourceId, scan: &Scan) -> Overlap {
        let mut unmatched: HashSet<_> = scan.bookmarks().iter().map(|it| &it.link.url).collect();
        let mut overlap = Overlap::default();
        for (position, item) in state.items().iter().enumerate() {
            let was_in_source = item.is_in(source) && !item.source_gone;
            let may_have_left = item.source_gone || state.status(position).is_dropped();
            if !was_in_source && !may_have_left {
                continue;
            }
            if unmatched.remove(&item.url) {
                overlap.shared += usize::from(was_in_source);
            } else if !may_have_left {
                overlap.only_in_source += 1;
            }
        }
        Overlap { only_in_scan: unmatched.len(), ..overlap }
    }

    pub fn scan_has_most_of_source(self) -> bool {
        self.shared > self.only_in_source
    }

    pub fn source_had_most_of_scan(self) -> bool {
        self.shared > self.only_in_scan
    }

    pub fn is_mutual(self) -> bool {
        self.scan_has_most_of_source() && self.source_had_most_of_scan()
    }

    fn differences(self) -> usize {
        self.only_in_source + self.only_in_scan
    }
}

/// Whether a profile that has the name of `known` has enough of its links to be that profile.
///
/// It may have gained many links, but if the old ones are under a quarter of all, it is more likely
/// another computer's. And a `Default` whose links are those of Work, and only nearly those of Home,
/// is not taken for Home just because Home was called `Default`.
pub fn has_kept_its_links(state: &State, known: &KnownSource, scan: &Scan) -> bool {
    let overlap = Overlap::of(state, &known.id, scan);
    let mut neighbours = state.header.sources.iter().filter(|other| are_neighbours(known, other));
    overlap.scan_has_most_of_source()
        && overlap.shared * 3 >= overlap.only_in_scan
        && neighbours
            .all(|it| Overlap::of(state, &it.id, scan).differences() >= overlap.differences())
}

/// The known sources that have the scan's id, or its name and its path. Another path is another
/// installation, which may be on this computer too.
fn namesakes<'a>(known: &'a [KnownSource], scan: &Scan) -> impl Iterator<Item = &'a KnownSource> {
    let Source { id, path, .. } = &scan.source;
    let has_name_and_path =
        move |it: &KnownSource| it.id.name() == id.name() && path == Path::new(&it.path);
    known.iter().filter(move |it| it.id == *id || has_name_and_path(it))
}

/// Whether the scan may be of another profile than its id says: a profile of this name has been
/// taken in, and the one with this id was made at another time than the scanned one.
pub fn is_namesake(known: &[KnownSource], scan: &Scan) -> bool {
    let has_records = |it: &KnownSource| it.taken_in && !it.created_at.is_empty();
    let is_itself = |it: &KnownSource| it.id == scan.source.id && it.has_date_of(scan);
    !scan.created_at().is_empty()
        && namesakes(known, scan).any(has_records)
        && !namesakes(known, scan).any(is_itself)
}

/// The id for a scan that `is_namesake`. That is the id of the known profile that was made at the
/// same time, or else of the only one whose links the scan has kept. Failing both it is a new id,
/// such as `chrome:Default~3fa9c1`.
pub fn id_of_namesake(state: &State, scan: &Scan) -> SourceId {
    let mut known: Vec<_> = namesakes(&state.header.sources, scan).collect();
    if let Some(same_date) = known.iter().find(|it| it.has_date_of(scan)) {
        return same_date.id.clone();
    }
    known.retain(|it| {
        !is_a_former_neighbour(state, it, scan) && has_kept_its_links(state, it, scan)
    });
    if let [only] = known[..] {
        return only.id.clone();
    }
    let hash = short_hash(scan.created_at()[0].to_string(), 6);
    SourceId(format!("{}~{hash}", scan.source.id.name()).into())
}

/// Whether `known` and the scanned profile were ever on a computer at the same time.
pub fn were_together(state: &State, known: &KnownSource, scan: &Scan) -> bool {
    state.known_source(&scan.source.id).is_some_and(|scanned| are_neighbours(known, scanned))
        || is_a_former_neighbour(state, known, scan)
}

/// Two profiles are neighbours if they were ever on a computer at the same time.
fn are_neighbours(one: &KnownSource, other: &KnownSource) -> bool {
    let lists = |a: &KnownSource, b: &KnownSource| {
        a.seen_with.as_ref().is_some_and(|ids| ids.contains(&b.id))
    };
    lists(one, other) || lists(other, one)
}

/// Whether the scan has the date of a profile that was once beside `known`. Say Home and Work were
/// both here, Work is deleted, and Home's folder is renamed. Its date shows that it is not Work.
fn is_a_former_neighbour(state: &State, known: &KnownSource, scan: &Scan) -> bool {
    let mut neighbours = state.header.sources.iter().filter(|other| are_neighbours(known, other));
    !known.has_date_of(scan) && neighbours.any(|other| other.has_date_of(scan))
}

/// The scans of browser profiles that were found on this computer, leaving out files and one-off
/// imports.
pub fn profiles_among(scans: &[Scan]) -> impl Iterator<Item = &Scan> {
    scans.iter().filter(|scan| scan.source.id.is_profile() && !scan.source.is_one_off)
}

/// Records that these profiles are here together, whether or not they have been taken in.
pub fn note_presence(state: &mut State, scans: &[Scan]) {
    let here: Vec<_> = profiles_among(scans).map(|scan| &scan.source.id).collect();
    for scan in profiles_among(scans) {
        let known = state.remember_source(&scan.source);
        let others = here.iter().copied().filter(|id| **id != scan.source.id).cloned();
        known.seen_with.get_or_insert_default().extend(others);
        known.note_dates_of(scan);
    }
}

/// The known profiles that no scan is of. `scans` must cover all that is on this computer.
pub fn absent_profiles<'a>(state: &'a State, scans: &[Scan]) -> Vec<&'a KnownSource> {
    let is_here = |known: &KnownSource| scans.iter().any(|scan| scan.source.id == known.id);
    state.header.sources.iter().filter(|it| it.is_found_profile() && !is_here(it)).collect()
}

/// The items that only absent profiles hold.
pub fn items_that_are_away(state: &State, scans: &[Scan]) -> Vec<ItemIndex> {
    let mut absent = absent_profiles(state, scans);
    // The first release stored no paths. Such a profile counts as away once an intake has missed it.
    absent.retain(|known| known.gone || !known.path.is_empty());
    if absent.is_empty() {
        return Vec::new();
    }
    let is_away = |at: &ItemIndex| {
        let sources = &state.item(*at).sources;
        !sources.is_empty() && sources.iter().all(|it| absent.iter().any(|a| a.id == it.source))
    };
    state.having(|status| !status.source_gone).filter(is_away).collect()
}
