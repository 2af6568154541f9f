//! Sets up logging, and runs the program in this process's environment.

use std::io::Write;
use std::process::ExitCode;

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("warn"))
        .format(|out, record| {
            let time = chrono::Utc::now().format("%FT%TZ");
            writeln!(out, "[{time} {} {}] {}", record.level(), record.target(), record.args())
        })
        .init();
    bookmarks_lifecycle::run(&bookmarks_lifecycle::Environment::of_process())
}
