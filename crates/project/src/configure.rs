//! From a user's choices to checked settings.

use crate::engine::build_pool;
use crate::event::Event;
use crate::refused::{checked_name, checked_names, checked_text, refused};
use crate::state::State;
use crate::{KeywordChanges, Options, Project, Settings};
use anyhow::{Context, Result, anyhow, ensure};
use rarefind_core::{
    DataKind, Goal, Kind, Session, Situation, Spec, Strategy, Table, TargetKind, strategy,
};
use rarefind_formats::ColumnKind;
use std::path::Path;

/// The parameters that say what a search must achieve, whichever stopper judges it.
const TARGET: [&str; 2] = ["recall", "confidence"];

impl Project {
    /// The choices that are in force.
    pub fn settings(&mut self) -> Result<Settings> {
        self.catch_up()?;
        Ok(self.state.settings.clone())
    }

    /// Whether the model learns from a column of text, so that a description means something.
    pub fn has_text(&mut self) -> Result<bool> {
        self.catch_up()?;
        let columns = &self.state.import()?.schema.columns;
        Ok(columns.iter().any(|column| column.learnt && column.kind == ColumnKind::Text))
    }

    /// Changes some choices: all of them or none. Every decision stays.
    pub fn configure(&mut self, reviewer: &str, options: &Options) -> Result<Settings> {
        self.catch_up()?;
        let table = match options.changes_ranking() {
            true => self.records()?.dataset()?.table,
            false => Table::default(),
        };
        let tried = self.state.settings_with(options, &table)?;
        let rows = self.state.rows.len();
        // Settings whose features cannot be built are never stored.
        let pool = (!tried.ranks_like(&self.state.settings))
            .then(|| build_pool(&tried, table.clone(), rows).map_err(refused));
        let pool = pool.transpose()?;
        self.change(Some(reviewer), None, |change| {
            // Again, so as to keep what another reviewer has changed meanwhile.
            let settings = change.state.settings_with(options, &table)?;
            let is_new = settings != change.state.settings;
            if is_new { change.log(Event::Settings(Box::new(settings))) } else { Ok(()) }
        })?;
        let fits = rows == self.state.rows.len() && tried.ranks_like(&self.state.settings);
        if let Some(pool) = pool.filter(|_| fits) {
            self.adopt(pool)?;
        }
        Ok(self.state.settings.clone())
    }
}

/// Whether a built-in strategy plans by the budget, and so cannot run without one.
pub fn needs_budget(name: &str) -> bool {
    let situation =
        Situation { goal: Goal::Find, data: DataKind::Text, target: TargetKind::Binary };
    let parse =
        || anyhow::Ok(Strategy::parse(&strategy::expand(strategy::builtin(name)?, situation)?)?);
    parse().is_ok_and(|parsed| lacks_only_a_budget(&parsed))
}

fn lacks_only_a_budget(strategy: &Strategy) -> bool {
    Session::check(strategy, None).is_err() && Session::check(strategy, Some(1)).is_ok()
}

impl State {
    fn settings_with(&self, options: &Options, table: &Table) -> Result<Settings> {
        let stop = options.stop.as_ref().map(|chosen| self.with_last_parameters(chosen));
        let options = Options { stop, ..options.clone() };
        let new = self.settings.with(&options, table, self.target().kind()).map_err(refused)?;
        self.check_settings(&new, options.based_on)?;
        Ok(new)
    }

    /// Fills in what a choice of stopper leaves open, so that trying another never lowers the target.
    fn with_last_parameters(&self, chosen: &toml::Value) -> toml::Value {
        let Ok(spec) = Spec::parse(Kind::Stopper, chosen) else { return chosen.clone() };
        let earlier = self.replaced_settings.iter().map(|old| &old.settings);
        let latest_first = earlier.chain([&self.settings]).rev().map(|settings| &settings.stop);
        let is_same_rule = |stop: &toml::Table| stop.get("use") == Some(&spec.name().into());
        let mut stop = spec.to_table();
        for (key, value) in stop.iter_mut().filter(|(key, _)| chosen.get(key.as_str()).is_none()) {
            let is_target = TARGET.contains(&key.as_str());
            let mut donors = latest_first.clone().filter(|old| is_target || is_same_rule(old));
            if let Some(last) = donors.find_map(|old| old.get(key)) {
                *value = last.clone();
            }
        }
        stop.into()
    }
}

impl Options {
    fn changes_ranking(&self) -> bool {
        let Self { goal, strategy, strategy_toml, budget, seed, describe, embed, .. } = self;
        [strategy, strategy_toml, describe, embed].iter().any(|text| text.is_some())
            || goal.is_some()
            || budget.is_some()
            || seed.is_some()
            || self.overrides(false).next().is_some()
    }

    /// The overrides of the stopper, or those of the strategy.
    fn overrides(&self, of_stopper: bool) -> impl Iterator<Item = &(String, toml::Value)> {
        let is_stopper = |key: &str| key.split('.').next() == Some("stop");
        self.set.iter().filter(move |(key, _)| is_stopper(key) == of_stopper)
    }
}

