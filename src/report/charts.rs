//! The two distributions, as inline SVG.

use lexassoc_model::{Model, WordId};

use crate::Result;

const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 240.0;
const LEFT: f64 = 58.0;
const BOTTOM: f64 = 40.0;
const MARGIN: f64 = 14.0;

/// From shares of the axes to pixels.
fn place(x: f64, y: f64) -> (f64, f64) {
    (LEFT + x * (WIDTH - LEFT - MARGIN), MARGIN + (1.0 - y) * (HEIGHT - BOTTOM - MARGIN))
}

/// An axis: its title, and its ticks' labels at equal distances.
type Axis<'a> = (&'a str, Vec<String>);

fn chart((x_title, x_ticks): Axis, (y_title, y_ticks): Axis, marks: &str) -> String {
    let ((left, bottom), (right, top)) = (place(0.0, 0.0), place(1.0, 1.0));
    let mut svg = format!(
        r#"<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{y_title} by {x_title}">"#
    );
    for (index, label) in x_ticks.iter().enumerate() {
        let (x, _) = place(index as f64 / (x_ticks.len() - 1) as f64, 0.0);
        svg += &format!(r#"<text x="{x:.1}" y="{}">{label}</text>"#, bottom + 16.0);
    }
    for (index, label) in y_ticks.iter().enumerate() {
        let (_, y) = place(0.0, index as f64 / (y_ticks.len() - 1) as f64);
        svg += &format!(r#"<path class="grid" d="M{left} {y:.1}H{right}"/>"#);
        svg +=
            &format!(r#"<text class="left" x="{}" y="{:.1}">{label}</text>"#, left - 6.0, y + 4.0);
    }
    let (middle_x, middle_y) = ((left + right) / 2.0, (top + bottom) / 2.0);
    svg += &format!(r#"<text x="{middle_x}" y="{}">{x_title}</text>"#, HEIGHT - 4.0);
    svg + &format!(
        r#"<text transform="translate(11 {middle_y}) rotate(-90)">{y_title}</text>{marks}</svg>"#
    )
}

fn short(number: f64) -> String {
    let (unit, suffix) = [(1e9, "G"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|unit| number >= unit.0)
        .unwrap_or((1.0, ""));
    format!("{}{suffix}", number / unit)
}

/// A logarithmic axis from 1 that reaches `most`: its decades, and their labels.
fn decades(most: f64) -> (f64, Vec<String>) {
    let decades = most.log10().ceil().max(1.0);
    (decades, (0..=decades as i32).map(|power| short(10f64.powi(power))).collect())
}

pub(super) fn rank_frequency(model: &Model) -> Result<String> {
    const POINTS: i32 = 200;
    let words = f64::from(model.totals().vocabulary);
    let ((across, ranks), (up, counts)) =
        (decades(words), decades(model.word_count(WordId::new(0))? as f64));
    let mut points = String::new();
    for step in 0..=POINTS {
        let rank = words.powf(f64::from(step) / f64::from(POINTS)).round();
        let count = model.word_count(WordId::new((rank as u32).saturating_sub(1)))?.max(1) as f64;
        let (x, y) = place(rank.log10() / across, count.log10() / up);
        points += &format!("{x:.1},{y:.1} ");
    }
    Ok(chart(
        ("rank", ranks),
        ("paragraphs", counts),
        &format!(r#"<polyline class="line" points="{points}"/>"#),
    ))
}

pub(super) fn histogram(bins: &[u64]) -> String {
    let most = bins.iter().copied().max().unwrap_or(0).max(4) as f64;
    let power = 10f64.powf((most / 4.0).log10().floor());
    let step = (most / 4.0 / power).ceil() * power;
    let mut bars = String::new();
    for (index, &pairs) in bins.iter().enumerate() {
        let [from, to] = [index, index + 1].map(|edge| edge as f64 / bins.len() as f64);
        let ((left, top), (right, bottom)) =
            (place(from, pairs as f64 / (4.0 * step)), place(to, 0.0));
        bars += &format!(
            r#"<rect class="bar" x="{left:.1}" y="{top:.1}" width="{:.1}" height="{:.1}"><title>{from:.3} to {to:.3}: {pairs}</title></rect>"#,
            right - left - 1.0,
            bottom - top,
        );
    }
    let ticks =
        |count: u32, step: f64| (0..=count).map(|tick| short(f64::from(tick) * step)).collect();
    chart(("PNPMI", ticks(4, 0.25)), ("pairs", ticks(4, step)), &bars)
}
