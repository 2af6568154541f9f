//! Hiding the credentials that URLs carry, in any text that leaves the program.
//!
//! This is the one rule for replies, the map and saved graphs. It masks a login's password, the value
//! of a parameter whose name says that it is secret, and a random token in a place that is used for
//! secrets. So `?key=blue` stays readable, and `?key=x7Kp2Qm9Lz4Tb8Wd` does not.

use std::borrow::Cow;
use std::ops::Range;

use super::address::percent_decode;
use super::tokens::has_token;
use super::word_list::is_in;

/// Any value of these parameters is masked. Names are compared in lower case, with no `-` or `_`.
const SECRET_NAMES: &str =
    "pass pw pin otp sig jwt passwort kennwort mdp motdepasse contrasena clave senha wachtwoord";
/// The same goes for a name that ends in one of these, such as `access_token`.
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
/// Names with these endings also have ordinary values, so only a random token is masked there.
const DOUBTFUL_ENDINGS: [&str; 9] =
    ["key", "auth", "session", "sessionid", "sessid", "sid", "code", "ticket", "hmac"];
/// After one of these in a path, a random token in the next three segments is masked.
const SECRET_PATHS: [&str; 14] = [
    "webhook",
    "webhooks",
    "hooks",
    "hooks.slack.com/services",
    "secret",
    "login",
    "signin",
    "key",
    "token",
    "reset",
    "reset-password",
    "password-reset",
    "verify",
    "invite",
];
/// The characters that may come before the name of a parameter.
const MARKS: [char; 4] = ['?', '&', '#', ';'];
const LONGEST_NAME: usize = 80;
const MASK: &str = "***";

/// Replaces each secret with `***`.
pub fn mask_secrets(text: &str) -> Cow<'_, str> {
    let mut masked = String::new();
    let (mut copied, bytes) = (0, text.as_bytes());
    for at in (0..bytes.len()).filter(|at| matches!(bytes[*at], b'@' | b'=' | b'%' | b'/')) {
        if at < copied {
            continue;
        }
        let secret = match bytes[at..] {
            [b'@', ..] => login_before(text, at),
            [b'=', ..] => value_after(text, at, "="),
            // A URL within a URL.
            [b'%', b'3', b'D' | b'd', ..] => value_after(text, at, "%3D"),
            [b'/', ..] => token_in_path(text, at + 1),
            _ => None,
        };
        if let Some(secret) = secret.filter(|secret| !secret.is_empty() && secret.start >= copied) {
            masked.extend([&text[copied..secret.start], MASK]);
            copied = secret.end;
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(masked + &text[copied..]) }
}

pub fn has_secret(text: &str) -> bool {
    matches!(mask_secrets(text), Cow::Owned(_))
}

/// Whether this URL was copied from a reply, with `***` in place of its secret. Such a URL leads
/// nowhere. To tell, we put a token where each `***` is, and see whether it gets masked.
pub fn is_masked(url: &str) -> bool {
    const ANY_TOKEN: &str = "x7Kp2Qm9Lz4Tb8Wd";
    let filled = url.replace(MASK, ANY_TOKEN);
    mask_secrets(&filled).matches(ANY_TOKEN).count() < url.matches(MASK).count()
}

/// Quotes and brackets end a URL too, so that this is safe on JSON, DOT and XML.
fn ends_url(c: char) -> bool {
    c.is_whitespace() || "\"“”\\<>".contains(c)
}

/// The password before the `@` at `at`. In an http or https URL, a login without a password may be
/// a token, so the whole login is returned.
fn login_before(text: &str, at: usize) -> Option<Range<usize>> {
    let ends_authority = |c: char| ends_url(c) || "/?#".contains(c);
    // A password may hold an `@`, so only the last one ends the login.
    if text[at + 1..].chars().find(|c| *c == '@' || ends_authority(*c)) == Some('@') {
        return None;
    }
    let opening = text[..at].trim_end_matches(|c| !ends_authority(c));
    // A folder may be named after a URL. A path escapes its slashes, and JSON escapes those again.
    let scheme = ["://", r":\/\/", r":\\/\\/"].iter().find_map(|it| opening.strip_suffix(it))?;
    match text[opening.len()..at].find(':') {
        Some(colon) => Some(opening.len() + colon + 1..at),
        // In other schemes a lone name is only a name, as in `ssh://git@`.
        None => {
            (scheme.ends_with("http") || scheme.ends_with("https")).then_some(opening.len()..at)
        }
    }
}

