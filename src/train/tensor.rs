//! Training TTRKRec's tensor stage: first on the earlier activity, and then on all of it.

use super::Run;
use super::ttrkrec::Settings;
use crate::dataset::{Dataset, Study, StudySoFar};
use crate::error::Result;
use crate::models::ttrkrec::{Slicer, StageConfig, TensorStage};
use crate::models::tucker::{Fibres, Tucker};
use crate::models::{Named, Random};
use crate::ops::Matrix;
use crate::progress::Stage;

pub(super) struct Decomposition {
    pub slicer: Slicer,
    settings: Settings,
    tucker: Option<Tucker>,
    /// The tensor that it was first fitted to, and the learner factor that came of that.
    first: Option<(Fibres, Matrix)>,
}

impl Decomposition {
    pub fn new(data: &Dataset, settings: Settings) -> Self {
        let everything: Vec<StudySoFar> = data.studies.iter().map(Study::now).collect();
        let slicer =
            Slicer::fit(&everything, data.items.len(), &settings.signals, settings.min_seconds);
        Self { slicer, settings, tucker: None, first: None }
    }

    /// Fits it to the same learners' activity so far, unless their tensor is empty.
    pub fn update(
        &mut self,
        learners: &[StudySoFar],
        run: &Run,
        random: &mut Random,
    ) -> Result<Option<(StageConfig, Named)>> {
        let (Self { slicer, settings, tucker, first }, Run { device, compute, report, .. }) =
            (self, run);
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
        for done in (0..settings.iterations).take_while(|_| !run.is_over()) {
            report(Stage::Decomposing.at(done, settings.iterations))?;
            compute.run(|| tucker.refine(&fibres, settings.refinement()))?;
        }
        let mut shares = vec![0.0; slicer.scales.len()];
        for (place, _) in tensor.cells() {
            shares[place[slicer.kept.len()] as usize] += 1.0 / learners.len() as f32;
        }
        let (fibres, features) = first.get_or_insert((fibres, tucker.learners.clone()));
        let alignment = tucker.alignment(fibres, features, settings.tensor_l2)?;
        let config = StageConfig {
            signals: slicer.signals.clone(),
            kept: slicer.kept.clone(),
            ranks: [tucker.concepts.columns(), tucker.learners.columns()],
        };
        Ok(Some((
            config,
            TensorStage::fold(tucker, slicer, settings.tensor_l2, &shares, alignment)?,
        )))
    }
}
