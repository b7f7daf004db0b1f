//! The device against the CPU. These take the first device that there is, which may be a software one.

mod choice;
mod faults;
mod shaders;

use super::device::{Job, Settings};
use super::launch::FEW_LISTS;
use super::program::{Program, Sizes};
use super::{Card, Growth, OnGpu, Placer, adapters};
use crate::engines::stars::layout::ByRole;
use crate::engines::stars::tests::{corner_of, past_16_bits};
use crate::engines::tests::listed;
use crate::simd::Backend;
use crate::{Cancel, Error, Puzzle};
use std::sync::{Arc, LazyLock, Mutex};

static ADAPTER: LazyLock<wgpu::Adapter> = LazyLock::new(|| adapters::find(Some(0)).unwrap());

/// The card as users get it, but that a kernel which leaves its buffers fails.
static CARD: LazyLock<Arc<Card>> = LazyLock::new(|| Arc::new(Card::open_with(&ADAPTER, &checked()).unwrap()));

fn checked() -> Settings {
    Settings { translate: |kernel| shaders::with_checked_indices(&kernel.wgsl()), ..adapters::settings(&ADAPTER) }
}

/// A card that has had no trial.
fn untried(settings: &Settings) -> Arc<Card> {
    Arc::new(Card { device: super::device::Device::new(&ADAPTER, settings).unwrap(), passed: Mutex::default() })
}

fn on_gpu(puzzle: Puzzle, card: &Arc<Card>) -> OnGpu {
    OnGpu::new(&puzzle, Backend::best(), Arc::clone(card))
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
        assert!(compare_tasks(&on_gpu(Puzzle::new(size).unwrap(), &CARD), step) > 0, "n={size}");
    }
}

#[test]
fn a_corner_of_a_task_of_a_large_board_has_the_subtotal_of_the_cpu() {
    for size in [24, 27] {
        let gpu = on_gpu(Puzzle::new(size).unwrap(), &CARD);
        let cells = corner_of(&gpu.layouts.tasks, gpu.phases.len() / 2, usize::MAX);
        let on_cpu = gpu.cpu.count_cells(&cells, &Cancel::new()).unwrap();
        assert!(on_cpu > 0);
        assert_eq!(gpu.count_all(&[cells], &Cancel::new()).unwrap(), [on_cpu], "n={size}");
    }
}

#[test]
fn cells_past_16_bits_come_out_exact_in_either_colour() {
    for puzzle in past_16_bits() {
        assert!(compare_tasks(&on_gpu(puzzle, &CARD), 1) > 1 << 16);
    }
}

#[test]
fn the_trials_with_the_fewest_and_the_most_free_columns_pass() {
    for (light, crowded) in [(16, 2), (2, 15), (14, 4)] {
        CARD.try_finishing(ByRole { light, crowded }, &Cancel::new()).unwrap();
    }
}

#[test]
fn lists_that_outgrow_their_room_are_counted_again_in_smaller_batches() {
    // The tally holds three pairs of stars, and the bounds a few roots, so there are many tiles and batches too.
    let sizes = Sizes { level: 32 * 64, bounds: 4000, tally: 3 * 256 * 35 };
    let gpu = on_gpu(Puzzle::new(14).unwrap(), &untried(&Settings { sizes: vec![sizes], ..checked() }));
    for phase in &gpu.phases {
        *phase.growth.lock().unwrap() = ByRole::from_fn(|_| Growth::expecting(0.01));
    }
    assert!(compare_tasks(&gpu, 5) > 0);
    let growths = gpu.phases.iter().map(|phase| *phase.growth.lock().unwrap()).flat_map(|it| [it.light, it.crowded]);
    let limits: Vec<_> = growths.map(|growth| growth.most_in_batch(sizes.level)).collect();
    assert!(limits.iter().any(|&most| most < sizes.level) && !limits.contains(&0), "{limits:?}");
}

#[test]
fn a_task_that_was_cancelled_halfway_leaves_nothing_behind() {
    let card = untried(&Settings { sizes: vec![Sizes { bounds: 4000, ..Sizes::LEAST }], ..checked() });
    let (gpu, device) = (on_gpu(Puzzle::new(14).unwrap(), &card), &card.device);
    let cells = gpu.layouts.tasks.cells_of(*listed(&*gpu.layouts.tasks).last().unwrap());
    let sides = &gpu.layouts.sides(&cells).unwrap();
    let (most_in_batch, placer) = (ByRole::from_fn(|_| 4), &mut Placer::new(Backend::best()));
    let program = &Program::new(sides, device.scratch.sizes, most_in_batch, placer, &Cancel::new()).unwrap();
    let job = Job { program, sides, classes: &device.upload_classes(sides).unwrap(), few_lists: FEW_LISTS };
    let mut submissions = 0..;
    assert!(matches!(device.send(job, || submissions.next() > Some(0)), Err(Error::Cancelled)));
    assert!(compare_tasks(&gpu, 10) > 0);
}

#[test]
fn dropping_a_card_gives_its_memory_back() {
    let card = untried(&checked());
    compare_tasks(&on_gpu(Puzzle::new(12).unwrap(), &card), 10);
    let (device, bytes) = (card.device.connection.device.clone(), card.device.scratch.sizes.bytes());
    // Only Vulkan keeps a report.
    let in_use = || device.generate_allocator_report().map(|report| report.total_allocated_bytes);
    assert!(in_use().is_none_or(|in_use| in_use >= bytes));
    drop(card);
    assert!(in_use().is_none_or(|in_use| in_use < 1 << 20), "{:?}", in_use());
}
