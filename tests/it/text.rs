//! The shipped parser on text as people write it.

use parselens_core::corpus::Treebank;
use parselens_core::formats::{Choices, InputFile, Limits, Side, read_treebank};
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::parsing::{parse, parsed, sentences};
use crate::support::random::for_seeds;
use crate::support::{TestApp, data, file, items, json_file, run, text, zip};

/// Each text is a paragraph, and `|` parts the sentences that it should give.
fn assert_splits(examples: &[(&str, &str)]) {
    let input: Vec<&str> = examples.iter().map(|(input, _)| *input).collect();
    let expected: Vec<&str> = examples.iter().flat_map(|(_, expected)| expected.split(" | ")).collect();
    assert_eq!(sentences(&parsed(&input.join("\n\n"), &[])), expected);
}

fn lemmas(treebank: &Treebank) -> Vec<&str> {
    (0..treebank.word_count()).map(|word| treebank.word(word).lemma).collect()
}

#[test]
fn marks_and_symbols_are_split_from_words() {
    assert_splits(&[
        ("The baker—a tall woman—waited…", "The baker — a tall woman — waited …"),
        ("It ran 1990–95 and cost £40 or 50€.", "It ran 1990 – 95 and cost £ 40 or 50 € ."),
        ("She said «never» and left🙂👩\u{200d}🔬", "She said « never » and left 🙂 👩\u{200d}🔬"),
        ("Sales fell 4%. Costs rose 2.5%.", "Sales fell 4 % . | Costs rose 2.5 % ."),
        ("Its roof lost its tiles.", "Its roof lost its tiles ."),
        (
            "Ask sales-team@shop.example.com (see www.example.com/a-b).",
            "Ask sales-team@shop.example.com ( see www.example.com/a-b ) .",
        ),
        ("The para\u{ad}graph \u{200b} ends \u{2060}here.", "The para\u{ad}graph ends here ."),
        ("The cafe\u{301} wasn’t O’Brien’s.", "The café was n’t O’Brien ’s ."),
    ]);
}

#[test]
fn an_abbreviation_ends_no_sentence_and_a_short_word_does() {
    assert_splits(&[
        ("Rep. Ortiz cited Roe v. Wade to Capt. J. Hall.", "Rep. Ortiz cited Roe v. Wade to Capt. J. Hall ."),
        ("Lee et al. (2004) show it in Fig. 3.", "Lee et al. ( 2004 ) show it in Fig. 3 ."),
        (
            "He looked at the sun. She called the CFO. Revenue fell.",
            "He looked at the sun . | She called the CFO . | Revenue fell .",
        ),
        (
            "“Why not?” she asked. “It works.” Nobody spoke.",
            "“ Why not ? ” she asked . | “ It works . ” | Nobody spoke .",
        ),
    ]);
}

#[test]
fn headings_and_items_are_sentences_and_wrapped_lines_are_not() {
    assert_splits(&[
        ("Chapter 1\nThe rain had stopped by noon.", "Chapter 1 | The rain had stopped by noon ."),
        ("You need:\n1. two eggs\n2. some flour", "You need : | 1 . two eggs | 2 . some flour"),
        ("- the lid sticks\n- the cord is short", "- the lid sticks | - the cord is short"),
        (
            "When the long winter had ended at last, we went to visit\nMaria in the house that her father had built beside the\nriver.",
            "When the long winter had ended at last , we went to visit Maria in the house that her father had built beside the river .",
        ),
    ]);
}

#[test]
fn lemmas_are_real_words() {
    let treebank = parsed("The wolves were swimming. They flee from O’Neill’s churches. We’ll see.", &[]);
    let expected = "the wolf be swim . they flee from O'Neill 's church . we will see .";
    assert_eq!(lemmas(&treebank).join(" "), expected);
}

