//! Hiding the credentials that URLs carry, in any text that leaves the program.

use std::borrow::Cow;
use std::ops::Range;

use super::address::percent_decode;

/// In lower case, with no `-` or `_`.
const SECRET_NAMES: [&str; 3] = ["pass", "sig", "jwt"];
const SECRET_ENDINGS: [&str; 11] = [
    "token",
    "secret",
    "signature",
    "password",
    "passwd",
    "pwd",
    "privatekey",
    "apikey",
    "accesskey",
    "authkey",
    "secretkey",
];
const MARKS: [char; 4] = ['?', '&', '#', ';'];
const LONGEST_NAME: usize = 80;

/// Replaces each password, token in place of a login, and secret parameter with `***`.
pub fn mask_secrets(text: &str) -> Cow<'_, str> {
    let mut masked = String::new();
    let mut copied = 0;
    for at in memchr::memchr3_iter(b'@', b'=', b'%', text.as_bytes()) {
        if at < copied {
            continue;
        }
        let secret = match text.as_bytes()[at..] {
            [b'@', ..] => login_before(text, at),
            [b'=', ..] => value_after(text, at, "="),
            // A URL within a URL.
            [b'%', b'3', b'D' | b'd', ..] => value_after(text, at, "%3D"),
            _ => None,
        };
        if let Some(secret) = secret.filter(|secret| !secret.is_empty() && secret.start >= copied) {
            masked.extend([&text[copied..secret.start], "***"]);
            copied = secret.end;
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(masked + &text[copied..]) }
}

/// Whether this is a URL as a reply showed it, which leads nowhere.
pub fn is_masked(url: &str) -> bool {
    let marked = url.replace("***", "\0");
    mask_secrets(&marked).matches('\0').count() < marked.matches('\0').count()
}

/// Quotes and brackets end a URL too, so that this is safe on JSON, DOT and XML.
fn ends_url(c: char) -> bool {
    c.is_whitespace() || "\"\\<>".contains(c)
}

fn login_before(text: &str, at: usize) -> Option<Range<usize>> {
    let ends_authority = |c: char| ends_url(c) || "/?#".contains(c);
    // A password may hold an `@`, so only the last one ends the login.
    if text[at + 1..].chars().find(|c| *c == '@' || ends_authority(*c)) == Some('@') {
        return None;
    }
    let opening = text[..at].trim_end_matches(|c| !ends_authority(c));
    let scheme = opening.strip_suffix("://")?;
    match text[opening.len()..at].find(':') {
        Some(colon) => Some(opening.len() + colon + 1..at),
        // Elsewhere a lone name is only a name, as in `ssh://git@`.
        None => {
            (scheme.ends_with("http") || scheme.ends_with("https")).then_some(opening.len()..at)
        }
    }
}

fn value_after(text: &str, at: usize, sign: &str) -> Option<Range<usize>> {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-%.[]".contains(byte);
    let length = text[..at].bytes().rev().take(LONGEST_NAME).take_while(is_in_name).count();
    let (opening, name) = text[..at].split_at(at - length);
    // Most are such as `v` and `id`.
    if length < 3 {
        return None;
    }
    let name = percent_decode(name).to_ascii_lowercase().replace(['-', '_', '[', ']'], "");
    let (before, name) = name.split_at(name.rfind(MARKS).map_or(0, |mark| mark + 1));
    let is_secret = (opening.ends_with(MARKS) || !before.is_empty() || sign != "=")
        && (SECRET_NAMES.contains(&name) || SECRET_ENDINGS.iter().any(|it| name.ends_with(it)));
    let start = at + sign.len();
    let value = is_secret
        .then(|| text[start..].split(|c| ends_url(c) || c == '&' || c == '#').next())??;
    Some(start..start + value.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_secrets_are_masked() {
        let text = r#"["ftp://me:SE@CRET@a.example:21/","https://a.example:80/@me","me:x@b","ssh://git@a.example",
            "https://SE@CRET@a.example/#access_token=SE@CRET&state=1","https://a.example/?tokens=1&passage=2"]"#;
        assert_eq!(mask_secrets(text), text.replace("SE@CRET", "***"));
        let names = "token= private_token= accessToken= api-key= user[pwd]= pwd= X-Amz-Signature= access%5Ftoken= \
            to=%2Fcb%3Faccess_token%3D";
        for name in names.split(' ') {
            let masked = format!("https://a.example/?{name}***&b=1");
            assert_eq!(mask_secrets(&masked.replace("***", "s3cret")), masked);
            assert!(is_masked(&masked));
        }
        assert!(!is_masked("https://a.example/?q=***&token=real"));
    }
}
