//! Pairs and neighbours, counted from the text: for items, and for parts of a corpus.

use std::ops::Range;

use super::item::Item;
use super::subcorpus::Subcorpus;
use super::tally::Tally;
use crate::format::pnpmi::{dequantise, quantise};
use crate::measures::{PairCounts, log_share, npmi_of_logs, salience_of_stored};
use crate::neighbors::Link;
use crate::{Error, Measure, Neighbor, NeighborQuery, Pair, Resolver, Result, Term, WordId};

/// Whether two items meet, given their occurrences in one unit, in order. Tokens that they share are
/// no meeting: so some occurrence must overlap none of the other's.
pub fn meet(a: &[Range<usize>], b: &[Range<usize>]) -> bool {
    let has_own = |ours: &[Range<usize>], theirs: &[Range<usize>]| {
        let (mut next, mut covered) = (0, 0);
        ours.iter().any(|place| {
            while theirs.get(next).is_some_and(|other| other.start <= place.start) {
                covered = covered.max(theirs[next].end);
                next += 1;
            }
            covered <= place.start && theirs.get(next).is_none_or(|other| other.start >= place.end)
        })
    };
    !a.is_empty() && !b.is_empty() && (has_own(a, b) || has_own(b, a))
}

fn refuse_vectors(measure: &Measure) -> Result<()> {
    let problem = "vectors are of single words in the whole corpus. Choose another `measure`";
    if measure.kind().needs_vectors() { Err(Error::InvalidQuery(problem.into())) } else { Ok(()) }
}

/// The paragraphs in which a word stands beside an item, and the number of the last.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Beside {
    paragraphs: u64,
    last: u64,
}

