//! What is true of the person's bookmarks. It is pure: no file, clock, variable or protocol.

pub mod catalog;
pub mod lifecycle;
pub mod search;
pub mod tree;
