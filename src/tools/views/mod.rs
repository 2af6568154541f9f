//! The parts of replies that several tools share.

pub mod check;
pub mod due_soon;
pub mod edits;
pub mod item;
pub mod link_line;
pub mod link_list;
pub mod plan;
pub mod ranking;
pub mod results;
pub mod rules;
pub mod search_results;
pub mod survivors;
