//! The scores of a collocate.

use lexassoc_files::named_enum;
use schemars::JsonSchema;

use crate::contrast::{Confidence, Contrast, Share};

named_enum! {
    /// A measure of how much a word favours a node's spans. O is its count there, and E the count
    /// that chance would give.
    #[derive(Default, JsonSchema)]
    #[non_exhaustive]
    pub enum SpanMeasure {
        /// 14 + log₂(2 O over the sum of the two frequencies).
        #[default]
        Logdice = "logdice",
        /// log₂(O / E).
        Mi = "mi",
        /// log₂(O³ / E).
        Mi3 = "mi3",
        /// (O − E) / √O.
        TScore = "t-score",
        /// (O − E) / √E.
        ZScore = "z-score",
        /// The log-likelihood ratio, negative below chance.
        G2 = "g2",
        /// P(word | in a span) − P(word | elsewhere).
        DeltaP = "delta-p",
        /// P(in a span | word) − P(in a span | another word).
        DeltaPReverse = "delta-p-reverse",
        /// log₂ of the word's rate in the spans over its rate elsewhere.
        LogRatio = "log-ratio",
        /// The least that the log ratio can be, given the evidence.
        ConservativeLogRatio = "conservative-log-ratio",
    }
}

/// What a word's score is made from.
#[derive(Debug, Clone, Copy)]
pub(super) struct Evidence {
    pub in_spans: Share,
    /// The word's frequency, and the tokens outside the node.
    pub in_all: Share,
    pub node_frequency: u64,
}

impl SpanMeasure {
    /// Reads a name as [`MeasureKind`](crate::MeasureKind) does: hyphens and case do not matter,
    /// and the usual short forms are known.
    pub fn parse(text: &str) -> Result<Self, String> {
        let plain = |name: &str| name.to_lowercase().replace(['-', '_'], "");
        match &*plain(text) {
            "t" => Ok(Self::TScore),
            "z" => Ok(Self::ZScore),
            "loglikelihood" | "llr" => Ok(Self::G2),
            name => {
                let found = Self::ALL.iter().find(|measure| plain(measure.name()) == name);
                found.map_or_else(|| text.parse(), |&measure| Ok(measure))
            }
        }
    }

    pub(super) fn score(self, evidence: Evidence, confidence: Confidence) -> f64 {
        let Evidence { in_spans, in_all, node_frequency } = evidence;
        let contrast = Contrast::of_part(in_spans, in_all);
        let observed = in_spans.count as f64;
        let expected = in_spans.size as f64 * in_all.count as f64 / in_all.size.max(1) as f64;
        match self {
            Self::Logdice => {
                14.0 + (2.0 * observed / (node_frequency + in_all.count) as f64).log2()
            }
            Self::Mi => (observed / expected).log2(),
            Self::Mi3 => (observed.powi(3) / expected).log2(),
            Self::TScore => (observed - expected) / observed.sqrt(),
            Self::ZScore => (observed - expected) / expected.sqrt(),
            Self::G2 => contrast.signed_g2(),
            Self::DeltaP => contrast.inside.rate() - contrast.outside.rate(),
            Self::DeltaPReverse => {
                let turned = Contrast::of_part(
                    Share { count: in_spans.count, size: in_all.count },
                    Share { count: in_spans.size, size: in_all.size },
                );
                turned.inside.rate() - turned.outside.rate()
            }
            Self::LogRatio => contrast.log_ratio(),
            Self::ConservativeLogRatio => contrast.conservative_log_ratio(confidence),
        }
    }
}
