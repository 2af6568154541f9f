use foldhash::HashMap;

use super::decide::{Action, Call, decide};
use super::event_undo::{Filter, UndoTarget};
use super::intake::Report;
use super::queue::decided_today;
use super::scenario::*;
use super::*;
use crate::model::random::Random;
use crate::model::{DAY_MS, Failure, HOUR_MS, Link, Node, Reason, Scan};

fn objection(applied: decide::Applied) -> Option<RefusalReason> {
    applied.outcomes[0].err().map(|refusal| refusal.why)
}

#[test]
fn an_item_lapses_strictly_after_its_time_and_is_stamped_at_the_deadline() {
    let mut story = Scenario::with_pending("a");
    let deadline = story.at.plus(DAY_MS);
    assert!(story.wait(DAY_MS).is_empty());
    assert_eq!(story.wait(1).len(), 1);
    assert_eq!(
        (story.item("a").entered_at, story.item("a").lapsed_by()),
        (deadline, Some(LapsedBy::Expiry))
    );
}

#[test]
fn the_drip_takes_the_undated_then_the_oldest_with_ties_by_folder() {
    let mut story = Scenario::with([
        dated("new", 9),
        folder("B", [dated("b", 5)]),
        folder("A", [dated("a", 5)]),
        link("undated"),
    ]);
    assert_eq!(story.drip(), ["undated", "a", "b"]);
}

#[test]
fn the_drip_goes_by_calendar_day_and_never_catches_up() {
    let mut story = Scenario::with((0..20).map(|n| link(&format!("n{n}"))).collect::<Vec<_>>());
    for (wait, released) in [
        (0, 3),
        (14 * HOUR_MS, 0),
        (10 * HOUR_MS - 600_000, 3),
        (9 * DAY_MS, 3),
        (-HOUR_MS * 20, 0),
        (-2 * DAY_MS, 3),
    ] {
        story.wait(wait);
        assert_eq!(story.drip().len(), released, "after {wait} ms");
    }
}

#[test]
fn each_layer_allows_only_its_own_moves() {
    let mut story = Scenario::with([link("a")]);
    assert_eq!(objection(story.decide("a", Action::Keep, None)), Some(RefusalReason::NotDecidable));
    assert_eq!(objection(story.undo_event("a", 0, false)), Some(RefusalReason::NothingToUndo));
    story.drip();
    assert_eq!(objection(story.restore("a")), Some(RefusalReason::NotLapsed));
    story.decide("a", Action::Watch, None);
    assert_eq!(
        objection(story.decide("a", Action::Drop, None)),
        Some(RefusalReason::ActionNotAllowed)
    );
    assert_eq!(objection(story.undo_event("a", 1, false)), Some(RefusalReason::NotLatestEvent));
    assert_eq!(objection(story.decide("a", Action::Keep, None)), None);
}

#[test]
fn an_assistant_decides_only_with_auto_decide() {
    let mut story = Scenario::with_pending("a");
    let (ids, call) =
        ([story.item("a").id.0.to_string()], Call { claim: Some(Actor::Ai), ..story.call(None) });
    assert_eq!(
        objection(decide(&mut story.state, &call, &ids, Action::Drop)),
        Some(RefusalReason::AiNotAuthorized)
    );
    assert_eq!(
        objection(decide(
            &mut story.state,
            &Call { auto_decide: true, ..call },
            &ids,
            Action::Drop
        )),
        None
    );
}

#[test]
fn undo_brings_back_the_earlier_note_and_starts_a_fresh_clock() {
    let mut story = Scenario::with_pending("a");
    story.decide("a", Action::Watch, Some("wait for part two"));
    story.decide("a", Action::Keep, Some("it came"));
    story.wait(HOUR_MS);
    story.undo_event("a", 3, false);
    let item = story.item("a");
    assert_eq!(
        (item.layer, item.note.as_deref(), item.entered_at),
        (Layer::Watching, Some("wait for part two"), story.at)
    );
}

#[test]
fn a_timed_out_link_never_comes_back_as_a_dropped_one() {
    let mut story = Scenario::with_pending("a");
    story.wait(2 * DAY_MS);
    story.restore("a");
    story.undo_event("a", 3, false);
    assert_eq!(story.item("a").lapsed_by(), Some(LapsedBy::Expiry));
}

#[test]
fn batches_undo_in_reverse_order_and_a_filter_redoes_nothing() {
    let mut story = Scenario::with_pending("a");
    let batches =
        [Action::Watch, Action::Keep].map(|action| story.decide("a", action, None).batch.unwrap());
    for batch in batches.iter().rev() {
        assert_eq!(objection(story.undo(UndoTarget::Batch(batch.clone()), false)), None);
    }
    assert_eq!(story.layer("a"), Layer::Pending);

    story.decide("a", Action::Drop, None);
    let everything = || UndoTarget::Filter(Filter { since_ms: Some(0), ..Filter::default() });
    assert_eq!(story.undo(everything(), false).outcomes.len(), 1);
    assert_eq!(story.undo(everything(), false).outcomes.len(), 0);
}

#[test]
fn decided_today_counts_what_still_stands_whoever_claimed_it() {
    let mut story = Scenario::with([link("a"), link("b"), link("c")]);
    story.drip();
    for name in ["a", "b", "c"] {
        story.decide(name, Action::Drop, None);
    }
    assert_eq!(decided_today(&story.state, story.now()), 3);
    story.undo_event("a", 2, false);
    story.restore("b");
    assert_eq!(decided_today(&story.state, story.now()), 1);
    story.wait(DAY_MS);
    assert_eq!(decided_today(&story.state, story.now()), 0);
}

