//! Answers a file of pairs on all cores, in order, and as soon as its lines arrive.

use std::borrow::Cow;
use std::sync::mpsc::sync_channel;

use anyhow::Result;
use rayon::prelude::*;

use super::print;
use crate::files::{PairKind, PairLayout, TextFile};

/// Less text than this is not worth a thread.
const MIN_SHARE_BYTES: usize = 8 << 10;
/// Pairs that are answered at once, while their text is still in the cache.
const BATCH: usize = 512;

/// Prints `header`, then what `answer` makes of each batch of pairs. Each thread has a `worker`.
pub(super) fn answer_pairs<W: Send>(
    (file, kind): (&TextFile, PairKind),
    header: Option<&str>,
    worker: impl Fn() -> W,
    answer: impl Fn(&mut W, &[[Cow<str>; 2]], &mut Vec<u8>) -> Result<()> + Sync,
) -> Result<()> {
    let mut workers: Vec<_> = (0..rayon::current_num_threads()).map(|_| worker()).collect();
    let (answers, to_print) = sync_channel::<Vec<u8>>(2 * workers.len());
    std::thread::scope(|scope| {
        let printer =
            scope.spawn(move || to_print.into_iter().try_for_each(|bytes| print::bytes(&bytes)));
        let send = move |bytes| answers.send(bytes).map_err(|_| anyhow::Error::from(print::Closed));
        let mut found = None;
        let read = file.stream(move |first_line, text| {
            if found.is_none() {
                found = PairLayout::detect(kind, first_line, text);
                found
                    .and(header)
                    .map_or(Ok(()), |header| send(format!("{header}\n").into_bytes()))?;
            }
            let Some(layout) = found else { return Ok(()) };
            let shares = shares(first_line, text, workers.len());
            let work = |((first_line, text), worker): ((u64, &str), &mut W)| {
                let mut out = Vec::with_capacity(8 * text.len());
                let mut pairs = Vec::with_capacity(BATCH);
                let mut lines = (first_line..)
                    .zip(text.lines())
                    .filter(|&(number, line)| layout.is_data(number, line));
                let read = lines.try_for_each(|(number, line)| {
                    if pairs.len() == BATCH {
                        answer(worker, &pairs, &mut out).inspect_err(|_| pairs.clear())?;
                        pairs.clear();
                    }
                    pairs.push(
                        layout.pair(line).map_err(|problem| file.error(Some(number), problem))?,
                    );
                    anyhow::Ok(())
                });
                // The lines before a bad one are still answered.
                let result = answer(worker, &pairs, &mut out).and(read);
                (out, result)
            };
            let results: Vec<_> = shares.into_par_iter().zip(&mut workers).map(work).collect();
            results.into_iter().try_for_each(|(out, result)| send(out).and(result))
        });
        printer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(read)
    })
}

/// At most `parts` stretches of whole lines, each with the number of its first.
fn shares(mut line: u64, mut text: &str, parts: usize) -> Vec<(u64, &str)> {
    let bytes = text.len().div_ceil(parts).max(MIN_SHARE_BYTES);
    let mut shares = Vec::new();
    while !text.is_empty() {
        let least = text.ceil_char_boundary(bytes);
        let share;
        (share, text) =
            text.split_at(text[least..].find('\n').map_or(text.len(), |at| least + at + 1));
        shares.push((line, share));
        line += memchr::memchr_iter(b'\n', share.as_bytes()).count() as u64;
    }
    shares
}
