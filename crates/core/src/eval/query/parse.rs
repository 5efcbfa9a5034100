//! Turns a query's text into tests on one evaluation's systems.

use std::ops::{Bound, Range};

use regex::{Regex, RegexBuilder};

use super::QueryError;
use super::expression::{Aspect, Bounds, Expr, Number, Pattern, Subject, Test, Text};
use super::lex::{Lexer, Piece};
use super::phrase::Phrase;
use super::suggest;
use crate::corpus::{Choice, excerpt};
use crate::eval::align::Condition;
use crate::eval::judge::checks::Tag;
use crate::eval::judge::kinds::ErrorKind;
use crate::eval::{Evaluation, Judged, Measure, Metric, QueryLimits, Words};

/// A system with one of these names must be quoted.
pub const RESERVED: [&str; 9] = ["any", "all", "best", "gold", "head", "child", "and", "or", "not"];

const FIELDS: &str = "form, lemma, upos, xpos, tag, feat, misc, label, subtype, id, frequency, distance, depth, siblings, length, sentence, sent_id, genre, document, comment, root";
pub const FLAGS: [&str; 6] = ["root", "headless", "nonprojective", "ascii-symbols", "unicode-punct", "upos-punct"];
const FUNCTIONS: &str = "right, wrong, kind, aligned, agree, same, reaching, missed, subtype-error, case-error, intact, altered, cut-short, missing";

const OPERATORS: [char; 5] = ['=', '!', '~', '<', '>'];

struct Parser<'a> {
    evaluation: &'a Evaluation,
    lexer: Lexer<'a>,
    depth: usize,
    /// Regular expressions so far, and their character classes.
    patterns: usize,
    classes: usize,
    has_bare_words: bool,
    /// Parts of the query, each with what may have been meant in its place.
    doubts: Vec<(Range<usize>, String)>,
}

type Parsed<'a> = Result<Expr<'a>, QueryError>;

pub struct Outcome<'a> {
    pub parsed: Parsed<'a>,
    /// Queries that may have been meant instead.
    pub suggestions: Vec<String>,
}

/// Whether a text has none of the signs that only a query has.
pub fn is_plain(text: &str) -> bool {
    !text.contains(['=', '~', '<', '>', '(', '"'])
}

pub fn parse<'a>(evaluation: &'a Evaluation, query: &'a str) -> Outcome<'a> {
    let lexer = Lexer { query, at: 0 };
    let doubts = Vec::new();
    let mut parser = Parser { evaluation, lexer, depth: 0, patterns: 0, classes: 0, has_bare_words: false, doubts };
    let mut parsed = parser.alternatives();
    if parsed.is_ok() && !parser.lexer.rest().is_empty() {
        parsed = Err(parser.lexer.expected("'and', 'or' or the end"));
    }
    // Text such as "bread and butter" or "the U.S." is no query, but may well be in the treebank.
    if (parsed.is_err() || parser.has_bare_words) && is_plain(query) {
        let phrase = Phrase::new(query);
        let is_joined = query.split_whitespace().any(|word| ["and", "or", "not"].contains(&word));
        let has_test = !parser.doubts.is_empty() || query.split_whitespace().any(|word| FLAGS.contains(&word));
        let is_words_in_a_row = !is_joined && query.trim().contains(' ');
        let is_prose = parser.has_bare_words && (is_words_in_a_row || (parsed.is_err() && !has_test));
        if is_prose || phrase.is_in(evaluation.gold()) {
            parsed = Ok(Expr::Phrase(phrase));
            parser.doubts.retain(|(part, _)| query[part.clone()] == *query.trim());
        }
    }
    let mend = |(part, meant): (Range<usize>, String)| format!("{}{meant}{}", &query[..part.start], &query[part.end..]);
    Outcome { parsed, suggestions: parser.doubts.into_iter().take(3).map(mend).collect() }
}

