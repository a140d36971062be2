//! The columns that take one of a few words. The numbers are those of the cache and of C.

use strum::{FromRepr, VariantNames};

/// What happened to an enrolment.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, FromRepr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Action {
    /// The default. It cancels an earlier end or withdrawal.
    Enrol = 1,
    /// The learner finished the course.
    Complete = 2,
    /// The enrolment is over, and stays in the learner's history.
    End = 3,
    /// The course is no longer an interest, and is not offered again.
    Withdraw = 4,
}

/// Who decided on an enrolment.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Origin {
    /// The learner; the default.
    Chosen = 1,
    /// A timetable or an administrator. It is history, but no model learns to predict it.
    Assigned = 2,
}

/// How a sitting ended.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Outcome {
    /// The default.
    Viewed = 1,
    Completed = 2,
    Failed = 3,
}

/// A learner's cognitive level at an assessment.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Level {
    Low = 1,
    Medium = 2,
    High = 3,
}

/// What became of a recommendation.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Response {
    Shown = 1,
    Opened = 2,
    /// It is not offered to this learner again.
    Dismissed = 3,
}

/// Whether a course or concept may be offered.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum ItemStatus {
    /// The default.
    Active = 1,
    /// Learned from, but never offered.
    Retired = 2,
}

/// What a learner's records may be used for.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Usage {
    /// Training and their own lists; the default.
    Normal = 1,
    /// Their own lists alone: staff and test accounts.
    ServeOnly = 2,
    /// Nothing. The learner has opted out, and their list is empty.
    None = 3,
}
