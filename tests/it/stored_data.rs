//! What is in the data folder: deleting, damage, backups, and databases that other builds made.

use std::path::Path;

use parselens::store::DATABASE_FILE;
use parselens_core::formats::InputFile;
use rand::{Rng, SeedableRng};
use sqlx::migrate::{Migration, MigrationType};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, SqlSafeStr, SqliteConnection};
use tempfile::TempDir;

use crate::support::server::Server;
use crate::support::{TestApp, conllu, eventually, project, run, text};

const API: &str = "/api/v1/comparisons";

/// A treebank that does not compress, of about 20 bytes a word when stored.
fn noise(name: &str, seed: u64, words: usize) -> InputFile {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let sentences: Vec<String> = (0..words).map(|_| format!("x{:032x}/0/root", random.random::<u128>())).collect();
    conllu(name, &sentences.join(" | "))
}

async fn connect(folder: &Path) -> SqliteConnection {
    SqliteConnectOptions::new().filename(folder.join(DATABASE_FILE)).connect().await.unwrap()
}

fn holds(folder: &Path, piece: &[u8]) -> bool {
    // The log's index holds no content, and closing it here would drop this process's read lock on it.
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = paths.filter(|path| !text(path).ends_with("-shm")).filter_map(|path| std::fs::read(path).ok());
    files.into_iter().any(|bytes| bytes.windows(piece.len()).any(|window| window == piece))
}

fn upload(server: &Server, file: &InputFile) -> Result<String, u16> {
    let reply = server.multipart(API, &[("gold", file)], &[]).unwrap();
    if reply.status == 201 { Ok(reply.header("location").to_owned()) } else { Err(reply.status) }
}

