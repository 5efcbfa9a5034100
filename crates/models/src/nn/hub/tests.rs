use std::cell::Cell;
use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, channel};

use super::*;

const FILE: PinnedFile = PinnedFile {
    name: "weights",
    bytes: 3,
    sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
};
const MODEL: Pinned = Pinned { repository: "maker/model", revision: "c1", files: &[FILE] };

enum Answer {
    /// The promised length, and the bytes that are sent before the connection is closed. Less than all three is a range.
    Body(usize, &'static str),
    /// Sends one byte of three, and keeps the connection open.
    Stall,
}

/// Serves each request's head on a port of its own, and returns the address.
fn serve(mut answer: impl FnMut(Vec<String>, TcpStream) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            answer(lines.take_while(|line| !line.is_empty()).collect(), stream);
        }
    });
    address
}

fn send(mut stream: &TcpStream, status_and_headers: &str, length: usize, body: &str) {
    write!(stream, "HTTP/1.1 {status_and_headers}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}")
        .unwrap();
}

/// As the real hub does, it names the commit only in a redirect to the host that has the file. That host gives the
/// answers in turn, and reports the range that each download asked for.
fn mock(answers: &'static [Answer], cache: &Path) -> (Hub, Receiver<String>) {
    let (ranges, asked) = channel();
    let mut answers = answers.iter();
    let mut stalled = Vec::new();
    let files = serve(move |head, stream| {
        assert_eq!(head[0], "GET /blob HTTP/1.1");
        assert!(!head.concat().contains("secret"), "the token left the hub");
        let _ = ranges.send(head.iter().find_map(|line| line.strip_prefix("range: bytes=")).unwrap().to_owned());
        match answers.next().unwrap() {
            Answer::Body(3, body) => send(&stream, "200 OK", 3, body),
            Answer::Body(length, body) => send(&stream, "206 Partial Content", *length, body),
            Answer::Stall => {
                send(&stream, "200 OK", 3, "a");
                stalled.push(stream);
            }
        }
    });
    let files = files.replace("127.0.0.1", "localhost");
    let hub = serve(move |head, stream| {
        assert!(head.contains(&"authorization: Bearer secret".to_owned()));
        let reply = match head[0].split(' ').nth(1).unwrap() {
            "/maker/model/resolve/c1/weights" | "/maker/model/resolve/main/weights" => {
                format!("302 Found\r\nX-Repo-Commit: c1\r\nLocation: http://{files}/blob")
            }
            path if path.starts_with("/renamed/") => {
                format!("307 Temporary Redirect\r\nLocation: {}", path.replace("/renamed/", "/maker/model/"))
            }
            _ => "404 Not Found".to_owned(),
        };
        send(&stream, &reply, 0, "");
    });
    let hub = Hub {
        cache: cache.to_owned(),
        endpoint: format!("http://{hub}/"),
        token: Some("secret".to_owned()),
        is_offline: false,
        stall_limit: Duration::from_secs(3),
    };
    (hub, asked)
}

#[test]
fn a_file_on_another_host_is_filed_under_the_commit_that_the_redirect_names() {
    let cache = tempfile::tempdir().unwrap();
    let (hub, _) = mock(&[Answer::Body(3, "abc")], cache.path());
    let path = hub.file("maker/model", "main", "weights").unwrap();
    assert_eq!(path, cache.path().join("models--maker--model/snapshots/c1/weights"));
    assert_eq!(std::fs::read(&path).unwrap(), b"abc");
    assert_eq!(hub.commit("renamed", "main", "weights").unwrap(), "c1");
    assert!(hub.file("maker/model", "main", "other").unwrap_err().to_string().contains("was not found"));
    assert_eq!(hub.offline().file("maker/model", "main", "weights").unwrap(), path);
}

fn failure(hub: &Hub) -> String {
    format!("{:#}", hub.fetch(&MODEL, &|_| {}).unwrap_err())
}

#[test]
fn a_stalled_or_cut_download_fails_and_the_next_goes_on_from_there() {
    let cache = tempfile::tempdir().unwrap();
    let (hub, ranges) = mock(&[Answer::Stall, Answer::Body(2, "b"), Answer::Body(1, "c")], cache.path());
    assert!(failure(&hub).contains("sent nothing for 3 seconds"));
    assert!(failure(&hub).contains("could not be downloaded"));
    assert!(hub.read(&MODEL, &FILE).unwrap_err().to_string().contains("has not been downloaded"));
    // The second of these asks the server for nothing.
    for _ in 0..2 {
        let arrived = Cell::new(0);
        hub.fetch(&MODEL, &|bytes| arrived.set(bytes)).unwrap();
        assert_eq!(arrived.get(), 3);
    }
    assert_eq!(ranges.try_iter().collect::<Vec<_>>(), ["0-", "1-", "2-"]);
    assert_eq!(std::fs::read(cache.path().join("models--maker--model/snapshots/c1/weights")).unwrap(), b"abc");
}

#[test]
fn a_wrong_or_damaged_file_is_refused_and_then_replaced() {
    let cache = tempfile::tempdir().unwrap();
    let (hub, _) = mock(&[Answer::Body(3, "abd"), Answer::Body(3, "abc")], cache.path());
    assert!(failure(&hub).contains("expected checksum"));
    assert_eq!(hub.folder(&MODEL).read_dir().unwrap().count(), 0);
    std::fs::write(hub.folder(&MODEL).join("weights"), "abd").unwrap();
    assert!(hub.read(&MODEL, &FILE).unwrap_err().to_string().contains("is damaged"));
    assert!(failure(&Hub { is_offline: true, ..hub.clone() }).contains("HF_HUB_OFFLINE"));
    hub.fetch(&MODEL, &|_| {}).unwrap();
    assert_eq!(hub.read(&MODEL, &FILE).unwrap(), b"abc");
}

#[test]
fn a_download_needs_no_lock_and_copes_with_a_mirror_that_ignores_ranges() {
    let cache = tempfile::tempdir().unwrap();
    let (hub, _) = mock(&[Answer::Body(3, "abc")], cache.path());
    std::fs::create_dir_all(hub.folder(&MODEL)).unwrap();
    let mut partial = File::create(hub.folder(&MODEL).join("weights.partial")).unwrap();
    partial.write_all(b"a").unwrap();
    // Any lock on the part, or in the cache's folder of locks, would now fail.
    if cfg!(unix) {
        partial.lock().unwrap();
    }
    std::fs::write(cache.path().join(".locks"), "").unwrap();
    assert_eq!(std::fs::read(hub.file("maker/model", "main", "weights").unwrap()).unwrap(), b"abc");
}

#[test]
fn a_tilde_is_the_home_folder() {
    let cache = |name: &str| Hub::from_variables(|asked| (asked == name).then(|| "~/hf".to_owned())).cache;
    let home = dirs::home_dir().unwrap();
    assert_eq!(cache("HF_HOME"), home.join("hf/hub"));
    assert_eq!(cache("HF_HUB_CACHE"), home.join("hf"));
    assert_eq!(cache("none"), home.join(".cache/huggingface/hub"));
}
