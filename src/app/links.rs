//! Links for the playground, exercises and embedded trees. Each holds a copy, and nothing that names its comparison.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::access::{hash, keys, secret};
use super::activity::{Activity, Purpose};
use super::{App, Error, Opened, Result, pristine_demo};
use crate::app::lesson::Copied;
use crate::pipeline::{FileChoices, FileReader};
use crate::store::LinkRecord;
use parselens_core::corpus::{excerpt, grouped};
use parselens_core::eval::view::sentence::sentence_view;
use parselens_core::eval::{Analysed, Evaluation, LabelDetail, Options};
use parselens_core::formats::{InputFile, Limits, Side, is_running_text};

/// The most sentences in one exercise.
pub const MOST_SENTENCES: usize = 50;
/// The editor has a menu of every word for each word.
pub const MOST_WORDS: usize = 150;
const LONGEST_CONTENT: usize = 1 << 20;
/// `demo-3` is the demo's third sentence, and needs nothing stored.
pub const DEMO_PREFIX: &str = "demo-";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LinkContent {
    pub purpose: Purpose,
    pub sentences: Vec<Copied>,
}

pub struct NewLink {
    pub id: String,
    /// Shown once; only its hash is stored.
    pub edit_token: String,
}

fn invalid(why: &str) -> Error {
    Error::Invalid(why.to_owned())
}

/// Splits off punctuation, and English clitics as UD does.
fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for piece in text.split_whitespace() {
        let is_mark = |c: char| ".,;:!?\"“”()[]".contains(c);
        let (opening, rest) = piece.split_at(piece.len() - piece.trim_start_matches(is_mark).len());
        let (word, closing) = rest.split_at(rest.trim_end_matches(is_mark).len());
        let clitics = ["n't", "n’t", "'s", "’s", "'re", "’re", "'ll", "’ll", "'ve", "’ve", "'d", "’d", "'m", "’m"];
        let clitic = clitics.into_iter().find(|clitic| word.ends_with(clitic)).map_or(0, str::len);
        tokens.extend(opening.split_inclusive(is_mark));
        let (stem, ending) = word.split_at(word.len() - clitic);
        tokens.extend([stem, ending].into_iter().filter(|part| !part.is_empty()));
        tokens.extend(closing.split_inclusive(is_mark));
    }
    tokens
}

impl LinkContent {
    /// Copies those of some sentences, by index, that suit the purpose. `system` names the tree to start from.
    pub fn copy(evaluation: &Evaluation, purpose: Purpose, sentences: &[usize], system: Option<&str>) -> Result<Self> {
        let comparison = &evaluation.comparison;
        let first = comparison.members()[0].name.as_str();
        if let Some(name) = system.filter(|&name| name != first && evaluation.system(name).is_none()) {
            return Err(Error::Invalid(format!("no parser is called '{}'", excerpt(name))));
        } else if purpose != Purpose::Playground && comparison.sources().next().is_none() {
            return Err(invalid("this comparison has no dependency trees"));
        } else if purpose.activity() == Some(Activity::Label) && !comparison.gold().has_labels() {
            return Err(invalid("these trees have no labels"));
        }
        let copy = |&at: &usize| {
            let view = sentence_view(evaluation, at, false).filter(|view| view.trees[0].words.len() <= MOST_WORDS)?;
            let mut copied = Copied::from_treebank(comparison.gold(), at);
            // An embedded tree names its rows, and the first file's is not gold.
            if purpose == Purpose::Embed && !comparison.has_gold {
                copied.trees.extend(copied.gold.take().map(|arcs| (first.to_owned(), arcs)));
            }
            let is_wanted = |name: &str| system.is_none_or(|wanted| wanted == name);
            match purpose {
                Purpose::Playground => Some(copied.with_trees(&view, |name| system == Some(name))),
                Purpose::Embed => Some(copied.with_trees(&view, is_wanted)),
                Purpose::Exercise(Activity::FindError) => {
                    (copied.add_faulty_tree(&view, is_wanted)? > 0).then_some(copied)
                }
                Purpose::Exercise(_) => Some(copied),
            }
        };
        let is_exercise = purpose.activity().is_some();
        let most = if is_exercise { MOST_SENTENCES } else { 1 };
        let sentences: Vec<Copied> = sentences
            .iter()
            .filter_map(copy)
            .filter(|sentence| sentence.gold.is_some() || !is_exercise)
            .take(most)
            .collect();
        if sentences.is_empty() {
            let needs = if purpose.activity() == Some(Activity::FindError) {
                ", and a parser's error on gold's own words"
            } else {
                ""
            };
            return Err(Error::Invalid(format!(
                "none of these sentences can be used: one needs at most {MOST_WORDS} words{needs}"
            )));
        }
        Ok(Self { purpose, sentences })
    }

