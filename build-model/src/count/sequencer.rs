//! Gives the pieces that threads finish in any order their places in files that are in order.

use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::Job;
use lexassoc_corpus::crew::lock;
use lexassoc_files::Result;

/// How many pieces may wait for their turn, for each thread. It bounds their memory.
const EARLY_PIECES: usize = 3;

/// A piece's size, or its position, in each of the two matrices. A spill has only counts.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Extent {
    pub pnpmi: u64,
    pub counts: u64,
}

/// Some consecutive rows of a shard, encoded.
pub(super) struct Encoded<T> {
    pub piece: T,
    /// The row after its last.
    pub end: u32,
    pub size: Extent,
}

pub(super) struct Sequencer<T>(Mutex<State<T>>);

struct State<T> {
    /// The shard whose pieces go next, and their position.
    turn: usize,
    position: Extent,
    /// Last pieces of later shards.
    early: BTreeMap<usize, Encoded<T>>,
}

impl<T> Sequencer<T> {
    pub fn new() -> Self {
        Self(Mutex::new(State { turn: 0, position: Extent::default(), early: BTreeMap::new() }))
    }

    /// Hands in a piece of a shard, and returns the pieces that now have a position, for the caller
    /// to write. It waits while too many are ahead of their turn.
    pub fn submit(
        &self,
        job: &Job,
        shard: usize,
        is_last: bool,
        encoded: Encoded<T>,
    ) -> Result<Vec<(Encoded<T>, Extent)>> {
        let mut state = job.wait_for(|| {
            let state = lock(&self.0);
            let has_room = is_last && state.early.len() < EARLY_PIECES * job.budget.threads();
            (state.turn == shard || has_room).then_some(state)
        })?;
        let State { turn, position, early } = &mut *state;
        early.insert(shard, encoded);
        let mut placed = Vec::new();
        while let Some(encoded) = early.remove(turn) {
            let start = *position;
            position.pnpmi += encoded.size.pnpmi;
            position.counts += encoded.size.counts;
            placed.push((encoded, start));
            *turn += usize::from(is_last);
        }
        drop(state);
        job.wake();
        Ok(placed)
    }
}
