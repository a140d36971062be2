//! What the re-ranker is told about each candidate, mostly as logarithms.

use candle_core::Result;
use serde::{Deserialize, Serialize};
use strum::{EnumCount, VariantArray};

use super::tally::{DEPTH, Learner, Sum, Tally};
use super::{Evidence, Source};
use crate::dataset::{DAY, Links, Step};
use crate::models::reranker::Shortlist;
use crate::ops::signed_logs;

/// Every kind of evidence about one candidate.
pub type Row = [f32; Evidence::COUNT];

/// A row in two parts, so that the logarithms of a whole list can be taken at once.
#[derive(Clone, Copy)]
struct Draft {
    plain: Row,
    to_log: Row,
}

impl Draft {
    fn set(&mut self, evidence: Evidence, value: f32) {
        self.plain[evidence as usize] = value;
    }

    /// `ln(1 + x / unit)` with the sign of `x`: linear below the unit, and logarithmic above it.
    fn log(&mut self, evidence: Evidence, x: f32, unit: f32) {
        self.to_log[evidence as usize] = x / unit;
    }

    fn finished(drafts: impl Iterator<Item = Self>) -> Vec<Row> {
        let (mut rows, mut logs): (Vec<Row>, Vec<Row>) =
            drafts.map(|draft| (draft.plain, draft.to_log)).unzip();
        signed_logs(logs.as_flattened_mut());
        let cells = rows.as_flattened_mut().iter_mut().zip(logs.as_flattened());
        cells.for_each(|(cell, log)| *cell += log);
        rows
    }
}

impl Tally<'_> {
    /// The evidence about these candidates, once they have been fused.
    pub fn evidence(&self, items: &[u32]) -> Result<Vec<Row>> {
        let (sources, facts) = (self.sources, self.scope.facts);
        let mut common = Draft { plain: [0.0; Evidence::COUNT], to_log: [0.0; Evidence::COUNT] };
        self.of_the_learner(&mut common);
        let (Learner { query, trail, .. }, [sequence, tensor]) = (self.learner, self.proposals());
        let sequence = sources.sequence.as_ref().zip(sequence.filter(|own| !own.list.is_empty()));
        let normaliser = sequence.map_or(0.0, |(_, own)| {
            let shares = own.list.iter().take(DEPTH).map(|entry| (entry.1 - own.list[0].1).exp());
            own.list[0].1 + shares.sum::<f32>().ln()
        });
        let tensor = sources.tensor.as_ref().zip(tensor.filter(|own| !own.list.is_empty()));
        let open_next = self.sum(Sum::Next).iter().filter(|entry| !query.has_done(entry.0));
        let open_next = open_next.map(|entry| entry.1).sum::<f32>() + 0.01;
        let in_course = trail.latest_courses().next().unwrap_or_default();
        let last = in_course.last();
        let furthest = in_course.iter().filter_map(|step| step.rank).max();
        // A share of the choices that is small for a catalogue of this size.
        let rare = 0.05 / facts.items() as f32;

        let by_sequence =
            sequence.map(|(model, own)| model.scorer.scores(own, items)).transpose()?;
        let by_tensor = tensor.map(|(stage, own)| stage.scorer.scores(own, items)).transpose()?;

        let row = |(n, &item): (usize, &u32)| {
            use Evidence::*;
            let mut row = common;
            if let Some(scores) = &by_sequence {
                let chance = scores[n] - normaliser;
                row.set(Sequence, chance.max(-14.0) + 7.0);
                row.set(SequenceShare, (0.5 * chance).exp());
            }
            if let Some((scores, (_, own))) = by_tensor.as_ref().zip(tensor) {
                row.set(Tensor, scores[n] / own.list[0].1.abs().max(1e-9));
            }
            let sum = |sum| self.sum(sum).get(item);
            row.set(NextShare, (sum(Sum::Next) / open_next).sqrt());
            for (evidence, of, unit) in [
                (Next, Sum::Next, 0.003),
                (NextBefore, Sum::NextBefore, 0.003),
                (Soon, Sum::Soon, 0.01),
                (SoonRecent, Sum::SoonRecent, 0.01),
                (Elsewhere, Sum::Elsewhere, 0.01),
                (Ease, Sum::Ease, 0.01),
                (EaseRecent, Sum::EaseRecent, 0.005),
                (Syllabus, Sum::Syllabus, 0.01),
                (Assigned, Sum::Assigned, 0.003),
                (Group, Sum::Group, 0.003),
                (Day, Sum::Day, 0.002),
                (Fortnight, Sum::Fortnight, 0.001),
                (Unfinished, Sum::Unfinished, 0.01),
                (Fused, Sum::Fused, 0.03),
            ] {
                row.log(evidence, sum(of), unit);
            }
            let shared = |links: &Links, sum| {
                let owners = links.owners.row(item as usize).iter();
                owners.map(|&owner| self.sum(sum).get(owner)).sum()
            };
            row.log(Teacher, shared(&facts.teachers, Sum::Teachers), 0.2);
            row.log(TeacherRecent, shared(&facts.teachers, Sum::TeachersRecent), 0.2);
            row.log(Topic, shared(&facts.topics, Sum::Topics), 0.2);
            row.log(TopicRecent, shared(&facts.topics, Sum::TopicsRecent), 0.2);

            let own = &sources.counts.popularity[item as usize];
            row.log(Overall, own.overall, rare);
            row.log(Trend, own.trend, rare);
            row.log(Rising, own.rising, rare);
            row.log(Lately, own.lately, rare);
            row.log(First, own.first, rare);
            row.set(Untried, f32::from(own.overall == 0.0));
            row.log(Age, own.age, 7.0);
            row.set(Difficulty, own.difficulty);

            let required = facts.prerequisites.owners.row(item as usize).iter();
            row.log(Unmet, required.filter(|&&i| !query.has_done(i)).count() as f32, 1.0);
            if let Some(place) = last.and_then(|last| facts.place(item, last.course?)) {
                let from = |rank: Option<u32>| Some(place.rank? as f32 - rank? as f32);
                let distance = from(last.and_then(|last| last.rank)).unwrap_or(0.0);
                row.set(SameCourse, 1.0);
                row.log(Ahead, distance.max(0.0), 1.0);
                row.log(Behind, (-distance).max(0.0), 0.3);
                row.log(Beyond, from(furthest).unwrap_or(0.0), 1.0);
            }
            row
        };
        Ok(Draft::finished(items.iter().enumerate().map(row)))
    }

    fn of_the_learner(&self, row: &mut Draft) {
        use Evidence::*;
        let (Learner { query, trail, .. }, counts) = (self.learner, &self.sources.counts);
        row.log(Length, trail.steps.len() as f32, 0.5);
        row.set(Limited, f32::from(!self.scope.courses.is_empty()));
        let ends = trail.latest_moments().take(12).filter_map(<[Step]>::last);
        let ends: Vec<&Step> = ends.collect();
        let Some(last) = ends.first() else { return };
        let share = counts.popularity[last.item as usize].overall;
        row.log(LastOverall, share, 0.05 / counts.popularity.len() as f32);
        // How many of the latest steps went just ahead in the syllabus.
        let onward = |pair: &[&Step]| match (pair[1].rank, pair[0].rank) {
            (Some(from), Some(to)) if to == from + 1 => 1.0,
            (Some(_), Some(_)) => -1.0,
            _ => 0.0,
        };
        row.set(Orderly, ends.windows(2).rev().fold(0.0, |sum, pair| 0.8 * sum + onward(pair)));
        let days = |from: Option<i64>, to: Option<i64>| {
            from.zip(to).map_or(0.0, |(from, to)| (to - from).max(0) as f32 / DAY as f32)
        };
        row.log(Idle, days(query.study.last_time(), counts.config.clock), 1.0);
        row.log(Pause, days(ends.get(1).and_then(|step| step.time), last.time), 0.001);
        let latest = query.study.contacts.iter().rev().take(20);
        let scores: Vec<f32> =
            latest.filter_map(|contact| contact.score).map(|s| s - 0.5).collect();
        let assessed = query.study.assessment.map(|assessment| assessment.score - 0.5);
        row.set(LastScore, scores.first().copied().unwrap_or(0.0));
        let mean = scores.iter().sum::<f32>() + assessed.unwrap_or(0.0);
        row.set(MeanScore, mean / (scores.len() + 1) as f32);
    }
}

