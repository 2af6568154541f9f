use super::RuleRun;
use super::report::rule_warnings;
use crate::actions::scenario::World;
use crate::collection::lifecycle::Layer;

const START: &str = "Bar[t] Other[Code[c] Work[w] Later[l]]";

#[track_caller]
fn check(script: &str, expected: &str) -> World {
    let world = World::after(START, script);
    assert_eq!(world.wanted(), expected);
    world
}

fn warnings(world: &World) -> String {
    rule_warnings(&world.story.state, &world.catalog(), &RuleRun::default()).concat()
}

#[test]
fn a_rule_moves_only_a_new_link_that_lies_loose_but_tags_and_keeps_any() {
    let script = "rule query=new Code #dev keep; saves: Bar[t new1] Other[Code[c] Work[w new2] Later[l] new3 old]";
    let world = check(script, "Bar[t new1] Other[Code[c new3] Work[w new2] Later[l] old]");
    for name in ["new1", "new2", "new3"] {
        assert_eq!(
            (world.story.layer(name), world.story.item(name).tags()),
            (Layer::Kept, vec!["dev".into()])
        );
    }
}

#[test]
fn a_rule_leaves_a_link_with_an_old_date_alone() {
    check(
        "rule query=example Code; saves: Bar[t] Other[Code[c] Work[w] Later[l] synced]",
        "Bar[t] Other[Code[c] Work[w] Later[l] synced]",
    );
}

#[test]
fn a_rule_moves_a_link_out_of_the_folder_that_it_names_but_not_out_of_a_subfolder() {
    let script =
        "rule folder=Later Code; saves: Bar[t] Other[Code[c] Work[w] Later[l new1 Sub[new2]]]";
    check(script, "Bar[t] Other[Code[c new1] Work[w] Later[l Sub[new2]]]");
}

#[test]
fn only_the_first_rule_that_matches_acts() {
    let script = "rule query=new1 Work; rule query=new Code keep; saves: Bar[t] Other[Code[c] Work[w] Later[l] new1 new2]";
    let world = check(script, "Bar[t] Other[Code[c new2] Work[w new1] Later[l]]");
    assert_eq!([world.story.layer("new1"), world.story.layer("new2")], [Layer::Inbox, Layer::Kept]);
}

#[test]
fn a_run_that_was_undone_is_not_repeated() {
    let tree = "Bar[t] Other[Code[c] Work[w] Later[l] new]";
    for actions in ["Code", "Code keep", "#dev"] {
        let world =
            check(&format!("rule query=new {actions}; saves: {tree}; undo 2; saves: {tree}"), tree);
        assert_eq!(
            (world.story.layer("new"), world.story.item("new").tags()),
            (Layer::Inbox, Vec::new())
        );
    }
}

#[test]
fn undoing_the_call_that_made_a_rule_removes_the_rule_and_a_redo_brings_it_back() {
    let tree = "Bar[t] Other[Code[c] Work[w] Later[l] new]";
    check(&format!("rule query=new Code; undo 1; saves: {tree}"), tree);
    check(
        &format!("rule query=new Code; undo 1; undo 2; saves: {tree}"),
        "Bar[t] Other[Code[c new] Work[w] Later[l]]",
    );
}

#[test]
fn a_rule_follows_its_folders_when_they_are_renamed_or_moved() {
    let script =
        "rule folder=Later Code; saves: Bar[t Code=Dev[c]] Other[Work[w] Later=Soon[l new]]";
    check(script, "Bar[t Dev[c new]] Other[Work[w] Soon[l]]");
    let script = "rule query=new Code; rename Code to Dev; saves: Bar[t] Other[Code[c] Work[w] Later[l] new]";
    check(script, "Bar[t] Other[Dev[c new] Work[w] Later[l]]");
}

#[test]
fn a_rule_whose_folder_is_deleted_or_protected_does_nothing_and_says_so() {
    let cases = [
        ("", "Other[Work[w] new]", "Other[Work[w] new]", "deleted"),
        ("protect Code", "Other[Code[c] Work[w] new]", "Other[Code[c] Work[w] new]", "protected"),
    ];
    for (call, saved, expected, cause) in cases {
        let world = check(&format!("rule query=new Code keep; {call}; saves: {saved}"), expected);
        assert_eq!(world.story.layer("new"), Layer::Inbox);
        assert!(warnings(&world).contains(cause), "{}", warnings(&world));
    }
}

#[test]
fn a_rule_makes_its_folder_again_if_that_went_only_because_a_run_was_undone() {
    let script = "rule query=new Fresh; saves: Other[w new1]; undo 2; saves: Other[w new1 new2]";
    assert_eq!(warnings(&check(script, "Other[w new1 Fresh[new2]]")), "");
}

#[test]
fn a_rule_leaves_a_link_in_a_protected_folder_alone() {
    let world = check(
        "protect Later; rule folder=Later Code keep; saves: Other[Code[c] Later[l new]]",
        "Other[Code[c] Later[l new]]",
    );
    assert_eq!(world.story.layer("new"), Layer::Inbox);
}

#[test]
fn the_folders_of_a_rule_stay_when_they_are_emptied_until_the_rule_is_undone() {
    let script = "rule folder=Later Code; drop c l; saves: Other[Code[c] Work[w] Later[l new]]";
    check(script, "Other[Code[new] Work[w] Later[]]");
    check(&format!("{script}; undo 3"), "Other[Code[] Work[w] Later[new]]");
    check(&format!("{script}; undo 1"), "Other[Code[new] Work[w]]");
}

#[test]
fn many_links_with_one_date_are_an_import() {
    let tree =
        format!("Other[Code[c]{}]", String::from_iter((0..11).map(|it| format!(" new{it}"))));
    check(&format!("rule query=new Code; saves: {tree}"), &tree);
}
