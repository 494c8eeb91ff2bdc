//! Leaves nothing behind when a command is told to stop.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::journal::{WorkFolder, remove_scratch};
use crate::disk;

static ENABLED: AtomicBool = AtomicBool::new(false);
static IN_USE: Mutex<Vec<WorkFolder>> = Mutex::new(Vec::new());

/// From now on SIGINT, SIGTERM and SIGHUP remove every unfinished output, and end the process. That
/// is for a program's `main`. A library's caller cancels through a [`Monitor`](crate::Monitor).
pub fn clean_up_on_signals() {
    ENABLED.store(true, Relaxed);
}

fn in_use() -> MutexGuard<'static, Vec<WorkFolder>> {
    IN_USE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts the thread that waits for a signal. A command that writes nothing never has one.
pub(super) fn start_watching() {
    static STARTED: Once = Once::new();
    if ENABLED.load(Relaxed) {
        STARTED.call_once(|| {
            let hang_up = (!is_ignored(SIGHUP)).then_some(SIGHUP);
            // Without a handler, the next command to this output cleans up.
            if let Ok(signals) = Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up)) {
                std::thread::spawn(|| wait_for(signals));
            }
        });
    }
}

pub(super) fn remember(work: &WorkFolder) {
    if ENABLED.load(Relaxed) {
        in_use().push(work.clone());
    }
}

pub(super) fn forget(work: &WorkFolder) {
    if ENABLED.load(Relaxed) {
        in_use().retain(|other| other != work);
    }
}

fn wait_for(mut signals: Signals) {
    let Some(signal) = signals.forever().next() else { return };
    disk::close_gate();
    let (folders, mut is_unchanged) = (in_use(), true);
    if folders.is_empty() {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    for work in &*folders {
        let journal = work.read_journal();
        // A new folder is published by renaming the staging folder itself.
        is_unchanged &= !work.settle(&journal) && work.staging().exists();
        journal.scratch.iter().for_each(|scratch| remove_scratch(scratch.as_ref()));
        work.remove(&journal);
    }
    let outcome = if is_unchanged { "; the output is unchanged" } else { "" };
    let _ = writeln!(std::io::stderr(), "\nerror: interrupted{outcome}");
    signal_hook::low_level::exit(1);
}

/// Whether the process was started with this signal ignored, as `nohup` does with SIGHUP.
#[allow(unsafe_code)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}
