//! The parts that tools are built from. No tool is defined here.

pub mod arguments;
pub mod browsers;
pub mod changes;
pub mod context;
pub mod housekeeping;
pub mod item_view;
pub mod param;
pub mod ranking;
pub mod reply;
pub mod scope;
pub mod selecting;
