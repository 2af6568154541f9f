//! What the steps that stand come to, by way of `replay` and `fate`.

use super::story::{Story, named};
use super::{Fate, Sparing};

#[test]
fn a_later_step_overrides_an_earlier_one() {
    let story = Story::of("Work[a b] Home[c] Later[d]").moves("a", "Home").moves("a", "Later");
    story.wants("Work[b] Home[c] Later[d a]");
}

#[test]
fn filing_a_dropped_link_does_not_take_the_drop_back() {
    let story =
        Story::of("Work[a b] Home[c]").drops("a").moves("a", "Home").wants("Work[b] Home[c]");
    story.undoes_the_drop().wants("Work[b] Home[c a]");
}

#[test]
fn a_folder_goes_if_we_empty_it_and_stays_if_it_was_empty_before() {
    Story::of("Old[Work[a]] Empty[] b").drops("a").wants("Empty[] b");
}

#[test]
fn a_folder_that_the_person_empties_stays() {
    Story::of("Work[a] Home[b c]").drops("b").sees("Work[] Home[a b c]").wants("Work[] Home[a c]");
}

#[test]
fn a_duplicate_is_spared_once_it_is_the_last_copy() {
    let story = Story::of("Work[a b] Home[a#2 c]").edits(|draft, id| draft.remove(id("a")));
    let wanted = story.wants("Work[b] Home[a c]").sees("Work[a b] Home[c]").wanted();
    assert_eq!(wanted.entries[named(&wanted, "a")].fate, Fate::Spared(Sparing::LastCopy));
}

#[test]
fn protecting_a_folder_holds_back_what_was_waiting_in_it() {
    let story = Story::of("Work[a b c] Home[d]").drops("a").moves("b", "Home");
    let story =
        story.edits(|draft, id| draft.protect(id("Work"), true)).wants("Work[a b c] Home[d]");
    story.edits(|draft, id| draft.protect(id("Work"), false)).wants("Work[c] Home[d b]");
}

#[test]
fn our_move_of_a_folder_gives_way_if_the_person_nests_the_two_the_other_way() {
    Story::of("A[a] B[b]").moves("A", "B").sees("A[a B[b]]").wants("A[a B[b]]");
}
