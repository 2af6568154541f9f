//! Decides which URLs must never be handed to a link checker, which opens every URL that it gets.
//!
//! Opening a link cannot be undone: it may use up a one-time secret, unsubscribe someone or switch
//! a device. Leaving a link out only means that it is not checked, so any doubtful link is left
//! out.

use url::{Host, Url};

use super::side_effects::acts_when_opened;
use crate::model::address::{after_host, is_web, is_within, percent_decode, site};
use crate::model::named_enum;
use crate::model::purpose::{is_own_document, is_sign_in_page, segments, words};
use crate::model::secrets::has_secret;
use crate::model::tokens::{has_token, is_short_code};
use crate::model::tracking::without_tracking;
use crate::model::word_list::WordList;

static PRIVATE_ENDINGS: WordList = WordList::new(
    "localhost local localdomain internal intranet intra private corp home lan home.arpa \
    fritz.box routerlogin.net tplinkwifi.net speedport.ip pi.hole ts.net onion",
);
/// Services that give a public name to a machine at home.
static HOME_NAMES: WordList = WordList::new(
    "duckdns.org ddns.net dyndns.org no-ip.org no-ip.biz hopto.org zapto.org dynv6.net myfritz.net \
    synology.me quickconnect.to nabu.casa plex.direct ngrok.io ngrok.app ngrok-free.app trycloudflare.com nip.io sslip.io",
);

/// Any value of a parameter with one of these words in its name may be a secret, however short.
static SECRET_WORDS: WordList = WordList::new(
    "password passwd pwd pw pass pin sig signature auth session sessionid jsessionid \
    phpsessid sid code ticket otp nonce jwt hash share sharing email mail pnr",
);
/// What follows one of these in a path is meant only for those who were given the address.
static SECRET_SEGMENTS: WordList =
    WordList::new("secret secrets token key s share shared sharing private");
static SHARING_SITES: WordList = WordList::new(
    "1drv.ms we.tl wetransfer.com mega.nz mega.io icloud.com box.com pan.baidu.com weiyun.com \
    disk.yandex.ru yadi.sk privnote.com onetimesecret.com pwpush.com yopass.se send.bitwarden.com share.1password.com \
    file.io zoom.us meet.google.com meet.jit.si teams.microsoft.com discord.gg chat.whatsapp.com docusign.net",
);
/// Here an id that looks random names a public page. Each entry is a domain and the start of a path,
/// in which `*` stands for any one segment.
const PUBLIC_IDS: &str = "youtube.com/watch youtube.com/playlist youtube.com/channel youtube.com/shorts \
    youtube.com/embed youtu.be/* open.spotify.com/* bilibili.com/video chrome.google.com/webstore \
    chromewebstore.google.com/detail wikipedia.org/wiki doi.org/* arxiv.org/* docs.microsoft.com/* \
    learn.microsoft.com/* juejin.im/post juejin.cn/post qiita.com/*/items zenn.dev/*/articles mp.weixin.qq.com/s \
    jianshu.com/p blog.sina.com.cn/s blog.163.com/*/blog blog.163.com/blog wenku.baidu.com/view medium.com/p imgur.com/*";
/// On such a page, these parameters hold the id of a video or a playlist, or only track.
static PUBLIC_PARAMETERS: WordList = WordList::new("v list si pp");
/// In a code host's paths, the hash of a commit follows one of these.
static BEFORE_COMMITS: WordList = WordList::new("commit commits blob tree blame");

static REDIRECTING_SITES: WordList = WordList::new(
    "bitly.com lnkd.in forms.gle tinyurl.com cutt.ly rebrand.ly shorturl.at tiny.cc goo.gl app.link page.link \
    list-manage.com mailchi.mp mandrillapp.com sendgrid.net awstrack.me hubspotlinks.com rs6.net mjt.lu createsend.com \
    safelinks.protection.outlook.com urldefense.com urldefense.proofpoint.com",
);
static REDIRECTING_SUBDOMAINS: WordList =
    WordList::new("click clicks clk track tracking trk link links ablink email mail e r t");
static REDIRECTING_SEGMENTS: WordList = WordList::new("click track redirect redir");
/// Sites whose name is as short as `bit.ly` or `amzn.to` are nearly all shorteners.
const LONGEST_SHORTENER: usize = 7;

named_enum! {
    /// Why a link is not on the list for the checker.
    LeftOut {
        NotWeb = "notWeb",
        Local = "local",
        Secret = "secret",
        Acts = "actsWhenOpened",
        Redirects = "shortenedOrTracked",
        Protected = "protected",
        Dropped = "dropped",
    }
}

/// Why this address is not to be opened. `None` if it looks like a public page.
pub fn objection(url: &str) -> Option<LeftOut> {
    // The parser knows that `http://0x7f.1/` is this machine.
    let Ok(parsed) = Url::parse(url) else { return Some(LeftOut::NotWeb) };
    let site = site(parsed.as_str()).unwrap_or_default();
    if !is_web(url) || url.contains("%s") {
        Some(LeftOut::NotWeb)
    } else if parsed.host().is_none_or(is_private) || may_be_a_device(&parsed, &site) {
        Some(LeftOut::Local)
    } else if has_secret(url) || may_hold_a_secret(&parsed, &site) {
        Some(LeftOut::Secret)
    } else if acts_when_opened(&parsed) {
        Some(LeftOut::Acts)
    } else if leads_elsewhere(&parsed, &site) {
        Some(LeftOut::Redirects)
    } else {
        None
    }
}

