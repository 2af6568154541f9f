//! Tells which words are forms of one another, so that `book` and `books` are one topic.

use rust_stemmers::{Algorithm, Stemmer};

/// Short names that people use beside the long one.
const SHORT_NAMES: [(&str, &str); 3] =
    [("js", "javascript"), ("cpp", "c++"), ("k8s", "kubernetes")];

/// A key that is the same for all forms of a folded word or phrase.
///
/// A stemmer goes too far for English: it joins `animation` and `animals`, or `university` and `universe`.
/// So only a word that it merely strips of an ending such as `s` or `ing` is joined to that stem.
/// That still joins a few words by mistake, such as `book` and `booking`.
pub fn base_form(word: &str) -> String {
    if let Some((_, long)) = SHORT_NAMES.iter().find(|(short, _)| *short == word) {
        return base_form(long);
    }
    if !word.is_ascii() {
        return Stemmer::create(Algorithm::Russian).stem(word).into();
    }
    // `reactjs` is `react`.
    let word = word.strip_suffix("js").filter(|name| name.len() > 2).unwrap_or(word).trim_end();
    let stem = Stemmer::create(Algorithm::English).stem(word);
    let shared = stem.bytes().zip(word.bytes()).take_while(|(a, b)| a == b).count();
    let ending = &word[shared..];
    // `programming` doubles its last letter.
    let ending = ending
        .strip_prefix(&word[shared.saturating_sub(1)..shared])
        .filter(|it| it.len() > 1)
        .unwrap_or(ending);
    // Short stems are shared by chance: the Lithuanian `apie` is no form of `api`.
    let is_by_chance = stem.len() <= 3 && ending == "e";
    if word.len() > 3
        && !is_by_chance
        && ["", "e", "s", "es", "y", "d", "ed", "ing"].contains(&ending)
    {
        stem.into()
    } else {
        word.strip_suffix('s').filter(|singular| singular.len() > 3).unwrap_or(word).into()
    }
}

#[cfg(test)]
mod tests {
    use super::base_form;

    #[test]
    fn forms_are_joined_and_other_words_are_not() {
        let same = [
            "book books",
            "recipe recipes",
            "baking baked",
            "library libraries",
            "animation animations",
            "js javascript",
            "vue vuejs",
            "дизайн дизайна",
        ];
        let different = ["animation animals", "university universe", "cs css", "c cs", "io ios"];
        for (pairs, expected) in [(&same[..], true), (&different, false)] {
            for (a, b) in pairs.iter().filter_map(|pair| pair.split_once(' ')) {
                assert_eq!(base_form(a) == base_form(b), expected, "{a} {b}");
            }
        }
    }
}
