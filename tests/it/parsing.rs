//! The shipped parser, through the command.

use std::io::Read;

use parselens_core::corpus::{Treebank, is_well_formed};
use parselens_core::formats::{Choices, Content, InputFile, Limits, Side, read_any, read_treebank};
use rand::Rng;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use crate::support::random::for_seeds;
use crate::support::{data, gzip, items, run, run_with_input, text};
use parselens_core::corpus::spelling::is_gap;
use unicode_normalization::UnicodeNormalization;

pub fn parse(input: impl AsRef<[u8]>, options: &[&str]) -> crate::support::Run {
    run_with_input(&[&["parse", "-", "--device", "cpu"], options].concat(), input.as_ref())
}

pub fn parsed(input: &str, options: &[&str]) -> Treebank {
    let done = parse(input, options);
    assert_eq!(done.status, 0, "{}", done.err);
    let read =
        read_treebank(&InputFile::new("out", done.out), &Choices::default(), Side::Gold, &Limits::DEFAULT).unwrap();
    assert_eq!((read.warnings, read.ud_fault), (Vec::new(), None));
    read.treebank
}

pub fn sentences(treebank: &Treebank) -> Vec<String> {
    treebank.sentences().map(|words| words.map(|word| treebank.form(word)).collect::<Vec<_>>().join(" ")).collect()
}

/// Every sentence is a tree, and the tokens' ranges hold all of the text but its white space.
fn assert_spells(treebank: &Treebank, input: &str) {
    let characters: Vec<char> = input.chars().collect();
    let mut end = 0;
    let is_blank = |gap: &[char]| gap.iter().copied().all(is_gap);
    for sentence in 0..treebank.sentence_count() {
        assert!(is_well_formed(&treebank.tree(sentence).heads));
        for (words, form) in treebank.tokens(sentence) {
            let misc = treebank
                .multiword_tokens_in(&words)
                .first()
                .map_or(treebank.misc.get(words.start), |token| &token.misc);
            let (from, to) = misc.split_once("TokenRange=").unwrap().1.split_once(':').unwrap();
            let from: usize = from.parse().unwrap();
            let to: usize = to.parse().unwrap();
            assert!(is_blank(&characters[end..from]), "{:?} is lost", &characters[end..from]);
            assert_eq!(characters[from..to].iter().copied().nfc().collect::<String>(), form);
            assert_eq!(words.map(|word| treebank.form(word)).collect::<String>(), form);
            assert_eq!(
                misc.contains("SpaceAfter=No"),
                !is_blank(&characters[to..characters.len().min(to + 1)]),
                "{form}"
            );
            end = to;
        }
    }
    assert!(is_blank(&characters[end..]));
}

#[test]
fn a_sentence_gets_words_tags_two_trees_and_roles() {
    let input = "The heron caught a fish.\n";
    assert!(parse(input, &[]).out.contains("3\tcaught\tcatch\tVERB\tVBD\tMood=Ind|Number=Sing|Person=3|Tense=Past|VerbForm=Fin\t0\troot\t_\tTokenRange=10:16\n"));
    let brackets = "(TOP (S (NP (DT The) (NN heron)) (VP (VBD caught) (NP (DT a) (NN fish))) (. .)))\n";
    assert_eq!(parse(gzip(input.as_bytes()), &["--format", "brackets"]).out, brackets);
    let roles = parse(input, &["--format", "roles"]).out;
    assert!(roles.starts_with("text 0 0 The DT (TOP(S(NP* - - - - * (ARG0* -\n"), "{roles}");

    let sentence = &parse(input, &["--format", "json"]).json()["sentences"][0];
    assert_eq!(
        items(&sentence["words"]).iter().map(|word| word["head"].clone()).collect::<Value>(),
        json!([2, 3, 0, 5, 3, 3])
    );
    for tree in ["propositions", "phrase_propositions"] {
        let spans = items(&sentence[tree][0]["arguments"])
            .iter()
            .map(|argument| json!([argument["role"], argument["start"], argument["end"]]));
        assert_eq!(spans.collect::<Value>(), json!([["ARG0", 1, 2], ["ARG1", 4, 5]]));
    }
}

#[test]
fn a_passive_keeps_its_recipient_and_senses_follow_the_context() {
    let input =
        "The patients were given antibiotics. We were given vaccines. He left his keys on the table and left the room.";
    let roles = parse(input, &["--format", "roles"]).out;
    let cell = |word: &str, column: usize| -> Vec<&str> {
        let rows = roles.lines().map(|line| line.split(' ').collect::<Vec<_>>());
        rows.filter(|row| row.get(3) == Some(&word)).map(|row| row[column]).collect()
    };
    assert_eq!(cell("The", 12), ["(ARG2*"], "{roles}");
    assert_eq!([cell("antibiotics", 12), cell("vaccines", 12)], [["(ARG1*)"]; 2], "{roles}");
    assert_eq!(cell("left", 7), ["12", "11"], "{roles}");
}

