use maud::html;

use super::plot::{Axis, Plot};
use super::{At, Figure, label};
use crate::{Difference, Side};

/// What a character of a label takes up.
const CHARACTER: [f64; 2] = [6.8, 13.0];

/// Words by their count and their log ratio, between two sides with these `names`. Where labels
/// would collide, the earlier word keeps its own.
pub fn differences(names: [&str; 2], words: &[Difference]) -> Figure {
    let count = |word: &Difference| (word.count_a + word.count_b) as f64;
    let (counts, ratios) = (|| words.iter().map(count), || words.iter().map(|word| word.log_ratio));
    let most = counts().fold(1.0, f64::max);
    let x = Axis::logarithmic("count on both sides", counts().fold(most, f64::min), most);
    let y_title = format!("log ratio of {} to {}", label(names[0]), label(names[1]));
    let y = Axis::linear(&y_title, ratios().fold(0.0, f64::min), ratios().fold(0.0, f64::max));
    let plot = Plot { width: 900.0, height: 520.0, title: String::new(), x, y };

    let places: Vec<_> =
        words.iter().map(|word| plot.place(count(word).log10(), word.log_ratio)).collect();
    // Each is a middle and a width.
    let mut taken: Vec<_> = places.iter().map(|&(x, y)| (x, y, 4.0)).collect();
    let mut find_room = |word: &Difference, (x, y): (f64, f64)| {
        let width = CHARACTER[0] * label(&word.word).chars().count() as f64;
        let (beside, above) = (width / 2.0 + 7.0, CHARACTER[1]);
        let is_free = |&(x, y): &(f64, f64)| {
            let is_apart = |other: &(f64, f64, f64)| {
                let height = if other.2 > 4.0 { above } else { 0.7 * above };
                (x - other.0).abs() >= (width + other.2) / 2.0 || (y - other.1).abs() >= height
            };
            x + width / 2.0 < plot.width && taken.iter().all(is_apart)
        };
        let room = [(x + beside, y), (x - beside, y), (x, y - above), (x, y + above)]
            .into_iter()
            .find(is_free);
        taken.extend(room.map(|(x, y)| (x, y, width)));
        room
    };
    plot.around(html! {
        @for (word, &(x, y)) in words.iter().zip(&places) {
            @let side = if word.side == Side::A { "a" } else { "b" };
            circle class=(side) cx=(At(x)) cy=(At(y)) r="3" { title { (label(&word.word)) } }
            @if let Some((x, y)) = find_room(word, (x, y)) {
                text class=(side) x=(At(x)) y=(At(y + 4.0)) { (label(&word.word)) }
            }
        }
    })
}
