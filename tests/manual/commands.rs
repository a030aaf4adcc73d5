//! Every fenced block is run.
//!
//! The `sh` blocks of a page make their own files, and run as one script. A `console` block is
//! typed into a folder of stand-ins. Those that need more than the program are ignored tests.

use crate::pages::Page;
use crate::stand_ins::desk_for;
use crate::support::{Desk, root, succeed};
use crate::terminal::Terminal;
use rarefind::{DataKind, Goal, Situation, Strategy, TargetKind};
use std::fs;

#[derive(PartialEq)]
enum Needs {
    Program,
    Tools,
    Model,
    Compiler,
}

/// The words that give away a need, the greatest first.
const SIGNS: [(Needs, &[&str]); 3] = [
    (Needs::Compiler, &["new-plugin"]),
    (Needs::Model, &["--embed", "-embed.toml"]),
    (Needs::Tools, &["xtask reproduce", "sqlite3", "bunzip2"]),
];

fn needs(block: &str) -> Needs {
    let mut signs = SIGNS.into_iter();
    let sign = signs.find(|(_, words)| words.iter().any(|word| block.contains(word)));
    sign.map_or(Needs::Program, |sign| sign.0)
}

/// Whether `elsewhere.toml` lists a line. If so, the file that it names must still run it.
fn is_run_elsewhere(line: &str) -> bool {
    let files: toml::Table = include_str!("elsewhere.toml").parse().unwrap();
    let listed = files.iter().find_map(|(file, lines)| Some((file, lines.get(line)?.as_str()?)));
    listed.is_some_and(|(file, words)| {
        let text = fs::read_to_string(root().join(file)).unwrap();
        assert!(text.contains(words), "{file} does not run `{line}`");
        true
    })
}

/// Types a block's commands. Returns their folder, and the terminal as they leave it.
fn type_in(block: &str) -> (Desk, Terminal) {
    let desk = desk_for(block);
    let mut terminal = Terminal(desk.path("work"));
    let lines = block.lines().filter_map(|line| line.strip_prefix("$ ")?.split(" # ").next());
    for line in lines.map(str::trim).filter(|line| !is_run_elsewhere(line)) {
        terminal.enter(line);
    }
    (desk, terminal)
}

fn type_in_all(kind: Needs) {
    let pages: Vec<Page> = Page::all().collect();
    let blocks = pages.iter().flat_map(|page| page.blocks("console"));
    let typed = blocks.filter(|block| needs(block) == kind).map(type_in);
    assert!(typed.count() > 0);
}

#[test]
fn every_script_runs_and_prints_what_its_page_shows() {
    for page in Page::all().filter(|page| !page.blocks("sh").is_empty()) {
        let desk = Desk::empty();
        let printed = succeed(&mut Terminal(desk.path(".")).bash(&page.blocks("sh").join("\n")));
        for shown in page.blocks("text") {
            assert!(printed.contains(shown), "{} is not as in\n{printed}", page.path.display());
        }
    }
}

#[test]
fn every_command_runs() {
    type_in_all(Needs::Program);
}

#[test]
#[ignore = "needs xtask, sqlite3 and bzip2"]
fn every_command_with_other_tools_runs() {
    type_in_all(Needs::Tools);
}

#[test]
#[ignore = "downloads the model"]
fn every_command_with_an_embedding_runs() {
    type_in_all(Needs::Model);
}

#[test]
#[ignore = "needs xtask, and builds two crates"]
fn a_plugin_is_made_declared_and_linked_as_its_page_says() {
    let page = Page::read("docs/plugins.md");
    let blocks = ["console", "rust", "toml"].map(|language| page.blocks(language)).concat();
    let [commands, declaration, naming, dependency] = blocks[..] else { panic!("other blocks") };
    let (desk, mut terminal) = type_in(commands);
    assert!(desk.read("my-policy/results/experiment/report.html").contains("my-policy"));
    desk.write("my-policy/tests/declaration.rs", declaration);
    terminal.enter("cargo test --release --test declaration conforms");

    // A crate like `builtin`, from which the plugin is in `../../plugins`.
    let manifest = desk.read("my-policy/Cargo.toml").replace("rarefind-my-policy", "builtin");
    let manifest = manifest.replace("[dependencies]", &format!("[dependencies]\n{dependency}"));
    let check = r#"#[test] fn linked() {
        rarefind_core::Spec::named(rarefind_core::Kind::Policy, "my-policy").unwrap(); }"#;
    desk.write("crates/builtin/Cargo.toml", manifest);
    desk.write("crates/builtin/src/lib.rs", format!("{naming}\n{check}"));
    terminal.enter("cd ../crates/builtin");
    terminal.enter("cp ../../my-policy/Cargo.lock . && ln -s . ../../plugins");
    terminal.enter("cargo test --release --lib");
}

#[test]
fn every_strategy_in_the_reference_is_valid() {
    let situation =
        Situation { goal: Goal::Find, data: DataKind::Table, target: TargetKind::Binary };
    for strategy in Page::read("docs/reference.md").blocks("toml") {
        Strategy::from_toml(strategy, situation).expect(strategy);
    }
}

#[test]
fn no_block_goes_untested() {
    for page in Page::all() {
        let is = |name| page.path.ends_with(name);
        for (language, block) in page.fences() {
            let is_tested = match language {
                "sh" | "python" => true,
                "console" if needs(block) == Needs::Compiler => is("plugins.md"),
                "console" => block.starts_with("$ "),
                "rust" => is("plugins.md"),
                "toml" => is("plugins.md") || is("reference.md"),
                "text" => !page.blocks("sh").is_empty() || is("reference.md"),
                _ => is("ARCHITECTURE.md"),
            };
            assert!(is_tested, "{}:\n{block}", page.path.display());
        }
    }
}
