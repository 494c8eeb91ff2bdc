use std::sync::mpsc::sync_channel;

use rayon::prelude::*;

use crate::Result;

/// Runs `produce` on each item in parallel, and `consume` on the results in order, on a thread of
/// its own. Only a few results a thread are in memory at once.
pub(crate) fn in_order<I: Sync, T: Send>(
    items: &[I],
    produce: impl Fn(&I) -> Result<T> + Sync,
    consume: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    let threads = rayon::current_num_threads();
    let (results, to_consume) = sync_channel(threads);
    std::thread::scope(|scope| {
        let consumer = scope.spawn(move || to_consume.into_iter().try_for_each(consume));
        let produce_all = move || {
            for batch in items.chunks(threads) {
                let batch: Vec<_> = batch.par_iter().map(&produce).collect::<Result<_>>()?;
                // If the consumer has stopped, its error says why.
                if batch.into_iter().any(|result| results.send(result).is_err()) {
                    break;
                }
            }
            Ok(())
        };
        let produced = { produce_all }();
        consumer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(produced)
    })
}
