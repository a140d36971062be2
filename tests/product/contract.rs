//! What holds for every model, for both tasks and on every device.

use std::collections::HashSet;

use lmsrec::ModelChoice::{self, *};
use lmsrec::models::Random;
use lmsrec::{
    Basis, DeviceChoice, Engine, EngineOptions, Entry, Filter, Kind, Learner, Learners, ListKind,
    ModelAction, ReasonCode, Record, Request, Status, Task, TrainOptions,
};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::paths::{LEARNERS, START, events, site_of, small};
use crate::site::Site;

const MODELS: [ModelChoice; 7] = [Auto, Hhaocr, Ttrkrec, Popular, Syllabus, Markov, Ease];

/// With `LMSREC_REQUIRE_CUDA` set, a missing GPU is a failure.
fn devices() -> Vec<DeviceChoice> {
    let gpu =
        lmsrec::ops::gpu::device().is_ok() || std::env::var_os("LMSREC_REQUIRE_CUDA").is_some();
    [DeviceChoice::Cpu].into_iter().chain(gpu.then_some(DeviceChoice::Cuda)).collect()
}

/// One model of one task, trained and served on one device.
struct Case {
    site: Site,
    task: Task,
    /// `None` has not been trained.
    model: Option<ModelChoice>,
    device: DeviceChoice,
}

fn for_each_case(site: impl Fn() -> Site, check: impl Fn(&Case)) {
    for (device, task) in
        devices().into_iter().flat_map(|own| [(own, Task::Course), (own, Task::Concept)])
    {
        for model in MODELS.map(Some).into_iter().chain([None]) {
            println!("{model:?} for {task:?} on {device:?}");
            let mut site = site();
            site.engine = site.on(device, 2);
            let case = Case { site, task, model, device };
            case.train(&case.site.engine);
            check(&case);
        }
    }
}

/// The paths, with a teacher for every five courses and a topic for each path. Every fourth item
/// needs the one before.
fn campus() -> Site {
    let site = site_of(&events());
    let rows = |row: fn(usize, usize) -> String| {
        String::from_iter((0..100).map(|n| row(n / 20, n % 20) + "\n"))
    };
    let required = rows(|path, n| {
        if n % 4 == 3 { format!("i{path}-{n:02},i{path}-{:02}", n - 1) } else { String::new() }
    });
    for file in [
        format!("course,teacher\n{}", rows(|path, n| format!("i{path}-{n:02},t{path}{}", n / 5))),
        format!(
            "course,topic\n{}",
            rows(|path, n| format!("i{path}-{n:02},s{path}\np{path},s{path}"))
        ),
        format!("course,requires\n{required}"),
        format!("concept,requires\n{required}"),
    ] {
        site.import(file).unwrap();
    }
    site
}

impl Case {
    fn options(&self) -> Option<TrainOptions> {
        Some(small(self.task, self.model?, json!({})))
    }

    fn train(&self, engine: &Engine) -> Option<Vec<u8>> {
        Some(std::fs::read(engine.train(&self.options()?).unwrap().path).unwrap())
    }

