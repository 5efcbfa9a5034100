//! A browser, looking at a site of its own.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use fantoccini::actions::{InputSource, KeyAction, KeyActions};
use fantoccini::elements::Element;
use fantoccini::wd::WebDriverCompatibleCommand;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{TestApp, eventually, items, text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Chromium,
    /// It has no DevTools commands, and so no console to check.
    Firefox,
}

/// One browser, with cookies and storage of its own.
pub struct Window {
    pub client: Client,
    kind: Kind,
    driver: Child,
    site: String,
    downloads: TempDir,
}

/// A window with a site of its own.
pub struct Browser {
    window: Window,
    pub app: TestApp,
}

impl std::ops::Deref for Browser {
    type Target = Window;

    fn deref(&self) -> &Window {
        &self.window
    }
}

impl Drop for Window {
    /// The driver leads a process group, so that a failed test leaves no Chromium behind.
    fn drop(&mut self) {
        let _ = Command::new("sh").args(["-c", &format!("kill -KILL -{}", self.driver.id())]).status();
        let _ = self.driver.wait();
    }
}

/// One of chromedriver's own commands.
#[derive(Debug)]
struct Extension {
    /// Within the session.
    path: &'static str,
    body: Value,
}

impl WebDriverCompatibleCommand for Extension {
    fn endpoint(&self, base: &url::Url, session: Option<&str>) -> Result<url::Url, url::ParseError> {
        base.join(&format!("session/{}/{}", session.unwrap(), self.path))
    }

    fn method_and_body(&self, _: &url::Url) -> (axum::http::Method, Option<String>) {
        (axum::http::Method::POST, Some(self.body.to_string()))
    }
}

impl Browser {
    pub async fn start() -> Self {
        let app = TestApp::new().await;
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let site = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, app.router.clone()).into_future());
        Self { window: Window::open(site).await, app }
    }
}

impl Window {
    pub async fn open(site: String) -> Self {
        Self::of_kind(Kind::Chromium, site).await
    }

    pub async fn of_kind(kind: Kind, site: String) -> Self {
        let program = if kind == Kind::Firefox { "geckodriver" } else { "chromedriver" };
        let downloads = TempDir::new().unwrap();
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let driver = Command::new(program)
            .arg(format!("--port={port}"))
            .stdout(Stdio::null())
            .process_group(0)
            .spawn()
            .unwrap_or_else(|_| panic!("{program} is needed"));
        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --window-size=1366,900";
        // Chromium's sandbox does not start for root.
        let is_root = downloads.path().metadata().unwrap().uid() == 0;
        let arguments: Vec<&str> = flags.split(' ').chain(is_root.then_some("--no-sandbox")).collect();
        let options = json!({
            "goog:chromeOptions": {"args": arguments, "prefs": {"download.default_directory": downloads.path()}},
            "goog:loggingPrefs": {"browser": "SEVERE"},
            "timeouts": {"script": 120_000},
        });
        let options = if kind == Kind::Firefox {
            json!({"moz:firefoxOptions": {"args": ["-headless", "--width=1366", "--height=900"]}, "unhandledPromptBehavior": "ignore"})
        } else {
            options
        };
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(options.as_object().unwrap().clone());
        let client =
            eventually("the browser", async || builder.connect(&format!("http://127.0.0.1:{port}")).await.ok()).await;
        client.goto(&site).await.unwrap();
        Self { client, kind, driver, site, downloads }
    }

    pub async fn go(&self, path: &str) {
        let site = if path.starts_with('/') { &self.site } else { "" };
        self.client.goto(&format!("{site}{path}")).await.unwrap();
    }

    pub async fn resize(&self, width: usize, height: usize) {
        let is_phone = width < 600;
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": is_phone});
        self.command("Emulation.setDeviceMetricsOverride", metrics).await;
        self.command("Emulation.setTouchEmulationEnabled", json!({"enabled": is_phone})).await;
    }

    pub async fn tap(&self, selector: &str) {
        self.find(selector).await;
        let place = format!(
            "const element = document.querySelector({selector:?});
             const middle = () => {{ const box = element.getBoundingClientRect(); return {{x: box.x + box.width / 2, y: box.y + box.height / 2}} }};
             const isCovered = () => !element.contains(document.elementFromPoint(middle().x, middle().y));
             if (isCovered()) element.scrollIntoView({{block: 'center', inline: 'center'}});
             return middle()"
        );
        let point = self.script(&place).await;
        self.command("Input.dispatchTouchEvent", json!({"type": "touchStart", "touchPoints": [point]})).await;
        self.command("Input.dispatchTouchEvent", json!({"type": "touchEnd", "touchPoints": []})).await;
    }

