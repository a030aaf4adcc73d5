//! The page, the figures and the tables of a result folder.

use crate::setup::CONFIG;
use crate::support::Desk;

#[test]
fn each_kind_of_figure_is_in_the_page_and_in_a_file() {
    let desk = Desk::new();
    let plane = "[[dataset]]\nname = \"xy\"\ngenerator = \"triangles\"\ngoal = \"learn\"\nplot-at = [5, 20]\n";
    desk.write("config.toml", format!("{CONFIG}policy.epsilon = [0.1, 0.5]\n{plane}"));
    desk.run("run config.toml --out out");
    let (plots, page) = (desk.files("out/plots"), desk.read("out/report.html"));
    for name in [
        "all-critical-difference",
        "pool-recall",
        "pool-sweep-epsilon",
        "pool-arms-rtg-epsilon-0-5",
        "xy-mcc",
        "xy-map-greedy",
    ] {
        assert!(plots.contains(&format!("{name}.svg")), "{name} is not among {plots:?}");
    }
    assert_eq!(page.matches("<svg").count(), plots.len());
    for unwanted in ["<script", "src=", "<link", "url(", "NaN", "inf,"] {
        assert!(!page.contains(unwanted), "{unwanted}");
    }
}

#[test]
fn asking_for_a_picture_changes_no_query() {
    let desk = Desk::new();
    let plane = "generator = \"two-clusters\"\nsample = { positives = 20, negatives = 200 }";
    desk.write("config.toml", CONFIG.replace("path = \"pool.csv\"", plane));
    desk.run("run config.toml --out plain");
    desk.run("run config.toml --out out --set plot-at=[10]");
    assert!(desk.files("out/plots").contains(&"two-clusters-map-rtg.svg".to_owned()));
    assert_eq!(desk.read("out/runs.jsonl"), desk.read("plain/runs.jsonl"));
}

#[test]
fn the_tests_pair_the_runs_of_each_repeat() {
    let desk = Desk::new();
    desk.write(
        "config.toml",
        CONFIG.replace("[strategy.rtg]", "[strategy.twin]\nbase = \"greedy\"\n[strategy.random]"),
    );
    desk.run("run config.toml --out out --set repeats=20");
    let tests = desk.read("out/tests.csv");
    let rows: Vec<Vec<&str>> = tests.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[1], ["pool", "greedy", "twin", "recall", "0.0", "0.0", "20", "1.0", "1.0"]);
    let [p, corrected] = [7, 8].map(|column| rows[2][column].parse::<f64>().unwrap());
    assert!(p < 1e-3 && corrected == 3.0 * p);
    assert!(desk.read("out/table.tex").matches("\\textbf{").count() == 2, "both of a tie lead");
}

#[test]
fn names_stay_text() {
    let desk = Desk::new();
    let config = CONFIG
        .replace(".csv\"", ".csv\"\nname = '=1+1 <b>&/../\\input{x}%'")
        .replace("[strategy.rtg]", "[strategy.\"@<i>_$\\u0001\"]\nbase = \"rtg\"");
    desk.write("config.toml", format!("title = '</title><u>'\n{config}"));
    desk.run("run config.toml --out out");

    let drawn = desk
        .files("out/plots")
        .iter()
        .map(|name| desk.read(&format!("out/plots/{name}")))
        .collect::<String>();
    for markup in [&desk.read("out/report.html"), &drawn] {
        assert!(
            markup.contains("&lt;b&gt;&amp;")
                && ["<b>", "<i>", "<u>"].iter().all(|tag| !markup.contains(tag))
        );
    }
    assert!(!drawn.contains('\u{1}'));
    assert!(desk.read("out/summary.csv").lines().skip(1).all(|line| line.starts_with("'=1+1")));
    assert!(desk.read("out/tests.csv").contains(",'@<i>"));
    let latex = desk.read("out/table.tex");
    assert!(latex.contains(r"\&/../\textbackslash{}input\{x\}\%") && latex.contains(r"\_\$ "));
}

#[test]
fn a_legend_keeps_every_swept_parameter() {
    let desk = Desk::new();
    let swept = "[strategy.a-long-name-for-a-strategy-of-ones-own]\nbase = \"ucb\"\n\
                 learner.c = [1, 2]\nlearner.tolerance = [0.001]\nscorer.alpha = [0.125, 0.25]\n";
    desk.write("config.toml", format!("{CONFIG}{swept}"));
    desk.run("run config.toml --out out");
    let figure = desk.read("out/plots/pool-recall.svg");
    assert_eq!(["c=1", "c=2", "alpha=0.125"].map(|text| figure.matches(text).count()), [2; 3]);
}

#[test]
fn it_names_the_learners_and_the_data_that_was_passed_over() {
    let desk = Desk::new();
    let absent = "[strategy.random]\n[[dataset]]\npath = \"absent.csv\"\noptional = true\n";
    desk.write("config.toml", format!("learner = \"knn\"\n{CONFIG}{absent}"));
    let summary = desk.json("run config.toml --out out");
    let learners = [0, 1, 2].map(|at| &summary["datasets"][0]["strategies"][at]["learner"]);
    assert_eq!(learners, ["knn", "knn", "none"]);
    let page = desk.read("out/report.html");
    assert!(page.contains("<td>knn</td>") && page.contains("are missing: absent."));
    desk.run("verify out");
    desk.refuses("run config.toml --out out --learner logistic", 1, &["another config"]);
}
