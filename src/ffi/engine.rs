//! Opening an engine, watching its calls, and closing it.

use std::sync::Arc;

use libc::{c_char, c_int, c_void};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::guard::{c_string, give_json, guard, non_null, options};
use super::handles::{free, lmsrec_error, lmsrec_text};
use crate::error::{Result, Status};
use crate::{Engine, LogCallback, LogLevel, Progress, ProgressCallback, Stage};

/// One home folder, open. Free it with `lmsrec_engine_close`.
pub struct lmsrec_engine(Arc<Engine>);

/// Where a long call is.
#[repr(C)]
pub struct lmsrec_progress {
    /// The size of this struct in the library.
    pub size: usize,
    pub stage: Stage,
    /// While training, the pass over the data, from 1. Otherwise 0.
    pub epoch: u32,
    pub done: u64,
    pub total: u64,
}

/// Takes a report that lives until it returns, and returns 0 to go on or anything else to cancel
/// the call. It may call the library, but must not throw or longjmp.
pub type lmsrec_progress_callback =
    Option<unsafe extern "C" fn(progress: *const lmsrec_progress, user: *mut c_void) -> c_int>;

/// Takes one line of English, which lives until it returns and holds no learner's id. It may call
/// the library, but must not throw or longjmp.
pub type lmsrec_log_callback =
    Option<unsafe extern "C" fn(level: LogLevel, message: *const c_char, user: *mut c_void)>;

/// Guards a call on an engine, which it keeps alive even if a callback closes it.
///
/// # Safety
/// `engine` is NULL or a live handle, and `error` is as [`guard`] asks.
pub(super) unsafe fn with_engine(
    engine: *const lmsrec_engine,
    error: *mut *mut lmsrec_error,
    body: impl FnOnce(&Engine) -> Result<()>,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe { guard(error, || body(&non_null(engine, "engine")?.as_ref().0.clone())) }
}

/// Guards a call that takes JSON and changes something, so that its `result` may be NULL.
///
/// # Safety
/// As for [`with_engine`], [`options`] and [`give_json`].
pub(super) unsafe fn job<O: DeserializeOwned, R: Serialize>(
    engine: *const lmsrec_engine,
    json: *const c_char,
    result: *mut *mut lmsrec_text,
    error: *mut *mut lmsrec_error,
    call: impl FnOnce(&Engine, &O) -> Result<R>,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        with_engine(engine, error, |engine| give_json(result, &call(engine, &options(json)?)?))
    }
}

/// Guards a call that takes JSON and only answers, into the output of this name.
///
/// # Safety
/// As for [`job`].
pub(super) unsafe fn question<O: DeserializeOwned, R: Serialize>(
    engine: *const lmsrec_engine,
    json: *const c_char,
    (answer, name): (*mut *mut lmsrec_text, &str),
    error: *mut *mut lmsrec_error,
    call: impl FnOnce(&Engine, &O) -> Result<R>,
) -> Status {
    let checked =
        |engine: &Engine, options: &O| non_null(answer, name).and_then(|_| call(engine, options));
    // SAFETY: the caller's promise.
    unsafe { job(engine, json, answer, error, checked) }
}

/// Opens a home folder, creating it and its cache if need be. `options_json` has:
///
/// - `home`: the folder, on a local disk. A network file system is refused.
/// - `model_files`: paths for `lmsrec_engine_load_model`. With exported models and no `home`, the
///   engine has no cache and writes nothing, and serves only `lmsrec_engine_recommend_each`.
/// - `device`: "auto" (the default), "cpu" or "cuda". Auto takes the GPU, if there is one, for
///   training and for 256 or more lists at once.
/// - `threads`: the most CPU threads; by default, one for each core.
///
/// Any number of engines and processes on one machine may share a home. The caller frees `*engine`
/// with `lmsrec_engine_close`.
///
/// Errors: IO, CACHE, BUSY, INVALID_MODEL, NEWER_FORMAT; DEVICE for "cuda" in a build without it. A
/// CUDA build reports a missing GPU at the first call that computes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_open(
    options_json: *const c_char,
    engine: *mut *mut lmsrec_engine,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe {
        guard(error, || {
            let out = non_null(engine, "engine")?;
            let opened = Arc::new(Engine::open(&options(options_json)?)?);
            out.write(Box::into_raw(Box::new(lmsrec_engine(opened))));
            Ok(())
        })
    }
}

/// Cancels the engine's running calls, waits for them, and frees it. No call on it may start once
/// this has begun. NULL is ignored. Threads that no other engine shares end a moment later.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_close(engine: *mut lmsrec_engine) {
    // SAFETY: the header asks for NULL or a live handle, on which no call starts later.
    unsafe {
        guard(std::ptr::null_mut(), || {
            non_null(engine, "engine")?.as_ref().0.close();
            free(engine);
            Ok(())
        });
    }
}

/// Sets the progress callback of the long calls that start from now on: those that can be
/// CANCELLED. NULL removes it. `user` is passed on, and must stay valid until those calls end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_set_progress(
    engine: *const lmsrec_engine,
    callback: lmsrec_progress_callback,
    user: *mut c_void,
    error: *mut *mut lmsrec_error,
) -> Status {
    let user = user.expose_provenance();
    let callback = callback.map(|callback| -> ProgressCallback {
        Arc::new(move |&Progress { stage, epoch, done, total }| {
            let progress =
                lmsrec_progress { size: size_of::<lmsrec_progress>(), stage, epoch, done, total };
            // SAFETY: the host's own function, with its own pointer.
            unsafe {
                callback(&raw const progress, std::ptr::with_exposed_provenance_mut(user)) == 0
            }
        })
    });
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe {
        with_engine(engine, error, |engine| {
            engine.set_progress(callback);
            Ok(())
        })
    }
}

/// Sets the log callback of the calls that start from now on. NULL removes it. `user` is passed on,
/// and must stay valid until those calls end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_set_log(
    engine: *const lmsrec_engine,
    callback: lmsrec_log_callback,
    user: *mut c_void,
    error: *mut *mut lmsrec_error,
) -> Status {
    let user = user.expose_provenance();
    let callback = callback.map(|callback| -> LogCallback {
        Arc::new(move |level, message| {
            let user = std::ptr::with_exposed_provenance_mut(user);
            // SAFETY: the host's own function, with its own pointer.
            unsafe { callback(level, c_string(message).as_ptr(), user) }
        })
    });
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe {
        with_engine(engine, error, |engine| {
            engine.set_log(callback);
            Ok(())
        })
    }
}

/// Makes the engine's running long calls return CANCELLED soon, having changed nothing. It does not
/// wait, and later calls are not affected. It is not safe in a signal handler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_cancel(
    engine: *const lmsrec_engine,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe {
        with_engine(engine, error, |engine| {
            engine.cancel();
            Ok(())
        })
    }
}
