//! An engine's rare calls, which take and return JSON.

use std::path::Path;

use libc::c_char;

use super::engine::{job, lmsrec_engine, question, with_engine};
use super::guard::{give_json, non_null, text};
use super::handles::{lmsrec_error, lmsrec_text};
use crate::{Engine, Status};

/// Imports files, all of them or none: CSV, xlsx, Moodle logs, xAPI and Caliper, plain or gzipped.
/// Other writers can go on meanwhile; other imports wait. `options_json` has:
///
/// - `paths`: files and folders; "-" is standard input. Required.
/// - `kind`: "enrolments", "courses" and so on, where a header is ambiguous.
/// - `map`: an object of columns with their headers, such as {"learner": "Matrikel"}.
/// - `encoding`: that of files without a byte order mark, such as "windows-1252"; by default UTF-8.
/// - `date_order` ("dmy", "mdy" or "ymd") and `decimal` ("point" or "comma"), where a file does not
///   settle them.
/// - `time_zone`: that of times that name none, such as "Europe/Berlin"; by default UTC.
/// - `dry_run`: true to store nothing. `skip_bad_rows`: true to count bad rows and go on.
///
/// `*summary` has the counts of `lmsrec_written`, `dry_run`, and `files`. Each file has `path`,
/// `format` ("csv", "xlsx", "moodle-log", "xapi", "caliper" or "json"), `kind` (or null), the counts
/// `rows`, `stored` and `duplicates`, `skipped` (counts by reason), `bad_rows` (the first few
/// messages), `renamed_columns` (headers by column) and `ignored_columns`. The caller frees it with
/// `lmsrec_text_free`, or passes NULL.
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
    unsafe { job(engine, options_json, summary, error, Engine::import) }
}

/// Trains a model on the cache and makes it the active one. Until then the earlier one serves.
/// `options_json` may be NULL, or have:
///
/// - `task`: "course" (the default) or "concept".
/// - `model`: "auto" (the default), "hhaocr", "ttrkrec", "popular", "syllabus", "markov" or "ease".
/// - `seed`: a whole number, by default 0.
/// - `budget`: the seconds that the run should take at most.
/// - `fresh`: true to start from scratch. Otherwise the active model is only brought up to date if
///   the site is large, few events are new to it, and nothing has been erased since.
/// - `settings`: an object; see docs/auto.md.
///
/// `*summary` has, among others, `version`, `path`, `device`, `serves` (for "auto", a baseline that
/// did better), `validation` (the scores on held-out items) and `notes`. The caller frees it with
/// `lmsrec_text_free`, or passes NULL.
///
/// Errors: NOT_ENOUGH_DATA, OUT_OF_MEMORY, DEVICE, CANCELLED; BUSY at once if the task is being
/// trained already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_train(
    engine: *const lmsrec_engine,
    options_json: *const c_char,
    summary: *mut *mut lmsrec_text,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe { job(engine, options_json, summary, error, Engine::train) }
}

/// Trains models on the earlier part of the cache and scores them on the rest. The home does not
/// change. `options_json` may be NULL; docs/evaluation.md describes it and the JSON of `*report`,
/// which the caller frees with `lmsrec_text_free`.
///
/// Errors: NOT_ENOUGH_DATA, OUT_OF_MEMORY, DEVICE, CANCELLED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_evaluate(
    engine: *const lmsrec_engine,
    options_json: *const c_char,
    report: *mut *mut lmsrec_text,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe { question(engine, options_json, (report, "report"), error, Engine::evaluate) }
}

/// Searches for better settings of "auto", and stores them for later training runs. `options_json`
/// may be NULL, or have `task`, `seed`, `trials` (by default 20) and `budget` (seconds).
///
/// `*summary` has the `settings` that were stored and every one of the `trials`. The caller frees it
/// with `lmsrec_text_free`, or passes NULL.
///
/// Errors: NOT_ENOUGH_DATA, OUT_OF_MEMORY, DEVICE, CANCELLED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_tune(
    engine: *const lmsrec_engine,
    options_json: *const c_char,
    summary: *mut *mut lmsrec_text,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe { job(engine, options_json, summary, error, Engine::tune) }
}

/// Makes this engine serve the model file at `path`, from either build, for its task, until it
/// activates or loads another. The home does not change, and the file is not needed afterwards.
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

/// Describes the home as JSON: `home`, `device`, `threads`, `change` (the change counter), `counts`
/// (`learners`, `courses`, `enrolments` and so on), `cursors`, `retention_days` (null for no limit),
/// `models` (the training summary of each active model), `training_due` (the tasks that should be
/// trained, each with why) and `feedback` (for each `task` and model `version`: `shown`, `learners`,
/// `open_rate`, `dismiss_rate` and `enrol_rate`).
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

/// Manages the home's models. `options_json` has an `action`, with its own keys:
///
/// - "list".
/// - "activate", `version`: checks the model's file, and makes it the active one for its task.
/// - "rollback", `task`: activates the newest model that is older than the active one.
/// - "export", `task`, `path`: writes the active model and the current catalogue to one file.
/// - "import", `path`: checks an exported model, stores it and activates it.
/// - "prune", `keep` (by default 2): keeps each task's active model and that many others.
///
/// `*models` is an array of all models afterwards, each a training summary with `active`. The caller
/// frees it with `lmsrec_text_free`, or passes NULL. Other engines switch on their next call.
///
/// Errors: NO_MODEL, INVALID_MODEL, NEWER_FORMAT. The earlier model then keeps serving.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_models(
    engine: *const lmsrec_engine,
    options_json: *const c_char,
    models: *mut *mut lmsrec_text,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe { job(engine, options_json, models, error, Engine::models) }
}

/// Says whose lists may have changed. `options_json` has `task`, and the `change` and `time` of the
/// last answer; without those, all have. `*stale` has `change`, `time`, `all`, and `learners` (empty
/// if `all` is true). Ask first, and then make the lists. The caller frees `*stale` with
/// `lmsrec_text_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_stale(
    engine: *const lmsrec_engine,
    options_json: *const c_char,
    stale: *mut *mut lmsrec_text,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe { question(engine, options_json, (stale, "stale"), error, Engine::stale) }
}