#[test]
fn the_splitter_copes_with_abbreviations_addresses_and_missing_capitals() {
    let input = "Dr. Okafor moved to the U.S. in 2019. She didn't write to ann@example.org\nor visit http://example.org/a.html today.\n\nA heading\n\nwe got there late. it was raining. nobody cared";
    assert_eq!(
        sentences(&parsed(input, &[])),
        [
            "Dr. Okafor moved to the U.S. in 2019 .",
            "She did n't write to ann@example.org or visit http://example.org/a.html today .",
            "A heading",
            "we got there late .",
            "it was raining .",
            "nobody cared"
        ]
    );
    assert_eq!(
        sentences(&parsed("We left. They stayed.\nSo it\r\ngoes", &["--from", "lines"])),
        ["We left . They stayed .", "So it", "goes"]
    );
}

#[test]
fn any_text_gives_trees_that_spell_it() {
    let pieces = [
        "the",
        "Dr.",
        "don't",
        "can’t",
        " ",
        " ",
        " ",
        "\n",
        "\n\n",
        "\r\n",
        "\t",
        "\u{a0}",
        "\u{1b}",
        ".",
        "?!",
        "(",
        ")",
        "#",
        "_",
        "*",
        "-",
        "1-2",
        "🙂",
        "👩\u{200d}🔬",
        "東京",
        "مرحبا",
        "e\u{301}",
        "\u{200b}",
        "[MASK]",
        "\\",
        "|",
        "\"",
    ];
    for_seeds(2, |random| {
        let input: String = (0..2500).map(|_| *pieces.choose(random).unwrap()).collect();
        let treebank = parsed(&input, &["--any-language"]);
        assert_spells(&treebank, &input);
        for format in ["brackets", "roles"] {
            let start: String = input.chars().take(random.random_range(600..900)).collect();
            let file = InputFile::new("out", parse(&start, &["--format", format, "--any-language"]).out);
            let Ok(Content::Spans(read)) = read_any(&file, &Choices::default(), Side::Gold, &Limits::DEFAULT) else {
                panic!("{format}")
            };
            let lengths: Vec<usize> =
                parsed(&start, &["--any-language"]).sentences().map(|words| words.len()).collect();
            assert_eq!(
                read.sentences.iter().map(|sentence| sentence.words.len()).collect::<Vec<_>>(),
                lengths,
                "{format}"
            );
        }
    });
}

#[test]
fn a_paragraph_longer_than_a_stretch_is_split_as_a_short_one_is() {
    let sentence = "Internationalisation unquestionably complicates straightforward communication.";
    let input = format!("{sentence} ").repeat(900);
    let treebank = parsed(&input, &[]);
    assert_spells(&treebank, &input);
    assert_eq!(sentences(&treebank), vec![sentence.replace('.', " ."); 900]);
}

#[test]
fn a_very_long_sentence_is_parsed_in_pieces_with_a_warning() {
    let input = format!("Hello\n{}", "one cat and ".repeat(350));
    let done = parse(&input, &["--from", "lines"]);
    assert!(done.err.contains("stdin:2: warning: this sentence of 1,000 words was parsed in 5 pieces"), "{}", done.err);
    assert_spells(&parsed(&input, &["--from", "lines"]), &input);
}

#[test]
fn what_cannot_be_parsed_is_refused_with_its_line() {
    for (input, refusal) in [
        (&b" \n\n"[..], "stdin:1: there is no text to parse"),
        (b"\xef\xbb\xbfFine.\nCaf\xe9 noir", "stdin:2: this line is not valid UTF-8"),
        (b"Der Hund hat den Mann gebissen.", "stdin:1: the text does not look like English"),
        (&[&b"Fine.\n\n"[..], &[b'a'; 40_000]].concat(), "stdin:3: the word 'aaaa"),
        (&gzip(b"Cut short by far")[..20], "stdin:1: the file cannot be read"),
    ] {
        let done = parse(input, &[]);
        assert!(done.status == 1 && done.err.contains(refusal), "{}", done.err);
    }
    assert_eq!(parse("Fine.", &["--model", "compact"]).status, 2);
    assert!(
        parse("Der Reiher fing gestern einen Fisch im Fluss hinter dem alten Haus.", &["--any-language"])
            .err
            .contains("does not look like English")
    );
}

