//! Suggestions that an owner does not regret, and survivors that lose nothing.

use serde_json::{Value, json};

use super::tree::Story;
use crate::world::browser::{BAR, Browser, OTHER, url};
use crate::world::{CHROME, Client, World, column};

const LONG_AGO: i64 = 1_400_000_000_000;

/// After `edit`, which comes before the first intake.
fn story(tree: &str, edit: impl FnOnce(&mut Browser)) -> Story {
    let world = World::new();
    let mut chrome = Browser::of(&world, CHROME, tree);
    edit(&mut chrome);
    chrome.save();
    let mut story = Story { chrome, client: world.start(), world };
    story.intake();
    story
}

/// Links with these names, all saved within a few seconds.
fn save_at_once(
    chrome: &mut Browser,
    folder: &str,
    minute: i64,
    urls: impl Iterator<Item = String>,
) {
    let folder = chrome.make(OTHER, folder, "");
    for (url, second) in urls.zip(0..) {
        let link = chrome.make(folder, url.rsplit('/').next().unwrap(), &url);
        chrome.nodes[link].added = Some(LONG_AGO + minute * 60_000 + second * 1000);
    }
}

fn six(name: &str) -> impl Iterator<Item = String> {
    (0..6).map(move |n| url(&format!("{name}{n}")))
}

fn suggestion(client: &mut Client, key: &str) -> Value {
    let overview = client.call("overview", json!({}));
    let mut all = overview["suggestions"].as_array().unwrap().iter();
    all.find(|it| !it["where"][key].is_null()).cloned().unwrap_or_default()
}

/// Imports a bookmarks page, in which each line of `links` is a `<DT>`.
fn import(world: &World, name: &str, links: &str) -> Value {
    let lines: String = links.lines().map(|line| format!("<DT>{}\n", line.trim())).collect();
    let page = format!("<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL>\n{lines}</DL>");
    let path = json!(world.write(name, page));
    world.call("intake", json!({"path": path}));
    path
}

fn clean_file(client: &mut Client, arguments: Value) -> String {
    std::fs::read_to_string(client.call("export_clean", arguments)["path"].as_str().unwrap())
        .unwrap()
}

#[test]
fn saved_tabs_need_a_name_that_says_nothing_and_a_minute_of_their_own() {
    let others: Vec<_> = (0..20).map(|n| format!("other{n}")).collect();
    let mut story = story(&others.join(" "), |chrome| {
        let folders = [
            ("Recipes", 0),
            ("Tools", 0),
            ("Lessons 41-50", 10),
            ("New folder", 20),
            ("2024-03-01", 30),
        ];
        for (number, (name, minute)) in
            folders.into_iter().chain([("Nueva carpeta", 0)]).enumerate()
        {
            save_at_once(chrome, name, minute, six(&format!("f{number}-")));
        }
    });
    let tabs = suggestion(&mut story.client, "kind");
    let preview = story.client.preview_drop(tabs["where"].clone());
    assert_eq!(
        column(&preview["folders"], "folder"),
        ["Other bookmarks/2024-03-01", "Other bookmarks/New folder"]
    );
    assert_eq!(tabs["count"], 12);
}

#[test]
fn the_filed_near_copy_survives_with_the_best_address_and_undo_gives_both_back() {
    let mut story = story("Pottery[kiln glaze] glaze2", |chrome| {
        save_at_once(chrome, "New folder", 0, six("tab").chain([url("kiln")]));
        let [kiln, loose] = ["kiln", "glaze2"].map(|name| chrome.find(name));
        chrome.nodes[kiln].url = "http://a.example/kiln".into();
        (chrome.nodes[loose].url, chrome.nodes[loose].added) = (url("glaze/"), Some(LONG_AGO));
    });
    let start = story.chrome.listing();
    let preview = story.client.preview_drop(json!({"duplicates": true}));
    let lines = preview["survivors"].to_string();
    assert!(lines.contains("kiln (a.example) stays in Other bookmarks/Pottery, not in Other bookmarks/New folder; its address becomes https://a.example/kiln"), "{lines}");
    assert!(
        lines.contains(
            "glaze (a.example) stays in Other bookmarks/Pottery, not in Other bookmarks\""
        ),
        "{lines}"
    );

    let swept = story.client.sweep(json!({"duplicates": true}), "drop");
    assert_eq!(swept["count"], 2);
    assert_eq!(story.apply(), "Pottery[kiln glaze] New folder[tab0 tab1 tab2 tab3 tab4 tab5]");
    assert_eq!(story.chrome.nodes[story.chrome.find("kiln")].url, url("kiln"));
    assert_eq!(story.intake()["added"], 0);
    assert_eq!(story.client.call("overview", json!({}))["undecided"], 8);

    assert_eq!(story.undo(&swept["batchId"])["failedCount"], 0);
    story.apply();
    assert_eq!(story.chrome.listing(), start);
    assert_eq!(story.client.call("overview", json!({}))["undecided"], 10);
}

