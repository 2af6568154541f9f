//! Everything that `--demo` changes about a call. The tools themselves must not know about the
//! demo.

use serde_json::Value;

use super::Session;
use super::error::ToolError;
use super::reply::Reply;
use crate::files::demo::Demo;

const FOLLOWED: &str = "The steps had not been followed. This is the demo, so the sample browser \
    has now imported the clean file: call verify_clean again.";

impl Session {
    pub(super) fn start_demo(&mut self) -> Result<(), ToolError> {
        if self.config.demo && self.demo.is_none() {
            let now = self.config.now()?.at;
            self.demo = Some(Demo::start(&mut self.config, now)?);
            self.forget_caches();
        }
        Ok(())
    }

    /// Stands in for the person. When `verify_clean` finds that an export has not been applied, the
    /// sample browser imports the clean file, so that the next check succeeds.
    pub fn play_demo_user(&mut self, tool: &str, reply: Reply) -> Result<Reply, ToolError> {
        let Some(demo) = &mut self.demo else { return Ok(reply) };
        let mut payload: Value = serde_json::from_str(&reply.text).unwrap_or_default();
        if tool == "export_clean" && payload["preview"] != true {
            demo.awaiting_import = payload["path"].as_str().map(Into::into);
        } else if tool == "verify_clean" && payload["clean"] == false && demo.follow_steps()? {
            payload["nextStep"]["why"] = FOLLOWED.into();
            return Ok(Reply::json(&payload));
        }
        Ok(reply)
    }
}
