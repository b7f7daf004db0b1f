//! The time and the memory of a phase. `cargo bench --bench models` compares the time with the clock, and
//! tests/memory.rs the memory with what counts allocate.

use super::dense::KeptKey;
use super::keys::Key;
use super::lookup::{Lookup, MAX_WAYS};
use super::method::{Kernel, Method};
use super::patterns::{Plane, SLICE};
use super::side::{FAMILIES_AT_ONCE, MOST_PAIRS_OF_SETS};
use super::sparse::ENOUGH_PATTERNS;
use super::subtotal::SLICES_WITHOUT_KEYS;
use super::table::{Counts, LANES};
use crate::engines::cells::census::ColourCensus;
use crate::engines::cells::choices::longest;
use crate::engines::cells::colour::Shade;
use crate::engines::cells::phase::Phase;
use crate::engines::checkerboard::tasks::{Tasks, block_sizes};

/// Nanoseconds for a task, for the counts of one A, B and C, and for listing one query and one pattern.
const PER_TASK: f64 = 20_000.0;
const PER_COUNTS: f64 = 3.0;
const PER_QUERY: f64 = 8.0;
const PER_PATTERN: f64 = 5.0;

/// Nanoseconds for visiting a key with one list, for building its lookup table of one slice, and for one test.
const PER_KEY: f64 = 10.0;
const PER_LOOKUP: f64 = 100.0;
const PER_TEST: f64 = 0.5;

pub struct Model<'a> {
    tasks: &'a Tasks,
    phase: &'a Phase,
    colours: [ColourModel; 2],
}

struct ColourModel {
    method: Method,
    census: ColourCensus,
    /// The sets of query rows and of pattern rows in a task.
    lists: f64,
    pattern_sets: f64,
    /// The most rows or columns of a lattice.
    side: usize,
}

/// The most counts that one task stores.
pub fn stored_counts(phase: &Phase) -> usize {
    let (a_size, b_size) = block_sizes(phase);
    a_size.min(longest(&phase.choices.a)) * b_size.min(longest(&phase.choices.b)) * phase.choices.c.len()
}

impl<'a> Model<'a> {
    pub fn new(tasks: &'a Tasks, phase: &'a Phase, methods: [Method; 2]) -> Self {
        let colour = |shade: Shade| {
            let (a_size, b_size) = block_sizes(phase);
            let sets = |size: usize, lists: &[Vec<_>]| lists[0].len() as f64 / lists[0].len().div_ceil(size) as f64;
            let (lists, pattern_sets) = shade.orient(sets(a_size, &phase.choices.a), sets(b_size, &phase.choices.b));
            let (method, census) = (methods[shade as usize], ColourCensus::new(&tasks.split, phase, shade));
            ColourModel { method, census, lists, pattern_sets, side: phase.size.div_ceil(2) }
        };
        Self { tasks, phase, colours: Shade::BOTH.map(colour) }
    }

    pub fn nanoseconds(&self) -> f64 {
        let (phase, [sets_c, tables]) = (self.phase, self.tasks.mean_task_in(self.phase));
        let (tasks, groups) = (self.tasks.most_tasks_in(phase) as f64, self.tasks.most_groups_in(phase) as f64);
        let all_d: usize = phase.choices.d.iter().map(Vec::len).sum();
        let sets_d = all_d as f64 / all_d.div_ceil(LANES) as f64;
        let (mut per_task, mut per_group) = (PER_TASK + PER_COUNTS * tables * sets_c, 0.0);
        for (colour, rows) in self.colours.iter().zip([&phase.choices.a, &phase.choices.b]) {
            let (Method { kernel, depth }, lattice, queens) =
                (colour.method, &colour.census.queries, colour.census.query_queens);
            let (keys, queries) = (lattice.mean_on_rows(depth, queens), sets_c * lattice.mean_in_cell(queens));
            let patterns = colour.census.mean_patterns();
            let survivors = patterns * colour.mean_survival();
            let (passes, slices) = match kernel {
                // A pass serves two tables. The fullest seed sets the number of slices, less those that the shared
                // one saves.
                Kernel::Dense => (tables / 2.0, (2.0 * sets_d * survivors).min(1.0) + survivors / 4.0),
                Kernel::Sparse => {
                    let slices = colour.pattern_sets * sets_d * survivors / SLICE as f64;
                    (colour.lists, (SLICE as f64 * slices).min(0.7) + slices)
                }
            };
            let listed = rows[0].len().min(self.tasks.span()) as f64;
            per_group += PER_QUERY * listed * lattice.mean_on_rows(queens, queens);
            per_task += PER_PATTERN * colour.pattern_sets * sets_d * patterns;
            per_task += passes * (PER_KEY * keys + slices * (PER_LOOKUP * keys.min(queries) + PER_TEST * queries));
        }
        tasks * per_task + groups * per_group
    }

    pub fn kept_planes(&self) -> usize {
        let wanted = self.colours.iter().map(|colour| colour.kept_planes() as usize).max();
        // As much as the tables take, or 32 MiB, is enough for an empty board up to n=28.
        wanted.unwrap_or(0).min(stored_counts(self.phase).max((32 << 20) / size_of::<Plane>()))
    }

    /// The queries of a group.
    fn bytes_per_group(&self) -> f64 {
        let lists = |rows: &[Vec<_>]| rows[0].len().min(self.tasks.span()) as f64;
        let rows = [&self.phase.choices.a, &self.phase.choices.b];
        self.colours.iter().zip(rows).map(|(colour, rows)| lists(rows) * colour.list_bytes()).sum()
    }

