//! What serving a parser and serving a role model have in common.

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use tokio::sync::OnceCell;

use super::{Error, Result};

/// A model that is loaded when first needed, so that the server starts at once.
pub struct Lazy<T>(Arc<OnceCell<Arc<T>>>);

impl<T: Send + Sync + 'static> Lazy<T> {
    pub fn new(loaded: Option<T>) -> Self {
        Self(Arc::new(OnceCell::new_with(loaded.map(Arc::new))))
    }

    pub fn is_loaded(&self) -> bool {
        self.0.initialized()
    }

    /// A failure is not remembered, so an encoder that is fetched later needs no restart.
    pub async fn get(&self, load: impl FnOnce() -> anyhow::Result<T> + Send + 'static) -> Result<Arc<T>> {
        let slot = Arc::clone(&self.0);
        let load = || load().map(Arc::new).map_err(Error::internal);
        // As a task of its own, the load outlives an impatient client, and so never runs twice at once.
        let task = tokio::spawn(async move {
            slot.get_or_try_init(async || tokio::task::spawn_blocking(load).await.map_err(Error::internal)?)
                .await
                .cloned()
        });
        task.await.map_err(Error::internal)?
    }
}

/// The name that a folder is offered under: its own.
pub fn served_name(folder: &Path) -> anyhow::Result<String> {
    let absolute = std::path::absolute(folder)?;
    let name = absolute.file_name().and_then(|name| name.to_str());
    Ok(name
        .with_context(|| format!("{}:1: give a path that ends in the folder's name", folder.display()))?
        .trim()
        .to_owned())
}

/// Pages go first, and yet a job still moves on a machine that is busy with other work.
pub fn lower_priority(_thread: usize) {
    // SAFETY: `nice` takes no pointer. On Linux it affects only the calling thread.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::nice(6);
    }
}
