//! Runs a parsed query a column at a time, giving a flag for every gold word.

use std::ops::RangeBounds;

use super::expression::{Aspect, Bounds, Expr, Number, Pattern, Subject, Test, Text};
use super::{NONE, ROOT};
use crate::corpus::{Interrupt, Symbol, Symbols};
use crate::eval::align::Target;
use crate::eval::judge::checks::{agree, is_case_error, is_subtype_error, reaching, rival};
use crate::eval::judge::evaluation::is_removed;
use crate::eval::judge::kinds::kinds;
use crate::eval::judge::ud;
use crate::eval::{Evaluation, Judged, Metric};

impl Pattern {
    fn accepts(&self, text: &str) -> bool {
        match self {
            Self::Equals(value) => value == text,
            Self::Matches(regex) => regex.is_match(text),
        }
    }

    /// Tests each distinct value once.
    fn among(&self, symbols: &Symbols) -> impl Fn(Symbol) -> bool + use<> {
        let accepted: Vec<bool> = symbols.iter().map(|text| self.accepts(text)).collect();
        move |symbol| accepted[symbol.index()]
    }
}

fn by_word(evaluation: &Evaluation, test: impl FnMut(usize) -> bool) -> Vec<bool> {
    (0..evaluation.selected.len()).map(test).collect()
}

fn by_sentence(evaluation: &Evaluation, test: impl Fn(usize) -> bool) -> Vec<bool> {
    evaluation
        .gold()
        .sentences()
        .enumerate()
        .flat_map(|(sentence, words)| std::iter::repeat_n(test(sentence), words.len()))
        .collect()
}

pub fn run(evaluation: &Evaluation, expr: &Expr<'_>) -> Vec<bool> {
    Interrupt::current().check();
    let combine = |parts: &[Expr<'_>], join: fn(bool, bool) -> bool| {
        let flags = parts.iter().map(|part| run(evaluation, part));
        flags
            .reduce(|one, other| one.into_iter().zip(other).map(|(one, other)| join(one, other)).collect())
            .unwrap_or_default()
    };
    match *expr {
        Expr::Any(ref parts) => combine(parts, |one, other| one | other),
        Expr::All(ref parts) => combine(parts, |one, other| one & other),
        Expr::Not(ref inner) => run(evaluation, inner).into_iter().map(|flag| !flag).collect(),
        Expr::Word { system, hops: 0, ref test } => on_words(evaluation, system, test),
        Expr::Word { system, hops, ref test } => on_heads(evaluation, system, hops, test),
        Expr::Head(system, ref inner) => {
            let flags = run(evaluation, inner);
            by_word(evaluation, |word| head_of(evaluation, system, word).word().is_some_and(|head| flags[head]))
        }
        Expr::Child(system, ref inner) => {
            let mut has_one = vec![false; evaluation.selected.len()];
            for (word, _) in run(evaluation, inner).into_iter().enumerate().filter(|&(_, is_found)| is_found) {
                head_of(evaluation, system, word).word().into_iter().for_each(|head| has_one[head] = true);
            }
            has_one
        }
        Expr::Kind(judged, kind) => {
            let metric = if judged.has_labels { Metric::Las } else { Metric::Uas };
            kinds(evaluation, judged, metric).into_iter().map(|found| found == Some(kind)).collect()
        }
        Expr::Phrase(ref phrase) => phrase.marks(evaluation.gold()),
        Expr::Right(subject, aspect) => right(evaluation, subject, aspect),
        Expr::Aligned(judged) => by_word(evaluation, |word| judged.system.alignment.system_word(word).is_some()),
        Expr::SubtypeError(judged) => by_word(evaluation, |word| is_subtype_error(evaluation, judged, word)),
        Expr::CaseError(judged) => by_word(evaluation, |word| is_case_error(evaluation, judged, word)),
        Expr::Condition(judged, condition) => {
            by_sentence(evaluation, |sentence| judged.system.alignment.condition(sentence) == condition)
        }
        Expr::Missed(judged, measure) => {
            let mut missed = vec![false; evaluation.selected.len()];
            ud::count(evaluation, judged, |counted, word, count| missed[word] |= counted == measure && count.is_miss());
            missed
        }
        Expr::Agree { one, other, metric, whole: false } => by_word(evaluation, |word| agree(one, other, word, metric)),
        Expr::Agree { one, other, metric, whole: true } => by_sentence(evaluation, |sentence| {
            evaluation
                .gold()
                .sentence(sentence)
                .all(|word| !evaluation.selected[word] || agree(one, other, word, metric))
        }),
        Expr::Score(judged, metric, bounds) => by_sentence(evaluation, |sentence| {
            judged.tallies[sentence].f1(metric).is_some_and(|score| bounds.contains(&score))
        }),
        Expr::Reaching(metric, score, bounds) => {
            by_sentence(evaluation, |sentence| bounds.contains(&(reaching(evaluation, sentence, metric, score) as f64)))
        }
    }
}

