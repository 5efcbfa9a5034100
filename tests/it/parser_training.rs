//! Training a parser, on a tiny encoder and a treebank of a made-up language.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use parselens::web::Options;
use parselens_models::nn::Device;
use parselens_models::parser::train::{Event, Recipe, Stage, Trainer};
use rand::{Rng, SeedableRng};
use safetensors::tensor::{Dtype, TensorView};
use serde_json::json;
use tempfile::TempDir;

use crate::support::{TestApp, project, run, run_with_input, text};
use parselens::pipeline::shipped::PARSERS;
use parselens_models::nn::Host;

pub const RECIPE: &str = r#"
description = "A <b>made-up</b> language"
encoder = "encoder"
train = { treebank = "treebank.conllu" }
dev = { treebank = "treebank.conllu" }
network = { pair_width = 16, label_width = 8 }
splitter = { epochs = 25 }
training = { epochs = 40, batch = 40, learning_rate = 0.01, encoder_learning_rate = 0.01, dropout = 0.0, word_dropout = 0.0 }
"#;
const WORDS: [&str; 12] =
    ["[UNK]", "[CLS]", "[SEP]", "kora", "mitu", "sela", "venak", "tolak", "zu", "dem", "gor", "."];

fn write_encoder(folder: &Path) {
    std::fs::create_dir(folder).unwrap();
    let config = json!({"model_type": "bert", "hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1,
        "num_attention_heads": 2, "max_position_embeddings": 32, "layer_norm_eps": 1e-12});
    let vocabulary: serde_json::Map<_, _> =
        WORDS.iter().zip(0..).map(|(word, id)| ((*word).to_owned(), json!(id))).collect();
    let tokenizer = json!({"version": "1.0", "added_tokens": [], "normalizer": {"type": "Lowercase"}, "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "sep": ["[SEP]", 2], "cls": ["[CLS]", 1]},
        "model": {"type": "WordLevel", "unk_token": "[UNK]", "vocab": vocabulary}});
    std::fs::write(folder.join("config.json"), config.to_string()).unwrap();
    std::fs::write(folder.join("tokenizer.json"), tokenizer.to_string()).unwrap();

    let mut shapes = Vec::new();
    for (table, rows) in [("word", WORDS.len()), ("position", 32), ("token_type", 2)] {
        shapes.push((format!("embeddings.{table}_embeddings.weight"), vec![rows, 16]));
    }
    for owner in ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"] {
        shapes.extend(["weight", "bias"].map(|part| (format!("{owner}.LayerNorm.{part}"), vec![16])));
    }
    let square = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
        .map(|name| (name, 16, 16));
    for (name, outputs, inputs) in square.into_iter().chain([("intermediate.dense", 32, 16), ("output.dense", 16, 32)])
    {
        shapes.push((format!("encoder.layer.0.{name}.weight"), vec![outputs, inputs]));
        shapes.push((format!("encoder.layer.0.{name}.bias"), vec![outputs]));
    }
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let mut draw = |(name, shape): &(String, Vec<usize>)| -> Vec<u8> {
        let centre = f32::from(name.ends_with("LayerNorm.weight"));
        (0..shape.iter().product())
            .flat_map(|_: usize| (centre + random.random_range(-0.2f32..0.2)).to_le_bytes())
            .collect()
    };
    let bytes: Vec<Vec<u8>> = shapes.iter().map(&mut draw).collect();
    let views = shapes
        .iter()
        .zip(&bytes)
        .map(|((name, shape), bytes)| (name, TensorView::new(Dtype::F32, shape.clone(), bytes).unwrap()));
    safetensors::serialize_to_file(views, None, &folder.join("model.safetensors")).unwrap();
}

/// Its verb is last, "zum" is a contraction, and two sentences make a paragraph.
fn treebank() -> String {
    let mut treebank = String::new();
    for who in ["Kora", "Mitu", "Sela"] {
        for (verb, start) in [("venak", "# newpar\n"), ("tolak", "")] {
            let lemma = who.to_lowercase();
            let stem = &verb[..3];
            treebank += &format!(
                "{start}1 {who} {lemma} NOUN _ _ 5 nsubj _ _\n2-3 zum _ _ _ _ _ _ _ _\n2 zu zu ADP _ _ 4 case _ _\n3 dem der DET _ _ 4 det _ _\n\
                4 gor gor NOUN _ Case=Dat 5 obl _ _\n5 {verb} {stem} VERB _ _ 0 root _ SpaceAfter=No\n6 . . PUNCT _ _ 5 punct _ _\n\n"
            );
        }
    }
    treebank.replace(' ', "\t").replace("#\t", "# ")
}

pub fn folder(recipe: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    write_encoder(&folder.path().join("encoder"));
    std::fs::write(folder.path().join("treebank.conllu"), treebank()).unwrap();
    let path = folder.path().join("recipe.toml");
    std::fs::write(&path, recipe).unwrap();
    (folder, path)
}

pub fn assert_parses_the_language(parser: &Path) {
    let done = run_with_input(&["parse", "-", "--parser", text(parser)], b"Mitu zum gor venak. Mitu zum gor tolak.");
    let columns = |conllu: &str| -> Vec<String> {
        conllu
            .lines()
            .filter(|line| line.contains('\t'))
            .map(|line| line.rsplit_once('\t').unwrap().0.to_owned())
            .collect()
    };
    assert_eq!(columns(&done.out), columns(&treebank())[14..28], "{}", done.err);
    assert_eq!(done.err, "");
}

