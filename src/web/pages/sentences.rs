//! Sentences: the list behind every number, with its search and filters.

use askama::Template;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};

use super::builder::{self, Builder, build};
use super::frame::{Anchor, Frame, Select};
use super::render;
use super::stepping::PER_PAGE;
use crate::web::State;
use crate::web::params::{FILTER, Params};
use crate::web::problem::{Details, Problem, Reply};
use crate::web::urls::Urls;
use parselens_core::corpus::{Choice, counted};
use parselens_core::eval::judge::kinds::ErrorClass;
use parselens_core::eval::query::search::{Filter, Found, Sort, search};
use parselens_core::eval::query::selection::SpanFilter;
use parselens_core::eval::query::{quote_system, suggestions, typed};
use parselens_core::eval::{Judged, Metric};
use parselens_core::render::table::Cell;

/// How a sentence was last shown, which the list passes on to the next one.
const VIEW: [&str; 8] = ["zoom", "view", "fold", "show", "roles", "differences", "ensemble", "beside"];
const SORTS: [&str; 8] = [
    "In order",
    "Lowest score",
    "Highest score",
    "Shortest",
    "Longest",
    "Least disagreement",
    "Most disagreement",
    "Most marked words",
];

struct Row {
    number: usize,
    href: String,
    /// Each word, and whether it is marked.
    words: Vec<(String, bool)>,
    length: usize,
    disagreement: usize,
    scores: Vec<Cell>,
}

#[derive(Default)]
struct Results {
    total: usize,
    marked: usize,
    spans: Option<usize>,
    is_about_scores: bool,
    rows: Vec<Row>,
    pages: Vec<Anchor>,
}

#[derive(Template)]
#[template(path = "sentences.html")]
struct Sentences<'a> {
    urls: &'a Urls,
    frame: &'a Frame,
    metric: Metric,
    /// Each system's place and name, best first.
    systems: Vec<(usize, &'a str)>,
    system_select: Select,
    sort_select: Select,
    builder: Builder,
    /// How plain text was read, with the way to its other reading.
    reading: Option<(&'static str, Option<Anchor>)>,
    /// Searches that may have been meant.
    suggestions: Vec<Anchor>,
    problem: Option<Details>,
    results: Results,
}

impl Sentences<'_> {
    fn summary(&self) -> String {
        let selected = self.frame.opened.selected.as_ref().zip(self.results.spans);
        let marked = match (selected, self.frame.params.get("q")) {
            (Some((selected, count)), _) => {
                format!(" with {} of {}", counted(count, selected.selection.filter.noun()), selected.selection.of)
            }
            (None, Some(_)) if !self.results.is_about_scores => {
                format!(" with {}", counted(self.results.marked, "marked word"))
            }
            (None, _) => String::new(),
        };
        format!("{}{marked}", counted(self.results.total, "sentence"))
    }

    /// What narrows the spans, in words.
    fn narrowing(&self) -> Option<String> {
        let selection = &self.frame.opened.selected.as_ref()?.selection;
        let detail = selection.detail.as_deref().map(|detail| match selection.filter {
            SpanFilter::Mistaken => format!("labelled {detail}"),
            SpanFilter::Ahead => format!("missed by {detail}"),
            SpanFilter::Corrected => format!("oracle correction {detail}"),
            _ => ErrorClass::parse(detail).map_or(detail, |class| class.title()).to_lowercase(),
        });
        let parts: Vec<String> = selection.at.iter().map(|at| at.replacen(':', " ", 1)).chain(detail).collect();
        Some(if parts.is_empty() { String::new() } else { format!("Only: {}.", parts.join("; ")) })
    }

    /// The settings and the choice of spans, which the filter's form passes on.
    fn kept(&self) -> Params {
        self.frame
            .params
            .shared_and(&[&["spans", "of", "at", "as", "model", "trust"], &VIEW[..], &builder::FIELDS].concat())
    }

    fn kept_by_builder(&self) -> Params {
        self.frame.params.without(&builder::FIELDS).without(&["q", "page"])
    }

    fn selection_action(&self) -> String {
        self.frame.page("/selections", &self.frame.params.shared_and(&FILTER))
    }

    fn exercise_action(&self) -> String {
        self.frame.page("/links", &self.frame.params.shared_and(&FILTER))
    }

    /// The overview, counting only the words that the search marks.
    fn restriction(&self) -> Option<String> {
        // The other filters are no part of a query, so with them the overview would count more words than are marked.
        let is_filtered = ["min-score", "max-score", "min-length", "max-length", "spans"]
            .iter()
            .any(|name| self.frame.params.get(name).is_some());
        let query = self
            .frame
            .params
            .get("q")
            .filter(|_| self.results.total > 0 && !is_filtered && !self.systems.is_empty())?;
        let only = self.frame.params.get("only").map_or(query.to_owned(), |before| format!("({before}) and ({query})"));
        Some(self.frame.page("", &self.frame.shared().with("only", only)))
    }

    fn downloads(&self) -> Vec<Anchor> {
        let download = |name: &str| {
            let params = self.frame.params.shared_and(&FILTER).with("tree", name);
            Anchor::new(name, self.frame.api("/conllu", &params))
        };
        self.frame.comparison().sources().map(|(name, _)| download(name)).collect()
    }

    fn example(&self) -> String {
        self.systems.last().map_or("bank, or label=obl".to_owned(), |(_, name)| {
            format!("bank, or label=obl and wrong({})", quote_system(name))
        })
    }
}