    /// The buffers of a thread. Each grows to the most that any phase needs, so they are given one by one.
    fn bytes_per_thread(&self) -> [f64; 7] {
        let most = |bytes: &dyn Fn(&ColourModel) -> f64| self.colours.iter().map(bytes).fold(0.0, f64::max);
        let tables = (stored_counts(self.phase) + 12 * self.phase.choices.c.len()) * size_of::<Counts>();
        [
            tables as f64,
            most(&|colour| colour.listing_bytes()),
            most(&ColourModel::key_bytes),
            most(&ColourModel::pattern_bytes),
            most(&ColourModel::slice_bytes),
            (self.kept_planes() * size_of::<Plane>()) as f64,
            self.colours[self.phase.crowded.other() as usize].bytes_between_strips(),
        ]
    }
}

impl ColourModel {
    /// The share of the patterns that survive a key.
    fn mean_survival(&self) -> f64 {
        let each = self.census.survival();
        (0..self.census.queries.free_among(self.method.depth, self.census.query_queens)).map(|_| each).product()
    }

    fn most_keys(&self) -> f64 {
        self.census.queries.most_on_rows(0..self.method.depth, self.census.query_queens)
    }

    /// One list of queries: for each its slots, and at worst a C of its own.
    fn list_bytes(&self) -> f64 {
        let queens = self.census.query_queens;
        let (queries, loads) = (self.census.queries.most_on_rows(0..queens, queens), self.method.loads(queens));
        queries * (2 + 2 * loads) as f64 + 32.0 * self.most_keys()
    }

    /// Making one list: the list as it grows, and two levels of the search below one key, of five fields each.
    fn listing_bytes(&self) -> f64 {
        let (depth, queens) = (self.method.depth, self.census.query_queens);
        let below_key =
            (depth..=queens).map(|end| self.census.queries.most_on_rows(depth..end, queens)).fold(0.0, f64::max);
        2.0 * self.list_bytes() + 50.0 * below_key
    }

    /// The keys of the families that a kernel holds at once, in lists that may have doubled.
    fn key_bytes(&self) -> f64 {
        let lists = self.lists.ceil() as usize;
        let (families, beside) = match self.method.kernel {
            Kernel::Dense => (lists, 2 * size_of::<KeptKey>()),
            // A sorted key takes three words, in a list that may have doubled, and three more while it is sorted.
            Kernel::Sparse => (lists.min(FAMILIES_AT_ONCE), 9 * size_of::<usize>() * lists.min(FAMILIES_AT_ONCE)),
        };
        self.most_keys() * ((2 * families + 1) * size_of::<Key>() + beside) as f64
    }

    /// The patterns of a pass, in the search that lists them and after each queen of a key.
    fn pattern_bytes(&self) -> f64 {
        let one_set = LANES as f64 * self.census.most_patterns();
        let sieved = match self.method.kernel {
            Kernel::Dense => 2.0 * one_set,
            Kernel::Sparse => (self.pattern_sets.ceil() * one_set).min(ENOUGH_PATTERNS as f64 + one_set),
        };
        // Each list of the sieve has room for the one before it, and only a queen that is not forced makes that
        // shorter, by half or more.
        let forced = self.census.queries.most_forced_among(self.method.depth, self.census.query_queens);
        50.0 * LANES as f64 * self.census.widest_search() + (3 + forced) as f64 * 15.0 * sieved
    }

    /// The planes that the dense kernel may keep: about twice those of all keys, for an average set of rows.
    fn kept_planes(&self) -> f64 {
        let survivors = self.census.mean_patterns() * self.mean_survival();
        let keys = self.census.queries.mean_on_rows(self.method.depth, self.census.query_queens);
        // Each queen of a key takes a row, and about two squares of every other row.
        let squares = (self.side - self.method.depth) * self.side.saturating_sub(2 * self.method.depth).max(4);
        if self.method.kernel == Kernel::Dense { keys * (2.0 + survivors / 2.0) * squares as f64 } else { 0.0 }
    }

    /// The patterns and the slices that a light colour without keys keeps from one strip to the next.
    fn bytes_between_strips(&self) -> f64 {
        let patterns = 2.0 * LANES as f64 * self.census.most_patterns();
        let each = 30.0 * patterns + (SLICES_WITHOUT_KEYS * self.side.pow(2) * size_of::<Plane>()) as f64;
        if self.method.depth == 0 { MOST_PAIRS_OF_SETS as f64 * each } else { 0.0 }
    }

    /// The planes of the diagonals and of the squares for one more key, in lists that may have doubled.
    fn slice_bytes(&self) -> f64 {
        let slices = 1.0 + self.census.most_patterns() / 8.0;
        (if self.method.kernel == Kernel::Dense { slices } else { MAX_WAYS as f64 })
            * (2 * (4 * self.side + self.side.pow(2)) * size_of::<Plane>()) as f64
    }
}

/// A bound on the memory of all `phases`.
pub fn bytes<'a>(phases: impl Iterator<Item = Model<'a>>, open_groups: usize, threads: usize) -> u64 {
    let (mut per_group, mut per_thread) = (0.0f64, [0.0f64; 7]);
    for phase in phases {
        per_group = per_group.max(phase.bytes_per_group());
        per_thread.iter_mut().zip(phase.bytes_per_thread()).for_each(|(most, own)| *most = most.max(own));
    }
    // Beside the lookup tables, as much again covers the small buffers.
    let per_thread = per_thread.iter().sum::<f64>() + (2 * MAX_WAYS * size_of::<Lookup>()) as f64;
    // The cast saturates.
    (per_group * open_groups as f64 + per_thread * threads as f64) as u64
}
