//! Sparse tensors and their decomposition, against dense sums over every cell and against Tensorly.

use candle_core::Device;
use lmsrec::dataset::signals::Signal;
use lmsrec::models::Random;
use lmsrec::models::tucker::{Fibres, Mode, Refinement, SparseTensor, Tucker};
use lmsrec::ops::Matrix;
use ndarray::{Array2, ArrayD, Axis, Dimension};
use rand::{RngExt, SeedableRng};

use crate::formula::devices;

const MODES: [Mode; 5] = [
    Mode::Signal(Signal::Level),
    Mode::Signal(Signal::Score),
    Mode::Signal(Signal::System),
    Mode::Concept,
    Mode::Learner,
];

fn sparse(modes: &[Mode], dense: &ArrayD<f64>) -> SparseTensor {
    let mut tensor =
        SparseTensor::new(modes.iter().copied().zip(dense.shape().iter().copied()).collect());
    for (place, &count) in dense.indexed_iter().filter(|cell| *cell.1 > 0.0) {
        tensor.push(place.slice().iter().map(|&i| i as u32), count as u32);
    }
    tensor
}

fn dense(tensor: &SparseTensor) -> ArrayD<f64> {
    let mut dense = ArrayD::zeros(tensor.modes.iter().map(|mode| mode.1).collect::<Vec<_>>());
    for (place, count) in tensor.cells() {
        dense[&place.iter().map(|&i| i as usize).collect::<Vec<_>>()[..]] = count.into();
    }
    dense
}

fn random_counts(shape: &[usize], seed: u64) -> ArrayD<f64> {
    let random = &mut Random::seed_from_u64(seed);
    ArrayD::from_shape_simple_fn(shape, || f64::from(random.random_range(-5..4).max(0)))
}

/// The tensor that was given to Tensorly 0.10.
fn fixed() -> ArrayD<f64> {
    let cells =
        (0..360_u32).map(|n| f64::from(((n * n * 7 + n * 3 + n / 7) % 11).saturating_sub(7)));
    ArrayD::from_shape_vec(vec![2, 3, 2, 5, 6], cells.collect()).unwrap()
}

fn factors(tucker: &Tucker) -> Vec<Array2<f64>> {
    let host = |m: &Matrix| {
        Array2::from_shape_vec(m.shape(), m.to_vec().unwrap()).unwrap().mapv(f64::from)
    };
    tucker.signals.iter().cloned().chain([host(&tucker.concepts), host(&tucker.learners)]).collect()
}

/// Eq. 3, cell by cell.
fn times_factors(x: &ArrayD<f64>, factors: &[Array2<f64>]) -> ArrayD<f64> {
    ArrayD::from_shape_fn(factors.iter().map(Array2::nrows).collect::<Vec<_>>(), |to| {
        let weight = |from: &[usize]| {
            (0..5).map(|axis| factors[axis][[to[axis], from[axis]]]).product::<f64>()
        };
        x.indexed_iter().map(|(from, value)| value * weight(from.slice())).sum()
    })
}

fn norm(x: &ArrayD<f64>) -> f64 {
    x.pow2().sum().sqrt()
}

fn hosvd(counts: &ArrayD<f64>, ranks: &[usize], device: &Device) -> (Tucker, Fibres) {
    let tensor = sparse(&MODES, counts);
    let fibres = Fibres::new(&tensor, device).unwrap();
    (Tucker::hosvd(&tensor, &fibres, ranks, &mut Random::seed_from_u64(0), device).unwrap(), fibres)
}

#[test]
fn the_join_multiplies_and_the_simplification_sums() {
    let [level, score, system, concept, learner] = MODES;
    let (a, b, c) =
        (random_counts(&[4, 5, 3], 1), random_counts(&[2, 5, 4], 2), random_counts(&[4, 3], 3));
    let joined = sparse(&[learner, concept, score], &a)
        .join(&sparse(&[system, concept, learner], &b))
        .join(&sparse(&[learner, level], &c));
    assert_eq!(joined.modes, [(learner, 4), (concept, 5), (score, 3), (system, 2), (level, 3)]);
    let product = ArrayD::from_shape_fn(vec![4, 5, 3, 2, 3], |i| {
        a[[i[0], i[1], i[2]]] * b[[i[3], i[1], i[0]]] * c[[i[0], i[4]]]
    });
    assert!(product.sum() > 0.0);
    assert_eq!(dense(&joined), product);
    let sums = product.sum_axis(Axis(3)).sum_axis(Axis(2)).reversed_axes();
    assert_eq!(dense(&joined.simplify(&[level, concept, learner])), sums);
}