fn negated_if(is_negated: bool, expr: Expr<'_>) -> Expr<'_> {
    if is_negated { Expr::Not(Box::new(expr)) } else { expr }
}

fn on_head<'a>(system: Option<&'a Judged>, hops: usize, test: Expr<'a>) -> Expr<'a> {
    (0..hops).fold(test, |inner, _| Expr::Head(system, Box::new(inner)))
}

impl<'a> Parser<'a> {
    fn alternatives(&mut self) -> Parsed<'a> {
        let mut alternatives = vec![self.conjunction()?];
        while self.lexer.take_word("or") {
            alternatives.push(self.conjunction()?);
        }
        Ok(Expr::Any(alternatives))
    }

    fn conjunction(&mut self) -> Parsed<'a> {
        let mut parts = vec![self.operand()?];
        while self.lexer.take_word("and") {
            parts.push(self.operand()?);
        }
        Ok(Expr::All(parts))
    }

    fn deeper(&mut self) -> Result<(), QueryError> {
        self.depth += 1;
        let limit = self.evaluation.limits.depth;
        let at = self.lexer.at;
        if self.depth > limit {
            Err(self
                .lexer
                .error(at..at, format!("the query nests more than {limit} levels, which --max-query-depth allows"))
                .too_large())
        } else {
            Ok(())
        }
    }

    fn operand(&mut self) -> Parsed<'a> {
        let outer = self.depth;
        let expr = if self.lexer.take_word("not") {
            self.deeper()?;
            Expr::Not(Box::new(self.operand()?))
        } else if self.lexer.take("(") {
            self.deeper()?;
            let inner = self.alternatives()?;
            self.expect(")")?;
            inner
        } else {
            let name = self.lexer.name("a test such as label=obj or wrong(SYSTEM)")?;
            self.path(name, None, true)?
        };
        self.depth = outer;
        Ok(expr)
    }

    fn expect(&mut self, symbol: &str) -> Result<(), QueryError> {
        if self.lexer.take(symbol) { Ok(()) } else { Err(self.lexer.expected(&format!("'{symbol}'"))) }
    }

    fn unknown(&self, name: &Piece, kind: &str, known: &str) -> QueryError {
        self.lexer.error(name.span.clone(), format!("'{}' is not {kind}; use {known}", excerpt(&name.text)))
    }

    fn resolve(&self, name: &Piece) -> Result<&'a Judged, QueryError> {
        let found = self.evaluation.system_or_ensemble(&name.text);
        let names = || {
            self.evaluation
                .systems
                .iter()
                .map(|judged| super::quote_system(judged.name()))
                .collect::<Vec<_>>()
                .join(", ")
        };
        found.ok_or_else(|| self.unknown(name, "a system", &names()))
    }

    fn system(&mut self) -> Result<&'a Judged, QueryError> {
        let name = self.lexer.name("a system's name")?;
        self.resolve(&name)
    }

    fn metric(&self, name: &Piece, systems: &[&Judged]) -> Result<Metric, QueryError> {
        let metric =
            Metric::parse(&name.text.to_lowercase()).map_err(|_| self.unknown(name, "a metric", "las, uas or ls"))?;
        match systems.iter().find(|judged| !judged.has(metric)) {
            Some(judged) => Err(self
                .lexer
                .error(name.span.clone(), format!("{} cannot be judged on labels; use uas", excerpt(judged.name())))),
            None => Ok(metric),
        }
    }

    /// The last argument, which is LAS if it is left out, or UAS where there are no labels.
    fn aspect(&mut self, systems: &[&Judged], allows_tags: bool) -> Result<Aspect, QueryError> {
        if !self.lexer.take(",") {
            return Ok(Aspect::Arc(if systems.iter().all(|judged| judged.has_labels) {
                self.evaluation.usable(Metric::Las)
            } else {
                Metric::Uas
            }));
        }
        let name = self.lexer.name("a metric")?;
        match name.text.as_str() {
            "upos" if allows_tags => Ok(Aspect::Tag(Tag::Upos)),
            "xpos" if allows_tags => Ok(Aspect::Tag(Tag::Xpos)),
            _ => self.metric(&name, systems).map(Aspect::Arc),
        }
    }

    fn call(&mut self, function: &Piece) -> Parsed<'a> {
        let expr = match function.keyword() {
            "right" | "wrong" => self.verdict(function.text == "wrong")?,
            "aligned" => Expr::Aligned(self.system()?),
            "kind" => {
                let judged = self.system()?;
                self.expect(")")?;
                let operator = self.operator(&["==", "=", "!="])?;
                let name = self.lexer.value("a kind of error")?;
                let kind = ErrorKind::parse(&name.text).map_err(|why| self.lexer.error(name.span.clone(), why))?;
                return Ok(negated_if(operator == "!=", Expr::Kind(judged, kind)));
            }
            "subtype-error" => Expr::SubtypeError(self.system()?),
            "case-error" => Expr::CaseError(self.system()?),
            "missed" => {
                let judged = self.system()?;
                self.expect(",")?;
                let name = self.lexer.name("one of UD's further metrics")?;
                let Some(&measure) = Measure::FURTHER.iter().find(|measure| measure.name() == name.text) else {
                    let known: Vec<&str> = Measure::FURTHER.iter().map(|measure| measure.name()).collect();
                    return Err(self.unknown(&name, "one of UD's further metrics", &known.join(", ")));
                };
                Expr::Missed(judged, measure)
            }
            "agree" | "same" => {
                let one = self.system()?;
                self.expect(",")?;
                let other = self.system()?;
                let metric =
                    if let Aspect::Arc(metric) = self.aspect(&[one, other], false)? { metric } else { Metric::Uas };
                Expr::Agree { one, other, metric, whole: function.text == "same" }
            }
            "reaching" => {
                let name = self.lexer.name("a metric")?;
                let metric = self.metric(&name, &[])?;
                self.expect(",")?;
                let score = self.lexer.value("a score")?;
                let score = self.number(&score, &score.text)?;
                self.expect(")")?;
                return self.bounded(|bounds| Expr::Reaching(metric, score, bounds));
            }
            name => match Condition::parse(name) {
                Ok(condition) => Expr::Condition(self.system()?, condition),
                Err(_) => return Err(self.unknown(function, "a function", FUNCTIONS)),
            },
        };
        self.expect(")")?;
        Ok(expr)
    }

    fn verdict(&mut self, is_wrong: bool) -> Parsed<'a> {
        let name = self.lexer.name("a system's name, 'any' or 'all'")?;
        let subject = match (name.keyword(), is_wrong) {
            // "Some system is wrong" is "not all are right".
            ("any", false) | ("all", true) => Subject::Any,
            ("all", false) | ("any", true) => Subject::All,
            ("best", _) => Subject::Best,
            _ => Subject::One(self.resolve(&name)?),
        };
        let named = if let Subject::One(judged) = subject { Some(judged) } else { None };
        let aspect = self.aspect(named.as_slice(), !matches!(subject, Subject::Best))?;
        Ok(negated_if(is_wrong, Expr::Right(subject, aspect)))
    }

    /// A field or a function, after any steps to another word. `is_whole` says that no step has come before.
    fn path(&mut self, mut name: Piece, mut system: Option<&'a Judged>, is_whole: bool) -> Parsed<'a> {
        let mut hops = 0;
        let start = name.span.start;
        while self.lexer.take(".") {
            match name.keyword() {
                "head" => {
                    self.deeper()?;
                    hops += 1;
                }
                "child" => {
                    self.deeper()?;
                    let next = self.lexer.name("a field")?;
                    let child = Expr::Child(system, Box::new(self.path(next, system, false)?));
                    return Ok(on_head(system, hops, child));
                }
                _ if system.is_some() || hops > 0 => {
                    return Err(self.unknown(&name, "a step of a path", "head or child"));
                }
                "gold" => {}
                _ => system = Some(self.resolve(&name)?),
            }
            name = self.lexer.name("a field")?;
        }
        if self.lexer.take("(") {
            return Ok(on_head(system, hops, self.call(&name)?));
        }
        let is_system_field = system.is_some() && hops == 0;
        let is_bare = is_whole && name.span.start == start && !self.lexer.rest().starts_with(OPERATORS);
        let word = move |test: Test| Expr::Word { system, hops, test };
        let text = |parser: &mut Self, field: Text| parser.matching(field, |pattern| word(Test::Text(field, pattern)));
        let number = |parser: &mut Self, field: Number| parser.bounded(|bounds| word(Test::Number(field, bounds)));
        match (name.keyword(), system) {
            ("form" | "word", _) => text(self, Text::Form),
            ("lemma", _) => text(self, Text::Lemma),
            ("upos", _) => text(self, Text::Tag(Tag::Upos)),
            ("xpos", _) => text(self, Text::Tag(Tag::Xpos)),
            ("tag", _) => text(self, Text::EitherTag),
            ("feat", _) => text(self, Text::Feature),
            ("label" | "deprel", _) => text(self, Text::Label),
            ("subtype", _) => text(self, Text::Subtype),
("misc", _) => text(self, Text::Misc),
("distance", _) => number(self, Number::Distance),
            ("root", _) => Ok(word(Test::Root)),
            ("headless", _) => Ok(word(Test::Headless)),
            ("las" | "uas" | "ls", Some(judged)) if is_system_field => {
                let metric = self.metric(&name, &[judged])?;
                self.bounded(|bounds| Expr::Score(judged, metric, bounds))
            }
            _ if is_system_field => Err(self.unknown(
                &name,
                "a system's field",
                "form, lemma, upos, xpos, tag, feat, misc, label, subtype, distance, root, las, uas, ls, head.FIELD or child.FIELD",
            )),
            ("sent_id", _) => text(self, Text::SentenceId),
            ("genre", _) => text(self, Text::Genre),
            ("document", _) => text(self, Text::Document),
            ("comment", _) => text(self, Text::Comment),
("frequency", _) if self.evaluation.comparison.aids.frequencies.is_some() => number(self, Number::Frequency),
("frequency", _) if !is_bare => Err(self.lexer.error(name.span, "frequency needs a training file")),
("id", _) => number(self, Number::Id),
            ("depth", _) => number(self, Number::Depth),
            ("siblings", _) => number(self, Number::Siblings),
            ("length", _) => number(self, Number::Length),
            ("sentence", _) => number(self, Number::Sentence),
            ("against", _) => number(self, Number::Against),
            ("nonprojective", _) => Ok(word(Test::Nonprojective)),
            ("ascii-symbols", _) => Ok(word(Test::Punctuation(Words::NoAsciiSymbols))),
            ("unicode-punct", _) => Ok(word(Test::Punctuation(Words::NoUnicodePunct))),
            ("upos-punct", _) => Ok(word(Test::Punctuation(Words::NoUposPunct))),
            _ if is_bare => self.bare_word(name),
            _ => Err(self.unknown(&name, "a field", FIELDS)),
        }
    }

    fn bare_word(&mut self, name: Piece) -> Parsed<'a> {
        let phrase = Phrase::new(&name.text);
        let tests = suggest::tests(self.evaluation, &name.text);
        self.has_bare_words = true;
        self.doubts.extend(tests.iter().map(|(_, test)| (name.span.clone(), test.clone())));
        match tests.first() {
            _ if name.is_quoted || phrase.is_in(self.evaluation.gold()) => Ok(Expr::Phrase(phrase)),
            Some((kind, test)) => {
                let message = format!("'{}' is a {kind}, and no word here; write {test}", excerpt(&name.text));
                Err(self.lexer.error(name.span, message))
            }
            None if self.lexer.query.trim() == name.text => Ok(Expr::Phrase(phrase)),
            // Among other tests, it is more likely a mistyped field, and would quietly change what they find.
            None => Err(self.unknown(&name, "a word here, and not a field", FIELDS)),
        }
    }

    fn operator(&mut self, operators: &[&'static str]) -> Result<&'static str, QueryError> {
        let found = operators.iter().copied().find(|operator| self.lexer.take(operator));
        found.ok_or_else(|| self.lexer.expected(&format!("one of {}", operators.join(" "))))
    }

    fn matching(&mut self, field: Text, test: impl FnOnce(Pattern) -> Expr<'a>) -> Parsed<'a> {
        let operator = self.operator(&["==", "=", "!=", "~", "!~"])?;
        let value = self.lexer.value("a value")?;
        let known = match field {
            Text::Label => Some(&self.evaluation.labels),
            Text::Tag(_) | Text::EitherTag => Some(&self.evaluation.gold().tag_names),
            _ => None,
        };
        if let Some(meant) =
            known.filter(|_| operator.ends_with('=')).and_then(|known| suggest::value(&value.text, known))
        {
            self.doubts.push((value.span.clone(), super::quote(meant)));
        }
        let pattern =
            if operator.ends_with('=') { Pattern::Equals(value.text) } else { Pattern::Matches(self.regex(&value)?) };
        Ok(negated_if(operator.starts_with('!'), test(pattern)))
    }

    /// A class that ignores case can take milliseconds to compile, however short it is.
    fn count_pattern(&mut self, value: &Piece) -> Result<(), QueryError> {
        self.patterns += 1;
        self.classes += ["[", r"\p", r"\P"].map(|start| value.text.matches(start).count()).iter().sum::<usize>();
        let QueryLimits { patterns, pattern_classes, .. } = self.evaluation.limits;
        let message = if self.patterns > patterns {
            format!("the query has more than {patterns} regular expressions, which --max-patterns allows")
        } else if self.classes > pattern_classes {
            format!("the query has more than {pattern_classes} character classes, which --max-pattern-classes allows")
        } else {
            return Ok(());
        };
        Err(self.lexer.error(value.span.clone(), message).too_large())
    }

    fn regex(&mut self, value: &Piece) -> Result<Regex, QueryError> {
        self.count_pattern(value)?;
        let limit = self.evaluation.limits.regex_bytes;
        let compile = |pattern: &str| RegexBuilder::new(pattern).size_limit(limit).dfa_size_limit(limit).build();
        // On its own first, so that a stray bracket cannot pair with those of the anchors.
        compile(&value.text).and_then(|_| compile(&format!("^(?:{})$", value.text))).map_err(|error| match error {
            regex::Error::CompiledTooBig(_) => self
                .lexer
                .error(
                    value.span.clone(),
                    format!(
                        "this regular expression compiles to more than {limit} bytes, which --max-regex-bytes allows"
                    ),
                )
                .too_large(),
            error => {
                let error = error.to_string();
                self.lexer.error(
                    value.span.clone(),
                    format!("this is not a regular expression: {}", error.rsplit("error: ").next().unwrap_or_default()),
                )
            }
        })
    }

    fn number(&self, piece: &Piece, text: &str) -> Result<f64, QueryError> {
        let number = text.parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| {
            self.lexer.error(piece.span.clone(), "expected a number here, or after = a range such as 11..20")
        })
    }

    fn bounded(&mut self, test: impl FnOnce(Bounds) -> Expr<'a>) -> Parsed<'a> {
        use Bound::{Excluded, Included, Unbounded};
        let operator = self.operator(&["==", "=", "!=", "<=", "<", ">=", ">"])?;
        let value = self.lexer.value("a number")?;
        let (low, high) = match value.text.split_once("..") {
            Some(ends) if matches!(operator, "==" | "=" | "!=") => ends,
            _ => (value.text.as_str(), value.text.as_str()),
        };
        let low = self.number(&value, low)?;
        let high = self.number(&value, high)?;
        let bounds = match operator {
            "<" => (Unbounded, Excluded(high)),
            "<=" => (Unbounded, Included(high)),
            ">" => (Excluded(low), Unbounded),
            ">=" => (Included(low), Unbounded),
            _ => (Included(low), Included(high)),
        };
        Ok(negated_if(operator == "!=", test(bounds)))
    }
}
