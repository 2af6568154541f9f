use crate::collection::tree::story::Story;

#[test]
fn a_link_that_an_applied_plan_took_comes_back_with_an_undo() {
    let applied = Story::of("Work[a b c]").drops("b").exports().sees("Work[a c]");
    applied.undoes_the_drop().wants("Work[a b c]");
}

#[test]
fn a_link_that_the_person_deleted_stays_deleted_after_an_undo() {
    Story::of("Work[a b c]").drops("b").sees("Work[a c]").undoes_the_drop().wants("Work[a c]");
}

#[test]
fn a_plan_without_a_receipt_counts_as_applied_only_if_most_of_it_shows() {
    let sent = || Story::of("Work[a b c d e]").drops("a b c d").exports();
    sent().sees("Work[d e]").undoes_the_drop().wants("Work[a b c d e]");
    sent().sees("Work[c d e]").undoes_the_drop().wants("Work[c d e]");
}

#[test]
fn moving_or_retitling_a_dropped_link_keeps_it() {
    let dropped = || Story::of("Work[a b] Home[c]").drops("a");
    dropped().sees("Work[b] Home[c a]").wants("Work[b] Home[c a]");
    dropped().sees("Work[a=Mine b] Home[c]").wants("Work[Mine b] Home[c]");
}

#[test]
fn reordering_within_a_folder_is_no_step_and_keeps_nothing() {
    let story = Story::of("Work[a b c]").drops("a").sees("Work[c b a]").wants("Work[c b]");
    assert_eq!(story.steps_by_hand(), 0);
}

#[test]
fn moving_a_dropped_folder_keeps_its_contents() {
    let story = Story::of("Old[a b] Home[c]").drops("a b").wants("Home[c]");
    story.sees("Home[c Old[a b]]").wants("Home[c Old[a b]]");
}

#[test]
fn a_move_by_hand_overrules_a_waiting_move() {
    let story = Story::of("Work[a b] Home[c] Later[d]").moves("a", "Home");
    story.sees("Work[b] Home[c] Later[d a]").wants("Work[b] Home[c] Later[d a]");
}

#[test]
fn a_move_that_a_plan_made_is_not_the_persons() {
    let story =
        Story::of("Work[a b] Home[c]").moves("a", "Home").exports().sees("Work[b] Home[c a]");
    assert_eq!(story.steps_by_hand(), 0);
}

#[test]
fn a_profile_that_is_empty_for_a_while_loses_no_waiting_change() {
    let story = Story::of("Work[a b] Home[c]").drops("a").moves("b", "Home");
    story.sees("").sees("Work[a b] Home[c]").wants("Home[c b]");
}

#[test]
fn observing_the_same_reading_again_changes_nothing() {
    let once = Story::of("Work[a b] Home[c]").drops("a").sees("Home[a c] Work=Job[b]");
    let ledger = once.wanted().ledger;
    assert_eq!(once.sees("Home[a c] Work=Job[b]").wanted().ledger, ledger);
}
