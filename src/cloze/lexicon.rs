//! Words and their sentiment.

use std::collections::BTreeMap;
use std::sync::Arc;

use english::{Degree, English, Form, Number, Person, Tense};
use hashbrown::HashMap;
use lexassoc_model::text::Tokeniser;
use serde::{Deserialize, Serialize, Serializer};

use crate::Result;
use crate::files::{Column, Row, SEPARATORS, TextFile, number, parse_lines};

/// Sentiment values from −1 to 1, for words and their inflections. A clone shares them.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(from = "BTreeMap<String, f64>")]
pub struct Lexicon(Arc<HashMap<String, f64>>);

/// A word, its value, and whether its inflections share it.
type Entry = (String, f64, bool);

impl Lexicon {
    /// VADER's lexicon (Hutto and Gilbert 2014).
    pub fn vader() -> Self {
        let entries = qsv_vader_sentiment_analysis::LEXICON.iter();
        Self::new(entries.map(|(word, &value)| (word.to_string(), value, true)).collect())
    }

    /// Reads VADER's format, lines of a word and a value, or MPQA's `.tff`.
    pub fn read(file: &TextFile) -> Result<Self> {
        const COLUMNS: [Column; 2] = [
            Column::required(&["word", "term", "token"]),
            Column::required(&[
                "valence",
                "score",
                "value",
                "rating",
                "mean",
                "sentiment",
                "polarity",
            ]),
        ];
        let table = file.table()?;
        let entries = if table.has_all(&COLUMNS) {
            let entry =
                |(line, [word, value]): Row<2>| Ok((word, number(&value).ok_or(line)?, true));
            table.rows(&COLUMNS)?.into_iter().map(entry).collect()
        } else {
            let is_data =
                |line: &str| line.contains(char::is_alphanumeric) && !line.starts_with("# ");
            let lines = (1..).zip(table.text.lines()).filter(|(_, line)| is_data(line));
            parse_lines(lines, |line| mpqa_entry(line).or_else(|| plain_entry(line)))
        };
        let expected = "expected a word and a number, or an MPQA entry. Fix the line";
        let lexicon = Self::new(entries.map_err(|line| file.error(Some(line), expected))?);
        if lexicon.0.values().all(|&value| value == 0.0) {
            return Err(file.error(
                None,
                "no word has a sentiment. Each line should hold a word and a number",
            ));
        }
        Ok(lexicon)
    }

    fn new(mut entries: Vec<Entry>) -> Self {
        // An emoticon or a phrase can match no token, and ":D" must not lend its value to "d".
        let tokeniser = Tokeniser::default();
        entries.retain_mut(|(word, ..)| {
            let is_word =
                word.starts_with(char::is_alphanumeric) && word.ends_with(char::is_alphanumeric);
            <[String; 1]>::try_from(tokeniser.words(word)).is_ok_and(|[token]| {
                *word = token;
                is_word
            })
        });
        entries.sort_by(|a, b| (a.0.len(), &a.0).cmp(&(b.0.len(), &b.0)).then(a.1.total_cmp(&b.1)));
        // A word that is listed twice, as MPQA does for parts of speech, gets the mean.
        let merge = |same: &[Entry]| {
            (
                same[0].0.clone(),
                same.iter().map(|entry| entry.1).sum::<f64>() / same.len() as f64,
                same.iter().any(|entry| entry.2),
            )
        };
        let entries: Vec<Entry> = entries.chunk_by(|a, b| a.0 == b.0).map(merge).collect();
        let scale = entries.iter().map(|entry| entry.1.abs()).fold(1.0, f64::max);
        let own: HashMap<_, _> =
            entries.iter().map(|(word, value, _)| (word.clone(), value / scale)).collect();

        // Where two words share an inflection, the longer word wins: "hoped" is from "hope".
        let mut values = HashMap::with_capacity(5 * own.len());
        let inflecting = entries
            .iter()
            .filter(|entry| entry.2 && entry.0.bytes().all(|b| b.is_ascii_lowercase()));
        let mut without_base = Vec::new();
        for (word, ..) in inflecting {
            // Lexicons give no parts of speech, and "-er" would turn "numb" into "number".
            let stem = word.strip_suffix('y').map_or(word.clone(), |stem| format!("{stem}i"));
            let is_adjective =
                ["ly", "ness"].iter().any(|ending| own.contains_key(&format!("{stem}{ending}")));
            without_base.extend((!values.contains_key(word)).then_some(word));
            values.extend(inflections(word, is_adjective).map(|form| (form, own[word])));
        }
        // A word may be listed only as an inflection, as "smiled" might be without "smile".
        for word in without_base {
            for base in bases(word) {
                for form in inflections(&base, false).chain([base.clone()]) {
                    values.entry(form).or_insert(own[word]);
                }
            }
        }
        values.extend(own);
        Self(Arc::new(values))
    }

