//! Ridge regression on word vectors, whose dimensions are few and never 0.

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use serde::{Deserialize, Serialize};

use super::stored::rounded;

/// Rows of numbers, less their mean.
pub(super) struct Centred {
    pub mean: Vec<f64>,
    pub rows: Mat<f32>,
}

impl Centred {
    /// There must be a row.
    pub fn new(rows: &[impl AsRef<[f32]>]) -> Self {
        let mut mean = vec![0.0; rows[0].as_ref().len()];
        for row in rows {
            mean.iter_mut()
                .zip(row.as_ref())
                .for_each(|(sum, &value)| *sum += f64::from(value) / rows.len() as f64);
        }
        let cell = |row: usize, column: usize| rows[row].as_ref()[column] - mean[column] as f32;
        Self {
            rows: Mat::from_fn(rows.len(), mean.len(), cell),
            mean: mean.into_iter().map(rounded).collect(),
        }
    }

    /// Solves (XᵀX + `penalty`) Y = `right`.
    pub fn solve(&self, penalty: f64, right: &Mat<f32>) -> Mat<f32> {
        let products = self.rows.transpose() * &self.rows;
        let cell = |row, column| {
            f64::from(products[(row, column)]) + if row == column { penalty } else { 0.0 }
        };
        let factors = Mat::from_fn(products.nrows(), products.ncols(), cell).lblt(Side::Lower);
        let solved = factors.solve(Mat::from_fn(right.nrows(), right.ncols(), |row, column| {
            f64::from(right[(row, column)])
        }));
        Mat::from_fn(solved.nrows(), solved.ncols(), |row, column| solved[(row, column)] as f32)
    }

    /// The weights that best give `targets` from these rows.
    pub fn ridge(&self, targets: &Mat<f32>, penalty: f64) -> Mat<f32> {
        self.solve(penalty, &(self.rows.transpose() * targets))
    }
}

/// A linear map of a vector less a mean.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Map {
    mean: Vec<f32>,
    /// A row for each output.
    weights: Vec<Vec<f32>>,
}

impl Map {
    /// `weights` has a row for each dimension of `inputs`.
    pub fn new(inputs: &Centred, weights: &Mat<f32>) -> Self {
        let output = |column| {
            weights.col(column).iter().map(|&weight| rounded(weight.into()) as f32).collect()
        };
        Self {
            mean: inputs.mean.iter().map(|&mean| mean as f32).collect(),
            weights: (0..weights.ncols()).map(output).collect(),
        }
    }

    pub fn has_shape(&self, inputs: usize, outputs: usize) -> bool {
        self.weights.len() == outputs
            && self.weights.iter().chain([&self.mean]).all(|row| row.len() == inputs)
    }

    pub fn centre(&self, input: &[f32]) -> Vec<f32> {
        input.iter().zip(&self.mean).map(|(value, mean)| value - mean).collect()
    }

    pub fn apply(&self, input: &[f32]) -> Vec<f32> {
        let centred = self.centre(input);
        self.weights.iter().map(|row| lexassoc_model::dot(row, &centred)).collect()
    }
}
