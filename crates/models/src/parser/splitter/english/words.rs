//! Where an English word certainly ends, and where it certainly does not.

use std::sync::LazyLock;

use regex::Regex;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::abbreviations::{Stop, stop_after};
use super::is_listed;
use crate::parser::splitter::Boundary;

const CLITICS: [&str; 7] = ["n't", "'s", "'ll", "'ve", "'re", "'d", "'m"];
/// Two words that are typed as one, with no apostrophe. The tagger says where they part, and whether.
const FUSED: &str = "gonna wanna gotta outta sorta kinda dunno lemme gimme awhile alot infact atleast im ive id ill youre \
    youve youll youd ur hes shes theyre theyve theyll itll weve thats theres whats whos heres wheres lets elses";
/// No possessive stands before these, so there "its" may be "it's".
const NEVER_POSSESSED: &str = "a an the not no been just really so too also still like in on at for from to about all \
    because my your that what ok okay kind pretty definitely probably going gonna always never now quite nothing";

static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let link = r#"(?:[a-z][a-z0-9+]{1,9}://|www\.)[^"<>]*[[:alnum:]/=#_]"#;
    let mail = r"(?:mailto:)?[[:alnum:]_][[:alnum:]_%+.-]*@[[:alnum:]-]+(?:\.[[:alnum:]-]+)+";
    Regex::new(&format!("{link}|{mail}")).expect("the pattern is valid")
});

/// The characters between two spaces, with what ends at each.
struct Chunk<'a> {
    letters: &'a [char],
    ends: &'a mut [Boundary],
    /// The first word of the next chunk, or its first mark.
    next: String,
}

/// A dash, quotation mark or symbol that is never part of a longer word.
fn stands_alone(character: char) -> bool {
    use GeneralCategory::*;
    if character.is_ascii() || "°′″·".contains(character) {
        return character == '"';
    }
    matches!(
        character.general_category(),
        DashPunctuation
            | OpenPunctuation
            | ClosePunctuation
            | OtherPunctuation
            | CurrencySymbol
            | MathSymbol
            | OtherSymbol
    )
}

fn lowered(letters: &[char]) -> String {
    letters.iter().flat_map(|letter| letter.to_lowercase()).collect()
}

/// The stretches of like characters.
fn runs(letters: &[char], is_inside: impl Fn(char) -> bool) -> Vec<std::ops::Range<usize>> {
    let mut found = Vec::new();
    let mut start = 0;
    for run in letters.chunk_by(|&first, &second| is_inside(first) == is_inside(second)) {
        if is_inside(run[0]) {
            found.push(start..start + run.len());
        }
        start += run.len();
    }
    found
}

