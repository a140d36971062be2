//! Reverse-mode differentiation over [`Matrix`] values.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use candle_core::Result;

use super::elementwise::add;
use super::gather::scatter_add;
use super::matrix::Output;
use super::{Indices, Matrix, require};

/// One contribution to the gradient of a matrix.
pub(super) enum Gradient {
    Dense(Matrix),
    /// Zero but for the named rows, so that a look-up costs nothing for the rest of its table.
    Rows(Indices, Matrix),
}

impl From<Matrix> for Gradient {
    fn from(matrix: Matrix) -> Self {
        Self::Dense(matrix)
    }
}

type Pass = Box<dyn Fn(&Matrix) -> Result<Vec<Gradient>> + Send + Sync>;

pub(super) struct Node {
    /// Rises with each node made, so an op's inputs come before it.
    serial: u64,
    shape: (usize, usize),
    inputs: Vec<Option<Arc<Node>>>,
    /// `None` on a leaf.
    pass: Option<Pass>,
}

impl Matrix {
    /// The same data as the start of a computation: [`backward`] reports its gradient.
    pub fn leaf(&self) -> Self {
        self.constant().with_node(Vec::new(), None)
    }

    /// Whether this is a leaf or depends on one.
    pub fn learns(&self) -> bool {
        self.node.is_some()
    }

    /// The same values in rows of another length.
    pub fn reshape(&self, columns: usize) -> Result<Self> {
        let before = self.columns();
        require!(columns > 0 && self.len().is_multiple_of(columns));
        let y = Self::new(self.tensor().reshape((self.len() / columns, columns))?)?;
        Ok(y.derived([self], move |_, dy| Ok([dy.reshape(before)?])))
    }

    /// Marks this as the result of an op. `pass` takes the op's inputs and the result's gradient,
    /// all as constants, and gives the gradient of each input.
    pub(super) fn derived<const N: usize, G: Into<Gradient>>(
        self,
        inputs: [&Matrix; N],
        pass: impl Fn(&[Matrix; N], &Matrix) -> Result<[G; N]> + Send + Sync + 'static,
    ) -> Self {
        if !inputs.iter().any(|input| input.learns()) {
            return self;
        }
        let constants = inputs.map(Matrix::constant);
        let pass = move |dy: &Matrix| Ok(pass(&constants, dy)?.map(Into::into).into());
        self.with_node(inputs.map(|input| input.node.clone()).into(), Some(Box::new(pass)))
    }

    fn with_node(mut self, inputs: Vec<Option<Arc<Node>>>, pass: Option<Pass>) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        self.node = Some(Arc::new(Node { serial, shape: self.shape(), inputs, pass }));
        self
    }
}

/// The gradients of the leaves.
#[derive(Default)]
pub struct Gradients(HashMap<u64, Vec<Gradient>>);

impl Gradients {
    /// The gradients of one pass for each part, which threads may share, merged in order.
    pub fn of_parts<T: Sync>(
        parts: &[T],
        pass: impl Fn(&T) -> Result<Self> + Sync,
    ) -> Result<Self> {
        let mut all = Self::default();
        super::map_parts(parts, pass)?.into_iter().for_each(|part| all.merge(part));
        Ok(all)
    }

    /// Adds the gradients of another pass. Sums follow the order of these calls.
    pub fn merge(&mut self, other: Self) {
        for (leaf, parts) in other.0 {
            self.0.entry(leaf).or_default().extend(parts);
        }
    }

    /// Removes the gradient of a leaf: `None` if nothing depended on it.
    pub fn take(&mut self, leaf: &Matrix) -> Result<Option<Matrix>> {
        let parts = leaf.node.as_ref().and_then(|node| self.0.remove(&node.serial));
        parts.map(|parts| total(parts, leaf.shape())).transpose()
    }
}

/// A running sum of the gradients of a table that is only ever looked up in. Adding to it costs
/// nothing for the rows that were not.
pub struct Total(Output);

impl Total {
    pub fn like(table: &Matrix) -> Result<Self> {
        Output::zeros(table.shape(), table.device()).map(Self)
    }

    /// `leaf` has the table's shape, and keeps its gradient.
    pub fn add(&mut self, gradients: &Gradients, leaf: &Matrix) -> Result<()> {
        require!(self.0.shape() == leaf.shape());
        for part in leaf.node.iter().filter_map(|node| gradients.0.get(&node.serial)).flatten() {
            let Gradient::Rows(rows, values) = part else { candle_core::bail!("not a look-up") };
            scatter_add(&mut self.0, rows, values)?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Matrix> {
        self.0.finish()
    }
}

/// Carries the given gradient of each result back to the leaves.
pub fn backward(results: &[(&Matrix, &Matrix)]) -> Result<Gradients> {
    type Pending = BTreeMap<u64, (Arc<Node>, Vec<Gradient>)>;
    fn send(pending: &mut Pending, to: &Option<Arc<Node>>, gradient: Gradient) {
        if let Some(node) = to {
            pending.entry(node.serial).or_insert((node.clone(), Vec::new())).1.push(gradient);
        }
    }

    let mut pending = Pending::new();
    for (result, gradient) in results {
        require!(result.shape() == gradient.shape());
        send(&mut pending, &result.node, gradient.constant().into());
    }
    let mut leaves = Gradients::default();
    while let Some((serial, (node, parts))) = pending.pop_last() {
        let Some(pass) = &node.pass else {
            leaves.0.insert(serial, parts);
            continue;
        };
        for (input, gradient) in node.inputs.iter().zip(pass(&total(parts, node.shape)?)?) {
            send(&mut pending, input, gradient);
        }
    }
    Ok(leaves)
}

fn total(parts: Vec<Gradient>, shape: (usize, usize)) -> Result<Matrix> {
    let mut dense = Vec::new();
    let mut scattered = None;
    for part in parts {
        match part {
            Gradient::Dense(matrix) => dense.push(matrix),
            Gradient::Rows(rows, values) => {
                let sum = match &mut scattered {
                    Some(sum) => sum,
                    None => scattered.insert(Output::zeros(shape, values.device())?),
                };
                scatter_add(sum, &rows, &values)?;
            }
        }
    }
    dense.extend(scattered.map(Output::finish).transpose()?);
    dense[1..].iter().try_fold(dense[0].clone(), |sum, part| add(&sum, part))
}
