//! Errors and text that the caller owns.

use std::ffi::CString;

use libc::c_char;

use crate::error::Status;

/// Why a call failed. Free it with `lmsrec_error_free`.
pub struct lmsrec_error {
    pub(super) status: Status,
    pub(super) message: CString,
}

/// A JSON document. Free it with `lmsrec_text_free`.
pub struct lmsrec_text(pub(super) CString);

/// # Safety
/// `handle` is NULL, or a box that nothing else uses.
pub(super) unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: the caller's promise.
        drop(unsafe { Box::from_raw(handle) });
    }
}

/// The status that the failed call returned. NULL gives `LMSREC_STATUS_OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_error_status(error: *const lmsrec_error) -> Status {
    // SAFETY: the header asks for NULL or a live handle.
    unsafe { error.as_ref() }.map_or(Status::Ok, |error| error.status)
}

/// One line of English that names the cause. It lives until the error is freed. NULL gives "".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_error_message(error: *const lmsrec_error) -> *const c_char {
    // SAFETY: the header asks for NULL or a live handle.
    unsafe { error.as_ref() }.map_or(c"", |error| &error.message).as_ptr()
}

/// Frees an error. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_error_free(error: *mut lmsrec_error) {
    // SAFETY: the header asks for NULL or a live handle.
    unsafe { free(error) }
}

/// The text itself. It lives until it is freed. NULL gives "".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_text_get(text: *const lmsrec_text) -> *const c_char {
    // SAFETY: the header asks for NULL or a live handle.
    unsafe { text.as_ref() }.map_or(c"", |text| &text.0).as_ptr()
}

/// Frees a text. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_text_free(text: *mut lmsrec_text) {
    // SAFETY: the header asks for NULL or a live handle.
    unsafe { free(text) }
}
