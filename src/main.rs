//! The `rarefind` command.

#[global_allocator]
static ALLOCATOR: rarefind_cli::Allocator = rarefind_cli::Allocator;

fn main() -> std::process::ExitCode {
    rarefind_cli::run(std::env::args_os()).into()
}
