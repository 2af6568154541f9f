//! Files as other programs write them, and as people spoil them.

use super::tests::{read, sample};

fn links(input: impl Into<Vec<u8>>) -> Vec<String> {
    read(input).unwrap().0
}

#[test]
fn each_service_gives_its_folders_date_and_tags() {
    const KILN: &str = "Kiln|https://a.example/kiln";
    for (file, folder, rest) in [
        ("karakeep.json", "Crafts/Pottery", "2020-09-13|clay,wood fired"),
        ("linkwarden.json", "Crafts/Pottery", "2020-09-13|clay,wood fired"),
        ("omnivore.json", "", "2020-09-13|clay,wood fired"),
        ("readwise.csv", "", "2020-09-13|clay,wood fired"),
        ("toby.json", "Pottery", "|"),
        ("floccus.xbel", "Pottery", "|"),
    ] {
        assert_eq!(
            links(sample(&format!("cases/{file}"))),
            [format!("{folder}|{KILN}|{rest}")],
            "{file}"
        );
    }
    assert!(read(sample("cases/toby.json")).unwrap().1.contains("no dates"));
    assert!(read(sample("cases/karakeep.json")).unwrap().1.contains("skipped"));
}

#[test]
fn markdown_and_quickmarks_are_lists() {
    assert_eq!(
        links(sample("cases/buku.md")),
        ["|Kiln|https://a.example/kiln||clay,wood fired", "|Glaze|https://b.example/glaze||"]
    );
    assert_eq!(
        links(sample("cases/qutebrowser-quickmarks")),
        ["|kiln|https://a.example/kiln||", "|my glaze|https://b.example/glaze||"]
    );
    assert_eq!(
        links(
            "See [A [1]](https://a.example/x_(y) \"tip\"), ![pic](https://i.example/) and [B](https://b.example/)."
        ),
        ["|A [1]|https://a.example/x_(y)||", "|B|https://b.example/||"]
    );
}

#[test]
fn passwords_are_refused_and_never_echoed() {
    for file in [
        sample("cases/Passwords.csv"),
        "url;Benutzer;Passwort\nhttps://bank.example/;kim;made-up".into(),
        "name,login_uri,login_password\nkim,https://bank.example/,made-up".into(),
        "notes,login_uri,login_password\n[kim](https://a.example/),https://bank.example/,made-up".into(),
        "# Mine\n\n- [A](https://a.example/)\n\n| Site | Password |\n|-|-|\n| [kim](https://bank.example/) | made-up |".into(),
        "* Mine\n** Bank\n|---|\n| URL | Passwort |\n| [[https://bank.example/][kim]] | made-up |".into(),
        r#"[{"url":"https://bank.example/","username":"kim","password":"made-up"}]"#.into(),
    ] {
        let message = read(file).unwrap_err().message;
        assert!(
            message.contains("passwords")
                && !message.contains("kim")
                && !message.contains("made-up")
        );
    }
}

#[test]
fn a_title_may_hold_the_separator() {
    for (text, title) in [
        ("https://a.example/ | Kiln | Pots\nhttps://b.example/ | B | C", "Kiln | Pots"),
        ("https://a.example/,Kiln, wood fired\nhttps://b.example/,Glaze", "Kiln, wood fired"),
        ("url,title\nhttps://a.example/,Kiln, wood fired", "Kiln, wood fired"),
        ("title,url\nKiln, wood fired,https://a.example/", "Kiln, wood fired"),
    ] {
        assert_eq!(links(text)[0], format!("|{title}|https://a.example/||"), "{text}");
    }
}

