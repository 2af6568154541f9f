//! Looking, deciding and filing in bulk, and carrying that into the browser.

pub mod browse;
pub mod check_links;
pub mod export_clean;
pub mod history;
pub mod organize;
pub mod overview;
pub mod save_links;
pub mod sweep;
pub mod verify_clean;
