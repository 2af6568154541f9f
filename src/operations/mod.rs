//! Whole operations that span the items and the trees. Pure: each takes the state, what was read
//! and the call, and is one batch at most. Sweeps and `organize` are in `cleanup`.

pub mod decide;
pub mod export;
pub mod history;
pub mod merge;
mod overruled;
pub mod profiles;
pub mod save;
pub mod take_in;
pub mod timed_out;
pub mod undo;
pub mod verify;
