//! A sentence copied out of its comparison, to be edited, practised on or embedded.
//!
//! It is scored by building a comparison of one sentence, so a lesson's figures are those of every other page.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::activity::Activity;
use crate::pipeline::parse::push_sentence;
use parselens_core::corpus::{
    Attachment, DependencyTree, Head, ParsedSentence, ParsedWord, PhraseTree, Treebank, Word, find_cycles, listed,
};
use parselens_core::corpus::{Parse, SplitSentence, Token};
use parselens_core::eval::view::sentence::SentenceView;
use parselens_core::eval::{Comparison, Evaluation, Options, QueryLimits, Source, System};

/// Each word's head, as an id, and its label. These types are stored as JSON, so they may only gain fields.
pub type Arcs = Vec<(Option<usize>, String)>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CopiedWord {
    pub form: String,
    pub lemma: String,
    pub upos: String,
    pub xpos: String,
}

/// What the built-in parser said of a sentence besides its tree.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ParserNotes {
    pub text: String,
    /// For each word: its features, its attachment, and its second choice.
    pub feats: Vec<String>,
    pub choices: Vec<(Attachment, Option<Attachment>)>,
    pub phrases: Option<PhraseTree>,
    /// The parser's name, and the tokens that it was given.
    #[serde(default)]
    pub parser: Option<String>,
    #[serde(default)]
    pub split: Option<SplitSentence>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Copied {
    pub words: Vec<CopiedWord>,
    pub gold: Option<Arcs>,
    /// Systems' trees by name. A lesson starts from the first.
    pub trees: Vec<(String, Arcs)>,
    /// Where the built-in parser read the sentence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parser_notes: Option<ParserNotes>,
}

pub fn arcs(tree: &DependencyTree) -> Arcs {
    tree.heads.iter().map(|head| head.id()).zip(tree.labels.iter().cloned()).collect()
}

pub fn tree(arcs: &Arcs) -> DependencyTree {
    let (heads, labels) =
        arcs.iter().map(|(head, label)| (head.map_or(Head::MISSING, Head::from_id), label.clone())).unzip();
    DependencyTree { heads, labels }
}

