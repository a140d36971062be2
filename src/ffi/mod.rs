//! The C interface. cbindgen turns these declarations and their comments into `include/lmsrec.h`,
//! whose opening comment (`preamble.h`) has the rules that every call follows.

// Names and comments here are C's.
#![expect(non_camel_case_types)]

mod engine;
mod guard;
mod handles;
mod jobs;
mod lists;
mod recommend;
mod records;
mod requests;
mod upkeep;

use libc::c_char;

use self::guard::{give_json, guard, non_null, options};
use self::handles::{lmsrec_error, lmsrec_text};
use crate::engine::{LMSREC_ABI_MAJOR, LMSREC_ABI_MINOR};
use crate::error::Status;

/// The loaded library's ABI version, as major * 65536 + minor. A program can use a library whose
/// major number equals its own `LMSREC_ABI_MAJOR` and whose minor number is at least its own.
#[unsafe(no_mangle)]
pub extern "C" fn lmsrec_abi_version() -> u32 {
    LMSREC_ABI_MAJOR << 16 | LMSREC_ABI_MINOR
}

/// The library's version, such as "0.1.0". The string is static.
#[unsafe(no_mangle)]
pub extern "C" fn lmsrec_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Describes this build as JSON: `version`, `cuda` (whether it has CUDA), `cpu` (the vector
/// instructions in use), `sqlite`, `cache_format` and `model_format`. It touches no GPU.
///
/// The caller frees `*info` with `lmsrec_text_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_build_info(
    info: *mut *mut lmsrec_text,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe { guard(error, || give_json(non_null(info, "info")?.as_ptr(), &crate::build_info())) }
}

/// Checks the build, the machine and, if `options_json` has a `home`, that folder. It needs no
/// engine, and creates no home. In a CUDA build it starts the GPU. `*checks` is an array, each with
/// `name`, `verdict` ("ok", "warning" or "problem"), `found` and `advice` (null if all is well).
///
/// The caller frees `*checks` with `lmsrec_text_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_doctor(
    options_json: *const c_char,
    checks: *mut *mut lmsrec_text,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe {
        guard(error, || {
            give_json(non_null(checks, "checks")?.as_ptr(), &crate::doctor(&options(options_json)?))
        })
    }
}

/// Replaces the limits that all engines of this process share, for work that starts from now on. A
/// key that `options_json` lacks has no limit.
///
/// - `threads`: all engines then share one pool of that many, whatever their own `threads`.
/// - `memory_mb`: the memory of all training runs together. A run waits for others to make room.
///   Alone, it learns from fewer learners if it must, or fails with OUT_OF_MEMORY. Runs always stay
///   within what the machine and the process's control group have free.
/// - `trainings`: the runs of training, evaluating or tuning at one time. Further ones wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_process_limit(
    options_json: *const c_char,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe { guard(error, || crate::set_limits(options(options_json)?)) }
}

/// Gives the GPU and its memory back to the system, until a call needs it again. Engines stay open.
/// It does nothing where no GPU has been used.
///
/// Errors: BUSY at once while a call is using it; DEVICE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_gpu_release(error: *mut *mut lmsrec_error) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe { guard(error, crate::release_gpu) }
}
