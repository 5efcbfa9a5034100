//! Gives sentences of known words their tags, lemmas and trees.

use std::sync::Arc;

use anyhow::{Context, Result};
use candle_core::Tensor;

use super::decode::{self, Square, best};
use super::lemmas::{Lemmatiser, Tagged};
use super::network::{Network, PairScorer, SPAN_PRIOR, gaps};
use super::pieces;
use super::vocabulary::Vocabulary;
use crate::nn::encoder::tuned::input::Rows;
use crate::nn::encoder::tuned::{Encoded, TunedEncoder};
use crate::nn::fused::softmax;
use crate::nn::{Linear, Pass};
use parselens_core::corpus::{Attachment, Parse, ParsedWord, Phrase, PhraseTree};

/// The trees that are wanted. Phrases take about a tenth of the time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trees {
    Dependencies,
    WithPhrases,
}

pub struct Annotator {
    pub(super) encoder: Arc<TunedEncoder>,
    pub(super) vocabulary: Arc<Vocabulary>,
    pub(super) network: Network,
    pub(super) lemmatiser: Lemmatiser,
    /// Scores are divided by this, so that arcs given 90% are right about nine times in ten.
    pub(super) temperature: f32,
}

/// A tensor's values on the host, in rows of equal length.
struct Scores {
    values: Vec<f32>,
    columns: usize,
}

impl Scores {
    fn new(tensor: &Tensor) -> Result<Self> {
        Ok(Self { values: tensor.flatten_all()?.to_vec1()?, columns: tensor.dim(candle_core::D::Minus1)? })
    }

    fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.columns..][..self.columns]
    }

    fn best_in(&self, row: usize) -> usize {
        best(0..self.columns, |class| self.row(row)[class]).unwrap_or(0)
    }

    fn square(&self, sentence: usize, words: usize) -> Square<'_> {
        Square { scores: &self.values[sentence * self.columns * self.columns..], side: self.columns, words }
    }
}

/// A head that a word may have.
#[derive(Clone, Copy)]
struct Candidate {
    head: usize,
    probability: f32,
}

impl Annotator {
    /// A parse for each sentence. None may be empty.
    pub fn annotate(&self, sentences: &[Vec<&str>], trees: Trees) -> Result<Vec<Parse>> {
        let parses = self.encoder.read(sentences, |batch| self.annotate_batch(batch, trees))?;
        Ok(parses.into_iter().map(pieces::join).collect())
    }

    fn annotate_batch(
        &self,
        Encoded { pieces, rows: sentences, vectors }: &Encoded<'_>,
        trees: Trees,
    ) -> Result<Vec<Parse>> {
        let network = &self.network;
        let backend = self.encoder.backend;
        let pass = &mut Pass::inference(backend);
        let scores = |head: &Linear| Scores::new(&head.apply(vectors, backend)?);
        let tags = scores(&network.tags)?;
        let features = scores(&network.features)?;
        let rules = scores(&network.lemma_rules)?;
        let mut attachments = self.attachments(vectors, sentences, pass)?.into_iter();
        let phrase_trees = match &network.phrases {
            Some(scorer) if trees == Trees::WithPhrases => self.phrase_trees(scorer, vectors, sentences, pass)?,
            _ => Vec::new(),
        };
        let mut phrase_trees = phrase_trees.into_iter();

        let mut parses = Vec::new();
        for (piece, rows) in pieces.iter().zip(sentences) {
            let mut words = Vec::new();
            for ((row, &form), (attachment, second)) in (rows.root + 1..).zip(piece.forms).zip(&mut attachments) {
                let tag = &self.vocabulary.tags[tags.best_in(row)];
                let feats = &self.vocabulary.features[features.best_in(row)];
                let tagged = Tagged { form, upos: &tag.upos, feats };
                words.push(ParsedWord {
                    form: form.to_owned(),
                    lemma: self
                        .lemmatiser
                        .lemma(&tagged, self.vocabulary.lemma_rules.iter().zip(rules.row(row).iter().copied())),
                    upos: tag.upos.clone(),
                    xpos: tag.xpos.clone(),
                    feats: feats.clone(),
                    attachment,
                    second,
                });
            }
            parses.push(Parse { words, phrases: phrase_trees.next(), pieces: 1 });
        }
        Ok(parses)
    }

