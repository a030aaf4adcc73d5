//! What a user can add to a table: a description of what is sought, and sentence embeddings.

use crate::{Categories, Kind, Matrix, Spec, Storage, Table};
use anyhow::{Result, ensure};
use std::sync::Arc;

impl Table {
    /// Adds a last record that has these words as its text, and nothing else.
    ///
    /// Told as a positive, and left out of the candidates, it starts a search with no labels.
    pub fn with_description(mut self, words: &str) -> Result<Self> {
        ensure!(!self.texts.is_empty(), "a description needs records with text");
        for (place, text) in self.texts.iter_mut().enumerate() {
            Arc::make_mut(&mut text.cells).push(if place == 0 { words } else { "" });
        }
        for column in &mut self.categories {
            column.codes = column.codes.iter().copied().chain([Categories::MISSING]).collect();
        }
        if let Some(numbers) = &mut self.numbers {
            numbers.matrix = with_blank_row(&numbers.matrix, f32::NAN)?;
        }
        for vectors in self.vectors.iter_mut().chain(&mut self.embedding) {
            *vectors = with_blank_row(vectors, 0.0)?;
        }
        self.rows += 1;
        Ok(self)
    }

    /// Adds the sentence embeddings of the text. `model` is a name or a folder.
    pub fn with_embedding(mut self, model: &str) -> Result<Self> {
        ensure!(!self.texts.is_empty(), "an embedding needs records with text");
        let settings = toml::toml! { use = "embedding" model = model };
        let features = Spec::parse(Kind::Features, &settings.into())?.features()?;
        let view = features.build(self.clone(), self.rows)?;
        self.embedding = Some(view.matrix);
        Ok(self)
    }
}

fn with_blank_row(matrix: &Matrix, dense_blank: f32) -> Result<Arc<Matrix>> {
    let storage = match matrix.storage().clone() {
        Storage::Dense(values) => {
            Storage::Dense([&values[..], &vec![dense_blank; matrix.columns()]].concat().into())
        }
        Storage::Bits(words) => {
            Storage::Bits([&words[..], &vec![0; matrix.columns().div_ceil(64)]].concat().into())
        }
        Storage::Sparse { starts, columns, values } => {
            let starts = [&starts[..], &[starts[matrix.rows()]]].concat().into();
            Storage::Sparse { starts, columns, values }
        }
    };
    Matrix::new(matrix.rows() + 1, matrix.columns(), storage).map(Arc::new)
}
