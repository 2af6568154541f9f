//! Reading one line of input in bounded memory.

use std::io::{self, BufRead, Read};

use super::message::Fault;

const MAX_LINE_BYTES: usize = 64 << 20;
/// A parsed value takes many times the two bytes of `0,`, so their number is bounded too.
const MAX_VALUES: usize = 2_000_000;

pub enum Line {
    Text(String),
    Blank,
    Refused(Fault),
}

/// `None` at the end of the input.
pub fn next(input: &mut impl BufRead) -> io::Result<Option<Line>> {
    let mut bytes = Vec::new();
    if input.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut bytes)? == 0 {
        return Ok(None);
    }
    if bytes.len() == MAX_LINE_BYTES && bytes.last() != Some(&b'\n') && input.skip_until(b'\n')? > 1
    {
        return Ok(Some(too_large("is longer than 64 MiB")));
    }
    if bytes.len() > MAX_VALUES && count_values(&bytes) > MAX_VALUES {
        return Ok(Some(too_large("holds more than 2,000,000 values")));
    }
    if bytes.starts_with("\u{feff}".as_bytes()) {
        bytes.drain(..3);
    }
    Ok(Some(match String::from_utf8(bytes) {
        Ok(text) if text.trim_ascii().is_empty() => Line::Blank,
        Ok(text) => Line::Text(text),
        Err(_) => Line::Refused(Fault::parse("the line is not valid UTF-8")),
    }))
}

fn too_large(how: &str) -> Line {
    Line::Refused(Fault::invalid_request(&format!("the line {how}; send less in one call")))
}

fn count_values(json: &[u8]) -> usize {
    let (mut count, mut in_string, mut escaped) = (0, false, false);
    for byte in json {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b',' | b'[' | b'{' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}
