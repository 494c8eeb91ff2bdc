//! The sentiment of a sentence and of a story so far.

use lexassoc_model::text::{Split, StopWords, Tokeniser, Tokens};
use schemars::JsonSchema;
use serde::Serialize;

use super::Lexicon;

#[rustfmt::skip]
fn is_negator(token: &str) -> bool {
    token.ends_with("n't") || matches!(token,
        "not" | "no" | "never" | "neither" | "nor" | "none" | "nobody" | "nothing" | "nowhere"
        | "cannot" | "without" | "hardly" | "barely" | "scarcely" | "dont" | "doesnt" | "didnt"
        | "isnt" | "wasnt" | "werent" | "couldnt" | "wouldnt" | "cant")
}

/// Like punctuation, these end a negation.
fn opens_clause(token: &str) -> bool {
    matches!(token, "but" | "because" | "although" | "though" | "however" | "yet" | "until")
}

/// How many content words a negator reaches, within its clause.
const NEGATION_REACH: usize = 3;

/// Sentence openings that say how the story's teller feels about what follows.
const GOOD_TURNS: &[&str] = &[
    "luckily",
    "fortunately",
    "thankfully",
    "happily",
    "mercifully",
    "miraculously",
    "blessedly",
    "gladly",
    "lucky for",
    "as luck would have it",
    "thank goodness",
    "thank god",
    "best of all",
];
const BAD_TURNS: &[&str] = &[
    "unfortunately",
    "unluckily",
    "sadly",
    "unhappily",
    "regrettably",
    "tragically",
    "alas",
    "disappointingly",
    "annoyingly",
    "frustratingly",
    "embarrassingly",
    "unlucky for",
    "too bad",
    "to make matters worse",
    "worst of all",
];
/// As in "(much) to her delight".
const GOOD_FEELINGS: &[&str] = &["delight", "relief", "joy", "pleasure", "satisfaction"];
const BAD_FEELINGS: &[&str] = &[
    "dismay",
    "horror",
    "disappointment",
    "chagrin",
    "regret",
    "disgust",
    "annoyance",
    "embarrassment",
    "frustration",
];

/// A word that carries sentiment.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct SentimentWord {
    /// The word.
    pub word: String,
    /// Its value in the sentence, after any flip.
    pub value: f64,
    /// Whether a negation flipped its sign.
    pub flipped: bool,
}

/// The sentiment of one sentence.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct SentenceSentiment {
    /// The sum over its words, with the sign of its twist if it has one.
    pub value: f64,
    /// 1 or −1 if it opens with an adverbial like "luckily" or "unfortunately".
    pub twist: Option<i8>,
    /// The words that carry sentiment.
    pub words: Vec<SentimentWord>,
}

/// A token, as the sentiment rules see it.
#[derive(Debug, Clone)]
pub(super) struct Word {
    pub token: String,
    pub is_content: bool,
    pub negated: bool,
}

/// Reads English sentences. It has a tokeniser of its own, whatever the model's is, because a model
/// may drop negators or keep capitals.
#[derive(Debug, Clone)]
pub struct Reader {
    tokeniser: Tokeniser,
    stop_words: StopWords,
    tokens: Tokens,
}

impl Default for Reader {
    fn default() -> Self {
        // The list has "won" as half of "won't", which this tokeniser keeps whole.
        let words = StopWords::english(Split::Words)
            .to_sorted_vec()
            .into_iter()
            .filter(|word| word != "won");
        Self {
            tokeniser: Tokeniser::of_first_rules(),
            stop_words: StopWords::new(words, Split::Words),
            tokens: Tokens::default(),
        }
    }
}

impl Reader {
    /// The sentiment of one sentence.
    pub fn sentiment(&mut self, sentence: &str, lexicon: &Lexicon) -> SentenceSentiment {
        SentenceSentiment::of(&self.words(sentence), lexicon)
    }

    pub(super) fn words(&mut self, sentence: &str) -> Vec<Word> {
        let mut words = Vec::with_capacity(16);
        for clause in sentence.split([',', ';', ':', '!', '?']) {
            let mut reach = 0;
            self.tokeniser.for_each(clause, &mut self.tokens, |token| {
                let is_negator = is_negator(token);
                let is_content = !is_negator && !self.stop_words.contains(token);
                if is_negator || opens_clause(token) {
                    reach = if is_negator { NEGATION_REACH } else { 0 };
                }
                words.push(Word {
                    token: token.into(),
                    is_content,
                    negated: is_content && reach > 0,
                });
                reach = reach.saturating_sub(is_content.into());
            });
        }
        words
    }
}

