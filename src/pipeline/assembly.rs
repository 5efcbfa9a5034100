//! Puts files that have been read together as a comparison, at upload and again from the store.

use rayon::prelude::*;

use super::parse::output_warnings;
use parselens_core::corpus::{Code, Kind, Refusal, Treebank, Warning, listed};
use parselens_core::eval::judge::layers::{Layer, SpanSource, words_of};
use parselens_core::eval::{Comparison, Source, System};
use parselens_core::formats::{Content, Read};

/// Any file but gold's dependency trees.
pub enum Part {
    Parser(Box<System>),
    Spans(SpanSource),
}

pub fn source(file: &str, mut read: Read) -> Source {
    read.warnings.extend(output_warnings(file, &read.treebank));
    Source {
        file: file.to_owned(),
        treebank: read.treebank,
        reading: read.layout.to_string(),
        is_conllu: read.layout.is_conllu(),
        on_mismatch: read.layout.on_mismatch,
        warnings: read.warnings,
        ud_fault: read.ud_fault,
        size: read.size,
    }
}

pub fn skipped_warning(skipped: &[String]) -> Option<Warning> {
    let message = format!("left out, as a copy of gold or not a parser's output: {}", listed(skipped));
    Some(Warning::new(Code::SkippedFile, skipped.first()?, 1, message))
}

impl Part {
    /// Dependency trees are aligned to `base`, and refused without one.
    pub fn new(name: &str, file: &str, kind: Kind, content: Content, base: Option<&Treebank>) -> Result<Self, Refusal> {
        match (content, base) {
            (Content::Trees(read), Some(base)) => {
                Ok(Self::Parser(Box::new(System::new(name, source(file, *read), base)?)))
            }
            (Content::Trees(_), None) => Err(Refusal::new(
                file,
                1,
                "dependency trees cannot join a comparison that has none",
                "Start a new comparison with all the files.",
            )),
            (Content::Spans(read), _) => Ok(Self::Spans(SpanSource {
                name: name.to_owned(),
                file: file.to_owned(),
                kind,
                is_gold: name == kind.gold_name(),
                reading: read.layout.to_string(),
                warnings: read.warnings,
                size: read.size,
                sentences: read.sentences,
            })),
        }
    }
}

/// `base` holds the dependency trees that the parsers were aligned to, if there are any.
pub fn assemble(
    base: Option<Source>,
    has_gold: bool,
    parts: Vec<Part>,
    skipped: Option<Warning>,
) -> Result<Comparison, Refusal> {
    let mut systems = Vec::new();
    let mut spans = Vec::new();
    for part in parts {
        match part {
            Part::Parser(system) => systems.push(*system),
            Part::Spans(source) => spans.push(source),
        }
    }
    let has_words = base.is_some() || spans.first().is_some_and(SpanSource::has_words);
    let mut base =
        base.unwrap_or_else(|| Source { treebank: words_of(&spans.iter().collect::<Vec<_>>()), ..Source::default() });
    base.warnings.extend(skipped);
    let mut layers = Vec::new();
    for source in spans {
        layers.push(Layer::new(source, &base.treebank, has_words, &layers)?);
    }
    Ok(Comparison::new(base, has_gold, systems, layers))
}

/// A file of a comparison that was accepted before, read again.
pub struct Reread {
    pub name: String,
    pub file: String,
    pub kind: Kind,
    pub content: Content,
    pub words_per_second: Option<f64>,
}

/// The comparison that these files made before. Gold's come first.
pub fn reassemble(mut files: Vec<Reread>, skipped: &[String]) -> Result<Comparison, Refusal> {
    let has_gold = files[0].name == Kind::Dependencies.gold_name();
    let base = if has_gold {
        let gold = files.remove(0);
        Some(source(&gold.file, gold.content.into_trees("gold")?))
    } else {
        files.iter().find_map(|file| match &file.content {
            Content::Trees(read) => Some(Source { treebank: read.treebank.clone(), ..Source::default() }),
            Content::Spans(_) => None,
        })
    };
    let part = |Reread { name, file, kind, content, words_per_second }| {
        let mut part = Part::new(&name, &file, kind, content, base.as_ref().map(|base| &base.treebank))?;
        if let Part::Parser(system) = &mut part {
            system.words_per_second = words_per_second.or(system.words_per_second);
        }
        Ok(part)
    };
    let parts = files.into_par_iter().map(part).collect::<Result<_, Refusal>>()?;
    assemble(base, has_gold, parts, skipped_warning(skipped))
}
