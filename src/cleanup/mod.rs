//! Deciding in bulk: what a `where` selects, what a sweep spares, and what to suggest. Pure.

pub mod conditions;
pub mod evidence;
mod folder_match;
pub mod overview;

pub mod selection;

pub mod suggestions;
pub mod sweep;

#[cfg(test)]
mod tests;
#[cfg(test)]
mod trust_tests;

use crate::catalog::Catalog;
use crate::lifecycle::State;
use evidence::Evidence;

/// All that a selection is judged by.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub state: &'a State,
    pub catalog: &'a Catalog,
    pub evidence: &'a Evidence,
}
