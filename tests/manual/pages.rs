//! The pages of the manual, and their fenced blocks.

use crate::support::root;
use std::fs;
use std::path::PathBuf;

pub struct Page {
    pub path: PathBuf,
    text: String,
}

impl Page {
    pub fn read(name: &str) -> Self {
        let path = root().join(name);
        Self { text: fs::read_to_string(&path).unwrap(), path }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        let paths = ["", "docs"].into_iter().flat_map(|folder| {
            root().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path())
        });
        let names = paths.map(|path| path.display().to_string());
        names.filter(|name| name.ends_with(".md")).map(|name| Self::read(&name))
    }

    pub fn prose(&self) -> String {
        self.text.split("\n```").step_by(2).collect()
    }

    /// The language and the text of each block.
    pub fn fences(&self) -> impl Iterator<Item = (&str, &str)> {
        self.text.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
    }

    pub fn blocks(&self, language: &str) -> Vec<&str> {
        self.fences().filter(|fence| fence.0 == language).map(|fence| fence.1).collect()
    }
}
