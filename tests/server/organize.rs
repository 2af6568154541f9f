//! Seeing, filing, tidying, merging and adding.

use serde_json::{Value, json};

use crate::world::browser::{BAR, Browser, url};
use crate::world::{CHROME, Client, EDGE, NOW_MS, STATE, World, clutter, column, profile};

/// Each link is a folder and a name; an empty name makes just the folder.
fn browser(world: &World, profile: &str, links: &[(&str, &str)]) -> Browser {
    let urls: Vec<_> = links
        .iter()
        .map(|(_, name)| if name.is_empty() { String::new() } else { url(name) })
        .collect();
    Browser::new(
        world,
        profile,
        &links
            .iter()
            .zip(&urls)
            .map(|((folder, _), url)| (*folder, url.as_str()))
            .collect::<Vec<_>>(),
    )
}

fn taken_in(world: &World, links: &[(&str, &str)]) -> (Browser, Client) {
    let chrome = browser(world, CHROME, links);
    let mut client = world.start();
    client.call("intake", json!({}));
    (chrome, client)
}

/// `folder: line`, without the ids and sites.
fn browsed(client: &mut Client, arguments: Value) -> Vec<String> {
    let mut lines = Vec::new();
    for group in client.call("browse", arguments)["groups"].as_array().unwrap() {
        let folder = group["folder"].as_str().unwrap_or("-").trim_start_matches("Other bookmarks/");
        let links = group["links"].as_array().unwrap().iter().map(|link| link.as_str().unwrap());
        lines.extend(
            links.map(|link| format!("{folder}: {}", link[7..].replace(" (a.example)", ""))),
        );
    }
    lines
}

fn short_id(client: &mut Client, word: &str) -> String {
    client.call("browse", json!({"where": {"words": word}}))["groups"][0]["links"][0]
        .as_str()
        .unwrap()[..6]
        .into()
}

#[test]
fn a_messy_2000_are_read_in_5_calls_and_tidied_with_one_apply() {
    let world = World::new();
    profile::write_bookmarks(&world.path(CHROME), &clutter::generate_with_clutter(2000, NOW_MS))
        .unwrap();
    world.call("intake", json!({}));
    let (before, mut client) = (world.state_folder(), world.start());
    let (mut offset, mut ids) = (json!(0), std::collections::HashSet::new());
    while !offset.is_null() {
        let mut page = client.call("browse", json!({"offset": offset}));
        let groups = column(&page["groups"], "links");
        ids.extend(
            groups
                .iter()
                .flat_map(|links| links.as_array().unwrap())
                .map(|link| link.as_str().unwrap().split(' ').next().unwrap().to_owned()),
        );
        offset = page["nextOffset"].take();
    }
    assert!(
        ids.len() == 2000 && client.calls <= 5 && client.bytes_received <= 180_000,
        "{}",
        client.bytes_received
    );
    assert_eq!(world.state_folder(), before, "browse writes nothing");

    let overview = client.call("overview", json!({}));
    let kinds: Vec<_> = column(&overview["suggestions"], "where")
        .iter()
        .filter_map(|conditions| conditions.get("kind").cloned())
        .collect();
    assert_eq!(kinds, ["search-results", "browser-page", "saved-tabs", "local"]);
    assert_eq!(overview["suggestions"][1]["sparedOnToolbar"], 12);
    assert_eq!(overview["tidy"].as_array().unwrap().len(), 4);
    for call in overview["tidy"].as_array().unwrap() {
        assert_eq!(client.call("organize", call["arguments"].clone())["count"], call["count"]);
    }
    column(&overview["tidy"], "arguments")
        .into_iter()
        .for_each(|arguments| drop(client.organize(arguments)));
    let after = World::new();
    assert_eq!(
        after.call("intake", json!({"path": client.export("chrome")["path"]}))["scanned"],
        2000
    );
    assert_eq!(after.call("overview", json!({}))["tidy"], json!([]));
}

