//! What a teacher made of a portion of text, kept in a file so that a pass resumes and serves the next run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// In the user's cache.
pub fn usual_folder() -> Result<PathBuf> {
    Ok(dirs::cache_dir().context("there is no cache folder; set XDG_CACHE_HOME")?.join("parselens").join("taught"))
}

/// What `make` gives, now or in an earlier run. `sources` must hold all that it depends on.
pub fn kept<T: Serialize + DeserializeOwned>(
    folder: &Path,
    sources: &impl Serialize,
    make: impl FnOnce() -> Result<T>,
) -> Result<T> {
    const LEVEL: i32 = 3;
    let path = folder.join(format!("{}.json.zst", &blake3::hash(&serde_json::to_vec(sources)?).to_hex()[..32]));
    if path.is_file() {
        let read = || -> Result<T> { Ok(serde_json::from_slice(&zstd::decode_all(std::fs::File::open(&path)?)?)?) };
        return read().with_context(|| format!("{}:1: the file is damaged; remove it", path.display()));
    }
    let made = make()?;
    let write = || -> Result<()> {
        let partial = path.with_extension(format!("{}.partial", std::process::id()));
        std::fs::create_dir_all(folder)?;
        std::fs::write(&partial, zstd::encode_all(&serde_json::to_vec(&made)?[..], LEVEL)?)?;
        Ok(std::fs::rename(partial, &path)?)
    };
    write().with_context(|| format!("{}:1: the file cannot be written", path.display()))?;
    Ok(made)
}
