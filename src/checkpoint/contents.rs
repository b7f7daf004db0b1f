//! Reading a checkpoint: all that is good in its bytes.
//!
//! A file may have several headers, each with its own lines. That is how files joined with `cat` look, and a record of
//! two engines, and a file of an older format that this release has added to.

use super::CheckpointError;
use super::entry::{Entry, Workers};
use super::header::{FORMAT, HEADER_LINES, Header, MAGIC};
use super::line::Line;
use crate::engines::Request;
use std::collections::HashSet;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

#[derive(Default)]
pub struct Contents {
    /// A section for each different header, in the order of the file. There is none until the first header is whole.
    pub sections: Vec<Section>,
    pub workers: Workers,
    /// The numbers of the lines that were left out.
    damaged_lines: Vec<usize>,
    pub(super) mark: Option<Mark>,
    /// The last header, if it is of the current format, so that more lines can follow it.
    pub(super) open_header: Option<Header>,
    /// The length of the file without a torn last line.
    pub(super) intact_len: usize,
}

/// What a file has for one shard of one request.
pub struct Section {
    pub header: Header,
    pub entries: Vec<Entry>,
    /// How many tasks of the shard the latest run left to other files.
    pub skipped: usize,
}

/// The line that calls a file automatic.
pub(super) struct Mark {
    pub place: u32,
    /// Where the line stands in the file.
    pub bytes: Range<usize>,
}

impl Section {
    pub fn finished_tasks(&self) -> usize {
        self.entries.iter().map(|entry| entry.task).collect::<HashSet<_>>().len()
    }
}

/// Looks at the start first, so that a large file of another kind is refused at once.
pub fn read_bytes(mut file: impl Read) -> Result<Vec<u8>, CheckpointError> {
    let mut bytes = vec![];
    file.by_ref().take(4096).read_to_end(&mut bytes).map_err(CheckpointError::Open)?;
    let start = String::from_utf8_lossy(&bytes);
    if !clean(&start).starts_with(MAGIC) && !MAGIC.starts_with(clean(&start)) {
        return Err(CheckpointError::NotACheckpoint);
    }
    file.read_to_end(&mut bytes).map_err(CheckpointError::Open)?;
    Ok(bytes)
}

impl Contents {
    pub fn parse(bytes: &[u8]) -> Result<Self, CheckpointError> {
        let mut contents = Self { intact_len: bytes.len(), ..Self::default() };
        // The index of the section that is being read, and the checksum of its header.
        let mut current: Option<(usize, u32)> = None;
        let (mut at, mut line_number) = (0, 1);
        while at < bytes.len() {
            let mut raw = first_line(&bytes[at..]);
            if let Some((header, format, len)) = parse_header(&bytes[at..])? {
                raw = &bytes[at..at + len];
                current = Some((contents.start_section(header), header.checksum(format)));
                contents.open_header = (format == FORMAT).then_some(header);
            } else if !current.is_some_and(|(section, seed)| contents.add(section, raw, at, seed)) {
                if raw.ends_with(b"\n") {
                    contents.damaged_lines.extend((!text_of(raw).is_empty()).then_some(line_number));
                } else if at + raw.len() == bytes.len() {
                    contents.intact_len = at;
                }
            }
            at += raw.len();
            line_number += raw.iter().filter(|&&byte| byte == b'\n').count();
        }
        if current.is_some() { Ok(contents) } else { Self::without_header(bytes) }
    }

    /// A file that ends before its header does holds no count yet.
    fn without_header(bytes: &[u8]) -> Result<Self, CheckpointError> {
        match bytes.iter().filter(|&&byte| byte == b'\n' || byte == b'\r').count() {
            ..HEADER_LINES => Ok(Self::default()),
            _ if !bytes.contains(&b'\n') => Err(CheckpointError::CarriageReturns),
            _ => Err(CheckpointError::DamagedHeader),
        }
    }

    /// Returns the index of the header's section.
    fn start_section(&mut self, header: Header) -> usize {
        // Somebody has joined another file to this one, so it is theirs.
        self.mark = None;
        self.sections.iter().position(|section| section.header == header).unwrap_or_else(|| {
            self.sections.push(Section { header, entries: vec![], skipped: 0 });
            self.sections.len() - 1
        })
    }

    /// Takes in the line that starts at byte `at`, and returns whether it is good.
    fn add(&mut self, section: usize, raw: &[u8], at: usize, seed: u32) -> bool {
        let Section { header, entries, skipped } = &mut self.sections[section];
        match Line::parse(text_of(raw), seed) {
            Some(Line::Task(entry)) if entry.task < header.tasks => entries.push(entry),
            Some(Line::Worker(id, worker)) => _ = self.workers.insert(id, worker),
            Some(Line::Skipped(tasks)) => *skipped = tasks.min(header.tasks),
            Some(Line::Automatic { place }) => {
                let follows_first_header = at == header.text(FORMAT).len();
                self.mark = follows_first_header.then(|| Mark { place, bytes: at..at + raw.trim_ascii_end().len() });
            }
            Some(Line::Task(_)) | None => return false,
        }
        true
    }

    /// The sections of one request, in any shard.
    pub fn sections_of(&self, request: Request) -> impl Iterator<Item = &Section> + Clone {
        self.sections.iter().filter(move |section| section.header.request == request)
    }

    /// Whether a count made this file by itself, at this very `path`, and nobody has named it as theirs since.
    pub fn is_automatic(&self, path: &Path) -> bool {
        self.mark.as_ref().is_some_and(|mark| Some(mark.place) == super::place_of(path)) && !path.is_symlink()
    }

    /// What to tell the user about the damaged lines of the file at `path`, if it has any.
    pub fn warning(&self, path: &Path) -> Option<String> {
        let (&first, others) = self.damaged_lines.split_first()?;
        let others = if others.is_empty() { String::new() } else { format!(", like {} more", others.len()) };
        Some(format!("warning: {}{others}; the other lines are used", CheckpointError::DamagedLine(first).at(path)))
    }
}

/// The first line, with its end. A header also ends a line, as when `cat` puts it behind a torn one.
fn first_line(bytes: &[u8]) -> &[u8] {
    let starts_header = |at: usize| bytes[at] == MAGIC.as_bytes()[0] && bytes[at..].starts_with(MAGIC.as_bytes());
    &bytes[..(1..bytes.len()).find(|&at| bytes[at - 1] == b'\n' || starts_header(at)).unwrap_or(bytes.len())]
}

/// The header at the start of `bytes`, with its format and its length.
fn parse_header(bytes: &[u8]) -> Result<Option<(Header, u32, usize)>, CheckpointError> {
    let format = bytes.strip_prefix(MAGIC.as_bytes()).map(|rest| text_of(first_line(rest)).parse());
    let Some(Ok(format @ 1..)) = format else { return Ok(None) };
    if format > FORMAT {
        return Err(CheckpointError::NewerFormat(format));
    }
    let (mut lines, mut len) = (vec![], 0);
    while lines.len() < HEADER_LINES && len < bytes.len() {
        let raw = first_line(&bytes[len..]);
        lines.extend(Some(text_of(raw)).filter(|line| !line.is_empty()));
        len += raw.len();
    }
    Ok(Header::parse(&lines, format).map(|header| (header, format, len)))
}

fn text_of(raw: &[u8]) -> &str {
    str::from_utf8(raw).map_or("?", clean)
}

/// Drops the white space and the byte order mark that an editor or a file transfer may add.
fn clean(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim()
}
