//! Secrets, and who holds them. Ids grant reading; an edit token or the maker's cookie grants changing.

use super::{App, Error, Result};
use crate::store::Keys;

/// The secrets that a request came with.
#[derive(Debug, Clone, Default)]
pub struct Credentials {
    pub token: Option<String>,
    pub browser: Option<String>,
}

/// 128 random bits in hexadecimal.
pub fn secret() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// A fast hash will do, since a secret is random and too long to guess.
pub(super) fn hash(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_string()
}

pub(super) fn keys(token: Option<&str>, browser: Option<&str>) -> Keys {
    Keys { token: token.map(hash), browser: browser.map(hash) }
}

impl App {
    /// `None` if no comparison, suite, task or link has this id.
    pub async fn is_owner(&self, id: &str, credentials: &Credentials) -> Result<Option<bool>> {
        let keys = keys(credentials.token.as_deref(), credentials.browser.as_deref());
        let is_owner = self.store.is_owner(id, &keys).await?;
        // Whoever owns a comparison owns the links that were made from it, too.
        if is_owner == Some(false)
            && let Some(comparison) = self.store.link_origin(id).await?
        {
            return Ok(self.store.is_owner(&comparison, &keys).await?);
        }
        Ok(is_owner)
    }

    pub async fn has_private_link(&self, id: &str) -> Result<bool> {
        Ok(self.store.has_key(id).await?)
    }

    /// A new key for the private link of a comparison or a suite. It is shown once. If it replaces one, no browser but
    /// this one keeps its right, since the old link may have let others in.
    pub async fn replace_private_link(&self, id: &str, browser: Option<&str>) -> Result<String> {
        let key = secret()?;
        self.store.set_key(id, &keys(Some(&key), browser)).await?;
        Ok(key)
    }

    /// Lets a browser change a comparison from now on, if the token is right. Returns whether it is.
    pub async fn unlock(&self, id: &str, token: &str, browser: &str) -> Result<bool> {
        Ok(self.store.add_owner(id, &keys(Some(token), Some(browser))).await?)
    }
}