/// Whether the URL's host is this computer, is on its network, or is a machine at home.
pub fn is_on_a_private_host(url: &str) -> bool {
    let site = site(url).unwrap_or_default();
    let is_numeric = site.starts_with(|c: char| c.is_ascii_digit() || c == '[');
    let is_private = if is_numeric {
        Url::parse(url).is_ok_and(|parsed| parsed.host().is_some_and(is_private))
    } else {
        is_private(Host::Domain(&site))
    };
    is_private || HOME_NAMES.covers(&site)
}

/// Whether knowing the address may be all that it takes to see something private, as with a share
/// link. This is narrower than `objection`, to which a short `?code=7` is doubtful too.
pub fn may_give_access(url: &str) -> bool {
    let (site, rest) = (site(url).unwrap_or_default(), after_host(url).unwrap_or(url));
    let has_own_token = || {
        let plain = without_tracking(url);
        let plain = plain.as_deref().unwrap_or(url);
        has_token(&without_commit(after_host(plain).unwrap_or(plain)))
            && !Url::parse(url).is_ok_and(|parsed| has_public_id(&parsed, &site))
    };
    has_secret(url)
        || (rest.len() > 1 && SHARING_SITES.covers(&site))
        || (has_token(rest) && has_own_token())
}

/// A machine at home that can be reached from outside has a dynamic name, a bare number or an odd port.
fn may_be_a_device(url: &Url, site: &str) -> bool {
    let is_bare = url.domain().is_none() || url.port().is_some();
    HOME_NAMES.covers(site) || (is_bare && &url[url::Position::BeforePath..] != "/")
}

/// Looks for a secret in the login, the parameters, the path and the subdomains.
fn may_hold_a_secret(url: &Url, site: &str) -> bool {
    let has_login = !url.username().is_empty() || url.password().is_some();
    let rest = percent_decode(&url[url::Position::BeforePath..]);
    let rest = rest.split(":~:text=").next().unwrap_or_default();
    let is_secret_word = |word: &str| {
        let word = word.to_ascii_lowercase();
        SECRET_WORDS.has(&word) || ["token", "key", "secret"].iter().any(|it| word.ends_with(it))
    };
    let parameters = rest.split(['?', '&', '#', ';']).skip(1);
    let mut names = parameters.filter_map(|pair| Some(pair.split_once('=')?.0));
    if has_login || names.any(|name| words(name).any(is_secret_word)) {
        return true;
    }
    if has_public_id(url, site) {
        let mut others = url.query_pairs().filter(|(name, _)| !PUBLIC_PARAMETERS.has(name));
        return others.any(|(_, value)| has_token(&value));
    }
    let path: Vec<_> = segments(url.as_str()).collect();
    let is_shared = is_own_document(url.as_str()) || SHARING_SITES.covers(site);
    // A page may be called `/share`. It is what follows that counts, as in `/share/1` or `/share?id=1`.
    let folders = &path[..path.len().saturating_sub(usize::from(url.query().is_none()))];
    // `/login` is a page like any other, but `/login/abc` and `/login?u=1` may sign someone in.
    let signs_in = is_sign_in_page(url.as_str()) && (path.len() > 1 || url.query().is_some());
    (is_shared && rest != "/")
        || signs_in
        || folders.iter().any(|segment| SECRET_SEGMENTS.has(segment))
        || has_token(&without_commit(rest))
        || site.rsplit('.').skip(2).any(has_token)
}

/// Whether the URL matches an entry of `PUBLIC_IDS`.
fn has_public_id(url: &Url, site: &str) -> bool {
    let fits = |(domain, start): (&str, &str)| {
        let mut path = url.path().split('/').skip(1);
        let is_next = |wanted| path.next().is_some_and(|it| wanted == "*" || it == wanted);
        is_within(site, domain) && start.split('/').all(is_next)
    };
    PUBLIC_IDS.split_whitespace().filter_map(|shape| shape.split_once('/')).any(fits)
}

/// Removes the hash of a commit from a path. It looks like a random token, but is not secret.
fn without_commit(path: &str) -> String {
    let is_hash = |it: &str| it.len() == 40 && it.bytes().all(|byte| byte.is_ascii_hexdigit());
    let parts: Vec<_> = path.split(['/', '?', '#']).collect();
    match parts.windows(2).find(|pair| BEFORE_COMMITS.has(pair[0]) && is_hash(pair[1])) {
        Some(pair) => path.replace(pair[1], ""),
        None => path.into(),
    }
}

