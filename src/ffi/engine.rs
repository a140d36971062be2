//! Opening an engine, and its calls that take and return JSON.

use std::path::Path;
use std::sync::Arc;

use libc::{c_char, c_int, c_void};

use super::guard::{give_json, guard, non_null, options, text};
use super::handles::{free, lmsrec_error, lmsrec_text};
use crate::error::{Result, Status};
use crate::{Engine, Progress, ProgressCallback, Stage};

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
/// the call. It may call the library, but must not start an import, throw or longjmp.
pub type lmsrec_progress_callback =
    Option<unsafe extern "C" fn(progress: *const lmsrec_progress, user: *mut c_void) -> c_int>;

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

/// Opens a home folder, creating it and its cache if need be. `options_json` has:
///
/// - `home`: the folder, on a local disk. Required.
/// - `device`: "auto" (the default), "cpu" or "cuda". Auto takes the GPU, if there is one, for
///   training and for 256 or more lists at once.
/// - `threads`: the most CPU threads; by default, one for each core.
///
/// Any number of engines and processes on one machine may share a home. The caller frees `*engine`
/// with `lmsrec_engine_close`.
///
/// Errors: IO, CACHE, BUSY, NEWER_FORMAT; DEVICE for "cuda" in a build without it. A CUDA build
/// reports a missing GPU at the first call that computes.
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
/// this has begun. NULL is ignored.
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

/// Sets the progress callback of the imports, training runs and large batches of lists that start
/// from now on. NULL removes it. `user` is passed on, and must stay valid until those calls end.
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

/// Makes the engine's running imports, training runs and large batches of lists return CANCELLED
/// soon, having changed nothing. It does not wait, and later calls are not affected. It is not safe
/// in a signal handler.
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

/// Imports CSV files, all of them or none. Other writers can go on meanwhile; other imports wait.
/// `options_json` has:
///
/// - `paths`: files, and folders whose .csv files are read. Required.
/// - `kind`: "enrolments", "courses" and so on, where a header is ambiguous.
///
/// `*summary` has `files` (each with `path`, `kind`, `rows` and `ignored_columns`) and the counts of
/// `lmsrec_written`. The caller frees it with `lmsrec_text_free`, or passes NULL.
///
/// Errors: INVALID_RECORD, naming the file, line and column; CANCELLED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_import(
    engine: *const lmsrec_engine,
    options_json: *const c_char,
    summary: *mut *mut lmsrec_text,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe {
        with_engine(engine, error, |engine| {
            give_json(summary, &engine.import(&options(options_json)?)?)
        })
    }
}

/// Trains a model on the cache and makes it the active one. Until then the earlier one serves.
/// `options_json` may be NULL, or have:
///
/// - `task`: "course" (the default) or "concept".
/// - `model`: "auto" (the default), "hhaocr", "ttrkrec", "popular", "syllabus", "markov" or "ease".
/// - `seed`: a whole number, by default 0.
/// - `budget`: the seconds that the run should take at most.
/// - `settings`: an object; see docs/auto.md.
///
/// `*summary` has, among others, `version`, `path`, `device`, `serves` (for "auto", a baseline that
/// did better), `validation` (the scores on held-out items) and `notes`. The caller frees it with
/// `lmsrec_text_free`, or passes NULL.
///
/// Errors: NOT_ENOUGH_DATA, DEVICE, CANCELLED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_train(
    engine: *const lmsrec_engine,
    options_json: *const c_char,
    summary: *mut *mut lmsrec_text,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe {
        with_engine(engine, error, |engine| {
            give_json(summary, &engine.train(&options(options_json)?)?)
        })
    }
}

/// Trains models on the earlier part of the cache and scores them on the rest. The home does not
/// change. `options_json` may be NULL; docs/evaluation.md describes it and the JSON of `*report`,
/// which the caller frees with `lmsrec_text_free`.
///
/// Errors: NOT_ENOUGH_DATA, DEVICE, CANCELLED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_evaluate(
    engine: *const lmsrec_engine,
    options_json: *const c_char,
    report: *mut *mut lmsrec_text,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe {
        with_engine(engine, error, |engine| {
            give_json(
                non_null(report, "report")?.as_ptr(),
                &engine.evaluate(&options(options_json)?)?,
            )
        })
    }
}

/// Searches for better settings of "auto", and stores them for later training runs. `options_json`
/// may be NULL, or have `task`, `seed`, `trials` (by default 20) and `budget` (seconds).
///
/// `*summary` has the `settings` that were stored and every one of the `trials`. The caller frees it
/// with `lmsrec_text_free`, or passes NULL.
///
/// Errors: NOT_ENOUGH_DATA, DEVICE, CANCELLED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_tune(
    engine: *const lmsrec_engine,
    options_json: *const c_char,
    summary: *mut *mut lmsrec_text,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe {
        with_engine(engine, error, |engine| {
            give_json(summary, &engine.tune(&options(options_json)?)?)
        })
    }
}

/// Makes this engine serve the model file at `path`, from either build, for its task, until it
/// trains or loads another. The home does not change, and the file is not needed afterwards.
///
/// Errors: INVALID_MODEL, NEWER_FORMAT. The earlier model then keeps serving.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_load_model(
    engine: *const lmsrec_engine,
    path: *const c_char,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe {
        with_engine(engine, error, |engine| engine.load_model(Path::new(text(path, "path")?)))
    }
}

/// Describes the home as JSON: `home`, `device`, `threads`, `change` (the change counter), `counts`,
/// `cursors`, and `models` (the training summary of each active model).
///
/// The caller frees `*status` with `lmsrec_text_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_status(
    engine: *const lmsrec_engine,
    status: *mut *mut lmsrec_text,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe {
        with_engine(engine, error, |engine| {
            give_json(non_null(status, "status")?.as_ptr(), &engine.status()?)
        })
    }
}
