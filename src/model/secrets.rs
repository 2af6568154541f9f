//! Hiding the credentials that URLs carry, in any text that leaves the program.

use std::borrow::Cow;
use std::ops::Range;

const SECRET_PARAMETERS: &[&str] = &[
    "access_token",
    "id_token",
    "refresh_token",
    "auth_token",
    "client_secret",
    "api_key",
    "apikey",
    "password",
];

/// Replaces each password, token in place of a login, and secret parameter with `***`.
pub fn mask_secrets(text: &str) -> Cow<'_, str> {
    let mut masked = String::new();
    let mut copied = 0;
    for at in memchr::memchr2_iter(b'@', b'=', text.as_bytes()) {
        if at < copied {
            continue;
        }
        let secret = if text.as_bytes()[at] == b'@' {
            login_before(text, at)
        } else {
            value_after(text, at)
        };
        if let Some(secret) = secret.filter(|secret| !secret.is_empty() && secret.start >= copied) {
            masked.extend([&text[copied..secret.start], "***"]);
            copied = secret.end;
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(masked + &text[copied..]) }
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

fn value_after(text: &str, at: usize) -> Option<Range<usize>> {
    let opening = text[..at].trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '_');
    let name = &text[opening.len()..at];
    let is_secret = opening.ends_with(['?', '&', '#', ';'])
        && SECRET_PARAMETERS.iter().any(|known| name.eq_ignore_ascii_case(known));
    let value = is_secret
        .then(|| text[at + 1..].split(|c| ends_url(c) || c == '&' || c == '#').next())??;
    Some(at + 1..at + 1 + value.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_secrets_are_masked() {
        let text = r#"["ftp://me:SE@CRET@a.example:21/","https://a.example:80/@me","me:x@b","ssh://git@a.example",
            "https://SE@CRET@a.example/#access_token=SE@CRET&state=1","https://a.example/?my_password=1"]"#;
        assert_eq!(mask_secrets(text), text.replace("SE@CRET", "***"));
    }
}
