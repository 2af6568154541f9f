//! What we read out of a URL's text. A stored URL is never rewritten, so this splits
//! the text as it stands, where a full parser would normalise it.

use std::borrow::Cow;

/// The parts of `scheme://login@host:port/rest`.
pub(super) struct Parts<'a> {
    pub scheme: &'a str,
    pub login: &'a str,
    pub host: &'a str,
    pub port: &'a str,
    pub rest: &'a str,
}

pub(super) fn split(url: &str) -> Option<Parts<'_>> {
    let scheme = scheme(url)?;
    let after = url[scheme.len()..].strip_prefix("://")?;
    let end = after.bytes().position(|b| matches!(b, b'/' | b'?' | b'#')).unwrap_or(after.len());
    let (authority, rest) = after.split_at(end);
    let (login, server) = around_last(b'@', authority).unwrap_or(("", authority));
    let (host, port) = match around_last(b':', server) {
        Some((host, port)) if !port.contains(']') => (host, port),
        _ => (server, ""),
    };
    (!host.is_empty()).then_some(Parts { scheme, login, host, port, rest })
}

/// `rsplit_once` spends longer setting up than a host takes to scan, and every link is split often.
fn around_last(mark: u8, text: &str) -> Option<(&str, &str)> {
    let at = text.bytes().rposition(|byte| byte == mark)?;
    Some((&text[..at], &text[at + 1..]))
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

/// Top-level domains that are no common file extension.
const COMMON_ENDINGS: &str = "com org net edu gov io dev info co eu uk de fr nl es it ch at se no dk fi cz ru jp cn kr br ca au nz example";

/// `www.a.example/x` as a URL, the way an address bar takes it. `report.pdf` is none.
pub fn with_scheme(text: &str) -> Option<String> {
    let host = text.split(['/', '?', '#']).next()?;
    let (name, ending) = host.rsplit_once('.')?;
    let is_host = !name.is_empty()
        && name.chars().all(|c| c.is_alphanumeric() || c == '.' || c == '-')
        && ending.len() > 1
        && ending.chars().all(char::is_alphabetic);
    let is_no_file_name = name.starts_with("www.")
        || text.contains('/')
        || COMMON_ENDINGS.split(' ').any(|common| common.eq_ignore_ascii_case(ending));
    (is_host && is_no_file_name && !text.contains(char::is_whitespace))
        .then(|| format!("https://{text}"))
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

pub fn is_web(url: &str) -> bool {
    scheme(url)
        .is_some_and(|it| it.eq_ignore_ascii_case("http") || it.eq_ignore_ascii_case("https"))
}

/// Whether a click on it would run a script, or show a page that it holds itself.
pub fn is_code(url: &str) -> bool {
    let is_listed = |it: &str| {
        ["javascript", "vbscript", "data"].iter().any(|name| it.eq_ignore_ascii_case(name))
    };
    scheme(url.trim_start()).is_some_and(is_listed)
}

/// Whether it is a whole http or https URL. `https://https://a.example` would parse, and is none.
pub fn is_web_address(url: &str) -> bool {
    let has_host = split(url)
        .is_some_and(|parts| !is_web(&format!("{}:", parts.host)) && !parts.host.starts_with('.'));
    is_web(url)
        && has_host
        && !url.contains(|c: char| c.is_whitespace() || c.is_control())
        && url::Url::parse(url).is_ok()
}

/// The path, query and fragment, if it has a host.
pub fn after_host(url: &str) -> Option<&str> {
    split(url).map(|parts| parts.rest)
}

/// The fragment keeps its `#`, and is empty if there is none.
pub fn split_fragment(url: &str) -> (&str, &str) {
    url.split_at(url.find('#').unwrap_or(url.len()))
}

/// The host in lower case, without `www.`.
pub fn site(url: &str) -> Option<Cow<'_, str>> {
    split(url).map(|parts| site_of_host(parts.host))
}

pub(super) fn site_of_host(host: &str) -> Cow<'_, str> {
    fn bare(host: &str) -> &str {
        host.strip_prefix("www.").filter(|rest| rest.contains('.')).unwrap_or(host)
    }
    if host.bytes().all(|b| b.is_ascii() && !b.is_ascii_uppercase()) {
        return Cow::Borrowed(bare(host));
    }
    let lower = url::Host::parse(host).map_or_else(|_| host.to_lowercase(), |h| h.to_string());
    Cow::Owned(bare(&lower).to_owned())
}

/// `url` on another host. All else stays as it is written.
pub fn with_host(url: &str, new_host: &str) -> Option<String> {
    let Parts { host, port, rest, .. } = split(url)?;
    let before_rest = &url[..url.len() - rest.len()];
    let start = before_rest[..before_rest.len() - port.len()].rfind(host)?;
    Some(format!("{}{new_host}{}", &url[..start], &url[start + host.len()..]))
}

/// The address of the article that a browser's reader view shows.
pub fn article_in(url: &str) -> Option<String> {
    const READERS: [&str; 3] = ["about:reader?", "read://", "chrome-distiller://"];
    if !READERS.iter().any(|start| url.starts_with(start)) {
        return None;
    }
    let parsed = url::Url::parse(url).ok()?;
    let article = parsed.query_pairs().find(|(name, _)| name == "url")?.1.into_owned();
    is_web(&article).then_some(article)
}

/// Whether `site` is `domain` or lies below it, by whole labels.
pub fn is_within(site: &str, domain: &str) -> bool {
    site.strip_suffix(domain).is_some_and(|labels| labels.is_empty() || labels.ends_with('.'))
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

/// An international host spelt out, unless a part of it could pass for Latin letters.
pub fn in_own_script(host: &str) -> Cow<'_, str> {
    const LOOKALIKES: &str = "асԁеһіјӏорԛѕԝхуъьвгкмнтпαεικνορτυχγηω";
    if !host.contains("xn--") {
        return host.into();
    }
    let spelt = url::quirks::domain_to_unicode(host);
    let is_plainly_other = |label: &str| {
        let mut letters = label.chars().filter(|c| c.is_alphabetic());
        letters.clone().all(|c| c >= 'Ͱ' && !('Ḁ'..='ỿ').contains(&c))
            && letters.any(|c| !LOOKALIKES.contains(c))
    };
    let has_own_ending = spelt.rsplit('.').next().is_some_and(|it| !it.is_ascii());
    let is_safe =
        has_own_ending || spelt.split('.').all(|label| label.is_ascii() || is_plainly_other(label));
    if is_safe { spelt.into() } else { host.into() }
}

/// The other spellings that a browser may give a URL when it is added: the standard's, and
/// Chromium's, which also escapes a bar and a caret in the path.
pub fn browser_spellings(url: &str) -> impl Iterator<Item = String> {
    let spellings = url::Url::parse(url).map(|mut parsed| {
        let standard = parsed.to_string();
        parsed.set_path(&parsed.path().replace('|', "%7C").replace('^', "%5E"));
        [standard, parsed.into()]
    });
    spellings.into_iter().flatten().filter(move |spelling| spelling != url)
}

pub fn percent_decode(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}
