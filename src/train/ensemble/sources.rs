//! Fitting those sources that the data and the time allow, without the held-out items.

use std::time::Instant;

use strum::VariantArray;

use super::FEWEST_TO_LEARN;
use crate::dataset::Dataset;
use crate::error::{Result, Status};
use crate::models::ensemble::{Source, Sources};
use crate::models::hhaocr::Hhaocr;
use crate::models::ttrkrec::TensorStage;
use crate::models::{Random, Weights};
use crate::train::fit::Stopping;
use crate::train::hhaocr::{self, Sequence};
use crate::train::holdout::{Holdout, sample};
use crate::train::tensor::Decomposition;
use crate::train::{Findings, ModelChoice, Run, Settings, count, ttrkrec};

/// With fewer steps to predict, a network would learn less than the counts know.
const FEWEST_TARGETS: usize = 2000;
/// The cases that decide when the sequence model stops.
const STOPPING_CASES: usize = 5000;
/// The steps of Eq. 4. The tensor stage is one voice among many, so it need not converge.
const TENSOR_ITERATIONS: usize = 10;

pub(super) struct Fitted {
    /// Those that the model uses, and all that were fitted.
    pub sources: Vec<Source>,
    pub fitted: Sources,
    /// What the networks can be brought up to date from.
    pub sequence: Option<Sequence>,
    pub tensor: Option<Decomposition>,
}

fn sources_of(model: ModelChoice, settings: &Settings) -> Vec<Source> {
    let all = Source::VARIANTS.iter().filter(|source| !settings.without.contains(source));
    model.voice().map_or_else(|| all.copied().collect(), |voice| vec![voice.source()])
}

pub(super) fn decomposition(data: &Dataset) -> Decomposition {
    Decomposition::new(
        data,
        ttrkrec::Settings { iterations: TENSOR_ITERATIONS, ..Default::default() },
    )
}

/// For the model that `findings` says serves.
pub(super) fn fit_sources(
    data: &Dataset,
    holdout: &Holdout,
    findings: &mut Findings,
    settings: &Settings,
    run: &Run,
    random: &mut Random,
) -> Result<Fitted> {
    let model = findings.serves;
    let (start, items, auto) = (Instant::now(), data.items.len(), model == ModelChoice::Auto);
    let (trails, counts) = count(&holdout.earlier, data, settings, run)?;

    let (mut sources, sequences) = (sources_of(model, settings), hhaocr::sequences(&trails.all));
    // Otherwise cases lie in the past, and see days that a learner who is here now cannot.
    sources.retain(|&source| source != Source::Time || holdout.by_time);
    let has_time = run.deadline.is_none_or(|end| Instant::now() + 8 * start.elapsed() < end);
    let learnable =
        hhaocr::targets(&sequences) >= FEWEST_TARGETS && holdout.training.len() >= FEWEST_TO_LEARN;
    if auto && !(learnable && has_time) {
        sources.retain(|source| !matches!(source, Source::Sequence | Source::Tensor));
        let lacking = if learnable { "time" } else { "data" };
        findings.notes.push(format!(
            "there was too little {lacking} for the sequence model and the tensor stage"
        ));
    }
    let mut tensor = sources.contains(&Source::Tensor).then(|| decomposition(data));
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
    let networks = (network.transpose()?, stage.transpose()?);
    let fitted = Sources::new(counts, networks, settings.shortlists(items));
    Ok(Fitted { sources, fitted, sequence, tensor })
}
