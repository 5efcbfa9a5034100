//! A first-order CRF over BIO tags that gives ill-formed sequences no probability at all.
//!
//! It runs on the CPU whatever the device: its loops are short and sequential. The paper's softmax before the CRF is
//! left out, since a constant added to one word's scores changes no sequence's probability.

use candle_core::{Device, Result, Tensor};

use crate::nn::fused::{Computed, vectorised, with_values};
use crate::srl::tags::{self, TaggedSpan};

pub struct Crf {
    tags: usize,
    /// `[from][to]`, with the sentence's boundary as a last extra tag, and minus infinity where BIO forbids the step.
    scores: Vec<f32>,
    /// The exponentials of `scores`, and their transpose.
    factors: Vec<f64>,
    reversed: Vec<f64>,
}

/// The forward and backward sums of one sentence. Each step is rescaled, so `forward × backward` is a marginal.
struct Lattice {
    /// Each word's exponentiated scores, divided by its step's scale.
    weights: Vec<f64>,
    forward: Vec<f64>,
    backward: Vec<f64>,
    log_partition: f64,
}

/// `target += Σ weights[i] × rows[i]`.
fn add_rows(target: &mut [f64], weights: &[f64], rows: &[f64], stride: usize) {
    vectorised(
        #[inline(always)]
        || {
            for (weight, row) in weights.iter().zip(rows.chunks_exact(stride)).filter(|(weight, _)| **weight > 0.0) {
                target.iter_mut().zip(row).for_each(|(sum, value)| *sum += weight * value);
            }
        },
    );
}

impl Crf {
    pub fn new(transitions: &Tensor) -> Result<Self> {
        let size = transitions.dim(0)?;
        let tags = size - 1;
        let mut scores = transitions.flatten_all()?.to_vec1::<f32>()?;
        for (index, score) in scores.iter_mut().enumerate() {
            let from = index / size;
            let to = index % size;
            if to != tags && !tags::may_follow((from != tags).then_some(from), to) {
                *score = f32::NEG_INFINITY;
            }
        }
        let factors: Vec<f64> = scores.iter().map(|&score| f64::from(score).exp()).collect();
        let reversed = (0..size * size).map(|index| factors[index % size * size + index / size]).collect();
        Ok(Self { tags, scores, factors, reversed })
    }

    fn index(&self, from: usize, to: usize) -> usize {
        from * (self.tags + 1) + to
    }

    fn lattice(&self, emissions: &[f32]) -> Lattice {
        let tags = self.tags;
        let boundary = self.tags;
        let words = emissions.len() / tags;
        let mut weights = Vec::with_capacity(words * tags);
        let mut forward = vec![0.0; words * tags];
        let mut backward = vec![0.0; words * tags];
        let mut log_partition = 0.0;
        let ending = &self.reversed[self.index(boundary, 0)..][..tags];
        for (word, scores) in emissions.chunks_exact(tags).enumerate() {
            let (done, rest) = forward.split_at_mut(word * tags);
            let sums = &mut rest[..tags];
            match word.checked_sub(1) {
                Some(before) => add_rows(sums, &done[before * tags..], &self.factors, tags + 1),
                None => sums.copy_from_slice(&self.factors[self.index(boundary, 0)..][..tags]),
            }
            let highest = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
            weights.extend(scores.iter().map(|score| f64::from(score - highest).exp()));
            let word_weights = &mut weights[word * tags..];
            let scale: f64 = sums.iter().zip(&*word_weights).map(|(sum, weight)| sum * weight).sum();
            word_weights.iter_mut().for_each(|weight| *weight /= scale);
            sums.iter_mut().zip(&*word_weights).for_each(|(sum, weight)| *sum *= weight);
            log_partition += f64::from(highest) + scale.ln();
        }
        let last = (words - 1) * tags;
        let closing: f64 = forward[last..].iter().zip(ending).map(|(sum, factor)| sum * factor).sum();
        backward[last..].iter_mut().zip(ending).for_each(|(sum, factor)| *sum = factor / closing);
        for word in (1..words).rev() {
            let (before, rest) = backward.split_at_mut(word * tags);
            let onward: Vec<f64> =
                rest[..tags].iter().zip(&weights[word * tags..]).map(|(sum, weight)| sum * weight).collect();
            add_rows(&mut before[(word - 1) * tags..], &onward, &self.reversed, tags + 1);
        }
        Lattice { weights, forward, backward, log_partition: log_partition + closing.ln() }
    }

