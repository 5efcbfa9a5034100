//! A bounded queue in front of the thread that labels single sentences, and a cache behind it.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use tokio::sync::oneshot;

use crate::app::{Error, Result, cache};
use crate::pipeline::roles::plan::{cost, full_cost};
use parselens_models::srl::{Labelled, Model, Request};

const QUEUE_LENGTH: usize = 32;
/// A batch takes waiting jobs until it has this many words, counted for each predicate and tree.
const BATCH_WORDS: usize = 10_000;

struct Waiting {
    model: Arc<Model>,
    requests: Arc<[Request]>,
    reply: oneshot::Sender<Result<Vec<Labelled>>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    /// The id of a comparison or a link.
    id: String,
    model: String,
    requests: Arc<[Request]>,
}

/// On whose behalf a model is asked.
pub struct Asker<'a> {
    /// The comparison or link that the answers are deleted with.
    pub id: &'a str,
    pub name: &'a str,
    pub model: Arc<Model>,
}

pub struct Queue {
    sender: SyncSender<Waiting>,
    cache: moka::future::Cache<Key, Arc<Vec<Labelled>>>,
    /// Each waiting request holds a reading lock, so taking the writing lock is to wait until none is left.
    waiting: tokio::sync::RwLock<()>,
}

/// Labels jobs that are all for one model.
fn run(batch: Vec<Waiting>, pool: &rayon::ThreadPool) {
    let requests: Vec<Request> = batch.iter().flat_map(|job| job.requests.iter().cloned()).collect();
    let label = || pool.install(|| batch[0].model.labeller.label(&requests));
    // A panic fails this batch, by dropping its replies, and the thread lives on.
    let Ok(labelled) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(label)) else { return };
    let mut labelled = labelled.map(Vec::into_iter).map_err(Error::internal);
    for job in batch {
        let answer = match &mut labelled {
            Ok(all) => Ok(all.take(job.requests.len()).collect()),
            Err(error) => Err(error.clone()),
        };
        let _ = job.reply.send(answer);
    }
}

fn work(jobs: &Receiver<Waiting>, pool: &rayon::ThreadPool) {
    while let Ok(first) = jobs.recv() {
        let mut words = full_cost(&first.model, &first.requests);
        let mut waiting = vec![first];
        while words < BATCH_WORDS {
            let Ok(job) = jobs.try_recv() else { break };
            words += full_cost(&job.model, &job.requests);
            waiting.push(job);
        }
        waiting.retain(|job| !job.reply.is_closed());
        while let Some(model) = waiting.first().map(|job| Arc::clone(&job.model)) {
            run(waiting.extract_if(.., |job| Arc::ptr_eq(&job.model, &model)).collect(), pool);
        }
    }
}

impl Queue {
    pub fn start(cache_bytes: usize) -> anyhow::Result<Self> {
        let (sender, jobs) = sync_channel(QUEUE_LENGTH);
        // The model has threads of its own, so that scoring never waits behind it.
        let pool = rayon::ThreadPoolBuilder::new().thread_name(|index| format!("roles-{index}")).build()?;
        std::thread::Builder::new().name("roles".to_owned()).spawn(move || work(&jobs, &pool))?;
        Ok(Self::with_sender(sender, cache_bytes))
    }

    fn with_sender(sender: SyncSender<Waiting>, cache_bytes: usize) -> Self {
        let size = |key: &Key, _: &_| {
            let requests = &key.requests;
            let words: usize = requests.iter().map(|request| request.words.len() * (1 + request.trees.len())).sum();
            1024 + 50 * words + 16 * cost(requests)
        };
        Self { sender, cache: cache::within(cache_bytes, size), waiting: tokio::sync::RwLock::default() }
    }

    pub fn cached_bytes(&self) -> u64 {
        self.cache.weighted_size() << 10
    }

    pub fn forget(&self, id: &str) {
        let id = id.to_owned();
        // This fails only for a cache that was built without support for it.
        let _ = self.cache.invalidate_entries_if(move |key, _| key.id == id);
    }

    /// Waits until no single sentence is being labelled.
    pub async fn wait_until_idle(&self) {
        let _idle = self.waiting.write().await;
    }

    pub async fn label(&self, asker: &Asker<'_>, requests: Arc<[Request]>) -> Result<Arc<Vec<Labelled>>> {
        let Asker { id, name, model } = asker;
        let ask = async {
            let _waiting = self.waiting.read().await;
            let (reply, answer) = oneshot::channel();
            self.sender
                .try_send(Waiting { model: Arc::clone(model), requests: Arc::clone(&requests), reply })
                .map_err(|_| Error::Busy)?;
            answer.await.map_err(Error::internal)?.map(Arc::new)
        };
        let key = Key { id: (*id).to_owned(), model: (*name).to_owned(), requests: Arc::clone(&requests) };
        self.cache.try_get_with(key, ask).await.map_err(Arc::unwrap_or_clone)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pipeline::models::Loadable;
    use parselens_models::nn::Device;
    use parselens_models::nn::Host;
    use parselens_models::srl::Predicate;
    use parselens_models::srl::Tree;
    use parselens_models::srl::Trust;

    fn asker(name: &str) -> Asker<'_> {
        let model = Model::open(&Model::find(name).unwrap(), &Host::from_environment(Device::CPU)).unwrap();
        Asker { id: "id", name, model: Arc::new(model) }
    }

    #[tokio::test]
    async fn a_full_queue_is_busy_at_once() {
        let (sender, _unserved) = sync_channel(0);
        let answer = Queue::with_sender(sender, 1 << 20).label(&asker("compact"), Arc::new([])).await;
        assert!(matches!(answer, Err(Error::Busy)));
    }

    #[tokio::test]
    async fn jobs_that_wait_together_each_get_their_own_model() {
        let (sender, jobs) = sync_channel(2);
        let queue = Queue::with_sender(sender, 1 << 20);
        let askers = ["compact", "framenet"].map(asker);
        let requests: Arc<[Request]> = Arc::new([Request {
            words: ["She", "bought", "a", "car"].map(str::to_owned).into(),
            predicates: vec![Predicate { word: 1, frame: Some("Commerce_buy".to_owned()) }],
            trees: vec![(Tree::None, Trust::Doubt)],
        }]);
        let serve = async {
            tokio::task::yield_now().await;
            std::thread::spawn(move || work(&jobs, &rayon::ThreadPoolBuilder::new().build().unwrap()));
        };
        let ask = |index: usize| queue.label(&askers[index], Arc::clone(&requests));
        let (first, second, ()) = tokio::join!(ask(0), ask(1), serve);
        assert_eq!(
            [first, second].map(|answer| answer.unwrap()[0][0].by_predicate[0][0].role.clone()),
            ["ARG0", "Buyer"]
        );
    }
}
