//! What became of the items that each model showed.

use serde::Serialize;

use super::Snapshot;
use super::snapshot::visible;
use crate::error::Result;
use crate::record::{Action, Origin, Response};

/// Each count is of pairs of a learner and an item.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Feedback {
    pub task: &'static str,
    /// The model that was active when they were shown, if any was.
    pub version: Option<i64>,
    pub shown: i64,
    /// The learners to whom anything was shown.
    pub learners: i64,
    /// The shares of those that the learner went on to open, to dismiss, and to enrol in of their
    /// own accord or, for a concept, to study.
    pub open_rate: f64,
    pub dismiss_rate: f64,
    pub enrol_rate: f64,
}

impl Snapshot<'_> {
    /// `task` is also the name of its items' column.
    pub fn feedback(&self, task: &'static str) -> Result<Vec<Feedback>> {
        let later = |table: &str, condition: &str| {
            format!(
                "avg(EXISTS (SELECT 1 FROM {table} e WHERE e.learner = s.learner AND {condition} AND {}
                 AND coalesce(e.time >= s.time, e.arrival > s.arrival)))",
                visible!()
            )
        };
        let response = |response| {
            later("feedback", &format!("{task} = item AND response = {}", response as u32))
        };
        let (enrol, chosen) = (Action::Enrol as u32, Origin::Chosen as u32);
        let taken = if task == "course" {
            later(
                "enrolments",
                &format!("course = item AND action = {enrol} AND origin = {chosen}"),
            )
        } else {
            later("activity", "(e.concept = item OR (e.resource, item) IN resources)")
        };
        let sql = format!(
            "SELECT version, count(*), count(DISTINCT learner), {}, {}, {taken} FROM (
                 SELECT learner, {task} item, min(time) time, min(arrival) arrival, (
                     SELECT version FROM activations a
                     WHERE task = '{task}' AND coalesce(a.time <= f.time, a.arrival < f.arrival)
                     ORDER BY change DESC LIMIT 1) version
                 FROM feedback f WHERE {task} IS NOT NULL AND response = ?2 AND {}
                 GROUP BY learner, item, version) s
             GROUP BY version",
            response(Response::Opened),
            response(Response::Dismissed),
            visible!()
        );
        self.all(&sql, [self.pending, Response::Shown as i64], |row| {
            let (version, shown, learners, open_rate, dismiss_rate, enrol_rate) = row.try_into()?;
            Ok(Feedback { task, version, shown, learners, open_rate, dismiss_rate, enrol_rate })
        })
    }
}
