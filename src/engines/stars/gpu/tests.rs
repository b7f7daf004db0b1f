//! The device against the CPU. These take the first device that there is, which may be a software one.

use super::program::Sizes;
use super::{Device, OnGpu, adapters};
use crate::engines::stars::tests::{corner_of, past_16_bits};
use crate::engines::tests::listed;
use crate::simd::Backend;
use crate::{Cancel, Error, GpuError, Puzzle};
use std::sync::{Arc, LazyLock};

static DEVICE: LazyLock<Arc<Device>> = LazyLock::new(|| Arc::new(Device::open(Some(0)).unwrap()));

fn with_sizes(sizes: Sizes) -> Result<Arc<Device>, GpuError> {
    Device::with_first_that_fits(adapters::connect(Some(0))?, Some(0), &[sizes]).map(Arc::new)
}

fn on_gpu(puzzle: Puzzle, device: &Arc<Device>) -> OnGpu {
    OnGpu::new(&puzzle, Backend::best(), Arc::clone(device))
}

/// Compares every `step`-th task, and returns their sum.
fn compare_tasks(gpu: &OnGpu, step: usize) -> u128 {
    let (tasks, cancel) = (&*gpu.layouts.tasks, Cancel::new());
    let all: Vec<_> = listed(tasks).into_iter().step_by(step).map(|task| tasks.cells_of(task)).collect();
    let on_cpu: Vec<_> = all.iter().map(|cells| gpu.cpu.count_cells(cells, &cancel).unwrap()).collect();
    assert_eq!(gpu.count_all(&all, &cancel).unwrap(), on_cpu);
    on_cpu.iter().sum()
}

#[test]
fn single_tasks_have_the_subtotals_of_the_cpu() {
    for (size, step) in [(13, 1), (14, 1), (16, 9), (17, 40)] {
        assert!(compare_tasks(&on_gpu(Puzzle::new(size).unwrap(), &DEVICE), step) > 0, "n={size}");
    }
}

#[test]
fn a_corner_of_a_task_of_a_large_board_has_the_subtotal_of_the_cpu() {
    for size in [24, 27] {
        let gpu = on_gpu(Puzzle::new(size).unwrap(), &DEVICE);
        let cells = corner_of(&gpu.layouts.tasks, gpu.phases.len() / 2, usize::MAX);
        let on_cpu = gpu.cpu.count_cells(&cells, &Cancel::new()).unwrap();
        assert!(on_cpu > 0);
        assert_eq!(gpu.count_all(&[cells], &Cancel::new()).unwrap(), [on_cpu], "n={size}");
    }
}

#[test]
fn cells_past_16_bits_come_out_exact_in_either_colour() {
    for puzzle in past_16_bits() {
        assert!(compare_tasks(&on_gpu(puzzle, &DEVICE), 1) > 1 << 16);
    }
}

#[test]
fn lists_that_outgrow_their_room_are_counted_again_in_smaller_batches() {
    // The tally holds three pairs of stars, and the bounds a few roots, so there are many tiles and batches too.
    let device = with_sizes(Sizes { level: 32 * 64, bounds: 4000, tally: 3 * 256 * 35 }).unwrap();
    let gpu = on_gpu(Puzzle::new(14).unwrap(), &device);
    for phase in &gpu.phases {
        *phase.growth.lock().unwrap() = [super::Growth::expecting(0.01); 2];
    }
    assert!(compare_tasks(&gpu, 5) > 0);
    let limits = gpu.phases.iter().flat_map(|phase| phase.growth.lock().unwrap().map(|it| it.most_in_batch(32 * 64)));
    let limits: Vec<_> = limits.collect();
    assert!(limits.iter().any(|&most| most < 32 * 64) && !limits.contains(&0), "{limits:?}");
}

