//! Seeded random treebanks.

use parselens_core::formats::InputFile;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const FORMS: &str = "the a heron river caught quietly über naïve 文章 سلام , . ; \" # 42 $ <b> don't a,b extraordinarily it of and saw near old";
const TAGS: [(&str, &str); 5] = [("NOUN", "NN"), ("VERB", "VBD"), ("DET", "DT"), ("ADP", "IN"), ("PUNCT", ".")];
const LABELS: [&str; 8] = ["nsubj", "obj", "obl", "obl:tmod", "det", "case", "punct", "acl:relcl"];

#[derive(Debug, Clone, PartialEq)]
pub struct Token {
    pub form: String,
    pub upos: &'static str,
    pub xpos: &'static str,
    pub head: usize,
    pub label: &'static str,
}

pub type Sentences = Vec<Vec<Token>>;

/// Runs a property on the same seeds every time, and names the seed that fails.
pub fn for_seeds(count: u64, property: impl Fn(&mut ChaCha8Rng)) {
    for seed in 0..count {
        let outcome =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| property(&mut ChaCha8Rng::seed_from_u64(seed))));
        assert!(outcome.is_ok(), "the property fails for seed {seed}");
    }
}

/// A well-formed tree, often non-projective, over the given forms.
pub fn tree(forms: Vec<String>, random: &mut impl Rng) -> Vec<Token> {
    let mut order: Vec<usize> = (1..=forms.len()).collect();
    order.shuffle(random);
    let token = |(id, form): (usize, String)| {
        let earlier = &order[..order.iter().position(|&placed| placed == id).unwrap()];
        let head = earlier.choose(random).copied().unwrap_or(0);
        let &(upos, xpos) = TAGS.choose(random).unwrap();
        Token { form, upos, xpos, head, label: if head == 0 { "root" } else { LABELS.choose(random).unwrap() } }
    };
    (1..).zip(forms).map(token).collect()
}

pub fn treebank(sentences: usize, random: &mut impl Rng) -> Sentences {
    let forms: Vec<&str> = FORMS.split(' ').collect();
    (0..sentences)
        .map(|_| {
            tree((0..random.random_range(1..16)).map(|_| (*forms.choose(random).unwrap()).to_owned()).collect(), random)
        })
        .collect()
}

/// The same words with some heads and labels changed, with no care for cycles or roots.
pub fn with_errors(gold: &Sentences, rate: f64, random: &mut impl Rng) -> Sentences {
    let mut system = gold.clone();
    for sentence in &mut system {
        let length = sentence.len();
        for token in sentence {
            if random.random_bool(rate) {
                token.head = random.random_range(0..=length);
            }
            if random.random_bool(rate) {
                token.label = LABELS.choose(random).unwrap();
            }
        }
    }
    system
}

struct Letter {
    character: char,
    ends_word: bool,
    in_last_word: bool,
}

/// The same text, with some words split or merged and some sentence breaks moved.
pub fn retokenised(gold: &Sentences, random: &mut impl Rng) -> Sentences {
    let mut sentences = Vec::new();
    let mut forms = Vec::new();
    let mut form = String::new();
    let mut letters = Vec::new();
    for sentence in gold {
        for (index, token) in sentence.iter().enumerate() {
            for (offset, character) in token.form.char_indices() {
                letters.push(Letter {
                    character,
                    ends_word: offset + character.len_utf8() == token.form.len(),
                    in_last_word: index + 1 == sentence.len(),
                });
            }
        }
    }
    for (index, &Letter { character, ends_word, in_last_word }) in letters.iter().enumerate() {
        form.push(character);
        let is_last = index + 1 == letters.len();
        if is_last || random.random_bool(if ends_word { 0.9 } else { 0.03 }) {
            forms.push(std::mem::take(&mut form));
            if is_last || random.random_bool(if ends_word && in_last_word { 0.8 } else { 0.03 }) {
                sentences.push(tree(std::mem::take(&mut forms), random));
            }
        }
    }
    sentences
}

/// A table with a blank line after each sentence. `row` gets a word's id, the words before its sentence, and the word.
pub fn table(sentences: &Sentences, row: impl Fn(usize, usize, &Token) -> String) -> String {
    let mut text = String::new();
    let mut before = 0;
    for sentence in sentences {
        text.extend((1..).zip(sentence).map(|(id, token)| row(id, before, token) + "\n"));
        text.push('\n');
        before += sentence.len();
    }
    text
}

pub fn conllu(name: &str, sentences: &Sentences) -> InputFile {
    InputFile::new(
        name,
        table(sentences, |id, _, Token { form, upos, xpos, head, label }| {
            format!("{id}\t{form}\t{form}\t{upos}\t{xpos}\t_\t{head}\t{label}\t_\t_")
        }),
    )
}
