//! Finds the parameters of a URL that do nothing but track.
//!
//! Removing a parameter rewrites a bookmark, so each is listed by its whole name. A prefix would
//! not do: a map's `utm_zone` is a coordinate. The names are those that Brave, Firefox or ClearURLs
//! strip. Whatever one of them had to spare, because a page broke, is spared here too.

use super::address::{is_web, is_within, site_of_host, split, split_fragment};
use super::tokens::has_token;
use super::word_list::{WordList, is_in};

static EVERYWHERE: WordList = WordList::new(
    "fbclid gclid gclsrc dclid gbraid wbraid msclkid yclid ysclid twclid ttclid srsltid \
    gad_source gad_campaignid mc_cid mc_eid _ga _gl _hsenc _hsmi __hsfp __hssc __hstc hsctatracking _openstat \
    vero_id vero_conv oly_anon_id oly_enc_id wickedid rb_clickid fb_action_ids fb_action_types",
);
/// Each prefix with the endings that are known: Google Analytics, Matomo, and HubSpot's ads.
const FAMILIES: [(&str, &str); 3] = [
    (
        "utm_",
        "source medium campaign term content id source_platform creative_format marketing_tactic name cid \
         reader referrer social social-type brand",
    ),
    ("mtm_", "campaign cid content group keyword kwd medium placement source"),
    ("hsa_", "acc ad cam grp kw la mt net ol src tgt ver"),
];
/// Names that track on one site, and mean something on others. Each row has the domain, a text that
/// the path must hold, and the names.
const ON_ONE_SITE: &[(&str, &str, &str)] = &[
    ("youtube.com", "", "si"),
    ("youtube.com", "/watch", "feature pp ab_channel"),
    ("youtu.be", "", "si feature pp"),
    ("open.spotify.com", "", "si"),
    ("twitter.com", "", "ref_src ref_url"),
    ("twitter.com", "/status/", "s t"),
    ("x.com", "", "ref_src ref_url"),
    ("x.com", "/status/", "s t"),
    ("instagram.com", "", "igsh igshid ig_rid"),
    ("facebook.com", "", "mibextid"),
    ("linkedin.com", "", "trk trackingId refId rcm"),
    ("reddit.com", "", "share_id rdt correlation_id ref_source ref_campaign"),
    ("imdb.com", "", "ref_"),
    ("nytimes.com", "", "smid"),
];

/// A signature may cover every parameter, so a signed URL is left alone. A parameter counts as a
/// signature if its name contains one of these.
const SIGNS_OF_A_SIGNATURE: [&str; 4] = ["signature", "token", "hmac", "key-pair-id"];
/// These are signatures only if their value looks like one.
static SHORT_NAMES_OF_SIGNATURES: WordList = WordList::new("s h hash mac sign checksum");
/// On these sites a download, a sign-in or the page itself is known to need a tracking parameter.
static SITES_THAT_NEED_THEM: WordList = WordList::new(
    "urldefense.com firebaseappdistribution.googleapis.com sendgb.com transfernow.net \
    uploadnow.io axs.com app.link plex.tv assetstore.unity.com onet.pl fakt.pl przegladsportowy.pl tradedoubler.com \
    doubleclick.net login.aliexpress.com accounts.google.com myaccount.google.com greenbuildingadvisor.com \
    metabase.com xe.com lanacion.com.ar 3dnews.ru",
);
const PATHS_THAT_NEED_THEM: [(&str, &str); 4] = [
    ("twitter.com", "/i/redirect"),
    ("x.com", "/i/redirect"),
    ("youtube.com", "/signin"),
    ("google.com", "/maps"),
];

/// The URL without its tracking parameters. Returns `None` if there is nothing to remove.
pub fn without_tracking(url: &str) -> Option<String> {
    let (page, fragment) = split_fragment(url);
    let (start, query) = page.split_once('?')?;
    if !is_web(url) {
        return None;
    }
    let parts = split(start)?;
    let kept = needed_parameters(&site_of_host(parts.host), parts.rest, query)?;
    let joint = if kept.is_empty() { "" } else { "?" };
    Some(format!("{start}{joint}{}{fragment}", kept.join("&")))
}

