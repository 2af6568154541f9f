//! JSON-RPC 2.0 messages. The types rule out a malformed answer: a notification has no id to answer
//! to, and a response holds either a result or an error.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

/// A string or an integer, kept as it was written so that it comes back unchanged.
#[derive(Clone, Copy, Serialize)]
pub struct Id<'a>(&'a RawValue);

/// One member of a message, left unparsed. A member of the wrong type can then get an error that
/// names it, where serde would refuse the whole message.
#[derive(Clone, Copy, Default)]
pub struct Member<'a>(Option<&'a RawValue>);

impl<'de: 'a, 'a> Deserialize<'de> for Member<'a> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(input).map(|raw| Member(Some(raw)))
    }
}

impl<'a> Member<'a> {
    /// Whether the message has this member, even if its value is `null`.
    pub fn is_present(self) -> bool {
        self.0.is_some()
    }

    /// The member's JSON text, unless it is absent or `null`.
    pub fn json(self) -> Option<&'a str> {
        self.0.map(RawValue::get).filter(|json| *json != "null")
    }

    /// Returns `None` if the member is absent or is not a `T`.
    pub fn parse<T: DeserializeOwned>(self) -> Option<T> {
        serde_json::from_str(self.json()?).ok()
    }

    /// Like `parse`, but only for a JSON object. Serde alone would also read a list as a struct.
    pub fn object<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.json().filter(|json| json.starts_with('{'))?).ok()
    }

    fn id(self) -> Option<Id<'a>> {
        let json = self.json()?;
        let is_integer = json.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
        if is_integer || json.starts_with('"') { self.0.map(Id) } else { None }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Envelope<'a> {
    jsonrpc: Member<'a>,
    id: Member<'a>,
    method: Member<'a>,
    params: Member<'a>,
    result: Member<'a>,
    error: Member<'a>,
}

/// Every member of `params` that some method of ours reads.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Params<'a> {
    pub protocol_version: Member<'a>,
    pub cursor: Member<'a>,
    pub name: Member<'a>,
    pub arguments: Member<'a>,
    #[serde(rename = "_meta")]
    pub meta: Member<'a>,
}

pub struct RpcRequest<'a> {
    pub id: Id<'a>,
    pub method: String,
    pub params: Params<'a>,
}

pub enum Incoming<'a> {
    Request(RpcRequest<'a>),
    /// A notification, or a response to a request that we never sent.
    Unanswerable,
    Invalid(Option<Id<'a>>, RpcError),
}

impl Incoming<'_> {
    pub fn read(raw: &RawValue) -> Incoming<'_> {
        let invalid = |id, why| Incoming::Invalid(id, RpcError::invalid_request(why));
        let Some(message) = Member(Some(raw)).object::<Envelope>() else {
            return invalid(None, "a message must be a JSON object");
        };
        let method = message.method.parse::<String>();
        let has_outcome = message.result.is_present() || message.error.is_present();
        let is_response = has_outcome && !message.method.is_present();
        let is_notification = method.is_some() && !message.id.is_present();
        if is_response || is_notification {
            return Incoming::Unanswerable;
        }
        let id = message.id.id();
        let Some(method) = method else { return invalid(id, "method must be a string") };
        let Some(id) = id else { return invalid(None, "id must be a string or an integer") };
        if message.jsonrpc.parse::<String>().as_deref() != Some("2.0") {
            return invalid(Some(id), "jsonrpc must be \"2.0\"");
        }
        let params = match message.params.json() {
            Some(_) => message.params.object(),
            None => Some(Params::default()),
        };
        let Some(params) = params else {
            let error = RpcError::invalid_params("params must be an object");
            return Incoming::Invalid(Some(id), error);
        };
        Incoming::Request(RpcRequest { id, method, params })
    }
}

#[derive(Debug, Serialize)]
pub struct RpcError {
    code: i32,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Value>,
}

impl RpcError {
    fn new(code: i32, kind: &str, detail: &str) -> RpcError {
        RpcError { code, message: format!("{kind}: {detail}"), data: None }
    }

    pub fn parse(detail: &str) -> RpcError {
        RpcError::new(-32700, "Parse error", detail)
    }

    pub fn invalid_request(detail: &str) -> RpcError {
        RpcError::new(-32600, "Invalid request", detail)
    }

    pub fn no_such_method(method: &str) -> RpcError {
        RpcError::new(-32601, "Method not found", method)
    }

    pub fn invalid_params(detail: &str) -> RpcError {
        RpcError::new(-32602, "Invalid params", detail)
    }

    pub fn internal(detail: &str) -> RpcError {
        RpcError { data: Some(Value::Null), ..RpcError::new(-32603, "Internal error", detail) }
    }

    pub fn unsupported_version(data: Value) -> RpcError {
        RpcError { code: -32022, message: "Version not supported".into(), data: Some(data) }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Outgoing<'a> {
    Success {
        id: Id<'a>,
        result: Value,
    },
    /// The id is `null` if the id of the offending message could not be read.
    Failure {
        id: Option<Id<'a>>,
        error: RpcError,
    },
    /// An error for a message with no readable id, in the revisions that omit `id` instead of
    /// sending `null`.
    Unaddressed {
        error: RpcError,
    },
    Notification {
        method: &'static str,
        params: Value,
    },
}

impl Outgoing<'_> {
    pub fn encode(&self) -> String {
        #[derive(Serialize)]
        struct Versioned<'a> {
            jsonrpc: &'static str,
            #[serde(flatten)]
            message: &'a Outgoing<'a>,
        }
        serde_json::to_string(&Versioned { jsonrpc: "2.0", message: self })
            .expect("JSON values and strings always serialise")
    }
}
