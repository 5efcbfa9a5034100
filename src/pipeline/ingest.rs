//! From a user's files to a comparison.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::assembly::{Part, assemble, skipped_warning, source};
use super::choices::FileChoices;
use super::faults::{blame_gold, gather};
use super::members::{Fate, Members};
use super::names::{GOLD, checked_speed, name_systems, stem};
use super::{Error, NO_SYSTEM, Result};
use parselens_core::corpus::{Interrupt, Kind, Refusal, RefusalKind, Treebank, excerpt};
use parselens_core::eval::judge::aids::Aids;
use parselens_core::eval::judge::layers::Layer;
use parselens_core::eval::{Comparison, Source};
use parselens_core::formats::{self, Content, InputFile, Limits, Read, Settled, Side, SpanFormat, Spent};

#[derive(Debug, Clone, Default)]
pub struct Upload {
    /// Trees of either kind, or roles. Without it, gold is the member of an archive that has "gold" in its name, if any.
    pub gold: Option<InputFile>,
    pub gold_phrases: Option<InputFile>,
    pub gold_roles: Option<InputFile>,
    /// Files, or archives of them.
    pub systems: Vec<InputFile>,
    /// The names that were given to some of `systems`, each after its file's.
    pub names: Vec<(String, String)>,
    /// Words a second, each after its system's name.
    pub speeds: Vec<(String, f64)>,
    pub aids: Aids,
    pub members: Members,
    pub choices: FileChoices,
}

/// A file that has been read, with all that is needed to read it the same way again.
pub struct Accepted<'a> {
    pub name: &'a str,
    pub kind: Kind,
    pub file: &'a InputFile,
    pub settled: Settled,
}

