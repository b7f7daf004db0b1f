//! An open device: its buffers, and the queue of programs that it runs.

use super::adapters;
use super::kernels::{FIRST_DIGIT, FULLEST, OVERFLOWED, PARTS, PLACES, STATUS_WORDS, THREADS, WORDS_PER_COLOUR};
use super::launch::{Buffer, Launcher, Scratch};
use super::program::{Program, Sizes, Step};
use super::table::ClassTable;
use super::throttle::Throttle;
use crate::engines::stars::layout::Side;
use crate::run::lock;
use crate::{Error, GpuError};
use cubecl::bytes::Bytes;
use cubecl::client::Client;
use cubecl::features::Plane;
use cubecl::future::block_on;
use cubecl::prelude::*;
use cubecl::server::ServerError;
use cubecl::wgpu::{RuntimeOptions, WgpuSetup, try_init_device};
use cubecl_environment::stream::StreamId;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Arc, Mutex, OnceLock};
use wgpu::DeviceType;

/// For a card with plenty of memory. These take 4.3 GiB, and are about a tenth faster at n=28 than the next.
const LARGE: Sizes = Sizes { level: 229 << 20, ..AMPLE };

/// For a card with memory of its own. These take 2.25 GiB, which leaves room on a card of 4 GB.
const AMPLE: Sizes = Sizes { level: 96 << 20, bounds: 32 << 20, tally: 64 << 20 };

/// For a card that has little memory free, or that shares the host's. Smaller buffers also make shorter launches.
const MODEST: Sizes = Sizes { level: 12 << 20, bounds: 4 << 20, tally: 8 << 20 };

pub struct Device {
    pub name: String,
    pub sizes: Sizes,
    /// Whether the threads of a workgroup are in one subgroup.
    in_step: bool,
    connection: Connection,
    queue: Mutex<Queue>,
    /// What a faulty card would add to each subtotal.
    #[cfg(test)]
    pub planted_error: u128,
}

/// CubeCL's client, with failures as errors.
struct Connection {
    client: Client,
    /// The first error that no call returned, such as a failed allocation.
    fault: Arc<OnceLock<String>>,
}

/// What only one program at a time may use while it is sent.
struct Queue {
    scratch: Scratch,
    /// False once a program has stopped halfway.
    is_tally_clear: bool,
    throttle: Throttle,
}

/// What came of a program.
pub struct Outcome {
    /// Wrong if anything has overflowed.
    pub subtotal: u128,
    /// For the light colour and the crowded one.
    pub fills: [Fill; 2],
}

#[derive(Clone, Copy, Debug)]
pub struct Fill {
    pub has_overflowed: bool,
    /// How large a level has to be for the fullest of its parts.
    pub needed: usize,
}

/// A program that has been sent.
pub struct Pending<'a> {
    connection: &'a Connection,
    status: Option<Read<'a>>,
}

/// Resolves to the contents of some buffers, when all that was sent before is done.
type Read<'a> = Pin<Box<dyn Future<Output = Result<Vec<Bytes>, ServerError>> + 'a>>;

impl Device {
    pub fn open(index: Option<usize>) -> Result<Self, GpuError> {
        let setup = adapters::connect(index)?;
        let choices: &[_] = match setup.adapter.get_info().device_type {
            DeviceType::DiscreteGpu if adapters::has_plenty_of(LARGE.bytes(), index) => &[LARGE, AMPLE, MODEST],
            DeviceType::DiscreteGpu => &[AMPLE, MODEST],
            DeviceType::Cpu => &[Sizes::LEAST],
            _ => &[MODEST],
        };
        let words = setup.device.limits().max_storage_buffer_binding_size as usize / size_of::<u32>();
        let within_limits = |&Sizes { level, bounds, tally }: &Sizes| Sizes {
            level: level.min(words / 2),
            bounds: bounds.min(words),
            tally: tally.min(words),
        };
        Self::with_first_that_fits(setup, index, &choices.iter().map(within_limits).collect::<Vec<_>>())
    }

    /// There is at least one of the `choices`.
    pub fn with_first_that_fits(setup: WgpuSetup, index: Option<usize>, choices: &[Sizes]) -> Result<Self, GpuError> {
        match Self::with_sizes(&setup, choices[0]) {
            Err(_) if choices.len() > 1 => {
                // That frees whatever it did get.
                setup.device.destroy();
                drop(setup);
                Self::with_first_that_fits(adapters::connect(index)?, index, &choices[1..])
            }
            opened => opened,
        }
    }

