//! Telling whether two URLs are one page. In doubt they are two.

use std::fmt::Write;

use super::address::{Parts, site_of_host, split};
use super::tracking::needed_parameters;

/// Equal for two URLs exactly when they are near copies of one page.
pub fn page_key(url: &str) -> String {
    let default_port = |scheme: &str| {
        let known = [("http", "80"), ("https", "443")];
        known.into_iter().find(|(name, _)| scheme.eq_ignore_ascii_case(name)).map(|web| web.1)
    };
    let Some((default_port, Parts { login, host, port, rest, .. })) =
        split(url).and_then(|parts| Some((default_port(parts.scheme)?, parts)))
    else {
        return format!("={url}");
    };
    let (rest, fragment) = rest.split_once('#').unwrap_or((rest, ""));
    let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
    let mut site = site_of_host(host);
    let mut pairs = match query {
        "" => Vec::new(),
        _ => needed_parameters(&site, path, query).unwrap_or_else(|| query.split('&').collect()),
    };
    let path = path.strip_suffix('/').unwrap_or(path);
    if let Some(language) = site.strip_suffix(".m.wikipedia.org") {
        site = format!("{language}.wikipedia.org").into();
    }
    let (site, video) = match &*site {
        "youtu.be" => ("youtube.com", path.get(1..)),
        "m.youtube.com" => ("youtube.com", None),
        "dx.doi.org" => ("doi.org", None),
        site => (site, None),
    };

    let mut key = String::with_capacity(url.len());
    key.extend(["//", login, "@", site]);
    if !port.is_empty() && port != default_port {
        key.extend([":", port]);
    }
    push_with_even_escapes(&mut key, if video.is_some() { "/watch" } else { path });
    let video = video.map(|video| format!("v={video}"));
    pairs.splice(..0, video.as_deref());
    // By name alone: the order of one name's values may matter.
    pairs.sort_by_key(|pair| pair.split('=').next());
    for (at, pair) in pairs.into_iter().enumerate() {
        key.push(if at == 0 { '?' } else { '&' });
        push_with_even_escapes(&mut key, pair);
    }
    if !fragment.is_empty() && !fragment.starts_with(":~:text=") {
        key.push('#');
        push_with_even_escapes(&mut key, fragment);
    }
    key
}

/// One spelling for each character, except that `%2F` and its like never become `/`.
fn push_with_even_escapes(key: &mut String, text: &str) {
    if text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'%') {
        return key.push_str(text);
    }
    let mut at = 0;
    while let Some(&written) = text.as_bytes().get(at) {
        let digits =
            text.get(at + 1..at + 3).filter(|digits| written == b'%' && !digits.starts_with('+'));
        let escaped = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        let byte = escaped.unwrap_or(written);
        at += if escaped.is_some() { 3 } else { 1 };
        let is_unreserved = byte.is_ascii_alphanumeric() || b"-._~".contains(&byte);
        if is_unreserved || (escaped.is_none() && byte.is_ascii_graphic() && byte != b'%') {
            key.push(byte as char);
        } else {
            write!(key, "%{byte:02X}").expect("writing to memory cannot fail");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_copies_share_a_key() {
        for copy in [
            "http://a.example/x/",
            "HTTPS://WWW.A.Example:443/x",
            "http://a.example:80/x?utm_source=feed&fbclid=1#",
            "https://a.example/x#:~:text=quoted",
        ] {
            assert_eq!(page_key(copy), page_key("https://a.example/x"), "{copy}");
        }
        assert_eq!(page_key("http://bücher.example"), page_key("https://xn--bcher-kva.example/"));
    }

    #[test]
    fn different_pages_never_do() {
        let pages = [
            "https://a.example/x",
            "https://a.example/X",
            "https://a.example/x//",
            "https://a.example/x?id=2",
            "https://a.example/x?id=2&id=3",
            "https://a.example/x?id=3&id=2",
            "https://a.example/x?ref=main",
            "https://a.example/x#part",
            "https://a.example:8443/x",
            "http://a.example:443/x",
            "https://me@a.example/x",
            "https://m.a.example/x",
            "ftp://a.example/x",
            "//@a.example/x",
            "https://video.example/watch?v=A",
            "https://video.example/watch?v=B",
            "about:blank",
            "javascript:void(0)",
            "",
        ];
        let keys: foldhash::HashSet<_> = pages.into_iter().map(page_key).collect();
        assert_eq!(keys.len(), pages.len());
    }
}
