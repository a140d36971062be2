//! Bringing the active model up to date with a few new events, instead of training one anew.
//!
//! The counts and the tensor stage are fitted again, and the sequence model goes on for part of an
//! epoch. The voices' weights and the re-ranker stay, since what they read keeps its meaning.

use super::sources::decomposition;
use super::{Parts, Trained};
use crate::dataset::{Dataset, Study, StudySoFar};
use crate::error::Result;
use crate::models::ensemble::Config;
use crate::models::reranker::Reranker;
use crate::models::{Network, Random, Weights};
use crate::train::hhaocr::{self, Checkpoint};
use crate::train::{Active, Findings, Run, Settings, Update, count};

/// A smaller site is trained anew in seconds.
const FEWEST_CONTACTS: usize = 50_000;
/// How far the contacts may have grown or shrunk since a full run, and the most updates after one.
const MOST_CHANGE: f64 = 0.1;
const MOST_UPDATES: u32 = 6;

/// `None` where a full run is due.
pub(in crate::train) fn update(
    data: &Dataset,
    active: &Active,
    settings: &Settings,
    run: &Run,
    random: &mut Random,
) -> Result<Option<Trained>> {
    let (training, description) = (&active.training, &active.file.description);
    let first = Update { from: active.version, contacts: training.contacts, count: 0 };
    let so_far = training.findings.update.unwrap_or(first);
    let change = (data.contacts() as f64 / so_far.contacts as f64 - 1.0).abs();
    let is_new = |study: &Study| study.contacts.iter().any(|own| own.arrival > active.arrival);
    let is_due = data.contacts() < FEWEST_CONTACTS
        || !data.studies.iter().any(is_new)
        || change > MOST_CHANGE
        || so_far.count >= MOST_UPDATES
        || description.all_chosen != data.all_chosen;
    let (Network::Ensemble(config @ Config { sequence: Some(shape), .. }), false) =
        (&description.network, is_due)
    else {
        return Ok(None);
    };
    let Some(start) = Checkpoint::stored(&active.file.parts, &active.numbers)? else {
        return Ok(None);
    };
    let everything: Vec<StudySoFar> = data.studies.iter().map(Study::now).collect();
    let (trails, counts) = count(&everything, data, settings, run)?;
    let of_learners = |wanted| {
        let trails = trails.all.iter().zip(&data.studies);
        hhaocr::sequences(trails.filter(|own| is_new(own.1) == wanted).map(|own| own.0))
    };
    let job = hhaocr::Job { facts: &data.facts, settings, run: &run.share(0.8) };
    let Some(sequence) = job.refresh(&start, shape, [true, false].map(of_learners), random)? else {
        return Ok(None);
    };
    drop((start, trails));
    let tensor =
        config.tensor.as_ref().map(|_| decomposition(data).update(&everything, run, random));
    let stored = active.file.parts.matrices()?;
    let reranking = config.reranking.clone().map(|reranking| {
        let mut weights = Weights::stored(&stored, &run.device);
        Reranker::new(&reranking.network, &[], &mut weights).map(|_| (reranking, weights.take()))
    });
    let parts = Parts {
        sequence: Some(sequence),
        tensor: tensor.transpose()?.flatten(),
        voices: config.voices.clone(),
        reranking: reranking.transpose()?,
        shortlisted: config.shortlisted,
    };
    let update = Some(Update { count: so_far.count + 1, ..so_far });
    let findings = Findings { update, notes: Vec::new(), ..training.findings.clone() };
    Ok(Some(parts.trained(counts, findings)?))
}
