//! An export of several files, as a ZIP archive or a folder. Members are chosen by their content,
//! and read in memory. One that holds no bookmarks, such as a file of passwords, is never named.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::failure::{in_file, unreadable};
use super::formats::{self, MAX_UNPACKED_BYTES, ParseLog, ZIP_MAGIC, shortcut};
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

/// The files directly in a folder, and the shortcuts in its subfolders, by name. Also whether every
/// subfolder was looked into.
pub fn files_in(folder: &Path) -> (Vec<PathBuf>, bool) {
    let (mut files, mut folders) = (Vec::new(), VecDeque::from([folder.to_owned()]));
    let mut were_all_opened = true;
    for _ in 0..MAX_MEMBERS {
        let Some(current) = folders.pop_front() else { break };
        let listing = fs::read_dir(&current);
        were_all_opened &= listing.is_ok();
        for entry in listing.into_iter().flatten().flatten() {
            let (path, is_hidden) = (entry.path(), is_hidden(&entry.file_name().to_string_lossy()));
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) && !is_hidden {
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

/// People do name their shortcuts and folders for .NET.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.') && !name.starts_with(".NET") && !name.starts_with(".Net")
}

pub fn read_folder(folder: &Path, log: &mut ParseLog) -> Result<Tree, Failure> {
    fs::read_dir(folder).map_err(|error| unreadable(folder, &error))?;
    let (files, is_whole) = files_in(folder);
    // Only shortcuts are taken from subfolders.
    if !is_whole && files.iter().any(|file| shortcut::is_named_like_one(file)) {
        log.warn(UNLISTED.into());
        log.is_cut_short = true;
    }
    let sizes = files.iter().map(|file| fs::metadata(file).map_or(0, |metadata| metadata.len()));
    let mut bundle =
        Bundle::of(sizes.collect(), log).map_err(|failure| in_file(folder, failure))?;
    for file in &files {
        let names =
            file.strip_prefix(folder).unwrap_or(file).iter().map(|name| name.to_string_lossy());
        let name = names.collect::<Vec<_>>().join("/");
        bundle.add(&name, disk::open_regular(file)).map_err(|failure| in_file(folder, failure))?;
    }
    bundle.finish().map_err(|failure| in_file(folder, failure))
}

pub fn read_archive(path: &Path, log: &mut ParseLog) -> Result<Tree, Failure> {
    let file = disk::open_regular(path).map_err(|error| unreadable(path, &error))?;
    unzip(io::BufReader::new(file), log).map_err(|failure| in_file(path, failure))
}

pub fn unzip(input: impl Read + io::Seek, log: &mut ParseLog) -> Result<Tree, Failure> {
    let damaged =
        |_| Failure::new(Reason::Corrupt, "the archive is damaged or cut short; download it again");
    let mut archive = zip::ZipArchive::new(input).map_err(damaged)?;
    if ["[Content_Types].xml", "mimetype"].iter().any(|name| archive.index_for_name(name).is_some())
    {
        let cause =
            "it is a spreadsheet or another office file; save it as CSV, and name that file";
        return Err(Failure::new(Reason::Unrecognized, cause));
    }
    let mut members = Vec::new();
    for index in 0..archive.len().min(MAX_MEMBERS + 1) {
        let member = archive.by_index_raw(index).map_err(damaged)?;
        members.push((
            String::from_utf8_lossy(member.name_raw()).into_owned(),
            index,
            member.size(),
        ));
    }
    members.sort();
    let mut bundle = Bundle::of(members.iter().map(|member| member.2).collect(), log)?;
    for (name, index, _) in members {
        bundle.add(&name, archive.by_index(index).map_err(io::Error::other))?;
    }
    bundle.finish()
}

struct Bundle<'a> {
    log: &'a mut ParseLog,
    trees: Vec<Tree>,
    shortcuts: shortcut::Shortcuts,
    bytes_left: u64,
    /// On what was passed over, each with its way forward.
    remarks: BTreeSet<&'static str>,
    unreadable: usize,
    /// Only a shortcut is sure to be no file of passwords, and so may be named.
    unreadable_shortcut: Option<String>,
}

impl<'a> Bundle<'a> {
    fn of(sizes: Vec<u64>, log: &'a mut ParseLog) -> Result<Bundle<'a>, Failure> {
        if sizes.len() > MAX_MEMBERS
            || sizes.into_iter().fold(0, u64::saturating_add) > MAX_UNPACKED_BYTES
        {
            return Err(too_large());
        }
        Ok(Bundle {
            log,
            trees: Vec::new(),
            shortcuts: Default::default(),
            bytes_left: MAX_UNPACKED_BYTES,
            remarks: BTreeSet::new(),
            unreadable: 0,
            unreadable_shortcut: None,
        })
    }

    fn add(&mut self, path: &str, member: io::Result<impl Read>) -> Result<(), Failure> {
        if path.rsplit('/').next().is_none_or(|name| name.is_empty() || is_hidden(name)) {
            return Ok(());
        }
        // An archive may understate its sizes.
        let mut bytes = Vec::new();
        let read =
            member.and_then(|member| member.take(self.bytes_left + 1).read_to_end(&mut bytes));
        self.bytes_left = self.bytes_left.checked_sub(bytes.len() as u64).ok_or_else(too_large)?;
        if shortcut::is_named_like_one(path.as_ref()) {
            if let Some(shortcut) = shortcut::read(&bytes) {
                self.shortcuts.add(path, &shortcut);
                self.remarks.extend(path.contains(char::REPLACEMENT_CHARACTER).then_some(GARBLED));
            } else if !shortcut::is_launcher(&bytes) {
                self.unreadable += 1;
                self.unreadable_shortcut.get_or_insert_with(|| cut(path, NAME_LIMIT).into());
            }
            return Ok(());
        }
        self.remarks.extend(bytes.starts_with(ZIP_MAGIC).then_some(NESTED));
        let is_list = [".md", ".org"].iter().any(|ending| path.ends_with(ending))
            && memchr::memmem::find(&bytes, b"://").is_some();
        let mut log = self.log.for_member();
        match read.map(|_| formats::parse_any(&bytes, &mut log)) {
            Ok(Ok(tree)) if tree.roots.is_empty() => {}
            Ok(Ok(tree)) => {
                self.log.absorb(log, path);
                self.trees.push(tree);
            }
            Ok(Err(failure)) if failure.reason == Reason::TooLarge => return Err(failure),
            Ok(Err(failure)) if failure.reason == Reason::Unrecognized => {
                self.remarks.extend(is_list.then_some(LISTS));
            }
            _ => self.unreadable += 1,
        }
        Ok(())
    }

    fn finish(self) -> Result<Tree, Failure> {
        let damaged = (self.unreadable > 0).then(|| {
            let example = self.unreadable_shortcut.map(|path| format!(", such as {path}"));
            let (count, example) = (self.unreadable, example.unwrap_or_default());
            format!("{count} of its files are damaged, encrypted or cannot be read{example}")
        });
        let mut remarks = self.remarks.into_iter().map(String::from).chain(damaged);
        let shortcuts =
            Some(self.shortcuts.into_tree(self.log)?).filter(|tree| !tree.roots.is_empty());
        let mut trees = self.trees.into_iter().chain(shortcuts);
        let Some(mut whole) = trees.next() else {
            let advice = remarks
                .next()
                .unwrap_or("name an export file, a browser profile or a home folder".into());
            return Err(Failure::new(
                Reason::Unrecognized,
                format!("it holds no file of bookmarks; {advice}"),
            ));
        };
        remarks.for_each(|remark| self.log.warn(remark));
        self.log.is_cut_short |= self.unreadable > 0;
        append(&mut whole.roots, trees.map(|tree| tree.roots));
        Ok(whole)
    }
}

/// The parts of one export repeat its top folders.
fn append(roots: &mut Vec<Node>, parts: impl Iterator<Item = Vec<Node>>) {
    let title = |node: &Node| node.as_folder().map(|folder| folder.title.clone());
    let (mut known, mut indexed) = (foldhash::HashMap::default(), 0);
    for part in parts {
        known.extend((indexed..roots.len()).filter_map(|at| Some((title(&roots[at])?, at))));
        indexed = roots.len();
        for node in part {
            match (title(&node).and_then(|title| known.get(&title)).map(|at| &mut roots[*at]), node)
            {
                (Some(Node::Folder(first)), Node::Folder(later)) => {
                    first.children.extend(later.children)
                }
                (_, node) => roots.push(node),
            }
        }
    }
}

fn too_large() -> Failure {
    let cause = "it holds more than 64 MiB or 10,000 files; name the bookmark file alone";
    Failure::new(Reason::TooLarge, cause)
}
