//! Gathering what the report shows.

use super::{Engine, EngineStatus, ModelInfo};
use crate::dataset::Task;
use crate::error::Result;
use crate::files;
use crate::recommend::{Learners, Request};
use crate::report::{self, ReportOptions, ReportSummary, Trust};

impl Engine {
    /// Writes one HTML page on the models, the data and one course.
    pub fn report(&self, options: &ReportOptions) -> Result<ReportSummary> {
        let (call, home) = (self.calls.enter()?, self.home()?);
        home.check_output(&options.output)?;
        let EngineStatus { models, training_due, feedback, .. } = self.status()?;
        let trust = |own: &ModelInfo| {
            Trust::new((own.task, own.version, own.trained_at), &own.training, &feedback)
        };
        let due = training_due.iter().map(|(task, why)| format!("For {task}s, {why}"));
        let models = (models.iter().map(trust).collect::<Result<_>>()?, due.collect());
        let recommend = |learners: &[&str], course: &str| {
            let request =
                Request { task: Task::Concept, top: 1, courses: &[course], ..Request::default() };
            self.recommend(Learners::Listed(learners), &request)
        };
        let (cache, course) = (home.store.snapshot()?, options.course.as_deref());
        let (page, summary) =
            report::page(&cache, models, course, &recommend, &|own| call.report(own))?;
        files::write(&options.output, page.as_bytes()).map(|()| summary)
    }
}
