//! Recognises kinds of links that are usually clutter, such as search results, and links that only
//! serve the browser's layout.

use std::net::IpAddr;

use super::address::{after_host, is_within, scheme, site};
use super::word_list::WordList;
use super::{Link, Text, named_enum};

named_enum! {
    LinkKind {
        SearchResults = "search-results",
        Local = "local",
        BrowserPage = "browser-page",
        SavedTabs = "saved-tabs",
        Untitled = "untitled",
    }
}

/// Each row has a host, the paths of its result pages, and the parameters that hold the search
/// words. In a host, `*` stands for `com` or any country's ending.
const SEARCH_ENGINES: &[(&str, &[&str], &[&str])] = &[
    ("google.*", &["/search", "/webhp", ""], &["q", "as_q", "tbs"]),
    ("bing.com", &["/search", "/images/search", "/videos/search"], &["q"]),
    ("duckduckgo.com", &["", "/html", "/lite"], &["q"]),
    ("search.yahoo.*", &["/search", "/yhs/search"], &["p"]),
    ("yandex.*", &["/search", "/yandsearch", "/images/search"], &["text"]),
    ("baidu.com", &["/s", "/baidu"], &["wd", "word"]),
    ("sogou.com", &["/web"], &["query"]),
    ("so.com", &["/s"], &["q"]),
    ("search.naver.com", &["/search.naver"], &["query"]),
    ("search.brave.com", &["/search"], &["q"]),
    ("ecosia.org", &["/search"], &["q"]),
    ("kagi.com", &["/search"], &["q"]),
    ("qwant.com", &[""], &["q"]),
    ("startpage.com", &["/search", "/sp/search", "/do/search", "/do/dsearch"], &["q", "query"]),
];
/// Subdomains that also serve web searches. On any other, such as `mail` or `drive`, the person is
/// searching their own things.
const SEARCH_SUBDOMAINS: &[&str] = &["encrypted.", "m.", "cn.", "html.", "lite."];

static BROWSER_SCHEMES: WordList = WordList::new(
    "about arc brave chrome chrome-extension chrome-native chrome-search edge extension \
    moz-extension opera resource vivaldi",
);

pub fn is_search_results(url: &str) -> bool {
    words_searched_for(url).is_some()
}

/// For a search engine's page of results, the words as its address spells them.
pub fn words_searched_for(url: &str) -> Option<&str> {
    let (path, parameters) = after_host(url)?.split_once(['?', '#'])?;
    let site = site(url)?;
    let parent = SEARCH_SUBDOMAINS.iter().find_map(|subdomain| site.strip_prefix(subdomain));
    let host = parent.unwrap_or(&site);
    // Yahoo puts a session behind a semicolon.
    let path = path.split(';').next().unwrap_or_default().trim_end_matches('/');
    let mut engines = SEARCH_ENGINES.iter();
    let (_, _, keys) =
        engines.find(|(engine, paths, _)| is_host(host, engine) && paths.contains(&path))?;
    let mut pairs = parameters.split(['&', '#']).filter_map(|pair| pair.split_once('='));
    pairs.find(|(key, words)| keys.contains(key) && !words.is_empty()).map(|(_, words)| words)
}

fn is_host(host: &str, pattern: &str) -> bool {
    let Some(name) = pattern.strip_suffix('*') else { return host == pattern };
    let is_country = |ending: &str| {
        ending == "com" || ending.trim_start_matches("com.").trim_start_matches("co.").len() == 2
    };
    host.strip_prefix(name).is_some_and(is_country)
}

/// Whether the URL is a file, or a server on this computer or its local network.
pub fn is_local(url: &str) -> bool {
    if scheme(url).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file")) {
        return true;
    }
    let Some(site) = site(url) else { return false };
    match site.trim_matches(['[', ']']).parse() {
        Ok(IpAddr::V4(ip)) => {
            ip.is_loopback() || ip.is_private() || ip.is_link_local() || ip.is_unspecified()
        }
        Ok(IpAddr::V6(ip)) => {
            ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local()
        }
        Err(_) => ["localhost", "local"].iter().any(|domain| is_within(&site, domain)),
    }
}

/// Whether the URL is one of the browser's own pages, such as `chrome://flags`. A bookmarklet is
/// not, and neither is a reader view, which stands for the article in it.
pub fn is_browser_page(url: &str) -> bool {
    let wraps_a_web_page = url.contains("url=http") || url.contains("uri=http");
    scheme(url).is_some_and(|scheme| BROWSER_SCHEMES.has(scheme)) && !wraps_a_web_page
}

/// Whether the link is part of how the person has set up their browser: it has a keyword, or it
/// serves as a separator.
pub fn is_layout(link: &Link) -> bool {
    serves_as_separator(link) || link.keyword().is_some()
}

/// Whether this duplicate may be removed in favour of a survivor that has the given keyword. A
/// plain keyword can be handed on to the survivor, but a bookmark has only one, so a copy with a
/// different keyword must stay. Keyword searches and separators always stay.
pub fn may_give_way(link: &Link, survivors_keyword: Option<&Text>) -> bool {
    let has_another =
        link.keyword().zip(survivors_keyword).is_some_and(|(its, survivors)| its != survivors);
    !has_another && !link.is_keyword_search() && !serves_as_separator(link)
}

/// Chrome has no separators, so people make them of a title such as `|`, or of a site made for it.
pub fn serves_as_separator(Link { url, title, .. }: &Link) -> bool {
    let is_stroke = |c: char| "|¦-_=~*.:·•‖—–―｜丨 ".contains(c) || ('─'..='▟').contains(&c);
    let is_of_strokes = !title.trim().is_empty() && title.chars().all(is_stroke);
    let leads_nowhere = ["about:blank", "javascript:", "javascript:void(0)"].contains(&&**url);
    is_of_strokes
        || (title.trim().is_empty() && leads_nowhere)
        || url.split('/').nth(2).is_some_and(|host| host.starts_with("separator."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_takes_its_own_and_no_lookalike() {
        let check = |is_kind: fn(&str) -> bool, yes: &str, no: &str| {
            yes.split(' ').for_each(|url| assert!(is_kind(url), "{url}"));
            no.split(' ').for_each(|url| assert!(!is_kind(url), "{url}"));
        };
        check(
            is_search_results,
            "https://www.google.co.uk/search?x=1&q=a https://google.com/#q=a https://duckduckgo.com/?q=a https://www.baidu.com/s?wd=a",
            "https://google.com/ https://google.com/maps?q=a https://mail.google.com/search?q=a https://google.example/search?q=a https://a.example/search?q=a",
        );
        check(
            is_local,
            "http://localhost:3000/ http://172.20.0.1/ http://[::1]:80/ file:///a http://nas.local/",
            "http://172.32.0.1/ http://10.example/ http://localhost.example/",
        );
        check(
            is_browser_page,
            "chrome://flags about:config",
            "javascript:a() about:reader?url=https%3A https://chrome.example/",
        );
    }
}
