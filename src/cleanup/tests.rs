use std::collections::HashMap;

use serde_json::{Value, json};

use super::evidence::Evidence;
use super::selection::Selection;
use super::sweep::{Skipped, plan};
use crate::lifecycle::decide::Action;
use crate::lifecycle::scenario::*;
use crate::model::random::Random;
use crate::model::{Bookmark, DAY_MS, Folder, Link, Node, Role, Timestamp, Tree, Use};
use crate::plan::prune::prune;
use crate::plan::verify::Expected;

/// What the test itself believes of a link, kept apart from the item's own history.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Dropped,
    TimedOut,
    Neither,
}

#[test]
fn a_link_leaves_the_clean_file_only_if_someone_dropped_it() {
    let mut removed = 0;
    for seed in 0..400 {
        let mut random = Random(seed);
        let mut roots = random_nodes(&mut random, 0);
        let mut story = Scenario::with(roots.clone());
        roots.push(link("saved-since"));
        let tree = Tree::of(roots);
        let mut verdicts = vec![Verdict::Neither; story.state.items().len()];
        let mut before_event = HashMap::new();
        for _ in 0..40 {
            let (cause, moves) = story.step(&mut random);
            for own in moves {
                before_event.insert((own.item, own.event), verdicts[own.item]);
                verdicts[own.item] = match cause {
                    Cause::Decision(Action::Drop) => Verdict::Dropped,
                    Cause::Expiry => Verdict::TimedOut,
                    Cause::Undo => {
                        before_event[&(
                            own.item,
                            story.state.item(own.item).history[own.event].undoes().unwrap(),
                        )]
                    }
                    _ => Verdict::Neither,
                };
            }
            for also_timed_out in [false, true] {
                let stays = |bookmark: &Bookmark| match story
                    .state
                    .find_url(&bookmark.link.url)
                    .map(|at| verdicts[at])
                {
                    Some(Verdict::Dropped) => false,
                    Some(Verdict::TimedOut) => !also_timed_out,
                    _ => true,
                };
                let expected: Vec<_> = tree.bookmarks().into_iter().filter(stays).collect();
                assert_eq!(
                    prune(&tree, &story.state, also_timed_out, story.at).bookmarks(),
                    expected,
                    "seed {seed}"
                );
                removed += tree.bookmarks().len() - expected.len();
            }
        }
    }
    assert!(removed > 10_000, "only {removed} removals were tried");
}

#[test]
fn only_folders_that_the_drop_empties_go_and_a_link_saved_again_stays() {
    let mut story = Scenario::with_pending("a");
    story.decide("a", Action::Drop, None);
    story.wait(DAY_MS);
    let saved_again =
        Node::Link(Link { url: url("a").into(), added_at: Some(story.at), ..Link::default() });
    let emptied = folder("Outer", [folder("Inner", [link("a"), Node::Separator])]);
    let kept = [toolbar([]), folder("Was empty", []), Node::Separator, saved_again];
    let tree = Tree::of([&[toolbar([link("a")]), emptied], &kept[1..]].concat());
    assert_eq!(prune(&tree, &story.state, false, story.at).roots, kept);
}

fn toolbar(children: impl Into<Vec<Node>>) -> Node {
    Folder { role: Some(Role::Toolbar), ..Folder::named("Bar", children.into()) }.into()
}

fn at(url: &str, title: &str, added: Option<&str>) -> Node {
    let added_at = added.map(|day| Timestamp::start_of(day.parse().unwrap()));
    Node::Link(Link { url: url.into(), title: title.into(), added_at, ..Link::default() })
}

fn dropping(conditions: Value) -> Result<(String, Skipped), super::selection::WhereError> {
    let roots = [
        toolbar([
            link("bar"),
            folder(
                "Dev",
                [at("https://docs.a.example/", "docs", Some("2019-06-30")), link("both")],
            ),
        ]),
        folder("Devices", [at("https://nota.example/", "used", Some("2018-01-01")), link("both")]),
        at("https://a.example/x", "best", Some("2020-01-01")),
        at("http://www.a.example/x/", "spare", None),
    ];
    let story = Scenario::with(roots.clone());
    let mut evidence = Evidence::from_bookmarks(&[scan("chrome", roots)], |_| true);
    evidence.add_use(&"https://nota.example/".into(), Use { visits: 4, last: Some(story.at) });
    let conditions = conditions.to_string().replace("BAR", &story.item("bar").id.0);
    let plan = plan(
        &story.state,
        &evidence,
        &Selection::new(serde_json::from_str(&conditions).unwrap())?,
        Action::Drop,
    );
    Ok((
        plan.items.iter().map(|at| &*story.state.item(*at).title).collect::<Vec<_>>().join(" "),
        plan.skipped,
    ))
}

#[test]
fn each_condition_selects_just_what_it_says() {
    for (conditions, titles) in [
        (json!({"folder": "dev"}), "docs"),
        (json!({"folder": "Bar"}), "bar docs"),
        (json!({"ids": ["BAR"]}), "bar"),
        (json!({"site": "WWW.a.example"}), "docs best spare"),
        (json!({"query": "DEVICES used"}), "used"),
        (json!({"addedBefore": "2019-06-30"}), "used"),
        (json!({"addedAfter": "2019"}), "best"),
        (json!({"addedAfter": "2019-05", "addedBefore": "2020"}), "docs"),
        (json!({"unusedSince": "2020"}), "docs"),
        (json!({"usedSince": "2026", "minVisits": 4}), "used"),
        (json!({"duplicates": true}), "spare"),
        (json!({"sourceGone": true}), ""),
        (json!({"source": "firefox"}), ""),
        (json!({"layer": "pending"}), ""),
    ] {
        assert_eq!(dropping(conditions.clone()).unwrap().0, titles, "{conditions}");
    }
}

#[test]
fn a_drop_counts_what_it_spares() {
    assert_eq!(
        dropping(json!({"folder": "Dev"})).unwrap().1,
        Skipped { also_elsewhere: 1, ..Skipped::default() }
    );
    assert_eq!(
        dropping(json!({"layer": "inbox"})).unwrap().1,
        Skipped { on_toolbar: 1, ..Skipped::default() }
    );
}

#[test]
fn a_where_that_says_nothing_is_refused() {
    for conditions in [
        json!({}),
        json!({"duplicates": false}),
        json!({"query": " "}),
        json!({"folder": "/"}),
        json!({"addedBefore": "2019-13"}),
        json!({"site": "a.example/x"}),
    ] {
        assert!(dropping(conditions.clone()).is_err(), "{conditions}");
    }
}

#[test]
fn the_last_live_copy_of_a_page_is_never_a_spare() {
    let mut story = Scenario::with([link("a"), at("http://a.example", "copy", Some("2020-01-01"))]);
    story.drip();
    story.decide("a", Action::Drop, None);
    let selection =
        Selection::new(serde_json::from_value(json!({"duplicates": true})).unwrap()).unwrap();
    assert!(plan(&story.state, &Evidence::default(), &selection, Action::Drop).items.is_empty());
}

#[test]
fn a_check_finds_the_missing_the_lingering_and_the_doubled() {
    let list = |names: &str| Tree::of(names.split(' ').map(link).collect()).bookmarks();
    let findings = Expected::new(&list("a b b c gone"), &list("a b b c"), Timestamp(0))
        .check(&list("b b c c gone new"));
    assert_eq!(
        [findings.missing, findings.still_present, findings.doubled],
        ["a", "gone", "c"].map(|name| vec![url(name).into()])
    );
}
