//! The names that nearly every tool uses.

pub use super::arguments::Arguments;
pub use super::param::Param;
pub(super) use super::{Effect, Tool};
pub use crate::config::ToolSet;
pub use crate::files::sources::Freshness;
pub use crate::session::context::CallContext;
pub use crate::session::error::ToolError;
pub use crate::session::footer::Footer;
pub use crate::session::reply::Reply;
pub use crate::session::warnings::{NONE_FOUND, few_warnings, source_warnings};
pub use crate::session::{HousekeepingScope, Session};
