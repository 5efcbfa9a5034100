//! A file of dependency trees, held as columns.
//!
//! Words and sentences are indexed from 0 across the whole file. Heads count from 1 within their sentence.

use std::ops::Range;

use super::{DependencyTree, Head, Recent, Start, Strings, Symbol, Symbols};

/// One word's columns, with `_` for those that are absent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Word<'a> {
    pub form: &'a str,
    pub lemma: &'a str,
    pub upos: &'a str,
    pub xpos: &'a str,
    pub feats: &'a str,
    pub head: Head,
    pub label: &'a str,
    pub deps: &'a str,
    pub misc: &'a str,
    pub line: usize,
}

/// A token, such as Portuguese "do", that stands for several words.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MultiwordToken {
    pub words: Range<usize>,
    pub form: Box<str>,
    /// UD allows `Typo=Yes` here.
    pub feats: Box<str>,
    pub misc: Box<str>,
    pub line: usize,
}

/// A node of the enhanced graph that is not a word. It is kept only to be written back.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EmptyNode {
    pub sentence: usize,
    /// The id of the word that it follows.
    pub after: usize,
    /// Its ten CoNLL-U columns.
    pub row: Box<str>,
}

/// A label without its subtype: `obl` for `obl:tmod`.
pub fn base_label(label: &str) -> &str {
    label.split_once(':').map_or(label, |(base, _)| base)
}

#[derive(Debug, Clone, Default)]
pub struct Treebank {
    pub forms: Strings,
    pub lemmas: Strings,
    pub deps: Strings,
    pub misc: Strings,
    pub upos: Vec<Symbol>,
    pub xpos: Vec<Symbol>,
    pub feats: Vec<Symbol>,
    pub labels: Vec<Symbol>,
    pub heads: Vec<Head>,
    /// The values of `upos`, `xpos` and `feats`.
    pub tag_names: Symbols,
    /// The values of `labels`.
    pub label_names: Symbols,
    /// In order, and without overlaps.
    pub multiword_tokens: Vec<MultiwordToken>,
    pub empty_nodes: Vec<EmptyNode>,
    lines: Vec<u32>,
    sentence_ends: Vec<u32>,
    /// For each sentence, its comment lines.
    comments: Strings,
}

impl<'a> Word<'a> {
    /// A word with nothing known but its form.
    pub fn bare(form: &'a str) -> Self {
        Self {
            form,
            lemma: "_",
            upos: "_",
            xpos: "_",
            feats: "_",
            head: Head::MISSING,
            label: "_",
            deps: "_",
            misc: "_",
            line: 1,
        }
    }
}

impl Treebank {
    /// Adds a word to the sentence under way.
    pub fn push_word(&mut self, word: &Word<'_>) {
        self.forms.push(word.form);
        self.lemmas.push(word.lemma);
        self.deps.push(word.deps);
        self.misc.push(word.misc);
        self.upos.push(self.tag_names.intern(word.upos));
        self.xpos.push(self.tag_names.intern(word.xpos));
        self.feats.push(self.tag_names.intern(word.feats));
        self.labels.push(self.label_names.intern(word.label));
        self.heads.push(word.head);
        self.lines.push(word.line as u32);
    }

    /// As [`Self::push_word`], from the form, lemma, two tags, features, label, enhanced arcs and last column. The head
    /// is left missing. `recent` is for tags and for labels.
    #[inline]
    pub fn push_cells(&mut self, cells: [Start<'_>; 8], line: usize, recent: &mut [Recent; 2]) {
        let [form, lemma, upos, xpos, feats, label, deps, misc] = cells;
        let [recent_tags, recent_labels] = recent;
        self.forms.push_start(form);
        self.lemmas.push_start(lemma);
        self.deps.push_start(deps);
        self.misc.push_start(misc);
        self.upos.push(recent_tags.intern(&mut self.tag_names, upos));
        self.xpos.push(recent_tags.intern(&mut self.tag_names, xpos));
        self.feats.push(recent_tags.intern(&mut self.tag_names, feats));
        self.labels.push(recent_labels.intern(&mut self.label_names, label));
        self.heads.push(Head::MISSING);
        self.lines.push(line as u32);
    }

    /// Makes room for `factor` times what it holds, so that its columns need not be copied as they grow.
    pub fn expect(&mut self, factor: f64) {
        for strings in [&mut self.forms, &mut self.lemmas, &mut self.deps, &mut self.misc, &mut self.comments] {
            strings.expect(factor);
        }
        let more = (self.heads.len() as f64 * (factor - 1.0)) as usize;
        for symbols in [&mut self.upos, &mut self.xpos, &mut self.feats, &mut self.labels] {
            symbols.reserve_exact(more);
        }
        self.heads.reserve_exact(more);
        self.lines.reserve_exact(more);
    }

    /// Closes a sentence before word `end`. Its heads must lie within it or be missing.
    pub fn end_sentence(&mut self, end: usize, comments: &str) {
        self.sentence_ends.push(end as u32);
        self.comments.push(comments);
    }

    /// These sentences alone, in this order, without their empty nodes.
    pub fn select(&self, sentences: impl IntoIterator<Item = usize>) -> Self {
        let mut selected = Self::default();
        for sentence in sentences {
            let words = self.sentence(sentence);
            let start = selected.word_count();
            for token in self.multiword_tokens_in(&words) {
                let moved = start + token.words.start - words.start..start + token.words.end - words.start;
                selected.multiword_tokens.push(MultiwordToken { words: moved, ..token.clone() });
            }
            words.for_each(|word| selected.push_word(&self.word(word)));
            selected.end_sentence(selected.word_count(), self.comments.get(sentence));
        }
        selected
    }

    /// Its words, tokens, spacing and sentence ids, with no other annotation.
    pub fn words_alone(&self) -> Self {
        let spacing =
            |misc: &str| if misc.split('|').any(|item| item == "SpaceAfter=No") { "SpaceAfter=No" } else { "_" };
        let mut bare = Self::default();
        for (sentence, words) in self.sentences().enumerate() {
            for word in words.clone() {
                bare.push_word(&Word {
                    misc: spacing(self.misc.get(word)),
                    line: self.line(word),
                    ..Word::bare(self.form(word))
                });
            }
            let comment = |key: &str| Some(format!("# {key} = {}\n", self.attribute(sentence, key)?));
            bare.end_sentence(words.end, &["sent_id", "text"].into_iter().filter_map(comment).collect::<String>());
        }
        bare.multiword_tokens = self
            .multiword_tokens
            .iter()
            .map(|token| MultiwordToken { feats: "_".into(), misc: spacing(&token.misc).into(), ..token.clone() })
            .collect();
        bare
    }

    pub fn word_count(&self) -> usize {
        self.heads.len()
    }

    pub fn sentence_count(&self) -> usize {
        self.sentence_ends.len()
    }

    /// The words of a sentence.
    #[inline]
    pub fn sentence(&self, sentence: usize) -> Range<usize> {
        let start = sentence.checked_sub(1).map_or(0, |before| self.sentence_ends[before]);
        start as usize..self.sentence_ends[sentence] as usize
    }

    pub fn sentences(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone + '_ {
        (0..self.sentence_count()).map(|sentence| self.sentence(sentence))
    }

    pub fn sentence_of(&self, word: usize) -> usize {
        self.sentence_ends.partition_point(|&end| end as usize <= word)
    }

    pub fn word(&self, word: usize) -> Word<'_> {
        Word {
            form: self.form(word),
            lemma: self.lemmas.get(word),
            upos: self.tag_names.get(self.upos[word]),
            xpos: self.tag_names.get(self.xpos[word]),
            feats: self.tag_names.get(self.feats[word]),
            head: self.heads[word],
            label: self.label(word),
            deps: self.deps.get(word),
            misc: self.misc.get(word),
            line: self.line(word),
        }
    }

