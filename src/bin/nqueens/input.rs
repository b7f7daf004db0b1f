//! Text that users hand in: UTF-8, or UTF-16 with a byte order mark.

use crate::failure::Failure;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fmt::Display;
use std::io::{self, Read};

/// The same text as UTF-8, without the mark.
pub fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// A name from outside, without what would break a line, drive a terminal or be illegal in SVG.
pub fn printable(name: &str) -> String {
    name.replace(|it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'), " ")
}

pub fn unreadable(name: impl Display, error: &io::Error) -> Failure {
    Failure::Usage(format!("cannot read {name}: {error}; check the path and its permissions"))
}

/// Names a character that does not belong, with the likely cause where it cannot be shown.
pub fn unknown_character(character: char) -> String {
    match character {
        '\0' | char::REPLACEMENT_CHARACTER => "this is not text in UTF-8, or in UTF-16 with a byte order mark".into(),
        _ => format!("unknown character {character:?}"),
    }
}