#[test]
fn respelling_quotes_dashes_and_spaces_changes_no_word_lemma_or_arc() {
    const TEXT: &str = "\"We can't stay,\" the guide's brother said -- and he meant it. The well-known path--steep, wet and \
        narrow--didn't scare them... They'd call it 'easy' anyway. Dr. O'Hara's dogs weren't so sure.";
    let respellings: [(&str, &[&str]); 6] = [
        ("--", &["--", "—", "―"]),
        ("...", &["...", "…"]),
        ("\"", &["\"", "“", "”", "«", "»"]),
        ("'", &["'", "’", "‘"]),
        ("-", &["-", "‐", "‑"]),
        (" ", &[" ", "  ", "\u{a0}", "\u{2009}", "\t", " \u{200b}"]),
    ];
    let plain = parsed(TEXT, &[]);
    for_seeds(3, |random| {
        let mut rest = TEXT;
        let mut respelt = String::new();
        while !rest.is_empty() {
            let found = respellings.iter().find(|(mark, _)| rest.starts_with(mark));
            let (taken, after) = rest.split_at(found.map_or(1, |(mark, _)| mark.len()));
            respelt +=
                found.filter(|_| random.random_bool(0.8)).map_or(taken, |(_, others)| others.choose(random).unwrap());
            rest = after;
        }
        let other = parsed(&respelt, &[]);
        assert_eq!(lemmas(&other), lemmas(&plain));
        assert_eq!(other.sentences().collect::<Vec<_>>(), plain.sentences().collect::<Vec<_>>());
        assert!((0..plain.sentence_count()).all(|sentence| other.tree(sentence) == plain.tree(sentence)));
    });
}

#[test]
fn split_text_keeps_its_words_and_a_treebank_its_ids_and_spacing() {
    for tokens in ["We do n't know\nNew-York sleeps\n", "We\ndo\nn't\nknow\n\nNew-York\nsleeps\n"] {
        assert_eq!(sentences(&parsed(tokens, &["--from", "tokens"])), ["We do n't know", "New-York sleeps"]);
    }
    let given = "# sent_id = a-7\n# text = Go!\n1\tGo\t_\t_\t_\t_\t0\troot\t_\tSpaceAfter=No\n2\t!\t_\t_\t_\t_\t1\tpunct\t_\t_\n\n";
    let written = parse(given, &["--from", "words"]).out;
    assert!(written.contains("# sent_id = a-7\n# text = Go!\n") && written.contains("\tSpaceAfter=No\n"), "{written}");
}

