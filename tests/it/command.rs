//! The commands other than `srl`.

use crate::support::{Run, demo, gzip, run, run_with_input};

fn with_demo(command: &str, options: &[&str]) -> Run {
    run(&[&[command, "demo/gold.conllu", "demo/udpipe-projective.conllu", "demo/udpipe-swap.conllu"], options].concat())
}

#[test]
fn the_table_gives_the_answer_and_warnings_go_aside() {
    let result = with_demo("eval", &["--by", "genre", "--words", "no-unicode-punct"]);
    assert_eq!(result.status, 0);
    assert!(
        [
            "udpipe-swap leads with LAS",
            "Is the difference in LAS real?",
            "LAS by genre",
            "coordination",
            "the settings left out"
        ]
        .iter()
        .all(|part| result.out.contains(part)),
        "{}",
        result.out
    );
    assert!(result.err.contains("demo/udpipe-swap.conllu:1: warning:") && !result.out.contains("warning"));
}

#[test]
fn each_outcome_has_its_exit_status() {
    for (options, status) in [
        (&["--fail-below", "86", "--fail-below", "uas=90"][..], 0),
        (&["--fail-below", "88"], 3),
        (&["--fail-below", "88", "--fail-worse-than", "udpipe-projective"], 0),
        (&["--fail-worse-than", "udpipe-swap"], 0),
        (&["--fail-worse-than", "udpipe-swap", "--preset", "dependable", "--words", "all"], 3),
        (&["--fail-below", "1", "--only", "form=none"], 3),
        (&["--fail-worse-than", "nobody"], 2),
        (&["--labels", "some"], 2),
        (&["--only", "label="], 2),
        (&["--columns", "id,form"], 2),
        (&["missing.conllu"], 1),
        (&["--max-sentence-words", "20"], 1),
    ] {
        let result = with_demo("eval", options);
        assert_eq!(
            (result.status, result.out.is_empty()),
            (status, matches!(status, 1 | 2)),
            "{options:?}: {}",
            result.err
        );
    }
}

#[test]
fn standard_input_and_named_columns() {
    let piped = run_with_input(&["eval", "demo/gold.conllu", "-", "--format", "json"], &gzip(&demo()[2].bytes));
    assert_eq!(piped.json()["systems"][0]["scores"]["las"]["correct"], 408);
    let converted = run_with_input(&["convert", "--columns", "deprel,_,head,form"], b"subj;x;2;We\ntop;y;0;left\n");
    assert_eq!(
        converted.out,
        "# sent_id = 1\n# text = We left\n1\tWe\t_\t_\t_\t_\t2\tsubj\t_\t_\n2\tleft\t_\t_\t_\t_\t0\ttop\t_\t_\n\n"
    );
}

#[test]
fn search_diff_and_ensemble() {
    let found = with_demo("search", &["-q", "label=obl and udpipe-projective.label=nmod and right(udpipe-swap)"]);
    assert!(found.out.starts_with("1\tThe astronomer saw the comet with the [telescope] .\n"), "{}", found.out);
    let diff = with_demo("diff", &["--sentence", "prepositions-01"]).out;
    let line = diff.lines().find(|line| line.starts_with('8')).unwrap();
    assert_eq!(line.split_whitespace().collect::<Vec<_>>(), ["8", "telescope", "obl(saw-3)", "nmod(comet-5)"]);

    let voted = run(&["ensemble", "demo/udpipe-link2.conllu", "demo/udpipe-swap.conllu", "demo/udpipe-swap.conllu"]);
    let scored = run_with_input(&["eval", "demo/udpipe-swap.conllu", "-", "--format", "json"], voted.out.as_bytes());
    assert_eq!(scored.json()["systems"][0]["scores"]["las"]["percent"], 100.0);
}

#[test]
fn completions_know_the_commands_and_their_values() {
    let script = run(&["completions", "bash"]).out;
    assert!(["suite", "--fail-worse-than", "no-upos-punct"].iter().all(|word| script.contains(word)), "{script}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_gets_no_control_characters_and_a_pipe_gets_them_all() {
    use std::io::Read;
    use std::os::fd::FromRawFd;
    use std::ptr::{null, null_mut};

    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("gold.conllu");
    std::fs::write(&path, crate::support::conllu("gold", "Go/0/root on/1/\u{1b}[2J\u{9b}1m").bytes).unwrap();
    for format in ["csv", "json"] {
        let arguments = ["eval", path.to_str().unwrap(), path.to_str().unwrap(), "--by", "label", "--format", format];
        assert!(run(&arguments).out.contains('\u{9b}'));
        let mut screen = 0;
        let mut terminal = 0;
        let mut shown = Vec::new();
        // SAFETY: the two descriptors are new, and each gets one owner.
        let [mut screen, terminal] = unsafe {
            assert_eq!(libc::openpty(&mut screen, &mut terminal, null_mut(), null(), null()), 0);
            [screen, terminal].map(|descriptor| std::fs::File::from_raw_fd(descriptor))
        };
        let program = env!("CARGO_BIN_EXE_parselens");
        let mut child = std::process::Command::new(program)
            .args(arguments)
            .stdout(terminal)
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        while !String::from_utf8_lossy(&shown).contains("1m") {
            let mut piece = [0; 256];
            let count = screen.read(&mut piece).unwrap();
            shown.extend(&piece[..count]);
        }
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(String::from_utf8_lossy(&shown).contains(r"\u001b[2J\u009b1m"), "{shown:?}");
    }
}
