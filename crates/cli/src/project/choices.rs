//! The options that `init` and `set` share.

use anyhow::{Context, Result};
use rarefind_core::Goal;
use rarefind_core::strategy::parse_setting;
use rarefind_project::{KeywordChanges, Options};
use std::path::Path;

#[derive(clap::Args)]
pub(super) struct Choices {
    /// The project's name [default: its file's]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// To find the most positives or the best numbers, or to learn the best model [default: find]
    #[arg(long, value_name = "find|learn")]
    goal: Option<Goal>,
    /// A built-in strategy or a file [default: auto]
    #[arg(long, value_name = "NAME|FILE.toml")]
    strategy: Option<String>,
    /// The stopping rule [default: hypergeometric]
    #[arg(long, value_name = "NAME")]
    stop: Option<String>,
    /// Override a key of the strategy or the stopper, as in learner.c=0.5 or stop.recall=0.99
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_setting)]
    set: Vec<(String, toml::Value)>,
    /// The most records for the strategy to propose, which some plan by; 0 for no limit
    #[arg(long, value_name = "T")]
    budget: Option<usize>,
    /// Decides every random choice [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Words that describe what is sought, which start a search with no labels
    #[arg(long, value_name = "WORDS")]
    describe: Option<String>,
    /// Add sentence embeddings of the text, from a model's name or folder
    #[arg(long, value_name = "MODEL")]
    embed: Option<String>,
    /// Hand each record to two reviewers, blind
    #[arg(long)]
    double: bool,
    /// Hand each record to one reviewer [default]
    #[arg(long, conflicts_with = "double")]
    single: bool,
    /// Show every record of the files to come, even if it duplicates another
    #[arg(long)]
    keep_duplicates: bool,
    /// Show each group of duplicates once [default]
    #[arg(long, conflicts_with = "keep_duplicates")]
    group_duplicates: bool,
    /// The inclusion criteria, which the page keeps at hand
    #[arg(long, value_name = "TEXT")]
    criteria: Option<String>,
    /// Words for the page to highlight as speaking for a record
    #[arg(long, value_name = "WORD,…", value_delimiter = ',')]
    keywords: Option<Vec<String>>,
    /// Words to highlight as speaking against it
    #[arg(long, value_name = "WORD,…", value_delimiter = ',')]
    keywords_against: Option<Vec<String>>,
}

impl Choices {
    pub(super) fn options(self) -> Result<Options> {
        let either = |on: bool, off: bool| (on || off).then_some(on);
        let (mut strategy, mut strategy_toml) = (self.strategy, None);
        let is_file =
            |path: &&Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
        if let Some(path) = strategy.as_deref().map(Path::new).filter(is_file) {
            let text = std::fs::read_to_string(path).with_context(|| path.display().to_string())?;
            strategy_toml = Some(text);
            strategy = path.file_stem().map(|stem| stem.display().to_string());
        }
        let has_keywords = self.keywords.is_some() || self.keywords_against.is_some();
        let keywords = KeywordChanges { include: self.keywords, exclude: self.keywords_against };
        Ok(Options {
            title: self.title,
            goal: self.goal,
            strategy,
            strategy_toml,
            set: self.set,
            stop: self.stop.map(Into::into),
            budget: self.budget,
            seed: self.seed,
            describe: self.describe,
            embed: self.embed,
            double: either(self.double, self.single),
            group_duplicates: either(self.group_duplicates, self.keep_duplicates),
            criteria: self.criteria,
            keywords: has_keywords.then_some(keywords),
            based_on: None,
        })
    }
}
