//! The one CUDA device of the process, with the kernels that build.rs compiled.

use std::collections::HashMap;
use std::ffi::c_void;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use candle_core::cuda::cudarc::cublas::{result as cublas, sys as blas};
use candle_core::cuda::cudarc::driver::{
    CudaFunction, CudaModule, CudaStream, DevicePtr, LaunchConfig, PushKernelArg, result, sys,
};
use candle_core::cuda::cudarc::nvrtc::Ptx;
use candle_core::cuda::{CudaStorageSlice, WrapErr};
use candle_core::{DType, Device, Result, Storage, Tensor, bail};

use super::{Argument, Gemm, Grid};

const KERNELS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/kernels.fatbin"));
/// Freed memory that the allocator keeps. With the default of none, each wait for a result hands
/// all of it back to the driver and the next call maps it again.
const KEPT_BYTES: u64 = 1 << 30;

struct Gpu {
    device: Device,
    stream: Arc<CudaStream>,
    module: Arc<CudaModule>,
    functions: HashMap<&'static str, CudaFunction>,
    /// The references to `stream` while no tensor and no copy of `device` exists.
    idle: usize,
}

/// The process that started CUDA, which does not survive a fork.
static OWNER: OnceLock<u32> = OnceLock::new();

/// Held during each launch, which also keeps threads from using the cuBLAS handle at once.
static GPU: Mutex<Option<Gpu>> = Mutex::new(None);

fn with_gpu<T>(work: impl FnOnce(&mut Gpu) -> Result<T>) -> Result<T> {
    let mut gpu = GPU.lock().unwrap_or_else(PoisonError::into_inner);
    match &mut *gpu {
        Some(gpu) => work(gpu),
        None => work(gpu.insert(open()?)),
    }
}

fn open() -> Result<Gpu> {
    let device = Device::new_cuda_with_stream(0)?;
    let cuda = device.as_cuda_device()?;
    let stream = cuda.cuda_stream();
    let mut kept = KEPT_BYTES;
    // SAFETY: all work goes to this one stream, which orders it without events. The attribute
    // takes a u64.
    unsafe {
        cuda.disable_event_tracking();
        if let Ok(pool) = result::device::get_mem_pool(stream.context().cu_device()) {
            let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
            result::mem_pool::set_attribute(pool, threshold, (&raw mut kept).cast()).w()?;
        }
    }
    let module = stream.context().load_module(Ptx::from_binary(KERNELS.to_vec())).w()?;
    Ok(Gpu { idle: Arc::strong_count(&stream), device, stream, module, functions: HashMap::new() })
}

/// The first visible CUDA device, or why there is none.
pub fn device() -> std::result::Result<Device, String> {
    if *OWNER.get_or_init(std::process::id) != std::process::id() {
        return Err("this process was forked after CUDA had started in its parent".into());
    }
    with_gpu(|gpu| Ok(gpu.device.clone())).map_err(|error| error.to_string())
}

/// Hands the memory that is not in use back to the driver, and the whole device unless anything is
/// on it. Says whether it is free.
pub fn release() -> Result<bool> {
    let mut slot = GPU.lock().unwrap_or_else(PoisonError::into_inner);
    let Some(gpu) = slot.as_ref().filter(|_| OWNER.get() == Some(&std::process::id())) else {
        return Ok(true);
    };
    gpu.stream.synchronize().w()?;
    // SAFETY: the pool is this device's own.
    unsafe {
        if let Ok(pool) = result::device::get_mem_pool(gpu.stream.context().cu_device()) {
            result::mem_pool::trim_to(pool, 0).w()?;
        }
    }
    Ok(slot.take_if(|gpu| Arc::strong_count(&gpu.stream) <= gpu.idle).is_some())
}

pub(super) fn free_bytes() -> Result<usize> {
    with_gpu(|gpu| {
        gpu.stream.context().bind_to_thread().w()?;
        Ok(result::mem_get_info().w()?.0)
    })
}

