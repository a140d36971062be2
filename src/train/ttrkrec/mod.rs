//! Training `ttrkrec`.
//!
//! The tensor stage is fitted to the earlier part of each learner's activity, and the re-ranker
//! learns from the later part, which that stage has not seen. Then the decomposition is refined on
//! everything. That moves its features, so a linear map leads back to those that the re-ranker knows.

mod cuts;
mod settings;

use rand::seq::SliceRandom;

pub use settings::Settings;

use self::cuts::{cuts, targets};
use super::fit::{LearningCurve, fit, validation_size};
use super::reranker::{Epochs, Example, Trainer};
use super::{Run, Trained};
use crate::dataset::{ConceptData, Study, StudySoFar};
use crate::error::{Result, Status};
use crate::models::ttrkrec::{Config, EVIDENCE, Query, Slicer, TensorStage, Ttrkrec};
use crate::models::tucker::{Fibres, Tucker};
use crate::models::{Named, Network, Random, Weights, reranker};
use crate::ops::Matrix;
use crate::progress::Stage;

/// The most learners whose later activity trains the re-ranker.
const MOST_CUT_LEARNERS: usize = 10_000;

pub(super) fn train(
    mut data: ConceptData,
    settings: &Settings,
    run: &Run,
    random: &mut Random,
) -> Result<Trained> {
    data.studies.shuffle(random);
    let everything: Vec<StudySoFar> = data.studies.iter().map(Study::now).collect();
    let slicer =
        Slicer::fit(&everything, data.items.len(), &settings.signals, settings.min_seconds);
    let mut notes = Vec::new();
    if !settings.signals.iter().all(|signal| slicer.kept.contains(signal)) {
        let dropped: Vec<_> =
            settings.signals.iter().filter(|signal| !slicer.kept.contains(signal)).collect();
        notes.push(format!(
            "the signals {} do not vary in the data, so their modes were dropped",
            serde_json::json!(dropped)
        ));
    }
    let mut stage = Decomposition { slicer: &slicer, settings, run, tucker: None, first: None };
    let mut second = None;
    if settings.rerank {
        second = train_reranker(&data, &mut stage, random)?;
        notes.extend(second.is_none().then(|| {
            "there is too little activity for a re-ranker, so the tensor stage serves alone".into()
        }));
    }
    let Some((mut matrices, ranks)) = stage.update(&everything, random)? else {
        return Err(Status::NotEnoughData.error(
            "no learner has activity on a concept yet, or on a resource that teaches one; import or record some",
        ));
    };
    matrices.push(Ttrkrec::facts(&data, &slicer)?);
    let (reranker, curve) = second.map_or_else(Default::default, |(config, weights, curve)| {
        matrices.extend(weights);
        (Some(config), curve)
    });
    let Slicer { signals, kept, .. } = slicer;
    let network = Network::Ttrkrec(Config {
        signals,
        kept,
        ranks,
        candidates: settings.candidates,
        reranker,
    });
    Ok(Trained { network, learners: data.studies.len(), items: data.items, matrices, curve, notes })
}

/// The tensor stage in training.
struct Decomposition<'a> {
    slicer: &'a Slicer,
    settings: &'a Settings,
    run: &'a Run<'a>,
    tucker: Option<Tucker>,
    /// The tensor that it was first fitted to, and the learner factor that came of that.
    first: Option<(Fibres, Matrix)>,
}

