//! Cue words and their neighbours, laid out by springs.

use htmlize::escape_text as escape;
use lexassoc_model::Model;

use crate::Result;

const NEIGHBORS: usize = 10;
const WIDTH: f64 = 960.0;
const STEPS: u32 = 400;
/// A label is wider than it is high, so vertical distances count for more.
const SQUASH: f64 = 1.7;
const MAX_LABEL: usize = 24;

/// Two cues are joined if they are about as close as a word and its weaker neighbours.
const LINKED_CUES: f64 = 0.2;

#[derive(Clone, Copy)]
struct Edge {
    cue: usize,
    node: usize,
    pnpmi: f64,
}

pub(super) fn draw(model: &Model, cues: &[String]) -> Result<String> {
    let mut words: Vec<String> = Vec::new();
    let mut node = |word: &str| {
        words.iter().position(|other| other == word).unwrap_or_else(|| {
            words.push(word.into());
            words.len() - 1
        })
    };
    let cue_words: Vec<_> =
        cues.iter().map(|cue| Ok(model.word(model.require_known(cue)?)?)).collect::<Result<_>>()?;
    let cue_nodes: Vec<_> = cue_words.iter().map(|word| node(word)).collect();
    let mut edges = Vec::new();
    for (word, &cue) in cue_words.iter().zip(&cue_nodes) {
        edges.extend(model.neighbors(word, NEIGHBORS)?.iter().map(|found| Edge {
            cue,
            node: node(&found.word),
            pnpmi: found.pnpmi,
        }));
        for (other, &node) in cue_words.iter().zip(&cue_nodes).filter(|&(_, &node)| node < cue) {
            let pnpmi = model.pnpmi(word, other)?;
            edges.extend((pnpmi > LINKED_CUES).then_some(Edge { cue, node, pnpmi }));
        }
    }

    let height = 240.0 + 44.0 * cues.len() as f64;
    let places = lay_out(words.len(), &edges, &cue_nodes, height);
    let mut svg =
        format!(r#"<svg viewBox="0 0 {WIDTH} {height}" role="img" aria-label="Neighbours">"#);
    for &Edge { cue: a, node: b, pnpmi } in &edges {
        let ([x1, y1], [x2, y2]) = (places[a], places[b]);
        svg += &format!(
            r#"<path class="edge" stroke-width="{:.1}" d="M{x1:.0} {y1:.0}L{x2:.0} {y2:.0}"><title>{} – {}: {pnpmi:.3}</title></path>"#,
            0.3 + 5.0 * pnpmi * pnpmi,
            escape(&words[a]),
            escape(&words[b]),
        );
    }
    for (index, (word, [x, y])) in words.iter().zip(places).enumerate() {
        let class = if cue_nodes.contains(&index) { "cue" } else { "word" };
        let label: String =
            word.chars().take(MAX_LABEL).chain(word.chars().nth(MAX_LABEL).map(|_| '…')).collect();
        svg += &format!(
            r#"<text class="{class}" x="{x:.0}" y="{:.0}">{}</text>"#,
            y + 4.0,
            escape(label)
        );
    }
    Ok(svg + "</svg>")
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
