//! Decodes bytes as text. A byte-order mark overrides any encoding that was guessed or assumed.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use quick_xml::events::Event;

/// How much the detector sees after the first byte that is not ASCII. It reads such text at only
/// a few megabytes a second.
const SAMPLE_BYTES: usize = 256 << 10;

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub doubt: Option<Doubt>,
}

/// Why some characters may be wrong.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Doubt {
    #[error("some bytes are not valid {}{}", .0.name(), from_line(.1))]
    Damaged(&'static Encoding, Option<usize>),
    #[error(
        "it is not Unicode{}, and was read as {}, which is a guess; if letters look wrong, mend that \
         line or save it as UTF-8", from_line(.1), .0.name()
    )]
    Guessed(&'static Encoding, Option<usize>),
}

fn from_line(line: &Option<usize>) -> String {
    line.map(|line| format!(" (first at line {line})")).unwrap_or_default()
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark. This is for JSON and our own files.
pub fn unicode(bytes: &[u8]) -> Decoded<'_> {
    decode_as(UTF_8, bytes)
}

/// Like `unicode`, but fails on a damaged byte. This is for a file that we will write back, where
/// a wrong character would do lasting damage.
pub fn exactly(bytes: &[u8]) -> Result<Cow<'_, str>, Doubt> {
    let Decoded { text, doubt } = unicode(bytes);
    doubt.map_or(Ok(text), Err)
}

/// Guesses the encoding of text that any program may have saved.
pub fn guessed(bytes: &[u8]) -> Decoded<'_> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    let sampled = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    detector.feed(&bytes[..sampled], sampled == bytes.len());
    decode_as(detector.guess(None, Utf8Detection::Allow), bytes)
}

/// Decodes XML by the encoding that its declaration names. `None` if there is no declaration, or
/// if the text is Unicode.
pub fn as_declared(bytes: &[u8]) -> Option<Decoded<'_>> {
    // An editor that saves a file as UTF-8 leaves the old declaration in it.
    if !bytes.starts_with(b"<?xml") || str::from_utf8(bytes).is_ok() {
        return None;
    }
    let mut reader = quick_xml::Reader::from_reader(bytes);
    let Ok(Event::Decl(declaration)) = reader.read_event() else { return None };
    let encoding = Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())?;
    if encoding.output_encoding() == UTF_8 {
        return None;
    }
    let (text, used, is_damaged) = encoding.decode(bytes);
    Some(Decoded { text, doubt: is_damaged.then_some(Doubt::Damaged(used, None)) })
}

/// Replaces each escape of a lone surrogate in JSON, such as `\ud83d`, by `\ufffd`. JavaScript
/// writes such an escape when it cuts a title in the middle of an emoji, and no Rust string can
/// hold it.
pub fn whole_surrogates(mut json: Cow<str>) -> Cow<str> {
    let unit_at = |json: &str, at: usize| {
        u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
    };
    let mut at = 0;
    while let Some(found) = json.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        match (unit_at(&json, at), unit_at(&json, at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => at += 6,
            (Some(0xD800..0xE000), _) => json.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
        at += 2;
    }
    json
}

fn decode_as<'a>(encoding: &'static Encoding, bytes: &'a [u8]) -> Decoded<'a> {
    let (text, used, is_damaged) = encoding.decode(bytes);
    if used.output_encoding() == UTF_8 && !is_damaged {
        return Decoded { text, doubt: None };
    }
    // The line of the first byte that is not UTF-8, unless the file starts with such a byte.
    let valid = &bytes[..Encoding::utf8_valid_up_to(bytes)];
    let line = (1..bytes.len()).contains(&valid.len()).then(|| line_number(valid));
    let doubt = if used.output_encoding() == UTF_8 { Doubt::Damaged } else { Doubt::Guessed };
    Decoded { text, doubt: Some(doubt(used, line)) }
}

/// The number of the line that the byte after `before` is on.
pub fn line_number(before: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', before).count() + 1
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    #[test]
    fn a_legacy_encoding_is_read_and_named() {
        for (encoding, text) in [
            (WINDOWS_1252, "Café crème"),
            (WINDOWS_1251, "Почта России"),
            (SHIFT_JIS, "東京の天気予報です"),
            (GBK, "我的书签和收藏夹"),
        ] {
            let bytes = encoding.encode(text).0;
            let decoded = guessed(&bytes);
            assert_eq!(decoded.text, text);
            assert!(matches!(decoded.doubt, Some(Doubt::Guessed(used, _)) if used == encoding));
        }
    }

    #[test]
    fn our_own_files_are_never_guessed_at() {
        let marked: Vec<_> = "\u{feff}é".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(exactly(&marked).unwrap(), "é");
        assert_eq!(exactly(b"caf\xe9"), Err(Doubt::Damaged(UTF_8, Some(1))));
    }
}
