//! Runs a parser as a child process, and measures its time and memory.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::process::{Child, Command};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use parselens_core::corpus::Interrupt;

use super::usage::{self, Ended};
use super::{Finished, Runner};

/// The variables by which common libraries are told how many threads to use.
const THREAD_VARIABLES: [&str; 6] = [
    "RAYON_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
];
const LOOK_EVERY: Duration = Duration::from_millis(50);

pub struct Process {
    pub command_line: Vec<OsString>,
    pub threads: usize,
    /// How long one run may take. Unless given, five minutes, and a second more for each 50 bytes of input.
    pub timeout: Option<Duration>,
    /// How much it may write.
    pub most_bytes: u64,
    pub changed_at: Option<std::time::SystemTime>,
}

/// Ends a child, with all that it has started, however its run ends.
struct Group(u32);

impl Drop for Group {
    fn drop(&mut self) {
        usage::kill_group(self.0);
    }
}

/// The last lines of what a parser wrote to its standard error, after a line break if there are any.
fn last_lines(errors: &mut File) -> String {
    const BYTES: u64 = 2_000;
    const LINES: usize = 10;
    let mut bytes = Vec::new();
    let start = errors.metadata().map_or(0, |metadata| metadata.len().saturating_sub(BYTES));
    let _ = errors.seek(SeekFrom::Start(start)).and_then(|_| errors.take(BYTES).read_to_end(&mut bytes));
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(LINES)..].iter().map(|line| format!("\n    {line}")).collect()
}

impl Process {
    /// Its streams are files, so it never waits for a reader, and that is not counted as its time.
    fn spawn(&self, input: File, output: &File, errors: &File) -> Result<Child> {
        let program = &self.command_line[0];
        let mut command = Command::new(program);
        command.args(&self.command_line[1..]).stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?);
        command.envs(THREAD_VARIABLES.map(|name| (name, self.threads.to_string())));
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.spawn().with_context(|| format!("{} cannot be started", program.display()))
    }

    fn wait(&self, child: Child, timeout: Duration, streams: [&File; 2]) -> Result<Ended> {
        let began = Instant::now();
        let group = Group(child.id());
        let (sender, ending) = channel();
        std::thread::spawn(move || sender.send(usage::wait(child)));
        let mut seen_mib = None;
        loop {
            match ending.recv_timeout(LOOK_EVERY) {
                Err(RecvTimeoutError::Timeout) => Interrupt::current().check(),
                ended => return Ok(ended??.having_seen(seen_mib)),
            }
            seen_mib = seen_mib.into_iter().chain(usage::group_peak_mib(group.0)).reduce(f64::max);
            if began.elapsed() > timeout {
                bail!("it was stopped after {} seconds; --timeout allows more", timeout.as_secs());
            }
            if streams.iter().any(|stream| stream.metadata().is_ok_and(|metadata| metadata.len() > self.most_bytes)) {
                bail!("it was stopped after writing {} MiB; --max-file-mib allows more", self.most_bytes >> 20);
            }
        }
    }
}

impl Runner for Process {
    fn run(&self, text: &str) -> Result<Finished> {
        let mut input = tempfile::tempfile()?;
        input.write_all(text.as_bytes())?;
        input.rewind()?;
        let mut output = tempfile::tempfile()?;
        let mut errors = tempfile::tempfile()?;
        let timeout = self.timeout.unwrap_or(Duration::from_secs(300 + text.len() as u64 / 50));
        let began = Instant::now();
        let child = self.spawn(input, &output, &errors)?;
        let ended = self.wait(child, timeout, [&output, &errors]);
        let errors = last_lines(&mut errors);
        let ended = match ended {
            Ok(ended) if ended.status.success() => ended,
            Ok(ended) => bail!("it failed ({}){errors}", ended.status),
            Err(why) => bail!("{why:#}{errors}"),
        };
        let mut bytes = Vec::new();
        output.rewind()?;
        output.take(self.most_bytes + 1).read_to_end(&mut bytes)?;
        Ok(Finished { output: bytes, errors, seconds: (ended.at - began).as_secs_f64(), peak_mib: ended.peak_mib })
    }

    fn identity(&self) -> Option<String> {
        Some(format!("{:?} {} {:?}", self.command_line, self.threads, self.changed_at))
    }
}
