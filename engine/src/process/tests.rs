use super::*;

const LONG: Duration = Duration::from_secs(60);

fn script(text: &str, limit: Duration, stop: &Stop) -> Result<Finished> {
    let folder = scratch()?;
    let child = Child::new("sh", folder.path(), limit).args(["-c", text]);
    child.run(stop, &Meter::default())
}

fn dies(pid: &[u8]) -> bool {
    let stat = format!("/proc/{}/stat", String::from_utf8_lossy(pid).trim());
    (0..500).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        std::fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z "))
    })
}

#[test]
fn output_and_ending_are_reported() {
    let run = script("echo out; echo err >&2; exit 3", LONG, &Stop::default()).unwrap();
    assert_eq!((run.ending, run.text()), (Ending::Exited(3), "out\nerr\n".into()));
    let run = script("kill -SEGV $$", LONG, &Stop::default()).unwrap();
    assert_eq!(run.ending, Ending::Signalled(libc::SIGSEGV));
}

#[test]
fn a_time_out_ends_descendants_that_ignore_sigterm_or_change_group() {
    let text = "trap '' TERM; timeout 100 sleep 100 & echo $!; wait";
    let run = script(text, Duration::from_secs(1), &Stop::default()).unwrap();
    assert_eq!(run.ending, Ending::TimedOut);
    assert!(dies(&run.stdout));
}

#[test]
fn what_a_child_leaves_running_is_ended() {
    let run = script("sleep 100 & echo $!", LONG, &Stop::default()).unwrap();
    assert!(run.succeeded() && dies(&run.stdout));
}

#[test]
fn endless_output_is_cut_off() {
    assert_eq!(script("yes", LONG, &Stop::default()).unwrap().ending, Ending::Flooded);
}

#[test]
fn a_stop_reaches_a_running_child_through_its_parent() {
    let parent = Stop::default();
    let stop = parent.child();
    let runner = std::thread::spawn(move || script("sleep 100", LONG, &stop));
    std::thread::sleep(Duration::from_millis(100));
    parent.raise();
    assert!(runner.join().unwrap().unwrap_err().is::<Stopped>());
}

#[test]
fn fixed_addresses_are_the_same_in_each_run_wherever_that_is_allowed() {
    let folder = scratch().unwrap();
    let layout = || {
        let child = Child::new("cat", folder.path(), LONG).args(["/proc/self/maps"]).with_fixed_addresses();
        child.run(&Stop::default(), &Meter::default()).unwrap().stdout
    };
    assert_eq!(layout() == layout(), can_fix_addresses());
}

#[test]
fn our_own_size_does_not_make_a_child_short_of_memory() {
    let (ballast, folder) = (std::hint::black_box(vec![1_u8; 64 << 20]), scratch().unwrap());
    let child = Child::new("sh", folder.path(), LONG).args(["-c", "kill -SEGV $$"]).memory(128 << 20);
    assert!(!child.run(&Stop::default(), &Meter::default()).unwrap().was_short_of_memory);
    drop(ballast);
}
