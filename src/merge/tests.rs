//! Files that no honest count would write, made with the real writer.

use crate::checkpoint::{CheckpointError, CheckpointFile, Credit, Entry, Header, Worker, Workers};
use crate::engines::Request;
use crate::simd::Backend;
use crate::{Cancel, Counter, Engine, Error, Merged, Puzzle, Shard, Subject};
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::TempDir;

fn puzzle() -> Puzzle {
    Puzzle::new(8).unwrap()
}

fn write(path: &Path, header: Header, entries: impl IntoIterator<Item = Entry>, workers: &Workers) {
    let mut file = CheckpointFile::create(path, header).unwrap();
    file.add(header, entries, workers);
    file.sync().unwrap();
}

/// A file for the four tasks of n=8, with any subtotals.
fn forged(folder: &TempDir, name: &str, subtotals: &[(usize, u128)]) -> PathBuf {
    let request = Request { puzzle: puzzle(), subject: Subject::All, engine: Engine::Backtrack };
    let plan = request.outline(Backend::best()).plan(&Cancel::new()).unwrap();
    let header = Header::new(request, Shard::WHOLE, &plan.tasks);
    assert_eq!(header.tasks, 4);
    let path = folder.path().join(name);
    let entries = subtotals.iter().map(|&(task, subtotal)| Entry { task, subtotal, credit: None });
    write(&path, header, entries, &Workers::new());
    path
}

#[test]
fn subtotals_add_up_past_32_and_64_bits_and_never_wrap() {
    let folder = tempfile::tempdir().unwrap();
    let first = forged(&folder, "first", &[(0, u32::MAX.into()), (1, 2)]);
    let second = forged(&folder, "second", &[(2, u64::MAX.into()), (3, 1 << 70)]);
    assert_eq!(Merged::read([&first, &second]).unwrap().total().unwrap(), Some((1 << 70) + (1 << 64) + (1 << 32)));
    let too_large = forged(&folder, "too large", &[(2, u128::MAX), (3, 0)]);
    assert!(matches!(Merged::read([&first, &too_large]).unwrap().total(), Err(Error::ImpossibleTotal)));
}

#[test]
fn subtotals_that_disagree_are_refused_across_files_within_one_and_in_an_audit() {
    let folder = tempfile::tempdir().unwrap();
    let is_disagreement =
        |error| matches!(error, Some(Error::Checkpoint { problem: CheckpointError::Disagreement { task: 0, .. }, .. }));
    let (right, wrong) = (forged(&folder, "right", &[(0, 8)]), forged(&folder, "wrong", &[(0, 9)]));
    assert!(is_disagreement(Merged::read([&right, &wrong]).err()));
    assert!(is_disagreement(Merged::read([forged(&folder, "both", &[(0, 8), (0, 9)])]).err()));
    let audit = |file| Merged::read([file]).unwrap().audit(1.0, &Cancel::new(), |_| {});
    assert!(is_disagreement(audit(&wrong).err()));
    assert_eq!(audit(&right).unwrap(), 1);
}

#[test]
fn hours_add_up_for_each_device_and_the_time_left_goes_by_the_latest() {
    let (folder, request) = (
        tempfile::tempdir().unwrap(),
        Request { puzzle: Puzzle::new(20).unwrap(), subject: Subject::All, engine: Engine::Stars },
    );
    let plan = request.outline(Backend::best()).plan(&Cancel::new()).unwrap();
    let (order, path) = (Shard::WHOLE.tasks(&plan.tasks), folder.path().join("file"));
    // A GPU takes a microsecond for each unit of weight, and then eight cores take four each.
    let (on_gpu, on_cpu, left) = (&order[..50], &order[50..100], &order[100..]);
    let name = " a\nname\x1b[2J ";
    let workers = Workers::from([(0, Worker::new("9.9.9", true, 1, name)), (1, Worker::new("9.9.9", false, 8, name))]);
    let entries = [(on_gpu, 0, 1), (on_cpu, 1, 4)].into_iter().flat_map(|(tasks, worker, pace)| {
        let credit = move |weight| Some(Credit { worker, microseconds: pace * weight });
        tasks.iter().map(|&task| (task, plan.tasks[task].weight)).map(move |(task, weight)| Entry {
            task,
            subtotal: 0,
            credit: credit(weight),
        })
    });
    write(&path, Header::new(request, Shard::WHOLE, &plan.tasks), entries, &workers);

    let merged = Merged::read([&path, &path]).unwrap();
    let time = |tasks: &[usize]| Duration::from_micros(plan.weight(tasks.iter().copied()) as u64);
    let found: Vec<_> =
        merged.contributions().into_iter().map(|it| (it.is_gpu, it.device, it.tasks, it.time)).collect();
    assert_eq!(
        found,
        [(false, "a name [2J".into(), 50, 4 * time(on_cpu)), (true, "a name [2J".into(), 50, time(on_gpu))]
    );
    assert!(merged.unfinished()[0].time_left.unwrap().abs_diff(time(left) / 2) < Duration::from_millis(1));
}

#[test]
fn a_file_with_other_tasks_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (path, request) =
        (folder.path().join("file"), Request { puzzle: puzzle(), subject: Subject::All, engine: Engine::Backtrack });
    write(&path, Header::new(request, Shard::WHOLE, &[]), [], &Workers::new());
    for error in [Counter::new(puzzle()).checkpoint(&path).run().err(), Merged::read([&path]).err()] {
        assert!(matches!(error, Some(Error::Checkpoint { problem: CheckpointError::OtherPlan, .. })), "{error:?}");
    }
}
