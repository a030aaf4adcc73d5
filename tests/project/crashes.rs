//! Killed processes, full disks and broken caches.

use crate::setup::screen;
use crate::support::{Desk, ROWS, is_positive};
use rarefind::Seed;
use rarefind::project::Choice;
use std::fs;
use std::process::Stdio;
use std::time::Instant;

#[test]
fn two_hundred_kills_lose_no_acknowledged_decision() {
    let desk = Desk::with_project("");
    let began = Instant::now();
    desk.run("label p 2 no");
    let mut reach = began.elapsed();
    let (mut kills, mut acknowledged) = (0, Vec::new());
    for step in 0.. {
        let (row, choice) =
            (3 + step % (ROWS - 3), [Choice::Yes, Choice::No][(step / (ROWS - 3)) as usize % 2]);
        let line = format!("label p {row} {choice} --note {step} --request {step}");
        let line = if step % 5 == 4 { "next p -n 2" } else { &line };
        let mut child = desk.command(line).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(reach.mul_f64(Seed(step.into()).unit()));
        child.kill().unwrap();
        let status = child.wait().unwrap();
        // The kills spread over a whole command, however fast this machine is.
        reach = reach.mul_f64(if status.success() { 0.9 } else { 1.05 });
        kills += usize::from(!status.success());

        let record = desk.open().record("me", row).unwrap();
        let is_saved = record.note == step.to_string();
        assert!(!is_saved || record.mine == Some(choice), "half of request {step} was saved");
        if step % 5 != 4 {
            assert!(is_saved || !status.success(), "request {step} was lost");
            acknowledged.retain(|&(earlier, _)| earlier != row);
            acknowledged.extend(is_saved.then_some((row, choice)));
        }
        if kills == 200 {
            break;
        }
    }
    let mut project = desk.open();
    assert!(acknowledged.len() > 20);
    for (row, choice) in acknowledged {
        assert_eq!(project.record("me", row).unwrap().mine, Some(choice));
    }
    assert_eq!(project.export(&desk.path("out.csv")).unwrap().rows, ROWS as usize);
}

/// A limit on the size of files stands in for the disk, whose size a test cannot set.
#[test]
#[cfg(unix)]
fn a_full_disk_is_reported_and_loses_nothing() {
    let desk = Desk::with_project("");
    let run = |bytes: u64, line: &str| {
        let script = format!("trap '' XFSZ; ulimit -f {}; exec \"$0\" {line}", bytes / 512);
        let mut shell = std::process::Command::new("sh");
        shell.current_dir(desk.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_rarefind")]);
        shell.env("POSIXLY_CORRECT", "1").output().unwrap()
    };
    let (room, note) = (desk.path("p").metadata().unwrap().len() + 20_000, "x".repeat(3000));
    let label = |bytes, row| run(bytes, &format!("label p {row} no --note {note} --request {row}"));
    let refused = (2..ROWS).find(|&row| !label(room, row).status.success()).unwrap();
    for bytes in [room, 10_000, 0] {
        let output = label(bytes, refused);
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains("nothing was saved"));
        assert!(output.stdout.is_empty());
    }
    assert!(refused > 3 && run(0, "status p").status.success());
    assert!(!run(10_000, "init q pool.csv").status.success());
    assert_eq!(desk.counts(), [1, u64::from(refused) - 1, 0]);
    assert_eq!(desk.files("."), ["p", "p-cache", "pool.csv"]);
    assert!(label(1 << 30, refused).status.success());
    assert_eq!(desk.counts(), [1, u64::from(refused), 0]);
}

#[test]
fn the_cache_may_be_missing_damaged_or_of_another_project() {
    let desk = Desk::with_project("");
    screen(&mut desk.open(), "me", 20);
    let (scores, whole) = (desk.open().scores().unwrap(), fs::read(desk.path("p-cache")).unwrap());
    let mut flipped = whole.clone();
    flipped[whole.len() * 2 / 3] ^= 0x40;
    desk.write("other.csv", "title,abstract\nZinc,It helped.\nIron,It did not.\n");
    desk.run("init other other.csv");
    for bytes in [&flipped, &whole[..999], &[], &fs::read(desk.path("other-cache")).unwrap()] {
        desk.write("p-cache", bytes);
        assert_eq!(desk.open().scores().unwrap(), scores);
        assert!(fs::read(desk.path("p-cache")).unwrap() == whole);
    }
    fs::remove_file(desk.path("p-cache")).unwrap();
    fs::create_dir(desk.path("p-cache")).unwrap();
    assert_eq!(desk.open().scores().unwrap(), scores);
    assert!(desk.next("").into_iter().all(is_positive));
}
