use std::path::Path;

use super::*;
use crate::model::random::Random;

const TEXT_SAMPLES: &[&str] = &[
    "chromium/Default/Bookmarks",
    "exports/chromium-bookmarks.html",
    "exports/firefox-bookmarks.html",
    "exports/firefox-bookmarks.json",
    "exports/instapaper.csv",
    "exports/pocket.csv",
    "exports/raindrop.csv",
    "odd/arc-sidebar.json",
    "odd/opera.json",
    "odd/safari.xml",
];
const PINBOARD: &str = r#"[{"href":"https://a.example/","description":"Café","extended":"a note","time":"2017-07-14T02:40:00Z","tags":"x y"}]"#;
const URL_LIST: &str = "My links\n\nhttps://a.example/é,1\n- https://b.example/ | Bee\n# a comment\nSea - https://c.example/\nwww.d.example\n";

pub fn sample(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name)).unwrap()
}

fn texts() -> impl Iterator<Item = String> {
    TEXT_SAMPLES
        .iter()
        .map(|name| String::from_utf8(sample(name)).unwrap())
        .chain([PINBOARD.into(), URL_LIST.into()])
}

/// Each link as `folder|title|url|day|tags`, and the warnings.
pub fn read(input: impl Into<Vec<u8>>) -> Result<(Vec<String>, String), Failure> {
    let mut log = ParseLog::default();
    let line = |bookmark: &crate::model::Bookmark| {
        let (link, folder) = (&bookmark.link, bookmark.folder.as_deref().unwrap_or_default());
        let day = link.added_at.map(|at| at.day()).unwrap_or_default();
        format!("{folder}|{}|{}|{day}|{}", link.title, link.url, link.tags().join(","))
    };
    let lines = crate::model::outline::Outline::of(&parse_any(&input.into(), &mut log)?)
        .bookmarks
        .iter()
        .map(line)
        .collect();
    Ok((lines, log.into_warnings().join("; ")))
}

#[track_caller]
fn check(input: impl Into<Vec<u8>>, links: &[&str], warning: &str) {
    let (found, warnings) = read(input).unwrap();
    assert_eq!(found, links);
    assert!(warnings.contains(warning) && warning.is_empty() == warnings.is_empty(), "{warnings}");
}

#[test]
fn the_odd_browsers() {
    let arc = [
        "Favorites|Mail|https://mail.example/|2017-07-14|",
        "Personal/Café|My name|https://pinned.example/||",
        "Work|Split|https://split.example/||",
    ];
    check(sample("odd/arc-sidebar.json"), &arc, "");
    check(
        sample("odd/opera.json"),
        &["Bookmarks bar|Bar|https://bar.example/||", "Speed Dial|Dial|https://dial.example/||"],
        "",
    );
    check(
        sample("odd/vivaldi.json"),
        &["Bookmarks|Above|https://above.example/||", "Bookmarks|Below|https://below.example/||"],
        "",
    );
    for name in ["odd/safari.plist", "odd/safari.xml"] {
        check(
            sample(name),
            &[
                "Favorites|🍁 Åre 東京|https://are.example/||",
                "Reading List|Later|https://later.example/|2017-07-14|",
            ],
            "",
        );
    }
}

#[test]
fn the_services() {
    let tides = "Unread|Tides, explained|https://blog.example.org/tides|2017-07-14|sea,to read";
    check(
        sample("exports/pocket.csv"),
        &[tides, "Read Archive|Café list|https://cafe.example/|2020-09-13|"],
        "",
    );
    check(sample("exports/instapaper.csv"), &[tides], "lack of a readable URL: 1 (line 3)");
    assert_eq!(
        read(sample("exports/raindrop.csv")).unwrap().0[0],
        "Recipes|Crème brûlée, step by step|https://recipes.example/creme|2021-03-04|food,dessert"
    );
    check(PINBOARD, &["|Café|https://a.example/|2017-07-14|x,y"], "");
    let pocket = r#"<html><h1>Unread</h1><ul><li><a href="https://a.example/" time_added="1500000000" tags="x">A</a></li></ul></html>"#;
    check(pocket, &["Unread|A|https://a.example/|2017-07-14|x"], "");
    check(
        URL_LIST,
        &[
            "||https://a.example/é,1||",
            "|Bee|https://b.example/||",
            "|Sea|https://c.example/||",
            "||https://www.d.example||",
        ],
        "line 1",
    );
}

