//! How much disk a build will need, once its vocabulary is known.
//!
//! It takes words to fall into paragraphs independently. Real words keep company, so real text has
//! fewer distinct pairs, and the estimate errs high.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use bytesize::ByteSize;

use crate::count::MAX_SPILLS;
use crate::output::Output;
use crate::plan::Plan;
use crate::{Error, Job, Resources, Result};

/// A little over what Wikipedia's matrices take.
const BYTES_PER_COUNT: f64 = 1.5;
const BYTES_PER_VALUE: f64 = 3.6;
/// Any word has a row in two parts. A known one has its strongest pairs too.
const BYTES_PER_WORD: f64 = 30.0;
const BYTES_PER_KNOWN_WORD: f64 = 100.0;
/// In a slice, a word of a paragraph takes its id, its place in the index and some padding.
const SLICE_BYTES_PER_OCCURRENCE: f64 = 5.7;
/// A build stops only if the estimate is this many times the free space.
const MARGIN: u64 = 3;

/// Tells the user what the rest of the build needs, and fails if that plainly cannot fit.
pub(crate) fn check_disk(
    job: &Job,
    plan: &Plan,
    output: &Output,
    resources: &Resources,
) -> Result<()> {
    let (output, scratch) = (&*output.staging(), output.scratch.folder());
    let (model, temporary) = estimate(job, plan);
    let mut note = format!("Expecting to need about {} of disk for the model", ByteSize(model));
    if temporary > 0 {
        note += &format!(", and {} more for temporary files", ByteSize(temporary));
    }
    job.monitor().note(&note);
    let device = |path: &Path| path.metadata().map(|metadata| metadata.dev()).ok();
    let shared = if device(output) == device(scratch) { temporary } else { 0 };
    for (path, needed) in [(output, model + shared), (scratch, temporary)] {
        let free = free_space(path);
        if !resources.no_disk_check && needed / MARGIN > free {
            return Err(Error::NoRoom { path: path.into(), needed, free });
        }
    }
    Ok(())
}

fn free_space(path: &Path) -> u64 {
    fail::fail_point!("free-space", |bytes| bytes
        .and_then(|bytes| bytes.parse().ok())
        .unwrap_or(0));
    rustix::fs::statvfs(path).map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// Words whose counts are within a factor of two of each other.
struct Bin {
    words: f64,
    mean_count: f64,
    are_known: bool,
}

/// The bytes of the model, and of the spills.
fn estimate(job: &Job, plan: &Plan) -> (u64, u64) {
    let classes = &plan.vocabulary.classes;
    let is_known = |count: u64| count >= plan.thresholds().min_count;
    let bins: Vec<_> = (classes.all.chunk_by(|a, b| {
        a.count.ilog2() == b.count.ilog2() && is_known(a.count) == is_known(b.count)
    }))
    .map(|bin| {
        let words: f64 = bin.iter().map(|class| class.ids.len() as f64).sum();
        let occurrences: f64 =
            bin.iter().map(|class| class.count as f64 * class.ids.len() as f64).sum();
        Bin { words, mean_count: occurrences / words, are_known: is_known(bin[0].count) }
    })
    .collect();
    let density = 2.0 * plan.corpus.pair_occurrences / classes.occurrences().powi(2);
    // The pairs, of known words or of all, that meet `times` or more in a share of the corpus.
    let pairs = |known_only: bool, times: u64, share: f64| {
        let bins = || bins.iter().filter(|bin| bin.are_known || !known_only);
        let both = bins().flat_map(|a| {
            bins().map(move |b| {
                (a.words * b.words / 2.0, a.mean_count * b.mean_count * density * share)
            })
        });
        both.map(|(pairs, mean)| pairs * poisson_tail(mean, times)).sum::<f64>()
    };
    let rounds = (SLICE_BYTES_PER_OCCURRENCE * classes.occurrences()
        / (job.budget.slice_bytes() * job.budget.threads()) as f64)
        .max(1.0);
    let spills = (rounds.ceil() - 1.0).min(MAX_SPILLS as f64)
        * pairs(false, 1, 1.0 / rounds.min(MAX_SPILLS as f64))
        * BYTES_PER_COUNT;
    let counts = if plan.no_counts { 0.0 } else { pairs(false, 1, 1.0) * BYTES_PER_COUNT };
    let values = pairs(true, plan.thresholds().min_pair_count, 1.0) * BYTES_PER_VALUE;
    let words = BYTES_PER_WORD * f64::from(classes.words())
        + BYTES_PER_KNOWN_WORD * f64::from(plan.vocabulary.known);
    ((counts + values + words) as u64, spills as u64)
}

/// P(X ≥ `times`) for a Poisson variable.
fn poisson_tail(mean: f64, times: u64) -> f64 {
    if times > 100 {
        return f64::from(mean >= times as f64);
    }
    let terms = (1..=times)
        .scan((-mean).exp(), |term, k| Some(std::mem::replace(term, *term * mean / k as f64)));
    (1.0 - terms.sum::<f64>()).max(0.0)
}
