//! Roles across a comparison: the job's progress, the report, and the spans behind the report's figures.

use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use super::cache::StudyKey;
use super::jobs::JobState;
use super::{App, Error, Opened, Result};
use crate::pipeline::roles::report;
use parselens_core::corpus::excerpt;
use parselens_core::eval::query::selection::{SelectedSpans, Selection};
use parselens_core::eval::roles::study::report::StudyReport;
use parselens_core::eval::roles::study::{ModelChoice, Predictions, Study};
use parselens_core::eval::spans::brackets;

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
    /// Whether the comparison shows other tries of a task by now. Starting the job again labels those.
    pub is_outdated: bool,
}

/// What a job has labelled so far.
pub(super) struct JobResults {
    pub status: JobStatus,
    pub last_batch: i64,
    pub labels: Arc<Predictions>,
}

impl JobStatus {
    pub(super) fn none(opened: &Opened) -> Self {
        Self { sentences: opened.evaluation.gold().sentence_count(), ..Self::default() }
    }

    pub fn is_active(&self) -> bool {
        self.state.is_active()
    }
}

impl App {
    /// The report on whatever has been labelled so far.
    pub async fn study(&self, opened: &Opened, choice: &ModelChoice) -> Result<(JobStatus, Arc<StudyReport>)> {
        let JobResults { status, last_batch, labels } = self.job_results(opened, choice).await?;
        let evaluation = Arc::clone(&opened.evaluation);
        let choice = choice.clone();
        let key = StudyKey { settings: evaluation.options.clone(), choice: choice.clone(), last_batch };
        let count = self.compute(move || Ok(Arc::new(report(&Study::new(evaluation, choice, labels)))));
        let report = self.load(&opened.record).await?.studies.try_get_with(key, count).await;
        Ok((status, report.map_err(Arc::unwrap_or_clone)?))
    }

    pub async fn select_spans(
        &self,
        opened: &Opened,
        choice: &ModelChoice,
        selection: Selection,
    ) -> Result<SelectedSpans> {
        let labels = self.job_results(opened, choice).await?.labels;
        let evaluation = Arc::clone(&opened.evaluation);
        let choice = choice.clone();
        self.compute(move || {
            let selected = if selection.filter.is_about_brackets() {
                brackets::select(&evaluation, &selection)
            } else {
                Study::new(evaluation, choice, labels).select(&selection)
            };
            let unknown = || {
                format!("'{}' has no such spans here; label the trees with this trust, and open them from the Roles or Phrases page", excerpt(&selection.of))
            };
            selected.ok_or_else(|| Error::Invalid(unknown()))
        })
        .await
    }
}
