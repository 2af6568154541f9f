//! JSON-RPC 2.0 messages. What has no id cannot be answered, and a response holds
//! one `Result`, so the types leave no room for a wrong message.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

/// A string or an integer, kept as it was written so that it comes back unchanged.
#[derive(Clone, Copy, Serialize)]
pub struct Id<'a>(&'a RawValue);

/// An object's members, each unparsed until it is asked for. `null` counts as absent.
#[derive(Default)]
pub struct Members<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Members<'a> {
    /// `None` if it is no object.
    pub fn of(raw: &'a RawValue) -> Option<Members<'a>> {
        serde_json::from_str(raw.get()).ok().map(Members)
    }

    pub fn raw(&self, key: &str) -> Option<&'a RawValue> {
        self.0.get(key).copied().filter(|raw| raw.get() != "null")
    }

    /// `None` also if it has another type.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?.get()).ok()
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }
}

pub struct Request<'a> {
    pub id: Id<'a>,
    pub method: String,
    pub params: Members<'a>,
}

pub enum Incoming<'a> {
    Request(Request<'a>),
    /// A notification, or a response to a request that we never sent.
    Unanswerable,
    Invalid(Option<Id<'a>>, Fault),
}

impl Incoming<'_> {
    pub fn read(raw: &RawValue) -> Incoming<'_> {
        let invalid = |id, why| Incoming::Invalid(id, Fault::invalid_request(why));
        let Some(message) = Members::of(raw) else {
            return invalid(None, "a message must be a JSON object");
        };
        let method = message.get::<String>("method");
        let is_response = !message.has("method") && (message.has("result") || message.has("error"));
        if is_response || (method.is_some() && !message.has("id")) {
            return Incoming::Unanswerable;
        }
        let is_integer =
            |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
        let id = message
            .raw("id")
            .filter(|id| id.get().starts_with('"') || is_integer(id.get()))
            .map(Id);
        let Some(method) = method else { return invalid(id, "method must be a string") };
        let Some(id) = id else { return invalid(None, "id must be a string or an integer") };
        if message.get::<String>("jsonrpc").as_deref() != Some("2.0") {
            return invalid(Some(id), "jsonrpc must be \"2.0\"");
        }
        match message.raw("params").map_or(Some(Members::default()), Members::of) {
            Some(params) => Incoming::Request(Request { id, method, params }),
            None => Incoming::Invalid(Some(id), Fault::invalid_params("params must be an object")),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Fault {
    code: i32,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Value>,
}

impl Fault {
    fn new(code: i32, kind: &str, detail: &str) -> Fault {
        Fault { code, message: format!("{kind}: {detail}"), data: None }
    }

    pub fn parse(detail: &str) -> Fault {
        Fault::new(-32700, "Parse error", detail)
    }

    pub fn invalid_request(detail: &str) -> Fault {
        Fault::new(-32600, "Invalid request", detail)
    }

    pub fn no_such_method(method: &str) -> Fault {
        Fault::new(-32601, "Method not found", method)
    }

    pub fn invalid_params(detail: &str) -> Fault {
        Fault::new(-32602, "Invalid params", detail)
    }

    pub fn internal(detail: &str) -> Fault {
        Fault { data: Some(Value::Null), ..Fault::new(-32603, "Internal error", detail) }
    }

    pub fn unsupported_version(data: Value) -> Fault {
        Fault { code: -32022, message: "Version not supported".into(), data: Some(data) }
    }
}

pub enum Outgoing<'a> {
    Response(Id<'a>, Result<Value, Fault>),
    /// An error for a message whose id could not be read.
    Unaddressed {
        fault: Fault,
        has_null_id: bool,
    },
    Notification {
        method: &'static str,
        params: Value,
    },
}

impl Outgoing<'_> {
    pub fn encode(&self) -> String {
        fn json(value: &impl Serialize) -> String {
            serde_json::to_string(value).expect("JSON values and strings always serialise")
        }
        let body = match self {
            Outgoing::Response(id, Ok(result)) => {
                format!(r#""id":{},"result":{}"#, json(id), json(result))
            }
            Outgoing::Response(id, Err(fault)) => {
                format!(r#""id":{},"error":{}"#, json(id), json(fault))
            }
            Outgoing::Unaddressed { fault, has_null_id } => {
                format!(
                    r#"{}"error":{}"#,
                    if *has_null_id { r#""id":null,"# } else { "" },
                    json(fault)
                )
            }
            Outgoing::Notification { method, params } => {
                format!(r#""method":"{method}","params":{params}"#)
            }
        };
        format!(r#"{{"jsonrpc":"2.0",{body}}}"#)
    }
}
