//! The download of the encoder, with its progress, and then the way back to the page that needed it.

use askama::Template;
use axum::body::Bytes;
use axum::response::{IntoResponse, Redirect, Response};

use super::render;
use crate::app::jobs::EncoderStatus;
use crate::app::jobs::JobState;
use crate::web::State;
use crate::web::params::Params;
use crate::web::problem::Reply;
use crate::web::urls::Urls;

#[derive(Template)]
#[template(path = "encoder.html")]
struct EncoderPage<'a> {
    urls: &'a Urls,
    status: EncoderStatus,
    back: &'a str,
    /// This page's own address.
    here: String,
}

fn megabytes(bytes: &u64) -> u64 {
    bytes / 1_000_000
}

/// Browsers read `//name` and `/\name` as another site, and drop tabs and line breaks from an address.
fn is_on_this_site(address: &str) -> bool {
    address.starts_with('/')
        && !address.starts_with("//")
        && address.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
}

fn address(urls: &Urls, params: &Params) -> String {
    format!("{}{}", urls.path("/encoder"), params.only(&["back"]))
}

pub async fn show(site: State, params: Params) -> Reply<Response> {
    let status = site.app.encoder().await?;
    let back = params.get("back").filter(|back| is_on_this_site(back));
    if let Some(back) = back.filter(|_| status.state == JobState::Done) {
        return Ok(Redirect::to(back).into_response());
    }
    let urls = &site.urls;
    let here = address(&site.urls, &params);
    Ok(render(&EncoderPage { urls, status, back: back.unwrap_or_default(), here })?.into_response())
}

pub async fn fetch(site: State, body: Bytes) -> Reply<Redirect> {
    site.app.fetch_encoder().await?;
    Ok(Redirect::to(&address(&site.urls, &Params::parse(&body))))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_way_back_never_leaves_the_site() {
        assert!(super::is_on_this_site("/c/demo/roles?model=large"));
        for address in ["", "c/demo", "//example.org", "/\\example.org", "/\t/example.org", "https://example.org", "/é"]
        {
            assert!(!super::is_on_this_site(address), "{address}");
        }
    }
}
