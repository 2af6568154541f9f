//! What a web address is for, as far as its text tells.

use super::address::{after_host, is_within, percent_decode, site};
use super::page_key::without_tracking;

const FRONT: &str = "index default home homepage main main_page start welcome";
/// Each is the way into a part of a site, and no single page of it.
const SECTIONS: &str = "blog blogs forum forums news wiki docs web shop store community portal app apps \
    feed dashboard console admin account accounts inbox mail my";
const SIGN_IN: &str = "login logon signin signon servicelogin auth authorize authenticate oauth oauth2 sso \
    wplogin anmelden connexion entrar";
const SIGN_IN_HOSTS: &str = "login signin auth sso accounts passport consent";
/// What lies there is someone's own or was shared with them, and no search finds it again.
const WORKSPACES: &str = "docs.google.com drive.google.com photos.google.com colab.research.google.com \
    onedrive.live.com sharepoint.com dropbox.com trello.com notion.so figma.com miro.com overleaf.com";
/// These act wherever they stand in an address.
const EXITS: &str = "logout logoff signout signoff unsubscribe optout";
/// These are also what articles are about, so they count only in a short name.
const ACTIONS: &str = "confirm confirmation verify verification activate activation reset delete remove \
    cancel approve accept decline invite invitation vote subscribe unsub magic";
const OBJECTS: &str = "account email password user order link login subscription";
const ERRORS: &str =
    "notfound error404 errorpage nosuchpage expired suspended parked domainprofile consent";
const SECRETS: &str = "password passwd pwd pw pass sig signature auth session \
    sessionid jsessionid phpsessid sid code ticket otp nonce jwt hash";

fn is_in(list: &str, word: &str) -> bool {
    entries(list).any(|listed| listed.eq_ignore_ascii_case(word))
}

fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.split_ascii_whitespace()
}

/// The path's segments, each less its file ending.
fn segments(url: &str) -> impl Iterator<Item = &str> {
    let path = after_host(url).and_then(|rest| rest.split(['?', '#', ';']).next());
    let segments = path.unwrap_or_default().split('/').filter(|segment| !segment.is_empty());
    segments.map(|segment| segment.split('.').next().unwrap_or(segment))
}

fn is_language(segment: &str) -> bool {
    let is_code = |part: &str| part.len() == 2 && part.bytes().all(|b| b.is_ascii_alphabetic());
    segment.len() <= 5 && segment.split(['-', '_']).all(is_code)
}

/// A site's front page, in any language, or that of a section such as its blog.
pub fn is_home_page(url: &str) -> bool {
    let is_front = |it: &str| is_language(it) || is_in(FRONT, it) || is_in(SECTIONS, it);
    // A number after the path picks out one page, as in `/?p=12`.
    let picks_a_page = || {
        let plain = without_tracking(url);
        let rest = plain.as_deref().unwrap_or(url).split_once(['?', '#']);
        rest.is_some_and(|(_, rest)| rest.contains(|c: char| c.is_ascii_digit()))
    };
    after_host(url).is_some() && segments(url).all(is_front) && !picks_a_page()
}

pub fn is_sign_in_page(url: &str) -> bool {
    let is_sign_in =
        |it: &str| (3..16).contains(&it.len()) && is_in(SIGN_IN, &it.replace(['-', '_'], ""));
    segments(url).any(is_sign_in)
        || site(url).is_some_and(|site| site.split('.').take(1).any(|it| is_in(SIGN_IN_HOSTS, it)))
}

pub fn is_in_a_workspace(url: &str) -> bool {
    site(url).is_some_and(|site| entries(WORKSPACES).any(|domain| is_within(&site, domain)))
}

/// Also the page of a lapsed domain, and one that asks for consent before all else.
pub fn is_error_page(url: &str) -> bool {
    let is_sign = |segment: &str| {
        let joined = segment.to_ascii_lowercase().replace(['-', '_'], "");
        joined.len() < 20
            && (words(segment).eq(["404"]) || ERRORS.split(' ').any(|it| joined.contains(it)))
    };
    segments(url).any(is_sign)
}

/// Whether opening it may do something, such as end a session or confirm an order.
pub fn acts_when_opened(url: &str) -> bool {
    let url = percent_decode(url);
    let joined = url.to_ascii_lowercase().replace(['-', '_'], "");
    let is_action = |name: &str| {
        let all: Vec<_> = words(name).map(str::to_ascii_lowercase).collect();
        let is_compound = |word: &String| {
            let rest = |action| word.strip_prefix(action).or(word.strip_suffix(action));
            ACTIONS.split(' ').filter_map(rest).any(|rest| rest.is_empty() || is_in(OBJECTS, rest))
        };
        let is_short =
            all.len() <= 3 || (all.len() <= 5 && all.iter().any(|it| is_in(OBJECTS, it)));
        is_short && all.iter().any(is_compound)
    };
    EXITS.split(' ').any(|exit| joined.contains(exit))
        || site(&url).is_some_and(|site| site.starts_with("hooks."))
        || after_host(&url).unwrap_or_default().split(['/', '?', '&', '=', '#']).any(is_action)
}

/// Wider than what replies mask, since leaving a link unchecked costs little.
pub fn may_hold_a_secret(url: &str) -> bool {
    let has_login = url.split('/').nth(2).is_some_and(|authority| authority.contains('@'));
    let is_secret = |word: &str| {
        is_in(SECRETS, word)
            || ["token", "key", "secret"].iter().any(|it| word.to_ascii_lowercase().ends_with(it))
    };
    let url = percent_decode(url);
    let mut names =
        url.split(['?', '&', '#', ';']).skip(1).filter_map(|pair| Some(pair.split_once('=')?.0));
    has_login || names.any(|name| words(name).any(is_secret))
}

/// `confirm-email` and `accessToken` have two each.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let is_one_word = |a: &u8, b: &u8| {
        a.is_ascii_alphanumeric()
            && b.is_ascii_alphanumeric()
            && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    let runs = name.as_bytes().chunk_by(is_one_word).filter(|run| run[0].is_ascii_alphanumeric());
    runs.filter_map(|run| str::from_utf8(run).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_purpose_takes_its_own_and_no_article_about_it() {
        let check = |test: fn(&str) -> bool, yes: &str, no: &str| {
            let holds = |rest| test(&format!("https://a.example{rest}"));
            yes.split(' ').for_each(|rest| assert!(holds(rest), "{rest}"));
            no.split(' ').for_each(|rest| assert!(!holds(rest), "{rest}"));
        };
        check(
            is_home_page,
            " / /pt-br/ /en/index.html /blog/ /?utm_id=1 /#top",
            "/?p=12 /blog/kilns /new",
        );
        check(
            is_sign_in_page,
            "/login?next=x /users/sign_in /wp-login.php",
            "/how-to-login-with-ssh",
        );
        check(
            acts_when_opened,
            "/log-out /?do=signOut /u/unsubscribe/1 /confirm-email/1 /x?action=delete /resetPassword /deleteaccount /log%6Fut /verify-your-email-address/a",
            "/how-to-delete-a-branch /confirmed-sightings",
        );
        check(
            may_hold_a_secret,
            "/?accessToken=1 /?authkey=1 /?X-Amz-Signature=1 /;jsessionid=1 :b@c.example/",
            "/?keyword=a /token/",
        );
    }
}
