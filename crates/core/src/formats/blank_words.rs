//! Takes out the rows that are no words: tokens of white space, and the places held for words that a file lacks.

use crate::corpus::{Code, EmptyNode, Head, MultiwordToken, Treebank, Warning, Word, counted};

#[inline]
pub fn is_blank_word(form: &str) -> bool {
    // The first byte settles it for most words, without decoding.
    !form.as_bytes().first().is_some_and(u8::is_ascii_graphic) && form.chars().all(char::is_whitespace)
}

/// The other words are numbered anew. One that depended on a blank word is left without a head.
pub fn without_blank_words(treebank: Treebank, file: &str, warnings: &mut Vec<Warning>) -> Treebank {
    let is_blank = |word: usize| is_blank_word(treebank.form(word));
    if !(0..treebank.word_count()).any(is_blank) {
        return treebank;
    }
    let mut spaces = (0..treebank.word_count()).filter(|&word| is_blank(word) && !treebank.form(word).is_empty());
    if let Some(first) = spaces.next() {
        let message = format!("left out {} made only of white space", counted(1 + spaces.count(), "token"));
        warnings.push(Warning::new(Code::WhiteSpaceTokens, file, treebank.line(first), message));
    }

    let mut kept = Treebank::default();
    let mut empty_nodes = treebank.empty_nodes.iter().peekable();
    for (sentence, words) in treebank.sentences().enumerate() {
        // For each position, and for the end, how many words are kept before it.
        let mut before = vec![0];
        for word in words.clone() {
            before.push(before[word - words.start] + usize::from(!is_blank(word)));
        }
        let start = kept.word_count();
        for token in treebank.multiword_tokens_in(&words).iter().filter(|token| !token.words.clone().any(is_blank)) {
            let first = start + before[token.words.start - words.start];
            kept.multiword_tokens.push(MultiwordToken { words: first..first + token.words.len(), ..token.clone() });
        }
        for word in words.clone().filter(|&word| !is_blank(word)) {
            let head = match treebank.heads[word].word() {
                Some(position) if is_blank(words.start + position) => Head::MISSING,
                Some(position) => Head::from_id(before[position] + 1),
                None => treebank.heads[word],
            };
            kept.push_word(&Word { head, ..treebank.word(word) });
        }
        let is_emptied = kept.word_count() == start;
        while let Some(node) = empty_nodes.next_if(|node| node.sentence == sentence) {
            if !is_emptied {
                let after = before[node.after.min(words.len())];
                kept.empty_nodes.push(EmptyNode { sentence: kept.sentence_count(), after, row: node.row.clone() });
            }
        }
        if !is_emptied {
            kept.end_sentence(
                kept.word_count(),
                &treebank.comments(sentence).flat_map(|line| [line, "\n"]).collect::<String>(),
            );
        }
    }
    kept
}
