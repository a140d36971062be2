//! What an administrator needs: privacy, backups and the report.

use libc::c_char;

use super::engine::{job, lmsrec_engine, question};
use super::handles::{lmsrec_error, lmsrec_text};
use crate::{Engine, Status};

/// Erases events, learners or teachers. When it returns, no file of the home holds a trace of them,
/// and no later import, batch or restore brings them back. It takes about as long as copying the
/// cache, for one learner or for many, and other writers wait meanwhile. `options_json` has:
///
/// - `learners`, `teachers`: arrays of ids.
/// - `course`: only the learners' events in this course and its concepts.
/// - `before`: only their events that are dated before this time.
/// - `everyone`: true for the events of all learners, within `course` or `before`. An empty
///   `learners` never means that.
/// - `retention_days`: from now on, events are kept for this long; 0 keeps them for good.
///
/// `*erased` has the counts `learners` (of whom nothing is left), `teachers`, `events` and
/// `untimed_kept`. The caller frees it with `lmsrec_text_free`, or passes NULL. Models keep the
/// influence of those events until they are next trained, which `lmsrec_engine_status` then
/// reports as due.
///
/// Errors: BUSY in a callback; CANCELLED while it waits for an import. After any other failure,
/// repeat the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_erase(
    engine: *const lmsrec_engine,
    options_json: *const c_char,
    erased: *mut *mut lmsrec_text,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe { job(engine, options_json, erased, error, Engine::erase) }
}

/// Gives everything that the cache holds on the `learner` of `options_json`: `learner`, `known`,
/// their `group` and `use` if any were recorded, and the arrays `enrolments`, `activity`,
/// `assessments` and `feedback`, oldest first, with the columns of the record format.
///
/// The caller frees `*records` with `lmsrec_text_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_export_learner(
    engine: *const lmsrec_engine,
    options_json: *const c_char,
    records: *mut *mut lmsrec_text,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe { question(engine, options_json, (records, "records"), error, Engine::export_learner) }
}

/// Writes the cache as it is at one moment, with the active models, to the `path` of `options_json`.
/// Other calls go on meanwhile. The file appears whole, or not at all.
///
/// `*summary` has `counts` and the number of `models`. The caller frees it with `lmsrec_text_free`,
/// or passes NULL.
///
/// Errors: CANCELLED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_backup(
    engine: *const lmsrec_engine,
    options_json: *const c_char,
    summary: *mut *mut lmsrec_text,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe { job(engine, options_json, summary, error, Engine::backup) }
}

/// Replaces the home's records, cursors and models with those of the backup at the `path` of
/// `options_json`, at one moment or not at all. Engines that have the home open go on from there.
/// What has been erased from this home stays erased.
///
/// `*summary` is as for `lmsrec_engine_backup`, with `erased`: what was left out for that reason.
/// The caller frees it with `lmsrec_text_free`, or passes NULL.
///
/// Errors: INVALID_MODEL, NEWER_FORMAT, CANCELLED; BUSY at once in a callback or during training.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_restore(
    engine: *const lmsrec_engine,
    options_json: *const c_char,
    summary: *mut *mut lmsrec_text,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe { job(engine, options_json, summary, error, Engine::restore) }
}

/// Writes one HTML page, which needs no network and no script: how good the models are, how healthy
/// the data is, and what is happening in one course. It names no learner. `options_json` has:
///
/// - `output`: the file. Required.
/// - `course`: its id; by default, the course in which the most learners study.
///
/// `*summary` has that `course`, or null. The caller frees it with `lmsrec_text_free`, or passes NULL.
///
/// Errors: CANCELLED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_report(
    engine: *const lmsrec_engine,
    options_json: *const c_char,
    summary: *mut *mut lmsrec_text,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe { job(engine, options_json, summary, error, Engine::report) }
}
