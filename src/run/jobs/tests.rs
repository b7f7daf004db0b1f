//! The runner's promises, on made-up tasks.

use super::{lock, run};
use crate::Error;
use crate::run::{Cancel, Cancelled, Counted, Executor, Group, Outline, Plan, Shard, Task, TaskList, Visit};
use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

const GROUP_SIZE: usize = 10;
const OPEN_GROUPS: usize = 3;

struct Numbered(usize);

impl TaskList for Numbered {
    fn most_tasks(&self) -> usize {
        self.0
    }

    fn for_each(&self, visit: &mut Visit) -> Result<(), Cancelled> {
        (0..self.0).try_for_each(|number| visit(Task { group: (number / GROUP_SIZE) as u32, name: 0, weight: 1 }))
    }
}

/// What the executor saw.
#[derive(Default)]
struct Log {
    batches: Mutex<Vec<Vec<usize>>>,
    open: AtomicUsize,
    most_open: AtomicUsize,
}

type Work = dyn Fn(usize, &Cancel) -> Result<u128, Error> + Send + Sync;

struct Spy {
    log: Arc<Log>,
    batch_size: usize,
    work: Box<Work>,
}

impl Executor for Spy {
    fn nanoseconds(&self) -> f64 {
        1e9
    }

    fn memory(&self, _: usize) -> u64 {
        0
    }

    fn open_groups(&self, _: usize) -> usize {
        OPEN_GROUPS
    }

    fn batch_size(&self) -> Option<usize> {
        Some(self.batch_size)
    }

    fn open(&self, _: Task) -> Box<dyn Group + '_> {
        self.log.most_open.fetch_max(self.log.open.fetch_add(1, SeqCst) + 1, SeqCst);
        Box::new(OpenGroup(self))
    }
}

struct OpenGroup<'a>(&'a Spy);

impl Group for OpenGroup<'_> {
    fn count(&self, batch: &[(usize, Task)], cancel: &Cancel) -> Result<Vec<u128>, Error> {
        lock(&self.0.log.batches).push(batch.iter().map(|&(number, _)| number).collect());
        batch.iter().map(|&(number, _)| (self.0.work)(number, cancel)).collect()
    }
}

impl Drop for OpenGroup<'_> {
    fn drop(&mut self) {
        self.0.log.open.fetch_sub(1, SeqCst);
    }
}

fn plan(batch_size: usize, work: Box<Work>) -> (Plan, Arc<Log>) {
    let log = Arc::new(Log::default());
    let outline = Outline::new(Arc::new(Numbered(200)), Spy { log: Arc::clone(&log), batch_size, work });
    (outline.plan(&Cancel::new()).unwrap(), log)
}

/// The outcome, and the subtotals that were reported.
fn run_all(plan: &Plan, threads: usize) -> (Result<(), Error>, Vec<(usize, u128)>) {
    let mut reported = vec![];
    let report = |new: &[Counted]| {
        reported.extend(new.iter().map(|it| (it.task, it.subtotal)));
        Ok(())
    };
    (run(plan, &Shard::WHOLE.tasks(&plan.tasks), threads, &Cancel::new(), report), reported)
}

#[test]
fn as_many_tasks_run_at_once_as_there_are_threads() {
    for threads in [2, 17] {
        let (seen, changed) = (Mutex::new(HashSet::new()), Condvar::new());
        // No task ends until every thread has one. The timeout only turns a hang into a failure.
        let meet = move |_, _: &Cancel| {
            lock(&seen).insert(rayon::current_thread_index().unwrap());
            changed.notify_all();
            let met = changed.wait_timeout_while(lock(&seen), Duration::from_secs(60), |seen| seen.len() < threads);
            if met.unwrap().1.timed_out() { Err(Error::Cancelled) } else { Ok(1) }
        };
        let (outcome, reported) = run_all(&plan(1, Box::new(meet)).0, threads);
        assert!(outcome.is_ok() && reported.len() == 200);
    }
}

#[test]
fn tasks_start_in_the_order_of_work_in_batches_of_one_group() {
    let (plan, log) = plan(4, Box::new(|number, _| Ok(number as u128)));
    let (_, reported) = run_all(&plan, 1);
    let order = Shard::WHOLE.tasks(&plan.tasks);
    assert!(lock(&log.batches).iter().eq(order.chunks(GROUP_SIZE).flat_map(|group| group.chunks(4))));
    assert!(reported.into_iter().eq(order.into_iter().map(|number| (number, number as u128))));
}

#[test]
fn no_more_groups_are_open_than_the_executor_allows() {
    let (plan, log) = plan(1, Box::new(|_, _| Ok(1)));
    assert_eq!(run_all(&plan, 64).1.len(), 200);
    assert!((1..=OPEN_GROUPS).contains(&log.most_open.load(SeqCst)));
    assert_eq!(log.open.load(SeqCst), 0);
}

#[test]
fn a_failure_stops_the_other_tasks_and_keeps_what_was_finished() {
    let started = AtomicUsize::new(0);
    let work = move |_, cancel: &Cancel| match started.fetch_add(1, SeqCst) {
        ..5 => Ok(1),
        5 => Err(Error::ImpossibleTotal),
        _ => loop {
            cancel.check()?;
            std::thread::yield_now();
        },
    };
    let (outcome, reported) = run_all(&plan(1, Box::new(work)).0, 3);
    assert!(matches!(outcome, Err(Error::ImpossibleTotal)) && reported.len() == 5, "{outcome:?}");
}

#[test]
fn every_task_is_in_one_shard_however_heavy_or_light() {
    let tasks = [0.0, 1e30, f64::INFINITY, f64::NAN, 0.0].map(|estimate| Task::weighing(estimate, 0, 0));
    for count in [1, 2, 7, 1000] {
        let shards = (1..=count).map(|index| Shard::new(index, count).unwrap());
        let mut dealt: Vec<_> = shards.flat_map(|shard| shard.tasks(&tasks)).collect();
        dealt.sort_unstable();
        assert_eq!(dealt, [0, 1, 2, 3, 4]);
    }
}
