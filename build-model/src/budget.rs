//! Divides the memory budget up front. Stages run one after another, so each has all of it.

use bytesize::ByteSize;
use sysinfo::System;

use crate::corpus::Limits;
use crate::{Error, Resources, Result};

const MIB: u64 = 1 << 20;
/// The smallest budget.
pub const MIN_MEMORY_BYTES: u64 = 32 * MIB;
/// A thread's fixed buffers take up to a quarter of this.
const MIN_THREAD_BYTES: u64 = 16 * MIB;

/// The memory and threads of a job.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    bytes: u64,
    threads: usize,
}

impl Budget {
    pub(crate) fn new(resources: &Resources) -> Result<Self> {
        // No machine has more, and shares of it cannot overflow.
        let bytes = resources.memory.unwrap_or_else(default_memory).min(1 << 50);
        let threads = match resources.threads {
            Some(0) => return Err(Error::Settings("--threads must be at least 1".into())),
            Some(threads) => threads,
            None => std::thread::available_parallelism().map_or(1, usize::from),
        };
        // Tests force hundreds of spills with a budget of a few kilobytes.
        fail::fail_point!("no-memory-floor", |_| Ok(Self { bytes, threads }));
        if bytes < MIN_MEMORY_BYTES {
            let given = ByteSize(bytes);
            let needed = MIN_MEMORY_BYTES / MIB;
            return Err(Error::Settings(format!(
                "--memory {given} is too little: it must be at least {needed}M"
            )));
        }
        Ok(Self { bytes, threads: threads.min((bytes / MIN_THREAD_BYTES) as usize) })
    }

    /// Bytes for the whole process.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Threads that work at once.
    pub fn threads(&self) -> usize {
        self.threads
    }

    fn per_thread(&self, percent: u64) -> usize {
        (self.bytes / self.threads as u64 * percent / 100) as usize
    }

    /// Reading: three eighths for decoders, and a quarter for records and their decoded copies.
    pub(crate) fn limits(&self) -> Limits {
        // Enough for `zstd --ultra -22` and `xz -9`.
        const LARGE_WINDOW_BYTES: u64 = 128 * MIB;
        let pool = self.bytes * 3 / 8;
        let windows = (pool / LARGE_WINDOW_BYTES).clamp(1, self.threads as u64);
        Limits {
            record_bytes: self.per_thread(8).clamp(MIB as usize, Limits::MAX_RECORD_BYTES),
            window_bytes: (pool / windows).max(16 * MIB),
            windows: windows as usize,
        }
    }

    /// Reading: a thread's words. A larger table would only miss the cache more.
    pub(crate) fn interner_bytes(&self) -> usize {
        self.per_thread(40).min(512 << 20)
    }

    /// Counting: a thread's paragraphs, or its renumbered cells in a merge.
    pub(crate) fn slice_bytes(&self) -> usize {
        self.per_thread(88)
    }

    /// Ids in a block of paragraphs.
    pub(crate) fn block_ids(&self) -> usize {
        (self.per_thread(100) / 256).clamp(1, 32 << 10)
    }

    /// What a thread gathers before it writes, or reads at once.
    pub(crate) fn buffer_bytes(&self) -> usize {
        (self.per_thread(100) / 128).clamp(16, 2 << 20)
    }

    /// The read buffer of each of `streams` files that a thread merges.
    pub(crate) fn stream_bytes(&self, streams: usize) -> usize {
        (self.per_thread(10) / streams.max(1)).clamp(2 << 10, 128 << 10)
    }
}

fn default_memory() -> u64 {
    let Ok(mut system) = System::new() else { return 1024 * MIB };
    system.refresh_memory();
    // A cgroup's "free" memory leaves out its page cache, which the kernel would give back.
    let in_cgroup = |limits: sysinfo::CGroupLimits| limits.total_memory.saturating_sub(limits.rss);
    let mut free = system.available_memory();
    if let Ok(pid) = sysinfo::get_current_pid() {
        let only = sysinfo::ProcessesToUpdate::Some(&[pid]);
        system.refresh_processes_specifics(only, false, sysinfo::ProcessRefreshKind::nothing());
        let own = system.process(pid).and_then(|process| process.cgroup_limits());
        free = own.into_iter().chain(system.cgroup_limits()).map(in_cgroup).fold(free, u64::min);
    }
    (free / 2).max(MIN_MEMORY_BYTES)
}
