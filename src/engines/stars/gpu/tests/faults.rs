//! Kernels that count wrong, as a driver might compile them. tests/cli/gpu_faults.rs has drivers that fail.

use super::{ADAPTER, untried};
use crate::engines::stars::gpu::device::Settings;
use crate::engines::stars::gpu::encoder::Translate;
use crate::engines::stars::gpu::kernels::finish::Shape;
use crate::engines::stars::gpu::kernels::threads::Team;
use crate::engines::stars::gpu::shaders::Kernel;
use crate::engines::stars::gpu::{Card, adapters};
use crate::engines::stars::layout::ByRole;
use crate::{Counter, Engine, Error, Gpu, GpuError, Puzzle};
use std::sync::Arc;

/// The kernel's shader, in which a `wrong` function takes the place of the `right` one if it `is_hit`.
fn miscompiled(kernel: Kernel, is_hit: bool, [right, wrong]: [&str; 2]) -> String {
    if is_hit { kernel.wgsl().replace(right, wrong) } else { kernel.wgsl() }
}

const MISCOUNT: [&str; 2] = ["countOneBits(", "2u * countOneBits("];

fn settings(translate: Translate) -> Settings {
    Settings { translate, ..adapters::settings(&ADAPTER) }
}

#[test]
fn a_card_does_not_open_with_a_wrong_variant_of_grow_or_a_wrong_turn() {
    let faults: [Translate; _] = [
        |kernel| miscompiled(kernel, matches!(kernel, Kernel::Grow(Team { threads: 32, .. })), [" | ", " & "]),
        |kernel| miscompiled(kernel, matches!(kernel, Kernel::Grow(Team { threads: 256, .. })), [" | ", " & "]),
        |kernel| miscompiled(kernel, kernel == Kernel::Turn, ["u32(65535)", "u32(3)"]),
    ];
    for fault in faults {
        assert!(matches!(Card::open_with(&ADAPTER, &settings(fault)), Err(Error::Gpu(GpuError::FailedCheck(_)))));
    }
}

#[test]
fn a_count_does_not_start_with_a_wrong_variant_of_finish() {
    // Only the last phase of n=16 has so many free columns in the crowded colour.
    fn is_rare(kernel: Kernel) -> bool {
        matches!(kernel, Kernel::Finish(Shape { free: 6, is_crowded: true, .. }))
    }
    let card = Card::open_with(&ADAPTER, &settings(|kernel| miscompiled(kernel, is_rare(kernel), MISCOUNT))).unwrap();
    let mut done = 0.0;
    let counted = Counter::new(Puzzle::new(16).unwrap()).gpu(Gpu::from_card(card)).run_with(|event| {
        if let crate::Event::Progress(progress) = event {
            done = progress.done();
        }
    });
    assert!(matches!(counted, Err(Error::Gpu(GpuError::FailedCheck(_)))) && done == 0.0);
}

/// A card that got through its trials, and then counts wrong.
fn gone_bad() -> Gpu {
    let card = Arc::into_inner(untried(&settings(|kernel| miscompiled(kernel, true, MISCOUNT)))).unwrap();
    let all = (0..=16).flat_map(|light| (0..=16).map(move |crowded| ByRole { light, crowded }));
    card.passed.lock().unwrap().extend(all);
    Gpu::from_card(card)
}

#[test]
fn a_card_that_counts_wrong_fails_its_audit_and_its_work_is_taken_back() {
    let (gpu, folder) = (gone_bad(), tempfile::tempdir().unwrap());
    let (file, counter) = (folder.path().join("file"), Counter::new(Puzzle::new(16).unwrap()).unique(true));
    let on_cpu = counter.clone().engine(Engine::Stars).checkpoint(&file);
    on_cpu.run().unwrap();
    let good: String = std::fs::read_to_string(&file).unwrap().split_inclusive('\n').take(30).collect();
    std::fs::write(&file, &good).unwrap();
    for counter in [on_cpu.clone(), counter.autosave(folder.path(), std::time::Duration::ZERO)] {
        let error = counter.gpu(gpu.clone()).run().unwrap_err();
        assert!(
            matches!(error, Error::Gpu(GpuError::Disagreement { on_gpu, on_cpu, .. }) if on_gpu == 4 * on_cpu),
            "{error}"
        );
        let added = std::fs::read_to_string(&file).unwrap().strip_prefix(&good).unwrap().to_owned();
        assert!(added.lines().all(|line| line.starts_with("worker")) && folder.path().read_dir().unwrap().count() == 1);
    }
    assert_eq!(on_cpu.run().unwrap().solutions, 1_846_955);
}
