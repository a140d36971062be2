//! `lmsrec demo`: the whole path on a generated campus, in a folder that is removed afterwards.

use std::io::Write;

use lmsrec::{Batch, Engine, EngineOptions, Kind, Learners, Record, Request, TrainOptions};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::bar::with_bar;
use crate::{Result, output};

const LEARNERS: usize = 1500;
const SHOWN: usize = 4;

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

pub fn run(out: &mut impl Write) -> Result<()> {
    let home = tempfile::tempdir()?;
    let engine =
        Engine::open(&EngineOptions { home: home.path().into(), ..EngineOptions::default() })?;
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
    let enrolments = engine.record(Batch { records: &records, cursor: None })?.events;
    writeln!(
        out,
        "A synthetic campus: {LEARNERS} generated learners with {enrolments} enrolments."
    )?;
    out.flush()?;
    eprint!(
        "{}",
        output::model_summary(&with_bar(&engine, || engine.train(&TrainOptions::default()))?)
    );

    let ids: Vec<&str> = learners[..SHOWN].iter().map(|learner| learner.0.as_str()).collect();
    let lists =
        engine.recommend(Learners::Listed(&ids), &Request { top: 3, ..Request::default() })?;
    for (list, (_, taken)) in lists.lists.iter().zip(&learners) {
        writeln!(out, "\n{} has taken {}. Next:", list.learner, taken.join(", "))?;
        for (rank, entry) in (1..).zip(&list.entries) {
            writeln!(out, "  {rank}. {}", entry.item.id)?;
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
