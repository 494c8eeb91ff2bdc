//! The real binary, end to end, with tiny models.

mod augment;
mod faults;
mod files;
mod parts;
#[path = "../../../tests/suite/sandbox.rs"]
mod sandbox;
mod scorer;
mod stored;
mod support;
mod tiny;