    fn with_sizes(setup: &WgpuSetup, sizes: Sizes) -> Result<Self, GpuError> {
        let device = RuntimeOptions::try_default().and_then(|options| try_init_device(setup.clone(), options));
        let client = cubecl::Device::from(device.map_err(|error| GpuError::Failed(error.to_string()))?).client();
        let connection = Connection { client, fault: Arc::default() };
        // CubeCL's own handler would panic.
        let fault = Arc::clone(&connection.fault);
        setup.device.on_uncaptured_error(Arc::new(move |error| _ = fault.set(error.to_string())));

        let scratch = connection.call(|client| {
            let scratch = client.memory_dedicated_allocation((), |()| Scratch::new(client, sizes));
            block_on(client.sync_buffers([&scratch.tally.handle])).map(|()| scratch)
        })?;
        let properties = connection.client.properties();
        Ok(Self {
            name: setup.adapter.get_info().name,
            sizes,
            in_step: properties.features.plane.contains(Plane::Ops) && properties.hardware.plane_size_min >= THREADS,
            connection,
            queue: Mutex::new(Queue { scratch, is_tally_clear: false, throttle: Throttle::new() }),
            #[cfg(test)]
            planted_error: 0,
        })
    }

    pub fn upload(&self, words: &[u32]) -> Result<Buffer, GpuError> {
        self.connection.call(|client| Ok(Buffer::upload(client, words)))
    }

    /// Sends a program, and waits only as far as it takes to keep the queue short. Once `should_stop` is true, it
    /// must stay so.
    pub fn send(
        &self,
        program: &Program,
        sides: &[Side; 2],
        tables: [&(ClassTable, Buffer); 2],
        mut should_stop: impl FnMut() -> bool,
    ) -> Result<Pending<'_>, Error> {
        let Queue { scratch, is_tally_clear, throttle } = &mut *lock(&self.queue);
        if should_stop() {
            return Err(Error::Cancelled);
        }
        let status = self.connection.call(|client| {
            if !std::mem::replace(is_tally_clear, false) {
                scratch.tally.clear(client);
            }
            let [words, patterns] = [&program.words.0, &program.patterns].map(|words| Buffer::upload(client, words));
            let (in_step, status) = (self.in_step, Buffer::new(client, STATUS_WORDS));
            status.clear(client);
            let mut launcher = Launcher {
                client,
                in_step,
                scratch,
                sides,
                tables,
                program: words,
                patterns,
                status,
                counters: [0; 2],
            };
            for step in program.steps.iter().take_while(|_| !should_stop()) {
                match step {
                    Step::Count(batch) => launcher.count(batch),
                    Step::Turn(turn) => launcher.turn(turn),
                }
                throttle.after_step(client)?;
            }
            Ok(self.connection.client.read_async(vec![launcher.status.handle]))
        })?;
        let pending = Pending { connection: &self.connection, status: Some(Box::pin(status)) };
        if should_stop() {
            return Err(Error::Cancelled);
        }
        *is_tally_clear = true;
        Ok(pending)
    }
}

impl Connection {
    /// Makes calls on the one stream that all threads share, so that their work runs in the order of sending.
    fn call<T>(&self, calls: impl FnOnce(&Client) -> Result<T, ServerError>) -> Result<T, GpuError> {
        // CubeCL panics on some failures of the device, such as a staging buffer that it cannot get.
        let outcome = catch_unwind(AssertUnwindSafe(|| StreamId { value: 0 }.executes(|| calls(&self.client))));
        let reason = match (outcome, self.fault.get()) {
            (Ok(Ok(value)), None) => return Ok(value),
            (_, Some(fault)) => fault.clone(),
            (Ok(Err(error)), _) => error.to_string(),
            (Err(_), _) => "its driver stopped answering".into(),
        };
        Err(GpuError::Failed(reason.split_whitespace().take(40).collect::<Vec<_>>().join(" ")))
    }
}

impl Pending<'_> {
    pub fn wait(mut self) -> Result<Outcome, GpuError> {
        let status = self.status.take().expect("only this and dropping take it");
        Ok(Outcome::of(u32::from_bytes(&self.connection.call(|_| block_on(status))?[0])))
    }
}

/// A read that is given up halfway leaves its staging buffer mapped, and the next read would fail on that.
impl Drop for Pending<'_> {
    fn drop(&mut self) {
        _ = self.status.take().map(|status| self.connection.call(|_| block_on(status)));
    }
}

impl Outcome {
    fn of(status: &[u32]) -> Self {
        let (counters, digits) = status.split_at(FIRST_DIGIT as usize);
        let digit_sums =
            digits.chunks(PLACES as usize).take(3).map(|digits| digits.iter().copied().map(u128::from).sum::<u128>());
        let subtotal = digit_sums.zip(0..).map(|(sum, digit)| sum << (32 * digit)).sum();
        let fill = |colour: u32| {
            let own = &counters[(colour * WORDS_PER_COLOUR) as usize..][..WORDS_PER_COLOUR as usize];
            // The counters of the last level have not been cleared, and so are not yet in the fullest.
            let fullest = own[FULLEST as usize..].iter().copied().max().unwrap_or(0);
            Fill { has_overflowed: own[OVERFLOWED as usize] != 0, needed: fullest as usize * PARTS as usize }
        };
        Self { subtotal, fills: [0, 1].map(fill) }
    }
}
