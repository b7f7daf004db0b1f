//! The kernels, which CubeCL compiles for the device. They take the same steps as those of the CPU.
//!
//! A **root** is some of the patterns of one seed, and a **node** is the start of one or more keys. One launch makes a
//! whole level for a batch of roots and nodes. A workgroup has 32 threads, and takes one class of one node for several
//! roots in turn, as starting it costs as much as a small class does.
//!
//! ```text
//! workgroup X: the class       Y: the first of its roots       Z: the node, or in `finish` the star
//! ```
//!
//! | kernel | job |
//! |---|---|
//! | [`grow`] | adds the queen of one row |
//! | [`finish`] | counts the last two queens: into the light colour's tally, or times that tally |
//! | [`turn`] | turns the light colour's tally into the order in which the crowded colour reads it |
//!
//! **A mask here has the diagonals that are taken.** The CPU's masks have those that are free, and in another order of
//! bits, as that suits its shuffles.
//!
//! In CubeCL 0.11, `let (mut a, mut b) = …` and a `&mut u32` argument do not compile to working kernels.

/// Declares the numbers that a launch passes to its kernel. The host writes them in the order in which the kernel
/// declares them, since both come from the one list of fields.
macro_rules! arguments {
    ($(#[$about:meta])* pub struct $name:ident { $($(#[$about_field:meta])* pub $field:ident: u32,)* }) => {
        $(#[$about])*
        #[derive(CubeType)]
        pub struct $name { $($(#[$about_field])* pub $field: u32,)* }

        impl $name {
            pub fn words(&self) -> Vec<u32> {
                vec![$(self.$field),*]
            }

            pub fn declare(builder: &mut KernelBuilder) -> <Self as CubeType>::ExpandType {
                type Declared = <$name as CubeType>::ExpandType;
                Declared { $($field: <u32 as LaunchArg>::expand(&(), builder)),* }
            }
        }
    };
}

pub mod finish;
pub mod grow;
pub mod lists;
pub mod status;
pub mod threads;
pub mod turn;

/// The threads in a workgroup of `grow` and of `finish`.
pub const THREADS: u32 = 32;

/// The threads in a workgroup of `grow` for the first levels, whose few classes have long lists.
pub const MANY_THREADS: u32 = 256;
