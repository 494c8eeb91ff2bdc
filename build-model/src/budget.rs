//! Divides the memory budget up front. Stages run one after another, so each has all of it.

use bytesize::ByteSize;
use rustix::process::{Resource, getrlimit};
use sysinfo::System;

use crate::Resources;
use lexassoc_corpus::Limits;
use lexassoc_files::decode::Helpers;
use lexassoc_files::{Error, Result};

const MIB: u64 = 1 << 20;
/// The smallest budget.
const MIN_MEMORY_BYTES: u64 = 32 * MIB;
/// A thread's fixed buffers take up to a quarter of this.
const MIN_THREAD_BYTES: u64 = 16 * MIB;
/// No machine has more, and shares of it cannot overflow.
const MAX_MEMORY_BYTES: u64 = 1 << 50;
const MAX_THREADS: usize = 1024;
/// The address space that a thread takes, used or not: glibc's arena, and its stack.
const THREAD_ADDRESS_BYTES: u64 = 66 * MIB;
/// Beside the workers: the threads that flush, write the FST, and wait for a signal.
const HELPER_THREADS: u64 = 3;

/// The memory and threads of a job.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Budget {
    bytes: u64,
    threads: usize,
}

impl Budget {
    pub fn new(resources: &Resources) -> Result<Self> {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let mut threads = resources.threads.unwrap_or_else(|| cores().min(MAX_THREADS));
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::Settings(format!("`threads` must be from 1 to {MAX_THREADS}")));
        }
        let bytes =
            resources.memory.unwrap_or_else(|| default_memory(&mut threads)).min(MAX_MEMORY_BYTES);
        // Tests force hundreds of spills with a budget of a few kilobytes.
        fail::fail_point!("no-memory-floor", |_| Ok(Self { bytes, threads }));
        if bytes < MIN_MEMORY_BYTES {
            let given = ByteSize(bytes);
            let needed = MIN_MEMORY_BYTES / MIB;
            return Err(Error::Settings(format!(
                "{given} is too little `memory`: it must be at least {needed}M"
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

    /// Reading: three eighths for decoders, an eighth for what they decompress ahead, and a quarter for
    /// records and their decoded copies. No format needs all of these.
    pub fn limits(&self) -> Limits {
        // Enough for `zstd --ultra -22` and `xz -9`.
        const LARGE_WINDOW_BYTES: u64 = 128 * MIB;
        const MIN_WINDOW_BYTES: u64 = 16 * MIB;
        let pool = (self.bytes * 3 / 8).max(MIN_WINDOW_BYTES);
        let windows = (pool / LARGE_WINDOW_BYTES).clamp(1, self.threads as u64);
        Limits {
            helpers: Helpers { threads: self.threads, bytes: self.bytes / 8 },
            record_bytes: self.per_thread(8).clamp(MIB as usize, Limits::MAX_RECORD_BYTES),
            decoder_bytes: pool,
            window_bytes: pool / windows,
            page_bytes: self.bytes / 8,
        }
    }

    /// Reading: a thread's words. A larger table would only miss the cache more.
    pub fn interner_bytes(&self) -> usize {
        self.per_thread(40).min(512 << 20)
    }

    /// Counting: a thread's paragraphs, or its renumbered cells in a merge.
    pub fn slice_bytes(&self) -> usize {
        self.per_thread(88)
    }

    /// Reading: a draft of a segment of the index, which is copied as it is written. Two million
    /// tokens make a segment's list of words a small share of it.
    pub fn draft_bytes(&self) -> usize {
        self.per_thread(5).min(9 << 20)
    }

    /// Ids in a batch of paragraphs.
    pub fn batch_ids(&self) -> usize {
        (self.per_thread(100) / 256).clamp(1, 32 << 10)
    }

    /// What a thread gathers before it writes, or reads at once.
    pub fn buffer_bytes(&self) -> usize {
        (self.per_thread(100) / 128).clamp(16, 2 << 20)
    }

    /// The read buffer of each of `streams` files that a thread merges.
    pub fn stream_bytes(&self, streams: usize) -> usize {
        (self.per_thread(10) / streams.max(1)).clamp(2 << 10, 128 << 10)
    }
}

/// Half of what is free. Under `ulimit -v` that is little, and it may lower `threads` too.
fn default_memory(threads: &mut usize) -> u64 {
    let Ok(mut system) = System::new() else { return 1024 * MIB };
    system.refresh_memory();
    // A cgroup's "free" memory leaves out its page cache, which the kernel would give back.
    let in_cgroup = |limits: sysinfo::CGroupLimits| limits.total_memory.saturating_sub(limits.rss);
    let (mut free, mut mapped) = (system.available_memory(), 0);
    if let Ok(pid) = sysinfo::get_current_pid() {
        let only = sysinfo::ProcessesToUpdate::Some(&[pid]);
        let wanted = sysinfo::ProcessRefreshKind::nothing().with_memory();
        system.refresh_processes_specifics(only, false, wanted);
        mapped = system.process(pid).map_or(0, sysinfo::Process::virtual_memory);
        let own = system.process(pid).and_then(|process| process.cgroup_limits());
        free = own.into_iter().chain(system.cgroup_limits()).map(in_cgroup).fold(free, u64::min);
    }
    let limits = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
    if let Some(limit) = limits.into_iter().flatten().min() {
        let room = limit.saturating_sub(mapped);
        *threads = (room / 4 / THREAD_ADDRESS_BYTES).clamp(1, *threads as u64) as usize;
        let for_threads = (*threads as u64 + HELPER_THREADS) * THREAD_ADDRESS_BYTES;
        free = free.min(room.saturating_sub(for_threads));
    }
    (free / 2).max(MIN_MEMORY_BYTES)
}
