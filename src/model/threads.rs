//! How a call uses a second core.

use std::ops::Range;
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

/// `job` of the earlier and of the later half of `0..count`, side by side.
pub fn halves<R: Send>(count: usize, job: impl Fn(Range<usize>) -> R + Sync) -> (R, R) {
    let (later, earlier) = both(|| job(count / 2..count), || job(0..count / 2));
    (earlier, later)
}

/// `job` of each input, in their order.
pub fn map_in_halves<T: Sync, R: Send>(inputs: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (mut results, mut later): (Vec<R>, _) =
        halves(inputs.len(), |half| inputs[half].iter().map(&job).collect());
    results.append(&mut later);
    results
}
