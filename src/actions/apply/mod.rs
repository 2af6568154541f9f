//! The way back into the browser: exporting a plan, and checking what has become of it.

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
