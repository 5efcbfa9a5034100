//! Stored suites: uploads, the grid, edits, further runs, the kept counts and the limits.

use parselens::web::Options;
use parselens_core::formats::{InputFile, Limits};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::suites::{Folder, RUNS, TEAMS, assert_official, output, seeded_runs, upload};
use crate::support::{TestApp, data, file, form_data, items, zip};

const SUITES: &str = "/api/v1/suites";

/// A zip of the files in one folder of [`seeded_runs`].
fn archive(name: &str, folder: &str) -> InputFile {
    let within = |file: InputFile| Some(InputFile::new(file.name.strip_prefix(folder)?, file.bytes.clone()));
    InputFile::new(name, zip(&seeded_runs().into_iter().filter_map(within).collect::<Vec<_>>()))
}

fn without_warnings(mut report: Value) -> Value {
    report["warnings"].take();
    report
}

#[tokio::test]
async fn archives_a_zipped_folder_and_later_runs_all_give_the_commands_report() {
    let app = TestApp::new().await;
    let printed = Folder::of(&seeded_runs()).suite(&format!("{RUNS} --format json --preset ud")).json();
    let report = async |api: &str| without_warnings(app.json(&format!("{api}/report?preset=ud")).await);
    let gold = archive("gold.zip", "gold/");
    let base = archive("base.zip", "base/");
    let [first, second, third] = [1, 2, 3].map(|seed| archive("full.zip", &format!("full/seed{seed}/")));
    let parts = [("gold", &gold), ("system", &base), ("system", &first), ("system", &second), ("system", &third)];

    let whole = app.multipart(SUITES, &parts, &[]).await.expect(201);
    assert_eq!(report(whole.header("location")).await, without_warnings(printed.clone()));
    let dropped = upload(&app, &seeded_runs()).await.expect(201);
    assert_eq!(report(dropped.header("location")).await, without_warnings(printed.clone()));

    let begun = app.multipart(SUITES, &parts[..3], &[]).await.expect(201);
    let api = begun.header("location");
    assert_eq!(report(api).await["systems"][1]["runs"], 1);
    app.multipart(&format!("{api}/systems"), &parts[3..], &[]).await.expect(201);
    assert_eq!(report(api).await, without_warnings(printed));
}

#[tokio::test]
async fn the_grid_is_shown_without_storing_and_can_be_corrected() {
    let app = TestApp::new().await;
    let mut files = seeded_runs();
    files[3].name = "base/faroese.conllu".to_owned();
    let packed = InputFile::new("all.zip", zip(&files));
    let mut grid = app.multipart(&format!("{SUITES}/grids"), &[("file", &packed)], &[]).await.expect(200).json();
    let systems: Vec<&Value> = items(&grid["runs"]).iter().map(|run| &run["system"]).collect();
    assert_eq!(json!(systems), json!(["base", "full", "full", "full"]));
    assert_eq!(grid["runs"][0]["outputs"], json!([["all/base/en_ewt/pred.conllu"], []]));
    assert_eq!(app.json(SUITES).await["total"], 0);

    grid["runs"][0]["outputs"][1] = json!(["all/base/faroese.conllu"]);
    let created = app.multipart(SUITES, &[("file", &packed)], &[("grid", &grid.to_string())]).await.expect(201);
    let report = app.json(&format!("{}/report", created.header("location"))).await;
    assert_eq!(report["systems"][0]["macro"]["las"]["mean"], 65.0);
    grid["runs"][0]["outputs"][1] = json!(["nowhere"]);
    app.multipart(SUITES, &[("file", &packed)], &[("grid", &grid.to_string())]).await.expect(422);
}

#[tokio::test]
async fn an_upload_with_faults_names_them_all_and_stores_nothing() {
    let app = TestApp::new().await;
    let mut files = seeded_runs();
    files[3].bytes.clear();
    files[8].bytes.clear();
    let problem = upload(&app, &files).await.expect(422).json();
    let named = json!([problem["file"], problem["others"][0]["file"]]);
    assert_eq!(named, json!(["experiment.zip/full/seed3/en_ewt.conllu", "experiment.zip/base/fo_oft/pred.conllu"]));
    assert_eq!([&app.json(SUITES).await["total"], &app.json("/api/v1/comparisons").await["total"]], [0, 0]);
}

