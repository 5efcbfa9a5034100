//! The whole site, on a database of its own, without a socket.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, Request};
use http_body_util::BodyExt;
use parselens::app::{App, Config};
use parselens::web::{Options, Site, router};
use parselens_core::formats::{InputFile, Limits};
use serde_json::Value;
use tempfile::TempDir;
use tower::ServiceExt;

pub struct TestApp {
    pub router: Router,
    pub folder: TempDir,
    pub site: Arc<Site>,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Reply {
    pub fn text(&self) -> &str {
        std::str::from_utf8(&self.bytes).unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap_or_else(|_| panic!("not JSON: {}", self.text()))
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", String::from_utf8_lossy(&self.bytes));
        self
    }
}

/// A multipart body of the type [`TestApp::FORM_DATA`].
pub fn form_data(files: &[(&str, &InputFile)], fields: &[(&str, &str)]) -> Vec<u8> {
    let mut body = Vec::new();
    let files = files
        .iter()
        .map(|(part, file)| (format!("name=\"{part}\"; filename=\"{}\"", file.name), file.bytes.as_slice()));
    for (disposition, bytes) in
        files.chain(fields.iter().map(|(name, value)| (format!("name=\"{name}\""), value.as_bytes())))
    {
        body.extend(
            [
                format!("--boundary7\r\nContent-Disposition: form-data; {disposition}\r\n\r\n").as_bytes(),
                bytes,
                b"\r\n",
            ]
            .concat(),
        );
    }
    body.extend(b"--boundary7--\r\n");
    body
}

impl TestApp {
    pub const FORM_DATA: &str = "multipart/form-data; boundary=boundary7";

    pub async fn new() -> Self {
        Self::with("", Limits::DEFAULT).await
    }

    pub async fn with(prefix: &str, limits: Limits) -> Self {
        Self::open(TempDir::new().unwrap(), prefix, limits).await
    }

    pub async fn open(folder: TempDir, prefix: &str, limits: Limits) -> Self {
        let options =
            Options { prefix: prefix.to_owned(), hosts: vec!["lab.example".to_owned()], ..Options::new(false) };
        Self::start(folder, options, |config| config.limits = limits).await
    }

    pub async fn start(folder: TempDir, options: Options, configure: impl FnOnce(&mut Config)) -> Self {
        let mut config = Config::new(folder.path());
        config.host.hub = config.host.hub.offline();
        configure(&mut config);
        let site = Site::start(App::start(config).await.unwrap(), options);
        Self { router: router(&site), folder, site }
    }

    pub async fn stop(self) -> TempDir {
        self.site.app.stop().await;
        self.folder
    }

    pub async fn restart(self) -> Self {
        Self::open(self.stop().await, "", Limits::DEFAULT).await
    }

    pub async fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: impl Into<Body>) -> Reply {
        let request = headers
            .iter()
            .fold(Request::builder().method(method).uri(path), |request, (name, value)| request.header(*name, *value));
        let (parts, body) = self.router.clone().oneshot(request.body(body.into()).unwrap()).await.unwrap().into_parts();
        Reply {
            status: parts.status.as_u16(),
            headers: parts.headers,
            bytes: body.collect().await.unwrap().to_bytes().into(),
        }
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &[], "").await
    }

    pub async fn json(&self, path: &str) -> Value {
        self.get(path).await.expect(200).json()
    }

    pub async fn send_json(&self, method: &str, path: &str, body: Value) -> Reply {
        self.send(method, path, &[("content-type", "application/json")], body.to_string()).await
    }

    pub async fn form(&self, path: &str, body: &str) -> Reply {
        self.send("POST", path, &[("content-type", "application/x-www-form-urlencoded")], body.to_owned()).await
    }

    pub async fn multipart(&self, path: &str, files: &[(&str, &InputFile)], fields: &[(&str, &str)]) -> Reply {
        self.send("POST", path, &[("content-type", Self::FORM_DATA)], form_data(files, fields)).await
    }

    /// Uploads gold and then the systems.
    pub async fn upload(&self, files: &[InputFile], fields: &[(&str, &str)]) -> Reply {
        let parts: Vec<_> =
            files.iter().enumerate().map(|(index, file)| (if index == 0 { "gold" } else { "system" }, file)).collect();
        self.multipart("/api/v1/comparisons", &parts, fields).await
    }

    /// A new comparison's page and API paths.
    pub async fn create(&self, files: &[InputFile]) -> (String, String) {
        let created = self.upload(files, &[]).await.expect(201);
        (created.json()["url"].as_str().unwrap().to_owned(), created.header("location").to_owned())
    }
}
