//! Matrices in safetensors files at eight bits a value, which is what keeps a model small enough to compile in.
//!
//! A matrix `NAME` holds bytes `q`, and `NAME.step` a float for each row: the value is `(q - 128) × step`. Vectors are
//! stored as they are.

use std::collections::HashMap;

use candle_core::{DType, Device, Result, Tensor, bail};

use super::Init;

const ZERO: f32 = 128.0;

pub type Tensors = HashMap<String, Tensor>;

pub fn quantise(name: &str, shape: &[usize], values: &[f32], tensors: &mut Tensors) -> Result<()> {
    if let &[_, columns] = shape {
        return Table::of_rows(values, columns).store(name, tensors);
    }
    tensors.insert(name.to_owned(), Tensor::from_slice(values, shape, &Device::Cpu)?);
    Ok(())
}

pub fn find<'a>(tensors: &'a Tensors, name: &str) -> Result<&'a Tensor> {
    match tensors.get(name) {
        Some(tensor) => Ok(tensor),
        None => bail!("the tensor '{name}' is missing"),
    }
}

pub fn restore(tensors: &Tensors, name: &str) -> Result<Tensor> {
    let stored = find(tensors, name)?;
    if stored.dtype() != DType::U8 {
        return stored.to_dtype(DType::F32);
    }
    let steps = find(tensors, &format!("{name}.step"))?.unsqueeze(1)?;
    stored.to_dtype(DType::F32)?.affine(1.0, -f64::from(ZERO))?.broadcast_mul(&steps)
}

/// Supplies a network's tensors from a model's stored ones.
pub fn stored_parameters<'a>(
    tensors: &'a Tensors,
    device: &'a Device,
) -> impl FnMut(&str, &[usize], Init) -> Result<Tensor> + 'a {
    move |name, shape, _| match restore(tensors, name)? {
        tensor if tensor.dims() == shape => tensor.to_device(device),
        _ => bail!("the tensor '{name}' does not have the shape that the manifest implies"),
    }
}

/// A matrix kept in its stored form, for a large table of which few rows are needed at a time.
#[derive(Clone)]
pub struct Table {
    bytes: Vec<u8>,
    steps: Vec<f32>,
    pub columns: usize,
}

impl Table {
    pub fn new(tensors: &Tensors, name: &str) -> Result<Self> {
        let stored = find(tensors, name)?;
        let steps = find(tensors, &format!("{name}.step"))?.to_vec1()?;
        let (rows, columns) = stored.dims2()?;
        if rows != steps.len() || columns == 0 {
            bail!("the tensor '{name}' does not fit its steps");
        }
        Ok(Self { bytes: stored.flatten_all()?.to_vec1()?, steps, columns })
    }

    pub fn of_rows(values: &[f32], columns: usize) -> Self {
        let mut table = Self { bytes: Vec::new(), steps: Vec::new(), columns };
        values.chunks_exact(columns).for_each(|row| table.push(row));
        table
    }

    pub fn push(&mut self, row: &[f32]) {
        let step = row.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs())) / 127.0;
        self.bytes.extend(row.iter().map(|value| (value / step + ZERO).round() as u8));
        self.steps.push(step);
    }

    pub fn store(self, name: &str, tensors: &mut Tensors) -> Result<()> {
        let rows = self.rows();
        tensors.insert(format!("{name}.step"), Tensor::from_vec(self.steps, rows, &Device::Cpu)?);
        tensors.insert(name.to_owned(), Tensor::from_vec(self.bytes, (rows, self.columns), &Device::Cpu)?);
        Ok(())
    }

    pub fn rows(&self) -> usize {
        self.steps.len()
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = f32> + '_ {
        self.bytes[row * self.columns..][..self.columns]
            .iter()
            .map(move |&byte| (f32::from(byte) - ZERO) * self.steps[row])
    }
}
