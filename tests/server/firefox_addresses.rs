//! In Firefox a change of address leaves tags behind, and moves a keyword. Neither happens unsaid.

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::world::page::page_plan;
use crate::world::{Client, PLACES, World, sample};

const OLD: &str = "https://example.net/deep";
const NEW: &str = "http://localhost:3000/";

fn firefox() -> (World, Connection, Client) {
    let world = World::new();
    world.install(&sample(PLACES), &format!(".mozilla/{PLACES}"));
    let places = Connection::open(world.path(&format!(".mozilla/{PLACES}"))).unwrap();
    let mut client = world.start();
    client.call("intake", json!({}));
    (world, places, client)
}

fn add_keyword(places: &Connection, keyword: &str, url: &str) {
    let sql =
        "INSERT INTO moz_keywords (keyword, place_id) SELECT ?, id FROM moz_places WHERE url = ?";
    assert_eq!(places.execute(sql, [keyword, url]).unwrap(), 1);
}

fn old_to_new() -> Value {
    json!({"changes": [{"findInUrl": OLD, "replaceWith": NEW}]})
}

#[test]
fn a_change_of_address_that_would_delete_a_keyword_is_skipped_with_the_reason() {
    let (_world, places, mut client) = firefox();
    add_keyword(&places, "kold", OLD);
    assert_eq!(client.call("organize", old_to_new())["count"], 1);
    add_keyword(&places, "knew", NEW);
    let preview = client.call("organize", old_to_new());
    assert_eq!(
        (&preview["count"], &preview["skipped"]),
        (&json!(0), &json!({"keywordInTheWay": 1}))
    );
    assert!(preview["nextStep"]["why"].to_string().contains("keyword"));
}

#[test]
fn a_keyword_that_is_added_after_the_change_keeps_it_out_of_the_plan() {
    let (_world, places, mut client) = firefox();
    add_keyword(&places, "kold", OLD);
    client.organize(old_to_new());
    assert_eq!(client.export("firefox")["changes"]["readdressed"], 1);
    add_keyword(&places, "knew", NEW);
    let export = client.export("firefox");
    assert_eq!(page_plan(&export)["changes"], json!([]));
    assert!(export["warnings"].to_string().contains("keyword"), "{export}");
}

#[test]
fn tags_that_stay_behind_at_the_old_address_are_marked_and_counted() {
    let (_world, _places, mut client) = firefox();
    let tag = client.call("browse", json!({"view": "tags"}))["tags"][0]["tag"].take();
    let tagged = client.call("browse", json!({"where": {"tag": tag}, "detail": "full"}));
    let id = &tagged["groups"][0]["links"][0]["id"];
    let request = json!({"changes": [{"ids": [id], "url": "https://elsewhere.example/"}]});
    assert!(
        client.call("organize", request.clone())["sample"][0]
            .to_string()
            .contains("loses its tags")
    );
    let batch = client.organize(request)["batchId"].take();
    let export = client.export("firefox");
    assert_eq!(export["tagsWaiting"], export["changes"]["readdressed"]);
    assert!(export["tagsWaiting"].as_u64().unwrap() > 0);
    client.call("undo", json!({"batchId": batch}));
    assert!(client.export("firefox").get("tagsWaiting").is_none());
}

/// Makes the change with a tag added, gives Firefox that tag as an import of the clean file would,
/// adds a note, and undoes the change.
fn undo_after_an_import(mut change: Value) -> Value {
    let (_world, places, mut client) = firefox();
    let tag = client.call("browse", json!({"view": "tags"}))["tags"][0]["tag"].take();
    change["addTags"] = json!([tag]);
    let request = |change: Value| json!({"where": {"urls": [OLD]}, "changes": [change]});
    let batch = client.organize(request(change))["batchId"].take();
    let sql = "INSERT INTO moz_bookmarks (type, fk, parent, position, guid)
        SELECT 1, p.id, b.id, 99, 'importedTag_' FROM moz_places p, moz_bookmarks b
        WHERE p.url = ? AND b.type = 2 AND b.title = ?";
    assert_eq!(places.execute(sql, [OLD, tag.as_str().unwrap()]).unwrap(), 1);
    client.organize(request(json!({"addNote": "unrelated"})));
    client.call("undo", json!({"batchId": batch}))
}

#[test]
fn undo_does_not_claim_to_remove_a_tag_that_firefox_has_by_now() {
    let alone = undo_after_an_import(json!({}));
    assert_eq!(alone["results"][0]["reason"], "changed-in-browser", "{alone}");
    let with_a_move = undo_after_an_import(json!({"toFolder": "Elsewhere"}));
    assert_eq!(with_a_move["count"], 1);
    assert!(with_a_move["nextStep"].to_string().contains("did not change back"), "{with_a_move}");
}
