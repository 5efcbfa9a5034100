//! The real process, when things go wrong around it.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::time::Duration;

use parselens::store::DATABASE_FILE;
use parselens_core::formats::InputFile;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};
use sqlx::ConnectOptions;
use tempfile::TempDir;

use crate::support::server::{Server, read_reply};
use crate::support::{TestApp, conllu, demo, form_data, items, run, text};

const API: &str = "/api/v1/comparisons";

#[derive(Debug, Clone, PartialEq)]
struct Listing {
    name: String,
    systems: usize,
}

impl Listing {
    fn new(name: &str, systems: usize) -> Self {
        Self { name: name.to_owned(), systems }
    }
}

/// Each comparison, by id.
type State = BTreeMap<String, Listing>;

/// What the server lists, once everything listed has been found whole.
fn stored(server: &Server, files: &[InputFile]) -> State {
    let list = server.get(&format!("{API}?per-page=1000")).expect(200).json();
    let check = |item: &Value| {
        let id = item["id"].as_str().unwrap();
        let systems = items(&item["systems"]).len();
        assert_eq!(items(&server.get(&format!("{API}/{id}/report")).expect(200).json()["systems"]).len(), systems);
        for file in &files[..=systems] {
            let name = file.name.trim_end_matches(".conllu");
            assert!(server.get(&format!("{API}/{id}/files/{name}")).bytes == file.bytes, "{name} of {id} differs");
        }
        (id.to_owned(), Listing::new(item["name"].as_str().unwrap(), systems))
    };
    items(&list["items"]).iter().map(check).collect()
}

/// Uploads, edits and deletes until the server is gone. `done` follows what it acknowledged, and `asked` is one step ahead.
fn work(server: &Server, files: &[InputFile], done: &mut State, asked: &mut State) -> io::Result<()> {
    loop {
        asked.clone_from(done);
        if done.len() > 2 {
            let (id, _) = asked.pop_first().unwrap();
            server.send(&format!("DELETE {API}/{id}"), &[], b"")?.expect(204);
            done.clone_from(asked);
        }
        asked.insert("new".to_owned(), Listing::new("first", 1));
        let created = server.multipart(API, &[("gold", &files[0]), ("system", &files[1])], &[("name", "first")])?;
        let id = created.expect(201).json()["id"].as_str().unwrap().to_owned();
        done.insert(id.clone(), Listing::new("first", 1));
        asked.clone_from(done);

        asked.insert(id.clone(), Listing::new("first", 3));
        server
            .multipart(&format!("{API}/{id}/systems"), &[("system", &files[2]), ("system", &files[3])], &[])?
            .expect(201);
        done.clone_from(asked);

        asked.insert(id.clone(), Listing::new("second", 3));
        let json = [("content-type", "application/json")];
        server.send(&format!("PATCH {API}/{id}"), &json, br#"{"name": "second"}"#)?.expect(200);
        done.clone_from(asked);
    }
}

#[test]
fn killed_a_hundred_times_it_loses_nothing_and_shows_nothing_half_stored() {
    let folder = TempDir::new().unwrap();
    let files = demo();
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(7);
    let mut done = State::new();
    let mut asked = State::new();
    let mut changes = 0;
    for round in 0..=100 {
        let server = Server::start(folder.path(), &[]);
        let found = stored(&server, &files);
        // An upload that was never answered has an id that nobody knows.
        let known = |(id, listing): (&String, &Listing)| {
            (if done.contains_key(id) { id.clone() } else { "new".to_owned() }, listing.clone())
        };
        let seen: State = found.iter().map(known).collect();
        assert!(seen == done || seen == asked, "round {round}: {found:?} is neither {done:?} nor {asked:?}");
        done.clone_from(&found);
        let delay = Duration::from_micros(random.random_range(0..150_000));
        std::thread::scope(|scope| {
            scope.spawn(|| work(&server, &files, &mut done, &mut asked));
            std::thread::sleep(delay);
            server.signal("KILL");
        });
        changes += usize::from(done != found);
    }
    assert!(changes >= 10, "only {changes} rounds got anything done");
}

/// A limit on the size of files fails writes as a full disk does, and can be lifted from outside.
#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_gives_a_clear_error_and_service_resumes() {
    let folder = TempDir::new().unwrap();
    let files = demo();
    let server = Server::start_after("trap '' XFSZ; ulimit -S -f 1024", folder.path(), &[]);
    let upload = || server.multipart(API, &[("gold", &files[0]), ("system", &files[1])], &[]).unwrap();
    let mut accepted = 0;
    let refused = loop {
        match upload() {
            reply if reply.status == 201 && accepted < 500 => accepted += 1,
            reply => break reply.expect(507).json(),
        }
    };
    assert_eq!(refused["detail"], "the server's disk is full; nothing was stored");
    assert!(accepted > 0 && stored(&server, &files).len() == accepted);

    let unlimited = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the new limit outlives the call, and no old one is asked for.
    let status = unsafe { libc::prlimit(server.id() as i32, libc::RLIMIT_FSIZE, &unlimited, std::ptr::null_mut()) };
    assert_eq!(status, 0);
    upload().expect(201);
    assert_eq!(stored(&server, &files).len(), accepted + 1);
}

