//! The frozen task lists against their fixtures, and helpers for the engines' own tests.

use super::{Engine, Request};
use crate::checkpoint::Fingerprint;
use crate::run::{Executor, Task, TaskList};
use crate::simd::Backend;
use crate::{Cancel, Puzzle, Shard, Square, Subject};

pub fn listed(list: &dyn TaskList) -> Vec<Task> {
    let mut tasks = vec![];
    let mut keep = |task| {
        tasks.push(task);
        Ok(())
    };
    list.for_each(&mut keep).unwrap();
    tasks
}

/// For an executor that knows its tasks by name.
pub fn subtotal_of(executor: &dyn Executor, task: Task) -> u128 {
    executor.open(task).count(&[(0, task)], &Cancel::new()).unwrap()[0]
}

/// From `ENGINE N [unique] [Qrow,column]… [Xrow,column]…`.
fn parse(request: &str) -> Request {
    let words: Vec<_> = request.split(' ').collect();
    let mark = |puzzle: Puzzle, word: &&str| match word.split_at(1) {
        ("Q", square) => puzzle.with_queen(square.parse::<Square>().unwrap()).unwrap(),
        ("X", square) => puzzle.with_block(square.parse::<Square>().unwrap()).unwrap(),
        _ => puzzle,
    };
    Request {
        puzzle: words[2..].iter().fold(Puzzle::new(words[1].parse().unwrap()).unwrap(), mark),
        subject: if words.contains(&"unique") { Subject::Unique } else { Subject::All },
        engine: *Engine::ALL.iter().find(|engine| engine.name() == words[0]).unwrap(),
    }
}

/// The number of tasks, their fingerprint and, if asked, the CRC of how they are dealt to 1,000 shards.
fn describe(request: Request, with_deal: bool) -> String {
    let (mut len, mut fingerprint, mut tasks) = (0, Fingerprint::default(), vec![]);
    let mut add = |task: Task| {
        assert!(task.weight > 0);
        len += 1;
        fingerprint.add(task);
        tasks.extend(with_deal.then_some(task));
        Ok(())
    };
    let outline = request.outline(Backend::best());
    outline.for_each(&mut add).unwrap();
    assert!(len <= outline.most_tasks(), "{request}");
    let mut deal = crc32fast::Hasher::new();
    for (shard, task) in Shard::deal(&tasks, 1000) {
        deal.update([shard.index(), task as u32].map(u32::to_le_bytes).as_flattened());
    }
    let deal = if with_deal { format!("{:08x}", deal.finalize()) } else { "-".into() };
    format!("{len} {:08x} {deal}", fingerprint.finish())
}

fn check_pinned(fixture: &str) {
    for line in fixture.lines().filter(|line| !line.starts_with('#')) {
        let (request, pinned) = line.split_once(": ").unwrap();
        assert_eq!(describe(parse(request), !pinned.ends_with('-')), pinned, "{request}");
    }
}

#[test]
fn the_task_lists_are_those_of_release_0_1_0() {
    check_pinned(include_str!("../../tests/fixtures/v1-task-lists.txt"));
}

#[test]
fn the_task_lists_of_stars_are_as_they_were_first_made() {
    check_pinned(include_str!("../../tests/fixtures/v1-stars-task-lists.txt"));
}
