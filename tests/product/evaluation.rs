//! `evaluate` and `tune`.

use lmsrec::ModelChoice::{Auto, Markov, Popular};
use lmsrec::{EvaluateOptions, Split, Status, Task, TuneOptions};
use serde_json::{Value, json};

use crate::paths::{START, events, site_of, small};
use crate::site::{Site, output_of};

fn counts_only() -> EvaluateOptions {
    EvaluateOptions { models: vec![Markov, Popular], lists: true, ..EvaluateOptions::default() }
}

#[test]
fn a_cut_in_time_is_the_default_and_holds_out_all_that_follows() {
    let (events, options) = (events(), EvaluateOptions { k: vec![1, 5], ..counts_only() });
    let site = site_of(&events);
    let evaluation = site.engine.evaluate(&options).unwrap();
    let [markov, popular] = &evaluation.models[..] else { panic!() };
    let later = events.iter().filter(|event| Some(event.2 * 1000) > evaluation.time);
    assert_eq!(markov.lists.iter().map(|list| list.held_out.len()).sum::<usize>(), later.count());
    let first = markov.lists.iter().filter(|list| list.held_out.contains(&list.items[0])).count();
    assert_eq!(markov.metrics["precision@1"].mean, first as f64 / evaluation.learners as f64);
    assert!(markov.metrics["ndcg@5"].mean > 0.7 && popular.metrics["ndcg@5"].mean < 0.3);
    assert!(markov.metrics["auc"].mean > 0.95 && markov.coverage[&1] > popular.coverage[&1]);
    assert_eq!(
        markov.by_history.iter().map(|band| band.learners).sum::<usize>(),
        evaluation.learners
    );
    assert!(site.engine.status().unwrap().models.is_empty());
}

#[test]
fn no_split_parts_events_of_one_time() {
    let site = Site::new();
    let rows = [1, 2, 3, 4, 5, 6, 7, 8, 8, 9, 9]
        .into_iter()
        .zip('a'..)
        .map(|(t, c)| format!("l,{c},{t}\n"));
    site.import(format!(
        "learner,course,time\nall-tied,a,1\nall-tied,b,1\n{}",
        rows.collect::<String>()
    ))
    .unwrap();
    let held_out = |split, last| {
        let mut evaluation =
            site.engine.evaluate(&EvaluateOptions { split, last, ..counts_only() }).unwrap();
        assert_eq!(evaluation.learners, 1);
        evaluation.models[0].lists[0].held_out.sort();
        evaluation.models[0].lists[0].held_out.concat()
    };
    assert_eq!(held_out(Some(Split::Last), None), "jk");
    assert_eq!(held_out(None, Some(3)), "ghijk");
    assert_eq!(held_out(None, Some(100)), "bcdefghijk");
    assert_eq!(held_out(Some(Split::Ratio), None), "hijk");
}

#[test]
fn what_is_held_out_is_not_trained_on() {
    // Everybody's last course is one that nobody took before.
    let mut events = events();
    events.extend((0..600).map(|n| (format!("l{n}"), "final".into(), START + 9_000_000)));
    let options = EvaluateOptions { last: Some(1), ..counts_only() };
    let evaluation = site_of(&events).engine.evaluate(&options).unwrap();
    assert!(evaluation.models.iter().all(|model| model.metrics["recall@10"].mean == 0.0));
}

#[test]
fn sampled_negatives_give_each_held_out_item_a_list_of_its_own() {
    let options =
        EvaluateOptions { last: Some(2), negatives: Some(9), learners: 50, ..counts_only() };
    let evaluation = site_of(&events()).engine.evaluate(&options).unwrap();
    let markov = &evaluation.models[0];
    assert_eq!((markov.lists.len(), markov.metrics["recall@10"].mean), (100, 1.0));
    assert!(markov.lists.iter().all(|list| list.items.len() == 10 && list.held_out.len() == 1));
}

#[test]
fn the_command_prints_both_formats_and_names_what_is_wrong() {
    let site = Site::with_campus();
    let table = output_of(&mut site.command("evaluate --k 1,5"));
    assert!(table.contains("each learner's last items") && table.contains("f1@5"), "{table}");
    let json: Value =
        output_of(&mut site.command("evaluate --model ease --format json")).parse().unwrap();
    assert_eq!([&json["split"], &json["models"][0]["model"]], ["last", "ease"]);
    for (options, status) in [
        (EvaluateOptions { split: Some(Split::Time), ..counts_only() }, Status::NotEnoughData),
        (EvaluateOptions { task: Task::Concept, ..counts_only() }, Status::NotEnoughData),
        (EvaluateOptions { k: vec![1001], ..counts_only() }, Status::InvalidArgument),
        (
            EvaluateOptions { split: Some(Split::Ratio), last: Some(2), ..counts_only() },
            Status::InvalidArgument,
        ),
    ] {
        assert_eq!(site.engine.evaluate(&options).unwrap_err().status, status);
    }
}

#[test]
fn a_search_follows_its_seed_and_its_budget() {
    let site = site_of(&events()[..400]);
    let search = |seed, budget| {
        let tuning =
            site.engine.tune(&TuneOptions { seed, budget, trials: 4, ..TuneOptions::default() });
        Vec::from_iter(tuning.unwrap().trials.into_iter().map(|trial| (trial.settings, trial.ndcg)))
    };
    let first = search(1, None);
    assert!(first.len() == 4 && first[0].0.is_empty() && first == search(1, None));
    assert!(first != search(2, None) && search(1, Some(1e-6)).len() == 1);
}

#[test]
fn training_reuses_what_a_search_stored_unless_told_otherwise() {
    // Only a short memory sees that this month's course has replaced last month's.
    let site = Site::new();
    let rows = (0..100).map(|n| {
        let (course, day) = if n < 45 { ("old", 0) } else { ("new", 30) };
        let time = START + day * 86_400 + n * 60;
        format!("l{n},own{n},{}\nl{n},{course},{time}\n", START - 86_400 * 100)
    });
    site.import(format!("learner,course,time\n{}", rows.collect::<String>())).unwrap();
    let tune =
        |trials| site.engine.tune(&TuneOptions { trials, ..TuneOptions::default() }).unwrap();
    let setting = |model, own| {
        site.engine.train(&small(Task::Course, model, own)).unwrap().training.settings["half_life"]
            .take()
    };
    assert_eq!(tune(40).settings["half_life"], 7.0);
    assert_eq!(
        [
            setting(Auto, json!({})),
            setting(Auto, json!({"half_life": 3})),
            setting(Popular, json!({}))
        ],
        [7.0, 3.0, 30.0]
    );
    tune(1);
    assert_eq!(setting(Auto, json!({})), 30.0);
}
