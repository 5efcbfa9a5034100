//! Where an English sentence certainly ends, and where it certainly does not.

use std::ops::Range;

use super::abbreviations::{Stop, is_opener, stop_after};
use super::is_listed;
use parselens_core::corpus::Token;
use parselens_core::corpus::spelling::{line_breaks, typewritten};

/// No heading ends with one of these, and no item of a list.
const UNFINISHED: &str = ", - -- ( a an the and or but of to in on at by for from with as than that is are was were has \
    have had be said its his her their our your my";
/// In characters. Prose is not wrapped at more than the widest, and is taken not to be at less than the narrowest
/// unless a line shows it.
const NARROWEST_WRAP: usize = 60;
const WIDEST_WRAP: usize = 132;

struct Text<'a> {
    tokens: &'a [Token],
    forms: Vec<String>,
}

fn is_closer(form: &str) -> bool {
    matches!(form, "\"" | "'" | ")" | "]")
}

fn is_bullet(form: &str) -> bool {
    form.chars().count() == 1
        && form.contains(['•', '◦', '▪', '▫', '‣', '●', '○', '■', '□', '·', '→', '✓', '*', '+', '\u{f0b7}'])
}

impl Text<'_> {
    fn form(&self, token: usize) -> &str {
        self.forms.get(token).map_or("", String::as_str)
    }

    fn is_joined(&self, token: usize) -> bool {
        self.tokens[token].spaces_after.as_deref() == Some("")
    }

    /// The first word from here on, past any marks that open before it.
    fn first_word(&self, token: usize) -> &str {
        let is_opening = |&token: &usize| matches!(self.form(token), "\"" | "'" | "(" | "[") && self.is_joined(token);
        self.form(token + (token..self.forms.len()).take(3).take_while(is_opening).count())
    }

    /// Whether a list's number or letter, with its mark, begins here.
    fn is_numbering(&self, token: usize) -> bool {
        let label = self.form(token).trim_end_matches(['.', ')']);
        let is_marked = label != self.form(token) || matches!(self.form(token + 1), "." | ")") && self.is_joined(token);
        let is_letter = label.len() == 1 && label.starts_with(|letter: char| ('a'..='h').contains(&letter));
        is_marked && (is_letter || label.len() <= 2 && label.parse::<u8>().is_ok())
    }

    fn lines(&self) -> Vec<Range<usize>> {
        let has_break = |token: &Token| token.spaces_after.as_deref().is_some_and(|spaces| line_breaks(spaces) > 0);
        let mut lines = Vec::new();
        let mut start = 0;
        for line in self.tokens.split_inclusive(has_break) {
            lines.push(start..start + line.len());
            start += line.len();
        }
        lines
    }

    /// Where the tokens before a line's first space end.
    fn chunk_end(&self, line: &Range<usize>) -> usize {
        line.clone().find(|&token| !self.is_joined(token)).map_or(line.end, |token| token + 1)
    }

    fn width(&self, tokens: Range<usize>) -> usize {
        tokens.map(|token| self.tokens[token].form.chars().count() + usize::from(!self.is_joined(token))).sum()
    }

    /// As in "[12]", which belongs to the sentence before it.
    fn is_citation(&self, token: usize) -> bool {
        self.form(token) == "[" && self.form(token + 1).parse::<u16>().is_ok() && self.form(token + 2) == "]"
    }

    /// Greetings and signatures end so, and the tagger has learnt to see them in prose too.
    fn may_end_without_stop(&self, sentence: Range<usize>, ends: &[bool]) -> bool {
        const LONGEST_GREETING: usize = 4;
        const FEWEST_SMALL_WORDS: usize = 3;
        let next = self.form(sentence.end);
        match self.form(sentence.end - 1) {
            "(" => false,
            "," => sentence.len() <= LONGEST_GREETING,
            ":" | ";" => !next.starts_with(char::is_lowercase),
            last if last.starts_with(char::is_uppercase)
                && next.starts_with(char::is_uppercase)
                && !is_opener(next) =>
            {
                // Between two names, it is no end if prose follows.
                let following = ends[sentence.end..].iter().position(|&is_end| is_end);
                let end = following.map_or(ends.len() - 1, |count| sentence.end + count);
                let small = (sentence.end..end).filter(|&token| self.form(token).starts_with(char::is_lowercase));
                self.form(end) != "." || small.count() < FEWEST_SMALL_WORDS
            }
            _ => true,
        }
    }

    fn correct_at_stops(&self, ends: &mut [bool]) {
        let mut sentence_start = 0;
        let mut token = 0;
        while token < ends.len() {
            let form = self.form(token);
            let is_stop = matches!(form, "." | "?" | "!");
            let abbreviation = form.strip_suffix('.').filter(|word| word.ends_with(char::is_alphabetic));
            let mut last = token;
            while (is_stop || abbreviation.is_some()) && self.is_joined(last) && is_closer(self.form(last + 1)) {
                last += 1;
            }
            while is_stop && self.is_citation(last + 1) {
                last += 3;
            }
            let tagged = ends[token..=last].contains(&true);
            let next = self.first_word(last + 1);
            let is_capital = next.starts_with(char::is_uppercase);
            let is_end = if token <= sentence_start + 1 && self.is_numbering(sentence_start) {
                false
            } else if let Some(word) = abbreviation {
                match stop_after(word, next) {
                    Stop::Inside => false,
                    Stop::Shared => is_opener(next),
                    Stop::Apart | Stop::Unknown => tagged,
                }
            } else if !is_stop {
                tagged && self.may_end_without_stop(sentence_start..token + 1, ends)
            } else if self.is_joined(last) || token > 0 && !self.is_joined(token - 1) {
                tagged
            } else if form == "." || last == token {
                tagged || is_capital
            } else {
                // A question in quotation marks may go on with who asked it.
                is_capital && (tagged || is_opener(next) && next != "I")
            };
            ends[token..last].fill(false);
            ends[last] = is_end;
            if is_end {
                sentence_start = last + 1;
            }
            token = last + 1;
        }
    }

    /// A line that was ended although the next word had room on it is a heading, or an item of a list.
    fn correct_at_line_ends(&self, ends: &mut [bool]) {
        let lines = self.lines();
        let starts_small = |line: &Range<usize>| self.first_word(line.start).starts_with(char::is_lowercase);
        let is_item = |line: &Range<usize>| {
            let is_dash = matches!(self.form(line.start), "-" | "–" | "--") && !self.is_joined(line.start);
            is_dash || is_bullet(self.form(line.start)) || self.is_numbering(line.start)
        };
        let widest = lines.iter().map(|line| self.width(line.clone())).max().unwrap_or(0);
        let is_wrapped = lines.iter().skip(1).any(|line| starts_small(line) && !is_item(line));
        let room = if is_wrapped { widest } else { widest.max(NARROWEST_WRAP) };
        let items = lines.iter().filter(|line| is_item(line)).count();
        for (line, next) in lines.iter().zip(lines.iter().skip(1)) {
            let last = line.end - 1;
            // Text that was wrapped by eye, or in a proportional font, is ragged.
            let had_room = 4 * self.width(line.start..self.chunk_end(next)) < 3 * room || widest > WIDEST_WRAP;
            let is_finished = !is_listed(UNFINISHED, self.form(last))
                && self.form(last).strip_suffix('.').is_none_or(|word| stop_after(word, "X") != Stop::Inside);
            if is_item(next) && (items > 1 || had_room) || had_room && is_finished && !starts_small(next) {
                ends[last] = true;
            }
        }
        for item in lines.iter().filter(|line| is_item(line)) {
            let marker_end = self.chunk_end(item);
            if marker_end < item.end && (item.start == 0 || ends[item.start - 1]) {
                ends[item.start..marker_end].fill(false);
            }
        }
    }
}

/// `ends` has the tagger's answer for each token of a paragraph.
pub fn correct(tokens: &[Token], ends: &mut [bool]) {
    let text = Text { tokens, forms: tokens.iter().map(|token| typewritten(&token.form).into_owned()).collect() };
    text.correct_at_stops(ends);
    text.correct_at_line_ends(ends);
}
