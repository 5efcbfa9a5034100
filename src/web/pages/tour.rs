//! The tour. Every figure and example in it is computed from the demo.

use askama::Template;

use super::diff::DiffBlock;
use super::{Page, render};
use crate::app::{App, Error, pristine_demo};
use crate::web::params::Params;
use crate::web::urls::Urls;
use crate::web::{Site, State};
use parselens_core::corpus::grouped;
use parselens_core::eval::analysis::significance::differences;
use parselens_core::eval::stats::mcnemar::{ALPHA, Test, p_by_sentence, p_value};
use parselens_core::eval::view::sentence::{SentenceView, sentence_view};
use parselens_core::eval::{Analysed, Judged, Metric, Options, Score, Share, Words, oracle};
use parselens_core::render::table::p_formula;

/// One sentence, with gold's tree and at most one parser's.
struct Example {
    view: SentenceView,
    diff: DiffBlock,
}

/// The first sentence's first word with its label and head, and that sentence's root.
struct FirstArc<'a> {
    word: &'a str,
    label: &'a str,
    head: &'a str,
    root: &'a str,
}

/// McNemar's test, worked for the two best systems.
struct Worked {
    /// These four count words by which system has them right.
    both: usize,
    only_first: usize,
    only_second: usize,
    neither: usize,
    chi_square: f64,
    test: Test,
    p: String,
    /// Of the sentences' differences in right words: how many are not zero, and the sum of their squares.
    differing: usize,
    squares: i64,
    p_by_sentence: String,
    is_significant: bool,
}

impl Worked {
    fn fewer(&self) -> usize {
        self.only_first.min(self.only_second)
    }

    /// The exact test's binomial coefficients, as a sum.
    fn ways(&self) -> String {
        let tosses = (self.only_first + self.only_second) as u64;
        let ways = |heads: usize| grouped(statrs::function::factorial::binomial(tosses, heads as u64).round() as usize);
        (0..=self.fewer()).map(ways).collect::<Vec<_>>().join(" + ")
    }
}

#[derive(Template)]
#[template(path = "tour.html")]
struct Tour<'a> {
    urls: &'a Urls,
    demo: &'a Analysed,
    /// By LAS.
    ranked: Vec<&'a Judged>,
    reading: Example,
    scoring: Example,
    macro_oracle: Share,
    micro_oracle: Share,
    worked: Worked,
    unpunctuated: &'a Analysed,
    roles: Option<Example>,
}

fn working(correct: usize, whole: usize) -> String {
    format!("{} of {} = {:.2}", grouped(correct), grouped(whole), parselens_core::eval::percent(correct, whole))
}

impl Tour<'_> {
    fn total(judged: &Judged, metric: Metric) -> String {
        working(judged.total.correct(metric), judged.total.gold as usize)
    }

    fn share(share: &Share) -> String {
        working(share.correct, share.gold)
    }

    fn example_score(&self, metric: Metric) -> String {
        let score = self.scoring.view.trees[1].scores.and_then(|scores| scores[metric]);
        score.map_or(String::new(), |Score { correct, gold, .. }| working(correct, gold))
    }

    fn without_punctuation(&self, judged: &Judged) -> String {
        self.unpunctuated.system(judged.name()).map_or(String::new(), |system| Self::total(system, Metric::Las))
    }

    fn first_arc(&self) -> FirstArc<'_> {
        let words = &self.reading.view.trees[0].words;
        let root = words.iter().find(|word| word.head == Some(0)).unwrap_or(&words[0]);
        let first = &words[0];
        let head = &words[first.head.unwrap_or(1).max(1) - 1];
        FirstArc { word: &first.form, label: &first.label, head: &head.form, root: &root.form }
    }
}

