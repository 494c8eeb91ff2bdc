//! Gives the pieces that threads finish in any order their places in files that are in order.

use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::job::lock;
use crate::{Job, Result};

/// A piece's size or position in each of two files.
pub(super) type Extent = [u64; 2];

pub(super) struct Sequencer<T>(Mutex<State<T>>);

struct State<T> {
    /// The shard whose pieces go next.
    turn: usize,
    end: Extent,
    /// Last pieces of later shards.
    early: BTreeMap<usize, (T, Extent)>,
}

impl<T> Sequencer<T> {
    pub fn new() -> Self {
        Self(Mutex::new(State { turn: 0, end: [0; 2], early: BTreeMap::new() }))
    }

    /// Hands in a piece of a shard, and returns the pieces that now have a position, for the caller
    /// to write. It waits while too many are ahead of their turn, which bounds their memory.
    pub fn submit(
        &self,
        job: &Job,
        shard: usize,
        is_last: bool,
        piece: (T, Extent),
    ) -> Result<Vec<(T, Extent)>> {
        let mut state = loop {
            let state = lock(&self.0);
            if state.turn == shard || (is_last && state.early.len() < 3 * job.budget.threads()) {
                break state;
            }
            drop(state);
            job.pause()?;
        };
        let State { turn, end, early } = &mut *state;
        early.insert(shard, piece);
        let mut placed = Vec::new();
        while let Some((piece, size)) = early.remove(turn) {
            placed.push((piece, std::mem::replace(end, [end[0] + size[0], end[1] + size[1]])));
            *turn += usize::from(is_last);
        }
        Ok(placed)
    }
}