impl Settings {
    /// What a new project has unless it is told otherwise. The strategy is not yet written out.
    pub(crate) fn initial(path: &Path) -> Self {
        Self {
            title: path.file_stem().unwrap_or_default().display().to_string(),
            strategy: "auto".to_owned(),
            stop: toml::toml! { use = "hypergeometric" },
            group_duplicates: true,
            ..Self::default()
        }
    }

    /// These settings with some changes. `table` is needed only for those that bear on the ranking.
    pub(crate) fn with(
        &self,
        options: &Options,
        table: &Table,
        target: TargetKind,
    ) -> Result<Self> {
        let text = |what, new: &Option<String>, old: &String| {
            new.as_ref().map_or(Ok(old.clone()), |new| checked_text(what, new.trim()))
        };
        let mut new = Self {
            goal: options.goal.unwrap_or(self.goal),
            budget: options.budget.or(self.budget).filter(|&budget| budget > 0),
            seed: options.seed.unwrap_or(self.seed),
            describe: text("the description", &options.describe, &self.describe)?,
            embed: text("the model's name", &options.embed, &self.embed)?,
            double: options.double.unwrap_or(self.double),
            group_duplicates: options.group_duplicates.unwrap_or(self.group_duplicates),
            criteria: text("the text of the criteria", &options.criteria, &self.criteria)?,
            ..self.clone()
        };
        ensure!(
            target != TargetKind::Classes || new.goal == Goal::Learn,
            "several classes are for the goal `learn`; to find one of them, make a project with --positive"
        );
        ensure!(
            target == TargetKind::Binary || new.describe.is_empty(),
            "a description counts as a positive, and the labels are {target}"
        );
        if let Some(title) = &options.title {
            new.title = checked_name("the title", title)?.to_owned();
        }
        let KeywordChanges { include, exclude } = options.keywords.clone().unwrap_or_default();
        if let Some(words) = include {
            new.keywords.include = checked_names("a keyword", &words)?;
        }
        if let Some(words) = exclude {
            new.keywords.exclude = checked_names("a keyword", &words)?;
        }
        // The project may be opened from any folder.
        if options.embed.is_some() && Path::new(&new.embed).is_dir() {
            new.embed = std::path::absolute(&new.embed)?.display().to_string();
        }
        let is_first = self.strategy_toml.is_empty();
        if is_first || options.stop.is_some() || options.overrides(true).next().is_some() {
            new.choose_stopper(options).context("the stopper")?;
        }
        if is_first || options.changes_ranking() {
            let is_outdated = is_first || (new.goal, &new.embed) != (self.goal, &self.embed);
            new.choose_strategy(options, table, target, is_outdated).context("the strategy")?;
        }
        Ok(new)
    }

    fn choose_stopper(&mut self, options: &Options) -> Result<()> {
        let chosen = options.stop.clone().unwrap_or_else(|| self.stop.clone().into());
        let mut keys = toml::Table::from_iter([("stop".to_owned(), chosen)]);
        for (key, value) in options.overrides(true) {
            strategy::set(&mut keys, key, value.clone())?;
        }
        self.stop = Spec::parse(Kind::Stopper, &keys["stop"])?.to_table();
        Ok(())
    }

    /// If `is_outdated`, a built-in strategy chooses again by the goal and the kind of data.
    fn choose_strategy(
        &mut self,
        options: &Options,
        table: &Table,
        target: TargetKind,
        is_outdated: bool,
    ) -> Result<()> {
        let name = options.strategy.as_deref().or(options.strategy_toml.as_ref().map(|_| "custom"));
        if let Some(name) = name {
            self.strategy = checked_name("its name", name)?.to_owned();
        }
        let builtin = strategy::builtin(&self.strategy);
        let chosen = match &options.strategy_toml {
            Some(text) => checked_text("its text", text)?.parse()?,
            None if name.is_some() || is_outdated && builtin.is_ok() => builtin?,
            None => self.strategy_toml.parse()?,
        };
        let data = if self.embed.is_empty() { table.kind() } else { table.kind().with_embedding() };
        let mut keys = strategy::expand(chosen, Situation { goal: self.goal, data, target })?;
        for (key, value) in options.overrides(false) {
            strategy::set(&mut keys, key, value.clone())?;
        }
        let parsed = Strategy::parse(&keys)?;
        parsed.check_target(target)?;
        Session::check(&parsed, self.budget).map_err(|fault| {
            match self.budget.is_none() && lacks_only_a_budget(&parsed) {
                true => anyhow!("{fault:#}; give one with --budget"),
                false => fault,
            }
        })?;
        self.strategy_toml = toml::to_string(&parsed.to_table())?;
        ensure!(self.parsed_strategy()? == parsed, "it cannot be stored as it is");
        Ok(())
    }
}