#[test]
fn odd_but_plain_entries_are_read() {
    for (text, link) in [
        (
            "title,url,time_added,tags,status\nA,\"https://a.example/\nx\",,,unread",
            "Unread|A|https://a.example/x||",
        ),
        (
            r#"{"bookmarks":[{"url":"https://a.example/","visit_count":1}]}"#,
            "||https://a.example/||",
        ),
        (
            r#"[{"url":"https://a.example/","title":"\\ud83d \ud83d\ude00 \ud83d"}]"#,
            "|\\ud83d 😀 \u{fffd}|https://a.example/||",
        ),
        (
            "<DT><A HREF=\"https://a.example/\">a &rsaquo; b &hearts;</A>",
            "|a › b ♥|https://a.example/||",
        ),
        (
            "<xbel><bookmark href='https://a.example/?a&amp;b' TAGS='x,y'><title>a &lt; b</title></bookmark></xbel>",
            "|a < b|https://a.example/?a&b||x,y",
        ),
        (
            r#"{"sidebar":{"containers":[{"items":[{"id":"t","childrenIds":["a"],"data":{"itemContainer":{"containerType":{"topApps":{}}}}},
                {"id":"a","data":{"tab":{"savedURL":"https://a.example/","savedTitle":"A"}}}]}]}}"#,
            "Favorites|A|https://a.example/||",
        ),
    ] {
        assert_eq!(links(text), [link], "{text}");
    }
    assert!(links(r#"{"roots":{},"version":1}"#).is_empty());
}

#[test]
fn a_guess_that_could_be_wrong_is_a_warning_instead() {
    let (found, warnings) = read("url,date\nhttps://a.example/,24-01-31\nreport.pdf,").unwrap();
    assert_eq!(found, ["||https://a.example/||"]);
    assert!(warnings.contains("ambiguous") && warnings.contains("(line 3)"), "{warnings}");

    let (found, warnings) =
        read("<DT><A HREF=\"https://a.example/'>A</A><DT><A HREF=\"https://b.example/\">B</A>")
            .unwrap();
    assert_eq!(found, ["|B|https://b.example/||"]);
    assert!(warnings.contains("(line 1)"), "{warnings}");
}

#[test]
fn near_copies_are_told_from_other_pages() {
    let lists: foldhash::HashMap<String, Vec<String>> =
        serde_json::from_slice(&sample("cases/pairs.json")).unwrap();
    for (name, urls) in lists {
        let keys: foldhash::HashSet<_> =
            urls.iter().map(|url| crate::model::page_key::page_key(url)).collect();
        assert_eq!(keys.len(), if name == "distinct" { 6 } else { 1 }, "{name}");
    }
}

#[test]
fn markdown_may_open_with_html_and_be_mostly_prose() {
    let text = "<p align=\"center\"><a href=\"https://s.example/?a&amp;b\">Shop</a></p>\n\n# Clay\n\nWords.\nMore \
        words.\n\n## CI/CD\n\n### Fire\n\n- [*Kiln*][k] - Hot.\n- [Top](#clay)\n\n## Wet\n\n\
        ```\ncurl https://code.example/\n```\n\n| a |\n|---|\n| [Slip](https://b.example/) |\n\n\
        See https://c.example/__a__, too.\n\n[k]: https://a.example/\n";
    let expected = [
        "|Shop|https://s.example/?a&b||",
        "CI/CD/Fire|Kiln|https://a.example/||",
        "Wet|Slip|https://b.example/||",
        "Wet|See , too|https://c.example/__a__||",
    ];
    assert_eq!(links(text), expected);
    assert!(read(text).unwrap().1.contains("code whose URLs were not read: 1"));
    let bent = "[A](https://a.example/)\n\n\t- [B](https://b.example/my file)\n\n---\n教程：https://c.example/，好\n\n\
        | Book | Stars |\n|---|---|\n| Dune | [4.2](https://d.example/) |\n\n[Work]: https://e.example/\n[[https://f.example/]]";
    let titles = [
        "A|https://a.example/",
        "B|https://b.example/my file",
        "教程：，好|https://c.example/",
        "Dune|https://d.example/",
        "Work|https://e.example/",
        "|https://f.example/",
    ];
    assert_eq!(links(bent), titles.map(|it| format!("|{it}||")));
    let mixed =
        links("- https://a.example/ | Kiln\n# Mine\n[Slip](https://b.example/)\nwww.c.example\n");
    assert_eq!(
        mixed,
        ["|Kiln|https://a.example/||", "|Slip|https://b.example/||", "||https://www.c.example||"]
    );
}

#[test]
fn a_list_reads_alike_however_it_is_typed() {
    for text in [
        "# Clay\n- Kiln: **https://a.example/**\n# Other\n",
        "# Clay\n- Kiln “https://a.example/”\n# Other\n",
        "## Clay\n- [Kiln](https://a.example/\n\n## Other",
        "## Clay\n- Kiln\n  https://a.example/\n\n## Other",
        "## Clay\n- [x] Kiln | https://a.example/\n\n## Other",
        "## Clay\n\n| Name | Link | Note |\n|-|-|-|\n| Kiln | [link](https://a.example/) | hot |\n## Other",
        "## Clay\n\n| Name | Link | Note |\n|-|-|-|\n| Kiln | https://a.example/ | hot |\n## Other",
        "## Clay\n- [Kiln](https://a.example/)\n```\n<DT><A HREF=\"https://b.example/\">B</A>\n```\n## Other",
        "---\ntitle: Mine\n---\n## Clay\n|Kiln|https://a.example/|hot|",
        "* Clay\n** \n- Kiln =https://a.example/=",
    ] {
        assert_eq!(links(text), ["Clay|Kiln|https://a.example/||"], "{text}");
    }
    for text in [
        "| Name | Link |\n|-|-|\n| Kiln | [link](https://a.example/) |",
        "- Kiln, https://a.example/",
        "Mine\n\nReset the password, then see:\n- [Kiln](https://a.example/)",
    ] {
        assert_eq!(links(text), ["|Kiln|https://a.example/||"], "{text}");
    }
    let (_, warnings) =
        read("- [A](https://a.example/)\n- [B](b.example/page)\n- c.example/page").unwrap();
    assert!(warnings.contains("(line 2, line 3)"), "{warnings}");
    assert_eq!(links("## A\nhttps://a.example/Yahoo!"), ["A||https://a.example/Yahoo!||"]);
    let sheet = "https://a.example/;Kiln;[hot](https://b.example/)\nhttps://c.example/;A glaze;";
    assert_eq!(links(sheet)[0], "|Kiln|https://a.example/||");
    assert!(read("> ".repeat(5000) + "[A](https://a.example/)\n").is_err());
    assert!(read("{\\rtf1 https://a.example/}").unwrap_err().message.contains("plain text"));
}

#[test]
fn org_mode_and_delicious_give_folders_tags_and_dates() {
    let org = "#+TITLE: Links\n* Crafts\n** [[https://a.example/][Kiln]] :clay:fire:\n:PROPERTIES:\n\
        :CREATED: [2020-09-13 Sun]\n:END:\n** Glaze\n:URL: https://b.example/\n** Wet\n- [[https://c.example/]] and \
        [[*Crafts][up]]\n#+BEGIN_SRC sh\nhttps://code.example/\n#+END_SRC\n";
    let expected = [
        "Crafts|Kiln|https://a.example/|2020-09-13|clay,fire",
        "Crafts|Glaze|https://b.example/||",
        "Crafts/Wet||https://c.example/||",
    ];
    assert_eq!(links(org), expected);
    let posts = "<?xml version=\"1.0\"?><posts user=\"me\"><post href=\"https://a.example/?a&amp;b\" \
        description=\"Kiln\" tag=\"clay fire\" time=\"2020-09-13T12:00:00Z\"/></posts>";
    assert_eq!(links(posts), ["|Kiln|https://a.example/?a&b|2020-09-13|clay,fire"]);
    assert!(read(&posts[..posts.len() - 8]).is_err());
}

#[test]
fn a_declared_encoding_is_believed_and_a_cut_character_is_placed() {
    let xbel = b"<?xml version=\"1.0\" encoding=\"ISO-8859-2\"?><xbel><bookmark href=\"https://a.example/\">\
        <title>\xb1</title></bookmark></xbel>";
    let (found, warnings) = read(&xbel[..]).unwrap();
    assert_eq!((&*found[0], &*warnings), ("|ą|https://a.example/||", ""));
    let cut = b"https://a.example/ caf\xc3\xa9\nhttps://b.example/ caf\xc3\n";
    assert!(read(&cut[..]).unwrap().1.contains("line 2"));
}

#[test]
fn hand_kept_lists_read_as_they_are_meant() {
    let sections = "Clay||https://a.example/one|| Clay||https://a.example/two|| \
        Glaze||https://a.example/three|| Glaze||https://a.example/four||";
    let read_case = |name| read(sample(&format!("cases/lists/{name}"))).unwrap();
    assert_eq!(read_case("md-bare.md").0.join(" "), sections);
    assert_eq!(read_case("org-bare.org").0.join(" ").replace(":|", "|"), sections);
    for (name, expected) in [
        ("md-badge.md", &["|Build|https://ci.example/run||", "|Kiln|https://a.example/kiln||"][..]),
        (
            "md-clip.md",
            &[
                "|Firing a kiln|https://a.example/kiln|2024-06-20|pottery",
                "|a side link|https://b.example/side||",
            ],
        ),
        (
            "org-bracket-title.org",
            &[
                "Papers|[1234.5678] Clay at scale|https://a.example/abs/1||",
                "Papers|Clay [video] notes|https://a.example/abs/2||",
                "Papers|Clay notes [pdf]|https://a.example/abs/3||",
            ],
        ),
        (
            "org-abbrev.org",
            &[
                "Reading|Kiln|https://w.example/wiki/Kiln||",
                "Reading|Glaze|https://w.example/wiki/Glaze||",
                "Reading|Home|https://a.example/||",
            ],
        ),
    ] {
        let (found, warnings) = read_case(name);
        assert_eq!((found.join("\n"), &*warnings), (expected.join("\n"), ""), "{name}");
    }
    assert_eq!(
        links("https://c.example/4, https://c.example/5"),
        ["||https://c.example/4||", "||https://c.example/5||"]
    );
}

#[test]
fn what_a_list_does_not_define_is_warned_of() {
    let org = "* Reading\n- [[wp:Kiln][Kiln]]\n- [[id:7][A note]]\n- [[https://a.example/][Home]]";
    assert!(read(org).unwrap().1.ends_with("URL: 1 (line 2)"));
    let clip = "---\ntitle: Kilns: a guide\nsource: https://a.example/\n---\n";
    assert!(read(clip).unwrap().1.contains("not valid YAML"));
}

#[test]
fn words_and_separators_are_given_to_no_wrong_link() {
    let below =
        "# A\nhttps://a.example/1\nAbout one\nhttps://a.example/2\n# B\nhttps://a.example/3";
    assert_eq!(links(below)[1], "A||https://a.example/2||");
    assert_eq!(links(below.replace('\n', "\r")), links(below));
    assert_eq!(links("https://a.example/1;https://a.example/2").len(), 2);
    assert_eq!(links("Six - https://a.example/6."), ["|Six|https://a.example/6||"]);
    assert_eq!(
        links("* A\n[[https://a.example/?q[0]][List]]"),
        ["A|List|https://a.example/?q[0]||"]
    );
}