    /// The value of a token; 0 if it has none.
    #[inline]
    pub fn value(&self, token: &str) -> f64 {
        self.0.get(token).copied().unwrap_or(0.0)
    }
}

fn inflections(word: &str, is_adjective: bool) -> impl Iterator<Item = String> {
    let verb = |tense, form| English::verb(word, &Person::Third, &Number::Singular, &tense, &form);
    let forms = [
        // This is a noun's plural too. The table of irregular nouns would slow every command's start.
        verb(Tense::Present, Form::Finite),
        verb(Tense::Past, Form::Finite),
        verb(Tense::Present, Form::Participle),
        verb(Tense::Past, Form::Participle),
    ];
    let degrees = is_adjective.then(|| {
        [Degree::Comparative, Degree::Superlative].map(|degree| English::adj(word, &degree))
    });
    forms.into_iter().chain(degrees.into_iter().flatten()).filter(|form| !form.contains(' '))
}

/// What `word` could be a regular inflection of. A guess that is no word matches no token.
fn bases(word: &str) -> impl Iterator<Item = String> {
    const ENDINGS: [(&str, &str); 8] = [
        ("s", ""),
        ("es", ""),
        ("ies", "y"),
        ("ed", ""),
        ("ed", "e"),
        ("ied", "y"),
        ("ing", ""),
        ("ing", "e"),
    ];
    let stems = ENDINGS
        .into_iter()
        .filter_map(|(ending, instead)| Some(format!("{}{instead}", word.strip_suffix(ending)?)));
    let undoubled = stems.flat_map(|stem| [stem[..stem.len().saturating_sub(1)].to_owned(), stem]);
    // Shorter stems are mostly accidents, like "new" for "news".
    undoubled
        .filter(move |base| base.len() > 3 && inflections(base, false).any(|form| form == word))
}

fn plain_entry(line: &str) -> Option<Entry> {
    SEPARATORS.into_iter().find_map(|separator| {
        let mut fields = separator.split(line);
        let (first, second) = (fields.next()?, fields.next()?);
        let reversed = || {
            number(&first)
                .filter(|_| second.starts_with(char::is_alphabetic) && fields.next().is_none())
        };
        let (word, value) = number(&second)
            .map(|value| (&first, value))
            .or_else(|| Some((&second, { reversed }()?)))?;
        // In "good 1,5" the comma is a decimal one.
        let ends_in_number = word.rsplit_once(' ').is_some_and(|(_, last)| number(last).is_some());
        (line.contains('\t') || !ends_in_number).then(|| (word.to_string(), value, true))
    })
}

/// A strongly subjective word has the value ±1, and a weakly subjective one half of that.
fn mpqa_entry(line: &str) -> Option<Entry> {
    let field = |name: &str| line.split_whitespace().find_map(|field| field.strip_prefix(name));
    let sign = match field("priorpolarity=")? {
        "positive" => 1.0,
        "negative" | "weakneg" => -1.0,
        _ => 0.0,
    };
    let strength = if field("type=") == Some("strongsubj") { 1.0 } else { 0.5 };
    Some((field("word1=")?.into(), sign * strength, field("stemmed1=") != Some("n")))
}

impl From<BTreeMap<String, f64>> for Lexicon {
    fn from(values: BTreeMap<String, f64>) -> Self {
        Self(Arc::new(values.into_iter().collect()))
    }
}

impl Serialize for Lexicon {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.iter().collect::<BTreeMap<_, _>>().serialize(serializer)
    }
}
