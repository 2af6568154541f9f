use super::{Part, UndoOutcome};
use crate::actions::scenario::World;

const START: &str = "In[a b c] Work[w] Home[h]";

/// Runs the script on `START`, and checks the wanted tree and what the last undo said of each part.
#[track_caller]
fn check(script: &str, wanted: &str, outcomes: &str) {
    let world = World::after(START, script);
    let in_words = |part: &Part| {
        let title = part.item.map(|at| &world.story.state.item(at).title).or(part.title.as_ref());
        let outcome = match part.outcome {
            UndoOutcome::TakenBack if part.lacks_a_copy => "lacks a copy".into(),
            UndoOutcome::TakenBack => "back".into(),
            UndoOutcome::Withdrawn => "withdrawn".into(),
            UndoOutcome::Refused(why) => format!("{why:?}"),
        };
        format!("{} {outcome}", title.map_or("?", |title| title))
    };
    let said = world.parts.iter().map(in_words).collect::<Vec<_>>().join(", ");
    assert_eq!((&*world.wanted(), &*said), (wanted, outcomes), "{script}");
}

#[test]
fn an_undo_gives_back_the_same_tree() {
    check("drop b; undo 1", START, "b back");
    check("drop a b c; undo 1", START, "a back, b back, c back");
    check("move b to Work; undo 1", START, "b back");
    check("move Work to Home; undo 1", START, "Work back");
    check("rename Work to Job; undo 1", START, "Work back");
    check("move a to Work; move a to Home; undo 2; undo 1", START, "a back");
}

#[test]
fn the_example_in_the_module_comment_is_true() {
    let moves = "move a b to Work; move b to Home; undo 1";
    let after = "In[a c] Work[w] Home[h b]";
    check(moves, after, "a back, b NotLatestEvent");
    check(&format!("{moves}; force undo 1"), after, "a NothingToUndo, b withdrawn");
    check(&format!("{moves}; force undo 1; undo 2"), START, "b back");
}

#[test]
fn a_redo_is_the_undo_of_an_undo() {
    check("drop b; undo 1; undo 2", "In[a c] Work[w] Home[h]", "b back");
    check("move b to Work; undo 1; undo 2", "In[a c] Work[w b] Home[h]", "b back");
    check("move b to Work; undo 1; undo 2; undo 1", START, "b back");
}

#[test]
fn undoing_twice_does_not_redo() {
    check("drop b; undo 1; undo 1", START, "b NotLatestEvent");
    check("move b to Work; undo 1; undo 1", START, "b NothingToUndo");
}

#[test]
fn only_a_later_change_of_the_same_kind_is_in_the_way() {
    check("drop b; keep b; undo 1", START, "b NotLatestEvent");
    check("rename a to A; rename A to B; undo 1", "In[B b c] Work[w] Home[h]", "a NotLatestEvent");
    check("move a to Work; rename a to A; undo 1", "In[A b c] Work[w] Home[h]", "a back");
}

#[test]
fn what_the_person_did_in_the_browser_stands() {
    let (moved, deleted) = ("In[b c] Work[w] Home[h a]", "In[b c] Work[w] Home[h]");
    check(&format!("move a to Work; chrome: {moved}; undo 1"), moved, "a ChangedInBrowser");
    check(&format!("move a to Work; chrome: {deleted}; undo 1"), deleted, "a DeletedInBrowser");
    check(&format!("drop a; chrome: {deleted}; undo 1"), deleted, "a lacks a copy");
}

#[test]
fn a_folder_is_never_put_inside_itself() {
    let swap = "move Home to Work; move Home to In; move Work to Home";
    check(&format!("{swap}; undo 2"), "In[a b c Home[h Work[w]]]", "Home FolderInsideItself");
    check(&format!("{swap}; undo 3; undo 2"), "In[a b c] Work[w Home[h]]", "Home back");
}

#[test]
fn a_filter_takes_back_events_first_and_then_the_newest_edit() {
    let script = "move a to Work; move a to Home; drop b; undo everything";
    check(script, START, "b back, a back, a back");
}

#[test]
fn an_unknown_event_is_reported() {
    check("undo event nonsense", START, "? NotFound");
}
