//! What a person asks for: select, sweep, suggest, organize, apply and undo.
//!
//! An action takes the state and the readings of the sources, and changes the state in memory. It
//! must never touch a file or read the clock. `session` does the loading and saving.

pub mod apply;
pub mod checks;
pub mod decide;
pub mod history;
pub mod library;
pub mod organize;
pub mod profiles;
pub mod rules;
pub mod save;
pub mod select;
pub mod suggest;
pub mod sweep;
pub mod take_in;
pub mod undo;

#[cfg(test)]
mod scenario;
