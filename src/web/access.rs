//! Who is asking, and whether they may. In personal mode, whoever gets past `guard` may do anything.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::{FromRequestParts, RawPathParams, Request, State};
use axum::http::header::{AUTHORIZATION, COOKIE, HOST, SET_COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderName, StatusCode};
use axum::middleware::Next;
use axum::response::{AppendHeaders, Response};

use super::Site;
use super::problem::{Problem, Reply};
use crate::app::Error;
use crate::app::access::{Credentials, secret};
use crate::app::tasks::Giver;

const COOKIE_NAME: &str = "parselens-browser";
const ENTRY_COOKIE: &str = "parselens-entry";
/// The longest that browsers keep a cookie. Each upload renews it.
const COOKIE_SECONDS: u32 = 400 * 24 * 60 * 60;

/// Who may use a route in hosted mode.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Anyone who knows its address, and so the id in it.
    Anyone,
    /// Whoever has the edit token or the cookie for the first id in its path.
    Owner,
    /// Nobody.
    Personal,
}

pub struct Visitor {
    pub credentials: Credentials,
    /// The scheme and host that it reached the site by.
    pub origin: String,
    /// Its token as a participant, from the cookie that is sent only to one task's pages.
    pub entry: Option<String>,
}

impl<S: Sync> FromRequestParts<S> for Visitor {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let header = |name: HeaderName| parts.headers.get(name).and_then(|value| value.to_str().ok());
        let bearer = header(AUTHORIZATION)
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        // Another site's cookie on the same host may hold any bytes.
        let cookie = |name: &str| {
            let cookies =
                parts.headers.get_all(COOKIE).iter().flat_map(|value| value.as_bytes().split(|&byte| byte == b';'));
            let mut values =
                cookies.filter_map(|cookie| str::from_utf8(cookie).ok()?.trim().strip_prefix(name)?.strip_prefix('='));
            values
                .find(|value| value.len() == 32 && value.bytes().all(|byte| byte.is_ascii_hexdigit()))
                .map(str::to_owned)
        };
        let scheme =
            if header(HeaderName::from_static("x-forwarded-proto")) == Some("https") { "https" } else { "http" };
        Ok(Self {
            credentials: Credentials {
                token: bearer.map(|(_, token)| token.trim().to_owned()),
                browser: cookie(COOKIE_NAME),
            },
            origin: format!("{scheme}://{}", header(HOST).unwrap_or("localhost")),
            entry: cookie(ENTRY_COOKIE),
        })
    }
}

pub type SetCookie = AppendHeaders<Option<(HeaderName, String)>>;

impl Visitor {
    fn set_cookie(&self, name: &str, value: Option<&str>, path: &str) -> SetCookie {
        let (seconds, value) = value.map_or((0, ""), |value| (COOKIE_SECONDS, value));
        let secure = if self.origin.starts_with("https:") { "; Secure" } else { "" };
        AppendHeaders(Some((
            SET_COOKIE,
            format!("{name}={value}; Path={path}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}"),
        )))
    }
}

impl Site {
    pub(super) async fn may_change(&self, id: &str, visitor: &Visitor) -> Reply<bool> {
        Ok(!self.options.is_hosted || self.app.is_owner(id, &visitor.credentials).await? == Some(true))
    }

    /// The secret by which a browser owns what it makes, and the header that gives it that. Personal mode needs none.
    pub(super) fn identify(&self, visitor: &Visitor) -> Reply<(Option<String>, SetCookie)> {
        if !self.options.is_hosted {
            return Ok((None, AppendHeaders(None)));
        }
        let browser = visitor.credentials.browser.clone().map_or_else(secret, Ok)?;
        let cookie = visitor.set_cookie(COOKIE_NAME, Some(&browser), &self.urls.path("/"));
        Ok((Some(browser), cookie))
    }

    /// Makes a browser the holder of a participant's token for a task, or of none.
    pub(super) fn remember_entry(&self, visitor: &Visitor, task: &str, token: Option<&str>) -> SetCookie {
        visitor.set_cookie(ENTRY_COOKIE, token, &self.urls.task(task, ""))
    }

    /// A page asks before it gives gold away. A program cannot be asked, and is told instead.
    pub(super) fn giver(&self, visitor: &Visitor, has_agreed: bool) -> Giver {
        Giver { browser: self.listed_browser(visitor).map(str::to_owned), has_agreed }
    }

    /// The browser whose things are listed, where not everything is.
    pub(super) fn listed_browser<'a>(&self, visitor: &'a Visitor) -> Option<&'a str> {
        self.options.is_hosted.then(|| visitor.credentials.browser.as_deref().unwrap_or_default())
    }
}

pub async fn check(
    State((site, access)): State<(Arc<Site>, Access)>,
    visitor: Visitor,
    path: RawPathParams,
    request: Request,
    next: Next,
) -> Reply<Response> {
    let is_way_in =
        ["/key", "/unlock"].iter().any(|end| request.uri().path().ends_with(end)) && path.iter().count() == 1;
    let comparison = path.iter().find(|&(name, _)| name == "id").filter(|_| site.options.is_hosted && !is_way_in);
    // The address of a comparison would lead a participant to its gold.
    let access = match comparison {
        Some((_, id)) if access == Access::Anyone && site.app.hides_gold(id).await? => Access::Owner,
        _ => access,
    };
    match access {
        Access::Personal if site.options.is_hosted && request.uri().path().ends_with("/encoder") => {
            Err(Problem::new(StatusCode::FORBIDDEN, "a hosted server downloads nothing for its visitors")
                .advising("Whoever runs it can get the encoder with the command parselens srl models --fetch."))
        }
        Access::Personal if site.options.is_hosted => {
            Err(Problem::new(StatusCode::FORBIDDEN, "a hosted server lists no comparisons or suites")
                .advising("Keep the id that an upload returns."))
        }
        Access::Owner if site.options.is_hosted => {
            let (name, id) = path.iter().next().unwrap_or_default();
            let Credentials { token, browser } = &visitor.credentials;
            let status = match site.app.is_owner(id, &visitor.credentials).await? {
                Some(true) => return Ok(next.run(request).await),
                None if name == "task" => return Err(Error::NotFound("task").into()),
                None if name != "id" => return Err(Error::NotFound("link").into()),
                None if ["/s/", "/api/v1/suites/"]
                    .iter()
                    .any(|start| request.uri().path().starts_with(&site.urls.path(start))) =>
                {
                    return Err(Error::NotFound("suite").into());
                }
                None => return Err(Error::NotFound("comparison").into()),
                Some(false) if token.is_none() && browser.is_none() => StatusCode::UNAUTHORIZED,
                Some(false) => StatusCode::FORBIDDEN,
            };
            Err(Problem::new(status, if request.method().is_safe() { "only whoever made this may see this part of it" } else { "only whoever made this may change it" })
                .advising("Use the browser that made it or its private link, or send its edit token as Authorization: Bearer TOKEN."))
        }
        _ => Ok(next.run(request).await),
    }
}