#[tokio::test]
async fn a_parser_of_ones_own_is_trained_used_and_served() {
    let (folder, recipe) = folder(RECIPE);
    let parser = folder.path().join("own");
    let trained = run(&["parser", "train", text(&recipe), "--output", text(&parser), "--device", "cpu"]);
    assert!(
        trained.status == 0 && trained.err.contains("lemmas 100.00, tokens 100.00, sentences 100.00"),
        "{}",
        trained.err
    );
    assert_parses_the_language(&parser);
    for format in ["brackets", "roles"] {
        assert_eq!(run(&["parse", "README.md", "--parser", text(&parser), "--format", format]).status, 2);
    }

    let given = vec![text(&parser).to_owned()];
    let app = TestApp::start(tempfile::tempdir().unwrap(), Options::new(false), |config| config.parsers = given).await;
    let reply =
        app.send_json("POST", "/api/v1/parses", json!({"text": "Kora zum gor venak."})).await.expect(200).json();
    assert_eq!(
        json!([reply["parser"], reply["model"], reply["sentences"][0]["words"][2]["lemma"]]),
        json!(["own", null, "der"])
    );
    let page = app
        .get(app.form("/playground", "text=Kora+zum+gor+venak.").await.expect(303).header("location"))
        .await
        .expect(200);
    assert!(
        page.text().contains("made-up")
            && !page.text().contains("<b>made-up")
            && !page.text().contains("The phrase tree")
    );

    std::fs::write(parser.join("lists.json.zst"), "").unwrap();
    assert!(run(&["parse", "README.md", "--parser", text(&parser)]).err.contains("lists.json.zst is damaged"));
}

#[test]
fn adapters_on_an_encoder_of_ones_own_are_merged_into_its_folder() {
    let (folder, recipe) = folder(&format!("adapters = {{ rank = 4 }}{RECIPE}"));
    let parser = folder.path().join("own");
    let trained = run(&["parser", "train", text(&recipe), "--output", text(&parser), "--device", "cpu"]);
    assert_eq!(trained.status, 0, "{}", trained.err);
    let checkpoint = std::fs::read(parser.join("checkpoint.safetensors")).unwrap();
    let names = safetensors::SafeTensors::deserialize(&checkpoint).unwrap().names().join(" ");
    assert!(names.contains("encoder.0.widened.down/") && !names.contains("encoder.0.widened.weight/"), "{names}");
    std::fs::remove_dir_all(folder.path().join("encoder")).unwrap();
    assert_parses_the_language(&parser);
}

#[test]
fn a_resumed_run_equals_an_unbroken_one() {
    let (folder, recipe) = folder(
        &RECIPE
            .replace("epochs = 40", "epochs = 3")
            .replace("epochs = 25", "epochs = 3")
            .replace("dropout = 0.0", "dropout = 0.1"),
    );
    let train = |name: &str, stop: usize| {
        let mut trainer = Trainer::new(
            Recipe::load(&recipe, PARSERS).unwrap(),
            |_, _| Ok(Vec::new()),
            None,
            &Host::from_environment(Device::CPU),
        )
        .unwrap();
        let output = folder.path().join(name);
        let mut watch = |event| match event {
            Event::Batch { done, .. } if done == stop => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        };
        for stage in Stage::ALL {
            trainer.run(stage, &output.with_extension("safetensors"), &mut watch).unwrap();
        }
        trainer.export(&output).unwrap();
        std::fs::read(output.join("model.json")).unwrap()
    };
    let unbroken = train("unbroken", 0);
    assert_ne!(train("broken", 2), unbroken);
    assert_eq!(train("broken", 0), unbroken);
}

#[test]
fn a_faulty_recipe_is_refused_before_any_training() {
    for (from, to, refusal) in [
        ("batch = 40", "batches = 40", "recipe.toml:8: unknown field `batches`"),
        ("network =", "adapters = { rank = 0 }\nnetwork =", "recipe.toml:1: adapters.rank must be from 1"),
        ("network =", "roles = \"roles.toml\"\nnetwork =", "recipe.toml:1: roles needs adapters on the encoder"),
        ("network =", "adapters = { rank = 4, start = \"large\" }\nnetwork =", "adapters.start needs adapters on"),
        ("epochs = 40", "epochs = 0", "training.epochs must be from 1"),
        ("dev = { treebank = \"treebank", "dev = { treebank = \"absent", "absent.conllu:1: the file cannot be read"),
        ("\" }\ndev", "\", phrases = \"treebank.conllu\" }\ndev", "treebank.conllu:1: the file holds no phrase trees"),
    ] {
        let (_folder, recipe) = folder(&RECIPE.replace(from, to));
        let done = run(&["parser", "train", text(&recipe)]);
        assert!(done.status == 1 && done.err.contains(refusal), "{}", done.err);
    }
}

#[test]
fn the_shipped_parser_is_listed_and_fits_its_budget() {
    assert_eq!(run(&["parser", "models", "--format", "json"]).json()["parsers"][0]["name"], "small");
    let size: usize = PARSERS[0].files.iter().map(|(_, bytes)| bytes.len()).sum();
    assert!(size <= 24_000_000, "{size}");
    assert!(
        run(&["parser", "models", text(&project("models/compact"))]).err.contains("is not that of a Parselens parser")
    );
}
