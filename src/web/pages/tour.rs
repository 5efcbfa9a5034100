//! The tour. Every figure and example in it is computed from the demo.

use askama::Template;

use super::diff::DiffBlock;
use super::{Page, render};
use crate::app::{App, Error, pristine_demo};
use parselens_core::corpus::grouped;
use parselens_core::eval::stats::mcnemar::{ALPHA, Test, p_value};
use parselens_core::eval::view::sentence::{SentenceView, sentence_view};
use parselens_core::eval::{Analysed, Judged, Metric, Score, Settings, Share, Words, oracle};
use parselens_core::render::table::p_formula;
use crate::web::params::Params;
use crate::web::urls::Urls;
use crate::web::{Site, State};

/// One sentence, with gold's tree and at most one parser's.
struct Example {
    view: SentenceView,
    diff: DiffBlock,
}

/// McNemar's test, worked for the two best systems.
struct Worked {
    /// Both right, only the first, only the second, neither.
    cells: [usize; 4],
    chi_square: f64,
    test: Test,
    p: String,
    is_significant: bool,
}

impl Worked {
    fn fewer(&self) -> usize {
        self.cells[1].min(self.cells[2])
    }

    /// The exact test's binomial coefficients, as a sum.
    fn ways(&self) -> String {
        let tosses = (self.cells[1] + self.cells[2]) as u64;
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
    oracles: [Share; 2],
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
        self.unpunctuated.system(judged.name()).map_or(String::new(), |own| Self::total(own, Metric::Las))
    }

    /// The first sentence's root, and then its first word with that word's label and head.
    fn first_arc(&self) -> [&str; 4] {
        let words = &self.reading.view.trees[0].words;
        let root = words.iter().find(|word| word.head == Some(0)).unwrap_or(&words[0]);
        [&root.form, &words[0].form, &words[0].label, &words[words[0].head.unwrap_or(1).max(1) - 1].form]
    }
}

/// Each sentence with gold's tree and one parser's, for every parser.
fn pairs(demo: &Analysed) -> impl Iterator<Item = SentenceView> {
    let views = demo.sentences().filter_map(|at| sentence_view(demo, at, false));
    views.flat_map(|view| {
        (1..view.trees.len()).map(move |own| SentenceView {
            trees: [0, own].map(|tree| view.trees[tree].clone()).into(),
            ..view.clone()
        })
    })
}

fn errors(view: &SentenceView) -> [usize; 2] {
    let words = || view.trees[1].words.iter();
    [
        words().filter(|word| !word.head_right).count(),
        words().filter(|word| word.head_right && !word.is_right()).count(),
    ]
}

fn worked(demo: &Analysed, first: &Judged, second: &Judged) -> Worked {
    let mut cells = [0; 4];
    for word in demo.words() {
        cells
            [usize::from(!second.is_right(word, Metric::Las)) + 2 * usize::from(!first.is_right(word, Metric::Las))] +=
            1;
    }
    let (p, test) = p_value(cells[1], cells[2]);
    let chi_square = cells[1].abs_diff(cells[2]).pow(2) as f64 / (cells[1] + cells[2]).max(1) as f64;
    Worked { cells, chi_square, test, p: p_formula(p), is_significant: p < ALPHA }
}

/// The first sentence in which a parser's only wrong head changes a role.
async fn role_example(site: &Site, demo: &Analysed) -> Option<Example> {
    let candidates: Vec<SentenceView> = pairs(demo).filter(|view| errors(view) == [1, 0]).take(12).collect();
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
            pristine_demo(Settings::default())?,
            pristine_demo(Settings { words: Words::NoUposPunct, ..Settings::default() })?,
        ])
    };
    let [demo, unpunctuated] = site.app.compute(both).await?;
    let example = |view: Option<SentenceView>| {
        view.map(|view| Example { diff: DiffBlock::plain(&demo.comparison, &view, None), view })
            .ok_or(Error::NotFound("example"))
    };
    let reading = sentence_view(&demo, 0, false).map(|view| SentenceView { trees: view.trees[..1].to_vec(), ..view });
    let has_both_kinds = pairs(&demo).filter(|view| !errors(view).contains(&0));
    let scoring = has_both_kinds.min_by_key(|view| (errors(view).iter().sum::<usize>(), view.trees[0].words.len()));
    let roles = role_example(&site, &demo).await;
    let ranked = demo.ranked(Metric::Las);
    let oracles = oracle(&demo);
    render(&Tour {
        urls: &site.urls,
        demo: &demo,
        reading: example(reading)?,
        scoring: example(scoring)?,
        oracles: [oracles.r#macro.las, oracles.micro.las].map(|share| share.unwrap_or(Share::new(0, 0))),
        worked: worked(&demo, ranked[0], ranked[1]),
        ranked,
        unpunctuated: &unpunctuated,
        roles,
    })
}
