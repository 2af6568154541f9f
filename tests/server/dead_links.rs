//! Dead and moved links, from reports that lychee really wrote and from ones in their form.

use std::fs;

use serde_json::{Value, json};

use super::tree::Story;
use crate::world::browser::{Browser, OTHER, url};
use crate::world::{CHROME, NOW_MS, World, column, profile, sample};

const PATHS: &str = "200 301 302 308 403 404 410 429 500 999 to-home to-404 chain loop hang";

/// With the links of the sample reports, each titled by its path.
fn sampled() -> Story {
    let mut story = Story::with("");
    let served = PATHS.split(' ').map(|path| (path, format!("http://127.0.0.1:8471/{path}")));
    let others = [
        ("closed", "http://127.0.0.1:8472/closed"),
        ("nameless", "http://NO-such-name.scratch.internal"),
        ("tls", "https://127.0.0.1:8471/tls"),
    ];
    for (title, url) in served.chain(others.map(|(title, url)| (title, url.to_owned()))) {
        story.chrome.make(OTHER, title, &url);
    }
    story.chrome.save();
    story.intake();
    story
}

fn titles(story: &mut Story, finding: &str) -> String {
    let listed =
        story.client.call("browse", json!({"where": {"checked": finding}, "detail": "full"}));
    let links = listed["groups"][0]["links"].as_array().into_iter().flatten();
    links.map(|link| link["title"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

fn failed(url: &str, code: Option<u16>) -> Value {
    json!({"url": url, "status": {"text": "", "code": code, "details": "Connection failed."}})
}

fn moved(from: &str, to: &str) -> Value {
    let redirects = json!({"origin": from, "redirects": [{"url": to, "code": 301}]});
    json!({"url": from, "status": {"text": "200 OK", "code": 200}, "redirects": redirects})
}

fn report(world: &World, successes: &[Value], errors: &[Value]) -> Value {
    let report = json!({"successful": successes.len(), "redirects": 0, "success_map": {"l": successes}, "error_map": {"l": errors}});
    json!({"report": world.write("report.json", report.to_string())})
}

#[test]
fn a_finding_that_was_stored_under_a_clock_that_ran_ahead_gives_way_to_a_new_one() {
    let mut story = Story::with("a");
    story.move_clock_to("2027-12-28T09:00:00Z");
    story.client.call("check_links", report(&story.world, &[], &[failed(&url("a"), Some(404))]));
    assert_eq!(titles(&mut story, "dead"), "a");
    story.move_clock_to("2026-12-29T09:00:00Z");
    let fine = json!({"url": url("a"), "status": {"text": "200 OK", "code": 200}});
    story.client.call("check_links", report(&story.world, &[fine], &[]));
    assert_eq!(titles(&mut story, "ok"), "a");
}

#[test]
fn real_reports_of_lychee_give_their_findings() {
    let mut story = sampled();
    let state = story.world.state();
    let read =
        story.client.call("check_links", json!({"report": sample("lychee/0.24.2-plain.json")}));
    assert_eq!(
        read["counts"],
        json!({"ok": 0, "moved": 0, "dead": 3, "unreachable": 2, "unsure": 7})
    );
    assert!(read["warnings"].to_string().contains("--verbose"));

    let verbose = json!({"report": sample("lychee/0.24.2-verbose.json")});
    assert!(story.client.call("check_links", verbose)["warnings"].is_null());
    // `/301` and `/308` lead to `/200` for good, but that address has nothing of theirs.
    for (finding, links) in [
        ("ok", "200"),
        ("moved", ""),
        ("dead", "404 410 to-404"),
        ("unreachable", "closed nameless"),
        ("unsure", "301 302 308 403 429 500 999 to-home chain loop hang tls"),
    ] {
        assert_eq!(titles(&mut story, finding), links);
    }
    assert_eq!(story.world.state(), state);
}

#[test]
fn a_report_of_an_older_lychee_is_refused() {
    let mut story = sampled();
    for kind in ["plain", "verbose"] {
        let older = json!({"report": sample(&format!("lychee/0.23.0-{kind}.json"))});
        story.client.refuses("check_links", older, "install lychee 0.24");
    }
}

#[test]
fn a_404_that_a_stranger_gets_or_that_comes_from_memory_is_unsure() {
    let urls = [
        "https://github.com/me/private",
        "https://www.notion.so/Plans",
        "https://www.youtube.com/embed/videoseries?list=1",
        "https://git.a.example/me/private",
    ];
    let mut story = Story::with("repeated remembered");
    urls.iter().for_each(|url| _ = story.chrome.make(OTHER, "hidden", url));
    story.chrome.save();
    story.intake();
    let cached =
        |name| json!({"url": url(name), "status": {"text": "Error (cached)", "code": 404}});
    let mut errors = urls.map(|url| failed(url, Some(404))).to_vec();
    errors.extend([failed(&url("repeated"), Some(404)), cached("repeated"), cached("remembered")]);
    let read = story.client.call("check_links", report(&story.world, &[], &errors));
    assert_eq!((&read["counts"]["unsure"], &*titles(&mut story, "dead")), (&json!(5), "repeated"));
}

#[test]
fn two_products_that_lead_to_their_category_have_not_moved() {
    let mut story = Story::with("");
    for (title, name) in [("Red Gas Kilns", "p1"), ("Blue Gas Kilns", "p2")] {
        story.chrome.make(OTHER, title, &url(name));
    }
    story.chrome.save();
    story.intake();
    let both = ["p1", "p2"].map(|name| moved(&url(name), &url("gas-kilns")));
    let read = story.client.call("check_links", report(&story.world, &both, &[]));
    assert_eq!(read["counts"]["unsure"], 2);
}

#[test]
fn a_page_is_listed_once_whatever_its_fragments() {
    let mut story = Story::with("a#one b a#two");
    let listed = story.client.call("check_links", json!({}));
    assert_eq!((&listed["count"], &listed["pages"]), (&json!(3), &json!(2)));
    let list = fs::read_to_string(listed["path"].as_str().unwrap()).unwrap();
    assert_eq!(list.matches("example/a\"").count(), 1);
}

#[test]
fn dead_links_go_and_moved_ones_are_repaired_and_both_can_be_undone() {
    let mut story = Story::with("W[gone old#part fine] a1 a2 a3 a4 a5");
    let start = story.chrome.listing();
    let hint = |story: &mut Story| story.client.text("overview", json!({})).contains("check_links");
    assert_eq!([hint(&mut story), hint(&mut story)], [true, false]);
    let successes = [moved(&url("old#part"), "https://b.example/new/old")];
    let errors = [failed(&url("gone"), Some(410)), failed("https://stranger.example/", Some(404))];
    assert_eq!(
        story.client.call("check_links", report(&story.world, &successes, &errors))["unknown"],
        1
    );

    let overview = story.world.call("overview", json!({}));
    assert_eq!(overview["suggestions"][0]["where"], json!({"checked": "dead"}));
    assert!(overview["suggestions"][1]["why"].to_string().contains("age alone"));
    let dead = story.client.preview_drop(json!({"checked": "dead"}))["sample"][0].take();
    assert_eq!((&dead["checked"], &dead["checkedOn"]), (&json!("dead"), &json!("2026-12-28")));
    assert_eq!(dead["archiveUrl"], "https://web.archive.org/web/20190422/https://a.example/gone");
    let repair = overview["tidy"][0]["arguments"].clone();
    assert_eq!(
        column(&story.client.call("organize", repair.clone())["newHosts"], "change"),
        ["a.example to b.example"]
    );

    let batches =
        [story.client.organize(repair), story.client.sweep(json!({"checked": "dead"}), "drop")];
    assert_eq!(story.apply(), "W[old#part fine] a1 a2 a3 a4 a5");
    assert_eq!(
        story.chrome.nodes[story.chrome.find("old#part")].url,
        "https://b.example/new/old#part"
    );
    assert_eq!(titles(&mut story, "moved"), "");
    batches.iter().for_each(|done| _ = story.undo(&done["batchId"]));
    story.apply();
    assert_eq!(story.chrome.listing(), start);
}

#[test]
fn a_redirect_to_anything_but_another_page_is_no_move() {
    let mut story = Story::with("a");
    for end in [
        "javascript:alert(1)",
        "ftp://b.example/a",
        "https://b.example/",
        "https://a.example/en/index.html",
        "https://a.example/login?next=a",
        "https://a.example/?from=p4",
        "https://a.example/404.html",
        "https://a.example/page-not-found",
        "http://b.example/a",
        "https://a.example/b/a?session=1",
        "https://a.example/session/new",
        "https://a.example/subscribe/a",
        "https://a.example/lander",
        "https://a.example/unavailable-in-your-region",
        "http://192.168.1.1/a",
    ] {
        let read =
            story.client.call("check_links", report(&story.world, &[moved(&url("a"), end)], &[]));
        assert_eq!(read["counts"]["unsure"], 1, "{end}");
    }
}

#[test]
fn pages_that_all_lead_to_one_have_not_moved() {
    let mut story = Story::with("a/kiln b/kiln c/kiln");
    let all = ["a/kiln", "b/kiln", "c/kiln"].map(|name| moved(&url(name), &url("kiln")));
    let two = story.client.call("check_links", report(&story.world, &all[..2], &[]));
    assert_eq!(two["counts"]["moved"], 2);
    assert_eq!(
        story.client.call("check_links", report(&story.world, &all, &[]))["counts"]["unsure"],
        3
    );
}

#[test]
fn of_near_copies_the_working_address_stays_in_the_filed_one_s_place() {
    for (dead, working) in [("a", "a/"), ("a/", "a")] {
        let mut story = Story::with("a/ Pottery[a]");
        story
            .client
            .call("check_links", report(&story.world, &[], &[failed(&url(dead), Some(404))]));
        story.client.sweep(json!({"duplicates": true}), "drop");
        assert_eq!(story.apply(), "Pottery[a]");
        assert_eq!(story.chrome.nodes[story.chrome.find("a")].url, url(working));
    }
}

#[test]
fn an_old_report_does_not_overrule_a_newer_one() {
    let mut story = Story::with("a b");
    story.client.call("check_links", report(&story.world, &[moved(&url("a"), &url("new/a"))], &[]));
    let errors = json!({"./links-to-check-20200102-030405.html": [failed(&url("a"), Some(404)), failed(&url("b"), Some(404))]});
    let old = json!({"successful": 0, "redirects": 0, "success_map": {}, "error_map": errors});
    story
        .client
        .call("check_links", json!({"report": story.world.write("old.json", old.to_string())}));
    assert_eq!(titles(&mut story, "moved"), "a");
    assert_eq!(
        story.client.preview_drop(json!({"checked": "dead"}))["sample"][0]["checkedOn"],
        "2020-01-02"
    );
}

#[test]
fn a_repair_onto_a_dropped_link_can_be_undone_after_the_drip() {
    let mut story = Story::with("a a.html");
    story.drop("a.html");
    story
        .client
        .call("check_links", report(&story.world, &[moved(&url("a"), &url("a.html"))], &[]));
    let ids = story.ids("a");
    story.client.call("undo", json!({"filter": {"by": "drip"}, "force": true}));
    let repair = story.client.organize(json!({"changes": [{"ids": ids, "repair": "redirect"}]}));
    assert_eq!(story.client.call("today", json!({"more": 5}))["count"], 1);
    assert_eq!(story.undo(&repair["batchId"])["failedCount"], 0);
    assert_eq!(story.apply(), "a");
    assert_eq!(story.chrome.nodes[story.chrome.find("a")].url, url("a"));
}

#[test]
fn a_link_in_use_is_never_dead() {
    let world = World::new();
    let entry = |name: &str, days_ago: i64| profile::SampleLink {
        url: url(name),
        title: name.into(),
        folder: "Other bookmarks".into(),
        added_ms: None,
        visits: Some((1, NOW_MS - days_ago * 86_400_000)),
    };
    let entries = [entry("private", 3), entry("forgotten", 400)];
    profile::write_bookmarks(&world.path(CHROME), &entries).unwrap();
    profile::write_history(&world.path(CHROME), &entries).unwrap();
    world.call("intake", json!({}));
    let errors = entries.map(|entry| failed(&entry.url, Some(404)));
    let counts = world.call("check_links", report(&world, &[], &errors))["counts"].take();
    assert_eq!((&counts["dead"], &counts["unsure"]), (&json!(1), &json!(1)));
    let found = world.call("search_bookmarks", json!({"query": "private"}));
    assert_eq!(found["results"][0]["checked"], "unsure");
}

#[test]
fn a_bad_report_marks_nothing_and_says_how_to_make_a_good_one() {
    let mut story = sampled();
    let whole = fs::read_to_string(sample("lychee/0.24.2-verbose.json")).unwrap();
    for (text, cause) in [
        (&whole[..2000], "cut short"),
        ("", "cut short"),
        ("[1]", "not the JSON"),
        ("{}", "not the JSON"),
        ("Summary", "not the JSON"),
    ] {
        story.client.refuses(
            "check_links",
            json!({"report": story.world.write("bad.json", text)}),
            cause,
        );
    }
    let closed = failed("http://127.0.0.1:8472/closed", None);
    story.client.refuses(
        "check_links",
        report(&story.world, &[], std::slice::from_ref(&closed)),
        "offline",
    );
    story.client.refuses(
        "check_links",
        report(&story.world, &[], &[failed(&url("x"), Some(404))]),
        "none of these",
    );
    story.client.refuses("check_links", json!({"report": "nowhere.json"}), "run its command");
    assert!(!story.world.path(".bookmarks-lifecycle/checks.json").exists());

    let errors = [closed, failed(&url("x"), None), failed("https://b.example/", Some(404))];
    let read = story.client.call("check_links", report(&story.world, &[], &errors));
    assert_eq!((&read["counts"]["unreachable"], &read["counts"]["unsure"]), (&json!(0), &json!(1)));
}

#[test]
fn stored_findings_open_and_a_damaged_file_costs_only_them() {
    let mut story = Story::with("a");
    story.world.install(&sample("lychee/checks-1.json"), ".bookmarks-lifecycle/checks.json");
    assert_eq!(titles(&mut story, "moved"), "a");
    story.world.write(".bookmarks-lifecycle/checks.json", "{");
    assert!(
        story.client.call("overview", json!({}))["warnings"].to_string().contains("move it away")
    );
}

#[test]
fn the_list_leaves_out_what_must_not_be_opened() {
    let world = World::new();
    let urls = [
        "https://a.example/a|b?x=1&y=\"2\".",
        "javascript:go()",
        "http://wiki/page",
        "http://10.0.0.1/",
        "https://me:pw@a.example/",
        "https://a.example/?private_token=1",
        "https://a.example/mail/unsubscribe?u=1",
        "https://a.example/dropped",
    ];
    let links: Vec<_> =
        urls.iter().map(|url| ("Misc", *url)).chain([("Bank", "https://b.example/")]).collect();
    Browser::new(&world, CHROME, &links);
    let client = &mut world.start();
    client.call("intake", json!({}));
    client.organize(json!({"changes": [{"fromFolder": "Bank", "protect": true}]}));
    client.sweep(json!({"query": "dropped"}), "drop");
    let listed = client.call("check_links", json!({}));
    assert_eq!((&listed["count"], &listed["leftOut"]), (&json!(1), &json!(8)));
    assert_eq!(
        listed["leftOutAs"],
        json!({"notWeb": 1, "local": 2, "secret": 2, "actsWhenOpened": 1, "protected": 1, "dropped": 1})
    );
    let list = fs::read_to_string(listed["path"].as_str().unwrap()).unwrap();
    assert!(
        list.ends_with("\">\n<a href=\"https://a.example/a|b?x=1&amp;y=&quot;2&quot;.\"></a>\n"),
        "{list}"
    );
    assert!(client.call("check_links", json!({"where": {"folder": "Bank"}}))["path"].is_null());
}

#[cfg(unix)]
#[test]
fn the_command_runs_nothing_that_a_path_holds() {
    let mut world = World::new();
    world.set(
        "BOOKMARKS_LIFECYCLE_STATE_DIR",
        world.path("it's \"a\" `touch x` $(touch x); [1]*\\").display(),
    );
    Browser::of(&world, CHROME, "a");
    world.call("intake", json!({}));
    let listed = world.call("check_links", json!({}));
    // In place of lychee, the last two arguments are the report and the list.
    let script = format!(
        "lychee() {{ shift $(($# - 2)); /bin/cp \"$2\" \"$1\"; }}; {}",
        listed["command"].as_str().unwrap()
    );
    assert!(world.command("/bin/sh").args(["-c", &script]).status().unwrap().success());
    assert!(
        fs::read_to_string(listed["reportPath"].as_str().unwrap()).unwrap().contains(&url("a"))
    );
    assert!(!world.path("x").exists());
}
