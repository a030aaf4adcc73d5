//! What the keys of a config do, and that ours are sound.

use crate::setup::CONFIG;
use crate::support::{Desk, items, root, succeed};
use rarefind::experiment::Config;
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;

fn resolved(desk: &Desk, config: &str, options: &str) -> toml::Value {
    desk.write("config.toml", config);
    desk.run(&format!("run config.toml --out out --overwrite {options}"));
    desk.read("out/resolved.toml").parse::<toml::Table>().unwrap()["dataset"][0].clone()
}

#[test]
fn lists_sweep_over_every_combination() {
    let sweep = "[strategy.ucb]\nlearner.c = [1, 10]\nscorer.alpha = [0.2, 0.4]\n";
    let dataset = resolved(&Desk::new(), &format!("{CONFIG}{sweep}"), "");
    let names: Vec<&String> = dataset["strategy"].as_table().unwrap().keys().skip(2).collect();
    assert_eq!(
        names,
        ["ucb c=1 alpha=0.2", "ucb c=1 alpha=0.4", "ucb c=10 alpha=0.2", "ucb c=10 alpha=0.4"]
    );
    let strategy = &dataset["strategy"]["ucb c=10 alpha=0.2"];
    assert_eq!(strategy["models"]["main"]["c"].as_float(), Some(10.0));
    assert_eq!(strategy["arms"][0]["alpha"].as_float(), Some(0.2));
}

#[test]
fn overrides_beat_the_data_set_which_beats_the_strategy() {
    let desk = Desk::new();
    let named = "[strategy.named]\nviews.a.scale = \"none\"\nmodels.m.view = \"a\"\n\
                 scorer = { use = \"greedy\", models = [\"m\"] }\n";
    let config = CONFIG.replace(".csv\"", ".csv\"\nbudget = 5\nfeatures.scale = \"unit\"") + named;
    let dataset =
        resolved(&desk, &config, "--set budget=7 --set strategy.rtg.features.scale=standard");
    let scale =
        |strategy: &str, view: &str| dataset["strategy"][strategy]["views"][view]["scale"].as_str();
    assert_eq!(dataset["budget"].as_integer(), Some(7));
    assert_eq!(scale("greedy", "main"), Some("unit"));
    assert_eq!(scale("rtg", "main"), Some("standard"));
    assert_eq!(scale("named", "a"), Some("none"));
}

#[test]
fn data_is_found_by_the_config_or_in_the_data_folder() {
    let desk = Desk::new();
    desk.write(
        "elsewhere/config.toml",
        format!("{CONFIG}[[dataset]]\npath = \"rare.csv\"\noptional = true"),
    );
    desk.refuses("run elsewhere/config.toml", 1, &["pool.csv", "--data-dir"]);
    desk.write("data/tables/pool.csv", desk.read("pool.csv"));
    assert_eq!(items(&desk.json("run elsewhere/config.toml --data-dir data")["datasets"]).len(), 1);
    desk.write("data/other/pool.csv", "");
    desk.refuses("run elsewhere/config.toml --data-dir data --out again", 1, &["same name"]);
}

#[test]
fn a_gaussian_pool_has_the_shape_asked_for() {
    let desk = Desk::new();
    let generator =
        "generator = { use = \"gaussian\", rows = 700, columns = 5, positive-share = 0.1 }";
    desk.write("config.toml", CONFIG.replace("path = \"pool.csv\"", generator));
    assert!(desk.run("run config.toml").contains("69 positives among 698 rows"));
}

#[test]
fn the_papers_configs_are_valid() {
    let configs = root().join("configs");
    let files =
        ["chou-lin", "a2l"].into_iter().flat_map(|paper| configs.join(paper).read_dir().unwrap());
    for path in
        files.map(|entry| entry.unwrap().path()).filter(|path| !path.ends_with("published.toml"))
    {
        Config::read(&path).and_then(Config::check).unwrap();
    }
}

/// The mean recall of each strategy of a config that needs no file.
fn recalls(config: &str, repeats: u32) -> BTreeMap<String, f64> {
    let line = format!("run --json --set repeats={repeats}");
    let summary = succeed(Desk::empty().command(&line).arg(root().join(config)));
    let summary: Value = serde_json::from_str(&summary).unwrap();
    let recall = |cell: &Value| {
        let mean = cell["metrics"]["recall"]["mean"].as_f64().unwrap();
        (cell["name"].as_str().unwrap().to_owned(), mean)
    };
    items(&summary["datasets"][0]["strategies"]).iter().map(recall).collect()
}

#[test]
fn exploring_finds_the_second_cluster_and_greed_mostly_does_not() {
    let recalls = recalls("configs/chou-lin/two-clusters.toml", 20);
    assert!(recalls["greedy"] < 0.75 && recalls["ucb alpha=1.0"] > 0.95, "{recalls:?}");
}

#[test]
fn the_first_search_needs_no_file_and_beats_chance() {
    for (strategy, recall) in recalls("configs/first-search.toml", 5) {
        assert_eq!(recall > 0.4, strategy != "random", "{strategy}: {recall}");
    }
}

#[test]
fn the_schema_has_the_keys_that_the_program_accepts() {
    let schema = root().join("docs/experiment.schema.json");
    let schema: Value = serde_json::from_slice(&fs::read(schema).unwrap()).unwrap();
    for (table, config) in [
        (&schema, "KEY = 1979-05-27"),
        (&schema["definitions"]["dataset"], "[[dataset]]\nKEY = 1979-05-27\ngenerator = 'digits'"),
        (
            &schema["definitions"]["strategy"],
            "[[dataset]]\ngenerator = 'digits'\n[strategy.mine]\nKEY = 1979-05-27",
        ),
    ] {
        let fault = |key: &str| {
            let checked = Config::from_table(config.replace("KEY", key).parse().ok()?).check();
            Some(checked.err()?.to_string()).filter(|fault| fault.contains("unknown key"))
        };
        let keys = table["properties"].as_object().unwrap();
        keys.keys().for_each(|key| assert_eq!(fault(key), None));
        let choices = fault("zzz").unwrap();
        for choice in choices.split(", ").filter_map(|words| words.rsplit(' ').next()) {
            assert!(keys.contains_key(choice), "the schema lacks `{choice}`");
        }
    }
}
