//! Threads that take turns, and a pool whose threads steal one another's work.

use hearken::files::Semaphore;

use super::*;

#[test]
fn a_pool_thread_that_has_a_turn_can_run_a_job_that_wants_one() {
    let nested = std::thread::spawn(|| {
        let (pool, turns) =
            (rayon::ThreadPoolBuilder::new().num_threads(1).build(), Semaphore::new(1));
        pool.unwrap().scope(|scope| {
            scope.spawn(|_| turns.take(|| ()));
            turns.take(rayon::yield_now)
        })
    });
    wait_until("both have had their turn", || nested.is_finished());
    assert_eq!(nested.join().unwrap(), Some(rayon::Yield::Executed));
}

#[test]
fn eval_search_finishes_with_many_queries_by_meaning() {
    let desk = Desk::without_model().with_meaning();
    let item = |number| {
        format!(r#"{{"_id": "{number}", "title": "", "text": "wheat in field {number}"}}"#)
    };
    desk.write("corpus", Vec::from_iter((0..8).map(item)).join("\n"));
    desk.write("queries", Vec::from_iter((0..256).map(item)).join("\n"));
    let judged = (0..256).map(|number| format!("{number}\t0\t1\n"));
    desk.write("qrels", format!("query-id\tcorpus-id\tscore\n{}", String::from_iter(judged)));
    let words = "eval search --corpus corpus --queries queries --qrels qrels";
    let mut command = desk.command(&Vec::from_iter(words.split(' ')));
    let mut run = Running(command.stdout(Stdio::null()).spawn().unwrap());
    wait_until("it finishes", || run.0.try_wait().unwrap().is_some());
    assert!(run.0.wait().unwrap().success());
}
