//! From the number of all solutions to that of their orbits, which also tests it.

use super::Counter;
use crate::engines::symmetric_terms;
use crate::{Error, Progress, Shard, Subject, run};

impl Counter {
    /// The number of solutions up to rotation and reflection, given the `total` of all. The puzzle must be an empty
    /// board. It searches only for the solutions that a turn fixes, which takes a tiny part of the time of a count.
    ///
    /// By Burnside's lemma, those and the total add up to a multiple of 8. If they do not, the total is wrong, and this
    /// fails with [`Error::Burnside`]. That proves little: nearly every subtotal is a multiple of 8 anyway.
    ///
    /// ```
    /// use nqueens::{Counter, Puzzle};
    ///
    /// let counter = Counter::new(Puzzle::new(8)?);
    /// assert_eq!(counter.unique_from_total(92, |_| {})?, 12);
    /// assert!(counter.unique_from_total(94, |_| {}).is_err());
    /// # Ok::<(), nqueens::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Burnside`], [`Error::UniqueWithConstraints`], [`Error::Threads`], [`Error::Spawn`] and
    /// [`Error::Cancelled`].
    pub fn unique_from_total(&self, total: u128, mut on_progress: impl FnMut(Progress)) -> Result<u128, Error> {
        self.puzzle.check_unique(true)?;
        let (threads, plan) =
            (run::thread_count(self.threads)?, symmetric_terms(&self.puzzle, Subject::Unique).plan(&self.cancel)?);
        let tasks = Shard::WHOLE.tasks(&plan.tasks);
        let (mut terms, mut progress) = (0, Progress::of(&plan, &tasks, &tasks, threads));
        run::run(&plan, &tasks, threads, &self.cancel, |new| {
            terms += new.iter().map(|counted| counted.subtotal).sum::<u128>();
            progress.add(&plan, new);
            on_progress(progress);
            Ok(())
        })?;
        let sum = total.checked_add(terms).filter(|sum| sum % 8 == 0);
        sum.map(|sum| sum / 8).ok_or(Error::Burnside { total, terms })
    }
}
