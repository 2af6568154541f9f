//! Telling whether two URLs are one page. In doubt they are two.

use std::fmt::Write;

use super::address::{Parts, is_web, is_within, site, site_of_host, split, split_fragment};

const TRACKING_PARAMETERS: &[&str] = &[
    "fbclid",
    "gclid",
    "gclsrc",
    "dclid",
    "gbraid",
    "wbraid",
    "msclkid",
    "yclid",
    "twclid",
    "ttclid",
    "igshid",
    "mc_cid",
    "mc_eid",
    "mkt_tok",
    "_ga",
    "_gl",
    "_hsenc",
    "_hsmi",
    "srsltid",
    "gad_source",
    "gad_campaignid",
    "mibextid",
    "li_fat_id",
    "vero_id",
    "oly_anon_id",
    "oly_enc_id",
];
/// Names that mean something on other sites.
const SITE_TRACKING: &[(&str, &[&str])] = &[
    ("youtube.com", &["si", "feature", "pp", "ab_channel"]),
    ("open.spotify.com", &["si"]),
    ("twitter.com", &["s", "t", "ref_src"]),
    ("x.com", &["s", "t", "ref_src"]),
    ("instagram.com", &["igsh"]),
    ("linkedin.com", &["trk", "trackingId"]),
    ("reddit.com", &["share_id", "rdt"]),
];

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
    let path = path.strip_suffix('/').unwrap_or(path);
    let mut site = site_of_host(host);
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
    let pairs = query.split('&').filter(|pair| !query.is_empty() && !is_tracking(site, pair));
    let mut pairs: Vec<_> = video.as_deref().into_iter().chain(pairs).collect();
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

/// `None` if it has none of the parameters that near copies ignore.
pub fn without_tracking(url: &str) -> Option<String> {
    let (page, fragment) = split_fragment(url);
    let (start, query) = page.split_once('?').filter(|_| is_web(url))?;
    let site = site(url)?;
    let site = if site == "youtu.be" { "youtube.com" } else { &site };
    let (tracking, kept): (Vec<_>, Vec<_>) = query.split('&').partition(|it| is_tracking(site, it));
    let joint = if kept.is_empty() { "" } else { "?" };
    (!tracking.is_empty()).then(|| format!("{start}{joint}{}{fragment}", kept.join("&")))
}

fn is_tracking(site: &str, pair: &str) -> bool {
    let name = pair.split_once('=').map_or(pair, |(name, _)| name);
    name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("utm_"))
        || TRACKING_PARAMETERS.iter().any(|known| name.eq_ignore_ascii_case(known))
        || SITE_TRACKING
            .iter()
            .any(|(domain, names)| is_within(site, domain) && names.contains(&name))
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
        let keys: std::collections::HashSet<_> = pages.into_iter().map(page_key).collect();
        assert_eq!(keys.len(), pages.len());
    }
}
