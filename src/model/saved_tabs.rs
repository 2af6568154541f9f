//! Recognises a folder that was made by "Bookmark all tabs", as opposed to one that was filled by
//! hand or imported.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::Timestamp;
use super::bookmark::{Bookmark, FolderEntry};
use super::word_list::is_in;

const MIN_TABS: usize = 5;
/// People sometimes save the same window several times in a row. This many saves are allowed for.
const MAX_SAVES: usize = 4;
const MINUTE_MS: i64 = 60_000;

/// What browsers call a folder that was given no name, in lower case.
const DEFAULT_NAMES: &str = "new folder|folder name|untitled folder|untitled|neuer ordner|ordnername|\
    nouveau dossier|nom du dossier|nueva carpeta|nombre de carpeta|nova pasta|nome da pasta|\
    nuova cartella|nome cartella|nieuwe map|nowy folder|nová složka|ny mapp|ny mappe|uusi kansio|\
    új mappa|yeni klasör|folder baru|thư mục mới|новая папка|имя папки|нова папка|新建文件夹|\
    新增資料夾|新しいフォルダ|新しいフォルダー|새 폴더|مجلد جديد|תיקייה חדשה";
const TAB_WORDS: &str =
    "tab tabs session window saved open all from am pm вкладки pestañas abas onglets";
const MONTHS: &str =
    "january february march april may june july august september october november december";

/// Sets `is_saved_tabs` on each folder whose name has no subject and whose links were all added
/// within a minute. An import or a sync also adds whole folders within a minute, so the folder does
/// not count if many other links were added at that time.
pub(super) fn mark(bookmarks: &[Bookmark], folders: &mut [FolderEntry]) {
    // For each folder: the number of links, and their first and last date. `None` sorts lowest, so
    // one link without a date makes the first date `None`.
    let mut spans = vec![(0, Some(Timestamp(i64::MAX)), None); folders.len()];
    for bookmark in bookmarks {
        let (count, first, last) = &mut spans[bookmark.parent];
        *count += 1;
        *first = bookmark.link.added_at.min(*first);
        *last = bookmark.link.added_at.max(*last);
    }
    let dated = LazyCell::new(|| {
        let mut dated: Vec<_> = bookmarks.iter().collect();
        dated.sort_unstable_by_key(|it| it.link.added_at);
        dated
    });
    for (number, (entry, span)) in folders.iter_mut().zip(spans).enumerate() {
        if let (count @ MIN_TABS.., Some(first), Some(last)) = span
            && last <= first.plus(MINUTE_MS)
            && !entry.is_root
            && let Some(path) = &entry.path
            && path.names().last().is_some_and(names_no_subject)
        {
            let from = |at| dated.partition_point(|it| it.link.added_at < Some(at));
            let minute = &dated[from(last.plus(-MINUTE_MS))..from(first.plus(MINUTE_MS + 1))];
            entry.is_saved_tabs =
                minute.len() <= count * MAX_SAVES && !has_many_other_urls(minute, number);
        }
    }
}

/// Whether the links added in this minute include at least `MIN_TABS` with URLs that the folder
/// lacks.
fn has_many_other_urls(minute: &[&Bookmark], folder: usize) -> bool {
    let urls: HashSet<_> =
        minute.iter().filter(|it| it.parent == folder).map(|it| &it.link.url).collect();
    minute.iter().filter(|it| !urls.contains(&it.link.url)).count() >= MIN_TABS
}

/// Whether a folder's name says nothing about its links: a default name, a date, or words such as
/// `Saved tabs`. `Lessons 41-50` and `Guitar tabs` do name a subject.
pub fn names_no_subject(name: &str) -> bool {
    let name = name.to_lowercase();
    let runs = |is_part: fn(char) -> bool| -> Vec<_> {
        name.split(|c| !is_part(c)).filter(|run| !run.is_empty()).collect()
    };
    let is_letter = |c: char| c.is_alphabetic() && !"年月日".contains(c);
    let (words, numbers) = (runs(is_letter), runs(|c| c.is_ascii_digit()));
    if words.is_empty() {
        return numbers.len() >= 3 || numbers.iter().any(|number| matches!(number.len(), 6 | 8));
    }
    let is_month = |word: &str| {
        !numbers.is_empty() && word.len() >= 3 && MONTHS.split(' ').any(|it| it.starts_with(word))
    };
    let joined = words.join(" ");
    DEFAULT_NAMES.split('|').any(|default| default == joined)
        || words.iter().all(|word| is_month(word) || is_in(TAB_WORDS, word))
}

#[cfg(test)]
mod tests {
    use super::names_no_subject;

    #[test]
    fn only_a_default_or_dated_name_is_a_sign_of_tabs() {
        for name in "New folder (2)|[Folder Name]|新建文件夹2|2024-03-01|20240301|2024年3月1日|Oct 30|Saved tabs".split('|') {
            assert!(names_no_subject(name), "{name}");
        }
        for name in
            "Recipes|Lessons 41-50|41-50|2019|Guitar tabs|May|Miners June14|New folder ideas|"
                .split('|')
        {
            assert!(!names_no_subject(name), "{name}");
        }
    }
}
