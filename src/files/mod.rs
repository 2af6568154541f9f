//! Everything that touches a file: browsers and export files, the state folder, the VS Code mirror
//! and the demo.

pub mod demo;
pub mod disk;
pub mod sources;
pub mod store;
pub mod workspace;
