//! Training, on a tiny network and corpus.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use parselens::web::Options;
use parselens_models::nn::Device;
use parselens_models::srl::train::{Event, Recipe, Trainer};
use safetensors::tensor::{Dtype, TensorView};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{TestApp, demo, items, named, project, run, text};
use parselens::pipeline::shipped::{PARSERS, ROLE_MODELS};
use parselens_models::nn::Host;

pub const RECIPE: &str = r#"
vectors = "compact"
network = { syntax = "span-gcn", width = 24, lower_layers = 2, upper_layers = 1, flag_width = 8, predicate_width = 8, argument_width = 12 }
train = { corpus = "corpus.conll", trees = [{ from = "phrases", share = 3 }, { from = "none", trust = "doubt" }] }
dev = { corpus = "corpus.conll", trees = [{ from = "phrases" }] }

[training]
seed = 3
epochs = 30
batch = 4
shards = 2
learning_rate = 0.01
schedule = { kind = "plateau", patience = 2 }
clip = 1.0
dropout = { words = 0.1, recurrent = 0.1, layers = 0.1, labels = 0.05 }
label_count = 1
score_every = 5
"#;

pub fn corpus() -> String {
    let sentence = |(who, verb, what): (&str, &str, &str)| {
        let rows = [
            format!("{who} NNS (TOP(S(NP*) - - - - * (ARG0*)"),
            format!("{verb} VBD (VP* {verb} 01 - - * (V*)"),
            "the DT (NP* - - - - * (ARG1*".to_owned(),
            format!("{what} NN *) - - - - * *)"),
            "today NN (NP*)))) - - - - * (ARGM-TMP*)".to_owned(),
        ];
        rows.iter().enumerate().map(|(index, row)| format!("d 0 {index} {row} -\n")).collect::<String>() + "\n"
    };
    let clauses = ["owls", "cooks", "pilots"]
        .into_iter()
        .flat_map(|who| [(who, "saw", "river"), (who, "sold", "boat"), (who, "found", "map")]);
    clauses.map(sentence).collect()
}

pub fn folder(recipe: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("recipe.toml");
    std::fs::write(folder.path().join("corpus.conll"), corpus()).unwrap();
    std::fs::write(&path, recipe).unwrap();
    (folder, path)
}

#[test]
fn a_tiny_model_overfits_a_tiny_corpus_with_each_syntax_layer() {
    for (syntax, trees) in [("span-gcn", "phrases"), ("dependency-gcn", "trees.tsv"), ("none", "phrases")] {
        let (folder, recipe) = folder(&RECIPE.replace("span-gcn", syntax).replace("phrases", trees));
        let folder = folder.path();
        let corpus = corpus();
        let arcs = ["2\tnsubj", "0\troot", "4\tdet", "2\tobj", "2\tobl"];
        let row = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
            [_, _, at, form, ..] => {
                let at: usize = at.parse().unwrap();
                format!("{}\t{form}\t_\t_\t_\t_\t{}\t_\t_\n", at + 1, arcs[at])
            }
            _ => "\n".to_owned(),
        };
        let path = folder.join("trees.tsv");
        std::fs::write(&path, corpus.lines().map(row).collect::<String>()).unwrap();
        let trained = run(&["srl", "train", text(&recipe)]);
        assert!(trained.status == 0 && trained.err.contains("epoch 30, dev F1"), "{}", trained.err);
        let options = if trees == "phrases" { Vec::new() } else { vec!["--trees", text(&path)] };
        let scores = eval(folder, &options).json();
        assert_eq!((&scores["overall"]["correct"], &scores["overall"]["f1"]), (&27.into(), &100.0.into()), "{syntax}");
    }
}

#[derive(Debug)]
struct Trained {
    first_batch: Option<usize>,
    checkpoint: Vec<u8>,
}

#[test]
fn a_resumed_run_equals_an_unbroken_one() {
    let (folder, recipe) = folder(&RECIPE.replace("epochs = 30", "epochs = 7"));
    let train = |name: &str, stop: usize| {
        let checkpoint = folder.path().join(name);
        let mut first = None;
        let mut watch = |event| match event {
            Event::Batch { done, .. } if *first.get_or_insert(done) <= stop && done == stop => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        };
        Trainer::new(
            Recipe::load(&recipe, ROLE_MODELS).unwrap(),
            |_, _| Ok(Vec::new()),
            &Host::from_environment(Device::CPU),
            &|_, _| {},
        )
        .unwrap()
        .run(&checkpoint, &mut watch)
        .map(|()| Trained { first_batch: first, checkpoint: std::fs::read(checkpoint).unwrap() })
    };
    let unbroken = train("unbroken", 0).unwrap();
    assert!(train("broken", 4).unwrap().checkpoint != unbroken.checkpoint);
    assert_eq!(train("broken", 15).unwrap().first_batch, Some(5));
    let finished = train("broken", 0).unwrap();
    assert_eq!(finished.first_batch, Some(16));
    assert!(finished.checkpoint == unbroken.checkpoint);

    std::fs::write(&recipe, RECIPE.replace("seed = 3", "seed = 4")).unwrap();
    assert!(format!("{:#}", train("broken", 0).unwrap_err()).contains("another recipe"));
}