    pub async fn drop_files(&self, paths: &[PathBuf]) {
        self.find(".drop:not([hidden])").await;
        for kind in ["dragEnter", "dragOver", "drop"] {
            let dragged = json!({"items": [], "files": paths, "dragOperationsMask": 1});
            self.command("Input.dispatchDragEvent", json!({"type": kind, "x": 600, "y": 300, "data": dragged})).await;
        }
    }

    pub async fn type_in(&self, selector: &str, text: &str) {
        self.find(selector).await.send_keys(text).await.unwrap();
    }

    pub async fn choose(&self, name: &str, value: &str) {
        self.click(&format!("select[name={name}] option[value='{value}']")).await;
    }

    pub async fn click_text(&self, text: &str) {
        let path = format!("//*[self::a or self::button or self::summary][contains(normalize-space(), {text:?})]");
        eventually(text, async || self.client.find(Locator::XPath(&path)).await.ok()?.click().await.ok()).await;
    }

    /// Waits until a JavaScript expression is true.
    pub async fn until(&self, expression: &str) {
        let holds = async || {
            let value = self.client.execute(&format!("return {expression}"), Vec::new()).await.ok()?;
            (value == true).then_some(())
        };
        eventually(expression, holds).await;
    }

    pub async fn value(&self, selector: &str) -> String {
        self.find(selector).await.prop("value").await.unwrap().unwrap()
    }

    pub async fn find(&self, selector: &str) -> Element {
        eventually(selector, async || self.client.find(Locator::Css(selector)).await.ok()).await
    }

    pub async fn click(&self, selector: &str) {
        self.find(selector).await.click().await.unwrap();
    }

    pub async fn shows(&self, selector: &str, part: &str) {
        let has_text = async || {
            let element = self.client.find(Locator::Css(selector)).await.ok()?;
            let shown = element.text().await.ok()?;
            shown.contains(part).then_some(())
        };
        eventually(&format!("'{part}' in {selector}"), has_text).await;
    }

    pub async fn script(&self, script: &str) -> Value {
        self.client.execute(script, Vec::new()).await.unwrap()
    }

    /// Presses the keys of each chord together, wherever the focus is.
    pub async fn press(&self, chords: &[&[char]]) {
        let mut keys = KeyActions::new("keyboard".to_owned());
        for chord in chords {
            keys = chord.iter().fold(keys, |keys, &value| keys.then(KeyAction::Down { value }));
            keys = chord.iter().rev().fold(keys, |keys, &value| keys.then(KeyAction::Up { value }));
        }
        self.client.perform_actions(keys).await.unwrap();
    }

    pub async fn tab_to(&self, selector: &str) {
        for _ in 0..40 {
            if self.script(&format!("return document.activeElement.matches({selector:?})")).await == true {
                return;
            }
            self.press(&[&[fantoccini::key::Key::Tab.into()]]).await;
        }
        panic!("Tab does not reach {selector}");
    }

    pub async fn choose_files(&self, paths: &[PathBuf]) {
        let paths = paths.iter().map(|path| text(path)).collect::<Vec<_>>().join("\n");
        self.find(".drop:not([hidden]) input").await.send_keys(&paths).await.unwrap();
    }

    /// The text of the file with this extension, once it has been downloaded.
    pub async fn download(&self, extension: &str) -> String {
        let find = async || {
            let mut paths = self.downloads.path().read_dir().ok()?.flatten().map(|entry| entry.path());
            let path = paths.find(|path| path.extension().is_some_and(|found| found == extension))?;
            std::fs::read_to_string(path).ok().filter(|text| !text.is_empty())
        };
        eventually("the download", find).await
    }

    /// Sends a command of the DevTools protocol.
    pub async fn command(&self, name: &str, parameters: Value) -> Value {
        let command = Extension { path: "goog/cdp/execute", body: json!({"cmd": name, "params": parameters}) };
        self.client.issue_cmd(command).await.unwrap()
    }

    /// What the console has shown as errors since the last call.
    pub async fn console_errors(&self) -> Vec<String> {
        let command = Extension { path: "se/log", body: json!({"type": "browser"}) };
        let entries = self.client.issue_cmd(command).await.unwrap();
        items(&entries).iter().map(|entry| entry["message"].as_str().unwrap().to_owned()).collect()
    }

    pub async fn stop(&self) {
        if self.kind == Kind::Chromium {
            assert_eq!(self.console_errors().await, [""; 0]);
        }
        self.client.clone().close().await.unwrap();
    }
}
