//! Standing rules, from the call that makes one to the click that applies its work.

use serde_json::{Value, json};

use super::tree::Story;
use crate::world::browser::{Browser, url};
use crate::world::{EDGE, NOW_MS, column};

fn rule(word: &str, folder: &str) -> Value {
    json!({"where": {"query": word}, "changes": [{"toFolder": folder}], "remember": true})
}

impl Story {
    /// An hour after the first intake, so that the link is fresh.
    fn save_fresh(&mut self, folder: &str, name: &str) {
        self.move_clock_to("2026-12-28T11:00:00Z");
        self.chrome.clock = Some(NOW_MS + 3_600_000);
        self.chrome.add(folder, &url(name));
        self.chrome.rename(&url(name), name);
    }

    fn rules(&mut self) -> Value {
        self.client.call("overview", json!({}))["rules"].take()
    }
}

#[test]
fn a_rule_acts_now_and_on_each_fresh_link_and_undo_takes_it_all_back() {
    let mut story = Story::with("Code[c] / git1 other");
    let preview = story.client.call("organize", rule("git", "Code"));
    assert_eq!(
        preview["rule"],
        r#"Make rule r1. New links with query "git": file in Bookmarks bar/Code"#
    );
    let made = story.client.organize(rule("git", "Code"));
    assert_eq!((&made["count"], &made["ruleId"]), (&json!(1), &json!("r1")));

    story.save_fresh("", "git2");
    let today = story.client.call("today", json!({}));
    let run = &today["filedByRule"][0];
    assert_eq!((&run["ruleId"], &run["count"]), (&json!("r1"), &json!(1)));
    assert!(run["sample"][0].as_str().unwrap().ends_with("in Bookmarks bar/Code"), "{run}");
    assert_eq!(
        (&today["items"][0]["title"], &today["items"][0]["fresh"]),
        (&json!("git2"), &json!(true))
    );
    assert!(story.client.call("today", json!({}))["filedByRule"].is_null());
    assert_eq!(story.batch(&run["batchId"])["status"], "waiting");
    assert_eq!(story.apply(), "Code[c git1 git2] / other");
    assert_eq!(story.rules()[0]["linksFiled"], 1);

    story.undo(&run["batchId"]);
    assert_eq!(story.rules()[0]["linksFiled"], 0);
    assert_eq!(story.undo(&made["batchId"])["count"], 2);
    assert_eq!((story.apply(), story.rules()), ("Code[c] / git1 other git2".into(), Value::Null));
}

