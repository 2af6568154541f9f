//! How often search finds a known link from a query as people remember it, beside SQLite's FTS5.
//! With `filing`, how often the right folder is suggested for a link.
//!
//!     cargo bench --bench quality -- [FILE...]
//!     cargo bench --bench quality -- filing FILE...
//!
//! Each file is any bookmark file that `intake` reads. With none, it uses generated links.

mod world;

mod bench {
    pub mod filing;
    pub mod queries;
}

use std::collections::HashSet;
use std::path::PathBuf;

use bench::queries::{KINDS, Known, Maker};
use rusqlite::Connection;
use serde_json::{Value, json};
use world::{Client, World, column, read_json};

const QUERIES_PER_KIND: usize = 100;
const FIRST: usize = 5;

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this too, without the flag.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return;
    }
    let files: Vec<_> = arguments
        .iter()
        .filter(|argument| !argument.starts_with("--"))
        .map(PathBuf::from)
        .collect();
    if let Some((first, files)) = files.split_first()
        && first.as_os_str() == "filing"
    {
        return report_filing(files);
    }
    if files.is_empty() {
        report("generated links", &World::with_mess(3000), json!({}));
    }
    for file in files {
        let path = file.canonicalize().expect("the file exists");
        report(&file.display().to_string(), &World::new(), json!({"path": path}));
    }
}

fn report_filing(files: &[PathBuf]) {
    println!(
        "| File | Filed links | Among the two | Placed | Of those, right |\n|---|--:|--:|--:|--:|"
    );
    let row = |name: &str, links: usize, [among_two, placed, right]: [f64; 3]| {
        println!("| {name} | {links} | {among_two:.1}% | {placed:.1}% | {right:.1}% |");
    };
    let (mut links, mut means) = (0, [0.0; 3]);
    for file in files {
        let world = World::new();
        let (mut client, path) = (world.start(), file.canonicalize().expect("the file exists"));
        let source = client.call("intake", json!({"path": path}))["sources"][0]["id"].take();
        let tally = bench::filing::measure(&mut client, &source);
        row(&file.display().to_string(), tally.asked, tally.shares());
        links += tally.asked;
        means
            .iter_mut()
            .zip(tally.shares())
            .for_each(|(mean, share)| *mean += share / files.len() as f64);
    }
    row("**mean**", links, means);
}

fn report(name: &str, world: &World, intake: Value) {
    let mut client = world.start();
    let source = client.call("intake", intake)["sources"][0]["id"].take();
    let saved = client.call("export_bookmarks", json!({"browser": source, "save": "json"}));
    let links = known_links(&read_json(saved["path"].as_str().unwrap()));
    let baseline = baseline(&links);
    println!(
        "\n{name}: {} links\n\n| Kind | Queries | Ours | FTS5 |\n|---|--:|--:|--:|",
        links.len()
    );
    let row = |kind: &str, [queries, ours, theirs]: [usize; 3]| {
        let share = |hits| 100.0 * hits as f64 / queries as f64;
        println!("| {kind} | {queries} | {:.1}% | {:.1}% |", share(ours), share(theirs));
    };
    let mut maker = Maker::new(&links);
    let mut all = [0; 3];
    for (kind, make) in KINDS {
        let mut of_kind = [0; 3];
        for (link, query) in maker.queries(make, QUERIES_PER_KIND) {
            let hits =
                [true, finds(&mut client, &query, link), baseline_finds(&baseline, &query, link)];
            for (at, is_hit) in hits.into_iter().enumerate() {
                if is_hit {
                    of_kind[at] += 1;
                    all[at] += 1;
                }
            }
        }
        if of_kind[0] > 0 {
            row(kind, of_kind);
        }
    }
    row("**all**", all);
}

/// One for each URL.
fn known_links(export: &Value) -> Vec<Known> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut seen = HashSet::new();
    let bookmarks = export["profiles"][0]["bookmarks"].as_array().unwrap().iter();
    let known = |bookmark: &Value| Known {
        url: text(&bookmark["url"]),
        title: text(&bookmark["title"]),
        folder: text(&bookmark["folder"]),
        note: text(&bookmark["note"]),
        tags: bookmark["tags"].as_array().into_iter().flatten().map(text).collect(),
        year: bookmark["date_added"].as_str().map(|date| date[..4].into()),
    };
    bookmarks.filter(|bookmark| seen.insert(&bookmark["url"])).map(known).collect()
}

fn finds(client: &mut Client, query: &str, link: &Known) -> bool {
    let found = client.call("search_bookmarks", json!({"query": query, "limit": FIRST}));
    let urls = ["results", "closest"]
        .iter()
        .filter_map(|key| found.get(key))
        .flat_map(|list| column(list, "url"));
    // A reply cuts a long URL.
    let shown: String = link.url.chars().take(500).collect();
    urls.take(FIRST).any(|url| url == shown)
}

fn baseline(links: &[Known]) -> Connection {
    let database = Connection::open_in_memory().unwrap();
    database.execute_batch("CREATE VIRTUAL TABLE links USING fts5(title, url, folder, tags, note, tokenize = 'porter unicode61')").unwrap();
    for Known { title, url, folder, tags, note, .. } in links {
        database
            .execute(
                "INSERT INTO links VALUES (?, ?, ?, ?, ?)",
                [title, url, folder, &tags.join(" "), note],
            )
            .unwrap();
    }
    database
}

/// Any word, ranked by BM25. A phrase stays one.
fn baseline_finds(database: &Connection, query: &str, link: &Known) -> bool {
    let words = query.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let any_word = words.map(|word| format!("\"{word}\"")).collect::<Vec<_>>().join(" OR ");
    let expression = if query.starts_with('"') { query } else { &any_word };
    let mut select = database
        .prepare("SELECT url FROM links WHERE links MATCH ? ORDER BY rank, rowid LIMIT ?")
        .unwrap();
    let mut urls =
        select.query_map((expression, FIRST as i64), |row| row.get::<_, String>(0)).unwrap();
    urls.any(|url| url.unwrap() == link.url)
}
