//! Knowing that a file is as rarefind left it, without reading it.
//!
//! Checking 100,000 abstracts takes several times as long as saving a decision. Whatever else
//! writes a file changes its length, its time or its inode, so those are noted after each check and
//! each commit, in an extended attribute. Where there are none, each process checks the file anew.

use std::io;
use std::path::Path;
use std::time::SystemTime;

/// A file up to this length is checked in less time than a process takes to start.
const ALWAYS_CHECKED: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    pub length: u64,
    pub inode: u64,
    /// In nanoseconds.
    modified: u128,
    /// A failing disk changes none of the above, so a stamp lasts only for the day.
    day: u64,
}

impl Stamp {
    /// It does not open the file: closing it would drop the locks of this process's connections.
    pub fn of(path: &Path) -> io::Result<Self> {
        let metadata = path.metadata()?;
        let since_1970 =
            |time: SystemTime| time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Ok(Self {
            length: metadata.len(),
            #[cfg(unix)]
            inode: std::os::unix::fs::MetadataExt::ino(&metadata),
            // Windows lets nothing take the name of a file that SQLite has open.
            #[cfg(not(unix))]
            inode: 0,
            modified: since_1970(metadata.modified()?).as_nanos(),
            day: since_1970(SystemTime::now()).as_secs() / (24 * 60 * 60),
        })
    }

    pub fn note_on(self, path: &Path) {
        if self.length > ALWAYS_CHECKED {
            attribute::set(path, &self.spelt());
        }
    }

    pub fn is_noted_on(self, path: &Path) -> bool {
        attribute::holds(path, &self.spelt())
    }

    pub fn remove_from(path: &Path) {
        attribute::set(path, "");
    }

    fn spelt(self) -> String {
        format!("{} {} {} {}", self.length, self.inode, self.modified, self.day)
    }
}

#[cfg(any(target_os = "linux", target_vendor = "apple"))]
mod attribute {
    use rustix::fs::{XattrFlags, getxattr, setxattr};
    use std::path::Path;

    const NAME: &str = "user.rarefind.checked";

    /// A failure only means that the file is checked again.
    pub fn set(path: &Path, value: &str) {
        let _ = setxattr(path, NAME, value.as_bytes(), XattrFlags::empty());
    }

    pub fn holds(path: &Path, value: &str) -> bool {
        let mut stored = [0; 128];
        getxattr(path, NAME, &mut stored[..])
            .is_ok_and(|length| stored[..length] == *value.as_bytes())
    }
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
mod attribute {
    use std::path::Path;

    pub fn set(_: &Path, _: &str) {}

    pub fn holds(_: &Path, _: &str) -> bool {
        false
    }
}
