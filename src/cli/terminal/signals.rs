//! Ctrl-C, SIGTERM, a dropped terminal, and the warnings that schedulers send. The program dies of them, so that a
//! shell loop stops too. It does so at once, unless a count has to save first.

use crate::Cancel;
use std::ffi::c_int;
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

/// How long a count on a GPU gets to stop by itself. That is longer than a driver takes to compile a kernel.
const GRACE: Duration = Duration::from_secs(10);

static DIE_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));
static CAUGHT: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static LAST_SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

#[cfg(unix)]
pub fn watch() -> std::io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGXFSZ};
    use signal_hook::flag;
    // With a handler, a write past the limit on file sizes is an error like a full disk, not a crash.
    flag::register(SIGXFSZ, Arc::default())?;
    for signal in watched() {
        // The actions run in this order. Only Ctrl-C is urgent the second time: schedulers often send SIGTERM twice.
        flag::register_conditional_default(signal, Arc::clone(&DIE_AT_ONCE))?;
        if signal == SIGINT {
            flag::register_conditional_default(signal, Arc::clone(&CAUGHT))?;
        }
        flag::register_usize(signal, Arc::clone(&LAST_SIGNAL), signal as usize)?;
        flag::register(signal, Arc::clone(&CAUGHT))?;
    }
    Ok(())
}

/// Windows has no signals, and tells of Ctrl-C and Ctrl-Break on a thread of its own.
#[cfg(windows)]
pub fn watch() -> std::io::Result<()> {
    const SIGINT: usize = 2;
    let on_ctrl_c = || {
        LAST_SIGNAL.store(SIGINT, Ordering::SeqCst);
        if CAUGHT.swap(true, Ordering::SeqCst) || DIE_AT_ONCE.load(Ordering::SeqCst) {
            die_if_caught();
        }
    };
    ctrlc::set_handler(on_ctrl_c).map_err(std::io::Error::other)
}

/// While `work` runs, a signal only cancels it, so that it can save and clear its progress bar.
pub fn cancelling<T>(work: impl FnOnce(&Cancel) -> T) -> T {
    DIE_AT_ONCE.store(false, Ordering::SeqCst);
    let result = work(&Arc::clone(&CAUGHT).into());
    DIE_AT_ONCE.store(!CAUGHT.load(Ordering::SeqCst), Ordering::SeqCst);
    result
}

/// Makes a signal end the program even if a call into a GPU's driver never returns. A count writes its tasks to its
/// file as they finish, so that loses none of them.
pub fn die_even_if_stuck() {
    let watch = || {
        while !CAUGHT.load(Ordering::SeqCst) {
            std::thread::sleep(GRACE / 100);
        }
        std::thread::sleep(GRACE);
        _ = writeln!(std::io::stderr(), "interrupted; the GPU's driver does not answer");
        die_if_caught();
    };
    // If no thread starts, the count's own threads will not either, and it says so.
    _ = std::thread::Builder::new().spawn(watch);
}

/// Dies of the signal that came while a count ran, if one did. That holds even if the count still finished.
pub fn die_if_caught() {
    if CAUGHT.load(Ordering::SeqCst) {
        let signal = LAST_SIGNAL.load(Ordering::SeqCst) as c_int;
        // Dying of SIGXCPU would leave a core dump.
        #[cfg(unix)]
        let _ = rlimit::Resource::CORE.set(0, 0);
        #[cfg(unix)]
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        // Windows has no death by a signal, and the first process of a container cannot die of its own.
        std::process::exit(128 + signal);
    }
}

/// The signals, less those that the parent has set to be ignored, which a handler would undo. `nohup` does that to
/// SIGHUP, and a script to the SIGINT of a command that it starts with `&`.
#[cfg(unix)]
fn watched() -> impl Iterator<Item = c_int> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
    use std::io::IsTerminal;
    let ignored_on_linux = || {
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        u128::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.trim(), 16).ok()
    };
    // Elsewhere safe code cannot ask. But `nohup` never leaves standard error on a terminal, nor `&` in a script
    // standard input.
    let guess = || {
        let hang_up = u128::from(!std::io::stderr().is_terminal());
        hang_up << (SIGHUP - 1) | (hang_up & u128::from(!std::io::stdin().is_terminal())) << (SIGINT - 1)
    };
    let ignored = ignored_on_linux().unwrap_or_else(guess);
    [SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU]
        .into_iter()
        .filter(move |signal| ignored >> (signal - 1) & 1 == 0)
}
