//! A network's parameters, by name.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use candle_core::backprop::GradStore;
use candle_core::{DType, Device, Tensor, Var};
use fastrand::Rng;

/// What a safetensors file holds.
pub type Tensors = BTreeMap<String, Tensor>;

/// Reads the bytes of a safetensors file.
pub fn decode(bytes: &[u8]) -> Result<Tensors> {
    Ok(candle_core::safetensors::load_buffer(bytes, &Device::Cpu)?.into_iter().collect())
}

/// The bytes of a safetensors file, with the mark that the `transformers` library asks for.
pub fn encode(tensors: &Tensors) -> Result<Vec<u8>> {
    Ok(safetensors::serialize(tensors, Some([("format".into(), "pt".into())].into()))?)
}

/// A matrix of `rows` rows.
pub fn matrix(values: Vec<f32>, rows: usize) -> Result<Tensor> {
    Ok(Tensor::from_vec(values, (rows, ()), &Device::Cpu)?)
}

/// Some rows of a matrix.
pub fn select(matrix: &Tensor, rows: impl IntoIterator<Item = usize>) -> Result<Tensor> {
    let rows = Tensor::from_iter(rows.into_iter().map(|row| row as u32), &Device::Cpu)?;
    Ok(matrix.index_select(&rows, 0)?)
}

/// How training makes a parameter that is not stored.
#[derive(Debug, Clone, Copy)]
pub enum Fill {
    Never,
    With(f32),
    /// Uniform within ±1/√inputs, as in PyTorch.
    Random,
}

#[derive(Debug)]
pub(super) struct Parameter {
    pub name: String,
    pub value: Var,
    /// Whether it starts from nothing, and so must learn faster than the pretrained ones.
    pub fresh: bool,
}

/// Hands stored tensors to a network as it is put together.
#[derive(Debug)]
pub struct Weights {
    stored: Tensors,
    /// Those of them that training leaves alone.
    fixed: BTreeSet<String>,
    /// Present in training.
    random: Option<Rng>,
    pub(super) parameters: Vec<Parameter>,
}

impl Weights {
    /// For a network that only answers.
    pub fn frozen(stored: &Tensors) -> Self {
        Self { stored: stored.clone(), fixed: [].into(), random: None, parameters: Vec::new() }
    }

    /// For a network to train. It gets copies, so `stored` stays as it is.
    pub fn trainable(stored: &Tensors, seed: u64) -> Self {
        Self { random: Some(Rng::with_seed(seed)), ..Self::frozen(stored) }
    }

    /// Keeps these out of training. They are no parameters, so [`Self::tensors`] lacks them.
    pub fn fixing(self, fixed: &Tensors) -> Self {
        Self { fixed: fixed.keys().cloned().collect(), ..self }
    }

    /// A parameter. Each is asked for once.
    pub fn get(&mut self, name: &str, shape: &[usize], fill: Fill) -> Result<Tensor> {
        let (fresh, count) = (!self.stored.contains_key(name), shape.iter().product());
        let made = |values| Tensor::from_vec(values, shape, &Device::Cpu);
        let tensor = match (fill, &mut self.random) {
            (Fill::With(value), Some(_)) if fresh => made(vec![value; count])?,
            (Fill::Random, Some(random)) if fresh => {
                let reach = (shape[shape.len() - 1] as f32).sqrt().recip();
                made((0..count).map(|_| (2.0 * random.f32() - 1.0) * reach).collect())?
            }
            _ => self.constant(name, shape)?,
        };
        if self.random.is_none() || self.fixed.contains(name) {
            return Ok(tensor);
        }
        let value = Var::from_tensor(&tensor)?;
        self.parameters.push(Parameter { name: name.into(), value: value.clone(), fresh });
        Ok(value.into_inner())
    }

    /// A tensor that training leaves alone.
    pub fn constant(&self, name: &str, shape: &[usize]) -> Result<Tensor> {
        let Some(tensor) = self.stored.get(name) else {
            bail!("the weights have no tensor named {name}. Is the model of the right kind?");
        };
        ensure!(
            tensor.dims() == shape && !shape.contains(&0),
            "{name} has the shape {:?}, and should have {shape:?}. Are the model's files all from \
             one model?",
            tensor.dims()
        );
        Ok(tensor.to_dtype(DType::F32)?.contiguous()?)
    }

    /// The parameters as they are now.
    pub fn tensors(&self) -> Tensors {
        self.parameters.iter().map(|p| (p.name.clone(), p.value.as_detached_tensor())).collect()
    }

    /// The name and gradient of each parameter. One without is an error, since it would otherwise
    /// silently never learn.
    pub fn gradients(&self, all: &GradStore) -> Result<Vec<(&str, Tensor)>> {
        let each = self.parameters.iter().map(|Parameter { name, value, .. }| {
            Ok((
                &**name,
                all.get(value).with_context(|| format!("{name} got no gradient"))?.detach(),
            ))
        });
        each.collect()
    }

    /// Sets the parameters to what [`Self::tensors`] once gave.
    pub fn restore(&self, tensors: &Tensors) -> Result<()> {
        self.parameters.iter().try_for_each(|Parameter { name, value, .. }| {
            Ok(value.set(tensors.get(name).with_context(|| format!("{name} is missing"))?)?)
        })
    }
}
