//! Training `ttrkrec`.
//!
//! The tensor stage is fitted to the earlier part of each learner's activity, and the re-ranker
//! learns from the later part, which that stage has not seen. Then the decomposition is refined on
//! everything. That moves its features, so a linear map leads back to those that the re-ranker knows.

mod settings;

use candle_core::Device;

pub use settings::Settings;

use super::fit::Stopping;
use super::gate::Gate;
use super::holdout::{Case, Holdout, Reach, for_cases};
use super::reranker::{self, Descent, Example};
use super::tensor::Decomposition;
use super::{Findings, ModelChoice, Run, Trained, count};
use crate::dataset::{Dataset, Study, StudySoFar};
use crate::error::{Result, Status};
use crate::models::ensemble::Sources;
use crate::models::reranker::Config as RerankerConfig;
use crate::models::ttrkrec::{Config, EVIDENCE, ORDER, TensorStage, Ttrkrec};
use crate::models::{Network, Query, Random, Scope, Weights};
use crate::ops::Matrix;

/// The moments of the future that the re-ranker learns to lift.
const HORIZON: usize = 10;

pub(super) fn train(
    data: &Dataset,
    settings: &Settings,
    run: &Run,
    random: &mut Random,
) -> Result<Trained> {
    let (items, order, defaults) = (data.items.len(), data.order(), super::Settings::of(data.task));
    let mut decomposition = Decomposition::new(data, settings.clone());
    let mut findings = Findings { serves: ModelChoice::Ttrkrec, ..Findings::default() };
    let kept = &decomposition.slicer.kept;
    let dropped: Vec<_> = settings.signals.iter().filter(|signal| !kept.contains(signal)).collect();
    if !dropped.is_empty() {
        findings.notes.push(format!(
            "the signals {} do not vary in the data, so their modes were dropped",
            serde_json::json!(dropped)
        ));
    }
    let places = order.iter().map(|&place| place as f32).collect();
    let mut matrices = vec![(ORDER.into(), Matrix::from_vec(places, 1, &Device::Cpu)?)];
    let (candidates, mut network) = (settings.candidates, None);

    let holdout = run.compute.run(|| Holdout::new(data, Reach::SecondHalf, HORIZON, random))?;
    if let Some((stage, first)) = decomposition.update(&holdout.earlier, &run.share(0.2), random)? {
        let proposer = TensorStage::new(&stage, items, &mut Weights::stored(&first, &run.device))?;
        let examples = |cases: &[Case]| -> Result<Vec<Example>> {
            let cases: Vec<&Case> = cases.iter().filter(|_| settings.rerank).collect();
            let proposals = for_cases(&cases, &data.facts, run, |queries, scope| {
                proposer.propose(queries, scope.closed, candidates)
            })?;
            let examples =
                proposals.into_iter().zip(cases).map(|((own, features), case)| Example {
                    list: features.shortlist(&own.list, candidates),
                    targets: case.targets.clone(),
                });
            Ok(examples.collect())
        };
        let Settings { width, loss, learning_rate: rate, l2, batch, max_epochs, .. } = *settings;
        let (features, embedding) = (stage.ranks[1], true);
        let config = RerankerConfig {
            width,
            evidence: EVIDENCE,
            features,
            embedding,
            order: settings.order,
        };
        let stopping = Stopping { max_epochs, patience: 2, gain: 0.003 };
        let job = reranker::Job {
            config: &config,
            order: &order,
            descent: Descent { loss, rate, l2 },
            batch,
            stopping,
        };
        let (training, validation) = (examples(&holdout.training)?, examples(&holdout.validation)?);
        if let Some((weights, curve)) = job.run(&training, &validation, &run.share(0.7), random)? {
            matrices.extend(weights);
            (network, findings.reranker) = (Some(config), Some(curve));
        }

        let config = Config { stage, candidates, reranker: network.clone() };
        let model = Ttrkrec::new(&config, items, &[first, matrices.clone()].concat(), &run.device)?;
        let gate = Gate { cases: holdout.validation.iter().collect(), data, run };
        let rank = |queries: &[Query], scope: Scope, top| model.top_n(queries, scope.closed, top);
        let baselines = Sources::of(count(&holdout.earlier, data, &defaults, run)?.1);
        findings.validation = gate.judge(ModelChoice::Ttrkrec, rank, &baselines)?.0;
    }
    if settings.rerank && network.is_none() {
        let note = "there is too little activity for a re-ranker, so the tensor stage serves alone";
        findings.notes.push(note.into());
    }

    let everything: Vec<StudySoFar> = data.studies.iter().map(Study::now).collect();
    let Some((stage, last)) = decomposition.update(&everything, run, random)? else {
        return Err(
            Status::NotEnoughData.error("no sitting is as long as the setting `min_seconds`")
        );
    };
    matrices.extend(last);
    let network = Network::Ttrkrec(Config { stage, candidates, reranker: network });
    Ok(Trained { network, counts: count(&everything, data, &defaults, run)?.1, matrices, findings })
}