impl Decomposition<'_> {
    /// Fits it to the same learners' activity so far, and gives the matrices and ranks of a
    /// [`TensorStage`], unless the tensor is empty.
    fn update(
        &mut self,
        learners: &[StudySoFar],
        random: &mut Random,
    ) -> Result<Option<(Named, [usize; 2])>> {
        let Self { slicer, settings, run: Run { device, compute, report }, tucker, first } = self;
        let tensor = slicer.tensor(learners);
        if tensor.cells().len() == 0 {
            return Ok(None);
        }
        let fibres = Fibres::new(&tensor, device)?;
        let ranks: Vec<usize> = tensor.modes.iter().map(|mode| settings.rank(mode.1)).collect();
        let tucker = match tucker {
            Some(tucker) => tucker,
            None => tucker
                .insert(compute.run(|| Tucker::hosvd(&tensor, &fibres, &ranks, random, device))?),
        };
        for done in 0..settings.iterations {
            report(Stage::Decomposing.at(done, settings.iterations))?;
            compute.run(|| tucker.refine(&fibres, settings.refinement()))?;
        }
        let mut shares = vec![0.0; slicer.scales.len()];
        for (place, _) in tensor.cells() {
            shares[place[slicer.kept.len()] as usize] += 1.0 / learners.len() as f32;
        }
        let (fibres, features) = first.get_or_insert((fibres, tucker.learners.clone()));
        let alignment = tucker.alignment(fibres, features, settings.tensor_l2)?;
        let matrices = TensorStage::fold(tucker, slicer, settings.tensor_l2, &shares, alignment)?;
        Ok(Some((matrices, [tucker.concepts.columns(), tucker.learners.columns()])))
    }
}

/// Gives nothing where there is nothing to learn from.
fn train_reranker(
    data: &ConceptData,
    first: &mut Decomposition,
    random: &mut Random,
) -> Result<Option<(reranker::Config, Named, LearningCurve)>> {
    let (settings, run) = (first.settings, first.run);
    let cut: Vec<(&Study, Vec<usize>)> =
        data.studies.iter().take(MOST_CUT_LEARNERS).map(|study| (study, cuts(study))).collect();
    let earlier = cut.iter().map(|(study, cuts)| study.before(cuts[0]));
    let earlier: Vec<StudySoFar> =
        earlier.chain(data.studies[cut.len()..].iter().map(Study::now)).collect();
    let Some((matrices, ranks)) = first.update(&earlier, random)? else { return Ok(None) };
    let stage = TensorStage::new(
        first.slicer.clone(),
        ranks,
        &mut Weights::stored(&matrices, &run.device),
    )?;

    let examples = |learners: &[(&Study, Vec<usize>)]| -> Result<Vec<Example>> {
        let mut examples = Vec::new();
        for (done, block) in (0..).step_by(512).zip(learners.chunks(512)) {
            (run.report)(Stage::Recommending.at(done, learners.len()))?;
            let case = |study, cut| {
                let excluded = Study::before(study, cut).done(&data.completable);
                let targets = targets(study, cut, &excluded);
                (!targets.is_empty())
                    .then(|| (Query { study: study.before(cut), excluded }, targets))
            };
            let cases = block
                .iter()
                .flat_map(|(study, cuts)| cuts.iter().filter_map(|&cut| case(study, cut)));
            let (queries, targets): (Vec<_>, Vec<_>) = cases.unzip();
            let proposals =
                run.compute.run(|| stage.propose(&queries, &[], settings.candidates))?;
            let lists = proposals.iter().map(|proposal| proposal.shortlist(settings.candidates));
            examples.extend(lists.zip(targets).map(|(list, targets)| Example { list, targets }));
        }
        Ok(examples)
    };
    let validation_learners = validation_size(cut.len()).unwrap_or(0);
    let (validation, all) =
        (examples(&cut[..validation_learners])?, examples(&cut[validation_learners..])?);
    let examples: Vec<&Example> = all.iter().filter(|example| example.has_a_hit()).collect();
    if examples.is_empty() {
        return Ok(None);
    }
    let config = reranker::Config {
        width: settings.width,
        evidence: EVIDENCE,
        features: ranks[1],
        order: settings.order,
    };
    let descent = (settings.loss, settings.learning_rate, settings.l2);
    let trainer = Trainer::new(&config, &data.order, descent, random, &run.device)?;
    let (order, batch, validation) = (&data.order, settings.batch, &validation);
    let mut epochs =
        Epochs { trainer, order, batch, examples, validation, validation_learners, run };
    let (weights, curve) = fit(&mut epochs, settings.max_epochs, run, random)?;
    Ok(Some((config, weights, curve)))
}