    fn request(&self, top: usize) -> Request<'static> {
        Request { task: self.task, top, ..Request::default() }
    }

    fn entries(&self, learner: Learner, request: &Request) -> Vec<Entry> {
        let lists = self.site.engine.recommend(Learners::Described(&[learner]), request);
        lists.unwrap().lists.remove(0).entries
    }

    fn ids(&self, learner: &str, request: &Request) -> Vec<String> {
        self.site.list_for(learner, request)
    }

    fn column(&self) -> &'static str {
        self.task.into()
    }

    fn event<'a>(&self, item: &'a str) -> Record<'a> {
        match self.task {
            Task::Course => Record { course: Some(item), ..Record::new(Kind::Enrolments) },
            Task::Concept => Record { concept: Some(item), ..Record::new(Kind::Activity) },
        }
    }

    fn random_requests_keep_their_promises(&self) {
        let (events, random) = (events(), &mut Random::seed_from_u64(5));
        let mut items = Vec::from_iter((0..100).map(|n| format!("i{}-{:02}", n / 20, n % 20)));
        items.extend((0..5).filter(|_| self.task == Task::Course).map(|path| format!("p{path}")));
        let items: Vec<&str> = items.iter().map(String::as_str).collect();
        let some = |random: &mut Random| -> Vec<&str> {
            let count = *[0, 2, 30, 90].choose(random).unwrap();
            items.sample(random, count).copied().chain(["unknown"]).collect()
        };
        for _ in 0..12 {
            let lists = Vec::from_iter(
                (0..41).map(|_| (random.random_bool(0.3).then(|| some(random)), some(random))),
            );
            let filters = Vec::from_iter(
                lists.iter().map(|(allow, deny)| Filter { allow: allow.as_deref(), deny }),
            );
            let ids = Vec::from_iter(
                (1..41).map(|_| format!("l{}", random.random_range(0..LEARNERS + 60))),
            );
            let learners = ids.iter().zip(&filters[1..]).map(|(id, &filter)| Learner {
                id: Some(id),
                filter,
                ..Learner::default()
            });
            let learners: Vec<Learner> = learners.collect();
            let kind = *[ListKind::Next, ListKind::Next, ListKind::Review, ListKind::Similar]
                .choose(random)
                .unwrap();
            let request = Request {
                kind,
                target: (kind == ListKind::Similar).then_some("i2-05"),
                filter: filters[0],
                topics: if random.random_bool(0.3) { &["s1", "s2"] } else { &[] },
                interests: if random.random_bool(0.5) { &["s2"] } else { &[] },
                include_done: random.random_bool(0.3),
                require_prerequisites: random.random_bool(0.3),
                variety: if random.random_bool(0.3) { 0.5 } else { 0.0 },
                ..self.request(*[1, 10, 45, 200].choose(random).unwrap())
            };
            let batch =
                self.site.engine.recommend(Learners::Described(&learners), &request).unwrap();
            for (learner, list) in learners.iter().zip(&batch.lists) {
                let met = events.iter().filter(|event| event.0 == list.learner);
                let met: HashSet<&str> = met.map(|event| event.1.as_str()).collect();
                let qualifies = |item: &&str| {
                    let passes = |own: &Filter| {
                        own.allow.is_none_or(|ids| ids.contains(item)) && !own.deny.contains(item)
                    };
                    let place: usize = item.get(3..).map_or(0, |place| place.parse().unwrap());
                    let unmet = place % 4 == 3
                        && !met.contains(&*format!("{}{:02}", &item[..3], place - 1));
                    let wanted = if kind == ListKind::Review {
                        met.contains(item)
                    } else {
                        request.include_done || !met.contains(item)
                    };
                    wanted
                        && passes(&request.filter)
                        && passes(&learner.filter)
                        && (request.topics.is_empty() || ["1", "2"].contains(&&item[1..2]))
                        && !(request.require_prerequisites && unmet)
                        && request.target != Some(item)
                };
                let qualifying: HashSet<&str> = items.iter().copied().filter(qualifies).collect();
                let listed: HashSet<&str> =
                    list.entries.iter().map(|entry| entry.item.id.as_str()).collect();
                assert!(listed.is_subset(&qualifying), "{request:?}");
                assert_eq!(
                    [listed.len(), list.entries.len()],
                    [request.top.min(qualifying.len()); 2],
                    "{request:?}"
                );
                assert!(list.entries.iter().all(|entry| entry.score.is_finite()));
                assert!(list.entries.is_sorted_by(|a, b| a.score >= b.score), "{request:?}");
                for named in list.entries.iter().filter_map(|entry| entry.reason.item.as_ref()) {
                    assert!(met.contains(&*named.id) || request.target == Some(&named.id));
                }
                // On a GPU, a batch of another size may round a near tie the other way.
                if self.device == DeviceChoice::Cpu {
                    let top = random.random_range(1..=request.top);
                    let alone = self
                        .entries(*learner, &Request { top, as_of: Some(START * 2000), ..request });
                    let same = |a: &Entry, b: &Entry| {
                        (&a.item, &a.reason) == (&b.item, &b.reason)
                            && (kind == ListKind::Review || a.score == b.score)
                    };
                    assert_eq!(alone.len(), top.min(list.entries.len()));
                    assert!(
                        kind == ListKind::Review
                            || alone.iter().zip(&list.entries).all(|(a, b)| same(a, b)),
                        "{request:?}"
                    );
                }
            }
        }
    }

    fn short_filters_give_lists_of_the_right_length(&self) {
        let with = |allow, deny, top| {
            self.ids("l0", &Request { filter: Filter { allow, deny }, ..self.request(top) })
        };
        let best = with(None, &[], 2);
        let best: Vec<&str> = best.iter().map(String::as_str).collect();
        assert_eq!(
            HashSet::from_iter(with(Some(&["i1-01", "i4-19"]), &[], 5)),
            HashSet::<String>::from(["i1-01".into(), "i4-19".into()])
        );
        assert!(with(Some(&[]), &[], 5).is_empty());
        let rest = with(None, &best, 3);
        assert!(rest.len() == 3 && !rest.iter().any(|id| best.contains(&id.as_str())));
    }

    fn a_new_event_changes_the_next_list(&self) {
        let (other, request) = (self.site.other(1), self.request(5));
        let before = self.ids("live", &request);
        let history = [self.event("i3-04"), self.event(&before[0]), self.event("i3-05")];
        let records = history.map(|event| Record { learner: Some("live"), ..event });
        other.record(lmsrec::Batch { records: &records, cursor: None }).unwrap();
        let after = self.entries(Learner { id: Some("live"), ..Learner::default() }, &request);
        assert!(after.iter().all(|entry| entry.item.id != before[0]));
        assert_eq!(
            self.entries(Learner { history: Some(&history), ..Learner::default() }, &request),
            after
        );
        if self.model.is_none() {
            return;
        }
        // Another node, which has neither a cache nor a GPU.
        let path = self.site.folder.path().join("exported");
        self.site
            .engine
            .models(&ModelAction::Export { path: path.clone(), task: self.task })
            .unwrap();
        let options = EngineOptions {
            model_files: vec![path],
            device: DeviceChoice::Cpu,
            ..EngineOptions::default()
        };
        let guest = [Learner { history: Some(&history), ..Learner::default() }];
        let there = Engine::open(&options)
            .unwrap()
            .recommend(Learners::Described(&guest), &request)
            .unwrap();
        assert_eq!(there.lists[0].entries[0].item, after[0].item);
    }

    fn a_newcomer_starts_with_their_interests(&self) {
        let request = Request { interests: &["s4"], ..self.request(30) };
        let entries = self.entries(Learner::default(), &request);
        let within = |entry: &Entry| {
            entry.item.id.starts_with("i4") && entry.reason.subject.as_deref() == Some("s4")
        };
        assert!(entries[..5].iter().all(within) && entries[29].reason.code != ReasonCode::Interest);
        if self.task == Task::Concept {
            let start =
                self.entries(Learner::default(), &Request { courses: &["p2"], ..self.request(1) });
            assert_eq!(
                (&*start[0].item.id, start[0].reason.code),
                ("i2-00", ReasonCode::StartOfCourse)
            );
        }
    }

    fn the_current_catalogue_counts(&self) {
        let history = ["i1-07", "i1-08"].map(|item| self.event(item));
        let guest = Learner { history: Some(&history), ..Learner::default() };
        let (files, code) = match self.task {
            Task::Course => {
                (["course,teacher\nnew,t11", "course,topic\nnew,s1"], ReasonCode::SameTeacher)
            }
            Task::Concept => (
                ["concept,course,position\nnew,p1,8", "concept,course,position\ni1-09,p2,30"],
                ReasonCode::NextInCourse,
            ),
        };
        files.into_iter().for_each(|file| _ = self.site.import(file).unwrap());
        let entries =
            self.entries(guest, &self.request(if self.model.is_some() { 10 } else { 20 }));
        assert_eq!(entries.iter().find(|entry| entry.item.id == "new").unwrap().reason.code, code);
        if self.task == Task::Concept {
            let within = |courses| {
                self.ids("l0", &Request { courses, ..self.request(100) }).contains(&"i1-09".into())
            };
            assert_eq!([within(&["p1"]), within(&["p2"])], [false, true]);
        }
        self.site.import(format!("{},status\nnew,retired", self.column())).unwrap();
        assert!(self.entries(guest, &self.request(200)).iter().all(|entry| entry.item.id != "new"));
    }
}

