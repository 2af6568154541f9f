//! What a tool hands back. Every text leaves through here, with its secrets masked.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;

use crate::model::secrets::mask_secrets;

/// In characters, for a title, URL, folder or note in a listing.
pub const TEXT_LIMIT: usize = 500;

/// No entry of a page is smaller, which bounds how many are worth trying.
const MIN_ENTRY_BYTES: usize = 30;

pub struct Reply {
    pub text: String,
    /// A second text block.
    pub notice: Option<String>,
    /// The text is also sent as `structuredContent`.
    pub is_structured: bool,
    /// A field beside `content`, where programs written for `bookmark-mcp` look for it.
    pub beside: Option<(&'static str, Value)>,
}

impl Reply {
    pub fn json(payload: &impl Serialize) -> Reply {
        Reply::text(serde_json::to_string(payload).expect("payloads have only string keys"))
    }

    pub fn text(text: String) -> Reply {
        match mask_secrets(&text) {
            Cow::Owned(masked) => Reply::unmasked(masked),
            Cow::Borrowed(_) => Reply::unmasked(text),
        }
    }

    /// Only for text that the caller has handed in, so that it reveals nothing.
    pub fn unmasked(text: String) -> Reply {
        Reply { text, notice: None, is_structured: false, beside: None }
    }

    pub fn structured(payload: &impl Serialize) -> Reply {
        Reply { is_structured: true, ..Reply::json(payload) }
    }

    /// Puts them first in the result's `warnings`, or in the notice if it is no JSON object.
    pub fn with_warnings(self, warnings: &[String]) -> Reply {
        if warnings.is_empty() {
            return self;
        }
        let warnings: Vec<_> = warnings.iter().map(|it| mask_secrets(it).into_owned()).collect();
        let Ok(Value::Object(mut payload)) = serde_json::from_str(&self.text) else {
            let lines = warnings.iter().map(|it| format!("Warning: {it}")).chain(self.notice);
            return Reply { notice: Some(lines.collect::<Vec<_>>().join("\n")), ..self };
        };
        if let Value::Array(all) = payload.entry("warnings").or_insert(Value::Array(Vec::new())) {
            all.splice(0..0, warnings.into_iter().map(Value::from));
        }
        Reply { text: Value::Object(payload).to_string(), ..self }
    }

    /// The reply for the largest count up to `most` that fits in `cap` bytes; else for `least`.
    pub fn fitted(cap: usize, least: usize, most: usize, build: impl Fn(usize) -> Reply) -> Reply {
        let mut fits = least;
        let mut too_many = most + 1;
        let mut best = None;
        let mut count = most;
        while count > fits {
            let reply = build(count);
            if reply.text.len() <= cap {
                fits = count;
                best = Some(reply);
            } else {
                too_many = count;
            }
            count = fits.midpoint(too_many);
        }
        best.unwrap_or_else(|| build(least))
    }

    /// Up to `limit` of `total` entries from `offset`, as many as fit. At least one is
    /// always sent, so that paging moves on: abridged, if it would not fit whole.
    pub fn page(
        cap: usize,
        total: usize,
        offset: usize,
        limit: usize,
        build: impl Fn(Page) -> Reply,
    ) -> Reply {
        let start = offset.min(total);
        let most = limit.min(total - start).min(cap / MIN_ENTRY_BYTES + 1);
        let page = |count: usize, is_abridged| Page {
            entries: start..start + count,
            next_offset: Some(start + count).filter(|next| *next < total),
            is_abridged,
        };
        let reply = Reply::fitted(cap, most.min(1), most, |count| build(page(count, false)));
        if reply.text.len() <= cap { reply } else { build(page(most.min(1), true)) }
    }
}

pub struct Page {
    pub entries: std::ops::Range<usize>,
    pub next_offset: Option<usize>,
    pub is_abridged: bool,
}

/// Operational guidance only: what to call next, or why a result is empty.
#[derive(Clone, Serialize)]
pub struct NextStep {
    pub code: &'static str,
    pub why: String,
    /// The arguments of a call that `why` offers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Value>,
}

impl NextStep {
    pub fn new(code: &'static str, why: impl Into<String>) -> NextStep {
        NextStep { code, why: why.into(), arguments: None }
    }

    pub fn confirm(code: &'static str) -> NextStep {
        NextStep::new(
            code,
            "Nothing has changed yet. Show this, and on a yes call again with confirm set to the token.",
        )
    }

    pub fn next_page(offset: usize) -> NextStep {
        NextStep::new("next-page", format!("There is more: call again with offset {offset}."))
    }

    pub fn call_intake_first() -> NextStep {
        NextStep::new("call-intake-first", "No bookmarks have been pulled in yet. Call intake.")
    }

    /// Adds a sentence, if there is one.
    pub fn and(mut self, sentence: Option<String>) -> NextStep {
        if let Some(sentence) = sentence {
            self.why = format!("{} {sentence}", self.why);
        }
        self
    }
}

/// Says why a page is empty when there are entries.
pub fn past_the_end(offset: usize, total: usize) -> Option<String> {
    (total > 0 && offset >= total)
        .then(|| format!("This page is empty: offset {offset} is past the last of {total}."))
}
