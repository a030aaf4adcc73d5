//! Files that appear whole or not at all, also on network shares.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::TempDir;

/// It is not hidden, so that a user sees what a kill left in a folder that is never written again.
const PREFIX: &str = "rarefind-unfinished-";
/// What the first release left behind: this, and six random letters.
const HIDDEN_PREFIX: &str = ".rarefind-";
const CONTENT: &str = "content";
/// A file of its own is locked, since SQLite's locks on the content could clash with this one.
const LOCK: &str = "lock";
/// Where no lock tells whether the writer lives, it is taken for dead after this long.
const LONGEST_WRITE: Duration = Duration::from_secs(24 * 60 * 60);

/// A file that is being written, in a folder of its own beside its destination.
///
/// Dropping it removes it. If its process is killed, the next one in the same folder does.
pub struct Unfinished {
    destination: PathBuf,
    /// It is closed before the folder is removed, as Windows and NFS need.
    _lock: File,
    folder: TempDir,
}

impl Unfinished {
    /// Makes an empty file, which is open to the same people as any new one.
    pub fn beside(destination: &Path) -> io::Result<Self> {
        let parent = folder_of(destination);
        remove_abandoned(parent);
        let mut builder = tempfile::Builder::new();
        // Nobody else may open the file before it has its own permissions.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir_in(parent)?;
        let lock = File::create_new(folder.path().join(LOCK))?;
        // Some file systems have no locks. The file is then removed by its age.
        drop(lock.try_lock());
        File::create_new(folder.path().join(CONTENT))?;
        Ok(Self { destination: destination.to_owned(), _lock: lock, folder })
    }

    /// Where the file is until it is finished.
    pub fn path(&self) -> PathBuf {
        self.folder.path().join(CONTENT)
    }

    /// Opens the file for writing.
    pub fn open(&self) -> io::Result<File> {
        File::options().write(true).open(self.path())
    }

    /// Opens the file for writing, and gives it these permissions while it is still empty.
    pub fn open_with(&self, permissions: Permissions) -> io::Result<File> {
        let file = self.open()?;
        // A share that gives all its files the same permissions refuses to set any.
        if file.metadata()?.permissions() != permissions {
            file.set_permissions(permissions)?;
        }
        Ok(file)
    }

    /// Puts the file in place of whatever is at its destination. [`sync`] it first.
    pub fn replace(self) -> io::Result<()> {
        fs::rename(self.path(), &self.destination)
    }

    /// Puts the file at its destination, unless something is there. [`sync`] it first.
    pub fn finish_as_new(self) -> io::Result<()> {
        if fs::hard_link(self.path(), &self.destination).is_err() {
            // Without links, an empty file claims the name. That fails too if the name is taken.
            File::create_new(&self.destination)?;
            fs::rename(self.path(), &self.destination)
                .inspect_err(|_| drop(fs::remove_file(&self.destination)))?;
        }
        // The file is there whether or not its folder can be synced.
        drop(sync_folder(folder_of(&self.destination)));
        Ok(())
    }
}

/// Waits until a file is on disk, as far as its file system can promise that.
pub fn sync(file: &File) -> io::Result<()> {
    match sync_somehow(file) {
        Err(error) if is_unsupported(&error) => Ok(()),
        outcome => outcome,
    }
}

/// Whether files beside this one can be synced at all.
pub fn can_sync_beside(path: &Path) -> bool {
    let folder = folder_of(path);
    // A folder is the quicker to try, but many shares sync only files.
    let outcome = sync_folder(folder).or_else(|_| sync_somehow(&tempfile::tempfile_in(folder)?));
    !outcome.is_err_and(|error| is_unsupported(&error))
}

fn sync_somehow(file: &File) -> io::Result<()> {
    match file.sync_all() {
        // On macOS that asks the drive to empty its cache, which a share cannot pass on.
        #[cfg(target_vendor = "apple")]
        Err(error) if is_unsupported(&error) => Ok(rustix::fs::fsync(file)?),
        outcome => outcome,
    }
}

/// Windows has no such call, and needs none.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { sync_somehow(&File::open(folder)?) } else { Ok(()) }
}

fn is_unsupported(error: &io::Error) -> bool {
    #[cfg(target_vendor = "apple")]
    if let Some(rustix::io::Errno::NOTSUP | rustix::io::Errno::NOTTY) =
        rustix::io::Errno::from_io_error(error)
    {
        return true;
    }
    matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput)
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// Removes what killed writers left. What cannot be removed, such as another user's, stays.
fn remove_abandoned(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        let is_named = |prefix| {
            let random = name.to_str().and_then(|name| name.strip_prefix(prefix));
            random.is_some_and(|it| it.len() == 6 && it.bytes().all(|b| b.is_ascii_alphanumeric()))
        };
        let is_old = || {
            let age = entry.metadata().and_then(|it| it.modified()).map(|time| time.elapsed());
            matches!(age, Ok(Ok(age)) if age > LONGEST_WRITE)
        };
        if is_named(HIDDEN_PREFIX) && is_old() {
            drop(fs::remove_file(entry.path()));
        } else if is_named(PREFIX) && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            let path = entry.path();
            if has_lost_its_writer(&path) || is_old() {
                drop(fs::remove_file(path.join(CONTENT)));
                drop(fs::remove_file(path.join(LOCK)));
                drop(fs::remove_dir(path));
            }
        }
    }
}

/// A writer takes the lock before it makes the content, and holds it for as long as it lives.
fn has_lost_its_writer(folder: &Path) -> bool {
    let lock = File::options().write(true).open(folder.join(LOCK));
    folder.join(CONTENT).exists() && lock.is_ok_and(|lock| lock.try_lock().is_ok())
}
