//! The syntax layers: SpanGCN's three stages (section 2.3), or one convolution over the dependency tree.

use candle_core::{DType, Result, Tensor};

use super::graph::Graph;
use super::run::{EdgeGate, Run};
use crate::nn::fused::{self, Computed, dot, with_values};
use crate::nn::{Init, LayerNorm, Linear, Packing, Parameters, indices, select_rows};

/// Coarse edge types between words and phrases.
const START: usize = 0;
const END: usize = 1;
/// Coarse edge types within a tree.
const DOWN: usize = 0;
const UP: usize = 1;
const SELF: usize = 2;

struct Edge {
    from: usize,
    to: usize,
    kind: usize,
    label: usize,
}

/// One gated graph convolution (equations 1 and 2). A message's last value is its gate, before the sigmoid.
struct Stage {
    messages: Linear,
    /// A row for each label and coarse type.
    label_biases: Tensor,
    norm: LayerNorm,
    kinds: usize,
}

impl Stage {
    fn new(parameters: &mut Parameters<'_>, name: &str, kinds: usize, labels: usize, width: usize) -> Result<Self> {
        Ok(Self {
            messages: Linear::new(
                parameters,
                &format!("{name}.messages"),
                [width, kinds * (width + 1)],
                Init::Glorot,
                Init::Zeros,
            )?,
            label_biases: parameters(
                &format!("{name}.labels"),
                &[labels * kinds, width + 1],
                Init::Ones(width..width + 1),
            )?,
            norm: LayerNorm::new(parameters, &format!("{name}.norm"), width)?,
            kinds,
        })
    }

    /// `receivers`, each with the messages that it gets from `senders` added.
    fn apply(&self, senders: &Tensor, receivers: &Tensor, edges: &[Edge], run: &mut Run) -> Result<Tensor> {
        let width = receivers.dim(1)?;
        let sums = if edges.is_empty() {
            receivers.zeros_like()?
        } else {
            let senders = run.pass.drop_out(senders, run.dropout.layers)?;
            let messages = self.messages.apply(&senders, run.pass.backend)?.reshape(((), width + 1))?;
            let routes = edges.iter().map(|edge| Route {
                message: edge.from * self.kinds + edge.kind,
                bias: edge.label * self.kinds + edge.kind,
                to: edge.to,
            });
            if let Some(trace) = &mut run.gates {
                let gates = |rows: &Tensor| rows.narrow(1, width, 1)?.contiguous()?.flatten_all()?.to_vec1::<f32>();
                let sent = gates(&messages)?;
                let biases = gates(&self.label_biases)?;
                let message = |(edge, route): (&Edge, Route)| EdgeGate {
                    from: edge.from,
                    to: edge.to,
                    gate: fused::sigmoid(sent[route.message] + biases[route.bias]),
                };
                trace.push(edges.iter().zip(routes.clone()).map(message).collect());
            }
            let sum = if run.pass.backend.is_fused() { fused_gated_sum } else { plain_gated_sum };
            sum(&messages, &self.label_biases, routes.collect(), receivers.dim(0)?)?
        };
        self.norm.apply(&sums, run.pass.backend)?.relu()? + receivers
    }
}

/// An edge as rows of the message matrix, the bias table and the result.
struct Route {
    message: usize,
    bias: usize,
    to: usize,
}

fn plain_gated_sum(messages: &Tensor, biases: &Tensor, routes: Vec<Route>, receivers: usize) -> Result<Tensor> {
    let width = messages.dim(1)? - 1;
    let device = messages.device();
    let rows = |field: fn(&Route) -> usize| indices(routes.iter().map(field), device);
    let sent = (messages.index_select(&rows(|route| route.message)?, 0)?
        + biases.index_select(&rows(|route| route.bias)?, 0)?)?;
    let gated =
        sent.narrow(1, 0, width)?.broadcast_mul(&candle_nn::ops::sigmoid(&sent.narrow(1, width, 1)?.contiguous()?)?)?;
    if gated.track_op() {
        // The gradient of a gather would be this same sum, over more rows.
        let sums = Tensor::zeros((receivers, width), DType::F32, device)?;
        return sums.index_add(&rows(|route| route.to)?, &gated.contiguous()?, 0);
    }
    let mut groups = vec![Vec::new(); receivers];
    for (row, route) in routes.iter().enumerate() {
        groups[route.to].push(row);
    }
    sum_groups(gated, groups)
}

/// The sum of each group of rows. A GPU's `index_add` walks all the rows in turn; this adds each group's rows in fours,
/// all at once, and so needs only a few rounds.
fn sum_groups(mut matrix: Tensor, mut groups: Vec<Vec<usize>>) -> Result<Tensor> {
    const AT_ONCE: usize = 4;
    loop {
        let (zeros, width) = matrix.dims2()?;
        let mut gathered = Vec::new();
        for group in &mut groups {
            let start = gathered.len();
            gathered.append(group);
            gathered.resize(gathered.len().max(start + 1).next_multiple_of(AT_ONCE), zeros);
            group.extend(start / AT_ONCE..gathered.len() / AT_ONCE);
        }
        let rows = select_rows(&matrix.pad_with_zeros(0, 0, 1)?, gathered)?.reshape(((), AT_ONCE * width))?;
        let part = |index: usize| rows.narrow(1, index * width, width);
        matrix = ((part(0)? + part(1)?)? + (part(2)? + part(3)?)?)?;
        if matrix.dim(0)? == groups.len() {
            return Ok(matrix);
        }
    }
}

