//! The process's arguments, variables and home folder, gathered into a value that a test can make.

use foldhash::HashMap;

use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Default)]
pub struct Environment {
    /// The arguments after the program's name.
    pub(crate) arguments: Vec<OsString>,
    pub(crate) variables: HashMap<OsString, OsString>,
    pub(crate) home: Option<PathBuf>,
}

impl Environment {
    pub fn of_process() -> Environment {
        // Windows ignores the case of a variable's name.
        let spelt = |name: OsString| if cfg!(windows) { name.to_ascii_uppercase() } else { name };
        Environment {
            arguments: std::env::args_os().skip(1).collect(),
            variables: std::env::vars_os().map(|(name, value)| (spelt(name), value)).collect(),
            home: home::home_dir().filter(|home| !home.as_os_str().is_empty()),
        }
    }
}
