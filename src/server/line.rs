//! Reads the input one line at a time, and never holds more than 64 MiB of a line in memory.

use std::io::{self, BufRead, Read};

use super::message::RpcError;
use crate::model::json_size::{TOO_MANY_VALUES, has_too_many_values};

const MAX_LINE_BYTES: usize = 64 << 20;

pub enum Line {
    Text(String),
    Blank,
    Refused(RpcError),
}

/// Returns the next line, or `None` at the end of the input. A line that is too long is skipped up
/// to its end, so that the following message can still be read.
pub fn next(input: &mut impl BufRead) -> io::Result<Option<Line>> {
    let mut bytes = Vec::new();
    if input.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut bytes)? == 0 {
        return Ok(None);
    }
    let is_cut_short = bytes.len() == MAX_LINE_BYTES && bytes.last() != Some(&b'\n');
    // If only the newline is left to skip, the line was exactly as long as the limit.
    if is_cut_short && input.skip_until(b'\n')? > 1 {
        return Ok(Some(too_large("is longer than 64 MiB")));
    }
    if has_too_many_values(&bytes) {
        return Ok(Some(too_large(TOO_MANY_VALUES)));
    }
    if bytes.starts_with("\u{feff}".as_bytes()) {
        bytes.drain(..3);
    }
    Ok(Some(match String::from_utf8(bytes) {
        Ok(text) if text.trim_ascii().is_empty() => Line::Blank,
        Ok(text) => Line::Text(text),
        Err(_) => Line::Refused(RpcError::parse("the line is not valid UTF-8")),
    }))
}

fn too_large(how: &str) -> Line {
    Line::Refused(RpcError::invalid_request(&format!("the line {how}; send less in one call")))
}