#[test]
fn a_task_that_was_cancelled_halfway_leaves_nothing_behind() {
    let device = with_sizes(Sizes { bounds: 4000, ..Sizes::LEAST }).unwrap();
    let gpu = on_gpu(Puzzle::new(14).unwrap(), &device);
    let (tasks, cancel) = (&*gpu.layouts.tasks, Cancel::new());
    let cells = tasks.cells_of(*listed(tasks).last().unwrap());
    let sides = gpu.layouts.sides(&cells).unwrap();
    let mut placer = super::Placer::new(Backend::best());
    let program = super::Program::new(&sides, device.sizes, [1 << 10; 2], &mut placer, &cancel).unwrap();
    let tables = [0, 1].map(|side| gpu.table(&gpu.phases[cells.phase], &sides, side).unwrap());
    let mut steps = 0;
    let stop_after_one = || {
        steps += 1;
        steps > 2
    };
    assert!(matches!(device.send(&program, &sides, tables, stop_after_one), Err(Error::Cancelled)));
    assert!(compare_tasks(&gpu, 10) > 0);
}

#[test]
fn a_lost_device_and_a_failed_allocation_are_errors() {
    let setup = adapters::connect(Some(0)).unwrap();
    let device = Device::with_first_that_fits(setup.clone(), Some(0), &[Sizes::LEAST]).unwrap();
    let gpu = on_gpu(Puzzle::new(12).unwrap(), &Arc::new(device));
    setup.device.destroy();
    let cells = corner_of(&gpu.layouts.tasks, gpu.phases.len() - 1, 3);
    assert!(matches!(gpu.count_all(&[cells], &Cancel::new()), Err(Error::Gpu(GpuError::Failed(_)))));
    assert!(matches!(with_sizes(Sizes { level: 1 << 40, ..Sizes::LEAST }), Err(GpuError::Failed(_))));
}

#[test]
fn a_device_takes_the_first_buffers_that_fit_and_counts_with_them() {
    let choices = [Sizes { level: 1 << 40, ..Sizes::LEAST }, Sizes::LEAST];
    let device = Device::with_first_that_fits(adapters::connect(Some(0)).unwrap(), Some(0), &choices).unwrap();
    assert_eq!(device.sizes.level, Sizes::LEAST.level);
    super::check(&Arc::new(device)).unwrap();
    assert!(adapters::has_plenty_of(Sizes::LEAST.bytes(), Some(0)));
}

#[test]
fn a_device_that_counts_wrong_fails_its_check_or_its_audit_and_its_work_is_taken_back() {
    let mut device = Device::open(Some(0)).unwrap();
    device.planted_error = 8;
    let device = Arc::new(device);
    assert!(matches!(super::check(&device), Err(Error::Gpu(GpuError::FailedCheck(_)))));

    let folder = tempfile::tempdir().unwrap();
    let (file, counter) = (folder.path().join("file"), crate::Counter::new(Puzzle::new(16).unwrap()).unique(true));
    let on_cpu = counter.clone().engine(crate::Engine::Stars).checkpoint(&file);
    on_cpu.run().unwrap();
    let good: String = std::fs::read_to_string(&file).unwrap().split_inclusive('\n').take(30).collect();
    std::fs::write(&file, &good).unwrap();
    for counter in [on_cpu.clone(), counter.autosave(folder.path(), std::time::Duration::ZERO)] {
        let error = counter.gpu(crate::Gpu::unchecked(Arc::clone(&device))).run().unwrap_err();
        assert!(
            matches!(error, Error::Gpu(GpuError::Disagreement { on_gpu, on_cpu, .. }) if on_gpu == on_cpu + 8),
            "{error}"
        );
        let text = std::fs::read_to_string(&file).unwrap();
        let is_only_described = |rest: &str| rest.lines().all(|line| line.starts_with("worker"));
        assert!(
            text.strip_prefix(&good).is_some_and(is_only_described) && std::fs::read_dir(&folder).unwrap().count() == 1
        );
    }
    assert_eq!(on_cpu.run().unwrap().solutions, 1_846_955);
}