    /// The negative log-likelihood of `gold`. Its gradients, expected minus observed counts, are added to the two buffers.
    fn add_loss(
        &self,
        emissions: &[f32],
        gold: &[usize],
        for_emissions: &mut [f32],
        for_transitions: &mut [f64],
    ) -> f64 {
        let tags = self.tags;
        let boundary = self.tags;
        let Lattice { weights, forward, backward, log_partition } = self.lattice(emissions);
        for (target, (forward, backward)) in for_emissions.iter_mut().zip(forward.iter().zip(&backward)) {
            // Subnormal gradients would slow every product below them many times over.
            *target = if forward * backward > 1e-12 { (forward * backward) as f32 } else { 0.0 };
        }
        let last = (gold.len() - 1) * tags;
        let onward: Vec<f64> =
            weights[tags..].iter().zip(&backward[tags..]).map(|(weight, sum)| weight * sum).collect();
        let mut pairs = vec![0.0; tags];
        for from in 0..tags {
            let reaching: Vec<f64> = forward[from..].iter().step_by(tags).copied().collect();
            pairs.fill(0.0);
            add_rows(&mut pairs, &reaching, &onward, tags);
            let row = self.index(from, 0)..self.index(from, tags);
            for ((target, factor), pair) in for_transitions[row.clone()].iter_mut().zip(&self.factors[row]).zip(&pairs)
            {
                *target += factor * pair;
            }
            for_transitions[self.index(boundary, from)] += f64::from(for_emissions[from]);
            for_transitions[self.index(from, boundary)] += f64::from(for_emissions[last + from]);
        }
        let mut gold_score = 0.0;
        let mut from = boundary;
        for (word, &tag) in gold.iter().chain([&boundary]).enumerate() {
            gold_score += f64::from(self.scores[self.index(from, tag)]);
            for_transitions[self.index(from, tag)] -= 1.0;
            if tag != boundary {
                gold_score += f64::from(emissions[word * tags + tag]);
                for_emissions[word * tags + tag] -= 1.0;
            }
            from = tag;
        }
        log_partition - gold_score
    }

    /// The best well-formed tags for one sentence's scores, `[words][tags]`.
    pub fn viterbi(&self, emissions: &[f32]) -> Vec<usize> {
        let tags = self.tags;
        let boundary = self.tags;
        let mut best = vec![f32::NEG_INFINITY; emissions.len()];
        best[..tags].copy_from_slice(&self.scores[self.index(boundary, 0)..][..tags]);
        for (word, scores) in emissions.chunks_exact(tags).enumerate() {
            let (done, rest) = best.split_at_mut(word * tags);
            let reached = &mut rest[..tags];
            vectorised(
                #[inline(always)]
                || {
                    for (before, row) in
                        done[done.len().saturating_sub(tags)..].iter().zip(self.scores.chunks_exact(tags + 1))
                    {
                        reached
                            .iter_mut()
                            .zip(row)
                            .for_each(|(top, step)| *top = if before + step > *top { before + step } else { *top });
                    }
                },
            );
            reached.iter_mut().zip(scores).for_each(|(top, score)| *top += score);
        }
        // Finding each predecessor again is cheaper than recording one for every tag on the way.
        let mut path = Vec::new();
        let mut next = boundary;
        for reached in best.chunks_exact(tags).rev() {
            let through = |tag: &usize| reached[*tag] + self.scores[self.index(*tag, next)];
            next = (0..tags).max_by(|a, b| through(a).total_cmp(&through(b))).unwrap_or(tags::OUTSIDE);
            path.push(next);
        }
        path.reverse();
        path
    }

    /// The best spans, each with the probability that exactly that span has that role.
    pub fn decode(&self, emissions: &[f32]) -> Vec<(TaggedSpan, f32)> {
        let path = self.viterbi(emissions);
        let lattice = self.lattice(emissions);
        let tags = self.tags;
        let arrival = |word: usize, from: usize, to: usize| {
            self.factors[self.index(from, to)] * lattice.weights[word * tags + to]
        };
        let probability = |span: &TaggedSpan| {
            let mut mass = lattice.forward[span.start * tags + path[span.start]];
            for word in span.start + 1..=span.end {
                mass *= arrival(word, path[word - 1], path[word]);
            }
            let after = span.end + 1;
            let inside = tags::inside(span.role);
            let longer = if after < path.len() {
                arrival(after, path[span.end], inside) * lattice.backward[after * tags + inside]
            } else {
                0.0
            };
            (mass * (lattice.backward[span.end * tags + path[span.end]] - longer)).clamp(0.0, 1.0) as f32
        };
        tags::spans(&path).into_iter().map(|span| (span, probability(&span))).collect()
    }
}

