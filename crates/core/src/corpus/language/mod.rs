//! Tells English from other languages. Each word scores a rounded log-likelihood ratio, and a text is judged by the sum.
//!
//! `derive.py` writes `english-words.txt`, commonest first.

use std::sync::LazyLock;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_script::{Script, UnicodeScript};

use super::Treebank;

/// A longer text is judged by this many words.
pub const SAMPLE_WORDS: usize = 5_000;
/// The rest of a longer token is not read.
const TOKEN_CHARACTERS: usize = 100;

const COMMONEST_RANKS: usize = 200;
/// A listed word: one of the commonest, any other, or one so short that other languages have it too.
const COMMONEST: i64 = 6;
const KNOWN: i64 = 4;
const KNOWN_SHORT: i64 = 1;
/// An unlisted word in lower case, in ASCII or not.
const UNKNOWN: i64 = -4;
const ACCENTED: i64 = -6;
/// For each letter, since some scripts have no spaces.
const OTHER_SCRIPT: i64 = -3;
const LOWEST_SUM: i64 = -2;
/// Up to this many words are given more doubt.
const FEW_WORDS: usize = 4;
const LOWEST_SUM_OF_FEW: i64 = -8;
/// From this many on, capitals excuse nothing.
const MANY_WORDS: usize = 50;
const MOST_PERCENT_UNLISTED: usize = 50;

static RANKS: LazyLock<HashMap<&str, usize>> =
    LazyLock::new(|| include_str!("english-words.txt").lines().zip(0..).collect());

fn is_latin(character: char) -> bool {
    character.is_ascii_alphabetic()
        || (!character.is_ascii() && character.is_alphabetic() && character.script() == Script::Latin)
}

/// A number, an address, a path or an identifier.
fn is_code(token: &str) -> bool {
    let is_dotted = |bytes: &[u8]| bytes[0].is_ascii_alphabetic() && bytes[1] == b'.' && bytes[2].is_ascii_alphabetic();
    token.contains(|character: char| character.is_ascii_digit() || "@/\\_=".contains(character))
        || token.as_bytes().windows(3).any(is_dotted)
}

#[derive(Default)]
struct Evidence {
    sum: i64,
    words: usize,
    unlisted: usize,
}

impl Evidence {
    fn add_word(&mut self, word: &str) {
        let rank = RANKS.get(word.to_lowercase().as_str());
        let is_name = word.contains(char::is_uppercase);
        self.words += 1;
        self.unlisted += usize::from(rank.is_none() && word.chars().count() > 1);
        self.sum += match rank {
            Some(&rank) if rank < COMMONEST_RANKS && word.len() >= 3 => COMMONEST,
            Some(_) if word.len() >= 4 => KNOWN,
            Some(_) => KNOWN_SHORT,
            // A name or a lone letter is no evidence.
            None if is_name || word.len() == 1 => 0,
            None if !word.is_ascii() => ACCENTED,
            None => UNKNOWN,
        };
    }

    fn add_token(&mut self, token: &str) {
        let token: String = token.chars().take(TOKEN_CHARACTERS).nfkc().collect();
        self.sum += OTHER_SCRIPT
            * token.chars().filter(|&character| character.is_alphabetic() && !is_latin(character)).count() as i64;
        if !is_code(&token) {
            token
                .split(|character| !is_latin(character))
                .filter(|word| !word.is_empty())
                .for_each(|word| self.add_word(word));
        }
    }
}

/// A text that gives no evidence either way passes.
pub fn looks_english<'a>(tokens: impl Iterator<Item = &'a str>) -> bool {
    let mut evidence = Evidence::default();
    tokens.flat_map(str::split_whitespace).take(SAMPLE_WORDS).for_each(|token| evidence.add_token(token));
    let Evidence { sum, words, unlisted } = evidence;
    if words >= MANY_WORDS && 100 * unlisted > MOST_PERCENT_UNLISTED * words {
        return false;
    }
    sum >= if words <= FEW_WORDS { LOWEST_SUM_OF_FEW } else { LOWEST_SUM }
}

/// A long treebank is judged by sentences from all over it.
pub fn is_english(treebank: &Treebank) -> bool {
    let step = treebank.word_count().div_ceil(SAMPLE_WORDS).max(1);
    looks_english(treebank.sentences().step_by(step).flatten().map(|word| treebank.form(word)))
}

#[cfg(test)]
mod tests {
    use super::looks_english;

    #[test]
    fn short_sentences_are_told_apart() {
        let passes = |text: &&str| looks_english([*text].into_iter());
        let english = [
            "A fire broke out in a warehouse on Monday, but no one there got hurt.",
            "Thanks!",
            "She saw comets",
            "José met Zoë in Kraków.",
        ];
        assert!(english.iter().all(passes));
        let others = [
            "Der Hund hat den Mann gebissen.",
            "O cão mordeu o homem ontem.",
            "狗咬了那个人。",
            "Собака укусила человека.",
        ];
        assert!(!others.iter().any(passes));
    }
}