#[cfg(target_os = "linux")]
mod backup {
    use std::path::Path;
    use std::process::{Child, Command, Stdio};

    use super::*;

    /// Far more than SQLite's cache holds, so that the copy grows on disk while the padding is being copied.
    const PADDING_BYTES: u64 = 32 << 20;

    /// `parselens backup` as a process, and the folder that it writes to.
    struct Backup {
        child: Child,
        folder: TempDir,
    }

    impl Drop for Backup {
        fn drop(&mut self) {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }

    impl Backup {
        fn start(data: &Path) -> Self {
            let folder = TempDir::new().unwrap();
            let target = folder.path().join(DATABASE_FILE);
            let child = Command::new(env!("CARGO_BIN_EXE_parselens"))
                .args(["backup", text(&target), "--data-dir", text(data)])
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            Self { child, folder }
        }

        /// A backup that is seen to stand still in the middle of the padding. One that gets further is thrown away.
        fn suspended_midway(data: &Path) -> Self {
            for _ in 0..100 {
                let mut backup = Self::start(data);
                if backup.suspend_midway() {
                    return backup;
                }
            }
            panic!("no backup could be suspended midway");
        }

        fn suspend_midway(&mut self) -> bool {
            while !self.is_midway() {
                if let Some(status) = self.child.try_wait().unwrap() {
                    assert!(status.success(), "the backup failed: {status}");
                    return false;
                }
                std::thread::sleep(Duration::from_micros(200));
            }
            self.signal(libc::SIGSTOP);
            let stopped_or_ended = libc::WSTOPPED | libc::WEXITED | libc::WNOWAIT;
            // SAFETY: zeros are a valid `siginfo_t`, and it outlives the call. `WNOWAIT` leaves the child to be reaped.
            let status = unsafe {
                let mut details: libc::siginfo_t = std::mem::zeroed();
                libc::waitid(libc::P_PID, self.child.id(), &mut details, stopped_or_ended)
            };
            assert_eq!(status, 0);
            self.is_midway()
        }

        /// Whether the unfinished copy has some of the padding, and not all.
        fn is_midway(&self) -> bool {
            for entry in self.folder.path().read_dir().unwrap() {
                if let Ok(copy) = entry.unwrap().path().join("copy").metadata() {
                    return (PADDING_BYTES / 32..PADDING_BYTES).contains(&copy.len());
                }
            }
            false
        }

        fn signal(&self, signal: libc::c_int) {
            // SAFETY: the child has not been reaped, so the id is still its own.
            assert_eq!(unsafe { libc::kill(self.child.id() as i32, signal) }, 0);
        }
    }

