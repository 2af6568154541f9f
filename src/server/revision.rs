//! The revisions of MCP that the server speaks, and everything that differs between them.

use serde::Deserialize;
use serde_json::{Value, json};

use super::message::{Member, Params, RpcError};
use crate::model::named_enum;
use crate::model::text::cut;

const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

/// The `_meta` of a stateless request, which takes the place of the `initialize` handshake.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Meta<'a> {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    version: Member<'a>,
    #[serde(rename = "io.modelcontextprotocol/clientCapabilities")]
    capabilities: Member<'a>,
}

named_enum! {
    Revision {
        Baseline = "2024-11-05",
        March2025 = "2025-03-26",
        June2025 = "2025-06-18",
        November2025 = "2025-11-25",
        Stateless = "2026-07-28",
    }
}

impl Revision {
    /// The revision that `initialize` agrees on. A client that names none gets the oldest. One that
    /// names an unknown revision, or the stateless one, gets the newest that has a handshake.
    pub fn agreed(requested: Option<&str>) -> Revision {
        let known = requested.map_or(Some(Revision::Baseline), Revision::named);
        known.unwrap_or(Revision::November2025).min(Revision::November2025)
    }

    /// The revision that a request names in its `_meta`. `None` if it relies on the handshake.
    pub fn of_request(method: &str, params: &Params) -> Result<Option<Revision>, RpcError> {
        let meta: Meta = params.meta.object().unwrap_or_default();
        let is_discovery = method == "server/discover";
        if !(is_discovery || meta.version.is_present() || meta.capabilities.is_present()) {
            return Ok(None);
        }
        let lacks =
            |key: &str, kind: &str| RpcError::invalid_params(&format!("_meta needs {key}, {kind}"));
        let requested: String =
            meta.version.parse().ok_or_else(|| lacks(VERSION_KEY, "a string"))?;
        let Some(revision) = Revision::named(&requested) else {
            let supported = Revision::newest_first();
            let data = json!({"requested": cut(&requested, 100), "supported": supported});
            return Err(RpcError::unsupported_version(data));
        };
        if meta.capabilities.object::<serde::de::IgnoredAny>().is_none() {
            return Err(lacks(CAPABILITIES_KEY, "an object"));
        }
        Ok(Some(if is_discovery { Revision::Stateless } else { revision }))
    }

    pub fn newest_first() -> Vec<&'static str> {
        Revision::NAMES.iter().rev().copied().collect()
    }

    pub fn is_stateless(self) -> bool {
        self == Revision::Stateless
    }

    /// Whether a mistake in a call is sent as a tool result, which the model can read and correct,
    /// and not as a protocol error.
    pub fn reports_mistakes_as_results(self) -> bool {
        self >= Revision::November2025
    }

    pub fn sends_null_id(self) -> bool {
        self < Revision::November2025
    }

    pub fn server_info(self) -> Value {
        let info = json!({"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")});
        self.titled(info, "Bookmarks Lifecycle")
    }

    /// Adds a `title`, in the revisions that have that field.
    pub fn titled(self, mut entry: Value, title: &str) -> Value {
        if self >= Revision::June2025 {
            entry["title"] = title.into();
        }
        entry
    }

    /// Adds a tool's hints and title, each where this revision expects it.
    pub fn annotated(self, mut tool: Value, title: &str, mut hints: Value) -> Value {
        if self == Revision::March2025 {
            hints["title"] = title.into();
        }
        if self >= Revision::March2025 {
            tool["annotations"] = hints;
        }
        self.titled(tool, title)
    }

    /// Adds what every result of the stateless revision carries.
    pub fn finish(self, method: &str, mut result: Value) -> Value {
        if self.is_stateless() {
            result["resultType"] = "complete".into();
            if matches!(method, "server/discover" | "tools/list" | "prompts/list") {
                result["ttlMs"] = 0.into();
                result["cacheScope"] = "private".into();
            }
            result["_meta"] = json!({"io.modelcontextprotocol/serverInfo": self.server_info()});
        }
        result
    }
}
