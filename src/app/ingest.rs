//! From a user's files to a comparison. The command and the server share it, so they accept and refuse the same things.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::assembly::{Part, assemble};
pub use super::assembly::{skipped_warning, source};
pub use super::choices::FileChoices;
use super::names::{GOLD, stem, system_names};
use super::{Error, Result};
use crate::corpus::{Code, Kind, Refusal, Treebank};
use crate::eval::layers::Layer;
use crate::eval::{Comparison, Source};
use crate::formats::{self, Content, InputFile, Limits, Read, Side, SpanFormat};
use crate::store::NewFile;

#[derive(Debug, Clone, Default)]
pub struct Upload {
    /// Trees of either kind, or roles. Without it, gold is the member of an archive that has "gold" in its name, if any.
    pub gold: Option<InputFile>,
    pub gold_phrases: Option<InputFile>,
    pub gold_roles: Option<InputFile>,
    /// Files, or archives of them.
    pub systems: Vec<InputFile>,
    pub choices: FileChoices,
}

pub struct Ingested {
    pub comparison: Comparison,
    /// Gold first. Empty unless they are to be stored.
    pub files: Vec<NewFile>,
    pub skipped: Vec<String>,
}

type Outcome = std::result::Result<Content, Refusal>;

/// Reads files side by side, keeping count of their unpacked size.
pub struct Reader<'a> {
    choices: &'a FileChoices,
    limits: &'a Limits,
    used: AtomicUsize,
    stores: bool,
}

impl<'a> Reader<'a> {
    /// `used` bytes are in the comparison already.
    pub fn new(choices: &'a FileChoices, limits: &'a Limits, used: usize) -> Self {
        Self { choices, limits, used: AtomicUsize::new(used), stores: false }
    }

    /// Reads a file that must hold dependency trees.
    pub fn read(&self, file: &InputFile, side: Side<'_>) -> std::result::Result<Read, Refusal> {
        self.read_any(file, side)?.into_trees(&file.name)
    }

    pub fn read_any(&self, file: &InputFile, side: Side<'_>) -> Outcome {
        let check = |used: usize| {
            if used > self.limits.comparison_bytes { Err(self.limits.comparison_too_large(&file.name)) } else { Ok(()) }
        };
        check(self.used.load(Ordering::Relaxed))?;
        let content =
            formats::read_any(file, &self.choices.for_file(&file.name, matches!(side, Side::Gold)), side, self.limits)?;
        check(self.used.fetch_add(content.size(), Ordering::Relaxed) + content.size()).map(|()| content)
    }

    /// What can be refused before anything is read.
    fn check(&self, gold: &[&InputFile], systems: &[InputFile], present: usize) -> Result<()> {
        self.choices.check(gold, systems)?;
        if let Some(file) = systems.get(self.limits.systems.saturating_sub(present)) {
            return Err(self.limits.too_many_systems(&file.name).into());
        } else if systems.is_empty() {
            return Err(Error::Invalid("there is no system; give at least one parser's output".to_owned()));
        }
        let all: Vec<&InputFile> = gold.iter().copied().chain(systems).collect();
        Ok(formats::check_total(&all, self.used.load(Ordering::Relaxed), self.limits)?)
    }

    fn keep(&self, name: &str, kind: Kind, file: &InputFile, content: &Content) -> Result<Option<NewFile>> {
        let layout = serde_json::to_string(&content.settled()).map_err(Error::internal)?;
        self.stores
            .then(|| NewFile::new(kind, name, &file.name, layout, &file.bytes))
            .transpose()
            .map_err(Error::internal)
    }