/// Each sentence with gold's tree and one parser's, for every parser.
fn pairs(demo: &Analysed) -> impl Iterator<Item = SentenceView> {
    let views = demo.sentences().filter_map(|at| sentence_view(demo, at, false));
    views.flat_map(|view| {
        (1..view.trees.len()).map(move |system| SentenceView {
            trees: vec![view.trees[0].clone(), view.trees[system].clone()],
            ..view.clone()
        })
    })
}

fn wrong_heads(view: &SentenceView) -> usize {
    view.trees[1].words.iter().filter(|word| !word.head_right).count()
}

/// The parser's words that have the right head and the wrong label.
fn wrong_labels(view: &SentenceView) -> usize {
    view.trees[1].words.iter().filter(|word| word.head_right && !word.is_right()).count()
}

fn worked(demo: &Analysed, first: &Judged, second: &Judged) -> Worked {
    let mut both: usize = 0;
    let mut only_first: usize = 0;
    let mut only_second: usize = 0;
    let mut neither: usize = 0;
    for word in demo.words() {
        match (first.is_right(word, Metric::Las), second.is_right(word, Metric::Las)) {
            (true, true) => both += 1,
            (true, false) => only_first += 1,
            (false, true) => only_second += 1,
            (false, false) => neither += 1,
        }
    }
    let (p, test) = p_value(only_first, only_second);
    let chi_square = only_first.abs_diff(only_second).pow(2) as f64 / (only_first + only_second).max(1) as f64;
    let differences = || differences(first, second, Metric::Las);
    let by_sentence = p_by_sentence(differences());
    Worked {
        both,
        only_first,
        only_second,
        neither,
        chi_square,
        test,
        p: p_formula(p),
        differing: differences().filter(|&difference| difference != 0).count(),
        squares: differences().map(|difference| difference * difference).sum(),
        p_by_sentence: p_formula(by_sentence),
        is_significant: by_sentence < ALPHA,
    }
}

/// The first sentence in which a parser's only wrong head changes a role.
async fn role_example(site: &Site, demo: &Analysed) -> Option<Example> {
    let candidates: Vec<SentenceView> =
        pairs(demo).filter(|view| wrong_heads(view) == 1 && wrong_labels(view) == 0).take(12).collect();
    for view in candidates {
        let roles =
            site.roles(App::DEMO, demo, &view, &Params::default().with("causes", true).typed().ok()?).await.ok()?;
        if roles.trees[1].differences() > 0 {
            return Some(Example { diff: DiffBlock::plain(&demo.comparison, &view, Some(&roles)), view });
        }
    }
    None
}

pub async fn show(site: State) -> Page {
    let both = || {
        Ok([
            pristine_demo(Options::default())?,
            pristine_demo(Options { words: Some(Words::NoUposPunct), ..Options::default() })?,
        ])
    };
    let [demo, unpunctuated] = site.app.compute(both).await?;
    let example = |view: Option<SentenceView>| {
        view.map(|view| Example { diff: DiffBlock::plain(&demo.comparison, &view, None), view })
            .ok_or(Error::NotFound("example"))
    };
    let reading = sentence_view(&demo, 0, false).map(|view| SentenceView { trees: view.trees[..1].to_vec(), ..view });
    let has_both_kinds = pairs(&demo).filter(|view| wrong_heads(view) > 0 && wrong_labels(view) > 0);
    let scoring = has_both_kinds.min_by_key(|view| (wrong_heads(view) + wrong_labels(view), view.trees[0].words.len()));
    let roles = role_example(&site, &demo).await;
    let ranked = demo.ranked(Metric::Las);
    let oracles = oracle(&demo);
    render(&Tour {
        urls: &site.urls,
        demo: &demo,
        reading: example(reading)?,
        scoring: example(scoring)?,
        macro_oracle: oracles.r#macro.las.unwrap_or(Share::new(0, 0)),
        micro_oracle: oracles.micro.las.unwrap_or(Share::new(0, 0)),
        worked: worked(&demo, ranked[0], ranked[1]),
        ranked,
        unpunctuated: &unpunctuated,
        roles,
    })
}