#[test]
fn a_rule_that_matches_nothing_yet_has_a_token_and_runs_at_an_intake_too() {
    let mut story = Story::with("a");
    let preview = story.client.call("organize", rule("git", "Code"));
    assert_eq!(
        (&preview["count"], &preview["nextStep"]["code"]),
        (&json!(0), &json!("confirm-organize"))
    );
    let mut other_rule = rule("hub", "Code");
    other_rule["confirm"] = preview["token"].clone();
    story.client.refuses("organize", other_rule, "stale");
    let made = story.client.organize(rule("git", "Code"));
    assert_eq!(story.batch(&made["batchId"])["summary"], r#"made the rule "r1""#);
    story.save_fresh("", "git1");
    assert_eq!(story.intake()["filedByRule"][0]["count"], 1);
    assert_eq!(story.apply(), "a Code[git1]");

    story.chrome.rename("Code", "Dev");
    story.save_fresh("", "git2");
    story.intake();
    assert_eq!(story.apply(), "a Dev[git1 git2]");
    assert!(story.rules()[0]["what"].to_string().contains("Other bookmarks/Dev"));
    story.chrome.delete("Dev");
    story.save_fresh("", "git3");
    let today = story.client.call("today", json!({}));
    assert!(today["warnings"][0].to_string().contains("Rule r1 does nothing"), "{today}");
    assert_eq!(story.apply(), "a git3");
}

#[test]
fn a_rule_never_acts_on_a_new_profile_or_on_an_import() {
    let mut story = Story::with("a");
    story.client.organize(json!({"where": {"query": "git"}, "keep": true, "remember": true}));
    story.save_fresh("Imported", "git1");
    let mut edge = Browser::of(&story.world, EDGE, "e");
    edge.clock = story.chrome.clock;
    edge.add("", &url("git2"));
    assert!(story.intake()["filedByRule"].is_null());
    assert!(story.client.call("today", json!({}))["filedByRule"].is_null());
    story.save_fresh("", "git3");
    story.intake();
    assert_eq!(column(&story.listed("kept"), "title"), ["git3"]);
}

#[test]
fn forgetting_a_rule_is_a_batch_too_and_one_call_can_replace_a_rule() {
    let mut story = Story::with("a");
    story.client.organize(rule("git", "Code"));
    let hidden = story.client.call("organize", rule("git", "Dev"));
    assert!(
        hidden["nextStep"]["why"].to_string().contains("never act while rule r1 stands"),
        "{hidden}"
    );
    let mut replacing = rule("git", "Dev");
    replacing["forgetRule"] = json!("r1");
    let replaced = story.client.organize(replacing);
    assert_eq!(column(&story.rules(), "ruleId"), ["r2"]);
    story.undo(&replaced["batchId"]);
    assert_eq!(column(&story.rules(), "ruleId"), ["r1"]);
    story.client.organize(json!({"forgetRule": "r1"}));
    assert_eq!(story.rules(), Value::Null);
    story.client.refuses("organize", json!({"forgetRule": "r1"}), "no rule with that ruleId");
}

#[test]
fn a_rule_that_could_do_harm_is_refused_with_the_reason() {
    let mut story = Story::with("A[Docs[a]] B[Docs[b]] Safe[s]");
    story.client.organize(json!({"changes": [{"fromFolder": "Safe", "protect": true}]}));
    let (site, file) = (json!({"site": "a.example"}), json!([{"toFolder": "New"}]));
    let cases = [
        (json!({"where": {}, "changes": file}), "needs a where"),
        (
            json!({"where": {"addedBefore": "2020"}, "changes": file}),
            "cannot have where.addedBefore",
        ),
        (json!({"where": site, "changes": [{"remove": true}]}), "never drops"),
        (json!({"where": site, "tidy": ["copies"]}), "never drops"),
        (
            json!({"where": site, "changes": [{"toFolder": "New", "title": "x"}]}),
            "only file, tag and keep",
        ),
        (json!({"where": site, "changes": [file[0], file[0]]}), "one folder"),
        (json!({"where": site}), "would do nothing"),
        (
            json!({"where": {"site": "none.example"}, "changes": [{"toFolder": "Docs"}]}),
            "several times",
        ),
        (json!({"where": site, "changes": [{"toFolder": "Safe"}]}), "protected folder"),
    ];
    for (mut arguments, cause) in cases {
        arguments["remember"] = json!(true);
        story.client.refuses("organize", arguments, cause);
    }
    let mut by_ai = rule("git", "New");
    by_ai["actorClaim"] = json!("ai");
    assert_eq!(story.client.organize(by_ai)["ok"], false);
    assert_eq!(story.rules(), Value::Null);
}

#[test]
fn the_hundredth_rule_is_the_last_and_overview_lists_them_all() {
    let mut story = Story::with("a");
    for number in 0..100 {
        story.client.organize(rule(&format!("word{number}"), "Code"));
    }
    story.client.refuses("organize", rule("more", "Code"), "100 rules already");
    assert_eq!(story.rules().as_array().unwrap().len(), 100);
}

#[test]
fn a_folder_that_a_rule_watches_is_neither_removed_nor_said_to_be() {
    let mut story = Story::with("Inbox[a] / Read[r]");
    let arguments =
        json!({"where": {"folder": "Inbox"}, "changes": [{"toFolder": "Read"}], "remember": true});
    assert_eq!(story.client.call("organize", arguments.clone())["emptiedFolders"], Value::Null);
    story.client.organize(arguments);
    assert_eq!(story.apply(), "Inbox[] / Read[r a]");
    story.save_fresh("Bookmarks bar/Inbox", "b");
    story.intake();
    assert_eq!(story.client.call("organize", json!({"tidy": ["empty-folders"]}))["count"], 0);
    assert_eq!(story.apply(), "Inbox[] / Read[r a b]");
}

#[test]
fn a_link_without_a_date_is_no_new_save_in_a_browser_that_gives_dates() {
    let mut story = Story::with("a");
    story.client.organize(rule("git", "Code"));
    story.save_fresh("", "git1");
    story.chrome.edit("git1", |link| link.added = None);
    assert!(story.client.call("today", json!({}))["filedByRule"].is_null());
}
