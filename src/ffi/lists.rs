//! Asking for lists, and reading them.

use std::ffi::CString;
use std::sync::Arc;

use bytemuck::Zeroable;
use foldhash::HashMap;
use libc::c_char;

use super::engine::{lmsrec_engine, with_engine};
use super::guard::{
    c_string, guard, invalid, non_null, read_struct, stated_size, text, texts, write_struct,
};
use super::handles::{free, lmsrec_error};
use super::records::{Known, choice};
use crate::error::{Result, Status};
use crate::{DeviceKind, Engine, Item, Learners, Lists, Request, Task};

/// What kind of list is wanted. All zeros but for `size` asks for 10 courses that are open now.
#[repr(C)]
#[derive(Zeroable)]
pub struct lmsrec_request {
    /// sizeof(lmsrec_request)
    pub size: usize,
    /// An `lmsrec_task`; 0 for courses.
    pub task: u32,
    /// `LMSREC_KNOWN_AS_OF`, or 0.
    pub known: u32,
    /// The length of each list, up to 1000; 0 for 10. A list is shorter only if fewer items qualify.
    pub top: usize,
    /// The time at which courses must be open; by default, now.
    pub as_of: i64,
    /// If `course_count` is not 0, a list of concepts is limited to these courses. Each must be in
    /// the cache.
    pub courses: *const *const c_char,
    pub course_count: usize,
}

/// One place in a list.
#[repr(C)]
pub struct lmsrec_item {
    pub id: *const c_char,
    /// "" if the catalogue has none.
    pub title: *const c_char,
    /// Higher is better. Scores compare within one list only.
    pub score: f64,
    /// A concept's course: one that was asked for, and if possible one of the learner's own. "" if
    /// it has none, and for a course.
    pub course: *const c_char,
    /// The ids of the resources that teach a concept.
    pub resources: *const *const c_char,
    pub resource_count: usize,
}

/// One learner's list. Its pointers live until the `lmsrec_lists` is freed.
#[repr(C)]
pub struct lmsrec_list {
    /// sizeof(lmsrec_list), set by the caller.
    pub size: usize,
    pub learner: *const c_char,
    /// Best first. Item i is at `(const char *) items + i * item_stride`, since items may grow.
    pub items: *const lmsrec_item,
    pub item_count: usize,
    pub item_stride: usize,
    /// The version of the model, or 0 for one that was loaded by path.
    pub model_version: i64,
    /// The `lmsrec_device` that computed it.
    pub device: u64,
}

/// The lists of one call. Free them with `lmsrec_lists_free`.
pub struct lmsrec_lists {
    lists: Vec<(CString, Vec<lmsrec_item>)>,
    /// What the items point to.
    _texts: HashMap<usize, Texts>,
    model_version: i64,
    device: DeviceKind,
}

/// The id, title and course of an item, then its resources, and a pointer to each.
struct Texts {
    _strings: Vec<CString>,
    pointers: Vec<*const c_char>,
}

impl Texts {
    fn of(Item { id, title, course, resources }: &Item) -> Self {
        let fixed =
            [id, title.as_deref().unwrap_or_default(), course.as_deref().unwrap_or_default()];
        let strings: Vec<CString> =
            fixed.into_iter().chain(resources.iter().map(String::as_str)).map(c_string).collect();
        Self { pointers: strings.iter().map(|string| string.as_ptr()).collect(), _strings: strings }
    }
}

impl From<Lists> for lmsrec_lists {
    fn from(Lists { device, model_version, lists }: Lists) -> Self {
        let mut texts = HashMap::default();
        let mut item = |entry: &crate::Entry| {
            let Texts { pointers, .. } = texts
                .entry(Arc::as_ptr(&entry.item).addr())
                .or_insert_with(|| Texts::of(&entry.item));
            lmsrec_item {
                id: pointers[0],
                title: pointers[1],
                score: entry.score.into(),
                course: pointers[2],
                resources: pointers[3..].as_ptr(),
                resource_count: pointers.len() - 3,
            }
        };
        let lists = lists
            .iter()
            .map(|list| (c_string(&list.learner), list.entries.iter().map(&mut item).collect()));
        Self {
            lists: lists.collect(),
            _texts: texts,
            model_version: model_version.unwrap_or(0),
            device,
        }
    }
}

/// # Safety
/// The pointers are NULL or valid.
unsafe fn recommend(
    engine: &Engine,
    learners: Learners,
    request: *const lmsrec_request,
    lists: *mut *mut lmsrec_lists,
) -> Result<()> {
    let (out, default) = (non_null(lists, "lists")?, Request::default());
    let lmsrec_request { task, known, top, as_of, courses, course_count, .. } = if request.is_null()
    {
        Zeroable::zeroed()
    } else {
        // SAFETY: the caller's promise.
        unsafe { read_struct(request, stated_size(request, "request")?, "request") }?
    };
    // SAFETY: the caller's promise.
    let courses = unsafe { texts(courses, course_count, "courses") }?;
    let request = Request {
        courses: &courses,
        task: choice(task, Task::from_repr, "task")?.unwrap_or(default.task),
        top: if top == 0 { default.top } else { top },
        as_of: Known::AsOf.number(known, as_of, "as_of")?,
    };
    let made = Box::new(engine.recommend(learners, &request)?.into());
    // SAFETY: the caller's promise.
    unsafe { out.write(Box::into_raw(made)) };
    Ok(())
}

/// Makes one learner's list from their records as they are now. It leaves out what they have taken,
/// done, withdrawn from or dismissed, and what is retired or closed. A learner with no history gets
/// popular items, and one who has opted out an empty list. `request` may be NULL.
///
/// The caller frees `*lists`, which holds one list, with `lmsrec_lists_free`.
///
/// Errors: NO_MODEL, INVALID_MODEL, NEWER_FORMAT, DEVICE.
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

/// How many lists there are. NULL gives 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_lists_count(lists: *const lmsrec_lists) -> usize {
    // SAFETY: the header asks for NULL or a live handle.
    unsafe { lists.as_ref() }.map_or(0, |lists| lists.lists.len())
}

/// Fills `list` with the list at `index`, from 0. There is nothing more to free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_lists_get(
    lists: *const lmsrec_lists,
    index: usize,
    list: *mut lmsrec_list,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers.
    unsafe {
        guard(error, || {
            let (all, size) = (non_null(lists, "lists")?.as_ref(), stated_size(list, "list")?);
            let past_end =
                || invalid(format!("`index` is {index}, and there are {} lists", all.lists.len()));
            let (learner, items) = all.lists.get(index).ok_or_else(past_end)?;
            let found = lmsrec_list {
                size,
                learner: learner.as_ptr(),
                items: items.as_ptr(),
                item_count: items.len(),
                item_stride: size_of::<lmsrec_item>(),
                model_version: all.model_version,
                device: all.device as u64,
            };
            write_struct(list, size, &found);
            Ok(())
        })
    }
}

/// Frees the lists and their strings. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_lists_free(lists: *mut lmsrec_lists) {
    // SAFETY: the header asks for NULL or a live handle.
    unsafe { free(lists) }
}
