//! From a user's choices to checked settings.

use crate::engine::build_pool;
use crate::event::Event;
use crate::refused::{checked_name, checked_names, checked_text, refused};
use crate::{Keywords, Options, Project, Settings};
use anyhow::{Context, Result, anyhow, ensure};
use rarefind_core::{
    DataKind, Kind, Session, Situation, Spec, Strategy, Table, TargetKind, strategy,
};
use std::path::Path;

impl Project {
    /// The choices that are in force.
    pub fn settings(&mut self) -> Result<Settings> {
        self.catch_up()?;
        Ok(self.state.settings.clone())
    }

    /// Changes some choices: all of them or none. Every decision stays.
    pub fn configure(&mut self, reviewer: &str, options: &Options) -> Result<Settings> {
        self.catch_up()?;
        let table = match options.changes_ranking() {
            true => self.records()?.dataset()?.table,
            false => Table::default(),
        };
        let tried = self.state.settings.with(options, &table).map_err(refused)?;
        let rows = self.state.rows.len();
        // Settings whose features cannot be built are never stored.
        let pool = (!tried.ranks_like(&self.state.settings))
            .then(|| build_pool(&tried, table.clone(), rows).map_err(refused));
        let pool = pool.transpose()?;
        self.change(Some(reviewer), None, |change| {
            // Again, so as to keep what another reviewer has changed meanwhile.
            let settings = change.state.settings.with(options, &table).map_err(refused)?;
            let is_new = settings != change.state.settings;
            if is_new { change.log(Event::Settings(Box::new(settings))) } else { Ok(()) }
        })?;
        let fits = rows == self.state.rows.len() && tried.ranks_like(&self.state.settings);
        pool.filter(|_| fits).map(|pool| self.adopt(pool)).transpose()?;
        Ok(self.state.settings.clone())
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
    pub(crate) fn with(&self, options: &Options, table: &Table) -> Result<Self> {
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
        if let Some(title) = &options.title {
            new.title = checked_name("the title", title)?.to_owned();
        }
        if let Some(Keywords { include, exclude }) = &options.keywords {
            let [include, exclude] = [include, exclude].map(|it| checked_names("a keyword", it));
            new.keywords = Keywords { include: include?, exclude: exclude? };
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
            new.choose_strategy(options, table, is_outdated).context("the strategy")?;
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
        let data = if self.embed.is_empty() { table.kind() } else { DataKind::TextAndVectors };
        let mut keys = strategy::expand(
            chosen,
            Situation { goal: self.goal, data, target: TargetKind::Binary },
        )?;
        for (key, value) in options.overrides(false) {
            strategy::set(&mut keys, key, value.clone())?;
        }
        let parsed = Strategy::parse(&keys)?;
        Session::check(&parsed, self.budget).map_err(|fault| {
            match self.budget.is_none() && Session::check(&parsed, Some(1)).is_ok() {
                true => anyhow!("{fault:#}; give one with --budget"),
                false => fault,
            }
        })?;
        self.strategy_toml = toml::to_string(&parsed.to_table())?;
        ensure!(self.parsed_strategy()? == parsed, "it cannot be stored as it is");
        Ok(())
    }
}
