//! How the threads of a workgroup exchange values.

use cubecl::prelude::*;

/// The workgroup that a kernel is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Team {
    /// A multiple of 32.
    pub threads: usize,
    /// Whether the threads are all in one subgroup, and so can read each other's registers.
    pub in_step: bool,
}

#[derive(CubeType)]
pub struct Exchange {
    /// A team that is not in step passes all its values through this one array, as Metal allows a kernel only 31.
    values: Shared<[u32]>,
    #[cube(comptime)]
    in_step: bool,
}

#[cube]
impl Exchange {
    /// Vulkan does not promise that a thread's place in its workgroup is its place in its subgroup. A workgroup whose
    /// threads are out of place stops here, before its shuffles go astray, and the host misses its end.
    pub fn new(#[comptime] team: Team) -> Exchange {
        if comptime!(team.in_step) {
            let in_place = plane_sum(u32::cast_from(UNIT_POS == UNIT_POS_PLANE));
            if in_place != comptime!(team.threads as u32) {
                terminate!();
            }
        }
        let len = comptime!(if team.in_step { 1 } else { team.threads });
        Exchange { values: Shared::<[u32]>::new_slice(len), in_step: comptime!(team.in_step) }
    }

    /// The `value` of the thread `from`, which is one of the first 32.
    #[allow(unused_assignments, reason = "CubeCL wants a value before the branches")]
    pub fn fetch(&mut self, value: u32, from: u32) -> u32 {
        let mut theirs = 0u32;
        if comptime!(self.in_step) {
            theirs = plane_shuffle(value, from);
        } else {
            self.values[UNIT_POS as usize] = value;
            sync_cube();
            theirs = self.values[from as usize % 32];
            sync_cube();
        }
        theirs
    }

    /// The sum of the values of this thread and of the threads before it. It is right for the first 16 threads.
    pub fn running_sum(&mut self, value: u32) -> u32 {
        let mut sum = value;
        #[unroll]
        for step in 0..4u32 {
            let before = self.fetch(sum, (UNIT_POS - (1u32 << step)) % 32);
            sum += select(UNIT_POS >= 1u32 << step, before, 0u32);
        }
        sum
    }

    /// Transposes 32 × 32 bits: thread i gets bit i of every thread's `mask`.
    #[allow(clippy::manual_rotate, reason = "CubeCL has no `rotate_left`")]
    pub fn transpose(&mut self, mask: u32) -> u32 {
        let mut word = mask;
        #[unroll]
        for step in 0..5u32 {
            let by = comptime!(1u32 << step);
            let low = comptime!(u32::MAX / ((1u32 << by) + 1));
            let theirs = self.fetch(word, UNIT_POS ^ by);
            let is_upper = (UNIT_POS & by) != 0;
            let keep = select(is_upper, comptime!(!low), low);
            let turn = select(is_upper, comptime!(32 - by), by);
            word = word & keep | (theirs << turn | theirs >> (32 - turn)) & !keep;
        }
        word
    }
}
