//! The names of an ensemble's parts. Model files hold them, so a name keeps its meaning.

use serde::{Deserialize, Serialize};
use strum::{EnumCount, VariantArray};

/// What can be left out of a model as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// HHAOCR.
    Sequence,
    /// TTRKRec's tensor stage.
    Tensor,
    Markov,
    Ease,
    Popular,
    /// Positions and prerequisites.
    Syllabus,
    /// Teachers and topics.
    Content,
    /// The learner's group and assigned enrolments.
    Group,
    /// When things happened.
    Time,
    /// Scores, and what was begun but not finished.
    Progress,
}

/// A way to propose candidates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Voice {
    Sequence,
    Tensor,
    Next,
    Soon,
    Elsewhere,
    Ease,
    EaseRecent,
    Popular,
    Syllabus,
    Content,
    Assigned,
    Group,
    Day,
    Unfinished,
}

impl Voice {
    pub fn source(self) -> Source {
        match self {
            Self::Sequence => Source::Sequence,
            Self::Tensor => Source::Tensor,
            Self::Next | Self::Soon | Self::Elsewhere => Source::Markov,
            Self::Ease | Self::EaseRecent => Source::Ease,
            Self::Popular => Source::Popular,
            Self::Syllabus => Source::Syllabus,
            Self::Content => Source::Content,
            Self::Assigned | Self::Group => Source::Group,
            Self::Day => Source::Time,
            Self::Unfinished => Source::Progress,
        }
    }
}

/// A number that the re-ranker is given with each candidate. `evidence.rs` defines each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumCount, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    Sequence,
    SequenceShare,
    Tensor,
    Next,
    NextShare,
    NextBefore,
    Soon,
    SoonRecent,
    Elsewhere,
    Ease,
    EaseRecent,
    Overall,
    Trend,
    Lately,
    First,
    Untried,
    Syllabus,
    SameCourse,
    Ahead,
    Behind,
    Beyond,
    Unmet,
    Teacher,
    TeacherRecent,
    Topic,
    TopicRecent,
    Assigned,
    Group,
    Rising,
    Age,
    Day,
    Fortnight,
    Unfinished,
    Difficulty,
    Fused,
    // Of the learner, and so the same for all their candidates.
    Length,
    Limited,
    LastOverall,
    Orderly,
    Idle,
    Pause,
    LastScore,
    MeanScore,
}

impl Evidence {
    pub fn source(self) -> Option<Source> {
        use Evidence::*;
        Some(match self {
            Sequence | SequenceShare => Source::Sequence,
            Tensor => Source::Tensor,
            Next | NextShare | NextBefore | Soon | SoonRecent | Elsewhere => Source::Markov,
            Ease | EaseRecent => Source::Ease,
            Overall | Trend | Lately | First | Untried | LastOverall => Source::Popular,
            Syllabus | SameCourse | Ahead | Behind | Beyond | Unmet | Orderly => Source::Syllabus,
            Teacher | TeacherRecent | Topic | TopicRecent => Source::Content,
            Assigned | Group => Source::Group,
            Rising | Age | Day | Fortnight | Idle | Pause => Source::Time,
            Unfinished | Difficulty | LastScore | MeanScore => Source::Progress,
            Fused | Length | Limited => return None,
        })
    }

    pub fn is_of_the_learner(self) -> bool {
        self as usize >= Self::Length as usize
    }
}
