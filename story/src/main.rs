//! A learned score for whether a story holds together, which needs no reference text.
//!
//! It is the system of Huddleston, Ge and Shabecoff, "Designing an Automatic Story Evaluation
//! Metric", joined to lexassoc's cohesion and sentiment. The interface is the `lexassoc-story`
//! command; see `docs/story.md`.

mod augment;
mod cli;
mod commonsense;
mod emotions;
mod folder;
mod nn;
mod pretrain;
mod pretrained;
mod progress;
mod run;
mod scorer;
mod stats;
mod stories;

#[cfg(test)]
mod tests;

/// candle allocates every result afresh. The system's allocator hands large blocks back to the
/// kernel at once, so that each would be faulted in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // candle's own threads spin after each sum, on the cores that rayon's need next. Less of that
    // makes training 15% faster, and this variable is the only way to ask for it.
    // SAFETY: no other thread of ours exists yet, so nothing reads the environment meanwhile.
    #[allow(unsafe_code)]
    unsafe {
        std::env::set_var("CANDLE_BARRIER_POOL_SPIN_LIMIT", "100");
    }
    // On one of rayon's threads, each of the many short parallel steps starts without a hand-over.
    let definition = <cli::Cli as clap::CommandFactory>::command();
    rayon::scope(|_| lexassoc::cli::parse_and_run(definition, std::env::args_os(), cli::Cli::run))
        .into()
}