#[tokio::test]
async fn a_suite_is_listed_edited_opened_from_its_counts_and_deleted_whole() {
    let app = TestApp::new().await;
    let created = upload(&app, &seeded_runs()).await.expect(201);
    let api = created.header("location");
    let suite = created.json();
    let page = suite["url"].as_str().unwrap();
    let comparison = suite["treebanks"][1]["comparison"].as_str().unwrap();
    let home = app.get("/").await;
    assert!(home.text().contains(page) && !home.text().contains(comparison));

    let changes = json!({"name": "<b>Ablation</b>", "settings": "metric=uas", "groups": {"small": ["fo_oft"]}});
    app.send_json("PATCH", api, changes).await.expect(200);
    app.send_json("PATCH", api, json!({"groups": "nowhere small"})).await.expect(422);
    let shown = app.get(page).await.expect(200);
    assert!(shown.text().contains("tie with macro-averaged UAS 100.00") && shown.text().contains("small (1)"));
    assert!(shown.text().contains(&format!("/c/{comparison}?")) && !shown.text().contains("<b>Ablation"));
    assert!(app.get(&format!("/c/{comparison}")).await.expect(200).text().contains(page));
    app.send("DELETE", &format!("/api/v1/comparisons/{comparison}"), &[], "").await.expect(422);

    // With every file's bytes gone, only the kept counts can give the page.
    let folder = app.stop().await;
    let database = sqlx::SqlitePool::connect(&format!("sqlite:{}", folder.path().join("parselens.sqlite").display()))
        .await
        .unwrap();
    assert_eq!(sqlx::query("UPDATE files SET bytes = x'00'").execute(&database).await.unwrap().rows_affected(), 10);
    database.close().await;
    let app = TestApp::open(folder, "", Limits::DEFAULT).await;
    assert_eq!(app.get(page).await.expect(200).text(), shown.text());
    app.get(&format!("{page}?labels=universal")).await.expect(500);

    app.send("DELETE", api, &[], "").await.expect(204);
    app.get(page).await.expect(404);
    app.get(&format!("/c/{comparison}")).await.expect(404);
}

#[tokio::test]
async fn every_table_and_the_chart_download() {
    let app = TestApp::new().await;
    let created = upload(&app, &seeded_runs()).await.expect(201);
    let get = async |path: &str| app.get(&format!("{}/{path}", created.header("location"))).await;
    for table in ["main", "averages", "differences", "pair", "labels", "runs", "long"] {
        for format in ["csv", "markdown", "latex"] {
            assert!(
                get(&format!("tables/{table}?format={format}")).await.expect(200).text().contains("full"),
                "{table}"
            );
        }
    }
    assert!(get("tables/main?baseline=base&format=markdown").await.text().contains("+25.00"));
    let sorted = get("tables/main?order=2").await;
    assert!(sorted.text().find("fo_oft") < sorted.text().find("en_ewt"));
    get("tables/main?baseline=nobody").await.expect(422);
    let chart = get("charts/pair?format=svg").await.expect(200);
    assert!(roxmltree::Document::parse(chart.text()).unwrap().descendants().any(|node| node.text() == Some("fo_oft")));
    assert!(get("report.html").await.expect(200).text().contains("full leads"));
}

#[tokio::test]
async fn a_suite_has_limits_of_its_own() {
    let limited = [Limits { treebanks: 1, ..Limits::DEFAULT }, Limits { suite_bytes: 20_000, ..Limits::DEFAULT }];
    for (limits, option) in limited.into_iter().zip(["--max-treebanks", "--max-suite-mib"]) {
        let refused = upload(&TestApp::with("", limits).await, &seeded_runs()).await.expect(413);
        assert!(refused.text().contains(option), "{}", refused.text());
    }
}

#[tokio::test]
async fn on_a_hosted_server_a_treebanks_comparison_goes_by_the_suites_token() {
    let app = TestApp::start(TempDir::new().unwrap(), Options::new(true), |_| {}).await;
    let gold = output("gold.conllu", 0);
    let system = output("mine.conllu", 1);
    let body = form_data(&[("gold", &gold), ("system", &system)], &[]);
    let suite = app.send("POST", SUITES, &[("content-type", TestApp::FORM_DATA)], body).await.expect(201).json();
    let tags = format!("/api/v1/comparisons/{}/tags", suite["treebanks"][0]["comparison"].as_str().unwrap());
    for (token, status) in [("", 403), ("another", 403), (suite["edit_token"].as_str().unwrap(), 201)] {
        let headers = [("content-type", "application/json"), ("authorization", &format!("Bearer {token}"))];
        let reply = app.send("POST", &tags, &headers, json!({"sentence": 1, "category": "odd"}).to_string()).await;
        reply.expect(status);
    }
}

/// The files of one folder of the shared suite, under `prefix`.
pub fn shared_files(folder: &str, prefix: &str) -> Vec<InputFile> {
    let files = data(&format!("suite/{folder}")).read_dir().unwrap().map(|entry| file(&entry.unwrap().path()));
    files.map(|member| InputFile::new(&format!("{prefix}{}", member.name), member.bytes)).collect()
}

