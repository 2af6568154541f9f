//! The daily queue and its clocks.

pub mod decide;
pub mod intake;
pub mod list_layer;
pub mod restore;
pub mod stats;
pub mod today;
pub mod undo;