    #[inline]
    pub fn form(&self, word: usize) -> &str {
        self.forms.get(word)
    }

    pub fn label(&self, word: usize) -> &str {
        self.label_names.get(self.labels[word])
    }

    /// The line of the file that a word was read from.
    pub fn line(&self, word: usize) -> usize {
        self.lines[word] as usize
    }

    /// The index of a word's head word, given the words of its sentence.
    #[inline]
    pub fn head_word(&self, word: usize, sentence: &Range<usize>) -> Option<usize> {
        self.heads[word].word().map(|position| sentence.start + position)
    }

    /// A sentence's comment lines, each with its `#`.
    pub fn comments(&self, sentence: usize) -> std::str::Lines<'_> {
        self.comments.get(sentence).lines()
    }

    /// The value of a sentence's `# key = value` comment.
    pub fn attribute(&self, sentence: usize, key: &str) -> Option<&str> {
        self.comments(sentence).find_map(|line| {
            let value = line.trim_start_matches('#').trim_start().strip_prefix(key)?;
            Some(value.trim_start().strip_prefix('=')?.trim())
        })
    }

    /// The multiword tokens that begin among `words`.
    pub fn multiword_tokens_in(&self, words: &Range<usize>) -> &[MultiwordToken] {
        let first_from = |word: usize| self.multiword_tokens.partition_point(|token| token.words.start < word);
        &self.multiword_tokens[first_from(words.start)..first_from(words.end)]
    }

    /// A sentence's tokens, each as its words and its form.
    pub fn tokens(&self, sentence: usize) -> impl Iterator<Item = (Range<usize>, &str)> {
        let Range { start: mut next, end } = self.sentence(sentence);
        let mut multiword = self.multiword_tokens_in(&(next..end)).iter().peekable();
        std::iter::from_fn(move || {
            let (words, form) = match multiword.next_if(|token| token.words.start == next) {
                Some(token) => (token.words.clone(), &*token.form),
                None if next < end => (next..next + 1, self.form(next)),
                None => return None,
            };
            next = words.end;
            Some((words, form))
        })
    }

    /// The words of every token in the file.
    pub fn token_spans(&self) -> impl Iterator<Item = Range<usize>> {
        let mut next = 0;
        let mut multiword = self.multiword_tokens.iter().peekable();
        std::iter::from_fn(move || {
            let words = multiword
                .next_if(|token| token.words.start == next)
                .map_or(next..next + 1, |token| token.words.clone());
            next = words.end;
            (words.start < self.word_count()).then_some(words)
        })
    }

    /// Whether both have exactly the same words in the same sentences.
    pub fn has_words_of(&self, other: &Self) -> bool {
        self.sentence_ends == other.sentence_ends && self.forms == other.forms
    }

    pub fn has_labels(&self) -> bool {
        self.label_names.iter().len() > 1
    }

    pub fn tree(&self, sentence: usize) -> DependencyTree {
        let words = self.sentence(sentence);
        DependencyTree {
            heads: self.heads[words.clone()].to_vec(),
            labels: words.map(|word| self.label(word).to_owned()).collect(),
        }
    }

    /// Roughly how many bytes this holds, for the caches' budget.
    pub fn heap_size(&self) -> usize {
        let texts = [&self.forms, &self.lemmas, &self.deps, &self.misc, &self.comments];
        texts.iter().map(|text| text.heap_size()).sum::<usize>() + self.heads.capacity() * 6 * size_of::<u32>()
    }
}