    /// A playground for one sentence in any readable format.
    pub fn of_pasted_tree(text: &str, limits: &Limits) -> Result<Self> {
        let file = InputFile::new("pasted text", format!("{}\n\n", text.trim_end()));
        let treebank = FileReader::new(&FileChoices::default(), limits, 0).read(&file, Side::Gold)?.treebank;
        if treebank.sentence_count() > 1 {
            return Err(invalid(
                "the playground takes one sentence; upload a longer file, and open any of its sentences from there",
            ));
        }
        Self::of_one(Copied::from_treebank(&treebank, 0))
    }

    /// A playground for typed words, with no tree.
    pub fn of_bare_words(text: &str) -> Result<Self> {
        Self::of_one(Copied::typed(tokens(&text.replace(char::is_control, " ")).into_iter()))
    }

    fn of_one(copied: Copied) -> Result<Self> {
        check_playable(copied.words.len())?;
        Ok(Self { purpose: Purpose::Playground, sentences: vec![copied] })
    }
}

/// Whether typed text is a table of words and heads, sound or not, rather than a sentence or a paragraph.
pub fn is_pasted_tree(text: &str, limits: &Limits) -> bool {
    !text.trim().is_empty() && !is_running_text(&InputFile::new("", text), limits)
}

pub(super) fn check_playable(words: usize) -> Result<()> {
    match words {
        0 => Err(invalid("type a sentence, or paste one in CoNLL")),
        1..=MOST_WORDS => Ok(()),
        _ => Err(Error::TooLarge(format!(
            "this sentence has {} words, and the playground takes up to {MOST_WORDS}",
            grouped(words)
        ))),
    }
}

impl App {
    /// The trees to find errors in. Participants' entries are not parsers', and subtypes are ignored as in an exercise.
    pub async fn parsers_of(&self, opened: &Opened) -> Result<Arc<Analysed>> {
        let options = Options { labels: Some(LabelDetail::Universal), ..opened.evaluation.options.clone() };
        Ok(self.open_without_entries(&opened.record.id, options).await?.evaluation)
    }

    /// `comparison` is the one that it was copied from, which may then list it.
    pub async fn add_link(
        &self,
        lesson: &LinkContent,
        browser: Option<&str>,
        comparison: Option<&str>,
    ) -> Result<NewLink> {
        let link = NewLink { id: secret()?, edit_token: secret()? };
        let content = serde_json::to_string(lesson).map_err(Error::internal)?;
        if content.len() > LONGEST_CONTENT {
            return Err(Error::TooLarge("these sentences are too large for one link; choose fewer".to_owned()));
        }
        let record = LinkRecord { id: link.id.clone(), created_at: jiff::Timestamp::now().as_second(), content };
        self.store.add_link(&record, &keys(Some(&link.edit_token), browser), comparison).await?;
        Ok(link)
    }

    /// Newest first: those from one comparison, those that a browser made, or all. Each has its id and when it was made.
    pub async fn links(
        &self,
        comparison: Option<&str>,
        browser: Option<&str>,
        page: [usize; 2],
    ) -> Result<Vec<(String, i64, LinkContent)>> {
        let records = self.store.links(comparison, browser.map(hash).as_deref(), page).await?;
        let read = |LinkRecord { id, created_at, content }: LinkRecord| {
            Ok((id, created_at, serde_json::from_str(&content).map_err(Error::internal)?))
        };
        self.compute(move || records.into_iter().map(read).collect()).await
    }

    /// A link's lesson, and when it expires.
    pub async fn link(&self, id: &str) -> Result<(LinkContent, Option<jiff::Timestamp>)> {
        if let Some(number) = id.strip_prefix(DEMO_PREFIX).and_then(|number| number.parse::<usize>().ok()) {
            let demo = pristine_demo(Options::default())?;
            let index = number.checked_sub(1).ok_or(Error::NotFound("link"))?;
            let lesson =
                LinkContent::copy(&demo, Purpose::Playground, &[index], None).map_err(|_| Error::NotFound("link"))?;
            return Ok((lesson, None));
        }
        let LinkRecord { created_at, content, .. } = self.store.link(id).await?.ok_or(Error::NotFound("link"))?;
        Ok((serde_json::from_str(&content).map_err(Error::internal)?, self.expiry(created_at)))
    }

    pub async fn delete_link(&self, id: &str) -> Result<()> {
        if !self.store.delete_link(id).await? {
            return Err(Error::NotFound("link"));
        }
        self.forget(id).await;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_words_lose_their_marks_and_clitics() {
        assert_eq!(tokens("“Don't go,” Ann's dog said.").join(" "), "“ Do n't go , ” Ann 's dog said .");
    }
}
