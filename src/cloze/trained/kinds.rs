//! What all features share.

/// What a feature looks at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// The ending's length or wording, whatever it means.
    Style,
    /// The ending alone, by its meaning.
    Ending,
    /// The ending and its context.
    Context,
}

pub(super) type Name = (&'static str, Kind);

/// Squashes a sentiment into (−1, 1), so that one gushing sentence does not outweigh the rest.
pub(super) fn squash(sentiment: f64) -> f64 {
    (2.0 * sentiment).tanh()
}
