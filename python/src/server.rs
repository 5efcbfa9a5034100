//! The service, on loopback and on threads of the Python process.

use std::path::PathBuf;
use std::sync::Arc;

use parselens::app::{App, Config, NewComparison};
use parselens::pipeline::Upload;
use parselens::web::{self, Options, Site};
use parselens_core::formats::Limits;
use pyo3::prelude::*;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use crate::calls::run;
use crate::comparison::Comparison;
use crate::inputs::limits;

#[pyclass(frozen)]
pub struct Server {
    /// It is never dropped: that would wait for its threads, which a forked process does not have.
    runtime: &'static Runtime,
    site: Arc<Site>,
    #[pyo3(get)]
    port: u16,
}

#[pymethods]
impl Server {
    #[new]
    fn new(py: Python<'_>, data_dir: PathBuf) -> PyResult<Self> {
        run(py, move || {
            let runtime: &Runtime = Box::leak(Box::new(Runtime::new()?));
            // Whatever could be compared can be shown.
            let limits = Limits { comparison_bytes: usize::MAX / 2, systems: 100_000, ..limits() };
            runtime.block_on(async {
                let listener = TcpListener::bind("127.0.0.1:0").await?;
                let port = listener.local_addr()?.port();
                let app = App::start(Config { limits, ..Config::new(&data_dir) }).await?;
                let site = Site::start(app, Options::new(false));
                tokio::spawn(web::serve(listener, Arc::clone(&site), std::future::pending()));
                Ok(Self { runtime, site, port })
            })
        })
    }

    /// Stores a comparison, and returns its id.
    fn add(&self, py: Python<'_>, comparison: &Comparison) -> PyResult<String> {
        let runtime = self.runtime;
        let site = Arc::clone(&self.site);
        let upload = Arc::clone(&comparison.upload);
        run(py, move || {
            let new = NewComparison { upload: Upload::clone(&upload), ..NewComparison::default() };
            Ok(runtime.block_on(site.app.create(new, None))?.record.id)
        })
    }
}