#[test]
fn at_full_rank_the_reconstruction_is_exact() {
    for device in devices() {
        let counts = random_counts(&[3, 2, 2, 7, 9], 4);
        let (tucker, _) = hosvd(&counts, counts.shape(), &device);
        assert!(
            norm(&(times_factors(&tucker.core, &factors(&tucker)) - &counts))
                < 1e-5 * norm(&counts)
        );
    }
}

#[test]
fn the_hosvd_matches_the_dense_formulas_and_tensorly() {
    for device in devices() {
        let counts = fixed();
        let (tucker, fibres) = hosvd(&counts, &[2, 2, 2, 3, 4], &device);
        let factors = factors(&tucker);
        for factor in &factors {
            assert!(
                (factor.t().dot(factor) - Array2::<f64>::eye(factor.ncols())).abs().sum() < 1e-5
            );
        }
        let transposes: Vec<_> = factors.iter().map(|factor| factor.t().to_owned()).collect();
        assert!(norm(&(times_factors(&counts, &transposes) - &tucker.core)) < 1e-4);

        let rebuilt = times_factors(&tucker.core, &factors);
        for (cell, tensorly) in
            [0, 77, 158, 201, 359].into_iter().zip([0.411413, 0.651065, 0.305593, 0.028832, 0.9518])
        {
            assert!((rebuilt.as_slice().unwrap()[cell] - tensorly).abs() < 1e-4, "cell {cell}");
        }
        for error in
            [norm(&(rebuilt - &counts)) / norm(&counts), tucker.relative_error(&fibres).unwrap()]
        {
            assert!((error - 0.717812).abs() < 1e-5, "{error}");
        }
    }
}

#[test]
fn refinement_lowers_equation_4_down_to_tensorlys_fit() {
    const L2: f64 = 1e-3;
    for device in devices() {
        let counts = fixed();
        let (mut tucker, fibres) = hosvd(&counts, &[2, 2, 2, 3, 4], &device);
        let loss = |tucker: &Tucker| {
            let penalty = tucker.core.pow2().sum()
                + factors(tucker).iter().map(|f| f.pow2().sum()).sum::<f64>();
            (norm(&(times_factors(&tucker.core, &factors(tucker)) - &counts)).powi(2)
                + L2 * penalty)
                / 2.0
        };
        let start = loss(&tucker);
        for step in 0..50 {
            tucker.refine(&fibres, Refinement { rate: 0.5, core_l2: L2, factor_l2: L2 }).unwrap();
            assert!(loss(&tucker) < start, "step {step}");
        }
        let error = tucker.relative_error(&fibres).unwrap();
        assert!((error - 0.676220).abs() < 1e-4, "{error}");
    }
}

#[test]
fn subspace_iteration_recovers_a_tensor_of_low_rank() {
    // Too many learners and concepts for the exact route, but only three kinds of each.
    let kinds = random_counts(&[2, 2, 2, 3, 3], 5);
    let counts = ArrayD::from_shape_fn(vec![2, 2, 2, 40, 50], |i| {
        kinds[[i[0], i[1], i[2], i[3] % 3, i[4] % 3]]
    });
    for device in devices() {
        // The ranks asked for are larger than the data's.
        let (mut tucker, fibres) = hosvd(&counts, &[2, 2, 2, 5, 5], &device);
        for _ in 0..2 {
            assert!(
                norm(&(times_factors(&tucker.core, &factors(&tucker)) - &counts))
                    < 1e-3 * norm(&counts)
            );
            tucker
                .refine(&fibres, Refinement { rate: 0.5, core_l2: 1e-6, factor_l2: 1e-6 })
                .unwrap();
        }
    }
}
