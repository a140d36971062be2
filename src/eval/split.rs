//! How an evaluation divides each learner's contacts into training and test data.

use serde::{Deserialize, Serialize};

use crate::dataset::split::{at_time, cuts, time_with_active};
use crate::dataset::{Dataset, Study};
use crate::error::{Result, Status};

/// The share of the learners who go on after the default cut in time.
const ACTIVE: f64 = 0.25;

/// What an evaluation holds out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    /// Everything after one time
    Time,
    /// Each learner's last items
    Last,
    /// The last fifth of each learner's items, as in HHAOCR's 60/20/20
    Ratio,
}

pub(super) struct Division {
    pub split: Split,
    pub time: Option<i64>,
    /// The contacts of each learner that may be trained on.
    pub cuts: Vec<usize>,
}

impl Division {
    /// By default `last` asks for [`Split::Last`], and otherwise times split the data if they can.
    pub fn new(data: &Dataset, split: Option<Split>, last: Option<usize>) -> Result<Self> {
        let time = time_with_active(data, ACTIVE);
        let by_time = time.is_some() && last.is_none();
        let split = split.unwrap_or(if by_time { Split::Time } else { Split::Last });
        if last.is_some() && split != Split::Last {
            return Err(Status::InvalidArgument.error("`last` is only for the split `last`"));
        }
        let time = time.filter(|_| split == Split::Time);
        if time.is_none() && split == Split::Time {
            return Err(Status::NotEnoughData.error(
                "the events' times cannot split this data: too few learners are active on both sides of a cut; use the split `last`",
            ));
        }
        let cut = |study: &Study| {
            if let Some(time) = time {
                return at_time(study, time);
            }
            let cuts = cuts(study, &data.completable);
            let held = if split == Split::Last { last.unwrap_or(1) } else { (cuts.len() + 2) / 5 };
            // A learner keeps their first moment.
            let first = cuts.len().saturating_sub(held).max(1);
            cuts.get(first).copied().unwrap_or(study.contacts.len())
        };
        Ok(Self { split, time, cuts: data.studies.iter().map(cut).collect() })
    }
}
