//! Looks at many files at once. Nearly all of that time is the kernel's, or on a cluster the file server's.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// A build already keeps the other cores busy, so a step takes few.
const MOST_THREADS: usize = 4;
/// A thread costs as much as a dozen files.
const ITEMS_PER_THREAD: usize = 64;

/// What `work` gives for each item, in their order.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() < 2 * ITEMS_PER_THREAD {
        return items.iter().map(work).collect();
    }
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let next = AtomicUsize::new(0);
    let take_items = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        numbers.map_while(|number| Some((number, work(items.get(number)?)))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        // A login node limits threads. What none can be started for, this one does.
        let others: Vec<_> = (1..cores.min(MOST_THREADS).min(items.len() / ITEMS_PER_THREAD))
            .filter_map(|_| thread::Builder::new().spawn_scoped(scope, take_items).ok())
            .collect();
        let mut results = take_items();
        results.extend(others.into_iter().flat_map(|other| other.join().expect("a panic ends the process")));
        results
    });
    results.sort_unstable_by_key(|(number, _)| *number);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_keep_the_order_of_their_items() {
        for count in [0, 5, 5000] {
            let items: Vec<usize> = (0..count).collect();
            assert!(super::map(&items, |item| item * 2).into_iter().eq((0..count).map(|item| item * 2)));
        }
    }
}
