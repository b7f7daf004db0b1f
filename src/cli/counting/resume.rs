//! A command for the user to run next, such as the one that resumes a count, spelled for a shell.

use crate::Puzzle;
use crate::cli::options::{AUTOSAVE_AFTER, CountArgs};
use crate::cli::terminal::Shell;
use clap::ValueEnum;
use std::ffi::OsString;
use std::fmt::Display;
use std::path::Path;

pub struct Command(Vec<OsString>);

impl Command {
    /// A subcommand with its arguments.
    pub fn of<'a>(name: &str, arguments: impl IntoIterator<Item = &'a Path>) -> Self {
        let program = crate::cli::PROGRAM.get().cloned().unwrap_or("nqueens".into());
        Self([program, name.into()].into_iter().chain(arguments.into_iter().map(unlike_an_option)).collect())
    }

    /// A subcommand that counts, with its argument, its settings and its format.
    pub fn counting(
        name: &str,
        argument: impl Display,
        settings: &CountArgs,
        format: impl ValueEnum + Default + PartialEq,
    ) -> Self {
        let mut command = Self::of(name, [argument.to_string().as_ref()]);
        let format = Some(format).filter(|format| *format != Default::default()).and_then(|it| it.to_possible_value());
        command.option("--engine", settings.engine.0);
        command.option("--threads", settings.search.threads);
        command.option("--simd", settings.search.simd.asked());
        command.option("--format", format.as_ref().map(|format| format.get_name()));
        command.option("--autosave-after", Some(settings.autosave_after).filter(|&after| after != AUTOSAVE_AFTER));
        command.option("--symmetric", settings.subject().turn());
        command.flag("--unique", settings.search.unique);
        command.flag("--verify", settings.verify);
        command.0.extend(settings.gpu.spelled().map(OsString::from));
        command
    }

    pub fn flag(&mut self, name: &str, is_set: bool) {
        self.0.extend(is_set.then(|| name.into()));
    }

    /// Adds the option once for each value.
    pub fn option(&mut self, name: &str, values: impl IntoIterator<Item = impl Display>) {
        self.0.extend(values.into_iter().flat_map(|value| [name.into(), value.to_string().into()]));
    }

    /// Spells the puzzle out, so that it works even if a board file has changed.
    pub fn puzzle(&mut self, puzzle: &Puzzle) {
        self.option("--queen", puzzle.queens());
        self.option("--block", puzzle.blocked());
    }

    /// Adds the option once for each file.
    pub fn files<'a>(&mut self, name: &str, paths: impl IntoIterator<Item = &'a Path>) {
        self.0.extend(paths.into_iter().flat_map(|path| [name.into(), unlike_an_option(path)]));
    }

    pub fn text(&self, checkpoint: Option<&Path>) -> String {
        let mut command = Self(self.0.clone());
        command.files("--checkpoint", checkpoint);
        Shell::of_user().line(&command.0)
    }
}

fn unlike_an_option(path: &Path) -> OsString {
    if path.as_os_str().as_encoded_bytes().starts_with(b"-") { Path::new(".").join(path).into() } else { path.into() }
}
