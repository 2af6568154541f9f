//! Reads an export that consists of several files, as a ZIP archive or a folder.
//!
//! Its members are chosen by their content, and nothing is unpacked to disk. A member that holds
//! no bookmarks is never named in a message, since it may be a file of passwords.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::failure::{refused, too_large, unreadable};
use super::formats::{self, MAX_UNPACKED_BYTES, ParseLog, Rows, ZIP_MAGIC, shortcut};
use crate::files::disk;
use crate::model::text::cut;
use crate::model::{Failure, Node, Reason, Tree};

const MAX_MEMBERS: usize = 10_000;
const NAME_LIMIT: usize = 200;

const NESTED: &str = "an archive inside it was not opened; unpack that and name it";
const LISTS: &str =
    "its Markdown and org files were not read, since a README is no list; name each list by itself";
const GARBLED: &str =
    "some of its names are not UTF-8, so those titles are garbled; unpack it and name the folder";
const UNLISTED: &str = "some subfolders were not read, since they cannot be opened or there are over \
    10,000; name such a folder by itself";

/// The files directly in a folder and the shortcuts in its subfolders, sorted by path. Also returns
/// whether every subfolder could be listed.
pub fn files_in(folder: &Path) -> (Vec<PathBuf>, bool) {
    let (mut files, mut folders) = (Vec::new(), VecDeque::from([folder.to_owned()]));
    let mut were_all_opened = true;
    for _ in 0..MAX_MEMBERS {
        let Some(current) = folders.pop_front() else { break };
        let listing = fs::read_dir(&current);
        were_all_opened &= listing.is_ok();
        for entry in listing.into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir())
                && !is_hidden(&disk::name_of(&path))
            {
                folders.push_back(path);
            } else if files.len() <= MAX_MEMBERS
                && (current == folder || shortcut::is_named_like_one(&path))
                && path.is_file()
            {
                files.push(path);
            }
        }
    }
    files.sort();
    (files, were_all_opened && folders.is_empty())
}

/// A leading dot hides a file, except that people do name shortcuts and folders after .NET.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.') && !name.starts_with(".NET") && !name.starts_with(".Net")
}

pub fn read_folder(folder: &Path, log: &mut ParseLog) -> Result<Tree, Failure> {
    fs::read_dir(folder).map_err(unreadable)?;
    let (files, is_whole) = files_in(folder);
    // Only shortcuts are taken from subfolders, so only a folder of shortcuts can have lost any.
    if !is_whole && files.iter().any(|file| shortcut::is_named_like_one(file)) {
        log.warn(UNLISTED);
        log.is_cut_short = true;
    }
    let sizes = files.iter().map(|file| fs::metadata(file).map_or(0, |metadata| metadata.len()));
    check_limits(sizes.collect())?;
    let mut bundle = Bundle::default();
    for file in &files {
        let below = file.strip_prefix(folder).unwrap_or(file);
        let name = below.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        bundle.add(&name, disk::open_regular(file), log)?;
    }
    bundle.finish(log)
}

pub fn read_archive(path: &Path, log: &mut ParseLog) -> Result<Tree, Failure> {
    unzip(disk::open_regular(path).map_err(unreadable)?, log)
}

pub fn unzip(input: impl Read + io::Seek, log: &mut ParseLog) -> Result<Tree, Failure> {
    let damaged =
        |_| Failure::new(Reason::Corrupt, "the archive is damaged or cut short; download it again");
    let mut archive = zip::ZipArchive::new(io::BufReader::new(input)).map_err(damaged)?;
    let has_member = |name| archive.index_for_name(name).is_some();
    if has_member("[Content_Types].xml") || has_member("mimetype") {
        let cause =
            "it is a spreadsheet or another office file; save it as CSV, and name that file";
        return Err(refused(cause));
    }
    let (mut members, mut sizes) = (Vec::new(), Vec::new());
    for index in 0..archive.len().min(MAX_MEMBERS + 1) {
        let member = archive.by_index_raw(index).map_err(damaged)?;
        members.push((String::from_utf8_lossy(member.name_raw()).into_owned(), index));
        sizes.push(member.size());
    }
    check_limits(sizes)?;
    members.sort();
    let mut bundle = Bundle::default();
    for (name, index) in members {
        bundle.add(&name, archive.by_index(index).map_err(io::Error::other), log)?;
    }
    bundle.finish(log)
}

/// Refuses a bundle that has too many members or too many bytes, given each member's size.
fn check_limits(sizes: Vec<u64>) -> Result<(), Failure> {
    let bytes = sizes.iter().copied().fold(0, u64::saturating_add);
    if sizes.len() > MAX_MEMBERS || bytes > MAX_UNPACKED_BYTES {
        let cause = "it holds more than 64 MiB or 10,000 files; name the bookmark file alone";
        return Err(too_large(cause));
    }
    Ok(())
}

