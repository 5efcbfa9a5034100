//! Any bytes are read or refused, and what is read comes out the same from its settled layout.

#![no_main]

use parselens_core::formats::{self, Choices, Content, InputFile, Limits, MIB, Side};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let limits = Limits { file_bytes: MIB, comparison_bytes: 2 * MIB, ..Limits::DEFAULT };
    let Ok(expanded) = formats::expand(vec![InputFile::new("fuzz", bytes)], &limits) else { return };
    for file in &expanded.files {
        let _ = formats::read_roles(file, &limits);
        let Ok(read) = formats::read_any(file, &Choices::default(), Side::System { gold: None }, &limits) else {
            continue;
        };
        let again = formats::read_settled(file, read.settled()).expect("a file that was accepted is read again");
        let [first, second] = [read, again].map(|content| match content {
            Content::Trees(read) => formats::write::conllu(&read.treebank, 0..read.treebank.sentence_count()),
            Content::Spans(read) => format!("{:?}", read.sentences),
        });
        assert_eq!(first, second);
    }
});
