//! One call of a tool: its arguments and their schema, its reply, and its errors.
//! Holds nothing between calls, and opens no file.

pub mod arguments;
pub mod check_view;
pub mod conditions;
pub mod context;
pub mod error;
pub mod footer;
pub mod item_view;
pub mod link_line;
pub mod param;
pub mod reply;
pub mod results;
pub mod warnings;
