//! The `lexassoc` command.

fn main() -> std::process::ExitCode {
    lexassoc::cli::run(std::env::args_os()).into()
}