#[tokio::test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
async fn the_shared_suite_has_the_official_counts() {
    let pack = |folder: &str| InputFile::new(&format!("{folder}.zip"), zip(&shared_files(folder, "")));
    let app = TestApp::new().await;
    let gold = pack("gold");
    let systems = TEAMS.map(pack);
    let parts: Vec<_> = [("gold", &gold)].into_iter().chain(systems.iter().map(|system| ("system", system))).collect();
    let created = app.multipart(SUITES, &parts, &[]).await.expect(201);
    assert_official(&app.json(&format!("{}/report?preset=ud", created.header("location"))).await);
}

#[tokio::test]
async fn loose_files_are_one_run_a_late_one_fills_its_gap_and_runs_can_be_removed() {
    let app = TestApp::new().await;
    let created = upload(&app, &seeded_runs()).await.expect(201);
    let api = created.header("location");
    let add = async |files: &[InputFile], name: &str| {
        let parts: Vec<_> = files.iter().map(|file| ("system", file)).collect();
        app.multipart(&format!("{api}/systems"), &parts, &[("name", name)]).await
    };
    let mean = async |name: &str| {
        let report = app.json(&format!("{api}/report")).await;
        let system = crate::support::named(&report["systems"], "name", name);
        json!([system["runs"], system["macro"]["las"]["mean"]])
    };
    let loose = [output("en_ewt.conllu", 10), output("fo_oft.conllu", 20)];
    add(&loose, "").await.expect(422);
    add(&loose, "loose").await.expect(201);
    assert_eq!(mean("loose").await, json!([1, 85.0]));
    add(&loose[..1], "late").await.expect(201);
    assert_eq!(mean("late").await, json!([1, 45.0]));
    let grid = app.multipart(&format!("{api}/grids"), &[("file", &loose[1])], &[]).await.expect(200).json();
    assert_eq!(grid["runs"][0]["system"], "late");
    app.multipart(&format!("{api}/systems"), &[("file", &loose[1])], &[("grid", &grid.to_string())]).await.expect(201);
    assert_eq!(mean("late").await, json!([1, 85.0]));

    let remove = async |path: &str| app.send("DELETE", &format!("{api}/systems/{path}"), &[], "").await.status;
    assert_eq!([remove("full/runs/4").await, remove("full/runs/1").await], [404, 204]);
    add(&loose, "full").await.expect(201);
    assert_eq!(mean("full").await, json!([3, 88.0]));
    let mut statuses = Vec::new();
    for system in ["full", "late", "loose", "base"] {
        statuses.push(remove(system).await);
    }
    assert_eq!(statuses, [204, 204, 204, 422]);
    assert_eq!(mean("base").await, json!([1, 65.0]));
}

#[tokio::test]
async fn a_further_run_goes_by_the_stored_names_policy_and_limits() {
    let files = [
        output("gold/en_ewt-ud-test.conllu", 0),
        output("gold/fo.conllu", 0),
        output("a/en_ewt.conllu", 1),
        output("a/fo.conllu", 1),
    ];
    let size = files[0].bytes.len();
    let app = TestApp::with("", Limits { comparison_bytes: 7 * size / 2, ..Limits::DEFAULT }).await;
    let parts: Vec<_> = files.iter().map(|file| ("file", file)).collect();
    let mut grid = app.multipart(&format!("{SUITES}/grids"), &parts, &[]).await.json();
    grid["treebanks"][0]["name"] = json!("English");
    let fields = [("grid", &*grid.to_string()), ("on-mismatch", "align"), ("settings", "missing=common")];
    let created = app.multipart(SUITES, &parts, &fields).await.expect(201);
    let api = created.header("location");
    let altered = InputFile::new("en_ewt.conllu", String::from_utf8_lossy(&files[0].bytes).replace("go7", "went"));
    let add =
        async |name: &str| app.multipart(&format!("{api}/systems"), &[("system", &altered)], &[("name", name)]).await;
    add("b").await.expect(201);
    let report = app.json(&format!("{api}/report")).await;
    assert_eq!(json!([report["treebanks"][0]["name"], items(&report["treebanks"]).len()]), json!(["English", 1]));
    assert!(report["systems"][1]["macro"]["las"]["mean"].as_f64().unwrap() > 95.0);
    add("c").await.expect(413);
    // The other treebank has no output of b's, so nothing there can be picked by it.
    app.send_json("PATCH", api, json!({"settings": "only=wrong(b)"})).await.expect(422);
    app.get(created.json()["url"].as_str().unwrap()).await.expect(200);
}
