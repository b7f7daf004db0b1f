//! A connection to a device, on which every failure is an error and every wait has an end.

use crate::run::lock;
use crate::{Error, GpuError};
use cubecl::future::block_on;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::Duration;
use wgpu::{Adapter, CommandEncoder, Device, DeviceDescriptor, Features, Limits, MemoryHints, PollType, Queue};

/// The pause between two looks at the device. The waits of wgpu itself cannot be cancelled, and with a timeout they
/// fail an assertion when another thread polls at the same moment.
const PAUSE: Duration = Duration::from_micros(500);

/// A device that finishes nothing in so many pauses, which take a minute or more, is given up. Cards without a
/// display have no watchdog. Unlike a clock, the pauses stand still while the process does.
const MOST_IDLE_PAUSES: u32 = 120_000;

/// So many submissions may wait on the device: enough that it does not run dry, and few enough to end soon.
const MOST_UNFINISHED: u64 = 8;

/// How long dropping a connection waits for the device to finish, and so to give its memory back.
const LONGEST_CLOSING: Duration = Duration::from_secs(2);

pub struct Connection {
    pub device: Device,
    /// Only dropping the connection takes the queue.
    queue: Mutex<Option<Queue>>,
    /// The first failure. No call succeeds after it.
    fault: Arc<OnceLock<String>>,
    submitted: AtomicU64,
    finished: Arc<AtomicU64>,
}

impl Connection {
    /// Apart from the size of buffers it asks only for the baseline of WebGPU, so that wgpu holds the kernels to those
    /// limits on every device.
    pub fn new(adapter: &Adapter, required_features: Features) -> Result<Self, GpuError> {
        let Limits { max_buffer_size, max_storage_buffer_binding_size, .. } = adapter.limits();
        let wishes = DeviceDescriptor {
            required_features,
            required_limits: Limits { max_buffer_size, max_storage_buffer_binding_size, ..Limits::default() },
            memory_hints: MemoryHints::MemoryUsage,
            ..DeviceDescriptor::default()
        };
        let (device, queue) = block_on(adapter.request_device(&wishes)).map_err(|error| failed(&error.to_string()))?;
        let fault = Arc::<OnceLock<String>>::default();
        let (on_error, on_loss) = (Arc::clone(&fault), Arc::clone(&fault));
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.to_string())));
        device.set_device_lost_callback(move |_, reason| _ = on_loss.set(reason));
        Ok(Self { device, queue: Mutex::new(Some(queue)), fault, submitted: 0.into(), finished: Arc::default() })
    }

    /// Makes calls to wgpu, which reports a failure to a callback, or panics: `poll` does once the device is lost.
    pub fn call<T>(&self, calls: impl FnOnce(&Device) -> T) -> Result<T, GpuError> {
        self.check()?;
        let value = catch_unwind(AssertUnwindSafe(|| calls(&self.device)));
        let value = value.map_err(|_| self.fail("its driver stopped answering"))?;
        self.check().map(|()| value)
    }

    /// Gives the device up, and returns the first failure that it had.
    pub fn fail(&self, reason: &str) -> GpuError {
        failed(self.fault.get_or_init(|| reason.into()))
    }

    fn check(&self) -> Result<(), GpuError> {
        self.fault.get().map_or(Ok(()), |reason| Err(failed(reason)))
    }

    /// Submits commands as soon as few enough are waiting. Each submission is its own fence, so this waits for the
    /// oldest one while the device still has all the later ones to work on.
    pub fn submit(&self, commands: CommandEncoder, should_stop: impl FnMut() -> bool) -> Result<(), Error> {
        self.wait_until(|| self.submitted.load(SeqCst) < self.finished.load(SeqCst) + MOST_UNFINISHED, should_stop)?;
        let finished = Arc::clone(&self.finished);
        self.submitted.fetch_add(1, SeqCst);
        Ok(self.call(|_| {
            commands.on_submitted_work_done(move || _ = finished.fetch_add(1, SeqCst));
            lock(&self.queue).as_ref().map(|queue| queue.submit([commands.finish()]));
        })?)
    }

    /// Waits for something that one of wgpu's callbacks brings about.
    pub fn wait_until(&self, is_done: impl Fn() -> bool, mut should_stop: impl FnMut() -> bool) -> Result<(), Error> {
        let (mut idle_pauses, mut finished) = (0, self.finished.load(SeqCst));
        while !should_stop() {
            if is_done() || self.call(|device| device.poll(PollType::Poll)).map(|_| is_done())? {
                return Ok(());
            }
            std::thread::sleep(PAUSE);
            let finished_before = std::mem::replace(&mut finished, self.finished.load(SeqCst));
            idle_pauses = if finished == finished_before { idle_pauses + 1 } else { 0 };
            if idle_pauses == MOST_IDLE_PAUSES {
                return Err(self.fail("it has finished nothing for a minute").into());
            }
        }
        Err(Error::Cancelled)
    }
}

/// Dropping a queue waits for the device without a limit, so another thread does that.
impl Drop for Connection {
    fn drop(&mut self) {
        let (queue, (on_closed, closed)) = (lock(&self.queue).take(), mpsc::channel::<()>());
        _ = std::thread::Builder::new().spawn(move || drop((queue, on_closed)));
        _ = closed.recv_timeout(LONGEST_CLOSING);
    }
}

/// wgpu's reasons can fill many lines.
fn failed(reason: &str) -> GpuError {
    GpuError::Failed(reason.split_whitespace().take(40).collect::<Vec<_>>().join(" "))
}
