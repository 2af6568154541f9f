//! A bound on JSON that is about to be parsed.

/// A parsed value takes many times the two bytes of `0,`, so length alone is no bound.
const MAX_VALUES: usize = 2_000_000;

pub const TOO_MANY_VALUES: &str = "holds more than 2,000,000 values";

pub fn has_too_many_values(json: &[u8]) -> bool {
    json.len() > MAX_VALUES && count_values(json) > MAX_VALUES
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
