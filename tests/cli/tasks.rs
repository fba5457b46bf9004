//! Batch scripts, and runs as the tasks of an array. `scripts/test-slurm.sh` tries them on a real Slurm.

use std::collections::BTreeSet;
use std::process::Command;

use crate::support::{CAST_SEED, Folder, PLAIN_SEED, Ran, finish};

/// Runs `job.sh` as Slurm would run a task of job 7.
fn run_task(folder: &Folder, task: u32, restarts: u32) -> Ran {
    let variables = [("SLURM_ARRAY_JOB_ID", 7), ("SLURM_ARRAY_TASK_ID", task), ("SLURM_RESTART_COUNT", restarts)];
    let variables = variables.map(|(name, value)| (name, value.to_string()));
    finish(Command::new("sh").arg(folder.path("job.sh")).envs(variables).current_dir("/")).exits(0)
}

fn write_script(folder: &Folder, line: &str) -> String {
    folder.write("job.sh", folder.sherlock(&format!("submit --dry-run {line}")).exits(0).stdout);
    folder.read("job.sh")
}

#[test]
fn tasks_divide_the_seeds_and_one_bug_found_by_two_is_one_finding() {
    let folder = Folder::new();
    [CAST_SEED, CAST_SEED, "int main(void) { return 0; }"]
        .iter()
        .zip(["a", "b", "c"])
        .for_each(|(seed, name)| folder.write(&format!("seeds/{name}.c"), seed));
    write_script(&folder, "--tasks 2 --time 1h -t clang -o '' -s 1 -1 -b 20 -w 60 seeds");
    std::thread::scope(|scope| {
        (0..2).for_each(|task| {
            drop(scope.spawn({
                let folder = &folder;
                move || run_task(folder, task, 0)
            }))
        })
    });
    let seeds = |task: u32| {
        let rows = folder.read(format!("campaigns/clang.{task}/out.csv"));
        let cells = rows.lines().skip(1).map(|row| Vec::from_iter(row.split(',').skip(1).take(2)).join(" "));
        Vec::from_iter(cells.collect::<BTreeSet<_>>()).join(", ")
    };
    assert_eq!([0, 1].map(seeds), ["a.c 1000000, c.c 1000000", "b.c 1000001"]);
    let [finding] = &folder.findings()[..] else { panic!("{:?}", folder.findings()) };
    assert_eq!((&finding["id"], &finding["hits"]), (&1.into(), &2.into()));
    let whole = folder.sherlock("whatsup --json").json();
    assert_eq!((&whole["totals"]["seeds_visited"], &whole["arrays"][0]["started"]), (&3.into(), &2.into()));
}

#[test]
fn a_requeued_task_goes_on_and_one_that_starts_after_a_stop_does_nothing() {
    let folder = Folder::with_seed(PLAIN_SEED);
    write_script(&folder, "--tasks 2 --time 1h --fresh -t gcc -o '' -b 2 -w 60 seed.c");
    for (restarts, iterations) in [(0, 2), (1, 4), (0, 2)] {
        run_task(&folder, 0, restarts);
        assert_eq!(folder.count("gcc.0", "iterations"), iterations);
    }
    folder.sherlock("whatsup").says("7: 1 of 2 tasks started");
    folder.sherlock("whatsup --stop").exits(0);
    run_task(&folder, 1, 0);
    assert!(!folder.path("campaigns/gcc.1").exists());
}

#[test]
fn a_smaller_array_does_not_count_the_seeds_of_a_larger_one_twice() {
    let folder = Folder::new();
    ["a", "b"].iter().for_each(|name| folder.write(&format!("seeds/{name}.c"), PLAIN_SEED));
    for task in ["0/2 --job 1", "1/2 --job 1", "0/1 --job 2"] {
        folder.sherlock(&format!("-t gcc -o '' -1 -b 1 -w 60 --task {task} seeds")).exits(0);
    }
    let whole = folder.sherlock("whatsup --json").json();
    assert_eq!((&whole["totals"]["seeds_total"], &whole["arrays"][0]["started"]), (&2.into(), &2.into()));
}

#[test]
fn names_stay_text_in_the_script_and_other_options_go_to_sbatch() {
    let folder = Folder::new();
    let odd = "a b'\"$(touch x)`touch x`;\n#SBATCH %j";
    folder.write(&format!("{odd}.c"), PLAIN_SEED);
    let (seed, out) = (shell_words::quote(&format!("{odd}.c")).into_owned(), shell_words::quote(odd));
    folder.write("lab/not-a-seed.c", "");
    let sbatch = r#"--partition=long -A lab --comment 'a "b" #c'"#;
    let script = write_script(
        &folder,
        &format!("--tasks 3 -t gcc {sbatch} -cj2 -b1 --time 8h --exclusive {seed} --out {out} -- -w node1"),
    );
    let directives: Vec<_> = script.lines().skip(1).map_while(|line| line.strip_prefix("#SBATCH ")).collect();
    assert_eq!(directives[1..4], ["--array=0-2", "--time=480", "--cpus-per-task=2"]);
    assert_eq!(directives[6..], ["--partition=long", "-A lab", r#"--comment "a \"b\" #c""#, "--exclusive", "-w node1"]);
    run_task(&folder, 0, 0);
    assert!(folder.read(format!("{odd}/arrays/7/0.log")).contains("1 exec") && !folder.path("x").exists());
}

#[test]
fn a_mistake_is_named_before_anything_is_sent() {
    let folder = Folder::new();
    folder.script("sbatch", "echo 'invalid partition specified' >&2; exit 1");
    let path = format!("{}:{}", folder.path(".").display(), std::env::var("PATH").unwrap());
    for (line, cause) in [
        ("--tasks 0 --time 1h -t gcc", "--tasks"),
        ("--tasks 2 -t gcc", "--time 8h"),
        ("--tasks 2 --time 1h", "name an analyzer"),
        ("--tasks 2 --time 1h -t gcc absent.c", "cannot read the seed path absent.c"),
        ("--tasks 2 --time 1h -t gcc '--comment=a\nb'", "control character"),
        ("--tasks 2 --time 1h -t gcc -p none", "sbatch refused the job: invalid partition"),
    ] {
        finish(folder.command(&format!("submit {line}")).env("PATH", &path)).exits(1).says(cause);
    }
}