/// The query's parameters, without those that only track. Returns `None` if all of them stay.
pub(super) fn needed_parameters<'a>(
    site: &str,
    path: &str,
    query: &'a str,
) -> Option<Vec<&'a str>> {
    let only_tracks = |pair: &str| is_tracking(site, path, pair.split('=').next().unwrap_or(pair));
    if !query.split('&').any(only_tracks) || must_stay_whole(site, path, query) {
        return None;
    }
    let needed_part = |mut pair: &'a str| {
        // Some sites separate parameters with a semicolon, as in `utm_source=x;id=5`.
        while only_tracks(pair) {
            let (_, rest) = pair.split_once(';')?;
            // In `utm_term=a;b` we cannot tell whether `b` is a part of the value.
            if !rest.contains('=') {
                break;
            }
            pair = rest;
        }
        Some(pair)
    };
    let needed: Vec<_> = query.split('&').filter_map(needed_part).collect();
    (needed.join("&") != query).then_some(needed)
}

fn is_tracking(site: &str, path: &str, name: &str) -> bool {
    let is_of_family = |(prefix, endings): &(&str, &str)| {
        let parts = name.split_at_checked(prefix.len());
        parts.is_some_and(|(start, end)| start.eq_ignore_ascii_case(prefix) && is_in(endings, end))
    };
    let is_of_site = |(domain, sign, names): &(&str, &str, &str)| {
        is_within(site, domain) && path.contains(sign) && names.split(' ').any(|it| it == name)
    };
    FAMILIES.iter().any(is_of_family)
        || (name.len() > 2 && EVERYWHERE.has(name))
        || ON_ONE_SITE.iter().any(is_of_site)
}

/// Whether the page might break if any of its parameters were removed.
fn must_stay_whole(site: &str, path: &str, query: &str) -> bool {
    let text = format!("{path}?{query}").to_ascii_lowercase();
    let is_signature = |(name, value): (&str, &str)| {
        let name = name.to_ascii_lowercase();
        // A mail's own links need `mkt_tok`, and may need any of the others.
        is_in("sig mkt_tok", &name)
            || SIGNS_OF_A_SIGNATURE.iter().any(|sign| name.contains(sign))
            || (SHORT_NAMES_OF_SIGNATURES.has(&name) && has_token(value))
    };
    let is_signed = query.split(['&', ';']).filter_map(|it| it.split_once('=')).any(is_signature);
    // In an archive's address, the query belongs to the address inside it.
    let wraps_a_url = path.contains("://") || query.contains('?');
    let is_from_a_mail = text.contains("unsubscribe") || text.contains("emailwebview");
    let is_here =
        |(domain, start): &(&str, &str)| is_within(site, domain) && path.starts_with(start);
    let is_exempt = SITES_THAT_NEED_THEM.covers(site) || PATHS_THAT_NEED_THEM.iter().any(is_here);
    is_signed || wraps_a_url || is_from_a_mail || is_exempt
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_known_to_track_comes_off() {
        for (url, plain) in [
            ("https://a.example/x?UTM_Source=a&id=5&fbclid=b#c", "https://a.example/x?id=5#c"),
            ("https://a.example/?utm_source=x;id=5", "https://a.example/?id=5"),
            ("https://a.example/?utm_zone=33&utm_id=1", "https://a.example/?utm_zone=33"),
            ("https://x.com/a/status/1?s=20&t=b", "https://x.com/a/status/1"),
            ("https://youtu.be/a?si=b&t=90", "https://youtu.be/a?t=90"),
        ] {
            assert_eq!(without_tracking(url).as_deref(), Some(plain));
        }
    }

    #[test]
    fn an_address_that_may_need_its_parameters_stays_whole() {
        for url in [
            "https://a.example/index.php/email/emailWebview?mkt_tok=a",
            "https://a.example/news?utm_source=mail&mkt_tok=a",
            "https://twitter.com/i/redirect?url=a&t=1&sig=b",
            "https://a.example/file?utm_source=a&X-Amz-Signature=b",
            "https://a.example/file?utm_source=a&oauth_signature=b",
            "https://a.example/file?utm_source=a&s=9f86d081884c7d659a2feaa0",
            "https://a.example/?utm_term=a;print",
            "https://www.transfernow.net/dl/a?utm_source=b",
            "https://a.example/?si=1&s=kiln&igshid=2",
        ] {
            assert_eq!(without_tracking(url), None, "{url}");
        }
    }
}
