//! The apply page's real engine under Node. It gets each plan that the Rust imitation gets, and
//! must end with the same outcomes and the same tree, holding folder included.

use std::process::Command;

use serde_json::{Value, json};

use crate::world::browser::{Browser, OTHER, SEPARATOR, TOOLBAR, Tag};
use crate::world::page::{Outcomes, RECEIPTS_FOLDER, list};
use crate::world::{Client, project};

pub struct Engine(Client);

impl Engine {
    pub fn start() -> Engine {
        Engine(Client::spawn(Command::new("node").arg(project("tests/outside/lives_engine.mjs"))))
    }

    /// `after` and `outcomes` are what the imitation made of `before`.
    pub fn compare(
        &mut self,
        plan: &Value,
        unticked: &[bool],
        before: &Browser,
        after: &Browser,
        outcomes: &Outcomes,
    ) {
        let roots = |browser| [TOOLBAR, OTHER].map(|root| as_extensions_see(browser, root));
        let is_firefox = before.firefox.is_some();
        let click = json!({"plan": plan, "unticked": unticked, "roots": roots(before), "isFirefox": is_firefox});
        let reply = self.0.exchange(click.to_string());
        let imitated: Vec<_> = outcomes.iter().map(|(_, outcome)| *outcome).collect();
        assert_eq!(
            reply["outcomes"],
            json!(imitated),
            "the engine's outcomes: {}",
            reply["reasons"]
        );
        let old_ids: Vec<_> = before.all().into_iter().map(|it| before.extension_id(it)).collect();
        let shape = |roots: &[Value]| outline(roots, &old_ids);
        assert_eq!(shape(list(&reply["roots"])), shape(&roots(after)), "the engine's tree");
    }
}

fn as_extensions_see(browser: &Browser, tag: Tag) -> Value {
    let node = &browser.nodes[tag];
    let mut seen =
        json!({"id": browser.extension_id(tag), "title": node.title, "dateAdded": node.added});
    if node.is_folder() {
        seen["children"] = node.children.iter().map(|it| as_extensions_see(browser, *it)).collect();
    } else if node.url == SEPARATOR && browser.firefox.is_some() {
        (seen["type"], seen["title"]) = ("separator".into(), "".into());
    } else {
        seen["url"] = node.url.as_str().into();
    }
    seen
}

/// Leaves out what the two must make differently: the ids of new nodes, and the receipts.
fn outline(nodes: &[Value], old_ids: &[String]) -> String {
    let word = |node: &Value| {
        let text = |key: &str| node[key].as_str().unwrap_or_default();
        let id = if old_ids.iter().any(|id| id == text("id")) { text("id") } else { "new" };
        match node["children"].as_array() {
            Some(_) if text("title") == RECEIPTS_FOLDER => "receipts".into(),
            Some(children) => format!("{}#{id}[{}]", text("title"), outline(children, old_ids)),
            None => format!("{}#{id}<{}>", text("title"), text("url")),
        }
    };
    nodes.iter().map(word).collect::<Vec<_>>().join(" ")
}
