//! The lines below a header.
//!
//! Every line's checksum starts from that of its header, so a line counts only for the count that it was written for.

use super::entry::{Credit, Entry, Worker, WorkerId};
use super::header::checksum;

pub enum Line {
    /// The file is an automatic one as long as it stays at the path with this checksum.
    Automatic {
        place: u32,
    },
    Worker(WorkerId, Worker),
    /// The latest run left so many tasks of its shard to other files.
    Skipped(usize),
    Task(Entry),
}

impl Line {
    /// The line with its checksum and its end. `seed` is the checksum of the header.
    pub fn text(&self, seed: u32) -> String {
        let text = match self {
            Self::Automatic { place } => format!("automatic {place:08x}"),
            Self::Worker(id, worker) => format!("worker {id:08x} {worker}"),
            Self::Skipped(tasks) => format!("skipped {tasks}"),
            Self::Task(Entry { task, subtotal, credit: None }) => format!("{task} {subtotal}"),
            Self::Task(Entry { task, subtotal, credit: Some(Credit { worker, microseconds }) }) => {
                format!("{task} {subtotal} {microseconds} {worker:08x}")
            }
        };
        format!("{text} {:08x}\n", checksum(seed, &text))
    }

    /// `None` if the line is damaged.
    pub fn parse(line: &str, seed: u32) -> Option<Self> {
        let (text, sum) = line.rsplit_once(' ')?;
        if sum.len() != 8 || u32::from_str_radix(sum, 16) != Ok(checksum(seed, text)) {
            return None;
        }
        let id = |word| WorkerId::from_str_radix(word, 16).ok();
        Some(match text.split_once(' ')? {
            ("automatic", place) => Self::Automatic { place: u32::from_str_radix(place, 16).ok()? },
            ("skipped", tasks) => Self::Skipped(tasks.parse().ok()?),
            ("worker", rest) => {
                let (number, worker) = rest.split_once(' ')?;
                Self::Worker(id(number)?, Worker::parse(worker)?)
            }
            (task, rest) => {
                let mut words = rest.split(' ');
                let subtotal = words.next()?.parse().ok()?;
                let mut credit =
                    || Some(Credit { microseconds: words.next()?.parse().ok()?, worker: id(words.next()?)? });
                Self::Task(Entry { task: task.parse().ok()?, subtotal, credit: credit() })
            }
        })
    }
}

/// About the size of a finished file, whose tasks have these subtotals and times on average.
pub fn file_bytes(tasks: usize, subtotal: f64, seconds: f64) -> u64 {
    /// The header with one worker; and in a task's line, the worker, the checksum and the spaces.
    const FIXED: [u64; 2] = [200, 25];
    let digits = |number: f64| 1 + number.max(1.0).log10() as u64;
    FIXED[0] + tasks as u64 * (FIXED[1] + digits(tasks as f64 / 2.0) + digits(subtotal) + digits(seconds * 1e6))
}
