//! A truncated SVD of the contexts, by iterating a random subspace.
//!
//! The sparse products go by *panels*: a few dimensions of every column, which stay in the cache
//! while many rows pass. A thread takes whole panels, and the dense steps run on one, so no sum
//! depends on the number of threads.

use std::ops::Range;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use lexassoc_files::{Error, Result, Unit};
use lexassoc_model::format::rows::RowBuffer;
use multiversion::multiversion;

use super::contexts::{Cell, Contexts};

use crate::Job;

const PANEL: usize = 32;
/// Times that the random subspace is multiplied before its directions are taken.
const ITERATIONS: u64 = 4;
/// The power of its singular value by which a dimension is weighted. At 1 the first few would rule.
const SINGULAR_POWER: f64 = 0.3;
/// The subspace has at least so many dimensions to spare, since its last converge slowest.
const SPARE_DIMENSIONS: usize = 32;

/// One column's share of a panel, on cache lines of its own.
#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Lanes([f32; PANEL]);

/// A dense matrix with a row for each column of the contexts.
pub(super) struct Basis(Vec<Vec<Lanes>>);

fn panels(dimensions: usize) -> usize {
    (dimensions + SPARE_DIMENSIONS).div_ceil(PANEL)
}

/// The memory of the dense matrices.
pub(super) fn bytes(columns: usize, dimensions: usize) -> u64 {
    (2 * columns * panels(dimensions) * size_of::<Lanes>()) as u64
}

fn view(panel: &[Lanes]) -> MatRef<'_, f32> {
    MatRef::from_row_major_slice(bytemuck::cast_slice(panel), panel.len(), PANEL)
}

impl Basis {
    fn zeros(panels: usize, columns: usize) -> Self {
        Self(vec![vec![Lanes::default(); columns]; panels])
    }

    /// Finds the strongest `dimensions` directions of the first rows, each with its `weight`.
    pub fn fit(
        job: &Job,
        contexts: &Contexts,
        weights: &[f32],
        dimensions: usize,
        seed: u32,
    ) -> Result<Self> {
        let [mut basis, mut image] =
            [(); 2].map(|()| Self::zeros(panels(dimensions), contexts.columns));
        let mut random = fastrand::Rng::with_seed(seed.into());
        basis.0.iter_mut().flatten().for_each(|lanes| lanes.0.fill_with(|| random.f32() - 0.5));
        job.monitor().stage(
            "finding dimensions",
            Some((ITERATIONS + 1) * weights.len() as u64),
            Unit::Words,
        );
        for _ in 0..ITERATIONS {
            basis.multiply(job, contexts, weights, &mut image)?;
            // Dividing the eigenvectors of its Gram matrix by their lengths makes it orthonormal.
            let whitening = scaled_eigenvectors(&image.products(job, &image)?, -0.5)?;
            image.times(job, &whitening, &mut basis)?;
        }
        basis.multiply(job, contexts, weights, &mut image)?;
        // A row times a direction has that direction's singular value in it, of which a power stays.
        let directions =
            scaled_eigenvectors(&basis.products(job, &image)?, (SINGULAR_POWER - 1.0) / 2.0)?;
        image.0.truncate(dimensions.div_ceil(PANEL));
        basis.times(job, &directions, &mut image)?;
        Ok(image)
    }

    /// Sets `image` to AᵀWA times this, for the contexts A and the rows' weights W.
    fn multiply(
        &self,
        job: &Job,
        contexts: &Contexts,
        weights: &[f32],
        image: &mut Self,
    ) -> Result<()> {
        image.0.iter_mut().for_each(|panel| panel.fill(Lanes::default()));
        for_each_block(job, contexts, 0..weights.len() as u32, |rows| {
            let pairs = Vec::from_iter(self.0.iter().zip(&mut image.0));
            let each = job.map(pairs, |(panel, image)| {
                scatter(rows, weights, panel, image);
                Ok(())
            });
            each.map(drop)
        })
    }

    /// Its transpose times `other`, which must be symmetric. Only the lower half is filled.
    fn products(&self, job: &Job, other: &Self) -> Result<Mat<f64>> {
        let blocks = job.map(0..self.0.len(), |row| {
            let product = |panel: &Vec<Lanes>| {
                let mut block = Mat::zeros(PANEL, PANEL);
                matmul(
                    &mut block,
                    Accum::Replace,
                    view(&self.0[row]).transpose(),
                    view(panel),
                    1.0,
                    Par::Seq,
                );
                block
            };
            Ok(Vec::from_iter(other.0[..=row].iter().map(product)))
        })?;
        let cell = |row: usize, column: usize| {
            blocks[row / PANEL]
                .get(column / PANEL)
                .map_or(0.0, |block| block[(row % PANEL, column % PANEL)].into())
        };
        Ok(Mat::from_fn(self.0.len() * PANEL, self.0.len() * PANEL, cell))
    }

    /// Sets `out` to this times the first columns of `right`.
    fn times(&self, job: &Job, right: &Mat<f32>, out: &mut Self) -> Result<()> {
        let each = job.map(Vec::from_iter(out.0.iter_mut().enumerate()), |(column, out)| {
            out.fill(Lanes::default());
            let rows = out.len();
            let mut out =
                MatMut::from_row_major_slice_mut(bytemuck::cast_slice_mut(out), rows, PANEL);
            for (row, panel) in self.0.iter().enumerate() {
                matmul(
                    &mut out,
                    Accum::Add,
                    view(panel),
                    right.submatrix(row * PANEL, column * PANEL, PANEL, PANEL),
                    1.0,
                    Par::Seq,
                );
            }
            Ok(())
        });
        each.map(drop)
    }

