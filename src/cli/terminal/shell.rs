//! Spelling a command so that the user's shell takes each word as plain text.

use std::ffi::{OsStr, OsString};

#[derive(Clone, Copy)]
pub enum Shell {
    Posix,
    Cmd,
    Pwsh,
}

impl Shell {
    /// No quoting suits all the shells of Windows. Git Bash sets the first of these variables, and cmd the second.
    pub fn of_user() -> Self {
        let is_set = |name| std::env::var_os(name).is_some();
        match () {
            () if !cfg!(windows) || is_set("MSYSTEM") => Self::Posix,
            () if is_set("PROMPT") => Self::Cmd,
            () => Self::Pwsh,
        }
    }

    pub fn line(self, words: &[OsString]) -> String {
        let line = words.iter().map(|word| self.quoted(word)).collect::<Vec<_>>().join(" ");
        // PowerShell would take a quoted program for a string.
        if matches!(self, Self::Pwsh) && line.starts_with('\'') { format!("& {line}") } else { line }
    }

    fn quoted(self, word: &OsStr) -> String {
        let text = word.to_string_lossy();
        let is_plain = text.chars().all(|it| it.is_alphanumeric() || r"-_./\:=".contains(it));
        match self {
            Self::Posix => word.as_encoded_bytes().utf8_chunks().map(quoted_for_posix).collect(),
            _ if is_plain => text.into(),
            // cmd expands variables even within quotes, but leaves a name alone that has quotes in it.
            Self::Cmd => format!("\"{}\"", text.replace('%', "\"%\"")),
            // PowerShell takes typographic quotes for plain ones.
            Self::Pwsh => {
                let doubled = |it| std::iter::repeat_n(it, if "'‘’‚‛".contains(it) { 2 } else { 1 });
                format!("'{}'", text.chars().flat_map(doubled).collect::<String>())
            }
        }
    }
}

/// Bytes that are not UTF-8 would not survive being copied from a terminal, so `printf` makes them.
fn quoted_for_posix(chunk: std::str::Utf8Chunk) -> String {
    let text = Some(chunk.valid()).filter(|text| !text.is_empty()).map(|text| shell_escape::unix::escape(text.into()));
    let bytes: String = chunk.invalid().iter().map(|byte| format!("\"$(printf '\\{byte:o}')\"")).collect();
    text.unwrap_or_default().into_owned() + &bytes
}

#[test]
fn the_shells_of_windows_get_each_word_as_text() {
    let words = [r"C:\My Tools\nqueens.exe", "--queen", "3,3", "a&b %OS% $x's"].map(OsString::from);
    assert_eq!(Shell::Cmd.line(&words), r#""C:\My Tools\nqueens.exe" --queen "3,3" "a&b "%"OS"%" $x's""#);
    assert_eq!(Shell::Pwsh.line(&words), r"& 'C:\My Tools\nqueens.exe' --queen '3,3' 'a&b %OS% $x''s'");
}
