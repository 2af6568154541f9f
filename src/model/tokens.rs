//! Telling a random token, such as a key or a one-time code, from words and ordinary numbers.
//!
//! The sign is how often the kind of character changes. People write `summer2024` and `MyKilnNotes`,
//! which change once and twice. A machine writes `x7Kp2Qm9Lz4T`, which changes all the time.

const SHORTEST_TOKEN: usize = 16;
/// With capitals, small letters and digits, fewer characters are as hard to guess.
const SHORTEST_MIXED_TOKEN: usize = 12;
/// Nobody writes a word or a number this long. The ids of posts have up to 19 digits.
const LONGEST_WORD: usize = 31;
const LONGEST_NUMBER: usize = 19;

/// Whether a long random token stands anywhere in the text.
pub fn has_token(text: &str) -> bool {
    let is_in_token = |c: char| c.is_ascii_alphanumeric() || "-_+".contains(c);
    let is_token = |part: &str| {
        let runs = || part.split(['-', '_', '+']);
        // A token may have such signs in it, but a slug has words between them.
        let is_word = |run: &str| run.len() > 3 && run.bytes().all(|it| it.is_ascii_lowercase());
        is_uuid_in(part) || runs().any(is_random_run) || (is_random(part) && !runs().any(is_word))
    };
    text.split(|c| !is_in_token(c)).filter(|part| part.len() >= SHORTEST_MIXED_TOKEN).any(is_token)
}

/// Whether this looks like the short code of a shortened or shared link, such as `3xKp9Qa`.
pub fn is_short_code(text: &str) -> bool {
    (5..SHORTEST_TOKEN).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && changes_of_kind(text) >= 3
}

/// Whether a run of letters and digits, with no other sign in it, looks generated.
fn is_random_run(run: &str) -> bool {
    let digits = run.bytes().filter(u8::is_ascii_digit).count();
    if digits == run.len() {
        return run.len() > LONGEST_NUMBER;
    }
    let is_irregular = (digits > 0 && changes_of_kind(run) >= 3) || lacks_vowels(run);
    run.len() > LONGEST_WORD || (run.len() >= SHORTEST_TOKEN && is_irregular) || is_random(run)
}

/// Whether the text is long enough, and changes its kind of character at least once for every
/// three.
fn is_random(text: &str) -> bool {
    let has = |is_of_kind: fn(&u8) -> bool| text.as_bytes().iter().any(is_of_kind);
    let is_mixed =
        has(u8::is_ascii_digit) && has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
    let shortest = if is_mixed { SHORTEST_MIXED_TOKEN } else { SHORTEST_TOKEN };
    text.len() >= shortest && changes_of_kind(text) * 3 >= text.len()
}

/// Counts the changes between a letter and a digit, and from a small letter to a capital. A capital
/// followed by a small letter is how a word starts, so that does not count.
fn changes_of_kind(text: &str) -> usize {
    let is_change = |pair: &&[u8]| {
        let (first, second) = (pair[0], pair[1]);
        pair.iter().all(u8::is_ascii_alphanumeric)
            && (first.is_ascii_digit() != second.is_ascii_digit()
                || (first.is_ascii_lowercase() && second.is_ascii_uppercase()))
    };
    text.as_bytes().windows(2).filter(is_change).count()
}

/// Whether seven consonants follow one another.
fn lacks_vowels(run: &str) -> bool {
    run.split(|c: char| c.is_ascii_digit() || "aeiouyAEIOUY".contains(c)).any(|it| it.len() >= 7)
}

fn is_uuid_in(text: &str) -> bool {
    let is_uuid = |window: &[u8]| window[8] == b'-' && uuid::Uuid::try_parse_ascii(window).is_ok();
    text.as_bytes().windows(uuid::fmt::Hyphenated::LENGTH).any(is_uuid)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::random::Random;

    #[test]
    fn words_dates_and_numbers_are_no_tokens() {
        let ordinary = "how-to-fire-a-kiln-in-10-steps-2024 MyPotteryStudioNotes 1234567890123456789 \
            v2.10.3-x86_64-linux Geschwindigkeitsbegrenzung a-medium-post-1a2b3c4d5e6f dQw4w9WgXcQ";
        ordinary.split(' ').for_each(|text| assert!(!has_token(text), "{text}"));
    }

    #[test]
    fn nearly_every_generated_token_is_found() {
        let letters = "abcdefghijklmnopqrstuvwxyz";
        let base62 = format!("0123456789{letters}{}", letters.to_uppercase());
        let base64 = format!("{base62}-_");
        let mut random = Random(1);
        for (alphabet, length) in [
            (&base62[..16], 24),
            (&base62[..36], 24),
            (&*base62, 20),
            (&*base64, 43),
            (letters, 32),
        ] {
            let alphabet: Vec<_> = alphabet.chars().collect();
            let token = |_| String::from_iter((0..length).map(|_| random.pick(&alphabet)));
            let missed = (0..1000).map(token).filter(|token| !has_token(token)).count();
            assert!(missed <= 20, "{missed} of 1000 with {} signs", alphabet.len());
        }
        assert!(has_token("order-123e4567-e89b-12d3-a456-426614174000"));
    }
}
