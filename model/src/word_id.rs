/// A word's rank by falling count, ties by bytes. It means nothing outside its model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WordId(pub(crate) u32);

impl WordId {
    /// Stands for a word that a model lacks. It scores 0 with any other.
    pub const UNKNOWN: Self = Self(u32::MAX);

    /// The word of this rank, from 0.
    #[inline]
    pub const fn new(index: u32) -> Self {
        Self(index)
    }

    /// Its rank, which is its row and its column in an exported matrix.
    #[inline]
    pub const fn index(self) -> u32 {
        self.0
    }
}
