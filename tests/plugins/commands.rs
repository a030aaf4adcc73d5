//! Plugins on the command line.

use crate::library::{EXAMPLES, LIBRARY, all_sources, build};
use crate::support::{Desk, pool, root, succeed, truth};
use std::fs;
use std::path::Path;

/// What the command says as it fails with status 1, in a folder with `pool.csv`.
fn failure(plugin: &Path, line: &str) -> String {
    let desk = Desk::empty();
    desk.write("pool.csv", pool(40, truth));
    let output = desk.command(line).arg("--plugin").arg(plugin).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{message}");
    message
}

#[test]
fn what_cannot_be_loaded_is_refused_with_the_reason() {
    let future = "#[unsafe(no_mangle)] extern \"C\" fn rarefind_plugin() -> &'static u32 { &999 }";
    let taken = fs::read_to_string(root().join("crates/scorers/src/greedy.rs")).unwrap();
    for (file, reason) in [
        (root().join("no-such-file"), "os error 2"),
        (root().join("plugins"), "it is not a file"),
        (root().join("Cargo.toml"), "it is not a library"),
        (build("stranger", ""), "not a rarefind plugin"),
        (build("future", future), "version 999 of the plugin interface"),
        (build("empty", "use rarefind_core as _;"), "declares no component"),
        (build("taken", &taken), "the name `greedy` is taken"),
    ] {
        let message = failure(&file, "list");
        let named = format!("error: cannot load the plugin {}: ", file.display());
        assert!(message.starts_with(&named) && message.contains(reason), "{message}");
    }
}

#[test]
fn a_fault_inside_a_plugin_is_an_ordinary_error() {
    let panicked = format!("the plugin {} panicked at ", LIBRARY.file_name().unwrap().display());
    for (fault, words) in [
        ("panic", [panicked.as_str(), "the roof is on fire"]),
        ("drop", [panicked.as_str(), "it will not go quietly"]),
        ("error", ["faulty-loaded", "the sky is falling"]),
    ] {
        let scorer = format!("{{use='faulty-loaded',fault='{fault}'}}");
        let line = format!("simulate pool.csv --strategy greedy --set scorer={scorer}");
        let message = failure(&LIBRARY, &line);
        assert!(words.iter().all(|words| message.contains(words)), "{message}");
        assert!(!message.contains("RUST_BACKTRACE"), "{message}");
    }
}

#[test]
fn the_config_of_each_example_runs() {
    let library = build("examples", &all_sources(""));
    for name in EXAMPLES {
        let config = root().join(format!("plugins/{name}/experiment.toml"));
        succeed(Desk::empty().command("run --set repeats=2 --plugin").args([&library, &config]));
    }
}

#[test]
fn a_config_or_a_result_folder_loads_its_plugin_only_with_consent() {
    let (desk, library) = (Desk::empty(), fs::read(&*LIBRARY).unwrap());
    desk.write("mine.plugin", &library);
    let config = "plugins = ['mine.plugin'] \n budget = 5 \n dataset = [{ generator = 'digits' }] \n\
                  strategy.mine.scorer = 'boltzmann-loaded'";
    desk.write("config.toml", config);
    let warning = ["mine.plugin", "native code", "--allow-plugins"];
    desk.refuses("run config.toml --out out", 1, &warning);
    assert!(desk.run("run config.toml --out out --allow-plugins").contains("recall"));
    desk.refuses("verify out", 1, &warning);
    assert!(desk.run("verify out --plugin mine.plugin").contains("verified"));
    desk.write("mine.plugin", [library, vec![0]].concat());
    desk.refuses("verify out --allow-plugins", 1, &["mine.plugin has changed"]);
}
