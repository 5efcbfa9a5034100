//! What goes on while nobody asks: expiry, jobs and tidying. Also the figures that monitoring reads, and stopping.

use std::time::Duration;

use moka::ops::compute::Op;

use super::{App, Result};
use parselens_models::nn::encoder::recent;

const DAY: i64 = 24 * 60 * 60;
const SWEEP_EVERY: Duration = Duration::from_secs(60);
const TIDY_EVERY: Duration = Duration::from_secs(1);
const PROBE_EVERY: Duration = Duration::from_secs(5);
const STUCK_AFTER: Duration = Duration::from_secs(120);

pub struct Usage {
    pub comparisons: u64,
    pub stored_bytes: u64,
    pub cached_bytes: u64,
}

impl App {
    /// When something made at a time will be deleted, both in seconds since 1970.
    pub fn expiry(&self, created_at: i64) -> Option<jiff::Timestamp> {
        jiff::Timestamp::from_second(created_at + i64::from(self.expire_days?) * DAY).ok()
    }

    /// Deletes what has expired by `now`, and returns how much.
    pub async fn expire(&self, now: jiff::Timestamp) -> Result<usize> {
        let Some(days) = self.expire_days else { return Ok(0) };
        let ids = self.store.expire(now.as_second() - i64::from(days) * DAY).await?;
        for id in &ids {
            self.forget(id).await;
        }
        Ok(ids.len())
    }

    async fn sweep(&self) {
        loop {
            match self.expire(jiff::Timestamp::now()).await {
                Ok(0) => {}
                Ok(count) => tracing::info!(count, "Deleted expired comparisons and links"),
                Err(error) => tracing::error!("Expiry failed: {error}"),
            }
            tokio::time::sleep(SWEEP_EVERY).await;
        }
    }

    /// Tells the cache what its entries weigh now, so that it makes room.
    async fn weigh_cache(&self) {
        for (key, loaded) in &self.comparisons {
            if loaded.weigh_again(self.comparison_bytes).await {
                let put_back =
                    async |entry: Option<moka::Entry<_, _>>| entry.map_or(Op::Nop, |entry| Op::Put(entry.into_value()));
                self.comparisons.entry((*key).clone()).and_compute_with(put_back).await;
            }
        }
        self.comparisons.run_pending_tasks().await;
    }

    async fn tidy(&self) {
        loop {
            tokio::time::sleep(TIDY_EVERY).await;
            self.weigh_cache().await;
            self.store.erase().await;
        }
    }

    async fn probe_workers(&self) {
        loop {
            tokio::time::sleep(PROBE_EVERY).await;
            self.workers.probe().await;
        }
    }

    pub fn is_stuck(&self) -> bool {
        self.workers.time_since_probe() > STUCK_AFTER
    }

    /// Runs until [`Self::stop`].
    pub async fn keep_up(&self) {
        let mut stopping = self.stopping.subscribe();
        let stopped = async {
            let _ = stopping.wait_for(|&is_stopping| is_stopping).await;
        };
        let chores = async {
            tokio::join!(self.sweep(), self.tidy(), self.probe_workers());
        };
        tokio::select! { () = stopped => {}, () = chores => {}, () = self.run_jobs() => {} }
    }

    pub async fn usage(&self) -> Result<Usage> {
        let (comparisons, stored_bytes) = self.store.usage().await?;
        self.weigh_cache().await;
        let cached_bytes = (self.comparisons.weighted_size() << 10) + self.tasks.cached_bytes();
        let cached_bytes =
            cached_bytes + self.role_queue.cached_bytes() + self.role_results.cached_bytes() + recent::bytes();
        Ok(Usage { comparisons, stored_bytes, cached_bytes })
    }

    pub async fn stop(&self) {
        self.stopping.send_replace(true);
        self.store.close().await;
    }
}