fn results(frame: &Frame, filter: &Filter, found: &Found, places: &[(usize, &str)], metric: Metric) -> Reply<Results> {
    let evaluation = &frame.opened.evaluation;
    let (offset, limit) = frame.params.paging(PER_PAGE)?;
    // A change of setting keeps the page, and may leave fewer of them.
    let offset = offset.min(found.sentences.len().saturating_sub(1) / limit * limit);
    let mut params = frame.params.shared_and(&[&FILTER[..], &VIEW, &builder::FIELDS].concat());
    if filter.spans.as_ref().is_some_and(|selected| !selected.selection.filter.is_about_brackets()) {
        params = params.with("roles", true);
    }
    let row = |&sentence: &usize| {
        let item = found.item(evaluation, sentence, filter.metric);
        let marked = found.highlighted(evaluation, sentence);
        let score = |&(place, _): &(usize, &str)| {
            let percent = item.systems[place].scores[metric].and_then(|score| score.percent);
            Cell { text: percent.map_or("n/a".to_owned(), |percent| percent.floor().to_string()), ..Cell::default() }
                .tinted(percent.map_or(0.0, |percent| (1.0 - percent / 100.0) * 0.9))
        };
        Row {
            number: item.number,
            href: frame.page(&format!("/sentences/{}", item.number), &params),
            scores: places.iter().map(score).collect(),
            words: (1..).zip(item.words).map(|(id, word)| (word, marked.binary_search(&id).is_ok())).collect(),
            length: item.length,
            disagreement: item.disagreement,
        }
    };
    let page = offset / limit + 1;
    let last = found.sentences.len().div_ceil(limit);
    let numbers =
        (1..=last).filter(|&number| last > 1 && (number == 1 || number == last || number.abs_diff(page) <= 2));
    let pages = numbers.map(|number| {
        Anchor::new(number.to_string(), frame.here(&frame.params.with("page", number))).current_if(number == page)
    });
    Ok(Results {
        total: found.sentences.len(),
        marked: found.marked,
        spans: found.spans,
        is_about_scores: found.is_about_scores,
        rows: found.sentences.iter().skip(offset).take(limit).map(row).collect(),
        pages: pages.collect(),
    })
}

pub async fn show(site: State, Path(id): Path<String>, params: Params) -> Reply<Response> {
    let urls = site.urls.clone();
    site.work(&id, params, move |opened, params| {
        let evaluation = &*opened.evaluation;
        let typed = params.get("q").map(|text| typed::read(evaluation, text));
        let params = &typed.as_ref().map_or_else(|| params.clone(), |typed| params.with("q", &typed.query));
        let frame = Frame::new(&urls, opened, params, "/sentences");
        let reading = typed.filter(|typed| typed.is_words || typed.other.is_some()).map(|typed| {
            let (said, offer) = if typed.is_words {
                ("Read as words in a row.", "Read it as a query")
            } else {
                ("Read as a query.", "Look for these words")
            };
            (said, typed.other.map(|other| Anchor::new(offer, frame.here(&params.without(&["page"]).with("q", other)))))
        });
        let filter = params.filter(opened)?;
        let metric = filter.metric_in(evaluation);
        if params.get("build").is_some() {
            let built = params.without(&["build"]).with("q", build(evaluation, params, metric));
            return Ok(Redirect::to(&frame.here(&built)).into_response());
        }
        // Without gold, the first system is what the others are measured against.
        let mut systems: Vec<(usize, &str)> = evaluation.systems.iter().map(Judged::name).enumerate().collect();
        systems.retain(|&(place, _)| place > 0 || evaluation.comparison.has_gold);
        let score = |place: usize| evaluation.systems[place].total.f1(evaluation.usable(filter.metric)).unwrap_or(0.0);
        systems.sort_by(|&(one, _), &(other, _)| score(other).total_cmp(&score(one)));
        let (results, problem) = match search(evaluation, &filter) {
            Ok(found) => (results(&frame, &filter, &found, &systems, metric)?, None),
            Err(error) => (Results::default(), Some(Problem::from(error))),
        };
        let names = [("", "Mean of all")].into_iter().chain(systems.iter().map(|&(_, name)| (name, name)));
        let sorts = Sort::ALL
            .iter()
            .zip(SORTS)
            .map(|(&sort, text)| (if sort == Sort::default() { "" } else { sort.name() }, text));
        let system_select = Select::new("system", "Score of", frame.value("system"), names);
        let sort_select = Select::new("sort", "Sort", frame.value("sort"), sorts);
        let status = problem.as_ref().map_or(axum::http::StatusCode::OK, Problem::status);
        let page = Sentences {
            urls: &urls,
            frame: &frame,
            metric,
            systems,
            system_select,
            sort_select,
            builder: Builder::new(evaluation, params, metric),
            reading,
            suggestions: suggestions(evaluation, frame.value("q"))
                .iter()
                .map(|query| {
                    Anchor::new(query, frame.here(&params.without(&["page"]).with("q", typed::as_query(query))))
                })
                .collect(),
            problem: problem.map(|problem| *problem.0),
            results,
        };
        Ok((status, render(&page)?).into_response())
    })
    .await
}
