//! Everyday questions: what did I read, do I have this page, what do I use, and what was I into?

use serde_json::{Value, json};

use super::tree::Story;
use crate::world::browser::{OTHER, url};
use crate::world::page::list;
use crate::world::{CHROME, NOW_MS, column};

const DAY_MS: i64 = 86_400_000;

/// Each page has a URL, a title, and how many days ago each of its visits was.
fn visit(story: &Story, pages: &[(&str, &str, &[i64])]) {
    let history = rusqlite::Connection::open(story.world.path(CHROME).join("History")).unwrap();
    let schema = "CREATE TABLE urls (id INTEGER PRIMARY KEY, url, title, visit_count, last_visit_time, hidden);
        CREATE TABLE visits (url, visit_time);";
    history.execute_batch(schema).unwrap();
    let time = |days_ago: &i64| (NOW_MS - days_ago * DAY_MS + 11_644_473_600_000) * 1000;
    for ((address, title, days), id) in pages.iter().zip(1_i64..) {
        let row = (
            id,
            address,
            title,
            days.len() as i64,
            days.iter().map(time).max(),
            title.starts_with("hidden"),
        );
        history.execute("INSERT INTO urls VALUES (?, ?, ?, ?, ?, ?)", row).unwrap();
        for day in *days {
            history.execute("INSERT INTO visits VALUES (?, ?)", (id, time(day))).unwrap();
        }
    }
}

fn titles(story: &mut Story, arguments: Value) -> Vec<Value> {
    column(&story.client.call("search_bookmarks", arguments)["results"], "title")
}

fn with_history() -> Story {
    let story = Story::with("kiln");
    let pages: [(_, _, &[i64]); 5] = [
        (&*url("kiln"), "Firing a kiln", &[40]),
        ("https://b.example/glaze", "Kiln glazes", &[6, 0]),
        ("https://b.example/glaze?utm_source=mail", "Kiln glazes", &[7]),
        ("https://c.example/?token=a1b2c3d4e5f6a7b8c9d0e1f2", "Crème brûlée", &[1]),
        ("https://d.example/", "hidden kiln frame", &[1]),
    ];
    visit(&story, &pages);
    story
}

#[test]
fn history_is_searched_like_bookmarks_and_says_what_is_bookmarked() {
    let mut story = with_history();
    let found = story.client.call("search_bookmarks", json!({"query": "kiln", "in": "history"}));
    let mut results: Vec<_> = list(&found["results"])
        .iter()
        .map(|it| json!([it["title"], it["visitCount"], it["bookmarked"], it["lastVisit"]]))
        .collect();
    results.sort_by_key(Value::to_string);
    let expected = json!([
        ["Firing a kiln", 1, true, "2026-11-18T09:00:00.000Z"],
        ["Kiln glazes", 3, false, "2026-12-28T09:00:00.000Z"]
    ]);
    assert_eq!(json!(results), expected);

    let vague = story.client.call(
        "search_bookmarks",
        json!({"query": "that article about creme brulee", "in": "history"}),
    );
    assert_eq!(vague["closest"][0]["url"], "https://c.example/?token=***");
    assert_eq!(titles(&mut story, json!({"query": "a1b2c3d4", "in": "history"})), [""; 0]);
}

#[test]
fn a_period_finds_a_page_that_was_visited_then_and_again_since() {
    let mut story = with_history();
    let last_week =
        json!({"in": "history", "visitedSince": "2026-12-22", "visitedUntil": "2026-12-22"});
    assert_eq!(titles(&mut story, last_week), ["Kiln glazes"]);
    assert_eq!(
        titles(&mut story, json!({"in": "history", "visitedSince": "2026-12"})),
        ["Kiln glazes", "Crème brûlée"]
    );
    assert_eq!(
        titles(&mut story, json!({"in": "history", "query": "kiln", "visitedUntil": "2026-11"})),
        ["Firing a kiln"]
    );
}