#[test]
fn a_misspelt_setting_is_refused_at_its_line() {
    let (_folder, recipe) = folder(&RECIPE.replace("clip", "clipp"));
    let result = run(&["srl", "train", text(&recipe)]);
    assert!(result.status == 1 && result.err.contains("recipe.toml:14: unknown field `clipp`"), "{}", result.err);
}

#[test]
fn a_recipe_that_would_ignore_its_trees_or_frames_is_refused() {
    let (_folder, recipe) = folder(&RECIPE.replace("span-gcn", "dependency-gcn"));
    assert!(run(&["srl", "train", text(&recipe)]).err.contains("cannot read the phrase trees"));
    let (folder, recipe) = folder(RECIPE);
    std::fs::write(folder.path().join("corpus.conll"), corpus().replace(" 01 ", " Noticing ")).unwrap();
    assert!(run(&["srl", "train", text(&recipe)]).err.contains("this corpus has frames"));
}

fn train(recipe: &Path) {
    let trained = run(&["srl", "train", text(recipe), "--force"]);
    assert_eq!(trained.status, 0, "{}", trained.err);
}

fn eval(folder: &Path, options: &[&str]) -> crate::support::Run {
    let corpus = folder.join("corpus.conll");
    run(&[&["srl", "eval", text(&corpus), "--model", text(folder), "--format", "json"], options].concat())
}

/// A file of layers for "a b c d", of which only the second says anything: it marks one word.
fn write_layers(path: &Path, sentences: &[(String, usize)]) {
    let bytes = |marked: usize| -> Vec<u8> {
        let value = |at: usize| f32::from(at / 2 == 4 + marked) * [3.0, -3.0][at % 2];
        (0..2 * 4 * 2).flat_map(|at| value(at).to_le_bytes()).collect()
    };
    let all: Vec<_> = sentences.iter().map(|(text, marked)| (text, bytes(*marked))).collect();
    let views = all.iter().map(|(text, bytes)| (text, TensorView::new(Dtype::F32, vec![2, 4, 2], bytes).unwrap()));
    safetensors::serialize_to_file(views, None, path).unwrap();
}

