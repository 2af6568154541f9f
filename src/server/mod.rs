//! The stdio loop: one JSON-RPC message a line, in order. Only protocol goes to the output,
//! and no line, however bad, ends the loop.

mod line;
mod message;
mod methods;
mod revision;

use std::io::{self, BufRead, Write};

use serde_json::value::RawValue;

use crate::tools::Context;
use line::Line;
use message::{Fault, Incoming, Outgoing};
use methods::Session;

const MAX_BATCH: usize = 1000;

/// Serves until the input ends.
pub fn serve(
    context: &mut Context,
    mut input: impl BufRead,
    mut output: impl Write,
) -> io::Result<()> {
    let mut session = Session::new(context);
    while let Some(line) = line::next(&mut input)? {
        let answer = match line {
            Line::Blank => None,
            Line::Refused(fault) => Some(session.refuse(None, fault).encode()),
            Line::Text(text) => answer_line(&mut session, text.trim_ascii_end()),
        };
        if let Some(mut answer) = answer {
            answer.push('\n');
            output.write_all(answer.as_bytes())?;
            output.flush()?;
        }
    }
    Ok(())
}

fn answer_line(session: &mut Session, text: &str) -> Option<String> {
    let batch = match serde_json::from_str::<&RawValue>(text) {
        Ok(single) if !single.get().starts_with('[') => {
            return answer(session, single, false).map(|reply| reply.encode());
        }
        parsed => parsed.and_then(|list| serde_json::from_str::<Vec<&RawValue>>(list.get())),
    };
    let fault = match batch {
        Err(error) => Fault::parse(&error.to_string()),
        Ok(batch) if batch.is_empty() || batch.len() > MAX_BATCH => {
            Fault::invalid_request(&format!("a batch holds 1 to {MAX_BATCH} messages"))
        }
        Ok(batch) => {
            let replies = batch.into_iter().filter_map(|entry| answer(session, entry, true));
            let replies: Vec<_> = replies.map(|reply| reply.encode()).collect();
            return (!replies.is_empty()).then(|| format!("[{}]", replies.join(",")));
        }
    };
    Some(session.refuse(None, fault).encode())
}

fn answer<'a>(session: &mut Session, raw: &'a RawValue, in_batch: bool) -> Option<Outgoing<'a>> {
    match Incoming::read(raw) {
        Incoming::Unanswerable => None,
        Incoming::Invalid(id, fault) => Some(session.refuse(id, fault)),
        Incoming::Request(request) => Some(session.handle(request, in_batch)),
    }
}
