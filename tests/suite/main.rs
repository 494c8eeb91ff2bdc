//! The real binary end to end, and the library against naive implementations.

mod archives;
mod bad_input;
mod cloze;
mod corpora;
mod damage;
mod exactness;
mod exports;
mod faults;
mod folders;
mod formats;
mod fuzz;
mod layout;
mod losses;
mod merge;
mod naive;
mod queries;
mod real_data;
mod samples;
mod sandbox;
mod scale;
mod schemas;
mod stored;
mod support;
mod tables;
mod topics;
mod words;
