//! Types the manual's commands.

use crate::support::succeed;
use std::env;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const PROGRAM: &str = env!("CARGO_BIN_EXE_rarefind");
/// The commands that run configs, and what makes any of them short.
const EXPERIMENTS: [&str; 2] = ["rarefind run", "xtask reproduce"];
const SHORT: &str = "--set repeats=2 --set budget=20";

/// A shell in this folder, which finds the `rarefind` and the `xtask` that were built for the tests.
pub struct Terminal(pub PathBuf);

impl Terminal {
    pub fn bash(&self, script: &str) -> Command {
        let built = Path::new(PROGRAM).parent().unwrap().display();
        let mut bash = Command::new("bash");
        bash.args(["-euo", "pipefail", "-c", script]).current_dir(&self.0).stdin(Stdio::null());
        bash.env("PATH", format!("{built}:{}", env::var("PATH").unwrap()));
        bash.env("RAREFIND_BIN", PROGRAM).env_remove("CARGO_TARGET_DIR");
        // The crates that the manual makes share their compiled dependencies, from run to run.
        bash.env("CARGO_BUILD_BUILD_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("manual"));
        bash
    }

    pub fn enter(&mut self, line: &str) {
        let line =
            line.replace("cargo run --release --", "rarefind").replace("cargo xtask", "xtask");
        if let Some(folder) = line.strip_prefix("cd ") {
            self.0.push(folder);
        } else if line.starts_with("rarefind serve") {
            self.serve(&line);
        } else {
            let is_experiment = EXPERIMENTS.iter().any(|command| line.starts_with(command));
            succeed(&mut self.bash(&format!("{line} {}", if is_experiment { SHORT } else { "" })));
        }
    }

    /// Starts a server on a free port, and asks on loopback for the address that it prints.
    fn serve(&self, line: &str) {
        let mut command = self.bash(&format!("exec {line} --port 0"));
        let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut printed =
            BufReader::new(server.stdout.take().unwrap()).lines().map_while(Result::ok);
        let answer = printed.find_map(|line| Some(line.strip_prefix("http://")?.to_owned()));
        let answer = answer.and_then(|address| get(&address)).unwrap_or_default();
        server.kill().unwrap();
        server.wait().unwrap();
        assert!(answer.starts_with("HTTP/1.1 200"), "{line}: {answer}");
    }
}

fn get(address: &str) -> Option<String> {
    let (host, path) = address.split_once('/')?;
    let port = host.rsplit_once(':')?.1.parse().ok()?;
    let (mut stream, mut answer) = (TcpStream::connect(("127.0.0.1", port)).ok()?, String::new());
    write!(stream, "GET /{path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").ok()?;
    stream.read_to_string(&mut answer).ok().map(|_| answer)
}
