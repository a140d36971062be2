//! What a host can ask for.

use std::path::PathBuf;

use crate::dataset::Task;
use crate::error::{Result, Status};
use crate::ops::MAX_TOP;
use crate::record::Record;

/// Whose lists are wanted.
#[derive(Clone, Copy, Debug)]
pub enum Learners<'a> {
    /// These, in this order. An id that the cache has not met has an empty history.
    Listed(&'a [&'a str]),
    /// These, in this order, each with a history or filters of their own.
    Described(&'a [Learner<'a>]),
    /// Those whose events are in these files, in the order of their ids. Nothing is stored.
    InFiles(&'a [PathBuf]),
    /// Everyone in the cache, in the order of their ids.
    All,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Learner<'a> {
    /// `None` is a guest.
    pub id: Option<&'a str>,
    /// Events that stand in for those in the cache. Their `learner` is ignored.
    pub history: Option<&'a [Record<'a>]>,
    /// Stands in for the one in the cache.
    pub group: Option<&'a str>,
    /// Narrows that of the request.
    pub filter: Filter<'a>,
}

/// Ids of courses or concepts. One that the catalogue lacks is ignored.
#[derive(Clone, Copy, Debug, Default)]
pub struct Filter<'a> {
    /// If given, nothing else is offered. An empty one allows nothing.
    pub allow: Option<&'a [&'a str]>,
    pub deny: &'a [&'a str],
}

/// What a list holds.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::FromRepr)]
pub enum ListKind {
    /// What to take or study next; the default.
    #[default]
    Next = 1,
    /// What to revisit: low scores, long ago, and needed by what comes next.
    Review = 2,
    /// The target's unmet prerequisites, each after its own.
    Path = 3,
    /// What is like the target.
    Similar = 4,
}

/// What kind of list is wanted.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub task: Task,
    pub kind: ListKind,
    /// The course or concept that a path leads to, or that items should be like.
    pub target: Option<&'a str>,
    /// The length of each list, from 1 to [`MAX_TOP`]. A list is shorter only if fewer items qualify.
    pub top: usize,
    /// The time at which courses must be open, in milliseconds since 1970. By default, now.
    pub as_of: Option<i64>,
    pub filter: Filter<'a>,
    /// If there are any, a list of concepts is limited to these courses.
    pub courses: &'a [&'a str],
    /// If there are any, a list is limited to courses that have one of them, or to their concepts.
    pub topics: &'a [&'a str],
    /// Topics that come first for a learner without a history.
    pub interests: &'a [&'a str],
    /// Lets what is done back in, for retakes.
    pub include_done: bool,
    /// Leaves out what has an unmet prerequisite.
    pub require_prerequisites: bool,
    /// From 0 to 1: how far a list is spread over teachers and topics.
    pub variety: f64,
}

impl Default for Request<'_> {
    fn default() -> Self {
        Self {
            task: Task::Course,
            kind: ListKind::Next,
            target: None,
            top: 10,
            as_of: None,
            filter: Filter::default(),
            courses: &[],
            topics: &[],
            interests: &[],
            include_done: false,
            require_prerequisites: false,
            variety: 0.0,
        }
    }
}

impl Request<'_> {
    pub(super) fn check(&self) -> Result<()> {
        let has_target = matches!(self.kind, ListKind::Path | ListKind::Similar);
        let fault = if !(1..=MAX_TOP).contains(&self.top) {
            format!("`top` must be from 1 to {MAX_TOP}")
        } else if !(0.0..=1.0).contains(&self.variety) {
            "`variety` must be from 0 to 1".into()
        } else if self.task == Task::Course && !self.courses.is_empty() {
            "only the task `concept` can be limited to courses".into()
        } else if has_target != self.target.is_some() {
            "a path and a list of similar items need a `target`, and no other list takes one".into()
        } else if self.kind == ListKind::Path && (self.variety > 0.0 || self.require_prerequisites)
        {
            "a path has its own order, so it takes neither `variety` nor `require_prerequisites`"
                .into()
        } else {
            return Ok(());
        };
        Err(Status::InvalidArgument.error(fault))
    }
}
