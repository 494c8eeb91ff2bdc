//! A build as tasks for a scheduler, on machines that share a file system.
//!
//! The [`Coordinator`] holds the output's lock and lists the tasks of each [`Stage`]. A worker runs
//! one with [`run`]. A task writes into a folder of its own, then commits by giving a small
//! description of its files a fixed name. The first commit wins and later ones are dropped, so a
//! task can run twice, even at once, and a build that is started again skips what is committed.

mod board;
mod coordinator;
mod tasks;

pub use board::Stage;
pub use coordinator::Coordinator;
pub use tasks::run;
