//! The measurements, for our binary and for the peer.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::table::Yardstick::{Floor, Skim};
use super::table::{Row, Table, median, time};
use crate::world::{
    CHROME, Client, NOW_MS, STATE, World, column, mess, project, read_json, request,
};

const SLOW_RUNS: usize = 7;
const QUICK_RUNS: usize = 41;
const PEER_RUNS: usize = 3;
/// In skims.
const FIRST_CALL: f64 = 14.0;
/// A frequent word, a rare pair, and a miss.
const QUERIES: [&str; 3] = ["rust", "sourdough weeknight", "zeppelin"];

const FIREFOX_SAMPLE: &str = "tests/samples/firefox/j61ny0v9.default-esr/places.sqlite";

const START: &str = "start to the `initialize` reply";
const FIRST_SEARCH: &str = "`search_bookmarks`, first";
const WARM_SEARCH: &str = "`search_bookmarks`, warm";
const PROCESS: &str = "`process_bookmarks`, every link";
const GRAPH: &str = "`generate_graph`, saved";
const EXPORT: &str = "`export_bookmarks`, saved";

pub fn timed(client: &mut Client, line: &str) -> f64 {
    let mut reply = String::new();
    let ms = time(|| {
        client.send(line);
        // The peer also prints its progress on stdout.
        while !reply.starts_with('{') {
            reply = client.receive();
            assert!(!reply.is_empty(), "the process has ended");
        }
    });
    assert!(reply.contains("\"result\"") && !reply.contains("\"isError\":true"), "{reply:.500}");
    ms
}

pub fn repeated(runs: usize, client: &mut Client, tool: &str, arguments: Value) -> f64 {
    let line = request(tool, arguments);
    median(runs, |_| timed(client, &line))
}

fn search(run: usize) -> String {
    request("search_bookmarks", json!({"query": QUERIES[run % QUERIES.len()]}))
}

fn start_up(start: impl Fn() -> Client) -> f64 {
    median(201, |_| {
        let mut client = None;
        time(|| drop(client.insert(start()).method("initialize")))
    })
}

fn every_link(links: usize) -> Value {
    let entries = mess::generate(links, NOW_MS).into_iter().zip(0..);
    let list: Value = entries.map(|(link, id)| json!({"id": id.to_string(), "title": link.title, "url": link.url, "folder": link.folder})).collect();
    json!({"bookmarks": list})
}

pub fn ours(links: usize) -> Vec<Row> {
    let world = &World::with_mess(links);
    world.call("intake", json!({}));
    let mut table = Table::of(world);
    table.add_plain("a floor", None, median(11, |_| table.take(Floor)));
    table.add_plain("a skim", None, median(11, |_| table.take(Skim)));
    table.add_plain(START, None, start_up(|| world.start()));
    first_calls(world, &mut table);

    // One process does all the warm work, so its peak has every cache in it.
    let client = &mut world.start();
    daily_calls(client, &mut table);
    searches(client, &mut table);
    changes(world, client, links, &mut table);
    pictures(client, &mut table);
    table.add("`today` after one new save", Floor, 5.0, || after_a_save(world, client));
    let name = "`today` beside a changing 200 MB history";
    table.add(name, Skim, None, || beside_large_history(world, client));
    let peak = client.peak_mib().unwrap_or(f64::NAN);

    after_drops(world, links, &mut table);
    in_firefox(links, &mut table);
    let (processor, list) = (&mut world.start(), every_link(links));
    table.add(PROCESS, Skim, None, || repeated(SLOW_RUNS, processor, "process_bookmarks", list));
    table.add_plain("state.json, MiB", None, table.state.len() as f64 / 1_048_576.0);
    table.add_plain("peak memory, MiB", 250.0, peak);
    let peak = processor.peak_mib().unwrap_or(f64::NAN);
    table.add_plain("peak memory of `process_bookmarks`, MiB", 250.0, peak);
    table.rows
}

