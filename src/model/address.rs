//! What we read out of a URL's text. A stored URL is never rewritten, so this splits
//! the text as it stands, where a full parser would normalise it.

use std::borrow::Cow;

const TRACKING_PARAMETERS: &[&str] = &[
    "fbclid", "gclid", "gclsrc", "dclid", "gbraid", "wbraid", "msclkid", "yclid", "twclid",
    "ttclid", "igshid", "mc_cid", "mc_eid", "mkt_tok", "_ga", "_gl", "_hsenc", "_hsmi",
];

/// The parts of `scheme://login@host:port/rest`.
struct Parts<'a> {
    scheme: &'a str,
    login: &'a str,
    host: &'a str,
    port: &'a str,
    rest: &'a str,
}

fn split(url: &str) -> Option<Parts<'_>> {
    let scheme = scheme(url)?;
    let after = url[scheme.len()..].strip_prefix("://")?;
    let end = after.bytes().position(|b| matches!(b, b'/' | b'?' | b'#')).unwrap_or(after.len());
    let (authority, rest) = after.split_at(end);
    let (login, server) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (host, port) = match server.rsplit_once(':') {
        Some((host, port)) if !port.contains(']') => (host, port),
        _ => (server, ""),
    };
    (!host.is_empty()).then_some(Parts { scheme, login, host, port, rest })
}

/// The scheme, if `url` starts with one.
pub fn scheme(url: &str) -> Option<&str> {
    let end = url.bytes().position(|b| !(b.is_ascii_alphanumeric() || b"+-.".contains(&b)))?;
    let starts_with_letter = url.as_bytes()[0].is_ascii_alphabetic();
    (starts_with_letter && url.as_bytes()[end] == b':').then(|| &url[..end])
}

/// Whether text that nothing marks as a URL is one. `Note:this` is not.
pub fn looks_like_url(text: &str) -> bool {
    const WITHOUT_SLASHES: &[&str] =
        &["about", "data", "javascript", "magnet", "mailto", "place", "tel", "urn", "view-source"];
    scheme(text).is_some_and(|scheme| {
        let rest = &text[scheme.len() + 1..];
        let is_known = WITHOUT_SLASHES.iter().any(|known| scheme.eq_ignore_ascii_case(known));
        rest.strip_prefix("//")
            .or(is_known.then_some(rest))
            .is_some_and(|rest| !rest.is_empty() && !rest.starts_with(char::is_whitespace))
    })
}

/// `www.a.example/x` as a URL, the way an address bar takes it.
pub fn with_scheme(text: &str) -> Option<String> {
    let host = text.split(['/', '?', '#']).next()?;
    let (name, ending) = host.rsplit_once('.')?;
    let is_host = !name.is_empty()
        && name.chars().all(|c| c.is_alphanumeric() || c == '.' || c == '-')
        && ending.len() > 1
        && ending.chars().all(char::is_alphabetic);
    (is_host && !text.contains(char::is_whitespace)).then(|| format!("https://{text}"))
}

/// The URL that a person means by this text, which stands where one is expected.
pub fn typed_url(text: &str) -> Option<String> {
    let has_port = |scheme: &str| {
        text[scheme.len() + 1..].starts_with(|c: char| c.is_ascii_digit())
            && (scheme.contains('.') || scheme == "localhost")
    };
    match scheme(text) {
        Some(scheme) if has_port(scheme) => Some(format!("http://{text}")),
        Some(scheme) => {
            let is_whole = text.len() > scheme.len() + 1
                && !text.ends_with("://")
                && !text.contains(char::is_whitespace);
            (is_whole || looks_like_url(text)).then(|| text.into())
        }
        None => with_scheme(text),
    }
}

/// The path, query and fragment, if it has a host.
pub fn after_host(url: &str) -> Option<&str> {
    split(url).map(|parts| parts.rest)
}

/// The host in lower case, without `www.`.
pub fn site(url: &str) -> Option<Cow<'_, str>> {
    split(url).map(|parts| site_of_host(parts.host))
}

