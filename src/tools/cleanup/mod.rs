//! Looking, deciding and filing in bulk, and carrying that into the browser.

pub mod browse;
pub mod check_links;
mod edits_view;
pub mod export_clean;
pub mod history;
mod link_list;
pub mod organize;
pub mod overview;
mod plan_view;
mod ranking;
pub mod save_links;
mod survivors_view;
pub mod sweep;
pub mod verify_clean;
