//! The stdio loop, which reads one JSON-RPC message from each line and answers them in order.
//! Nothing but protocol messages may go to the output, and no bad line may end the loop.

mod line;
mod message;
mod methods;
pub mod prompts;
mod revision;

#[cfg(test)]
mod tests;

use std::io::{self, BufRead, Write};

use line::Line;
use message::{Incoming, Outgoing, RpcError};
use methods::Connection;
use serde_json::value::RawValue;

use crate::session::Session;
use crate::session::error::ToolError;
use crate::session::reply::Reply;

const MAX_BATCH: usize = 1000;

/// Runs a tool, given its name and the JSON text of its arguments.
type CallTool = fn(&mut Session, &str, &str) -> Result<Reply, ToolError>;

/// Serves until the input ends.
pub fn serve(
    session: &mut Session,
    call_tool: CallTool,
    mut input: impl BufRead,
    mut output: impl Write,
) -> io::Result<()> {
    let mut connection = Connection::new(session, call_tool);
    while let Some(line) = line::next(&mut input)? {
        let answer = match line {
            Line::Blank => None,
            Line::Refused(error) => Some(connection.refuse(None, error).encode()),
            Line::Text(text) => answer_line(&mut connection, text.trim_ascii_end()),
        };
        if let Some(mut answer) = answer {
            answer.push('\n');
            output.write_all(answer.as_bytes())?;
            output.flush()?;
        }
    }
    Ok(())
}

/// Answers a line that holds one message or a batch. Returns `None` if nothing in it needs an
/// answer.
fn answer_line(connection: &mut Connection, text: &str) -> Option<String> {
    let batch = match serde_json::from_str::<&RawValue>(text) {
        Ok(single) if !single.get().starts_with('[') => {
            return answer(connection, single, false).map(|reply| reply.encode());
        }
        parsed => parsed.and_then(|list| serde_json::from_str::<Vec<&RawValue>>(list.get())),
    };
    let error = match batch {
        Err(error) => RpcError::parse(&error.to_string()),
        Ok(batch) if batch.is_empty() || batch.len() > MAX_BATCH => {
            RpcError::invalid_request(&format!("a batch holds 1 to {MAX_BATCH} messages"))
        }
        Ok(batch) => {
            let replies = batch.into_iter().filter_map(|entry| answer(connection, entry, true));
            let replies: Vec<_> = replies.map(|reply| reply.encode()).collect();
            if replies.is_empty() {
                return None;
            }
            return Some(format!("[{}]", replies.join(",")));
        }
    };
    Some(connection.refuse(None, error).encode())
}

fn answer<'a>(
    connection: &mut Connection,
    raw: &'a RawValue,
    in_batch: bool,
) -> Option<Outgoing<'a>> {
    match Incoming::read(raw) {
        Incoming::Unanswerable => None,
        Incoming::Invalid(id, error) => Some(connection.refuse(id, error)),
        Incoming::Request(request) => Some(connection.handle(request, in_batch)),
    }
}
