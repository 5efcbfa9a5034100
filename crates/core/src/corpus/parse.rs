//! What the built-in parser says of a sentence.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{DependencyTree, Head, PhraseTree, Treebank};

/// Text in which no sentence runs over the edge. It begins with a character that is not a gap.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Paragraph {
    pub text: String,
    pub line: usize,
    /// The Unicode characters before it in the whole text.
    pub offset: usize,
    /// Whether it is only the rest of a paragraph, or a line of one.
    pub is_continued: bool,
}

/// A stretch of text that is one word, or several, as "don't" is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token {
    pub form: String,
    pub words: Vec<String>,
    /// The white space between it and the next token of its paragraph. `None` if there is none, or it is not known.
    pub spaces_after: Option<String>,
    /// Its place in the whole text, in Unicode characters from 0. `None` if it was given as a word.
    pub characters: Option<Range<usize>>,
}

impl Token {
    /// One word, with nothing known of its place.
    pub fn spaced(form: &str) -> Self {
        Self { form: form.to_owned(), words: vec![form.to_owned()], spaces_after: None, characters: None }
    }
}

/// A sentence that is ready to be parsed. Links store it, so it may only gain fields.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SplitSentence {
    pub tokens: Vec<Token>,
    /// The line of its first token.
    pub line: usize,
    pub starts_paragraph: bool,
    /// The `sent_id` and `text` of a treebank's sentence.
    pub id: Option<String>,
    pub given_text: Option<String>,
}

impl SplitSentence {
    /// A treebank's sentence, with nothing but its id, its words, its tokens and its spacing.
    pub fn of(treebank: &Treebank, sentence: usize) -> Self {
        let token = |(words, form): (Range<usize>, &str)| {
            let multiword = treebank.multiword_tokens_in(&words).first();
            let misc = multiword.map_or(treebank.misc.get(words.start), |token| &token.misc);
            let is_joined = misc.split('|').any(|item| item == "SpaceAfter=No");
            Token {
                form: form.to_owned(),
                words: words.map(|word| treebank.form(word).to_owned()).collect(),
                spaces_after: Some(if is_joined { "" } else { " " }.to_owned()),
                characters: None,
            }
        };
        let is_break = |comment: &str| {
            ["newpar", "newdoc"].iter().any(|key| comment.trim_start_matches(['#', ' ']).starts_with(key))
        };
        Self {
            tokens: treebank.tokens(sentence).map(token).collect(),
            line: treebank.line(treebank.sentence(sentence).start),
            starts_paragraph: treebank.comments(sentence).any(is_break),
            id: treebank.attribute(sentence, "sent_id").map(str::to_owned),
            given_text: treebank.attribute(sentence, "text").map(str::to_owned),
        }
    }

    /// Some of its words, by index, as the text spells them.
    pub fn spelling(&self, wanted: Range<usize>) -> String {
        let mut text = String::new();
        let mut first = 0;
        for token in &self.tokens {
            let words = first..first + token.words.len();
            first = words.end;
            if wanted.start <= words.start && words.end <= wanted.end {
                text.push_str(&token.form);
            } else {
                text.extend(
                    words
                        .clone()
                        .zip(&token.words)
                        .filter(|(word, _)| wanted.contains(word))
                        .map(|(_, form)| form.as_str()),
                );
            }
            if wanted.contains(&(words.end - 1)) && token.spaces_after.as_deref() != Some("") {
                text.push(' ');
            }
        }
        text.trim_end().to_owned()
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.tokens.iter().flat_map(|token| &token.words).map(String::as_str)
    }

    /// Its text on one line, with one space wherever it had any.
    pub fn text(&self) -> String {
        self.spelling(0..usize::MAX)
    }
}

/// One way to attach a word.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ParsedArc)]
pub struct Attachment {
    /// The head's id: 0 for the root, and words from 1.
    pub head: usize,
    pub label: String,
    /// The parser's probability that both the head and the label are right.
    pub probability: f32,
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct ParsedWord {
    pub form: String,
    pub lemma: String,
    pub upos: String,
    pub xpos: String,
    pub feats: String,
    #[serde(flatten)]
    pub attachment: Attachment,
    /// The next most probable head and label.
    pub second: Option<Attachment>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Parse {
    pub words: Vec<ParsedWord>,
    /// `None` from a parser that learnt from no phrase trees.
    pub phrases: Option<PhraseTree>,
    /// More than 1 if the sentence was too long to read at once.
    pub pieces: usize,
}

impl Parse {
    pub fn tree(&self) -> DependencyTree {
        DependencyTree {
            heads: self.words.iter().map(|word| Head::from_id(word.attachment.head)).collect(),
            labels: self.words.iter().map(|word| word.attachment.label.clone()).collect(),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ParsedSentence {
    pub split: SplitSentence,
    pub parse: Parse,
}
