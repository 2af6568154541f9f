//! The tools of the daily queue: taking links in, deciding about them, and taking decisions back.

pub mod decide;
pub mod intake;
pub mod list_layer;
pub mod restore;
pub mod stats;
pub mod today;
pub mod undo;
