//! Filing finds the folders that a person has, and suggests them.

use serde_json::{Value, json};

use super::tree::Story;
use crate::world::browser::{BAR, OTHER, url};
use crate::world::column;
use crate::world::page::list;

#[test]
fn a_name_is_sought_under_other_bookmarks_then_on_the_toolbar_and_then_anywhere() {
    let cases = [
        ("Recipes[r] / Recipes[s] Old[Recipes[t]] a", "Recipes[r] / Recipes[s a] Old[Recipes[t]]"),
        ("Recipes[r] / Old[Recipes[t]] a", "Recipes[r a] / Old[Recipes[t]]"),
        ("Home[Food[recipes[t]]] a", "Home[Food[recipes[t a]]]"),
        ("Home[t] a", "Home[t] Recipes[a]"),
    ];
    for (before, after) in cases {
        let mut story = Story::with(before);
        let batch = story.file("a", "Recipes");
        assert_eq!(story.apply(), after);
        story.undo(&batch);
        assert_eq!(story.apply(), before);
    }
}

#[test]
fn the_rest_of_the_path_is_made_below_and_every_reply_gives_the_whole_path() {
    let mut story = Story::with("Recipes[r] / a b");
    let arguments = json!({"changes": [{"ids": story.ids("a"), "toFolder": "Recipes/Soups"}]});
    let preview = story.client.call("organize", arguments.clone());
    assert_eq!(preview["perChange"][0]["what"], "move to Bookmarks bar/Recipes/Soups");
    assert_eq!(story.client.organize(arguments)["filedIn"], json!(["Bookmarks bar/Recipes/Soups"]));
    let decide =
        json!({"ids": story.ids("b"), "action": "keep", "toFolder": "soups", "redecide": true});
    assert_eq!(
        story.client.call("decide", decide)["filedIn"],
        json!(["Bookmarks bar/Recipes/Soups"])
    );
    assert_eq!(story.apply(), "Recipes[r Soups[a b]] /");
}

#[test]
fn protected_and_dropped_folders_are_passed_over() {
    let mut story = Story::with("A[Docs[p]] B[Docs[d] b] C[Docs[c]] a");
    story.client.organize(json!({"changes": [{"fromFolder": "A", "protect": true}]}));
    story.drop("d");
    assert_eq!(story.apply(), "A[Docs[p]] B[b] C[Docs[c]] a");
    story.file("a", "Docs");
    assert_eq!(story.apply(), "A[Docs[p]] B[b] C[Docs[c a]]");
}

#[test]
fn one_refusal_lists_every_name_that_fits_several_folders() {
    let mut story = Story::with("Work[Docs[d] Misc[m]] Home[Docs[e] Misc[n]] a b");
    let (a, b, before) = (story.ids("a"), story.ids("b"), story.world.state());
    let both = r#"\"Docs\" could be Other bookmarks/Home/Docs, or Other bookmarks/Work/Docs. \"Misc\" could be"#;
    let calls = [
        (
            "organize",
            json!({"changes": [{"ids": a, "toFolder": "Docs"}, {"ids": b, "toFolder": "Misc/New"}]}),
        ),
        (
            "decide",
            json!({"ids": a, "action": "keep", "toFolder": "Docs", "redecide": true,
            "also": [{"ids": b, "action": "keep", "toFolder": "Misc"}]}),
        ),
        (
            "save_links",
            json!({"into": "chrome", "links": [{"url": url("x"), "folder": "Docs"}, {"url": url("y"), "folder": "Misc"}]}),
        ),
    ];
    for (tool, arguments) in calls {
        let reply = story.client.exchange(crate::world::request(tool, arguments)).to_string();
        assert!(reply.contains(both), "{reply}");
    }
    assert_eq!(story.world.state(), before);
}

#[test]
fn moving_a_whole_folder_does_not_search_for_its_new_name() {
    let mut story = Story::with("Old[Job[j]] Work[w]");
    story.move_folder("Work", "Job");
    assert_eq!(story.apply(), "Old[Job[j]] Job[w]");
}

#[test]
fn keep_keeps_the_undecided_links_that_are_filed_and_one_undo_takes_back_both() {
    let mut story = Story::with("Work[there] a watched tagged");
    let watched = story.ids("watched");
    story.client.sweep(json!({"ids": watched}), "watch");
    let changes = json!([{"ids": story.ids("a there watched"), "toFolder": "Work"}, {"ids": story.ids("tagged"), "addTags": ["x"]}]);
    let plain = story.client.call("organize", json!({"changes": changes}));
    story.client.refuses(
        "organize",
        json!({"changes": changes, "keep": true, "confirm": plain["token"]}),
        "stale",
    );
    let done = story.client.organize(json!({"changes": changes, "keep": true}));
    assert_eq!((&done["count"], &done["kept"]), (&json!(4), &json!(2)));
    assert_eq!(column(&story.listed("kept"), "title"), ["there", "a"]);
    assert_eq!(story.apply(), "Work[there a watched] tagged");
    assert_eq!(story.undo(&done["batchId"])["count"], 4);
    assert_eq!(
        (story.apply(), story.listed("kept")),
        ("Work[there] a watched tagged".into(), json!([]))
    );
    story.client.refuses("organize", json!({"changes": [changes[1]], "keep": true}), "call sweep");
}