fn fused_gated_sum(messages: &Tensor, biases: &Tensor, routes: Vec<Route>, receivers: usize) -> Result<Tensor> {
    let stride = messages.dim(1)?;
    let width = stride - 1;
    let mut sent: Vec<f32> = Vec::with_capacity(routes.len() * stride);
    with_values(messages, |messages| {
        with_values(biases, |biases| {
            for route in &routes {
                let message = &messages[route.message * stride..][..stride];
                let bias = &biases[route.bias * stride..][..stride];
                sent.extend(message.iter().zip(bias).map(|(message, bias)| message + bias));
            }
        })
    })??;
    let mut sums = vec![0.0; receivers * width];
    for (route, message) in routes.iter().zip(sent.chunks_exact(stride)) {
        let gate = fused::sigmoid(message[width]);
        sums[route.to * width..][..width].iter_mut().zip(message).for_each(|(sum, value)| *sum += gate * value);
    }
    let sizes = [messages.elem_count(), biases.elem_count()];
    let backward = move |gradient: &[f32]| {
        let mut gradients = sizes.map(|size| vec![0.0; size]);
        for (route, message) in routes.iter().zip(sent.chunks_exact(stride)) {
            let above = &gradient[route.to * width..][..width];
            let gate = fused::sigmoid(message[width]);
            let for_gate = dot(above, &message[..width]) * gate * (1.0 - gate);
            for (target, row) in gradients.iter_mut().zip([route.message, route.bias]) {
                let target = &mut target[row * stride..][..stride];
                target.iter_mut().zip(above).for_each(|(target, above)| *target += gate * above);
                target[width] += for_gate;
            }
        }
        Ok(gradients)
    };
    messages.apply_op2(biases, Computed::new(sums, (receivers, width), backward))
}

pub struct SpanGcn {
    /// A phrase's value before any message. The paper's is zero, which is where training starts it.
    phrases: Tensor,
    compose: Stage,
    convolve: Stage,
    decompose: Stage,
}

impl SpanGcn {
    pub fn new(parameters: &mut Parameters<'_>, labels: usize, width: usize) -> Result<Self> {
        Ok(Self {
            phrases: parameters("phrases", &[labels, width], Init::Zeros)?,
            compose: Stage::new(parameters, "compose", 2, labels, width)?,
            convolve: Stage::new(parameters, "convolve", 3, labels, width)?,
            decompose: Stage::new(parameters, "decompose", 2, labels, width)?,
        })
    }

    pub fn apply(&self, words: &Tensor, graphs: &[&Graph], packing: &Packing, run: &mut Run) -> Result<Tensor> {
        let mut labels = Vec::new();
        let mut inward = Vec::new();
        let mut within = Vec::new();
        for (sequence, graph) in graphs.iter().enumerate() {
            let first = labels.len();
            for (phrase, node) in (first..).zip(&graph.nodes) {
                let label = node.label;
                labels.push(label);
                within.push(Edge { from: phrase, to: phrase, kind: SELF, label });
                if let Some(parent) = node.parent {
                    within.push(Edge { from: phrase, to: first + parent, kind: UP, label });
                    within.push(Edge {
                        from: first + parent,
                        to: phrase,
                        kind: DOWN,
                        label: graph.nodes[parent].label,
                    });
                }
                if let Some((start, end)) = node.words {
                    inward.extend([(start, START), (end, END)].map(|(word, kind)| Edge {
                        from: packing.row(sequence, word),
                        to: phrase,
                        kind,
                        label,
                    }));
                }
            }
        }
        let outward: Vec<Edge> = inward.iter().map(|edge| Edge { from: edge.to, to: edge.from, ..*edge }).collect();
        let phrases = select_rows(&self.phrases, labels)?;
        let phrases = self.compose.apply(words, &phrases, &inward, run)?;
        let phrases = self.convolve.apply(&phrases, &phrases, &within, run)?;
        self.decompose.apply(&phrases, words, &outward, run)
    }
}

/// The dependency GCN that the paper compares with. Its graph has a node for each word.
pub struct DependencyGcn(Stage);

impl DependencyGcn {
    pub fn new(parameters: &mut Parameters<'_>, labels: usize, width: usize) -> Result<Self> {
        Stage::new(parameters, "dependencies", 3, labels, width).map(Self)
    }

    pub fn apply(&self, words: &Tensor, graphs: &[&Graph], packing: &Packing, run: &mut Run) -> Result<Tensor> {
        let mut edges = Vec::new();
        for (sequence, graph) in graphs.iter().enumerate() {
            for (word, node) in graph.nodes.iter().enumerate() {
                let row = packing.row(sequence, word);
                let label = node.label;
                edges.push(Edge { from: row, to: row, kind: SELF, label });
                if let Some(head) = node.parent.map(|head| packing.row(sequence, head)) {
                    edges.extend([
                        Edge { from: row, to: head, kind: UP, label },
                        Edge { from: head, to: row, kind: DOWN, label },
                    ]);
                }
            }
        }
        self.0.apply(words, words, &edges, run)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_of_any_size_are_summed() {
        let matrix = Tensor::arange(0.0_f32, 60.0, &candle_core::Device::Cpu).unwrap().reshape((30, 2)).unwrap();
        let sums = sum_groups(matrix, vec![vec![29], vec![], (0..21).collect(), vec![22, 21]]).unwrap();
        assert_eq!(sums.to_vec2::<f32>().unwrap(), [[58.0, 59.0], [0.0, 0.0], [420.0, 441.0], [86.0, 88.0]]);
    }
}
