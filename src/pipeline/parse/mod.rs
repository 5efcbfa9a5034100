//! Puts the built-in parser to work: text or words in, and batch after batch of parsed sentences out.

mod batch;
pub mod card;
pub mod document;
pub mod rows;
mod stream;

pub use self::batch::{Batch, push_sentence};
pub use self::stream::Parsing;
use parselens_core::corpus::language::is_english;
use parselens_core::corpus::{Code, Treebank, Warning, choice, counted};
use parselens_core::formats::{self, InputFile, Limits};

choice! {
    /// What the parser is given.
    pub enum ParseFrom {
        /// Running text. A blank line ends a paragraph, and so a sentence.
        Text = "text",
        /// One sentence on each line.
        Lines = "lines",
        /// Words that are already split: a sentence on each line, or a word on each with blank lines between sentences.
        Tokens = "tokens",
        /// Any readable treebank or role corpus, of which only the words and sentences are used.
        Words = "words",
    }
}

/// The comments by which the built-in parser's output says what to warn of. The language is on its first sentence.
const LANGUAGE_KEY: &str = "parser_language";
const ENGLISH: &str = "en";
const LEARNT_KEY: &str = "parser_learnt";
const PIECES_KEY: &str = "parser_pieces";

/// Whether a file that was not said to be running text is: by its name, and by what it holds.
pub fn is_text_file(file: &InputFile, limits: &Limits) -> bool {
    file.name.to_lowercase().trim_end_matches(".gz").ends_with(".txt") && formats::is_running_text(file, limits)
}

/// A warning for the built-in parser's output, where the text is not of the language that it learnt.
fn language_warning(file: &str, parsed: &Treebank) -> Option<Warning> {
    if parsed.sentence_count() == 0 || parsed.attribute(0, LANGUAGE_KEY) != Some(ENGLISH) || is_english(parsed) {
        return None;
    }
    let message = "the text does not look like English, which is all that this parser learnt, so its trees mean little";
    Some(Warning::new(Code::NotEnglish, file, 1, message))
}

/// Test sets share a few stock sentences with their training set, and those do no harm.
fn training_warning(file: &str, parsed: &Treebank) -> Option<Warning> {
    const MOST_PERCENT: usize = 10;
    let learnt: Vec<usize> =
        (0..parsed.sentence_count()).filter(|&sentence| parsed.attribute(sentence, LEARNT_KEY).is_some()).collect();
    let percent =
        100 * learnt.iter().map(|&sentence| parsed.sentence(sentence).len()).sum::<usize>() / parsed.word_count();
    if percent <= MOST_PERCENT {
        return None;
    }
    let message = format!(
        "{percent}% of the words are in sentences that this parser was trained on, so its scores here are too high"
    );
    Some(Warning::new(Code::TrainingSentences, file, 1, message).in_sentences(&learnt))
}

/// What a reader of the built-in parser's output should know. Any other file gets nothing.
pub fn output_warnings(file: &str, parsed: &Treebank) -> Vec<Warning> {
    let mut warnings = Vec::from_iter(language_warning(file, parsed));
    if parsed.sentence_count() == 0 || parsed.attribute(0, LANGUAGE_KEY).is_none() {
        return warnings;
    }
    warnings.extend(training_warning(file, parsed));
    let long: Vec<usize> =
        (0..parsed.sentence_count()).filter(|&sentence| parsed.attribute(sentence, PIECES_KEY).is_some()).collect();
    if let Some(&first) = long.first() {
        let message = format!(
            "the parser read {} in pieces, whose roots are joined by `dep`",
            counted(long.len(), "very long sentence")
        );
        warnings.push(
            Warning::new(Code::LongSentence, file, parsed.line(parsed.sentence(first).start), message)
                .in_sentences(&long),
        );
    }
    warnings
}
