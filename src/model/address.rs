//! Reads the parts of a URL.
//!
//! A stored URL must keep its exact spelling, so `split` cuts the text as it stands. A full parser
//! would normalise it.

use std::borrow::Cow;

use super::word_list::is_in;

/// The parts of `scheme://login@host:port/rest`.
pub(super) struct Parts<'a> {
    pub scheme: &'a str,
    pub login: &'a str,
    pub host: &'a str,
    pub port: &'a str,
    pub rest: &'a str,
}

/// Returns `None` for a URL without a host, such as `about:blank` or `file:///a`.
pub(super) fn split(url: &str) -> Option<Parts<'_>> {
    let scheme = scheme(url)?;
    let after = url[scheme.len()..].strip_prefix("://")?;
    let end = after.bytes().position(|b| matches!(b, b'/' | b'?' | b'#')).unwrap_or(after.len());
    let (authority, rest) = after.split_at(end);
    let (login, server) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (host, port) = match server.rsplit_once(':') {
        // The colons in `[::1]` belong to the host.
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

/// Whether a piece of free text is a URL. `mailto:me` is one, but `Note:this` is not.
pub fn looks_like_url(text: &str) -> bool {
    const WITHOUT_SLASHES: &str = "about data javascript magnet mailto place tel urn view-source";
    let Some(scheme) = scheme(text) else { return false };
    let after_colon = &text[scheme.len() + 1..];
    let rest = match after_colon.strip_prefix("//") {
        Some(rest) => rest,
        None if is_in(WITHOUT_SLASHES, scheme) => after_colon,
        None => return false,
    };
    !rest.is_empty() && !rest.starts_with(char::is_whitespace)
}

/// Top-level domains that are unlikely to be mistaken for a file extension.
const COMMON_ENDINGS: &str = "com org net edu gov io dev info co eu uk de fr nl es it ch at se no dk fi cz ru jp cn kr br ca au nz example";

/// Turns `www.a.example/x` into a URL, as an address bar would. Returns `None` for text that may be
/// a file name, such as `report.pdf`.
pub fn with_scheme(text: &str) -> Option<String> {
    let host = text.split(['/', '?', '#']).next()?;
    let (name, ending) = host.rsplit_once('.')?;
    let is_host = !name.is_empty()
        && name.chars().all(|c| c.is_alphanumeric() || c == '.' || c == '-')
        && ending.len() > 1
        && ending.chars().all(char::is_alphabetic);
    let is_no_file_name =
        name.starts_with("www.") || text.contains('/') || is_in(COMMON_ENDINGS, ending);
    let is_url = is_host && is_no_file_name && !text.contains(char::is_whitespace);
    is_url.then(|| format!("https://{text}"))
}

/// The URL that a person means by text that they typed where a URL is expected.
pub fn typed_url(text: &str) -> Option<String> {
    let Some(scheme) = scheme(text) else { return with_scheme(text) };
    let rest = &text[scheme.len() + 1..];
    // In `localhost:3000` and `a.example:8080`, what looks like a scheme is a host.
    let is_host = scheme.contains('.') || scheme == "localhost";
    if is_host && rest.starts_with(|c: char| c.is_ascii_digit()) {
        return Some(format!("http://{text}"));
    }
    let is_whole =
        !rest.is_empty() && !text.ends_with("://") && !text.contains(char::is_whitespace);
    (is_whole || looks_like_url(text)).then(|| text.into())
}

pub fn is_web(url: &str) -> bool {
    scheme(url)
        .is_some_and(|it| it.eq_ignore_ascii_case("http") || it.eq_ignore_ascii_case("https"))
}

/// Whether opening the URL would run a script, or show a page that the URL itself contains.
pub fn is_code(url: &str) -> bool {
    scheme(url.trim_start()).is_some_and(|scheme| is_in("javascript vbscript data", scheme))
}

/// Whether this is a complete http or https URL. `https://https://a.example` is refused, although
/// the URL parser accepts it.
pub fn is_web_address(url: &str) -> bool {
    let has_host = split(url)
        .is_some_and(|parts| !is_web(&format!("{}:", parts.host)) && !parts.host.starts_with('.'));
    is_web(url)
        && has_host
        && !url.contains(|c: char| c.is_whitespace() || c.is_control())
        && url::Url::parse(url).is_ok()
}

/// The path, query and fragment. Returns `None` if the URL has no host.
pub fn after_host(url: &str) -> Option<&str> {
    split(url).map(|parts| parts.rest)
}

/// Splits `a#b` into `a` and `#b`. The second part is empty if there is no fragment.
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

/// Replaces the URL's host, and leaves everything else as it is written.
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
    if !url.contains("xn--") && !url.contains('%') {
        return None;
    }
    let decoded = percent_decode(url);
    match split(url) {
        Some(Parts { host, .. }) if url.contains("xn--") => {
            Some(decoded.replacen(host, &url::quirks::domain_to_unicode(host), 1))
        }
        _ => url.contains('%').then_some(decoded),
    }
}

/// Spells an `xn--` host in its own script. The host stays encoded if it could imitate a Latin
/// name, as `аре.com` in Cyrillic letters does.
pub fn in_own_script(host: &str) -> Cow<'_, str> {
    const LOOKALIKES: &str = "асԁеһіјӏорԛѕԝхуъьвгкмнтпαεικνορτυχγηω";
    if !host.contains("xn--") {
        return host.into();
    }
    let spelt = url::quirks::domain_to_unicode(host);
    let is_clearly_not_latin = |label: &str| {
        let mut letters = label.chars().filter(|c| c.is_alphabetic());
        letters.clone().all(|c| c >= 'Ͱ' && !('Ḁ'..='ỿ').contains(&c))
            && letters.any(|c| !LOOKALIKES.contains(c))
    };
    let has_own_ending = spelt.rsplit('.').next().is_some_and(|it| !it.is_ascii());
    let is_safe = has_own_ending
        || spelt.split('.').all(|label| label.is_ascii() || is_clearly_not_latin(label));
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
