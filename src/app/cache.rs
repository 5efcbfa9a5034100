//! What is kept in memory of the stored comparisons, within one budget.

use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use moka::future::Cache;
use moka::policy::EvictionPolicy;

use parselens_core::eval::roles::study::ModelChoice;
use parselens_core::eval::roles::study::report::StudyReport;
use parselens_core::eval::{Analysed, Comparison, Evaluation, Options};

/// The settings under which one comparison stays judged.
const SETTINGS_KEPT: usize = 6;

#[derive(PartialEq, Eq, Hash)]
pub struct StudyKey {
    pub settings: Options,
    pub choice: ModelChoice,
    /// The last batch of labels that the report covers.
    pub last_batch: i64,
}

/// A comparison with what has been derived from it. They leave the cache together, so nothing outlives the budget.
pub struct Loaded {
    pub comparison: Arc<Comparison>,
    pub evaluations: Cache<Options, Arc<Analysed>>,
    pub studies: Cache<StudyKey, Arc<StudyReport>>,
    /// What the evaluations' analyses held when they were last weighed.
    analyses: AtomicUsize,
}

fn settings_cache<K: Hash + Eq + Send + Sync + 'static, V: Clone + Send + Sync + 'static>() -> Cache<K, V> {
    Cache::builder().eviction_policy(EvictionPolicy::lru()).max_capacity(SETTINGS_KEPT as u64).build()
}

impl Loaded {
    pub fn new(comparison: Arc<Comparison>) -> Arc<Self> {
        Arc::new(Self {
            comparison,
            evaluations: settings_cache(),
            studies: settings_cache(),
            analyses: AtomicUsize::new(0),
        })
    }

    /// Analyses are made after an entry is cached. They are dropped if they take it past the whole budget. Returns
    /// whether its size has changed.
    pub async fn weigh_again(&self, budget: usize) -> bool {
        let now: usize = self.evaluations.iter().map(|(_, evaluation)| evaluation.kept_size()).sum();
        let before = self.analyses.swap(now, Ordering::Relaxed);
        if now > budget / 4 && self.heap_size() > budget {
            self.evaluations.invalidate_all();
            self.evaluations.run_pending_tasks().await;
            self.analyses.store(0, Ordering::Relaxed);
        }
        self.analyses.load(Ordering::Relaxed) != before
    }

    pub fn heap_size(&self) -> usize {
        const CACHES: usize = 256 << 10;
        let used = CACHES + self.comparison.heap_size() + SETTINGS_KEPT * Evaluation::heap_size(&self.comparison);
        let used = used + self.analyses.load(Ordering::Relaxed);
        // The allocator's pages are never quite full.
        used + used / 3
    }
}

/// A cache of at most `budget` bytes. No entry outweighs the whole, so that even a huge one is computed only once.
pub fn within<K: Hash + Eq + Send + Sync + 'static, V: Clone + Send + Sync + 'static>(
    budget: usize,
    size: fn(&K, &V) -> usize,
) -> Cache<K, V> {
    let kibibytes =
        move |key: &K, value: &V| u32::try_from(size(key, value).min(budget) >> 10).unwrap_or(u32::MAX).max(1);
    let cache = Cache::builder().eviction_policy(EvictionPolicy::lru()).support_invalidation_closures();
    cache.max_capacity((budget >> 10) as u64).weigher(kibibytes).build()
}
