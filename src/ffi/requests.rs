//! What a caller says of the lists that it wants, and of their learners.

use bytemuck::Zeroable;
use libc::c_char;

use super::guard::{invalid, optional_text, read_struct, stated_size, texts};
use super::records::{Known, choice, lmsrec_record, records};
use crate::error::Result;
use crate::{Filter, Learner, ListKind, Record, Request, Task};

/// The bits of a request's `flags`.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Flag {
    /// Lets what is done back in, for retakes.
    IncludeDone = 1,
    /// Leaves out what has an unmet prerequisite.
    RequirePrerequisites = 2,
}

/// What kind of list is wanted; docs/lists.md says more. All zeros but for `size` asks for 10
/// courses that are open now. Every filter applies before the list is cut.
#[repr(C)]
#[derive(Zeroable)]
pub struct lmsrec_request {
    /// sizeof(lmsrec_request)
    pub size: usize,
    /// An `lmsrec_task`; 0 for courses.
    pub task: u32,
    /// `LMSREC_KNOWN_AS_OF`, `LMSREC_KNOWN_ALLOW`, both or 0.
    pub known: u32,
    /// The length of each list, up to 1000; 0 for 10. A list is shorter only if fewer items qualify.
    pub top: usize,
    /// The time at which courses must be open, and to which a review looks back; by default, now.
    pub as_of: i64,
    /// If `course_count` is not 0, a list of concepts is limited to these courses. Each must be in
    /// the catalogue.
    pub courses: *const *const c_char,
    pub course_count: usize,
    /// An `lmsrec_list_kind`; 0 for what comes next.
    pub kind: u32,
    /// `lmsrec_flag` bits.
    pub flags: u32,
    /// The course or concept that a path leads to, or that items should be like. Otherwise NULL.
    pub target: *const c_char,
    /// If this is not NULL, or `known` has `LMSREC_KNOWN_ALLOW`, only these ids are offered. An empty
    /// list then allows nothing. Set that bit whenever you filter, since an empty array may be NULL.
    pub allow: *const *const c_char,
    pub allow_count: usize,
    /// Ids that are not offered.
    pub deny: *const *const c_char,
    pub deny_count: usize,
    /// If `topic_count` is not 0, only courses that have one of these topics, or their concepts.
    pub topics: *const *const c_char,
    pub topic_count: usize,
    /// Topics that come first for a learner without a history.
    pub interests: *const *const c_char,
    pub interest_count: usize,
    /// From 0 to 1: how far a list is spread over teachers and topics.
    pub variety: f64,
}

/// One learner of `lmsrec_engine_recommend_each`. All zeros is a guest without a history.
#[repr(C)]
#[derive(Zeroable)]
pub struct lmsrec_learner {
    /// NULL for a guest.
    pub id: *const c_char,
    /// If not NULL, it stands in for their group in the cache.
    pub group: *const c_char,
    /// `LMSREC_KNOWN_HISTORY`, `LMSREC_KNOWN_ALLOW`, both or 0.
    pub known: u64,
    /// If this is not NULL, or `known` has `LMSREC_KNOWN_HISTORY`, these events stand in for all of
    /// theirs in the cache. They are not stored, and need no `learner`. At most 1,000,000.
    pub history: *const lmsrec_record,
    pub history_count: usize,
    /// sizeof(lmsrec_record)
    pub history_stride: usize,
    /// As in the request, whose own lists apply too.
    pub allow: *const *const c_char,
    pub allow_count: usize,
    pub deny: *const *const c_char,
    pub deny_count: usize,
}

/// Whether an array that may be empty was given. Its reader refuses a NULL one that has elements.
fn is_given<T>(first: *const T, count: usize, known: u64, bit: Known) -> bool {
    !first.is_null() || count > 0 || known & bit as u64 != 0
}

/// # Safety
/// `request` is NULL or valid.
pub(super) unsafe fn with_request<T>(
    request: *const lmsrec_request,
    work: impl FnOnce(&Request) -> Result<T>,
) -> Result<T> {
    let default = Request::default();
    if request.is_null() {
        return work(&default);
    }
    // SAFETY: the caller's promise.
    unsafe {
        let own = read_struct(request, stated_size(request, "request")?, "request")?;
        let has = |flag: Flag| own.flags & flag as u32 != 0;
        if own.flags & !(Flag::IncludeDone as u32 | Flag::RequirePrerequisites as u32) != 0 {
            return Err(invalid(
                "`flags` has a bit that this version of lmsrec does not know".into(),
            ));
        }
        let allow = texts(own.allow, own.allow_count, "allow")?;
        let allows = is_given(own.allow, own.allow_count, own.known.into(), Known::Allow);
        work(&Request {
            task: choice(own.task, Task::from_repr, "task")?.unwrap_or(default.task),
            kind: choice(own.kind, ListKind::from_repr, "kind")?.unwrap_or(default.kind),
            target: optional_text(own.target, "target")?,
            top: if own.top == 0 { default.top } else { own.top },
            as_of: Known::AsOf.number(own.known, own.as_of, "as_of")?,
            filter: Filter {
                allow: allows.then_some(&allow),
                deny: &texts(own.deny, own.deny_count, "deny")?,
            },
            courses: &texts(own.courses, own.course_count, "courses")?,
            topics: &texts(own.topics, own.topic_count, "topics")?,
            interests: &texts(own.interests, own.interest_count, "interests")?,
            include_done: has(Flag::IncludeDone),
            require_prerequisites: has(Flag::RequirePrerequisites),
            variety: own.variety,
        })
    }
}

/// Owns the arrays that a [`Learner`] borrows.
pub(super) struct ReadLearner<'a> {
    id: Option<&'a str>,
    group: Option<&'a str>,
    history: Option<Vec<Record<'a>>>,
    allow: Option<Vec<&'a str>>,
    deny: Vec<&'a str>,
}

impl lmsrec_learner {
    /// # Safety
    /// Its pointers are NULL or valid for `'a`.
    pub(super) unsafe fn read<'a>(&self) -> Result<ReadLearner<'a>> {
        let Self { history, history_count, allow, allow_count, known, .. } = *self;
        // SAFETY: the caller's promise.
        unsafe {
            Ok(ReadLearner {
                id: optional_text(self.id, "id")?,
                group: optional_text(self.group, "group")?,
                history: Some(
                    records(history, history_count, self.history_stride)
                        .map_err(|e| e.at("`history`"))?,
                )
                .filter(|_| is_given(history, history_count, known, Known::History)),
                allow: Some(texts(allow, allow_count, "allow")?)
                    .filter(|_| is_given(allow, allow_count, known, Known::Allow)),
                deny: texts(self.deny, self.deny_count, "deny")?,
            })
        }
    }
}

impl ReadLearner<'_> {
    pub fn learner(&self) -> Learner<'_> {
        let filter = Filter { allow: self.allow.as_deref(), deny: &self.deny };
        Learner { id: self.id, history: self.history.as_deref(), group: self.group, filter }
    }
}
