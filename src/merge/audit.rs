//! Counting some finished tasks again.

use super::{Dispute, Merged};
use crate::checkpoint::{Entry, Workers, disagreement};
use crate::event::note_threads;
use crate::saved::Crew;
use crate::simd::Backend;
use crate::{Cancel, Engine, Error, Event, Gpu, InstructionSet, Progress, Source, run};
use std::hash::{BuildHasher, RandomState};

/// The entries that an audit has made, and their workers.
#[derive(Default)]
struct Findings {
    entries: Vec<Entry>,
    workers: Workers,
}

impl Merged {
    /// Sets the number of threads of an audit. `None` takes the CPUs that the process may use, or as many as fit in
    /// memory.
    pub fn threads(self, threads: impl Into<Option<usize>>) -> Self {
        Self { threads: threads.into(), ..self }
    }

    /// Sets the instruction set of an audit, and its GPU if it is to have one.
    ///
    /// # Errors
    ///
    /// [`Error::MissingInstructionSet`], or [`Error::Gpu`] with a GPU unless the files are of
    /// [`Engine::Stars`].
    pub fn device(mut self, instruction_set: InstructionSet, gpu: Option<&Gpu>) -> Result<Self, Error> {
        for (nth, work) in self.engines.iter_mut().enumerate() {
            let gpu = gpu.filter(|_| nth == 0 || work.header.request.engine == Engine::Stars);
            work.plan.outline = work.header.request.outline_on(gpu, Backend::new(instruction_set)?)?;
        }
        Ok(Self { instruction_set, gpu: gpu.cloned(), ..self })
    }

    /// The numbers of a random `share` (0 to 1) of the finished tasks, in order. The same seed gives the same ones of
    /// the same files.
    pub fn sample(&self, share: f64, seed: u64) -> Vec<usize> {
        let (mut tasks, mut random): (Vec<_>, _) =
            (self.main().ledger.finished().map(|entry| entry.task).collect(), fastrand::Rng::with_seed(seed));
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
    /// [`CheckpointError::Disagreement`](crate::CheckpointError::Disagreement) if
    /// a subtotal comes out differently, [`Error::Cancelled`], [`Error::Spawn`]
    /// and [`Error::Gpu`].
    pub fn audit_tasks(
        &self,
        tasks: &[usize],
        cancel: &Cancel,
        mut on_progress: impl FnMut(Progress),
    ) -> Result<(), Error> {
        let mut findings = Findings::default();
        let mut on_event = |event: Event| {
            if let Event::Progress(progress) = event {
                on_progress(progress);
            }
        };
        self.count_again(tasks, cancel, &mut findings, &mut on_event)?;
        findings.entries.iter().try_for_each(|new| {
            let differing = self.main().ledger.of_task(new.task).find(|(old, _)| old.subtotal != new.subtotal);
            differing.map_or(Ok(()), |old| Err(disagreement(old, (new, &Source::Audit))))
        })
    }

    /// Counts these tasks again, and takes the new counts into the record. Each confirms its task, or makes it one of
    /// the [`Self::disputes`]. That holds for the finished tasks of a cancelled audit too.
    #[doc(hidden)]
    pub fn record_audit(
        &mut self,
        tasks: &[usize],
        cancel: &Cancel,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<(), Error> {
        let mut findings = Findings::default();
        let outcome = self.count_again(tasks, cancel, &mut findings, on_event);
        if matches!(outcome, Ok(()) | Err(Error::Cancelled)) {
            let ledger = &mut self.engines[0].ledger;
            ledger.add(&findings.entries, Source::Audit);
            ledger.workers.extend(findings.workers);
        }
        outcome
    }

    /// Settles the disputes among these tasks in favour of [`Self::record_audit`], and returns them. The other
    /// subtotals leave the record.
    #[doc(hidden)]
    pub fn settle(&mut self, tasks: &[usize]) -> Vec<Dispute> {
        let (main, mut settled) = (&mut self.engines[0], vec![]);
        for &task in tasks {
            let entries = main.ledger.of_task(task);
            let Some((right, _)) = entries.clone().find(|(_, source)| **source == Source::Audit) else { continue };
            let wrong: Vec<_> =
                entries.map(|(&entry, _)| entry).filter(|entry| entry.subtotal != right.subtotal).collect();
            settled.extend((!wrong.is_empty()).then(|| main.dispute(task)));
            wrong.iter().for_each(|entry| main.ledger.remove(entry));
        }
        self.choose_main();
        settled
    }

    fn count_again(
        &self,
        tasks: &[usize],
        cancel: &Cancel,
        findings: &mut Findings,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<(), Error> {
        let (main, plan) = (self.main(), &self.main().plan);
        if let Some(&task) = tasks.iter().find(|&&task| !main.ledger.has(task)) {
            return Err(Error::NoSuchTask { task, tasks: main.header.tasks });
        }
        let wanted_threads = run::thread_count(self.threads)?.min(tasks.len().max(1));
        let threads = plan.outline.threads(self.threads.map(|_| wanted_threads))?.min(wanted_threads);
        note_threads(threads, wanted_threads, on_event);
        let crew = Crew::new(self.instruction_set, self.gpu.as_ref(), plan.outline.cores(threads));
        findings.workers = crew.describe();
        let mut progress = Progress::of(plan, tasks, tasks, threads);
        run::run(plan, tasks, threads, cancel, |new| {
            findings.entries.extend(new.iter().map(|counted| crew.entry(plan, counted)));
            progress.add(plan, new);
            on_event(Event::Progress(progress));
            Ok(())
        })
    }
}
