//! `lmsrec demo`: the whole path on a generated campus, in a folder that is removed afterwards
//! unless it is to be kept.

use std::io::Write;
use std::path::PathBuf;

use lmsrec::{
    Batch, Engine, EngineOptions, Entry, Kind, Learners, Record, Request, Task, TrainOptions,
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::bar::with_bar;
use crate::{Result, scores};

const LEARNERS: usize = 1500;
const SHOWN: usize = 3;

/// The course whose concepts are recommended, and its syllabus. Each concept has one video.
const COURSE: &str = "Data Structures";
const SYLLABUS: [&str; 12] = [
    "Arrays",
    "Linked lists",
    "Stacks",
    "Queues",
    "Recursion",
    "Binary trees",
    "Search trees",
    "Heaps",
    "Hash tables",
    "Graphs",
    "Shortest paths",
    "Sorting",
];

/// Each subject's courses, in the order in which most learners take them.
const SUBJECTS: [(&str, [&str; 6]); 8] = [
    (
        "Computing",
        [
            "Programming Basics",
            "Data Structures",
            "Algorithms",
            "Databases",
            "Operating Systems",
            "Compilers",
        ],
    ),
    (
        "Mathematics",
        [
            "Calculus I",
            "Calculus II",
            "Linear Algebra",
            "Probability",
            "Statistics",
            "Optimisation",
        ],
    ),
    (
        "Physics",
        [
            "Mechanics",
            "Waves and Optics",
            "Electromagnetism",
            "Thermodynamics",
            "Quantum Physics",
            "Astrophysics",
        ],
    ),
    ("Biology", ["Cell Biology", "Genetics", "Biochemistry", "Physiology", "Ecology", "Evolution"]),
    (
        "Psychology",
        [
            "Mind and Behaviour",
            "Child Development",
            "Social Psychology",
            "Memory",
            "Research Methods",
            "Clinical Practice",
        ],
    ),
    (
        "Business",
        [
            "Microeconomics",
            "Macroeconomics",
            "Accounting",
            "Marketing",
            "Corporate Finance",
            "Strategy",
        ],
    ),
    (
        "History",
        [
            "The Ancient World",
            "The Middle Ages",
            "Early Modern Europe",
            "Revolutions",
            "The World Wars",
            "The Cold War",
        ],
    ),
    (
        "Design",
        [
            "Drawing",
            "Colour and Form",
            "Typography",
            "Photography",
            "Interface Design",
            "Animation",
        ],
    ),
];

pub fn run(out: &mut impl Write, keep: Option<PathBuf>) -> Result<()> {
    if let Some(home) = keep.as_ref().filter(|home| home.exists()) {
        return Err(format!("{}: exists already; name a new folder", home.display()).into());
    }
    let scratch = tempfile::tempdir()?;
    let home = keep.unwrap_or_else(|| scratch.path().into());
    let engine = Engine::open(&EngineOptions { home, ..EngineOptions::default() })?;
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    let learners: Vec<(String, Vec<&str>)> =
        (1..=LEARNERS).map(|n| (format!("learner-{n}"), study(random))).collect();
    let teachers = SUBJECTS.map(|(subject, _)| [1, 2].map(|n| format!("{subject} teacher {n}")));

    let mut records = Vec::new();
    for ((subject, titles), teachers) in SUBJECTS.iter().zip(&teachers) {
        for (place, &title) in titles.iter().enumerate() {
            let of_course = |kind| Record { course: Some(title), ..Record::new(kind) };
            records.push(Record { title: Some(title), ..of_course(Kind::Courses) });
            records.push(Record { topic: Some(subject), ..of_course(Kind::Topics) });
            records
                .push(Record { teacher: Some(&teachers[place / 3]), ..of_course(Kind::Teachers) });
        }
    }
    for (learner, courses) in &learners {
        let of_learner = Record { learner: Some(learner), ..Record::new(Kind::Enrolments) };
        records.extend(courses.iter().map(|&course| Record { course: Some(course), ..of_learner }));
    }
    let videos = SYLLABUS.map(|concept| format!("Video: {concept}"));
    for ((position, concept), video) in (1..).zip(SYLLABUS).zip(&videos) {
        let of_concept = |kind| Record { concept: Some(concept), ..Record::new(kind) };
        records.push(Record {
            course: Some(COURSE),
            position: Some(position),
            ..of_concept(Kind::Concepts)
        });
        records.push(Record { resource: Some(video), ..of_concept(Kind::Resources) });
    }
    let mut students = Vec::new();
    for (learner, _) in learners.iter().filter(|learner| learner.1.contains(&COURSE)) {
        let reached = random.random_range(2..=SYLLABUS.len());
        let watched: Vec<usize> = (0..reached).filter(|_| random.random_bool(0.95)).collect();
        records.extend(watched.iter().map(|&place| Record {
            learner: Some(learner),
            resource: Some(&videos[place]),
            seconds: Some(random.random_range(60.0..900.0)),
            ..Record::new(Kind::Activity)
        }));
        if reached < SYLLABUS.len() / 2 + 2 {
            students.push((
                learner.clone(),
                watched.into_iter().map(|place| SYLLABUS[place]).collect(),
            ));
        }
    }
    let events = engine.record(Batch { records: &records, cursor: None })?.events;
    writeln!(out, "A synthetic campus: {LEARNERS} generated learners with {events} events.")?;
    show(out, &engine, Task::Course, "has taken", &learners[..SHOWN])?;
    show(out, &engine, Task::Concept, &format!("has studied, in {COURSE},"), &students[..SHOWN])
}

/// Trains for a task, and prints some learners' histories with their lists.
fn show(
    out: &mut impl Write,
    engine: &Engine,
    task: Task,
    verb: &str,
    learners: &[(String, Vec<&str>)],
) -> Result<()> {
    out.flush()?;
    let model =
        with_bar(engine, || engine.train(&TrainOptions { task, ..TrainOptions::default() }))?;
    eprint!("{}", scores::model_summary(&model));
    let ids: Vec<&str> = learners.iter().map(|learner| learner.0.as_str()).collect();
    let lists = engine
        .recommend(Learners::Listed(&ids), &Request { task, top: 3, ..Request::default() })?;
    for (list, (_, history)) in lists.lists.iter().zip(learners) {
        writeln!(out, "\n{} {verb} {}. Next:", list.learner, history.join(", "))?;
        for (rank, Entry { item, reason, .. }) in (1..).zip(&list.entries) {
            let resources = item.resources.iter().map(|resource| format!(" ({resource})"));
            writeln!(out, "  {rank}. {}{}: {reason}", item.id, resources.collect::<String>())?;
        }
    }
    Ok(())
}

/// A learner works through a main subject, skips some of it, and samples a neighbouring one.
fn study(random: &mut Xoshiro256PlusPlus) -> Vec<&'static str> {
    let main = random.random_range(0..SUBJECTS.len());
    let mut remaining = [main, main ^ 1].map(|subject| SUBJECTS[subject].1.into_iter());
    let courses = (0..random.random_range(3..=7)).filter_map(|_| {
        let subject = usize::from(random.random_bool(0.25));
        remaining[subject].nth(random.random_bool(0.15).into())
    });
    courses.collect()
}
