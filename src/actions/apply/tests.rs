use super::summary::Summary;
use crate::actions::scenario::World;
use crate::collection::lifecycle::decide::Action;
use crate::collection::lifecycle::ledger::Ledger;
use crate::collection::lifecycle::scenario::*;
use crate::collection::tree::plan::plan;
use crate::collection::tree::{Draft, EntryId, SourceTree, Sparing, Wanted};
use crate::model::{Folder, Node, SourceId};

/// One source, and what is asked of it.
struct Asking {
    story: Scenario,
    roots: Vec<Node>,
}

fn named(wanted: &Wanted, title: &str) -> EntryId {
    *wanted.order.iter().find(|id| *wanted.entries[**id].content.title() == *title).unwrap()
}

impl Asking {
    fn of(roots: impl Into<Vec<Node>>) -> Asking {
        let roots = roots.into();
        Asking { story: Scenario::with(roots.clone()), roots }
    }

    fn wanted(&self) -> Wanted {
        let scan = scan("chrome", self.roots.clone());
        SourceTree::of(&self.story.state, &scan).unwrap().wanted
    }

    fn store(&mut self, ledger: Ledger) {
        self.story.state.set_ledger(&SourceId("chrome".into()), ledger);
    }

    fn edit(&mut self, change: impl FnOnce(&mut Draft, &dyn Fn(&str) -> EntryId)) {
        let wanted = self.wanted();
        let mut draft = Draft::new(&wanted);
        change(&mut draft, &|title| named(&wanted, title));
        let stamp = self.story.call(None).stamp(&self.story.state);
        self.store(draft.into_ledger(&stamp, &self.story.state).unwrap());
    }

    fn drop(&mut self, name: &str) {
        self.story.drip();
        self.story.decide(name, Action::Drop, None);
        let scan = scan("chrome", self.roots.clone());
        let tree = SourceTree::of(&self.story.state, &scan).unwrap();
        tree.record(&mut self.story.state);
    }

    fn plan(&self) -> Vec<String> {
        let wanted = self.wanted();
        let title = |entry: EntryId| wanted.entries[entry].content.title();
        plan(&wanted).iter().map(|it| format!("{} {}", it.kind.name(), title(it.entry))).collect()
    }
}

#[test]
fn what_is_as_it_was_seen_needs_no_change() {
    let asking = Asking::of([folder("Work", [link("a"), folder("Empty", [])])]);
    assert_eq!(asking.plan(), [""; 0]);
}

#[test]
fn renaming_or_moving_a_folder_is_one_change_whatever_it_holds() {
    let work = folder("Work", [link("a"), folder("Specs", [link("b")])]);
    let mut asking = Asking::of([work, folder("Old", [link("c")])]);
    asking.edit(|draft, id| draft.retitle(id("Work"), "Job".into()));
    assert_eq!(asking.plan(), ["retitle Job"]);
    asking.edit(|draft, id| draft.move_to(id("Job"), id("Old")));
    assert_eq!(asking.plan(), ["retitle Job", "move Job"]);
}

#[test]
fn a_folder_arrives_before_its_contents_and_what_they_leave_empty_goes_last() {
    let mut asking = Asking::of([folder("Old", [link("a"), link("b")])]);
    asking.edit(|draft, id| {
        let new = draft.add_folder(EntryId::TOP, Folder::named("New", Vec::new()));
        draft.move_to(id("b"), new);
        draft.move_to(id("a"), new);
    });
    assert_eq!(asking.plan(), ["add New", "move b", "move a", "drop Old"]);
}

#[test]
fn what_the_source_already_shows_is_not_asked_again() {
    let mut asking = Asking::of([folder("P", [link("a"), link("b")]), folder("Q", [link("c")])]);
    asking.edit(|draft, id| ["a", "b"].iter().for_each(|name| draft.move_to(id(name), id("Q"))));
    asking.roots = vec![folder("P", [link("b")]), folder("Q", [link("c"), link("a")])];
    assert_eq!(asking.plan(), ["move b", "drop P"]);
}

#[test]
fn a_copy_that_was_saved_after_the_drop_is_spared() {
    let mut asking = Asking::of([folder("P", [dated("a", 1), link("b")])]);
    asking.drop("a");
    asking.roots.push(dated("a", 30_000));
    assert_eq!(asking.plan(), ["drop a"]);
    let wanted = asking.wanted();
    let [(entry, why)] = Summary::of(&asking.story.state, &wanted).spared[..] else {
        panic!("one is spared")
    };
    assert_eq!((wanted.folder_of(entry), why), (None, Sparing::NotCovered));
}