/// The words are all unknown to GloVe and the trees all alike, so only the layers can say which word is the argument.
#[test]
fn glove_precomputed_layers_and_a_file_of_phrase_trees_train_on_the_2005_layout() {
    let recipe = RECIPE
        .replace(r#""compact""#, r#""glove.txt""#)
        .replace(r#""corpus.conll","#, r#""corpus.conll", layers = "layers.safetensors","#)
        .replace(r#""phrases""#, r#""trees.mrg""#);
    let (folder, recipe) = folder(&recipe);
    let folder = folder.path();
    let mut corpus = String::new();
    let mut trees = String::new();
    let sentences: Vec<(String, usize)> =
        (0..12).map(|number| (format!("see x{number} y z"), 1 + number % 3)).collect();
    for (text, marked) in &sentences {
        for (at, word) in text.split(' ').enumerate() {
            let role = if at == *marked {
                "- (A1*)"
            } else if at == 0 {
                "see (V*)"
            } else {
                "- *"
            };
            corpus += &format!("{word} NN {role}\n");
        }
        corpus += "\n";
        trees += &format!("(S {})\n", text.split(' ').map(|word| format!("(NN {word})")).collect::<String>());
    }
    for (name, content) in [("corpus.conll", &*corpus), ("trees.mrg", &trees), ("glove.txt", "see 1 2\nthe 2 1\n")] {
        std::fs::write(folder.join(name), content).unwrap();
    }
    let layers = folder.join("layers.safetensors");
    let trees = folder.join("trees.mrg");
    write_layers(&layers, &sentences);
    train(&recipe);
    let options = ["--layers", text(&layers), "--trees", text(&trees)];
    assert_eq!(eval(folder, &options).json()["overall"]["f1"], 100.0);
    assert!(eval(folder, &[]).err.contains("reads precomputed layers"));

    write_layers(&layers, &sentences[1..]);
    assert!(eval(folder, &options).err.contains("there are no layers for 'see x0 y z'"));
    assert!(run(&["srl", "train", text(&recipe)]).err.contains("there are no layers for 'see x0 y z'"));
}

#[test]
fn a_frame_model_uses_only_its_frames_elements_and_weighs_core_ones_double() {
    let (folder, recipe) = folder(&format!("frames = \"frames.json\"{RECIPE}"));
    let folder = folder.path();
    let mut blocks = Vec::new();
    for block in corpus().split_inclusive("\n\n") {
        let (frame, doer) = if block.contains("sold") { (" Selling ", "Seller") } else { (" Noticing ", "Noticer") };
        let changes = [(" 01 ", frame), ("ARG0", doer), ("ARG1", "Thing"), ("ARGM-TMP", "Time"), ("(V*)", "*")];
        blocks.push(changes.iter().fold(block.to_owned(), |block, (from, to)| block.replace(from, to)));
    }
    let frame = |doer: &str| {
        let elements = [(doer, true), ("Thing", true), ("Time", false)];
        json!({"elements": elements.map(|(name, core)| json!({"name": name, "core": core}))})
    };
    let frames = json!({"Selling": frame("Seller"), "Noticing": frame("Noticer")});
    std::fs::write(folder.join("frames.json"), frames.to_string()).unwrap();
    let scores = |corpus: &str| {
        std::fs::write(folder.join("corpus.conll"), corpus).unwrap();
        eval(folder, &[])
    };
    scores(&blocks.concat());
    train(&recipe);
    let perfect = scores(&blocks.concat()).json();
    assert_eq!(json!([perfect["overall"]["f1"], perfect["frames"]["proposed"]]), json!([100.0, 100.0]));

    // The model finds two core elements and a time, where this gold has no time.
    let timeless = scores(&blocks[0].replace("(Time*)", "*")).json();
    assert_eq!(
        json!([timeless["overall"]["precision"], timeless["frames"]["weighted"]["precision"]]),
        json!([66.67, 80.0])
    );
    let reframed = scores(&blocks[0].replace("Noticing", "Selling").replace("(Noticer*)", "*")).json();
    assert!(reframed["labels"].get("Noticer").is_none(), "{reframed}");
    assert!(scores(&blocks[0].replace("Noticing", "Selling")).err.contains("corpus.conll:1: 'Noticer' is no element"));
    assert!(
        scores(&blocks[0].replace("Noticing", "Seeing")).err.contains("corpus.conll:2: 'Seeing' is no known frame")
    );
    assert!(scores(&corpus()).err.contains("corpus.conll:1: this file has PropBank's roles"));
}

#[tokio::test]
async fn a_trained_folder_is_served_started_from_and_told_from_its_next_version() {
    let (folder, recipe) = folder(&format!("description = \"<b>mine</b>\"{}", RECIPE.replace("span-gcn", "none")));
    let model = folder.path().join("own");
    let train = |recipe: &Path| run(&["srl", "train", text(recipe), "--output", text(&model)]);
    assert_eq!(train(&recipe).status, 0);
    let serve = async |data: TempDir| {
        TestApp::start(data, Options::new(false), |config| config.models = vec![model.clone()]).await
    };
    let app = serve(tempfile::tempdir().unwrap()).await;
    let card: Value = named(&app.json("/api/v1/models").await["models"], "name", "own").clone();
    assert_eq!(json!([card["shipped"], card["scores"][0]["f1"]]), json!([false, 100.0]));
    let (page, api) = app.create(&demo()[..2]).await;
    let html = app.get(&format!("{page}/sentences/1?roles=true&model=own")).await.expect(200);
    assert!(html.text().contains("this server's own") && !html.text().contains("<b>mine"));
    assert!(
        app.get("/playground/demo-1?model=own&stage=1&predicates=3").await.expect(200).text().contains("no phrases")
    );
    assert_eq!(crate::downstream::finish(&app, &api, "model=own").await["model"], "own");

    // A rate this low teaches nothing, so the score is that of the weights that the run started from.
    let next = RECIPE.replace("span-gcn", "none").replace("epochs = 30", "epochs = 1").replace("= 0.01", "= 1e-7");
    std::fs::write(&recipe, format!("start = \"own\"{next}")).unwrap();
    std::fs::remove_file(model.join("checkpoint.safetensors")).unwrap();
    let kept = std::fs::read(model.join("model.json")).unwrap();
    assert!(train(&recipe).err.contains("already holds a finished model"));
    assert_eq!(std::fs::read(model.join("model.json")).unwrap(), kept);
    let forced = run(&["srl", "train", text(&recipe), "--output", text(&model), "--force"]);
    assert!(forced.err.contains("epoch 1, dev F1: 100.00"), "{}", forced.err);
    let app = serve(app.stop().await).await;
    let state = app.json(&format!("{api}/roles/job?model=own")).await["state"].clone();
    assert!(state == "queued" || state == "running", "{state}");
}

#[test]
fn a_starting_model_gives_its_weights_by_name_and_leaves_room_for_new_labels() {
    let (folder, recipe) = folder(&RECIPE.replace("span-gcn", "none"));
    let folder = folder.path();
    let first = folder.join("first");
    assert_eq!(run(&["srl", "train", text(&recipe), "--output", text(&first)]).status, 0);
    let idle = format!("start = \"first\"{}", RECIPE.replace("epochs = 30", "epochs = 1").replace("= 0.01", "= 1e-7"));

    // The new role comes first both in the corpus and in the alphabet, so every other role moves.
    let further = corpus().split_inclusive("\n\n").next().unwrap().replace("ARG0", "AAA");
    std::fs::write(folder.join("wider.conll"), further + &corpus()).unwrap();
    let wider = idle.replace("span-gcn", "none").replacen("corpus.conll", "wider.conll", 1);
    std::fs::write(&recipe, wider).unwrap();
    train(&recipe);
    assert_eq!(eval(folder, &[]).json()["overall"]["f1"], 100.0);

    std::fs::remove_file(folder.join("checkpoint.safetensors")).unwrap();
    std::fs::write(&recipe, idle).unwrap();
    train(&recipe);
    let labels = crate::support::json_file(&folder.join("model.json"))["labels"].to_string();
    assert!(["\"NP\"", "\"VP\""].iter().all(|label| labels.to_uppercase().contains(label)), "{labels}");
}

/// The corpus has neither "give up" nor a noun as a predicate.
#[test]
fn a_run_keeps_its_starting_models_sizes_vectors_predicates_and_senses() {
    let corpora = &RECIPE[RECIPE.find("train =").unwrap()..RECIPE.find("[training]").unwrap()];
    let idle = format!("start = \"compact\"\n{corpora}training = {{ epochs = 1, learning_rate = 1e-7 }}\n");
    let (folder, recipe) = folder(&idle);
    train(&recipe);
    let plain = folder.path().join("text.txt");
    std::fs::write(&plain, "She gave up the job after the decision.").unwrap();
    let roles = run(&["parse", text(&plain), "--format", "json", "--model", text(folder.path())]).out;
    assert!(roles.contains("give_up.07") && roles.contains("decide.01"), "{roles}");

    std::fs::write(&recipe, format!("start = \"compact\"{RECIPE}")).unwrap();
    let refused = run(&["srl", "train", text(&recipe)]);
    assert!(refused.status == 1 && refused.err.contains("network.width must be 200"), "{}", refused.err);
}

#[test]
fn a_least_confidence_leaves_out_only_the_less_probable_arguments() {
    let brief = RECIPE.replace("epochs = 30", "epochs = 1");
    let (folder, recipe) = folder(&brief);
    let confidences = |settings: &str| {
        std::fs::write(&recipe, format!("{settings}{brief}")).unwrap();
        train(&recipe);
        let corpus = folder.path().join("corpus.conll");
        let labelled = run(&["srl", "label", text(&corpus), "--model", text(folder.path()), "--format", "json"]).json();
        let arguments =
            items(&labelled["sentences"]).iter().flat_map(|sentence| items(&sentence["propositions"][0]["arguments"]));
        let mut all: Vec<f64> = arguments.map(|argument| argument["confidence"].as_f64().unwrap()).collect();
        all.sort_by(f64::total_cmp);
        all
    };
    let mut all = confidences("");
    let gap = all.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0]))).unwrap();
    let least = f64::midpoint(gap[0], gap[1]);
    let count = all.len();
    all.retain(|&confidence| confidence > least);
    assert!((1..count).contains(&all.len()), "{all:?}");
    assert_eq!(confidences(&format!("least_confidence = {least}")), all);
}

#[test]
fn every_recipe_in_the_project_is_valid() {
    let files = project("models").read_dir().unwrap().flat_map(|folder| folder.unwrap().path().read_dir()).flatten();
    let recipes: Vec<_> = files.map(|file| file.unwrap().path()).filter(|path| text(path).ends_with(".toml")).collect();
    assert!(recipes.len() >= 20);
    for path in recipes {
        if path.starts_with(project("models/small")) || path.ends_with("large/recipe.toml") {
            parselens_models::parser::train::Recipe::load(&path, PARSERS).unwrap();
        } else {
            Recipe::load(&path, ROLE_MODELS).unwrap();
        }
    }
}