fn word(argument: Argument, stream: &CudaStream) -> Result<u64> {
    let tensor = match argument {
        Argument::Bits(bits) => return Ok(bits.into()),
        Argument::Pointer(tensor) => tensor,
    };
    let (storage, layout) = tensor.storage_and_layout();
    let Storage::Cuda(storage) = &*storage else { bail!("a CUDA kernel was given a CPU tensor") };
    let base = match &storage.slice {
        CudaStorageSlice::F32(slice) => slice.device_ptr(stream).0,
        CudaStorageSlice::F16(slice) => slice.device_ptr(stream).0,
        CudaStorageSlice::U32(slice) => slice.device_ptr(stream).0,
        _ => bail!("no kernel takes {:?}", tensor.dtype()),
    };
    Ok(base + (layout.start_offset() * tensor.dtype().size_in_bytes()) as u64)
}

pub(in crate::ops) fn launch(name: &'static str, grid: Grid, arguments: &[Argument]) -> Result<()> {
    if grid.blocks == 0 {
        return Ok(());
    }
    with_gpu(|gpu| {
        if !gpu.functions.contains_key(name) {
            gpu.functions.insert(name, gpu.module.load_function(name).w()?);
        }
        let words = arguments.iter().map(|&argument| word(argument, &gpu.stream));
        let words = words.collect::<Result<Vec<u64>>>()?;
        let mut call = gpu.stream.launch_builder(&gpu.functions[name]);
        for word in &words {
            // The driver copies as many low bytes as the parameter has.
            call.arg(word);
        }
        let config = LaunchConfig {
            grid_dim: (grid.blocks as u32, 1, 1),
            block_dim: (grid.threads as u32, 1, 1),
            shared_mem_bytes: grid.shared_bytes as u32,
        };
        // SAFETY: each op passes its kernel's parameters in order and has checked their shapes,
        // and `Indices` are in range by construction.
        unsafe { call.launch(config) }.w()?;
        Ok(())
    })
}

pub(in crate::ops) fn gemm(product: &Gemm) -> Result<()> {
    struct Operand {
        address: *const c_void,
        operation: blas::cublasOperation_t,
        stride: i32,
        shape: (i32, i32),
    }
    let operand = |(tensor, transposed): (&Tensor, bool), stream: &CudaStream| -> Result<Operand> {
        let (rows, columns) = tensor.dims2().map(|(r, c)| (r as i32, c as i32))?;
        let (operation, shape) = if transposed {
            (blas::cublasOperation_t::CUBLAS_OP_T, (columns, rows))
        } else {
            (blas::cublasOperation_t::CUBLAS_OP_N, (rows, columns))
        };
        let address = word(tensor.into(), stream)? as *const c_void;
        Ok(Operand { address, operation, stride: columns, shape })
    };
    let element = match product.left.0.dtype() {
        DType::F16 => blas::cudaDataType::CUDA_R_16F,
        _ => blas::cudaDataType::CUDA_R_32F,
    };
    with_gpu(|gpu| {
        let (a, b) = (operand(product.left, &gpu.stream)?, operand(product.right, &gpu.stream)?);
        let result = word(product.result, &gpu.stream)? as *mut c_void;
        let (one, zero) = (1.0_f32, 0.0_f32);
        let handle = gpu.device.as_cuda_device()?.cublas_handle();
        gpu.stream.context().bind_to_thread().w()?;
        // SAFETY: the caller sized the result for these operands. cuBLAS is column-major, so it
        // is asked for the transpose, right' * left'.
        unsafe {
            cublas::gemm_ex(
                *handle.handle(),
                b.operation,
                a.operation,
                b.shape.1,
                a.shape.0,
                a.shape.1,
                (&raw const one).cast(),
                b.address,
                element,
                b.stride,
                a.address,
                element,
                a.stride,
                (&raw const zero).cast(),
                result,
                element,
                b.shape.1,
                blas::cublasComputeType_t::CUBLAS_COMPUTE_32F,
                blas::cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT,
            )
        }
        .w()
    })
}
