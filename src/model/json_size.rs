//! Limits the size of JSON before it is parsed, so that a huge input cannot exhaust the memory.

/// We count values and not bytes, because `0,` is two bytes of text but takes dozens once parsed.
const MAX_VALUES: usize = 2_000_000;

pub const TOO_MANY_VALUES: &str = "holds more than 2,000,000 values";

pub fn has_too_many_values(json: &[u8]) -> bool {
    if json.len() <= MAX_VALUES {
        return false;
    }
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
    count > MAX_VALUES
}
