use std::process::Output;

use serde_json::{Value, json};

use crate::world::{BINARY, CHROME, Client, World, column, snapshot};

fn run(world: &World, arguments: &[&str]) -> (Option<i32>, String, String) {
    let Output { status, stdout, stderr } = world.command(BINARY).args(arguments).output().unwrap();
    (status.code(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

#[test]
fn flags_answer_on_the_right_stream_with_the_right_code() {
    let world = World::new();
    for (arguments, code, out, error) in [
        (&["--help"][..], 0, "Usage:", ""),
        (&["--version"], 0, env!("CARGO_PKG_VERSION"), ""),
        (&["--call", "stats"], 0, "\n  \"counts\": {", ""),
        (&["--call", "list_layer", "{\"layer\":\"attic\"}"], 1, "", "one of: inbox"),
        (&["--call", "stats", "{oops"], 2, "", "not valid JSON"),
        (&["--call", "search_bookmarks", "query=night", "train"], 2, "", "query=\"night train\""),
        (&["--call", "browse", "where.site="], 2, "", "has no value"),
        (&["--call", "browse", "where=a", "where.site=b"], 2, "", "both a value and keys"),
        (&["--call", "browse", "where..site=b"], 2, "", "not a key=value pair"),
        (&["--call", "restore", "ids=abcdef"], 1, "not-found", ""),
        (&["today"], 2, "", "bookmarks-lifecycle --call today"),
        (&["help"], 2, "", "bookmarks-lifecycle --help"),
        (&["--demo", "search", "rust"], 2, "", "--demo --call search_bookmarks query=rust"),
        (&["--call", "browse", "where.kind=null"], 2, "", "has no value"),
        (&["--call", "browse", "limit=1", "limit=2"], 2, "", "given twice"),
        (&["--call", "browse", "{}", "limit=2"], 2, "", "the only argument"),
        (&["--call", "browse", "{}", "{\"limit\":2}"], 2, "", "the only argument"),
        (&["search", "rust", "limit=3"], 2, "", "search_bookmarks query=rust limit=3"),
        (&["--call", "browse", "limit=abc"], 1, "", "--help browse\nGive key=value pairs"),
        (&["--call", "search_bookmarks", "query=a", "."], 2, "", "put it before --call"),
        (&["--call", "list_bookmarks", "{}", "~/"], 0, "bookmarks", ""),
        (&["--doctor", "--repair"], 2, "", "only one of"),
        (&["two", "words"], 2, "", "--help"),
        (&["--tools", "library", "--call", "stats"], 1, "", "Unknown tool"),
        (&["--tools=workspace"], 1, "", "No workspace is set"),
        (&["--tools", "kitchen"], 2, "", "lifecycle, library"),
        (&["--frobnicate"], 2, "", "--help"),
    ] {
        let result = run(&world, arguments);
        let holds =
            |text: &str, part: &str| text.contains(part) && text.is_empty() == part.is_empty();
        assert!(
            result.0 == Some(code) && holds(&result.1, out) && holds(&result.2, error),
            "{arguments:?}: {result:?}"
        );
    }
    assert!(snapshot(&world.path("")).is_empty(), "reading an empty state writes nothing");
}

#[test]
fn the_demo_reads_nothing_of_the_users_and_leaves_nothing() {
    let mut world = World::new();
    world.chromium(CHROME, &[("Mine", "https://mine.example/")]);
    world.set("BOOKMARKS_LIFECYCLE_SOURCES", world.path(CHROME).display());
    world.set("BOOKMARKS_LIFECYCLE_STATE_DIR", "~/state");
    let before = snapshot(&world.path(""));
    let report: Value =
        serde_json::from_str(&run(&world, &["--demo", "--call", "intake"]).1).unwrap();
    assert_eq!(
        (&report["scanned"], column(&report["sources"], "id")),
        (&json!(516), vec![json!("chrome:Default")])
    );
    assert_eq!(run(&world, &["--demo", "--call", "intake", "{\"path\":\"~\"}"]).0, Some(1));
    let (code, tour, errors) = run(&world, &["--tour"]);
    assert_eq!((code, &*errors), (Some(0), ""));
    assert!(
        tour.lines().count() < 60 && !tour.contains("null") && !tour.contains("Mine"),
        "{tour}"
    );
    assert!(tour.contains("[verify_clean] The browser matches the export."), "{tour}");
    assert_eq!(snapshot(&world.path("")), before);
}

#[test]
fn pairs_make_nested_keys_and_lists_and_a_call_fails_only_if_every_entry_does() {
    let world = World::new();
    world.chromium(CHROME, &[("A", "https://a.example/?x=1"), ("B", "https://b.example/")]);
    world.call("intake", json!({}));
    let call = |line: &str| {
        let (code, out, _) = run(&world, &Vec::from_iter(line.split(' ')));
        (code, serde_json::from_str::<Value>(&out).unwrap())
    };
    assert_eq!(call("--call browse where.urls=https://a.example/?x=1").1["total"], 1);
    assert_eq!(call("--call browse where.sites=a.example where.sites=b.example").1["total"], 2);
    let id = call("--call today limit=1").1["items"][0]["id"].take();
    let id = id.as_str().unwrap();
    assert_eq!(call(&format!("--call decide ids=abcdef ids={id} action=keep")).0, Some(0));
    assert_eq!(call(&format!("--call decide ids=abcdef ids={id} action=keep")).0, Some(1));
}

#[test]
fn a_folder_with_the_name_of_a_tool_is_still_a_workspace() {
    let world = World::new();
    world.write("today/a.txt", "");
    let mut command = world.command(BINARY);
    command.current_dir(world.path("")).args(["today", "--call", "list_bookmarks"]);
    assert!(command.output().unwrap().status.success());
}

#[test]
fn tool_sets_choose_tools_prompts_and_advice() {
    let mut world = World::with_mess(600);
    assert!(
        world.call("intake", json!({}))["nextStep"]["why"]
            .to_string()
            .contains("clear_the_backlog")
    );
    world.set("BOOKMARKS_LIFECYCLE_TOOLS", "Lifecycle");
    let mut client = world.start();
    assert_eq!(column(&client.method("tools/list")["tools"], "name").len(), 7);
    assert_eq!(
        column(&client.method("prompts/list")["prompts"], "name"),
        ["clean_up_my_bookmarks", "daily_triage"]
    );
    assert!(!client.text("today", json!({})).contains("sweep"));
}

#[test]
fn an_invalid_setting_fails_only_the_tools_that_need_it() {
    for (name, value, tool) in [
        ("BOOKMARKS_LIFECYCLE_PENDING_HOURS", "-1", "today"),
        ("BOOKMARKS_LIFECYCLE_WATCHING_DAYS", "NaN", "stats"),
        ("BOOKMARKS_LIFECYCLE_DRIP_PER_DAY", "lots", "today"),
        ("BOOKMARKS_LIFECYCLE_NOW", "yesterday", "stats"),
        ("BOOKMARKS_LIFECYCLE_STATE_DIR", "${HOME}/state", "stats"),
        ("BOOKMARKS_LIFECYCLE_MAX_REPLY_BYTES", "1kB", "today"),
        ("CHROMIUM_BOOKMARKS_PATH", "${PROFILE}", "intake"),
    ] {
        let mut world = World::new();
        world.set(name, value);
        let mut client = world.start();
        client.refuses(tool, json!({}), name);
        client.call("process_bookmarks", json!({"bookmarks": []}));
    }
}

#[test]
fn the_debug_log_names_method_tool_and_duration_but_no_url() {
    let mut world = World::new();
    world.chromium(CHROME, &[("Private", "https://me:secret@private.example/")]);
    world.set("RUST_LOG", "trace");
    let log = std::fs::File::create(world.path("log")).unwrap();
    let mut client = Client::spawn(world.command(BINARY).stderr(log));
    client.call("intake", json!({}));
    client.call("search_bookmarks", json!({"query": "private"}));
    let log = std::fs::read_to_string(world.path("log")).unwrap();
    assert!(
        log.contains("method=\"tools/call\" tool=intake duration=")
            && !log.contains("rivate")
            && !log.contains("secret"),
        "{log}"
    );
}