fn first_calls(world: &World, table: &mut Table) {
    let first = |tool| timed(&mut world.start(), &request(tool, json!({})));
    table.add("first `intake`", Floor, 7.0, || {
        median(SLOW_RUNS, |_| {
            fs::remove_dir_all(world.path(".bookmarks-lifecycle")).unwrap();
            first("intake")
        })
    });
    // The day's drip and the offer of a check are saved once.
    world.call("today", json!({}));
    world.call("overview", json!({}));
    for (name, tool) in [
        ("first call: `stats`", "stats"),
        ("first call: `today`", "today"),
        ("first call: `overview`", "overview"),
        ("first call: `browse`", "browse"),
    ] {
        table.add(name, Skim, FIRST_CALL, || median(SLOW_RUNS, |_| first(tool)));
    }
    let first_search = |run| timed(&mut world.start(), &search(run));
    table.add(FIRST_SEARCH, Skim, FIRST_CALL, || median(SLOW_RUNS, first_search));
}

fn daily_calls(client: &mut Client, table: &mut Table) {
    let queue = column(&client.call("today", json!({}))["items"], "id");
    let keep = |run: usize| request("decide", json!({"ids": [queue[run]], "action": "keep"}));
    table.add("`decide` of one item", Floor, 1.5, || median(11, |run| timed(client, &keep(run))));
    client.call("today", json!({"more": 11}));
    for (name, tool, arguments, target) in [
        ("`today`, warm", "today", json!({}), 0.1),
        ("`stats`, warm", "stats", json!({}), 0.1),
        ("`list_layer`, warm", "list_layer", json!({"layer": "inbox"}), 0.1),
        ("`browse`, a page", "browse", json!({}), 0.6),
    ] {
        table.add(name, Skim, target, || repeated(QUICK_RUNS, client, tool, arguments));
    }
    let mut overview = |runs| repeated(runs, client, "overview", json!({}));
    table.add("`overview`, state loaded", Skim, 6.0, || overview(1));
    table.add("`overview`, again", Skim, 6.0, || overview(SLOW_RUNS));
}

fn searches(client: &mut Client, table: &mut Table) {
    table.add(WARM_SEARCH, Skim, 0.4, || median(QUICK_RUNS, |run| timed(client, &search(run))));
    let reworded = json!({"query": "that bread article", "alternatives": [
        "sourdough recipe", "baking loaf", "starter guide", "yeast dough", "homemade bread", "Brot backen", "хлеб", "面包",
    ]});
    for (name, arguments, target) in [
        ("search for a word in most links", json!({"query": "com"}), 0.4),
        ("search with `closest`", json!({"query": "article about sourdogh recipes"}), 1.0),
        ("search with 8 alternatives", reworded, 1.0),
    ] {
        table.add(name, Skim, target, || {
            repeated(QUICK_RUNS, client, "search_bookmarks", arguments)
        });
    }
}

fn changes(world: &World, client: &mut Client, links: usize, table: &mut Table) {
    let tenth = oldest_tenth(links);
    let dropping = json!({"where": tenth, "action": "drop"});
    let filing = json!({"where": tenth, "changes": [{"toFolder": "Filed"}]});
    let readdressing =
        json!({"where": tenth, "changes": [{"findInUrl": "://", "replaceWith": "://new."}]});
    let sorting = json!({"where": {"folders": folders_of_a_tenth(client, links)}, "changes": [{"sortBy": "title"}]});
    for (name, tool, arguments, target) in [
        ("`sweep` of a tenth of the links", "sweep", dropping, 3.0),
        ("`organize` of a tenth of the links", "organize", filing, 3.0),
        ("sorting a tenth of the links", "organize", sorting, 4.0),
        ("re-addressing a tenth of the links", "organize", readdressing, 4.0),
    ] {
        table.add(name, Floor, target, || confirm_afresh(world, client, tool, &arguments));
    }
}

fn pictures(client: &mut Client, table: &mut Table) {
    let as_json = json!({"browser": "chrome", "save": "json"});
    for (name, tool, arguments, yardstick, target) in [
        ("`browse`, topics", "browse", json!({"view": "topics"}), Skim, Some(6.0)),
        (
            "`generate_graph`, the map",
            "generate_graph",
            json!({"format": "html"}),
            Floor,
            Some(6.0),
        ),
        (GRAPH, "generate_graph", json!({"save": true}), Floor, None),
        (EXPORT, "export_bookmarks", as_json, Floor, None),
    ] {
        table.add(name, yardstick, target, || repeated(SLOW_RUNS, client, tool, arguments));
    }
}

