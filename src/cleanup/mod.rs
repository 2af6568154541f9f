//! Deciding in bulk: what a `where` selects, what a sweep spares, and what to suggest. Pure.

pub mod evidence;
pub mod overview;

pub mod selection;

pub mod suggestions;
pub mod sweep;

#[cfg(test)]
mod tests;
