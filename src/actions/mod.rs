//! What a person asks for: select, sweep, suggest, organize, apply and undo. It is pure, as `collection` is.

pub mod apply;
pub mod checks;
pub mod decide;
pub mod history;
pub mod library;
pub mod organize;
pub mod profiles;
pub mod save;
pub mod select;
pub mod suggest;
pub mod sweep;
pub mod take_in;
pub mod undo;
