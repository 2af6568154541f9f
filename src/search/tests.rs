use super::*;

/// Each link is a title and a URL.
fn index(links: &[(&str, &str)]) -> Index {
    let mut index = Index::with_capacity(links.len());
    for (title, url) in links {
        index.add(Field::Title, title);
        index.finish(url, None);
    }
    index
}

#[track_caller]
fn check(links: &[(&str, &str)], query: &Query, titles: &[&str]) {
    let (_, found) = index(links).search(query, Scope::Everything, |_| true, 10);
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
            assert_eq!(
                index.closest(&Query::parse(&slip), Scope::Everything, |_| true, 5),
                [1],
                "{slip}"
            );
        }
    }
}
