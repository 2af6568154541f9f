//! `--doctor`: what the server would find, and what is wrong, in plain text.
//!
//! People paste the report into bug reports, so it must hold no URL or title. That is why it leaves out
//! the warnings of a reading and the cause of a damaged file, both of which may quote the file.
//! It calls no tool, because even a tool that only reads may tidy the state folder.

use std::path::Path;

use crate::config::{CommandLine, Config, Environment, SettingError, without_invalid_settings};
use crate::files::sources::{self, Sources};
use crate::files::store::checks::ChecksFile;
use crate::files::store::{Store, StoreError};
use crate::model::secrets::mask_secrets;
use crate::model::source::KnownSource;
use crate::model::text::counted;
use crate::model::{Locations, Scan};
use crate::session::warnings::NONE_FOUND;

#[derive(Default)]
pub struct Checkup {
    lines: Vec<String>,
    problems: usize,
}

pub fn examine(environment: &Environment, config: &Config) -> Checkup {
    let mut report = Checkup::default();
    let (version, system) = (env!("CARGO_PKG_VERSION"), std::env::consts::OS);
    report.lines.push(format!("bookmarks-lifecycle {version} on {system}"));

    // An invalid variable is reported once, under the settings, and must not hide the browsers.
    let (usable, errors) = without_invalid_settings(environment);
    let locations = Config::new(&usable, &CommandLine::default()).locations;
    let known = config.state_folder.clone().map(|folder| Store::new(folder).known_sources());
    report.browsers(&locations.unwrap_or_default(), &known.unwrap_or_default());

    report.heading("Stored data");
    match &config.state_folder {
        Ok(folder) => report.state(folder),
        Err(SettingError::Invalid { name, .. }) => {
            report.lines.push(format!("  Not checked, because {name} is invalid."))
        }
        Err(error) => report.problem(error.to_string()),
    }
    if let Ok(Some(folder)) = &config.apply_folder {
        report.try_to_write(folder, "BOOKMARKS_LIFECYCLE_APPLY_DIR");
    }
    report.settings(&errors);
    report.registration();
    report
}

impl Checkup {
    pub fn has_problems(&self) -> bool {
        self.problems > 0
    }

    pub fn text(&self) -> String {
        let verdict = match self.problems {
            0 => "No problem was found.".into(),
            count => {
                format!("Found {}. docs/troubleshooting.md says more.", counted(count, "problem"))
            }
        };
        mask_secrets(&format!("{}\n\n{verdict}", self.lines.join("\n"))).into()
    }

    fn heading(&mut self, text: &str) {
        self.lines.push(format!("\n{text}"));
    }

    fn fine(&mut self, text: String) {
        self.lines.push(format!("  ok       {text}"));
    }

    /// The text must include the remedy.
    fn problem(&mut self, text: String) {
        self.problems += 1;
        self.lines.push(format!("  PROBLEM  {text}"));
    }

    fn browsers(&mut self, locations: &Locations, known: &[KnownSource]) {
        self.heading("Browsers");
        let found = sources::discover(locations, known).with_imports();
        if found.is_empty() {
            self.problem(NONE_FOUND.into());
        }
        for scan in Sources::default().scan(found) {
            let Scan { source, outcome } = &scan;
            let (id, path) = (&source.id, source.path.display());
            let count = counted(scan.bookmarks().len(), "bookmark");
            match outcome {
                Err(failure) => self.problem(failure.of(source)),
                Ok(reading) if reading.is_incomplete() => self.problem(format!(
                    "{id} could be read only in part ({count}, in {path}). For the cause and the \
                     remedy, run: bookmarks-lifecycle --call list_browsers"
                )),
                Ok(reading) if !reading.warnings.is_empty() => self.fine(format!(
                    "{id} has {count}, in {path}. --call list_browsers shows {} about it.",
                    counted(reading.warnings.len(), "warning")
                )),
                Ok(_) => self.fine(format!("{id} has {count}, in {path}")),
            }
        }
    }

    fn state(&mut self, folder: &Path) {
        let mut store = Store::new(folder.into());
        let place = folder.display();
        match store.read().map(|state| state.items().len()) {
            Ok(0) => self.fine(format!("No links are stored yet. They will be in {place}")),
            Ok(count) => self.fine(format!("{place} holds {}", counted(count, "link"))),
            Err(StoreError::Damaged { file, .. }) => self.problem(format!(
                "{} is damaged. To save what is left of it, run: bookmarks-lifecycle --repair",
                file.display()
            )),
            Err(error) => self.problem(error.to_string()),
        }
        if store.is_loaded() {
            self.try_to_write(folder, "BOOKMARKS_LIFECYCLE_STATE_DIR");
        }
        if store.is_loaded() && store.has_newer_backup() {
            self.problem(
                "state.json is older than its backup, as after a restore. The next call of a tool keeps \
                 the backup as state.newer.json, and you can then choose between the two."
                    .into(),
            );
        }
        for file in store.conflicting_files() {
            self.problem(format!(
                "{} is a second state, left by a sync service or a restore. Choose one of the two, \
                 name it state.json, and move the other out of the folder.",
                file.display()
            ));
        }
        if store.is_loaded() && ChecksFile::new(folder.into()).read().is_err() {
            self.problem(
                "checks.json cannot be read. It holds only the results of link checks, so move it out \
                 of the folder."
                    .into(),
            );
        }
    }

    /// Only trying shows whether we may write. The trial file has no name, and is gone at once.
    fn try_to_write(&mut self, folder: &Path, variable: &str) {
        if let Some(nearest) = folder.ancestors().find(|it| it.exists())
            && let Err(error) = tempfile::tempfile_in(nearest)
        {
            self.problem(format!(
                "Nothing can be saved in {} ({}). Make it a writable folder, or set {variable} to one.",
                nearest.display(),
                error.kind()
            ));
        }
    }

    fn settings(&mut self, errors: &[SettingError]) {
        self.heading("Settings of this terminal (your client may have others)");
        if errors.is_empty() {
            self.fine("None is invalid.".into());
        }
        errors.iter().for_each(|error| self.problem(error.to_string()));
    }

    fn registration(&mut self) {
        self.heading("To register this program with Claude Code:");
        let program = sources::own_path();
        let quoted = super::quoted(&program);
        self.lines.push(format!("  claude mcp add -s user bookmarks -- {quoted}"));
        self.lines.push("In the settings of most other clients (see docs/clients.md):".into());
        let settings = serde_json::json!({"mcpServers": {"bookmarks": {"command": program}}});
        self.lines.push(format!("  {settings}"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A real process always finds some home folder, so this case cannot be tried on the binary.
    #[test]
    fn it_works_without_a_home_folder() {
        let environment = Environment::default();
        let report = examine(&environment, &Config::new(&environment, &CommandLine::default()));
        assert!(report.has_problems() && report.text().contains("There is no home folder. Set"));
    }
}
