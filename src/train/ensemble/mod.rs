//! Training `auto`, and the models that are one of its sources alone.

mod reranking;
mod sources;
mod update;

pub(super) use update::update;

use self::sources::{Fitted, fit_sources};
use super::gate::Gate;
use super::hhaocr::{self, Sequence};
use super::holdout::{Case, Holdout, Reach};
use super::tensor::Decomposition;
use super::{Findings, ModelChoice, Run, Settings, Trained, count};
use crate::dataset::{Dataset, Study, StudySoFar};
use crate::error::Result;
use crate::models::counts::Counts;
use crate::models::ensemble::{Config, Ensemble, Reranking, Voice};
use crate::models::ttrkrec::StageConfig;
use crate::models::{Named, Network, Query, Random, Scope, Weights};

/// With fewer held-out cases, nothing is learned from them.
const FEWEST_TO_LEARN: usize = 300;

/// A model that has not seen the held-out items.
struct Draft {
    sequence: Option<Sequence>,
    tensor: Option<Decomposition>,
    voices: Vec<(Voice, f32)>,
    reranking: Option<(Reranking, Named)>,
    findings: Findings,
    /// Each validation learner's NDCG@10.
    scores: Vec<f64>,
}

pub(super) fn train(
    data: &Dataset,
    model: ModelChoice,
    settings: &Settings,
    run: &Run,
    random: &mut Random,
) -> Result<Trained> {
    let holdout =
        run.compute.run(|| Holdout::new(data, Reach::Latest, settings.horizon, random))?;
    let mut draft = draft(data, &holdout, model, settings, &run.share(0.8), random)?;
    drop(holdout);
    let better = draft.findings.validation.better_baseline().filter(|_| model == ModelChoice::Auto);
    if let Some((better, voice)) =
        better.and_then(|score| Some((score.clone(), score.model.voice()?)))
    {
        draft.findings.notes.push(format!(
            "`{}` did better than the full model on held-out items (NDCG@10 {:.4} against {:.4}), so it serves alone",
            better.model,
            better.ndcg.mean,
            better.ndcg.mean - better.lead.mean
        ));
        draft.findings.serves = better.model;
        draft = Draft {
            sequence: None,
            tensor: None,
            voices: vec![(voice, 1.0)],
            reranking: None,
            ..draft
        };
    }

    let Draft { mut sequence, tensor, voices, reranking, findings, .. } = draft;
    let everything: Vec<StudySoFar> = data.studies.iter().map(Study::now).collect();
    let (trails, counts) = count(&everything, data, settings, run)?;
    let tensor = tensor.map(|mut tensor| tensor.update(&everything, &run.share(0.2), random));
    let tensor = tensor.transpose()?.flatten();
    if let Some(start) = sequence {
        let job = hhaocr::Job { facts: &data.facts, settings, run: &run.share(0.9) };
        sequence = Some(job.update(start, hhaocr::sequences(&trails.all), random)?);
    }
    let shortlisted = settings.shortlists(data.items.len());
    Parts { sequence, tensor, voices, reranking, shortlisted }.trained(counts, findings)
}

/// What a finished model is made of, besides its counts.
struct Parts {
    sequence: Option<Sequence>,
    tensor: Option<(StageConfig, Named)>,
    voices: Vec<(Voice, f32)>,
    reranking: Option<(Reranking, Named)>,
    shortlisted: bool,
}

impl Parts {
    fn trained(self, counts: Counts, findings: Findings) -> Result<Trained> {
        let Self { voices, shortlisted, .. } = self;
        let ((tensor, of_tensor), (reranking, of_reranker)) =
            (self.tensor.unzip(), self.reranking.unzip());
        let (mut matrices, mut sequence) =
            (Named::from_iter(of_tensor.into_iter().chain(of_reranker).flatten()), None);
        if let Some(own) = self.sequence {
            sequence = Some(own.config);
            matrices.extend(own.matrices);
            if findings.serves == ModelChoice::Auto {
                matrices.extend(own.checkpoint.into_named()?);
            }
        }
        let config = Config { sequence, tensor, voices, reranking, shortlisted };
        Ok(Trained { network: Network::Ensemble(config), counts, matrices, findings })
    }
}

/// See [`super::trial`]. Whatever the settings, it is scored on the default horizon.
pub(super) fn trial(
    data: &Dataset,
    settings: &Settings,
    run: &Run,
    random: &mut Random,
) -> Result<Vec<f64>> {
    let hold_out = |horizon, random: &mut Random| {
        run.compute.run(|| Holdout::new(data, Reach::Latest, horizon, random))
    };
    let validation = hold_out(Settings::of(data.task).horizon, &mut random.clone())?.validation;
    let holdout = Holdout { validation, ..hold_out(settings.horizon, random)? };
    Ok(draft(data, &holdout, ModelChoice::Auto, settings, run, random)?.scores)
}

fn draft(
    data: &Dataset,
    holdout: &Holdout,
    model: ModelChoice,
    settings: &Settings,
    run: &Run,
    random: &mut Random,
) -> Result<Draft> {
    let mut findings = Findings { serves: model, ..Findings::default() };
    let Fitted { sources, fitted, sequence, tensor } =
        fit_sources(data, holdout, &mut findings, settings, run, random)?;
    let auto = model == ModelChoice::Auto;
    let job = reranking::Job { data, holdout, sources: &sources, fitted: &fitted, settings, run };
    let voices =
        model.voice().map_or_else(|| job.weigh_voices(), |voice| Ok(vec![(voice, 1.0)]))?;
    let mut reranking = None;
    if auto && settings.rerank && holdout.training.len() >= FEWEST_TO_LEARN && !run.is_over() {
        (reranking, findings.reranker) = job.train(&voices, random)?.unzip();
    }
    let mut ensemble = Ensemble::of(fitted, voices.clone());
    if let Some((config, matrices)) = &reranking {
        ensemble = ensemble.reranked(config, &mut Weights::stored(matrices, &run.device))?;
    }
    // Cases that trained nothing can validate.
    let spare = holdout
        .training
        .iter()
        .filter(|_| holdout.training.len() < FEWEST_TO_LEARN && sequence.is_none());
    let mut cases: Vec<&Case> = holdout.validation.iter().chain(spare).collect();
    cases.sort_by_key(|case| case.course);
    let gate = Gate { cases, data, run };
    let rank = |queries: &[Query], scope: Scope, top| ensemble.top_n(queries, scope, top);
    let scores;
    (findings.validation, scores) = gate.judge(model, rank, &ensemble.sources)?;
    Ok(Draft { sequence, tensor, voices, reranking, findings, scores })
}
