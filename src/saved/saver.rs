//! Saving the tasks of a running count, through full disks and files that go missing.

use super::earlier::Opened;
use super::{Crew, Earlier, SavedWork};
use crate::checkpoint::{CheckpointFile, Contents, Entry, Header, Line, Workers, folder_of};
use crate::run::lock;
use crate::{Error, Event, GpuError};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// How often the file is synced, and saving is tried again after a failure. A kill loses nothing that was written, and
/// a power cut at most this much.
const SYNC_EVERY: Duration = Duration::from_secs(2);

/// Some mounted cloud drives upload a file only when it is closed.
const CLOSE_EVERY: Duration = Duration::from_secs(30);

/// A count that was given a file stops once it has been unable to save for this long, so that no more work is lost.
const LONGEST_UNSAVED: Duration = Duration::from_mins(1);

pub struct Saver<'a> {
    owner: SavedWork,
    crew: &'a Crew,
    header: Header,
    /// Where the work is saved, or is going to be. `None` if the count saves nowhere.
    path: Option<PathBuf>,
    kind: Kind,
    file: Option<CheckpointFile>,
    /// Whether `path` held this count's file, which was then removed or changed.
    is_lost: bool,
    /// All that belongs in the file: what it had at the start, then what this run has counted.
    entries: Vec<Entry>,
    /// How many of the `entries` the file had at the start, and how many it has now, written or ready to be.
    resumed: usize,
    in_file: usize,
    workers: Workers,
    /// How many tasks of the shard are left to other files.
    skipped: usize,
    /// When the file is next synced, or the next attempt is made to get one. `None` is never.
    next_sync: Option<Instant>,
    last_closed: Instant,
    failing_since: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// The caller's file.
    Named,
    /// The file beside that, for the second count of a verification.
    Second,
    /// A file that the count made or found by itself.
    Unnamed,
}

impl Earlier {
    /// Starts to save a count that began at `start`. Other files or the count's own have the `finished` tasks of its
    /// shard, and `has_work` says whether any task is left.
    pub fn into_saver<'a>(
        self,
        (header, crew): (Header, &'a Crew),
        finished: &[usize],
        has_work: bool,
        start: Instant,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<Saver<'a>, Error> {
        let Self { owner, places, named, own, .. } = self;
        let kind = match named {
            None => Kind::Unnamed,
            Some(_) if places.is_second => Kind::Second,
            Some(_) => Kind::Named,
        };
        let autosave = places.autosave.as_ref();
        let sections = own.iter().flat_map(|own| own.contents.sections_of(header.request));
        let entries: Vec<_> = sections.flat_map(|section| &section.entries).copied().collect();
        let own_tasks: BTreeSet<_> = entries.iter().map(|entry| entry.task).collect();
        let mut saver = Saver {
            owner,
            crew,
            header,
            path: named.or_else(|| autosave.map(|autosave| autosave.path(header.request.puzzle.size()))),
            kind,
            file: None,
            is_lost: false,
            resumed: entries.len(),
            entries,
            in_file: 0,
            workers: own.as_ref().map_or_else(Workers::new, |own| own.contents.workers.clone()),
            skipped: finished.iter().filter(|task| !own_tasks.contains(task)).count(),
            next_sync: autosave.and_then(|autosave| start.checked_add(autosave.after)),
            last_closed: start,
            failing_since: None,
        };
        match (own, &saver.path) {
            (Some(Opened { file: Ok(file), contents, .. }), _) => saver.go_on_in(file, Some(&contents), on_event),
            (Some(Opened { file: Err(read_only), .. }), _) if has_work && kind != Kind::Unnamed => {
                return Err(read_only);
            }
            (Some(Opened { path, .. }), _) => {
                saver.path.take_if(|_| !has_work);
                if kind == Kind::Unnamed {
                    on_event(Event::Note(&format!("note: {} is read-only, and stays as it is", path.display())));
                }
                lock(&saver.owner.0).paths.push(path);
            }
            (None, Some(path)) if kind != Kind::Unnamed => {
                saver.go_on_in(CheckpointFile::create(path, header)?, None, on_event)
            }
            (None, _) => {}
        }
        Ok(saver)
    }
}

