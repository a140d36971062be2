//! Ops on whole matrices.

use candle_core::{Device, Tensor, Var};
use candle_nn::Optimizer;
use lmsrec::models::Random;
use lmsrec::ops::{self, AdamW, Dropout, Function, Indices, Mask, Matrix, Sparse};
use rand::{RngExt, SeedableRng};

use crate::formula::{assert_close, check, counts, devices, precise, random_lists, random_values};

/// Single rows and columns, and sizes just off those of vectors, tiles, blocks and warps.
const SHAPES: [(usize, usize); 6] = [(1, 1), (1, 33), (7, 1), (5, 17), (97, 128), (301, 131)];

#[test]
fn matmul() {
    for (rows, depth) in SHAPES.into_iter().chain([(11, 513), (700, 9)]) {
        for columns in [1, 15, 48, 67] {
            check(
                &[(rows, depth), (depth, columns)],
                |x, _| ops::matmul(&x[0], &x[1]),
                |x| x[0].matmul(&x[1]),
            );
        }
    }
}

#[test]
fn blend_and_reshape_with_an_input_used_twice() {
    for shape in SHAPES {
        check(
            &[shape, shape],
            |x, _| ops::add(&ops::blend(0.5, &x[0], -2.0, &x[1])?, &x[0])?.reshape(1),
            |x| ((&x[0] * 1.5)? - (&x[1] * 2.0)?)?.reshape(((), 1)),
        );
    }
}

#[test]
fn functions() {
    for shape in SHAPES {
        let stretched = |function, factor| {
            move |x: &[Matrix], _: &Device| {
                ops::map(&ops::blend(factor, &x[0], 0.0, &x[0])?, function)
            }
        };
        check(&[shape], stretched(Function::Relu, 1.0), |x| x[0].relu());
        check(&[shape], stretched(Function::Tanh, 4.0), |x| (&x[0] * 4.0)?.tanh());
        check(&[shape], stretched(Function::BoundedExp, 2.0), |x| (&x[0] * 2.0)?.exp());
        check(&[shape], stretched(Function::BoundedExp, 12.0), |x| {
            (&x[0] * 12.0)?.clamp(-10.0, 10.0)?.exp()
        });
        check(&[shape], stretched(Function::Softplus, 100.0), |x| {
            ((&x[0] * 100.0)?.exp()? + 1.0)?.log()
        });
        let of_positive = |function| {
            move |x: &[Matrix], _: &Device| {
                ops::map(&ops::map(&x[0], Function::BoundedExp)?, function)
            }
        };
        check(&[shape], of_positive(Function::Reciprocal), |x| x[0].exp()?.recip());
        check(&[shape], of_positive(Function::Sqrt), |x| x[0].exp()?.sqrt());
    }
}

#[test]
fn signed_logs() {
    let sizes = (-300..3000).map(|step| 1.029_f32.powi(step)).chain([0.0]);
    let given: Vec<f32> = sizes.flat_map(|size| [size, -size]).collect();
    let mut logs = given.clone();
    ops::signed_logs(&mut logs);
    for (x, log) in given.into_iter().zip(logs) {
        let expected = f64::from(x).abs().ln_1p().copysign(x.into());
        assert!((f64::from(log) - expected).abs() <= 2e-7 * expected.abs().max(1.0), "{x}: {log}");
        assert_eq!(log == 0.0, x == 0.0);
    }
}

#[test]
fn scale_rows_and_row_dot() {
    for shape in SHAPES {
        check(
            &[shape, (shape.0, 1)],
            |x, _| ops::scale_rows(&x[0], &x[1]),
            |x| x[0].broadcast_mul(&x[1]),
        );
        check(
            &[shape, shape],
            |x, _| ops::row_dot(&x[0], &x[1]),
            |x| (&x[0] * &x[1])?.sum_keepdim(1),
        );
    }
}

#[test]
fn add_to_rows() {
    for shape in SHAPES {
        check(
            &[shape, (1, shape.1)],
            |x, _| ops::add_to_rows(&x[0], &x[1]),
            |x| x[0].broadcast_add(&x[1]),
        );
    }
}

#[test]
fn layer_norm() {
    for shape in SHAPES.into_iter().filter(|shape| shape.1 > 1) {
        check(
            &[shape, (1, shape.1), (1, shape.1)],
            |x, _| ops::layer_norm(&x[0], &x[1], &x[2]),
            |x| candle_nn::ops::layer_norm_slow(&x[0], &x[1], &x[2], 1e-5),
        );
    }
}

