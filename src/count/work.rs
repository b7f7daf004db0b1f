//! The work of one call: a plan, the subtotals that a checkpoint already has, and the tasks that are left.

use super::event::Event;
use super::saver::Saver;
use crate::checkpoint::{CheckpointFile, Header, Saved};
use crate::engines::Request;
use crate::run::{self, Outline, Plan, Subtotal};
use crate::{Cancel, Error, Progress, Shard};

pub struct Work {
    request: Request,
    shard: Shard,
    plan: Plan,
    threads: usize,
    progress: Progress,
    subtotals: Vec<Subtotal>,
    pending: Vec<usize>,
    /// The checkpoint that the subtotals came from, ready for more.
    pub resumed_file: Option<CheckpointFile>,
}

impl Work {
    /// Plans the count, and takes over what an `opened` checkpoint has. A refusal leaves that file as it was.
    pub fn prepare(
        request: Request,
        shard: Shard,
        opened: Option<(CheckpointFile, Saved)>,
        outline: Outline,
        threads: usize,
        cancel: &Cancel,
    ) -> Result<Self, Error> {
        let footprint = outline.footprint(threads);
        match &opened {
            // The file may be finished, and then it gives its total on any machine.
            Some((file, saved)) => saved.header.expect_count(request, shard).map_err(|it| it.at(file.path()))?,
            None => footprint.check()?,
        }
        let plan = outline.plan(cancel)?;
        let share = shard.tasks(&plan.tasks);
        let (mut subtotals, mut pending, mut resumed_file) = (vec![], share.clone(), None);
        if let Some((mut file, saved)) = opened {
            Header::new(request, shard, &plan.tasks).expect(&saved.header).map_err(|it| it.at(file.path()))?;
            pending.retain(|task| !saved.subtotals.contains_key(task));
            if !pending.is_empty() {
                footprint.check()?;
                file.resume(&saved)?;
            }
            (subtotals, resumed_file) = (saved.subtotals.into_iter().collect(), Some(file));
        }
        let progress = Progress::of(&plan, &share, &pending);
        Ok(Self { request, shard, plan, threads, progress, subtotals, pending, resumed_file })
    }

    pub fn header(&self) -> Header {
        Header::new(self.request, self.shard, &self.plan.tasks)
    }

    /// Counts what is left. Returns all subtotals, and the share of them that was there already.
    pub fn count(
        mut self,
        mut saver: Saver,
        cancel: &Cancel,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<(Vec<Subtotal>, f64), Error> {
        let (pending, mut subtotals) = (std::mem::take(&mut self.pending), std::mem::take(&mut self.subtotals));
        let (mut progress, resumed) = (self.progress, subtotals.len());
        subtotals.reserve_exact(pending.len());
        on_event(Event::Progress(progress));
        let outcome = run::run(&self.plan, &pending, self.threads, cancel, |new| {
            subtotals.extend_from_slice(new);
            saver.save(&subtotals, new, || self.header(), on_event)?;
            progress.add(&self.plan, new);
            on_event(Event::Progress(progress));
            Ok(())
        });
        saver.finish(outcome, (&subtotals, resumed), on_event)?;
        Ok((subtotals, progress.resumed()))
    }
}