#[test]
fn lists_keep_their_promises() {
    for_each_case(campus, |case| {
        if case.device == DeviceChoice::Cpu {
            assert!(
                case.train(&case.site.other(1)) == case.train(&case.site.other(3)),
                "the seed fixes the model"
            );
        }
        case.random_requests_keep_their_promises();
        case.short_filters_give_lists_of_the_right_length();
        case.a_newcomer_starts_with_their_interests();
        case.a_new_event_changes_the_next_list();
        case.the_current_catalogue_counts();
    });
}

/// The same rows as enrolments and as activity.
fn site_with(rows: &str) -> Site {
    let site = Site::new();
    for column in ["course", "concept"] {
        site.import(format!("learner,{column},time\n{rows}")).unwrap();
    }
    site
}

#[test]
fn learners_who_are_alone_in_their_items_get_finite_scores_and_no_reason_that_rests_on_few() {
    let alone: String = (0..10).map(|n| format!("l{n},own{n},1\nl{n},next{},2\n", n / 4)).collect();
    for_each_case(
        || site_with(&alone),
        |case| {
            let history = [case.event("own0")];
            let entries = case.entries(
                Learner { history: Some(&history), ..Learner::default() },
                &case.request(1000),
            );
            assert!(entries.len() == 12 && entries.iter().all(|entry| entry.score.is_finite()));
            assert!(
                entries.iter().all(|entry| entry.reason.code == ReasonCode::Available),
                "{entries:?}"
            );
        },
    );
}

