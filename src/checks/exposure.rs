//! Which addresses must not be handed to a checker, which opens every one.

use std::net::Ipv4Addr;

use url::{Host, Url};

use crate::model::address::{is_web, is_within};
use crate::model::named_enum;
use crate::model::purpose::{acts_when_opened, may_hold_a_secret};

const PRIVATE_ENDINGS: &str = "localhost local localdomain internal intranet intra private corp home lan home.arpa fritz.box ts.net onion";

named_enum! {
    LeftOut {
        NotWeb = "notWeb",
        Local = "local",
        Secret = "secret",
        Acts = "actsWhenOpened",
        Protected = "protected",
        Dropped = "dropped",
    }
}

/// `None` if it is safe to open.
pub fn objection(url: &str) -> Option<LeftOut> {
    // The parser knows that `http://0x7f.1/` is this machine.
    let Some(parsed) = Url::parse(url).ok().filter(|_| is_web(url) && !url.contains("%s")) else {
        return Some(LeftOut::NotWeb);
    };
    if parsed.host().is_none_or(is_private) {
        Some(LeftOut::Local)
    } else if may_hold_a_secret(url) {
        Some(LeftOut::Secret)
    } else {
        acts_when_opened(url).then_some(LeftOut::Acts)
    }
}

fn is_private(host: Host<&str>) -> bool {
    match host {
        Host::Ipv4(address) => is_private_v4(address),
        Host::Ipv6(address) => address.segments()[0] & 0xe000 != 0x2000,
        Host::Domain(name) => {
            let name = name.trim_end_matches('.');
            let is_named_so = |label| ["intranet", "internal", "corp"].contains(&label);
            !name.contains('.')
                || PRIVATE_ENDINGS.split(' ').any(|ending| is_within(name, ending))
                || name.rsplit('.').skip(2).any(is_named_so)
        }
    }
}

fn is_private_v4(address: Ipv4Addr) -> bool {
    let is_shared = matches!(address.octets(), [100, 64..128, ..] | [0, ..]);
    address.is_loopback() || address.is_private() || address.is_link_local() || is_shared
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
}
