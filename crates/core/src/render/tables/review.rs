//! The queues to go through by eye.

use std::borrow::Cow;

use super::{Focus, call, sentence_cells};
use crate::corpus::counted;
use crate::eval::Metric;
use crate::eval::analysis::review::{Attachment, BAD, Review, majority, most_passing, review};
use crate::render::table::{Cell, Column, Link, Table};

impl<'a> Focus<'a> {
    fn review(self) -> Cow<'a, Review> {
        if self.is_complete {
            Cow::Owned(review(self.evaluation, usize::MAX))
        } else {
            Cow::Borrowed(self.evaluation.review())
        }
    }

    /// The searches for every hard sentence and every suspect arc.
    pub fn review_queries(self) -> [String; 2] {
        [
            format!("reaching(uas,{BAD})<={}", most_passing(self.evaluation)),
            format!("against>={}", majority(self.evaluation)),
        ]
    }
}

fn shown(listed: usize, total: usize) -> String {
    if listed < total { format!(" The first {listed} are listed; the CSV file has them all.") } else { String::new() }
}

pub fn hard(focus: Focus<'_>) -> Table {
    let evaluation = focus.evaluation;
    let review = focus.review();
    let rows = review.hard.iter().map(|hard| {
        let link = Some(Link::Sentence(hard.sentence, Some(call("wrong", focus.system.name(), Metric::Uas))));
        let counts = [evaluation.lengths[hard.sentence - 1], hard.failing]
            .map(|count| Cell { link: link.clone(), ..Cell::count(count) });
        sentence_cells(focus, hard.sentence, None).into_iter().chain(counts).collect()
    });
    let columns = vec![
        Column::figures("No.", ""),
        Column::text("Sentence"),
        Column::figures("Words", "Scored words."),
        Column::figures("Systems", "Systems with a UAS below 50 here."),
    ];
    let who = if evaluation.systems.len() > 1 { "at least two systems get" } else { "the system gets" };
    let note = format!(
        "{} in which {who} fewer than half the heads right.{}",
        counted(review.hard_total, "sentence"),
        shown(review.hard.len(), review.hard_total)
    );
    Table::new("Hard sentences", note, columns, rows.collect())
}

pub fn suspects(focus: Focus<'_>) -> Table {
    let review = focus.review();
    let rows = review.suspects.iter().map(|suspect| {
        let marks = Some(format!("sentence={} and id={}", suspect.sentence, suspect.word));
        let linked = |cell: Cell| Cell { link: Some(Link::Sentence(suspect.sentence, marks.clone())), ..cell };
        let arc = |arc: &Attachment| Cell::text(format!("{} of {}", arc.label, arc.head));
        let [number, text] = sentence_cells(focus, suspect.sentence, marks.clone());
        vec![
            number,
            linked(Cell::text(&suspect.form)),
            arc(&suspect.gold),
            arc(&suspect.proposed),
            linked(Cell::count(suspect.against)),
            text,
            Cell::text(focus.evaluation.gold().attribute(suspect.sentence - 1, "sent_id").unwrap_or_default()),
            Cell::count(suspect.word),
        ]
    });
    let columns = vec![
        Column::figures("No.", ""),
        Column::text("Word"),
        Column::text("Gold says"),
        Column::text("The systems say"),
        Column::figures("Votes", "Systems that give this other arc."),
        Column::text("Sentence"),
        Column::text("sent_id").added().hidden_if(true),
        Column::figures("Word id", "").added().hidden_if(true),
    ];
    let note = format!(
        "{} on which most systems agree against gold, by votes and then by how clean the rest of the sentence is.{}",
        counted(review.suspect_total, "arc"),
        shown(review.suspects.len(), review.suspect_total)
    );
    Table::new("Suspect gold", note, columns, rows.collect())
}