fn right(evaluation: &Evaluation, subject: Subject<'_>, aspect: Aspect) -> Vec<bool> {
    let is_right = |judged: &Judged, word: usize| match aspect {
        Aspect::Arc(metric) => judged.is_right(word, metric),
        Aspect::Tag(tag) => tag.is_right(evaluation, judged, word),
    };
    let metric = if let Aspect::Arc(metric) = aspect { metric } else { Metric::Uas };
    match subject {
        Subject::One(judged) => by_word(evaluation, |word| is_right(judged, word)),
        Subject::Any => by_word(evaluation, |word| evaluation.having(metric).any(|judged| is_right(judged, word))),
        Subject::All => by_word(evaluation, |word| evaluation.having(metric).all(|judged| is_right(judged, word))),
        Subject::Best => {
            let sentences = evaluation
                .gold()
                .sentences()
                .enumerate()
                .map(|(sentence, words)| (evaluation.best_in(sentence, metric), words));
            sentences
                .flat_map(|(best, words)| words.map(move |word| best.is_some_and(|judged| is_right(judged, word))))
                .collect()
        }
    }
}

fn head_of(evaluation: &Evaluation, system: Option<&Judged>, word: usize) -> Target {
    system.map_or_else(|| evaluation.comparison.facts().heads[word], |judged| judged.system.alignment.chosen_head(word))
}

fn on_heads(evaluation: &Evaluation, system: Option<&Judged>, hops: usize, test: &Test) -> Vec<bool> {
    let flags = on_words(evaluation, None, test);
    let for_root = match test {
        Test::Text(_, pattern) => pattern.accepts(ROOT),
        Test::Number(Number::Id, bounds) => bounds.contains(&0.0),
        _ => false,
    };
    let for_none = matches!(test, Test::Text(_, pattern) if pattern.accepts(NONE));
    by_word(evaluation, |word| {
        let mut reached = Target::Word(word as u32);
        for _ in 0..hops {
            reached = reached.word().map_or(Target::Missing, |below| head_of(evaluation, system, below));
        }
        match reached {
            Target::Word(head) => flags[head as usize],
            Target::Root => for_root,
            Target::Missing => for_none,
        }
    })
}

fn on_words(evaluation: &Evaluation, system: Option<&Judged>, test: &Test) -> Vec<bool> {
    let facts = evaluation.comparison.facts();
    match *test {
        Test::Text(field, ref pattern) => text(evaluation, system, field, pattern),
        Test::Number(field, bounds) => number(evaluation, system, field, bounds),
        Test::Root => by_word(evaluation, |word| head_of(evaluation, system, word) == Target::Root),
        Test::Headless => by_word(evaluation, |word| head_of(evaluation, system, word) == Target::Missing),
        Test::Nonprojective => facts.nonprojective.clone(),
        Test::Punctuation(rule) => by_word(evaluation, |word| is_removed(evaluation.gold(), word, rule)),
    }
}