    /// Reads and aligns systems, of which the first few have been read already. The first file at fault is the one
    /// reported. Each file's bytes are let go as soon as it is done, which halves the memory that a large upload takes.
    fn systems(
        &self,
        files: Vec<InputFile>,
        read: Vec<Outcome>,
        base: Option<&Treebank>,
        taken: &[&str],
    ) -> Result<Vec<(Part, Option<NewFile>)>> {
        let names = system_names(&files.iter().map(|file| file.name.as_str()).collect::<Vec<_>>(), taken);
        let read: Vec<_> =
            read.into_iter().map(Some).chain(std::iter::repeat_with(|| None)).take(files.len()).collect();
        let accept = |((file, read), name): ((InputFile, Option<Outcome>), String)| {
            let side = Side::System { gold: base };
            let content = match read.transpose()? {
                // Gold's words tell legacy encodings apart, so such a file is worth reading again now that they are known.
                Some(Content::Trees(read)) if read.warnings.iter().any(|own| own.code == Code::LegacyEncoding) => {
                    formats::read_any(&file, &self.choices.for_file(&file.name, false), side, self.limits)?
                }
                Some(content) => content,
                None => self.read_any(&file, side)?,
            };
            let (kind, settled) = (content.kind(), content.settled());
            let kept = self.keep(&name, kind, &file, &content)?;
            let part = Part::new(&name, &file.name, kind, content, base);
            Ok((part.map_err(|refusal| formats::quote(refusal, &file, &settled))?, kept))
        };
        let accepted: Vec<Result<_>> = files.into_par_iter().zip(read).zip(names).with_max_len(1).map(accept).collect();
        accepted.into_iter().collect()
    }
}

/// The gold files, each with the kind that it was given as. An archive's member is gold by its name, unless that kind
/// of gold was given too; then a copy of it is left out.
fn take_gold(
    upload: &mut Upload,
    expanded: &mut formats::Expanded,
    loose: &[String],
    limits: &Limits,
) -> Result<Vec<(Kind, InputFile)>> {
    let named = |file: &InputFile| {
        let name =
            Some(stem(&file.name).to_lowercase()).filter(|name| name.contains(GOLD) && !loose.contains(&file.name))?;
        let hints = [("phrase", Kind::Phrases), (".mrg", Kind::Phrases), ("role", Kind::Roles), ("props", Kind::Roles)];
        let hint = hints.into_iter().find(|(hint, _)| name.contains(hint) || file.name.ends_with(hint));
        Some(hint.map_or(Kind::Dependencies, |(_, kind)| kind))
    };
    let mut gold = Vec::new();
    for (kind, given) in
        Kind::ALL.into_iter().zip([upload.gold.take(), upload.gold_phrases.take(), upload.gold_roles.take()])
    {
        let given = given.map(|file| formats::single(file, limits)).transpose()?;
        let is_taken = |file: &mut InputFile| {
            named(file) == Some(kind) && given.as_ref().is_none_or(|own| own.bytes == file.bytes)
        };
        let members: Vec<InputFile> = expanded.files.extract_if(.., is_taken).collect();
        match given {
            Some(file) => {
                expanded.skipped.extend(members.into_iter().map(|copy| copy.name));
                gold.push((kind, file));
            }
            None if members.len() > 1 => {
                return Err(Error::Invalid(
                    "several packed files have \"gold\" in their name; give gold apart from them".to_owned(),
                ));
            }
            None => gold.extend(members.into_iter().map(|file| (kind, file))),
        }
    }
    Ok(gold)
}

/// The kind of gold that a file is. Plain `gold` is whatever it holds.
fn gold_kind(given: Kind, file: &InputFile, content: &Content) -> Result<Kind> {
    match (given, content) {
        (Kind::Dependencies, _) => Ok(content.kind()),
        (Kind::Phrases, Content::Spans(read)) if read.has_phrases() => Ok(given),
        (Kind::Roles, Content::Spans(read)) if read.layout.spans != SpanFormat::Penn => Ok(given),
        _ => {
            let cause = format!("the file was given as {}, but holds {}", given.gold_name(), content.kind().name());
            let advice = "Give phrases as Penn brackets, roles as CoNLL-2005 props, or either as CoNLL-2012.";
            Err(Refusal::new(&file.name, 1, cause, advice).into())
        }
    }
}