#[test]
fn html_dates_in_any_unit_or_none() {
    let attributes = [
        "ADD_DATE=1500000000",
        "add_date='1500000000000'",
        "ADD_DATE=\"1500000000000000\"",
        "",
        "ADD_DATE=\"\"",
        "ADD_DATE=\"0\"",
    ];
    let html = attributes.map(|date| format!("<DT><A HREF=\"x:\" {date}>T</A>")).concat();
    check(html, &[["|T|x:|2017-07-14|"; 3], ["|T|x:||"; 3]].concat(), "");
}

#[test]
fn html_takes_any_url_but_not_notes_queries_or_vivaldis_trash() {
    let html = r#"<DL><DT><A HREF="about:blank">a</A><DD>see <a href="https://note.example/">this</a>
        <DT><A HREF="javascript:void(0)">b <b>c</b></A><DT><A HREF="place:sort=8">q</A>
        <DT><A HREF="http://bookmark.placeholder.url/">---</A><DT><H3>Trash</H3><DL><DT><A HREF="x:">x</A></DL></DL>"#;
    check(html, &["|a|about:blank||", "|b <b>c</b>|javascript:void(0)||"], "Trash");
}

#[test]
fn one_ruined_row_costs_only_itself() {
    let good = ["|A|https://a.example/||", "|C|https://c.example/||"];
    check(
        "title,url\nA,https://a.example/\n\"B,https://b.example/\nC,https://c.example/\n",
        &good,
        "1 (line 3)",
    );
    check(
        "<DT><A HREF=\"https://a.example/\">A</A>\n<DT><A HREF=\"https://b.example/>B</A>\n<DT><A HREF=\"https://c.example/\">C</A>",
        &good,
        "1 (line 2)",
    );
    check(
        r#"[{"url":"https://a.example/","title":"A"},null,{"url":{}},{"url":"https://c.example/","title":"C"}]"#,
        &good,
        "URL: 2",
    );
    let chromium = r#"{"roots":{"other":{"name":"O","children":[7,{"type":"url"},{"url":"x:","name":null,"date_added":[]}]}}}"#;
    check(chromium, &["O||x:||"], "URL: 2");
}

#[test]
fn a_table_as_people_save_it() {
    for table in [
        "url,title,date\nhttps://a.example/,Café,2017-07-14\n",
        "My links;;\r\n\r\n URL ;TITLE;Date Added\r\n;;\r\nhttps://a.example/;Café;14.07.2017\r\n",
        "sep=|\nName|Link|Created\n\"Café\"|https://a.example/|7/14/2017",
        "Title\tPage URL\ttimestamp\rCafé\thttps://a.example/\t42930\r",
        "```csv\nurl,title,date\nhttps://a.example/,Café,\"July 14, 2017\"\n```\n",
    ] {
        check(table, &["|Café|https://a.example/|2017-07-14|"], "");
    }
    check(
        *b"url,title\nhttps://a.example/,Caf\xe9",
        &["|Café|https://a.example/||"],
        "windows-1252",
    );
    check("url,date\nhttps://a.example/,01/02/2024", &["||https://a.example/||"], "ambiguous");
    check(
        "A page,https://a.example/\nAnother,https://b.example/",
        &["|A page|https://a.example/||", "|Another|https://b.example/||"],
        "",
    );
    assert!(
        read("https://a.example/,A\nhttps://b.example/,B")
            .unwrap_err()
            .message
            .contains("add a header")
    );
}

