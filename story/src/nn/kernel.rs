//! From functions on slices to candle operations.

use candle_core::{
    CpuStorage, CustomOp1, CustomOp2, CustomOp3, Error, Layout, Result, Shape, Storage, Tensor,
};
use faer::MatRef;

/// A matrix, row by row. A vector is one row.
#[derive(Debug, Clone, Copy)]
pub struct Rows<'a> {
    pub values: &'a [f32],
    pub width: usize,
}

impl<'a> Rows<'a> {
    pub(super) fn new(storage: &'a CpuStorage, layout: &Layout) -> Result<Self> {
        let (start, end) =
            layout.contiguous_offsets().ok_or(Error::RequiresContiguous { op: "kernel" })?;
        let width = layout.dims().last().copied().unwrap_or(1);
        Ok(Self { values: &storage.as_slice()?[start..end], width })
    }

    pub fn count(self) -> usize {
        self.values.len() / self.width
    }

    pub fn row(self, index: usize) -> &'a [f32] {
        &self.values[index * self.width..][..self.width]
    }

    pub(super) fn matrix(self) -> MatRef<'a, f32> {
        MatRef::from_row_major_slice(self.values, self.count(), self.width)
    }
}

/// Lends the values of `tensors` to `work`, without a copy.
pub fn read<const N: usize, T>(
    tensors: [&Tensor; N],
    work: impl FnOnce([Rows; N]) -> T,
) -> Result<T> {
    let held = tensors.map(Tensor::storage_and_layout);
    let rows = held.iter().map(|(storage, layout)| match &**storage {
        Storage::Cpu(storage) => Rows::new(storage, layout),
        _ => Err(Error::msg("tensors must be on the CPU")),
    });
    let rows = rows.collect::<Result<Vec<_>>>()?;
    Ok(work(std::array::from_fn(|i| rows[i])))
}

/// A differentiable function of `N` matrices. Its result has as many rows as the first.
pub(super) trait Kernel<const N: usize> {
    fn forward(&self, inputs: [Rows; N]) -> Vec<f32>;

    /// The gradient of each input, given that of the result.
    fn backward(&self, inputs: [Rows; N], gradient: Rows) -> [Vec<f32>; N];
}

/// A kernel as candle takes it.
pub(super) struct Op<K>(pub K);

fn forward<const N: usize>(
    kernel: &impl Kernel<N>,
    inputs: [Rows; N],
) -> Result<(CpuStorage, Shape)> {
    let (rows, values) = (inputs[0].count(), kernel.forward(inputs));
    let shape = (rows, values.len() / rows.max(1)).into();
    Ok((CpuStorage::F32(values), shape))
}

fn backward<const N: usize>(
    kernel: &impl Kernel<N>,
    inputs: [&Tensor; N],
    gradient: &Tensor,
) -> Result<[Option<Tensor>; N]> {
    let computed = read([&gradient.contiguous()?], |[gradient]| {
        read(inputs, |inputs| kernel.backward(inputs, gradient))
    })??;
    let mut gradients = [const { None }; N];
    for ((slot, values), input) in gradients.iter_mut().zip(computed).zip(inputs) {
        *slot = Some(Tensor::from_vec(values, input.shape(), input.device())?);
    }
    Ok(gradients)
}

type Gradient = Option<Tensor>;

impl<K: Kernel<1>> CustomOp1 for Op<K> {
    fn name(&self) -> &'static str {
        std::any::type_name::<K>()
    }

    fn cpu_fwd(&self, a: &CpuStorage, at: &Layout) -> Result<(CpuStorage, Shape)> {
        forward(&self.0, [Rows::new(a, at)?])
    }

    fn bwd(&self, a: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Gradient> {
        backward(&self.0, [a], gradient).map(|[gradient]| gradient)
    }
}

impl<K: Kernel<2>> CustomOp2 for Op<K> {
    fn name(&self) -> &'static str {
        std::any::type_name::<K>()
    }

    fn cpu_fwd(
        &self,
        a: &CpuStorage,
        a_at: &Layout,
        b: &CpuStorage,
        b_at: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        forward(&self.0, [Rows::new(a, a_at)?, Rows::new(b, b_at)?])
    }

    fn bwd(
        &self,
        a: &Tensor,
        b: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Gradient, Gradient)> {
        backward(&self.0, [a, b], gradient).map(Into::into)
    }
}

impl<K: Kernel<3>> CustomOp3 for Op<K> {
    fn name(&self) -> &'static str {
        std::any::type_name::<K>()
    }

    fn cpu_fwd(
        &self,
        a: &CpuStorage,
        a_at: &Layout,
        b: &CpuStorage,
        b_at: &Layout,
        c: &CpuStorage,
        c_at: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        forward(&self.0, [Rows::new(a, a_at)?, Rows::new(b, b_at)?, Rows::new(c, c_at)?])
    }

    fn bwd(
        &self,
        a: &Tensor,
        b: &Tensor,
        c: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Gradient, Gradient, Gradient)> {
        backward(&self.0, [a, b, c], gradient).map(Into::into)
    }
}
