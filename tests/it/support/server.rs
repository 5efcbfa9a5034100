//! `parselens serve` as a process of its own, and just enough HTTP to talk to it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;

use axum::http::{HeaderMap, HeaderName};
use parselens_core::formats::InputFile;

use super::{Reply, TestApp, form_data, text};

pub struct Server {
    child: Child,
    log: Option<JoinHandle<String>>,
    pub port: u16,
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Server {
    pub fn start(folder: &Path, options: &[&str]) -> Self {
        Self::start_after("", folder, options)
    }

    /// `setup` runs first, in the shell that then becomes the server.
    pub fn start_after(setup: &str, folder: &Path, options: &[&str]) -> Self {
        let address = if options.contains(&"--addr") { &[][..] } else { &["--addr", "127.0.0.1:0"] };
        let mut child = Command::new("sh")
            .args(["-c", &format!("{setup}\nexec \"$@\""), "sh", env!("CARGO_BIN_EXE_parselens"), "serve"])
            .args(["--data-dir", text(folder)])
            .args(address)
            .args(options)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut errors = BufReader::new(child.stderr.take().unwrap());
        let mut log = String::new();
        let port = loop {
            assert!(errors.read_line(&mut log).unwrap() > 0, "the server did not start: {log}");
            if let Some((_, address)) = log.split_once("is ready at http://") {
                break address.split([':', '/']).nth(1).unwrap().parse().unwrap();
            }
        };
        let log = std::thread::spawn(move || errors.read_to_string(&mut log).map(|_| log).unwrap());
        Self { child, log: Some(log), port }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, name: &str) {
        assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.id())]).status().unwrap().success());
    }

    /// Waits for a clean exit, and returns the log.
    pub fn finish(mut self) -> String {
        let status = self.child.wait().unwrap();
        let log = self.log.take().unwrap().join().unwrap();
        assert!(status.success(), "{log}");
        log
    }

    /// Sends a request's head, for a body of `length` bytes.
    pub fn begin(&self, request: &str, headers: &[(&str, &str)], length: usize) -> io::Result<TcpStream> {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port))?;
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        // In HTTP/1.0, a reply ends where its connection does.
        let head = format!("{request} HTTP/1.0\r\nHost: localhost\r\nContent-Length: {length}\r\n{headers}\r\n");
        stream.write_all(head.as_bytes())?;
        Ok(stream)
    }

    pub fn send(&self, request: &str, headers: &[(&str, &str)], body: &[u8]) -> io::Result<Reply> {
        let mut stream = self.begin(request, headers, body.len())?;
        stream.write_all(body)?;
        read_reply(stream)
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send(&format!("GET {path}"), &[], b"").unwrap()
    }

    pub fn multipart(&self, path: &str, files: &[(&str, &InputFile)], fields: &[(&str, &str)]) -> io::Result<Reply> {
        self.send(&format!("POST {path}"), &[("content-type", TestApp::FORM_DATA)], &form_data(files, fields))
    }
}

pub fn read_reply(mut stream: TcpStream) -> io::Result<Reply> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes)?;
    let end = bytes.windows(4).position(|window| window == b"\r\n\r\n").ok_or(io::ErrorKind::UnexpectedEof)?;
    let head = str::from_utf8(&bytes[..end]).unwrap();
    let header = |line: &str| {
        line.split_once(": ").map(|(name, value)| (name.parse::<HeaderName>().unwrap(), value.parse().unwrap()))
    };
    let headers: HeaderMap = head.lines().skip(1).filter_map(header).collect();
    let reply = Reply { status: head[9..12].parse().unwrap(), headers, bytes: bytes[end + 4..].to_vec() };
    let is_cut = reply.headers.get("content-length").is_some_and(|length| *length != reply.bytes.len().to_string());
    if is_cut { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(reply) }
}
