//! What the splitter's two taggers are told about a character and about a token.

use std::borrow::Borrow;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use unicode_properties::UnicodeGeneralCategory;

use super::english::kin;
use super::letters::Letters;
use super::tagger::Position;
use crate::nn::encoder::tuned::input::Input;
use parselens_core::corpus::Token;
use parselens_core::corpus::spelling::{is_gap, typewritten};

/// The most characters on each side that a feature spells out.
const REACH: usize = 10;

/// Digits are alike, and so are the styles of quotation mark and the kinds of space.
fn plain(character: char) -> char {
    match character {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        _ if character.is_numeric() => '0',
        _ if is_gap(character) => ' ',
        _ => character,
    }
}

fn lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

/// A position for each letter that is not a space.
pub fn of_characters(letters: &Letters, is_english: bool) -> Vec<Position> {
    let known = letters.plain.iter().map(|&letter| plain(if is_english { kin(letter) } else { letter }));
    let cased: Vec<char> = [' '].into_iter().chain(known).chain([' ']).collect();
    let lowered: Vec<char> = cased.iter().copied().map(lower).collect();
    let mut positions = Vec::new();
    let mut features = <[String; 6]>::default();
    for at in (0..cased.len()).filter(|&at| cased[at] != ' ') {
        let start = |is_inside: fn(&char) -> bool| {
            at - lowered[..at].iter().rev().take(REACH).take_while(|character| is_inside(character)).count()
        };
        let after = lowered[at + 1..].iter().take(REACH).take_while(|character| character.is_alphanumeric());
        features.iter_mut().for_each(String::clear);
        let [itself, kind, pair, triple, in_word, since_space] = &mut features;
        itself.push(cased[at]);
        // The category's number stands for its name.
        kind.push(char::from(cased[at].general_category() as u8));
        kind.extend([at - 1, at + 1].map(|beside| if cased[beside] == ' ' { ' ' } else { '+' }));
        pair.extend(&lowered[at..=at + 1]);
        triple.extend(&lowered[at - 1..=at + 1]);
        in_word.extend(lowered[start(|character| character.is_alphanumeric())..=at].iter().chain(&['|']).chain(after));
        since_space.extend(&lowered[start(|character| *character != ' ')..=at + 1]);
        positions.push(Position::new(features.each_ref().map(String::as_str), 0));
    }
    positions
}

/// `Xx-0` for `Covid-19`.
fn outline(form: &str) -> String {
    let class = |character: char| match character {
        _ if character.is_uppercase() => 'X',
        _ if character.is_alphabetic() => 'x',
        _ => plain(character),
    };
    let mut classes: Vec<char> = form.chars().map(class).collect();
    classes.dedup();
    classes.into_iter().take(4).collect()
}

/// A position for each token. In training, `is_run_together` marks text whose paragraph breaks were taken out.
pub fn of_tokens(
    tokens: &[impl Borrow<Token>],
    input: &Input,
    is_english: bool,
    is_run_together: bool,
) -> Result<Vec<Position>> {
    let position = |(form, is_joined): (&str, bool)| {
        let form: String = if is_english { typewritten(form).chars().map(kin).collect() } else { form.to_owned() };
        let lowered: String = form.chars().map(|character| lower(plain(character))).collect();
        let ending = &lowered[lowered.char_indices().rev().nth(2).map_or(0, |(at, _)| at)..];
        let space = if is_joined { "+" } else { " " };
        let outline = outline(&form);
        let source = if is_run_together { "run together" } else { "" };
        let features = [&lowered, ending, &outline, space, &format!("{outline}{space}"), source];
        anyhow::Ok(Position::new(features, input.word(&form)?.subwords[0]))
    };
    let keys = || {
        tokens
            .iter()
            .map(Borrow::borrow)
            .map(|token: &Token| (token.form.as_str(), token.spaces_after.as_deref() == Some("")))
    };
    let distinct: HashSet<(&str, bool)> = keys().collect();
    let known: HashMap<_, Position> =
        distinct.into_par_iter().map(|key| Ok((key, position(key)?))).collect::<Result<_>>()?;
    Ok(keys().map(|key| known[&key]).collect())
}
