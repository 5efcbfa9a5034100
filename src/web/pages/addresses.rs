//! What a table needs from the page that it is on, be that a comparison's or a suite's.

use crate::web::params::Params;
use crate::web::urls::Urls;
use parselens_core::render::table::Link;

pub trait Addresses: Send + Sync {
    fn urls(&self) -> &Urls;

    fn params(&self) -> &Params;

    /// Where a figure leads.
    fn link(&self, link: &Link) -> String;

    /// This page with other parameters.
    fn page_with(&self, params: &Params) -> String;

    /// The parameters that decide what a download holds.
    fn download_params(&self) -> Params;

    /// An address of the API, below that of the comparison or suite.
    fn download(&self, path: &str, params: &Params) -> String;
}