fn site_of_host(host: &str) -> Cow<'_, str> {
    fn bare(host: &str) -> &str {
        host.strip_prefix("www.").filter(|rest| rest.contains('.')).unwrap_or(host)
    }
    if host.bytes().all(|b| b.is_ascii() && !b.is_ascii_uppercase()) {
        return Cow::Borrowed(bare(host));
    }
    let lower = url::Host::parse(host).map_or_else(|_| host.to_lowercase(), |h| h.to_string());
    Cow::Owned(bare(&lower).to_owned())
}

/// Whether `site` is `domain` or lies below it, by whole labels.
pub fn is_within(site: &str, domain: &str) -> bool {
    site.strip_suffix(domain).is_some_and(|labels| labels.is_empty() || labels.ends_with('.'))
}

/// Equal for two URLs exactly when they are near copies of one page.
pub fn page_key(url: &str) -> String {
    let default_port = |scheme: &str| {
        let known = [("http", "80"), ("https", "443")];
        known.into_iter().find(|(name, _)| scheme.eq_ignore_ascii_case(name)).map(|web| web.1)
    };
    let Some((default_port, parts)) = split(url).and_then(|p| Some((default_port(p.scheme)?, p)))
    else {
        return format!("={url}");
    };
    let (rest, fragment) = parts.rest.split_once('#').unwrap_or((parts.rest, ""));
    let (path, query) = rest.split_once('?').unwrap_or((rest, ""));

    let mut key = String::with_capacity(url.len());
    key.extend(["//", parts.login, "@", &site_of_host(parts.host)]);
    if !parts.port.is_empty() && parts.port != default_port {
        key.extend([":", parts.port]);
    }
    key.push_str(path.strip_suffix('/').unwrap_or(path));
    let mut joint = "?";
    for pair in query.split('&').filter(|pair| !query.is_empty() && !is_tracking(pair)) {
        key.extend([joint, pair]);
        joint = "&";
    }
    if !fragment.is_empty() && !fragment.starts_with(":~:text=") {
        key.extend(["#", fragment]);
    }
    key
}

fn is_tracking(pair: &str) -> bool {
    let name = pair.split_once('=').map_or(pair, |(name, _)| name);
    name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("utm_"))
        || TRACKING_PARAMETERS.iter().any(|known| name.eq_ignore_ascii_case(known))
}

/// Replaces the password of every `://user:password@` in any text with `***`.
pub fn mask_passwords(text: &str) -> Cow<'_, str> {
    if !text.contains('@') {
        return Cow::Borrowed(text);
    }
    let mut masked = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices("://") {
        let start = start + 3;
        // Quotes and brackets end it too, so that this is safe on JSON, DOT and XML.
        let is_end = |c: char| c.is_whitespace() || "/?#\"\\<>".contains(c);
        let authority = text[start..].split(is_end).next().unwrap_or_default();
        let login = authority.rsplit_once('@').and_then(|(login, _)| login.split_once(':'));
        if let Some((user, password)) = login.filter(|(_, password)| !password.is_empty()) {
            let password_start = start + user.len() + 1;
            masked.extend([&text[copied..password_start], "***"]);
            copied = password_start + password.len();
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(masked + &text[copied..]) }
}

/// The URL with its escapes and its international host spelt out, if it has either.
pub fn readable(url: &str) -> Option<String> {
    let international = url.contains("xn--").then(|| split(url)).flatten();
    if international.is_none() && !url.contains('%') {
        return None;
    }
    let decoded = percent_decode(url);
    Some(match international {
        Some(Parts { host, .. }) => {
            decoded.replacen(host, &url::quirks::domain_to_unicode(host), 1)
        }
        None => decoded,
    })
}

/// The spelling that a browser gives a URL when it is added, if that is another one.
pub fn as_a_browser_stores(url: &str) -> Option<String> {
    url::Url::parse(url).ok().map(String::from).filter(|stored| stored != url)
}

pub fn percent_decode(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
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

    #[test]
    fn only_passwords_are_masked() {
        let text = r#"["ftp://me:p@ss@a.example:21/","https://a.example:80/@me","me:x@b"]"#;
        assert_eq!(mask_passwords(text), text.replace("p@ss", "***"));
    }
}
