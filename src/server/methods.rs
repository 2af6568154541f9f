//! Answers each MCP method, in the revision of the protocol that the client speaks.

use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use serde_json::{Value, json};

use super::message::{Id, Outgoing, Params, RpcError, RpcRequest};
use super::revision::Revision;
use super::{CallTool, prompts};
use crate::model::text::cut;
use crate::session::Session;
use crate::session::error::ToolError;
use crate::session::reply::Reply;
use crate::tools::{self, Effect, Tool};

pub struct Connection<'a> {
    session: &'a mut Session,
    call_tool: CallTool,
    /// The revision that `initialize` agreed on.
    revision: Revision,
    /// The revision of the latest request. It decides the form of an error that has no id.
    latest: Revision,
}

impl Connection<'_> {
    pub fn new(session: &mut Session, call_tool: CallTool) -> Connection<'_> {
        Connection { session, call_tool, revision: Revision::Baseline, latest: Revision::Baseline }
    }

    pub fn refuse<'a>(&self, id: Option<Id<'a>>, error: RpcError) -> Outgoing<'a> {
        if id.is_some() || self.latest.sends_null_id() {
            Outgoing::Failure { id, error }
        } else {
            Outgoing::Unaddressed { error }
        }
    }

    /// Answers one request. If a tool panics, the request fails and the caches are dropped, but the
    /// server keeps running.
    pub fn handle<'a>(
        &mut self,
        RpcRequest { id, method, params }: RpcRequest<'a>,
        in_batch: bool,
    ) -> Outgoing<'a> {
        let started = Instant::now();
        let method = cut(&method, 100);
        let revision = self.revision_for(&method, &params, in_batch);
        if method == "subscriptions/listen" && matches!(revision, Ok(Revision::Stateless)) {
            // The lists of tools and prompts never change, so the subscription is acknowledged and
            // then stays silent.
            let params = json!({"_meta": {"io.modelcontextprotocol/subscriptionId": id}, "notifications": {}});
            let method = "notifications/subscriptions/acknowledged";
            return Outgoing::Notification { method, params };
        }
        let result = revision.and_then(|revision| {
            let outcome =
                panic::catch_unwind(AssertUnwindSafe(|| self.dispatch(revision, &method, &params)));
            let result = outcome.unwrap_or_else(|_| {
                self.session.forget_caches();
                Err(RpcError::internal("the server hit a bug in this call; please report it"))
            });
            Ok(revision.finish(&method, result?))
        });
        // Log the tool's name only if it is one of ours. Anything else in a request may be private.
        let tool = params.name.parse::<String>().and_then(|name| tools::find(&name));
        let tool = tool.map_or("-", |tool| tool.name);
        log::debug!("method={method:?} tool={tool} duration={:.1?}", started.elapsed());
        match result {
            Ok(result) => Outgoing::Success { id, result },
            Err(error) => Outgoing::Failure { id: Some(id), error },
        }
    }

    /// The revision in which to answer a request. `initialize` also sets it for later requests.
    fn revision_for(
        &mut self,
        method: &str,
        params: &Params,
        in_batch: bool,
    ) -> Result<Revision, RpcError> {
        if method == "initialize" {
            if in_batch {
                return Err(RpcError::invalid_request("initialize cannot be part of a batch"));
            }
            self.revision = Revision::agreed(params.protocol_version.parse::<String>().as_deref());
            self.latest = self.revision;
        } else {
            self.latest = Revision::of_request(method, params)?.unwrap_or(self.revision);
        }
        Ok(self.latest)
    }

    fn dispatch(
        &mut self,
        revision: Revision,
        method: &str,
        params: &Params,
    ) -> Result<Value, RpcError> {
        let config = &self.session.config;
        let capabilities = json!({"tools": {}, "prompts": {}});
        let has_cursor = params.cursor.json().is_some_and(|cursor| cursor != "\"\"");
        match method {
            "initialize" => Ok(json!({
                "protocolVersion": revision,
                "capabilities": capabilities,
                "serverInfo": revision.server_info(),
                "instructions": prompts::instructions(config),
            })),
            "server/discover" => Ok(json!({
                "supportedVersions": Revision::newest_first(),
                "capabilities": capabilities,
                "instructions": prompts::instructions(config),
            })),
            "ping" if !revision.is_stateless() => Ok(json!({})),
            "tools/list" | "prompts/list" if has_cursor => {
                Err(RpcError::invalid_params("this list has one page, and takes no cursor"))
            }
            "tools/list" => {
                let list = tools::offered(config).map(|tool| describe(tool, revision));
                Ok(json!({"tools": list.collect::<Value>()}))
            }
            "tools/call" => {
                let (name, arguments) = name_and_arguments(params)?;
                match (self.call_tool)(self.session, &name, arguments) {
                    Ok(reply) => Ok(tool_result(reply)),
                    Err(error) => tool_failure(&error, revision),
                }
            }
            "prompts/list" => {
                let list = prompts::offered(config).map(|prompt| {
                    let entry = json!({"name": prompt.name, "description": prompt.description});
                    revision.titled(entry, prompt.title)
                });
                Ok(json!({"prompts": list.collect::<Value>()}))
            }
            "prompts/get" => {
                let (name, _) = name_and_arguments(params)?;
                let prompt =
                    prompts::find(config, &name).map_err(|why| RpcError::invalid_params(&why))?;
                let message = json!({"role": "user", "content": text_block(prompt.text(config))});
                Ok(json!({"description": prompt.description, "messages": [message]}))
            }
            _ => Err(RpcError::no_such_method(method)),
        }
    }
}

