//! Criterion benchmarks of each engine, kernel and feature, on one thread unless the name says otherwise.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use nqueens::probe::Probe;
use nqueens::{Counter, Engine, InstructionSet, Lister, Merged, Puzzle, Shard};
use std::hint::black_box;
use std::ops::ControlFlow;
use std::time::Duration;

fn plain(size: usize) -> Puzzle {
    Puzzle::new(size).unwrap()
}

fn engines(criterion: &mut Criterion) {
    for (engine, sizes) in [(Engine::Backtrack, [14, 15]), (Engine::Checkerboard, [17, 18])] {
        let mut group = criterion.benchmark_group(engine.name());
        for (set, size) in InstructionSet::available().flat_map(|set| sizes.map(|size| (set, size))) {
            let counter = Counter::new(plain(size)).engine(engine).instruction_set(set).threads(1);
            group.bench_function(BenchmarkId::new(set.name(), size), |bencher| bencher.iter(|| counter.run().unwrap()));
        }
    }
}

/// One task that spends its time in each kernel, with its group's data ready.
fn kernels(criterion: &mut Criterion) {
    // At n=20, the first tasks of `checkerboard` have the most crowded colour, and the last ones two equal colours.
    for (kernel, engine, size, place) in [
        ("dfs", Engine::Backtrack, 18, 0.5),
        ("sparse", Engine::Checkerboard, 20, 0.05),
        ("dense", Engine::Checkerboard, 20, 0.95),
    ] {
        for set in InstructionSet::available() {
            let probe = Probe::new(plain(size), engine, set).unwrap();
            let task = (place * probe.tasks() as f64) as usize;
            let count = probe.open(task);
            criterion.bench_function(&format!("kernel/{kernel}/{set}"), |bencher| bencher.iter(|| count(task)));
        }
    }
}

fn features(criterion: &mut Criterion) {
    criterion.bench_function("count(8)", |bencher| bencher.iter(|| nqueens::count(black_box(8)).unwrap()));
    criterion.bench_function("solutions(13)", |bencher| bencher.iter(|| nqueens::solutions(13).unwrap().count()));
    criterion.bench_function("for_each/14/all CPUs", |bencher| {
        bencher.iter(|| Lister::new(plain(14)).for_each(|_| ControlFlow::<()>::Continue(())).unwrap());
    });

    let mut random = fastrand::Rng::with_seed(1);
    let squares = (0..22).flat_map(|row| (0..22).map(move |column| (row, column)));
    let heavy = squares.filter(|_| random.f64() < 0.6).try_fold(plain(22), Puzzle::with_block).unwrap();
    for (name, counter) in [
        ("unique/18", Counter::new(plain(18)).unique(true)),
        ("one queen/18", Counter::new(plain(18).with_queen((4, 7)).unwrap())),
        ("60% blocked/22", Counter::new(heavy)),
    ] {
        criterion.bench_function(name, |bencher| bencher.iter(|| counter.clone().threads(1).run().unwrap()));
    }
}

fn checkpoints(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let counter = Counter::new(plain(16)).engine(Engine::Backtrack).threads(1);
    criterion.bench_function("checkpoint/16", |bencher| {
        let file = folder.path().join("whole");
        bencher.iter(|| (counter.clone().checkpoint(&file).run().unwrap(), std::fs::remove_file(&file)));
    });
    let mut files = vec![];
    criterion.bench_function("merge/1000 files", |bencher| {
        for index in files.len() as u32 + 1..=1000 {
            let file = folder.path().join(index.to_string());
            counter.clone().checkpoint(&file).run_shard(Shard::new(index, 1000).unwrap(), |_| {}).unwrap();
            files.push(file);
        }
        bencher.iter(|| Merged::read(&files).unwrap().total().unwrap());
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2));
    targets = engines, kernels, features, checkpoints
}
criterion_main!(benches);
