//! What a task gives out of its gold, and reading an answer against that alone.
//!
//! Every refusal and warning that a participant sees is made here, where there is no gold to give away.

use super::assembly::source;
use super::{FileChoices, FileReader};
use parselens_core::corpus::DependencyTree;
use parselens_core::corpus::spelling::canonical;
use parselens_core::corpus::{MultiwordToken, Refusal, RefusalKind, SplitSentence, Treebank, Warning, Word, excerpt};
use parselens_core::eval::{Source, System};
use parselens_core::formats::{self, InputFile, Limits, MIB, Settled, Side, write};

/// Few heads, or none, would not show which column is which.
const COLUMNS: &str = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC\n";

pub enum BlindInput {
    /// Words, tokens, spacing and sentence breaks.
    Words(Box<Treebank>),
    Text {
        /// One line, so that no sentence break shows.
        text: String,
        /// Its characters, as they are compared.
        characters: String,
    },
}

/// A file that has the input's text.
pub struct Answer {
    pub file: InputFile,
    pub settled: Settled,
    pub source: Source,
    pub warnings: Vec<Warning>,
}

fn characters(treebank: &Treebank, sentence: usize) -> String {
    treebank.tokens(sentence).map(|(_, form)| canonical(form)).collect()
}

fn spacing(misc: &str) -> &'static str {
    if misc.split('|').any(|item| item == "SpaceAfter=No") { "SpaceAfter=No" } else { "_" }
}

/// Its `# text` comment, unless that spells something else than its tokens do.
fn sentence_text(gold: &Treebank, sentence: usize) -> String {
    let given = gold.attribute(sentence, "text").filter(|text| canonical(text) == characters(gold, sentence));
    given.map_or_else(|| SplitSentence::of(gold, sentence).text().trim().to_owned(), str::to_owned)
}

/// Rewords a refusal for a participant, who has no options and no parser to use. What the reader calls gold is the
/// task's input here.
fn for_participant(refusal: Refusal) -> Refusal {
    let is_open_to_them = |sentence: &&str| !sentence.contains("--") && !sentence.contains("parselens parse");
    let advice = match refusal.kind {
        RefusalKind::OtherText(_) => {
            "Parse the task's input as it is. Any mention of gold means that input.".to_owned()
        }
        _ => refusal.advice.split_inclusive(". ").filter(is_open_to_them).collect(),
    };
    let cause = match refusal.cause.strip_prefix("the text differs from gold: gold has") {
        Some(rest) => format!("the text differs from the task's input, which has{rest}"),
        None => refusal.cause.clone(),
    };
    Refusal {
        cause,
        advice: format!("{} This did not count as a try.", advice.trim()).trim().into(),
        may_be_scored: false,
        ..refusal
    }
}

fn check_text(expected: &str, answer: &Source) -> Result<(), Refusal> {
    let treebank = &answer.treebank;
    let mut rest = expected;
    let advice = "Parse the task's input as it is, without changing or leaving out any of it.";
    for (words, form) in (0..treebank.sentence_count()).flat_map(|sentence| treebank.tokens(sentence)) {
        rest = rest.strip_prefix(&*canonical(form)).ok_or_else(|| {
            let there = if rest.is_empty() { "has ended".to_owned() } else { format!("goes on '{}'", excerpt(rest)) };
            let cause = format!("the file has '{}' where the input, without its spaces, {there}", excerpt(form));
            Refusal::new(&answer.file, treebank.line(words.start), cause, advice)
        })?;
    }
    if rest.is_empty() {
        return Ok(());
    }
    let cause = format!("the file ends where the input, without its spaces, goes on '{}'", excerpt(rest));
    Err(Refusal::new(&answer.file, treebank.line(treebank.word_count() - 1), cause, advice))
}

/// Whether gold lacks its text's spacing, so that what would be given out as raw text shows where its tokens end. That
/// is so if most of its commas and full stops have a space before them.
pub fn text_shows_tokens(gold: &Treebank) -> bool {
    const MARKS: [char; 6] = [',', '.', '，', '。', '、', '،'];
    let mut spaced = 0;
    let mut joined = 0;
    for text in (0..gold.sentence_count()).map(|sentence| sentence_text(gold, sentence)) {
        for piece in text.split_whitespace().filter(|piece| piece.ends_with(MARKS)) {
            if piece.chars().count() == 1 {
                spaced += 1;
            } else {
                joined += 1;
            }
        }
    }
    spaced > joined
}

