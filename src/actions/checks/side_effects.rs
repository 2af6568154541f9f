//! Guesses from a URL that opening it may do something, such as end a subscription or switch a
//! lamp.

use url::Url;

use crate::model::address::percent_decode;
use crate::model::purpose::{first_label, segments, words};
use crate::model::text::folded;
use crate::model::word_list::{WordList, is_in};

/// These count wherever they stand in an address, also when written in two words. Like the lists
/// below, they are in English, German, French, Spanish, Portuguese, Italian and Dutch, without accents.
const ALWAYS_ACTIONS: &str = "logout logoff signout signoff unsubscribe optout unfollow deactivat addtocart addtobasket /cart/ /nic/update \
    abmeld ausloggen abbestell austragen deaktivier \
    desinscri desabonn deconnexion deconnecter desactiv \
    desuscri darsedebaja dardebaja cerrarsesion \
    descadastr desinscrever desativ \
    disiscri cancellati disconnetti disattiv \
    afmeld uitschrijv uitlog deactive";
/// Articles are about these too, so they count only in a short name: `/delete` and `/confirm-email`
/// are actions, and `/how-to-delete-a-branch` is not.
const ACTIONS: &str = "confirm confirmation verify verification validate activate activation reset delete \
    remove cancel approve accept decline reject invite invitation vote subscribe unsub optin magic redeem claim \
    revoke rsvp checkout trigger toggle unlock reboot restart shutdown purge publish cron pause cancellation removal deletion \
    bestatigen bestaetigen bestatigung bestaetigung aktivieren aktivierung freischalten loschen loeschen stornieren \
    kundigen kuendigen kundigung kuendigung stornierung loschung loeschung zurucksetzen zuruecksetzen annehmen ablehnen abstimmen einladung \
    confirmer valider validation verifier activer supprimer annuler annulation resiliation suppression resilier reinitialiser accepter refuser voter \
    confirmar confirmacion verificar validar activar eliminar borrar cancelar restablecer aceptar rechazar votar \
    baja cancelacion activacion salir invitacion \
    confirmacao cancelamento ativacao ativar excluir apagar remover redefinir aceitar recusar sair convite \
    conferma verifica attiva attivazione elimina cancella cancellazione annulla reimposta accetta rifiuta vota esci invito \
    bevestig bevestigen bevestiging verifieren activeer activeren verwijder verwijderen annuleer annuleren annulering opzegging opzeggen \
    accepteren weigeren stemmen uitnodiging";
/// The things that are acted on. A name with one of these may be longer and still count, as
/// `verify-your-email-address` does, or be written as one word, as `deleteaccount` is.
static OBJECTS: WordList = WordList::new(
    "account email password user order link login subscription newsletter list me \
    konto passwort bestellung compte commande cuenta suscripcion pedido abonnement assinatura conta senha ordine iscrizione wachtwoord",
);
/// A parameter of this name tells a script what to do.
static COMMAND_NAMES: WordList = WordList::new(
    "action act cmd cmnd command do op task turn power switch aktion accion acao azione actie",
);
static HARMLESS_COMMANDS: WordList =
    WordList::new("view show display read detail details list search index home print history");

pub fn acts_when_opened(url: &Url) -> bool {
    let text = percent_decode(&url[url::Position::BeforeHost..]);
    let joined = folded(&text).replace(['-', '_', '+', ' '], "");
    let after_host = text.split_once('/').map_or("", |(_, rest)| rest);
    ALWAYS_ACTIONS.split_whitespace().any(|action| joined.contains(action))
        || after_host.split(['/', '?', '&', '=', '#', ';']).any(names_an_action)
        || url.query_pairs().any(|(name, value)| is_command(&name, &value))
        || calls_a_program(url)
}

fn names_an_action(name: &str) -> bool {
    // Folding would also take away the capitals that part the words of `resetPassword`.
    let name = if name.is_ascii() { name.to_owned() } else { folded(name) };
    let words: Vec<_> = words(&name).map(str::to_ascii_lowercase).collect();
    let has_object = words.iter().any(|word| OBJECTS.has(word));
    let is_action = |word: &String| {
        let rest = |action| word.strip_prefix(action).or(word.strip_suffix(action));
        let mut rests = ACTIONS.split_whitespace().filter_map(rest);
        rests.any(|rest| rest.is_empty() || OBJECTS.has(rest))
    };
    let most_words = if has_object { 5 } else { 3 };
    words.len() <= most_words && words.iter().any(is_action)
}

fn is_command(name: &str, value: &str) -> bool {
    (COMMAND_NAMES.has(name) && !HARMLESS_COMMANDS.has(value))
        || is_in("on off", value)
        || (is_in("state", name) && is_in("0 1", value))
}

/// Whether the URL is a webhook or a call of an API. A page that only documents an API, such as
/// `/api/fs.html`, has no query and no version number.
fn calls_a_program(url: &Url) -> bool {
    let subdomain = first_label(url.host_str().unwrap_or_default());
    let path: Vec<_> = segments(url.as_str()).collect();
    let is_version = |segment: &&str| {
        segment.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok())
    };
    let is_api = subdomain == "api" || is_in("api rest cgi-bin", path.first().unwrap_or(&""));
    is_in("hook hooks webhook webhooks", subdomain)
        || path.iter().any(|segment| is_in("webhook webhooks exec", segment))
        || path.iter().take(2).any(|segment| is_in("hook hooks", segment))
        || path.last().is_some_and(|last| is_in("on off", last))
        || (is_api && (url.query().is_some() || path.iter().any(is_version)))
}
