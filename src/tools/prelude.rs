//! The names that nearly every tool uses.

pub(super) use super::{Effect, Tool};
pub use crate::call::arguments::Arguments;
pub use crate::call::context::CallContext;
pub use crate::call::error::ToolError;
pub use crate::call::footer::Footer;
pub use crate::call::param::Param;
pub use crate::call::reply::Reply;
pub use crate::call::warnings::{NONE_FOUND, few_warnings, source_warnings};
pub use crate::config::ToolSet;
pub use crate::session::{Session, Upkeep};
pub use crate::sources::Freshness;