/// Whether the URL belongs to a shortener or a mail's click tracker. We cannot see where such a URL
/// leads, and the checker would follow it there.
fn leads_elsewhere(url: &Url, site: &str) -> bool {
    let rest = percent_decode(&url[url::Position::BeforePath..]);
    if rest == "/" || has_public_id(url, site) {
        return false;
    }
    let path: Vec<_> = segments(url.as_str()).collect();
    let subdomain = site.rsplit('.').skip(2).last().unwrap_or_default();
    let is_shortened = match path[..] {
        [code] => site.len() <= LONGEST_SHORTENER || is_short_code(code),
        // Such as `/r/3xKp9Qa`.
        [letter, code] => letter.len() == 1 && is_short_code(code),
        _ => false,
    };
    is_shortened
        || REDIRECTING_SITES.covers(site)
        || REDIRECTING_SUBDOMAINS.has(subdomain)
        || path.iter().any(|segment| REDIRECTING_SEGMENTS.has(segment))
        || rest.contains("://")
}

fn is_private(host: Host<&str>) -> bool {
    match host {
        Host::Ipv4(ip) => {
            // 100.64.0.0/10 is used by carriers and by VPNs such as Tailscale.
            let is_reserved = matches!(ip.octets(), [100, 64..128, ..] | [0, ..]);
            ip.is_loopback() || ip.is_private() || ip.is_link_local() || is_reserved
        }
        // Only 2000::/3 is public.
        Host::Ipv6(address) => address.segments()[0] & 0xe000 != 0x2000,
        Host::Domain(name) => {
            let name = name.trim_end_matches('.');
            let is_named_so = |label| ["intranet", "internal", "corp"].contains(&label);
            !name.contains('.')
                || PRIVATE_ENDINGS.covers(name)
                || name.rsplit('.').skip(2).any(is_named_so)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_private_host_is_known_in_any_spelling() {
        for host in "0x7f.1 2130706433 [::ffff:10.0.0.1] [fd00::1] 100.100.1.1 jira wiki.corp NAS.LAN. intranet.a.example".split(' ') {
            assert_eq!(objection(&format!("http://{host}/")), Some(LeftOut::Local), "{host}");
        }
        for host in ["203.0.113.9", "[2001:db8::1]", "corp.example", "home.a.example"] {
            assert_eq!(objection(&format!("http://{host}/")), None, "{host}");
        }
    }

    /// A path is on `a.example`, and `TOKEN` stands for a random one.
    fn check(expected: Option<LeftOut>, addresses: &str) {
        for address in addresses.split_whitespace() {
            let host = if address.starts_with('/') { "a.example" } else { "" };
            let url = format!("https://{host}{}", address.replace("TOKEN", "x7Kp2Qm9Lz4Tb8Wd"));
            assert_eq!(objection(&url), expected, "{url}");
        }
    }

    #[test]
    fn a_secret_is_known_by_its_shape_its_name_or_its_place() {
        check(
            Some(LeftOut::Secret),
            "/TOKEN /any/where?x=TOKEN /#/TOKEN /o/123e4567-e89b-12d3-a456-426614174000 /secret/abc /login/abc
             /trigger/lamp/with/key/abc /s/abc /?accessToken=1 /?authkey=1 /?code=12 /;jsessionid=1 me@a.example/
             docs.google.com/document/d/1/edit we.tl/t-abc youtube.com/watch?v=a&token=1
             youtube.com/watch?v=a&u=TOKEN qiita.com/me/private/TOKEN TOKEN.hooks.a.example/ /share.php?id=4",
        );
    }

    #[test]
    fn an_action_is_known_in_seven_languages() {
        check(
            Some(LeftOut::Acts),
            "/log-out /?do=signOut /u/unsubscribe/1 /confirm-email/1 /resetPassword /deleteaccount /log%6Fut
             /verify-your-email-address/a /?add-to-cart=12 /abmelden/77 /best%C3%A4tigen/1 /desinscription?id=7
             /d%C3%A9sabonnement /darse-de-baja /descadastrar /conferma/1 /uitschrijven /api/webhook/lamp
             /api/v1/lamp /relay/0?turn=on /cm?cmnd=Power hooks.a.example/x /desactivar/77 /kuendigung/77
             /remove-me-from-list /cart/add?id=12 /sign+out /api/hooks/abc /webhook.php?id=4 /relay/0?state=1",
        );
    }

    #[test]
    fn a_link_that_leads_to_an_unseen_address_is_left_out() {
        check(
            Some(LeftOut::Redirects),
            "bit.ly/kiln /3xKp9Qa /r/3xKp9Qa click.mail.a.example/1 a.us1.list-manage.com/track?u=1
             /out?to=https%3A%2F%2Fb.example",
        );
        check(Some(LeftOut::Local), "home.duckdns.org/ 203.0.113.9/relay a.example:8123/door");
    }

    #[test]
    fn public_pages_are_listed() {
        check(
            None,
            "/ /login /how-to-delete-a-branch /confirmed-sightings /?keyword=a /token/ /api/fs.html /kilns
             /wiki?action=view /2024/05/firing-a-kiln-1a2b3c4d5e6f youtu.be/dQw4w9WgXcQ bit.ly/
             youtube.com/playlist?list=TOKEN /a/b/commit/9f86d081884c7d659a2feaa0c55ad015a3bf4f1b",
        );
    }
}
