//! Reading lists.

use std::ffi::CString;
use std::sync::Arc;

use foldhash::HashMap;
use libc::c_char;

use super::guard::{c_string, guard, invalid, non_null, stated_size, write_struct};
use super::handles::{free, lmsrec_error};
use crate::error::Status;
use crate::{Basis, DeviceKind, Entry, Item, Lists, Reason};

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
    /// An `lmsrec_reason`, with its ITEM and its SUBJECT or "", for the host to put into words.
    pub reason: u64,
    pub reason_item: *const c_char,
    pub reason_subject: *const c_char,
    /// The same in English. Like a title, it is plain text that a page must escape.
    pub reason_text: *const c_char,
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
    /// The version of the model, or 0 if it is not one of the home's.
    pub model_version: i64,
    /// The `lmsrec_device` that computed it.
    pub device: u64,
    /// An `lmsrec_basis`: whether a trained model made it.
    pub basis: u64,
}

/// The lists of one call. Free them with `lmsrec_lists_free`.
pub struct lmsrec_lists {
    lists: Vec<(CString, Vec<lmsrec_item>)>,
    /// What the items point to, by the address of an item or a reason.
    _texts: HashMap<usize, Texts>,
    model_version: i64,
    device: DeviceKind,
    basis: Basis,
}

/// Some strings, and a pointer to each.
struct Texts {
    _strings: Vec<CString>,
    pointers: Vec<*const c_char>,
}

impl Texts {
    fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let strings: Vec<CString> = texts.into_iter().map(c_string).collect();
        Self { pointers: strings.iter().map(|string| string.as_ptr()).collect(), _strings: strings }
    }

    fn of_item(Item { id, title, course, resources }: &Item) -> Self {
        let fixed =
            [id, title.as_deref().unwrap_or_default(), course.as_deref().unwrap_or_default()];
        Self::new(fixed.into_iter().chain(resources.iter().map(String::as_str)))
    }

    fn of_reason(reason: &Reason) -> Self {
        let item = reason.item.as_ref().map_or("", |item| &item.id);
        Self::new([item, reason.subject.as_deref().unwrap_or_default(), &reason.to_string()])
    }
}

impl From<Lists> for lmsrec_lists {
    fn from(Lists { device, basis, model_version, lists }: Lists) -> Self {
        let mut texts = HashMap::default();
        let mut item = |Entry { item, score, reason }: &Entry| {
            let why =
                texts.entry(Arc::as_ptr(reason).addr()).or_insert_with(|| Texts::of_reason(reason));
            let [reason_item, reason_subject, reason_text] =
                std::array::from_fn(|n| why.pointers[n]);
            let Texts { pointers, .. } =
                texts.entry(Arc::as_ptr(item).addr()).or_insert_with(|| Texts::of_item(item));
            lmsrec_item {
                id: pointers[0],
                title: pointers[1],
                score: (*score).into(),
                course: pointers[2],
                resources: pointers[3..].as_ptr(),
                resource_count: pointers.len() - 3,
                reason: reason.code as u64,
                reason_item,
                reason_subject,
                reason_text,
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
            basis,
        }
    }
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
                basis: all.basis as u64,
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
