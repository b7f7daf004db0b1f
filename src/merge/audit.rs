//! Counting some finished tasks again.

use super::Merged;
use crate::run::{self, Counted};
use crate::simd::Backend;
use crate::{Cancel, CheckpointError, Error, Gpu, InstructionSet, Progress, Source};
use std::hash::{BuildHasher, RandomState};

impl Merged {
    /// Sets the number of threads of an audit. `None` takes the CPUs that the process may use.
    pub fn threads(self, threads: impl Into<Option<usize>>) -> Self {
        Self { threads: threads.into(), ..self }
    }

    /// Sets the instruction set of an audit, and its GPU if it is to have one.
    ///
    /// # Errors
    ///
    /// [`Error::MissingInstructionSet`], or [`Error::Gpu`] with a GPU unless the files are of
    /// [`Engine::Stars`](crate::Engine::Stars).
    pub fn device(mut self, instruction_set: InstructionSet, gpu: Option<&Gpu>) -> Result<Self, Error> {
        self.plan.outline = self.header.request.outline_on(gpu, Backend::new(instruction_set)?)?;
        Ok(self)
    }

    /// The numbers of a random `share` (0 to 1) of the finished tasks, in order. The same seed gives the same ones of
    /// the same files.
    pub fn sample(&self, share: f64, seed: u64) -> Vec<usize> {
        let (mut tasks, mut random): (Vec<_>, _) =
            (self.finished().map(|entry| entry.task).collect(), fastrand::Rng::with_seed(seed));
        tasks.sort_by_cached_key(|_| random.u64(..));
        tasks.truncate((share * tasks.len() as f64).ceil() as usize);
        tasks.sort_unstable();
        tasks
    }

    /// Audits a [`Self::sample`] with a random seed, and returns how many tasks that was.
    ///
    /// # Errors
    ///
    /// Those of [`Self::audit_tasks`].
    pub fn audit(&self, share: f64, cancel: &Cancel, on_progress: impl FnMut(Progress)) -> Result<usize, Error> {
        let tasks = self.sample(share, RandomState::new().hash_one(()));
        self.audit_tasks(&tasks, cancel, on_progress).map(|()| tasks.len())
    }

    /// Counts these tasks again. It is fastest if they are in order, so that those of a group share its data.
    ///
    /// # Errors
    ///
    /// At once, [`Error::NoSuchTask`], [`Error::Threads`] and [`Error::Memory`]. Later,
    /// [`CheckpointError::Disagreement`] if a subtotal comes out differently, [`Error::Cancelled`], [`Error::Spawn`]
    /// and [`Error::Gpu`].
    pub fn audit_tasks(
        &self,
        tasks: &[usize],
        cancel: &Cancel,
        mut on_progress: impl FnMut(Progress),
    ) -> Result<(), Error> {
        let entry = |task: usize| {
            self.entries.get(task).and_then(Option::as_ref).ok_or(Error::NoSuchTask { task, tasks: self.entries.len() })
        };
        tasks.iter().try_for_each(|&task| entry(task).map(drop))?;
        let threads = run::thread_count(self.threads)?;
        self.plan.outline.footprint(threads.min(tasks.len())).check()?;
        let mut progress = Progress::of(&self.plan, tasks, tasks, threads);
        run::run(&self.plan, tasks, threads, cancel, |recounted| {
            for &Counted { task, subtotal: elsewhere, .. } in recounted {
                let (saved, file) = entry(task)?;
                if saved.subtotal != elsewhere {
                    let (here, source_of_other) = (saved.subtotal, Source::Audit);
                    let problem = CheckpointError::Disagreement { task, here, elsewhere, source_of_other };
                    return Err(problem.at(&self.paths[*file]));
                }
            }
            progress.add(&self.plan, recounted);
            on_progress(progress);
            Ok(())
        })
    }
}
