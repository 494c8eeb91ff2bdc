//! What a model's word vectors add: a sentiment for every word, the likeness of an ending to its
//! context and, from whole stories, the ending that a context leads one to expect.

use faer::Mat;
use lexassoc_model::{Model, PartKind, Vectors, dot};
use serde::{Deserialize, Serialize};

use super::dense::{Centred, Map};
use super::kinds::{Kind, Name, squash};
use super::stored::rounded;
use crate::cloze::sentiment::Word;
use crate::cloze::tools::Tools;
use crate::cloze::{Lexicon, SentenceSentiment, WholeStory};
use crate::{Bag, Result};

/// The commonest words get a sentiment from their vectors. Rarer ones' vectors say too little.
const GUESSED_WORDS: usize = 30_000;
/// What a guess counts for, beside a value that the lexicon lists.
const GUESS_WEIGHT: f64 = 0.5;
/// The ridge penalties of those guesses, and of what is learnt from whole stories.
const GUESS_PENALTY: f64 = 3.0;
const FORECAST_PENALTY: f64 = 15.0;

const NAMES: &[Name] = &[
    ("guessed sentiment", Kind::Ending),
    ("guessed sentiment × that of sentences 1 and 2", Kind::Context),
    ("guessed sentiment × sentence 3's", Kind::Context),
    ("guessed sentiment × sentence 4's", Kind::Context),
    ("cosine with the context", Kind::Context),
    ("cosine with sentence 4", Kind::Context),
    ("mean of each word's best cosine", Kind::Context),
];

const FORECAST_NAMES: &[Name] = &[
    ("cosine with the expected ending", Kind::Context),
    ("evidence for the expected ending", Kind::Context),
    ("mood expected from vectors × guessed sentiment", Kind::Context),
    ("mood that the ending's vector implies", Kind::Ending),
    ("mood expected from vectors × that", Kind::Context),
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Meaning {
    /// The checksum of the vectors.
    vectors: String,
    dimensions: usize,
    /// The lexicon, with the guessed words.
    pub lexicon: Lexicon,
    forecast: Option<Forecast>,
}

/// What whole stories teach about endings' vectors.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Forecast {
    /// From a context to its ending, which is a vector and then a mood.
    expected: Map,
    /// From an ending to the same with each direction divided by its variance.
    whitened: Map,
    /// From an ending to the mood that was expected of it.
    implied_mood: Map,
}

/// A sentence, or several.
struct Passage {
    words: Bag,
    /// The sum of its content words' vectors, at length 1; and then its mood.
    numbers: Vec<f32>,
}

impl Passage {
    fn vector(&self) -> &[f32] {
        &self.numbers[..self.numbers.len() - 1]
    }

    fn mood(&self) -> f64 {
        self.numbers[self.numbers.len() - 1].into()
    }
}

/// A story's first two sentences, its third and its fourth.
struct Context([Passage; 3]);

impl Context {
    fn numbers(&self) -> Vec<f32> {
        self.0.iter().flat_map(|passage| passage.numbers.iter().copied()).collect()
    }
}

fn cosine(a: &[f32], b: &[f32]) -> f64 {
    (dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(f32::MIN_POSITIVE)).into()
}

fn checksum(model: &Model) -> Option<&str> {
    model.manifest().parts.get(&PartKind::Vectors).map(|part| &*part.crc32)
}

impl Meaning {
    /// None if the model has no vectors.
    pub fn learn(
        model: &Model,
        stories: &[&WholeStory],
        lexicon: &Lexicon,
    ) -> Result<Option<Self>> {
        let Some(checksum) = checksum(model) else { return Ok(None) };
        let vectors = model.vectors("")?;
        let (lexicon, dimensions) = (with_guesses(model, vectors, lexicon)?, vectors.dimensions());
        let meaning = Self { vectors: checksum.into(), dimensions, lexicon, forecast: None };
        let read = Tools::map(model, stories, |tools, story| {
            let words = story.each_ref().map(|sentence| tools.reader.words(sentence));
            let context = meaning.context(tools, &story[..4], &words)?.numbers();
            Ok((context, meaning.passage(tools, &story[4..], &words[4..])?.numbers))
        })?;
        let (contexts, endings): (Vec<_>, Vec<_>) = read.into_iter().unzip();
        let forecast = (!stories.is_empty())
            .then(|| Forecast::learn(&Centred::new(&contexts), &Centred::new(&endings)));
        Ok(Some(Self { forecast, ..meaning }))
    }

    pub fn names(&self) -> impl Iterator<Item = Name> {
        NAMES.iter().chain(FORECAST_NAMES.iter().filter(|_| self.forecast.is_some())).copied()
    }

    pub fn is_of(&self, model: &Model) -> bool {
        checksum(model) == Some(&self.vectors)
            && model.vectors("").is_ok_and(|vectors| vectors.dimensions() == self.dimensions)
    }

    /// Whether a file's tables fit each other.
    pub fn is_consistent(&self) -> bool {
        let width = self.dimensions.saturating_add(1);
        self.forecast.as_ref().is_none_or(|Forecast { expected, whitened, implied_mood }| {
            expected.has_shape(width.saturating_mul(3), width)
                && whitened.has_shape(width, width)
                && implied_mood.has_shape(width, 1)
        })
    }

