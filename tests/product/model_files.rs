//! Publishing, loading and refusing model files.

use lmsrec::{Learners, Request, Status, TrainOptions};

use crate::site::{Site, quick};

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
