//! What `auto` learns from the held-out items: how much to trust each voice, and how to re-rank.

use strum::VariantArray;

use super::FEWEST_TO_LEARN;
use crate::dataset::Dataset;
use crate::error::Result;
use crate::models::ensemble::{Columns, Needs, Reranking, Row, Source, Sources, Voice};
use crate::models::{Named, Random, reranker};
use crate::train::fit::{LearningCurve, Stopping};
use crate::train::holdout::{Case, Holdout, for_cases, sample};
use crate::train::reranker::{Descent, Example, Loss};
use crate::train::{self, Run, Settings};

/// The cases that weigh the voices, and those that scale the evidence.
const SAMPLE: usize = 2000;
/// The length of the lists by which a voice is judged.
const DEPTH: usize = 20;
const WIDTH: usize = 32;

pub(super) struct Job<'a> {
    pub data: &'a Dataset,
    pub holdout: &'a Holdout<'a>,
    pub sources: &'a [Source],
    pub fitted: &'a Sources,
    pub settings: &'a Settings,
    pub run: &'a Run<'a>,
}

impl Job<'_> {
    /// A voice's weight grows with the square of its NDCG where it has anything to say.
    pub fn weigh_voices(&self) -> Result<Vec<(Voice, f32)>> {
        /// A guess at each NDCG counts as this many cases.
        const GUESSED: f64 = 10.0;
        let guess = |voice| match voice {
            Voice::Sequence | Voice::Syllabus | Voice::Next | Voice::Soon => 0.3,
            Voice::Ease
            | Voice::EaseRecent
            | Voice::Unfinished
            | Voice::Group
            | Voice::Assigned => 0.15,
            Voice::Tensor | Voice::Elsewhere | Voice::Popular | Voice::Content | Voice::Day => 0.1,
        };
        let present = Voice::VARIANTS.iter().filter(|voice| self.sources.contains(&voice.source()));
        let mut voices: Vec<(Voice, f32)> = present.map(|&voice| (voice, 1.0)).collect();
        let mut cases = sample(&self.holdout.training, SAMPLE);
        cases.retain(|_| self.holdout.training.len() >= FEWEST_TO_LEARN);
        let (fitted, needs) = (self.fitted, Needs { voices: &voices, top: DEPTH });
        let lists = for_cases(&cases, &self.data.facts, self.run, |queries, scope| {
            fitted.for_each(queries, scope, needs, |tally| {
                Ok(Vec::from_iter(needs.voices.iter().map(|voice| tally.list(voice.0, DEPTH))))
            })
        })?;
        for (n, (voice, weight)) in voices.iter_mut().enumerate() {
            let spoken = cases.iter().zip(&lists).filter(|(_, lists)| !lists[n].is_empty());
            let scores: Vec<f64> =
                spoken.map(|(case, lists)| case.hits(&lists[n]).ndcg(DEPTH)).collect();
            let sum = scores.iter().sum::<f64>() + GUESSED * guess(*voice);
            *weight = (sum / (scores.len() as f64 + GUESSED)).powi(2) as f32;
        }
        let most = voices.iter().fold(0.0, |most, voice| voice.1.max(most));
        Ok(voices.into_iter().map(|(voice, weight)| (voice, (weight / most).max(0.02))).collect())
    }

    /// Gives nothing where no candidate was ever right.
    pub fn train(
        &self,
        voices: &[(Voice, f32)],
        random: &mut Random,
    ) -> Result<Option<((Reranking, Named), LearningCurve)>> {
        let Self { holdout: Holdout { training, validation, .. }, settings, run, .. } = *self;
        let rows = self.candidates(&sample(training, SAMPLE), voices, |_, rows| rows)?;
        let columns = Columns::fit(&rows.iter().flatten().collect::<Vec<_>>(), self.sources);
        let examples = |cases: &[Case]| -> Result<Vec<Example>> {
            let cases: Vec<&Case> = cases.iter().collect();
            let lists =
                self.candidates(&cases, voices, |items, rows| columns.shortlist(items, &rows))?;
            let example =
                |(list, case): (_, &Case)| Example { list, targets: case.targets.clone() };
            Ok(lists.into_iter().zip(cases).map(example).collect())
        };
        let (evidence, features) = columns.widths();
        let network =
            reranker::Config { width: WIDTH, evidence, features, embedding: false, order: false };
        let job = train::reranker::Job {
            config: &network,
            order: &[],
            descent: Descent { loss: Loss::Softmax, rate: settings.reranker_rate, l2: 0.01 },
            batch: if run.device.is_cuda() { 512 } else { 128 },
            stopping: Stopping { max_epochs: 40, patience: 3, gain: 0.001 },
        };
        let trained =
            job.run(&examples(training)?, &examples(validation)?, &run.share(0.8), random)?;
        let config = Reranking { candidates: settings.candidates, columns, network };
        Ok(trained.map(|(matrices, curve)| ((config, matrices), curve)))
    }

    /// What `work` makes of each case's candidates and their evidence.
    fn candidates<T: Send>(
        &self,
        cases: &[&Case],
        voices: &[(Voice, f32)],
        work: impl Fn(Vec<u32>, Vec<Row>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (fitted, top) = (self.fitted, self.settings.candidates);
        for_cases(cases, &self.data.facts, self.run, |queries, scope| {
            fitted.for_each(queries, scope, Needs { voices, top }, |tally| {
                let items: Vec<u32> =
                    tally.fused(voices, top).iter().map(|entry| entry.0).collect();
                let rows = tally.evidence(&items)?;
                Ok(work(items, rows))
            })
        })
    }
}
