//! Compiling the kernels to WGSL, which wgpu translates for the driver.
//!
//! CubeCL serves only as a compiler. Its runtime waits on threads of its own, which hang once a device is lost, and it
//! never lets go of a device.

use super::kernels::finish::{self, Finishing, Shape};
use super::kernels::grow::{self, Growing};
use super::kernels::lists::{Masks, OldLevel};
use super::kernels::threads::Team;
use super::kernels::turn::{self, Turning};
use cubecl::ir::settings::{Dim3, ExecutionMode};
use cubecl::prelude::*;
use cubecl::wgpu::WgslCompiler;
use cubecl::{Compiler, WgpuCompilationOptions};

/// One variant of one kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    Grow(Team),
    Finish(Shape),
    Turn,
}

impl Kernel {
    /// The shader binds buffers in the order in which [`Self::expand`] declares them, and then one with the arguments.
    ///
    /// # Panics
    ///
    /// If CubeCL cannot compile the kernel. That depends on no device, and the tests compile every variant.
    pub fn wgsl(self) -> String {
        let threads = match self {
            Self::Grow(team) | Self::Finish(Shape { team, .. }) => team.threads as u32,
            Self::Turn => turn::THREADS,
        };
        let settings = KernelSettings::new(Dim3::new_1d(threads), ExecutionMode::Unchecked, AddressType::U32);
        let mut builder = KernelBuilder::new(settings.kernel_name("count"));
        self.expand(&mut builder);
        let shader = WgslCompiler.compile(builder.build(), &WgpuCompilationOptions::default());
        shader.expect("every variant compiles").to_string()
    }

    fn expand(self, builder: &mut KernelBuilder) {
        fn buffer<T: CubePrimitive>(builder: &mut KernelBuilder) -> NativeExpand<[T]> {
            <[T] as LaunchArg>::expand(&BufferCompilationArg { inplace: None }, builder)
        }
        let program = &buffer::<u32>(builder);
        let status = &mut buffer::<Atomic<u32>>(builder);
        if self == Self::Turn {
            let tally = &mut buffer::<u32>(builder);
            let turned = &mut buffer::<u32>(builder);
            let turning = &Turning::declare(builder);
            return turn::turn::expand(builder, program, tally, turned, status, turning);
        }
        let classes = &buffer::<u32>(builder);
        let old = &buffer::<Masks>(builder);
        let bounds = &buffer::<u32>(builder);
        let source = &OldLevel::declare(builder);
        if let Self::Grow(team) = self {
            let new = &mut buffer::<Masks>(builder);
            let new_bounds = &mut buffer::<u32>(builder);
            let growing = &Growing::declare(builder);
            grow::grow::expand(builder, classes, program, old, bounds, new, new_bounds, status, source, growing, team);
        } else if let Self::Finish(shape) = self {
            let tally = &mut buffer::<Atomic<u32>>(builder);
            let turned = &buffer::<u32>(builder);
            let finishing = &Finishing::declare(builder);
            finish::finish::expand(
                builder, classes, program, old, bounds, tally, turned, status, source, finishing, shape,
            );
        }
    }
}
