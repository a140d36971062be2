//! HHAOCR's equations on cases small enough to work out by hand. The working is in the comments.

use candle_core::{Device, Tensor};
use lmsrec::models::hhaocr::hypergraph::{Hypergraph, Layer, Neighbours};
use lmsrec::ops::{Jagged, Matrix, Sparse};

use crate::formula::{assert_close, devices};

fn lists(rows: &[&[u32]]) -> Jagged {
    rows.iter().map(|row| row.iter().copied()).collect()
}

fn layer(projection: f32, vertex_attention: f32, edge_attention: f32, device: &Device) -> Layer {
    let [projection, vertex_attention, edge_attention] =
        [projection, vertex_attention, edge_attention]
            .map(|value| Matrix::from_vec(vec![value], 1, device).unwrap());
    Layer { projection, vertex_attention, edge_attention }
}

fn column<const N: usize>(values: [f64; N]) -> Tensor {
    Tensor::from_slice(&values, (N, 1), &Device::Cpu).unwrap()
}

/// Hyperedge a holds the vertices 0 and 1, and b holds 1, 2 and 3. Vertex 4 is in neither.
/// So N = (1, 2, 1, 1, 0) and S = (2, 3). The features make N^-1/2 X = (0.1, 0.2, 0.3, 0.7).
fn two_edges(device: &Device) -> (Hypergraph, Matrix) {
    let incidence = Sparse::new(lists(&[&[0], &[0, 1], &[1], &[1], &[]]), 2, device).unwrap();
    let x = Matrix::from_vec(vec![0.1, 0.2 * 2_f32.sqrt(), 0.3, 0.7, 9.0], 1, device).unwrap();
    (Hypergraph::new(vec![incidence], device).unwrap(), x)
}

#[test]
fn equation_6() {
    for device in devices() {
        let (graph, x) = two_edges(&device);
        // With P = 2: a = 2 (0.1 + 0.2) / 2 = 0.3 and b = 2 (0.2 + 0.3 + 0.7) / 3 = 0.8.
        // Vertex 1 gets (a + b) / sqrt(2), and the others their one hyperedge.
        let expected = [0.3, 1.1 / 2_f64.sqrt(), 0.8, 0.8, 0.0].map(f64::tanh);
        let actual = graph.convolve(&x, &layer(2.0, 0.0, 0.0, &device), None).unwrap();
        assert_close(&actual, &column(expected), "Eq. 6");
    }
}

#[test]
fn equation_12_over_the_vertices_of_a_hyperedge() {
    for device in devices() {
        let (graph, x) = two_edges(&device);
        // With p = 10 ln 2, the four vertices weigh 2, 4, 8 and 128.
        // a = (2 * 0.1 + 4 * 0.2) / 6 and b = (4 * 0.2 + 8 * 0.3 + 128 * 0.7) / 140.
        let actual = graph.edges(&x, &layer(1.0, 10.0 * 2_f32.ln(), 0.0, &device)).unwrap();
        assert_close(&actual, &column([1.0 / 6.0, 92.8 / 140.0]), "Eq. 12");
    }
}

#[test]
fn equation_12_over_the_hyperedges_of_a_vertex() {
    for device in devices() {
        let (graph, x) = two_edges(&device);
        // As in Eq. 6, a = 0.3 and b = 0.8. With p = 2 ln 3, b weighs three times as much as a.
        // Vertex 1 has the mean (0.3 + 3 * 0.8) / 4 = 0.675, which N * N^-1/2 scales by sqrt(2).
        let expected = [0.3, 0.675 * 2_f64.sqrt(), 0.8, 0.8, 0.0].map(f64::tanh);
        let actual = graph.convolve(&x, &layer(2.0, 0.0, 2.0 * 3_f32.ln(), &device), None).unwrap();
        assert_close(&actual, &column(expected), "Eq. 12");
    }
}

#[test]
fn an_incidence_in_two_factors_is_their_product() {
    for device in devices() {
        // Learners' courses, times courses' teachers, is the incidence of `two_edges`.
        let courses = Sparse::new(lists(&[&[0], &[1], &[2], &[2, 3], &[3]]), 4, &device).unwrap();
        let teachers = Sparse::new(lists(&[&[0], &[0, 1], &[1], &[]]), 2, &device).unwrap();
        let ((whole, x), layer) = (two_edges(&device), layer(2.0, 1.5, -0.5, &device));
        let factored = Hypergraph::new(vec![courses, teachers], &device).unwrap();
        let expected = crate::formula::precise(&whole.convolve(&x, &layer, None).unwrap());
        assert_close(&factored.convolve(&x, &layer, None).unwrap(), &expected, "Eq. 9");
    }
}

#[test]
fn equations_13_and_14() {
    for device in devices() {
        // e0 = (3, 4) has 2 vertices, e1 = (4, 3) has 4, and e2 = (0, -2) has 1.
        // sim(e0, e1) = 24 / 25, so their attention is 0.96 / 4 = 0.24.
        // sim(e0, e2) = -8 / 10, so theirs is -0.8 / 2 = -0.4.
        let members = lists(&[&[0, 1], &[1, 2, 3, 4], &[0]]);
        let edges = Matrix::from_vec(vec![3.0, 4.0, 4.0, 3.0, 0.0, -2.0], 2, &device).unwrap();
        // e0 draws both others. Each of those draws e0 once, and once nothing.
        let neighbours =
            Neighbours::new(&members, vec![vec![1, 0, 2], vec![2, 1, 0]], &device).unwrap();
        let expected =
            [[3.0 + 0.96, 4.0 + 0.72 + 0.8], [4.0 + 0.72, 3.0 + 0.96], [-1.2, -2.0 - 1.6]];
        let expected = Tensor::new(&expected, &Device::Cpu).unwrap();
        assert_close(&neighbours.mix(&edges).unwrap(), &expected, "Eq. 13 and 14");
    }
}