impl Copied {
    /// Words with no tree at all.
    pub fn typed<'a>(forms: impl Iterator<Item = &'a str>) -> Self {
        Self::of(forms.map(Word::bare), None)
    }

    fn of<'a>(words: impl Iterator<Item = Word<'a>>, gold: Option<Arcs>) -> Self {
        let copy = |word: Word<'_>| CopiedWord {
            form: word.form.to_owned(),
            lemma: word.lemma.to_owned(),
            upos: word.upos.to_owned(),
            xpos: word.xpos.to_owned(),
        };
        Self { words: words.map(copy).collect(), gold, trees: Vec::new(), parser_notes: None }
    }

    pub fn parsed(parser: &str, ParsedSentence { split, parse }: ParsedSentence) -> Self {
        let trees = vec![(parser.to_owned(), arcs(&parse.tree()))];
        let mut words = Vec::new();
        let mut notes = ParserNotes {
            text: split.text(),
            feats: Vec::new(),
            choices: Vec::new(),
            phrases: parse.phrases,
            parser: Some(parser.to_owned()),
            split: Some(split),
        };
        for ParsedWord { form, lemma, upos, xpos, feats, attachment, second } in parse.words {
            words.push(CopiedWord { form, lemma, upos, xpos });
            notes.feats.push(feats);
            notes.choices.push((attachment, second));
        }
        Self { words, gold: None, trees, parser_notes: Some(notes) }
    }

    /// A treebank's sentence, with its own tree as gold.
    pub fn from_treebank(treebank: &Treebank, sentence: usize) -> Self {
        let tree = treebank.tree(sentence);
        let gold = tree.heads.iter().any(|&head| head != Head::MISSING).then(|| arcs(&tree));
        Self::of(treebank.sentence(sentence).map(|word| treebank.word(word)), gold)
    }

    /// Adds the tree of a parser that `wanted` names, without its name: of those on gold's words, the one with the fewest
    /// errors and yet some, if any has some. Returns its number of errors.
    pub fn add_faulty_tree(&mut self, view: &SentenceView, wanted: impl Fn(&str) -> bool) -> Option<usize> {
        let trees = view.trees[1..].iter().filter(|tree| tree.has_words_of(&view.trees[0]) && wanted(&tree.name));
        let counted = trees.map(|tree| (tree.words.iter().filter(|word| word.is_error()).count(), tree));
        let (errors, tree) = counted.min_by_key(|&(errors, _)| (errors == 0, errors))?;
        self.trees.push(("parser".to_owned(), arcs(&tree.tree())));
        Some(errors)
    }

    /// Adds the systems' trees that have gold's words and that `wanted` names.
    pub fn with_trees(mut self, view: &SentenceView, wanted: impl Fn(&str) -> bool) -> Self {
        let trees = view.trees[1..].iter().filter(|tree| tree.has_words_of(&view.trees[0]) && wanted(&tree.name));
        self.trees.extend(trees.map(|tree| (tree.name.clone(), arcs(&tree.tree()))));
        self
    }

    pub fn text(&self) -> String {
        self.parser_notes.as_ref().map_or_else(|| self.forms().join(" "), |notes| notes.text.clone())
    }

    /// The built-in parser that read it.
    pub fn parser(&self) -> Option<&str> {
        self.parser_notes.as_ref()?.parser.as_deref().or(self.trees.first().map(|(name, _)| name.as_str()))
    }

    pub fn split(&self) -> SplitSentence {
        let notes = self.parser_notes.as_ref();
        notes.and_then(|notes| notes.split.clone()).unwrap_or_else(|| SplitSentence {
            tokens: self.words.iter().map(|word| Token::spaced(&word.form)).collect(),
            ..SplitSentence::default()
        })
    }

    /// The sentence as the parser would have given it, had it chosen this tree.
    fn as_parsed(&self, tree: &DependencyTree) -> ParsedSentence {
        let word = |(index, word): (usize, &CopiedWord)| ParsedWord {
            form: word.form.clone(),
            lemma: word.lemma.clone(),
            upos: word.upos.clone(),
            xpos: word.xpos.clone(),
            feats: self.parser_notes.as_ref().map_or("_", |notes| &notes.feats[index]).to_owned(),
            attachment: Attachment { head: 0, label: tree.labels[index].clone(), probability: 1.0 },
            second: None,
        };
        let parse = Parse { words: self.words.iter().enumerate().map(word).collect(), phrases: None, pieces: 1 };
        ParsedSentence { split: self.split(), parse }
    }

    /// Adds the sentence to a treebank for download: with a tree, an id, its text and its spacing.
    pub fn write_whole(&self, tree: &DependencyTree, treebank: &mut Treebank) {
        let first = treebank.word_count();
        push_sentence(treebank, &self.as_parsed(tree), treebank.sentence_count() + 1, None, "");
        treebank.heads[first..].copy_from_slice(&tree.heads);
    }

    pub fn forms(&self) -> Vec<String> {
        self.words.iter().map(|word| word.form.clone()).collect()
    }

    /// The tree that someone is given to work on. For an activity it holds nothing of the answer.
    pub fn start(&self, activity: Option<Activity>) -> DependencyTree {
        let blank = vec![(None, "_".to_owned()); self.words.len()];
        match (activity, self.trees.first(), &self.gold) {
            (Some(Activity::Attach), ..) | (_, None, None) => tree(&blank),
            (Some(Activity::Label), _, Some(gold)) => DependencyTree { heads: tree(gold).heads, ..tree(&blank) },
            (_, Some((_, arcs)), _) | (_, None, Some(arcs)) => tree(arcs),
        }
    }

    /// Adds the sentence to a treebank, with a tree.
    pub fn write(&self, tree: &DependencyTree, treebank: &mut Treebank) {
        for (index, ((word, &head), label)) in self.words.iter().zip(&tree.heads).zip(&tree.labels).enumerate() {
            treebank.push_word(&Word {
                lemma: &word.lemma,
                upos: &word.upos,
                xpos: &word.xpos,
                feats: self.parser_notes.as_ref().map_or("_", |notes| &notes.feats[index]),
                head,
                label,
                ..Word::bare(&word.form)
            });
        }
        let text =
            self.parser_notes.as_ref().map(|notes| format!("# text = {}", notes.text.replace(char::is_control, " ")));
        treebank.end_sentence(treebank.word_count(), &text.unwrap_or_default());
    }

    /// Some named trees against a gold one, or without it against the first of them.
    pub fn judge(
        &self,
        gold: Option<&DependencyTree>,
        trees: &[(&str, &DependencyTree)],
        settings: Options,
    ) -> Option<Evaluation> {
        let source = |tree: &DependencyTree| {
            let mut source = Source::default();
            self.write(tree, &mut source.treebank);
            source
        };
        let base = source(gold.or(trees.first().map(|&(_, tree)| tree))?);
        let systems = trees
            .iter()
            .map(|(name, tree)| System::new(name, source(tree), &base.treebank).ok())
            .collect::<Option<_>>()?;
        let comparison = Comparison::new(base, gold.is_some(), systems, Vec::new());
        Some(Evaluation::new(Arc::new(comparison), settings, QueryLimits::default()))
    }

    /// Why the arcs are not a tree, for someone who is learning what one is.
    pub fn faults(&self, tree: &DependencyTree) -> Vec<String> {
        let quoted = |word: usize| format!("“{}”", parselens_core::corpus::excerpt(&self.words[word].form));
        let having =
            |head: Head| (0..self.words.len()).filter(|&word| tree.heads[word] == head).map(quoted).collect::<Vec<_>>();
        let cycle = |first: usize| {
            let next = |&word: &usize| tree.heads[word].word().filter(|&head| head != first);
            let chain: Vec<String> = std::iter::successors(Some(first), next).chain([first]).map(quoted).collect();
            format!(
                "A cycle: {} depends on {}. These words never lead to the root, so attach one of them to a word outside the cycle.",
                chain[0],
                chain[1..].join(", which depends on ")
            )
        };
        let mut faults: Vec<String> = find_cycles(&tree.heads).into_iter().map(cycle).collect();
        let roots = having(Head::ROOT);
        let loose = having(Head::MISSING);
        if roots.len() > 1 {
            faults.push(format!(
                "More than one root: {}. A tree has exactly one, so attach the others to a word.",
                listed(roots)
            ));
        }
        if !loose.is_empty() && loose.len() < self.words.len() {
            faults.push(format!("Still without a head: {}.", listed(loose)));
        }
        faults
    }
}
