use super::*;

/// Each link is a title and a URL.
fn index(links: &[(&str, &str)]) -> Index {
    let mut index = Index::with_capacity(links.len());
    for (title, url) in links {
        index.add(SearchField::Title, title);
        index.finish(url, None);
    }
    index
}

fn search(index: &Index, typed: &[Query]) -> Hits {
    let wordings = Wordings::new(typed, index, Scope::Everything);
    index.search(&wordings, Scope::Everything, |_| true, |_| true, (10, 10))
}

#[track_caller]
fn check(links: &[(&str, &str)], query: &Query, titles: &[&str]) {
    let found = search(&index(links), std::slice::from_ref(query)).exact;
    assert_eq!(found.into_iter().map(|at| links[at].0).collect::<Vec<_>>(), titles, "{query:?}");
}

#[test]
fn a_whole_word_in_the_title_beats_every_other_match() {
    let links = [
        ("Bank", "https://trustee.example/"),
        ("Antitrust law", "https://a.example/1"),
        ("Home", "https://rust.example/"),
        ("Rustic bread", "https://a.example/2"),
        ("A long talk about Rust", "https://a.example/3"),
        ("Rust", "https://a.example/4"),
        ("Unrelated", "https://a.example/5"),
    ];
    check(
        &links,
        &Query::parse("rust"),
        &["Rust", "A long talk about Rust", "Rustic bread", "Home", "Antitrust law", "Bank"],
    );
    check(&links, &Query::whole_words("rust"), &["Rust", "A long talk about Rust", "Home"]);
}

#[test]
fn all_words_are_needed_in_any_order_unless_they_are_a_phrase() {
    let links =
        [("Book on async", "x:1"), ("The async book, revised", "x:2"), ("Async 15\"", "x:3")];
    check(&links, &Query::parse("ASYNC book"), &["The async book, revised", "Book on async"]);
    check(&links, &Query::parse("“async  book”"), &["The async book, revised"]);
    check(&links, &Query::parse("15\""), &["Async 15\""]);
}

#[test]
fn cjk_accents_and_escaped_urls_are_found_but_passwords_are_not() {
    let links = [
        ("Escaped", "https://a.example/%E6%9D%B1%E4%BA%AC"),
        ("東京の天気", "x:1"),
        ("Crème", "https://me:secret@a.example/"),
    ];
    check(&links, &Query::parse("東京"), &["東京の天気", "Escaped"]);
    check(&links, &Query::parse("creme"), &["Crème"]);
    check(&links, &Query::parse("secret"), &[]);
}

#[test]
fn any_one_slip_in_a_longer_word_is_forgiven() {
    let index = index(&[("Other", "x:1"), ("On pinterest today", "x:2")]);
    let word: Vec<_> = "pinterest".chars().collect();
    for at in 0..word.len() {
        let mut slips = [word.clone(), word.clone(), word.clone(), word.clone()];
        slips[0].remove(at);
        slips[1].insert(at, 'z');
        slips[2][at] = 'z';
        slips[3].swap(at, at.saturating_sub(1));
        for slip in slips.map(String::from_iter) {
            let found = search(&index, &[Query::parse(&slip)]);
            assert_eq!([found.exact, found.closest].concat(), [1], "{slip}");
        }
    }
}

#[test]
fn letters_that_people_type_for_one_another_match_both_ways() {
    let pairs = [
        ("كتاب عربي", "کتاب عربی"),
        ("می\u{200c}خواهم", "میخواهم"),
        ("مـــدرسة", "مدرسه"),
        ("مصطفى", "مصطفي"),
        ("Donau\u{ad}schiff", "donauschiff"),
        ("Hawaiʼi", "hawai'i"),
        ("ラーメン", "らーめん"),
    ];
    for (title, typed) in pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
        check(&[("Other", "x:1"), (title, "x:2")], &Query::parse(typed), &[title]);
    }
    check(&[("Öl", "x:1")], &Query::parse("oel"), &["Öl"]);
    check(&[("Smørrebrød", "x:1")], &Query::parse("smoerrebroed"), &["Smørrebrød"]);
    check(&[("می خواهم", "x:1")], &Query::parse("می\u{200c}خواهم"), &["می خواهم"]);
    check(&[("शिक्षा", "x:1")], &Query::whole_words("शिक"), &[]);
    for typed in ["김치를", "김치찌개"] {
        assert_eq!(
            search(&index(&[("불고기", "x:1"), ("김치 찌개", "x:2")]), &[Query::parse(typed)])
                .closest,
            [1]
        );
    }
}

#[test]
fn a_dash_excludes_unless_a_link_holds_it_as_typed() {
    let links = [
        ("Python or Java", "https://a.example/python-java"),
        ("Python -javaagent", "x:2"),
        ("rm -rf", "x:3"),
        ("Warm soup", "x:4"),
    ];
    check(&links, &Query::parse("python -java"), &["Python -javaagent"]);
    check(&links, &Query::parse("python -\"or java\""), &["Python -javaagent"]);
    check(&links, &Query::parse("python –java"), &["Python -javaagent"]);
    check(&links, &Query::parse("rm -rf"), &["rm -rf"]);
    check(&links, &Query::parse("-python"), &["rm -rf", "Warm soup"]);
    assert_eq!(search(&index(&links), &["python", "-java"].map(Query::parse)).exact, [1]);
    assert_eq!(search(&index(&links), &[Query::parse("pithon -java")]).closest, [1]);
}

#[test]
fn alternatives_are_ranked_together_and_one_common_word_is_no_likeness() {
    let mut links = vec![("Cheap socks", "x:"); 20];
    links.extend([
        ("Budget airfare", "x:"),
        ("Cheap budget airfare to Rome", "x:"),
        ("Дешёвые авиабилеты", "x:"),
    ]);
    let typed = ["cheap flights", "budget airfare", "авиабилет"].map(Query::parse);
    assert!(search(&index(&links), &typed[..1]).closest.is_empty());
    let found = search(&index(&links), &typed);
    assert_eq!((found.exact, found.closest), (vec![21, 20, 22], vec![]));
}

#[test]
fn a_tag_with_a_space_can_be_excluded() {
    let mut index = Index::with_capacity(2);
    for tag in ["to read", "read"] {
        index.add(SearchField::Title, "Python");
        index.add(SearchField::Tags, tag);
        index.finish("x:", None);
    }
    let found = search(&index, &[Query::parse("python -#\"to read\"")]);
    assert_eq!((found.exact, found.closest), (vec![1], vec![]));
}
