//! What the operating system can tell of a child process and of this machine.

use std::io;
use std::process::{Child, ExitStatus};
use std::time::Instant;

pub struct Ended {
    pub status: ExitStatus,
    pub at: Instant,
    pub peak_mib: Option<f64>,
}

impl Ended {
    /// Looking while it runs finds the sum over several processes, but can miss its last moments.
    pub fn having_seen(self, seen_mib: Option<f64>) -> Self {
        Self { peak_mib: self.peak_mib.into_iter().chain(seen_mib).reduce(f64::max), ..self }
    }
}

/// The value after `key:` in one of Linux's files under `/proc`.
fn field(path: &str, key: &str) -> Option<String> {
    let text = std::fs::read_to_string(path).ok()?;
    text.lines()
        .filter_map(|line| line.split_once(':'))
        .find(|(name, _)| name.trim() == key)
        .map(|(_, value)| value.trim().to_owned())
}

fn peak_mib(process: &str) -> Option<f64> {
    Some(field(&format!("/proc/{process}/status"), "VmHWM")?.trim_end_matches(" kB").parse::<f64>().ok()? / 1024.0)
}

/// The most memory that the living processes of a group have held, added up. Only Linux tells.
pub fn group_peak_mib(group: u32) -> Option<f64> {
    let is_member = |process: &String| {
        // After the name, which may hold anything, come the state, the parent and the group.
        let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
        stat.rsplit_once(") ").and_then(|(_, rest)| rest.split(' ').nth(2)?.parse().ok()) == Some(group)
    };
    let names = std::fs::read_dir("/proc").ok()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let processes = names.filter(|name| name.parse::<u32>().is_ok()).filter(is_member);
    processes.filter_map(|process| peak_mib(&process)).reduce(|one, other| one + other)
}

#[cfg(unix)]
pub fn wait(child: Child) -> io::Result<Ended> {
    use std::os::unix::process::ExitStatusExt;

    let mut status = 0;
    // SAFETY: all zeros is a valid `rusage`.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live values, and nothing else waits for this child.
    while unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    let at = Instant::now();
    let per_mib = if cfg!(target_os = "macos") { 1024.0 * 1024.0 } else { 1024.0 };
    let reported = usage.ru_maxrss as f64 / per_mib;
    // On Linux a child starts with its parent's peak as its own, so a figure up to that says nothing of the child.
    let is_its_own = peak_mib("self").is_none_or(|inherited| reported > inherited + 1.0);
    Ok(Ended { status: ExitStatus::from_raw(status), at, peak_mib: is_its_own.then_some(reported) })
}

#[cfg(not(unix))]
pub fn wait(mut child: Child) -> io::Result<Ended> {
    Ok(Ended { status: child.wait()?, at: Instant::now(), peak_mib: None })
}

#[cfg(unix)]
pub fn kill_group(group: u32) {
    // SAFETY: it takes no pointer. It fails harmlessly if the group has ended.
    unsafe { libc::killpg(group as libc::pid_t, libc::SIGKILL) };
}

#[cfg(not(unix))]
pub fn kill_group(group: u32) {
    let _ = std::process::Command::new("taskkill").args(["/T", "/F", "/PID", &group.to_string()]).output();
}

/// The kind of machine, and a few letters that tell it from others of its kind without giving away its name.
pub fn machine() -> String {
    let processor = field("/proc/cpuinfo", "model name").unwrap_or_else(|| std::env::consts::ARCH.to_owned());
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let name = blake3::hash(gethostname::gethostname().as_encoded_bytes()).to_hex();
    format!("{processor}, {cores} cores, {} ({})", std::env::consts::OS, &name[..6])
}
