//! Tagging errors with a category and a note.

use std::collections::BTreeMap;

use super::{App, Error, ErrorTag, Result};
use crate::pipeline::names;
use parselens_core::corpus::excerpt;
use parselens_core::eval::Evaluation;
use parselens_core::render::table::{Cell, Column, Link, Table};

const LONGEST_NOTE: usize = 2000;

impl App {
    /// `tag.id` is ignored. Unless it `may_repeat`, a tag that is there already is not stored again.
    pub async fn add_error_tag(&self, id: &str, tag: ErrorTag, may_repeat: bool) -> Result<ErrorTag> {
        let ErrorTag { sentence, word, .. } = tag;
        let comparison = &self.load(&self.find(id).await?).await?.comparison;
        if !(1..=comparison.gold().sentence_count()).contains(&sentence) {
            return Err(Error::Invalid(format!("there is no sentence {sentence}")));
        }
        let length = comparison.gold().sentence(sentence - 1).len();
        if word.is_some_and(|word| !(1..=length).contains(&word)) {
            return Err(Error::Invalid(format!("the words of sentence {sentence} are numbered 1 to {length}")));
        }
        if tag.note.chars().count() > LONGEST_NOTE {
            return Err(Error::Invalid(format!("a note may have {LONGEST_NOTE} characters at most")));
        }
        if let Some(name) = tag.system.as_deref().filter(|name| comparison.place(name).is_none()) {
            return Err(Error::Invalid(format!("no system is called '{}'", excerpt(name))));
        }
        let tag =
            ErrorTag { category: names::checked("category", &tag.category)?, note: tag.note.trim().to_owned(), ..tag };
        let stored = self.store.add_error_tag(id, &tag, may_repeat).await?;
        Ok(ErrorTag { id: stored.ok_or(Error::NotFound("comparison"))?, ..tag })
    }

    pub async fn error_tags(&self, id: &str) -> Result<Vec<ErrorTag>> {
        Ok(self.store.error_tags(&self.find(id).await?.id).await?)
    }

    pub async fn remove_error_tag(&self, id: &str, tag: i64) -> Result<()> {
        if self.store.remove_error_tag(id, tag).await? { Ok(()) } else { Err(Error::NotFound("tag")) }
    }
}

impl ErrorTag {
    /// Categories ignore case.
    pub fn is_in(&self, category: &str) -> bool {
        self.category.to_lowercase() == category.to_lowercase()
    }

    /// A query for its word, if it is on one.
    pub fn marks(&self) -> Option<String> {
        self.word.map(|word| format!("sentence={} and id={word}", self.sentence))
    }

    /// How many tags each category has, commonest first. A category is spelt as its oldest tag spells it.
    pub fn tally(tags: &[Self]) -> Vec<(&str, usize)> {
        let mut categories: BTreeMap<String, (&Self, usize)> = BTreeMap::new();
        for tag in tags {
            let (oldest, count) = categories.entry(tag.category.to_lowercase()).or_insert((tag, 0));
            *oldest = std::cmp::min_by_key(*oldest, tag, |candidate| candidate.id);
            *count += 1;
        }
        let mut counts: Vec<_> =
            categories.into_values().map(|(oldest, count)| (oldest.category.as_str(), count)).collect();
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        counts
    }

    pub fn tally_table(tags: &[Self]) -> Table {
        let rows = Self::tally(tags).into_iter().map(|(category, count)| {
            vec![Cell::text(category), Cell { link: Some(Link::Tagged(category.to_owned())), ..Cell::count(count) }]
        });
        Table::new(
            "Tagged errors by category",
            "",
            vec![Column::text("Category"), Column::figures("Tags", "")],
            rows.collect(),
        )
    }

    pub fn table(tags: &[Self], evaluation: &Evaluation) -> Table {
        let gold = evaluation.gold();
        let row = |tag: &Self| {
            let link = Some(Link::Sentence(tag.sentence, tag.marks()));
            let word =
                tag.word.map(|id| format!("{} ({id})", gold.form(gold.sentence(tag.sentence - 1).start + id - 1)));
            let id = gold.attribute(tag.sentence - 1, "sent_id").unwrap_or_default();
            let number = Cell { link, text: tag.sentence.to_string(), ..Cell::count(tag.sentence) };
            vec![
                number,
                Cell::text(id),
                Cell::text(word.unwrap_or_default()),
                Cell::text(&tag.category),
                Cell::text(&tag.note),
                Cell::text(tag.system.as_deref().unwrap_or_default()),
            ]
        };
        let columns = [Column::figures("No.", "")]
            .into_iter()
            .chain(["Sentence id", "Word", "Category", "Note"].map(Column::text))
            .chain([Column::text("System").added()]);
        Table::new("Tagged errors", "", columns.collect(), tags.iter().map(row).collect())
    }
}
