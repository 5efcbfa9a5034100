//! What is certain in English text. These rules overrule the taggers, which have seen only one treebank's typing.

mod abbreviations;
pub mod sentences;
pub mod words;

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// The character that a tagger knows, and that is used as this rare one is.
pub fn kin(character: char) -> char {
    if character.is_ascii() {
        return character;
    }
    match character.general_category() {
        GeneralCategory::DashPunctuation => '-',
        GeneralCategory::CurrencySymbol => '$',
        GeneralCategory::OpenPunctuation => '(',
        GeneralCategory::ClosePunctuation => ')',
        GeneralCategory::MathSymbol => '=',
        GeneralCategory::OtherSymbol | GeneralCategory::OtherPunctuation => '*',
        _ => character,
    }
}
