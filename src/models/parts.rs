//! The named arrays of a model, which may lie in memory or in a mapped file.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::Arc;

use bytemuck::Pod;
use candle_core::{Device, Error, Result};
use safetensors::Dtype;

use super::Named;
use crate::ops::Matrix;

/// Starts the names of the matrices that only training needs.
pub const RESUME: &str = "resume.";

pub(super) type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// A slice that keeps its bytes alive. Clones share them.
#[derive(Clone)]
pub struct Array<T> {
    bytes: Bytes,
    span: Range<usize>,
    element: PhantomData<T>,
}

impl Array<u8> {
    pub(super) fn within(bytes: Bytes, span: Range<usize>) -> Self {
        Self { bytes, span, element: PhantomData }
    }
}

impl<T: Pod> Array<T> {
    /// `None` unless the bytes suit `U` in number and alignment.
    fn cast<U: Pod>(&self) -> Option<Array<U>> {
        bytemuck::try_cast_slice::<T, U>(self).ok()?;
        Some(Array { bytes: self.bytes.clone(), span: self.span.clone(), element: PhantomData })
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&(*self.bytes).as_ref()[self.span.clone()])
    }
}

impl<T: Pod + Send + Sync> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        struct Owned<T>(Vec<T>);
        impl<T: Pod> AsRef<[u8]> for Owned<T> {
            fn as_ref(&self) -> &[u8] {
                bytemuck::cast_slice(&self.0)
            }
        }
        let values = Vec::from_iter(values);
        let span = 0..size_of_val(&values[..]);
        Self { bytes: Arc::new(Owned(values)), span, element: PhantomData }
    }
}

#[derive(Clone)]
pub(super) struct Part {
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    pub bytes: Array<u8>,
}

/// A network's matrices have two dimensions, and everything else has one.
#[derive(Clone, Default)]
pub struct Parts(pub(super) BTreeMap<String, Part>);

impl Parts {
    /// The elements of `array` are made of numbers of `dtype`.
    pub fn insert<T: Pod>(&mut self, name: &str, dtype: Dtype, array: &Array<T>) {
        let bytes = Array::within(array.bytes.clone(), array.span.clone());
        let shape = vec![bytes.len() * 8 / dtype.bitsize()];
        self.0.insert(name.into(), Part { dtype, shape, bytes });
    }

    pub fn insert_bytes(&mut self, name: &str, bytes: Vec<u8>) {
        self.insert(name, Dtype::U8, &Array::from_iter(bytes));
    }

    pub fn insert_matrices(&mut self, matrices: &Named) -> Result<()> {
        for (name, matrix) in matrices {
            self.insert(name, Dtype::F32, &Array::from_iter(matrix.to_vec()?));
            self.0
                .entry(name.clone())
                .and_modify(|part| part.shape = <[_; 2]>::from(matrix.shape()).into());
        }
        Ok(())
    }

    pub fn remove(&mut self, name: &str) -> Option<Array<u8>> {
        self.0.remove(name).map(|part| part.bytes)
    }

    pub fn array<T: Pod>(&self, name: &str) -> Result<Array<T>> {
        let array = self.0.get(name).and_then(|part| part.bytes.cast());
        array.ok_or_else(|| Error::Msg(format!("`{name}` is missing or misshapen")))
    }

    /// Copies of the networks' matrices, on the CPU.
    pub fn matrices(&self) -> Result<Named> {
        self.copies(|name| !name.starts_with(RESUME))
    }

    /// Copies of those that a later training run can go on from, without their prefix.
    pub fn to_resume(&self) -> Result<Named> {
        let all = self.copies(|name| name.starts_with(RESUME))?.into_iter();
        Ok(all.map(|(name, matrix)| (name[RESUME.len()..].into(), matrix)).collect())
    }

    pub fn remove_resumable(&mut self) {
        self.0.retain(|name, _| !name.starts_with(RESUME));
    }

    fn copies(&self, wanted: impl Fn(&str) -> bool) -> Result<Named> {
        let matrices = self.0.iter().filter_map(|(name, part)| match part.shape[..] {
            [_, columns] if wanted(name) => Some((name, columns)),
            _ => None,
        });
        let copy = |(name, columns): (&String, usize)| {
            Ok((name.clone(), Matrix::from_vec(self.array(name)?.to_vec(), columns, &Device::Cpu)?))
        };
        matrices.map(copy).collect()
    }
}
