//! A bounded queue in front of the threads that do heavy work.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::gate::{Client, Gate};
use super::{Error, Result};
use parselens_core::corpus::Interrupt;

const WAITING: usize = 256;
/// Reading whole files may take this many times as long as other work.
pub(super) const READING_DEADLINES: u32 = 10;

/// Stops the work when its caller goes, whether that has left or has given up.
struct InterruptOnDrop(Interrupt);

impl Drop for InterruptOnDrop {
    fn drop(&mut self) {
        self.0.raise();
    }
}

pub(super) async fn within<T>(deadline: Option<Duration>, work: impl Future<Output = T>) -> Result<T> {
    match deadline {
        Some(deadline) => tokio::time::timeout(deadline, work).await.map_err(|_| Error::TooSlow(deadline)),
        None => Ok(work.await),
    }
}

/// Pages go first, and yet these threads still move on a machine that is busy with other work.
pub(super) fn background_pool(name: &'static str) -> anyhow::Result<Arc<rayon::ThreadPool>> {
    let lower_priority = |_| {
        // SAFETY: `nice` takes no pointer. On Linux it affects only the calling thread.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::nice(6);
        }
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .thread_name(move |index| format!("{name}-{index}"))
        .start_handler(lower_priority);
    Ok(Arc::new(pool.build()?))
}

pub struct Workers {
    gate: Gate,
    /// Reading files has a gate of its own, so that uploads cannot keep a page waiting.
    reading_gate: Gate,
    readers: Arc<rayon::ThreadPool>,
    /// When a probe last came back.
    answered: Mutex<Instant>,
}

impl Workers {
    pub fn new() -> anyhow::Result<Self> {
        let readers = rayon::ThreadPoolBuilder::new().thread_name(|index| format!("reader-{index}")).build()?;
        // More than the cores, so that a few long pieces of work cannot hold up all the short ones.
        let gate = || Gate::new(4 * rayon::current_num_threads().max(2), WAITING);
        Ok(Self {
            gate: gate(),
            reading_gate: gate(),
            readers: Arc::new(readers),
            answered: Mutex::new(Instant::now()),
        })
    }

    /// For reading whole files. It has threads of its own, so that no page's parallel work queues behind it.
    pub async fn read<T: Send + 'static>(&self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let readers = Arc::clone(&self.readers);
        let deadline = Client::current().deadline.map(|usual| usual * READING_DEADLINES);
        Self::start(&self.reading_gate, deadline, move |interrupt| readers.install(|| interrupt.run(work))).await
    }

    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        Self::start(&self.gate, Client::current().deadline, |interrupt| interrupt.run(work)).await
    }

    async fn start<T: Send + 'static>(
        gate: &Gate,
        deadline: Option<Duration>,
        work: impl FnOnce(Interrupt) -> Option<Result<T>> + Send + 'static,
    ) -> Result<T> {
        let place = gate.enter().await?;
        let guard = InterruptOnDrop(Interrupt::default());
        let interrupt = guard.0.clone();
        // The place goes with the work, which runs on until its next look at the interrupt.
        let running = tokio::task::spawn_blocking(move || {
            let _place = place;
            work(interrupt)
        });
        let joined = within(deadline, running).await?;
        match joined.map_err(Error::internal)? {
            Some(outcome) => outcome,
            // The work was interrupted.
            None => Err(Error::Busy),
        }
    }

    /// Runs an empty job, to check that both pools answer.
    pub async fn probe(&self) {
        let through_pool = || Ok(rayon::join(|| (), || ()));
        if self.run(through_pool).await.is_ok() && self.read(through_pool).await.is_ok() {
            *self.answered.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
        }
    }

    /// The time since a probe last came back.
    pub fn time_since_probe(&self) -> Duration {
        self.answered.lock().unwrap_or_else(PoisonError::into_inner).elapsed()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_full_queue_answers_at_once_and_then_recovers() {
        let workers = Workers { gate: Gate::new(1, 0), ..Workers::new().unwrap() };
        let (release, wait) = std::sync::mpsc::channel::<()>();
        let second = async {
            let refused = workers.run(|| Ok(())).await;
            drop(release);
            refused
        };
        let (first, second) = tokio::join!(biased; workers.run(move || Ok(wait.recv().is_err())), second);
        assert!(matches!((first, second), (Ok(true), Err(Error::Busy))));
        assert!(workers.run(|| Ok(())).await.is_ok());
    }

    #[tokio::test]
    async fn a_page_does_not_wait_for_files_that_are_being_read() {
        let workers = Workers { gate: Gate::new(1, 0), reading_gate: Gate::new(1, 0), ..Workers::new().unwrap() };
        let _reading = workers.reading_gate.enter().await.unwrap();
        assert!(matches!(workers.read(|| Ok(())).await, Err(Error::Busy)));
        assert!(workers.run(|| Ok(())).await.is_ok());
    }

    fn endless() -> Result<()> {
        loop {
            Interrupt::current().check();
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    #[tokio::test]
    async fn work_stops_when_its_client_leaves_or_its_deadline_passes() {
        let workers = Workers { gate: Gate::new(1, 1), ..Workers::new().unwrap() };
        let soon = Duration::from_millis(20);
        assert!(tokio::time::timeout(soon, workers.read(endless)).await.is_err());
        let impatient = Client { address: None, deadline: Some(soon) };
        assert!(matches!(impatient.served(workers.run(endless)).await, Err(Error::TooSlow(_))));
        assert!(workers.run(|| Ok(())).await.is_ok());
    }

    #[tokio::test]
    async fn stuck_workers_answer_no_probe() {
        let workers = Workers { gate: Gate::new(1, 0), ..Workers::new().unwrap() };
        let place = workers.gate.enter().await.unwrap();
        let answered = || *workers.answered.lock().unwrap();
        let before = answered();
        workers.probe().await;
        assert_eq!(answered(), before);
        drop(place);
        workers.probe().await;
        assert!(answered() > before);
    }
}
