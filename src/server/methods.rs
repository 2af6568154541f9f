//! The method table.

use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use serde_json::{Value, json};

use super::message::{Fault, Id, Members, Outgoing, Request};
use super::revision::Revision;
use crate::model::text::cut;
use crate::prompts;
use crate::tools::{self, Context, Effect, Reply, Tool, ToolError};

pub struct Session<'a> {
    context: &'a mut Context,
    /// What `initialize` agreed on.
    revision: Revision,
    /// The revision last spoken, which shapes an error that belongs to no request.
    latest: Revision,
}

impl Session<'_> {
    pub fn new(context: &mut Context) -> Session<'_> {
        Session { context, revision: Revision::Baseline, latest: Revision::Baseline }
    }

    pub fn refuse<'a>(&self, id: Option<Id<'a>>, fault: Fault) -> Outgoing<'a> {
        match id {
            Some(id) => Outgoing::Response(id, Err(fault)),
            None => Outgoing::Unaddressed { fault, has_null_id: self.latest.sends_null_id() },
        }
    }

    pub fn handle<'a>(
        &mut self,
        Request { id, method, params }: Request<'a>,
        in_batch: bool,
    ) -> Outgoing<'a> {
        let started = Instant::now();
        let method = cut(&method, 100);
        let revision = match (&*method, in_batch) {
            ("initialize", false) => {
                self.revision =
                    Revision::agreed(params.get::<String>("protocolVersion").as_deref());
                Ok(self.revision)
            }
            ("initialize", true) => {
                Err(Fault::invalid_request("initialize cannot be part of a batch"))
            }
            _ => Revision::of_request(&method, &params).map(|own| own.unwrap_or(self.revision)),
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
                self.context.forget_caches();
                Err(Fault::internal("the server hit a bug in this call; please report it"))
            });
            Ok(revision.finish(&method, result?))
        });
        // Only a name of ours is logged: anything else in a request may be private.
        let tool = || {
            params.get::<String>("name").and_then(|name| tools::find(&name)).map_or("-", |t| t.name)
        };
        log::debug!("method={method:?} tool={} duration={:.1?}", tool(), started.elapsed());
        Outgoing::Response(id, result)
    }

    fn dispatch(
        &mut self,
        revision: Revision,
        method: &str,
        params: &Members,
    ) -> Result<Value, Fault> {
        let config = &self.context.config;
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
                if params.raw("cursor").is_some_and(|c| c.get() != "\"\"") =>
            {
                Err(Fault::invalid_params("this list has one page, and takes no cursor"))
            }
            "tools/list" => Ok(
                json!({"tools": tools::offered(config).map(|t| describe(t, revision)).collect::<Value>()}),
            ),
            "tools/call" => {
                let (name, arguments) = name_and_arguments(params)?;
                tool_result(tools::call(self.context, &name, arguments), revision)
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
                let prompt =
                    prompts::find(config, &name).map_err(|why| Fault::invalid_params(&why))?;
                let message = json!({"role": "user", "content": text_block(prompt.text(config))});
                Ok(json!({"description": prompt.description, "messages": [message]}))
            }
            _ => Err(Fault::no_such_method(method)),
        }
    }
}

fn name_and_arguments<'a>(params: &Members<'a>) -> Result<(String, &'a str), Fault> {
    let name = params.get("name").ok_or_else(|| Fault::invalid_params("name must be a string"))?;
    match params.raw("arguments").map_or("{}", |raw| raw.get()) {
        arguments if arguments.starts_with('{') => Ok((name, arguments)),
        _ => Err(Fault::invalid_params("arguments must be an object")),
    }
}

fn describe(tool: &Tool, revision: Revision) -> Value {
    let entry =
        json!({"name": tool.name, "description": tool.description, "inputSchema": tool.schema()});
    let hints = json!({
        "readOnlyHint": tool.effect == Effect::Reads,
        "destructiveHint": false,
        "idempotentHint": tool.effect != Effect::Adds,
        "openWorldHint": false,
    });
    revision.annotated(entry, tool.title, hints)
}

fn tool_result(outcome: Result<Reply, ToolError>, revision: Revision) -> Result<Value, Fault> {
    let error = match outcome {
        Ok(Reply { text, notice, is_structured }) => {
            let structured =
                is_structured.then(|| serde_json::from_str::<Value>(&text).ok()).flatten();
            let mut result = json!({"content": null});
            result["content"] = [text].into_iter().chain(notice).map(text_block).collect();
            if let Some(structured) = structured {
                result["structuredContent"] = structured;
            }
            return Ok(result);
        }
        Err(error) => error,
    };
    let is_fault = !revision.reports_mistakes_as_results();
    match error {
        ToolError::UnknownTool(_) => Err(Fault::invalid_params(&error.message())),
        ToolError::BadArguments(_) if is_fault => Err(Fault::invalid_params(&error.message())),
        ToolError::UnknownBrowser(_) if is_fault => Err(Fault::internal(&error.message())),
        _ => Ok(json!({"content": [text_block(error.message())], "isError": true})),
    }
}

fn text_block(text: String) -> Value {
    let mut block = json!({"type": "text"});
    block["text"] = text.into();
    block
}
