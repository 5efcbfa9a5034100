//! Downloads the encoder that the larger models need.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parselens_models::nn::encoder::ROBERTA;
use parselens_models::nn::hub::Hub;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use utoipa::ToSchema;

use super::{Job, JobState, Turn};
use crate::app::{App, Error, Result};
use crate::store::JobRecord;

const TURN: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct EncoderStatus {
    /// Its name on the Hugging Face Hub.
    pub name: &'static str,
    /// `done` whenever the encoder is in place, however it came there.
    pub state: JobState,
    pub bytes: u64,
    pub downloaded: u64,
    /// Why the download failed.
    pub error: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Download {
    downloaded: u64,
}

pub(super) struct Transfer {
    downloaded: Arc<AtomicU64>,
    outcome: oneshot::Receiver<anyhow::Result<()>>,
}

impl Transfer {
    /// It has a thread of its own, since a task would keep the server from stopping until it is done.
    fn begin(hub: Hub) -> Result<Self> {
        let (sender, outcome) = oneshot::channel();
        let downloaded = Arc::new(AtomicU64::new(0));
        let counter = Arc::clone(&downloaded);
        let fetch = move || sender.send(hub.fetch(&ROBERTA, &|bytes| counter.store(bytes, Ordering::Relaxed)));
        std::thread::Builder::new().name("download".to_owned()).spawn(fetch)?;
        Ok(Self { downloaded, outcome })
    }
}

impl Job for Download {
    const KIND: &str = "download";
    type Memory = Transfer;

    async fn take_turn(&mut self, app: &App, _: &JobRecord, memory: &mut Option<Transfer>) -> Result<Turn> {
        let mut transfer = memory.take().map_or_else(|| Transfer::begin(app.host.hub.clone()), Ok)?;
        let Ok(outcome) = tokio::time::timeout(TURN, &mut transfer.outcome).await else {
            self.downloaded = transfer.downloaded.load(Ordering::Relaxed);
            *memory = Some(transfer);
            return Ok(Turn::default());
        };
        outcome.map_err(Error::internal)?.map_err(|why| Error::Invalid(format!("{why:#}")))?;
        Ok(Turn { is_last: true, batch: None })
    }
}

impl App {
    pub async fn encoder(&self) -> Result<EncoderStatus> {
        let bytes = ROBERTA.bytes();
        let absent =
            EncoderStatus { name: ROBERTA.repository, state: JobState::None, bytes, downloaded: 0, error: None };
        if self.host.hub.has(&ROBERTA) {
            return Ok(EncoderStatus { state: JobState::Done, downloaded: bytes, ..absent });
        }
        Ok(match self.stored_job::<Download>(None, ROBERTA.repository).await? {
            Some(stored) if stored.state != JobState::Done => EncoderStatus {
                state: stored.state,
                downloaded: stored.job.downloaded,
                error: stored.record.error,
                ..absent
            },
            _ => absent,
        })
    }

    /// Starts the download, unless it is under way or done. It goes on from whatever an earlier one left.
    pub async fn fetch_encoder(&self) -> Result<EncoderStatus> {
        if !self.host.hub.has(&ROBERTA) {
            let earlier = self.stored_job::<Download>(None, ROBERTA.repository).await?;
            let replaced = earlier.filter(|stored| !stored.state.is_active()).map(|stored| stored.record.id);
            self.queue_job(None, ROBERTA.repository, &Download::default(), replaced).await?;
        }
        self.encoder().await
    }
}
