//! Ops on groups of rows, and the re-ranker that is made of them, against one group at a time.

use candle_core::{Device, Result, Tensor};
use lmsrec::models::reranker::{Candidates, Config, Reranker, Shortlist, order_encoding};
use lmsrec::models::{Random, Weights};
use lmsrec::ops::{self, Groups, HEADS, Matrix};
use rand::SeedableRng;

use crate::formula::{assert_close, check, devices, precise, random_values};

const SIZES: [&[usize]; 3] = [&[1], &[3, 1, 7], &[50, 33, 4]];

fn each(
    x: &Tensor,
    sizes: &[usize],
    formula: impl Fn(&Tensor) -> Result<Tensor>,
) -> Result<Tensor> {
    let group = |g: usize| formula(&x.narrow(0, sizes[..g].iter().sum(), sizes[g])?);
    Tensor::cat(&(0..sizes.len()).map(group).collect::<Result<Vec<_>>>()?, 0)
}

/// Eq. 7 for each head of one group. Head h has the columns h, h + 8 and so on.
fn attention(qkv: &Tensor) -> Result<Tensor> {
    let (rows, depth) = (qkv.dim(0)?, qkv.dim(1)? / 3 / HEADS);
    let parts = qkv.reshape((rows, 3, depth, HEADS))?.permute((1, 3, 0, 2))?.contiguous()?;
    let weights = (parts.get(0)?.matmul(&parts.get(1)?.t()?)? / (depth as f64).sqrt())?.exp()?;
    let heads = weights.broadcast_div(&weights.sum_keepdim(2)?)?.matmul(&parts.get(2)?)?;
    heads.permute((1, 2, 0))?.reshape((rows, ()))
}

#[test]
fn multi_head_attention() {
    for (sizes, width) in
        SIZES.into_iter().flat_map(|sizes| [8, 32, 56, 120].map(|width| (sizes, width)))
    {
        check(
            &[(sizes.iter().sum(), 3 * width)],
            |x, device| ops::multi_head_attention(&x[0], &Groups::new(sizes, device)?),
            |x| each(&x[0], sizes, attention),
        );
    }
}

#[test]
fn group_log_sum_exp() {
    for sizes in SIZES {
        check(
            &[(sizes.iter().sum(), 1)],
            |x, device| ops::group_log_sum_exp(&x[0], &Groups::new(sizes, device)?),
            |x| each(&x[0], sizes, |x| x.exp()?.sum_keepdim(0)?.log()?.broadcast_as(x.shape())),
        );
    }
}

#[test]
fn equation_6() {
    // With d = 4 the two rates are 1 and 10000^-1/2.
    let expected =
        [[0.0, 1.0, 0.0, 1.0], [3_f64.sin(), 3_f64.cos(), 0.03_f64.sin(), 0.03_f64.cos()]];
    let expected = Tensor::new(&expected, &Device::Cpu).unwrap();
    assert_close(&order_encoding(&[0, 3], 4, &Device::Cpu).unwrap(), &expected, "Eq. 6");
}

#[test]
fn the_reranker_is_equations_5_to_11_as_printed() -> Result<()> {
    let (config, order) = (
        Config { width: 24, evidence: 2, features: 3, embedding: true, order: true },
        [4, 0, 2, 2, 9],
    );
    for device in devices() {
        let random = &mut Random::seed_from_u64(1);
        let list = Shortlist {
            items: vec![3, 0, 4],
            evidence: random_values(6, random),
            features: random_values(3, random),
        };
        let mut weights = Weights::seeded(random, &device);
        Reranker::new(&config, &order, &mut weights)?;
        // Random values in the place of those that start as constants.
        let mut named = weights.take();
        drop(weights);
        for (_, matrix) in &mut named {
            *matrix = Matrix::from_vec(
                random_values(matrix.rows() * matrix.columns(), random),
                matrix.columns(),
                &device,
            )?;
        }
        let reranker = Reranker::new(&config, &order, &mut Weights::stored(&named, &device))?;
        let actual = reranker.forward(&Candidates::new(&[&list], &config, &device)?)?;

        let w = |name| {
            precise(&named.iter().find(|named| named.0 == format!("reranker.{name}")).unwrap().1)
        };
        let given = |values: &[f32], columns| {
            precise(&Matrix::from_vec(values.into(), columns, &Device::Cpu).unwrap())
        };
        let evidence = given(&list.evidence, 2);
        let table = (w("embedding") + precise(&order_encoding(&order, 24, &device)?))?;
        let x = (table.index_select(&Tensor::new(&list.items[..], &Device::Cpu)?, 0)?
            + evidence.matmul(&w("evidence"))?)?;
        let x = (&x + attention(&x.matmul(&w("attention"))?)?.matmul(&w("merge"))?)?;
        let x = candle_nn::ops::layer_norm_slow(&x, &w("norm.gain"), &w("norm.shift"), 1e-5)?;
        let hidden = x.matmul(&w("hidden"))?.broadcast_add(&w("hidden_bias"))?.relu()?;
        let hidden = hidden.matmul(&w("output").t()?)?.broadcast_add(&w("output_bias").t()?)?;
        let learner = (given(&list.features, 3).matmul(&w("fusion"))? + w("fusion_bias"))?;
        assert_close(
            &actual,
            &(hidden.matmul(&learner.t()?)? + evidence.matmul(&w("shortcut"))?)?,
            "the scores",
        );
    }
    Ok(())
}
