//! Bounds how much is under way at once, and how much of that is for one client.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{Error, Result};

/// On whose behalf a request's work is done. Work in the background has no client and no deadline.
#[derive(Debug, Clone, Copy, Default)]
pub struct Client {
    /// `None` where the server has one user, who may take all of it.
    pub address: Option<IpAddr>,
    /// How long one piece of work may take.
    pub deadline: Option<Duration>,
}

tokio::task_local! {
    static CLIENT: Client;
}

impl Client {
    pub async fn served<T>(self, request: impl Future<Output = T>) -> T {
        CLIENT.scope(self, request).await
    }

    pub(super) fn current() -> Self {
        CLIENT.try_with(|client| *client).unwrap_or_default()
    }
}

struct Places {
    admitted: Arc<Semaphore>,
    running: Arc<Semaphore>,
}

impl Places {
    fn new(running: usize, waiting: usize) -> Arc<Self> {
        Arc::new(Self {
            admitted: Arc::new(Semaphore::new(running + waiting)),
            running: Arc::new(Semaphore::new(running)),
        })
    }
}

/// It is held until it is dropped.
pub struct Place {
    _permits: Vec<OwnedSemaphorePermit>,
    _among: Vec<Arc<Places>>,
}

/// How many may run and wait for one client, which leaves some for the others.
struct Share {
    running: usize,
    waiting: usize,
}

/// Lets so many in at a time, lets so many more wait, and turns the rest away at once.
pub struct Gate {
    all: Arc<Places>,
    share: Share,
    clients: Mutex<HashMap<IpAddr, Weak<Places>>>,
}

impl Gate {
    pub fn new(running: usize, waiting: usize) -> Self {
        let share = Share { running: (running - running.div_ceil(4)).max(1), waiting: waiting - waiting / 8 };
        Self { all: Places::new(running, waiting), share, clients: Mutex::default() }
    }

    fn places_of(&self, address: IpAddr) -> Arc<Places> {
        let mut clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        clients.retain(|_, places| places.strong_count() > 0);
        let known = clients.get(&address).and_then(Weak::upgrade);
        let places = known.unwrap_or_else(|| Places::new(self.share.running, self.share.waiting));
        clients.insert(address, Arc::downgrade(&places));
        places
    }

    pub async fn enter(&self) -> Result<Place> {
        let for_client = Client::current().address.map(|address| self.places_of(address));
        let among = Vec::from_iter(for_client.into_iter().chain([Arc::clone(&self.all)]));
        let mut permits = Vec::new();
        for places in &among {
            permits.push(Arc::clone(&places.admitted).try_acquire_owned().map_err(|_| Error::Busy)?);
        }
        for places in &among {
            permits.push(Arc::clone(&places.running).acquire_owned().await.map_err(Error::internal)?);
        }
        Ok(Place { _permits: permits, _among: among })
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn one_client_leaves_places_for_the_others() {
        let gate = Gate::new(4, 0);
        let enter = |last: u8| {
            let client = Client { address: Some([192, 0, 2, last].into()), deadline: None };
            client.served(gate.enter()).now_or_never().unwrap()
        };
        let greedy: Vec<Place> = std::iter::from_fn(|| enter(1).ok()).collect();
        assert_eq!(greedy.len(), 3);
        assert!(enter(2).is_ok());
        drop(greedy);
        assert!(enter(1).is_ok());
    }
}