/// The value of a twist that has no other sentiment to give its sign to: that of a middling word.
const BARE_TWIST: f64 = 0.5;

impl SentenceSentiment {
    pub(super) fn of(words: &[Word], lexicon: &Lexicon) -> Self {
        let carrier = |word: &Word| {
            let value = word
                .is_content
                .then(|| lexicon.value(&word.token))
                .filter(|&value| value != 0.0)?;
            Some(SentimentWord {
                word: word.token.clone(),
                value: if word.negated { -value } else { value },
                flipped: word.negated,
            })
        };
        let carriers: Vec<_> = words.iter().filter_map(carrier).collect();
        let twist = twist(words);
        Self {
            value: turn(carriers.iter().map(|word| word.value).sum(), twist),
            twist,
            words: carriers,
        }
    }
}

/// Gives a sum the sign of a twist. Rounding lets values like 0.1 + 0.2 − 0.3 be neutral.
fn turn(sum: f64, twist: Option<i8>) -> f64 {
    let sum = (sum * 1e9).round() / 1e9 + 0.0;
    twist.map_or(sum, |sign| f64::from(sign) * if sum == 0.0 { BARE_TWIST } else { sum.abs() })
}

/// The sentiment of consecutive sentences. Each twist turns all that came before it.
pub fn of_story(sentences: &[SentenceSentiment]) -> f64 {
    sentences.iter().fold(0.0, |sum, sentence| {
        let before = sentence.twist.map_or(sum, |sign| f64::from(sign) * sum.abs());
        turn(before + sentence.value, None)
    })
}

fn twist(words: &[Word]) -> Option<i8> {
    let is_lead_in = |token: &&str| {
        matches!(*token, "but" | "and" | "then" | "yet" | "however" | "much" | "very" | "quite")
    };
    let opening: Vec<_> =
        words.iter().map(|word| &*word.token).skip_while(is_lead_in).take(5).collect();
    let opens_with = |phrase: &&str| {
        phrase.as_bytes().first() == opening[0].as_bytes().first()
            && phrase.split(' ').eq(opening.iter().copied().take(phrase.split(' ').count()))
    };
    let feels = |feelings: &[&str]| matches!(opening[..], ["to", _, ref rest @ ..] if rest.iter().take(2).any(|word| feelings.contains(word)));
    let mut turns = [(1, GOOD_TURNS, GOOD_FEELINGS), (-1, BAD_TURNS, BAD_FEELINGS)]
        .into_iter()
        .filter(|_| !opening.is_empty());
    turns
        .find(|(_, phrases, feelings)| phrases.iter().any(opens_with) || feels(feelings))
        .map(|turn| turn.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(sentences: &[&str]) -> f64 {
        let values = [("good", 0.5), ("bad", -0.25), ("won", 1.0), ("no", -1.0)];
        let lexicon = Lexicon::from(std::collections::BTreeMap::from(
            values.map(|(word, value)| (word.to_owned(), value)),
        ));
        let read = |sentence: &&str| Reader::default().sentiment(sentence, &lexicon);
        of_story(&sentences.iter().map(read).collect::<Vec<_>>())
    }

    #[test]
    fn negation_flips_three_content_words_of_its_clause() {
        assert_eq!(value(&["She won a good prize."]), 1.5);
        assert_eq!(value(&["It wasn’t a very good day."]), -0.5);
        assert_eq!(value(&["No, it was good."]), 0.5);
        assert_eq!(value(&["It was not bad but good."]), 0.75);
        assert_eq!(value(&["He never saw red cars look good."]), 0.5);
    }

    #[test]
    fn a_twist_turns_the_sentence_and_the_story_so_far() {
        assert_eq!(value(&["Good.", "Unfortunately she won."]), -1.5);
        assert_eq!(value(&["Good.", "Sadly it rained.", "But luckily it was bad."]), 1.25);
        assert_eq!(value(&["Much to Ann's great dismay, it was good.", "She won."]), 0.5);
        assert_eq!(value(&["She sadly won."]), 1.0);
    }
}