fn name_and_arguments<'a>(params: &Params<'a>) -> Result<(String, &'a str), RpcError> {
    let name =
        params.name.parse().ok_or_else(|| RpcError::invalid_params("name must be a string"))?;
    match params.arguments.json().unwrap_or("{}") {
        arguments if arguments.starts_with('{') => Ok((name, arguments)),
        _ => Err(RpcError::invalid_params("arguments must be an object")),
    }
}

fn describe(tool: &Tool, revision: Revision) -> Value {
    let entry =
        json!({"name": tool.name, "description": tool.description, "inputSchema": tool.schema()});
    let hints = json!({
        "readOnlyHint": tool.effect == Effect::Reads,
        "destructiveHint": tool.effect == Effect::Replaces,
        "idempotentHint": matches!(tool.effect, Effect::Reads | Effect::Settles),
        "openWorldHint": false,
    });
    revision.annotated(entry, tool.title, hints)
}

fn tool_result(Reply { text, notice, is_structured, beside }: Reply) -> Value {
    // `content` is filled in below, but is to be the first key.
    let mut result = json!({"content": null});
    if is_structured && let Ok(structured) = serde_json::from_str(&text) {
        result["structuredContent"] = structured;
    }
    result["content"] = [text].into_iter().chain(notice).map(text_block).collect();
    if let Some((name, value)) = beside {
        result[name] = value;
    }
    result
}

/// Most failures are results with `isError`, which the model gets to read. An unknown tool is a
/// protocol error, and in the older revisions so are bad arguments and an unknown browser.
fn tool_failure(error: &ToolError, revision: Revision) -> Result<Value, RpcError> {
    let (message, is_older) = (error.message(), !revision.reports_mistakes_as_results());
    match error {
        ToolError::UnknownTool { .. } => Err(RpcError::invalid_params(&message)),
        ToolError::BadArguments(_) if is_older => Err(RpcError::invalid_params(&message)),
        ToolError::UnknownBrowser(_) if is_older => Err(RpcError::internal(&message)),
        _ => Ok(json!({"content": [text_block(message)], "isError": true})),
    }
}

/// Moves the text into the block, where `json!` would copy it.
fn text_block(text: String) -> Value {
    let mut block = json!({"type": "text"});
    block["text"] = text.into();
    block
}