#[test]
fn edits_show_at_once_survive_intake_reach_the_browser_and_can_be_undone() {
    let world = World::new();
    let (mut chrome, mut client) = taken_in(
        &world,
        &[("Inbox", "soup"), ("Inbox", "kiln"), (BAR, "soup"), ("Recipes", "tea")],
    );
    let before = chrome.listing();
    let [soup, kiln] = ["soup", "kiln"].map(|word| short_id(&mut client, word));
    let changes = json!([{"ids": [soup], "toFolder": "recipes"}, {"ids": [kiln], "toFolder": "Bookmarks bar/Clay", "title": "Kilns", "addTags": ["fire"], "note": "ask"}]);
    let batch =
        client.organize(json!({"where": {"folder": "Inbox"}, "changes": changes}))["batchId"]
            .take();
    client.call("intake", json!({}));
    let wanted =
        ["Bookmarks bar/Clay: Kilns", "Bookmarks bar: soup", "Recipes: soup", "Recipes: tea"];
    let mut shown = browsed(&mut client, json!({}));
    shown.sort();
    assert_eq!(shown, wanted);
    assert_eq!(
        browsed(&mut client, json!({"where": {"tag": "Fire", "folder": "Clay", "query": "ask"}}))
            .len(),
        1
    );
    assert!(
        world.state()["items"].as_object().unwrap().values().all(|item| item["history"]
            .as_array()
            .unwrap()
            .len()
            <= 2)
    );

    let export = client.export("chrome");
    assert_eq!(
        (&export["changes"]["moved"], &export["changes"]["retitled"]),
        (&json!(2), &json!(1))
    );
    let file = std::fs::read_to_string(export["path"].as_str().unwrap()).unwrap();
    assert!(file.contains("TAGS=\"fire\">Kilns</A>\n<DD>ask") && !file.contains("Inbox"), "{file}");
    assert_eq!(client.call("verify_clean", json!({"source": "chrome"}))["misplaced"]["count"], 2);
    chrome.click(&export);
    assert_eq!(chrome.listing(), wanted);
    client.call("intake", json!({}));

    let undone = client.call("undo", json!({"batchId": batch}));
    chrome.click(&client.export("chrome"));
    assert_eq!(
        (chrome.listing(), browsed(&mut client, json!({"where": {"tag": "fire"}})).len()),
        (before, 0)
    );
    assert_eq!(client.call("undo", json!({"batchId": batch}))["count"], 0);
    client.call("undo", json!({"batchId": undone["batchId"]}));
    chrome.click(&client.export("chrome"));
    assert_eq!(chrome.listing(), wanted);
}

#[test]
fn a_move_is_void_once_the_person_has_filed_the_link_and_is_not_redone() {
    let world = World::new();
    let (mut chrome, mut client) = taken_in(&world, &[("A", "soup"), ("A", "tea")]);
    client.organize(json!({"where": {"folder": "A"}, "changes": [{"toFolder": "B"}]}));
    chrome.drag(&url("soup"), "C");
    chrome.click(&client.export("chrome"));
    client.call("verify_clean", json!({"source": "chrome"}));
    chrome.drag(&url("tea"), "A");
    assert_eq!(client.export("chrome")["changes"]["moved"], 0);
    assert_eq!(chrome.listing(), ["A: tea", "C: soup"]);
}

#[test]
fn a_renamed_folder_keeps_its_subfolders_and_a_slash_is_no_separator() {
    let world = World::new();
    let (mut chrome, mut client) = taken_in(
        &world,
        &[("CI|CD", "soup"), ("CI|CD/Old", "tea"), ("CI|CD/Later", ""), ("CD", "song")],
    );
    assert_eq!(
        browsed(&mut client, json!({"where": {"folders": ["CD", "Old"]}})),
        ["CI\\/CD/Old: tea", "CD: song"]
    );
    client.organize(json!({"changes": [{"fromFolder": "CI\\/CD", "toFolder": "Dev/A\\/B"}, {"fromFolder": "CD", "toFolder": "cd"}]}));
    chrome.click(&client.export("chrome"));
    assert_eq!(chrome.listing(), ["Dev/A|B/Old: tea", "Dev/A|B: soup", "cd: song"]);
    let folders = client.call("browse", json!({"view": "folders"}))["folders"].take();
    assert_eq!(column(&folders, "links"), [3, 1, 2, 2, 1, 0], "{folders}");
}

