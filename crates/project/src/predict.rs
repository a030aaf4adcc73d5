//! The model's scores of new records, and the model as a file.

use crate::Project;
use crate::export::column;
use crate::refused::refused;
use anyhow::Result;
use rarefind_formats::{
    Batch, ModelFile, ModelHeader, ReadOptions, Records, Role, Template, write_records,
};
use serde::Serialize;
use std::path::{Path, PathBuf};

/// The cells that stand in for a title.
const FIRST_CELLS: usize = 8;

/// The model's opinion of a new record.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Prediction {
    /// Its place among the new records, from 0.
    pub row: u32,
    /// The probability that it is positive, the probability of its likeliest class, or its number.
    pub score: f32,
    /// Its place by score, from 1.
    pub rank: usize,
    /// Its likeliest label, as an export spells one.
    pub predicted: String,
    /// Its title, or else its first cells.
    pub title: String,
}

impl Prediction {
    /// What [`Prediction::title`] is for one of some records.
    pub fn title_of(records: &Records, row: usize) -> String {
        match records.field(row, Role::Title) {
            "" => {
                let cells = records.row(row).filter(|cell| !cell.is_empty());
                cells.take(FIRST_CELLS).collect::<Vec<_>>().join(", ")
            }
            title => title.to_owned(),
        }
    }
}

impl Project {
    /// The features and the models as they are now, which score new records without the project.
    pub fn model(&mut self) -> Result<ModelFile> {
        self.catch_up()?;
        Ok(ModelFile {
            predictor: self.fresh_session()?.predictor()?,
            header: self.model_header()?,
        })
    }

    /// Scores the records of other files, and adds nothing to the project. With `out`, it writes
    /// them there with `score`, `rank` and `predicted`.
    pub fn predict(
        &mut self,
        files: &[PathBuf],
        reading: &ReadOptions,
        out: Option<&Path>,
    ) -> Result<Vec<Prediction>> {
        out.into_iter().try_for_each(|file| self.check_may_replace(file, files))?;
        self.catch_up()?;
        let header = self.model_header()?;
        let Batch { records, table } = header.template.read(files, reading).map_err(refused)?;
        let scores = self.fresh_session()?.score_new(&header.embedded(table)?)?;
        let mut predictions = Vec::new();
        for row in 0..records.len() {
            let guess = scores.guess(row);
            predictions.push(Prediction {
                row: row as u32,
                score: guess.score,
                rank: 0,
                predicted: header.spell(guess.answer),
                title: Prediction::title_of(&records, row),
            });
        }
        for (prediction, rank) in predictions.iter_mut().zip(scores.ranks()) {
            prediction.rank = rank;
        }
        if let Some(file) = out {
            let extra = [
                column("score", &predictions, |it| it.score.to_string()),
                column("rank", &predictions, |it| it.rank.to_string()),
                column("predicted", &predictions, |it| it.predicted.clone()),
            ];
            write_records(file, &records, &extra)?;
        }
        Ok(predictions)
    }

    fn model_header(&self) -> Result<ModelHeader> {
        let import = self.state.import()?;
        let count = self.state.rows.len();
        let needed = Template::rows_needed(&import.schema);
        let records = if needed >= count || import.vector_columns.is_some() {
            self.records()?
        } else {
            let rows: Vec<u32> = (0..count as u32).step_by(count.div_ceil(needed)).collect();
            self.store.select(&import.schema, &rows)?
        };
        let dataset = records.dataset()?;
        let embed = &self.state.settings.embed;
        Ok(ModelHeader {
            template: Template::new(&dataset.table, &dataset.columns, &dataset.conversions),
            classes: import.schema.class_names().to_vec(),
            embed: (!embed.is_empty()).then(|| embed.clone()),
        })
    }
}
