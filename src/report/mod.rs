//! The report: one HTML page that needs no network and no script.
//!
//! It names no learner, and shows no figure that rests on fewer than [`FEWEST`] of them.

mod census;
mod charts;
mod course;
mod health;
mod trust;

use std::path::PathBuf;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::{Deserialize, Serialize};

pub(crate) use trust::Trust;

use self::census::Census;
use self::course::Course;
use self::health::Health;
use crate::error::{Error, Result};
use crate::progress::Report;
use crate::recommend::Lists;
use crate::store::Snapshot;

const FEWEST: usize = 5;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReportOptions {
    pub output: PathBuf,
    /// The course that is looked at closely. By default, the one in which the most learners study.
    #[serde(default)]
    pub course: Option<String>,
}

/// What a report was written about.
#[derive(Clone, Debug, Serialize)]
pub struct ReportSummary {
    pub course: Option<String>,
}

/// Gives these learners' first few concepts within a course.
pub(crate) type Recommend<'a> = &'a dyn Fn(&[&str], &str) -> Result<Lists>;

#[derive(Serialize)]
struct Page {
    date: String,
    version: &'static str,
    fewest: usize,
    models: Vec<Trust>,
    health: Health,
    course: Option<Course>,
}

/// `due` has why each task should be trained.
pub(crate) fn page(
    cache: &Snapshot,
    (models, due): (Vec<Trust>, Vec<String>),
    course: Option<&str>,
    recommend: Recommend,
    report: Report,
) -> Result<(String, ReportSummary)> {
    let census = Census::take(cache, report)?;
    let course = Course::new(cache, &census, course, recommend, report)?;
    let summary = ReportSummary { course: course.as_ref().map(|course| course.id.clone()) };
    let page = Page {
        date: day(jiff::Timestamp::now().as_millisecond()),
        version: env!("CARGO_PKG_VERSION"),
        fewest: FEWEST,
        health: Health::new(cache, &census, due)?,
        models,
        course,
    };
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.add_filter("percent", |share: f64| percent(share));
    templates.add_filter("fixed", |number: f64, digits: usize| format!("{number:.digits$}"));
    templates.add_filter("thousands", |count: u64| indicatif::HumanCount(count).to_string());
    templates.add_template("style.css", include_str!("style.css")).map_err(Error::internal)?;
    // The name's ending turns escaping on.
    let html = templates.render_named_str("page.html", include_str!("page.html"), Serde(&page));
    Ok((html.map_err(Error::internal)?, summary))
}

fn percent(share: f64) -> String {
    let digits = usize::from(share > 0.0 && share < 0.0995);
    format!("{:.digits$}%", 100.0 * share)
}

fn day(time: i64) -> String {
    jiff::Timestamp::from_millisecond(time).unwrap_or_default().strftime("%-d %b %Y").to_string()
}
