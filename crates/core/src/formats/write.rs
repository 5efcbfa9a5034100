//! Writes trees as CoNLL-U or in Penn brackets, and roles as a CoNLL-2012 corpus.

use std::collections::HashSet;
use std::fmt::Write;

use crate::corpus::{Proposition, RoleSentence, Treebank};

/// The given sentences, in the given order.
pub fn conllu(treebank: &Treebank, sentences: impl IntoIterator<Item = usize>) -> String {
    let mut text = String::new();
    for sentence in sentences {
        let comments = treebank.comments(sentence).filter(|line| !line.contains("global.columns"));
        text.extend(comments.flat_map(|line| [line, "\n"]));
        let words = treebank.sentence(sentence);
        let nodes = &treebank.empty_nodes[treebank.empty_nodes.partition_point(|node| node.sentence < sentence)..];
        let mut nodes = nodes.iter().take_while(|node| node.sentence == sentence).peekable();
        let mut tokens = treebank.multiword_tokens_in(&words).iter().peekable();
        for (id, index) in (1..).zip(words) {
            while let Some(node) = nodes.next_if(|node| node.after < id) {
                text.extend([&node.row, "\n"]);
            }
            if let Some(token) = tokens.next_if(|token| token.words.start == index) {
                push_row(
                    &mut text,
                    &[
                        &format!("{id}-{}", id + token.words.len() - 1),
                        &token.form,
                        "_",
                        "_",
                        "_",
                        &token.feats,
                        "_",
                        "_",
                        "_",
                        &token.misc,
                    ],
                );
            }
            let word = treebank.word(index);
            let head = word.head.id().map_or("_".to_owned(), |head| head.to_string());
            push_row(
                &mut text,
                &[
                    &id.to_string(),
                    word.form,
                    word.lemma,
                    word.upos,
                    word.xpos,
                    word.feats,
                    &head,
                    word.label,
                    word.deps,
                    word.misc,
                ],
            );
        }
        text.extend(nodes.flat_map(|node| [&node.row, "\n"]));
        text.push('\n');
    }
    text
}

/// A sentence's tokens, spaced as they say.
fn spaced_text(treebank: &Treebank, sentence: usize) -> String {
    let mut text = String::new();
    for (words, form) in treebank.tokens(sentence) {
        let token = treebank.multiword_tokens_in(&words).first();
        let misc = token.map_or(treebank.misc.get(words.start), |token| &token.misc);
        text.push_str(form);
        if !misc.split('|').any(|item| item == "SpaceAfter=No") {
            text.push(' ');
        }
    }
    text.trim_end().to_owned()
}

/// Every sentence, each with the `sent_id` and `text` that UD asks for.
pub fn whole_conllu(treebank: &Treebank) -> String {
    let sentences = 0..treebank.sentence_count();
    let taken: HashSet<&str> =
        sentences.clone().filter_map(|sentence| treebank.attribute(sentence, "sent_id")).collect();
    let mut text = String::new();
    for sentence in sentences {
        let written = conllu(treebank, [sentence]);
        let comments: usize =
            written.split_inclusive('\n').take_while(|line| line.starts_with('#')).map(str::len).sum();
        text.push_str(&written[..comments]);
        if treebank.attribute(sentence, "sent_id").is_none() {
            let mut id = (sentence + 1).to_string();
            while taken.contains(id.as_str()) {
                id.push('a');
            }
            let _ = writeln!(text, "# sent_id = {id}");
        }
        if treebank.attribute(sentence, "text").is_none() {
            let _ = writeln!(text, "# text = {}", spaced_text(treebank, sentence));
        }
        text.push_str(&written[comments..]);
    }
    text
}

fn push_row(text: &mut String, cells: &[&str]) {
    for (index, cell) in cells.iter().enumerate() {
        // A spreadsheet's cell can hold a tab, which here would start a new column.
        text.extend(cell.chars().map(|c| if c == '\t' { ' ' } else { c }));
        text.push(if index + 1 < cells.len() { '\t' } else { '\n' });
    }
}

/// A label over the words from `start` to `end`, inclusive.
struct Span<'a> {
    label: &'a str,
    start: usize,
    end: usize,
}

/// A bracket column. The spans must be in the order in which they open.
fn brackets<'a>(words: usize, spans: impl Iterator<Item = Span<'a>>) -> Vec<String> {
    let mut cells = vec![String::new(); words];
    let mut closing = vec![0; words];
    for Span { label, start, end } in spans {
        cells[start].extend(["(", label]);
        closing[end] += 1;
    }
    cells.into_iter().zip(closing).map(|(opening, closing)| format!("{opening}*{}", ")".repeat(closing))).collect()
}

/// A word or tag as one item of a bracketed tree, in the Penn Treebank's spelling.
fn penn_item(text: &str) -> String {
    text.replace(char::is_whitespace, "_").replace('(', "-LRB-").replace(')', "-RRB-")
}

/// Each word's bit of its phrase tree, with `*` where the word stands.
fn parse_bits(sentence: &RoleSentence) -> Vec<String> {
    let Some(tree) = &sentence.phrases else { return vec!["*".to_owned(); sentence.words.len()] };
    let top = Span { label: "TOP", start: 0, end: sentence.words.len() - 1 };
    let phrases =
        tree.phrases.iter().map(|phrase| Span { label: phrase.label.as_str(), start: phrase.start, end: phrase.end });
    brackets(sentence.words.len(), std::iter::once(top).chain(phrases))
}

/// A sentence's phrase tree on one line.
pub fn penn(sentence: &RoleSentence) -> String {
    let mut line = String::new();
    for ((bit, word), tag) in parse_bits(sentence).iter().zip(&sentence.words).zip(&sentence.tags) {
        let (opening, closing) = bit.rsplit_once('*').unwrap_or_default();
        let _ = write!(line, "{} ({} {}){closing}", opening.replace('(', " ("), penn_item(tag), penn_item(word));
    }
    line.trim_start().to_owned()
}

/// A predicate without a sense gets `XX`, since the layout marks predicates by that column.
pub fn conll2012(sentences: &[RoleSentence]) -> String {
    let spaceless = |text: &str| text.replace(char::is_whitespace, "_");
    let mut text = String::new();
    for sentence in sentences {
        let length = sentence.words.len();
        let parse = parse_bits(sentence);
        let column = |proposition: &Proposition| {
            brackets(
                length,
                proposition.arguments.iter().map(|argument| Span {
                    label: argument.role.as_str(),
                    start: argument.start,
                    end: argument.end,
                }),
            )
        };
        let roles: Vec<Vec<String>> = sentence.propositions.iter().map(column).collect();
        for (index, (word, tag)) in sentence.words.iter().zip(&sentence.tags).enumerate() {
            let proposition = sentence.propositions.iter().find(|proposition| proposition.predicate == index);
            let (lemma, sense) = match proposition {
                Some(proposition) => (proposition.lemma.as_str(), proposition.sense.as_deref().unwrap_or("XX")),
                None => ("-", "-"),
            };
            let _ = write!(
                text,
                "text 0 {index} {} {} {} {} {sense} - - *",
                spaceless(word),
                spaceless(tag),
                parse[index],
                spaceless(lemma)
            );
            text.extend(roles.iter().flat_map(|column| [" ", &column[index]]));
            text.push_str(" -\n");
        }
        text.push('\n');
    }
    text
}
