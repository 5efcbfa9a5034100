//! The encoders that are in memory, so that models which read with the same one share it.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use anyhow::Result;
use candle_core::Device;

use crate::nn::Backend;

struct Loaded {
    adapters: Option<blake3::Hash>,
    device: Device,
    backend: Backend,
    encoder: Weak<dyn Any + Send + Sync>,
}

static LOADED: Mutex<Vec<Loaded>> = Mutex::new(Vec::new());

/// The device's RoBERTa with these adapters. It is loaded unless some model holds it already.
pub fn shared<Encoder: Any + Send + Sync>(
    adapters: Option<&[u8]>,
    device: &Device,
    backend: Backend,
    load: impl FnOnce() -> Result<Encoder>,
) -> Result<Arc<Encoder>> {
    let adapters = adapters.map(blake3::hash);
    let mut all = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    all.retain(|loaded| loaded.encoder.strong_count() > 0);
    let mut alike = all
        .iter()
        .filter(|loaded| loaded.adapters == adapters && loaded.backend == backend && loaded.device.same_device(device));
    if let Some(encoder) = alike.find_map(|loaded| loaded.encoder.upgrade()?.downcast().ok()) {
        return Ok(encoder);
    }
    let encoder = Arc::new(load()?);
    all.push(Loaded { adapters, device: device.clone(), backend, encoder: Arc::<Encoder>::downgrade(&encoder) });
    Ok(encoder)
}