/// The value after the `sign` at `at`, if the name before that sign marks the value as a secret.
fn value_after(text: &str, at: usize, sign: &str) -> Option<Range<usize>> {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-%.[]".contains(byte);
    let length = text[..at].bytes().rev().take(LONGEST_NAME).take_while(is_in_name).count();
    let (opening, name) = text[..at].split_at(at - length);
    // Most names are as short as `v` or `id`, and need no closer look.
    if length < 3 && !name.eq_ignore_ascii_case("pw") {
        return None;
    }
    let name = percent_decode(name).to_ascii_lowercase().replace(['-', '_', '[', ']'], "");
    // In a URL within a URL, the decoded text may be `/cb?token`. The name follows the last mark.
    let (before, name) = name.split_at(name.rfind(MARKS).map_or(0, |mark| mark + 1));
    let is_parameter = opening.ends_with(MARKS) || !before.is_empty() || sign != "=";
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let is_secret = is_in(SECRET_NAMES, name) || ends_in(&SECRET_ENDINGS);
    if !is_parameter || !(is_secret || ends_in(&DOUBTFUL_ENDINGS)) {
        return None;
    }
    let start = at + sign.len();
    let is_end = |c| ends_url(c) || c == '&' || c == '#';
    // A token shows in its first characters, so a long value need not be read to its end.
    let beginning = text[start..].chars().take(LONGEST_NAME).take_while(|c| !is_end(*c));
    if !is_secret && !has_token(&percent_decode(&String::from_iter(beginning))) {
        return None;
    }
    Some(start..start + text[start..].split(is_end).next()?.len())
}

/// The range of a random token, if the path goes on at `start` with one of `SECRET_PATHS`.
fn token_in_path(text: &str, start: usize) -> Option<Range<usize>> {
    let after = |name: &str| {
        let (segment, rest) = text[start..].split_at_checked(name.len())?;
        let rest = rest.strip_prefix('/')?;
        segment.eq_ignore_ascii_case(name).then_some(rest)
    };
    let rest = SECRET_PATHS.into_iter().find_map(after)?;
    let mut start = text.len() - rest.len();
    for segment in rest.split('/').take(3) {
        let part = segment.split(|c| ends_url(c) || MARKS.contains(&c)).next()?;
        let is_file_name = part.matches('.').count() == 1;
        if has_token(part) && !is_file_name {
            return Some(start..start + part.len());
        }
        if part.len() < segment.len() {
            break;
        }
        start += segment.len() + 1;
    }
    None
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

    #[test]
    fn in_a_doubtful_place_only_a_random_token_is_masked() {
        let places = "?key=_ ?auth=_ ?session=_&a=1 ?PHPSESSID=_ ?code=_ ?passkey=_ ?rlkey=_ ;jsessionid=_ \
            /api/webhooks/123/_ /secret/_?a=1 /Login/_ /reset-password/_ /trigger/lamp/with/key/_";
        for place in places.split(' ') {
            let with = |value| format!("https://a.example/x{}", place.replace('_', value));
            assert_eq!(mask_secrets(&with("9f86d081884c7d659a2feaa0")), with("***"));
            assert!(is_masked(&with("***")), "{place}");
            for ordinary in ["404", "en-GB", "how-to-fire-a-kiln-at-home"] {
                assert!(!has_secret(&with(ordinary)), "{place}");
            }
        }
        assert_eq!(mask_secrets("https://a.example/?pw=x"), "https://a.example/?pw=***");
    }
}
