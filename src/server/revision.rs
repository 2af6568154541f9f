//! All that differs between MCP revisions.

use serde::Deserialize;
use serde_json::{Value, json};

use super::message::{Member, Params, RpcError};
use crate::model::named_enum;
use crate::model::text::cut;

const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

/// What a stateless request says of itself.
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
    /// What `initialize` agrees on. The stateless revision has no handshake, so it is never the answer.
    pub fn agreed(requested: Option<&str>) -> Revision {
        let known = requested.map_or(Some(Revision::Baseline), Revision::named);
        known.unwrap_or(Revision::November2025).min(Revision::November2025)
    }

    /// The revision that a request names for itself, if it is a stateless one.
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
        let revision = Revision::named(&requested).ok_or_else(|| {
            let supported = Revision::newest_first();
            RpcError::unsupported_version(
                json!({"requested": cut(&requested, 100), "supported": supported}),
            )
        })?;
        meta.capabilities
            .object::<serde::de::IgnoredAny>()
            .ok_or_else(|| lacks(CAPABILITIES_KEY, "an object"))?;
        Ok(Some(if is_discovery { Revision::Stateless } else { revision }))
    }

    pub fn newest_first() -> Vec<&'static str> {
        Revision::NAMES.iter().rev().copied().collect()
    }

    pub fn is_stateless(self) -> bool {
        self == Revision::Stateless
    }

    /// From this revision on, the model gets to see its own mistakes as tool results.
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

    pub fn titled(self, mut entry: Value, title: &str) -> Value {
        if self >= Revision::June2025 {
            entry["title"] = title.into();
        }
        entry
    }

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
