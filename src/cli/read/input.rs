//! Text that users hand in: UTF-8, or UTF-16 with a byte order mark.

use crate::cli::failure::Failure;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The text of a file or of standard input, as UTF-8 without the mark.
pub fn open(path: &Path) -> io::Result<impl Read + use<>> {
    let bytes: Box<dyn Read> = if is_standard(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
}

/// The start of that text, up to so many bytes.
pub fn read_at_most(path: &Path, most: u64) -> Result<Vec<u8>, Failure> {
    let mut bytes = vec![];
    open(path).and_then(|text| text.take(most).read_to_end(&mut bytes)).map_err(|error| unreadable(path, &error))?;
    Ok(bytes)
}

/// The text of some bytes, without a terminal's colours, and ready for [`crate::text::tokens`].
pub fn plain_text(bytes: &[u8]) -> String {
    let uncoloured = bytes.contains(&0x1b).then(|| anstream::adapter::strip_bytes(bytes).into_vec());
    let bytes = uncoloured.as_deref().unwrap_or(bytes);
    crate::text::plain(&str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into)).into_owned()
}

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn name(path: &Path) -> String {
    if is_standard(path) { "standard input".into() } else { printable(&path.display().to_string()) }
}

/// A name from outside, without what would break a line, drive a terminal or be illegal in SVG.
pub fn printable(name: &str) -> String {
    name.replace(|it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'), " ")
}

pub fn unreadable(path: &Path, error: &io::Error) -> Failure {
    Failure::Usage(format!("cannot read {}: {error}; check the path and its permissions", name(path)))
}

/// Names a character that does not belong, with the likely cause where it cannot be shown.
pub fn unknown_character(character: char) -> String {
    match character {
        '\0' | char::REPLACEMENT_CHARACTER => "this is not text in UTF-8, or in UTF-16 with a byte order mark".into(),
        _ => format!("unknown character {character:?}"),
    }
}

/// A text that has at most so many characters.
pub fn shortened(text: &str, most: usize) -> String {
    if text.chars().count() <= most { text.into() } else { text.chars().take(most - 1).chain(['…']).collect() }
}
