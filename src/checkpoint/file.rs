//! A checkpoint on disk: locked, appended to, and synced every few seconds.

use super::entry::Entry;
use super::format::{self, Line, Lines, Saved};
use super::header::{FORMAT, Header};
use super::{CheckpointError, system};
use crate::Error;
use same_file::Handle;
use std::collections::HashSet;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A kill loses nothing that was appended, and a power cut at most this much.
const SYNC_EVERY: Duration = Duration::from_secs(2);

pub struct CheckpointFile {
    file: File,
    path: PathBuf,
    header: Header,
    lines: Lines,
    /// The length that this count left it with.
    len: u64,
    /// When the oldest line that may not be on the disk was written.
    unsynced_since: Option<Instant>,
}

/// Reads a file that may still be growing, or a pipe. `None` if it has no whole header yet.
pub fn read(path: &Path) -> Result<Option<Saved>, Error> {
    let read = || match path.is_dir() {
        true => Err(CheckpointError::NotACheckpoint),
        false => format::parse(&contents(&mut File::open(path).map_err(CheckpointError::Open)?)?),
    };
    read().map_err(|problem| problem.at(path))
}

impl CheckpointFile {
    /// Locks and reads a file, and changes nothing yet. `None` if there is no file, or no whole header in it.
    pub fn open(path: &Path) -> Result<Option<(Self, Saved)>, Error> {
        let open = || {
            let mut file = match open_locked(path, &mut OpenOptions::new()) {
                Err(CheckpointError::Open(error)) if error.kind() == ErrorKind::NotFound => return Ok(None),
                file => file?,
            };
            let bytes = contents(&mut file)?;
            let (path, len) = (path.into(), bytes.len() as u64);
            let Some(saved) = format::parse(&bytes)? else { return Ok(None) };
            let (header, lines) = (saved.header, saved.lines.clone());
            Ok(Some((Self { file, path, header, lines, len, unsynced_since: None }, saved)))
        };
        open().map_err(|problem: CheckpointError| problem.at(path))
    }

