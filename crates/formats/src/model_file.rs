//! A model that has left its project.
//!
//! Format 1 is the bytes of [`MAGIC`], the format and the length of the header, the header as JSON,
//! what [`Predictor::save`] gives, and a CRC-32 of all that. Numbers are 32 bits, lowest byte first.

use crate::Template;
use crate::write::replace;
use anyhow::{Context, Result, ensure};
use rarefind_core::{Answer, Predictor, Scores, Table, Target};
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

const MAGIC: &[u8; 16] = b"rarefind model\0\n";
/// A vocabulary at its largest takes a twentieth of this.
const MOST_BYTES: u64 = 1 << 30;
const DAMAGED: &str = "the model is damaged";

/// Fitted features and models, and how to read the records that they score.
pub struct ModelFile {
    /// All but the fit.
    pub header: ModelHeader,
    /// The fit.
    pub predictor: Predictor,
}

/// What stands around a model: the columns that come in, and the labels that go out.
#[derive(Clone, Serialize, Deserialize)]
pub struct ModelHeader {
    /// The columns.
    pub template: Template,
    /// The name of each of several classes. Other targets have none.
    pub classes: Vec<String>,
    /// The sentence model whose embeddings it reads: a name or a folder.
    pub embed: Option<String>,
}

impl ModelHeader {
    /// The table with its sentence embeddings, if the model reads any.
    pub fn embedded(&self, table: Table) -> Result<Table> {
        match &self.embed {
            Some(model) => table.with_embedding(model),
            None => Ok(table),
        }
    }

    /// An answer as an export spells a label: 1 or 0, the name of a class, or a number.
    pub fn spell(&self, answer: Answer) -> String {
        match answer {
            Answer::Class(class) => {
                self.classes.get(usize::from(class)).cloned().unwrap_or_else(|| class.to_string())
            }
            // Models predict in single precision, and further digits would be noise.
            Answer::Value(value) => (value as f32).to_string(),
            answer => answer.label().map(|label| u8::from(label).to_string()).unwrap_or_default(),
        }
    }
}

impl ModelFile {
    /// The newest format that this version reads, and the one that it writes.
    pub const FORMAT: u32 = 1;

    /// Whether a file begins as a model does.
    pub fn is_at(path: &Path) -> bool {
        let mut start = [0; MAGIC.len()];
        path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == *MAGIC
    }

    /// Reads a model. No file can make it run code, or use another file.
    pub fn open(path: &Path) -> Result<Self> {
        let read = || {
            let size = path.metadata().context("cannot open the file")?.len();
            ensure!(Self::is_at(path), "it is not a model; `rarefind model` writes one");
            check_size(size)?;
            Self::from_bytes(&fs::read(path)?)
        };
        read().with_context(|| path.display().to_string())
    }

    /// The reverse of [`ModelFile::to_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let rest = bytes.strip_prefix(MAGIC).context("it is not a model")?;
        let (format, rest) = rest.split_first_chunk().context(DAMAGED)?;
        let (rest, checksum) = rest.split_last_chunk().context(DAMAGED)?;
        let checked = &bytes[..bytes.len() - checksum.len()];
        ensure!(
            crc32fast::hash(checked) == u32::from_le_bytes(*checksum),
            "{DAMAGED} or cut short"
        );
        let format = u32::from_le_bytes(*format);
        ensure!(
            format <= Self::FORMAT,
            "a later version of rarefind wrote this model, in format {format}; this one reads up \
             to format {}",
            Self::FORMAT
        );
        Self::parse(rest).context(DAMAGED)
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let (length, rest) = bytes.split_first_chunk().context("it has no header")?;
        let parts = rest.split_at_checked(u32::from_le_bytes(*length) as usize);
        let (header, predictor) = parts.context("its header is cut short")?;
        let header: ModelHeader = serde_json::from_slice(header)?;
        header.template.check()?;
        let predictor = Predictor::restore(predictor)?;
        if let Target::Classes { count } = predictor.target() {
            ensure!([0, count.into()].contains(&header.classes.len()), "a class has no name");
        }
        Ok(Self { header, predictor })
    }

    /// The content of its file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let header = serde_json::to_vec(&self.header)?;
        let numbers = [Self::FORMAT, header.len().try_into()?].map(u32::to_le_bytes);
        let mut bytes =
            [&MAGIC[..], numbers.as_flattened(), &header, &self.predictor.save()?].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        check_size(bytes.len() as u64)?;
        Ok(bytes)
    }

    /// Writes it whole or not at all, and returns its size. It replaces no file but another model.
    pub fn save(&self, path: &Path) -> Result<usize> {
        let is_free = path.metadata().ok().is_none_or(|old| old.len() == 0) || Self::is_at(path);
        ensure!(is_free, "{} exists and is not a model; choose another name", path.display());
        let bytes = self.to_bytes()?;
        replace(path, |out| Ok(out.write_all(&bytes)?))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(bytes.len())
    }

    /// What whoever shares its file should know.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let kept @ 1.. = self.predictor.kept_rows() {
            notes.push(format!(
                "the model keeps {kept} rows of features of labelled records, as it compares new \
                 records with them. Those records' values can be worked out from it, so share it \
                 only with people who may see them"
            ));
        }
        if let Some(name) = &self.header.embed {
            notes
                .push(format!("wherever it predicts, the model needs the sentence model `{name}`"));
        }
        notes
    }

    /// Scores a table that its template has read.
    pub fn predict(&self, table: Table) -> Result<Scores> {
        self.predictor.predict(&self.header.embedded(table)?)
    }
}

fn check_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= MOST_BYTES, "the model is past the limit of {} MiB", MOST_BYTES >> 20);
    Ok(())
}
