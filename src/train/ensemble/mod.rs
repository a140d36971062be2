//! Training `auto`, and the models that are one of its sources alone.

mod reranking;

use std::time::Instant;

use strum::VariantArray;

use super::fit::Stopping;
use super::gate::Gate;
use super::hhaocr::{self, Sequence};
use super::holdout::{Case, Holdout, Reach, sample};
use super::tensor::Decomposition;
use super::{Findings, ModelChoice, Run, Settings, Trained, count, ttrkrec};
use crate::dataset::{Dataset, Study, StudySoFar};
use crate::error::{Result, Status};
use crate::models::ensemble::{Config, Ensemble, Reranking, Source, Sources, Voice};
use crate::models::hhaocr::Hhaocr;
use crate::models::ttrkrec::TensorStage;
use crate::models::{Named, Network, Random, Weights};

/// With fewer steps to predict, or fewer cases, a network would learn less than the counts know.
const FEWEST_TARGETS: usize = 2000;
const FEWEST_CASES: usize = 300;
/// The cases that decide when the sequence model stops.
const STOPPING_CASES: usize = 5000;
/// The steps of Eq. 4. The tensor stage is one voice among many, so it need not converge.
const TENSOR_ITERATIONS: usize = 10;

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
    let (tensor, tensor_matrices) = tensor.transpose()?.flatten().unzip();
    if let Some(start) = &sequence {
        let job = hhaocr::Job { facts: &data.facts, settings, run: &run.share(0.9) };
        sequence = Some(job.update(start, hhaocr::sequences(&trails.all), random)?);
    }
    let (sequence, sequence_matrices) = sequence.map(|own| (own.config, own.matrices)).unzip();
    let (reranking, reranker_matrices) = reranking.unzip();
    let matrices = [sequence_matrices, tensor_matrices, reranker_matrices]
        .into_iter()
        .flatten()
        .flatten()
        .collect();
    let config = Config { sequence, tensor, voices, reranking };
    Ok(Trained { network: Network::Ensemble(config), counts, matrices, findings })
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

fn sources_of(model: ModelChoice, settings: &Settings) -> Vec<Source> {
    let all = Source::VARIANTS.iter().filter(|source| !settings.without.contains(source));
    model.voice().map_or_else(|| all.copied().collect(), |voice| vec![voice.source()])
}

fn draft(
    data: &Dataset,
    holdout: &Holdout,
    model: ModelChoice,
    settings: &Settings,
    run: &Run,
    random: &mut Random,
) -> Result<Draft> {
    let (start, items, auto) = (Instant::now(), data.items.len(), model == ModelChoice::Auto);
    let mut findings = Findings { serves: model, ..Findings::default() };
    let (trails, counts) = count(&holdout.earlier, data, settings, run)?;

    let (mut sources, sequences) = (sources_of(model, settings), hhaocr::sequences(&trails.all));
    let has_time = run.deadline.is_none_or(|end| Instant::now() + 8 * start.elapsed() < end);
    let learnable =
        hhaocr::targets(&sequences) >= FEWEST_TARGETS && holdout.training.len() >= FEWEST_CASES;
    if auto && !(learnable && has_time) {
        sources.retain(|source| !matches!(source, Source::Sequence | Source::Tensor));
        let lacking = if learnable { "time" } else { "data" };
        findings.notes.push(format!(
            "there was too little {lacking} for the sequence model and the tensor stage"
        ));
    }
    let iterations = TENSOR_ITERATIONS;
    let mut tensor = sources
        .contains(&Source::Tensor)
        .then(|| Decomposition::new(data, ttrkrec::Settings { iterations, ..Default::default() }));
    let stage =
        tensor.as_mut().map(|tensor| tensor.update(&holdout.earlier, &run.share(0.1), random));
    let stage = stage.transpose()?.flatten().map(|(config, matrices)| {
        TensorStage::new(&config, items, &mut Weights::stored(&matrices, &run.device))
    });
    let mut sequence = None;
    if sources.contains(&Source::Sequence) {
        if hhaocr::targets(&sequences) == 0 && holdout.training.is_empty() {
            return Err(Status::NotEnoughData.error(
                "no learner has two items yet, so there is no next one to learn from; import or record more events",
            ));
        }
        // The re-ranker makes up for what the last few epochs would add.
        let gain = if auto { 0.01 } else { 0.003 };
        let stopping = Stopping { max_epochs: settings.max_epochs, patience: 2, gain };
        let job = hhaocr::Job {
            facts: &data.facts,
            settings,
            run: &run.share(if auto { 0.6 } else { 0.9 }),
        };
        let (trained, curve) =
            job.train(sequences, sample(&holdout.training, STOPPING_CASES), stopping, random)?;
        (sequence, findings.sequence) = (Some(trained), Some(curve));
    }
    let network = sequence.as_ref().map(|Sequence { config, matrices, .. }| {
        Hhaocr::new(config, items, &mut Weights::stored(matrices, &run.device))
    });
    let fitted = Sources { counts, sequence: network.transpose()?, tensor: stage.transpose()? };

    let job = reranking::Job { data, holdout, sources: &sources, fitted: &fitted, settings, run };
    let voices =
        model.voice().map_or_else(|| job.weigh_voices(), |voice| Ok(vec![(voice, 1.0)]))?;
    let mut reranking = None;
    if auto && settings.rerank && holdout.training.len() >= FEWEST_CASES && !run.is_over() {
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
        .filter(|_| holdout.training.len() < FEWEST_CASES && sequence.is_none());
    let mut cases: Vec<&Case> = holdout.validation.iter().chain(spare).collect();
    cases.sort_by_key(|case| case.course);
    let gate = Gate { cases, data, run };
    let lists = gate.lists(|queries, scope, top| ensemble.top_n(queries, scope, top))?;
    let scores;
    (findings.validation, scores) = gate.judge(model, &lists, &ensemble.sources)?;
    Ok(Draft { sequence, tensor, voices, reranking, findings, scores })
}
