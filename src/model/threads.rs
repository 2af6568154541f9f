//! How a call uses a second core.

use std::sync::Mutex;
use std::thread;

/// Runs two jobs side by side, or one after the other if no thread is to be had.
/// A panic in either goes on in the caller.
pub fn both<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    let waiting = Mutex::new(Some(first));
    let take_first = || waiting.lock().ok()?.take();
    thread::scope(|scope| {
        let helper = thread::Builder::new().spawn_scoped(scope, || take_first().map(|job| job()));
        let second = second();
        let first = match helper {
            Ok(helper) => helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => take_first().map(|job| job()),
        };
        (first.expect("one of the two threads has taken the job"), second)
    })
}

/// `job` of each input, in their order, with half of them done on a second thread.
pub fn map_in_halves<T: Sync, R: Send>(inputs: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (earlier, later) = inputs.split_at(inputs.len() / 2);
    let mut results = Vec::with_capacity(inputs.len());
    let (mut later, ()) =
        both(|| later.iter().map(&job).collect(), || results.extend(earlier.iter().map(&job)));
    results.append(&mut later);
    results
}