#[test]
fn a_refused_call_names_its_cause_and_changes_nothing() {
    let world = World::new();
    let (mut chrome, mut client) =
        taken_in(&world, &[("A", "soup"), ("A", "bread"), ("A/B", "tea")]);
    let moved = json!([{"fromFolder": "A", "toFolder": "Z"}]);
    let token = client.call("organize", json!({"changes": moved}))["token"].take();
    chrome.drag(&url("tea"), "C");
    let before = world.state_folder();
    for (arguments, cause) in [
        (json!({"changes": moved, "confirm": token}), "stale"),
        (json!({"where": {"folder": "A"}}), "nothing to do"),
        (json!({"changes": [{"fromFolder": "A", "toFolder": ""}]}), "nothing to do"),
        (json!({"changes": [{"toFolder": "Z"}]}), "selects no links"),
        (json!({"changes": [{"fromFolder": "A", "toFolder": "Z// /Y"}]}), "empty folder name"),
        (
            json!({"changes": [{"fromFolder": "A", "toFolder": "Other bookmarks/a/Deep"}]}),
            "into itself",
        ),
        (
            json!({"changes": [{"fromFolder": "A", "toFolder": "Dropped (bookmarks-lifecycle)"}]}),
            "count as dropped",
        ),
        (json!({"changes": [{"fromFolder": "A", "title": "Same"}]}), "for one link"),
        (json!({"changes": [{"fromFolder": "A", "folder": "Z"}]}), "changes[0].folder"),
        (json!({"tidy": ["everything"]}), "twin-folders"),
    ] {
        client.refuses("organize", arguments, cause);
    }
    client.refuses(
        "save_links",
        json!({"links": [{"url": url("new")}, {"url": "no link"}]}),
        "links[1]",
    );
    assert_eq!(
        client.call("organize", json!({"changes": moved, "confirm": token, "actorClaim": "ai"}))["ok"],
        false
    );
    assert_eq!(world.state_folder(), before);
}

#[test]
fn a_short_id_grows_until_it_is_unique_and_an_ambiguous_one_is_refused() {
    let world = World::new();
    let item = |name| json!({"url": url(name), "title": name, "sources": [{"id": "file:x"}], "state": "pending", "enteredStateAt": "2026-12-28T08:00:00Z", "history": []});
    world.write(
        STATE,
        json!({"items": {"abcdef12xx": item("soup"), "abcdef13xx": item("tea")}}).to_string(),
    );
    let mut client = world.start();
    assert_eq!(
        client.call("browse", json!({}))["groups"][0]["links"][0],
        "abcdef12 soup (a.example)"
    );
    client.refuses(
        "decide",
        json!({"ids": ["abcdef12", "abcdef1"], "action": "keep"}),
        "ambiguous",
    );
    assert_eq!(
        column(
            &client.call("decide", json!({"ids": ["abcdef12", "abcde"], "action": "keep"}))["results"],
            "ok"
        ),
        [true, false]
    );
    assert_eq!(browsed(&mut client, json!({"where": {"exceptIds": ["abcdef12"]}})).len(), 1);
}

#[test]
fn a_dropped_folder_is_finished_off_by_the_call_that_the_sweep_gives() {
    let world = World::new();
    browser(&world, EDGE, &[("Taxes", "tea")]);
    let (mut chrome, mut client) =
        taken_in(&world, &[("Old", "soup"), ("Old", "tea"), ("Old", "kiln"), ("Recipes", "soup")]);
    let arguments = client.sweep(json!({"folder": "Old"}), "drop")["nextStep"]["arguments"].take();
    assert_eq!(
        client.call("organize", arguments.clone())["skipped"],
        json!({"dropped": 1, "lastCopy": 1})
    );
    client.organize(arguments);
    // The copy that it relied on goes, so now it is the last.
    chrome.delete("Recipes");
    chrome.click(&client.export("chrome"));
    assert_eq!(chrome.listing(), ["Old: soup", "Old: tea"]);
}

#[test]
fn a_merge_adds_what_is_lacking_where_it_was_and_its_undo_takes_that_out() {
    let world = World::new();
    browser(
        &world,
        EDGE,
        &[
            (BAR, "mail"),
            ("recipes/Lunch", "tea"),
            ("A", "soup?utm_id=1"),
            ("A", "spam"),
            ("A", "kiln"),
        ],
    );
    let (mut chrome, mut client) = taken_in(&world, &[("Recipes", "soup")]);
    client.sweep(json!({"query": "spam"}), "drop");
    client.call(
        "save_links",
        json!({"links": [{"url": url("new"), "title": "New", "folder": "Recipes"}]}),
    );
    let merge = json!({"source": "chrome", "mergeFrom": ["edge", "saved", world.write("list.txt", url("listed"))]});
    assert_eq!(client.call("export_clean", merge.clone())["changes"]["added"], 5);
    assert_eq!(client.export("chrome")["changes"]["added"], 5);
    let export = client.call("export_clean", merge.clone());
    chrome.click(&export);
    assert_eq!(
        chrome.listing(),
        [
            "A: kiln",
            "Bookmarks bar: mail",
            "Other bookmarks: ",
            "Recipes/Lunch: tea",
            "Recipes: New",
            "Recipes: soup"
        ]
    );
    assert_eq!(client.call("verify_clean", json!({"source": "chrome"}))["clean"], true);

    chrome.delete("kiln");
    assert_eq!(client.call("export_clean", merge)["changes"]["added"], 0);
    client.call("undo", json!({"batchId": export["batchId"]}));
    chrome.click(&client.export("chrome"));
    assert_eq!(chrome.listing(), ["Recipes: soup"]);
    client.refuses(
        "export_clean",
        json!({"source": "chrome", "mergeFrom": ["chrome"]}),
        "merge into",
    );
}

