//! Stored fields that this version does not know, kept for the next save.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

/// Add this to a stored struct with `#[serde(flatten)]`. The map is boxed, because most records
/// have no unknown fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct UnknownFields(Option<Box<Map<String, Value>>>);

impl UnknownFields {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.as_ref()?.get(name)
    }

    pub fn remove(&mut self, name: &str) {
        if let Some(fields) = &mut self.0 {
            fields.shift_remove(name);
        }
        self.0.take_if(|fields| fields.is_empty());
    }
}

impl<'de> Deserialize<'de> for UnknownFields {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let fields = Map::deserialize(input)?;
        Ok(UnknownFields((!fields.is_empty()).then(|| Box::new(fields))))
    }
}