fn text(evaluation: &Evaluation, system: Option<&Judged>, field: Text, pattern: &Pattern) -> Vec<bool> {
    let facts = evaluation.comparison.facts();
    let treebank = system.map_or(evaluation.gold(), |judged| judged.system.treebank());
    let for_none = pattern.accepts(NONE);
    let by_counterpart = |test: &dyn Fn(usize) -> bool| {
        by_word(evaluation, |word| {
            system.map_or(Some(word), |judged| judged.system.alignment.system_word(word)).map_or(for_none, test)
        })
    };
    let tags = || pattern.among(&treebank.tag_names);
    match field {
        Text::Form => by_counterpart(&|word| pattern.accepts(treebank.form(word))),
        Text::Lemma => by_counterpart(&|word| pattern.accepts(treebank.lemmas.get(word))),
        Text::Tag(tag) => {
            let accepts = tags();
            by_counterpart(&|word| accepts(tag.column(treebank)[word]))
        }
        Text::EitherTag => {
            let accepts = tags();
            by_counterpart(&|word| accepts(treebank.upos[word]) || accepts(treebank.xpos[word]))
        }
        Text::Feature => {
            let accepted: Vec<bool> = treebank
                .tag_names
                .iter()
                .map(|feats| feats.split('|').any(|feature| pattern.accepts(feature)))
                .collect();
            by_counterpart(&|word| accepted[treebank.feats[word].index()])
        }
        Text::Misc => by_counterpart(&|word| treebank.misc.get(word).split('|').any(|item| pattern.accepts(item))),
        Text::Subtype => {
            let accepts = |label: &str| label.split(':').skip(1).any(|subtype| pattern.accepts(subtype));
            let accepted: Vec<bool> = treebank.label_names.iter().map(accepts).collect();
            by_counterpart(&|word| accepted[treebank.labels[word].index()])
        }
        Text::Comment => by_sentence(evaluation, |sentence| {
            let mut named = evaluation
                .gold()
                .comments(sentence)
                .filter_map(|comment| comment.trim_start_matches('#').split_once('='));
            named.any(|(key, value)| pattern.accepts(&format!("{}={}", key.trim(), value.trim())))
        }),
        Text::Label => {
            let accepts = pattern.among(&evaluation.labels);
            by_counterpart(&|word| {
                accepts(system.map_or_else(|| evaluation.gold_label(word), |judged| judged.own_label(word)))
            })
        }
        Text::SentenceId => by_sentence(evaluation, |sentence| {
            evaluation.gold().attribute(sentence, "sent_id").is_some_and(|id| pattern.accepts(id))
        }),
        Text::Genre | Text::Document => {
            let accepts = pattern.among(&facts.names);
            let names = if field == Text::Genre { &facts.genres } else { &facts.documents };
            by_sentence(evaluation, |sentence| accepts(names[sentence]))
        }
    }
}

fn number(evaluation: &Evaluation, system: Option<&Judged>, field: Number, bounds: Bounds) -> Vec<bool> {
    let facts = evaluation.comparison.facts();
    let metric = evaluation.usable(Metric::Las);
    let value = |word: usize| match field {
        Number::Id => Some(evaluation.id(word) as f64),
        Number::Distance => {
            evaluation.distance(word, head_of(evaluation, system, word)).map(|distance| distance as f64)
        }
        Number::Depth => Some(f64::from(facts.depths[word])),
        Number::Siblings => Some(f64::from(facts.siblings[word])),
        Number::Length => Some(evaluation.lengths[facts.sentence_of(word)] as f64),
        Number::Sentence => Some(f64::from(facts.sentences[word] + 1)),
        Number::Frequency => {
            Some(evaluation.comparison.aids.frequencies.as_ref()?.count(evaluation.gold().form(word)) as f64)
        }
        Number::Against => Some(rival(evaluation, word, metric).map_or(0, |(_, count)| count) as f64),
    };
    by_word(evaluation, |word| value(word).is_some_and(|value| bounds.contains(&value)))
}
