//! Counting several times over, for benchmarks.

use super::Counter;
use crate::{Count, Error, Shard, run};
use std::time::Instant;

impl Counter {
    /// Counts so many `times`, but at least once. It reads and writes no checkpoint.
    ///
    /// The counts share one plan and one pool of threads, and each starts on the threads that the one before it leaves
    /// idle. So the time is that of counting even where one count is over before hundreds of threads have started.
    /// It keeps a number for each task of each count.
    /// It fails with [`Error::Unrepeatable`] if two counts differ.
    #[doc(hidden)]
    pub fn run_repeatedly(&self, times: usize) -> Result<Count, Error> {
        let (start, (request, outline)) = (Instant::now(), self.outline_anew()?);
        let threads = outline.threads(self.threads)?;
        let mut run = self.new_run(request.engine, threads);
        let plan = outline.plan(&self.cancel)?;
        let (pending, mut subtotals) =
            (Shard::WHOLE.tasks(&plan.tasks).repeat(times.max(1)), vec![None; plan.tasks.len()]);
        run::run(&plan, &pending, threads, &self.cancel, |new| {
            new.iter().for_each(|counted| run.add(&plan, counted));
            let differs = new.iter().find(|it| *subtotals[it.task].get_or_insert(it.subtotal) != it.subtotal);
            differs.map_or(Ok(()), |counted| Err(Error::Unrepeatable(counted.task)))
        })?;
        run.elapsed = start.elapsed();
        Ok(Count { solutions: request.total(subtotals.into_iter().flatten())?, run })
    }
}
