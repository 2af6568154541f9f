//! Each documented limit is refused with its cause, and the server goes on.
//! On Linux the server runs under a cap of 512 MiB of data.

use std::io::Write;

use serde_json::json;

use crate::world::{BINARY, Client, STATE, World, request};

fn capped(world: &World) -> Client {
    if !cfg!(target_os = "linux") {
        return world.start();
    }
    Client::spawn(world.command("/bin/sh").args(["-c", "ulimit -d 524288; exec \"$0\"", BINARY]))
}

fn sparse(world: &World, name: &str, bytes: u64) {
    std::fs::File::create(world.write(name, "")).unwrap().set_len(bytes).unwrap();
}

#[test]
fn an_endless_line_is_refused_without_being_held() {
    let world = World::new();
    let mut client = capped(&world);
    let mebibyte = vec![b'x'; 1 << 20];
    (0..600).for_each(|_| client.input.write_all(&mebibyte).unwrap());
    assert!(client.exchange("")["error"]["message"].to_string().contains("64 MiB"));
    assert_eq!(client.method("ping"), json!({}));
    assert!(client.peak_mib().is_none_or(|peak| peak < 100.0));
}

#[test]
fn requests_that_would_swell_in_memory_are_refused() {
    let world = World::new();
    let mut client = capped(&world);
    let with_list = |list: String| {
        request("process_bookmarks", json!({"bookmarks": "LIST"})).replace("\"LIST\"", &list)
    };
    let empties = |count| format!("[{}{{}}]", "{},".repeat(count));
    for (line, cause) in [
        (with_list(empties(1_100_000)), "2,000,000 values"),
        (with_list(format!("\"{}\"", empties(5_000_000))), "2,000,000 values"),
        (with_list("[{\"children\":".repeat(5000) + "[]" + &"}]".repeat(5000)), "recursion limit"),
        ("[".repeat(1_000_000), "Parse error"),
        (empties(1000), "1 to 1000 messages"),
        (request("search_bookmarks", json!({"query": "x".repeat(5000)})), "4096 characters"),
    ] {
        let reply = client.exchange(line);
        assert!(reply["error"]["message"].to_string().contains(cause), "{reply:.300}");
    }
    assert_eq!(client.exchange(b"\xff\xfe")["error"]["code"], -32700);
    assert_eq!(client.method("ping"), json!({}));
}

#[test]
fn files_that_are_too_much_are_refused() {
    let mut world = World::new();
    world.set("BOOKMARKS_MCP_WORKSPACE", "~");
    sparse(&world, "huge", (512 << 20) + 1);
    sparse(&world, ".vscode/bookmarks.json", (16 << 20) + 1);
    world.write("many", format!("[{}\"x:\"]", "\"x:\",".repeat(200_000)));
    world.write(
        "marks",
        "# L\n- [a](https://a.example/)\n".to_owned()
            + &"some **bold** and _italic_ text\n".repeat(1_000_000),
    );
    world.write("deep", format!("<DT><A HREF=x:>x</A>{}", "<DT><H3>f</H3><DL>".repeat(201)));
    world.write("bomb", b"mozLz40\0\xff\xff\xff\x03\0");
    let mut client = capped(&world);
    for (path, cause) in [
        ("huge", "512 MiB"),
        ("many", "200,000 entries"),
        ("marks", "Markdown marks"),
        ("deep", "200 deep"),
        ("bomb", "damaged"),
        ("absent", "not_found"),
    ] {
        client.refuses("intake", json!({"path": path}), cause);
    }
    client.refuses("list_bookmarks", json!({}), "16 MiB");
    sparse(&world, STATE, (1 << 30) + 1);
    client.refuses("stats", json!({}), "1024 MiB");
}

#[cfg(unix)]
#[test]
fn a_pipe_or_a_device_is_refused_without_blocking() {
    let world = World::new();
    assert!(
        std::process::Command::new("mkfifo").arg(world.path("pipe")).status().unwrap().success()
    );
    let mut client = capped(&world);
    for path in ["pipe", "/dev/zero"] {
        client.refuses("intake", json!({"path": path}), "not a regular file");
    }
}

#[test]
fn files_that_would_swell_in_memory_get_an_answer() {
    let world = World::new();
    let mut client = capped(&world);
    let links: String =
        (0..1000).map(|n| format!("<DT><A HREF=\"https://a.example/{n}\">A</A>\n")).collect();
    let deep_folders: String =
        (0..3000).map(|n| format!("x://a,{n}{}\n", "/a".repeat(99))).collect();
    for (bytes, answer) in [
        (vec![b'\n'; 38 << 20], "the file is empty"),
        ([b"url,title\n".into(), vec![b','; 17 << 20]].concat(), "16,000,000 cells"),
        (format!("<DT><A HREF=x: TAGS={}>", "a,".repeat(2_000_001)).into(), "2,000,000 tags"),
        (format!("<xbel>{}", "<a>".repeat(4_000_000)).into(), "4,000,000 XML tags"),
        (format!("url,folder\n{deep_folders}").into(), "200,000 entries"),
        ([b"<DL>\xe9".into(), vec![b' '; 268 << 20]].concat(), "not UTF-8"),
        (
            format!("<DT><H3>{}</H3><DL>{links}</DL>", "n".repeat(1_200_000)).into(),
            "names are too long",
        ),
    ] {
        let reply = client.exchange(request("intake", json!({"path": world.write("file", bytes)})));
        assert!(reply.to_string().contains(answer), "{reply}");
    }
}

#[test]
fn one_url_may_stand_in_40_000_folders() {
    let world = World::new();
    let rows: String = (0..40_000).map(|n| format!("https://a.example/,f{n}\n")).collect();
    let path = world.write("links.csv", format!("url,folder\n{rows}"));
    let report = capped(&world).call("intake", json!({"path": path}));
    assert_eq!((&report["scanned"], &report["added"]), (&json!(40_000), &json!(1)));
}
