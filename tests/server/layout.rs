//! The source keeps the layout that docs/architecture.md describes.

use std::collections::BTreeMap;
use std::path::Path;

use crate::world::{project, snapshot};

/// A folder may import only from those after it.
const FOLDERS: &str = "program server tools session files config render actions collection model";
const PARTS_OF_COLLECTION: &str = "catalog search tree lifecycle";

/// Each Rust file below this folder of `src`, with its path from there and its text.
fn sources(folder: &str) -> Vec<(String, String)> {
    let root = project("src").join(folder);
    let mut files = Vec::new();
    for (path, bytes) in snapshot(&root) {
        let relative =
            path.strip_prefix(&root).unwrap_or(&path).to_string_lossy().replace('\\', "/");
        if Path::new(&relative).extension().is_some_and(|ending| ending == "rs") {
            files.push((relative, String::from_utf8(bytes).unwrap()));
        }
    }
    files
}

/// The folders before the file's own that it names. `prefix` is the path of the module that holds them all.
fn upward_imports<'a>(order: &'a str, prefix: &str, path: &str, text: &str) -> Vec<&'a str> {
    let own = path.split('/').next().unwrap();
    let depth = path.trim_end_matches("/mod.rs").split('/').count();
    let starts = [prefix.to_owned(), "super::".repeat(depth)];
    let is_named = |folder: &&str| {
        let mut paths = starts.iter().map(|start| format!("{start}{folder}"));
        paths.any(|it| text.contains(&format!("{it}::")) || text.contains(&format!("{it};")))
    };
    order.split(' ').take_while(|folder| *folder != own).filter(is_named).collect()
}

#[test]
fn no_import_points_upward() {
    for (folder, prefix, order) in
        [("", "crate::", FOLDERS), ("collection", "crate::collection::", PARTS_OF_COLLECTION)]
    {
        let files = sources(folder);
        assert!(files.len() > 50);
        for (path, text) in files.iter().filter(|(path, _)| path.contains('/')) {
            assert!(
                order.split(' ').any(|it| path.starts_with(it)),
                "{path} is in no known folder"
            );
            assert!(
                !text.contains(&format!("{prefix}{{")),
                "{path}: give each folder its own `use`"
            );
            assert_eq!(upward_imports(order, prefix, path, text), [""; 0], "in {path}");
        }
    }
}

#[test]
fn an_upward_import_would_be_noticed() {
    let found = |path, text| upward_imports(FOLDERS, "crate::", path, text);
    assert_eq!(found("model/text.rs", "use crate::session::Session;"), ["session"]);
    assert_eq!(found("model/text.rs", "use super::super::files;"), ["files"]);
    assert_eq!(found("tools/mod.rs", "use crate::session::Session;"), [""; 0]);
}

#[test]
fn each_public_type_has_a_name_of_its_own() {
    let mut homes = BTreeMap::new();
    for (path, text) in sources("") {
        let is_in_macro = |above: &str| above.ends_with("_enum! {") || above.ends_with("_type! {");
        let lines: Vec<_> = text.lines().filter(|line| !line.trim().starts_with("///")).collect();
        for pair in lines.windows(2) {
            let starts = ["pub struct ", "pub enum ", "pub type ", "pub trait "];
            let declaration = match starts.iter().find_map(|start| pair[1].strip_prefix(start)) {
                Some(rest) => rest,
                None if is_in_macro(pair[0]) => pair[1].trim(),
                None => continue,
            };
            let name = declaration.split(|c: char| !c.is_alphanumeric()).next().unwrap().to_owned();
            assert_eq!(homes.insert(name.clone(), path.clone()), None, "{name} is also in {path}");
        }
    }
    assert!(homes.len() > 200);
}
