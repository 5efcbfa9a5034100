//! Who a participant is. Their token comes before their first try, so it holds their unfinished work, and a reply that
//! is lost locks nobody out.

use super::names::{folded, name_key};
use crate::app::access::{hash, secret};
use crate::app::{App, Result};
use crate::store::{Invitation, Person};

/// The hexadecimal digits of a token that are random. The other eight follow from them and from the task.
const RANDOM_DIGITS: usize = 24;

fn completed(task: &str, random: &str) -> String {
    format!("{random}{}", &hash(&format!("{task}{random}"))[..8])
}

/// Nothing is stored until it is used.
pub fn new_token(task: &str) -> Result<String> {
    Ok(completed(task, &secret()?[..RANDOM_DIGITS]))
}

/// Tells one from a mistyped link, and from a secret for something else that a program sends with every request.
fn is_token_of(task: &str, token: &str) -> bool {
    token.get(..RANDOM_DIGITS).is_some_and(|random| completed(task, random) == token)
}

pub(super) fn invitation(task: &str, name: &str, name_key: String) -> Result<Invitation> {
    let token = new_token(task)?;
    Ok(Invitation { name: name.to_owned(), name_key, token_hash: hash(&token), token })
}

/// Whoever holds a token for a task.
#[derive(Clone)]
pub struct Participant {
    pub token: String,
    /// Once they have handed in, or are on the roster.
    pub(super) person: Option<Person>,
}

impl Participant {
    pub fn new(task: &str) -> Result<Self> {
        Ok(Self { token: new_token(task)?, person: None })
    }

    pub fn name(&self) -> Option<&str> {
        self.person.as_ref().map(|person| person.name.as_str())
    }

    pub fn tries(&self) -> u32 {
        self.person.as_ref().map_or(0, |person| person.tries)
    }

    /// Tells them from others without giving their right, so that a page can say whose it is.
    pub fn mark(&self) -> String {
        hash(&hash(&self.token))[..32].to_owned()
    }

    /// Like `mark`, but the same under a new private link. Only someone with a name has one.
    pub fn lasting_mark(&self) -> Option<String> {
        self.person.as_ref().map(|person| hash(&format!("{} {}", person.id, person.name_key))[..32].to_owned())
    }
}

impl App {
    /// `None` for what is no token of this task, or has been replaced.
    pub async fn participant(&self, task: &str, token: Option<&str>) -> Result<Option<Participant>> {
        let Some(token) = token else { return Ok(None) };
        let person = self.store.person_with_token(task, &hash(token)).await?;
        let is_known =
            person.is_some() || (is_token_of(task, token) && !self.store.is_replaced(task, &hash(token)).await?);
        Ok(is_known.then(|| Participant { token: token.to_owned(), person }))
    }

    /// Someone who was stored with an invisible character in their key is found by their exact name.
    pub(super) async fn person_named(&self, task: &str, name: &str) -> Result<Option<Person>> {
        match self.store.person_named(task, &folded(name)).await? {
            None => Ok(self.store.person_named(task, &name_key(name)).await?),
            found => Ok(found),
        }
    }
}