/// Takes what the caller wants of a file, whose bytes are then let go.
type Keep<'a, Kept> = &'a (dyn Fn(Accepted<'_>) -> anyhow::Result<Kept> + Sync);

pub struct Ingested<Kept> {
    pub comparison: Comparison,
    /// Gold first.
    pub files: Vec<Kept>,
    pub skipped: Vec<String>,
}

type Outcome = std::result::Result<Content, Refusal>;

/// A gold file that has been read.
struct ReadGold<Kept> {
    kind: Kind,
    kept: Kept,
    file: String,
    content: Content,
}

/// Reads files side by side, keeping count of their unpacked size.
pub struct FileReader<'a> {
    choices: &'a FileChoices,
    limits: &'a Limits,
    used: AtomicUsize,
    spent: Spent,
    interrupt: Interrupt,
    /// Whether the comparison is new. If not, earlier systems have matched gold, so gold is never blamed.
    is_first: bool,
}

impl<'a> FileReader<'a> {
    /// `used` bytes are in the comparison already.
    pub fn new(choices: &'a FileChoices, limits: &'a Limits, used: usize) -> Self {
        let spent = Spent::default();
        let interrupt = Interrupt::current();
        Self { choices, limits, used: AtomicUsize::new(used), spent, interrupt, is_first: used == 0 }
    }

    /// For a comparison that has these files already.
    pub fn after<'s>(
        choices: &'a FileChoices,
        limits: &'a Limits,
        sources: impl Iterator<Item = &'s Source> + Clone,
    ) -> Self {
        let spent = Spent::after(sources.clone().map(|source| &source.treebank), std::iter::empty());
        Self { spent, ..Self::new(choices, limits, sources.map(|source| source.size).sum()) }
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
        self.interrupt.check();
        let choices = self.choices.for_file(&file.name, matches!(side, Side::Gold | Side::Words));
        let content = formats::read_among(file, &choices, side, self.limits, &self.spent)?;
        let used_before = self.used.fetch_add(content.size(), Ordering::Relaxed);
        check(used_before + content.size())?;
        Ok(content)
    }

    /// What can be refused before anything is read.
    fn check(&self, gold: &[&InputFile], systems: &[InputFile], present: usize) -> Result<()> {
        self.choices.check(gold, systems)?;
        if let Some(file) = systems.get(self.limits.systems.saturating_sub(present)) {
            return Err(self.limits.too_many_systems(&file.name).into());
        } else if systems.is_empty() && gold.is_empty() {
            return Err(Error::Invalid(NO_SYSTEM.to_owned()));
        }
        let all: Vec<&InputFile> = gold.iter().copied().chain(systems).collect();
        Ok(formats::check_total(&all, self.used.load(Ordering::Relaxed), self.limits)?)
    }

    /// Reads a system with gold to go by. `early` is how it was read before gold was known, which may stand.
    fn read_system(&self, file: &InputFile, early: Option<Outcome>, base: Option<&Treebank>) -> Outcome {
        match early {
            Some(Ok(content)) if base.is_none_or(|base| content.needs_no_gold(base)) => return Ok(content),
            Some(Ok(content)) => {
                self.used.fetch_sub(content.size(), Ordering::Relaxed);
            }
            Some(Err(refusal)) if base.is_none() || refusal.kind == RefusalKind::TooLarge => return Err(refusal),
            _ => {}
        }
        self.read_any(file, Side::System { gold: base })
    }

    /// Reads and aligns systems, of which the first few have been read already. Each file's bytes are let go as soon as
    /// it is accepted, which halves the memory that a large upload takes. Gold is blamed if all differ from its
    /// text, and agree with each other.
    fn systems<Kept: Send>(
        &self,
        files: Vec<InputFile>,
        early: Vec<Outcome>,
        base: Option<&Source>,
        names: Vec<String>,
        keep: Keep<'_, Kept>,
    ) -> Result<Vec<(Part, Kept)>> {
        let count = files.len();
        let gold = base.map(|base| &base.treebank);
        let early: Vec<_> = early.into_iter().map(Some).chain(std::iter::repeat_with(|| None)).take(count).collect();
        let with_other_text = Mutex::new(Vec::new());
        let accept = |((file, early), name): ((InputFile, Option<Outcome>), String)| {
            let content = self.read_system(&file, early, gold)?;
            let kind = content.kind();
            let settled = content.settled();
            match Part::new(&name, &file.name, kind, content, gold) {
                Ok(part) => {
                    Ok((part, keep(Accepted { name: &name, kind, file: &file, settled }).map_err(Error::Internal)?))
                }
                Err(refusal) => {
                    let refusal = formats::quote(refusal, &file, &settled);
                    if matches!(refusal.kind, RefusalKind::OtherText(_)) {
                        with_other_text.lock().unwrap_or_else(PoisonError::into_inner).push((file, settled));
                    }
                    Err(refusal.into())
                }
            }
        };
        let accepted =
            gather(files.into_par_iter().zip(early).zip(names).with_max_len(1).map(accept).collect::<Vec<_>>());
        let with_other_text = with_other_text.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let (Err(Error::Several(refusals)), Some(base)) = (&accepted, base)
            && with_other_text.len() == count
            && self.is_first
            && !base.file.is_empty()
        {
            let again =
                |(file, settled): (InputFile, Settled)| formats::read_settled(&file, settled)?.into_trees(&file.name);
            let systems: Vec<Treebank> =
                with_other_text.into_iter().flat_map(again).map(|read| read.treebank).collect();
            if let Some(refusal) = blame_gold(&base.file, &refusals.0, &systems) {
                return Err(refusal.into());
            }
        }
        accepted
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
    let gold_kind_by_name = |file: &InputFile| {
        let name = stem(&file.name).to_lowercase();
        if !name.contains(GOLD) || loose.contains(&file.name) {
            return None;
        }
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
            gold_kind_by_name(file) == Some(kind) && given.as_ref().is_none_or(|given| given.bytes == file.bytes)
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

/// Gold might have settled a doubt about the layout, so that is not held against a system while gold is refused.
fn is_fault_without_gold(refusal: &Refusal) -> bool {
    !matches!(refusal.kind, RefusalKind::Ambiguous(_))
}

/// Each file of dependency trees, by its name.
pub(super) fn trees_of(comparison: &Comparison) -> impl Iterator<Item = (&str, &Treebank)> {
    comparison.sources().map(|(_, source)| (source.file.as_str(), &source.treebank))
}

fn set_speeds(parts: &mut [Part], speeds: &[(String, f64)]) -> Result<()> {
    for (name, speed) in speeds {
        let named = parts.iter_mut().find_map(|part| match part {
            Part::Parser(system) if system.name == *name => Some(system),
            _ => None,
        });
        let unknown =
            || Error::Invalid(format!("a speed was given for '{}', but no system is called that", excerpt(name)));
        named.ok_or_else(unknown)?.words_per_second = Some(checked_speed(*speed)?);
    }
    Ok(())
}

pub fn ingest(upload: Upload, limits: &Limits) -> Result<Comparison> {
    let aids = upload.aids.clone();
    let mut comparison = ingest_keeping(upload, limits, &|_| Ok(()))?.comparison;
    comparison.aids = aids;
    Ok(comparison)
}

pub fn ingest_keeping<Kept: Send>(mut upload: Upload, limits: &Limits, keep: Keep<'_, Kept>) -> Result<Ingested<Kept>> {
    let loose = upload.systems.iter().map(|file| &file.name).chain(upload.members.with_fate(Fate::System));
    let loose: Vec<String> = loose.cloned().collect();
    let mut expanded = formats::expand(std::mem::take(&mut upload.systems), limits)?;
    let chosen = upload.members.take_gold(&mut expanded.files)?;
    let mut gold = take_gold(&mut upload, &mut expanded, &loose, limits)?;
    gold.extend(chosen.into_iter().map(|file| (Kind::Dependencies, file)));
    let reader = FileReader::new(&upload.choices, limits, 0);
    reader.check(&gold.iter().map(|(_, file)| file).collect::<Vec<_>>(), &expanded.files, 0)?;

    let read_gold = |(given, file): (Kind, InputFile)| {
        let content = reader.read_any(&file, Side::Gold)?;
        let kind = gold_kind(given, &file, &content)?;
        let kept = keep(Accepted { name: kind.gold_name(), kind, file: &file, settled: content.settled() });
        Ok(ReadGold { kind, kept: kept.map_err(Error::Internal)?, file: file.name, content })
    };
    let read_system = |file: &InputFile| reader.read_any(file, Side::System { gold: None });
    let (gold, mut read) = rayon::join(
        || gold.into_iter().map(read_gold).collect::<Vec<Result<_>>>(),
        || Vec::from_iter(expanded.files.first().map(read_system)),
    );
    if gold.iter().any(Result::is_err) {
        let systems = expanded.files.iter().skip(read.len()).map(read_system);
        let faults = read.into_iter().chain(systems).filter_map(|outcome| outcome.err()).filter(is_fault_without_gold);
        let all = gold.into_iter().map(|outcome| outcome.map(drop)).chain(faults.map(|refusal| Err(refusal.into())));
        return Err(gather(all).err().unwrap_or_else(|| Error::Invalid("gold was refused".to_owned())));
    }
    let mut gold: Vec<ReadGold<Kept>> = gather(gold)?;
    gold.sort_by_key(|file| file.kind as usize);
    if let Some(pair) = gold.windows(2).find(|pair| pair[0].kind == pair[1].kind) {
        return Err(Error::Invalid(format!("the upload has two gold files of {}", pair[0].kind.name())));
    }

    let mut base = None;
    let mut parts = Vec::new();
    let mut files = Vec::new();
    for ReadGold { kind, kept, file, content } in gold {
        files.push(kept);
        match content {
            Content::Trees(read) => base = Some(source(&file, *read)),
            content => parts.push(Part::new(kind.gold_name(), &file, kind, content, None)?),
        }
    }
    let has_gold = base.is_some();
    // Without gold's trees, the first system that has any lends its words.
    while base.is_none()
        && let Some(last) = read.last()
    {
        match (last, expanded.files.get(read.len())) {
            (Ok(Content::Trees(trees)), _) => {
                base = Some(Source { treebank: trees.treebank.clone(), ..Source::default() })
            }
            (_, Some(next)) => read.push(read_system(next)),
            (_, None) => break,
        }
    }
    let names = name_systems(&expanded.files, upload.names, &[])?;
    for (part, kept) in reader.systems(expanded.files, read, base.as_ref(), names, keep)? {
        parts.push(part);
        files.push(kept);
    }
    set_speeds(&mut parts, &upload.speeds)?;
    let comparison = assemble(base, has_gold, parts, skipped_warning(&expanded.skipped))?;
    formats::check_labels(trees_of(&comparison), limits)?;
    Ok(Ingested { comparison, files, skipped: expanded.skipped })
}

/// Checks further systems against a comparison. Returns what was kept of them, and the archive members that were left out.
pub fn further<Kept: Send>(
    comparison: &Comparison,
    upload: Upload,
    limits: &Limits,
    keep: Keep<'_, Kept>,
) -> Result<(Vec<Kept>, Vec<String>)> {
    let mut expanded = formats::expand(upload.systems, limits)?;
    if !upload.members.take_gold(&mut expanded.files)?.is_empty() {
        return Err(Error::Invalid("gold cannot be added among further systems".to_owned()));
    }
    let taken: Vec<&str> = comparison.members().iter().map(|member| member.name.as_str()).collect();
    let spans = comparison.layers.iter().flat_map(|layer| &layer.source.sentences);
    let spent = Spent::after(trees_of(comparison).map(|(_, treebank)| treebank), spans);
    let reader = FileReader { spent, ..FileReader::new(&upload.choices, limits, comparison.size()) };
    let present = comparison.systems.len() + comparison.layers.iter().filter(|layer| !layer.source.is_gold).count();
    reader.check(&[], &expanded.files, present)?;
    let base = comparison.sources().next().map(|_| &comparison.source);
    let mut files = Vec::new();
    let names = name_systems(&expanded.files, upload.names, &taken)?;
    let accepted = reader.systems(expanded.files, Vec::new(), base, names, keep)?;
    let added = accepted.iter().filter_map(|(part, _)| match part {
        Part::Parser(system) => Some((system.source.file.as_str(), system.treebank())),
        Part::Spans(_) => None,
    });
    formats::check_labels(trees_of(comparison).chain(added), limits)?;
    for (part, kept) in accepted {
        if let Part::Spans(source) = part {
            Layer::new(
                source,
                comparison.gold(),
                base.is_some() || comparison.layers[0].source.has_words(),
                &comparison.layers,
            )?;
        }
        files.push(kept);
    }
    Ok((files, expanded.skipped))
}
