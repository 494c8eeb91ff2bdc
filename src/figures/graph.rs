//! Cue words and their neighbours, laid out by springs.

use lexassoc_model::{NeighborQuery, Subcorpus};
use maud::html;

use super::{At, Figure, label, plain};
use crate::{Error, Result};

/// More cues would make a graph unreadable.
pub const MAX_CUES: usize = 12;
const NEIGHBORS: usize = 10;
const WIDTH: f64 = 960.0;
const STEPS: u32 = 400;
/// A label is wider than it is high, so vertical distances count for more.
const SQUASH: f64 = 1.7;

/// Two cues are joined if they are about as close as a word and its weaker neighbours.
const LINKED_CUES: f64 = 0.2;

#[derive(Clone, Copy)]
struct Edge {
    cue: usize,
    node: usize,
    pnpmi: f64,
}

/// Draws each cue with its first ten neighbours under `query`. A word is a link, if `link` gives it one.
pub fn graph(
    text: &Subcorpus,
    cues: &[String],
    query: &NeighborQuery,
    link: &dyn Fn(&str) -> Option<String>,
) -> Result<Figure> {
    if cues.len() > MAX_CUES {
        return Err(Error::Invalid(format!(
            "a graph can show the neighbours of at most {MAX_CUES} words"
        )));
    }
    let (model, mut query) = (text.model(), *query);
    query.k = NEIGHBORS;
    let mut words: Vec<String> = Vec::new();
    let mut node = |word: &str| {
        words.iter().position(|other| other == word).unwrap_or_else(|| {
            words.push(word.into());
            words.len() - 1
        })
    };
    let spelling = |cue: &String| {
        model.term(cue)?.known().map_or(Ok(cue.clone()), |id| model.word(id).map(String::from))
    };
    let cue_words: Vec<_> = cues.iter().map(spelling).collect::<Result<_, _>>()?;
    let cue_nodes: Vec<_> = cue_words.iter().map(|word| node(word)).collect();
    let mut edges = Vec::new();
    for (word, &cue) in cue_words.iter().zip(&cue_nodes) {
        edges.extend(text.neighbors_of(&[word], &query)?.iter().map(|found| Edge {
            cue,
            node: node(&found.word),
            pnpmi: found.pnpmi,
        }));
        for (other, &node) in cue_words.iter().zip(&cue_nodes).filter(|&(_, &node)| node < cue) {
            let pnpmi = text.pair(word, other)?.pnpmi;
            edges.extend((pnpmi > LINKED_CUES).then_some(Edge { cue, node, pnpmi }));
        }
    }

    let height = 240.0 + 44.0 * cues.len() as f64;
    let mut places = lay_out(words.len(), &edges, &cue_nodes, height);
    let [width, height] = crop(&mut places);
    let marks = html! {
        @for &Edge { cue, node, pnpmi } in &edges {
            @let ([x1, y1], [x2, y2]) = (places[cue], places[node]);
            line.edge stroke-width=(At(0.6 + 5.0 * pnpmi * pnpmi)) x1=(At(x1)) y1=(At(y1)) x2=(At(x2)) y2=(At(y2)) {
                title { (plain(&words[cue])) " – " (plain(&words[node])) ": " (format!("{pnpmi:.3}")) }
            }
        }
        @for (index, (word, &[x, y])) in words.iter().zip(&places).enumerate() {
            @let class = if cue_nodes.contains(&index) { "cue" } else { "word" };
            @let text = html! { text class=(class) x=(At(x)) y=(At(y + 4.0)) { (label(word)) } };
            @if let Some(address) = link(word) { a href=(address) { (text) } } @else { (text) }
        }
    };
    Ok(Figure { width, height, description: "Neighbours".into(), marks })
}

/// Moves the places to the corner, with room for their labels, and returns the size that they then need.
fn crop(places: &mut [[f64; 2]]) -> [f64; 2] {
    const MARGINS: [f64; 2] = [70.0, 20.0];
    [0, 1].map(|axis| {
        let least = places.iter().map(|place| place[axis]).fold(f64::MAX, f64::min);
        places.iter_mut().for_each(|place| place[axis] += MARGINS[axis] - least);
        (places.iter().map(|place| place[axis]).fold(0.0, f64::max) + MARGINS[axis]).ceil()
    })
}

/// Nearby nodes repel each other and edges pull. It starts with the cues on an ellipse and their
/// neighbours around them, so the same words always give the same picture.
fn lay_out(nodes: usize, edges: &[Edge], cues: &[usize], height: f64) -> Vec<[f64; 2]> {
    const REST: f64 = 85.0;
    let centre = [WIDTH / 2.0, height * SQUASH / 2.0];
    let around = |[x, y]: [f64; 2], [across, down]: [f64; 2], turns: f64| {
        let (sin, cos) = (turns * std::f64::consts::TAU).sin_cos();
        [x + across * cos, y + down * sin]
    };
    let mut places = vec![centre; nodes];
    let reach = centre.map(|half| if cues.len() > 1 { half * 0.6 } else { 0.0 });
    for (index, &cue) in cues.iter().enumerate() {
        places[cue] = around(centre, reach, index as f64 / cues.len() as f64);
    }
    for (index, &Edge { cue, node, .. }) in
        edges.iter().enumerate().filter(|(_, edge)| !cues.contains(&edge.node))
    {
        places[node] = around(places[cue], [REST; 2], index as f64 / NEIGHBORS as f64 + 0.03);
    }
    for step in 0..STEPS {
        let mut moves = vec![[0.0; 2]; nodes];
        let mut push_apart = |a: usize, b: usize, force: &dyn Fn(f64) -> f64| {
            let gap = [0, 1].map(|axis| places[a][axis] - places[b][axis]);
            let distance = gap[0].hypot(gap[1]).max(1.0);
            for axis in 0..2 {
                moves[a][axis] += gap[axis] / distance * force(distance);
                moves[b][axis] -= gap[axis] / distance * force(distance);
            }
        };
        (0..nodes).for_each(|a| {
            (0..a).for_each(|b| push_apart(a, b, &|distance| (REST - distance).max(0.0) / 3.0))
        });
        edges
            .iter()
            .for_each(|edge| push_apart(edge.cue, edge.node, &|distance| (REST - distance) / 40.0));
        let limit = 10.0 * f64::from(STEPS - step) / f64::from(STEPS);
        for (place, moved) in places.iter_mut().zip(moves) {
            for (axis, margin) in [60.0, 24.0].into_iter().enumerate() {
                place[axis] = (place[axis] + moved[axis].clamp(-limit, limit))
                    .clamp(margin, 2.0 * centre[axis] - margin);
            }
        }
    }
    places.into_iter().map(|[x, y]| [x, y / SQUASH]).collect()
}
