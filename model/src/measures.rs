//! Association measures, from the counts of two words. All logarithms are natural, but logDice's.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Serialize;

/// The counts behind a pair of words a and b.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PairCounts {
    /// Paragraphs that hold both.
    pub both: u64,
    /// Paragraphs that hold a.
    pub a: u64,
    /// Paragraphs that hold b.
    pub b: u64,
    /// All paragraphs.
    pub total: u64,
}

/// ln(count / total), to the same bits on every machine, which the system's logarithm is not.
#[inline]
pub fn log_share(count: u64, total: u64) -> f64 {
    libm::log(count as f64 / total as f64)
}

/// NPMI from the [`log_share`]s of a pair and its words, for callers that keep them in tables.
#[inline(always)]
pub fn npmi_of_logs(both: f64, a: f64, b: f64) -> f64 {
    (a + b - both) / both
}

impl PairCounts {
    /// The counts that give this NPMI. From a stored value, `both` is exact up to a few thousand.
    #[inline]
    pub(crate) fn of_npmi(npmi: f64, a: u64, b: u64, total: u64) -> Self {
        let share = libm::exp((log_share(a, total) + log_share(b, total)) / (1.0 + npmi));
        Self { both: ((share * total as f64).round() as u64).min(a).min(b), a, b, total }
    }

    /// Whether the words meet more often than chance. Floats would misjudge pairs at the boundary.
    #[inline(always)]
    pub fn above_chance(&self) -> bool {
        u128::from(self.both) * u128::from(self.total) > u128::from(self.a) * u128::from(self.b)
    }

    /// Normalised pointwise mutual information, from −1 to 1.
    pub fn npmi(&self) -> f64 {
        match self.both {
            0 => -1.0,
            both if both >= self.total => 0.0,
            both => (self.pmi() / -log_share(both, self.total)).clamp(-1.0, 1.0),
        }
    }

    /// Pointwise mutual information; −∞ for words that never meet.
    pub fn pmi(&self) -> f64 {
        libm::log(self.both as f64 * self.total as f64 / (self.a as f64 * self.b as f64))
    }

    /// Dunning's log-likelihood ratio G² over the 2×2 table.
    pub fn g2(&self) -> f64 {
        let Self { both, a, b, total } = *self;
        let (not_a, not_b) = (total.saturating_sub(a), total.saturating_sub(b));
        let (only_a, only_b) = (a.saturating_sub(both), b.saturating_sub(both));
        let neither = not_a.saturating_sub(only_b);
        let cells = [(both, a, b), (only_a, a, not_b), (only_b, not_a, b), (neither, not_a, not_b)];
        let terms = cells.into_iter().filter(|cell| cell.0 > 0);
        let sum: f64 =
            terms.map(|(both, a, b)| both as f64 * Self { both, a, b, total }.pmi()).sum();
        (2.0 * sum).max(0.0)
    }

    /// The chance of a G² this high if the words were independent, by χ² with one degree of freedom.
    pub fn p_value(&self) -> f64 {
        libm::erfc((self.g2() / 2.0).sqrt())
    }

    /// Observed less expected, over the root of observed; −∞ for words that never meet.
    pub fn t_score(&self) -> f64 {
        let expected = self.a as f64 * self.b as f64 / self.total as f64;
        (self.both as f64 - expected) / (self.both as f64).sqrt()
    }

    /// Rychlý's logDice, at most 14; −∞ for words that never meet.
    pub fn log_dice(&self) -> f64 {
        14.0 + libm::log2(2.0 * self.both as f64 / (self.a as f64 + self.b as f64))
    }

    /// P(b | a).
    pub fn conditional(&self) -> f64 {
        self.both as f64 / self.a as f64
    }
}

/// The blend of two words' cosine and PNPMI that agrees best with people, from 0 to 1. The cosine
/// knows words that never met, and PNPMI those that belong together without being alike.
#[inline]
pub fn relatedness(cosine: f64, pnpmi: f64) -> f64 {
    const PNPMI_SHARE: f64 = 0.4;
    (1.0 - PNPMI_SHARE) * cosine.max(0.0) + PNPMI_SHARE * pnpmi
}

/// The most that vectors add to a salience.
pub(crate) const VECTOR_BONUS: f64 = 1.5;

