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
    /// `-word` and `-#tag` exclude, unless some link holds the whole wording as it was typed.
    pub fn new(typed: &[Query], index: &Index, scope: Scope) -> Wordings {
        let mut wordings = Wordings { all: Vec::new(), excluded: Vec::new() };
        for query in typed {
            let (dashed, rest): (Vec<_>, Vec<_>) =
                query.terms.iter().cloned().partition(|it| after_dash(it).is_some());
            let is_as_typed = |number| {
                let document = index.document(number);
                let has = |word: &str| {
                    document
                        .text(scope)
                        .split_whitespace()
                        .any(|it| it.starts_with(word) && fit(it, word) == Some(Fit::Whole))
                };
                query.matches(document, scope) && dashed.iter().all(|term| has(term.text()))
            };
            if dashed.is_empty() || index.candidates(query, 0..index.len()).any(is_as_typed) {
                wordings.all.push(query.clone());
            } else {
                // A query of only exclusions is for all else. Such an alternative adds nothing.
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

    /// Tells which of a link's titles to show.
    pub fn worth_in_title(&self, title: &str) -> u32 {
        self.all.iter().map(|query| query.worth_in_title(title)).sum()
    }
}

fn after_dash(term: &Term) -> Option<&str> {
    let Term::Fragment(word) = term else { return None };
    let rest = word.strip_prefix(['-', '–'])?;
    rest.trim_start_matches('#').starts_with(char::is_alphanumeric).then_some(rest)
}

fn as_one_term(text: &str) -> Query {
    let term = text.strip_prefix('#').map_or(Term::Whole(text.into()), |tag| Term::Tag(tag.into()));
    Query { terms: vec![term] }
}
