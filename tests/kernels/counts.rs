//! The count models against their definitions.

use lmsrec::dataset::{Contact, DAY, Step, StudySoFar, Trail, Trails};
use lmsrec::models::Random;
use lmsrec::models::counts::{Cell, Counts, Settings, Table};
use ndarray::Array2;
use rand::SeedableRng;
use rand::seq::index::sample;

const SETTINGS: Settings = Settings { half_life: 10.0, window_decay: 0.5, ease_l2: Some(20.0) };

/// Each learner takes one item a day, from day 0.
fn fit(learners: &[Vec<u32>], items: usize) -> Counts {
    let step = |(moment, &item): (u32, &u32)| {
        let time = Some(i64::from(moment) * DAY);
        Step { item, target: true, moment, course: None, rank: None, time, score: None }
    };
    let trail =
        |items: &Vec<u32>| Trail { steps: (0..).zip(items).map(step).collect(), assigned: vec![] };
    let trails =
        Trails { all: learners.iter().map(trail).collect(), weights: vec![1.0; learners.len()] };
    let last = [Contact { time: Some(10 * DAY), ..Contact::VIEW }];
    let studies = vec![StudySoFar { contacts: &last, ..StudySoFar::default() }; learners.len()];
    Counts::fit(&studies, &trails, items, SETTINGS).unwrap()
}

#[test]
fn rates_and_trends_on_a_worked_case() {
    let counts = fit(&[vec![0, 1, 2], vec![0, 2], vec![0]], 4);
    // Two learners went on from item 0, and 2 is added to that.
    let cells = |table: &Table, row| {
        Vec::from_iter(table.row(row).map(|own| (own.item, own.weight, own.learners)))
    };
    assert_eq!(cells(&counts.next, 0), [(1, 0.25, 1), (2, 0.25, 1)]);
    assert_eq!(cells(&counts.soon, 0), [(2, 1.5 / 4.0, 2), (1, 0.25, 1)]);
    assert!(cells(&counts.soon, 2).is_empty());
    // Item 1 was chosen 9 days before the clock, and item 0 three times a day earlier.
    let decayed =
        |item: usize| counts.popularity[item].trend - 0.02 * counts.popularity[item].overall;
    assert!((decayed(1) / decayed(0) - 0.1_f32.exp2() / 3.0).abs() < 1e-5);
    assert_eq!(*counts.trending, [0, 2, 1, 3]);
}

/// By Gauss-Jordan elimination, which a positive definite matrix allows without pivoting.
fn inverse(mut matrix: Array2<f64>) -> Array2<f64> {
    for k in 0..matrix.nrows() {
        let pivot = std::mem::replace(&mut matrix[[k, k]], 1.0);
        let row = &matrix.row(k) / pivot;
        for i in 0..matrix.nrows() {
            let factor = std::mem::replace(&mut matrix[[i, k]], 0.0);
            matrix.row_mut(i).scaled_add(-factor, &row);
        }
        matrix.row_mut(k).assign(&row);
    }
    matrix
}

#[test]
fn ease_is_the_closed_form_also_where_it_is_solved_in_blocks() {
    const EACH: usize = 30;
    // Subjects that share no learner, with their items scattered. 100 are far more than a block.
    for subjects in [1, 100] {
        let random = &mut Random::seed_from_u64(1);
        let item = |subject, place: usize| (place * subjects + subject) as u32;
        let learners = (0..60 * subjects).map(|n| {
            sample(random, EACH, 6).into_iter().map(|place| item(n % subjects, place)).collect()
        });
        let learners: Vec<Vec<u32>> = learners.collect();
        let counts = fit(&learners, subjects * EACH);
        for subject in 0..subjects {
            let place = |item: u32| item as usize / subjects;
            let mut gram = Array2::eye(EACH) * f64::from(SETTINGS.ease_l2.unwrap());
            for own in learners.iter().skip(subject).step_by(subjects) {
                for (&a, &b) in own.iter().flat_map(|a| own.iter().map(move |b| (a, b))) {
                    gram[[place(a), place(b)]] += 1.0;
                }
            }
            let inverse = inverse(gram.clone());
            for i in 0..EACH {
                let row = Vec::from_iter(counts.ease.row(item(subject, i) as usize));
                assert!((EACH - 3..EACH).contains(&row.len()), "{} weights", row.len());
                for Cell { item: other, weight, learners } in row {
                    let j = place(other);
                    assert_eq!(f64::from(learners), gram[[i, j]]);
                    assert!((f64::from(weight) + inverse[[i, j]] / inverse[[j, j]]).abs() < 1e-5);
                }
            }
        }
    }
}
