//! One server process, spoken to over its pipes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Client {
    pub process: Child,
    pub input: ChildStdin,
    output: BufReader<ChildStdout>,
    pub calls: usize,
    pub bytes_received: usize,
}

pub fn request(tool: &str, arguments: Value) -> String {
    json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}).to_string()
}

impl Client {
    pub fn spawn(command: &mut Command) -> Client {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) =
            (process.stdin.take().unwrap(), BufReader::new(process.stdout.take().unwrap()));
        Client { process, input, output, calls: 0, bytes_received: 0 }
    }

    pub fn send(&mut self, line: impl AsRef<[u8]>) {
        self.input.write_all(line.as_ref()).and_then(|()| self.input.write_all(b"\n")).unwrap();
        self.calls += 1;
    }

    /// The next line; empty once the process has ended.
    pub fn receive(&mut self) -> String {
        let mut line = String::new();
        self.bytes_received += self.output.read_line(&mut line).unwrap();
        line
    }

    #[track_caller]
    pub fn exchange(&mut self, line: impl AsRef<[u8]>) -> Value {
        self.send(line);
        serde_json::from_str(&self.receive()).expect("the server replies with JSON")
    }

    pub fn method(&mut self, method: &str) -> Value {
        self.exchange(json!({"jsonrpc": "2.0", "id": 1, "method": method}).to_string())["result"]
            .take()
    }

    /// The text of a call that must succeed.
    #[track_caller]
    pub fn text(&mut self, tool: &str, arguments: Value) -> String {
        let reply = self.exchange(request(tool, arguments));
        assert!(reply["error"].is_null() && reply["result"]["isError"].is_null(), "{reply}");
        reply["result"]["content"][0]["text"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        serde_json::from_str(&self.text(tool, arguments)).unwrap()
    }

    /// Checks that a call fails, with a message that holds `cause`.
    #[track_caller]
    pub fn refuses(&mut self, tool: &str, arguments: Value, cause: &str) {
        let reply = self.exchange(request(tool, arguments));
        let failure = reply["result"]["content"][0]["text"]
            .as_str()
            .filter(|_| reply["result"]["isError"] == true);
        let message = reply["error"]["message"].as_str().or(failure);
        assert!(message.is_some_and(|message| message.contains(cause)), "{reply}");
    }

    /// Previews a call, and applies it.
    #[track_caller]
    pub fn confirmed(&mut self, tool: &str, mut arguments: Value) -> Value {
        arguments["confirm"] = self.call(tool, arguments.clone())["token"].take();
        self.call(tool, arguments)
    }

    #[track_caller]
    pub fn sweep(&mut self, conditions: Value, action: &str) -> Value {
        self.confirmed("sweep", json!({"where": conditions, "action": action}))
    }

    #[track_caller]
    pub fn organize(&mut self, arguments: Value) -> Value {
        self.confirmed("organize", arguments)
    }

    #[track_caller]
    pub fn preview_drop(&mut self, conditions: Value) -> Value {
        self.call("sweep", json!({"where": conditions, "action": "drop"}))
    }

    #[track_caller]
    pub fn export(&mut self, source: &str) -> Value {
        self.call("export_clean", json!({"source": source}))
    }

    /// The most memory that the process has held. Only Linux tells.
    pub fn peak_mib(&self) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        let kib =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
        Some(kib?.parse::<f64>().ok()? / 1024.0)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
