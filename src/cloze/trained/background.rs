//! What whole stories teach without any labels: which words lead to which, what mood a context
//! leads to, and how real endings are worded.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::association::Association;
use super::kinds::{Kind, Name, squash};
use super::language::Language;
use super::linear::{self, Example};
use super::stored::{rounded, sorted};
use crate::cloze::sentiment::{Reader, Word};
use crate::cloze::stems::Stems;
use crate::cloze::{Lexicon, SentenceSentiment, WholeStory};
use crate::stats::mean;

/// Rarer terms tell nothing reliable.
const MIN_SENTENCES: u32 = 5;
/// How much the first two, the third and the fourth sentence weigh in the expected mood.
const SENTENCE_WEIGHTS: [f64; 3] = [0.5, 0.7, 1.0];

pub(super) const NAMES: &[Name] = &[
    ("context leads to ending: sum", Kind::Context),
    ("context leads to ending: mean", Kind::Context),
    ("context leads to ending: mean of best", Kind::Context),
    ("context leads to ending: best", Kind::Context),
    ("context leads to ending: worst", Kind::Context),
    ("sentence 4 leads to ending: sum", Kind::Context),
    ("sentence 4 leads to ending: mean", Kind::Context),
    ("sentence 4 leads to ending: mean of best", Kind::Context),
    ("sentence 4 leads to ending: best", Kind::Context),
    ("sentence 4 leads to ending: worst", Kind::Context),
    ("expected mood × sentiment", Kind::Context),
    ("expected mood × sign of sentiment", Kind::Context),
    ("learnt sentiment", Kind::Ending),
    ("expected mood × learnt sentiment", Kind::Context),
    ("mood that the ending implies", Kind::Ending),
    ("expected mood × implied mood", Kind::Context),
    ("log probability, 1-grams", Kind::Style),
    ("log probability, 2-grams", Kind::Style),
    ("log probability, 3-grams", Kind::Style),
    ("log probability a word, 1-grams", Kind::Style),
    ("log probability a word, 2-grams", Kind::Style),
    ("log probability a word, 3-grams", Kind::Style),
];

/// A sentence's distinct terms by id, in order: all of them, and the content words.
#[derive(Debug, Clone, Default)]
pub(super) struct Terms {
    all: Vec<u32>,
    content: Vec<u32>,
}

impl Terms {
    fn new(terms: impl Iterator<Item = (u32, bool)> + Clone) -> Self {
        let [all, content] = [false, true].map(|only_content| {
            let mut ids: Vec<_> =
                terms.clone().filter(|term| term.1 || !only_content).map(|term| term.0).collect();
            ids.sort_unstable();
            ids.dedup();
            ids
        });
        Self { all, content }
    }

    fn union(sentences: &[Self]) -> Self {
        let terms =
            sentences.iter().flat_map(|s| s.all.iter().map(|id| (*id, s.content.contains(id))));
        Self::new(terms.collect::<Vec<_>>().into_iter())
    }

    fn example(&self) -> Example {
        self.all.iter().map(|&id| (id, 1.0)).collect()
    }
}