#[test]
fn a_saved_link_is_not_doubled_and_its_undo_drops_only_what_was_new() {
    let world = World::new();
    let (_, mut client) = taken_in(&world, &[("A", "soup")]);
    let links = json!([{"url": "a.example/new", "tags": ["x"]}, {"url": "http://www.a.example/soup/"}, {"url": url("new")}]);
    let saved = client.call("save_links", json!({"links": links, "action": "keep"}));
    assert_eq!(saved["results"][1]["alreadyIn"], json!(["chrome:Default: Other bookmarks/A"]));
    assert_eq!(browsed(&mut client, json!({})), ["-: /new [kept]", "A: soup [kept]"]);
    assert_eq!(client.call("intake", json!({}))["sourceGoneMarked"], 0);
    assert_eq!(client.call("undo", json!({"batchId": saved["batchId"]}))["count"], 2);
    assert_eq!(browsed(&mut client, json!({})), ["-: /new [dropped]", "A: soup"]);
    assert_eq!(
        client.call("export_clean", json!({"source": "chrome", "mergeFrom": ["saved"]}))["after"],
        1
    );
}

#[test]
fn a_saved_link_that_the_browser_respells_stays_one_link() {
    let world = World::new();
    let (mut chrome, mut client) = taken_in(&world, &[("A", "soup")]);
    let links = json!([{"url": "b.example", "title": "Bare", "folder": "A"}]);
    client.call("save_links", json!({"links": links, "action": "keep"}));
    chrome.click(&client.call("export_clean", json!({"source": "chrome", "mergeFrom": ["saved"]})));
    chrome.edit("https://b.example", |link| link.url.push('/'));

    assert_eq!(client.call("search_bookmarks", json!({"query": "bare"}))["total"], 1);
    assert_eq!(client.call("intake", json!({}))["added"], 0);
    assert_eq!(client.call("verify_clean", json!({"source": "chrome"}))["clean"], true);

    let dropping = json!({"where": {"query": "bare"}, "action": "drop", "redecide": true});
    client.confirmed("sweep", dropping);
    chrome.click(&client.export("chrome"));
    assert_eq!(chrome.listing(), ["A: soup"]);
    assert_eq!(client.call("verify_clean", json!({"source": "chrome"}))["clean"], true);
}

#[test]
fn redecide_changes_a_mind_or_renews_a_watch_and_today_tells_of_what_is_due() {
    let mut world = World::new();
    let (_, mut client) = taken_in(&world, &[("A", "soup"), ("A", "tea"), ("A", "kiln")]);
    client.sweep(json!({"query": "kiln"}), "keep");
    client.sweep(json!({"folder": "A"}), "watch");
    let redecide = |client: &mut Client, query: &str, action: &str| {
        client.confirmed(
            "sweep",
            json!({"where": {"query": query}, "action": action, "redecide": true}),
        )["count"]
            .take()
    };
    assert!(
        client.preview_drop(json!({"query": "kiln"}))["nextStep"]["why"]
            .to_string()
            .contains("redecide")
    );
    world.set("BOOKMARKS_LIFECYCLE_NOW", "2027-01-25T12:00:00Z");
    let mut client = world.start();
    assert_eq!(
        column(&client.call("today", json!({}))["dueSoon"], "state"),
        ["watching", "watching"]
    );
    assert_eq!(
        [redecide(&mut client, "soup", "watch"), redecide(&mut client, "kiln", "drop")],
        [1, 1]
    );
    assert_eq!(
        browsed(&mut client, json!({"where": {"layer": "lapsed", "decidedSince": "2027-01-20"}})),
        ["A: kiln [dropped]"]
    );

    world.set("BOOKMARKS_LIFECYCLE_NOW", "2027-01-30T12:00:00Z");
    world.write(&format!("{CHROME}/Bookmarks"), "{");
    world.call("intake", json!({}));
    let today = world.call("today", json!({}));
    assert_eq!(column(&today["dueSoon"], "title"), ["tea"]);
    assert!(
        today["nextStep"]["why"].to_string().contains("could not read chrome:Default (corrupt)"),
        "{today}"
    );
}

