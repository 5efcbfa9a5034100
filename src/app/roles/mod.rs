//! The role labeller at work: on one sentence while a user waits, or on a whole comparison as a job.

mod catalogue;
mod causes;
mod jobs;
mod queue;
mod sentence;

use std::path::PathBuf;

use self::catalogue::Catalogue;
use self::jobs::Jobs;
use self::queue::Queue;
use super::App;
use parselens_models::nn::{Device, recent};
use crate::pipeline::roles::card::ModelCard;

pub struct Roles {
    catalogue: Catalogue,
    queue: Queue,
    jobs: Jobs,
}

impl Roles {
    pub fn start(device: Device, folders: &[PathBuf], cache_bytes: usize) -> anyhow::Result<Self> {
        let eighth = cache_bytes / 8;
        recent::limit(3 * eighth);
        let queue = Queue::start(eighth)?;
        let jobs = Jobs::new(4 * eighth)?;
        Ok(Self { catalogue: Catalogue::new(device, folders)?, queue, jobs })
    }

    pub(super) fn forget(&self, id: &str) {
        self.queue.forget(id);
        self.jobs.forget(id);
        recent::clear();
    }

    pub(super) fn cached_bytes(&self) -> u64 {
        self.queue.cached_bytes() + self.jobs.cached_bytes() + recent::bytes()
    }
}

impl App {
    pub fn models(&self) -> Vec<ModelCard> {
        self.roles.catalogue.cards()
    }
}
