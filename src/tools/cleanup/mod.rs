//! Deciding in bulk, and carrying that into the browser.

pub mod export_clean;
pub mod overview;
mod ranking;
pub mod sweep;
pub mod verify_clean;
