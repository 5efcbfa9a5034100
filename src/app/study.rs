//! Roles across a comparison: the job's progress, the report, and the spans behind the report's figures.

use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use super::{App, Error, Opened, Result};
use crate::corpus::{Trust, excerpt};
use crate::eval::downstream::report::StudyReport;
use crate::eval::downstream::{Reader, Study};
use crate::eval::members::Basis;
use crate::eval::picks::{Picked, Selection};
use crate::eval::{Comparison, brackets, choice};

pub const DEFAULT_MODEL: &str = "compact";
pub const NOT_ENGLISH: &str =
    "This text does not look like English. The model knows only English, so its roles here mean little.";

choice! {
    pub enum JobState {
        /// It has not been started.
        #[default]
        None = "none",
        Queued = "queued",
        Running = "running",
        Cancelled = "cancelled",
        Failed = "failed",
        Done = "done",
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize, ToSchema)]
pub struct JobStatus {
    pub state: JobState,
    /// Gold's sentences. Each of the two stages goes through them all.
    pub sentences: usize,
    pub labelled: usize,
    /// Analysed for the cost of each class of error, which begins once all are labelled.
    pub analysed: usize,
    /// An estimate for the stage under way, if the job has the model to itself.
    pub seconds_left: Option<u64>,
}

impl JobStatus {
    pub(super) fn none(opened: &Opened) -> Self {
        Self { sentences: opened.evaluation.gold().sentence_count(), ..Self::default() }
    }

    pub fn is_active(&self) -> bool {
        matches!(self.state, JobState::Queued | JobState::Running)
    }
}

/// Against gold roles the best roles are wanted. Agreement is about what the trees themselves say.
pub fn usual_trust(comparison: &Comparison) -> Trust {
    let has_gold_roles = comparison.members().iter().any(|own| own.is_gold && own.basis() == Basis::Roles);
    if has_gold_roles { Trust::Doubt } else { Trust::Follow }
}

/// The report, with the cautions that only the model can give.
pub fn report(study: &Study) -> StudyReport {
    #[cfg_attr(not(feature = "srl"), expect(unused_mut))]
    let mut report = study.report();
    #[cfg(feature = "srl")]
    {
        let gold = study.evaluation.gold();
        if report.model.is_some() && !crate::srl::looks_english((0..gold.word_count()).map(|word| gold.form(word))) {
            report.notes.insert(0, NOT_ENGLISH.to_owned());
        }
    }
    report
}

impl App {
    #[cfg(not(feature = "srl"))]
    pub fn models(&self) -> Vec<crate::eval::model_card::ModelCard> {
        Vec::new()
    }

    #[cfg(not(feature = "srl"))]
    async fn labels(
        &self,
        opened: &Opened,
        _: &Reader,
    ) -> Result<(JobStatus, i64, Arc<crate::eval::downstream::Labels>)> {
        Ok((JobStatus::none(opened), 0, Arc::default()))
    }

    /// The report on whatever has been labelled so far.
    pub async fn study(&self, opened: &Opened, reader: &Reader) -> Result<(JobStatus, Arc<StudyReport>)> {
        let (status, last_batch, labels) = self.labels(opened, reader).await?;
        let (evaluation, reader) = (Arc::clone(&opened.evaluation), reader.clone());
        let key = (evaluation.settings.clone(), reader.clone(), last_batch);
        let count = self.compute(move || Ok(Arc::new(report(&Study::new(evaluation, reader, labels)))));
        let report = self.load(&opened.record).await?.studies.try_get_with(key, count).await;
        Ok((status, report.map_err(Arc::unwrap_or_clone)?))
    }

    pub async fn pick(&self, opened: &Opened, reader: &Reader, selection: Selection) -> Result<Picked> {
        let (evaluation, reader, (.., labels)) =
            (Arc::clone(&opened.evaluation), reader.clone(), self.labels(opened, reader).await?);
        self.compute(move || {
            let picked = if selection.pick.is_about_brackets() {
                brackets::pick(&evaluation, &selection)
            } else {
                Study::new(evaluation, reader, labels).pick(&selection)
            };
            let unknown = || {
                format!("'{}' has no such spans here; label the trees with this trust, and open them from the Roles or Phrases tab", excerpt(&selection.of))
            };
            picked.ok_or_else(|| Error::Invalid(unknown()))
        })
        .await
    }
}
