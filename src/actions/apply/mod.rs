//! The way back into the browser: making a plan, and checking what has become of it.
//!
//! `export` makes the plan, with the help of `merge` and `timed_out`. `instructions`, `losses`,
//! `summary` and `waiting_batches` explain the plan to the person, and `verify` checks the result.
//! Nothing here changes a browser: the person does that, with the apply page or the clean file.

pub mod export;
pub mod import_check;
pub mod instructions;
pub mod losses;
pub mod merge;
pub mod merge_choice;
pub mod summary;
pub mod timed_out;
pub mod verify;
pub mod waiting_batches;

#[cfg(test)]
mod tests;
