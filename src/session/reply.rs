//! A tool's reply: masking its secrets, fitting it into the size limit, and saying what to do next.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;

use crate::model::secrets::mask_secrets;
use crate::model::text::counted;

/// The most characters that a listing shows of a title, URL, folder or note.
pub const TEXT_LIMIT: usize = 500;

/// No entry of a page is smaller than this, which limits how many entries are worth trying.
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

    /// Skips the masking. Use it only for text that the caller handed in, which reveals nothing
    /// new.
    pub fn unmasked(text: String) -> Reply {
        Reply { text, notice: None, is_structured: false, beside: None }
    }

    pub fn structured(payload: &impl Serialize) -> Reply {
        Reply { is_structured: true, ..Reply::json(payload) }
    }

    /// Puts `warnings` at the front of the reply's own `warnings`. If the reply is not a JSON
    /// object, they go into the notice.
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

    /// Calls `build` with the largest count from `least` to `most` whose reply fits in `cap` bytes,
    /// or with `least` if none does. It tries `most` first, which usually fits, and then bisects.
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

    /// Builds a page of up to `limit` of `total` entries, starting at `offset`, with as many as fit
    /// in `cap` bytes. If even one entry is too large, it is sent abridged, so that paging moves
    /// on.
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
            offset,
            total,
        };
        let reply = Reply::fitted(cap, most.min(1), most, |count| build(page(count, false)));
        if reply.text.len() <= cap { reply } else { build(page(most.min(1), true)) }
    }
}

/// The part of a list that one reply shows.
pub struct Page {
    pub entries: std::ops::Range<usize>,
    pub next_offset: Option<usize>,
    /// The page's only entry was too large, and should be shown in a shorter form.
    pub is_abridged: bool,
    /// The length of the whole list.
    pub total: usize,
    offset: usize,
}

impl Page {
    /// This page's part of the whole list.
    pub fn of<'a, T>(&self, all: &'a [T]) -> &'a [T] {
        &all[self.entries.clone()]
    }

    /// Advice on paging. `None` on the last page and for an empty list, where each tool has its own.
    pub fn next_step(&self) -> Option<NextStep> {
        let Some(next) = self.next_offset else {
            return Some(NextStep::new("past-the-end", past_the_end(self.offset, self.total)?));
        };
        Some(NextStep::new("next-page", format!("There is more: call again with offset {next}.")))
    }
}

/// The first `count` entries, or all of them if there are fewer.
pub fn at_most<T>(count: usize, entries: &[T]) -> &[T] {
    &entries[..count.min(entries.len())]
}

/// Tells the assistant what to call next, or why a result is empty. It must not give an opinion on
/// any link.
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

    pub fn call_intake_first() -> NextStep {
        NextStep::new("call-intake-first", "No bookmarks have been pulled in yet. Call intake.")
    }

    /// Adds a sentence to `why`, if there is one.
    pub fn and(mut self, sentence: Option<String>) -> NextStep {
        if let Some(sentence) = sentence {
            self.why = format!("{} {sentence}", self.why);
        }
        self
    }

    /// Adds `sentence` if it applies.
    pub fn and_if(self, applies: bool, sentence: &str) -> NextStep {
        if applies { self.and(Some(sentence.into())) } else { self }
    }

    /// Adds `sentence` unless `count` is zero, with the counted noun in place of its `{}`. So
    /// `and_count(2, "link", "{} timed out.")` adds "2 links timed out."
    pub fn and_count(self, count: usize, noun: &str, sentence: &str) -> NextStep {
        self.and_if(count > 0, &sentence.replace("{}", &counted(count, noun)))
    }
}

/// Explains an empty page of a list that does have entries.
pub fn past_the_end(offset: usize, total: usize) -> Option<String> {
    if total == 0 || offset < total {
        return None;
    }
    Some(format!("This page is empty: offset {offset} is past the last of {total}."))
}
