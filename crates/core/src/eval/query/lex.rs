//! Reads a query's pieces on demand, since what ends a name does not end a value.

use std::ops::Range;

use super::QueryError;

pub struct Piece {
    pub text: String,
    pub is_quoted: bool,
    pub span: Range<usize>,
}

impl Piece {
    /// Its text, if it could be a word of the language.
    pub fn keyword(&self) -> &str {
        if self.is_quoted { "" } else { &self.text }
    }
}

pub struct Lexer<'a> {
    pub query: &'a str,
    pub at: usize,
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || "_:-+".contains(c)
}

impl Lexer<'_> {
    pub fn rest(&mut self) -> &str {
        self.at = self.query.len() - self.query[self.at..].trim_start().len();
        &self.query[self.at..]
    }

    pub fn error(&self, span: Range<usize>, message: impl Into<String>) -> QueryError {
        QueryError::new(self.query, span, message)
    }

    /// An error at whatever comes next.
    pub fn expected(&mut self, what: &str) -> QueryError {
        let rest = self.rest();
        let length =
            rest.find(|c| !is_name_char(c)).unwrap_or(rest.len()).max(rest.chars().next().map_or(0, char::len_utf8));
        let ending = if length == 0 { ", but the query ends" } else { " here" };
        self.error(self.at..self.at + length, format!("expected {what}{ending}"))
    }

    pub fn take(&mut self, symbol: &str) -> bool {
        let is_next = self.rest().starts_with(symbol);
        self.at += if is_next { symbol.len() } else { 0 };
        is_next
    }

    pub fn sees_word(&mut self, word: &str) -> bool {
        let rest = self.rest();
        rest.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
            && !rest[word.len()..].starts_with(|c| is_name_char(c) || c == '.')
    }

    pub fn take_word(&mut self, word: &str) -> bool {
        let is_next = self.sees_word(word);
        self.at += if is_next { word.len() } else { 0 };
        is_next
    }

    pub fn name(&mut self, what: &str) -> Result<Piece, QueryError> {
        self.piece(what, |rest| rest.find(|c| !is_name_char(c)))
    }

    /// A bare value runs to a space, or to a closing bracket that it did not open.
    pub fn value(&mut self, what: &str) -> Result<Piece, QueryError> {
        let mut depth = 0;
        self.piece(what, |rest| {
            rest.find(|c: char| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                c.is_whitespace() || depth < 0
            })
        })
    }

    fn piece(&mut self, what: &str, end: impl FnOnce(&str) -> Option<usize>) -> Result<Piece, QueryError> {
        if self.rest().starts_with('"') {
            return self.quoted();
        }
        let rest = &self.query[self.at..];
        let text = &rest[..end(rest).unwrap_or(rest.len())];
        if text.is_empty() {
            return Err(self.expected(what));
        }
        self.at += text.len();
        Ok(Piece { text: text.to_owned(), is_quoted: false, span: self.at - text.len()..self.at })
    }

    /// Inside quotation marks a mark is doubled, so backslashes reach a regular expression untouched.
    fn quoted(&mut self) -> Result<Piece, QueryError> {
        let start = self.at;
        let mut text = String::new();
        loop {
            let body = &self.query[self.at + 1..];
            let length =
                body.find('"').ok_or_else(|| self.error(start..self.query.len(), "this quotation is never closed"))?;
            text.push_str(&body[..length]);
            self.at += length + 2;
            if !self.query[self.at..].starts_with('"') {
                return Ok(Piece { text, is_quoted: true, span: start..self.at });
            }
            text.push('"');
        }
    }
}
