//! Times TTRKRec's two stages. `compare_ttrkrec.py` runs this.
//!
//!     ttrkrec cpu|cuda step CONCEPTS                 one step of the re-ranker, in seconds
//!     ttrkrec cpu|cuda decompose HOME OUTPUT.csv     seconds, relative error, shape and ranks
//!
//! The second also writes the tensor's cells, so that a peer can decompose the same one.

use std::error::Error;
use std::io::{BufWriter, Write};
use std::time::Instant;

use candle_core::Device;
use lmsrec::dataset::{Dataset, Study, Task};
use lmsrec::models::Random;
use lmsrec::models::reranker::{Config, Shortlist};
use lmsrec::models::ttrkrec::{EVIDENCE, Slicer};
use lmsrec::models::tucker::{Fibres, Tucker};
use lmsrec::ops::gpu;
use lmsrec::store::Store;
use lmsrec::train::reranker::{Descent, Example, Trainer};
use lmsrec::train::ttrkrec::Settings;
use rand::{RngExt, SeedableRng};
use serde_json::json;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let device = if arguments.first().is_some_and(|name| name == "cuda") {
        gpu::device()?
    } else {
        Device::Cpu
    };
    let random = &mut Random::seed_from_u64(0);
    rayon::scope(|_| match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [_, "step", items] => step(items.parse()?, random, &device),
        [_, "decompose", home, output] => decompose(home, output, random, &device),
        _ => Ok(writeln!(std::io::stdout(), "benches/compare_ttrkrec.py runs this benchmark")?),
    })
}

fn step(items: u32, random: &mut Random, device: &Device) -> Result<()> {
    const STEPS: u32 = 100;
    let Settings { width, max_rank, candidates, batch, loss, learning_rate, l2, .. } =
        Settings::default();
    let mut example = |_| {
        let items: Vec<u32> = (0..candidates).map(|_| random.random_range(0..items)).collect();
        let mut numbers = |count| (0..count).map(|_| random.random()).collect();
        let targets = items[..5].iter().map(|&item| (item, 0.2)).collect();
        Example {
            list: Shortlist {
                items,
                evidence: numbers(candidates * EVIDENCE),
                features: numbers(max_rank),
            },
            targets,
        }
    };
    let examples: Vec<Example> = (0..batch).map(&mut example).collect();
    let (batch, order): (Vec<&Example>, Vec<u32>) =
        (examples.iter().collect(), (0..items).collect());
    let config =
        Config { width, evidence: EVIDENCE, features: max_rank, embedding: true, order: true };
    let mut trainer =
        Trainer::new(&config, &order, Descent { loss, rate: learning_rate, l2 }, random, device)?;
    let mut seconds = Vec::new();
    for _ in 0..5 {
        let start = Instant::now();
        (0..STEPS).try_for_each(|_| trainer.step(&batch))?;
        device.synchronize()?;
        seconds.push((start.elapsed() / STEPS).as_secs_f64());
    }
    seconds.sort_by(f64::total_cmp);
    println!("{}", seconds[2]);
    Ok(())
}

fn decompose(home: &str, output: &str, random: &mut Random, device: &Device) -> Result<()> {
    let settings = Settings::default();
    let tensor = {
        let data =
            Dataset::read(&Store::open(home.as_ref())?.snapshot()?, Task::Concept, &|_| Ok(()))?;
        let learners: Vec<_> = data.studies.iter().map(Study::now).collect();
        Slicer::fit(&learners, data.items.len(), &settings.signals, 0.0).tensor(&learners)
    };
    let mut cells = BufWriter::new(std::fs::File::create(output)?);
    for (place, count) in tensor.cells() {
        place.iter().try_for_each(|index| write!(cells, "{index},"))?;
        writeln!(cells, "{count}")?;
    }
    cells.flush()?;

    let shape: Vec<usize> = tensor.modes.iter().map(|mode| mode.1).collect();
    let ranks: Vec<usize> = shape.iter().map(|&size| settings.rank(size)).collect();
    let start = Instant::now();
    let fibres = Fibres::new(&tensor, device)?;
    let mut tucker = Tucker::hosvd(&tensor, &fibres, &ranks, random, device)?;
    (0..settings.iterations).try_for_each(|_| tucker.refine(&fibres, settings.refinement()))?;
    let (seconds, error) = (start.elapsed().as_secs_f64(), tucker.relative_error(&fibres)?);
    println!("{}", json!({"seconds": seconds, "error": error, "shape": shape, "ranks": ranks}));
    Ok(())
}