pub fn ingest(upload: Upload, limits: &Limits) -> Result<Ingested> {
    ingest_as(upload, limits, false)
}

pub(super) fn ingest_as(mut upload: Upload, limits: &Limits, stores: bool) -> Result<Ingested> {
    let loose: Vec<String> = upload.systems.iter().map(|file| file.name.clone()).collect();
    let mut expanded = formats::expand(std::mem::take(&mut upload.systems), limits)?;
    let gold = take_gold(&mut upload, &mut expanded, &loose, limits)?;
    let reader = Reader { stores, ..Reader::new(&upload.choices, limits, 0) };
    reader.check(&gold.iter().map(|(_, file)| file).collect::<Vec<_>>(), &expanded.files, 0)?;

    let read_gold = |(given, file): (Kind, InputFile)| {
        let content = reader.read_any(&file, Side::Gold)?;
        let kind = gold_kind(given, &file, &content)?;
        Ok((kind, reader.keep(kind.gold_name(), kind, &file, &content)?, file.name, content))
    };
    let read_system = |file: &InputFile| reader.read_any(file, Side::System { gold: None });
    let (gold, mut read) = rayon::join(
        || gold.into_iter().map(read_gold).collect::<Result<Vec<_>>>(),
        || vec![read_system(&expanded.files[0])],
    );
    let mut gold = gold?;
    gold.sort_by_key(|(kind, ..)| *kind as usize);
    if let Some(pair) = gold.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(Error::Invalid(format!("the upload has two gold files of {}", pair[0].0.name())));
    }

    let (mut base, mut parts, mut files) = (None, Vec::new(), Vec::new());
    for (kind, kept, file, content) in gold {
        files.extend(kept);
        match content {
            Content::Trees(read) => base = Some(source(&file, *read)),
            content => parts.push(Part::new(kind.gold_name(), &file, kind, content, None)?),
        }
    }
    let has_gold = base.is_some();
    // Without gold's trees, the first system that has any lends its words.
    while base.is_none() {
        match (&read[read.len() - 1], expanded.files.get(read.len())) {
            (Ok(Content::Trees(own)), _) => base = Some(Source { treebank: own.treebank.clone(), ..Source::default() }),
            (Ok(Content::Spans(_)), Some(next)) => read.push(read_system(next)),
            (Ok(Content::Spans(_)), None) => break,
            (Err(refusal), _) => return Err(refusal.clone().into()),
        }
    }
    for (part, kept) in reader.systems(expanded.files, read, base.as_ref().map(|base| &base.treebank), &[])? {
        parts.push(part);
        files.extend(kept);
    }
    let comparison = assemble(base, has_gold, parts, skipped_warning(&expanded.skipped))?;
    Ok(Ingested { comparison, files, skipped: expanded.skipped })
}

/// Checks further systems against a comparison. Returns them for storing, and the archive members that were left out.
pub(super) fn further(comparison: &Comparison, upload: Upload, limits: &Limits) -> Result<(Vec<NewFile>, Vec<String>)> {
    let expanded = formats::expand(upload.systems, limits)?;
    let taken: Vec<&str> = comparison.members().iter().map(|member| member.name.as_str()).collect();
    let reader = Reader { stores: true, ..Reader::new(&upload.choices, limits, comparison.size()) };
    let present = comparison.systems.len() + comparison.layers.iter().filter(|layer| !layer.source.is_gold).count();
    reader.check(&[], &expanded.files, present)?;
    let (base, mut files) = (comparison.sources().next().map(|_| comparison.gold()), Vec::new());
    for (part, kept) in reader.systems(expanded.files, Vec::new(), base, &taken)? {
        if let Part::Spans(source) = part {
            Layer::new(
                source,
                comparison.gold(),
                base.is_some() || comparison.layers[0].source.has_words(),
                &comparison.layers,
            )?;
        }
        files.extend(kept);
    }
    Ok((files, expanded.skipped))
}