#[test]
fn a_link_deleted_in_the_browser_is_marked_and_not_dripped_until_it_returns() {
    let mut story = Scenario::with([link("a"), link("b")]);
    assert_eq!(story.intake(&[scan("chrome", [link("b")])]).source_gone_marked, 1);
    assert_eq!((story.drip(), story.item("a").sources.len()), (vec!["b".into()], 1));
    assert_eq!(story.intake(&[scan("firefox", [link("a")])]).reconciled, 1);
    assert_eq!(
        (story.item("a").source_gone, &*story.item("a").sources[0].source.0),
        (false, "firefox")
    );
}

#[test]
fn failed_unscanned_and_imported_sources_prove_no_absence() {
    let mut story = Scenario::with([link("a")]);
    story.intake(&[scan("file:x", [link("b")])]);
    let failed = Scan { outcome: Err(Failure::new(Reason::Corrupt, "")), ..scan("chrome", []) };
    assert_eq!(story.intake(&[failed, scan("file:x", []), scan("edge", [])]), Report::default());
}

#[test]
fn an_edit_is_followed_but_the_date_never_moves_later() {
    let mut story = Scenario::with([folder("Old", [dated("a", 5)])]);
    assert_eq!(story.intake(&[scan("chrome", [folder("New", [dated("a", 9)])])]).reconciled, 1);
    let item = story.item("a");
    assert_eq!((item.folder.as_deref(), item.added_at.unwrap().0), (Some("New"), 5 * DAY_MS));
    assert_eq!(&*item.id.0, crate::model::text::short_hash(url("a"), 16));
}

#[test]
fn a_date_cut_to_its_second_is_no_edit_but_an_earlier_one_is() {
    let saved_at = |ms| {
        [Node::from(Link {
            url: url("a").into(),
            added_at: Some(Timestamp(ms)),
            ..Link::default()
        })]
    };
    let mut story = Scenario::with(saved_at(5456));
    for (found, reconciled, kept) in [(5000, 0, 5456), (5001, 1, 5001), (4000, 1, 4000)] {
        assert_eq!(story.intake(&[scan("chrome", saved_at(found))]).reconciled, reconciled);
        assert_eq!(story.item("a").added_at, Some(Timestamp(kept)));
    }
}

#[test]
fn scanning_again_changes_nothing_in_any_order_of_sources() {
    for seed in 0..300 {
        let mut random = Random(seed);
        let mut story = Scenario::with(random_nodes(&mut random, 0));
        for _round in 0..3 {
            let mut scans =
                ["chrome", "file:x", "firefox"].map(|id| scan(id, random_nodes(&mut random, 0)));
            story.intake(&scans);
            story.state.commit();
            story.at = story.at.plus(1);
            scans.rotate_left(random.below(3));
            for again in scans.chunks(1).chain([&scans[..]]) {
                let report = story.intake(again);
                assert_eq!(
                    report,
                    Report { scanned: report.scanned, ..Report::default() },
                    "seed {seed}"
                );
                assert!(!story.state.has_changes(), "seed {seed}");
            }
        }
    }
}

#[test]
fn random_calls_lose_nothing_undo_exactly_and_respect_the_quota() {
    let mut undone = 0;
    for seed in 0..200 {
        let mut random = Random(seed);
        let mut story = Scenario::with(random_nodes(&mut random, 0));
        let mut before_event = HashMap::default();
        let mut dripped_on: HashMap<_, usize> = HashMap::default();
        let facts = |item: &Item| (item.layer, item.note.clone(), item.lapsed_by());
        for _ in 0..80 {
            let before = story.state.items().to_vec();
            let (cause, moves) = story.step(&mut random);
            assert_eq!(before.len(), story.state.items().len());
            for (old, new) in before.iter().zip(story.state.items()) {
                assert!(old.id == new.id && new.history.starts_with(&old.history), "seed {seed}");
            }
            for moved in &moves {
                let item = story.state.item(moved.item);
                before_event.insert((moved.item, moved.event), facts(&before[moved.item]));
                if let Some(target) = item.history[moved.event].undoes() {
                    assert_eq!(facts(item), before_event[&(moved.item, target)], "seed {seed}");
                    undone += 1;
                }
            }
            let today = dripped_on.entry(story.now().day_start).or_default();
            *today += if cause == MoveKind::Drip { moves.len() } else { 0 };
            assert!(*today <= POLICY.drip_per_day, "seed {seed}");
        }
    }
    assert!(undone > 1000, "only {undone} undos were tried");
}

#[test]
fn rolling_back_restores_everything() {
    let mut random = Random(7);
    let mut story = Scenario::with(random_nodes(&mut random, 0));
    story.state.commit();
    let before = (story.state.header.clone(), story.state.items().to_vec());
    story.intake(&[scan("chrome", [link("new")])]);
    (0..30).for_each(|_| drop(story.step(&mut random)));
    story.state.roll_back();
    assert_eq!((story.state.header.clone(), story.state.items().to_vec()), before);
    assert_eq!(
        (story.state.find_url(&url("new")), story.state.count(|s| s.layer != Layer::Inbox)),
        (None, 0)
    );
}
