//! The two places that a text's tokens come from: a corpus, and a model's index.

use std::ops::Range;

use hashbrown::HashMap;
use lexassoc_build::{Corpus, Monitor, Options};
use lexassoc_corpus::{Consumer, Findings, Problem};
use lexassoc_model::Model;
use lexassoc_model::index::Tally;
use lexassoc_model::text::{Tokeniser, Tokens};

use super::windows::{Counter, Counts};
use crate::Result;

/// Counts a corpus with copies of a `fresh` counter.
pub(super) fn count_corpus(
    corpus: Corpus,
    options: &Options,
    fresh: &Counter,
    monitor: &Monitor,
) -> Result<(Counts, Findings)> {
    let tokeniser = &Tokeniser::new(options.tokeniser.clone());
    let start = || Reader { tokeniser, pooled: HashMap::new(), counter: fresh.clone() };
    let (readers, report) = lexassoc_build::scan(corpus, options, monitor, start)?;
    let total = fresh.sum(readers.into_iter().map(|reader| reader.counter));
    if total.windows == 0 {
        return Err(lexassoc_build::Error::no_words(&report).into());
    }
    Ok((total, report))
}

/// The same for the corpus of a model.
pub(super) fn count_index(model: &Model, fresh: &Counter) -> Result<Counts> {
    let mut wanted = Tally::<Option<u32>>::default();
    for (key, id) in fresh.wanted().tokens() {
        model
            .any_id(&String::from_utf8_lossy(key))?
            .into_iter()
            .for_each(|word| *wanted.of(word.index()) = Some(id));
    }
    let counters = model.whole().gather(
        &[],
        || fresh.clone(),
        |counter, hit| {
            hit.tokens.iter().for_each(|&token| counter.push(wanted.get(token)));
            counter.end_text();
        },
    )?;
    Ok(fresh.sum(counters))
}

struct Reader<'a> {
    tokeniser: &'a Tokeniser,
    /// The wanted token, if any, of those whose keys took work to find.
    pooled: HashMap<Vec<u8>, Option<u32>>,
    counter: Counter<'a>,
}

impl Reader<'_> {
    #[inline]
    fn wanted_token(&mut self, token: &[u8]) -> Option<u32> {
        const MAX_REMEMBERED: usize = 1 << 18;
        let (settings, wanted) = (self.tokeniser.settings(), self.counter.wanted());
        if !settings.stem && settings.lemmas.is_none() && token.is_ascii() {
            return wanted.token(token);
        }
        if self.pooled.len() > MAX_REMEMBERED {
            self.pooled.clear();
        }
        let find = || wanted.token(self.tokeniser.key(&String::from_utf8_lossy(token)).as_bytes());
        *self.pooled.entry_ref(token).or_insert_with(find)
    }
}

impl Consumer for Reader<'_> {
    fn words(&mut self, tokens: &Tokens, range: Range<usize>) -> Result<(), Problem> {
        for index in range {
            let word = self.wanted_token(tokens.bytes(index));
            self.counter.push(word);
        }
        self.counter.catch_up();
        Ok(())
    }

    fn end_unit(&mut self) -> Result<(), Problem> {
        self.counter.end_text();
        Ok(())
    }
}
