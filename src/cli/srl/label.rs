//! `parselens srl label`

use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::model::{ModelArguments, check_lengths, corpus_trees};
use crate::app::ingest::Reader;
use crate::cli::inputs::Reading;
use crate::cli::{Usage, emit, json, tell, warn};
use crate::corpus::{Argument, Inventory, Proposition, RoleSentence, Treebank};
use crate::formats::{self, InputFile, Side};
use crate::render::export::printable;
use crate::srl::{Model, Predicate, Request, Tagged, Tree, looks_english};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A CoNLL-2012 corpus, which `srl score` reads
    Conll,
    Json,
    /// Each role with its meaning and confidence, for reading
    Table,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Dependency trees in any readable format, or a corpus of roles, whose own predicates and frames are kept
    file: PathBuf,
    /// Dependency or phrase trees for a corpus's sentences, in place of its own
    #[arg(long, value_name = "FILE")]
    trees: Option<PathBuf>,
    #[arg(long, default_value = "conll")]
    format: Format,
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    reading: Reading,
}

/// A treebank's sentence with its predicates found, and no arguments yet.
fn with_predicates(model: &Model, treebank: &Treebank, sentence: usize) -> RoleSentence {
    let words: Vec<_> = treebank.sentence(sentence).map(|word| treebank.word(word)).collect();
    let tagged: Vec<Tagged<'_>> = words
        .iter()
        .map(|word| Tagged { form: word.form, lemma: word.lemma, upos: word.upos, xpos: word.xpos })
        .collect();
    let proposition = |predicate: usize| Proposition {
        predicate,
        lemma: model.lexicon.lemma(&tagged, predicate),
        sense: model.propose_frame(&tagged, predicate),
        arguments: Vec::new(),
    };
    RoleSentence {
        line: words[0].line,
        words: words.iter().map(|word| word.form.to_owned()).collect(),
        tags: words.iter().map(|word| if word.xpos == "_" { word.upos } else { word.xpos }.to_owned()).collect(),
        phrases: None,
        propositions: model.find_predicates(&tagged).into_iter().map(proposition).collect(),
    }
}

/// The frame, or the file's roleset, or else the lemma's commonest.
fn roleset(model: &Model, proposition: &Proposition) -> Option<String> {
    let (lemma, sense) = (&proposition.lemma, proposition.sense.as_ref());
    if model.lexicon.inventory() == Inventory::FrameNet {
        return sense.cloned();
    }
    let word = Tagged { form: lemma, lemma, upos: "_", xpos: "_" };
    let commonest = || model.lexicon.senses(&[word], 0).into_iter().next().map(|sense| sense.roleset);
    sense.filter(|sense| *sense != "XX").map(|sense| format!("{lemma}.{sense}")).or_else(commonest)
}

fn arguments_of(proposition: &Proposition) -> impl Iterator<Item = &Argument> {
    proposition.arguments.iter().filter(|argument| !argument.is_predicate())
}

fn as_json(model: &Model, sentence: &RoleSentence) -> Value {
    let proposition = |own: &Proposition| {
        let roleset = roleset(model, own);
        let argument = |argument: &Argument| {
            let meaning = model.lexicon.meaning(roleset.as_deref(), &argument.role);
            let mut json = json!({"role": argument.role, "start": argument.start + 1, "end": argument.end + 1, "confidence": argument.rounded_confidence(), "meaning": meaning});
            if let Some(core) = model.lexicon.is_core(roleset.as_deref(), &argument.role) {
                json["core"] = core.into();
            }
            json
        };
        json!({"predicate": own.predicate + 1, "roleset": roleset, "arguments": arguments_of(own).map(argument).collect::<Vec<_>>()})
    };
    json!({"words": sentence.words, "propositions": sentence.propositions.iter().map(proposition).collect::<Vec<_>>()})
}

fn as_text(model: &Model, sentence: &RoleSentence) -> String {
    let mut lines = vec![sentence.words.join(" ")];
    for own in &sentence.propositions {
        let roleset = roleset(model, own);
        lines.push(format!(
            "  {} ({})",
            sentence.words[own.predicate],
            roleset.as_deref().unwrap_or("no known roleset")
        ));
        lines.extend(arguments_of(own).map(|argument| {
            // FrameNet's names say what they mean, and its definitions are too long for a line.
            let meaning = match model.lexicon.is_core(roleset.as_deref(), &argument.role) {
                Some(is_core) => if is_core { "core" } else { "not core" }.to_owned(),
                None => model.lexicon.meaning(roleset.as_deref(), &argument.role).unwrap_or_default(),
            };
            format!(
                "    {:<10} {:>3.0}%  {meaning}: {}",
                argument.role,
                100.0 * argument.rounded_confidence(),
                sentence.words[argument.start..=argument.end].join(" ")
            )
        }));
    }
    lines.iter().map(|line| printable(line) + "\n").chain(["\n".to_owned()]).collect()
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (limits, choices) = (arguments.reading.limits(), arguments.reading.choices()?);
    let (file, model) = (InputFile::open(&arguments.file, &limits)?, arguments.model.load()?);
    let (mut sentences, trees): (Vec<RoleSentence>, Vec<Tree>) = if formats::is_role_corpus(&file, &limits)? {
        let formats::SpanRead { sentences: corpus, warnings, .. } = formats::read_roles(&file, &limits)?;
        warn(&warnings);
        model.check_corpus(&file.name, &corpus)?;
        let trees = corpus_trees(&file.name, &corpus, arguments.trees.as_deref(), &arguments.reading)?;
        (corpus, trees)
    } else if arguments.trees.is_some() {
        return Err(Usage(format!("--trees goes with a corpus of roles, and {} is none", file.name)).into());
    } else {
        let read = Reader::new(&choices, &limits, 0).read(&file, Side::System { gold: None })?;
        warn(&read.warnings);
        (0..read.treebank.sentence_count())
            .into_par_iter()
            .map(|sentence| {
                (with_predicates(&model, &read.treebank, sentence), Tree::Dependencies(read.treebank.tree(sentence)))
            })
            .unzip()
    };
    check_lengths(&file.name, &sentences, limits.role_words)?;
    if !looks_english(sentences.iter().flat_map(|sentence| &sentence.words).map(String::as_str)) {
        tell(&format!(
            "{}:1: warning: the text does not look like English, which is all that the shipped models know",
            file.name
        ));
    }
    let request = |(sentence, tree): (&RoleSentence, Tree)| Request {
        words: sentence.words.clone(),
        predicates: sentence.propositions.iter().map(Predicate::of).collect(),
        trees: vec![(tree, arguments.model.trust)],
    };
    let labelled = model.labeller.label(&sentences.iter().zip(trees).map(request).collect::<Vec<_>>())?;
    for (own, found) in sentences
        .iter_mut()
        .flat_map(|sentence| &mut sentence.propositions)
        .zip(labelled.into_iter().flatten().flatten())
    {
        own.arguments = found;
    }
    emit(
        None,
        match arguments.format {
            Format::Conll => formats::write::conll2012(&sentences),
            Format::Json => json(
                &json!({"sentences": sentences.iter().map(|sentence| as_json(&model, sentence)).collect::<Vec<_>>()}),
            )?,
            Format::Table => sentences.iter().map(|sentence| as_text(&model, sentence)).collect(),
        },
    )
}