    fn passage(
        &self,
        tools: &mut Tools,
        sentences: &[String],
        words: &[Vec<Word>],
    ) -> Result<Passage> {
        let (bag, vectors) =
            (tools.texts.bag(&sentences.join(" "))?, tools.texts.model().vectors("")?);
        let mut numbers = vec![0.0; self.dimensions];
        for &id in &bag.ids {
            numbers.iter_mut().zip(vectors.of(id)).for_each(|(sum, value)| *sum += value);
        }
        let length = dot(&numbers, &numbers).sqrt().max(f32::MIN_POSITIVE);
        numbers.iter_mut().for_each(|value| *value /= length);
        let sentiment =
            words.iter().map(|words| SentenceSentiment::of(words, &self.lexicon).value).sum();
        numbers.push(squash(sentiment) as f32);
        Ok(Passage { words: bag, numbers })
    }

    fn context(
        &self,
        tools: &mut Tools,
        sentences: &[String],
        words: &[Vec<Word>],
    ) -> Result<Context> {
        let [first, third, fourth] =
            [0..2, 2..3, 3..4].map(|at| self.passage(tools, &sentences[at.clone()], &words[at]));
        Ok(Context([first?, third?, fourth?]))
    }

    /// The values of [`Self::names`] for each ending. `words` are those of all six sentences.
    pub fn values(
        &self,
        tools: &mut Tools,
        story: &crate::cloze::Story,
        words: &[Vec<Word>; 6],
    ) -> Result<[Vec<f64>; 2]> {
        let (context, vectors) =
            (self.context(tools, &story.context, words)?, tools.texts.model().vectors("")?);
        let whole: Vec<f32> = (0..self.dimensions)
            .map(|at| context.0.iter().map(|passage| passage.numbers[at]).sum())
            .collect();
        let forecast = self
            .forecast
            .as_ref()
            .map(|forecast| (forecast, forecast.expected.apply(&context.numbers())));
        let [first, second] = [0, 1].map(|index| {
            let ending =
                self.passage(tools, &story.endings[index..=index], &words[4 + index..=4 + index])?;
            let mut values = vec![ending.mood()];
            values.extend(context.0.iter().map(|passage| ending.mood() * passage.mood()));
            values.extend(
                [&whole, context.0[2].vector()].map(|other| cosine(ending.vector(), other)),
            );
            let earlier = || context.0.iter().flat_map(|passage| &passage.words.ids);
            let best =
                |&word| earlier().map(|&other| vectors.cosine(word, other)).fold(0.0, f64::max);
            values.push(crate::stats::mean(ending.words.ids.iter().map(best)).unwrap_or(0.0));
            if let Some((Forecast { whitened, implied_mood, .. }, expected)) = &forecast {
                let (centred, expected_mood) =
                    (whitened.centre(&ending.numbers), f64::from(expected[self.dimensions]));
                let implied = f64::from(implied_mood.apply(&ending.numbers)[0]);
                values.extend([
                    cosine(&centred[..self.dimensions], &expected[..self.dimensions]),
                    dot(&whitened.apply(&ending.numbers), expected).into(),
                    expected_mood * f64::from(centred[self.dimensions]),
                    implied,
                    expected_mood * implied,
                ]);
            }
            Result::<_>::Ok(values)
        });
        Ok([first?, second?])
    }
}

/// The lexicon, with a value for other common words by regression from their vectors.
fn with_guesses(model: &Model, vectors: Vectors, lexicon: &Lexicon) -> Result<Lexicon> {
    let words: Vec<_> = model
        .known_ids()
        .take(GUESSED_WORDS)
        .map(|id| Ok((model.word(id)?, vectors.of(id))))
        .collect::<Result<_>>()?;
    let valued = words.iter().map(|&(word, vector)| (lexicon.value(word) as f32, vector));
    let (values, rows): (Vec<_>, Vec<_>) = valued.filter(|&(value, _)| value != 0.0).unzip();
    if rows.is_empty() {
        return Ok(lexicon.clone());
    }
    let inputs = Centred::new(&rows);
    let guess = Map::new(
        &inputs,
        &inputs.ridge(&Mat::from_fn(values.len(), 1, |row, _| values[row]), GUESS_PENALTY),
    );
    // Words that no lexicon lists are neutral on the whole.
    let usual = crate::stats::mean(words.iter().map(|(_, vector)| guess.apply(vector)[0].into()))
        .unwrap_or(0.0);
    let value = |vector| rounded(GUESS_WEIGHT * (f64::from(guess.apply(vector)[0]) - usual));
    Ok(lexicon.extended(words.iter().map(|&(word, vector)| (word.into(), value(vector)))))
}

impl Forecast {
    fn learn(contexts: &Centred, endings: &Centred) -> Self {
        let (stories, width) = endings.rows.shape();
        let weights = contexts.ridge(&endings.rows, FORECAST_PENALTY);
        let moods = &contexts.rows * weights.get(.., width - 1..);
        let identity = Mat::from_fn(
            width,
            width,
            |row, column| if row == column { stories as f32 } else { 0.0 },
        );
        Self {
            expected: Map::new(contexts, &weights),
            whitened: Map::new(endings, &endings.solve(FORECAST_PENALTY, &identity)),
            implied_mood: Map::new(endings, &endings.ridge(&moods, FORECAST_PENALTY)),
        }
    }
}