#[tokio::test]
async fn a_delete_during_a_long_read_holds_up_no_writer_and_is_erased_afterwards() {
    let folder = TempDir::new().unwrap();
    let server = Server::start(folder.path(), &[]);
    let secret = upload(&server, &noise("confidential", 1, 5000)).unwrap();
    let kept = upload(&server, &noise("kept", 2, 5000)).unwrap();
    let mut reader = connect(folder.path()).await;
    let mut reading = reader.begin().await.unwrap();
    let bytes: Vec<u8> =
        sqlx::query_scalar("SELECT bytes FROM files ORDER BY id").fetch_one(&mut *reading).await.unwrap();
    let pieces = [&bytes[100..132], &bytes[50_000..50_016], &bytes[80_000..80_016], b"confidential"];

    server.send(&format!("DELETE {secret}"), &[], b"").unwrap().expect(204);
    upload(&server, &noise("meanwhile", 3, 10)).unwrap();
    assert!(pieces.iter().all(|piece| holds(folder.path(), piece)));
    reading.commit().await.unwrap();
    eventually("the erasure", async || pieces.iter().all(|piece| !holds(folder.path(), piece)).then_some(())).await;
    assert!(server.get(&format!("{kept}/files/gold")).bytes == noise("kept", 2, 5000).bytes);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs the right to mount a file system in a namespace of its own"]
fn a_task_closes_and_deleting_makes_room_on_a_full_file_system() {
    let folder = TempDir::new().unwrap();
    let mount = format!(r#"mount -t tmpfs -o size=24m tmpfs {} && exec "$@""#, text(folder.path()));
    let server = Server::start_after(&format!(r#"exec unshare -rm sh -c '{mount}' sh "$@""#), folder.path(), &[]);
    let large = noise("large", 1, 250_000);
    let small = noise("small", 2, 20_000);
    let first = upload(&server, &large).unwrap();
    let last = upload(&server, &small).unwrap();
    let json = [("content-type", "application/json")];
    let task =
        server.send(&format!("POST {last}/tasks"), &json, b"{}").unwrap().expect(201).header("location").to_owned();
    // Deleting anything empties the log, so that its room cannot be used again.
    server.send(&format!("DELETE {}", upload(&server, &small).unwrap()), &[], b"").unwrap().expect(204);
    let filler = format!("/proc/{}/root{}/filler", server.id(), text(folder.path()));
    assert_eq!(std::fs::write(filler, vec![1; 24 << 20]).unwrap_err().kind(), std::io::ErrorKind::StorageFull);
    assert_eq!(upload(&server, &small), Err(507));
    // Whatever that left of the log's room is used up too.
    while server.send(&format!("PATCH {last}"), &json, br#"{"name": "New"}"#).unwrap().status == 200 {}
    server.send(&format!("PATCH {task}"), &json, br#"{"state": "closed"}"#).unwrap().expect(200);

    server.send(&format!("DELETE {first}"), &[], b"").unwrap().expect(204);
    server.get(&first).expect(404);
    assert!(server.get(&format!("{last}/files/gold")).bytes == small.bytes);
    upload(&server, &small).unwrap();
}

#[tokio::test]
async fn a_flipped_bit_is_reported_and_never_served() {
    let app = TestApp::new().await;
    let api =
        app.multipart(API, &[("gold", &noise("gold", 1, 200))], &[]).await.expect(201).header("location").to_owned();
    let mut database = connect(app.folder.path()).await;
    let stored: Vec<u8> = sqlx::query_scalar("SELECT bytes FROM files").fetch_one(&mut database).await.unwrap();
    for place in (500..stored.len()).step_by(500) {
        let mut damaged = stored.clone();
        damaged[place] ^= 4;
        sqlx::query("UPDATE files SET bytes = ?").bind(damaged).execute(&mut database).await.unwrap();
        assert!(app.get(&format!("{api}/files/gold")).await.expect(500).text().contains("is damaged"));
    }
}

#[tokio::test]
async fn an_earlier_models_roles_are_labelled_again_when_they_are_opened() {
    let app = TestApp::new().await;
    let (_, api) = app.create(&crate::support::demo()).await;
    let before = crate::downstream::finish(&app, &api, "").await;
    let folder = app.stop().await;
    let mut database = connect(folder.path()).await;
    let age = "UPDATE jobs SET progress = json_set(progress, '$.basis', 'earlier') RETURNING id";
    let earlier: i64 = sqlx::query_scalar(age).fetch_one(&mut database).await.unwrap();

    let app = TestApp::open(folder, "", parselens_core::formats::Limits::DEFAULT).await;
    let is_done = async || (app.json(&format!("{api}/roles/job")).await["state"] == "done").then_some(());
    eventually("the new labels", is_done).await;
    assert_eq!(app.json(&format!("{api}/roles")).await["systems"], before["systems"]);
    let jobs: Vec<i64> = sqlx::query_scalar("SELECT id FROM jobs").fetch_all(&mut database).await.unwrap();
    assert!(jobs.len() == 1 && jobs[0] != earlier, "{jobs:?}");
}

#[tokio::test]
async fn a_database_from_a_checkout_with_crlf_opens() {
    let folder = TestApp::new().await.stop().await;
    let mut database = connect(folder.path()).await;
    let sql = std::fs::read_to_string(project("migrations/0002_owners.sql")).unwrap().replace('\n', "\r\n");
    let other = Migration::new(2, "".into(), MigrationType::Simple, AssertSqlSafe(sql).into_sql_str(), false);
    let change = sqlx::query("UPDATE _sqlx_migrations SET checksum = ? WHERE version = 2").bind(&*other.checksum);
    change.execute(&mut database).await.unwrap();
    database.close().await.unwrap();
    Server::start(folder.path(), &[]).get("/healthz").expect(200);
}

#[tokio::test]
async fn a_backup_leaves_no_partial_file() {
    let folder = TestApp::new().await.stop().await;
    let copies = TempDir::new().unwrap();
    let names = || Vec::from_iter(copies.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name()));
    let target = copies.path().join("copy.sqlite");
    let stopped = parselens::store::backup(folder.path(), &target, async {}).await;
    assert!(format!("{:#}", stopped.unwrap_err()).contains("interrupted") && names().is_empty(), "{:?}", names());
    let [_killed, running] = ["killed", "running"].map(|name| {
        let unfinished = copies.path().join(format!(".parselens-backup-{name}"));
        std::fs::create_dir(&unfinished).unwrap();
        std::fs::File::create(unfinished.join("lock")).unwrap()
    });
    running.lock().unwrap();
    assert_eq!(run(&["backup", text(&target), "--data-dir", text(folder.path())]).status, 0);
    let mut left = names();
    left.sort();
    assert_eq!(left, [".parselens-backup-running", "copy.sqlite"]);
}

#[tokio::test]
async fn the_doctor_tells_a_sound_installation_from_a_faulty_one() {
    let folder = TestApp::new().await.stop().await;
    let doctor = || run(&["doctor", "--data-dir", text(folder.path())]);
    let sound = doctor();
    assert!(sound.status == 0 && sound.out.contains("that this version opens"), "{}{}", sound.out, sound.err);
    assert!(sound.out.contains("ms for trees"));
    std::fs::write(folder.path().join(DATABASE_FILE), "This is no database.".repeat(100)).unwrap();
    let faulty = doctor();
    assert!(faulty.status == 3 && faulty.out.contains("Data folder: FAULT"), "{}", faulty.out);
}

#[test]
#[ignore = "needs a GPU, and --features cuda"]
fn a_gpu_agrees_with_the_cpu() {
    let folder = TempDir::new().unwrap();
    let found = run(&["doctor", "--device", "cuda", "--data-dir", text(folder.path())]);
    assert!(found.status == 0 && found.out.contains("a step's loss"), "{}{}", found.out, found.err);
}

#[tokio::test]
async fn two_servers_that_start_together_both_open_the_database() {
    let folder = tempfile::TempDir::new().unwrap();
    let opened =
        futures_util::future::join_all((0..4).map(|_| parselens::store::Store::open(folder.path(), None))).await;
    assert!(opened.iter().all(Result::is_ok), "{opened:?}");
}
