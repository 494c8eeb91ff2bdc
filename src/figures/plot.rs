//! A frame with two axes.

use maud::{Markup, html};

use super::{At, Figure, label};

/// A range of numbers along one side of a plot.
pub(super) struct Axis {
    pub title: String,
    pub low: f64,
    pub high: f64,
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis with round ticks that takes in `low` and `high`.
    pub fn linear(title: &str, low: f64, high: f64) -> Self {
        const MOST_STEPS: f64 = 7.0;
        let high = if high > low { high } else { low + 1.0 };
        let power = 10f64.powf(((high - low) / MOST_STEPS).log10().floor());
        let fits = |step: &f64| (high - low) / step <= MOST_STEPS;
        let step = [1.0, 2.0, 5.0]
            .map(|times| times * power)
            .into_iter()
            .find(fits)
            .unwrap_or(10.0 * power);
        let (first, last) = ((low / step).floor(), (high / step).ceil());
        let ticks =
            (first as i64..=last as i64).map(|tick| tick as f64 * step).map(|at| (at, short(at)));
        Self { title: title.into(), low: first * step, high: last * step, ticks: ticks.collect() }
    }

    /// An axis for the common logarithms of the numbers from `least` to `most`, which are 1 or more.
    pub fn logarithmic(title: &str, least: f64, most: f64) -> Self {
        let low = least.max(1.0).log10().floor();
        let high = most.log10().ceil().max(low + 1.0);
        let ticks =
            (low as i32..=high as i32).map(|power| (power.into(), short(10f64.powi(power))));
        Self { title: title.into(), low, high, ticks: ticks.collect() }
    }

    fn share(&self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }
}

fn short(number: f64) -> String {
    let units = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (unit, suffix) = units.into_iter().find(|unit| number.abs() >= unit.0).unwrap_or((1.0, ""));
    format!("{}{suffix}", (number / unit * 1e6).round() / 1e6).replace('-', "−")
}

pub(super) struct Plot {
    pub width: f64,
    pub height: f64,
    /// It may be empty.
    pub title: String,
    pub x: Axis,
    pub y: Axis,
}

impl Plot {
    /// From values to pixels.
    pub fn place(&self, x: f64, y: f64) -> (f64, f64) {
        const LEFT: f64 = 58.0;
        const RIGHT: f64 = 20.0;
        const BOTTOM: f64 = 42.0;
        let top = if self.title.is_empty() { 14.0 } else { 38.0 };
        let across = LEFT + self.x.share(x) * (self.width - LEFT - RIGHT);
        (across, top + (1.0 - self.y.share(y)) * (self.height - BOTTOM - top))
    }

    pub fn around(&self, marks: Markup) -> Figure {
        let Self { width, height, title, x, y } = self;
        let ((left, bottom), (right, top)) = (self.place(x.low, y.low), self.place(x.high, y.high));
        let marks = html! {
            @if !title.is_empty() { text.title.start x=(left) y="20" { (super::plain(title)) } }
            @for (value, name) in &x.ticks {
                text x=(At(self.place(*value, 0.0).0)) y=(bottom + 17.0) { (label(name)) }
            }
            @for (value, name) in &y.ticks {
                @let level = self.place(0.0, *value).1;
                path class=(if *value == 0.0 { "axis" } else { "grid" }) d={ "M" (left) " " (At(level)) "H" (right) } {}
                text.end x=(left - 6.0) y=(At(level + 4.0)) { (name) }
            }
            text x=((left + right) / 2.0) y=(height - 5.0) { (super::plain(&x.title)) }
            text transform={ "translate(13 " ((top + bottom) / 2.0) ") rotate(-90)" } { (super::plain(&y.title)) }
            (marks)
        };
        Figure {
            width: *width,
            height: *height,
            description: format!("{} by {}", y.title, x.title),
            marks,
        }
    }
}
