//! Counting several times over, for benchmarks.

use super::Counter;
use crate::{Count, Error, Run, Shard, run};
use std::time::Instant;

impl Counter {
    /// Counts so many `times`, but at least once. It reads and writes no checkpoint.
    ///
    /// The counts share one plan and one pool of threads, and each starts on the threads that the one before it leaves
    /// idle. So the time is that of counting even where one count is over before hundreds of threads have started.
    /// It keeps a number for each task of each count.
    ///
    /// # Errors
    ///
    /// Those of [`Self::run`], and [`Error::Unrepeatable`] if two counts differ.
    pub fn run_repeatedly(&self, times: usize) -> Result<Count, Error> {
        let (start, (request, threads, outline)) = (Instant::now(), self.outline_anew()?);
        outline.footprint(threads).check()?;
        let plan = outline.plan(&self.cancel)?;
        let (pending, mut subtotals) =
            (Shard::WHOLE.tasks(&plan.tasks).repeat(times.max(1)), vec![None; plan.tasks.len()]);
        run::run(&plan, &pending, threads, &self.cancel, |new| {
            let differs = new.iter().find(|it| *subtotals[it.task].get_or_insert(it.subtotal) != it.subtotal);
            differs.map_or(Ok(()), |counted| Err(Error::Unrepeatable(counted.task)))
        })?;
        let (engine, instruction_set) = (request.engine, self.instruction_set);
        let run = Run { engine, instruction_set, threads, elapsed: start.elapsed(), resumed: 0.0 };
        Ok(Count { solutions: request.total(subtotals.into_iter().flatten())?, run })
    }
}
