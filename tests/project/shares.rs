//! File systems that lack some calls or fail in them, and kills at the worst moment.
#![cfg(target_os = "linux")]

use crate::format::VERSION_1;
use crate::support::{Desk, ROWS, root, succeed};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

/// The C compiler is there, since it has built SQLite.
static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join("share.so");
    let source = root().join("tests/project/share.c");
    succeed(
        Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([&library, &source]).arg("-ldl"),
    );
    library
});

fn with_faults(desk: &Desk, faults: &str, line: &str) -> Command {
    let mut command = desk.command(line);
    command.env("LD_PRELOAD", &*LIBRARY).env("FAULTS", faults);
    command
}

fn error_of(mut command: Command) -> String {
    let output = command.output().unwrap();
    assert!(!output.status.success(), "{command:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_project_works_where_syncs_links_and_permissions_do_not() {
    for faults in ["no-folder-sync no-links no-modes", "no-sync no-links", "folder-sync-fails"] {
        let desk = Desk::new();
        let lines = ["init p pool.csv", "label p 2 no", "next p --out b.csv", "export p out.csv"];
        for line in lines.into_iter().chain(["export p out.csv", "rescue p q"]) {
            succeed(&mut with_faults(&desk, faults, line));
        }
        assert_eq!(desk.counts(), [1, 2, 0]);
        assert_eq!(desk.column("out.csv", "label").len(), ROWS as usize);
        assert_eq!(desk.files("."), ["b.csv", "out.csv", "p", "p-cache", "pool.csv", "q"]);
    }
}

#[test]
fn nothing_was_saved_is_said_only_when_it_is_so() {
    let desk = Desk::with_project("");
    let label = |faults| with_faults(&desk, faults, "label p 2 yes");
    assert!(error_of(label("file-sync-fails")).contains("nothing was saved"));
    assert_eq!(desk.counts(), [1, 1, 0]);
    let said = error_of(label("commit-fails"));
    assert!(said.contains("may or may not be saved") && !said.contains("nothing"), "{said}");
    assert_eq!(desk.counts(), [1, 1, 0]);
    assert!(succeed(&mut label("folder-sync-fails")).starts_with("Saved"));
    assert_eq!(desk.counts(), [2, 1, 0]);
}

#[test]
fn what_a_kill_leaves_is_visible_and_goes_with_the_next_write() {
    let desk = Desk::with_project("");
    fs::remove_file(desk.path("p-cache")).unwrap();
    for line in ["next p", "init q pool.csv", "export p out.csv"] {
        error_of(with_faults(&desk, "no-links killed-at-rename", line));
        let files = desk.files(".");
        assert_eq!(files.iter().filter(|name| name.contains("unfinished")).count(), 1);
        assert!(files.iter().all(|name| !name.starts_with('.')), "{files:?}");
    }
    // Without links, the empty file had claimed the name.
    fs::remove_file(desk.path("q")).unwrap();
    let long_ago = SystemTime::now() - Duration::from_secs(2 * 24 * 60 * 60);
    for name in [".rarefind-a1B2c3", ".rarefind-settings"] {
        File::create(desk.path(name)).unwrap().set_modified(long_ago).unwrap();
    }
    desk.run("export p out.csv");
    assert_eq!(desk.files("."), [".rarefind-settings", "out.csv", "p", "p-cache", "pool.csv"]);
}

#[test]
fn the_file_of_a_living_writer_is_left_alone() {
    let desk = Desk::with_project("");
    let mut slow = with_faults(&desk, "paused-at-rename", "export p slow.csv");
    let mut slow = slow.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let has_begun = |name: &String| desk.path(name).join("content").exists();
    while !desk.files(".").iter().any(has_begun) {
        assert!(slow.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    desk.run("export p quick.csv");
    drop(slow.stdin.take());
    assert!(slow.wait().unwrap().success());
    assert_eq!(desk.read("slow.csv"), desk.read("quick.csv"));
}

#[test]
fn an_upgrade_that_is_cut_off_leaves_the_old_file() {
    let desk = Desk::empty();
    desk.write("p", VERSION_1);
    error_of(with_faults(&desk, "killed-at-commit", "label p 7 yes"));
    assert!(fs::read(desk.path("p")).unwrap() != VERSION_1);
    desk.run("status p");
    assert!(fs::read(desk.path("p")).unwrap() == VERSION_1);
}
