//! Some parsed sentences, as a treebank and as a corpus for the role labeller.

use std::fmt::Write;

use super::LEARNT_KEY;
use super::{ENGLISH, LANGUAGE_KEY, PIECES_KEY};
use parselens_core::corpus::{
    Code, Head, MultiwordToken, ParsedSentence, RoleSentence, Token, Treebank, Warning, Word, grouped,
};
use parselens_core::formats::write;
use parselens_core::render::export::printable;
use parselens_models::parser::MOST_TOKENS;
use parselens_models::parser::Parser;

pub struct Batch {
    pub file: String,
    pub sentences: Vec<ParsedSentence>,
    /// The same sentences.
    pub treebank: Treebank,
    pub warnings: Vec<Warning>,
}

/// White space as CoNLL-U's `SpacesAfter` writes it.
fn escaped(spaces: &str) -> String {
    let escape = |character: char| match character {
        ' ' => "\\s".to_owned(),
        '\t' => "\\t".to_owned(),
        '\r' => "\\r".to_owned(),
        '\n' => "\\n".to_owned(),
        _ => format!("\\u{:04X}", u32::from(character)),
    };
    spaces.chars().map(escape).collect()
}

fn last_column(token: &Token) -> String {
    let spacing = match token.spaces_after.as_deref() {
        None | Some(" ") => String::new(),
        Some("") => "SpaceAfter=No|".to_owned(),
        Some(spaces) => format!("SpacesAfter={}|", escaped(spaces)),
    };
    match &token.characters {
        Some(range) => format!("{spacing}TokenRange={}:{}", range.start, range.end),
        None if spacing.is_empty() => "_".to_owned(),
        None => spacing.trim_end_matches('|').to_owned(),
    }
}

fn push_words(treebank: &mut Treebank, ParsedSentence { split, parse }: &ParsedSentence) {
    let mut words = parse.words.iter();
    for token in &split.tokens {
        let first = treebank.word_count();
        let count = token.words.len();
        let mut misc = last_column(token);
        if count > 1 {
            let form = token.form.as_str().into();
            let misc = std::mem::replace(&mut misc, "_".to_owned()).into();
            treebank.multiword_tokens.push(MultiwordToken {
                feats: "_".into(),
                words: first..first + count,
                form,
                misc,
                line: split.line,
            });
        }
        for word in words.by_ref().take(count) {
            treebank.push_word(&Word {
                form: &word.form,
                lemma: &word.lemma,
                upos: &word.upos,
                xpos: &word.xpos,
                feats: &word.feats,
                head: Head::from_id(word.attachment.head),
                label: &word.attachment.label,
                deps: "_",
                misc: &misc,
                line: split.line,
            });
        }
    }
}

/// `number` is its `sent_id` unless it has one. `notes` are further lines of comment.
pub fn push_sentence(
    treebank: &mut Treebank,
    sentence: &ParsedSentence,
    number: usize,
    document: Option<&str>,
    notes: &str,
) {
    let split = &sentence.split;
    let mut comments = document.map(|name| format!("# newdoc id = {}\n", printable(name))).unwrap_or_default();
    if split.starts_paragraph {
        comments.push_str("# newpar\n");
    }
    let id = split.id.clone().unwrap_or_else(|| number.to_string());
    let text = split.given_text.clone().unwrap_or_else(|| split.text());
    let _ = write!(comments, "# sent_id = {id}\n# text = {text}\n{notes}");
    push_words(treebank, sentence);
    treebank.end_sentence(treebank.word_count(), &comments);
}

/// Where a batch stands in the whole output.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The sentences before it, of all the files.
    pub before: usize,
    pub starts_document: bool,
}

fn length_warning(file: &str, ParsedSentence { split, parse }: &ParsedSentence) -> Option<Warning> {
    let words = grouped(parse.words.len());
    let pieces = parse.pieces;
    if pieces == 1 {
        return None;
    }
    let mut message =
        format!("this sentence of {words} words was parsed in {pieces} pieces, whose roots are joined by `dep`");
    if split.tokens.len() == MOST_TOKENS && split.tokens[0].characters.is_some() {
        let _ = write!(message, "; it is ended after {} tokens, where the text goes on", grouped(MOST_TOKENS));
    }
    Some(Warning::new(Code::LongSentence, file, split.line, message))
}

impl Batch {
    pub(super) fn new(file: &str, sentences: Vec<ParsedSentence>, place: Place, parser: &Parser) -> Self {
        let mut treebank = Treebank::default();
        let mut warnings = Vec::new();
        for (index, sentence) in (place.before..).zip(&sentences) {
            let mut comments = String::new();
            if index == 0 {
                let _ = writeln!(comments, "# {LANGUAGE_KEY} = {}", if parser.is_english { ENGLISH } else { "other" });
            }
            if sentence.parse.pieces > 1 {
                let _ = writeln!(comments, "# {PIECES_KEY} = {}", sentence.parse.pieces);
            }
            if parser.has_learnt(&sentence.split) {
                let _ = writeln!(comments, "# {LEARNT_KEY} = yes");
            }
            let document = (place.starts_document && index == place.before).then_some(file);
            push_sentence(&mut treebank, sentence, index + 1, document, &comments);
            warnings.extend(length_warning(file, sentence).map(|warning| warning.in_sentences(&[index])));
        }
        Self { file: file.to_owned(), sentences, treebank, warnings }
    }

    pub fn conllu(&self) -> String {
        write::conllu(&self.treebank, 0..self.sentences.len())
    }

    /// Each sentence's words, tags and phrase tree, with no roles.
    pub fn corpus(&self) -> Vec<RoleSentence> {
        let sentence = |(index, parsed): (usize, &ParsedSentence)| RoleSentence {
            phrases: parsed.parse.phrases.clone(),
            ..RoleSentence::of(&self.treebank, index)
        };
        self.sentences.iter().enumerate().map(sentence).collect()
    }

    /// One phrase tree on each line.
    pub fn brackets(&self) -> String {
        self.corpus().iter().map(|sentence| write::penn(sentence) + "\n").collect()
    }
}