impl Subcorpus<'_> {
    /// The PNPMI that a build would store for two known words with these counts.
    fn stored_pnpmi(&self, counts: &PairCounts) -> f64 {
        if counts.both < self.model().manifest().thresholds.min_pair_count || !counts.above_chance()
        {
            return 0.0;
        }
        let [both, a, b] =
            [counts.both, counts.a, counts.b].map(|count| log_share(count, counts.total));
        dequantise(quantise(npmi_of_logs(both, a, b)))
    }

    /// As [`Model::pair`](crate::Model::pair), here.
    pub fn pair(&self, a: &str, b: &str) -> Result<Pair> {
        if self.is_whole() { self.model().pair(a, b) } else { self.count_pair([a, b]) }
    }

    /// As [`Resolver::pairs_for`], here. The resolver must be of this model.
    pub fn pairs(
        &self,
        resolver: &mut Resolver,
        queries: &[[&str; 2]],
        measures: &[Measure],
    ) -> Result<Vec<Pair>> {
        if self.is_whole() {
            return resolver.pairs_for(queries, measures);
        }
        measures.iter().try_for_each(refuse_vectors)?;
        queries.iter().map(|&words| self.count_pair(words)).collect()
    }

    pub(crate) fn count_pair(&self, queries: [&str; 2]) -> Result<Pair> {
        let (model, [a, b]) =
            (self.model(), [self.look_up(queries[0])?, self.look_up(queries[1])?]);
        let terms = [a.0, b.0];
        let is_listed = terms.map(|term| !matches!(term, Term::Unknown | Term::NotAWord));
        let (mut counts, mut salience, mut pnpmi) = (None, None, 0.0);
        if let ([true, true], Some(first), Some(second)) = (is_listed, &a.1, &b.1) {
            let both = if first == second { a.2.paragraphs } else { self.meetings(first, second)? };
            let found = PairCounts {
                both,
                a: a.2.paragraphs,
                b: b.2.paragraphs,
                total: self.size().paragraphs,
            };
            if terms.iter().all(|term| term.is_known()) {
                pnpmi = if first == second { 1.0 } else { self.stored_pnpmi(&found) };
            }
            counts = model.has_counts().then_some(found);
            salience = Some(salience_of_stored(&found, pnpmi));
        }
        let own = |listed: bool, paragraphs| if listed { paragraphs } else { 0 };
        let mut pair = model.judge(queries, terms, pnpmi, counts);
        pair.salience = salience.filter(|_| terms.iter().all(|term| term.is_known()));
        pair.paragraphs =
            Some([own(is_listed[0], a.2.paragraphs), own(is_listed[1], b.2.paragraphs)]);
        Ok(pair)
    }

    fn meetings(&self, a: &Item, b: &Item) -> Result<u64> {
        let (mut both, mut of_b) = (0, Vec::new());
        self.search(&[a, b])?.for_each(|hit| {
            b.find(hit.tokens, &mut of_b);
            both += u64::from(meet(hit.matches, &of_b));
        })?;
        Ok(both)
    }

    /// For each word, the paragraphs in which it stands outside an occurrence of `item`.
    pub fn company(&self, item: &Item) -> Result<Tally<u64>> {
        if let Some(word) = item.word().filter(|_| !self.model().has_index()) {
            return self.stored_company(word);
        }
        let gathered =
            self.gather(&[item], <(u64, Tally<Beside>)>::default, |(unit, tally), hit| {
                *unit += 1;
                let (mut from, end) = (0, hit.tokens.len());
                for place in hit.matches.iter().cloned().chain(std::iter::once(end..end)) {
                    for &token in hit.tokens.get(from..place.start).unwrap_or_default() {
                        let Beside { paragraphs, last } = tally.of(token);
                        *paragraphs += u64::from(std::mem::replace(last, *unit) != *unit);
                    }
                    from = from.max(place.end);
                }
            })?;
        let mut sums = Tally::default();
        for (word, beside) in gathered.iter().flat_map(|(_, tally)| tally.iter()) {
            *sums.of(word) += beside.paragraphs;
        }
        Ok(sums)
    }

    fn stored_company(&self, word: WordId) -> Result<Tally<u64>> {
        let (model, mut sums, mut block) = (self.model(), Tally::default(), Default::default());
        model.require_counts("a word's company")?;
        model
            .for_each_count(word.0, 0..word.0, &mut block, |other, both| *sums.of(other) = both)?;
        for other in model.ids().skip(word.0 as usize + 1) {
            if let both @ 1.. = model.pair_count(word, other, &mut block)? {
                *sums.of(other.0) = both;
            }
        }
        Ok(sums)
    }

    /// The item of a query that has scores here, and the paragraphs that hold it.
    pub fn require_known(&self, query: &str) -> Result<(Item, u64)> {
        let (term, item, found) = self.look_up(query)?;
        let min_count = self.model().manifest().thresholds.min_count;
        match (term, item) {
            (term, Some(item)) if term.is_known() => Ok((item, found.paragraphs)),
            (_, None) => Err(self.item(query).err().unwrap_or_else(|| self.absent(query))),
            _ if (1..min_count).contains(&found.paragraphs) => {
                Err(Error::RareWord { word: query.into(), count: found.paragraphs, min_count })
            }
            _ => Err(self.absent(query)),
        }
    }

    /// Why a query has no scores here, if it has none. The model need not have an index.
    pub fn why_unknown(&self, query: &str) -> Option<Error> {
        match self.model().has_index() {
            true => self.require_known(query).err(),
            false => self.model().require_known(query).err(),
        }
    }

    /// As [`Model::neighbors_of`](crate::Model::neighbors_of), here.
    pub fn neighbors_of(
        &self,
        cues: &[impl AsRef<str>],
        query: &NeighborQuery,
    ) -> Result<Vec<Neighbor>> {
        if self.is_whole() {
            self.model().neighbors_of(cues, query)
        } else {
            self.count_neighbors(cues, query)
        }
    }

    pub(crate) fn count_neighbors(
        &self,
        cues: &[impl AsRef<str>],
        query: &NeighborQuery,
    ) -> Result<Vec<Neighbor>> {
        let (model, total) = (self.model(), self.size().paragraphs);
        let rules = model.neighbor_rules(query, cues.len())?;
        refuse_vectors(&query.measure)?;
        let mut companies = Vec::new();
        for cue in cues {
            let (item, paragraphs) = self.require_known(cue.as_ref())?;
            companies.push((self.company(&item)?, paragraphs));
        }
        let mut found = Vec::new();
        for (id, _) in companies[0].0.iter().filter(|&(_, both)| both >= rules.floor) {
            let (word, b) = (WordId(id), self.count_word(WordId(id))?.paragraphs);
            let links = companies.iter().map(|(company, a)| {
                let counts = PairCounts { both: company.get(id), a: *a, b, total };
                let pnpmi = self.stored_pnpmi(&counts);
                Some(Link { score: rules.score(&counts, pnpmi)?, pnpmi, count: counts.both })
            });
            if let Some(link) = Link::weakest(links)
                && self.term_of_word(word, b)?.is_known()
                && rules.lists(word)?
            {
                found.push((link, self.rank(word)?, word));
            }
        }
        found.sort_unstable_by(|a, b| b.0.score.total_cmp(&a.0.score).then(a.1.cmp(&b.1)));
        found.into_iter().take(query.k).map(|(link, _, word)| link.describe(model, word)).collect()
    }
}
