//! One row for each gold word, held as columns.

use std::ops::Range;

use parselens_core::eval::align::Target;
use parselens_core::eval::{Evaluation, Judged, Metric};
use serde_json::{Map, Value, json};

/// The head that a system chose, as an id in gold's sentence.
fn head(judged: &Judged, word: usize, sentence: &Range<usize>) -> Option<usize> {
    match judged.system.alignment.chosen_head(word) {
        Target::Root => Some(0),
        Target::Word(head) if sentence.contains(&(head as usize)) => Some(head as usize - sentence.start + 1),
        _ => None,
    }
}

fn verdict(judged: &Judged, word: usize) -> &'static str {
    let has_label = !judged.has_labels || judged.is_right(word, Metric::Ls);
    match (judged.is_right(word, Metric::Uas), has_label) {
        _ if judged.system.alignment.system_word(word).is_none() => "missing",
        (true, true) => "right",
        (true, false) => "wrong label",
        (false, true) => "wrong head",
        (false, false) => "both wrong",
    }
}

pub fn columns(evaluation: &Evaluation) -> Map<String, Value> {
    let gold = evaluation.gold();
    let mut columns = Map::new();
    let mut add = |name: &str, value: &dyn Fn(usize, usize) -> Value| {
        let words = gold.sentences().enumerate().flat_map(|(sentence, words)| words.map(move |word| (sentence, word)));
        columns.insert(name.to_owned(), words.map(|(sentence, word)| value(sentence, word)).collect());
    };
    add("sentence", &|sentence, _| json!(sentence + 1));
    add("id", &|sentence, word| json!(word - gold.sentence(sentence).start + 1));
    add("form", &|_, word| json!(gold.form(word)));
    add("lemma", &|_, word| json!(gold.word(word).lemma));
    add("upos", &|_, word| json!(gold.word(word).upos));
    add("scored", &|_, word| json!(evaluation.selected[word]));
    add("gold_head", &|_, word| json!(gold.heads[word].id()));
    add("gold_label", &|_, word| json!(evaluation.labels.get(evaluation.gold_label(word))));
    for judged in &evaluation.systems {
        let name = judged.name();
        add(&format!("{name}_head"), &|sentence, word| json!(head(judged, word, &gold.sentence(sentence))));
        add(&format!("{name}_label"), &|_, word| json!(judged.label(word).map(|label| evaluation.labels.get(label))));
        add(&format!("{name}_verdict"), &|_, word| json!(verdict(judged, word)));
    }
    columns
}
