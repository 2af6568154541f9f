//! Choosing links: what a `where` selects, and how the selected links are listed and counted.

pub mod conditions;
pub mod evidence;
pub mod folder_match;
pub mod listing;
pub mod near_copies;
pub mod rankings;
pub mod selection;
pub mod view;

#[cfg(test)]
mod tests;
