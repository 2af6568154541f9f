//! Where each browser keeps its profiles. Adding a browser is adding a row.

use Base::{Config, Flatpak, Home, Local, Mac, Roaming, Snap};
use BrowserFamily::{Arc, Chromium, Firefox, Safari};

/// A browser's name, its family, and every folder that may hold its profiles on any platform.
/// A name in such a folder's path may end in `*`.
pub type Browser = (&'static str, BrowserFamily, &'static [(Base, &'static str)]);

#[derive(Clone, Copy, PartialEq)]
pub enum BrowserFamily {
    Chromium,
    Firefox,
    Safari,
    Arc,
}

/// The folder at which a path in the table starts.
#[derive(Clone, Copy, PartialEq)]
pub enum Base {
    Home,
    Mac,
    Local,
    Roaming,
    Config,
    Flatpak,
    Snap,
}

impl Base {
    pub fn below_home(self) -> &'static str {
        match self {
            Home => "",
            Mac => "Library/Application Support",
            Local => "AppData/Local",
            Roaming => "AppData/Roaming",
            Config => ".config",
            Flatpak => ".var/app",
            Snap => "snap",
        }
    }
}

pub fn is_known_browser(name: &str) -> bool {
    BROWSERS.iter().any(|&(known, ..)| crate::model::SourceId(known.into()).answers_to(name))
}

#[rustfmt::skip]
pub const BROWSERS: &[Browser] = &[
    ("chrome", Chromium, &[
        (Mac, "Google/Chrome"), (Local, "Google/Chrome/User Data"), (Config, "google-chrome"),
        (Flatpak, "com.google.Chrome/config/google-chrome")]),
    ("chrome-beta", Chromium, &[
        (Mac, "Google/Chrome Beta"), (Local, "Google/Chrome Beta/User Data"),
        (Config, "google-chrome-beta")]),
    ("chrome-dev", Chromium, &[
        (Mac, "Google/Chrome Dev"), (Local, "Google/Chrome Dev/User Data"),
        (Config, "google-chrome-unstable")]),
    ("chrome-canary", Chromium, &[
        (Mac, "Google/Chrome Canary"), (Local, "Google/Chrome SxS/User Data"),
        (Config, "google-chrome-canary")]),
    ("chromium", Chromium, &[
        (Mac, "Chromium"), (Local, "Chromium/User Data"), (Config, "chromium"),
        (Flatpak, "org.chromium.Chromium/config/chromium"), (Snap, "chromium/common/chromium")]),
    ("edge", Chromium, &[
        (Mac, "Microsoft Edge"), (Local, "Microsoft/Edge/User Data"), (Config, "microsoft-edge"),
        (Flatpak, "com.microsoft.Edge/config/microsoft-edge")]),
    ("edge-beta", Chromium, &[
        (Mac, "Microsoft Edge Beta"), (Local, "Microsoft/Edge Beta/User Data"),
        (Config, "microsoft-edge-beta")]),
    ("edge-dev", Chromium, &[
        (Mac, "Microsoft Edge Dev"), (Local, "Microsoft/Edge Dev/User Data"),
        (Config, "microsoft-edge-dev")]),
    ("edge-canary", Chromium, &[
        (Mac, "Microsoft Edge Canary"), (Local, "Microsoft/Edge SxS/User Data"),
        (Config, "microsoft-edge-canary")]),
    ("brave", Chromium, &[
        (Mac, "BraveSoftware/Brave-Browser"), (Local, "BraveSoftware/Brave-Browser/User Data"),
        (Config, "BraveSoftware/Brave-Browser"),
        (Flatpak, "com.brave.Browser/config/BraveSoftware/Brave-Browser"),
        (Snap, "brave/current/.config/BraveSoftware/Brave-Browser")]),
    ("brave-beta", Chromium, &[
        (Mac, "BraveSoftware/Brave-Browser-Beta"), (Local, "BraveSoftware/Brave-Browser-Beta/User Data"),
        (Config, "BraveSoftware/Brave-Browser-Beta")]),
    ("brave-nightly", Chromium, &[
        (Mac, "BraveSoftware/Brave-Browser-Nightly"), (Local, "BraveSoftware/Brave-Browser-Nightly/User Data"),
        (Config, "BraveSoftware/Brave-Browser-Nightly")]),
    ("comet", Chromium, &[(Mac, "Comet"), (Local, "Perplexity/Comet/User Data")]),
    ("helium", Chromium, &[
        (Mac, "net.imput.helium"), (Local, "imput/Helium/User Data"), (Config, "net.imput.helium")]),
    ("dia", Chromium, &[
        (Mac, "Dia/User Data"), (Local, "Packages/TheBrowserCompany.Dia_*/LocalCache/Local/Dia/User Data")]),
    ("whale", Chromium, &[
        (Mac, "Naver/Whale"), (Local, "Naver/Naver Whale/User Data"), (Config, "naver-whale")]),
    ("yandex", Chromium, &[
        (Mac, "Yandex/YandexBrowser"), (Local, "Yandex/YandexBrowser/User Data"), (Config, "yandex-browser")]),
    ("vivaldi", Chromium, &[
        (Mac, "Vivaldi"), (Local, "Vivaldi/User Data"), (Config, "vivaldi"),
        (Flatpak, "com.vivaldi.Vivaldi/config/vivaldi"), (Snap, "vivaldi/current/.config/vivaldi")]),
    ("opera", Chromium, &[
        (Mac, "com.operasoftware.Opera"), (Roaming, "Opera Software/Opera Stable"), (Config, "opera"),
        (Flatpak, "com.opera.Opera/config/opera"), (Snap, "opera/current/.config/opera")]),
    ("opera-gx", Chromium, &[
        (Mac, "com.operasoftware.OperaGX"), (Roaming, "Opera Software/Opera GX Stable"),
        (Config, "opera-gx")]),
    ("arc", Arc, &[
        (Mac, "Arc"), (Local, "Packages/TheBrowserCompany.Arc*/LocalCache/Local/Arc")]),
    ("firefox", Firefox, &[
        (Mac, "Firefox"), (Roaming, "Mozilla/Firefox"),
        (Local, "Packages/Mozilla.Firefox_n80bbvh6b1yt2/LocalCache/Roaming/Mozilla/Firefox"),
        (Home, ".mozilla/firefox"), (Config, "mozilla/firefox"),
        (Flatpak, "org.mozilla.firefox/.mozilla/firefox"),
        (Flatpak, "org.mozilla.firefox/config/mozilla/firefox"),
        (Snap, "firefox/common/.mozilla/firefox")]),
    ("librewolf", Firefox, &[
        (Mac, "librewolf"), (Roaming, "librewolf"), (Home, ".librewolf"),
        (Config, "librewolf/librewolf"), (Flatpak, "io.gitlab.librewolf-community/.librewolf")]),
    ("zen", Firefox, &[
        (Mac, "zen"), (Roaming, "zen"), (Home, ".zen"), (Config, "zen"), (Config, "zen/zen"),
        (Flatpak, "app.zen_browser.zen/.zen")]),
    ("waterfox", Firefox, &[
        (Mac, "Waterfox"), (Roaming, "Waterfox"), (Home, ".waterfox"),
        (Flatpak, "net.waterfox.waterfox/.waterfox")]),
    ("floorp", Firefox, &[
        (Mac, "Floorp"), (Roaming, "Floorp"), (Home, ".floorp"), (Config, "floorp/floorp"),
        (Flatpak, "one.ablaze.floorp/.floorp")]),
    ("safari", Safari, &[(Home, "Library/Safari")]),
];
