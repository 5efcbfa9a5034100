//! The loss of a softmax classifier.

use candle_core::{Result, Tensor};

use super::Backend;
use super::fused::{Computed, softmax, vectorised, with_values};

/// The summed cross-entropy of each row of `scores` with its class. A row without a class adds nothing.
pub fn cross_entropy(scores: &Tensor, classes: &[Option<usize>], backend: Backend) -> Result<Tensor> {
    let columns = scores.dim(1)?;
    if !backend.is_fused() {
        let chosen = classes.iter().flat_map(|&class| (0..columns).map(move |column| f32::from(class == Some(column))));
        let chosen = Tensor::from_iter(chosen, scores.device())?.reshape(scores.shape())?;
        return (candle_nn::ops::log_softmax(scores, 1)? * chosen)?.sum_all()?.neg();
    }
    let mut slopes = with_values(scores, <[f32]>::to_vec)?;
    let mut loss = 0.0;
    vectorised(
        #[inline(always)]
        || {
            for (row, &class) in slopes.chunks_exact_mut(columns).zip(classes) {
                let Some(class) = class else {
                    row.fill(0.0);
                    continue;
                };
                let right_score = row[class];
                loss += softmax(row) - right_score;
                row[class] -= 1.0;
            }
        },
    );
    let backward = move |gradient: &[f32]| Ok([slopes.iter().map(|slope| slope * gradient[0]).collect()]);
    scores.apply_op1(Computed::new(vec![loss], (), backward))
}
