//! One description of a parameter yields both its advertised schema and its checking.
//! Schemas are flat, with one type for each property, because some hosts take nothing else.

use serde_json::{Map, Value, json};

/// The largest integer that a JavaScript client can send exactly.
pub const UNBOUNDED: i64 = (1 << 53) - 1;

#[derive(Clone, Copy, Debug)]
pub struct Param {
    pub name: &'static str,
    pub kind: ParamKind,
    pub is_required: bool,
    /// The default value, written as JSON.
    default: Option<&'static str>,
    description: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub enum ParamKind {
    Text,
    Boolean,
    Integer {
        least: i64,
        most: i64,
    },
    Choice(&'static [&'static str]),
    /// At least one id.
    Ids {
        most: usize,
    },
    Object(&'static [Param]),
    /// An object whose schema gives only the types of its keys, because another tool describes
    /// them. This keeps the list of tools short.
    BareObject(&'static [Param]),
    /// A list of texts. Like `Choices` and `Objects`, it counts as absent when it is empty.
    Texts {
        most: usize,
    },
    Choices(&'static [&'static str]),
    Objects {
        of: &'static [Param],
        most: usize,
    },
    /// A list that may be huge, so the tool parses and checks it itself.
    Records(&'static [Param]),
}

impl Param {
    pub const fn new(name: &'static str, kind: ParamKind, description: &'static str) -> Param {
        Param { name, kind, is_required: false, default: None, description }
    }

    pub const fn text(name: &'static str, description: &'static str) -> Param {
        Param::new(name, ParamKind::Text, description)
    }

    pub const fn boolean(name: &'static str, description: &'static str) -> Param {
        Param::new(name, ParamKind::Boolean, description)
    }

    /// A boolean that is false unless it is given.
    pub const fn flag(name: &'static str, description: &'static str) -> Param {
        Param::boolean(name, description).default("false")
    }

    pub const fn integer(
        name: &'static str,
        least: i64,
        most: i64,
        description: &'static str,
    ) -> Param {
        Param::new(name, ParamKind::Integer { least, most }, description)
    }

    pub const fn choice(
        name: &'static str,
        names: &'static [&'static str],
        description: &'static str,
    ) -> Param {
        Param::new(name, ParamKind::Choice(names), description)
    }

    pub const fn required(self) -> Param {
        Param { is_required: true, ..self }
    }

    pub const fn default(self, json: &'static str) -> Param {
        Param { default: Some(json), ..self }
    }

    pub fn default_value(&self) -> Option<Value> {
        self.default.map(|json| serde_json::from_str(json).expect("a default is written as JSON"))
    }

    fn schema(&self) -> Value {
        let mut schema = match self.kind {
            ParamKind::Text => json!({"type": "string"}),
            ParamKind::Boolean => json!({"type": "boolean"}),
            ParamKind::Integer { least, most: UNBOUNDED } => {
                json!({"type": "integer", "minimum": least})
            }
            ParamKind::Integer { least, most } => {
                json!({"type": "integer", "minimum": least, "maximum": most})
            }
            ParamKind::Choice(names) => json!({"type": "string", "enum": names}),
            ParamKind::Ids { most } => {
                json!({"type": "array", "items": {"type": "string"}, "minItems": 1, "maxItems": most})
            }
            ParamKind::Object(params) => object_schema(params),
            ParamKind::BareObject(params) => bare_object_schema(params),
            ParamKind::Texts { .. } => json!({"type": "array", "items": {"type": "string"}}),
            ParamKind::Choices(names) => {
                json!({"type": "array", "items": {"type": "string", "enum": names}})
            }
            ParamKind::Objects { of, most } => {
                json!({"type": "array", "items": object_schema(of), "minItems": 1, "maxItems": most})
            }
            ParamKind::Records(params) => json!({"type": "array", "items": object_schema(params)}),
        };
        // A default of false or 0 goes without saying.
        if let Some(default) = self.default_value().filter(|it| *it != false && *it != 0) {
            schema["default"] = default;
        }
        if !self.description.is_empty() {
            schema["description"] = self.description.into();
        }
        schema
    }
}

pub fn object_schema(params: &[Param]) -> Value {
    let properties: Map<_, _> =
        params.iter().map(|param| (param.name.into(), param.schema())).collect();
    let required: Vec<_> =
        params.iter().filter(|param| param.is_required).map(|param| param.name).collect();
    let mut schema = json!({"type": "object", "properties": properties});
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}

fn bare_object_schema(params: &[Param]) -> Value {
    let mut schema = object_schema(params);
    for param in params {
        if let Value::Object(property) = &mut schema["properties"][param.name] {
            property.retain(|key, _| key == "type" || key == "items");
        }
    }
    schema
}

pub const OFFSET: Param = Param::integer("offset", 0, UNBOUNDED, "Pass nextOffset.").default("0");
pub const BROWSER: Param = Param::text("browser", "A browser name, a source id, or all.");
pub const ONE_SOURCE: Param =
    Param::text("source", "A source id, a browser that has one profile, or an export file's path.")
        .required();
