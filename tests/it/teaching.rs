//! A teacher and plain text, for a parser and for a role model.

use std::path::Path;

use crate::support::{Run, run, run_with, text};
use crate::{parser_training, training};

/// Teachers keep their passes in `cache`.
fn train(kind: &str, recipe: &Path, output: &Path, cache: &Path) -> Run {
    let environment = [("XDG_CACHE_HOME", text(cache)), ("HOME", text(cache))];
    run_with(&[kind, "train", text(recipe), "--output", text(output), "--device", "cpu"], b"", &environment)
}

#[cfg(unix)]
fn kept_files(cache: &Path) -> Vec<std::path::PathBuf> {
    let all = walkdir::WalkDir::new(cache).into_iter().map(|entry| entry.unwrap().into_path());
    all.filter(|path| path.is_file()).collect()
}

/// The student's treebank has every class, but no sentence in which a subject comes straight before its verb.
#[test]
#[cfg(unix)]
fn a_parser_learns_from_its_teachers_trees_but_not_its_lemmas() {
    let (folder, recipe) = parser_training::folder(parser_training::RECIPE);
    let folder = folder.path();
    let cache = folder.join("cache");
    let sentence = |who: &str, lemma: &str| {
        format!(
            "1 {who} {lemma} NOUN _ _ 2 obl _ _\n2 venak venak VERB _ _ 0 root _ SpaceAfter=No\n3 . . PUNCT _ _ 2 punct _ _\n\n"
        )
    };
    let short = ["Kora", "Mitu", "Sela"].map(|who| sentence(who, "wrong")).concat().repeat(2).replace(' ', "\t");
    std::fs::write(folder.join("short.conllu"), short).unwrap();
    let of_teacher = folder.join("teacher.toml");
    std::fs::write(&of_teacher, parser_training::RECIPE.replace("treebank.conllu", "short.conllu")).unwrap();
    assert_eq!(train("parser", &of_teacher, &folder.join("teacher"), &cache).status, 0);
    assert_eq!(train("parser", &recipe, &folder.join("untaught"), &cache).status, 0);

    std::fs::write(folder.join("text.txt"), "Kora venak.\n\nMitu venak.\n\nSela venak.\n").unwrap();
    let taught = parser_training::RECIPE
        .replace("encoder = \"encoder\"", "start = \"untaught\"\nlayers = [0]")
        .replace("epochs = 25", "epochs = 0")
        .replace("batch = 40", "batch = 40, bits = 8")
        + "teaching = { teacher = \"teacher\", text = [\"text.txt\"], passes = 80 }";
    std::fs::write(&recipe, &taught).unwrap();
    let trained = train("parser", &recipe, &folder.join("student"), &cache);
    assert!(trained.status == 0 && trained.err.contains("has read 6 of 6 words"), "{}", trained.err);
    parser_training::assert_parses_the_language(&folder.join("student"));
    let subject = |parser: &str| {
        let parsed = run(&["parse", text(&folder.join("text.txt")), "--parser", text(&folder.join(parser))]).out;
        let row: Vec<&str> = parsed.lines().find(|line| line.starts_with("1\t")).unwrap().split('\t').collect();
        format!("{} {}", row[2], row[7])
    };
    assert_eq!(["teacher", "student"].map(subject), ["wrong obl", "kora obl"]);
    assert_ne!(subject("untaught"), "kora obl");

    // The next run reads what was kept.
    let kept = kept_files(&cache);
    assert_eq!(kept.len(), 1);
    std::fs::write(&kept[0], "damaged").unwrap();
    assert!(train("parser", &recipe, &folder.join("again"), &cache).err.contains("the file is damaged; remove it"));

    for (from, to, refusal) in [
        ("layers = [0]", "layers = [1]", "layers must list some of this encoder's, from 0 to 0"),
        ("pair_width = 16", "pair_width = 17", "must have its pair_width of 16"),
        ("text.txt", "short.conllu", "short.conllu:1: this is a treebank"),
        ("text.txt", "absent.txt", "absent.txt:1: the file cannot be read"),
        ("\"teacher\",", "\"small\",", "text.txt:1: the text does not look like English"),
        ("passes = 80", "gold_epochs = 40", "gold_epochs must be fewer"),
        ("bits = 8", "bits = 7", "bits must be 8, 16 or 32"),
    ] {
        std::fs::write(&recipe, taught.replace(from, to)).unwrap();
        std::fs::write(folder.join("text.txt"), "Kora zum gor venak tolak sela mitu dem zu kora venak.\n\n".repeat(9))
            .unwrap();
        let refused = train("parser", &recipe, &folder.join("refused"), &folder.join("other cache"));
        assert!(refused.status == 1 && refused.err.contains(refusal), "{to}: {}", refused.err);
        assert!(!refused.err.contains("The teacher has read"), "{to} is refused only after the teacher's pass");
    }
}

#[test]
fn a_teachers_phrase_trees_keep_those_of_the_starting_parser() {
    let treebank = format!("{{ treebank = '{}/demo/gold.conllu' }}", env!("CARGO_MANIFEST_DIR"));
    let (folder, recipe) = training::folder(&format!(
        "start = 'small'\ntrain = {treebank}\ndev = {treebank}\nsplitter = {{ epochs = 0 }}\n\
         training = {{ epochs = 2, learning_rate = 1e-7, encoder_learning_rate = 1e-7 }}\n\
         teaching = {{ teacher = 'small', text = ['text.txt'] }}"
    ));
    let plain = folder.path().join("text.txt");
    std::fs::write(&plain, "The heron caught a fish.").unwrap();
    let student = folder.path().join("student");
    let trained = train("parser", &recipe, &student, &folder.path().join("cache"));
    let parsed = run(&["parse", text(&plain), "--parser", text(&student), "--format", "brackets"]);
    assert!(parsed.out.contains("(NP (DT a) (NN fish))"), "{}{}{}", trained.err, parsed.out, parsed.err);
}

/// The corpus has no sentence that begins with its time.
#[test]
fn a_role_model_learns_from_its_teachers_roles() {
    let teaching = "[teaching]\nteacher = \"compact\"\nparser = \"small\"\ntext = [\"text.txt\"]\npasses = 100";
    let (folder, recipe) = training::folder(&format!("{}{teaching}", training::RECIPE.replace("seed = 3", "bits = 8")));
    let folder = folder.path();
    let plain = folder.join("text.txt");
    std::fs::write(&plain, "Yesterday the cooks sold the boat.\n\nYesterday the pilots found the map.\n").unwrap();
    let trained = train("srl", &recipe, &folder.join("student"), &folder.join("cache"));
    assert_eq!(trained.status, 0, "{}", trained.err);
    let roles = run(&["parse", text(&plain), "--format", "csv", "--model", text(&folder.join("student"))]).out;
    for (role, words) in [("ARGM-TMP", "Yesterday"), ("ARG0", "the cooks"), ("ARG1", "the boat")] {
        assert!(roles.lines().any(|row| row.contains(role) && row.contains(&format!(",{words},"))), "{roles}");
    }
}