#[test]
fn a_sentence_is_parsed_alone_as_in_a_batch_and_only_its_words_are_used() {
    let gold = std::fs::read_to_string(crate::support::project("demo/gold.conllu")).unwrap();
    let together = parsed(&gold, &["--from", "words"]);
    let blocks: Vec<&str> = gold.split_inclusive("\n\n").collect();
    for index in [0, 7, blocks.len() - 1] {
        assert_eq!(parsed(blocks[index], &["--from", "words"]).tree(0), together.tree(index));
    }
    let blank = |line: &str| match line.split('\t').collect::<Vec<_>>()[..] {
        [id, form, ..] => format!("{id}\t{form}\t_\t_\t_\t_\t{}\t_\t_\t_\n", if id.contains('-') { "_" } else { "0" }),
        _ => "\n".to_owned(),
    };
    let bare: String = gold.lines().filter(|line| !line.starts_with('#')).map(blank).collect();
    let alone = parsed(&bare, &["--from", "words"]);
    assert!((0..blocks.len()).all(|index| alone.tree(index) == together.tree(index)));
}

pub fn ud_scores(gold: &str, system: &str) -> Value {
    run_with_input(&["eval", gold, "-", "--preset", "ud", "--format", "json"], system.as_bytes()).json()["systems"][0]["scores"].clone()
}

pub fn assert_at_least(scores: &Value, floors: &[(&str, f64)]) {
    for &(metric, floor) in floors {
        assert!(scores[metric]["percent"].as_f64().unwrap() >= floor, "{metric}: {}", scores[metric]);
    }
}

#[test]
fn the_shipped_parser_keeps_its_score_on_the_demo() {
    let scores = ud_scores("demo/gold.conllu", &run(&["parse", "demo/gold.conllu", "--from", "words"]).out);
    assert_at_least(&scores, &[("las", 92.0), ("upos", 99.0), ("lemmas", 96.0)]);
}

#[test]
#[ignore = "needs the real treebanks"]
fn the_shipped_parser_reaches_its_targets_on_the_test_set() {
    let [gold, words, roles] =
        ["test.conllu", "srl-test.conllu", "srl-test.conll"].map(|name| data(&format!("ewt/{name}.gz")));
    let from_words = run(&["parse", text(&gold), "--from", "words"]).out;
    assert_at_least(&ud_scores(text(&gold), &from_words), &[("las", 90.3), ("upos", 96.5), ("lemmas", 96.5)]);

    let mut conllu = String::new();
    let mut raw = String::new();
    flate2::read::GzDecoder::new(std::fs::File::open(&gold).unwrap()).read_to_string(&mut conllu).unwrap();
    for line in conllu.lines() {
        if line.starts_with("# newpar") || line.starts_with("# newdoc") {
            raw.push_str("\n\n");
        } else if let Some(sentence) = line.strip_prefix("# text =") {
            raw.push_str(sentence);
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let stored = |name: &str, content: &str| {
        std::fs::write(folder.path().join(name), content).unwrap();
        text(&folder.path().join(name)).to_owned()
    };
    let from_text = run(&["parse", &stored("raw.txt", &raw)]).out;
    assert_at_least(&ud_scores(text(&gold), &from_text), &[("words", 98.7), ("sentences", 85.0), ("las", 86.5)]);

    let phrases = stored("small.mrg", &run(&["parse", text(&roles), "--from", "words", "--format", "brackets"]).out);
    let brackets = &run(&["brackets", text(&roles), &phrases, "--format", "json"]).json()["systems"][0]["overall"];
    assert!(brackets["f1"].as_f64().unwrap() >= 89.0, "{brackets}");
    let trees = stored("small.conllu", &run(&["parse", text(&words), "--from", "words"]).out);
    let labelled = &run(&["srl", "eval", text(&roles), "--trees", &trees, "--format", "json"]).json()["overall"];
    assert!(labelled["f1"].as_f64().unwrap() >= 78.0, "{labelled}");
}

#[cfg(feature = "cuda")]
#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_gpu_parses_as_the_cpu_does() {
    let gold = std::fs::read_to_string(crate::support::project("demo/gold.conllu")).unwrap();
    let input = gold.lines().filter_map(|line| line.strip_prefix("# text = ")).collect::<Vec<_>>().join(" ");
    let on_gpu = run_with_input(&["parse", "-", "--device", "cuda"], input.as_bytes());
    let folder = tempfile::tempdir().unwrap();
    let on_cpu = folder.path().join("cpu.conllu");
    std::fs::write(&on_cpu, parse(&input, &[]).out).unwrap();
    assert_at_least(&ud_scores(text(&on_cpu), &on_gpu.out), &[("words", 100.0), ("sentences", 100.0), ("las", 99.5)]);
}
