//! The one guard on every export: NULL, UTF-8, struct sizes and panics.

use std::ffi::{CStr, CString};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;
use std::sync::Once;

use bytemuck::Zeroable;
use libc::c_char;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::handles::{lmsrec_error, lmsrec_text};
use crate::error::{Result, Status};

/// The most elements of an array, and the largest struct that a caller may state.
const MAX_COUNT: usize = 10_000_000;
const MAX_STRUCT_BYTES: usize = 4096;

pub(super) fn invalid(message: String) -> crate::Error {
    Status::InvalidArgument.error(message)
}

/// Runs the body of an export, and turns its failure or panic into a status and an error object.
///
/// # Safety
/// `error` is NULL or can be written.
pub(super) unsafe fn guard(
    error: *mut *mut lmsrec_error,
    body: impl FnOnce() -> Result<()>,
) -> Status {
    // A panic's message goes into the error, and not to the host's standard error. The hook is that
    // of this library's own copy of the standard library.
    static SILENCE: Once = Once::new();
    if !cfg!(test) {
        SILENCE.call_once(|| std::panic::set_hook(Box::new(|_| {})));
    }
    let result = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(Status::Internal.error(format!("a fault in lmsrec: {text}")))
    });
    let Err(failure) = result else { return Status::Ok };
    if !error.is_null() {
        let object = lmsrec_error { status: failure.status, message: c_string(&failure.message) };
        // SAFETY: the caller's promise.
        unsafe { error.write(Box::into_raw(Box::new(object))) };
    }
    failure.status
}

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

pub(super) fn non_null<T>(pointer: *const T, name: &str) -> Result<NonNull<T>> {
    NonNull::new(pointer.cast_mut()).ok_or_else(|| invalid(format!("`{name}` is NULL")))
}

/// # Safety
/// `text` is NULL or a C string that outlives `'a`.
pub(super) unsafe fn optional_text<'a>(text: *const c_char, name: &str) -> Result<Option<&'a str>> {
    // SAFETY: the caller's promise.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str());
    text.transpose().map_err(|_| invalid(format!("`{name}` is not UTF-8")))
}

/// # Safety
/// As for [`optional_text`].
pub(super) unsafe fn text<'a>(text: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the caller's promise.
    unsafe { optional_text(non_null(text, name)?.as_ptr(), name) }.map(Option::unwrap_or_default)
}

/// # Safety
/// `first` is NULL or points to `count` pointers, each as [`optional_text`] asks.
pub(super) unsafe fn texts<'a>(
    first: *const *const c_char,
    count: usize,
    name: &str,
) -> Result<Vec<&'a str>> {
    check_array(first, count, name)?;
    let element = |i| {
        // SAFETY: the caller's promise.
        unsafe { text(first.add(i).read(), name) }.map_err(|e| e.at(format_args!("element {i}")))
    };
    (0..count).map(element).collect()
}

/// Reads options from JSON. NULL stands for `{}`.
///
/// # Safety
/// As for [`optional_text`].
pub(super) unsafe fn options<T: DeserializeOwned>(json: *const c_char) -> Result<T> {
    // SAFETY: the caller's promise.
    let json = unsafe { optional_text(json, "options") }?.unwrap_or("{}");
    serde_json::from_str(json).map_err(|error| invalid(format!("`options`: {error}")))
}

/// Gives the caller a result as JSON, unless `out` is NULL.
///
/// # Safety
/// `out` is NULL or can be written.
pub(super) unsafe fn give_json(out: *mut *mut lmsrec_text, value: &impl Serialize) -> Result<()> {
    if !out.is_null() {
        let json = serde_json::to_string(value).map_err(crate::Error::internal)?;
        // SAFETY: the caller's promise.
        unsafe { out.write(Box::into_raw(Box::new(lmsrec_text(c_string(&json))))) };
    }
    Ok(())
}

/// Fails unless a C array of `count` elements can start at `first`.
fn check_array<T>(first: *const T, count: usize, name: &str) -> Result<()> {
    if count > MAX_COUNT {
        return Err(invalid(format!("`{name}` has {count} elements; the limit is {MAX_COUNT}")));
    }
    if count > 0 {
        non_null(first, name)?;
    }
    Ok(())
}

/// Fails unless `size` can be that of some version of a struct. All are multiples of a pointer's
/// size, so a size never cuts a field in two.
fn check_size(size: usize, name: &str) -> Result<()> {
    if (1..=MAX_STRUCT_BYTES).contains(&size) && size.is_multiple_of(size_of::<usize>()) {
        return Ok(());
    }
    Err(invalid(format!("the size of `{name}` is given as {size}; set it with sizeof")))
}

/// Reads a struct of the caller's version. Fields that it lacks are zero; fields that this version
/// lacks must be zero, since they would otherwise be ignored.
///
/// # Safety
/// `size` has passed [`check_size`], and `from` points to that many bytes.
pub(super) unsafe fn read_struct<T: Zeroable>(
    from: *const T,
    size: usize,
    name: &str,
) -> Result<T> {
    let (mut value, shared) = (T::zeroed(), size.min(size_of::<T>()));
    // SAFETY: the caller's promise. Every field of the C structs takes any bits.
    let newer = unsafe {
        from.cast::<u8>().copy_to_nonoverlapping((&raw mut value).cast(), shared);
        std::slice::from_raw_parts(from.cast::<u8>().add(shared), size - shared)
    };
    if newer.iter().any(|&byte| byte != 0) {
        return Err(invalid(format!(
            "`{name}` sets a field that this version of lmsrec does not have"
        )));
    }
    Ok(value)
}

/// The elements of an array of structs of the caller's version. `names` are the array's and its stride's.
///
/// # Safety
/// `first` is NULL or points to `count` structs that are `stride` apart, for as long as they are read.
pub(super) unsafe fn structs<T: Zeroable>(
    first: *const T,
    count: usize,
    stride: usize,
    [name, stride_name]: [&str; 2],
) -> Result<impl Iterator<Item = Result<T>>> {
    check_array(first, count, name)?;
    if count > 0 {
        check_size(stride, stride_name)?;
    }
    // SAFETY: the caller's promise.
    Ok((0..count)
        .map(move |index| unsafe { read_struct(first.byte_add(index * stride), stride, name) }))
}

/// The `size` that a struct states in its first field.
///
/// # Safety
/// `pointer` is NULL or points to such a struct.
pub(super) unsafe fn stated_size<T>(pointer: *const T, name: &str) -> Result<usize> {
    // SAFETY: the caller's promise.
    let size = unsafe { non_null(pointer, name)?.cast::<usize>().read_unaligned() };
    check_size(size, name).map(|()| size)
}

/// Fills as much of a struct as both versions have, but for its `size`.
///
/// # Safety
/// `size` is the [`stated_size`] of `to`, which can be written.
pub(super) unsafe fn write_struct<T>(to: *mut T, size: usize, value: &T) {
    let (first, end) = (size_of::<usize>(), size.min(size_of::<T>()));
    let from = std::ptr::from_ref(value).cast::<u8>();
    // SAFETY: the caller's promise.
    unsafe { from.add(first).copy_to_nonoverlapping(to.cast::<u8>().add(first), end - first) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let mut error = std::ptr::null_mut();
        // SAFETY: `error` can be written, and is then a box.
        let (status, error) =
            unsafe { (guard(&raw mut error, || panic!("item {}", 7)), Box::from_raw(error)) };
        assert_eq!(status, Status::Internal);
        assert_eq!(error.message.to_str(), Ok("a fault in lmsrec: item 7"));
    }
}