    /// Each word's attachment in its sentence's best tree, and its second choice.
    fn attachments(
        &self,
        vectors: &Tensor,
        sentences: &[Rows],
        pass: &mut Pass,
    ) -> Result<Vec<(Attachment, Option<Attachment>)>> {
        let scores = Scores::new(&self.network.arcs.scores(vectors, sentences, 0.0, pass)?)?;
        let mut candidates = Vec::new();
        let mut pairs = Vec::new();
        for (sentence, rows) in sentences.iter().enumerate() {
            let arcs = scores.square(sentence, rows.words);
            for (word, head) in (1..).zip(decode::dependency_tree(arcs)) {
                let shares = self.probabilities(rows.words + 1, |other| (other != word).then(|| arcs.get(word, other)));
                // A lone word has no other head, and then its own stands in.
                let rival =
                    best(arcs.heads_of(word).filter(|&other| other != head), |other| shares[other]).unwrap_or(head);
                candidates.push([head, rival].map(|head| Candidate { head, probability: shares[head] }));
                pairs.extend([head, rival].map(|head| [rows.root + word, rows.root + head]));
            }
        }
        let labels = Scores::new(&self.network.arcs.label_scores(vectors, &pairs, 0.0, pass)?)?;
        let attach = |(word, [chosen, rival]): (usize, [Candidate; 2])| {
            let [first, relabelled] = self.two_best_labels(chosen, labels.row(2 * word));
            let [moved, _] = self.two_best_labels(rival, labels.row(2 * word + 1));
            let others = relabelled.into_iter().chain(moved.filter(|_| rival.head != chosen.head));
            let second = others.max_by(|a, b| a.probability.total_cmp(&b.probability));
            Ok((first.context("the parser has no label for an arc")?, second))
        };
        candidates.into_iter().enumerate().map(attach).collect()
    }

    fn two_best_labels(&self, candidate: Candidate, scores: &[f32]) -> [Option<Attachment>; 2] {
        let labels = &self.vocabulary.labels;
        let fits = |label: &usize| labels[*label].is_root == (candidate.head == 0);
        let shares = self.probabilities(labels.len(), |label| fits(&label).then(|| scores[label]));
        let first = best((0..labels.len()).filter(fits), |label| scores[label]);
        let second = best((0..labels.len()).filter(fits).filter(|&label| Some(label) != first), |label| scores[label]);
        let attachment = |label: usize| Attachment {
            head: candidate.head,
            label: labels[label].name.clone(),
            // Backends differ in later digits.
            probability: (candidate.probability * shares[label] * 1000.0).round() / 1000.0,
        };
        [first.map(attachment), second.map(attachment)]
    }

    /// The softmax over `count` choices, of which those without a score are impossible.
    fn probabilities(&self, count: usize, score: impl Fn(usize) -> Option<f32>) -> Vec<f32> {
        let mut shares: Vec<f32> =
            (0..count).map(|choice| score(choice).map_or(f32::MIN, |value| value / self.temperature)).collect();
        softmax(&mut shares);
        shares
    }

    fn phrase_trees(
        &self,
        scorer: &PairScorer,
        vectors: &Tensor,
        sentences: &[Rows],
        pass: &mut Pass,
    ) -> Result<Vec<PhraseTree>> {
        let gaps = gaps(vectors, sentences)?;
        let scores = Scores::new(&(scorer.scores(&gaps, sentences, 0.0, pass)? + f64::from(SPAN_PRIOR))?)?;
        let mut spans = Vec::new();
        let mut pairs = Vec::new();
        for (sentence, rows) in sentences.iter().enumerate() {
            let sentence_spans = decode::phrase_spans(scores.square(sentence, rows.words));
            pairs.extend(sentence_spans.iter().map(|span| span.map(|gap| rows.root + gap)));
            spans.push(sentence_spans);
        }
        let labels = Scores::new(&scorer.label_scores(&gaps, &pairs, 0.0, pass)?)?;
        let mut chains = (0..pairs.len()).map(|span| &self.vocabulary.chains[labels.best_in(span)][..]);
        Ok(spans.into_iter().map(|sentence_spans| phrase_tree(sentence_spans.into_iter().zip(&mut chains))).collect())
    }
}

/// The tree of some spans with their chains, given outermost and leftmost first.
fn phrase_tree<'a>(spans: impl Iterator<Item = ([usize; 2], &'a [String])>) -> PhraseTree {
    let mut phrases = Vec::<Phrase>::new();
    let mut parent = None::<usize>;
    for ([start, end], chain) in spans {
        while let Some(closed) = parent.filter(|&open| phrases[open].end < start) {
            parent = phrases[closed].parent;
        }
        for label in chain {
            phrases.push(Phrase { label: label.clone(), start, end: end - 1, parent });
            parent = Some(phrases.len() - 1);
        }
    }
    PhraseTree { phrases }
}
