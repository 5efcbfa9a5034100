//! The built-in parser at work: on a text while a user waits, or on a comparison as a job.

mod catalogue;
mod jobs;
mod queue;
mod texts;

use self::catalogue::Catalogue;
use self::jobs::Jobs;
pub use self::jobs::{ParseJob, ParseJobRequest};
use self::queue::Queue;
pub use self::texts::{ParseRequest, Parsed};
use super::App;
use parselens_models::nn::Device;
use crate::pipeline::parse::card::ParserCard;

pub struct Parsers {
    catalogue: Catalogue,
    queue: Queue,
    jobs: Jobs,
}

impl Parsers {
    pub fn start(device: Device, given: &[String]) -> anyhow::Result<Self> {
        Ok(Self { catalogue: Catalogue::new(device, given)?, queue: Queue::new()?, jobs: Jobs::new() })
    }

    pub(super) fn forget(&self, id: &str) {
        self.jobs.cancel(id);
    }
}

impl App {
    /// The default is first.
    pub fn parsers(&self) -> Vec<ParserCard> {
        self.parsers.catalogue.cards()
    }
}