/// How likely people are to give b for the cue a, for words that meet more often than chance: the
/// logarithm of G², with a preference for a common word and, given their cosine, for a like one.
#[inline]
pub(crate) fn salience(counts: &PairCounts, cosine: Option<f64>) -> f64 {
    const FREQUENCY_WEIGHT: f64 = 0.1;
    const COSINE_WEIGHT: f64 = 3.0;
    let likeness = (COSINE_WEIGHT * cosine.unwrap_or(0.0)).clamp(0.0, VECTOR_BONUS);
    libm::log1p(counts.g2()) + FREQUENCY_WEIGHT * libm::log(counts.b as f64) + likeness
}

/// The salience that a model without vectors gives a pair for which it stores this PNPMI.
pub(crate) fn salience_of_stored(&PairCounts { a, b, total, .. }: &PairCounts, pnpmi: f64) -> f64 {
    if pnpmi > 0.0 { salience(&PairCounts::of_npmi(pnpmi, a, b, total), None) } else { 0.0 }
}

/// The name of a measure.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum MeasureKind {
    /// Positive NPMI, as stored.
    #[default]
    Pnpmi,
    /// Normalised pointwise mutual information.
    Npmi,
    /// Pointwise mutual information.
    Pmi,
    /// Positive PMI, with optional smoothing and shift.
    Ppmi,
    /// The log-likelihood ratio.
    G2,
    /// The t-score.
    TScore,
    /// logDice.
    Logdice,
    /// The probability of the second word, given the first.
    Conditional,
    /// How likely people are to give the second word for the first. It needs no counts.
    Salience,
    /// The cosine of the words' vectors.
    Cosine,
    /// A blend of that and PNPMI.
    Relatedness,
}

impl MeasureKind {
    /// Every measure.
    pub const ALL: [Self; 11] = [
        Self::Pnpmi,
        Self::Npmi,
        Self::Pmi,
        Self::Ppmi,
        Self::G2,
        Self::TScore,
        Self::Logdice,
        Self::Conditional,
        Self::Salience,
        Self::Cosine,
        Self::Relatedness,
    ];

    /// Whether it is computed from the counts matrix.
    pub fn needs_counts(self) -> bool {
        !matches!(self, Self::Pnpmi | Self::Salience) && !self.needs_vectors()
    }

    /// Whether it is computed from word vectors.
    pub fn needs_vectors(self) -> bool {
        matches!(self, Self::Cosine | Self::Relatedness)
    }

    /// Its name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        [
            "pnpmi",
            "npmi",
            "pmi",
            "ppmi",
            "g2",
            "t-score",
            "logdice",
            "conditional",
            "salience",
            "cosine",
            "relatedness",
        ][self as usize]
    }
}

impl fmt::Display for MeasureKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for MeasureKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let plain = |name: &str| name.to_lowercase().replace(['-', '_'], "");
        let wanted = match plain(text).as_str() {
            "loglikelihood" | "llr" => "g2".into(),
            "conditionalprobability" => "conditional".into(),
            other => other.to_owned(),
        };
        Self::ALL.into_iter().find(|kind| plain(kind.name()) == wanted).ok_or_else(|| {
            format!("{text:?} is not one of {}", Self::ALL.map(Self::name).join(", "))
        })
    }
}

/// A measure with its parameters, made by [`Model::measure`](crate::Model::measure). The default
/// is PNPMI.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Measure {
    pub(crate) kind: MeasureKind,
    /// PPMI reads c(b) as `scale × c(b)^smoothing`, where the scale keeps the sum of all counts.
    pub(crate) smoothing: f64,
    /// The logarithm of that scale and of the shift, together.
    pub(crate) offset: f64,
}

impl Default for Measure {
    fn default() -> Self {
        Self { kind: MeasureKind::Pnpmi, smoothing: 1.0, offset: 0.0 }
    }
}

impl Measure {
    /// Which measure it is.
    pub fn kind(&self) -> MeasureKind {
        self.kind
    }

    /// The score, or `None` where it is infinite or does not come from counts.
    pub(crate) fn of(&self, counts: &PairCounts) -> Option<f64> {
        let score = match self.kind {
            MeasureKind::Pnpmi
            | MeasureKind::Salience
            | MeasureKind::Cosine
            | MeasureKind::Relatedness => return None,
            MeasureKind::Npmi => counts.npmi(),
            MeasureKind::Pmi => counts.pmi(),
            MeasureKind::Ppmi => {
                let smoothed = (1.0 - self.smoothing) * libm::log(counts.b as f64);
                (counts.pmi() + smoothed - self.offset).max(0.0)
            }
            MeasureKind::G2 => counts.g2(),
            MeasureKind::TScore => counts.t_score(),
            MeasureKind::Logdice => counts.log_dice(),
            MeasureKind::Conditional => counts.conditional(),
        };
        score.is_finite().then_some(score)
    }
}
