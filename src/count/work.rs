//! The work of one call: the tasks that a checkpoint already has, and those that are left.

use super::event::Event;
use super::ledger::Ledger;
use super::saver::Saver;
use crate::checkpoint::{CheckpointFile, Header, Saved};
use crate::engines::Request;
use crate::run::{self, Outline};
use crate::{Cancel, Error, InstructionSet, Progress, Shard};
use std::sync::Arc;

pub struct Work {
    pub ledger: Ledger,
    progress: Progress,
    pending: Vec<usize>,
    /// The checkpoint that was resumed, ready for more.
    pub resumed_file: Option<CheckpointFile>,
}

impl Work {
    /// Plans the count, and takes over what an `opened` checkpoint has. A refusal leaves that file as it was.
    pub fn prepare(
        (request, shard): (Request, Shard),
        opened: Option<(CheckpointFile, Saved)>,
        outline: Outline,
        (threads, instruction_set): (usize, InstructionSet),
        cancel: &Cancel,
    ) -> Result<Self, Error> {
        let footprint = outline.footprint(threads);
        match &opened {
            // The file may be finished, and then it gives its total on any machine.
            Some((file, saved)) => saved.header.expect_count(request, shard).map_err(|it| it.at(file.path()))?,
            None => footprint.check()?,
        }
        let plan = Arc::new(outline.plan(cancel)?);
        let share = shard.tasks(&plan.tasks);
        let (mut resumed, mut pending, mut resumed_file) = (vec![], share.clone(), None);
        if let Some((mut file, saved)) = opened {
            Header::new(request, shard, &plan.tasks).expect(&saved.header).map_err(|it| it.at(file.path()))?;
            pending.retain(|task| !saved.entries.contains_key(task));
            if !pending.is_empty() {
                footprint.check()?;
                file.resume(&saved)?;
            }
            (resumed, resumed_file) = (saved.entries.into_values().collect(), Some(file));
        }
        let progress = Progress::of(&plan, &share, &pending, threads);
        let (counted, workers) = (Vec::with_capacity(pending.len()), Default::default());
        let ledger = Ledger { request, shard, plan, threads, instruction_set, resumed, counted, workers };
        Ok(Self { ledger, progress, pending, resumed_file })
    }

    /// Counts what is left. Returns all finished tasks, and the share of the work that was there already.
    pub fn count(
        self,
        mut saver: Saver,
        cancel: &Cancel,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<(Ledger, f64), Error> {
        let Self { mut ledger, mut progress, pending, .. } = self;
        let plan = Arc::clone(&ledger.plan);
        on_event(Event::Progress(progress));
        let outcome = run::run(&plan, &pending, ledger.threads, cancel, |new| {
            ledger.counted.extend_from_slice(new);
            saver.save(&ledger, new.len(), on_event)?;
            progress.add(&plan, new);
            on_event(Event::Progress(progress));
            Ok(())
        });
        saver.finish(outcome, &ledger, on_event)?;
        Ok((ledger, progress.resumed()))
    }
}
