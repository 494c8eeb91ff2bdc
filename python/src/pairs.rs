//! Two columns of words, answered on all cores.

use lexassoc::{Model, Resolver};
use pyo3::prelude::*;
use pyo3::types::PyList;
use rayon::prelude::*;

use crate::columns::{cell, check_lengths};
use crate::errors::raise;
use crate::threads::pool;

/// Pairs between two looks for Ctrl-C: a few hundredths of a second.
const ROUND: usize = 1 << 17;
/// Pairs that one thread answers at once. No fewer are worth waking the threads for.
const BATCH: usize = 4096;

/// Hands `collect` what `answer` makes of each batch of pairs, in order.
pub fn answer_pairs<T: Send>(
    model: &Model,
    [a, b]: [&Bound<'_, PyList>; 2],
    answer: impl Fn(&mut Resolver, &[[&str; 2]]) -> lexassoc::Result<T> + Sync,
    mut collect: impl FnMut(T) -> PyResult<()>,
) -> PyResult<()> {
    check_lengths(a, b)?;
    let py = a.py();
    // With an index a pair may be of items, and then even a few are worth the threads.
    let pool =
        (a.len() > BATCH || model.has_index() && a.len() > 1).then(|| pool(py)).transpose()?;
    let threads = pool.as_ref().map_or(1, |pool| pool.current_num_threads());
    let mut resolvers: Vec<_> = (0..threads).map(|_| Resolver::new(model)).collect();
    let mut rest = a.iter().zip(b.iter());
    while let items @ [_, ..] = &Vec::from_iter(rest.by_ref().take(ROUND))[..] {
        py.check_signals()?;
        let cells: Vec<_> =
            items.iter().map(|(a, b)| Ok([cell(a)?, cell(b)?])).collect::<PyResult<_>>()?;
        let of_share = |(share, resolver): (&[[std::borrow::Cow<str>; 2]], &mut Resolver)| {
            let of_batch = |batch: &[[std::borrow::Cow<str>; 2]]| {
                answer(resolver, &Vec::from_iter(batch.iter().map(|[a, b]| [a.trim(), b.trim()])))
            };
            share.chunks(BATCH).map(of_batch).collect::<Vec<_>>()
        };
        let answers: Vec<_> = py.detach(|| match &pool {
            None => of_share((&cells, &mut resolvers[0])),
            Some(pool) => pool.install(|| {
                cells
                    .par_chunks(cells.len().div_ceil(threads))
                    .zip(&mut resolvers)
                    .flat_map_iter(of_share)
                    .collect()
            }),
        });
        answers.into_iter().try_for_each(|answer| collect(answer.map_err(raise)?))?;
    }
    Ok(())
}
