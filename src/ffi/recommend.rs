//! Asking for lists.

use libc::c_char;

use super::engine::{lmsrec_engine, with_engine};
use super::guard::{non_null, structs, text, texts};
use super::handles::lmsrec_error;
use super::lists::lmsrec_lists;
use super::requests::{ReadLearner, lmsrec_learner, lmsrec_request, with_request};
use crate::error::{Result, Status};
use crate::{Engine, Learners};

/// # Safety
/// The pointers are NULL or valid.
unsafe fn recommend(
    engine: &Engine,
    learners: Learners,
    request: *const lmsrec_request,
    lists: *mut *mut lmsrec_lists,
) -> Result<()> {
    let out = non_null(lists, "lists")?;
    // SAFETY: the caller's promise.
    unsafe {
        let made = with_request(request, |request| engine.recommend(learners, request))?;
        out.write(Box::into_raw(Box::new(made.into())));
    }
    Ok(())
}

/// Makes one learner's list from their records as they are now. It leaves out what they have taken,
/// done, withdrawn from or dismissed, and what is retired or closed. A learner with no history gets
/// a newcomer's list, and one who has opted out an empty one. Before there is a model, lists are made
/// from what there is, and their `basis` says so. `request` may be NULL.
///
/// The caller frees `*lists`, which holds one list, with `lmsrec_lists_free`.
///
/// Errors: INVALID_MODEL, NEWER_FORMAT, DEVICE; NO_MODEL for an engine without a home.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_recommend(
    engine: *const lmsrec_engine,
    learner: *const c_char,
    request: *const lmsrec_request,
    lists: *mut *mut lmsrec_lists,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe {
        with_engine(engine, error, |engine| {
            recommend(engine, Learners::Listed(&[text(learner, "learner")?]), request, lists)
        })
    }
}

/// Like `lmsrec_engine_recommend`, with a list for each of up to 10,000,000 learners, in order.
///
/// Errors: the same, and CANCELLED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_recommend_many(
    engine: *const lmsrec_engine,
    learners: *const *const c_char,
    learner_count: usize,
    request: *const lmsrec_request,
    lists: *mut *mut lmsrec_lists,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe {
        with_engine(engine, error, |engine| {
            let ids = texts(learners, learner_count, "learners")?;
            recommend(engine, Learners::Listed(&ids), request, lists)
        })
    }
}

/// Like `lmsrec_engine_recommend_many`, for learners who may be guests, or bring their own history,
/// group or filters. `learner_stride` is sizeof(lmsrec_learner).
///
/// Errors: the same, and INVALID_RECORD.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_recommend_each(
    engine: *const lmsrec_engine,
    learners: *const lmsrec_learner,
    learner_count: usize,
    learner_stride: usize,
    request: *const lmsrec_request,
    lists: *mut *mut lmsrec_lists,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe {
        with_engine(engine, error, |engine| {
            let all =
                structs(learners, learner_count, learner_stride, ["learners", "learner_stride"])?;
            let read = all
                .enumerate()
                .map(|(n, own)| own?.read().map_err(|e| e.at(format_args!("learner {n}"))));
            let read = read.collect::<Result<Vec<_>>>()?;
            let learners: Vec<_> = read.iter().map(ReadLearner::learner).collect();
            recommend(engine, Learners::Described(&learners), request, lists)
        })
    }
}

/// Like `lmsrec_engine_recommend_many`, for every learner in the cache, in the order of their ids.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_recommend_all(
    engine: *const lmsrec_engine,
    request: *const lmsrec_request,
    lists: *mut *mut lmsrec_lists,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe { with_engine(engine, error, |engine| recommend(engine, Learners::All, request, lists)) }
}
