mod encoder;
mod pointwise;
mod product;
mod sentence;
mod source;
mod store;
#[cfg(test)]
mod tests;
mod weights;

use anyhow::{Context, Result, ensure};
use encoder::Scratch;
use rarefind_core::{
    Features, Matrix, Table, Text, TextRole, Transform, View, component, decode, encode,
};
use rayon::prelude::*;
use sentence::SentenceModel;
use source::{Hub, Source};
use std::collections::HashMap;
use std::env;
use std::path::PathBuf;
use std::sync::Arc;
use store::{Key, Store};

/// How many texts each thread embeds between two saves.
const TEXTS_PER_SAVE: usize = 32;

component! {
    /// A sentence embedding of each record's text, of length 1.
    ///
    /// Vectors are kept by model and text, so a text is embedded once and an interrupted job
    /// resumes. A record with no text gets zeros.
    Features "embedding" => struct Embedding {
        /// A sentence-transformers model: a folder, or a name on the Hugging Face hub to download.
        model: Option<String> = None;
        /// The folder for models and vectors. Unset, it is `RAREFIND_CACHE`, or else `rarefind` in
        /// the user's cache folder.
        cache: Option<String> = None;
    }
}

impl Features for Embedding {
    fn build(&self, table: Table, _fitted_on: usize) -> Result<View> {
        let name = self.model.as_deref().context("`embedding` needs a `model`")?;
        let fit = EmbeddingFit { model: name.to_owned(), cache: self.cache.clone() };
        Ok(View::from(fit.apply(table)?).fitted_by(fit))
    }

    fn restore(&self, saved: &[u8]) -> Result<Arc<dyn Transform>> {
        Ok(Arc::new(EmbeddingFit { model: decode(saved)?, cache: self.cache.clone() }))
    }
}

struct EmbeddingFit {
    model: String,
    /// It is never saved: a stranger's file must not choose where vectors are written.
    cache: Option<String>,
}

impl Transform for EmbeddingFit {
    fn apply(&self, table: Table) -> Result<Arc<Matrix>> {
        let name = &self.model;
        ensure!(!table.texts.is_empty(), "`embedding` needs records with text");
        let cache = self.cache_folder().context("set RAREFIND_CACHE to a folder for vectors")?;
        let model = Source::find(name, &cache, Hub::from_environment())
            .and_then(|source| SentenceModel::load(&source))
            .with_context(|| format!("the model `{name}`"))?;
        let store = Store::open(&cache, &model.identity, model.width()).with_context(|| {
            format!("cannot keep vectors in {}; set RAREFIND_CACHE to another", cache.display())
        })?;
        Ok(Arc::new(embed_all(&model, store, table)?))
    }

    fn save(&self) -> Result<Vec<u8>> {
        encode(&self.model)
    }
}

impl EmbeddingFit {
    fn cache_folder(&self) -> Option<PathBuf> {
        let variable = |name| env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
        let usual = || {
            let caches = variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA"));
            Some(caches.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("rarefind"))
        };
        self.cache.as_ref().map(PathBuf::from).or_else(|| variable("RAREFIND_CACHE")).or_else(usual)
    }
}

/// The title, the abstract and then any other text, since a model reads only the start.
fn record_text(texts: &[Text], row: usize) -> String {
    let of_role = |role| texts.iter().filter(move |text| text.role == role);
    let ordered =
        [TextRole::Title, TextRole::Abstract, TextRole::Other].into_iter().flat_map(of_role);
    let cells = ordered.map(|text| text.cells.get(row).trim());
    cells.filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join(" ")
}

fn embed_all(model: &SentenceModel, mut store: Store, table: Table) -> Result<Matrix> {
    let (rows, width) = (table.rows, model.width());
    let text = |row| record_text(&table.texts, row);
    let span = |row: usize| row * width..(row + 1) * width;
    let keys: Vec<Key> = (0..rows).into_par_iter().map(|row| store::key(&text(row))).collect();
    let mut first_rows: HashMap<Key, usize> = keys.iter().copied().zip(0..rows).rev().collect();
    first_rows.remove(&store::key(""));

    let (mut values, mut is_known) = (vec![0.0; rows * width], vec![false; rows]);
    store.read(
        |key| first_rows.get(key).copied(),
        |row, vector| {
            values[span(row)].iter_mut().zip(vector).for_each(|(out, value)| *out = value);
            is_known[row] = true;
        },
    )?;

    let is_missing = |&row: &usize| !is_known[row] && first_rows.get(&keys[row]) == Some(&row);
    let missing: Vec<usize> = (0..rows).filter(is_missing).collect();
    let bar = source::progress("embedding", missing.len() as u64, "{human_pos}/{human_len}");
    for batch in missing.chunks(TEXTS_PER_SAVE * rayon::current_num_threads()) {
        let mut vectors = vec![0.0; batch.len() * width];
        let work = batch.par_iter().zip(vectors.par_chunks_mut(width));
        work.try_for_each_init(Scratch::default, |scratch, (&row, out)| {
            model.embed(&text(row), scratch, out).inspect(|()| bar.inc(1))
        })?;
        let done = || batch.iter().zip(vectors.chunks(width));
        store.append(done().map(|(&row, vector)| (keys[row], vector)))?;
        done().for_each(|(&row, vector)| values[span(row)].copy_from_slice(vector));
    }

    for (row, key) in keys.iter().enumerate() {
        first_rows.get(key).inspect(|&&first| values.copy_within(span(first), row * width));
    }
    Ok(Matrix::dense(rows, width, values))
}