#[test]
fn a_history_search_that_cannot_be_made_is_refused_with_the_reason() {
    let mut story = with_history();
    let cases = [
        (json!({"query": "a", "visitedSince": "2026"}), "need in: history"),
        (json!({"in": "history"}), "give a query"),
        (json!({"in": "history", "visitedSince": "last week"}), "takes a date"),
        (json!({"in": "history", "visitedSince": "2026", "visitedUntil": "2025"}), "lies before"),
        (
            json!({"in": "history", "query": "a", "where": {"site": "a.example"}}),
            "are for bookmarks",
        ),
        (json!({}), "give a query, a where"),
    ];
    for (arguments, cause) in cases {
        story.client.refuses("search_bookmarks", arguments, cause);
    }
    story.world.set("BOOKMARKS_LIFECYCLE_HISTORY", false);
    story.world.start().refuses(
        "search_bookmarks",
        json!({"query": "kiln", "in": "history"}),
        "BOOKMARKS_LIFECYCLE_HISTORY",
    );
}

#[test]
fn a_pasted_url_finds_that_page_first_whatever_its_tracking() {
    let mut story = Story::with("x");
    story.chrome.make(OTHER, "below", "https://a.example/post/comments");
    story.chrome.make(OTHER, "the page", "http://www.a.example/post/");
    story.chrome.save();
    story.intake();
    for (query, expected) in [("https://a.example/post?utm_source=x", 1), ("a.example/post", 2)] {
        let found = story.client.call("search_bookmarks", json!({"query": query}));
        assert_eq!(column(&found["results"], "title"), ["the page", "below"][..expected]);
        assert_eq!(column(&found["results"], "samePage"), [json!(true), Value::Null][..expected]);
    }
    let other =
        story.client.call("search_bookmarks", json!({"query": "https://a.example/post/comm"}));
    assert!(other["message"].to_string().contains("That exact page is not bookmarked"), "{other}");
    assert_eq!(
        titles(&mut story, json!({"where": {"urls": ["a.example/post?utm_source=x"]}})),
        ["the page"]
    );
    story.chrome.delete("the page");
    assert_eq!(titles(&mut story, json!({"where": {"urls": ["a.example/post"]}})), [""; 0]);
    story.client.refuses(
        "sweep",
        json!({"where": {"urls": [], "site": "a.example"}, "action": "drop"}),
        "is empty",
    );
}

/// Links that were added on the first of July in the given years.
fn over_the_years(links: &[(&str, &str, i64)]) -> Story {
    let mut story = Story::with("");
    for ((title, site, year), number) in links.iter().zip(0..) {
        let tag = story.chrome.make(OTHER, title, &format!("https://{site}.example/{number}"));
        story.chrome.nodes[tag].added = Some(((year - 1970) * 1461 / 4 + 181) * DAY_MS + number);
    }
    story.chrome.save();
    story.intake();
    story
}

#[test]
fn where_selects_by_tags_verdicts_sites_and_year_and_needs_no_query() {
    let mut story = over_the_years(&[("one", "a", 2018), ("two", "b", 2019), ("three", "c", 2019)]);
    story.client.organize(json!({"where": {"words": "one"}, "changes": [{"addTags": ["x"]}]}));
    story.client.sweep(json!({"words": "two"}), "keep");
    let cases = [
        (json!({"untagged": true}), json!(["three", "two"])),
        (json!({"untagged": false}), json!(["one"])),
        (json!({"undecided": true}), json!(["three", "one"])),
        (json!({"sites": ["a.example", "b.example"]}), json!(["two", "one"])),
        (json!({"addedIn": "2019", "undecided": true}), json!(["three"])),
        (
            json!({"addedIn": 2018, "untagged": false, "undecided": false, "duplicates": false, "sourceGone": false}),
            json!(["one"]),
        ),
    ];
    for (conditions, expected) in cases {
        assert_eq!(
            json!(titles(&mut story, json!({"where": conditions}))),
            expected,
            "{conditions}"
        );
    }
}

