//! A sentence's place in the list or the queue that led to it, and the ways on and back from there.

use super::frame::Frame;
use crate::app::ErrorTag;
use crate::web::params::{OF_ONE_SENTENCE, Params};
use crate::web::problem::Reply;
use parselens_core::corpus::grouped;
use parselens_core::eval::analysis::review::review;
use parselens_core::eval::query::search::search;

/// Sentences on a page of the list.
pub const PER_PAGE: usize = 50;

pub struct Stepping {
    /// In words.
    pub position: String,
    pub previous: Option<String>,
    pub next: Option<String>,
    /// The list, at this sentence.
    pub back: String,
    /// The ids of the gold words to highlight.
    pub marked: Vec<usize>,
}

/// A sentence's number from 1, and a query for the word in it that the stop is about.
type Stop = (usize, Option<String>);

/// The rows of one of Review's queues.
fn queue(frame: &Frame, name: &str, tags: &[ErrorTag]) -> Vec<Stop> {
    let all = || review(&frame.opened.evaluation, usize::MAX);
    let mut stops: Vec<Stop> = match name {
        "tags" => {
            let chosen =
                tags.iter().filter(|tag| frame.params.get("category").is_none_or(|category| tag.is_in(category)));
            chosen.map(|tag| (tag.sentence, tag.marks())).collect()
        }
        "hard" => all().hard.iter().map(|hard| (hard.sentence, None)).collect(),
        _ => {
            let marks = |sentence: usize, word: usize| Some(format!("sentence={sentence} and id={word}"));
            all().suspects.iter().map(|suspect| (suspect.sentence, marks(suspect.sentence, suspect.word))).collect()
        }
    };
    stops.dedup();
    stops
}

impl Stepping {
    /// The neighbours' addresses get `suffix` added to their paths.
    pub fn new(frame: &Frame, number: usize, tags: &[ErrorTag], suffix: &str) -> Reply<Self> {
        let evaluation = &frame.opened.evaluation;
        let params = frame.params.without(&OF_ONE_SENTENCE);
        let found = search(evaluation, &params.filter(&frame.opened)?)?;
        let queued = params.get("queue").filter(|_| frame.comparison().has_scores());
        let stops: Vec<Stop> = match queued {
            Some(name) => queue(frame, name, tags),
            None => found.sentences.iter().map(|index| (index + 1, None)).collect(),
        };
        let exactly =
            stops.iter().position(|(sentence, marks)| *sentence == number && marks.as_deref() == params.get("q"));
        let place = exactly.or_else(|| stops.iter().position(|&(sentence, _)| sentence == number));
        let before = match place {
            Some(place) => stops[..place].last(),
            None => stops.iter().filter(|(sentence, _)| *sentence < number).max(),
        };
        let after = match place {
            Some(place) => stops.get(place + 1),
            None => stops.iter().filter(|(sentence, _)| *sentence > number).min(),
        };
        let address = |(number, marks): &Stop| {
            let params = match marks {
                Some(query) => params.with("q", query),
                None if queued.is_some() => params.without(&["q"]),
                None => params.clone(),
            };
            frame.page(&format!("/sentences/{number}{suffix}"), &params)
        };
        let previous = before.map(address);
        let next = after.map(address);
        Ok(Self {
            position: place.map_or("not in the list".to_owned(), |place| {
                format!("{} of {}", grouped(place + 1), grouped(stops.len()))
            }),
            previous,
            next,
            back: match queued {
                Some(_) => frame.page("/review", &params.shared_and(&["queue", "category"])),
                None => format!("{}#s{number}", frame.page("/sentences", &at_page(&params.for_spans(), place))),
            },
            marked: found.highlighted(evaluation, number - 1),
        })
    }
}

fn at_page(params: &Params, place: Option<usize>) -> Params {
    match place.unwrap_or(0) / PER_PAGE {
        0 => params.without(&["page"]),
        before => params.with("page", before + 1),
    }
}
