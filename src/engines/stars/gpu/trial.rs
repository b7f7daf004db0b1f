//! Trying kernels before they are trusted: a small made-up task, counted on the device and on the CPU.
//!
//! A driver compiles each variant of a kernel by itself, and may get any one wrong. Real tasks would not do for a
//! trial: those that need a large variant take minutes, and a small part of one may have no solution to get wrong.

use super::device::{Device, Job};
use super::program::Program;
use crate::engines::cells::choices::{self, Choice, Symmetry};
use crate::engines::cells::colour::{Colour, Shade};
use crate::engines::cells::lattice::{Axis, Lines, MAX_SIDE};
use crate::engines::cells::placements::Placer;
use crate::engines::stars::kernels::count_made_up;
use crate::engines::stars::layout::{ByRole, Classes, LANES, Lane, OwnRows, Side, Star};
use crate::engines::stars::tasks::{ByRows, Cells};
use crate::simd::Backend;
use crate::{Cancel, Error, GpuError, Puzzle};
use fastrand::Rng;

/// The rows of the key of the one star that each colour has.
const KEY: [usize; 2] = [7, 12];

/// A seed then has about 200 patterns, so that a class takes several passes.
const PATTERN_QUEENS: usize = 6;

/// The most placements that a pattern grows into, with room for an uneven spread over the parts of a level.
const MOST_GROWTH: usize = 512;

/// Tries `finish` for so many `free` columns of each colour, `turn`, and the variant of `grow` that `few_lists` selects.
pub fn run(device: &Device, free: ByRole<usize>, few_lists: u32, cancel: &Cancel) -> Result<(), Error> {
    let mut random = Rng::with_seed(1);
    // Both colours are the white one of the largest board, which has room for any number of free columns.
    let colour = &Colour::new(&Puzzle::new(Puzzle::MAX_SIZE)?.open_squares(), Shade::White);
    let keys = ByRole::from_fn(|role| &KEY[..KEY.len().min(MAX_SIDE - free[role])]);
    let sets_c = ByRole::from_fn(|role| sets_of(keys[role].len() + 2, keys[role].len() + free[role], &mut random));
    let classes = ByRole::from_fn(|role| Classes::new(&sets_c[role]));

    // The sets of rank 1 tie with D, so that the cells have several multiplicities.
    let ranked = |sets: &[Lines]| -> Vec<_> {
        let choice = |(nth, &lines)| Choice { lines, rank: u32::from(3 * nth >= 2 * sets.len()), has_twin: false };
        sets.iter().enumerate().map(choice).collect()
    };
    let seeds = ranked(&sets_of(PATTERN_QUEENS, MAX_SIDE, &mut random)[..LANES]);
    let c = &ranked(&sets_c.light[..sets_c.light.len().min(sets_c.crowded.len())]);
    let rows = ByRows { a: &seeds[..], b: &seeds[..] };
    let cells =
        &Cells { symmetry: Symmetry::EvenBoard, phase: 0, blocks: ByRows { a: 0, b: 0 }, rows, c, d: seeds[LANES - 1] };
    let sides = &ByRole::from_fn(|role| Side { colour, cells, classes: &classes[role], stars: vec![star(keys[role])] });

    let most_in_batch = ByRole::from_fn(|_| device.scratch.sizes.level / MOST_GROWTH);
    let program = &Program::new(sides, device.scratch.sizes, most_in_batch, &mut Placer::new(Backend::best()), cancel)?;
    let job = Job { program, sides, classes: &device.upload_classes(sides)?, few_lists };
    let pending = device.send(job, || cancel.is_cancelled())?;
    let on_cpu = count_made_up(sides);
    debug_assert!(on_cpu > Some(0), "a trial must have something to get wrong");
    if pending.wait(cancel)?.subtotal == on_cpu {
        Ok(())
    } else {
        Err(GpuError::FailedCheck(device.name.clone()).into())
    }
}

/// Every set of `len` of the first so many `lines`, shuffled.
fn sets_of(len: usize, lines: usize, random: &mut Rng) -> Vec<Lines> {
    let mut sets: Vec<_> = choices::ranked(Axis::even(2 * lines), len).iter().map(|set| set.lines).collect();
    random.shuffle(&mut sets);
    sets
}

fn star(key: &[usize]) -> Star {
    let other_rows: Lines = (0..MAX_SIDE).filter(|row| !key.contains(row)).collect();
    let lanes = other_rows
        .pairs()
        .step_by(5)
        .zip(0..LANES)
        .map(|([upper, lower], set)| Lane { set, own_rows: OwnRows { upper, lower } });
    Star { key: key.to_vec(), lanes: lanes.collect() }
}
