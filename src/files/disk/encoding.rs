//! Bytes to text. A byte-order mark always has the last word.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

/// Past plain ASCII the detector reads only a few megabytes a second.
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

/// For JSON and our own files.
pub fn unicode(bytes: &[u8]) -> Decoded<'_> {
    decode_as(UTF_8, bytes)
}

/// For a file that we will write back, where a wrong character would do lasting damage.
pub fn exactly(bytes: &[u8]) -> Result<Cow<'_, str>, Doubt> {
    let Decoded { text, doubt } = unicode(bytes);
    doubt.map_or(Ok(text), Err)
}

/// For text that any program may have saved.
pub fn guessed(bytes: &[u8]) -> Decoded<'_> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    let sampled = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    detector.feed(&bytes[..sampled], sampled == bytes.len());
    decode_as(detector.guess(None, Utf8Detection::Allow), bytes)
}

/// For XML that names an encoding other than Unicode's.
pub fn as_declared(bytes: &[u8]) -> Option<Decoded<'_>> {
    let mut reader = quick_xml::Reader::from_reader(bytes.starts_with(b"<?xml").then_some(bytes)?);
    let quick_xml::events::Event::Decl(declaration) = reader.read_event().ok()? else {
        return None;
    };
    let encoding = Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())?;
    // An editor that saves it as UTF-8 leaves the declaration as it was.
    let is_legacy = encoding.output_encoding() != UTF_8 && str::from_utf8(bytes).is_err();
    is_legacy.then(|| {
        let (text, used, is_damaged) = encoding.decode(bytes);
        Decoded { text, doubt: is_damaged.then_some(Doubt::Damaged(used, None)) }
    })
}

/// JSON with `\ufffd` for each half of a surrogate pair that stands alone. JavaScript writes one
/// when it cuts a title short, and no Rust string can hold it.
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
    let line = || {
        let valid = &bytes[..Encoding::utf8_valid_up_to(bytes)];
        (!valid.is_empty() && valid.len() < bytes.len())
            .then(|| memchr::memchr_iter(b'\n', valid).count() + 1)
    };
    let doubt = if used.output_encoding() != UTF_8 {
        Some(Doubt::Guessed(used, line()))
    } else {
        is_damaged.then(|| Doubt::Damaged(used, line()))
    };
    Decoded { text, doubt }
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
