//! The kinds of record and the columns of each.

use super::Column::{self, *};

/// What a record describes.
#[repr(u32)]
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
    clap::ValueEnum,
    strum::Display,
    strum::EnumIter,
    strum::FromRepr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// An event: learner, course; optional action, origin, time, id
    Enrolments = 1,
    /// An event: learner, concept or resource; optional course, outcome, seconds, pauses, seeks,
    /// score, teacher_seconds, time, id
    Activity = 2,
    /// An event: learner, course, score; optional level, time, id
    Assessments = 3,
    /// An event: learner, course or concept, response; optional time, id
    Feedback = 4,
    /// Catalogue: course; optional title, series, status, opens, closes
    Courses = 5,
    /// Catalogue: concept; optional title, course, position, series, status
    Concepts = 6,
    /// Catalogue: course, teacher
    Teachers = 7,
    /// Catalogue: course, topic
    Topics = 8,
    /// Catalogue: resource, concept
    Resources = 9,
    /// Catalogue: concept or course, requires
    Prerequisites = 10,
    /// Catalogue: learner; optional group, use
    Learners = 11,
}

impl Kind {
    pub(crate) const EVENTS: [Self; 4] =
        [Self::Enrolments, Self::Activity, Self::Assessments, Self::Feedback];

    pub fn is_event(self) -> bool {
        self <= Self::Feedback
    }

    /// Every column that a record may have. The order is part of an event's stored identity: a new
    /// column goes last.
    pub(crate) fn columns(self) -> &'static [Column] {
        match self {
            Self::Enrolments => &[Learner, Id, Time, Course, Action, Origin],
            Self::Activity => &[
                Learner,
                Id,
                Time,
                Concept,
                Resource,
                Course,
                Outcome,
                Seconds,
                Pauses,
                Seeks,
                Score,
                TeacherSeconds,
            ],
            Self::Assessments => &[Learner, Id, Time, Course, Score, Level],
            Self::Feedback => &[Learner, Id, Time, Course, Concept, Response],
            Self::Courses => &[Course, Title, Series, Status, Opens, Closes],
            Self::Concepts => &[Concept, Title, Course, Position, Series, Status],
            Self::Teachers => &[Course, Teacher],
            Self::Topics => &[Course, Topic],
            Self::Resources => &[Resource, Concept],
            Self::Prerequisites => &[Concept, Course, Requires],
            Self::Learners => &[Learner, Group, Use],
        }
    }

    /// A record has exactly one column of each group.
    pub(crate) fn needs(self) -> &'static [&'static [Column]] {
        match self {
            Self::Enrolments => &[&[Learner], &[Course]],
            Self::Activity => &[&[Learner], &[Concept, Resource]],
            Self::Assessments => &[&[Learner], &[Course], &[Score]],
            Self::Feedback => &[&[Learner], &[Course, Concept], &[Response]],
            Self::Courses | Self::Teachers | Self::Topics => &[&[Course]],
            Self::Concepts => &[&[Concept]],
            Self::Resources => &[&[Resource]],
            Self::Prerequisites => &[&[Concept, Course]],
            Self::Learners => &[&[Learner]],
        }
    }

    /// The column that a file must have, though an empty cell in it clears the owner's rows.
    pub(crate) fn link(self) -> Option<Column> {
        match self {
            Self::Teachers => Some(Teacher),
            Self::Topics => Some(Topic),
            Self::Resources => Some(Concept),
            Self::Prerequisites => Some(Requires),
            _ => None,
        }
    }
}
