//! Times the sequence model's training steps, without hypergraphs. `compare_steps.py` runs this.
//!
//!     hhaocr cpu|cuda HOME course|concept
//!
//! It prints the seconds of one step and the batches themselves, so that a peer can take the same.

use std::error::Error;
use std::time::Instant;

use candle_core::Device;
use clap::ValueEnum;
use lmsrec::dataset::{Dataset, Step, Study, Task, Trails};
use lmsrec::models::Random;
use lmsrec::models::hhaocr::WINDOW;
use lmsrec::ops::gpu;
use lmsrec::store::Store;
use lmsrec::train::Settings;
use lmsrec::train::hhaocr::{Trainer, sequences};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use serde_json::json;

const STEPS: usize = 20;
const BATCH: usize = 256;

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [device, home, task] = &arguments[..] else {
        println!("benches/compare_steps.py runs this benchmark");
        return Ok(());
    };
    let device = if device == "cuda" { gpu::device()? } else { Device::Cpu };
    let (task, random) = (Task::from_str(task, false)?, &mut Random::seed_from_u64(0));
    let data = Dataset::read(&Store::open(home.as_ref())?.snapshot()?, task, &|_| Ok(()))?;
    let trails = Trails::new(&Vec::from_iter(data.studies.iter().map(Study::now)), &data.facts)?;
    let mut all = sequences(&trails.all);
    all.retain(|steps| steps.len() > 1);
    all.shuffle(random);
    let batches: Vec<_> = all.chunks_exact(BATCH).take(STEPS).collect();
    let settings =
        Settings { hypergraphs: false, horizon: 1, dropout: Some(0.2), ..Settings::of(task) };
    let mut seconds = Vec::new();
    rayon::scope(|_| -> candle_core::Result<()> {
        let mut trainer = Trainer::new(&all, &data.facts, &settings, None, random, &device)?;
        for _ in 0..5 {
            let start = Instant::now();
            trainer
                .prepare(&batches, random)?
                .iter()
                .try_for_each(|own| trainer.step(None, own))?;
            device.synchronize()?;
            seconds.push(start.elapsed().as_secs_f64() / batches.len() as f64);
        }
        Ok(())
    })?;
    seconds.sort_by(f64::total_cmp);
    let items = |steps: &&[Step]| {
        Vec::from_iter(steps.iter().rev().take(WINDOW + 1).rev().map(|own| own.item))
    };
    let batches =
        Vec::from_iter(batches.iter().map(|batch| Vec::from_iter(batch.iter().map(items))));
    let Settings { width, state_width, negatives, .. } = settings;
    println!(
        "{}",
        json!({"seconds": seconds[2], "items": data.items.len(), "width": width, "state_width": state_width, "negatives": negatives, "batches": batches})
    );
    Ok(())
}
