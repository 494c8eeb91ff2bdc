//! Lexical tightness (Flor and Beigman Klebanov): how strongly a text's words go together.

use std::ops::Range;

use hashbrown::HashSet;
use lexassoc_corpus::{Consumer, OpenText, Problem, ReadOptions, Reading};
use lexassoc_model::Context;
use lexassoc_model::WordId;
use lexassoc_model::text::Tokens;
use schemars::JsonSchema;
use serde::Serialize;

use crate::bag::OpenBag;
use crate::{Bag, Error, Result, TextScorer, stats};

/// The tightness of a text.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Tightness {
    /// The mean PNPMI over all pairs of distinct content words; null if there are none. Pairs with
    /// an unknown word count as 0.
    pub tightness: Option<f64>,
    /// The distinct content words.
    pub words: usize,
    /// Those that the model knows.
    pub known: usize,
    /// Their share; null without words.
    pub coverage: Option<f64>,
    /// For each sentence after the first, its mean cohesion with the one before; null where either
    /// has no content word.
    pub sentence_cohesion: Vec<Option<f64>>,
    /// The mean of those.
    pub mean_sentence_cohesion: Option<f64>,
}

impl TextScorer<'_> {
    /// The tightness of a text. A blank line ends a sentence, and a single line end does not.
    pub fn tightness(&mut self, text: &str) -> Result<Tightness> {
        let (tokeniser, mut tally) = (self.model().tokeniser(), Tally::new(self));
        for paragraph in text.replace('\r', "").split("\n\n") {
            tokeniser
                .sentences(paragraph)
                .filter(|s| s.contains(char::is_alphanumeric))
                .try_for_each(|s| tally.scorer.bag(s).map(|bag| tally.add(bag))?)?;
        }
        tally.finish()
    }

    /// The tightness of a whole file in any corpus format.
    pub fn tightness_of_file(
        &mut self,
        text: OpenText,
        options: &ReadOptions,
    ) -> Result<Tightness> {
        let tokeniser = self.model().tokeniser();
        let mut tally = Tally::new(self);
        text.read(Reading { options, tokeniser, context: Context::Sentence }, &mut tally)?;
        tally.finish()
    }
}

struct Tally<'s, 'm> {
    scorer: &'s mut TextScorer<'m>,
    known: HashSet<WordId>,
    unknown: HashSet<String>,
    previous: Option<Bag>,
    sentence_cohesion: Vec<Option<f64>>,
    sentence: OpenBag,
    failure: Option<Error>,
}

impl<'s, 'm> Tally<'s, 'm> {
    fn new(scorer: &'s mut TextScorer<'m>) -> Self {
        let (known, unknown, sentence_cohesion, sentence) = Default::default();
        Self { scorer, known, unknown, previous: None, sentence_cohesion, sentence, failure: None }
    }

    fn add(&mut self, bag: Bag) -> Result<()> {
        self.known.extend(&bag.ids);
        let tokeniser = self.scorer.model().tokeniser();
        self.unknown.extend(bag.unknown.iter().map(|word| tokeniser.key(word).into_owned()));
        if let Some(previous) = &self.previous {
            self.sentence_cohesion.push(self.scorer.cohesion_of_bags(previous, &bag)?.mean);
        }
        self.previous = Some(bag);
        Ok(())
    }

    /// A reader knows no error of a model's, so that waits here.
    fn stop_on(&mut self, result: Result<()>) -> Result<(), Problem> {
        self.failure = result.err();
        if self.failure.is_some() { Err(Problem::Enough) } else { Ok(()) }
    }

    fn finish(self) -> Result<Tightness> {
        self.failure.map_or(Ok(()), Err)?;
        let mut ids: Vec<_> = self.known.into_iter().collect();
        ids.sort_unstable();
        let mut sum = 0.0;
        self.scorer.for_each_pair(&ids, &ids, |_, _, score| sum += score)?;
        let words = ids.len() + self.unknown.len();
        Ok(Tightness {
            tightness: (words > 1).then(|| sum / (words * (words - 1) / 2) as f64),
            words,
            known: ids.len(),
            coverage: (words > 0).then(|| ids.len() as f64 / words as f64),
            mean_sentence_cohesion: stats::mean(self.sentence_cohesion.iter().flatten().copied()),
            sentence_cohesion: self.sentence_cohesion,
        })
    }
}

impl Consumer for Tally<'_, '_> {
    fn words(&mut self, tokens: &Tokens, range: Range<usize>) -> Result<(), Problem> {
        let filled = self.sentence.fill(&mut self.scorer.words, tokens, range);
        self.stop_on(filled.map_err(Into::into))
    }

    fn end_unit(&mut self) -> Result<(), Problem> {
        let sentence = std::mem::take(&mut self.sentence).close();
        let added = self.add(sentence);
        self.stop_on(added)
    }
}
