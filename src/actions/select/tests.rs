use serde_json::{Value, json};

use super::evidence::Evidence;
use super::selection::Selection;
use super::view::View;
use crate::actions::sweep::{Sweep, SweepSkips};
use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::decide::Action;
use crate::collection::lifecycle::scenario::*;
use crate::model::{Folder, Link, Node, Role, Timestamp, Use};

fn toolbar(children: impl Into<Vec<Node>>) -> Node {
    Folder { role: Some(Role::Toolbar), ..Folder::named("Bar", children.into()) }.into()
}

fn at(url: &str, title: &str, added: Option<&str>) -> Node {
    let added_at = added.map(|day| Timestamp::start_of(day.parse().unwrap()));
    Node::from(Link { url: url.into(), title: title.into(), added_at, ..Link::default() })
}

fn dropping(conditions: Value) -> Result<(String, SweepSkips), super::conditions::WhereError> {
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
    let catalog = Catalog::new(&story.state, &[scan("chrome", roots)]);
    let mut evidence = Evidence::default();
    evidence.add_use(
        &Default::default(),
        &"https://nota.example/".into(),
        Use { visits: 4, last: Some(story.at) },
    );
    let conditions = conditions.to_string().replace("BAR", &story.item("bar").id.0);
    let plan = Sweep::new(
        &View { state: &story.state, catalog: &catalog, evidence: &evidence },
        &Selection::new(serde_json::from_str(&conditions).unwrap(), crate::model::Zone::UTC)?,
        Action::Drop,
        false,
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
        SweepSkips { also_elsewhere: 1, ..SweepSkips::default() }
    );
    assert_eq!(
        dropping(json!({"layer": "inbox"})).unwrap().1,
        SweepSkips { on_toolbar: 1, ..SweepSkips::default() }
    );
}

#[test]
fn a_where_that_says_nothing_is_refused() {
    for conditions in [
        json!({}),
        json!({"duplicates": false}),
        json!({"duplicates": false, "sourceGone": false, "onToolbar": false}),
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
    let selection = Selection::new(
        serde_json::from_value(json!({"duplicates": true})).unwrap(),
        crate::model::Zone::UTC,
    )
    .unwrap();
    let catalog = Catalog::new(&story.state, &[]);
    let view = View { state: &story.state, catalog: &catalog, evidence: &Evidence::default() };
    assert!(Sweep::new(&view, &selection, Action::Drop, false).items.is_empty());
}

#[test]
fn a_where_is_written_without_the_conditions_that_are_not_set() {
    let text = r#"{"folder":"Work","minVisits":3,"onToolbar":false}"#;
    let conditions: super::conditions::Where = serde_json::from_str(text).unwrap();
    assert_eq!(serde_json::to_string(&conditions).unwrap(), text);
}
