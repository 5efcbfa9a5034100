mod app;
#[cfg(unix)]
pub mod browser;
pub mod random;
#[cfg(unix)]
pub mod server;
pub mod sweep;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

pub use app::{Reply, TestApp, form_data};
use parselens::pipeline::{Error, Upload, ingest, query_limits};
use parselens_core::eval::{Analysed, Comparison, Measure, Options, Report, Section};
use parselens_core::formats::{InputFile, Limits};
use serde_json::Value;

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A file of the real test data. A test that needs it fails when it is absent.
pub fn data(path: &str) -> PathBuf {
    let root =
        std::env::var_os("PARSELENS_TEST_DATA").expect("PARSELENS_TEST_DATA must name the folder of real treebanks");
    let path = Path::new(&root).join("data").join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

pub fn file(path: &Path) -> InputFile {
    InputFile::new(path.file_name().unwrap().to_str().unwrap(), std::fs::read(path).unwrap())
}

pub fn json_file(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// Gold, and then the three systems.
pub fn demo() -> Vec<InputFile> {
    ["gold", "udpipe-projective", "udpipe-swap", "udpipe-link2"]
        .map(|name| file(&project(&format!("demo/{name}.conllu"))))
        .into()
}

/// A set of real outputs: its files, gold first, and its reference counts.
pub fn real_set(name: &str) -> (Vec<InputFile>, Value) {
    let expected = json_file(&data(&format!("parses/{name}/expected.json")));
    let names =
        ["gold"].into_iter().chain(expected["systems"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()));
    (names.map(|system| file(&data(&format!("parses/{name}/{system}.conllu.gz")))).collect(), expected)
}

/// CoNLL-U from sentences such as `I/2/nsubj left/0/root`, with ` | ` between them. A fourth part is the tag.
pub fn conllu(name: &str, sentences: &str) -> InputFile {
    let row = |(index, word): (usize, &str)| {
        let parts: Vec<&str> = word.split('/').collect();
        format!(
            "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n",
            index + 1,
            parts[0],
            parts.get(3).unwrap_or(&"_"),
            parts[1],
            parts[2]
        )
    };
    InputFile::new(
        name,
        sentences
            .split(" | ")
            .map(|words| words.split(' ').enumerate().map(row).collect::<String>() + "\n")
            .collect::<String>(),
    )
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

pub fn zip(members: &[InputFile]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for member in members {
        archive.start_file(&member.name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&member.bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn try_compare(files: &[InputFile]) -> Result<Arc<Comparison>, Error> {
    let upload = Upload { gold: Some(files[0].clone()), systems: files[1..].to_vec(), ..Upload::default() };
    Ok(Arc::new(ingest(upload, &Limits::DEFAULT)?))
}

pub fn judge(comparison: &Arc<Comparison>, options: &Options) -> Analysed {
    Analysed::new(Arc::clone(comparison), options.clone(), query_limits(&Limits::DEFAULT)).unwrap()
}

pub fn evaluate(files: &[InputFile]) -> Analysed {
    judge(&try_compare(files).unwrap(), &Options::default())
}

pub fn report(evaluation: &Analysed, include: &[Section]) -> Value {
    serde_json::to_value(Report::new(evaluation, include, Measure::Las)).unwrap()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}"))
}

pub fn named<'a>(list: &'a Value, key: &str, name: &str) -> &'a Value {
    items(list).iter().find(|item| item[key] == name).unwrap_or_else(|| panic!("no item has {key} {name}"))
}

pub fn codes(report: &Value) -> Vec<&str> {
    items(&report["warnings"]).iter().map(|warning| warning["code"].as_str().unwrap()).collect()
}

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn json(&self) -> Value {
        assert_eq!(self.status, 0, "{}", self.err);
        serde_json::from_str(&self.out).unwrap()
    }
}

/// Runs the command in the project's folder.
pub fn run_with(arguments: &[&str], input: &[u8], environment: &[(&str, &str)]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_parselens"));
    let mut child = command
        .envs(environment.iter().copied())
        .args(arguments)
        .current_dir(project(""))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    Run {
        status: output.status.code().unwrap(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

pub fn run_with_input(arguments: &[&str], input: &[u8]) -> Run {
    run_with(arguments, input, &[])
}

pub fn run(arguments: &[&str]) -> Run {
    run_with_input(arguments, b"")
}

pub fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// Tries until it works, for up to two minutes.
pub async fn eventually<T>(what: &str, mut attempt: impl AsyncFnMut() -> Option<T>) -> T {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(120);
    while std::time::Instant::now() < deadline {
        if let Some(value) = attempt().await {
            return value;
        }
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    }
    panic!("gave up waiting for {what}");
}
