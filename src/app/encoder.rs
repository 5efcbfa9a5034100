//! Downloads the encoder that the larger models need, in the background.

use serde::Serialize;
use tokio::sync::watch;
use utoipa::ToSchema;

use super::study::JobState;
use super::{App, Error, Result};
use parselens_models::nn::encoder::ROBERTA;
use parselens_models::nn::hub::Hub;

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

pub struct Download {
    hub: Hub,
    status: watch::Sender<EncoderStatus>,
}

impl EncoderStatus {
    fn new(state: JobState) -> Self {
        let downloaded = if state == JobState::Done { ROBERTA.bytes() } else { 0 };
        Self { name: ROBERTA.repository, state, bytes: ROBERTA.bytes(), downloaded, error: None }
    }
}

impl Download {
    pub fn new(hub: Hub) -> Self {
        Self { hub, status: watch::Sender::new(EncoderStatus::new(JobState::None)) }
    }
}

fn download(hub: &Hub, status: &watch::Sender<EncoderStatus>) {
    let outcome = hub.fetch(&ROBERTA, &|bytes| status.send_modify(|current| current.downloaded = bytes));
    status.send_modify(|current| match outcome {
        Ok(()) => current.state = JobState::None,
        Err(why) => {
            current.state = JobState::Failed;
            current.error = Some(format!("{why:#}"));
        }
    });
}

impl App {
    pub fn encoder(&self) -> EncoderStatus {
        let status = self.download.status.borrow().clone();
        match status.state {
            JobState::Running => status,
            _ if self.download.hub.has(&ROBERTA) => EncoderStatus::new(JobState::Done),
            JobState::Failed => status,
            _ => EncoderStatus::new(JobState::None),
        }
    }

    /// Starts the download, unless it is under way or done. It goes on from whatever an earlier one left.
    pub fn fetch_encoder(&self) -> Result<EncoderStatus> {
        if self.download.hub.has(&ROBERTA) {
            return Ok(self.encoder());
        }
        let hub = self.download.hub.clone();
        let status = self.download.status.clone();
        let is_started = status.send_if_modified(|current| {
            let is_idle = current.state != JobState::Running;
            if is_idle {
                *current = EncoderStatus::new(JobState::Running);
            }
            is_idle
        });
        // A thread of its own, since a task would keep the server from stopping until it is done.
        let thread = std::thread::Builder::new().name("download".to_owned());
        if is_started && let Err(why) = thread.spawn(move || download(&hub, &status)) {
            self.download.status.send_replace(EncoderStatus::new(JobState::None));
            return Err(Error::internal(why));
        }
        Ok(self.encoder())
    }
}