impl BlindInput {
    pub fn words(gold: &Treebank) -> Self {
        // Lines are those of the file that is given out, which refusals point into.
        let mut blind = Treebank::default();
        let mut line = 0;
        for (sentence, words) in gold.sentences().enumerate() {
            line += 1;
            for word in words {
                for token in gold.multiword_tokens_in(&(word..word + 1)) {
                    line += 1;
                    blind.multiword_tokens.push(MultiwordToken {
                        misc: spacing(&token.misc).into(),
                        line,
                        ..token.clone()
                    });
                }
                line += 1;
                blind.push_word(&Word { misc: spacing(gold.misc.get(word)), line, ..Word::bare(gold.form(word)) });
            }
            line += 1;
            blind.end_sentence(
                blind.word_count(),
                &format!("# text = {}", sentence_text(gold, sentence).replace('\n', " ")),
            );
        }
        Self::Words(Box::new(blind))
    }

    pub fn text(gold: &Treebank) -> Self {
        let mut text = String::new();
        let sentences = 0..gold.sentence_count();
        for sentence in sentences.clone() {
            let last = SplitSentence::of(gold, sentence).tokens.pop().and_then(|token| token.spaces_after);
            text.extend([sentence_text(gold, sentence), last.unwrap_or_default()]);
        }
        Self::Text {
            text: text.trim_end().to_owned() + "\n",
            characters: sentences.map(|sentence| characters(gold, sentence)).collect(),
        }
    }

    pub fn treebank(&self) -> Option<&Treebank> {
        if let Self::Words(treebank) = self { Some(treebank) } else { None }
    }

    /// Its name and its contents.
    pub fn file(&self) -> (&'static str, String) {
        match self {
            Self::Words(treebank) => ("input.conllu", write::conllu(treebank, 0..treebank.sentence_count())),
            Self::Text { text, .. } => ("input.txt", text.clone()),
        }
    }

    pub fn heap_size(&self) -> usize {
        match self {
            Self::Words(treebank) => treebank.heap_size(),
            Self::Text { text, characters } => text.len() + characters.len(),
        }
    }

    /// The limits on an answer, whose size is bounded by that of the text. The wordiest JSON stays well within it.
    pub fn limits(&self, usual: &Limits) -> Limits {
        let text = match self {
            Self::Words(treebank) => (0..treebank.word_count()).map(|word| treebank.form(word).len() + 1).sum(),
            Self::Text { text, .. } => text.len(),
        };
        let file_bytes = usual.file_bytes.min((4 + (200 * text).div_ceil(MIB)) * MIB);
        Limits { file_bytes, comparison_bytes: file_bytes, ..*usual }
    }

    /// The trees that someone made in the editor, one for each sentence. They may lack any head.
    pub fn answer_of(&self, trees: &[DependencyTree], limits: &Limits) -> Result<Answer, Refusal> {
        let mut treebank = self.treebank().cloned().unwrap_or_default();
        treebank.heads = trees.iter().flat_map(|tree| &tree.heads).copied().collect();
        let labels = trees.iter().flat_map(|tree| &tree.labels);
        treebank.labels = labels.map(|label| treebank.label_names.intern(label)).collect();
        let file = InputFile::new("answer.conllu", COLUMNS.to_owned() + &write::conllu(&treebank, 0..trees.len()));
        let mut choices = FileChoices::default();
        for (name, value) in
            [("columns", "conllu"), ("separator", "tab"), ("counting", "from-one"), ("encoding", "utf-8")]
        {
            choices.add(name, value).map_err(|why| Refusal::new(&file.name, 1, why, ""))?;
        }
        let read = FileReader::new(&choices, limits, 0).read(&file, Side::Words).map_err(for_participant)?;
        let settled = Settled::Trees(read.layout.clone());
        let source = source(&file.name, read);
        formats::check_labels([(file.name.as_str(), &source.treebank)].into_iter(), limits).map_err(for_participant)?;
        Ok(Answer { warnings: source.warnings.clone(), file, settled, source })
    }

    pub fn read(&self, file: InputFile, choices: &FileChoices, limits: &Limits) -> Result<Answer, Refusal> {
        let limits = self.limits(limits);
        let read = || {
            let file = formats::single(file, &limits)?;
            let (_, input) = self.file();
            if file.bytes.as_slice() == input.as_bytes() {
                return Err(Refusal::new(
                    &file.name,
                    1,
                    "this is the task's input itself",
                    "Hand in your trees for it.",
                ));
            }
            drop(input);
            let read = FileReader::new(choices, &limits, 0).read(&file, Side::System { gold: self.treebank() })?;
            let settled = Settled::Trees(read.layout.clone());
            let source = source(&file.name, read);
            formats::check_labels([(file.name.as_str(), &source.treebank)].into_iter(), &limits)?;
            let warnings = match self {
                Self::Words(blind) => System::new("", source.clone(), blind).map(|system| system.source.warnings),
                Self::Text { characters: expected, .. } => {
                    check_text(expected, &source).map(|()| source.warnings.clone())
                }
            };
            let warnings = warnings.map_err(|refusal| formats::quote(refusal, &file, &settled))?;
            Ok(Answer { file, settled, source, warnings })
        };
        read().map_err(for_participant)
    }
}
