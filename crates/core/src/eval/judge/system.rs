//! A file of dependency trees that has been read, and one that has been aligned to gold.

use crate::corpus::Timing;
use crate::corpus::{Code, OnMismatch, Refusal, Treebank, Warning, universal};
use crate::eval::align::{Alignment, align, salvage};
use crate::eval::scheme::to_ud;

/// A file that has been read.
#[derive(Debug, Clone, Default)]
pub struct Source {
    pub file: String,
    pub treebank: Treebank,
    /// How it was read, in words.
    pub reading: String,
    pub warnings: Vec<Warning>,
    /// The first thing about the file itself for which UD's scorer would reject it: its line and cause.
    pub ud_fault: Option<(usize, &'static str)>,
    /// Its bytes once unpacked.
    pub size: usize,
    pub is_conllu: bool,
    pub on_mismatch: OnMismatch,
}

impl Source {
    /// Whether it was read in the one way that goes without saying.
    pub fn is_plain_conllu(&self) -> bool {
        self.reading == "CoNLL-U, UTF-8, tab-separated"
    }

    /// Whether UD's scorer is the official one for it, as gold.
    pub fn is_ud(&self) -> bool {
        self.is_conllu && universal::has_relations(&self.treebank)
    }

    /// Points its warnings at gold's sentences, in place of its own.
    fn repoint_warnings(warnings: &mut [Warning], place: impl Fn(usize) -> Option<usize>) {
        for warning in warnings {
            warning.sentences = warning.sentences.iter().filter_map(|number| Some(place(number - 1)? + 1)).collect();
            warning.sentences.dedup();
        }
    }
}

#[derive(Debug, Clone)]
pub struct System {
    pub name: String,
    pub source: Source,
    pub alignment: Alignment,
    pub words_per_second: Option<f64>,
    /// What `parselens run` measured, which the file carries.
    pub timing: Option<Timing>,
    /// Whether its trees were converted from ClearNLP's scheme.
    pub is_converted: bool,
}

impl System {
    pub fn new(name: &str, mut source: Source, gold: &Treebank) -> Result<Self, Refusal> {
        let timing = Timing::of(&source.treebank);
        let (alignment, found) = match align(gold, &source.treebank, &source.file) {
            Ok((alignment, found)) => {
                let treebank = &source.treebank;
                Source::repoint_warnings(&mut source.warnings, |sentence| {
                    let words = treebank.sentence(sentence.min(treebank.sentence_count() - 1));
                    Some(gold.sentence_of(alignment.anchor(words.start)))
                });
                (alignment, found)
            }
            Err(refusal) if source.on_mismatch == OnMismatch::Refuse => return Err(refusal),
            Err(_) => {
                let salvaged = salvage(gold, &source.treebank, &source.file, source.on_mismatch)?;
                Source::repoint_warnings(&mut source.warnings, |sentence| *salvaged.places.get(sentence)?);
                source.treebank = salvaged.treebank;
                (salvaged.alignment, salvaged.warnings)
            }
        };
        source.warnings.extend(found);
        if !source.treebank.has_labels() {
            source.warnings.push(Warning::new(
                Code::NoLabels,
                &source.file,
                1,
                "the system has no labels, so only UAS is meaningful",
            ));
        }
        for warning in &mut source.warnings {
            warning.system = Some(name.to_owned());
        }
        Ok(Self {
            name: name.to_owned(),
            source,
            alignment,
            words_per_second: timing.as_ref().and_then(|timing| timing.words_per_second),
            timing,
            is_converted: false,
        })
    }

    /// The same system with its trees in UD's scheme. `gold` is only for judging the new heads.
    pub fn converted(&self, gold: &Treebank) -> Self {
        let mut system = Self { is_converted: true, ..self.clone() };
        system.source.treebank = to_ud(self.treebank());
        let message =
            "its trees were converted from spaCy's English scheme to UD's, which probably costs it a few points";
        system.source.warnings.push(Warning {
            system: Some(self.name.clone()),
            ..Warning::new(Code::Converted, &self.source.file, 1, message)
        });
        system.judged_against(gold)
    }

    /// The same system, set against other trees over gold's words.
    pub fn judged_against(mut self, gold: &Treebank) -> Self {
        self.alignment.judge_heads_afresh(gold, &self.source.treebank);
        self
    }

    /// Its own sentences that have a word in any of these gold sentences, each once.
    pub fn sentences_over(&self, gold_sentences: &[usize]) -> indexmap::IndexSet<usize> {
        gold_sentences
            .iter()
            .flat_map(|&sentence| self.alignment.system_words(sentence))
            .map(|word| self.treebank().sentence_of(word))
            .collect()
    }

    pub fn treebank(&self) -> &Treebank {
        &self.source.treebank
    }
}