#[test]
fn of_copies_of_one_url_the_filed_one_survives_an_older_loose_one() {
    let mut story = Story::with("b / a b Imported[a] Pottery[a b]");
    story.tidy("copies");
    assert_eq!(story.apply(), "b / Pottery[a]");
}

#[test]
fn a_survivor_takes_what_only_the_removed_copy_had() {
    for other in ["https://a.example/kiln", "http://a.example/kiln", "https://a.example/kiln/"] {
        let world = World::new();
        let links = format!(
            r#"<A HREF="{other}" TAGS="clay,fire" SHORTCUTURL="k">Firing a kiln</A><DD>cone 6
            <H3>Pottery</H3><DL><DT><A HREF="https://a.example/kiln" TAGS="Clay,own"></A></DL>"#
        );
        let source = json!({"source": import(&world, "b.html", &links)});
        let client = &mut world.start();
        let start = clean_file(client, source.clone());
        let done = match other.ends_with("s://a.example/kiln") {
            true => client.organize(json!({"tidy": ["copies"]})),
            false => client.sweep(json!({"duplicates": true}), "drop"),
        };
        let clean = clean_file(client, source.clone());
        assert_eq!(clean.matches("<A ").count(), 1, "{clean}");
        for part in [
            "Pottery",
            "TAGS=\"Clay,own,fire\"",
            "SHORTCUTURL=\"k\"",
            ">Firing a kiln<",
            "<DD>cone 6",
        ] {
            assert!(clean.contains(part), "{part} in {clean}");
        }
        client.call("undo", json!({"batchId": done["batchId"]}));
        assert_eq!(clean_file(client, source), start);
    }
}

#[test]
fn what_the_page_cannot_give_a_survivor_is_said_and_an_icon_stays_untitled() {
    let mut story = story("a b2 / a b", |chrome| {
        let [icon, other] = ["a", "b2"].map(|name| chrome.find(name));
        chrome.nodes[icon].title.clear();
        chrome.nodes[other].url = url("b/");
    });
    let ids = story.ids("b");
    story.client.organize(json!({"changes": [{"ids": ids, "addTags": ["mine"]}]}));
    let preview = story.client.preview_drop(json!({"duplicates": true}));
    assert!(preview["notInBrowser"].to_string().contains("cannot set tags"), "{preview}");
    story.tidy("copies");
    story.client.sweep(json!({"duplicates": true}), "drop");
    assert_eq!(story.apply(), " b2 /");
    assert_eq!(
        story.client.call("browse", json!({"where": {"tag": "mine", "onToolbar": true}}))["total"],
        1
    );
}

