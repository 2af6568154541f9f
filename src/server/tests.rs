use serde_json::{Value, json};

use super::*;
use crate::config::{CommandLine, Config, Environment};
use crate::session::HousekeepingScope;

/// Stands in for a bug in `decide`, halfway through a change.
fn with_a_bug(session: &mut Session, tool: &str, arguments: &str) -> Result<Reply, ToolError> {
    if tool == "decide" {
        session.update(
            &session.context()?,
            HousekeepingScope::ExpiryAndDrip,
            |_, _| -> Result<(), _> { panic!("a bug") },
        )?;
    }
    crate::tools::call(session, tool, arguments)
}

#[test]
fn a_panic_costs_one_request_and_leaves_no_half_made_change() {
    let mut environment = Environment::default();
    environment.variables.insert("BOOKMARKS_LIFECYCLE_NOW".into(), "2026-12-28T09:00:00Z".into());
    let line = CommandLine { demo: true, ..CommandLine::default() };
    let mut session = Session::new(Config::new(&environment, &line));
    let request = |tool| {
        let message =
            json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool}});
        format!("{message}\n")
    };
    let input = ["intake", "decide", "overview"].map(request).concat();
    let mut output = Vec::new();
    serve(&mut session, with_a_bug, input.as_bytes(), &mut output).unwrap();

    let replies = serde_json::Deserializer::from_slice(&output).into_iter::<Value>();
    let replies: Vec<_> = replies.map(Result::unwrap).collect();
    assert_eq!(replies[1]["error"]["code"], -32603);
    // The call that panicked had dripped 15 links, in memory only.
    let overview = replies[2]["result"]["content"][0]["text"].as_str().unwrap();
    assert!(overview.contains("\"pending\":0,"), "{overview}");
}
