//! JSON of any shape, with the keys that the readers know, is read or refused. Random bytes are seldom JSON.

#![no_main]

use parselens_core::corpus::OnMismatch;
use parselens_core::formats::{self, Choices, InputFile, Limits, Side};

const KEYS: [&str; 24] = [
    "words",
    "heads",
    "labels",
    "pred_rels",
    "tok",
    "dep",
    "head",
    "label",
    "id",
    "text",
    "deprel",
    "sentences",
    "tokens",
    "expanded",
    "sents",
    "start",
    "end",
    "basicDependencies",
    "dependent",
    "governor",
    "response",
    "role",
    "sent_id",
    "deps",
];
const TEXTS: [&str; 8] = [
    "a",
    "root",
    r"1\ta\t0\troot\n",
    r"|ID|Form|Head|\n|-|-|-|\n|1|a|0|\n",
    r"root(ROOT-0, a-1)\n",
    r#"[{\"form\": \"a\", \"head\": 0}]"#,
    r"\n",
    "</think>",
];

fn value(bytes: &mut dyn Iterator<Item = usize>, depth: usize, is_object: bool) -> String {
    let byte = bytes.next().unwrap_or(0);
    let count = if depth < 8 { byte / 4 % 5 } else { 0 };
    let mut members = Vec::new();
    match if is_object { 3 } else { byte % 4 } {
        0 => (byte / 4 % 5).to_string(),
        1 => format!(
            "\"{}\"",
            (0..=byte / 128).map(|_| TEXTS[bytes.next().unwrap_or(0) % TEXTS.len()]).collect::<String>()
        ),
        2 => {
            (0..count).for_each(|_| members.push(value(bytes, depth + 1, false)));
            format!("[{}]", members.join(","))
        }
        _ => {
            for _ in 0..count {
                let key = KEYS[bytes.next().unwrap_or(0) % KEYS.len()];
                members.push(format!("\"{key}\":{}", value(bytes, depth + 1, false)));
            }
            format!("{{{}}}", members.join(","))
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.iter().map(|&byte| usize::from(byte));
    let mut text = String::new();
    while let Some(cut) = bytes.next() {
        let record = value(&mut bytes, 0, true);
        text.extend([&record[..if cut > 240 { cut % record.len() } else { record.len() }], "\n"]);
    }
    let file = InputFile::new("fuzz", text);
    for on_mismatch in [OnMismatch::Refuse, OnMismatch::Align] {
        let choices = Choices { on_mismatch, ..Choices::default() };
        if let Ok(read) = formats::read_any(&file, &choices, Side::System { gold: None }, &Limits::DEFAULT) {
            formats::read_settled(&file, read.settled()).expect("a file that was accepted is read again");
        }
    }
});
