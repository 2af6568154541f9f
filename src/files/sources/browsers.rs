//! Where each browser keeps its profiles. Adding a browser is adding a row.

use Base::{Config, Flatpak, Home, Local, Mac, Roaming, Snap};
use BrowserFamily::{Arc, Chromium, Firefox, Safari};

pub struct Browser {
    pub name: &'static str,
    pub family: BrowserFamily,
    /// A `*` may end one segment of a path.
    pub folders: &'static [(Base, &'static str)],
}

#[derive(Clone, Copy, PartialEq)]
pub enum BrowserFamily {
    Chromium,
    Firefox,
    Safari,
    Arc,
}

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

const fn row(
    name: &'static str,
    family: BrowserFamily,
    folders: &'static [(Base, &str)],
) -> Browser {
    Browser { name, family, folders }
}

pub fn is_known_browser(name: &str) -> bool {
    BROWSERS.iter().any(|browser| crate::model::SourceId(browser.name.into()).answers_to(name))
}

#[rustfmt::skip]
pub const BROWSERS: &[Browser] = &[
    row("chrome", Chromium, &[
        (Mac, "Google/Chrome"), (Local, "Google/Chrome/User Data"), (Config, "google-chrome"),
        (Flatpak, "com.google.Chrome/config/google-chrome")]),
    row("chrome-beta", Chromium, &[
        (Mac, "Google/Chrome Beta"), (Local, "Google/Chrome Beta/User Data"),
        (Config, "google-chrome-beta")]),
    row("chrome-dev", Chromium, &[
        (Mac, "Google/Chrome Dev"), (Local, "Google/Chrome Dev/User Data"),
        (Config, "google-chrome-unstable")]),
    row("chrome-canary", Chromium, &[
        (Mac, "Google/Chrome Canary"), (Local, "Google/Chrome SxS/User Data"),
        (Config, "google-chrome-canary")]),
    row("chromium", Chromium, &[
        (Mac, "Chromium"), (Local, "Chromium/User Data"), (Config, "chromium"),
        (Flatpak, "org.chromium.Chromium/config/chromium"), (Snap, "chromium/common/chromium")]),
    row("edge", Chromium, &[
        (Mac, "Microsoft Edge"), (Local, "Microsoft/Edge/User Data"), (Config, "microsoft-edge"),
        (Flatpak, "com.microsoft.Edge/config/microsoft-edge")]),
    row("edge-beta", Chromium, &[
        (Mac, "Microsoft Edge Beta"), (Local, "Microsoft/Edge Beta/User Data"),
        (Config, "microsoft-edge-beta")]),
    row("edge-dev", Chromium, &[
        (Mac, "Microsoft Edge Dev"), (Local, "Microsoft/Edge Dev/User Data"),
        (Config, "microsoft-edge-dev")]),
    row("edge-canary", Chromium, &[
        (Mac, "Microsoft Edge Canary"), (Local, "Microsoft/Edge SxS/User Data"),
        (Config, "microsoft-edge-canary")]),
    row("brave", Chromium, &[
        (Mac, "BraveSoftware/Brave-Browser"), (Local, "BraveSoftware/Brave-Browser/User Data"),
        (Config, "BraveSoftware/Brave-Browser"),
        (Flatpak, "com.brave.Browser/config/BraveSoftware/Brave-Browser"),
        (Snap, "brave/current/.config/BraveSoftware/Brave-Browser")]),
    row("brave-beta", Chromium, &[
        (Mac, "BraveSoftware/Brave-Browser-Beta"), (Local, "BraveSoftware/Brave-Browser-Beta/User Data"),
        (Config, "BraveSoftware/Brave-Browser-Beta")]),
    row("brave-nightly", Chromium, &[
        (Mac, "BraveSoftware/Brave-Browser-Nightly"), (Local, "BraveSoftware/Brave-Browser-Nightly/User Data"),
        (Config, "BraveSoftware/Brave-Browser-Nightly")]),
    row("comet", Chromium, &[(Mac, "Comet"), (Local, "Perplexity/Comet/User Data")]),
    row("helium", Chromium, &[
        (Mac, "net.imput.helium"), (Local, "imput/Helium/User Data"), (Config, "net.imput.helium")]),
    row("dia", Chromium, &[
        (Mac, "Dia/User Data"), (Local, "Packages/TheBrowserCompany.Dia_*/LocalCache/Local/Dia/User Data")]),
    row("whale", Chromium, &[
        (Mac, "Naver/Whale"), (Local, "Naver/Naver Whale/User Data"), (Config, "naver-whale")]),
    row("yandex", Chromium, &[
        (Mac, "Yandex/YandexBrowser"), (Local, "Yandex/YandexBrowser/User Data"), (Config, "yandex-browser")]),
    row("vivaldi", Chromium, &[
        (Mac, "Vivaldi"), (Local, "Vivaldi/User Data"), (Config, "vivaldi"),
        (Flatpak, "com.vivaldi.Vivaldi/config/vivaldi"), (Snap, "vivaldi/current/.config/vivaldi")]),
    row("opera", Chromium, &[
        (Mac, "com.operasoftware.Opera"), (Roaming, "Opera Software/Opera Stable"), (Config, "opera"),
        (Flatpak, "com.opera.Opera/config/opera"), (Snap, "opera/current/.config/opera")]),
    row("opera-gx", Chromium, &[
        (Mac, "com.operasoftware.OperaGX"), (Roaming, "Opera Software/Opera GX Stable"),
        (Config, "opera-gx")]),
    row("arc", Arc, &[
        (Mac, "Arc"), (Local, "Packages/TheBrowserCompany.Arc*/LocalCache/Local/Arc")]),
    row("firefox", Firefox, &[
        (Mac, "Firefox"), (Roaming, "Mozilla/Firefox"),
        (Local, "Packages/Mozilla.Firefox_n80bbvh6b1yt2/LocalCache/Roaming/Mozilla/Firefox"),
        (Home, ".mozilla/firefox"), (Config, "mozilla/firefox"),
        (Flatpak, "org.mozilla.firefox/.mozilla/firefox"),
        (Flatpak, "org.mozilla.firefox/config/mozilla/firefox"),
        (Snap, "firefox/common/.mozilla/firefox")]),
    row("librewolf", Firefox, &[
        (Mac, "librewolf"), (Roaming, "librewolf"), (Home, ".librewolf"),
        (Config, "librewolf/librewolf"), (Flatpak, "io.gitlab.librewolf-community/.librewolf")]),
    row("zen", Firefox, &[
        (Mac, "zen"), (Roaming, "zen"), (Home, ".zen"), (Config, "zen"), (Config, "zen/zen"),
        (Flatpak, "app.zen_browser.zen/.zen")]),
    row("waterfox", Firefox, &[
        (Mac, "Waterfox"), (Roaming, "Waterfox"), (Home, ".waterfox"),
        (Flatpak, "net.waterfox.waterfox/.waterfox")]),
    row("floorp", Firefox, &[
        (Mac, "Floorp"), (Roaming, "Floorp"), (Home, ".floorp"), (Config, "floorp/floorp"),
        (Flatpak, "one.ablaze.floorp/.floorp")]),
    row("safari", Safari, &[(Home, "Library/Safari")]),
];
