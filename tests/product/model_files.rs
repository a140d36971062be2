//! Publishing, loading and refusing model files.

use std::sync::Arc;

use candle_core::Device;
use lmsrec::models::ModelFile;
use lmsrec::ops::Matrix;
use lmsrec::{Engine, EngineOptions, Learners, LogLevel, Request, Status, TrainOptions};
use parking_lot::Mutex;
use proptest::prelude::*;

use crate::site::{Site, quick};
use crate::spellings::runner;

#[test]
fn a_model_file_serves_another_home_and_names_no_learner() {
    let (site, other) = (Site::with_campus(), Site::new());
    let path = site.train().path;
    // The other home meets the courses in another order, so its keys differ.
    let courses: Vec<String> = (0..48).rev().map(|n| format!("c{}{}\n", n / 6, n % 6)).collect();
    other.import(format!("course\n{}", courses.concat())).unwrap();
    other.import("learner,course\nl0,c00\nl0,c01\nl0,c02").unwrap();
    other.engine.load_model(path.as_ref()).unwrap();
    assert_eq!(other.list("l0", 20), site.list("l0", 20));
    assert!(other.engine.status().unwrap().models.is_empty());
    let text = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
    assert!(text.contains("c75") && !text.contains("l399"));
}

#[test]
fn an_engine_picks_up_a_model_that_another_one_trained() {
    let site = Site::trained();
    let version =
        || site.engine.recommend(Learners::All, &Request::default()).unwrap().model_version;
    assert_eq!(version(), Some(1));
    site.other(1).train(&TrainOptions { seed: 1, ..quick() }).unwrap();
    assert_eq!(version(), Some(2));
}

#[test]
fn a_damaged_or_newer_file_is_refused_and_the_old_model_serves() {
    let site = Site::with_campus();
    let good = std::fs::read(site.train().path).unwrap();
    let list = site.list("l0", 10);
    let replaced = |from: &[u8], to: &[u8]| {
        let at = good.windows(from.len()).position(|window| window == from).unwrap();
        [&good[..at], to, &good[at + from.len()..]].concat()
    };
    let mut flipped = good.clone();
    *flipped.last_mut().unwrap() ^= 1;
    for (bytes, status) in [
        (good[..good.len() / 2].to_vec(), Status::InvalidModel),
        (Vec::new(), Status::InvalidModel),
        (flipped, Status::InvalidModel),
        (replaced(b"c75", b"c76"), Status::InvalidModel),
        (replaced(br#"format\":1"#, br#"format\":2"#), Status::NewerFormat),
    ] {
        let error = site.engine.load_model(&site.file("bad.safetensors", bytes)).unwrap_err();
        assert!(error.status == status && error.message.contains("bad.safetensors"), "{error:?}");
    }
    assert_eq!(site.list("l0", 10), list);
}

#[test]
fn an_older_model_stands_in_for_a_damaged_active_one() {
    let site = Site::trained();
    let (list, warnings) = (site.list("l0", 10), Arc::new(Mutex::new(Vec::new())));
    let lines = warnings.clone();
    site.engine.set_log(Some(Arc::new(move |level, line| {
        lines.lock().extend((level == LogLevel::Warning).then(|| line.to_string()));
    })));
    let damages: [fn(&mut Vec<u8>); 2] =
        [|bytes| bytes.truncate(100), |bytes| *bytes.last_mut().unwrap() ^= 1];
    for (version, damage) in (2..).zip(damages) {
        let path = site.engine.train(&TrainOptions { seed: 1, ..quick() }).unwrap().path;
        assert_eq!(
            site.engine.recommend(Learners::All, &Request::default()).unwrap().model_version,
            Some(version)
        );
        // In place, while the engine has it mapped.
        let mut bytes = std::fs::read(&path).unwrap();
        damage(&mut bytes);
        std::fs::write(&path, bytes).unwrap();
        assert_eq!([site.list("l0", 10), site.list("l0", 10)], [list.clone(), list.clone()]);
        assert!(site.engine.status().unwrap().training_due["course"].contains("damaged"));
    }
    assert!(matches!(&warnings.lock()[..], [_, last] if last.contains("model 1 serves")));
}

/// Whoever makes a hostile file can give it the right checksum.
#[test]
fn a_hostile_model_is_refused_or_serves() {
    let (site, folder) =
        (Site::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/product/fixtures/1"));
    let names = ["course-auto", "concept-auto", "concept-ttrkrec"];
    let files = names.map(|name| std::fs::read(format!("{folder}/{name}.model")).unwrap());
    let history = site.file("guest.csv", "learner,concept\ng,k1\ng,k2\n");
    let histories = [history, site.file("more.csv", "learner,course\ng,c1\nh,c2\n")];
    let words =
        prop::sample::select(&[0_u32, 1, 23, 24, 1 << 20, 0x7f80_0000, 0x7fc0_0000, u32::MAX][..]);
    let cases = (0..files.len(), 0..3, any::<[prop::sample::Index; 2]>(), words);
    let result = runner(400).run(&cases, |(file, how, [which, place], word)| {
        let mut model = ModelFile::checked(files[file].clone()).unwrap();
        let task = model.description.task;
        if how == 0 {
            let text = serde_json::to_string(&model.description).unwrap();
            let starts = text.match_indices([':', '[', ',']).map(|own| own.0 + 1);
            let start = *which
                .get(&Vec::from_iter(starts.filter(|&at| text.as_bytes()[at].is_ascii_digit())));
            let rest = text[start..].trim_start_matches(|c: char| c.is_ascii_digit());
            let number = u64::from(word) << (32 * place.index(2));
            let Ok(description) =
                serde_json::from_str(&format!("{}{number}{rest}", &text[..start]))
            else {
                return Ok(());
            };
            model.description = description;
        } else {
            let tensors = safetensors::SafeTensors::deserialize(&files[file]).unwrap();
            let mut names = tensors.names();
            names.sort_unstable();
            let name = if how == 1 { *which.get(&names) } else { "catalogue" };
            let mut bytes = model.parts.array::<u8>(name).unwrap().to_vec();
            let (size, start) = if how == 1 {
                (4, place.index(bytes.len() / 4 + 1) * 4)
            } else {
                (1, place.index(bytes.len()))
            };
            let Some(span) = bytes.get_mut(start..start + size) else { return Ok(()) };
            span.copy_from_slice(&word.to_le_bytes()[..size]);
            match *tensors.tensor(name).unwrap().shape() {
                [_, columns] => {
                    let matrix = Matrix::from_vec(
                        bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
                        columns,
                        &Device::Cpu,
                    );
                    model.parts.insert_matrices(&vec![(name.into(), matrix.unwrap())]).unwrap();
                }
                _ => model.parts.insert(
                    name,
                    tensors.tensor(name).unwrap().dtype(),
                    &bytes.into_iter().collect(),
                ),
            }
        }
        let model_files = vec![site.file("hostile", model.to_bytes().unwrap())];
        let served = Engine::open(&EngineOptions { model_files, ..EngineOptions::default() })
            .and_then(|engine| {
                engine.recommend(
                    Learners::InFiles(&histories),
                    &Request { task, ..Request::default() },
                )
            });
        prop_assert!(
            served.as_ref().err().is_none_or(|error| error.status == Status::InvalidModel),
            "{served:?}"
        );
        Ok(())
    });
    result.unwrap();
}