/// The evidence that one re-ranker reads, each with its mean and spread in training.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Columns(Vec<(Evidence, f32, f32)>);

impl Columns {
    /// Standard deviations at which evidence is cut off.
    const BOUND: f32 = 6.0;

    /// Leaves out what does not vary, since nothing would be learned of it.
    pub fn fit(rows: &[&Row], sources: &[Source]) -> Self {
        let mean = |value: &dyn Fn(&Row) -> f64| {
            rows.iter().map(|row| value(row)).sum::<f64>() / rows.len() as f64
        };
        let column = |&evidence: &Evidence| {
            let centre = mean(&|row| row[evidence as usize].into());
            let spread = mean(&|row| (f64::from(row[evidence as usize]) - centre).powi(2)).sqrt();
            let wanted = evidence.source().is_none_or(|source| sources.contains(&source));
            // Rare evidence is not blown up.
            (wanted && spread > 1e-4 || evidence == Evidence::Length).then_some((
                evidence,
                centre as f32,
                spread.max(0.1) as f32,
            ))
        };
        Self(Evidence::VARIANTS.iter().filter_map(column).collect())
    }

    /// How many numbers come with each candidate, and with each learner.
    pub fn widths(&self) -> (usize, usize) {
        (self.0.len(), self.0.iter().filter(|column| column.0.is_of_the_learner()).count())
    }

    pub fn shortlist(&self, items: Vec<u32>, rows: &[Row]) -> Shortlist {
        let scaled = |row: &Row, &(evidence, mean, spread): &(Evidence, f32, f32)| {
            ((row[evidence as usize] - mean) / spread).clamp(-Self::BOUND, Self::BOUND)
        };
        let mut evidence = Vec::with_capacity(rows.len() * self.0.len());
        for row in rows {
            evidence.extend(self.0.iter().map(|column| scaled(row, column)));
        }
        let of_learner = self.0.iter().filter(|column| column.0.is_of_the_learner());
        let features = of_learner.filter_map(|column| Some(scaled(rows.first()?, column)));
        Shortlist { items, evidence, features: features.collect() }
    }
}
