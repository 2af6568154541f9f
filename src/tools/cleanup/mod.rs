//! Looking, deciding and filing in bulk, and carrying that into the browser.

pub mod browse;
pub mod export_clean;
pub mod organize;
pub mod overview;
mod plan_view;
mod ranking;
pub mod save_links;
pub mod sweep;
pub mod verify_clean;
