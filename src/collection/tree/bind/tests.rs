//! In each story a change waits for one entry. It must find that entry again, and no other.

use crate::collection::tree::story::Story;

#[test]
fn by_id_a_link_is_found_in_a_folder_that_was_renamed_and_moved() {
    Story::of("Work[a b] Home[c]").drops("a").sees("Home[c Work=Job[a b]]").wants("Home[c Job[b]]");
}

#[test]
fn by_date_a_link_is_found_after_a_sync_has_replaced_every_id() {
    Story::of("Work[a b] Home[c]")
        .drops("a")
        .sees_synced("Work[a b] Home[c]")
        .wants("Work[b] Home[c]");
}

#[test]
fn by_date_two_copies_in_one_folder_are_told_apart() {
    let story = Story::of("Work[a=First a#2=Second] Home[c]").moves("First", "Home");
    story.sees_synced("Work[a#2=Second a=First] Home[c]").wants("Work[Second] Home[c First]");
}

#[test]
fn by_parent_a_copy_is_found_without_an_id_or_a_date() {
    let story = Story::of("Work[a b] Home[a#2 c] Later[d]").moves("a", "Later");
    story.sees_undated("Work[a b] Home[a#2 c] Later[d]").wants("Work[b] Home[a c] Later[d a]");
}

#[test]
fn by_its_contents_a_folder_is_found_under_another_id_date_and_title() {
    let story = Story::of("Work[a b] Home[c d]").moves("c", "Work");
    story.sees_synced("Job[a b] Home[c d]").wants("Job[a b c] Home[d]");
}

#[test]
fn anywhere_a_folder_is_found_that_an_import_has_put_one_level_down() {
    let story = Story::of("Work[] Home[c d]").moves("c", "Work");
    story.sees_undated("Imported[Work[] Home[c d]]").wants("Imported[Work[c] Home[d]]");
}

#[test]
fn a_link_that_was_deleted_and_saved_again_is_another_copy() {
    Story::of("Work[a b]").drops("a").sees("Work[a#2 b]").wants("Work[a b]");
}

#[test]
fn a_new_folder_is_not_the_old_one_just_because_it_has_its_links() {
    let story = Story::of("Work[a b] Home[c d]").moves("c", "Work");
    story.sees("Work[] Job[a b] Home[c d]").wants("Work[c] Job[a b] Home[d]");
}
