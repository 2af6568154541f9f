//! Other projects' files, which are not part of this one. `BOOKMARKS_SHARED` names the folder
//! that holds `public/`.

use std::path::PathBuf;

use serde_json::json;

use crate::world::World;

fn public(relative: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("BOOKMARKS_SHARED").expect("BOOKMARKS_SHARED is set"))
        .join("public")
        .join(relative)
}

/// Firefox's two files have 24 links each, of which 3 are `place:` queries.
const COUNTS: &str = "shaarli/chromium_flat.htm 9, shaarli/chromium_nested.htm 18, shaarli/delicious.htm 5, \
    shaarli/empty.htm 0, shaarli/firefox_flat.htm 21, shaarli/firefox_nested.htm 21, \
    shaarli/google_bookmarks_nested.htm 6, shaarli/internet_explorer_11_flat.htm 18, \
    shaarli/internet_explorer_11_nested.htm 27, shaarli/netscape_basic.htm 2, shaarli/netscape_multiline.htm 3, \
    shaarli/netscape_nested.htm 8, shaarli/netscape_extended.htm 1, shaarli/safari_folded.htm 3, \
    shaarli/scuttle.htm 4, shaarli/scuttle_new_line.htm 1, shaarli/shaarli.htm 6, shaarli/shaarli_markdown.htm 3, \
    shaarli/shaarli_legacy.htm 2, shaarli/shaarli_with_tabs_and_spaces.htm 1, \
    shaarli/shaarli_with_whitespace_tags.htm 1, safari-bookmarks-cli/Bookmarks.bin 5, \
    safari-bookmarks-cli/Bookmarks.xml 5, wallabag/pocket.csv 7, wallabag/ril_export.html 2, \
    wallabag/instapaper-export.csv 4, wallabag/pinboard_export 3, wallabag/firefox-bookmarks.json 2, \
    wallabag/chrome-bookmarks 1, shiori/pocket-new.csv 1, shiori/pocket-old.csv 1";

#[test]
#[ignore = "needs BOOKMARKS_SHARED"]
fn every_public_bookmark_file_gives_its_count() {
    for (file, count) in COUNTS.split(", ").filter_map(|pair| pair.split_once(' ')) {
        assert_eq!(
            World::new().call("intake", json!({"path": public(file)}))["scanned"].to_string(),
            count,
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs BOOKMARKS_SHARED"]
fn safari_gives_its_bookmarks_and_its_history() {
    let world = World::new();
    world.install(&public("safari-bookmarks-cli/Bookmarks.bin"), "Library/Safari/Bookmarks.plist");
    world.install(&public("plaso/History.db"), "Library/Safari/History.db");
    let profile = &world
        .call("export_bookmarks", json!({"browser": "safari", "data_type": "both"}))["profiles"][0];
    let visits = profile["history"]["urls"].as_array().unwrap();
    assert_eq!((profile["bookmarks"].as_array().unwrap().len(), visits.len()), (5, 19));
    assert!(visits.iter().all(|visit| visit["last_visit"].as_str().unwrap().starts_with("2017-")));
}