#[test]
fn gather_with_repeats() {
    let random = &mut Random::seed_from_u64(1);
    for shape in SHAPES {
        let rows: Vec<u32> =
            (0..2 * shape.0 + 1).map(|_| random.random_range(0..shape.0 as u32)).collect();
        check(
            &[shape],
            |x, device| ops::gather(&x[0], &Indices::new(rows.clone(), device)?),
            |x| x[0].index_select(&Tensor::new(&rows[..], &Device::Cpu)?, 0),
        );
    }
}

#[test]
fn sparse_product() {
    let random = &mut Random::seed_from_u64(2);
    for shape in SHAPES {
        for (rows, most) in [(1, 0), (3, 2), (290, 70)] {
            let lists = random_lists(rows, shape.0.min(most), shape.0, random);
            check(
                &[shape],
                |x, device| {
                    ops::sparse_product(&Sparse::new(lists.clone(), shape.0, device)?, &x[0])
                },
                |x| counts(&lists, shape.0).matmul(&x[0]),
            );
        }
    }
}

#[test]
fn log_sum_exp() {
    let random = &mut Random::seed_from_u64(3);
    for (rows, width) in SHAPES {
        for items in [1, 19, 263] {
            let skipped = random_lists(rows, items / 2, items, random);
            check(
                &[(rows, width), (items, width), (items, 1)],
                |x, device| {
                    ops::log_sum_exp(&x[0], &x[1], &x[2], &Mask::new(skipped.clone(), device)?)
                },
                |x| {
                    let scores = x[0].matmul(&x[1].t()?)?.broadcast_add(&x[2].t()?)?;
                    (scores - (counts(&skipped, items) * 1e4)?)?.exp()?.sum_keepdim(1)?.log()
                },
            );
        }
    }
}

#[test]
fn log_sum_exp_of_nothing_has_no_gradient() {
    for device in devices() {
        let one = Matrix::from_vec(vec![1.0], 1, &device).unwrap().leaf();
        let all = Mask::new([[0]].into_iter().collect(), &device).unwrap();
        let y = ops::log_sum_exp(&one, &one, &one, &all).unwrap();
        assert_eq!(y.to_vec().unwrap(), [-1e30]);
        let gradient = ops::backward(&[(&y, &one)]).unwrap().take(&one).unwrap().unwrap();
        assert_eq!(gradient.to_vec().unwrap(), [0.0]);
    }
}

#[test]
fn dropout_is_one_mask_both_ways_and_on_both_devices() {
    let mut dropout = Dropout { rate: 0.3, seed: 5 };
    let ones = Matrix::from_vec(vec![1.0; 301 * 131], 131, &Device::Cpu).unwrap();
    let (mask, next) = (dropout.apply(&ones).unwrap(), dropout.apply(&ones).unwrap());
    check(
        &[ones.shape()],
        |x, _| Dropout { rate: 0.3, seed: 5 }.apply(&x[0]),
        |x| &x[0] * precise(&mask),
    );

    let (mask, next) = (mask.to_vec().unwrap(), next.to_vec().unwrap());
    let share = |count: usize| count as f32 / mask.len() as f32;
    assert!((share(mask.iter().filter(|&&m| m == 0.0).count()) - 0.3).abs() < 0.01);
    assert!((mask.iter().sum::<f32>() * share(1) - 1.0).abs() < 0.02);
    let both = mask.iter().zip(&next).filter(|(a, b)| **a == 0.0 && **b == 0.0).count();
    assert!((share(both) - 0.09).abs() < 0.01, "the masks are independent");
}

#[test]
fn adamw() {
    let random = &mut Random::seed_from_u64(4);
    for device in devices() {
        let mut matrix =
            || Matrix::from_vec(random_values(301 * 131, random), 131, &device).unwrap();
        let parameter = matrix();
        let variable = Var::from_tensor(&precise(&parameter)).unwrap();
        let settings = candle_nn::ParamsAdamW {
            lr: 0.01,
            beta1: 0.9,
            beta2: 0.99,
            eps: 1e-8,
            weight_decay: 0.1,
        };
        let mut plain = candle_nn::AdamW::new(vec![variable.clone()], settings).unwrap();
        let mut fused = AdamW::new(&parameter).unwrap();
        for _ in 0..5 {
            let gradient = matrix();
            fused.step(&gradient, 0.01, 0.1).unwrap();
            plain
                .backward_step(&(&*variable * precise(&gradient)).unwrap().sum_all().unwrap())
                .unwrap();
        }
        assert_close(&parameter, &variable, "the parameter");
    }
}

#[test]
fn an_index_out_of_range_never_reaches_a_kernel() {
    for device in devices() {
        let table = Matrix::zeros((3, 2), &device).unwrap();
        assert!(ops::gather(&table, &Indices::new(vec![3], &device).unwrap()).is_err());
        assert!(Sparse::new([[3]].into_iter().collect(), 3, &device).is_err());
        assert!(ops::matmul(&table, &table).is_err());
    }
}