    /// Calls `visit` with the vectors of all rows, a block at a time and in order.
    pub fn project(
        &self,
        job: &Job,
        contexts: &Contexts,
        dimensions: usize,
        mut visit: impl FnMut(&mut [f32]) -> Result<()>,
    ) -> Result<()> {
        job.monitor().stage("writing vectors", Some(contexts.file.rows.len() as u64), Unit::Words);
        for_each_block(job, contexts, contexts.file.rows.clone(), |rows| {
            let panels = job.map(&self.0, |panel| Ok(gather(rows, panel)))?;
            let vector =
                |row: usize| panels.iter().flat_map(move |panel| panel[row].0).take(dimensions);
            visit(&mut Vec::from_iter((0..rows.ids().len()).flat_map(vector)))
        })
    }
}

/// The eigenvectors of a symmetric matrix, the strongest first, each times a `power` of its value.
/// A small corpus has fewer directions than were asked for, and the rest are 0.
fn scaled_eigenvectors(matrix: &Mat<f64>, power: f64) -> Result<Mat<f32>> {
    /// Smaller values, beside the largest, are the rounding of 32-bit sums.
    const NOISE: f64 = 1e-7;
    let size = matrix.nrows();
    let (mut values, mut vectors) = (faer::diag::Diag::<f64>::zeros(size), Mat::zeros(size, size));
    let mut memory = MemBuffer::new(self_adjoint_evd_scratch::<f64>(
        size,
        ComputeEigenvectors::Yes,
        Par::Seq,
        Default::default(),
    ));
    self_adjoint_evd(
        matrix.as_ref(),
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut memory),
        Default::default(),
    )
    .map_err(|_| {
        Error::Settings("the factorisation does not converge. Try another `seed`".into())
    })?;
    let scale = |value: f64| if value > NOISE * values[size - 1] { value.powf(power) } else { 0.0 };
    Ok(Mat::from_fn(size, size, |row, rank| {
        (vectors[(row, size - 1 - rank)] * scale(values[size - 1 - rank])) as f32
    }))
}

fn for_each_block(
    job: &Job,
    contexts: &Contexts,
    rows: Range<u32>,
    mut visit: impl FnMut(&RowBuffer) -> Result<()>,
) -> Result<()> {
    /// Several times a panel, so that bringing that into the cache is a small part of the work.
    const BLOCK_BYTES: u64 = 32 << 20;
    let mut buffer = RowBuffer::new(0);
    for block in contexts.file.blocks(rows, BLOCK_BYTES.min(job.budget.bytes() / 16) as usize)? {
        contexts.file.read(block.clone(), &mut buffer)?;
        visit(&buffer)?;
        job.monitor().advance(block.len() as u64);
    }
    Ok(())
}

fn cells(rows: &RowBuffer, id: u32) -> &[Cell] {
    bytemuck::try_cast_slice(rows.get(id).unwrap_or_default()).unwrap_or_default()
}

/// Calls `visit` with each row's number in the block and some of its cells, until it has had them
/// all in order. It goes by tiles of columns, since a whole panel would not stay in a core's own cache.
#[inline(always)]
fn for_each_tile(rows: &RowBuffer, columns: usize, mut visit: impl FnMut(usize, &[Cell])) {
    /// Half a megabyte of a panel.
    const TILE_COLUMNS: usize = 4096;
    let mut rests: Vec<_> = rows.ids().map(|id| cells(rows, id)).collect();
    for start in (0..columns).step_by(TILE_COLUMNS) {
        let end = if start + TILE_COLUMNS < columns { start + TILE_COLUMNS } else { usize::MAX };
        for (row, rest) in rests.iter_mut().enumerate() {
            let (tile, later) =
                rest.split_at(rest.partition_point(|cell| usize::from(cell.column) < end));
            visit(row, tile);
            *rest = later;
        }
    }
}

/// Each row times the panel.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn gather(rows: &RowBuffer, panel: &[Lanes]) -> Vec<Lanes> {
    let mut products = vec![Lanes::default(); rows.ids().len()];
    for_each_tile(
        rows,
        panel.len(),
        #[inline(always)]
        |row, cells| {
            let mut sum = products[row].0;
            for &Cell { column, weight } in cells {
                sum.iter_mut()
                    .zip(&panel[usize::from(column)].0)
                    .for_each(|(sum, value)| *sum += weight * value);
            }
            products[row].0 = sum;
        },
    );
    products
}

/// Adds each of those products to the `image` of the row's own columns.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn scatter(rows: &RowBuffer, weights: &[f32], panel: &[Lanes], image: &mut [Lanes]) {
    let (products, weights) = (gather(rows, panel), &weights[rows.ids().start as usize..]);
    for_each_tile(
        rows,
        panel.len(),
        #[inline(always)]
        |row, cells| {
            let product = products[row].0.map(|value| value * weights[row]);
            for &Cell { column, weight } in cells {
                image[usize::from(column)]
                    .0
                    .iter_mut()
                    .zip(&product)
                    .for_each(|(sum, value)| *sum += weight * value);
            }
        },
    );
}
