//! Guesses from a URL's text what kind of page it is: a home page, a sign-in, an error page or one
//! of the person's own documents.

use super::address::{after_host, site};
use super::tracking::without_tracking;
use super::word_list::WordList;

static FRONT: WordList = WordList::new("index default home homepage main main_page start welcome");
/// The usual codes of languages and countries.
static LOCALES: WordList = WordList::new(
    "ar at au be bg br ca ch cn cs cz da de dk el en es et eu fa fi fr gb he hi hk hr hu id ie in it ja jp \
    ko kr lt lv mx nb nl no nz pl pt ro ru se sg sk sl sr sv th tr tw ua uk us vi zh",
);
/// Path segments that name a whole section of a site, and not a single page.
static SECTIONS: WordList = WordList::new(
    "blog blogs forum forums news wiki docs web shop store community portal app apps \
    feed dashboard console admin account accounts inbox mail my",
);
static SIGN_IN: WordList = WordList::new(
    "login logon signin signon servicelogin auth authorize authenticate oauth oauth2 sso \
    wplogin anmelden connexion entrar",
);
static SIGN_IN_HOSTS: WordList = WordList::new("login signin auth sso accounts passport consent");
/// Services whose pages belong to the person or were shared with them. A web search cannot find
/// such a page again.
static WORKSPACES: WordList = WordList::new(
    "docs.google.com drive.google.com photos.google.com colab.research.google.com \
    onedrive.live.com sharepoint.com dropbox.com trello.com notion.so figma.com miro.com overleaf.com \
    notion.site notion.com atlassian.net airtable.com coda.io quip.com app.box.com app.slack.com app.asana.com \
    hackmd.io docs.qq.com shimo.im feishu.cn",
);
/// The start of an address, without `www.`, at which a service keeps one person's mail, chats or files.
const PERSONAL_PREFIXES: &[&str] = &[
    "mail.google.com/mail",
    "calendar.google.com/calendar",
    "keep.google.com/u",
    "script.google.com/home",
    "outlook.live.com/mail",
    "outlook.office.com/mail",
    "chatgpt.com/c/",
    "chat.openai.com/c/",
    "claude.ai/chat/",
    "gemini.google.com/app/",
    "canva.com/design/",
    "evernote.com/shard/",
    "evernote.com/client/",
    "icloud.com/iclouddrive",
    "icloud.com/pages",
    "icloud.com/numbers",
    "icloud.com/keynote",
    "icloud.com/notes",
    "1drv.ms/",
    "keep.google.com/#",
    "google.com/maps/d/",
    "sway.office.com/",
    "app.nuclino.com/",
    "cryptpad.fr/",
];
static DOCUMENT_ENDINGS: WordList =
    WordList::new("pdf doc docx odt rtf txt md xls xlsx ods csv ppt pptx odp epub pages numbers");
static DOMAIN_SELLERS: WordList =
    WordList::new("hugedomains.com sedo.com dan.com afternic.com godaddy.com buydomains.com");
const ERRORS: &str =
    "notfound error404 errorpage nosuchpage expired suspended parked domainprofile consent";

/// The path's segments without their file endings. `/a/b.html?c` gives `a` and `b`.
pub fn segments(url: &str) -> impl Iterator<Item = &str> {
    let path = after_host(url).and_then(|rest| rest.split(['?', '#', ';']).next());
    let segments = path.unwrap_or_default().split('/').filter(|segment| !segment.is_empty());
    segments.map(|segment| segment.split('.').next().unwrap_or(segment))
}

/// Whether the segment stands for a front page and so says nothing, as `index` and `en` do.
pub fn is_front(segment: &str) -> bool {
    is_language(segment) || FRONT.has(segment)
}

fn is_language(segment: &str) -> bool {
    let (language, region) = segment.split_once(['-', '_']).unwrap_or((segment, "us"));
    language.len() == 2 && region.len() == 2 && LOCALES.has(language)
}

/// A site's front page, in any language, or that of a section such as its blog.
pub fn is_home_page(url: &str) -> bool {
    // A number after the path picks out one page, as in `/?p=12`.
    let picks_a_page = || {
        let plain = without_tracking(url);
        let rest = plain.as_deref().unwrap_or(url).split_once(['?', '#']);
        rest.is_some_and(|(_, rest)| rest.contains(|c: char| c.is_ascii_digit()))
    };
    after_host(url).is_some()
        && segments(url).all(|it| is_front(it) || SECTIONS.has(it))
        && !picks_a_page()
}

/// The leftmost part of the site's name, such as `login` in `login.a.example`.
pub fn first_label(site: &str) -> &str {
    site.split_once('.').map_or(site, |(label, _)| label)
}

pub fn is_sign_in_page(url: &str) -> bool {
    let is_sign_in =
        |it: &str| (3..16).contains(&it.len()) && SIGN_IN.has(&it.replace(['-', '_'], ""));
    segments(url).any(is_sign_in)
        || site(url).is_some_and(|site| SIGN_IN_HOSTS.has(first_label(&site)))
}

pub fn is_in_a_workspace(url: &str) -> bool {
    site(url).is_some_and(|site| WORKSPACES.covers(&site))
}

/// A document, mail or chat of the person's own, in a service or on their computer.
pub fn is_own_document(url: &str) -> bool {
    if let Some(path) = url.strip_prefix("file:") {
        let name = path.split(['?', '#']).next().unwrap_or_default();
        return name.rsplit_once('.').is_some_and(|(_, ending)| DOCUMENT_ENDINGS.has(ending));
    }
    let address = url.split_once("://").map_or("", |(_, rest)| rest.trim_start_matches("www."));
    is_in_a_workspace(url)
        || PERSONAL_PREFIXES.iter().any(|start| address.starts_with(start))
        || segments(url).last() == Some("edit")
}

/// Whether the URL looks like an error page, the sales page of an expired domain, or a page that
/// asks for consent.
pub fn is_error_page(url: &str) -> bool {
    let is_sign = |segment: &str| {
        let joined = segment.to_ascii_lowercase().replace(['-', '_'], "");
        joined.len() < 20
            && (words(segment).eq(["404"]) || ERRORS.split(' ').any(|it| joined.contains(it)))
    };
    segments(url).any(is_sign) || site(url).is_some_and(|site| DOMAIN_SELLERS.covers(&site))
}

/// Splits a name into words. `confirm-email` and `accessToken` have two each.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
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
    }

    #[test]
    fn own_documents_lie_in_services_and_on_the_computer() {
        for url in ["https://docs.google.com/document/d/1/edit", "file:///home/tax.PDF#page=2"] {
            assert!(is_own_document(url), "{url}");
        }
        for url in ["https://a.example/tax.pdf", "file:///tmp/index.html", "https://claude.ai/"] {
            assert!(!is_own_document(url), "{url}");
        }
    }
}
