//! Times masked Top-10 on vectors from a file. `compare.py` writes that file and runs this.
//!
//!     top_n cpu|cuda INPUT.safetensors OUTPUT.safetensors
//!
//! It prints the median seconds, and writes the items. As in the peers' timings, the inputs are
//! on the device already and the lists stay there.

use std::collections::HashMap;
use std::error::Error;
use std::time::Instant;

use candle_core::{Device, Tensor, safetensors};
use lmsrec::ops::{ItemIndex, Jagged, Mask, Matrix, gpu};

const TOP: usize = 10;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [device, input, output] = &arguments[..] else {
        println!("benches/compare.py runs this benchmark");
        return Ok(());
    };
    let (device, runs) = if device == "cuda" { (gpu::device()?, 31) } else { (Device::Cpu, 5) };
    let tensors = safetensors::load(input, &Device::Cpu)?;
    let matrix = |name: &str| Matrix::new(tensors[name].to_device(&device)?);
    let (queries, vectors) = (matrix("queries")?, matrix("vectors")?);
    let (starts, seen) = (tensors["starts"].to_vec1::<u32>()?, tensors["seen"].to_vec1::<u32>()?);
    let seen: Jagged =
        starts.windows(2).map(|row| seen[row[0] as usize..row[1] as usize].to_vec()).collect();
    let (seen, bias) = (Mask::new(seen, &device)?, Matrix::zeros((vectors.rows(), 1), &device)?);
    let index = ItemIndex::new(&vectors, &bias)?;
    let search = || rayon::scope(|_| index.top_n(&queries, &seen, &[], TOP));

    let items: Vec<u32> = search()?.lists()?.iter().flatten().map(|entry| entry.0).collect();
    let items = Tensor::from_vec(items, (queries.rows(), TOP), &Device::Cpu)?;
    safetensors::save(&HashMap::from([("items", items)]), output)?;
    let mut seconds = Vec::new();
    for _ in 0..runs {
        let start = Instant::now();
        let _lists = search()?;
        device.synchronize()?;
        seconds.push(start.elapsed().as_secs_f64());
    }
    seconds.sort_by(f64::total_cmp);
    println!("{}", seconds[runs / 2]);
    Ok(())
}
