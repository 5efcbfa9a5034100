//! Writes a run's best weights as a parser's folder, and scores them as they are stored.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};

use super::Trainer;
use super::data::Data;
use super::score::{f1, score_parses};
use super::text::{GoldText, paragraph, spans};
use crate::nn::encoder::tuned::{ADAPTERS_FILE, WordNetwork, merged_tensor};
use crate::nn::folder::{Checksums, Folder, write_manifest};
use crate::nn::fused::with_values;
use crate::nn::storage::{Tensors, quantise};
use crate::nn::transformer;
use crate::parser::files::{LISTS_FILE, Lists, SUBWORD_TABLE, TOKENIZER_FILE, WEIGHTS_FILE};
use crate::parser::learnt::LEARNT_FILE;
use crate::parser::lexicon::LEXICON_FILE;
use crate::parser::manifest::{FORMAT, Figures, Manifest, VERSION};
use crate::parser::{Parser, Trees};

fn compressed(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    const LEVEL: i32 = 9;
    zstd::encode_all(bytes, LEVEL)
}

/// The temperature under which the arcs' probabilities best foretell which are right, on a sample of dev.
fn best_temperature(parser: &mut Parser, dev: &Data) -> Result<f32> {
    const SAMPLE: usize = 500;
    let count = dev.treebank.sentence_count();
    let sample: Vec<usize> = (0..count).step_by(count.div_ceil(SAMPLE)).collect();
    let forms: Vec<Vec<&str>> = sample.iter().map(|&sentence| dev.forms(sentence)).collect();
    let mut best = 1.0;
    let mut least = f32::INFINITY;
    for temperature in [1.0, 1.25, 1.5, 1.75, 2.0, 2.25, 2.5, 3.0, 3.5, 4.0] {
        parser.annotator.temperature = temperature;
        let gold =
            sample.iter().flat_map(|&sentence| dev.treebank.sentence(sentence)).map(|word| dev.treebank.word(word));
        let mut loss = 0.0;
        for (gold, word) in
            gold.zip(parser.annotator.annotate(&forms, Trees::Dependencies)?.into_iter().flat_map(|parse| parse.words))
        {
            let is_right = gold.head.id() == Some(word.attachment.head) && gold.label == word.attachment.label;
            loss += (word.attachment.probability - f32::from(is_right)).powi(2);
        }
        if loss >= least {
            break;
        }
        best = temperature;
        least = loss;
    }
    Ok(best)
}

/// F1 for tokens and for sentences, from dev's raw text.
fn score_splitter(parser: &Parser, dev: &Data) -> Result<Figures> {
    let gold = GoldText::new(&dev.treebank, parser.is_english);
    let found = parser.split(&gold.paragraphs().map(paragraph).collect::<Vec<_>>(), false)?;
    let gold_spans = spans(&gold.sentences);
    let found_spans = spans(&found);
    let mut figures = Figures::new();
    figures.insert("tokens".to_owned(), span_f1(&gold_spans.tokens, &found_spans.tokens));
    figures.insert("sentences".to_owned(), span_f1(&gold_spans.sentences, &found_spans.sentences));
    Ok(figures)
}

fn span_f1(gold: &[Range<usize>], found: &[Range<usize>]) -> f64 {
    let gold: HashSet<Range<usize>> = gold.iter().cloned().collect();
    let correct = found.iter().filter(|&span| gold.contains(span)).count();
    f1(correct, gold.len(), found.len())
}

impl Trainer {
    /// Returns the scores on dev that it wrote into the manifest.
    pub fn export(&self, folder: &Path) -> Result<Figures> {
        self.write(folder).with_context(|| format!("the parser cannot be written to {}", folder.display()))
    }

    /// The whole encoder, with the adapters in it.
    fn merged(&self, adapters: &Tensors) -> Result<Tensors> {
        let pretrained = self.encoder.pretrained()?;
        let mut whole = Tensors::new();
        let mut store = |name: &str, shape: &[usize], _| {
            let tensor = merged_tensor(&pretrained, adapters, name, shape)?;
            with_values(&tensor, |values| quantise(name, shape, values, &mut whole))??;
            Ok(tensor)
        };
        WordNetwork::whole(&mut store, &self.encoder.config, None)?;
        Ok(whole)
    }

    fn write(&self, folder: &Path) -> Result<Figures> {
        let task = &self.trees.task;
        let mut tensors = self.trees.best_tensors()?;
        tensors.extend(self.tokens.best_tensors()?);
        tensors.extend(self.sentences.best_tensors()?);
        let of_encoder: Tensors = tensors.extract_if(|name, _| name.starts_with(transformer::PREFIX)).collect();
        let mut checksums = Checksums::default();
        if task.recipe.stores_adapters() {
            let adapters = compressed(&safetensors::serialize(of_encoder, None)?)?;
            checksums.write(folder, ADAPTERS_FILE, &adapters)?;
            if let Some(companion) = &task.companion {
                companion.export(&mut tensors, &adapters, folder)?;
            }
        } else {
            tensors.extend(if task.recipe.adapters.is_some() { self.merged(&of_encoder)? } else { of_encoder });
            task.input.table.clone().store(SUBWORD_TABLE, &mut tensors)?;
            checksums.write(folder, TOKENIZER_FILE, &compressed(&self.encoder.tokenizer)?)?;
        }
        let lists = Lists { vocabulary: (*task.vocabulary).clone(), orthography: self.orthography.clone() };
        checksums.write(folder, WEIGHTS_FILE, &compressed(&safetensors::serialize(tensors, None)?)?)?;
        checksums.write(folder, LISTS_FILE, &compressed(&serde_json::to_vec(&lists)?)?)?;
        checksums.write(folder, LEARNT_FILE, &self.learnt.to_bytes())?;
        checksums.write(folder, LEXICON_FILE, &compressed(self.lexicon.text().as_bytes())?)?;
        let mut manifest = Manifest {
            format: FORMAT.to_owned(),
            version: VERSION,
            description: task.recipe.description.clone(),
            scores: Figures::new(),
            is_english: self.is_english,
            has_phrases: !task.vocabulary.chains.is_empty(),
            encoder: task.encoder.clone(),
            network: task.recipe.network,
            temperature: 1.0,
            bits: task.recipe.training.bits(),
            checksums,
        };
        write_manifest(folder, &manifest)?;

        let mut parser = Parser::load(&Folder::Disk(folder.to_owned()), &self.host)?;
        manifest.temperature = best_temperature(&mut parser, &task.dev)?;
        manifest.scores = score_parses(&task.dev, &task.parse_dev(&parser.annotator)?);
        manifest.scores.extend(score_splitter(&parser, &task.dev)?);
        write_manifest(folder, &manifest)?;
        Ok(manifest.scores)
    }
}
