//! Words and their sentiment.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashMap;
use lexassoc_files::table::{Column, Wanted};
use lexassoc_files::{Loaded, TextFile};
use lexassoc_model::text::Tokeniser;
use serde::{Deserialize, Serialize, Serializer};

use super::inflections::{bases, inflections};
use crate::Result;

/// Sentiment values from −1 to 1, for words and their inflections. A clone shares them.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(from = "BTreeMap<String, f64>")]
pub struct Lexicon(Arc<HashMap<String, f64>>);

struct Entry {
    word: String,
    value: f64,
    /// Whether its other forms share its value.
    inflects: bool,
}

impl Lexicon {
    /// VADER's lexicon (Hutto and Gilbert 2014).
    pub fn vader() -> Self {
        let entries = include_str!("vader.tsv").lines().filter_map(|line| {
            let (word, value) = line.split_once('\t')?;
            Some(Entry { word: word.into(), value: value.parse().ok()?, inflects: true })
        });
        Self::new(entries.collect())
    }

    /// The lexicon in `file` or, without one, VADER's.
    pub fn read_or_vader(file: Option<&TextFile>) -> Result<Self> {
        file.map_or_else(|| Ok(Self::vader()), Self::read)
    }

    /// Reads a table of words and values, such as VADER's file, or MPQA's `.tff`.
    pub fn read(file: &TextFile) -> Result<Self> {
        let loaded = file.load()?;
        let lexicon =
            Self::new(match loaded.text()?.filter(|text| text.contains("priorpolarity=")) {
                Some(text) => mpqa_entries(file, &text)?,
                None => table_entries(&loaded)?,
            });
        if lexicon.0.values().all(|&value| value == 0.0) {
            let problem = "no word has a sentiment. Each line should hold a word and a number";
            return Err(file.error(None, problem).into());
        }
        Ok(lexicon)
    }

    fn new(mut entries: Vec<Entry>) -> Self {
        // An emoticon or a phrase can match no token, and ":D" must not lend its value to "d".
        let tokeniser = Tokeniser::of_first_rules();
        entries.retain_mut(|Entry { word, .. }| {
            let is_word =
                word.starts_with(char::is_alphanumeric) && word.ends_with(char::is_alphanumeric);
            <[String; 1]>::try_from(tokeniser.words(word)).is_ok_and(|[token]| {
                *word = token;
                is_word
            })
        });
        entries.sort_by(|a, b| {
            (a.word.len(), &a.word).cmp(&(b.word.len(), &b.word)).then(a.value.total_cmp(&b.value))
        });
        // A word that is listed twice, as MPQA does for parts of speech, gets the mean.
        let merge = |same: &[Entry]| Entry {
            word: same[0].word.clone(),
            value: same.iter().map(|entry| entry.value).sum::<f64>() / same.len() as f64,
            inflects: same.iter().any(|entry| entry.inflects),
        };
        let entries: Vec<_> = entries.chunk_by(|a, b| a.word == b.word).map(merge).collect();
        let scale = entries.iter().map(|entry| entry.value.abs()).fold(1.0, f64::max);
        let own: HashMap<_, _> =
            entries.iter().map(|entry| (entry.word.clone(), entry.value / scale)).collect();

        // Where two words share an inflection, the longer word wins: "hoped" is from "hope".
        let mut values = HashMap::with_capacity(5 * own.len());
        let inflecting = entries
            .iter()
            .filter(|entry| entry.inflects && entry.word.bytes().all(|b| b.is_ascii_lowercase()));
        let mut without_base = Vec::new();
        for Entry { word, .. } in inflecting {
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

    /// The same with these words too, unless it has them.
    pub(super) fn extended(&self, more: impl IntoIterator<Item = (String, f64)>) -> Self {
        let own = self.0.iter().map(|(word, &value)| (word.clone(), value));
        Self(Arc::new(more.into_iter().chain(own).collect()))
    }

    /// The value of a token; 0 if it has none.
    #[inline]
    pub fn value(&self, token: &str) -> f64 {
        self.0.get(token).copied().unwrap_or(0.0)
    }
}

/// Without a header, the word comes first and its value second.
fn table_entries(loaded: &Loaded) -> Result<Vec<Entry>> {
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
            "weight",
        ]),
    ];
    let mut wanted = Wanted::optional_header(|row| COLUMNS.iter().all(|c| c.find(row).is_some()));
    (wanted.spaces_separate, wanted.has_comments) = (true, true);
    let mut table = loaded.table(wanted)?;
    let [word, value] = match table.header() {
        Some(_) => COLUMNS.map(|column| table.require(&column, "Add or fix the header")),
        None => [Ok(0), Ok(1)],
    };
    let (word, rows) = (word?, table.all_rows()?);
    let entries = rows.iter().zip(table.numbers(&rows, value?)?);
    Ok(entries
        .map(|(row, value)| Entry { word: row.value(word).into(), value, inflects: true })
        .collect())
}

/// A strongly subjective word has the value ±1, and a weakly subjective one half of that.
fn mpqa_entries(file: &TextFile, text: &str) -> Result<Vec<Entry>> {
    let entry = |line: &str| {
        let field = |name: &str| line.split_whitespace().find_map(|field| field.strip_prefix(name));
        let sign = match field("priorpolarity=")? {
            "positive" => 1.0,
            "negative" | "weakneg" => -1.0,
            _ => 0.0,
        };
        let strength = if field("type=") == Some("strongsubj") { 1.0 } else { 0.5 };
        let inflects = field("stemmed1=") != Some("n");
        Some(Entry { word: field("word1=")?.into(), value: sign * strength, inflects })
    };
    let lines = (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty() && !line.starts_with("# "));
    let refuse = |number| file.error(Some(number), "expected an MPQA entry. Fix the line").into();
    lines.map(|(number, line)| entry(line).ok_or_else(|| refuse(number))).collect()
}

impl From<BTreeMap<String, f64>> for Lexicon {
    fn from(stored: BTreeMap<String, f64>) -> Self {
        Self(Arc::new(stored.into_iter().collect()))
    }
}

/// A stored lexicon lists every form, so a scorer's features never depend on later morphology.
impl Serialize for Lexicon {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.iter().collect::<BTreeMap<_, _>>().serialize(serializer)
    }
}
