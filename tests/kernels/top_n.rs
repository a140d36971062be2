//! Top-N against sorting all scores.

use candle_core::Device;
use lmsrec::models::Random;
use lmsrec::ops::{ItemIndex, Jagged, Mask, Matrix};
use rand::SeedableRng;

use crate::formula::{devices, precise, random_lists, random_values};

struct Case {
    width: usize,
    queries: Vec<f32>,
    vectors: Vec<f32>,
    bias: Vec<f32>,
    skipped: Jagged,
    closed: Vec<u32>,
}

impl Case {
    fn new(rows: usize, items: usize, width: usize) -> Self {
        let random = &mut Random::seed_from_u64((rows * items) as u64);
        Self {
            width,
            queries: random_values(rows * width, random),
            vectors: random_values(items * width, random),
            bias: random_values(items, random),
            skipped: random_lists(rows, items.min(60), items, random),
            closed: (1..items as u32).step_by(7).collect(),
        }
    }

    fn matrices(&self, device: &Device) -> [Matrix; 3] {
        [(&self.queries, self.width), (&self.vectors, self.width), (&self.bias, 1)]
            .map(|(values, columns)| Matrix::from_vec(values.clone(), columns, device).unwrap())
    }

    fn lists(&self, top: usize, device: &Device) -> Vec<Vec<(u32, f32)>> {
        let [queries, vectors, bias] = self.matrices(device);
        let (index, skipped) = (
            ItemIndex::new(&vectors, &bias).unwrap(),
            Mask::new(self.skipped.clone(), device).unwrap(),
        );
        index.top_n(&queries, &skipped, &self.closed, top).unwrap().lists().unwrap()
    }

    fn check(&self, top: usize) {
        let [queries, vectors, bias] = self.matrices(&Device::Cpu).map(|matrix| precise(&matrix));
        let scores = queries
            .matmul(&vectors.t().unwrap())
            .unwrap()
            .broadcast_add(&bias.t().unwrap())
            .unwrap();
        let scores: Vec<Vec<f64>> = scores.to_vec2().unwrap();
        for device in devices() {
            for (row, (list, scores)) in self.lists(top, &device).iter().zip(&scores).enumerate() {
                let allowed = |item: &u32| {
                    !self.skipped.row(row).contains(item)
                        && self.closed.binary_search(item).is_err()
                };
                let mut best: Vec<f64> = (0..scores.len() as u32)
                    .filter(allowed)
                    .map(|item| scores[item as usize])
                    .collect();
                best.sort_by(|a, b| b.total_cmp(a));
                assert_eq!(list.len(), top.min(best.len()), "{device:?}");
                assert!(
                    list.is_sorted_by(|a, b| a.1 > b.1 || (a.1 == b.1 && a.0 < b.0)),
                    "{device:?}: {list:?}"
                );
                let tolerance =
                    2e-6 * best.iter().fold(1.0_f64, |most, score| most.max(score.abs()));
                for (&(item, score), best) in list.iter().zip(best) {
                    assert!(allowed(&item));
                    assert!(
                        (scores[item as usize] - best).abs() < tolerance,
                        "{device:?}: item {item}"
                    );
                    assert!(
                        (f64::from(score) - best).abs() < tolerance,
                        "{device:?}: {score} for {best}"
                    );
                }
            }
        }
    }
}

#[test]
fn awkward_sizes() {
    for (rows, items, width) in
        [(1, 1, 1), (5, 9, 3), (101, 701, 128), (7, 3321, 37), (3, 20_011, 16), (2, 70_001, 8)]
    {
        for top in [1, 10, 17, 100, 1000] {
            Case::new(rows, items, width).check(top);
        }
    }
}

#[test]
fn scores_closer_than_half_precision() {
    let mut case = Case::new(9, 17_000, 32);
    for (i, value) in case.vectors.iter_mut().enumerate() {
        *value = 1e-3 * *value + (i % 32) as f32 / 32.0;
    }
    case.bias.fill(0.0);
    case.check(10);
}

#[test]
fn numbers_past_half_precision() {
    let mut case = Case::new(9, 500, 32);
    case.queries.iter_mut().chain(&mut case.vectors).for_each(|value| *value *= 1e6);
    case.check(10);
}

#[test]
fn equal_scores_go_by_item_number() {
    let mut case = Case::new(1, 20_000, 4);
    case.queries.fill(0.0);
    case.bias.fill(0.5);
    case.skipped = [[2]].into_iter().collect();
    for device in devices() {
        assert_eq!(case.lists(3, &device), [[(0, 0.5), (3, 0.5), (4, 0.5)]]);
    }
}

#[test]
fn more_scores_than_fit_at_once() {
    // Query i is the direction of item i % 64 and, among the 64, of no other.
    let (rows, items) = (2500, 60_000);
    let mut case = Case::new(rows, items, 2);
    let direction = |i: usize| <[f32; 2]>::from(((i % 64) as f32 / 11.0).sin_cos());
    case.queries = (0..rows).flat_map(direction).collect();
    case.vectors.iter_mut().for_each(|value| *value *= 0.5);
    case.vectors.splice(..128, (0..64).flat_map(direction));
    case.bias.fill(0.0);
    case.closed.clear();
    case.skipped = (0..rows as u32).map(|row| (row % 3 == 0).then_some(row % 64)).collect();
    for device in devices() {
        for (row, list) in (0..).zip(case.lists(1, &device)) {
            assert_eq!(list[0].0 == row % 64, row % 3 != 0, "{device:?}, row {row}");
        }
    }
}
