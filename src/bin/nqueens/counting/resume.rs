//! The command that resumes a count: the one that was given, spelled for a shell.

use crate::options::{AUTOSAVE_AFTER, CountArgs};
use clap::ValueEnum;
use nqueens::Puzzle;
use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::path::Path;

pub struct Command(Vec<OsString>);

impl Command {
    /// A subcommand with its argument, its settings and its format.
    pub fn new(
        name: &str,
        argument: impl Display,
        settings: &CountArgs,
        format: impl ValueEnum + Default + PartialEq,
    ) -> Self {
        let program = std::env::args_os().next().unwrap_or("nqueens".into());
        let mut command = Self(vec![program, name.into(), argument.to_string().into()]);
        let format = Some(format).filter(|format| *format != Default::default()).and_then(|it| it.to_possible_value());
        command.option("--engine", settings.engine.0);
        command.option("--threads", settings.search.threads);
        command.option("--simd", settings.search.simd.asked());
        command.option("--format", format.as_ref().map(|format| format.get_name()));
        command.option("--autosave-after", Some(settings.autosave_after).filter(|&after| after != AUTOSAVE_AFTER));
        let flags = [("--unique", settings.search.unique), ("--verify", settings.verify)];
        command.0.extend(flags.into_iter().filter(|&(_, is_set)| is_set).map(|(flag, _)| flag.into()));
        command.0.extend(settings.gpu.spelled().map(OsString::from));
        command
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

    pub fn text(&self, checkpoint: Option<&Path>) -> String {
        let is_like_an_option = |path: &Path| path.as_os_str().as_encoded_bytes().starts_with(b"-");
        let checkpoint =
            checkpoint.map(|path| if is_like_an_option(path) { Path::new(".").join(path) } else { path.into() });
        let checkpoint = checkpoint.iter().flat_map(|path| ["--checkpoint".as_ref(), path.as_os_str()]);
        self.0.iter().map(OsString::as_os_str).chain(checkpoint).map(quoted).collect::<Vec<_>>().join(" ")
    }
}

/// Bytes that are not UTF-8 would not survive being copied from a terminal, so `printf` makes them.
fn quoted(word: &OsStr) -> String {
    let quote = |chunk: std::str::Utf8Chunk| {
        let text = Some(chunk.valid()).filter(|text| !text.is_empty()).map(|text| shell_escape::escape(text.into()));
        let bytes: String = chunk.invalid().iter().map(|byte| format!("\"$(printf '\\{byte:o}')\"")).collect();
        text.unwrap_or_default().into_owned() + &bytes
    };
    word.as_encoded_bytes().utf8_chunks().map(quote).collect()
}