/// What the members that have been read so far hold.
#[derive(Default)]
struct Bundle {
    trees: Vec<Tree>,
    shortcuts: Rows,
    bytes_read: u64,
    /// Warnings about members that were passed over. Each says what the person can do.
    remarks: BTreeSet<&'static str>,
    unreadable: usize,
    /// The first shortcut that could not be read. A shortcut cannot be a file of passwords, so it
    /// is safe to name.
    unreadable_shortcut: Option<String>,
}

impl Bundle {
    fn add(
        &mut self,
        path: &str,
        member: io::Result<impl Read>,
        log: &mut ParseLog,
    ) -> Result<(), Failure> {
        if path.rsplit('/').next().is_none_or(|name| name.is_empty() || is_hidden(name)) {
            return Ok(());
        }
        // An archive may understate its sizes, so the limit is checked again on what is read.
        let (mut bytes, allowed) = (Vec::new(), MAX_UNPACKED_BYTES - self.bytes_read);
        let read = member.and_then(|member| member.take(allowed + 1).read_to_end(&mut bytes));
        self.bytes_read += bytes.len() as u64;
        check_limits(vec![self.bytes_read])?;
        if shortcut::is_named_like_one(path.as_ref()) {
            if let Some(shortcut) = shortcut::read(&bytes) {
                shortcut.add_to(&mut self.shortcuts, path);
                if path.contains(char::REPLACEMENT_CHARACTER) {
                    self.remarks.insert(GARBLED);
                }
            } else if !shortcut::is_launcher(&bytes) {
                self.unreadable += 1;
                self.unreadable_shortcut.get_or_insert_with(|| cut(path, NAME_LIMIT).into());
            }
            return Ok(());
        }
        let is_list = [".md", ".org"].iter().any(|ending| path.ends_with(ending))
            && memchr::memmem::find(&bytes, b"://").is_some();
        if bytes.starts_with(ZIP_MAGIC) {
            self.remarks.insert(NESTED);
        }
        let mut member_log = log.for_member();
        match read.map(|_| formats::parse_any(&bytes, &mut member_log)) {
            Ok(Ok(tree)) if tree.roots.is_empty() => {}
            Ok(Ok(tree)) => {
                log.absorb(member_log, path);
                self.trees.push(tree);
            }
            Ok(Err(failure)) if failure.reason == Reason::TooLarge => return Err(failure),
            Ok(Err(failure)) if failure.reason == Reason::Unrecognized => {
                if is_list {
                    self.remarks.insert(LISTS);
                }
            }
            _ => self.unreadable += 1,
        }
        Ok(())
    }

    fn finish(mut self, log: &mut ParseLog) -> Result<Tree, Failure> {
        let mut remarks: Vec<_> = self.remarks.into_iter().map(String::from).collect();
        if self.unreadable > 0 {
            let example = self.unreadable_shortcut.map(|path| format!(", such as {path}"));
            let (count, example) = (self.unreadable, example.unwrap_or_default());
            remarks.push(format!(
                "{count} of its files are damaged, encrypted or cannot be read{example}"
            ));
            log.is_cut_short = true;
        }
        if !self.shortcuts.is_empty() {
            self.trees.push(self.shortcuts.into_tree(log)?);
        }
        let Some(family) = self.trees.first().map(|tree| tree.family) else {
            let usual = "name an export file, a browser profile or a home folder";
            let advice = remarks.first().map_or(usual, String::as_str);
            return Err(refused(format!("it holds no file of bookmarks; {advice}")));
        };
        remarks.into_iter().for_each(|remark| log.warn(remark));
        Ok(Tree { roots: joined_roots(self.trees), family })
    }
}

/// Joins the parts of one export, each of which repeats the top folders. `Unread[a]` and
/// `Unread[b]` give `Unread[a b]`. Folders of the same name within one part stay apart.
fn joined_roots(parts: Vec<Tree>) -> Vec<Node> {
    let title = |node: &Node| node.as_folder().map(|folder| folder.title.clone());
    let (mut roots, mut index_by_title) = (Vec::new(), foldhash::HashMap::default());
    for part in parts {
        let first_new = roots.len();
        for node in part.roots {
            let earlier = title(&node).and_then(|title| index_by_title.get(&title).copied());
            match (earlier.map(|index: usize| &mut roots[index]), node) {
                (Some(Node::Folder(old)), Node::Folder(new)) => old.children.extend(new.children),
                (_, node) => roots.push(node),
            }
        }
        let added = first_new..roots.len();
        index_by_title.extend(added.filter_map(|index| Some((title(&roots[index])?, index))));
    }
    roots
}