fn after_drops(world: &World, links: usize, table: &mut Table) {
    let client = &mut world.start();
    confirm(client, "sweep", &json!({"where": oldest_tenth(links), "action": "drop"}));
    table.add("`export_clean`, a tenth of the links dropped", Floor, 5.0, || {
        repeated(3, client, "export_clean", json!({"source": "chrome"}))
    });
    table.add("`history`, warm, after that", Skim, 0.6, || {
        repeated(QUICK_RUNS, client, "history", json!({}))
    });
    table.add("`check_links`, a report on every link", Floor, 5.0, || {
        read_a_report(world, client, links)
    });
    table.add("`overview`, after that", Skim, 6.0, || {
        repeated(SLOW_RUNS, client, "overview", json!({}))
    });
}

/// A `where` for just over a tenth of the links, scattered over several folders.
fn oldest_tenth(links: usize) -> Value {
    let mut dates: Vec<_> =
        mess::generate(links, NOW_MS).iter().filter_map(|link| link.added_ms).collect();
    dates.sort_unstable();
    let day = chrono::DateTime::from_timestamp_millis(dates[links / 10]).unwrap().date_naive();
    json!({"addedBefore": (day + chrono::Days::new(1)).to_string()})
}

/// The smallest folders at the second level that hold a tenth of the links between them.
fn folders_of_a_tenth(client: &mut Client, links: usize) -> Vec<Value> {
    let mut folders = client.call("browse", json!({"view": "folders"}))["folders"].take();
    let folders = folders.as_array_mut().unwrap();
    folders.retain(|it| it["path"].to_string().matches('/').count() == 1);
    folders.sort_by_key(|it| it["links"].as_u64());
    let mut sum = 0;
    let is_needed = |it: &&Value| {
        let before = sum;
        sum += it["links"].as_u64().unwrap() as usize;
        before < links / 10
    };
    let chosen: Vec<_> =
        folders.iter().take_while(is_needed).map(|it| it["path"].clone()).collect();
    assert!(sum >= links / 10);
    chosen
}

/// The time of the confirmed call alone.
fn confirm(client: &mut Client, tool: &str, arguments: &Value) -> f64 {
    let mut arguments = arguments.clone();
    arguments["confirm"] = client.call(tool, arguments.clone())["token"].take();
    timed(client, &request(tool, arguments))
}

/// Every run starts from the same state, which the preview loads.
fn confirm_afresh(world: &World, client: &mut Client, tool: &str, arguments: &Value) -> f64 {
    let before = fs::read(world.path(STATE)).unwrap();
    median(SLOW_RUNS, |_| {
        let ms = confirm(client, tool, arguments);
        let mut file = File::create(world.path(STATE)).unwrap();
        file.write_all(&before).unwrap();
        // Dated back as the server's own saves are, or it could not trust what it has loaded.
        file.set_modified(SystemTime::now() - Duration::from_secs(5)).unwrap();
        file.sync_all().unwrap();
        ms
    })
}

/// As lychee 0.24 writes one, with a tenth of the links dead and a tenth moved.
fn read_a_report(world: &World, client: &mut Client, links: usize) -> f64 {
    let (mut successes, mut errors) = (Vec::new(), Vec::new());
    for (link, line) in mess::generate(links, NOW_MS).into_iter().zip(1..) {
        let code = if line % 10 == 0 { 404 } else { 200 };
        let mut entry = json!({
            "url": link.url, "status": {"text": code.to_string(), "code": code},
            "span": {"line": line, "column": 1}, "duration": {"secs": 0, "nanos": 681517677},
        });
        if line % 10 == 1 {
            let hop = json!({"url": format!("https://new.example/{line}"), "code": 301});
            entry["redirects"] = json!({"origin": link.url, "redirects": [hop]});
        }
        if code == 404 { &mut errors } else { &mut successes }.push(entry);
    }
    let report = json!({
        "successful": successes.len(), "redirects": 0,
        "success_map": {"list": successes}, "error_map": {"list": errors},
    });
    let path = world.write("report.json", serde_json::to_vec_pretty(&report).unwrap());
    repeated(SLOW_RUNS, client, "check_links", json!({"report": path}))
}

/// Adds a link to Other bookmarks, as if it had just been saved.
pub fn save_in_chrome(world: &World, number: usize) {
    let path = world.path(CHROME).join("Bookmarks");
    let mut file = read_json(&path);
    let link = json!({
        "type": "url", "name": "New", "url": format!("https://new.example/{number}"),
        "id": format!("9000000{number}"), "date_added": ((NOW_MS + 11_644_473_600_000) * 1000).to_string(),
    });
    file["roots"]["other"]["children"].as_array_mut().unwrap().push(link);
    let mut saved = File::create(&path).unwrap();
    saved.write_all(&serde_json::to_vec_pretty(&file).unwrap()).unwrap();
    saved.sync_all().unwrap();
}

