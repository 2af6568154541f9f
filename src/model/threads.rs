//! Runs work on a second core. Every thread ends before the function that started it returns.

use std::ops::Range;
use std::sync::Mutex;
use std::thread;

/// Runs two jobs side by side, or one after the other if the system refuses a new thread. A panic
/// in either job is passed on to the caller.
pub fn both<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    // A failed spawn drops its closure, so the job waits here, where either thread can take it.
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

/// Runs `job` on the two halves of `0..count` side by side, and returns the results in order.
pub fn halves<R: Send>(count: usize, job: impl Fn(Range<usize>) -> R + Sync) -> (R, R) {
    let (later, earlier) = both(|| job(count / 2..count), || job(0..count / 2));
    (earlier, later)
}

/// Maps `job` over the inputs on two threads. The results keep the order of the inputs.
pub fn map_in_halves<T: Sync, R: Send>(inputs: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (mut results, later): (Vec<R>, _) =
        halves(inputs.len(), |half| inputs[half].iter().map(&job).collect());
    results.extend(later);
    results
}
