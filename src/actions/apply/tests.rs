use super::summary::Summary;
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
