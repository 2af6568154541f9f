//! Awkward collections, in which a cost could grow faster than the size. Each times a change and
//! its export.

use std::io::{Cursor, Write};

use serde_json::{Value, json};

use super::table::time;
use crate::world::browser::{Browser, OTHER, url};
use crate::world::{CHROME, Client, World};

/// A name, a size, and the milliseconds that a size takes.
type Shape = (&'static str, usize, fn(usize) -> f64);

pub const ALL: [Shape; 5] = [
    ("near copies of one page, all but one dropped", 20_000, |size| near_copies(size, size)),
    ("the same, half of them dropped", 20_000, |size| near_copies(size, size / 2)),
    ("a rename over empty folders", 100_000, rename_over_empty_folders),
    ("merging a ZIP of one-link files", 9_000, merge_an_archive),
    ("200 changes, each on every link", 20_000, many_changes),
];

fn taken_in(world: &World, fill: impl FnOnce(&mut Browser)) -> Client {
    let mut chrome = Browser::of(world, CHROME, "kept");
    fill(&mut chrome);
    chrome.save();
    let mut client = world.start();
    client.call("intake", json!({}));
    client
}

fn change_and_export(client: &mut Client, tool: &str, arguments: Value) -> f64 {
    time(|| {
        assert!(client.confirmed(tool, arguments)["count"].as_u64().unwrap() > 0);
        client.export("chrome");
    })
}

fn near_copies(size: usize, dropped: usize) -> f64 {
    let world = World::new();
    let client = &mut taken_in(&world, |chrome| {
        for number in 0..size {
            let title = if number < dropped { "spare" } else { "other" };
            chrome.make(OTHER, title, &url(&format!("page?utm_source={number}")));
        }
    });
    let dropping = json!({"where": {"duplicates": true, "words": "spare"}, "action": "drop"});
    change_and_export(client, "sweep", dropping)
}

fn rename_over_empty_folders(size: usize) -> f64 {
    let world = World::new();
    let client = &mut taken_in(&world, |chrome| {
        let folder = chrome.make(OTHER, "Work", "");
        chrome.make(folder, "a", &url("a"));
        (0..size).for_each(|number| _ = chrome.make(folder, &number.to_string(), ""));
    });
    let renaming = json!({"changes": [{"fromFolder": "Work", "toFolder": "Job"}]});
    change_and_export(client, "organize", renaming)
}

fn merge_an_archive(size: usize) -> f64 {
    let world = World::new();
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for number in 0..size {
        archive
            .start_file(format!("{number}.html"), zip::write::SimpleFileOptions::default())
            .unwrap();
        let link = format!("<DT><A HREF=\"{}\">{number}</A>", url(&number.to_string()));
        write!(archive, "<DL><DT><H3>{number}</H3><DL>{link}</DL></DL>").unwrap();
    }
    let path = world.write("many.zip", archive.finish().unwrap().into_inner());
    let client = &mut taken_in(&world, |_| ());
    time(|| {
        let export = client.call("export_clean", json!({"source": "chrome", "mergeFrom": [path]}));
        assert_eq!(export["changes"]["added"], size);
    })
}

fn many_changes(size: usize) -> f64 {
    let world = World::new();
    let client = &mut taken_in(&world, |chrome| {
        (0..size).for_each(|number| _ = chrome.make(OTHER, "link", &url(&number.to_string())));
    });
    let changes: Value = (0..200).map(|number| json!({"toFolder": format!("F{number}")})).collect();
    change_and_export(client, "organize", json!({"where": {"words": "link"}, "changes": changes}))
}
