//! The text of a checkpoint: its header, and the lines below.
//!
//! Every line's checksum starts from that of the header, so a line counts only in the file that it was written to.

use super::entry::{Credit, Entry, Worker};
use super::header::{FORMAT, Header, MAGIC, checksum};
use super::{CheckpointError, Source};
use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::sync::Arc;

const HEADER_LINES: usize = 10;
const WORKER: &str = "worker ";

/// The contents of a file.
pub struct Saved {
    pub header: Header,
    pub entries: BTreeMap<usize, Entry>,
    /// Reads and writes the lines that come next.
    pub lines: Lines,
    /// The length of the file without a torn last line.
    pub intact_len: usize,
}

/// Turns entries into the lines of one file, and back.
#[derive(Clone)]
pub struct Lines {
    format: u32,
    seed: u32,
    /// The workers that the file has described so far.
    workers: HashMap<u32, Arc<Worker>>,
}

pub enum Line {
    Worker(u32, Worker),
    Task(Entry),
}

impl Lines {
    pub fn after(header: &Header) -> Self {
        Self { format: header.format, seed: header.checksum(), workers: HashMap::new() }
    }

    pub fn write(&mut self, entries: impl IntoIterator<Item = Entry>) -> String {
        let mut text = String::new();
        let mut add = |line: String| _ = writeln!(text, "{line} {:08x}", checksum(self.seed, &line));
        for Entry { task, subtotal, credit } in entries {
            let Some(Credit { worker, microseconds }) = credit.filter(|_| self.format > 1) else {
                add(format!("{task} {subtotal}"));
                continue;
            };
            let id = worker.id;
            self.workers.entry(id).or_insert_with(|| {
                add(format!("{WORKER}{id:08x} {worker}"));
                worker
            });
            add(format!("{task} {subtotal} {microseconds} {id:08x}"));
        }
        text
    }

    /// `None` if the line is damaged. A task whose worker's line was lost has no credit, but its subtotal stands.
    pub fn read(&self, line: &str) -> Option<Line> {
        let (text, sum) = clean(line).rsplit_once(' ')?;
        let hex = |word: &str| u32::from_str_radix(word, 16).ok().filter(|_| word.len() == 8);
        if hex(sum)? != checksum(self.seed, text) {
            return None;
        } else if let Some((id, worker)) = text.strip_prefix(WORKER).and_then(|rest| rest.split_once(' ')) {
            return Some(Line::Worker(hex(id)?, Worker::parse(worker)?));
        }
        let mut words = text.split(' ');
        let (task, subtotal) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        let mut credit = || {
            let microseconds = words.next()?.parse().ok()?;
            Some(Credit { worker: Arc::clone(self.workers.get(&hex(words.next()?)?)?), microseconds })
        };
        Some(Line::Task(Entry { task, subtotal, credit: credit() }))
    }
}

/// About the size of a finished file, whose tasks have these subtotals and times on average.
pub fn file_bytes(tasks: usize, subtotal: f64, seconds: f64) -> u64 {
    /// The header with one worker; and in a task's line, the worker, the checksum and the spaces.
    const FIXED: [u64; 2] = [200, 21];
    let digits = |number: f64| 1 + number.max(1.0).log10() as u64;
    FIXED[0] + tasks as u64 * (FIXED[1] + digits(tasks as f64 / 2.0) + digits(subtotal) + digits(seconds * 1e6))
}

/// Whether a file that starts with these bytes can be a checkpoint, however little of it was written.
pub fn may_be_checkpoint(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start);
    let start = clean(&start).trim_end_matches('\0');
    start.starts_with(MAGIC) || MAGIC.starts_with(start)
}

/// Drops the white space and the byte order mark that an editor or a file transfer may add.
fn clean(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim()
}

/// `None` if the file ends before its header does.
pub fn parse(bytes: &[u8]) -> Result<Option<Saved>, CheckpointError> {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').zip(1..);
    let mut lines = lines.map(|(raw, number)| (number, raw, str::from_utf8(raw).map_or("?", clean)));
    let header: Vec<_> =
        lines.by_ref().map(|(.., line)| line).filter(|line| !line.is_empty()).take(HEADER_LINES).collect();
    if let Some(Ok(format)) = header.first().and_then(|line| line.strip_prefix(MAGIC)).map(str::parse)
        && format > FORMAT
    {
        return Err(CheckpointError::NewerFormat(format));
    }
    let Some(header) = Header::parse(&header) else {
        let line_ends = bytes.iter().filter(|&&byte| byte == b'\n' || byte == b'\r').count();
        return match line_ends {
            ..HEADER_LINES => Ok(None),
            _ if !bytes.contains(&b'\n') => Err(CheckpointError::CarriageReturns),
            _ => Err(CheckpointError::DamagedHeader),
        };
    };

    let mut saved = Saved { header, entries: BTreeMap::new(), lines: Lines::after(&header), intact_len: bytes.len() };
    for (number, raw, line) in lines {
        match saved.lines.read(line) {
            Some(Line::Worker(id, worker)) => _ = saved.lines.workers.insert(id, Arc::new(worker)),
            Some(Line::Task(entry @ Entry { task, subtotal: here, .. })) if task < header.tasks => {
                let elsewhere = saved.entries.entry(task).or_insert(entry).subtotal;
                if elsewhere != here {
                    let source_of_other = Source::EarlierLine;
                    return Err(CheckpointError::Disagreement { task, here, elsewhere, source_of_other });
                }
            }
            _ if !raw.ends_with(b"\n") => saved.intact_len -= raw.len(),
            // After a power cut, blocks that never reached the disk read as zeros.
            _ if line.is_empty() || raw.contains(&0) => {}
            _ => return Err(CheckpointError::DamagedLine(number)),
        }
    }
    Ok(Some(saved))
}
