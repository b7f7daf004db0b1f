//! From the steps of a program to launches: a kernel, its workgroups, its buffers and its other arguments.

use super::kernels::MANY_THREADS;
use super::kernels::finish::{Finishing, Shape};
use super::kernels::grow::{BOUNDS, Growing};
use super::kernels::lists::OldLevel;
use super::kernels::status::{self, PARTS};
use super::kernels::threads::Team;
use super::kernels::turn::Turning;
use super::program::{Batch, Sizes, Step, Turn};
use super::shaders::Kernel;
use super::table::ClassTable;
use crate::engines::stars::layout::{ByRole, Role, Sides};
use wgpu::{Buffer, BufferDescriptor, BufferUsages, Device};

/// A launch has about this many workgroups, if it has the work for them.
const WORKGROUPS: u32 = 100_000;

/// A level with fewer lists than this would leave the device idle, and gets [`MANY_THREADS`] for each.
pub const FEW_LISTS: u32 = 4000;

pub struct Launch<'a> {
    pub kernel: Kernel,
    /// Along X, Y and Z.
    pub workgroups: [u32; 3],
    /// In the order in which the shader declares them, as are the arguments.
    pub buffers: Vec<&'a Buffer>,
    pub arguments: Vec<u32>,
}

/// The buffers that all tasks work in.
pub struct Scratch {
    pub sizes: Sizes,
    /// The levels of a batch take turns with the two.
    levels: [LevelBuffers; 2],
    pub tally: Buffer,
    turned: Buffer,
    pub status: Buffer,
}

pub struct LevelBuffers {
    pub placements: Buffer,
    pub bounds: Buffer,
}

impl Scratch {
    /// wgpu fills new buffers with zeros.
    pub fn new(device: &Device, sizes: Sizes) -> Self {
        let buffer = |words: usize| {
            device.create_buffer(&BufferDescriptor {
                label: None,
                size: words as u64 * size_of::<u32>() as u64,
                usage: BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        };
        let level = || LevelBuffers { placements: buffer(2 * sizes.level), bounds: buffer(sizes.bounds) };
        let (tally, turned) = (buffer(sizes.tally), buffer(sizes.tally));
        Self { sizes, levels: [level(), level()], tally, turned, status: buffer(status::WORDS) }
    }
}

/// A table of classes, here and on the device.
pub struct UploadedClasses {
    pub table: ClassTable,
    pub buffer: Buffer,
}

/// Makes the launches of one task. The numbers that it casts are sizes of buffers, or smaller.
pub struct Launcher<'a> {
    pub scratch: &'a Scratch,
    pub usual_team: Team,
    /// [`FEW_LISTS`], but for a trial.
    pub few_lists: u32,
    pub sides: &'a Sides<'a>,
    pub classes: &'a ByRole<UploadedClasses>,
    /// The patterns, which are the first level. Its bounds are among the program's words, and so that buffer has all
    /// of those words.
    pub program: &'a LevelBuffers,
    /// The set of counters for each colour's next level.
    pub counters: ByRole<u32>,
}

impl<'a> Launcher<'a> {
    pub fn launches(&mut self, step: &Step) -> Vec<Launch<'a>> {
        match step {
            Step::Turn(turn) => vec![self.turn(turn)],
            Step::Count(batch) => {
                let mut launches: Vec<_> = (0..batch.nodes.len()).map(|depth| self.grow(batch, depth)).collect();
                launches.push(self.finish(batch));
                launches
            }
        }
    }