/// A story as the background sees it.
pub(super) struct ReadStory {
    sentences: [Terms; 6],
    context: Terms,
    expected_mood: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Background {
    #[serde(serialize_with = "sorted")]
    terms: HashMap<String, u32>,
    /// By term and place in the context, what it adds to the sentiment of the ending.
    expected_mood: Vec<f64>,
    /// By term of an ending, what it adds to the sentiment of the ending and its story together.
    learnt_sentiment: Vec<f64>,
    /// By term of an ending, what it adds to the expected mood of its context.
    implied_mood: Vec<f64>,
    context_to_ending: Association,
    sentence_to_next: Association,
    endings: Language,
}

impl Background {
    pub fn learn(stories: &[&WholeStory], lexicon: &Lexicon) -> Self {
        let (mut reader, mut stems) = (Reader::default(), Stems::default());
        let words: Vec<_> = stories
            .iter()
            .map(|story| story.each_ref().map(|sentence| reader.words(sentence)))
            .collect();
        let stemmed: Vec<_> = words.as_flattened().iter().map(|words| stems.of(words)).collect();
        let sentences = || words.as_flattened().iter().zip(&stemmed);

        let mut counts: HashMap<&str, u32> = HashMap::new();
        sentences()
            .flat_map(|(words, numbers)| stems.terms(words, numbers))
            .for_each(|(term, _)| *counts.entry(term).or_default() += 1);
        let mut frequent: Vec<_> =
            counts.into_iter().filter(|&(_, count)| count >= MIN_SENTENCES).collect();
        frequent.sort_unstable_by_key(|&(term, count)| (std::cmp::Reverse(count), term));
        let terms: HashMap<_, _> =
            frequent.iter().map(|(term, _)| term.to_string()).zip(0..).collect();
        let read: Vec<_> = sentences()
            .map(|(words, numbers)| known_terms(&terms, stems.terms(words, numbers)))
            .collect();
        let (read, size): (&[[Terms; 5]], _) = (read.as_chunks().0, terms.len());

        // Each regression is on deviations from the mean, which stands in for an intercept.
        let moods: Vec<_> = words
            .iter()
            .map(|story| squash(SentenceSentiment::of(&story[4], lexicon).value))
            .collect();
        let usual = mean(moods.iter().copied()).unwrap_or(0.0);
        let moods: Vec<_> = moods.iter().map(|mood| mood - usual).collect();
        let contexts: Vec<_> =
            read.iter().map(|story| context_example(&story[..4], size)).collect();
        let endings: Vec<_> = read.iter().map(|story| story[4].example()).collect();
        let fit = |examples: &[Example], targets: &[f64], features, penalty| -> Vec<f64> {
            linear::ridge(examples, targets, features, penalty).into_iter().map(rounded).collect()
        };
        let expected_mood = fit(&contexts, &moods, SENTENCE_WEIGHTS.len() * size, 60.0);
        let expected: Vec<_> =
            contexts.iter().map(|context| linear::predict(&expected_mood, context)).collect();
        let together: Vec<_> =
            moods.iter().zip(&expected).map(|(own, expected)| own + 2.0 * expected).collect();

        let whole: Vec<_> = read.iter().map(|story| Terms::union(&story[..4])).collect();
        let to_ending = whole
            .iter()
            .zip(read)
            .map(|(context, story)| (&context.content[..], &story[4].all[..]));
        let to_next = read
            .iter()
            .flat_map(|story| story.windows(2))
            .map(|pair| (&pair[0].content[..], &pair[1].all[..]));
        Self {
            expected_mood,
            learnt_sentiment: fit(&endings, &together, size, 10.0),
            implied_mood: fit(&endings, &expected, size, 30.0),
            context_to_ending: Association::count(to_ending, size),
            sentence_to_next: Association::count(to_next, size),
            endings: Language::count(words.iter().map(|story| &story[4][..])),
            terms,
        }
    }

    /// Whether a file's tables fit each other, so that no look-up can leave them.
    pub fn is_consistent(&self) -> bool {
        let size = self.terms.len();
        self.terms.values().all(|&id| (id as usize) < size)
            && self.expected_mood.len() == SENTENCE_WEIGHTS.len() * size
            && [&self.learnt_sentiment, &self.implied_mood]
                .iter()
                .all(|weights| weights.len() == size)
            && [&self.context_to_ending, &self.sentence_to_next]
                .iter()
                .all(|table| table.has_terms(size))
    }

    pub fn read(
        &self,
        words: &[Vec<Word>; 6],
        numbers: &[Vec<u32>; 6],
        stems: &Stems,
    ) -> ReadStory {
        let sentences: [_; 6] =
            std::array::from_fn(|i| known_terms(&self.terms, stems.terms(&words[i], &numbers[i])));
        let expected_mood = linear::predict(
            &self.expected_mood,
            &context_example(&sentences[..4], self.terms.len()),
        );
        ReadStory { context: Terms::union(&sentences[..4]), sentences, expected_mood }
    }

    /// Appends the values of [`NAMES`] for one of a story's endings.
    pub fn extend(
        &self,
        story: &ReadStory,
        index: usize,
        words: &[Word],
        mood: f64,
        values: &mut Vec<f64>,
    ) {
        let (ending, expected) = (&story.sentences[4 + index], story.expected_mood);
        values.extend(self.context_to_ending.describe(&story.context.content, &ending.all));
        values.extend(self.sentence_to_next.describe(&story.sentences[3].content, &ending.all));
        values.extend([expected * mood, if mood == 0.0 { 0.0 } else { expected * mood.signum() }]);
        for weights in [&self.learnt_sentiment, &self.implied_mood] {
            let value = linear::predict(weights, &ending.example());
            values.extend([value, expected * value]);
        }
        let log_probabilities = self.endings.log_probabilities(words);
        values.extend(log_probabilities);
        values.extend(log_probabilities.map(|sum| sum / (words.len() + 1) as f64));
    }
}

fn known_terms<'a>(
    ids: &HashMap<String, u32>,
    terms: impl Iterator<Item = (&'a str, bool)>,
) -> Terms {
    Terms::new(
        terms
            .filter_map(|(term, is_content)| Some((*ids.get(term)?, is_content)))
            .collect::<Vec<_>>()
            .into_iter(),
    )
}

fn context_example(sentences: &[Terms], terms: usize) -> Example {
    let places = [&Terms::union(&sentences[..2]), &sentences[2], &sentences[3]];
    let placed = places.into_iter().zip(SENTENCE_WEIGHTS).enumerate();
    placed
        .flat_map(|(place, (sentence, weight))| {
            sentence.all.iter().map(move |id| ((place * terms) as u32 + id, weight))
        })
        .collect()
}
