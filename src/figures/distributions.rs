//! How a model's counts and scores are spread.

use lexassoc_model::{Model, WordId};
use maud::html;

use super::plot::{Axis, Plot};
use super::{At, Figure};
use crate::Result;

fn plot(x: Axis, y: Axis) -> Plot {
    Plot { width: 440.0, height: 240.0, title: String::new(), x, y }
}

pub(crate) fn rank_frequency(model: &Model) -> Result<Figure> {
    const POINTS: i32 = 200;
    let words = f64::from(model.totals().vocabulary);
    let most = model.word_count(WordId::new(0))? as f64;
    let plot =
        plot(Axis::logarithmic("rank", 1.0, words), Axis::logarithmic("paragraphs", 1.0, most));
    let mut points = String::new();
    for step in 0..=POINTS {
        let rank = words.powf(f64::from(step) / f64::from(POINTS)).round();
        let count = model.word_count(WordId::new((rank as u32).saturating_sub(1)))?.max(1) as f64;
        let (x, y) = plot.place(rank.log10(), count.log10());
        points += &format!("{x:.1},{y:.1} ");
    }
    Ok(plot.around(html! { polyline.line points=(points) {} }))
}

/// The pairs in each of some equal `bins` of PNPMI.
pub(crate) fn histogram(bins: &[u64]) -> Figure {
    let most = bins.iter().copied().max().unwrap_or(0).max(4) as f64;
    let plot = plot(Axis::linear("PNPMI", 0.0, 1.0), Axis::linear("pairs", 0.0, most));
    plot.around(html! {
        @for (index, &pairs) in bins.iter().enumerate() {
            @let (from, to) = (index as f64 / bins.len() as f64, (index + 1) as f64 / bins.len() as f64);
            @let ((left, top), (right, bottom)) = (plot.place(from, pairs as f64), plot.place(to, 0.0));
            rect.bar x=(At(left)) y=(At(top)) width=(At(right - left - 1.0)) height=(At(bottom - top)) {
                title { (format!("{from:.3} to {to:.3}: {pairs}")) }
            }
        }
    })
}
