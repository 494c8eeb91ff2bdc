//! A value for each of the words that a search meets.

use hashbrown::HashMap;

/// Most tokens of any text are of the words with ids under this.
const NEAR: usize = 1 << 15;

/// A table by word id whose size follows the words met, and not the vocabulary. The default value
/// stands for a word that was not met.
#[derive(Debug)]
pub struct Tally<T> {
    near: Vec<T>,
    far: HashMap<u32, T>,
}

impl<T: Copy + Default> Default for Tally<T> {
    fn default() -> Self {
        Self { near: vec![T::default(); NEAR], far: HashMap::new() }
    }
}

impl<T: Copy + Default + PartialEq> Tally<T> {
    /// A word's value, to change.
    #[inline]
    pub fn of(&mut self, word: u32) -> &mut T {
        match self.near.get_mut(word as usize) {
            Some(value) => value,
            None => self.far.entry(word).or_default(),
        }
    }

    /// A word's value.
    #[inline]
    pub fn get(&self, word: u32) -> T {
        self.near.get(word as usize).or_else(|| self.far.get(&word)).copied().unwrap_or_default()
    }

    /// The words that were met, in no order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, T)> {
        let far = self.far.iter().map(|(&word, &value)| (word, value));
        (0..).zip(self.near.iter().copied()).chain(far).filter(|(_, value)| *value != T::default())
    }

    /// Several threads' tallies as one.
    pub fn sum(tallies: impl IntoIterator<Item = Self>, add: impl Fn(&mut T, T)) -> Self {
        let join = |mut sum: Self, other: Self| {
            other.iter().for_each(|(word, value)| add(sum.of(word), value));
            sum
        };
        tallies.into_iter().reduce(join).unwrap_or_default()
    }
}
