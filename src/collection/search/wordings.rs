//! A search as it was asked for: the query, other wordings of it, and what is to be left out.

use super::query::Term;
use super::words::{Fit, fit};
use super::{Document, Index, Query, Scope};

pub struct Wordings {
    /// The query, and then its alternatives.
    pub(super) all: Vec<Query>,
    excluded: Vec<Query>,
}

impl Wordings {
    /// Separates the exclusions from the queries. `python -java` excludes `java`, and `-#old` a
    /// tag. But if some link holds the whole query as it was typed, such as `rm -rf`, the dash is
    /// just text.
    pub fn new(typed: &[Query], index: &Index, scope: Scope) -> Wordings {
        let mut wordings = Wordings { all: Vec::new(), excluded: Vec::new() };
        for query in typed {
            let (dashed, rest): (Vec<_>, Vec<_>) =
                query.terms.iter().cloned().partition(|it| after_dash(it).is_some());
            let is_as_typed = |number| {
                let document = index.document(number);
                let has = |word: &str| {
                    let mut tokens = document.text(scope).split_whitespace();
                    tokens.any(|it| it.starts_with(word) && fit(it, word) == Some(Fit::Whole))
                };
                query.matches(document, scope) && dashed.iter().all(|term| has(term.text()))
            };
            if dashed.is_empty() || index.candidates(query, 0..index.len()).any(is_as_typed) {
                wordings.all.push(query.clone());
            } else {
                // If the query has only exclusions, it matches every other link. An alternative
                // that has only exclusions must not do that, so it adds no wording.
                if !rest.is_empty() || wordings.all.is_empty() {
                    wordings.all.push(Query { terms: rest });
                }
                wordings.excluded.extend(dashed.iter().filter_map(after_dash).map(as_one_term));
            }
        }
        wordings
    }

    pub fn excludes(&self, document: Document) -> bool {
        self.excluded.iter().any(|query| query.matches(document, Scope::Everything))
    }

    pub fn matches(&self, document: Document, scope: Scope) -> bool {
        self.all.iter().any(|query| query.matches(document, scope)) && !self.excludes(document)
    }

    pub fn has_alternatives(&self) -> bool {
        self.all.len() > 1
    }

    /// How well a title matches, so that the caller can choose which of a link's titles to show.
    pub fn worth_in_title(&self, title: &str) -> u32 {
        self.all.iter().map(|query| query.worth_in_title(title)).sum()
    }
}

/// What the term would exclude: `java` for `-java`, and `#old` for `-#old`.
fn after_dash(term: &Term) -> Option<&str> {
    let Term::Fragment(word) = term else { return None };
    let rest = word.strip_prefix(['-', '–'])?;
    rest.trim_start_matches('#').starts_with(char::is_alphanumeric).then_some(rest)
}

fn as_one_term(text: &str) -> Query {
    let term = text.strip_prefix('#').map_or(Term::Whole(text.into()), |tag| Term::Tag(tag.into()));
    Query { terms: vec![term] }
}
