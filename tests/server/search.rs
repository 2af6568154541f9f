//! Finding a link as people remember it.

use serde_json::{Value, json};

use crate::world::browser::Browser;
use crate::world::{CHROME, Client, EDGE, World, column, sample};

fn titles(found: &Value, key: &str) -> Vec<Value> {
    found.get(key).map(|list| column(list, "title")).unwrap_or_default()
}

fn search(client: &mut Client, query: &str) -> Value {
    client.call("search_bookmarks", json!({"query": query}))
}

fn with_cases(world: &World) -> Client {
    let more = "title,url,date,note\n\
        Genetic algorithm basics,https://a.example/1,2019-03-01,\n\
        Pinterest in China,https://a.example/2,2019-03-01,\n\
        Markov chains explained,https://a.example/3,2019-03-01,\n\
        An article of clothing,https://a.example/4,2019-03-01,\n\
        Scrum guide,https://a.example/5,2015-06-01,\n\
        Scrum,https://a.example/6,2021-06-01,\n\
        MySQL 性能优化秘籍,https://a.example/7,2019-03-01,\n\
        東京の天気予報,https://a.example/8,2019-03-01,\n\
        Glaze,https://a.example/9,2019-03-01,ask about saggars\n";
    let mut client = world.start();
    for path in [sample("cases/search.html"), world.write("more.csv", more)] {
        client.call("intake", json!({"path": path}));
    }
    client
}

#[test]
fn exact_queries_find_just_their_links_in_imported_files() {
    let world = World::new();
    let mut client = with_cases(&world);
    for (query, title) in [
        ("c#", "C# records"),
        ("C++", "C++ templates"),
        ("почта", "Почта России"),
        ("异步", "Rust异步编程指南"),
        ("istanbul isik", "IŞIK ve İstanbul"),
        ("strasse", "Große Straße"),
        ("#clay", "Kiln"),
        ("\"for potters\"", "SQL tutorial for potters"),
        ("saggars", "Glaze"),
    ] {
        assert_eq!(titles(&search(&mut client, query), "results"), [title], "{query}");
    }
    assert_eq!(search(&mut client, "c")["results"][0]["title"], "C pointers");
    for query in ["\"potters for\"", "#cla"] {
        assert_eq!(search(&mut client, query)["total"], 0, "{query}");
    }
}

#[test]
fn each_way_of_misremembering_is_forgiven_but_selects_nothing() {
    let world = World::new();
    let mut client = with_cases(&world);
    for (query, title) in [
        ("genetic algorithms", "Genetic algorithm basics"),
        ("почты", "Почта России"),
        ("pintrest china", "Pinterest in China"),
        ("that article about markov chains", "Markov chains explained"),
        ("sql tutorial advanced", "SQL tutorial for potters"),
        ("scrum 2015", "Scrum guide"),
        ("mysql秘籍", "MySQL 性能优化秘籍"),
        ("東京天気", "東京の天気予報"),
    ] {
        let found = search(&mut client, query);
        assert_eq!(
            (&found["total"], &found["closest"][0]["title"]),
            (&json!(0), &json!(title)),
            "{query}"
        );
        assert_eq!(client.preview_drop(json!({"query": query}))["count"], 0, "{query}");
    }
}

#[test]
fn a_query_that_shares_nothing_or_says_nothing_gets_a_clear_answer() {
    let world = World::new();
    let mut client = with_cases(&world);
    for (query, message) in [
        ("zeppelin 2019", "or any like them"),
        ("that article about zeppelins", "or any like them"),
        ("?!", "no letters"),
    ] {
        let found = search(&mut client, query);
        assert!(
            titles(&found, "closest").is_empty() && found["message"].to_string().contains(message),
            "{found}"
        );
    }
    for query in [" ", "\"\"", &"a ".repeat(33)] {
        client.refuses("search_bookmarks", json!({"query": query}), "1 to 32 words");
    }
}

#[test]
fn search_sees_saved_links_waiting_edits_and_files_that_are_gone() {
    let world = World::new();
    Browser::new(&world, CHROME, &[("A", "https://b.example/soup")]);
    let mut client = with_cases(&world);
    std::fs::remove_file(world.path("more.csv")).unwrap();
    client.call("intake", json!({}));
    client.call(
        "save_links",
        json!({"links": [{"url": "https://b.example/tea", "title": "Tea", "note": "from Mira"}]}),
    );
    client.organize(json!({"where": {"query": "soup"}, "changes": [{"title": "Minestrone", "addTags": ["warm"]}]}));
    for (arguments, title) in [
        (json!({"query": "mira", "browser": "saved"}), "Tea"),
        (json!({"query": "minestrone #warm"}), "Minestrone"),
        (json!({"query": "example", "tag": "warm"}), "Minestrone"),
        (json!({"query": "saggars", "browser": "file:more.csv"}), "Glaze"),
        (json!({"query": "scrum", "where": {"addedBefore": "2016"}}), "Scrum guide"),
    ] {
        assert_eq!(
            titles(&client.call("search_bookmarks", arguments.clone()), "results"),
            [title],
            "{arguments}"
        );
    }
}

#[test]
fn filters_work_before_any_intake_and_keep_to_their_browser() {
    let world = World::new();
    Browser::new(
        &world,
        CHROME,
        &[("Recipes", "https://a.example/soup"), ("Work", "https://a.example/plan")],
    );
    Browser::new(&world, EDGE, &[("Taxes", "https://a.example/soup")]);
    let mut client = world.start();
    let found =
        client.call("search_bookmarks", json!({"query": "example", "where": {"folder": "Work"}}));
    assert_eq!(
        (titles(&found, "results"), found["results"][0].get("itemId")),
        (vec![json!("plan")], None)
    );
    assert_eq!(
        client.call("search_bookmarks", json!({"query": "taxes", "browser": "chrome"}))["total"],
        0
    );
    assert!(world.state_folder().is_empty());
}