#[test]
fn a_batch_is_cut_into_parts_that_fit() {
    let rows: String =
        (0..9000).map(|n| format!("l{n},a{},1\nl{n},b{},2\n", n % 50, n % 7)).collect();
    let site = site_with(&rows);
    for (device, model) in devices().into_iter().flat_map(|own| MODELS.map(|model| (own, model))) {
        let engine = site.on(device, 2);
        engine.train(&small(Task::Course, model, json!({"max_epochs": 1}))).unwrap();
        let lists = engine.recommend(Learners::All, &Request::default()).unwrap().lists;
        assert!(lists.len() == 9000 && lists.iter().all(|list| list.entries.len() == 10));
    }
}

#[test]
fn an_item_that_was_met_twice_is_not_held_out_the_second_time() {
    let site = site_with(&String::from_iter(
        (0..40).map(|n| format!("l{n},a,1\nl{n},b,2\nl{n},c,3\nl{n},a,4\n")),
    ));
    for task in [Task::Course, Task::Concept] {
        let options = lmsrec::EvaluateOptions {
            task,
            models: MODELS.into(),
            lists: true,
            last: Some(1),
            ..Default::default()
        };
        for model in site.engine.evaluate(&options).unwrap().models {
            assert!(model.lists.iter().all(|list| list.held_out == ["c"] && list.items == ["c"]));
        }
    }
}

#[test]
fn a_site_without_events_answers_from_its_catalogue_and_says_so() {
    let site = Site::new();
    let lists = |task| {
        site.engine
            .recommend(Learners::Listed(&["ann"]), &Request { task, ..Request::default() })
            .unwrap()
    };
    assert!(lists(Task::Course).lists[0].entries.is_empty());
    for file in ["learner,group\nann,g", "concept,course,position\nz,maths,1\na,maths,2"] {
        site.import(file).unwrap();
    }
    for (task, ids) in [(Task::Course, &["maths"][..]), (Task::Concept, &["z", "a"])] {
        for model in MODELS {
            assert_eq!(
                site.engine.train(&small(task, model, json!({}))).unwrap_err().status,
                Status::NotEnoughData
            );
        }
        assert_eq!(site.list_for("ann", &Request { task, ..Request::default() }), ids);
        assert_eq!((lists(task).basis, lists(task).model_version), (Basis::Catalogue, None));
    }
    site.import("learner,course\nbob,zoology").unwrap();
    assert_eq!((lists(Task::Course).basis, &*site.list("ann", 1)[0]), (Basis::Events, "zoology"));
}