impl Saver<'_> {
    /// Saves the `new` entries if it is time to save, and fails only after [`LONGEST_UNSAVED`].
    pub fn save(&mut self, new: impl Iterator<Item = Entry>, on_event: &mut dyn FnMut(Event)) -> Result<(), Error> {
        if self.path.is_none() {
            return Ok(());
        }
        self.entries.extend(new);
        let is_due = self.next_sync.is_some_and(|next| Instant::now() >= next);
        let has_news = self.file.is_some() && self.failing_since.is_none() && self.in_file < self.entries.len();
        if !is_due && !has_news {
            return Ok(());
        }
        let mut saved = self.write(on_event);
        if is_due {
            saved = saved.and_then(|()| self.sync(self.last_closed.elapsed() >= CLOSE_EVERY));
            self.next_sync = Some(Instant::now() + SYNC_EVERY);
        }
        let is_too_long = self.failing_since.is_some_and(|since| since.elapsed() >= LONGEST_UNSAVED);
        self.report(saved, is_too_long, on_event)
    }

    /// Saves what is left, hands the file to its owner, and passes on the `outcome` of the count.
    pub fn finish(mut self, outcome: Result<(), Error>, on_event: &mut dyn FnMut(Event)) -> Result<(), Error> {
        let is_suspect = matches!(outcome, Err(Error::Gpu(GpuError::Disagreement { .. })));
        let mut saved = Ok(());
        if is_suspect {
            saved = self.take_back(on_event);
        } else if self.file.is_some() || self.is_lost || self.failing_since.is_some() {
            saved = self.write(on_event).and_then(|()| self.sync(self.kind == Kind::Unnamed));
        }
        let saved = self.report(saved, true, on_event);
        let mut state = lock(&self.owner.0);
        state.is_behind |= self.failing_since.is_some();
        state.paths.extend(self.file.iter().map(|file| file.path().to_owned()));
        state.held.extend(self.file.filter(|_| self.kind == Kind::Unnamed));
        saved.and(outcome)
    }

    /// Takes all that this run counted out of the file, and out of any copy that has replaced the file.
    fn take_back(&mut self, on_event: &mut dyn FnMut(Event)) -> Result<(), Error> {
        self.entries.truncate(self.resumed);
        self.in_file = self.in_file.min(self.resumed);
        if self.file.as_ref().map_or(self.is_lost, |file| !file.is_undisturbed()) {
            self.write(on_event)?;
        }
        self.file.iter_mut().try_for_each(|file| file.take_back(self.header, &self.crew.ids()))?;
        _ = self
            .file
            .take_if(|_| self.resumed == 0 && self.kind == Kind::Unnamed)
            .map(CheckpointFile::remove_if_automatic);
        Ok(())
    }

    /// Goes on in this file, and gives it the entries that its `contents` lack.
    fn go_on_in(&mut self, mut file: CheckpointFile, contents: Option<&Contents>, on_event: &mut dyn FnMut(Event)) {
        let sections = contents.iter().flat_map(|contents| contents.sections_of(self.header.request));
        let present: BTreeSet<_> = sections.clone().flat_map(|section| &section.entries).collect();
        let skipped = sections.filter(|section| section.header == self.header).map(|section| section.skipped).sum();
        if self.skipped < skipped {
            let (path, tasks) = (file.path().display(), skipped - self.skipped);
            let note = format!(
                "note: {path} left {tasks} tasks to files that --skip does not name now, so those are counted too"
            );
            on_event(Event::Note(&note));
        }
        if self.skipped != skipped {
            file.add_lines(self.header, [Line::Skipped(self.skipped)]);
        }
        self.workers.extend(self.crew.describe());
        file.add(self.header, self.entries.iter().filter(|entry| !present.contains(entry)).copied(), &self.workers);
        (self.in_file, self.is_lost, self.path) = (self.entries.len(), false, Some(file.path().into()));
        self.next_sync = Some(Instant::now() + SYNC_EVERY);
        if self.kind == Kind::Named {
            lock(&self.owner.0).checkpoint.clone_from(&self.path);
        }
        on_event(Event::Saving(file.path()));
        self.file = Some(file);
    }

    fn write(&mut self, on_event: &mut dyn FnMut(Event)) -> Result<(), Error> {
        if let Some(lost) = self.file.take_if(|file| !file.is_undisturbed()) {
            self.is_lost = true;
            on_event(Event::Disturbed(lost.path()));
        }
        if self.file.is_none() {
            self.start_again(on_event)?;
        }
        let Some(file) = &mut self.file else { return Ok(()) };
        file.add(self.header, self.entries[self.in_file..].iter().copied(), &self.workers);
        self.in_file = self.entries.len();
        file.write()
    }

    /// Gets a file. If the path of a lost file now holds a copy of it, the count goes on in the copy. Anything else
    /// there stays as it is, and the work goes to a new file near it.
    fn start_again(&mut self, on_event: &mut dyn FnMut(Event)) -> Result<(), Error> {
        let (Some(path), header, is_named) = (&self.path, self.header, self.kind != Kind::Unnamed) else {
            return Ok(());
        };
        let near = || CheckpointFile::create_near(path, header, !is_named);
        if self.is_lost {
            _ = std::fs::create_dir_all(folder_of(path));
        }
        let (mut file, contents) = match self.is_lost.then(|| CheckpointFile::open(path)) {
            Some(Ok(Some((file, contents)))) if contents.sections.iter().any(|section| section.header == header) => {
                (file, Some(contents))
            }
            Some(Ok(None)) if is_named => (CheckpointFile::create(path, header).or_else(|_| near())?, None),
            _ => (near()?, None),
        };
        contents.iter().filter(|_| is_named).try_for_each(|contents| file.claim(contents))?;
        self.go_on_in(file, contents.as_ref(), on_event);
        Ok(())
    }

    fn sync(&mut self, and_close: bool) -> Result<(), Error> {
        self.file.iter_mut().try_for_each(CheckpointFile::sync)?;
        if and_close {
            self.file = self.file.take().and_then(CheckpointFile::reopen);
            (self.is_lost, self.last_closed) = (self.file.is_none(), Instant::now());
        }
        Ok(())
    }

    /// Says when saving starts to fail, and when it works again. Only a named file fails the count, on its `last_try`.
    fn report(
        &mut self,
        saved: Result<(), Error>,
        last_try: bool,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<(), Error> {
        let Err(error) = saved else {
            self.failing_since
                .take()
                .inspect(|_| on_event(Event::Note("note: saving works again, and no work was lost")));
            return Ok(());
        };
        let is_news = self.failing_since.is_none();
        self.failing_since.get_or_insert_with(Instant::now);
        match self.kind {
            Kind::Named | Kind::Second if last_try => return Err(error),
            _ if !is_news => {}
            Kind::Unnamed => on_event(Event::AutosaveFailed(&error)),
            _ => on_event(Event::Note(&format!(
                "warning: the count goes on for a minute, and keeps trying to save. {error}"
            ))),
        }
        Ok(())
    }
}
