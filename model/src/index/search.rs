//! Finds the units that hold an item, and reads their tokens.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::item::{Item, Slot};
use super::reader::{Index, UnitId};
use crate::Result;
use crate::format::Malformed;
use crate::format::index::Segment;

/// A unit that a search has found.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Hit<'a> {
    /// Which it is.
    pub unit: UnitId,
    /// Its tokens, as the indexes of their [`WordId`](crate::WordId)s.
    pub tokens: &'a [u32],
    /// The item's occurrences among them, in order. There are none if no item was asked for.
    pub matches: &'a [Range<usize>],
}

/// Some of a segment's units, as a bit for each.
#[derive(Debug, Clone)]
pub(super) struct UnitSet(Vec<u64>);

impl UnitSet {
    pub fn none(segment: &Segment) -> Self {
        Self(vec![0; segment.units().div_ceil(u64::BITS) as usize])
    }

    pub fn all(segment: &Segment) -> Self {
        let mut all = Self::none(segment);
        (0..segment.units()).for_each(|unit| all.insert(unit));
        all
    }

    #[inline]
    pub fn insert(&mut self, unit: u32) {
        self.0[(unit / u64::BITS) as usize] |= 1 << (unit % u64::BITS);
    }

    fn is_empty(&self) -> bool {
        self.0.iter().all(|&bits| bits == 0)
    }

    fn combine(&mut self, other: &Self, how: fn(u64, u64) -> u64) {
        self.0.iter_mut().zip(&other.0).for_each(|(ours, &theirs)| *ours = how(*ours, theirs));
    }

    fn units(&self) -> impl Iterator<Item = u32> {
        (0..).step_by(u64::BITS as usize).zip(&self.0).flat_map(|(base, &bits)| {
            let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| base + rest.trailing_zeros())
        })
    }

    fn with_slot(segment: &Segment, slot: &Slot) -> Result<Self, Malformed> {
        let mut units = Self::none(segment);
        slot.iter().try_for_each(|&word| segment.units_of(word, |unit| units.insert(unit)))?;
        Ok(units)
    }

    /// The units that have all the words of one of the item's phrases, in whatever order.
    fn with_words(segment: &Segment, item: &Item) -> Result<Self, Malformed> {
        let mut any = Self::none(segment);
        for slots in &item.phrases {
            let mut all = Self::with_slot(segment, &slots[0])?;
            for slot in &slots[1..] {
                if !all.is_empty() {
                    all.combine(&Self::with_slot(segment, slot)?, |a, b| a & b);
                }
            }
            any.combine(&all, |a, b| a | b);
        }
        Ok(any)
    }
}

/// What to look for, and where.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub index: Index<'a>,
    /// By segment, the units that count. Without it, all do.
    pub within: Option<&'a [UnitSet]>,
    /// A unit must hold the first, and the words of the others. Without any, every unit is a hit.
    pub items: &'a [&'a Item],
}

impl Search<'_> {
    /// The units of a segment that have all the words that are wanted.
    fn candidates(&self, number: usize, segment: &Segment) -> Result<UnitSet> {
        let mut units = self.within.map(|sets| sets[number].clone());
        for item in self.items {
            let with_item = self.index.check(UnitSet::with_words(segment, item))?;
            match &mut units {
                Some(units) => units.combine(&with_item, |a, b| a & b),
                None => units = Some(with_item),
            }
        }
        Ok(units.unwrap_or_else(|| UnitSet::all(segment)))
    }

    /// The same for all segments. No token is read.
    pub fn all_candidates(&self) -> Result<Vec<UnitId>> {
        let mut found = Vec::new();
        for number in 0..self.index.segments() {
            let units = self.candidates(number, &self.index.segment(number)?)?;
            found.extend(units.units().map(|unit| UnitId { segment: number as u32, unit }));
        }
        Ok(found)
    }

    /// Calls `visit` with each hit in a segment, in order.
    #[inline]
    pub fn segment(&self, number: usize, mut visit: impl FnMut(Hit)) -> Result<()> {
        if self.within.is_some_and(|sets| sets[number].is_empty()) {
            return Ok(());
        }
        let (index, segment) = (self.index, self.index.segment(number)?);
        let (mut tokens, mut matches) = (Vec::new(), Vec::new());
        for unit in self.candidates(number, &segment)?.units() {
            index.check(segment.tokens(unit, &mut tokens))?;
            self.items.iter().take(1).for_each(|item| item.find(&tokens, &mut matches));
            if self.items.is_empty() || !matches.is_empty() {
                visit(Hit {
                    unit: UnitId { segment: number as u32, unit },
                    tokens: &tokens,
                    matches: &matches,
                });
            }
        }
        Ok(())
    }

    /// The same for all segments, on this thread.
    pub fn for_each(&self, mut visit: impl FnMut(Hit)) -> Result<()> {
        (0..self.index.segments()).try_for_each(|number| self.segment(number, &mut visit))
    }

    /// The same on all threads, each of which gathers its hits in a value from `start`.
    pub fn gather<T: Send>(
        &self,
        start: impl Fn() -> T + Sync,
        visit: impl Fn(&mut T, Hit) + Sync,
    ) -> Result<Vec<T>> {
        let (next, segments) = (AtomicUsize::new(0), self.index.segments());
        let work = |_| {
            let mut gathered = start();
            while let number = next.fetch_add(1, Relaxed)
                && number < segments
            {
                self.segment(number, |hit| visit(&mut gathered, hit))?;
            }
            Ok(gathered)
        };
        (0..rayon::current_num_threads().min(segments)).into_par_iter().map(work).collect()
    }
}
