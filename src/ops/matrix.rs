//! The value that ops take and return.

use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex, OnceLock};

use candle_core::{
    CpuStorage, DType, Device, InplaceOp1, Layout, Result, Storage, StorageRef, Tensor, WithDType,
};

use super::autograd::Node;
use super::panels::{Panels, View};
use super::require;

/// A contiguous, row-major `f32` tensor of two dimensions, which remembers how it was computed
/// when it depends on a [leaf](Matrix::leaf). Clones share their data.
#[derive(Clone)]
pub struct Matrix {
    data: Tensor,
    pub(super) node: Option<Arc<Node>>,
    /// Of a [fixed](Matrix::fixed) one, once a product on the CPU has needed them.
    panels: Option<Arc<OnceLock<Arc<Panels>>>>,
}

impl Matrix {
    /// Wraps a tensor as a constant.
    pub fn new(data: Tensor) -> Result<Self> {
        require!(data.rank() == 2 && data.dtype() == DType::F32);
        require!(data.elem_count() <= i32::MAX as usize);
        Ok(Self { data: data.detach().contiguous()?, node: None, panels: None })
    }

    pub fn from_vec(values: Vec<f32>, columns: usize, device: &Device) -> Result<Self> {
        require!(columns > 0 && values.len().is_multiple_of(columns));
        let shape = (values.len() / columns, columns);
        Self::new(Tensor::from_vec(values, shape, device)?)
    }

    pub fn zeros(shape: (usize, usize), device: &Device) -> Result<Self> {
        Output::zeros(shape, device)?.finish()
    }

    pub fn tensor(&self) -> &Tensor {
        &self.data
    }

    pub fn device(&self) -> &Device {
        self.data.device()
    }

    pub fn rows(&self) -> usize {
        self.data.dims()[0]
    }

    pub fn columns(&self) -> usize {
        self.data.dims()[1]
    }

    pub fn shape(&self) -> (usize, usize) {
        (self.rows(), self.columns())
    }

    pub fn to_vec(&self) -> Result<Vec<f32>> {
        self.data.flatten_all()?.to_vec1()
    }

    /// The same data, through which no gradient flows.
    pub fn constant(&self) -> Self {
        Self { data: self.data.clone(), node: None, panels: None }
    }

    /// A constant whose values will not change, so that it is packed once for all its products.
    pub fn fixed(&self) -> Self {
        Self { panels: Some(Arc::default()), ..self.constant() }
    }

    /// It, or its transpose, as the right side of a product on the CPU.
    pub(super) fn panels(&self, transposed: bool) -> Result<Arc<Panels>> {
        let values = self.host()?;
        let pack = || Arc::new(Panels::new(View::new(&values, self.columns()).turned(transposed)));
        Ok(match &self.panels {
            Some(kept) if !transposed => kept.get_or_init(pack).clone(),
            _ => pack(),
        })
    }

    /// Some of the rows, as a constant that shares their data.
    pub fn slice(&self, rows: Range<usize>) -> Result<Self> {
        Self::new(self.data.narrow(0, rows.start, rows.len())?)
    }

    pub(super) fn is_cuda(&self) -> bool {
        self.device().is_cuda()
    }

    pub(super) fn len(&self) -> usize {
        self.data.elem_count()
    }

    pub(super) fn host(&self) -> Result<Host<'_, f32>> {
        Host::of(&self.data)
    }

    /// Changes the values on the CPU in place, for every clone.
    pub(super) fn modify(&self, change: impl FnOnce(&mut [f32])) -> Result<()> {
        self.data.inplace_op1(&Modify(Mutex::new(Some(change))))
    }
}

struct Modify<F>(Mutex<Option<F>>);

impl<F: FnOnce(&mut [f32])> InplaceOp1 for Modify<F> {
    fn name(&self) -> &'static str {
        "modify"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> Result<()> {
        let change = self.0.lock().ok().and_then(|mut change| change.take());
        let (CpuStorage::F32(values), Some(change)) = (storage, change) else {
            candle_core::bail!("modify: needs f32 values")
        };
        change(&mut values[span(layout)]);
        Ok(())
    }
}

fn span(layout: &Layout) -> Range<usize> {
    layout.start_offset()..layout.start_offset() + layout.shape().elem_count()
}

/// The elements of a contiguous CPU tensor, borrowed.
pub(super) struct Host<'a, T> {
    storage: StorageRef<'a>,
    span: Range<usize>,
    element: PhantomData<T>,
}

impl<'a, T: WithDType> Host<'a, T> {
    pub fn of(tensor: &'a Tensor) -> Result<Self> {
        require!(tensor.device().is_cpu() && tensor.dtype() == T::DTYPE && tensor.is_contiguous());
        let (storage, layout) = tensor.storage_and_layout();
        Ok(Self { storage, span: span(layout), element: PhantomData })
    }
}

impl<T: WithDType> Deref for Host<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        let Storage::Cpu(storage) = &*self.storage else { unreachable!("checked in Host::of") };
        &storage.as_slice().expect("checked in Host::of")[self.span.clone()]
    }
}

/// A matrix that a kernel is still writing.
pub(super) enum Output {
    Cpu { values: Vec<f32>, shape: (usize, usize) },
    Cuda(Tensor),
}

impl Output {
    /// For a kernel that writes every element. On the CPU they start as zeros.
    pub fn new(shape: (usize, usize), device: &Device) -> Result<Self> {
        if device.is_cuda() {
            return Ok(Self::Cuda(super::gpu::scratch(shape, DType::F32, device)?));
        }
        Ok(Self::Cpu { values: vec![0.0; shape.0 * shape.1], shape })
    }

    pub fn like(matrix: &Matrix) -> Result<Self> {
        Self::new(matrix.shape(), matrix.device())
    }

    pub fn zeros(shape: (usize, usize), device: &Device) -> Result<Self> {
        if device.is_cuda() {
            return Ok(Self::Cuda(Tensor::zeros(shape, DType::F32, device)?));
        }
        Self::new(shape, device)
    }

    pub fn shape(&self) -> (usize, usize) {
        match self {
            Self::Cpu { shape, .. } => *shape,
            Self::Cuda(tensor) => (tensor.dims()[0], tensor.dims()[1]),
        }
    }

    pub fn host(&mut self) -> &mut [f32] {
        match self {
            Self::Cpu { values, .. } => values,
            Self::Cuda(_) => unreachable!("a CPU kernel was given a CUDA output"),
        }
    }

    pub fn finish(self) -> Result<Matrix> {
        Matrix::new(match self {
            Self::Cpu { values, shape } => Tensor::from_vec(values, shape, &Device::Cpu)?,
            Self::Cuda(tensor) => tensor,
        })
    }
}
