//! The sum of all the heads' losses.

use std::collections::BTreeMap;

use candle_core::{Result, Tensor};

use super::{Network, PairScorer, SPAN_PRIOR, gaps};
use crate::nn::encoder::tuned::input::Rows;
use crate::nn::{Linear, Pass, cross_entropy, select_rows};

/// A sentence's right classes, word by word. `None` is something that the network is not taught.
#[derive(Debug, Clone, Default)]
pub struct Gold {
    pub tags: Vec<Option<usize>>,
    pub features: Vec<Option<usize>>,
    pub lemma_rules: Vec<Option<usize>>,
    pub heads: Vec<Option<usize>>,
    pub labels: Vec<Option<usize>>,
    /// Each phrase's chain, by the gaps before and after it. The gap before the first word is 0.
    pub phrases: Option<BTreeMap<[usize; 2], Option<usize>>>,
}

/// What the parts of the loss share.
struct GoldSentence<'a> {
    sentences: &'a [Rows],
    gold: &'a [&'a Gold],
    dropout: f32,
    pass: &'a mut Pass,
}

impl Network {
    pub fn loss(
        &self,
        words: &Tensor,
        sentences: &[Rows],
        gold: &[&Gold],
        dropout: f32,
        pass: &mut Pass,
    ) -> Result<Tensor> {
        let words = pass.drop_out(words, dropout)?;
        let mut lesson = GoldSentence { sentences, gold, dropout, pass };
        let mut losses = vec![
            lesson.word_classes(&self.tags, &words, |gold| &gold.tags)?,
            lesson.word_classes(&self.features, &words, |gold| &gold.features)?,
            lesson.word_classes(&self.lemma_rules, &words, |gold| &gold.lemma_rules)?,
            lesson.arcs(&self.arcs, &words)?,
        ];
        let has_phrases = gold.iter().flat_map(|gold| &gold.phrases).any(|phrases| !phrases.is_empty());
        if has_phrases && let Some(scorer) = &self.phrases {
            losses.push(lesson.phrases(scorer, &gaps(&words, sentences)?)?);
        }
        Tensor::stack(&losses, 0)?.sum_all()
    }
}

impl GoldSentence<'_> {
    fn word_classes(&self, head: &Linear, words: &Tensor, classes: fn(&Gold) -> &Vec<Option<usize>>) -> Result<Tensor> {
        let rows: Vec<Option<usize>> =
            self.gold.iter().flat_map(|gold| [&[None], &classes(gold)[..], &[None]].concat()).collect();
        cross_entropy(&head.apply(words, self.pass.backend)?, &rows, self.pass.backend)
    }

    /// A softmax over each word's possible heads, and one over the labels of its right arc.
    fn arcs(&mut self, scorer: &PairScorer, words: &Tensor) -> Result<Tensor> {
        const IMPOSSIBLE: f32 = -1e4;
        let scores = scorer.scores(words, self.sentences, self.dropout, self.pass)?;
        let side = scores.dim(1)?;
        let mut chosen = Vec::new();
        let mut mask = Vec::new();
        let mut pairs = Vec::new();
        for (sentence, (rows, gold)) in self.sentences.iter().zip(self.gold).enumerate() {
            for (id, head) in (1..).zip(&gold.heads) {
                chosen.push(sentence * side + id);
                mask.extend((0..side).map(|other| if other == id || other > rows.words { IMPOSSIBLE } else { 0.0 }));
                pairs.push([rows.root + id, rows.root + head.unwrap_or(0)]);
            }
        }
        let scores = select_rows(&scores.flatten_to(1)?, chosen)?;
        let scores = (&scores + Tensor::from_vec(mask, scores.shape(), scores.device())?)?;
        let heads: Vec<Option<usize>> = self.gold.iter().flat_map(|gold| gold.heads.clone()).collect();
        let labels: Vec<Option<usize>> = self.gold.iter().flat_map(|gold| gold.labels.clone()).collect();
        let label_scores = scorer.label_scores(words, &pairs, self.dropout, self.pass)?;
        cross_entropy(&scores, &heads, self.pass.backend)? + cross_entropy(&label_scores, &labels, self.pass.backend)?
    }

    /// A logistic loss on whether each span is a phrase, and a softmax over the chains of those that are.
    fn phrases(&mut self, scorer: &PairScorer, gaps: &Tensor) -> Result<Tensor> {
        let scores = scorer.scores(gaps, self.sentences, self.dropout, self.pass)?;
        let side = scores.dim(1)?;
        let mut cells = Vec::new();
        let mut is_phrase = Vec::new();
        let mut pairs = Vec::new();
        let mut chains = Vec::new();
        for (sentence, (rows, gold)) in self.sentences.iter().zip(self.gold).enumerate() {
            let Some(phrases) = &gold.phrases else { continue };
            for start in 0..rows.words {
                for end in start + 1..=rows.words {
                    cells.push((sentence * side + start) * side + end);
                    is_phrase.push(Some(usize::from(phrases.contains_key(&[start, end]))));
                }
            }
            pairs.extend(phrases.keys().map(|span| span.map(|gap| rows.root + gap)));
            chains.extend(phrases.values());
        }
        let spans = (select_rows(&scores.reshape(((), 1))?, cells)? + f64::from(SPAN_PRIOR))?;
        // A softmax over 0 and a score is the logistic function of that score.
        let spans = Tensor::cat(&[&spans.zeros_like()?, &spans], 1)?;
        let label_scores = scorer.label_scores(gaps, &pairs, self.dropout, self.pass)?;
        cross_entropy(&spans, &is_phrase, self.pass.backend)?
            + cross_entropy(&label_scores, &chains, self.pass.backend)?
    }
}
