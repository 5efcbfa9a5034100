//! The vectors of the sentences that were encoded lately. All encoders share one cache, and so one limit.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use anyhow::Result;
use indexmap::IndexMap;

/// An encoder's number, and a sentence's words.
type Key = (u64, Vec<String>);
type Cache = moka::sync::Cache<Key, Arc<[f32]>>;

/// At first enough for 43,000 words, so that a job's second stage and a user's edits seldom encode a sentence again.
static LIMIT: AtomicU64 = AtomicU64::new(128 << 20);
/// It lasts as long as some encoder does.
static CACHE: Mutex<Weak<Cache>> = Mutex::new(Weak::new());
static ENCODERS: AtomicU64 = AtomicU64::new(0);

/// Sets how many bytes may be kept. Call it before any encoder is loaded.
pub fn limit(bytes: usize) {
    LIMIT.store(bytes as u64, Ordering::Relaxed);
}

fn existing() -> Option<Arc<Cache>> {
    CACHE.lock().unwrap_or_else(PoisonError::into_inner).upgrade()
}

pub fn bytes() -> u64 {
    existing().map_or(0, |cache| cache.weighted_size())
}

/// The cache does not know whose each sentence is, so it forgets them all.
pub fn clear() {
    if let Some(cache) = existing() {
        cache.invalidate_all();
        cache.run_pending_tasks();
    }
}

fn weight((_, words): &Key, vectors: &Arc<[f32]>) -> u32 {
    let text: usize = words.iter().map(|word| size_of::<String>() + word.len()).sum();
    u32::try_from(text + size_of_val(&**vectors)).unwrap_or(u32::MAX)
}

/// One encoder's part of the cache.
pub(super) struct Recent {
    encoder: u64,
    cache: Arc<Cache>,
}

impl Recent {
    pub fn new() -> Self {
        let mut shared = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
        let cache = shared.upgrade().unwrap_or_else(|| {
            let builder = Cache::builder().max_capacity(LIMIT.load(Ordering::Relaxed)).weigher(weight);
            Arc::new(builder.eviction_policy(moka::policy::EvictionPolicy::lru()).build())
        });
        *shared = Arc::downgrade(&cache);
        Self { encoder: ENCODERS.fetch_add(1, Ordering::Relaxed), cache }
    }

    /// The vectors of each sentence. `compute` is given those that were not read lately, each once.
    pub fn vectors<Sentence, Word: AsRef<str>>(
        &self,
        sentences: &[Sentence],
        words: fn(&Sentence) -> &[Word],
        compute: impl FnOnce(&[&Sentence]) -> Result<Vec<Arc<[f32]>>>,
    ) -> Result<Vec<Arc<[f32]>>> {
        let key = |sentence| (self.encoder, words(sentence).iter().map(|word| word.as_ref().to_owned()).collect());
        let keys: Vec<Key> = sentences.iter().map(key).collect();
        let mut known = HashMap::new();
        let mut new = IndexMap::new();
        for (key, sentence) in keys.iter().zip(sentences) {
            if let Some(vectors) = self.cache.get(key) {
                known.insert(key, vectors);
            } else {
                new.insert(key, sentence);
            }
        }
        if !new.is_empty() {
            let computed = compute(&new.values().copied().collect::<Vec<_>>())?;
            for (key, vectors) in new.into_keys().zip(computed) {
                self.cache.insert(key.clone(), Arc::clone(&vectors));
                known.insert(key, vectors);
            }
        }
        Ok(keys.iter().map(|key| Arc::clone(&known[key])).collect())
    }
}