#[test]
fn years_cover_decided_links_too() {
    let mut story = over_the_years(&[
        ("Kiln one", "a", 2019),
        ("Kiln two", "b", 2019),
        ("Kiln six", "b", 2019),
        ("Tax", "c", 2021),
    ]);
    story.client.sweep(json!({"words": "two"}), "drop");
    story.apply();
    story.intake();
    let years = story.client.call("browse", json!({"view": "years"}))["years"].take();
    assert_eq!(column(&years, "year"), [2021, 2019]);
    let sites = json!([{"site": "b.example", "count": 2}, {"site": "a.example", "count": 1}]);
    assert_eq!(
        years[1],
        json!({"year": 2019, "links": 3, "topics": [{"topic": "Kiln", "count": 3}], "sites": sites})
    );
}

#[test]
fn browse_orders_by_visits_and_shows_them_with_the_tags() {
    let mut story = Story::with("rare never daily");
    visit(&story, &[(&url("rare"), "", &[3]), (&url("daily"), "", &[1, 2, 3])]);
    story.client.organize(json!({"where": {"words": "daily"}, "changes": [{"addTags": ["news"]}]}));
    let links = story.client.call("browse", json!({"order": "visits", "detail": "full"}))["groups"]
        [0]["links"]
        .take();
    assert_eq!(column(&links, "title"), ["daily", "rare", "never"]);
    assert_eq!(
        json!([links[0]["tags"], links[0]["visitCount"], links[0]["lastUsedAt"]]),
        json!([["news"], 3, "2026-12-27T09:00:00.000Z"])
    );
}

#[test]
fn the_links_that_a_limit_holds_back_come_round_again() {
    let mut story = Story::with("a b c d e");
    let first = story.client.call("today", json!({"limit": 2}));
    assert_eq!(
        (column(&first["items"], "title"), &first["count"]),
        (vec![json!("a"), json!("b")], &json!(5))
    );
    story.move_clock_to("2026-12-30T09:00:00Z");
    assert_eq!(column(&story.client.call("today", json!({}))["items"], "title"), ["c", "d", "e"]);
}

#[test]
fn add_note_keeps_the_old_note_and_every_tool_that_replaces_one_shows_it() {
    let mut story = Story::with("a");
    let ids = story.ids("a");
    story
        .client
        .call("decide", json!({"ids": ids, "action": "watch", "redecide": true, "note": "first"}));
    let add = json!({"changes": [{"ids": ids, "addNote": "second"}]});
    assert!(story.client.call("organize", add.clone())["replacedNote"].is_null());
    story.client.organize(add.clone());
    assert_eq!(story.client.call("organize", add)["count"], 0);
    let both = "first\nsecond";
    assert_eq!(story.listed("watching")[0]["note"], both);

    let set = story.client.call("organize", json!({"changes": [{"ids": ids, "note": "third"}]}));
    let sweep = story
        .client
        .call("sweep", json!({"where": {"ids": ids}, "action": "keep", "note": "third"}));
    assert_eq!([&set["replacedNote"][0]["note"], &sweep["replacedNote"][0]["note"]], [both; 2]);
    let saved =
        story.client.call("save_links", json!({"links": [{"url": url("a"), "note": "third"}]}));
    assert_eq!(saved["results"][0]["replacedNote"], both);
    let decided =
        story.client.call("decide", json!({"ids": ids, "action": "keep", "note": "fourth"}));
    assert_eq!(decided["results"][0]["replacedNote"], "third");
}

#[test]
fn the_id_of_a_search_result_is_refused_with_a_pointer_to_its_item_id() {
    let mut story = Story::with("kiln");
    let id =
        story.client.call("search_bookmarks", json!({"query": "kiln"}))["results"][0]["id"].take();
    let calls = [
        ("decide", json!({"ids": [id], "action": "keep"})),
        ("sweep", json!({"where": {"ids": [id]}, "action": "keep"})),
        ("organize", json!({"changes": [{"ids": [id], "toFolder": "New"}]})),
    ];
    for (tool, arguments) in calls {
        assert!(
            story.client.call(tool, arguments)["nextStep"]["why"]
                .to_string()
                .contains("pass its itemId"),
            "{tool}"
        );
    }
}
