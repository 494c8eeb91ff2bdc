use lexassoc_model::index::Date;
use maud::html;

use super::plot::{Axis, Plot};
use super::{At, Figure, label};
use crate::TrendPoint;

const WIDTH: f64 = 680.0;
/// About that of a digit, with its share of the gap between labels.
const CHARACTER_WIDTH: f64 = 7.5;

/// A trend with its intervals. Numbers and dates are joined by a line, which breaks at a group
/// that has no figure.
pub fn trend(title: &str, field: &str, points: &[TrendPoint]) -> Figure {
    let name = points.first().map_or("", |point| point.figure.name());
    let ends = || points.iter().flat_map(|point| [point.low, point.high]).flatten();
    let y = Axis::linear(
        &format!("{name}, with 95% interval"),
        ends().fold(0.0, f64::min),
        ends().fold(0.0, f64::max),
    );
    let longest =
        points.iter().map(|point| label(point.label()).chars().count()).max().unwrap_or(0);
    let every = ((longest + 1) as f64 * CHARACTER_WIDTH * points.len() as f64 / (0.88 * WIDTH))
        .ceil()
        .max(1.0);
    let ticks = (0..)
        .zip(points)
        .step_by(every as usize)
        .map(|(at, point)| (f64::from(at), point.label().into()));
    let has_gaps = points.iter().any(|point| point.figure.get().is_none());
    let x_title = format!("{field}{}", if has_gaps { " (×: too little to measure)" } else { "" });
    let x =
        Axis { title: x_title, low: -0.5, high: points.len() as f64 - 0.5, ticks: ticks.collect() };
    let plot = Plot { width: WIDTH, height: 340.0, title: title.into(), x, y };

    let is_ordered = |point: &TrendPoint| {
        point.value.parse::<f64>().is_ok() || Date::parse(&point.value).is_some()
    };
    let (mut line, mut is_joined) = (String::new(), false);
    for (at, point) in (0..).zip(points) {
        let place = point
            .figure
            .get()
            .filter(|_| is_ordered(point))
            .map(|value| plot.place(at.into(), value));
        line.extend(
            place.map(|(x, y)| format!("{}{x:.1} {y:.1}", if is_joined { 'L' } else { 'M' })),
        );
        is_joined = place.is_some();
    }
    plot.around(html! {
        path.line d=(line) {}
        @for (at, point) in points.iter().enumerate() {
            @let place = |value: Option<f64>| plot.place(at as f64, value.unwrap_or(plot.y.low));
            @let (x, y) = place(point.figure.get());
            @if let Some(value) = point.figure.get() {
                path.interval d={ "M" (At(x)) " " (At(place(point.low).1)) "V" (At(place(point.high).1)) } {}
                circle.dot cx=(At(x)) cy=(At(y)) r="3" { title { (label(point.label())) ": " (format!("{value:.3}")) } }
            } @else {
                text.missing x=(At(x)) y=(At(y - 5.0)) { "×" }
            }
        }
    })
}