#[test]
fn every_text_format_reads_the_same_in_other_encodings_and_line_ends() {
    for text in texts() {
        let marked = format!("\u{feff}{text}");
        let variants: [Vec<u8>; 4] = [
            marked.clone().into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.replace("\r\n", "\n").replace('\n', "\r\n").into(),
        ];
        let clean = read(text).unwrap();
        assert!(!clean.0.is_empty());
        variants.into_iter().for_each(|variant| assert_eq!(read(variant).unwrap(), clean));
    }
}

#[test]
fn a_file_of_no_known_format_is_refused_without_its_content() {
    for text in [
        "SECRET=1\nTOKEN=2",
        r#"{"SECRET":"x"}"#,
        r#"[{"SECRET":1}]"#,
        r#"<html><a href="https://SECRET.example/">x</a></html>"#,
        "name,SECRET\na,b",
    ] {
        let failure = read(text).unwrap_err();
        assert!(failure == unrecognized() && !failure.message.contains("SECRET"), "{text}");
    }
}

#[test]
fn folders_are_read_100_deep_and_refused_beyond_200() {
    let nestings = [
        (
            "<!DOCTYPE NETSCAPE-Bookmark-file-1>",
            "<DT><H3>f</H3><DL>",
            "<DT><A HREF=x:>x</A>",
            "</DL>",
            "",
        ),
        (r#"{"roots":{"other":"#, r#"{"children":["#, r#"{"url":"x:"}"#, "]}", "}}"),
        (r#"{"root":"placesRoot","children":["#, r#"{"children":["#, r#"{"uri":"x:"}"#, "]}", "]}"),
        (
            "<plist><dict><key>Children</key><array>",
            "<dict><key>Children</key><array>",
            "<dict><key>URLString</key><string>x:</string></dict>",
            "</array></dict>",
            "</array></dict></plist>",
        ),
    ];
    let check_depths = move || {
        for (start, open, link, close, end) in nestings {
            let nested = |depth| {
                read([start, &open.repeat(depth), link, &close.repeat(depth), end].concat())
            };
            assert_eq!([100, 200].map(|depth| nested(depth).unwrap().0.len()), [1, 1], "{start}");
            assert_eq!(
                [201, 50_000].map(|depth| nested(depth).unwrap_err()),
                [too_deep(), too_deep()],
                "{start}"
            );
        }
    };
    // A debug build's frames are large, and a test thread's stack is small.
    std::thread::Builder::new().stack_size(8 << 20).spawn(check_depths).unwrap().join().unwrap();
}

#[test]
fn truncated_and_mutated_input_never_panics() {
    let splinters = [
        "\"",
        "<",
        ">",
        "&#",
        "\n",
        "{",
        "[",
        "]",
        ",",
        ":",
        "\0",
        "é",
        "<DL>",
        "<A ",
        "9999999999999999999",
        "-",
        "'",
        "```",
    ];
    let binaries = ["odd/safari.plist", "exports/firefox-bookmarks.jsonlz4"].map(sample);
    let (mut random, mut outcomes) = (Random(1), [0, 0]);
    for original in texts().map(String::into_bytes).chain(binaries) {
        for _ in 0..250 {
            let mut bytes = original.clone();
            for _ in 0..=random.below(4) {
                let at = random.below(bytes.len() + 1);
                let end = (at + random.below(12)).min(bytes.len());
                match random.below(5) {
                    0 => bytes.truncate(at),
                    1 => bytes[at..end]
                        .iter_mut()
                        .take(1)
                        .for_each(|byte| *byte = random.below(256) as u8),
                    _ => drop(bytes.splice(at..end, random.pick(&splinters).bytes())),
                }
            }
            outcomes[usize::from(read(bytes).is_ok())] += 1;
        }
    }
    assert!(outcomes.iter().all(|count| *count > 500), "{outcomes:?}");
}
