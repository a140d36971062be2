//! Sources propose candidates, their lists are fused, and a transformer re-ranks the best of them
//! from their evidence. That is `auto`; `hhaocr` and each count model are one source alone.

mod evidence;
mod names;
mod tally;

use candle_core::{Device, Result, bail};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub use evidence::{Columns, Row};
pub use names::{Evidence, Source, Voice};
pub use tally::Tally;

use self::tally::{DEPTH, Learner, Scratch};
use super::counts::Counts;
use super::hhaocr::{self, Hhaocr};
use super::reranker::{self, Reranker};
use super::ttrkrec::{StageConfig, TensorStage};
use super::{Named, Query, Ranking, Scope, Weights, continue_with};
use crate::ops::map_parts;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Config {
    pub sequence: Option<hhaocr::Config>,
    pub tensor: Option<StageConfig>,
    /// Each with its weight in the fusion.
    pub voices: Vec<(Voice, f32)>,
    pub reranking: Option<Reranking>,
    /// Whether the networks score only what the other sources propose, and not the whole catalogue.
    pub shortlisted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reranking {
    /// How many of the fused items are re-ranked.
    pub candidates: usize,
    pub columns: Columns,
    pub network: reranker::Config,
}

pub struct Sources {
    pub counts: Counts,
    pub sequence: Option<Hhaocr>,
    pub tensor: Option<TensorStage>,
    shortlisted: bool,
    /// What finished tallies have left, since setting up a new one takes time by the catalogue's size.
    spare: Mutex<Vec<Scratch>>,
}

/// How much of the sources a piece of work needs.
#[derive(Clone, Copy)]
pub struct Needs<'a> {
    pub voices: &'a [(Voice, f32)],
    pub top: usize,
}

impl Sources {
    pub fn of(counts: Counts) -> Self {
        Self::new(counts, (None, None), false)
    }

    pub fn new(
        counts: Counts,
        (sequence, tensor): (Option<Hhaocr>, Option<TensorStage>),
        shortlisted: bool,
    ) -> Self {
        Self { counts, sequence, tensor, shortlisted, spare: Mutex::default() }
    }

    /// What `work` makes of each learner's tally. Uses the threads of the current rayon pool, if any.
    pub fn for_each<T: Send>(
        &self,
        queries: &[Query],
        scope: Scope,
        Needs { voices, top }: Needs,
        work: impl Fn(&mut Tally) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let trails = map_parts(queries, |query| Ok(scope.trail(query)))?;
        let speaks = |wanted| voices.iter().any(|voice| voice.0 == wanted);
        let alone = if let [(voice, _)] = voices { Some(*voice) } else { None };
        let depth = if alone.is_some() { top } else { top.max(DEPTH) };
        let shortlists = self.shortlisted && alone.is_none();
        let searched = |depth| if shortlists { 0 } else { depth };
        let sequence = self.sequence.as_ref().filter(|_| speaks(Voice::Sequence));
        let sequence =
            sequence.map(|own| own.propose(&trails, queries, scope.closed, searched(depth)));
        let tensor = self.tensor.as_ref().filter(|_| speaks(Voice::Tensor));
        let tensor = tensor.map(|stage| stage.propose(queries, scope.closed, searched(DEPTH)));
        let (sequence, tensor) = (sequence.transpose()?, tensor.transpose()?);
        let learners = queries.iter().zip(&trails).enumerate().map(|(i, (query, trail))| Learner {
            query,
            trail,
            sequence: sequence.as_ref().map(|proposals| &proposals[i]),
            tensor: tensor.as_ref().map(|proposals| &proposals[i].0),
        });
        let learners: Vec<Learner> = learners.collect();
        let mut closed = vec![false; scope.facts.items()];
        scope.closed.iter().for_each(|&item| closed[item as usize] = true);
        let done = map_parts(&learners.chunks(128).collect::<Vec<_>>(), |part| {
            let mut tally = Tally::new(self, scope, &closed, part[0]);
            let each = part.iter().map(|&learner| {
                tally.turn_to(learner);
                tally.count(alone);
                if shortlists {
                    tally.shortlist(depth)?;
                }
                work(&mut tally)
            });
            each.collect::<Result<Vec<_>>>()
        })?;
        Ok(done.into_iter().flatten().collect())
    }

    /// Each learner's `top` items by these voices, without re-ranking.
    pub fn fused(&self, queries: &[Query], scope: Scope, needs: Needs) -> Result<Vec<Ranking>> {
        self.for_each(queries, scope, needs, |tally| Ok(tally.fused(needs.voices, needs.top)))
    }
}

/// A trained model, resident on one device.
pub struct Ensemble {
    pub sources: Sources,
    pub voices: Vec<(Voice, f32)>,
    reranker: Option<(Reranking, Reranker)>,
}

impl Ensemble {
    pub fn new(config: &Config, counts: Counts, matrices: &Named, device: &Device) -> Result<Self> {
        let (Config { sequence, tensor, voices, reranking, shortlisted }, items) =
            (config, counts.items());
        let weights = &mut Weights::stored(matrices, device);
        let sequence = sequence.as_ref().map(|config| Hhaocr::new(config, items, weights));
        let sequence = sequence.transpose()?;
        let tensor = tensor.as_ref().map(|config| TensorStage::new(config, items, weights));
        let tensor = tensor.transpose()?;
        let model =
            Self::of(Sources::new(counts, (sequence, tensor), *shortlisted), voices.clone());
        reranking.iter().try_fold(model, |model, config| model.reranked(config, weights))
    }

    pub fn of(sources: Sources, voices: Vec<(Voice, f32)>) -> Self {
        Self { sources, voices, reranker: None }
    }

    pub fn reranked(self, config: &Reranking, weights: &mut Weights) -> Result<Self> {
        let network = &config.network;
        if config.columns.widths() != (network.evidence, network.features) {
            bail!("the re-ranker does not fit its evidence");
        }
        Ok(Self { reranker: Some((config.clone(), Reranker::new(network, &[], weights)?)), ..self })
    }

    /// Each learner's best items. Past the candidates a list goes on in fused order, so a short
    /// list is the start of a long one.
    pub fn top_n(&self, queries: &[Query], scope: Scope, top: usize) -> Result<Vec<Ranking>> {
        let (sources, voices) = (&self.sources, &self.voices[..]);
        let Some((Reranking { candidates, columns, .. }, reranker)) = &self.reranker else {
            return sources.fused(queries, scope, Needs { voices, top });
        };
        let needs = Needs { voices, top: top.max(*candidates) };
        let found = sources.for_each(queries, scope, needs, |tally| {
            let mut items: Vec<u32> = tally.fused(voices, needs.top).iter().map(|e| e.0).collect();
            let rest = items.split_off(items.len().min(*candidates));
            let rows = tally.evidence(&items)?;
            Ok((columns.shortlist(items, &rows), rest))
        })?;
        let lists = reranker.rank(&found.iter().map(|found| &found.0).collect::<Vec<_>>())?;
        map_parts(&Vec::from_iter(lists.iter().zip(&found)), |(list, (_, rest))| {
            // Eq. 11: a score is the log of the item's share among the candidates.
            let best = list.first().map_or(0.0, |entry| entry.1);
            let total = best + list.iter().map(|entry| (entry.1 - best).exp()).sum::<f32>().ln();
            let mut list = list.iter().take(top).map(|entry| (entry.0, entry.1 - total)).collect();
            continue_with(&mut list, rest.iter().copied(), top);
            Ok(list)
        })
    }
}
