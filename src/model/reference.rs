//! Recognises pages that people look things up in. These do not go stale as an article does.

use super::address::{after_host, percent_decode, site};
use super::word_list::WordList;

/// A page is a reference if its title, host or path has one of these as a whole word.
static WORDS: WordList = WordList::new(
    "cheat cheatsheet cheatsheets cheatography refcard reference references manual manuals man \
    handbook documentation docs doc readthedocs api spec specification glossary dictionary shortcuts syntax \
    commands faq cookbook recipe book ebook guidelines awesome resources \
    calculator converter generator checker validator tester formatter tools \
    instructions chart cppreference devdocs handbuch anleitung bedienungsanleitung emploi referenz manuel documentación documentação referencia diccionario dicionário manuale handleiding",
);
/// These may occur anywhere in a title, since their languages inflect words or use no spaces.
const FRAGMENTS: &str = "правочник паргалк окументаци уководство 手册 文档 速查 参考 指南 大全 工具 \
    リファレンス マニュアル チートシート ドキュメント 一覧";

/// Pages give themselves longer titles than this, or add the site's name. A shorter one is likely a
/// label that the person typed, and they would do that only for a link that they come back to.
const LONGEST_LABEL: usize = 24;

pub fn is_reference(url: &str, title: &str) -> bool {
    let has_word = |text: &str| {
        let mut words = text.split(|c: char| !c.is_alphanumeric());
        words.any(|word| word.len() > 2 && WORDS.has(word))
    };
    let page = url.split(['?', '#']).next().unwrap_or_default();
    let has_fragment = || !title.is_ascii() && FRAGMENTS.split(' ').any(|it| title.contains(it));
    after_host(url).is_some()
        && (is_own_label(url, title) || has_word(title) || has_word(page) || has_fragment())
}

/// Whether the person has given a page of search results a title of their own. A search engine's title
/// has the words that were searched for, or its own name.
pub fn is_named_search(url: &str, words: &str, title: &str) -> bool {
    let (title, words) = (title.to_lowercase(), percent_decode(&words.replace('+', " ")));
    let site = site(url).unwrap_or_default();
    title.contains(char::is_alphabetic)
        && !title.contains(words.trim().to_lowercase().as_str())
        && !site.split('.').chain(["search"]).any(|name| name.len() > 3 && title.contains(name))
        && !title.ends_with(|c: char| c.is_ascii_digit())
}

/// Whether the title looks like a short label that the person typed, such as `cone temps`. A title
/// that has a number, or whose words are all in the URL, is more likely the page's own.
fn is_own_label(url: &str, title: &str) -> bool {
    let is_plain = |c: char| c.is_alphabetic() || c == ' ';
    if !(3..=LONGEST_LABEL).contains(&title.len()) || !title.chars().all(is_plain) {
        return false;
    }
    let url = url.to_lowercase();
    title.to_lowercase().split(' ').any(|word| !url.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_is_known_by_its_title_or_its_address() {
        let article = "Why I stopped firing with gas last winter";
        for (url, title) in [
            ("https://a.example/1", "The Glaze Chemistry Cheat Sheet for beginners"),
            ("https://docs.a.example/kiln", article),
            ("https://a.example/1", "陶芸用語の完全なリファレンスを公開"),
            ("https://a.example/1", "cone temps"),
        ] {
            assert!(is_reference(url, title), "{title}");
        }
        for title in [article, "Gas | Clay Weekly", ""] {
            assert!(!is_reference("https://a.example/1", title), "{title}");
        }
        let is_named = |title| is_named_search("https://google.com/search", "gas+kiln", title);
        assert!(
            is_named("Buy this in May") && !is_named("Gas kiln - Recherche") && !is_named("Google")
        );
    }
}
