//! The one input that every parser of a run is given.

use parselens_core::corpus::{Refusal, SplitSentence, Treebank, Word};
use parselens_core::formats::text::token_lines;
use parselens_core::formats::{self, InputFile, Limits, Side, write};

use crate::pipeline::parse::ParseFrom;
use crate::pipeline::{FileChoices, FileReader, Result};

pub struct Input {
    pub from: ParseFrom,
    /// What a parser reads on its standard input.
    pub text: String,
    /// The file, if it is a treebank.
    pub gold: Option<InputFile>,
    /// Gold's sentences, or else the text's lines split at their spaces. An output must spell the same.
    pub sentences: Treebank,
}

/// Some of a treebank's sentences, with nothing of their trees, in the form that `from` names.
pub fn spelt_out(treebank: &Treebank, sentences: &[usize], from: ParseFrom) -> String {
    if from == ParseFrom::Words {
        return write::conllu(&treebank.select(sentences.iter().copied()).words_alone(), 0..sentences.len());
    }
    let mut text = String::new();
    for (place, &index) in sentences.iter().enumerate() {
        let sentence = SplitSentence::of(treebank, index);
        let follows_on = place > 0 && sentences[place - 1] + 1 == index && !sentence.starts_paragraph;
        text += match from {
            _ if place == 0 => "",
            ParseFrom::Text if follows_on => " ",
            ParseFrom::Text => "\n\n",
            _ => "\n",
        };
        text +=
            &if from == ParseFrom::Tokens { sentence.words().collect::<Vec<_>>().join(" ") } else { sentence.text() };
    }
    text + "\n"
}

fn split_at_spaces(text: &str) -> Treebank {
    let mut treebank = Treebank::default();
    for (line, words) in (1..).zip(text.lines()).filter(|(_, words)| !words.trim().is_empty()) {
        words.split_whitespace().for_each(|form| treebank.push_word(&Word { line, ..Word::bare(form) }));
        treebank.end_sentence(treebank.word_count(), "");
    }
    treebank
}

impl Input {
    /// The file is gold if it reads as a treebank, and otherwise text.
    pub fn read(file: InputFile, from: ParseFrom, choices: &FileChoices, limits: &Limits) -> Result<Self> {
        if from == ParseFrom::Words || !formats::is_running_text(&file, limits) {
            let sentences = FileReader::new(choices, limits, 0).read(&file, Side::Gold)?.treebank;
            let text = spelt_out(&sentences, &Vec::from_iter(0..sentences.sentence_count()), from);
            return Ok(Self { from, text, gold: Some(file), sentences });
        }
        let mut text = formats::read_text_as(&file, choices.for_file(&file.name, true).encoding.as_deref(), limits)?;
        if from == ParseFrom::Tokens {
            text = token_lines(&text).iter().map(|(_, words)| words.join(" ") + "\n").collect();
        }
        let sentences = split_at_spaces(&text);
        if sentences.word_count() == 0 {
            return Err(Refusal::new(&file.name, 1, "there is no text to parse", "Give at least one word.").into());
        }
        Ok(Self { from, text, gold: None, sentences })
    }

    /// The start of its first sentence, which takes a parser no time once it is loaded.
    pub fn tiny(&self) -> String {
        const WORDS: usize = 3;
        let forms: Vec<&str> = self.sentences.sentence(0).take(WORDS).map(|word| self.sentences.form(word)).collect();
        spelt_out(&split_at_spaces(&forms.join(" ")), &[0], self.from)
    }
}
