//! A folder with a project in it.

use crate::support::{Desk, ROWS, abstracts, is_positive, items};
use rarefind::formats::{ReadOptions, read_sheet};
use rarefind::project::{Edit, Options, Project};

impl Desk {
    /// A fresh folder with `pool.csv`, in which rows 0 and 1 are labelled.
    pub fn new() -> Self {
        let desk = Self::empty();
        desk.write("pool.csv", abstracts(0..ROWS, |row| (row < 2).then(|| is_positive(row))));
        desk
    }

    /// The same, with the project `p` made with these options.
    pub fn with_project(options: &str) -> Self {
        let desk = Self::new();
        desk.run(&format!("init p pool.csv {options}"));
        desk
    }

    pub fn open(&self) -> Project {
        Project::open(&self.path("p")).unwrap()
    }

    pub fn create(&self, options: Options) -> Project {
        let files = [self.path("pool.csv")];
        Project::create(&self.path("p"), &files, &ReadOptions::default(), &options).unwrap().0
    }

    pub fn column(&self, file: &str, name: &str) -> Vec<String> {
        let sheet = read_sheet(&self.path(file), &ReadOptions::default()).unwrap();
        sheet.column(name).unwrap().iter().map(str::to_owned).collect()
    }

    /// The rows of `next p` with these options.
    #[track_caller]
    pub fn next(&self, options: &str) -> Vec<u32> {
        let records = self.json(&format!("next p {options}"));
        items(&records).iter().map(|record| record["row"].as_u64().unwrap() as u32).collect()
    }

    /// The positives, negatives and skipped records of `p`.
    #[track_caller]
    pub fn counts(&self) -> [u64; 3] {
        let status = self.json("status p");
        ["positives", "negatives", "skipped"].map(|key| status[key].as_u64().unwrap())
    }
}

pub fn next(project: &mut Project, reviewer: &str, count: usize) -> Vec<u32> {
    project.next(reviewer, count).unwrap().iter().map(|record| record.row).collect()
}

/// Answers a reviewer's next records truthfully, and returns their rows.
pub fn screen(project: &mut Project, reviewer: &str, count: usize) -> Vec<u32> {
    let rows = next(project, reviewer, count);
    let edits: Vec<_> =
        rows.iter().map(|&row| Edit::decide(row, is_positive(row).into())).collect();
    project.edit(reviewer, &edits, None).unwrap();
    rows
}