impl Chunk<'_> {
    fn letter(&self, place: usize) -> char {
        self.letters.get(place).copied().unwrap_or(' ')
    }

    fn before(&self, place: usize) -> char {
        place.checked_sub(1).map_or(' ', |previous| self.letters[previous])
    }

    fn cut_before(&mut self, place: usize) {
        if place > 0 {
            self.ends[place - 1] = Boundary::Token;
        }
    }

    /// Makes one token of exactly these characters.
    fn keep_whole(&mut self, places: std::ops::Range<usize>) {
        self.cut_before(places.start);
        self.ends[places.clone()].fill(Boundary::Nothing);
        self.cut_before(places.end);
    }

    fn join_letters_and_digits(&mut self) {
        for run in runs(self.letters, char::is_alphanumeric) {
            let word = lowered(&self.letters[run.clone()]);
            let may_part = is_listed(FUSED, &word)
                || word == "its" && is_listed(NEVER_POSSESSED, &self.next)
                || word.strip_suffix("nt").is_some_and(|verb| {
                    is_listed("do does did is are ar was were has have had could would should wo ca ai", verb)
                });
            if may_part {
                continue;
            }
            // A unit may part from its number, as in "10kg".
            let digits = self.letters[run.clone()].iter().take_while(|letter| letter.is_ascii_digit()).count();
            for place in (run.start..run.end - 1).filter(|&place| place + 1 != run.start + digits) {
                self.ends[place] = Boundary::Nothing;
            }
            if word == "cannot" {
                self.ends[run.start + 2] = Boundary::Word;
            }
        }
    }

    fn part_clitics(&mut self) {
        for place in 1..self.letters.len() {
            if self.letters[place] != '\'' || !self.before(place).is_alphabetic() {
                continue;
            }
            let end = place + 1 + self.letters[place + 1..].iter().take_while(|letter| letter.is_alphabetic()).count();
            let is_clitic = |&start: &usize| {
                self.before(start).is_alphabetic() && CLITICS.contains(&lowered(&self.letters[start..end]).as_str())
            };
            if let Some(start) = [place - 1, place].into_iter().find(is_clitic) {
                self.keep_whole(start..end);
                self.ends[start - 1] = Boundary::Word;
            } else if end - place > 3 && !self.before(place - 1).is_alphabetic() {
                // As in "O'Brien" and "o'clock".
                self.ends[place - 1..=place].fill(Boundary::Nothing);
            }
        }
    }

    fn part_marks(&mut self) {
        let is_smiley = self.letters.len() <= 3 && ":;=".contains(self.letters[0]);
        for (place, &letter) in self.letters.iter().enumerate() {
            let before = self.before(place);
            let after = self.letter(place + 1);
            let is_in_number = before.is_ascii_digit() && after.is_ascii_digit();
            match letter {
                _ if stands_alone(letter) => self.keep_whole(place..place + 1),
                _ if is_smiley => {}
                '(' | ')' | '[' | ']' if !":;-=".contains(before) && before != letter && after != letter => {
                    self.keep_whole(place..place + 1);
                }
                '%' if before.is_ascii_digit() => self.keep_whole(place..place + 1),
                '$' if after.is_ascii_digit() => self.cut_before(place + 1),
                '.' if is_in_number => self.ends[place - 1..=place].fill(Boundary::Nothing),
                '!' if self.next.starts_with(char::is_lowercase) && after == ' ' => {}
                ',' | ';' | ':' | '?' | '!' if before.is_alphanumeric() && !is_in_number => {
                    self.cut_before(place);
                    if after.is_alphabetic() && letter != ':' {
                        self.cut_before(place + 1);
                    }
                }
                _ => {}
            }
        }
    }

    fn part_dashes_and_ellipses(&mut self) {
        for mark in ['-', '.'] {
            for run in runs(self.letters, |letter| letter == mark) {
                let is_drawing = "<=".contains(self.before(run.start)) || ">=".contains(self.letter(run.end));
                if (run.len() == 3 || run.len() == 2 && mark == '-') && !is_drawing {
                    self.keep_whole(run);
                }
            }
        }
    }

    /// Settles a full stop that comes after the chunk's last word.
    fn place_full_stop(&mut self) {
        let Some(last) = self.letters.iter().rposition(|letter| letter.is_alphanumeric()) else { return };
        if self.letter(last + 1) != '.' || ".?!".contains(self.letter(last + 2)) {
            return;
        }
        let is_inside = |letter: &&char| letter.is_alphanumeric() || **letter == '.';
        let start = last + 1 - self.letters[..=last].iter().rev().take_while(is_inside).count();
        let word: String = self.letters[start..=last].iter().collect();
        if word.len() <= 2 && start == 0 && word.parse::<u8>().is_ok() {
            // It may number an item of a list.
            return;
        }
        let is_suffix = "'-".contains(self.before(start)) && word.len() == 1;
        let next = if ",;:".contains(self.letter(last + 2)) { "," } else { &self.next };
        match stop_after(&word, next) {
            Stop::Inside | Stop::Shared if !is_suffix => {
                self.ends[start..=last].fill(Boundary::Nothing);
                self.cut_before(last + 2);
            }
            Stop::Apart => self.keep_whole(last + 1..last + 2),
            _ => {}
        }
    }

    fn join_addresses(&mut self) {
        if self.letters.iter().filter(|letter| ".@/".contains(**letter)).count() < 2 {
            return;
        }
        // A byte for each character. What stands alone ends an address, as a quotation mark does.
        let byte = |&letter: &char| match letter {
            _ if letter.is_ascii() => letter,
            _ if letter.is_alphanumeric() => 'a',
            _ => '"',
        };
        let text: String = self.letters.iter().map(byte).collect();
        for address in ADDRESS.find_iter(&text) {
            let is_closed = address.as_str().contains('(') && self.letter(address.end()) == ')';
            self.keep_whole(address.start()..address.end() + usize::from(is_closed));
        }
    }
}

/// `ends` has the tagger's answer for each of the letters, spaces included.
pub fn correct(letters: &[char], ends: &mut [Boundary]) {
    let chunks = runs(letters, |letter| letter != ' ');
    for (index, places) in chunks.iter().enumerate() {
        let following = chunks.get(index + 1).map_or(&[][..], |next| &letters[next.clone()]);
        let length = following.iter().take_while(|letter| letter.is_alphanumeric()).count();
        let next = following.iter().take(length.max(1)).collect();
        let mut chunk = Chunk { letters: &letters[places.clone()], ends: &mut ends[places.clone()], next };
        chunk.join_letters_and_digits();
        chunk.part_clitics();
        chunk.part_marks();
        chunk.part_dashes_and_ellipses();
        chunk.place_full_stop();
        chunk.join_addresses();
    }
}