    fn grow(&mut self, batch: &Batch, depth: usize) -> Launch<'a> {
        let (nodes, new) = (batch.nodes[depth], self.level(depth + 1));
        let growing = Growing {
            first_c: self.classes[batch.role].table.first_c[depth],
            nodes: nodes.start,
            room_per_part: self.scratch.sizes.level as u32 / PARTS,
            counters: self.counters[batch.role],
        };
        self.counters[batch.role] ^= 1;
        let has_few_lists = self.classes_at(batch, depth) * nodes.len * batch.roots < self.few_lists;
        let large_team = Team { threads: MANY_THREADS as usize, in_step: false };
        let kernel = Kernel::Grow(if has_few_lists { large_team } else { self.usual_team });
        self.read_level(batch, depth, nodes.len, kernel, [&new.placements, &new.bounds], &growing.words())
    }

    fn finish(&self, batch: &Batch) -> Launch<'a> {
        let side = &self.sides[batch.role];
        let first_square = side.colour.queries.diagonals(0, 0);
        let finishing = Finishing {
            endings: self.classes[batch.role].table.endings,
            stars: batch.stars.start,
            seeds_of_roots: batch.seeds_of_roots,
            seeds: batch.seeds,
            rising: first_square.rising.into(),
            falling: first_square.falling.into(),
        };
        let is_crowded = batch.role == Role::Crowded;
        let kernel = Kernel::Finish(Shape { free: side.classes.free_columns(), is_crowded, team: self.usual_team });
        let tallies = [&self.scratch.tally, &self.scratch.turned];
        self.read_level(batch, batch.nodes.len(), batch.stars.len, kernel, tallies, &finishing.words())
    }

    /// A launch that reads the level of this `depth`, for so many `nodes` or stars. The kernel has two buffers and some
    /// arguments of its own.
    fn read_level(
        &self,
        batch: &Batch,
        depth: usize,
        nodes: u32,
        kernel: Kernel,
        own_buffers: [&'a Buffer; 2],
        own_arguments: &[u32],
    ) -> Launch<'a> {
        let (UploadedClasses { table, buffer }, old) = (&self.classes[batch.role], self.level(depth));
        let source = OldLevel {
            parents: table.parents[depth],
            parents_per_class: depth.max(1) as u32,
            first_bound: if depth == 0 { batch.bounds_of_roots } else { 0 },
            bounds_per_root: if depth == 0 { 2 } else { self.classes_at(batch, depth - 1) * BOUNDS },
            roots: batch.roots,
            sets_c: self.sides.light.cells.c.len() as u32,
            status: if batch.role == Role::Light { status::LIGHT } else { status::CROWDED },
        };
        let classes = self.classes_at(batch, depth);
        let common = [&self.program.bounds, &self.scratch.status, buffer, &old.placements, &old.bounds];
        Launch {
            kernel,
            workgroups: [classes, WORKGROUPS.div_ceil(classes * nodes).min(batch.roots), nodes],
            buffers: [&common[..], &own_buffers].concat(),
            arguments: [&source.words(), own_arguments].concat(),
        }
    }

    fn turn(&self, &Turn { stars, sets, multiplicities }: &Turn) -> Launch<'a> {
        let cells = self.sides.light.cells;
        let turning = Turning {
            light_stars: stars.light.start,
            crowded_stars: stars.crowded.start,
            multiplicities,
            light_sets: sets.light,
            crowded_sets: sets.crowded,
            sets_c: cells.c.len() as u32,
            c_below_d: cells.c_below_d() as u32,
        };
        Launch {
            kernel: Kernel::Turn,
            workgroups: [turning.sets_c.div_ceil(16), stars.light.len, stars.crowded.len],
            buffers: vec![&self.program.bounds, &self.scratch.status, &self.scratch.tally, &self.scratch.turned],
            arguments: turning.words(),
        }
    }

    /// The level whose placements have so many queens of their key.
    fn level(&self, depth: usize) -> &'a LevelBuffers {
        if depth == 0 { self.program } else { &self.scratch.levels[depth % 2] }
    }

    /// How many classes of a level the task needs.
    fn classes_at(&self, batch: &Batch, depth: usize) -> u32 {
        let side = &self.sides[batch.role];
        side.classes.levels[depth].needed(side.cells.c.len()) as u32
    }
}