#[test]
fn a_merge_brings_the_tags_of_a_shared_link_once_and_undo_takes_them_back() {
    let mut story = Story::with("a");
    let file = import(&story.world, "b.html", r#"<A HREF="http://a.example/a" TAGS="clay">a</A>"#);
    let merge = json!({"source": "chrome", "mergeFrom": [file]});
    let export = story.client.call("export_clean", merge.clone());
    assert_eq!((&export["annotated"], &export["changes"]["added"]), (&json!(1), &json!(0)));
    assert!(clean_file(&mut story.client, merge).contains("TAGS=\"clay\""));
    assert_eq!(story.client.call("history", json!({}))["total"], 1);
    story.undo(&export["batchId"]);
    assert!(!clean_file(&mut story.client, json!({"source": "chrome"})).contains("TAGS"));
}

#[test]
fn keywords_separators_and_nameless_folders_are_left_alone() {
    let world = World::new();
    let links = r#"<A HREF="https://www.google.com/search?q=%s" SHORTCUTURL="g">Google</A>
        <A HREF="http://www.google.com/search?q=%s" SHORTCUTURL="gg">Google</A>
        <A HREF="about:blank">|</A>
        <A HREF="about:blank">|</A>
        <A HREF="about:blank">|</A>
        <H3></H3><DL><DT><A HREF="https://a.example/a">a</A></DL>
        <H3></H3><DL><DT><A HREF="https://a.example/b">b</A></DL>
        <H3> </H3><DL></DL>"#;
    import(&world, "b.html", links);
    let overview = world.call("overview", json!({}));
    assert_eq!((&overview["suggestions"], &overview["tidy"]), (&json!([]), &json!([])));
}

#[test]
fn a_second_keyword_keeps_its_copy() {
    let world = World::new();
    let links = r#"<A HREF="https://a.example/a" SHORTCUTURL="one">a</A>
        <A HREF="https://a.example/a" SHORTCUTURL="two">a</A>
        <A HREF="http://a.example/a" SHORTCUTURL="three">a</A>"#;
    import(&world, "b.html", links);
    let overview = world.call("overview", json!({}));
    assert_eq!((&overview["suggestions"], &overview["tidy"]), (&json!([]), &json!([])));
}

#[test]
fn twins_ignore_case_and_outer_spaces() {
    let mut story = story("Pottery[a] pottery[b] Spaced[c]", |it| it.rename("Spaced", "Pottery "));
    story.tidy("twin-folders");
    assert_eq!(story.apply(), "Pottery[a b c]");
}

#[test]
fn a_mirrored_folder_goes_and_a_partial_one_stays() {
    let start = "a b / All[a b c d] Part[a x] Split[c y] Imported[All[a b c d] Two[x y]] Same[e f] Same2[f e]";
    let mut story = Story::with(start);
    let batch = story.tidy("mirrored-folders");
    assert_eq!(
        story.apply(),
        "a b / All[a b c d] Part[a x] Split[c y] Imported[Two[x y]] Same[e f]"
    );
    story.undo(&batch);
    assert_eq!(story.apply(), start);
}

#[test]
fn parameters_in_another_order_are_a_near_copy() {
    let mut story = Story::with("p?a=1&b=2 p?b=2&a=1 p?a=2&b=1");
    assert_eq!(suggestion(&mut story.client, "duplicates")["count"], 1);
}

#[test]
fn age_spares_home_and_sign_in_pages_and_counts_them() {
    let mut story = Story::with("Old[a1 a2 a3 a4 a5 a6 index.html users/sign_in]");
    let stale = suggestion(&mut story.client, "folder");
    assert_eq!((&stale["count"], &stale["sparedEntryPoints"]), (&json!(6), &json!(2)));
    story.client.sweep(stale["where"].clone(), "drop");
    assert_eq!(story.apply(), "Old[index.html users/sign_in]");
}

#[test]
fn a_file_s_links_are_not_judged_by_a_profile_s_usage() {
    let world = World::with_mess(200);
    world.call("intake", json!({}));
    let link =
        |n| format!("<DT><A HREF=\"https://old.example/page{n}\" ADD_DATE=\"1300000000\">p</A>");
    import(
        &world,
        "b.html",
        &format!("<H3>Attic</H3><DL>{}</DL>", (0..9).map(link).collect::<String>()),
    );
    for (source, reason) in [("file", "rests on age alone"), ("chrome", "no use on record")] {
        let overview = world.call("overview", json!({"where": {"source": source}}));
        let why = column(&overview["suggestions"], "why").pop().unwrap();
        assert!(why.to_string().contains(reason), "{why}");
    }
}

#[test]
fn a_tag_can_be_respelt_in_one_change() {
    let mut story = Story::with("a");
    let ids = story.ids("a");
    story.client.organize(json!({"changes": [{"ids": ids, "addTags": ["POTTERY"]}]}));
    story.client.organize(
        json!({"changes": [{"ids": ids, "removeTags": ["POTTERY"], "addTags": ["pottery"]}]}),
    );
    assert_eq!(
        column(&story.client.call("browse", json!({"view": "tags"}))["tags"], "tag"),
        ["pottery"]
    );
}

#[test]
fn any_path_that_is_shown_can_be_passed_back() {
    for name in ["Clay / Glaze", " Clay", "", "Clay\\", "Clay\tGlaze", "/"] {
        let mut story = story("Odd[In[a]] b c", |chrome| chrome.rename("Odd", name));
        let listed =
            story.client.call("browse", json!({"where": {"query": "In"}}))["groups"][0]["folder"]
                .take();
        story.file("b", listed.as_str().unwrap());
        if name != "Clay\\" {
            let found = story.found("In").remove(0);
            story.file("c", found.as_str().unwrap());
        }
        assert!(story.apply().starts_with(&format!("{name}[In[a b")), "{name:?}");
        assert_eq!(story.chrome.shape().matches('[').count(), 2, "{name:?}");
    }
}

#[test]
fn a_merge_keeps_the_source_s_order_and_both_filings_of_a_link() {
    let mut story = Story::with("x / y");
    let tree = "First[f both] t1 t2 / both Second[both]";
    let export = story.merge(tree);
    assert_eq!(story.merge(tree)["batchId"], export["batchId"]);
    let again = story.merge(tree);
    story.chrome.click(&again);
    assert_eq!(story.chrome.shape(), "x First[f both] t1 t2 / y Second[both]");
    story.undo(&export["batchId"]);
    assert_eq!(story.apply(), "x / y");
}

#[test]
fn filing_leaves_the_toolbar_s_copy_unless_it_is_named_or_the_only_one() {
    let mut story = Story::with("a b c / a b");
    story.file("a c", "W");
    let ids = story.ids("b");
    story.client.organize(json!({"changes": [{"ids": ids, "fromFolder": BAR, "toFolder": "W"}]}));
    assert_eq!(story.apply(), "a / b W[a c b]");
}

#[test]
fn a_sweep_that_skips_decided_links_names_redecide() {
    let mut story = Story::with("W[a b]");
    let ids = story.ids("a");
    story.client.sweep(json!({"ids": ids}), "keep");
    let preview = story.client.preview_drop(json!({"folder": "W"}));
    assert_eq!(preview["count"], 1);
    assert!(preview["nextStep"]["why"].to_string().contains("redecide"));
}
