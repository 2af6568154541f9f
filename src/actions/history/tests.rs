use super::{Accounts, batches};
use crate::actions::scenario::World;

/// Runs the script, and checks the standing and the summary of each batch, oldest first.
#[track_caller]
fn check(script: &str, expected: &[&str]) {
    let world = World::after("Other[In[a b c] Work[w]] | Other[f]", script);
    let (state, catalog) = (&world.story.state, world.catalog());
    let accounts = Accounts::of(state, &catalog);
    let mut lines = Vec::new();
    for batch in batches(state).iter().rev() {
        let standing = accounts.standing(&batch.batch_id).name();
        let mut line = format!("{standing}: {}", accounts.summary(batch).replace('"', ""));
        if accounts.left_by_you(&batch.batch_id) > 0 {
            line += " (overruled)";
        }
        lines.push(line);
    }
    assert_eq!(lines, expected, "{script}");
}

#[test]
fn each_kind_of_change_has_its_words() {
    check("keep a", &["recorded: kept the link a"]);
    check("drop a b c", &["waiting: dropped 3 links in Other/In, such as a and b"]);
    check("drop a w", &["waiting: dropped 2 links, such as a and w"]);
    check("move a b to Work", &["waiting: moved 2 bookmarks to Work, such as a and b"]);
    check("rename Work to Job", &["waiting: renamed the folder Work to Job"]);
    check("rename a to A", &["waiting: retitled the bookmark a"]);
    check("protect Work", &["recorded: protected the folder Work"]);
    check("export merge", &["waiting: merged in the bookmark f"]);
}

#[test]
fn an_undo_is_described_by_what_it_took_back() {
    let (undone, undo) =
        ("undone: dropped the link a", "took back 1 change of: dropped the link a");
    check("drop a; undo 1", &[undone, &format!("recorded: {undo}")]);
    let redo = "waiting: redid 1 change of: dropped the link a";
    check(
        "drop a; undo 1; undo 2",
        &["waiting: dropped the link a", &format!("undone: {undo}"), redo],
    );
}

#[test]
fn the_standing_follows_the_browser() {
    let applied = "move a to Work; export; chrome: Other[In[b c] Work[w a]]";
    let moved = "moved the bookmark a to Work";
    check(applied, &[&format!("applied: {moved}")]);
    let undo = format!("waiting: took back 1 change of: {moved}");
    check(&format!("{applied}; undo 1"), &[&format!("undone: {moved}"), &undo]);
    let elsewhere = "move a to Work; chrome: Other[In[b c] Work[w] a]";
    check(elsewhere, &[&format!("recorded: {moved} (overruled)")]);
}