/// The summed negative log-likelihood of each sequence's `gold` tags, given scores `[sequences, longest, tags]`.
pub fn loss(emissions: &Tensor, transitions: &Tensor, gold: &[&[usize]]) -> Result<Tensor> {
    let emissions = emissions.to_device(&Device::Cpu)?;
    let transitions = transitions.to_device(&Device::Cpu)?;
    let (_, longest, tags) = emissions.dims3()?;
    let crf = Crf::new(&transitions)?;
    let mut for_emissions = vec![0.0; emissions.elem_count()];
    let mut for_transitions = vec![0.0; transitions.elem_count()];
    let total: f64 = with_values(&emissions, |scores| {
        let sequences =
            scores.chunks_exact(longest * tags).zip(for_emissions.chunks_exact_mut(longest * tags)).zip(gold);
        sequences
            .map(|((scores, target), gold)| {
                crf.add_loss(&scores[..gold.len() * tags], gold, target, &mut for_transitions)
            })
            .sum()
    })?;
    let backward = move |above: &[f32]| {
        Ok([
            for_emissions.iter().map(|value| value * above[0]).collect(),
            for_transitions.iter().map(|&value| value as f32 * above[0]).collect(),
        ])
    };
    emissions.apply_op2(&transitions, Computed::new(vec![total as f32], (), backward))
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    const TAGS: usize = 5;

    /// Every well-formed sequence with its score.
    fn enumerate(emissions: &[f32], transitions: &[f32]) -> Vec<(Vec<usize>, f64)> {
        let words = emissions.len() / TAGS;
        let paths = (0..TAGS.pow(words as u32))
            .map(|code| (0..words).map(|word| code / TAGS.pow(word as u32) % TAGS).collect::<Vec<_>>());
        let is_well_formed = |path: &Vec<usize>| {
            (0..words).all(|word| {
                !matches!(path[word], 2 | 4) || (word > 0 && [path[word] - 1, path[word]].contains(&path[word - 1]))
            })
        };
        let score = |path: &[usize]| {
            let bounded = [&[TAGS], path, &[TAGS]].concat();
            let steps: f32 = bounded.windows(2).map(|pair| transitions[pair[0] * (TAGS + 1) + pair[1]]).sum();
            f64::from(steps + (0..words).map(|word| emissions[word * TAGS + path[word]]).sum::<f32>())
        };
        paths.filter(is_well_formed).map(|path| (path.clone(), score(&path))).collect()
    }

    #[test]
    fn loss_best_path_and_confidences_equal_brute_force() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(3);
        for words in (1..=5).cycle().take(40) {
            let mut draw = |count: usize| (0..count).map(|_| random.random_range(-2.0..2.0)).collect::<Vec<f32>>();
            let emissions = draw(words * TAGS);
            let transitions = draw((TAGS + 1).pow(2));
            let paths = enumerate(&emissions, &transitions);
            let partition: f64 = paths.iter().map(|(_, score)| score.exp()).sum();
            let transitions = Tensor::from_vec(transitions, (TAGS + 1, TAGS + 1), &Device::Cpu).unwrap();
            let crf = Crf::new(&transitions).unwrap();

            let (gold, gold_score) = &paths[paths.len() / 2];
            let scores = Tensor::from_slice(&emissions, (1, words, TAGS), &Device::Cpu).unwrap();
            let found = loss(&scores, &transitions, &[gold]).unwrap().to_scalar::<f32>().unwrap();
            assert!((f64::from(found) - (partition.ln() - gold_score)).abs() < 1e-4);

            assert_eq!(crf.viterbi(&emissions), paths.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0);
            for (span, confidence) in crf.decode(&emissions) {
                let mass: f64 = paths
                    .iter()
                    .filter(|(path, _)| tags::spans(path).contains(&span))
                    .map(|(_, score)| score.exp())
                    .sum();
                assert!((f64::from(confidence) - mass / partition).abs() < 1e-4);
            }
        }
    }
}
