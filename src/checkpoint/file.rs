//! A checkpoint on disk, which this process holds locked and adds to.

use super::contents::{Contents, read_bytes};
use super::entry::{Entry, WorkerId, Workers};
use super::header::{FORMAT, Header};
use super::line::Line;
use super::{CheckpointError, folder_of, place_of, system};
use crate::Error;
use same_file::Handle;
use std::collections::HashSet;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

/// New lines wait in memory until they are synced, so a write or a sync that has failed can simply be tried again.
pub struct CheckpointFile {
    file: File,
    path: PathBuf,
    /// The length that this process left the file with.
    len: u64,
    /// The bytes that are known to be good and on the disk. `unsynced` belongs behind them.
    synced_len: u64,
    unsynced: String,
    /// How many bytes of `unsynced` are written.
    written: usize,
    /// Whether the last good line lacks its end, as an editor may leave it.
    needs_line_end: bool,
    /// The header that new lines would stand under, and the workers that this process has described there.
    open_header: Option<Header>,
    described: HashSet<WorkerId>,
}

impl CheckpointFile {
    /// Locks and reads a file, and changes nothing yet. `None` if there is no file, or no whole header in it.
    pub fn open(path: &Path) -> Result<Option<(Self, Contents)>, Error> {
        match Self::lock(path, &mut OpenOptions::new()) {
            Err(CheckpointError::Open(error)) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(problem) => Err(problem.at(path)),
            Ok((file, contents, _)) => Ok((!contents.sections.is_empty()).then_some((file, contents))),
        }
    }

    /// Starts a file. One that is there may hold only the beginning of this same header, as after a crash.
    pub fn create(path: &Path, header: Header) -> Result<Self, Error> {
        let is_new = path.symlink_metadata().is_err();
        let (file, _, old) = Self::lock(path, OpenOptions::new().create(true)).map_err(|it| it.at(path))?;
        // A power cut can leave zeros for what was not yet on the disk.
        let written = &old[..old.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
        if !(1..=FORMAT).any(|format| header.text(format).as_bytes().starts_with(written)) {
            return Err(CheckpointError::DamagedHeader.at(path));
        }
        file.start(header, None, is_new)
    }

    /// Starts a new file at `path` or, if that is taken, with `-2`, `-3` and so on before its extension.
    pub fn create_near(path: &Path, header: Header, is_automatic: bool) -> Result<Self, Error> {
        let (mut free, mut attempt) = (path.to_owned(), 1);
        loop {
            match Self::lock(&free, OpenOptions::new().create_new(true)) {
                Ok((file, _, old)) if old.is_empty() => {
                    return file.start(header, place_of(&free).filter(|_| is_automatic), true);
                }
                Err(CheckpointError::Open(error)) if error.kind() != ErrorKind::AlreadyExists => {
                    return Err(CheckpointError::Open(error).at(&free));
                }
                // The name was taken already, or another count took the new file before this one could lock it.
                _ => attempt += 1,
            }
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{attempt}"));
            free = path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default());
        }
    }

    fn lock(path: &Path, options: &mut OpenOptions) -> Result<(Self, Contents, Vec<u8>), CheckpointError> {
        let file = open_locked(path, options)?;
        let bytes = read_bytes(&file)?;
        let contents = Contents::parse(&bytes)?;
        let file = Self {
            file,
            path: path.into(),
            len: bytes.len() as u64,
            synced_len: contents.intact_len as u64,
            unsynced: String::new(),
            written: 0,
            needs_line_end: bytes[..contents.intact_len].last().is_some_and(|&last| last != b'\n'),
            open_header: contents.open_header,
            described: HashSet::new(),
        };
        Ok((file, contents, bytes))
    }

    /// Puts the header on the disk, with the mark of an automatic file if a `place` is given. A file that `is_new`
    /// goes again if that fails.
    fn start(mut self, header: Header, place: Option<u32>, is_new: bool) -> Result<Self, Error> {
        (self.synced_len, self.needs_line_end, self.open_header) = (0, false, None);
        self.add_lines(header, place.map(|place| Line::Automatic { place }));
        self.sync().inspect_err(|_| _ = (is_new && self.is_undisturbed()).then(|| fs::remove_file(&self.path)))?;
        // The new name must reach the disk too. Some systems cannot sync a folder, and need not.
        _ = File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all());
        Ok(self)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the path still leads to this file, and nobody else has added or cut anything.
    pub fn is_undisturbed(&self) -> bool {
        let own = self.file.try_clone().and_then(Handle::from_file);
        // Opening a pipe that has taken its place would wait for the other end.
        self.path.metadata().is_ok_and(|there| there.is_file() && there.len() == self.len)
            && own.is_ok_and(|own| Handle::from_path(&self.path).is_ok_and(|there| there == own))
    }

    /// Makes `entries` ready to be written, each after the line of its worker.
    pub fn add(&mut self, header: Header, entries: impl IntoIterator<Item = Entry>, workers: &Workers) {
        let mut described = std::mem::take(&mut self.described);
        let lines_of = |entry: Entry| {
            let new = entry.credit.map(|credit| credit.worker).filter(|&id| described.insert(id));
            new.and_then(|id| Some(Line::Worker(id, workers.get(&id)?.clone()))).into_iter().chain([Line::Task(entry)])
        };
        let mut lines = entries.into_iter().flat_map(lines_of).peekable();
        if lines.peek().is_some() {
            self.add_lines(header, lines);
        }
        self.described = described;
    }

