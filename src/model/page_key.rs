//! Decides whether two URLs lead to the same page. In doubt they must count as different pages,
//! because a near copy may be removed as a duplicate.

use std::fmt::Write;

use super::address::{Parts, site_of_host, split};
use super::tracking::needed_parameters;

/// Returns a key that is equal for two URLs exactly when they are near copies. For example,
/// `http://www.a.example/x/?utm_source=feed` has the same key as `https://a.example/x`.
pub fn page_key(url: &str) -> String {
    let (default_port, Parts { login, host, port, rest, .. }) = match split(url) {
        Some(parts) if parts.scheme.eq_ignore_ascii_case("http") => ("80", parts),
        Some(parts) if parts.scheme.eq_ignore_ascii_case("https") => ("443", parts),
        // Any other URL is equal only to itself.
        _ => return format!("={url}"),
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
    push_normalised(&mut key, if video.is_some() { "/watch" } else { path });
    let video = video.map(|video| format!("v={video}"));
    pairs.splice(..0, video.as_deref());
    // Sort by name only, because `id=2&id=3` may be another page than `id=3&id=2`.
    pairs.sort_by_key(|pair| pair.split('=').next());
    for (at, pair) in pairs.into_iter().enumerate() {
        key.push(if at == 0 { '?' } else { '&' });
        push_normalised(&mut key, pair);
    }
    if !fragment.is_empty() && !fragment.starts_with(":~:text=") {
        key.push('#');
        push_normalised(&mut key, fragment);
    }
    key
}

/// Appends `text` with one spelling for each character, so that `%7e`, `%7E` and `~` are equal. An
/// escaped delimiter stays escaped: `%2F` does not mean the same as `/`.
fn push_normalised(key: &mut String, text: &str) {
    if text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'%') {
        return key.push_str(text);
    }
    let mut at = 0;
    while let Some(&written) = text.as_bytes().get(at) {
        let escaped = match text.get(at + 1..at + 3) {
            // `from_str_radix` would accept a leading plus.
            Some(hex) if written == b'%' && !hex.starts_with('+') => {
                u8::from_str_radix(hex, 16).ok()
            }
            _ => None,
        };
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
