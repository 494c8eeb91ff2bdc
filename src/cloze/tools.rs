//! Reading stories on all cores.

use lexassoc_model::Model;
use rayon::prelude::*;

use super::sentiment::{Reader, Word};
use super::stems::Stems;
use super::stories::Story;
use crate::{Result, TextScorer};

/// What one thread needs to read stories.
pub(super) struct Tools<'a> {
    pub reader: Reader,
    pub texts: TextScorer<'a>,
    pub stems: Stems,
}

impl<'a> Tools<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { reader: Reader::default(), texts: TextScorer::new(model), stems: Default::default() }
    }

    /// Runs `work` on each item in parallel. A thread keeps its tools, and what they remember.
    pub fn map<I: Sync, T: Send>(
        model: &'a Model,
        items: &[I],
        work: impl Fn(&mut Self, &I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let shares = items.par_chunks(items.len().div_ceil(rayon::current_num_threads()).max(1));
        let each = |items: &[I]| {
            let mut tools = Self::new(model);
            items.iter().map(|item| work(&mut tools, item)).collect::<Result<Vec<_>>>()
        };
        Ok(shares.map(each).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// The words of the four sentences of the context, then of the two endings.
    pub fn words(&mut self, story: &Story) -> [Vec<Word>; 6] {
        let ([a, b, c, d], [first, second]) = (&story.context, &story.endings);
        [a, b, c, d, first, second].map(|sentence| self.reader.words(sentence))
    }

    /// The cohesion of each ending with the context from sentence `from` on.
    pub fn cohesion(&mut self, story: &Story, from: usize) -> Result<[crate::Cohesion; 2]> {
        let context = self.texts.bag(&story.context[from..].join(" "))?;
        let [first, second] = story.endings.each_ref().map(|ending| self.texts.bag(ending));
        Ok([
            self.texts.cohesion_of_bags(&context, &first?)?,
            self.texts.cohesion_of_bags(&context, &second?)?,
        ])
    }
}
