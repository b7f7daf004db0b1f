//! An open device: its buffers, and the programs that it runs one after the other.

use super::connection::Connection;
use super::encoder::{Encoder, Translate, upload};
use super::kernels::threads::Team;
use super::kernels::{THREADS, status};
use super::launch::{Launcher, LevelBuffers, Scratch, UploadedClasses};
use super::outcome::Readback;
use super::program::{Program, Sizes};
use super::table::ClassTable;
use crate::engines::stars::layout::{ByRole, Role, Sides};
use crate::run::{Cancel, lock};
use crate::{Error, GpuError};
use cubecl::future::block_on;
use std::num::Wrapping;
use std::sync::{Arc, Mutex, OnceLock};
use wgpu::{Adapter, Buffer, BufferDescriptor, BufferUsages, CommandEncoder, ErrorFilter, Features, Limits, MapMode};

/// The most launches in one submission: a few batches.
const LAUNCHES_AT_ONCE: usize = 32;

/// How to set a device up.
#[derive(Clone)]
pub struct Settings {
    /// The sizes to try for its buffers, the largest first.
    pub sizes: Vec<Sizes>,
    /// Whether the threads of a workgroup should be in one subgroup.
    pub in_step: bool,
    pub translate: Translate,
}

pub struct Device {
    pub name: String,
    pub scratch: Scratch,
    pub usual_team: Team,
    sender: Mutex<Sender>,
    /// This comes last, so that the buffers are gone when it closes.
    pub connection: Connection,
}

/// What only one program at a time may use, while it is sent.
struct Sender {
    encoder: Encoder,
    /// False once a program has stopped halfway.
    is_tally_clear: bool,
    /// The workgroups of all programs so far. Each program needs those before it to have cleared the tally.
    launched: Wrapping<u32>,
}

/// A program, and what it is of.
pub struct Job<'a> {
    pub program: &'a Program,
    pub sides: &'a Sides<'a>,
    pub classes: &'a ByRole<UploadedClasses>,
    pub few_lists: u32,
}

/// A program that has been sent.
pub struct Pending<'a> {
    connection: &'a Connection,
    /// A copy of the status, for the host to read once it is mapped or that has failed.
    status: Buffer,
    is_readable: Arc<OnceLock<()>>,
    launched: Wrapping<u32>,
}

impl Device {
    pub fn new(adapter: &Adapter, settings: &Settings) -> Result<Self, GpuError> {
        let features = if settings.in_step { Features::SUBGROUP } else { Features::empty() };
        let connection = Connection::new(adapter, features)?;
        let allocate = |device: &wgpu::Device, sizes: Sizes| {
            let Limits { max_buffer_size, max_storage_buffer_binding_size, .. } = device.limits();
            let shortage = device.push_error_scope(ErrorFilter::OutOfMemory);
            let scratch = Scratch::new(device, sizes.within(max_buffer_size.min(max_storage_buffer_binding_size)));
            block_on(shortage.pop()).is_none().then_some(scratch)
        };
        let scratch = connection.call(|device| settings.sizes.iter().find_map(|&sizes| allocate(device, sizes)))?;
        let sender = Sender { encoder: Encoder::new(settings.translate), is_tally_clear: true, launched: Wrapping(0) };
        Ok(Self {
            name: adapter.get_info().name,
            scratch: scratch.ok_or_else(|| connection.fail("it has too little memory free"))?,
            usual_team: Team { threads: THREADS as usize, in_step: settings.in_step },
            sender: Mutex::new(sender),
            connection,
        })
    }

    pub fn upload_classes(&self, sides: &Sides) -> Result<ByRole<UploadedClasses>, GpuError> {
        let upload = |role: Role| {
            let table = ClassTable::new(&sides[role].colour.queries, sides[role].classes);
            self.connection.call(|device| UploadedClasses { buffer: upload(device, &table.words.0), table })
        };
        Ok(ByRole { light: upload(Role::Light)?, crowded: upload(Role::Crowded)? })
    }

    /// Sends a program, and waits only as far as it takes to keep the queue short.
    pub fn send(&self, job: Job, mut should_stop: impl FnMut() -> bool) -> Result<Pending<'_>, Error> {
        let Job { program: Program { patterns, words, steps, .. }, sides, classes, few_lists } = job;
        let Self { scratch, connection, .. } = self;
        let program = &connection
            .call(|device| LevelBuffers { placements: upload(device, patterns), bounds: upload(device, &words.0) })?;
        let (usual_team, counters) = (self.usual_team, ByRole::default());
        let mut launcher = Launcher { scratch, usual_team, few_lists, sides, classes, program, counters };
        let mut launches = steps.iter().flat_map(|step| launcher.launches(step)).peekable();

        let Sender { encoder, is_tally_clear, launched } = &mut *lock(&self.sender);
        let mut commands = self.start_program(std::mem::replace(is_tally_clear, false))?;
        loop {
            let next: Vec<_> = launches.by_ref().take(LAUNCHES_AT_ONCE).collect();
            connection.call(|device| encoder.encode(device, &next, &mut commands))?;
            let pending = launches.peek().is_none().then(|| self.end_program(&mut commands)).transpose()?;
            connection.submit(commands, &mut should_stop)?;
            *launched += next.iter().map(|launch| Wrapping(launch.workgroups.iter().product())).sum::<Wrapping<u32>>();
            if let Some(pending) = pending {
                *is_tally_clear = true;
                return Ok(Pending { launched: *launched, ..pending });
            }
            commands = connection.call(|device| device.create_command_encoder(&Default::default()))?;
        }
    }

    fn start_program(&self, is_tally_clear: bool) -> Result<CommandEncoder, GpuError> {
        self.connection.call(|device| {
            let mut commands = device.create_command_encoder(&Default::default());
            commands.clear_buffer(&self.scratch.status, u64::from(status::LIGHT) * size_of::<u32>() as u64, None);
            if !is_tally_clear {
                commands.clear_buffer(&self.scratch.tally, 0, None);
            }
            commands
        })
    }

    fn end_program(&self, commands: &mut CommandEncoder) -> Result<Pending<'_>, GpuError> {
        self.connection.call(|device| {
            let (size, usage) = (self.scratch.status.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
            let status =
                device.create_buffer(&BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
            let is_readable = Arc::new(OnceLock::new());
            let on_mapped = Arc::clone(&is_readable);
            commands.copy_buffer_to_buffer(&self.scratch.status, 0, &status, 0, size);
            commands.map_buffer_on_submit(&status, MapMode::Read, .., move |_| _ = on_mapped.set(()));
            Pending { connection: &self.connection, status, is_readable, launched: Wrapping(0) }
        })
    }
}

impl Pending<'_> {
    pub fn wait(self, cancel: &Cancel) -> Result<Readback, Error> {
        self.connection.wait_until(|| self.is_readable.get().is_some(), || cancel.is_cancelled())?;
        let read = |_: &_| self.status.get_mapped_range(..).map(|bytes| Readback::of(bytemuck::cast_slice(&bytes)));
        match self.connection.call(read)? {
            Ok(outcome) if outcome.ended == self.launched => Ok(outcome),
            _ => Err(self.connection.fail("some of its work did not run to the end").into()),
        }
    }
}
