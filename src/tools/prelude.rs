//! The names that many tools and views use. A name that only one or two need is imported there.

pub use serde::{Deserialize, Serialize};

pub use super::arguments::Arguments;
pub use super::param::{BROWSER, OFFSET, Param, ParamKind, UNBOUNDED};
pub use super::views::results::ACTOR_CLAIM;
pub use super::where_param::WHERE;
pub(super) use super::{Effect, Tool};
pub use crate::actions::select::conditions::Where;
pub use crate::actions::select::evidence::Evidence;
pub use crate::actions::select::selection::Selection;
pub use crate::actions::select::view::View;
pub use crate::collection::catalog::Catalog;
pub use crate::collection::lifecycle::{
    Actor, BatchId, ItemId, ItemIndex, Layer, RefusalReason, State, Status,
};
pub use crate::config::ToolSet;
pub use crate::files::sources::Freshness;
pub use crate::model::text::{counted, cut};
pub use crate::model::{FolderPath, Scan, SourceId, Timestamp, is_default};
pub use crate::session::context::CallContext;
pub use crate::session::error::ToolError;
pub use crate::session::footer::Footer;
pub use crate::session::reply::{NextStep, Page, Reply, TEXT_LIMIT, at_most, past_the_end};
pub use crate::session::warnings::{NONE_FOUND, few_warnings, source_warnings};
pub use crate::session::{Collection, HousekeepingScope, Session};
