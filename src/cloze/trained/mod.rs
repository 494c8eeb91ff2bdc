//! A trained scorer: logistic regression on the difference between two endings' features.

mod association;
mod background;
mod dense;
mod features;
mod fit;
mod kinds;
mod language;
mod linear;
mod meaning;
mod scorer;
mod stored;
mod training;

pub use scorer::Scorer;
pub use training::{TrainOptions, Training, train};
