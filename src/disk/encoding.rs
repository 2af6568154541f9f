//! Bytes to text, however the file was saved.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

pub struct Decoded {
    pub text: String,
    /// Set when some characters may be wrong. A file that we write back must have none.
    pub doubt: Option<String>,
}

/// Goes by the byte-order mark, then valid UTF-8, then the declared charset, then Windows-1252.
pub fn decode(mut bytes: Vec<u8>) -> Decoded {
    if let Some(text) = utf_32(&bytes) {
        return Decoded { text, doubt: None };
    }
    let marked = Encoding::for_bom(&bytes).or_else(|| Some((unmarked_utf_16(&bytes)?, 0)));
    if let Some((encoding, mark_length)) = marked {
        bytes.drain(..mark_length);
        if encoding != UTF_8 {
            return decode_as(encoding, &bytes);
        }
    }
    let declared = declared_charset(&bytes).filter(|_| marked.is_none());
    // An editor that saves as UTF-8 leaves the old declaration in place, so valid UTF-8
    // wins. ISO-2022-JP is the exception: it is all ASCII.
    if declared != Some(encoding_rs::ISO_2022_JP) {
        match String::from_utf8(bytes) {
            Ok(text) => return Decoded { text, doubt: None },
            Err(invalid) => bytes = invalid.into_bytes(),
        }
    }
    if let Some(encoding) = declared.filter(|encoding| *encoding != UTF_8) {
        return decode_as(encoding, &bytes);
    }
    if marked.is_some() || is_mostly_utf_8(&bytes) {
        return decode_as(UTF_8, &bytes);
    }
    let doubt = "it is not UTF-8 and names no other encoding, so it was read as Windows-1252; \
                 if letters look wrong, save it as UTF-8";
    Decoded { doubt: Some(doubt.into()), ..decode_as(WINDOWS_1252, &bytes) }
}

/// The text of a file that we will write back, where a guess would do lasting damage.
pub fn decode_exactly(bytes: Vec<u8>) -> Result<String, String> {
    let valid_up_to = str::from_utf8(&bytes[..bytes.len().min(1 << 16)]).err();
    match decode(bytes) {
        Decoded { text, doubt: None } => Ok(text),
        _ => Err(match valid_up_to.filter(|error| error.error_len().is_some()) {
            Some(error) => format!("it is not valid UTF-8 at byte {}", error.valid_up_to()),
            None => "it is not valid UTF-8".into(),
        }),
    }
}

fn decode_as(encoding: &'static Encoding, bytes: &[u8]) -> Decoded {
    let (text, damaged) = encoding.decode_without_bom_handling(bytes);
    let doubt = damaged.then(|| format!("some bytes are not valid {}", encoding.name()));
    Decoded { text: text.into_owned(), doubt }
}

fn utf_32(bytes: &[u8]) -> Option<String> {
    let (read, units): (fn([u8; 4]) -> u32, _) = match bytes {
        [0xff, 0xfe, 0, 0, rest @ ..] => (u32::from_le_bytes, rest),
        [0, 0, 0xfe, 0xff, rest @ ..] => (u32::from_be_bytes, rest),
        _ => return None,
    };
    units.as_chunks().0.iter().map(|unit| char::from_u32(read(*unit))).collect()
}

/// Every format that we read opens with ASCII, which in UTF-16 has a zero in each pair.
fn unmarked_utf_16(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// The charset in an HTML `<meta>` or an XML declaration.
fn declared_charset(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(2048)]).to_ascii_lowercase();
    let declares = |tag: &&str| tag.starts_with("meta") || tag.starts_with("?xml");
    let label = head.split('<').skip(1).filter(declares).find_map(|tag| {
        let (_, rest) = tag.split_once("charset").or_else(|| tag.split_once("encoding"))?;
        rest.trim_start_matches([' ', '=', '"', '\'']).split(['"', '\'', ' ', ';', '/', '>']).next()
    })?;
    // Having been read as ASCII, it is not UTF-16, whatever it says.
    Some(Encoding::for_label_no_replacement(label.as_bytes())?.output_encoding())
}

fn is_mostly_utf_8(bytes: &[u8]) -> bool {
    let (mut good, mut bad) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        good += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        bad += usize::from(!chunk.invalid().is_empty());
    }
    good > bad
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(bytes: impl IntoIterator<Item = u8>, text: &str, doubted: bool) {
        let decoded = decode(bytes.into_iter().collect());
        assert_eq!((decoded.text.as_str(), decoded.doubt.is_some()), (text, doubted));
    }

    #[test]
    fn marks_and_declarations_are_followed() {
        check("\u{feff}url é".bytes(), "url é", false);
        check("\u{feff}url é".encode_utf16().flat_map(u16::to_le_bytes), "url é", false);
        check("url é".encode_utf16().flat_map(u16::to_be_bytes), "url é", false);
        check("\u{feff}url é".chars().flat_map(|c| u32::from(c).to_le_bytes()), "url é", false);
        check(*b"<meta charset=shift_jis>\x93\x8c", "<meta charset=shift_jis>東", false);
        check("<meta charset=latin1>é".bytes(), "<meta charset=latin1>é", false);
    }

    #[test]
    fn a_guess_is_reported() {
        check(*b"caf\xe9", "café", true);
        check("東京".bytes().chain([0xff]), "東京\u{fffd}", true);
        assert_eq!(
            decode_exactly(b"ab\xe9c".into()).unwrap_err(),
            "it is not valid UTF-8 at byte 2"
        );
    }
}
