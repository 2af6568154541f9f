//! A local MCP server that helps people decide about their bookmarks.
//!
//! **This library has no stable API.** It exists for the binary, the tests and the fuzzers.
//! The interface is the tools, the flags, the variables and the stored formats.
//!
//! Imports point only down the list of modules; docs/architecture.md says what each is for.

mod program;

mod server;

mod tools;

mod session;

mod files;

mod config;

mod render;

mod actions;

mod collection;

mod model;

#[doc(hidden)]
pub use {config::Environment, program::run};

/// Sample data for the tests and the benchmarks.
#[doc(hidden)]
pub mod unstable {
    pub use crate::files::demo::{clutter, mess, profile};
    pub use crate::model::random::Random;
}

/// What the targets in .ci/fuzzing call.
#[cfg(fuzzing)]
pub mod fuzz {
    pub use crate::files::sources::fuzz as file;
    pub use crate::files::store::fuzz as state;
    pub use crate::program::fuzz as requests;
}
