//! "Can I trust it?": what one task's active model showed on the items held out of its training.

use serde::Serialize;

use super::charts::{self, Axis, decimal};
use super::{FEWEST, day, percent};
use crate::dataset::Task;
use crate::error::Result;
use crate::metrics::BANDS;
use crate::store::Feedback;
use crate::train::{Findings, ModelChoice, Score, Training};

#[derive(Serialize)]
pub(crate) struct Trust {
    /// The task, as a noun.
    item: &'static str,
    version: i64,
    trained: String,
    learners: Option<usize>,
    /// The version whose run the scores are from, if this one is an update of it.
    updated_from: Option<i64>,
    notes: Vec<String>,
    scores: Option<Scores>,
    feedback: Vec<Feedback>,
}

#[derive(Serialize)]
struct Scores {
    learners: usize,
    /// `better`, `level`, `worse` or `simple`, against the best simple rule.
    verdict: &'static str,
    rival: &'static str,
    gain: Option<f64>,
    /// The share of what learners went on to that is among their first ten.
    found: Option<f32>,
    chosen_popular: f32,
    rows: Vec<Row>,
    bars: String,
    learning: Option<String>,
    /// Whether it has a sequence model, and a re-ranker.
    networks: [bool; 2],
    roc: Option<String>,
    by_history: Option<String>,
}

#[derive(Serialize)]
struct Row {
    name: &'static str,
    serves: bool,
    #[serde(flatten)]
    score: Score,
}

fn name(model: ModelChoice) -> &'static str {
    match model {
        ModelChoice::Auto => "Full model",
        ModelChoice::Hhaocr => "HHAOCR",
        ModelChoice::Ttrkrec => "TTRKRec",
        ModelChoice::Popular => "Most popular",
        ModelChoice::Syllabus => "Syllabus order",
        ModelChoice::Markov => "What follows",
        ModelChoice::Ease => "Taken together",
    }
}

impl Trust {
    pub fn new(
        (task, version, trained_at): (Task, i64, i64),
        training: &Training,
        feedback: &[Feedback],
    ) -> Result<Self> {
        let (item, findings) = (task.into(), &training.findings);
        let shown = feedback.iter().filter(|own| own.task == item && own.learners >= FEWEST as i64);
        Ok(Self {
            item,
            version,
            trained: day(trained_at),
            learners: Some(training.learners).filter(|&count| count >= FEWEST),
            updated_from: findings.update.map(|update| update.from),
            notes: findings.notes.clone(),
            scores: Scores::new(findings)?,
            feedback: shown.cloned().collect(),
        })
    }
}

impl Scores {
    fn new(findings: &Findings) -> Result<Option<Self>> {
        let (scores, learners) = (&findings.validation.scores, findings.validation.learners);
        let serving = scores.iter().position(|score| score.model == findings.serves);
        let simple = scores.iter().filter(|own| {
            own.model != findings.serves && ModelChoice::BASELINES.contains(&own.model)
        });
        let rival = simple.max_by(|a, b| a.ndcg.mean.total_cmp(&b.ndcg.mean));
        let (Some(serving), Some(rival), FEWEST..) = (serving, rival, learners) else {
            return Ok(None);
        };
        let own = &scores[serving];
        let verdict = match rival.lead.margin {
            _ if ModelChoice::BASELINES.contains(&own.model) => "simple",
            Some(margin) if rival.lead.mean < -margin => "better",
            Some(margin) if rival.lead.mean > margin => "worse",
            _ => "level",
        };
        let bars: Vec<_> = scores.iter().map(|score| (name(score.model), score.ndcg)).collect();
        let row = |score: &Score| Row {
            name: name(score.model),
            serves: score.model == own.model,
            score: score.clone(),
        };
        Ok(Some(Self {
            learners,
            verdict,
            rival: name(rival.model),
            gain: (rival.ndcg.mean > 0.0).then(|| own.ndcg.mean / rival.ndcg.mean - 1.0),
            // The fourth point is that of lists of ten.
            found: own.profile.roc.get(3).map(|point| point[1]),
            chosen_popular: own.profile.popular_share_chosen,
            rows: scores.iter().map(row).collect(),
            bars: charts::bars(&bars, serving, "Score (NDCG@10)")?,
            learning: learning(findings)?,
            networks: [findings.sequence.is_some(), findings.reranker.is_some()],
            roc: roc([own, rival])?,
            by_history: by_history([own, rival])?,
        }))
    }
}

fn score_axis(lines: &[Vec<(f64, f64)>]) -> Axis {
    Axis::up_to(lines.iter().flatten().map(|point| point.1).fold(0.0, f64::max), "Score", decimal)
}

fn learning(findings: &Findings) -> Result<Option<String>> {
    let curves = [&findings.sequence, &findings.reranker].map(|curve| -> Vec<(f64, f64)> {
        (0..).map(f64::from).zip(curve.iter().flat_map(|own| own.validation_ndcg.clone())).collect()
    });
    let epochs = curves[0].len().max(curves[1].len());
    let x =
        Axis::of_places((1..=epochs).map(|n| n.to_string()).collect(), 10, "Passes over the data");
    (epochs > 0).then(|| charts::lines([x, score_axis(&curves)], &curves, &[])).transpose()
}

fn roc(scores: [&Score; 2]) -> Result<Option<String>> {
    let curves = scores.map(|score| -> Vec<(f64, f64)> {
        let points = score.profile.roc.iter().map(|&[x, y]| (x.into(), y.into()));
        [(0.0, 0.0)].into_iter().chain(points).collect()
    });
    let widest = curves.iter().flatten().map(|point| point.0).fold(0.0, f64::max);
    let axes = [
        Axis::up_to(widest, "Other items listed", percent),
        Axis::up_to(1.0, "Right items listed", percent),
    ];
    (widest > 0.0)
        .then(|| charts::lines(axes, &curves, &[(0.0, 0.0), (widest, widest)]))
        .transpose()
}

fn by_history(scores: [&Score; 2]) -> Result<Option<String>> {
    let shown = scores.map(|own| {
        Vec::from_iter(own.profile.by_history.iter().filter(|band| band.learners >= FEWEST))
    });
    let label = |least: usize| match BANDS.iter().find(|&&next| next > least) {
        Some(next) if next - 1 > least => format!("{least}–{}", next - 1),
        Some(_) => least.to_string(),
        None => format!("{least}+"),
    };
    let x = Axis::of_places(
        shown[0].iter().map(|band| label(band.least)).collect(),
        BANDS.len(),
        "Items in the learner’s history",
    );
    let lines = shown.map(|bands| {
        Vec::from_iter((0..).map(f64::from).zip(bands.iter().map(|band| band.ndcg.mean)))
    });
    (!lines[0].is_empty()).then(|| charts::lines([x, score_axis(&lines)], &lines, &[])).transpose()
}
