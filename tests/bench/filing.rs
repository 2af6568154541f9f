//! How well folders are suggested. A tenth of the filed links is taken out of its folders and left loose,
//! and the server is asked where those belong. That is done ten times, so that each link has its turn.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use crate::world::page::list;
use crate::world::{Client, NOW_MS, World, read_json};

const TURNS: usize = 10;

/// Each figure counts links.
#[derive(Default)]
pub struct Tally {
    pub asked: usize,
    /// One of the link's real folders is among the two of `filedWith`.
    pub among_two: usize,
    /// `browse` with the view `filing` gives the link a folder.
    pub placed: usize,
    pub placed_rightly: usize,
}

impl Tally {
    /// In percent: among the two, placed, and right among those placed.
    pub fn shares(&self) -> [f64; 3] {
        [
            (self.among_two, self.asked),
            (self.placed, self.asked),
            (self.placed_rightly, self.placed),
        ]
        .map(|(part, whole)| 100.0 * part as f64 / whole.max(1) as f64)
    }
}

/// `client` has taken in the one source that is to be measured.
pub fn measure(client: &mut Client, source: &Value) -> Tally {
    let mut saved = |format: &str| {
        let reply = client.call("export_bookmarks", json!({"browser": source, "save": format}));
        reply["path"].as_str().unwrap().to_owned()
    };
    let (html, export) =
        (std::fs::read_to_string(saved("html")).unwrap(), read_json(saved("json")));
    let bookmarks = list(&export["profiles"][0]["bookmarks"]);
    let mut folders_by_url: HashMap<&str, HashSet<&str>> = HashMap::new();
    for bookmark in bookmarks {
        let folder = bookmark["folder"].as_str().unwrap_or_default();
        folders_by_url.entry(bookmark["url"].as_str().unwrap()).or_default().insert(folder);
    }
    let all_folders: HashSet<_> = folders_by_url.values().flatten().copied().collect();
    let roots: HashSet<_> = all_folders.into_iter().filter(|it| is_root(client, it)).collect();
    folders_by_url.retain(|_, folders| folders.is_disjoint(&roots));

    let mut tally = Tally::default();
    for turn in 0..TURNS {
        let mut of_this_turn = folders_by_url.clone();
        of_this_turn.retain(|url, _| turn_of(url) == turn);
        let urls = bookmarks.iter().map(|bookmark| bookmark["url"].as_str().unwrap());
        ask(&with_loose_links(&html, urls, &of_this_turn), &of_this_turn, &mut tally);
    }
    tally
}

/// Only a browser's own top folder refuses to be renamed.
fn is_root(client: &mut Client, folder: &str) -> bool {
    let rename = json!({"changes": [{"fromFolder": folder, "renameTo": "renamed"}]});
    let mut is_refused = || {
        client
            .exchange(crate::world::request("organize", rename.clone()))
            .to_string()
            .contains("own top folders")
    };
    folder.is_empty() || (!folder.contains('/') && is_refused())
}

fn turn_of(url: &str) -> usize {
    let hash = url
        .bytes()
        .fold(0_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    (hash >> 20) as usize % TURNS
}

/// The file with these links at its end, in no folder, and dated later than any other link.
/// The file has each bookmark on a line of its own, in the order of `urls`.
fn with_loose_links<'a>(
    html: &str,
    mut urls: impl Iterator<Item = &'a str>,
    loose: &HashMap<&str, HashSet<&str>>,
) -> String {
    let (mut rest, mut moved) = (String::new(), String::new());
    for line in html.split_inclusive('\n') {
        let is_bookmark =
            line.trim_start().starts_with("<DT><A") && !line.contains("HREF=\"place:");
        if is_bookmark && urls.next().is_some_and(|url| loose.contains_key(url)) {
            let undated = line.replacen(" ADD_DATE=", " FORMER_DATE=", 1);
            moved += &undated.replacen("<A ", &format!("<A ADD_DATE=\"{}\" ", NOW_MS / 1000), 1);
        } else {
            rest += line;
        }
    }
    assert_eq!(urls.next(), None, "the two exports list the same bookmarks");
    rest.insert_str(rest.rfind("</DL>").unwrap(), &moved);
    rest
}

fn ask(html: &str, real_folders: &HashMap<&str, HashSet<&str>>, tally: &mut Tally) {
    let world = World::new();
    let mut client = world.start();
    client.call("intake", json!({"path": world.write("links.html", html)}));
    // A link whose URL a reply masks or cuts is not found here, and so counts as a miss.
    let is_right = |link: &Value, folder: &Value| {
        let real = real_folders.get(link["url"].as_str().unwrap())?;
        Some(real.contains(&*folder.as_str()?.replace("\\/", "/")))
    };
    tally.asked += real_folders.len();

    for _ in 0..real_folders.len().div_ceil(100) {
        client.call("today", json!({"more": 100, "order": "newest", "limit": 1}));
    }
    for item in all_pages(&mut client, "today", json!({}), "items") {
        let mut hints = item["filedWith"].as_array().into_iter().flatten();
        tally.among_two +=
            usize::from(hints.any(|hint| is_right(&item, &hint["folder"]) == Some(true)));
    }
    for group in
        all_pages(&mut client, "browse", json!({"view": "filing", "detail": "full"}), "groups")
    {
        for is_right in
            list(&group["links"]).iter().filter_map(|link| is_right(link, &group["folder"]))
        {
            tally.placed += 1;
            tally.placed_rightly += usize::from(is_right);
        }
    }
}

fn all_pages(client: &mut Client, tool: &str, mut arguments: Value, key: &str) -> Vec<Value> {
    let mut entries = Vec::new();
    loop {
        let mut page = client.call(tool, arguments.clone());
        entries.extend(list(&page[key]).iter().cloned());
        arguments["offset"] = page["nextOffset"].take();
        if arguments["offset"].is_null() {
            return entries;
        }
    }
}
