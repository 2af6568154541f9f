//! `organize` on trees in memory. Each case is a tree, a call, and the tree that is wanted afterwards.

use serde_json::{Value, json};

use super::request::{Change, Tidy};
use super::{Edited, Organizer, carry_items};
use crate::actions::select::evidence::Evidence;
use crate::actions::select::view::View;
use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::State;
use crate::collection::lifecycle::scenario::{Scenario, folder, scan, shape, tree, url};
use crate::collection::tree::{Draft, EntryId};
use crate::model::{Folder, Link, Node, Role};

/// Runs `call` on the tree `before`, commits the edits, and compares the wanted tree with `expected`.
///
/// A tree is what Other bookmarks holds, or `toolbar | other`. `call` is a change, a kind of tidying,
/// or a list of those, and names links by their words. In `expected`, a link is written
/// `name=title+tag`, where the name stands for its URL. A refusal is `refused: ` and the start of its text.
#[track_caller]
fn check(before: &str, call: Value, expected: &str) {
    let (toolbar, other) = before.split_once('|').unwrap_or(("", before));
    let roots = [root("Bar", Role::Toolbar, toolbar), root("Other", Role::Other, other)];
    let mut story = Scenario::with(roots.clone());
    let (changes, tidy) = arguments(call, &story.state);
    let (scans, call) = ([scan("chrome", roots)], story.call(None));
    let state = &mut story.state;

    let catalog = Catalog::new(state, &scans);
    let view = View { state, catalog: &catalog, evidence: &Evidence::default() };
    let scope = view.select(None);
    let edits = match Organizer::new(view, None, &scope, call.stamp(state)).run(&changes, &tidy) {
        Ok(edits) => edits,
        Err(error) => {
            let refusal = format!("refused: {}", error.mistake);
            assert!(expected.starts_with("refused") && refusal.starts_with(expected), "{refusal}");
            return;
        }
    };
    let count = Edited::count(&edits.list(state));
    edits.prepare(count, state, &catalog).commit(state, &catalog, &call);
    carry_items(state, &call);

    let catalog = Catalog::new(state, &scans);
    let draft = Draft::new(&catalog.trees()[0].wanted);
    let [toolbar, other] = [Role::Toolbar, Role::Other]
        .map(|role| shape(&contents(&draft, draft.root(role, false).unwrap(), state)));
    assert_eq!(format!("{toolbar} | {other}").trim_matches([' ', '|']), expected);
}

fn root(title: &str, role: Role, text: &str) -> Node {
    Folder { role: Some(role), guid: Some(title.into()), ..Folder::named(title, tree(text)) }.into()
}

fn arguments(call: Value, state: &State) -> (Vec<Change>, Vec<Tidy>) {
    let parts = if let Value::Array(parts) = call { parts } else { vec![call] };
    let (changes, tidy): (Vec<_>, Vec<_>) = parts.into_iter().partition(Value::is_object);
    let mut changes: Vec<Change> = serde_json::from_value(changes.into()).unwrap();
    for Change { ids, after, .. } in &mut changes {
        for name in ids.iter_mut().flatten().chain(after) {
            if let Some(item) = state.find_url(&url(name)) {
                *name = state.item(item).id.0.to_string();
            }
        }
    }
    (changes, serde_json::from_value(tidy.into()).unwrap())
}

/// What the folder is to hold, with each link titled as `check` writes it.
fn contents(draft: &Draft, parent: EntryId, state: &State) -> Vec<Node> {
    let node = |entry| {
        let title = draft.title(entry);
        let Some(url) = draft.url(entry) else {
            return folder(&title, contents(draft, entry, state));
        };
        let mut word = url.replace("https://", "").replace(".example/", "");
        if word != *title {
            word += &format!("={title}");
        }
        for tag in state.item(state.find_url(url).unwrap()).tags().iter() {
            word += &format!("+{tag}");
        }
        Node::from(Link { title: word.into(), ..Link::default() })
    };
    draft.children(parent).into_iter().map(node).collect()
}

#[test]
fn links_are_filed() {
    check("a b Work[w]", json!({"ids": ["b", "a"], "toFolder": "work"}), "Work[w b a]");
    check("a b", json!({"ids": ["a"], "toFolder": "New/Sub"}), "b New[Sub[a]]");
    let from_work = json!({"ids": ["a"], "fromFolder": "Work", "toFolder": "Job"});
    check("Work[Old[a b]] a#2", from_work, "Work[Old[b]] a Job[Old[a]]");
}

#[test]
fn a_toolbar_copy_stays_if_another_can_move() {
    check("a | a#2", json!({"ids": ["a"], "toFolder": "Work"}), "a | Work[a]");
    check("a b |", json!({"ids": ["a"], "toFolder": "Work"}), "b | Work[a]");
}

