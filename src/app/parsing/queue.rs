//! A bounded queue in front of the parser's threads. Texts take turns, a batch each, so a short one never waits long.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, Semaphore, SemaphorePermit};

use crate::app::workers::background_pool;
use crate::app::{Error, Result};
use crate::pipeline;
use crate::pipeline::parse::{Batch, Parsing};

/// The most requests that are being parsed at one time.
const PLACES: usize = 16;
/// A turn takes a fraction of a second.
const BATCH_WORDS: usize = 1_500;

pub struct Queue {
    places: Semaphore,
    turn: Arc<Mutex<()>>,
    pool: Arc<rayon::ThreadPool>,
}

pub struct Finished<T> {
    pub gathered: T,
    /// What is left of the file.
    pub rest: Parsing,
    /// The time that the parser itself took.
    pub spent: Duration,
}

/// What comes back from the parser's threads after one batch.
struct AfterBatch<T> {
    parsing: Parsing,
    gathered: T,
    flow: ControlFlow<()>,
    took: Duration,
}

impl Queue {
    pub fn new() -> anyhow::Result<Self> {
        Ok(Self { places: Semaphore::new(PLACES), turn: Arc::default(), pool: background_pool("parser")? })
    }

    /// A request's place, which it holds until it has all its batches.
    pub fn admit(&self) -> Result<SemaphorePermit<'_>> {
        self.places.try_acquire().map_err(|_| Error::Busy)
    }

    /// Does a short piece of work on the parser's threads, when its turn comes.
    pub async fn take_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> pipeline::Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = Arc::clone(&self.turn).lock_owned().await;
        let pool = Arc::clone(&self.pool);
        let in_turn = move || {
            let _turn = turn;
            pool.install(work)
        };
        Ok(tokio::task::spawn_blocking(in_turn).await.map_err(Error::internal)??)
    }

    /// The next batch, in one turn.
    pub async fn next_batch(&self, parsing: Parsing) -> Result<Finished<Option<Batch>>> {
        let keep_one = |kept: &mut Option<Batch>, batch: Batch| {
            *kept = Some(batch);
            Ok(ControlFlow::Break(()))
        };
        self.parse(parsing, None, keep_one).await
    }

    /// Parses a file, and hands each batch to `add` on the parser's threads, until that breaks off. Returns `gathered` as
    /// `add` has left it. Dropping the future ends the work with its batch.
    pub async fn parse<T: Send + 'static>(
        &self,
        mut parsing: Parsing,
        mut gathered: T,
        add: fn(&mut T, Batch) -> pipeline::Result<ControlFlow<()>>,
    ) -> Result<Finished<T>> {
        let mut spent = Duration::ZERO;
        loop {
            let work = move || {
                let began = Instant::now();
                let batch = parsing.next_batch(BATCH_WORDS)?;
                let took = began.elapsed();
                let flow = match batch {
                    Some(batch) => add(&mut gathered, batch)?,
                    None => ControlFlow::Break(()),
                };
                Ok(AfterBatch { parsing, gathered, flow, took })
            };
            let after = self.take_turn(work).await?;
            parsing = after.parsing;
            gathered = after.gathered;
            spent += after.took;
            if after.flow.is_break() {
                return Ok(Finished { gathered, rest: parsing, spent });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_queue_is_busy_at_once_and_then_recovers() {
        let queue = Queue::new().unwrap();
        let mut places: Vec<_> = (0..PLACES).map(|_| queue.admit().unwrap()).collect();
        assert!(matches!(queue.admit(), Err(Error::Busy)));
        places.pop();
        assert!(queue.admit().is_ok());
    }
}
