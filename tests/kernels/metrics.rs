//! The metrics against scikit-learn 1.9's on fixed cases.

use lmsrec::metrics::{Estimate, Hits};

fn hits(list: &[u32], wanted: &[u32]) -> Hits {
    Hits::new(&list.iter().map(|&item| (item, 0.0)).collect::<Vec<_>>(), wanted)
}

#[test]
fn metrics_equal_scikit_learns() {
    // `ndcg_score`, `recall_score`, `precision_score` and `f1_score` at k, and `roc_auc_score`, with
    // equal scores for the items that a list leaves out.
    let check = |list, wanted, (items, k), expected: [f64; 5]| {
        let own = hits(list, wanted);
        let actual =
            [own.ndcg(k), own.recall(k), own.precision(k), own.f1(k), own.auc(items).unwrap()];
        assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-8), "{actual:?}");
    };
    check(&[3, 1, 7, 0, 5, 2, 6, 4], &[7, 3, 4], (8, 5), [0.703918089, 0.666666667, 0.4, 0.5, 0.6]);
    check(&[9, 8, 7, 6, 5], &[5, 11, 0], (12, 3), [0.0, 0.0, 0.0, 0.0, 0.37037037]);
    check(&[9, 8, 7, 6, 5], &[5, 11, 8], (12, 5), [0.477623704, 0.666666667, 0.4, 0.5, 0.62962963]);
    check(&[2, 0, 1], &[2], (3, 2), [1.0, 1.0, 0.5, 0.666666667, 1.0]);
    check(&[4, 2, 0, 1, 3, 5], &[5, 0, 1, 3, 2], (6, 2), [0.386852807, 0.2, 0.5, 0.285714286, 0.0]);
}

#[test]
fn reciprocal_ranks_are_of_the_first_hit_and_of_the_very_next_item() {
    let own = hits(&[9, 8, 7, 6, 5], &[5, 11, 8]);
    assert_eq!([own.mrr(), own.next_mrr(5), own.next_mrr(4)], [0.5, 0.2, 0.0]);
    assert_eq!(hits(&[1], &[1]).auc(1), None);
}

#[test]
fn a_margin_is_1_96_standard_errors() {
    // The sample variance is 32/7.
    let estimate = Estimate::of([2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0]);
    assert_eq!(estimate.mean, 5.0);
    assert!((estimate.margin.unwrap() - 1.96 * (4.0_f64 / 7.0).sqrt()).abs() < 1e-12);
    assert!(estimate.is_positive() && !Estimate::of([3.0]).is_positive());
    assert!(!Estimate::of_gain(&[1.0, 0.0, 1.0], &[0.0, 1.0, 0.0]).is_positive());
}