#[test]
fn words_take_no_link_twice() {
    let changes = json!([{"ids": ["a"], "toFolder": "X"}, {"words": "soup", "toFolder": "Y"}]);
    check("a=soup b=soup c", changes, "c X[a=soup] Y[b=soup]");
}

#[test]
fn a_folder_is_renamed_moved_or_merged() {
    let to_job = || json!({"fromFolder": "Work", "toFolder": "Job"});
    check("Work[a] b", json!({"fromFolder": "Work", "renameTo": "Job"}), "Job[a] b");
    check("Work[a] b", to_job(), "Job[a] b");
    check("Work[x Sub[y]] Job[Sub#2[z]]", to_job(), "Job[Sub[z y] x]");
    let placed = json!({"fromFolder": "Work", "toFolder": "Job", "position": "first"});
    check("Work[a] Job[b]", placed, "Job[Work[a] b]");
}

#[test]
fn a_change_sees_the_earlier_ones() {
    let changes = json!([
        {"fromFolder": "Work", "renameTo": "Job"},
        {"fromFolder": "Job", "sortBy": "title", "addTags": ["x"]},
    ]);
    check("Work[b a] c", changes, "Job[a+x b+x] c");
}

#[test]
fn links_are_placed_and_sorted() {
    check("a b c", json!({"ids": ["c", "b"], "position": "first"}), "c b a");
    check("a Work[b c]", json!({"ids": ["a"], "after": "b"}), "Work[b a c]");
    check("z y | b a W[d c]", json!({"sortBy": "title"}), "z y | W[c d] a b");
    let sort = |deep| json!({"fromFolder": "W", "sortBy": "title", "subfolders": deep});
    check("W[b a S[d c]]", sort(false), "W[S[d c] a b]");
    check("W[b a S[d c]]", sort(true), "W[S[c d] a b]");
}

#[test]
fn titles_and_addresses_are_rewritten() {
    check("a b", json!({"ids": ["a"], "title": "New"}), "a=New b");
    check("a=Old-Site b=-Site", json!({"findInTitle": "-Site"}), "a=Old b=-Site");
    check("a | b", json!({"clearTitle": true}), "a= | b");
    check("a", json!({"ids": ["a"], "url": "https://b.example/"}), "b=a");
    let new_host = json!({"findInUrl": "clay.example", "replaceWith": "kiln.example"});
    check("clay myclay", new_host, "kiln=clay myclay");
}

#[test]
fn tags_are_removed_before_they_are_added() {
    let changes = json!([
        {"ids": ["a"], "addTags": ["#rust", "old"]},
        {"ids": ["a"], "addTags": ["Rust"], "removeTags": ["rust", "old"]},
    ]);
    check("a b", changes, "a+Rust b");
}

#[test]
fn the_last_copy_is_never_removed() {
    check("a b Work[a#2 c]", json!({"fromFolder": "Work", "remove": true}), "a b Work[c]");
}

#[test]
fn a_protected_folder_is_left_alone() {
    let changes = json!([
        {"fromFolder": "Work", "protect": true},
        {"ids": ["a", "b"], "toFolder": "Job", "protect": false},
    ]);
    check("Work[a] b", changes, "Work[a] Job[b]");
}

#[test]
fn tidying() {
    check("a a#2 Work[a#3]", json!("repeats"), "a Work[a]");
    check("a b Work[a#2]", json!("copies"), "b Work[a]");
    check("A[x] B[y] A#2[z]", json!("twin-folders"), "A[x z] B[y]");
    check("A[B[]] ---[] c", json!("empty-folders"), "---[] c");
    check("A[x y z] B[x#2 y#2]", json!(["empty-folders", "mirrored-folders"]), "A[x y z]");
}

#[test]
fn mistakes_are_refused() {
    for (change, refusal) in [
        (json!({"ids": ["a"]}), "has nothing to do"),
        (json!({"toFolder": "X"}), "selects no links"),
        (json!({"fromFolder": "Work", "toFolder": "Work/X"}), "moves a folder into itself"),
        (json!({"fromFolder": "Work", "title": "X"}), "gives a title, which is for one link"),
        (json!({"fromFolder": "Work", "renameTo": "Job"}), "gives the folder the name of another"),
        (json!({"fromFolder": "None", "renameTo": "X"}), "has a fromFolder that names no folder"),
        (json!({"ids": ["a"], "after": "None"}), "has a value for after that names no other"),
        (json!({"ids": ["a"], "remove": true, "toFolder": "X"}), "both removes copies and moves"),
        (json!({"ids": ["a"], "sortBy": "title"}), "has both sortBy and ids"),
        (json!({"protect": true, "bringBack": true, "note": "x"}), "has both protect and tags"),
        (json!({"ids": ["a"], "protect": false}), "has both protect and ids"),
        (json!({"replaceWith": "x"}), "has replaceWith, which needs findInUrl or findInTitle"),
    ] {
        check("Work[a b] Job[c]", change, &format!("refused: {refusal}"));
    }
}
