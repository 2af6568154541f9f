//! HTML character references. Only those that end in a semicolon are decoded,
//! because Chromium writes `&copy=1` in a URL as it stands.

use std::borrow::Cow;

/// The names of U+00A0 to U+00FF, in order.
const LATIN_1: &str = "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg \
    macr deg plusmn sup2 sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 \
    iquest Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave \
    Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc \
    Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc \
    euml igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave \
    uacute ucirc uuml yacute thorn yuml";

#[rustfmt::skip]
const OTHERS: &[(&str, char)] = &[
    ("amp", '&'), ("lt", '<'), ("gt", '>'), ("quot", '"'), ("apos", '\''),
    ("AMP", '&'), ("LT", '<'), ("GT", '>'), ("QUOT", '"'),
    ("ndash", '–'), ("mdash", '—'), ("lsquo", '‘'), ("rsquo", '’'), ("ldquo", '“'), ("rdquo", '”'),
    ("sbquo", '‚'), ("bdquo", '„'), ("hellip", '…'), ("bull", '•'), ("trade", '™'), ("euro", '€'),
    ("oelig", 'œ'), ("OElig", 'Œ'), ("larr", '←'), ("rarr", '→'), ("zwj", '\u{200d}'),
];

pub fn decode(text: &str) -> Cow<'_, str> {
    let mut pieces = text.split('&');
    let Some(start) = pieces.next().filter(|start| start.len() < text.len()) else {
        return text.into();
    };
    let mut decoded = start.to_owned();
    for piece in pieces {
        let reference =
            piece.split_once(';').and_then(|(name, rest)| Some((character(name)?, rest)));
        let (character, rest) = reference.unwrap_or(('&', piece));
        decoded.push(character);
        decoded.push_str(rest);
    }
    decoded.into()
}

fn character(name: &str) -> Option<char> {
    if let Some(number) = name.strip_prefix('#') {
        let hex = number.strip_prefix(['x', 'X']);
        return char::from_u32(
            hex.map_or_else(|| number.parse(), |hex| u32::from_str_radix(hex, 16)).ok()?,
        );
    }
    let listed = OTHERS.iter().find(|(own, _)| *own == name).map(|(_, character)| *character);
    listed.or_else(|| {
        LATIN_1.split(' ').zip('\u{a0}'..).find(|(own, _)| *own == name).map(|pair| pair.1)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn references_are_decoded_once_and_only_with_a_semicolon() {
        assert_eq!(
            super::decode("&amp;amp; &eacute;&yuml;&#39;&#x6771; ?a&copy=1&x;"),
            "&amp; éÿ'東 ?a&copy=1&x;"
        );
    }
}
