//! The method table.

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
    /// What `initialize` agreed on.
    revision: Revision,
    /// The revision last spoken, which shapes an error that belongs to no request.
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

    /// A panic costs this request and the caches, never the process.
    pub fn handle<'a>(
        &mut self,
        RpcRequest { id, method, params }: RpcRequest<'a>,
        in_batch: bool,
    ) -> Outgoing<'a> {
        let started = Instant::now();
        let method = cut(&method, 100);
        let revision = match (&*method, in_batch) {
            ("initialize", false) => {
                self.revision =
                    Revision::agreed(params.protocol_version.parse::<String>().as_deref());
                Ok(self.revision)
            }
            ("initialize", true) => {
                Err(RpcError::invalid_request("initialize cannot be part of a batch"))
            }
            _ => Revision::of_request(&method, &params)
                .map(|requested| requested.unwrap_or(self.revision)),
        };
        self.latest = *revision.as_ref().unwrap_or(&self.latest);
        if method == "subscriptions/listen" && matches!(revision, Ok(Revision::Stateless)) {
            // Nothing here ever changes, so the request is acknowledged and stays open.
            let params = json!({"_meta": {"io.modelcontextprotocol/subscriptionId": id}, "notifications": {}});
            return Outgoing::Notification {
                method: "notifications/subscriptions/acknowledged",
                params,
            };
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
        // Only a name of ours is logged: anything else in a request may be private.
        let tool = || {
            params
                .name
                .parse::<String>()
                .and_then(|name| tools::find(&name))
                .map_or("-", |t| t.name)
        };
        log::debug!("method={method:?} tool={} duration={:.1?}", tool(), started.elapsed());
        Outgoing::response(id, result)
    }

    fn dispatch(
        &mut self,
        revision: Revision,
        method: &str,
        params: &Params,
    ) -> Result<Value, RpcError> {
        let config = &self.session.config;
        let capabilities = json!({"tools": {}, "prompts": {}});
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
            "tools/list" | "prompts/list"
                if params.cursor.json().is_some_and(|cursor| cursor != "\"\"") =>
            {
                Err(RpcError::invalid_params("this list has one page, and takes no cursor"))
            }
            "tools/list" => {
                let list = tools::offered(config).map(|tool| describe(tool, revision));
                Ok(json!({"tools": list.collect::<Value>()}))
            }
            "tools/call" => {
                let (name, arguments) = name_and_arguments(params)?;
                tool_result((self.call_tool)(self.session, &name, arguments), revision)
            }
            "prompts/list" => {
                let list = prompts::offered(config).map(|prompt| {
                    revision.titled(
                        json!({"name": prompt.name, "description": prompt.description}),
                        prompt.title,
                    )
                });
                Ok(json!({"prompts": list.collect::<Value>()}))
            }
            "prompts/get" => {
                let (name, _) = name_and_arguments(params)?;
                let prompt = prompts::find(config, &name)
                    .map_err(|why| RpcError::invalid_params(&why.to_string()))?;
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

fn tool_result(outcome: Result<Reply, ToolError>, revision: Revision) -> Result<Value, RpcError> {
    let error = match outcome {
        Ok(Reply { text, notice, is_structured, beside }) => {
            let structured =
                is_structured.then(|| serde_json::from_str::<Value>(&text).ok()).flatten();
            let mut result = json!({"content": null});
            result["content"] = [text].into_iter().chain(notice).map(text_block).collect();
            if let Some(structured) = structured {
                result["structuredContent"] = structured;
            }
            if let Some((name, value)) = beside {
                result[name] = value;
            }
            return Ok(result);
        }
        Err(error) => error,
    };
    let is_protocol_error = !revision.reports_mistakes_as_results();
    match error {
        ToolError::UnknownTool { .. } => Err(RpcError::invalid_params(&error.message())),
        ToolError::BadArguments(_) if is_protocol_error => {
            Err(RpcError::invalid_params(&error.message()))
        }
        ToolError::UnknownBrowser(_) if is_protocol_error => {
            Err(RpcError::internal(&error.message()))
        }
        _ => Ok(json!({"content": [text_block(error.message())], "isError": true})),
    }
}

fn text_block(text: String) -> Value {
    let mut block = json!({"type": "text"});
    block["text"] = text.into();
    block
}