/// Two folders on different subjects, each from many sites, and these links in `folder`.
fn kitchen_and_garden(folder: &str, titles: &[&str]) -> Story {
    let mut story = Story::with("Baking[] Garden[] Knitting[]");
    let mut save = |folder: &str, title: &str| {
        let (folder, site) = (story.chrome.folder_at(folder), story.chrome.nodes.len());
        story.chrome.make(folder, title, &format!("https://site{site}.example/"));
    };
    for bread in ["starter", "loaf", "hydration", "scoring", "crust", "rye"] {
        save("Baking", &format!("Sourdough bread {bread}"));
    }
    for plant in ["staking", "blight", "seedlings", "pruning", "watering", "varieties"] {
        save("Garden", &format!("Growing tomatoes {plant}"));
    }
    titles.iter().for_each(|title| save(folder, title));
    story.chrome.save();
    story.intake();
    story
}

fn proposals(story: &mut Story, conditions: Value) -> (Vec<String>, Value) {
    let mut reply = story
        .client
        .call("browse", json!({"view": "filing", "detail": "full", "where": conditions}));
    let line = |group: &Value| {
        format!(
            "{}: {}",
            group["folder"].as_str().unwrap(),
            json!(column(&group["links"], "title"))
        )
    };
    (list(&reply["groups"]).iter().map(line).collect(), reply["unplaced"].take())
}

#[test]
fn loose_links_are_placed_by_their_words_and_a_doubtful_one_is_only_counted() {
    let titles = [
        "Easy sourdough breads",
        "Grow a tomato",
        "Growing tomatoes for sourdough bread",
        "Tax forms",
    ];
    let mut story = kitchen_and_garden("", &titles);
    let placed = [
        r#"Other bookmarks/Baking: ["Easy sourdough breads"]"#,
        r#"Other bookmarks/Garden: ["Grow a tomato"]"#,
    ];
    assert_eq!(proposals(&mut story, json!({})), (placed.map(String::from).into(), json!(2)));
    story.client.organize(json!({"changes": [{"fromFolder": "Baking", "protect": true}]}));
    assert!(proposals(&mut story, json!({})).0.iter().all(|line| line.contains("/Garden")));
}

