//! Deciding in bulk, and the way back into the browser. Pure.
//!
//! The rule above all: a link leaves the clean file only if someone decided to drop it.

pub mod evidence;
pub mod overview;
pub mod prune;
pub mod selection;
pub mod steps;
pub mod suggestions;
pub mod sweep;
pub mod verify;

#[cfg(test)]
mod tests;