#[test]
fn kept_links_are_one_call_away_with_their_edits_tags_and_notes() {
    let world = World::new();
    let (_, mut client) = taken_in(&world, &[("A", "soup"), ("A", "tea")]);
    client.sweep(json!({"query": "soup"}), "keep");
    client.organize(json!({"where": {"query": "soup"}, "changes": [{"toFolder": "B", "title": "*Soup*", "addTags": ["warm"], "note": "<b>"}]}));
    let saved = |client: &mut Client, format| {
        let path = client
            .call("export_bookmarks", json!({"where": {"layer": "kept"}, "save": format}))["path"]
            .take();
        std::fs::read_to_string(path.as_str().unwrap()).unwrap()
    };
    let markdown = "# chrome:Default\n\n## Other bookmarks/B\n\n- [\\*Soup\\*](<https://a.example/soup>)\n  Tags: warm\n  Note: &lt;b>\n\n";
    assert_eq!(saved(&mut client, "markdown"), markdown);
    assert!(saved(&mut client, "csv").ends_with(",warm,chrome:Default,bookmark,,,<b>,\n"));
}

#[test]
fn age_alone_never_suggests_most_of_a_collection_and_says_what_it_rests_on() {
    let world = World::new();
    let rows = (0..400).map(|n| {
        format!("T{n},https://s{n}.example/post,{},,unread\n", 1_300_000_000 + n * 700_000)
    });
    world.write(
        "pocket.csv",
        rows.fold("title,url,time_added,tags,status\n".to_owned(), |all, row| all + &row),
    );
    world.call("intake", json!({"path": "pocket.csv"}));
    let suggestions = world.call("overview", json!({}))["suggestions"].take();
    let [only] = &suggestions.as_array().unwrap()[..] else { panic!("{suggestions}") };
    assert!(
        only["count"].as_u64().unwrap() <= 200 && only["why"].to_string().contains("no usage data"),
        "{only}"
    );
}

#[test]
fn suggestions_by_age_alone_stay_within_half_of_the_links_together_too() {
    let world = World::new();
    let row = |n| {
        let added = 1_300_000_000 + (n * 7 % 400) * 700_000;
        format!("T{n},https://s{n}.example/post,Old/F{},{added}\n", n / 80)
    };
    let rows: String = (0..400).map(row).collect();
    world.write("old.csv", format!("title,url,folder,time_added\n{rows}"));
    let mut client = world.start();
    client.call("intake", json!({"path": "old.csv"}));
    for suggestion in client.call("overview", json!({}))["suggestions"].as_array().unwrap() {
        client.sweep(suggestion["where"].clone(), "drop");
    }
    let left = client.call("overview", json!({}))["undecided"].as_u64().unwrap();
    assert!((200..=240).contains(&left), "{left}");
}

#[test]
fn paging_moves_on_under_a_cap_that_no_link_fits_in() {
    let mut world = World::new();
    world.set("BOOKMARKS_LIFECYCLE_MAX_REPLY_BYTES", 5);
    let (_, mut client) = taken_in(&world, &[("A", "soup"), ("A", "tea")]);
    assert_eq!(client.call("browse", json!({}))["nextOffset"], 1);
}

#[test]
fn a_suggested_drop_spares_the_toolbar_even_when_the_overview_names_it() {
    let world = World::new();
    Browser::new(
        &world,
        CHROME,
        &[(BAR, "chrome://flags/"), ("Bookmarks bar/A", "chrome://history/")],
    );
    let mut client = world.start();
    client.call("intake", json!({}));
    let suggestion =
        client.call("overview", json!({"where": {"folder": BAR}}))["suggestions"][0].take();
    assert_eq!(
        column(&client.preview_drop(suggestion["where"].clone())["sample"], "title"),
        ["history"]
    );
}