#[test]
fn the_toolbar_and_a_folder_of_the_persons_own_are_sorted_out_only_on_request() {
    for (folder, conditions) in
        [(BAR, json!({"onToolbar": true})), ("Misc", json!({"folder": "Misc"}))]
    {
        let mut story = kitchen_and_garden(folder, &["Sourdough bread in a pan"]);
        assert_eq!(proposals(&mut story, json!({})), (Vec::new(), json!(0)));
        assert_eq!(
            proposals(&mut story, conditions).0,
            [r#"Other bookmarks/Baking: ["Sourdough bread in a pan"]"#]
        );
    }
}

#[test]
fn today_suggests_a_folder_by_words_or_by_its_name_and_none_without_evidence() {
    let mut story = kitchen_and_garden("", &[]);
    for (title, site) in
        [("Sourdough bread rolls", "x"), ("Knitting socks", "y"), ("Tax forms", "z")]
    {
        story.chrome.make(OTHER, title, &format!("https://{site}.example/"));
    }
    story.chrome.save();
    let today = story.client.call("today", json!({"more": 3, "order": "newest"}));
    let hints = |title: &str| {
        list(&today["items"]).iter().find(|it| it["title"] == title).unwrap()["filedWith"].clone()
    };
    assert_eq!(hints("Sourdough bread rolls")[0]["folder"], "Other bookmarks/Baking");
    assert_eq!(
        hints("Knitting socks"),
        json!([{"folder": "Other bookmarks/Knitting", "links": 0}])
    );
    assert_eq!(hints("Tax forms"), Value::Null);
}

fn save(story: &mut Story, name: &str, folder: Option<&str>) -> Value {
    story.client.call(
        "save_links",
        json!({"into": "chrome", "links": [{"url": url(name), "title": name, "folder": folder}]}),
    )
}

#[test]
fn a_link_that_is_saved_into_a_browser_waits_like_any_other_change() {
    let mut story = Story::with("Recipes[r] / o");
    let first = save(&mut story, "a", Some("Recipes"));
    assert_eq!(first["results"][0]["folder"], "Bookmarks bar/Recipes");
    save(&mut story, "b", None);
    assert_eq!(story.batch(&first["batchId"])["status"], "waiting");
    assert_eq!(
        (save(&mut story, "a", None)["batchId"].take(), story.found("recipes").len()),
        (Value::Null, 2)
    );
    // A merge of all saved links neither doubles nor replaces these.
    let merge =
        story.client.call("export_clean", json!({"source": "chrome", "mergeFrom": ["saved"]}));
    assert!(merge["batchId"].is_null() && merge["waitingBatches"].is_null(), "{merge}");
    assert_eq!(story.apply(), "Recipes[r a] / o b");
    assert_eq!(story.batch(&first["batchId"])["status"], "applied");
    story.undo(&first["batchId"]);
    assert_eq!(story.apply(), "Recipes[r] / o b");
    save(&mut story, "a", Some("Recipes"));
    assert_eq!(story.apply(), "Recipes[r a] / o b");
}

#[test]
fn a_dropped_link_that_is_saved_again_returns_to_the_folder_that_is_asked_for() {
    let mut story = Story::with("Old[a b] Recipes[r]");
    story.drop("a");
    assert_eq!(story.apply(), "Old[b] Recipes[r]");
    let saved = save(&mut story, "a", Some("Recipes"));
    assert_eq!(saved["results"][0]["folder"], "Other bookmarks/Recipes");
    assert_eq!(story.apply(), "Old[b] Recipes[r a]");
    story.undo(&saved["batchId"]);
    assert_eq!(story.apply(), "Old[b] Recipes[r]");

    // A repeat changes nothing more. And it makes no difference whether the drop was applied.
    save(&mut story, "a", Some("Recipes"));
    assert!(save(&mut story, "a", Some("Recipes"))["batchId"].is_null());
    story.drop("b");
    let saved = save(&mut story, "b", Some("Recipes"));
    assert!(saved["nextStep"].to_string().contains("under their old titles"), "{saved}");
    assert_eq!(story.apply(), "Recipes[r a b]");
}

#[test]
fn a_save_says_when_it_is_in_no_browser_and_can_be_repeated_with_into() {
    let mut story = Story::with("o dropped");
    let plain =
        story.client.call("save_links", json!({"links": [{"url": url("a"), "title": "a"}]}));
    assert!(plain["nextStep"]["why"].to_string().contains("not in any browser"));
    let again = save(&mut story, "a", None);
    story.drop("dropped");
    for (name, folder) in [("o", Some("New")), ("dropped", None)] {
        assert_eq!(save(&mut story, name, folder)["results"][0]["folder"], Value::Null);
    }
    assert_eq!(story.apply(), "o dropped a");
    story.undo(&again["batchId"]);
    assert_eq!(story.apply(), "o dropped");
    story.client.refuses(
        "save_links",
        json!({"into": "opera", "links": [{"url": url("b")}]}),
        "not found",
    );
}

#[test]
fn a_folder_inside_a_nameless_one_is_proposed_by_a_path_that_leads_there() {
    let mut story = kitchen_and_garden("", &["Sourdough bread rolls"]);
    story.chrome.drag("Baking", "Icon");
    story.chrome.rename("Icon", "");
    let filing = story.client.call("browse", json!({"view": "filing", "detail": "full"}));
    let group = &filing["groups"][0];
    story.client.organize(
        json!({"changes": [{"ids": column(&group["links"], "id"), "toFolder": group["folder"]}]}),
    );
    assert!(story.apply().ends_with("Sourdough bread rye Sourdough bread rolls]]"));
}

#[test]
fn a_link_that_was_saved_here_first_finds_its_folder_by_every_route() {
    let mut story = Story::with("Recipes[r] Soups[s] / o");
    let link = |name: &str| json!({"url": url(name), "title": name, "folder": "Recipes"});
    story.client.call("save_links", json!({"links": [link("a"), link("b")]}));
    assert_eq!(save(&mut story, "a", None)["results"][0]["folder"], "Bookmarks bar/Recipes");
    story.client.call("export_clean", json!({"source": "chrome", "mergeFrom": ["saved"]}));
    assert_eq!(story.apply(), "Recipes[r a b] Soups[s] / o");

    let refile = json!({"changes": [{"ids": story.ids("a"), "toFolder": "Soups"}]});
    assert_eq!(story.client.call("organize", refile.clone())["newFolders"], Value::Null);
    story.client.organize(refile);
    let listed = story.client.call("browse", json!({"where": {"urls": [url("a")]}}));
    assert_eq!(column(&listed["groups"], "folder"), ["Bookmarks bar/Soups"]);
}

#[test]
fn a_reply_names_no_folder_in_which_nothing_was_filed() {
    let mut story = Story::with("Recipes[r] a");
    story.client.organize(json!({"changes": [{"fromFolder": "Recipes", "protect": true}]}));
    let decide =
        json!({"ids": story.ids("a"), "action": "keep", "toFolder": "Recipes", "redecide": true});
    assert_eq!(story.client.call("decide", decide)["filedIn"], Value::Null);
}
