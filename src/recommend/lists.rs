//! What a host is given.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::compute::DeviceKind;

#[derive(Debug)]
pub struct Lists {
    pub device: DeviceKind,
    pub basis: Basis,
    /// The model's version, if it is one of the home's.
    pub model_version: Option<i64>,
    pub lists: Vec<List>,
}

/// What lists were made from.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// A trained model.
    Model = 1,
    /// There is no model yet: counts of the newest learners' events, and the catalogue.
    Events = 2,
    /// There is no model and no event yet: the catalogue alone.
    Catalogue = 3,
}

#[derive(Debug, PartialEq)]
pub struct List {
    /// Empty for a guest.
    pub learner: String,
    /// Best first.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub item: Arc<Item>,
    /// Higher is better. Scores compare within one list only.
    pub score: f32,
    pub reason: Arc<Reason>,
}

/// A course or concept as a list shows it.
#[derive(Debug, PartialEq, Eq)]
pub struct Item {
    pub id: String,
    pub title: Option<String>,
    /// For a concept: its course, and the resources that teach it.
    pub course: Option<String>,
    pub resources: Vec<String>,
}

/// Why an item is in a list. It displays as English.
#[derive(Debug, PartialEq, Eq)]
pub struct Reason {
    pub code: ReasonCode,
    /// One that the learner has met, or the request's target.
    pub item: Option<Arc<Item>>,
    /// The id of a teacher, a topic or a group.
    pub subject: Option<String>,
}

/// Why an item is in a list. ITEM and SUBJECT stand for the ids that come with the code. Later
/// versions may add codes.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ReasonCode {
    /// Nothing speaks for it but that it qualifies.
    Available = 1,
    /// Learners often go on to it from ITEM.
    Follows = 2,
    /// Learners of ITEM also took it.
    AlsoTook = 3,
    /// It shares the teacher SUBJECT with ITEM.
    SameTeacher = 4,
    /// It shares the topic SUBJECT with ITEM.
    SameTopic = 5,
    /// It is in the same course as ITEM.
    SameCourse = 6,
    /// It comes after ITEM in the syllabus.
    NextInCourse = 7,
    /// It is near the start of a course that the learner has not begun.
    StartOfCourse = 8,
    /// All of its prerequisites are met, the latest being ITEM.
    PrerequisitesMet = 9,
    /// Many have chosen it lately.
    Trending = 10,
    /// It is often chosen in the learner's group, SUBJECT.
    PopularInGroup = 11,
    /// It has the topic SUBJECT, one of the request's interests.
    Interest = 12,
    /// The learner has begun it.
    Unfinished = 13,
    /// The learner has done it.
    Retake = 14,
    /// To review: their last score on it was low.
    LowScore = 15,
    /// To review: it has been a while.
    LongAgo = 16,
    /// To review: what comes next builds on it.
    NeededNext = 17,
    /// On a path: ITEM, the target, needs it.
    Required = 18,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let item = self.item.as_ref().map_or("", |item| item.title.as_ref().unwrap_or(&item.id));
        let subject = self.subject.as_deref().unwrap_or_default();
        match self.code {
            ReasonCode::Available => write!(f, "Available to you"),
            ReasonCode::Follows => write!(f, "Often follows {item}"),
            ReasonCode::AlsoTook => write!(f, "Learners of {item} also took this"),
            ReasonCode::SameTeacher => write!(f, "Same teacher as {item}"),
            ReasonCode::SameTopic => write!(f, "Same topic as {item}"),
            ReasonCode::SameCourse => write!(f, "In the same course as {item}"),
            ReasonCode::NextInCourse => write!(f, "Next in the course after {item}"),
            ReasonCode::StartOfCourse => write!(f, "At the start of the course"),
            ReasonCode::PrerequisitesMet => {
                write!(f, "You have met its prerequisites, such as {item}")
            }
            ReasonCode::Trending => write!(f, "Trending"),
            ReasonCode::PopularInGroup => write!(f, "Popular in {subject}"),
            ReasonCode::Interest => write!(f, "Matches your interest in {subject}"),
            ReasonCode::Unfinished => write!(f, "You have begun this"),
            ReasonCode::Retake => write!(f, "You have done this before"),
            ReasonCode::LowScore => write!(f, "Your last score was low"),
            ReasonCode::LongAgo => write!(f, "It has been a while"),
            ReasonCode::NeededNext => write!(f, "What comes next builds on this"),
            ReasonCode::Required => write!(f, "Needed for {item}"),
        }
    }
}