    /// Drops a torn last line, so that new lines can follow.
    pub fn resume(&mut self, saved: &Saved) -> Result<(), Error> {
        self.write(|file| {
            let mut last = [0];
            file.set_len(saved.intact_len as u64)?;
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last)?;
            if last == *b"\n" { Ok(()) } else { file.write_all(b"\n") }
        })
    }

    /// Starts a file. One that is there may hold only the beginning of this same header in some format, as
    /// after a crash.
    pub fn create(path: &Path, header: Header) -> Result<Self, Error> {
        Self::start(path, header, OpenOptions::new().create(true))
    }

    /// Starts a file at `path` or, if that is taken, with `-2`, `-3` and so on before its extension.
    pub fn create_near(path: &Path, header: Header) -> Result<Self, Error> {
        let (mut free, mut attempt) = (path.to_owned(), 1);
        loop {
            match Self::start(&free, header, OpenOptions::new().create_new(true)) {
                Err(Error::Checkpoint { problem: CheckpointError::Open(error), .. })
                    if error.kind() == ErrorKind::AlreadyExists => {}
                Err(Error::Checkpoint {
                    problem: CheckpointError::NotACheckpoint | CheckpointError::NotAFile, ..
                }) => {}
                // Another count has looked into the new file, to see whether it could resume it.
                Err(Error::Checkpoint { problem: CheckpointError::InUse, .. }) => {}
                started => return started,
            }
            attempt += 1;
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{attempt}"));
            free = path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default());
        }
    }

    fn start(path: &Path, header: Header, options: &mut OpenOptions) -> Result<Self, Error> {
        let mut open = || {
            let mut file = open_locked(path, options)?;
            let old = contents(&mut file)?;
            let is_start_of = |format| {
                let expected = header.in_format(format).text().into_bytes().into_iter().chain(std::iter::repeat(0));
                old.iter().zip(expected).all(|(&old, new)| old == new || old == 0)
            };
            if (1..=FORMAT).any(is_start_of) { Ok(file) } else { Err(CheckpointError::DamagedHeader) }
        };
        let file = open().map_err(|problem| problem.at(path))?;
        let lines = Lines::after(&header);
        let mut checkpoint = Self { file, path: path.into(), header, lines, len: 0, unsynced_since: None };
        checkpoint.write(|file| {
            file.set_len(0)?;
            file.rewind()?;
            file.write_all(header.text().as_bytes())
        })?;
        checkpoint.sync()?;
        // The new name must reach the disk too. Some systems cannot sync a folder, and need not.
        _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
        Ok(checkpoint)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether its path still leads to it, and nobody else has added or cut anything.
    pub fn is_undisturbed(&self) -> bool {
        let own = self.file.try_clone().and_then(Handle::from_file);
        // Opening a pipe that has taken its place would wait for the other end.
        self.path.metadata().is_ok_and(|there| there.is_file() && there.len() == self.len)
            && own.is_ok_and(|own| Handle::from_path(&self.path).is_ok_and(|there| there == own))
    }

    /// Saves `all` entries again after the file was removed or replaced. What is now at its path is carried on if it
    /// is a copy of this checkpoint. Anything else stays as it is, and the entries go to a new file near it.
    pub fn write_again(self, all: impl Iterator<Item = Entry>) -> Result<Self, Error> {
        let Self { file, path, header, .. } = self;
        drop(file);
        _ = fs::create_dir_all(folder_of(&path));
        let mut file = match Self::open(&path) {
            Ok(Some((mut file, saved))) if saved.header == header => return file.complete(&saved, all).map(|()| file),
            Ok(None) => Self::create(&path, header).or_else(|_| Self::create_near(&path, header))?,
            _ => Self::create_near(&path, header)?,
        };
        file.append(all).map(|()| file)
    }

    /// Adds those of `all` entries that it has not `saved`.
    pub fn complete(&mut self, saved: &Saved, all: impl Iterator<Item = Entry>) -> Result<(), Error> {
        self.resume(saved)?;
        self.append(all.filter(|new| saved.entries.get(&new.task).is_none_or(|old| old.subtotal != new.subtotal)))
    }

    pub fn append(&mut self, entries: impl Iterator<Item = Entry>) -> Result<(), Error> {
        let lines = self.lines.write(entries);
        if !lines.is_empty() {
            self.write(|file| file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(lines.as_bytes())))?;
        }
        if self.unsynced_since.is_some_and(|since| since.elapsed() >= SYNC_EVERY) { self.sync() } else { Ok(()) }
    }

    /// Cuts it off before the first of these entries, and closes it.
    pub fn take_back(mut self, entries: impl Iterator<Item = Entry>) -> Result<(), Error> {
        let (tasks, lines): (HashSet<_>, _) = (entries.map(|entry| entry.task).collect(), self.lines.clone());
        let is_kept = |line: &&[u8]| match lines.read(&String::from_utf8_lossy(line)) {
            Some(Line::Task(entry)) => !tasks.contains(&entry.task),
            _ => true,
        };
        self.write(|file| {
            let mut bytes = vec![];
            file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
            let kept = bytes.split_inclusive(|&byte| byte == b'\n').take_while(is_kept);
            file.set_len(kept.map(<[u8]>::len).sum::<usize>() as u64)
        })?;
        self.sync()
    }

    pub fn sync(&mut self) -> Result<(), Error> {
        let synced = self.unsynced_since.take().map_or(Ok(()), |_| system::sync(&self.file));
        synced.map_err(|error| CheckpointError::Write(error).at(&self.path))
    }

    /// Deletes the file, if the system lets it. One left behind does no harm.
    pub fn remove(self) {
        drop(self.file);
        _ = fs::remove_file(self.path);
    }

    fn write(&mut self, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<(), Error> {
        self.unsynced_since.get_or_insert_with(Instant::now);
        let end = write(&mut self.file).and_then(|()| self.file.stream_position());
        self.len = end.map_err(|error| CheckpointError::Write(error).at(&self.path))?;
        Ok(())
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref())
}

fn open_locked(path: &Path, options: &mut OpenOptions) -> Result<File, CheckpointError> {
    match path.metadata() {
        Ok(metadata) if metadata.is_dir() => Err(CheckpointError::NotACheckpoint),
        Ok(metadata) if !metadata.is_file() => Err(CheckpointError::NotAFile),
        _ => system::open_locked(path, options),
    }
}

/// Looks at the start first, so that a large file of another kind is refused at once.
fn contents(file: &mut File) -> Result<Vec<u8>, CheckpointError> {
    let mut bytes = vec![];
    file.take(4096).read_to_end(&mut bytes).map_err(CheckpointError::Open)?;
    // A power cut can leave a file of zeros, but a device would never stop giving them.
    let is_endless = bytes.first() == Some(&0) && !file.metadata().is_ok_and(|metadata| metadata.is_file());
    if is_endless || !format::may_be_checkpoint(&bytes) {
        return Err(CheckpointError::NotACheckpoint);
    }
    file.read_to_end(&mut bytes).map_err(CheckpointError::Open)?;
    Ok(bytes)
}
