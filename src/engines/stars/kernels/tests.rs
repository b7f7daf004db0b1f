//! The kernels against the definition of a task.

use super::Cpu;
use crate::engines::cells::placements::Placer;
use crate::engines::stars::layout::Layouts;
use crate::engines::stars::tasks::Tasks;
use crate::engines::stars::tests::{corner_of, past_16_bits};
use crate::engines::tests::listed;
use crate::simd::Backend;
use crate::{Cancel, Puzzle};
use std::sync::Arc;

fn cpu(puzzle: &Puzzle, backend: Backend) -> Cpu {
    Cpu::new(Arc::new(Layouts::new(Arc::new(Tasks::new(puzzle)))), backend)
}

#[test]
fn every_task_has_the_subtotal_of_its_definition_even_if_its_levels_overflow() {
    let constrained = Puzzle::new(13).unwrap().with_queen((3, 5)).unwrap().with_block((0, 0)).unwrap();
    for puzzle in (0..=14).map(|size| Puzzle::new(size).unwrap()).chain([constrained]) {
        let (tasks, placer) = (Tasks::new(&puzzle), &mut Placer::new(Backend::best()));
        let by_cells = |&task| tasks.cells_of(task).count_one_by_one(&tasks.split.colours, placer, &Cancel::new());
        let defined: Vec<_> = listed(&tasks).iter().map(by_cells).collect();
        // With room for 100 placements the patterns are split, and with none the kernels give up.
        for (backend, level) in Backend::available().flat_map(|backend| [1 << 20, 100, 0].map(|level| (backend, level)))
        {
            let mut cpu = cpu(&puzzle, backend);
            cpu.sizes.level = level;
            let counted: Vec<_> = listed(&tasks).into_iter().map(|task| cpu.count(task, &Cancel::new())).collect();
            assert_eq!(counted, defined, "{puzzle:?} {backend:?} {level}");
        }
    }
}

/// Keys have up to nine queens here, and a seed has too many patterns for one class.
#[test]
fn a_corner_of_a_task_of_each_phase_of_large_boards_has_the_subtotal_of_its_definition() {
    let mut with_solutions = 0;
    for size in [23, 25, 27, 30] {
        let cpu = cpu(&Puzzle::new(size).unwrap(), Backend::best());
        let tasks = &cpu.layouts.tasks;
        for phase in
            (0..tasks.blocks.len()).filter(|&it| tasks.split.phases[it].queens.iter().all(|it| it.in_query <= 9))
        {
            let cells = corner_of(tasks, phase, 3);
            let defined =
                cells.count_one_by_one(&tasks.split.colours, &mut Placer::new(Backend::best()), &Cancel::new());
            assert_eq!(cpu.count_cells(&cells, &Cancel::new()), defined, "n={size}, phase {phase}");
            with_solutions += usize::from(defined != Ok(0));
        }
    }
    assert!(with_solutions >= 5, "{with_solutions}");
}

#[test]
fn cells_past_16_bits_come_out_exact_on_every_back_end() {
    for puzzle in past_16_bits() {
        let (tasks, placer) = (Tasks::new(&puzzle), &mut Placer::new(Backend::best()));
        let [task] = listed(&tasks)[..] else { panic!("there is one cell") };
        let cells = tasks.cells_of(task);
        let lines = [cells.rows.a[0], cells.rows.b[0], cells.c[0], cells.d].map(|set| set.lines);
        let [white, black] = tasks.split.colours.each_ref().map(|colour| colour.count_cell(placer, lines));
        assert!(white.max(black) > 1 << 16 && white.min(black) > 0, "{white} {black}");
        for backend in Backend::available() {
            assert_eq!(cpu(&puzzle, backend).count(task, &Cancel::new()), Ok(white * black), "{backend:?}");
        }
    }
}

#[test]
fn the_products_of_the_largest_counts_add_up_past_64_bits() {
    let largest = [u32::MAX; 12_870];
    assert_eq!(super::dot(Backend::best(), &largest, &largest), 12_870 * u128::from(u32::MAX).pow(2));
}
