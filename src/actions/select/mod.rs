//! Works out which links a `where` selects, and lists and counts them. It never changes the state.

pub mod conditions;
pub mod evidence;
pub mod filing;
pub mod folder_match;
pub mod listing;
pub mod near_copies;
pub mod rankings;
pub mod selection;
pub mod view;

#[cfg(test)]
mod tests;
