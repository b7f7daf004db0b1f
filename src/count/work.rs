//! One run: from the work that earlier runs have saved to the last subtotal.

use super::{Counter, Run, estimate};
use crate::checkpoint::{Header, Source, disagreement};
use crate::event::note_threads;
use crate::run::{self, Counted, Plan};
use crate::saved::{Crew, Earlier};
use crate::{Engine, Error, Event, Progress, SavedWork, Shard};
use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// An automatic file is not resumed if that should take this many times as long as starting anew.
const MOST_TIMES_SLOWER: f64 = 6.0;

impl Counter {
    /// Counts what is left of a shard, and returns the subtotals of all its tasks.
    pub(super) fn count(
        &self,
        shard: Shard,
        owner: &SavedWork,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<(Vec<u128>, Run), Error> {
        let (start, backend) = (Instant::now(), self.check_settings()?);
        let mut earlier = self.open_earlier(owner, on_event)?;
        let request = self.request(earlier.engine());
        let outline = request.outline_on(self.gpu.as_ref(), backend)?;
        earlier.accept(request, shard)?;
        // Saved work may be finished, and then it gives its total on any machine.
        let fitting = match outline.threads(self.threads) {
            Err(refusal) if earlier.engine().is_none() => return Err(refusal),
            fitting => fitting,
        };

        let plan = outline.plan(&self.cancel)?;
        let (header, share) = (Header::new(request, shard, &plan.tasks), shard.tasks(&plan.tasks));
        let ledger = earlier.ledger(&header, on_event)?;
        let (finished, pending): (Vec<_>, Vec<_>) = share.iter().partition(|&&task| ledger.has(task));
        let wanted_threads = run::thread_count(self.threads)?;
        let threads = if pending.is_empty() { wanted_threads } else { fitting? };
        note_threads(threads, wanted_threads, on_event);
        let mut progress = Progress::of(&plan, &share, &pending, threads);
        if earlier.found().is_some() || !finished.is_empty() && !pending.is_empty() {
            on_event(Event::Resuming { done: progress.resumed(), found: earlier.found() });
        }

        let mut run = Run { resumed: progress.resumed(), ..self.new_run(request.engine, threads) };
        let mut subtotals = Vec::with_capacity(share.len());
        for entries in finished.iter().map(|&task| ledger.of_task(task).map(|(entry, _)| entry)) {
            subtotals.extend(entries.clone().take(1).map(|entry| entry.subtotal));
            entries.filter_map(|entry| ledger.credit(entry)).for_each(|(worker, time)| run.charge(worker.is_gpu, time));
        }
        let overdue = ledger.unaudited(&finished).into_iter();
        let overdue: BTreeMap<_, _> = overdue.map(|(&entry, source)| (entry.task, (entry, source.clone()))).collect();
        drop(ledger);

        let crew = Crew::new(self.instruction_set, self.gpu.as_ref(), plan.outline.cores(threads));
        let mut saver = earlier.into_saver((header, &crew), &finished, !pending.is_empty(), start, on_event)?;
        on_event(Event::Progress(progress));
        let outcome = run::run_and_audit(
            &plan,
            &pending,
            &Vec::from_iter(overdue.keys().copied()),
            threads,
            &self.cancel,
            |new| {
                for counted in new {
                    subtotals.extend((!counted.is_audit).then_some(counted.subtotal));
                    run.add(&plan, counted);
                }
                saver.save(new.iter().map(|counted| crew.entry(&plan, counted)), on_event)?;
                // The file now has both subtotals of a task that differs, so no later run or merge takes the wrong one.
                for counted in new {
                    if let Some((saved, source)) =
                        overdue.get(&counted.task).filter(|it| it.0.subtotal != counted.subtotal)
                    {
                        return Err(disagreement((saved, source), (&crew.entry(&plan, counted), &Source::Audit)));
                    }
                }
                progress.add(&plan, new);
                on_event(Event::Progress(progress));
                Ok(())
            },
        );
        let is_whole = outcome.is_ok() && shard == Shard::WHOLE;
        saver.finish(outcome, on_event).inspect_err(|_| {
            let total = request.total(subtotals.iter().copied()).ok().filter(|_| is_whole);
            total.iter().for_each(|total| {
                on_event(Event::Note(&format!("note: the count is {total}, but it is not all saved")))
            });
        })?;
        Ok((subtotals, Run { elapsed: start.elapsed(), ..run }))
    }

    /// An automatic file of another engine than the best is welcome too, as after an upgrade, unless it is far slower
    /// to finish.
    fn open_earlier(&self, owner: &SavedWork, on_event: &mut dyn FnMut(Event)) -> Result<Earlier, Error> {
        let mut earlier = Earlier::open(owner, &self.places)?;
        let fixed = self.engine.or(earlier.engine()).or(self.gpu.as_ref().map(|_| Engine::Stars));
        let anew = LazyCell::new(|| self.clone().engine(fixed).estimate().unwrap_or(Duration::MAX).as_secs_f64());
        let time_for = |engine, left: f64| {
            if let Some(fixed) = fixed.filter(|&fixed| fixed != engine) {
                return Err(format!("its engine is {engine}, and this count's is {fixed}"));
            } else if left == 0.0 {
                return Ok(Duration::ZERO);
            }
            let time = self.clone().engine(engine).estimate().map_err(|error| error.to_string())?.as_secs_f64() * left;
            let too_slow = || format!("starting anew is far faster than finishing it; --engine {engine} resumes it");
            if time <= MOST_TIMES_SLOWER * *anew { Ok(estimate::duration(time)) } else { Err(too_slow()) }
        };
        earlier.find_automatic((self.puzzle, self.subject), &time_for, on_event);
        Ok(earlier)
    }

    /// A run that has counted nothing yet.
    pub(super) fn new_run(&self, engine: Engine, threads: usize) -> Run {
        Run {
            engine,
            instruction_set: self.instruction_set,
            threads,
            elapsed: Duration::ZERO,
            resumed: 0.0,
            core_time: Duration::ZERO,
            gpu_time: Duration::ZERO,
            used_gpu: false,
        }
    }
}

impl Run {
    pub(super) fn add(&mut self, plan: &Plan, counted: &Counted) {
        let is_gpu = Crew::is_on_gpu(plan, counted);
        self.used_gpu |= is_gpu;
        self.charge(is_gpu, counted.effort);
    }

    fn charge(&mut self, is_gpu: bool, time: Duration) {
        let sum = if is_gpu { &mut self.gpu_time } else { &mut self.core_time };
        *sum = sum.saturating_add(time);
    }
}
