//! The way back into the browser. Pure.
//!
//! The rule above all: a link is removed only if someone decided to drop it.

pub mod prune;
pub mod steps;
pub mod verify;
