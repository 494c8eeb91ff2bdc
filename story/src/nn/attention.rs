//! Multi-head attention within each text of a batch.

use anyhow::Result;
use candle_core::Tensor;
use faer::{MatMut, MatRef, Par};
use rayon::prelude::*;

use super::Dropout;
use super::kernel::{Kernel, Op, Rows};
use super::linear::{add_product, product};
use super::vector::{dot, softmax};

/// How the tokens of a batch attend to each other.
#[derive(Debug, Clone)]
pub struct Attention {
    /// The tokens of each text.
    pub lengths: Vec<usize>,
    pub heads: usize,
    /// Whether a token sees only those up to itself.
    pub causal: bool,
    pub dropout: Dropout,
}

/// One head of one text.
#[derive(Clone, Copy)]
struct Head {
    first_row: usize,
    rows: usize,
    first_column: usize,
    columns: usize,
    /// Where its weights start in the dropout mask.
    place: usize,
}

impl Head {
    fn of(self, all: Rows<'_>) -> MatRef<'_, f32> {
        all.matrix().submatrix(self.first_row, self.first_column, self.rows, self.columns)
    }

    /// Adds `a · b` to its columns of `text`, which is only its own text's rows.
    fn add(self, text: &mut [f32], a: MatRef<f32>, b: MatRef<f32>) {
        let width = text.len() / self.rows;
        let text = MatMut::from_row_major_slice_mut(text, self.rows, width);
        add_product(text.subcols_mut(self.first_column, self.columns), a, b, 1.0, Par::Seq);
    }

    fn square(self, values: &[f32]) -> MatRef<'_, f32> {
        MatRef::from_row_major_slice(values, self.rows, self.rows)
    }

    fn scale(self) -> f32 {
        (self.columns as f32).sqrt().recip()
    }
}

impl Attention {
    pub fn apply(self, [query, key, value]: &[Tensor; 3]) -> Result<Tensor> {
        Ok(query.apply_op3(key, value, Op(self))?)
    }

    /// `N` matrices of the shape of `like`, which `work` fills a head at a time.
    fn by_heads<const N: usize>(
        &self,
        like: Rows,
        work: impl Fn(Head, &mut [&mut [f32]; N]) + Sync,
    ) -> [Vec<f32>; N] {
        let mut results = [(); N].map(|()| vec![0.0; like.values.len()]);
        let mut rest = results.each_mut().map(Vec::as_mut_slice);
        let (mut texts, mut first_row, mut place) = (Vec::new(), 0, 0);
        let columns = like.width / self.heads;
        for &rows in &self.lengths {
            let own = rest.each_mut().map(|rest| {
                rest.split_off_mut(..rows * like.width).expect("the lengths add up to the rows")
            });
            texts.push((Head { first_row, rows, first_column: 0, columns, place }, own));
            (first_row, place) = (first_row + rows, place + rows * rows * self.heads);
        }
        texts.into_par_iter().with_max_len(1).for_each(|(mut head, mut own)| {
            for _ in 0..self.heads {
                work(head, &mut own);
                head.first_column += columns;
                head.place += head.rows * head.rows;
            }
        });
        results
    }

    fn weights(&self, head: Head, query: Rows, key: Rows) -> Vec<f32> {
        let mut weights = product(head.of(query), head.of(key).transpose(), head.scale(), Par::Seq);
        for (index, row) in weights.chunks_mut(head.rows).enumerate() {
            let (seen, hidden) = row.split_at_mut(if self.causal { index + 1 } else { head.rows });
            softmax(seen);
            hidden.fill(0.0);
        }
        weights
    }
}

impl Kernel<3> for Attention {
    fn forward(&self, [query, key, value]: [Rows; 3]) -> Vec<f32> {
        let [y] = self.by_heads(query, |head, [y]| {
            let mut weights = self.weights(head, query, key);
            self.dropout.mask(head.place, &mut weights);
            head.add(y, head.square(&weights), head.of(value));
        });
        y
    }

    /// The weights are computed again, which costs less than keeping them.
    fn backward(&self, [query, key, value]: [Rows; 3], dy: Rows) -> [Vec<f32>; 3] {
        self.by_heads(query, |head, [dquery, dkey, dvalue]| {
            let mut weights = self.weights(head, query, key);
            let mut slopes =
                product(head.of(dy), head.of(value).transpose(), head.scale(), Par::Seq);
            self.dropout.mask(head.place, &mut slopes);
            for (slopes, weights) in slopes.chunks_mut(head.rows).zip(weights.chunks(head.rows)) {
                let mean = dot(slopes, weights);
                slopes.iter_mut().zip(weights).for_each(|(slope, w)| *slope = w * (*slope - mean));
            }
            self.dropout.mask(head.place, &mut weights);
            head.add(dquery, head.square(&slopes), head.of(key));
            head.add(dkey, head.square(&slopes).transpose(), head.of(query));
            head.add(dvalue, head.square(&weights).transpose(), head.of(dy));
        })
    }
}