    /// Lengthens a comparison's row with white space in its JSON. Comparisons are copied before their files.
    async fn pad(data: &Path, id: &str) {
        let options = sqlx::sqlite::SqliteConnectOptions::new().filename(data.join(DATABASE_FILE));
        let mut connection = options.connect().await.unwrap();
        let empty_list = format!("[{}]", " ".repeat(PADDING_BYTES as usize));
        let update = sqlx::query("UPDATE comparisons SET skipped = ? WHERE id = ?").bind(empty_list).bind(id);
        assert_eq!(update.execute(&mut connection).await.unwrap().rows_affected(), 1);
        sqlx::Connection::close(connection).await.unwrap();
    }

    #[tokio::test]
    async fn taken_during_edits_it_opens_whole_and_has_none_of_them() {
        let folder = TempDir::new().unwrap();
        let files = demo();
        let server = Server::start(folder.path(), &[]);
        let upload = || {
            let created = server.multipart(API, &[("gold", &files[0]), ("system", &files[1])], &[]).unwrap();
            created.expect(201).json()["id"].as_str().unwrap().to_owned()
        };
        let padded = upload();
        let edited = upload();
        let deleted = upload();
        let before = stored(&server, &files);
        pad(folder.path(), &padded).await;

        let mut backup = Backup::suspended_midway(folder.path());
        server.multipart(&format!("{API}/{edited}/systems"), &[("system", &files[2])], &[]).unwrap().expect(201);
        let json = [("content-type", "application/json")];
        server.send(&format!("PATCH {API}/{edited}"), &json, br#"{"name": "second"}"#).unwrap().expect(200);
        server.send(&format!("DELETE {API}/{deleted}"), &[], b"").unwrap().expect(204);
        let added = upload();
        assert!(backup.is_midway(), "the edits did not overlap the backup");
        backup.signal(libc::SIGCONT);
        assert!(backup.child.wait().unwrap().success());

        assert_eq!(stored(&Server::start(backup.folder.path(), &[]), &files), before);
        let after = stored(&server, &files);
        assert_eq!(after[&edited], Listing::new("second", 2));
        assert!(after.contains_key(&added) && !after.contains_key(&deleted));

        let target = backup.folder.path().join(DATABASE_FILE);
        let again = run(&["backup", text(&target), "--data-dir", text(folder.path())]);
        assert!(again.status == 1 && again.err.contains("exists already"), "{}", again.err);
    }
}

#[tokio::test]
async fn a_database_from_a_newer_version_is_refused_untouched() {
    let folder = TestApp::new().await.stop().await;
    let path = folder.path().join(DATABASE_FILE);
    let mut connection = sqlx::sqlite::SqliteConnectOptions::new().filename(&path).connect().await.unwrap();
    let insert = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) VALUES (999, '', 1, x'', 0)";
    sqlx::query(insert).execute(&mut connection).await.unwrap();
    sqlx::Connection::close(connection).await.unwrap();
    let before = std::fs::read(&path).unwrap();
    let result = run(&["serve", "--addr", "127.0.0.1:0", "--data-dir", text(folder.path())]);
    assert!(result.status == 1 && result.err.contains("newer version"), "{}", result.err);
    assert!(std::fs::read(&path).unwrap() == before);
}

#[test]
fn stopping_lets_an_upload_finish() {
    let folder = TempDir::new().unwrap();
    let files = demo();
    let server = Server::start(folder.path(), &[]);
    let body = form_data(&[("gold", &files[0]), ("system", &files[1])], &[]);
    let mut stream = server.begin(&format!("POST {API}"), &[("content-type", TestApp::FORM_DATA)], body.len()).unwrap();
    stream.write_all(&body[..100]).unwrap();
    server.get("/").expect(200);
    server.signal("TERM");
    while server.send("GET /healthz", &[], b"").is_ok() {
        std::thread::sleep(Duration::from_millis(10));
    }
    stream.write_all(&body[100..]).unwrap();
    read_reply(stream).unwrap().expect(201);
    assert!(server.finish().contains("has stopped"));
    assert_eq!(stored(&Server::start(folder.path(), &[]), &files).len(), 1);
}

#[test]
fn a_client_that_stalls_is_given_up() {
    let folder = TempDir::new().unwrap();
    let server = Server::start(folder.path(), &["--timeout-seconds", "1"]);
    let mut silent = std::net::TcpStream::connect(("127.0.0.1", server.port)).unwrap();
    let stalled = server.begin(&format!("POST {API}"), &[("content-type", TestApp::FORM_DATA)], 1000).unwrap();
    for stream in [&silent, &stalled] {
        stream.set_read_timeout(Some(Duration::from_secs(25))).unwrap();
    }
    read_reply(stalled).unwrap().expect(408);
    silent.read_to_end(&mut Vec::new()).unwrap();
}

#[test]
fn another_address_is_hosted_and_its_log_and_metrics_hold_no_secret() {
    let folder = TempDir::new().unwrap();
    let server = Server::start(folder.path(), &["--addr", "0.0.0.0:0", "--log-format", "json"]);
    server.get(API).expect(403);
    let created = server.multipart(API, &[("system", &conllu("one", "Confidential/0/root"))], &[]).unwrap().expect(201);
    let [id, token] = ["id", "edit_token"].map(|name| created.json()[name].as_str().unwrap().to_owned());
    let page = server.get(&format!("/c/{id}/sentences?q=form%3DConfidential")).expect(200);
    server.get(&format!("/c/{id}/{token}")).expect(404);
    server
        .send(&format!("DELETE {API}/{id}"), &[("authorization", &format!("Bearer {token}"))], b"")
        .unwrap()
        .expect(204);
    let metrics = server.get("/metrics").expect(200);
    server.signal("TERM");
    let log = server.finish();
    for secret in [&id, &token, "Confidential"] {
        assert!(!log.contains(secret) && !metrics.text().contains(secret), "{secret}");
    }
    assert!(
        metrics.text().contains(r#"parselens_requests_total{method="GET",route="/c/{id}/sentences",status="200"} 1"#)
    );
    let mut lines = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let line = lines.find(|line| line["span"]["id"] == page.header("x-request-id")).unwrap();
    assert_eq!(json!([line["route"], line["status"]]), json!(["/c/{id}/sentences", 200]));
}

#[test]
fn a_client_that_is_still_sending_gets_its_refusal() {
    let folder = TempDir::new().unwrap();
    let server = Server::start(folder.path(), &["--max-file-mib", "1"]);
    let large = InputFile::new("large", vec![b'a'; 40 << 20]);
    server.multipart(API, &[("system", &large)], &[]).unwrap().expect(413);
}

#[test]
fn many_connections_leave_the_database_its_files() {
    // Only a soft limit can be raised. Under a hard one, the surplus connections wait.
    for (limit, idle) in [("-S -n 256", 250), ("-n 256", 100)] {
        let folder = TempDir::new().unwrap();
        let files = demo();
        let server = Server::start_after(&format!("ulimit {limit}"), folder.path(), &[]);
        let first = server.begin(
            &format!("POST {API}"),
            &[("content-type", TestApp::FORM_DATA)],
            form_data(&[("gold", &files[0])], &[]).len(),
        );
        let connect = |_| std::net::TcpStream::connect(("127.0.0.1", server.port)).unwrap();
        let mut others: Vec<_> = (0..idle).map(connect).collect();
        server.get("/").expect(200);
        others.extend((idle..250).map(connect));
        let mut first = first.unwrap();
        first.write_all(&form_data(&[("gold", &files[0])], &[])).unwrap();
        read_reply(first).unwrap().expect(201);
    }
}