#[test]
fn each_file_of_a_folder_is_a_document_and_csv_has_the_texts_spelling() {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in
        [("a.txt", "Ann’s dog didn’t chase the well-fed cat."), ("b.txt", "We left."), (".hidden", "\0")]
    {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    let conllu = run(&["parse", text(folder.path())]).out;
    assert_eq!(conllu.matches("# newdoc id = ").count(), 2);
    assert!(conllu.contains("b.txt\n# newpar\n# sent_id = 2\n"), "{conllu}");
    let csv = run(&["parse", text(folder.path()), "--format", "csv"]).out;
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let rows: Vec<std::collections::HashMap<String, String>> = reader.deserialize().map(Result::unwrap).collect();
    let said: Vec<_> = rows.iter().map(|row| format!("{} {} {}", row["predicate"], row["role"], row["text"])).collect();
    for expected in ["chase ARG0 Ann’s dog", "chase ARGM-NEG n’t", "chase ARG1 the well-fed cat", "left ARG0 We"] {
        assert!(said.iter().any(|row| row == expected), "{expected} is not in {said:?}");
    }
}

#[test]
fn text_in_windows_1252_or_marked_utf16_is_read() {
    let utf16: Vec<u8> = "\u{feff}The café is open.".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [&b"The caf\xe9 is open."[..], &utf16] {
        assert!(parse(bytes, &[]).out.contains("# text = The café is open.\n"));
    }
}

#[tokio::test]
async fn a_word_document_gets_advice() {
    let document = InputFile::new("essay.docx", zip(&[InputFile::new("word/document.xml", "<w:document/>")]));
    let app = TestApp::new().await;
    for part in ["system", "text", "gold"] {
        let refused = app.multipart("/api/v1/comparisons", &[(part, &document)], &[]).await.expect(422).json();
        assert!(refused["advice"].as_str().unwrap().contains("plain text"), "{refused}");
    }
}

#[tokio::test]
async fn typed_text_is_a_tree_only_if_it_reads_as_one() {
    let app = TestApp::new().await;
    for typed in [
        "I+have+2+cats.%0AYou+have+3+dogs.",
        "%E2%80%A2%09Buy+milk%0A%E2%80%A2%09Feed+the+cat",
        "Chapter+1%0AIt+rained.",
    ] {
        let address = app.form("/playground", &format!("text={typed}")).await.expect(303).header("location").to_owned();
        assert_eq!(app.get(&format!("{address}/conllu")).await.text().matches("# sent_id").count(), 2, "{typed}");
        assert!(app.get("/").await.text().contains(&address));
    }
}

#[tokio::test]
async fn a_playgrounds_text_keeps_its_sentences_and_edits_through_every_change() {
    let app = TestApp::new().await;
    let post = async |address: &str, route: &str, fields: &str| {
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        app.form(&format!("{path}{route}"), &format!("{query}&{fields}"))
            .await
            .expect(303)
            .header("location")
            .to_owned()
    };
    let download = async |address: &str| {
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        app.get(&format!("{path}/conllu?{query}")).await.expect(200).text().to_owned()
    };
    let start = post("/playground", "", "text=We+didn%27t+see+cats.+Birds+sing.").await;
    let edited = format!("{start}?l5=iobj&tree-2=l1%3Dvocative");
    let has_edits = |file: &str| file.contains("\t4\tiobj\t") && file.contains("\tvocative\t");
    let file = download(&edited).await;
    assert!(
        has_edits(&file) && file.contains("2-3\tdidn't") && file.contains("SpaceAfter=No|TokenRange=14:18"),
        "{file}"
    );

    let corrected = post(&edited, "/words", "words=We+did+n%27t+see+dogs+.").await;
    let file = download(&corrected).await;
    assert!(
        has_edits(&file)
            && file.contains("# text = We didn't see dogs.")
            && file.contains("dog\tNOUN\tNNS\tNumber=Plur"),
        "{file}"
    );
    assert!(app.get(&corrected).await.text().contains("The phrase tree"));

    let joined = post(&corrected, "/words", "change=join").await;
    let file = download(&joined).await;
    assert!(has_edits(&file) && file.contains("# text = We didn't see dogs. Birds sing.\n"), "{file}");
    let parted = post(&joined, "/words", "change=split&before=7").await;
    let as_gold = post(&parted, "/links", "purpose=playground").await;
    let file = download(&as_gold).await;
    assert!(has_edits(&file) && file.contains("# sent_id = 2\n# text = Birds sing.\n"), "{file}");

    for (address, name) in [(&start, ">small<"), (&edited, ">edited<")] {
        let handout = post(address, "/links", "purpose=embed").await;
        assert!(app.get(&handout.replace("/links/", "/embed/")).await.text().contains(name), "{name}");
    }
}

#[test]
#[ignore = "needs the cases in PARSELENS_TEST_DATA"]
fn every_text_case_is_parsed_as_expected() {
    let folders = data("../cases").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> = folders.filter(|folder| folder.join("input.txt").exists()).collect();
    assert!(cases.len() >= 12);
    for case in cases {
        let expected = json_file(&case.join("expected.json"));
        let treebank = parsed(&std::fs::read_to_string(case.join("input.txt")).unwrap(), &[]);
        let words = |sentence| items(sentence).iter().map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ");
        assert_eq!(sentences(&treebank), items(&expected["sentences"]).iter().map(words).collect::<Vec<_>>());
        let wanted = expected["lemmas"].as_array().into_iter().flatten().flat_map(items);
        assert!(
            wanted.zip(lemmas(&treebank)).all(|(wanted, found)| wanted.is_null() || wanted == found),
            "{}",
            case.display()
        );
    }
}

#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
fn on_pud_few_inflected_words_get_a_wrong_lemma() {
    let path = data("parses/conll18-en-pud-same-tokens/gold.conllu.gz");
    let read =
        |file: &InputFile| read_treebank(file, &Choices::default(), Side::Gold, &Limits::DEFAULT).unwrap().treebank;
    let gold = read(&file(&path));
    let system = read(&InputFile::new("small", run(&["parse", text(&path), "--from", "words"]).out));
    let pairs = (0..gold.word_count()).map(|word| (gold.word(word), system.word(word)));
    let inflected: Vec<_> = pairs
        .filter(|(gold, system)| matches!(gold.upos, "NOUN" | "VERB") && gold.upos == system.upos)
        .filter(|(gold, _)| gold.form.to_lowercase() != gold.lemma.to_lowercase())
        .collect();
    let wrong = inflected.iter().filter(|(gold, system)| gold.lemma != system.lemma).count();
    println!("{wrong} of {}", inflected.len());
    assert!(100 * wrong < 3 * inflected.len(), "{wrong} of {}", inflected.len());
}

#[test]
fn a_table_is_not_taken_for_tokens() {
    let refused = crate::support::run_with_input(&["parse", "-", "--from", "tokens"], b"The\tDT\ndog\tNN\n");
    assert!(refused.status == 1 && refused.err.contains(":1: this line has a tab"), "{}", refused.err);
}
