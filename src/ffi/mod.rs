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

use libc::c_char;

use self::guard::{give_json, guard, non_null};
use self::handles::{lmsrec_error, lmsrec_text};
use crate::error::Status;

/// Changes when a program built for an earlier library would break. It is in the SONAME.
pub const LMSREC_ABI_MAJOR: u32 = 0;
/// Rises when calls, fields or constants are added.
pub const LMSREC_ABI_MINOR: u32 = 1;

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
