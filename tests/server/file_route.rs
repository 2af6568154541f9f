//! The saved files hold what they claim to, and the steps and losses fit the tree.

use std::fs;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::world::browser::{BAR, Browser, HOLDING};
use crate::world::{CHROME, PLACES, World, request, sample};

fn saved(export: &Value, key: &str) -> String {
    fs::read_to_string(export[key].as_str().unwrap()).unwrap()
}

#[test]
fn a_file_that_is_cut_short_is_not_exported() {
    let world = World::new();
    let whole = fs::read(sample("exports/chromium-bookmarks.html")).unwrap();
    let path = world.write("half.html", &whole[..whole.len() / 2]);
    world.start().refuses("export_clean", json!({"source": path}), "cut short");
}

#[test]
fn notes_attributes_and_nicknames_are_written_back_and_the_original_is_copied() {
    for (file, kept) in [
        (
            "cases/notes.html",
            ["<DD>ask about saggars", "TAGS=\"clay,wood fired\" PRIVATE=\"1\" TOREAD=\"1\""],
        ),
        ("cases/vivaldi-Bookmarks", ["<DD>ask about saggars", "SHORTCUTURL=\"pot.fire\""]),
    ] {
        let world = World::new();
        let export = world.call("export_clean", json!({"source": sample(file)}));
        for text in ["path", "backupPath"].map(|key| saved(&export, key)) {
            assert!(kept.iter().all(|part| text.contains(part)), "{text}");
        }
        assert_eq!(
            fs::read(export["originalPaths"][0].as_str().unwrap()).unwrap(),
            fs::read(sample(file)).unwrap()
        );
    }
}

#[test]
fn an_attribute_that_would_run_is_not_written_back() {
    let world = World::new();
    let path = world.write(
        "b.html",
        "<DT><A HREF=\"x:\" onMouseOver=\"run()\" X='\"><b'>T</A><DD><script>run()</script>",
    );
    let text = saved(&world.call("export_clean", json!({"source": path})), "path");
    assert!(
        text.contains(" X=\"&quot;&gt;&lt;b\">T</A>\n<DD>&lt;script&gt;")
            && !text.contains("onMouse"),
        "{text}"
    );
}

#[test]
fn losses_and_steps_come_from_the_tree() {
    let world = World::new();
    let mut chrome = Browser::new(&world, CHROME, &[(BAR, "https://a.example/")]);
    let mut client = world.start();
    let export = client.export("chrome");
    assert!(
        export["losses"] == json!([]) && !export["fileSteps"].to_string().contains("Imported"),
        "{export}"
    );

    for (folder, url) in [
        ("Bookmarks bar/Imported", "about:config"),
        ("A", "x:1"),
        ("A#2", "x:2"),
        ("B", ""),
        (HOLDING, "x:held"),
    ] {
        chrome.add(folder, url);
    }
    let export = client.export("chrome");
    let losses = export["losses"].to_string();
    assert!(
        ["about: pages", "same name (1 folder)", "Empty folders"]
            .iter()
            .all(|loss| losses.contains(loss)),
        "{losses}"
    );
    assert!(export["fileSteps"].to_string().contains("Imported (1)"));
    assert!(export["before"] == 4 && saved(&export, "path").contains("x:held"));

    chrome.renew_ids();
    chrome.delete("about:config");
    assert_eq!(
        client.call("verify_clean", json!({"source": "chrome"}))["nextStep"]["code"],
        "add-by-hand"
    );
}

#[test]
fn a_second_firefox_keyword_is_named_as_a_loss() {
    let world = World::new();
    world.install(&sample(PLACES), ".mozilla/firefox/p/places.sqlite");
    let add = "INSERT INTO moz_keywords (keyword, place_id, post_data) SELECT 'second', place_id, 'q=%s' FROM moz_keywords LIMIT 1";
    Connection::open(world.path(".mozilla/firefox/p/places.sqlite"))
        .unwrap()
        .execute_batch(add)
        .unwrap();
    let export = world.start().export("firefox");
    assert_eq!(
        (&export["losses"], &export["originalPaths"]),
        (&json!(["Only the first keyword is kept (1 link)."]), &json!([]))
    );
}

#[test]
fn a_database_that_is_being_written_gives_whole_snapshots() {
    const SNAPSHOTS: usize = 4;
    // On a loaded machine the server may rightly answer "busy" now and then, but not every time.
    const MOST_TRIES: usize = 12;

    let world = World::new();
    world.install(&sample(PLACES), ".mozilla/firefox/p/places.sqlite");
    let firefox = Connection::open(world.path(".mozilla/firefox/p/places.sqlite")).unwrap();
    let fill = "PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 20;
        WITH RECURSIVE n(i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n WHERE i < 3972)
        INSERT INTO moz_places (id, url, guid) SELECT i, printf('https://a.example/%0300d', i), i FROM n;
        INSERT INTO moz_bookmarks (id, type, fk, parent, position, guid) SELECT id, 1, id, 5, id, id FROM moz_places WHERE id >= 1000";
    firefox.execute_batch(fill).unwrap();
    let (is_over, writes) = (&AtomicBool::new(false), &AtomicUsize::new(0));
    let mut client = world.start();
    let (mut snapshots, mut others) = (0, Vec::new());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            for round in (0..20_000).take_while(|_| !is_over.load(Ordering::Relaxed)) {
                let shuffle = "UPDATE moz_bookmarks SET parent = 2 + (parent = 2), title = hex(randomblob(abs(random()) % 200)) WHERE id >= 1000 AND id % 20 = ?";
                firefox.execute(shuffle, [round % 20]).unwrap();
                writes.fetch_add(1, Ordering::Relaxed);
                std::thread::sleep(std::time::Duration::from_millis(2));
            }
        });
        for _ in 0..MOST_TRIES {
            let writes_before = writes.load(Ordering::Relaxed);
            let reply = client.exchange(request("export_clean", json!({"source": "firefox"})));
            let reply = reply.to_string();
            if !reply.contains(r#"\"before\":3000,"#) {
                others.push(reply);
            } else if writes.load(Ordering::Relaxed) > writes_before {
                // A success counts only if the database was written to during the call.
                snapshots += 1;
            }
            if snapshots == SNAPSHOTS {
                break;
            }
        }
        is_over.store(true, Ordering::Relaxed);
    });
    for reply in &others {
        assert!(reply.contains("the browser is busy"), "{reply}");
    }
    assert_eq!(snapshots, SNAPSHOTS, "{} exports were refused as busy", others.len());
    assert_eq!(client.export("firefox")["before"], 3000);
}
