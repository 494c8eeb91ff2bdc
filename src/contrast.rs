//! How much commoner a word is in one body of text than in another. For collocates the two are a
//! node's spans and the rest of the corpus; for key words they are two corpora.

use std::f64::consts::{LN_2, SQRT_2};

use lexassoc_model::PairCounts;
use statrs::function::beta::{beta_reg, ln_beta};
use statrs::function::erf::erfc_inv;

/// A word's count in a body of text, and that body's size.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Share {
    pub count: u64,
    pub size: u64,
}

impl Share {
    pub fn rate(self) -> f64 {
        if self.size == 0 { 0.0 } else { self.count as f64 / self.size as f64 }
    }
}

/// The two rows of a 2×2 table.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Contrast {
    pub inside: Share,
    pub outside: Share,
}

/// How sure a conservative log ratio is: of all the words tested, one in a thousand lists has any
/// whose true ratio is less.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Confidence {
    /// The chance of an error for one word, in one direction.
    tail: f64,
    /// The same in standard deviations.
    deviations: f64,
}

impl Confidence {
    pub fn among(candidates: usize) -> Self {
        const ALPHA: f64 = 0.001;
        let tail = ALPHA / 2.0 / candidates.max(1) as f64;
        Self { tail, deviations: SQRT_2 * erfc_inv(2.0 * tail) }
    }
}

impl Contrast {
    /// The table of a `part` against the rest of the `whole`. Overlapping spans may count a token
    /// twice, and so have more than the whole: then the rest has none.
    pub fn of_part(part: Share, whole: Share) -> Self {
        let size = whole.size.saturating_sub(part.size);
        let outside = Share { count: whole.count.saturating_sub(part.count).min(size), size };
        Self { inside: part, outside }
    }

    pub fn mirrored(self) -> Self {
        Self { inside: self.outside, outside: self.inside }
    }

    /// Whether the word is commoner inside.
    pub fn leans_inside(self) -> bool {
        let product = |a: Share, b: Share| u128::from(a.count) * u128::from(b.size);
        product(self.inside, self.outside) > product(self.outside, self.inside)
    }

    /// The log-likelihood ratio, negative if the word is rarer inside.
    pub fn signed_g2(self) -> f64 {
        let Self { inside, outside } = self;
        let counts = PairCounts {
            both: inside.count,
            a: inside.size,
            b: inside.count + outside.count,
            total: inside.size + outside.size,
        };
        if self.mirrored().leans_inside() { -counts.g2() } else { counts.g2() }
    }

    /// log₂ of the ratio of the two rates. Adding a half to each number keeps it finite (Walter 1975).
    pub fn log_ratio(self) -> f64 {
        let rate = |Share { count, size }| (count as f64 + 0.5) / (size as f64 + 0.5);
        (rate(self.inside) / rate(self.outside)).log2()
    }

    /// The end of the log ratio's interval that is nearer to 0, or 0 if it holds that (Evert 2022).
    pub fn conservative_log_ratio(self, confidence: Confidence) -> f64 {
        if self.leans_inside() {
            self.least_log_ratio(confidence)
        } else {
            0.0 - self.mirrored().least_log_ratio(confidence)
        }
    }

    fn least_log_ratio(self, confidence: Confidence) -> f64 {
        let Self { inside, outside } = self;
        let (hits, misses) = (inside.count as f64, outside.count as f64);
        let share = inside.size as f64 / (inside.size + outside.size) as f64;
        let term = |count: f64, share: f64| {
            if count > 0.0 { 2.0 * count * (count / (hits + misses) / share).ln() } else { 0.0 }
        };
        // A binomial's tail is no less than the normal one at the root of its deviance (Zubkov and
        // Serov 2013). That settles nearly every word, and costs little.
        let deviance = term(hits, share) + term(misses, 1.0 - share);
        if hits == 0.0 || outside.size == 0 || deviance < confidence.deviations.powi(2) {
            return 0.0;
        }
        let log_odds = beta_quantile_log_odds(hits, misses + 1.0, confidence);
        (log_odds / LN_2 + (outside.size as f64 / inside.size as f64).log2()).max(0.0)
    }
}

/// ln(x / (1 − x)) for the x under which a Beta(a, b) variable lies with the chance of the tail.
///
/// The library's own inverse stops at an absolute error, which is no use so far out. Newton's method
/// is safe here, since the logarithm of that chance is concave in the log odds.
fn beta_quantile_log_odds(a: f64, b: f64, Confidence { tail, deviations }: Confidence) -> f64 {
    const MAX_STEPS: usize = 30;
    /// From further out, the chance could be too small for a float.
    const FURTHEST_START: f64 = 2.5;
    let (log_beta, spread) = (ln_beta(a, b), (1.0 / a + 1.0 / b).sqrt());
    let mut log_odds = (a / b).ln() - (deviations * spread).min(FURTHEST_START);
    for _ in 0..MAX_STEPS {
        let (log_x, log_rest) = (-(-log_odds).exp().ln_1p(), -log_odds.exp().ln_1p());
        let chance = beta_reg(a, b, log_x.exp());
        let slope = (a * log_x + b * log_rest - log_beta).exp() / chance;
        let step = (chance / tail).ln() / slope;
        if !step.is_finite() || step.abs() < 1e-8 {
            break;
        }
        log_odds -= step;
    }
    log_odds
}