fn after_a_save(world: &World, client: &mut Client) -> f64 {
    median(SLOW_RUNS, |run| {
        save_in_chrome(world, run);
        let ms = timed(client, &request("today", json!({})));
        assert_eq!(client.call("today", json!({}))["items"][run]["fresh"], true);
        ms
    })
}

/// Returns the open database.
pub fn fill_large_history(world: &World) -> rusqlite::Connection {
    let database = rusqlite::Connection::open(world.path(CHROME).join("History")).unwrap();
    let fill = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 600000)
        INSERT INTO urls (url, title, visit_count, last_visit_time)
        SELECT printf('https://visited.example/%090d', i), printf('%080d', i), 1, 13400000000000000 + i * 1000000 FROM n;
        PRAGMA journal_mode = WAL;";
    database.execute_batch(fill).unwrap();
    assert!(fs::metadata(world.path(CHROME).join("History")).unwrap().len() > 200_000_000);
    database
}

/// The database stays open with a write-ahead log, as a running browser's does.
fn beside_large_history(world: &World, client: &mut Client) -> f64 {
    let database = fill_large_history(world);
    median(QUICK_RUNS, |run| {
        database
            .execute("UPDATE urls SET visit_count = visit_count + 1 WHERE id = ?", [run as i64 + 1])
            .unwrap();
        timed(client, &request("today", json!({})))
    })
}

/// Firefox keeps bookmarks and history in one database, so browsing changes the bookmarks' file.
fn in_firefox(links: usize, table: &mut Table) {
    let world = World::new();
    let places = world.path(".mozilla/firefox/bench.default/places.sqlite");
    fs::create_dir_all(places.parent().unwrap()).unwrap();
    fs::write(&places, fs::read(project(FIREFOX_SAMPLE)).unwrap()).unwrap();
    let mut database = rusqlite::Connection::open(places).unwrap();
    let filling = database.transaction().unwrap();
    for (link, n) in mess::generate(links, NOW_MS).iter().zip(1000..) {
        let place =
            "INSERT INTO moz_places (id, url, title, visit_count, guid) VALUES (?1, ?2, ?3, 1, ?1)";
        filling.execute(place, (n, &link.url, &link.title)).unwrap();
        let bookmark =
            "INSERT INTO moz_bookmarks (type, fk, parent, position, title, dateAdded, guid)
            SELECT 1, ?1, id, ?1, ?2, 1000 * ?3, ?1 FROM moz_bookmarks WHERE guid = 'unfiled_____'";
        filling.execute(bookmark, (n, &link.title, link.added_ms)).unwrap();
    }
    filling.commit().unwrap();
    let client = &mut world.start();
    assert!(client.call("intake", json!({}))["scanned"].as_u64().unwrap() >= links as u64);
    let mut while_browsing = |line: String| {
        median(SLOW_RUNS, |run| {
            let visit = "UPDATE moz_places SET visit_count = visit_count + 1 WHERE id = ?";
            database.execute(visit, [1000 + run as i64]).unwrap();
            timed(client, &line)
        })
    };
    let today = request("today", json!({}));
    table.add("Firefox, while browsing: `today`", Skim, None, || while_browsing(today));
    table.add("Firefox, while browsing: search", Skim, None, || while_browsing(search(0)));
}

/// The peer has no `save`: it sends a graph or an export in its reply.
pub fn peer(program: &Path, links: usize) -> Vec<(&'static str, f64)> {
    let world = World::with_mess(links);
    let start = || Client::spawn(world.command(program).stderr(Stdio::null()));
    let client = &mut start();
    vec![
        (START, start_up(start)),
        (FIRST_SEARCH, median(PEER_RUNS, |run| timed(&mut start(), &search(run)))),
        (WARM_SEARCH, median(PEER_RUNS, |run| timed(client, &search(run)))),
        (GRAPH, repeated(PEER_RUNS, client, "generate_graph", json!({"browser": "chrome"}))),
        (EXPORT, repeated(PEER_RUNS, client, "export_bookmarks", json!({"browser": "chrome"}))),
        // This alone takes the peer over a minute.
        (PROCESS, repeated(1, client, "process_bookmarks", every_link(links))),
    ]
}