/// Runs the script, and checks Chrome's wanted tree and the counts that the last export gave.
#[track_caller]
fn check(browsers: &str, script: &str, wanted: &str, counts: &str) {
    let world = World::after(browsers, script);
    let exported = world.exported.as_ref().unwrap();
    let mut all = vec![
        ("protected", exported.merged.protected),
        ("declined", exported.merged.left_by_you),
        ("timed out", exported.merged.timed_out),
    ];
    if let Some(timed_out) = &exported.timed_out {
        all.push(("on the toolbar", timed_out.on_toolbar));
        all.push(("never listed", timed_out.never_listed));
        all.push(("protected", timed_out.protected));
    }
    all.extend(exported.waiting_batches.iter().map(|batch| (batch.kind.name(), batch.count)));
    all.retain(|(_, count)| *count > 0);
    let said: Vec<_> = all.iter().map(|(name, count)| format!("{count} {name}")).collect();
    assert_eq!((&*world.wanted(), &*said.join(", ")), (wanted, counts), "{script}");
}

#[test]
fn a_merge_adds_what_the_target_lacks_in_the_same_folders() {
    let merge = "export merge";
    check("Bar[a] Other[] | Bar[a b]", merge, "Bar[a b] Other[]", "1 merge");
    check("Other[Work[a]] | Other[Work[b] New[c]]", merge, "Other[Work[a b] New[c]]", "2 merge");
    check("Other[Work[a]] | Other[Home[a]]", merge, "Other[Work[a]]", "");
    check("Other[a] | Other[P[b] Q[b#2]]", merge, "Other[a P[b] Q[b]]", "2 merge");
    check("Other[a] | Other[b P[b#2]]", merge, "Other[a P[b]]", "1 merge");
    check("Other[a] | Other[P[b]]", "export merge into Fox", "Other[a Fox[P[b]]]", "1 merge");
}

#[test]
fn a_merge_respects_what_the_person_decided() {
    let start = "Other[P[a]] | Other[P[b] c]";
    check(start, "drop b; export merge", "Other[P[a] c]", "1 merge");
    check(start, "protect P; export merge", "Other[P[a] c]", "1 protected, 1 merge");
    let deleted = "export merge; chrome: Other[P[a b] c]; chrome: Other[P[a b]]; export merge";
    check(start, deleted, "Other[P[a b]]", "1 declined");
}

#[test]
fn a_second_merge_replaces_one_that_was_not_applied() {
    let start = "Other[a] | Other[b c]";
    check(start, "export merge; export merge", "Other[a b c]", "2 merge");
    check(start, "export merge; firefox: Other[c d]; export merge", "Other[a c d]", "2 merge");
    check(start, "export merge; export merge into Fox", "Other[a Fox[b c]]", "2 merge");
}

#[test]
fn a_merge_waits_until_it_is_applied_or_undone() {
    let start = "Other[a] | Other[b]";
    check(start, "export merge; export", "Other[a b]", "1 merge");
    check(start, "export merge; chrome: Other[a b]; export", "Other[a b]", "");
    check(start, "export merge; undo 1; export", "Other[a]", "");
    // Redoing the first merge would add `b` twice, so that is refused.
    check(start, "export merge; undo 1; export merge; undo 2; export", "Other[a b]", "1 merge");
}

#[test]
fn timed_out_links_leave_only_when_asked_for() {
    let start = "Other[a b]";
    check(start, "time out; export", start, "");
    check(start, "keep a; time out; export alsoTimedOut", "Other[a]", "1 alsoTimedOut");
    check(start, "time out; export alsoTimedOut; undo 1; export", start, "");
    check(start, "time out; export alsoTimedOut; restore a; export", "Other[a]", "1 alsoTimedOut");
}

#[test]
fn some_timed_out_links_stay_even_then() {
    let ask = "export alsoTimedOut";
    check("Bar[a P[b]]", &format!("time out; {ask}"), "Bar[a]", "1 on the toolbar, 1 alsoTimedOut");
    check("Other[a]", &format!("time out unseen; {ask}"), "Other[a]", "1 never listed");
    check("Other[P[a]]", &format!("time out; protect P; {ask}"), "Other[P[a]]", "1 protected");
    let filed = format!("keep b; time out; quietly: Other[P[b a]]; {ask}");
    check("Other[a P[b]]", &filed, "Other[P[b a]]", "");
}

#[test]
fn a_merge_with_also_timed_out_adds_no_link_that_has_timed_out() {
    let script = "keep a c; time out; export alsoTimedOut merge";
    check("Other[a] | Other[b c]", script, "Other[a c]", "1 timed out, 1 merge");
}