    /// Makes `lines` ready to be written. Their header goes before them unless the file ends under it already. So a
    /// file of an older format moves to the current one with none of its bytes changed.
    pub fn add_lines(&mut self, header: Header, lines: impl IntoIterator<Item = Line>) {
        self.unsynced.extend(std::mem::take(&mut self.needs_line_end).then_some('\n'));
        if self.open_header.replace(header) != Some(header) {
            self.unsynced += &header.text(FORMAT);
        }
        let seed = header.checksum(FORMAT);
        self.unsynced.extend(lines.into_iter().map(|line| line.text(seed)));
    }

    /// Writes the lines that are ready, in place of a torn last line if there is one.
    pub fn write(&mut self) -> Result<(), Error> {
        if self.written == self.unsynced.len() {
            return Ok(());
        }
        let (start, end) = (self.synced_len + self.written as u64, self.synced_len + self.unsynced.len() as u64);
        let mut write = || {
            self.file.seek(SeekFrom::Start(start))?;
            self.file.write_all(&self.unsynced.as_bytes()[self.written..])?;
            if self.len > end { self.file.set_len(end) } else { Ok(()) }
        };
        write().map_err(|error| self.failed(error))?;
        (self.written, self.len) = (self.unsynced.len(), end);
        Ok(())
    }

    /// Writes the lines that are ready, and waits until all are on the disk.
    pub fn sync(&mut self) -> Result<(), Error> {
        self.write()?;
        if !self.unsynced.is_empty() {
            system::sync(&self.file).map_err(|error| self.failed(error))?;
            (self.synced_len, self.unsynced, self.written) = (self.len, String::new(), 0);
        }
        Ok(())
    }

    /// After a failed sync Linux takes the unwritten pages for clean, so all that is not synced is written again.
    fn failed(&mut self, error: io::Error) -> Error {
        (self.written, self.len) = (0, self.file.metadata().map_or(self.len, |metadata| metadata.len()));
        CheckpointError::Write(error).at(&self.path)
    }

    /// Closes a synced file and opens it again. `None` if it cannot be had again.
    pub fn reopen(self) -> Option<Self> {
        drop(self.file);
        Some(Self { file: open_locked(&self.path, &mut OpenOptions::new()).ok()?, ..self })
    }

    /// Takes away the mark of an automatic file, as somebody has named the file as theirs.
    pub fn claim(&mut self, contents: &Contents) -> Result<(), Error> {
        blank_mark(&self.file, contents).map_err(|error| self.failed(error))
    }

    /// Cuts the file off before the first line that has one of these workers.
    pub fn take_back(&mut self, header: Header, workers: &[WorkerId]) -> Result<(), Error> {
        let seed = header.checksum(FORMAT);
        let is_kept = |line: &&[u8]| match Line::parse(String::from_utf8_lossy(line).trim(), seed) {
            Some(Line::Worker(id, _)) => !workers.contains(&id),
            Some(Line::Task(entry)) => entry.credit.is_none_or(|credit| !workers.contains(&credit.worker)),
            _ => true,
        };
        let bytes = self.read_again().map_err(|problem| problem.at(&self.path))?;
        let len =
            bytes.split_inclusive(|&byte| byte == b'\n').take_while(is_kept).map(<[u8]>::len).sum::<usize>() as u64;
        self.file.set_len(len).and_then(|()| system::sync(&self.file)).map_err(|error| self.failed(error))?;
        (self.len, self.synced_len, self.unsynced, self.written) = (len, len, String::new(), 0);
        Ok(())
    }

    /// Removes the file if it says itself that it is automatic, and its path still leads to it. Returns whether the
    /// file is gone. The lock is held until then, so no other count can have taken the file or its name.
    pub fn remove_if_automatic(self) -> bool {
        let contents = self.read_again().and_then(|bytes| Contents::parse(&bytes));
        let is_automatic = contents.is_ok_and(|contents| contents.is_automatic(&self.path));
        is_automatic && self.is_undisturbed() && fs::remove_file(&self.path).is_ok()
    }

    fn read_again(&self) -> Result<Vec<u8>, CheckpointError> {
        (&self.file).rewind().map_err(CheckpointError::Open).and_then(|()| read_bytes(&self.file))
    }
}

/// Like [`CheckpointFile::claim`], for a file that is only read, and that another count may hold. If the file cannot
/// be written to, no count of this user can remove it either.
pub fn claim_unlocked(path: &Path) {
    let Ok(file) = OpenOptions::new().read(true).write(true).open(path) else { return };
    _ = read_bytes(&file).and_then(|bytes| Contents::parse(&bytes)).map(|contents| blank_mark(&file, &contents));
}

/// The mark becomes a blank line, so a write that is cut short cannot leave it standing.
fn blank_mark(mut file: &File, contents: &Contents) -> io::Result<()> {
    let Some(mark) = &contents.mark else { return Ok(()) };
    file.seek(SeekFrom::Start(mark.bytes.start as u64))?;
    file.write_all(&vec![b' '; mark.bytes.len()])?;
    system::sync(file)
}

fn open_locked(path: &Path, options: &mut OpenOptions) -> Result<File, CheckpointError> {
    match path.metadata() {
        Ok(metadata) if metadata.is_dir() => Err(CheckpointError::NotACheckpoint),
        Ok(metadata) if !metadata.is_file() => Err(CheckpointError::NotAFile),
        _ => system::open_locked(path, options),
    }
}
