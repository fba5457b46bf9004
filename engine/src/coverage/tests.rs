//! Small C programs stand in for analyzers, so that what they reach is known.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use regex::Regex;
use tempfile::TempDir;

use super::decode::blocks_of_each;
use super::symbols::readable;
use super::*;
use crate::process::{Child, Context, Ending, Finished, scratch};

const CHOOSER: &str = r#"#include <stdio.h>
#include <stdlib.h>
int on_even(int n) { return n / 2; }
int on_odd(int n) {
  if (n == 7)
    abort();
  return 3 * n + 1;
}
int main(int argc, char **argv) {
  int n = atoi(argv[argc - 1]);
  printf("%d\n", n % 2 ? on_odd(n) : on_even(n));
}
"#;

struct Built(TempDir);

impl Built {
    fn new() -> Self {
        Self(scratch().unwrap())
    }

    fn with(self, name: &str, text: &str, flags: &[&str]) -> Self {
        std::fs::write(self.path("source.c"), text).unwrap();
        let built = self.run("gcc", &[&["-g", "source.c", "-o", name], flags].concat(), &Context::default());
        assert!(built.succeeded(), "{}", built.text());
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    fn tracer(&self, name: &str) -> Tracer {
        Tracer::with_breakpoints(BlockMap::of(&[self.path(name)], None).unwrap()).unwrap()
    }

    fn run(&self, program: &str, args: &[&str], context: &Context) -> Finished {
        let program = if self.path(program).exists() { self.path(program) } else { program.into() };
        let child = Child::new(program, self.0.path(), Duration::from_secs(600)).args(args);
        let child = context.analyzer_environment.iter().fold(child, |child, (name, value)| child.env(name, value));
        child.run(&context.stop, &context.other_cpu).unwrap()
    }

    /// It must end and print as it does untraced.
    fn trace(&self, tracer: &Tracer, extent: Extent, command: &[&str]) -> (Ending, Vec<Block>) {
        let run = |context: &Context| Ok(self.run(command[0], &command[1..], context));
        let (traced, blocks) = tracer.record(extent, &Context::default(), run).unwrap();
        let plain = self.run(command[0], &command[1..], &Context::default());
        assert_eq!((traced.ending, traced.text()), (plain.ending, plain.text()));
        (traced.ending, blocks)
    }
}

/// Of those that begin with `on_`.
fn functions(tracer: &Tracer, blocks: &[Block]) -> Vec<String> {
    let map = tracer.map().unwrap();
    let names = blocks.iter().filter_map(|block| map.functions[map.function_of(*block)].name());
    names.filter(|name| name.starts_with("on_")).collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn a_block_is_recorded_until_it_has_been_seen() {
    for flags in [&["-pie", "-fPIE"], &["-no-pie", "-Wl,-z,noseparate-code"]] {
        let built = Built::new().with("chooser", CHOOSER, flags);
        let tracer = built.tracer("chooser");
        let trace = |extent, number| built.trace(&tracer, extent, &["chooser", number]).1;
        let even = trace(Extent::Unseen, "4");
        assert_eq!((functions(&tracer, &even), tracer.seen_count()), (vec!["on_even".to_owned()], 0));
        assert_eq!(tracer.see(&even).unwrap(), even);
        assert!(trace(Extent::Unseen, "6").is_empty() && tracer.see(&even).unwrap().is_empty());
        assert_eq!(functions(&tracer, &trace(Extent::Unseen, "5")), ["on_odd"]);
        assert_eq!((trace(Extent::All, "6"), tracer.seen_count()), (even.clone(), even.len() as u64));
    }
}

#[test]
fn blocks_are_recorded_behind_a_script_and_up_to_a_crash() {
    let built = Built::new().with("chooser", CHOOSER, &[]);
    let tracer = built.tracer("chooser");
    let (_, of_both) = built.trace(&tracer, Extent::All, &["sh", "-c", "./chooser 1; ./chooser 2"]);
    assert_eq!(functions(&tracer, &of_both), ["on_even", "on_odd"]);
    let (ending, of_the_crash) = built.trace(&tracer, Extent::All, &["chooser", "7"]);
    assert_eq!(ending, Ending::Signalled(libc::SIGABRT));
    assert!(of_the_crash.iter().any(|block| !of_both.contains(block)));
}

#[test]
fn a_program_keeps_its_own_traps_and_may_block_every_signal() {
    let text = r#"#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
void on_trap(int number) { printf("trap %d\n", number); }
void on_alarm(int number) { printf("alarm %d\n", number); }
void *on_thread(void *result) { return result; }
int main(int argc, char **argv) {
  struct sigaction action = {.sa_handler = on_alarm}, old;
  sigfillset(&action.sa_mask);
  sigaction(SIGALRM, &action, NULL);
  raise(SIGALRM);
  if (argc > 1) signal(SIGTRAP, on_trap);
  sigaction(SIGTRAP, NULL, &old);
  printf("%d\n", old.sa_handler == on_trap);
  pthread_t thread;
  pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
  pthread_create(&thread, NULL, on_thread, NULL);
  pthread_join(thread, NULL);
  sigprocmask(SIG_UNBLOCK, &action.sa_mask, NULL);
  fflush(stdout);
  __asm__("int3");
  return argc > 1 ? 3 : 4;
}
"#;
    let built = Built::new().with("trapper", text, &["-pthread"]);
    let tracer = built.tracer("trapper");
    let (ending, blocks) = built.trace(&tracer, Extent::All, &["trapper", "handled"]);
    assert_eq!((ending, functions(&tracer, &blocks)), (Ending::Exited(3), vec!["on_alarm".into(), "on_thread".into()]));
    assert_eq!(built.trace(&tracer, Extent::All, &["trapper"]).0, Ending::Signalled(libc::SIGTRAP));
}

#[test]
fn a_plug_in_is_found_and_traced_however_many_are_loaded_after_it() {
    let host = r#"#include <dlfcn.h>
int main(void) {
  int (*entry)(int) = (int (*)(int))dlsym(dlopen("./plug-in.so", RTLD_NOW), "on_call");
  return dlopen("./other.so", RTLD_NOW) && dlopen("beside.so", RTLD_NOW) ? entry(1) : 9;
}
"#;
    let mut built = Built::new().with("host", host, &["-ldl", "-Wl,--enable-new-dtags,-rpath,$ORIGIN"]);
    for name in ["plug-in.so", "other.so", "beside.so"] {
        built = built.with(name, "int on_call(int n) { return n ? 5 : 6; }", &["-shared", "-fPIC"]);
    }
    let (_, files) = files_loaded_by(&Context::default(), |context| Ok(built.run("host", &[], context))).unwrap();
    assert!(files.contains(&built.path("host")) && files.contains(&built.path("plug-in.so")), "{files:?}");
    let tracer = built.tracer("plug-in.so");
    let (ending, blocks) = built.trace(&tracer, Extent::All, &["host"]);
    assert_eq!((ending, functions(&tracer, &blocks)), (Ending::Exited(5), vec!["on_call".to_owned()]));
}

#[test]
fn a_pattern_picks_functions_with_the_private_ones_between_them_unless_it_matches_none() {
    let text = "int before(void) { return 1; }\nint on_a(void) { return 2; }\nstatic int helper(void) { return 3; }\n\
                int on_b(void) { return helper(); }\nint between(void) { return 4; }\nint on_c(void) { return 5; }\n\
                int main(void) { return 0; }\n";
    let built = Built::new().with("program", text, &[]).with("stripped", text, &["-s"]);
    let map = |name, pattern| BlockMap::of(&[built.path(name)], Some(&Regex::new(pattern).unwrap())).unwrap();
    let names: Vec<String> = map("program", "^on_").functions.iter().filter_map(|it| it.name()).collect();
    assert_eq!(names, ["on_a", "helper", "on_b", "on_c"]);
    let (stripped, whole) = (map("stripped", "^on_"), map("program", ""));
    assert_eq!((stripped.len(), stripped.has_names(), whole.has_names()), (whole.len(), false, true));
    assert_ne!(whole.digest, map("program", "^on_").digest);
}

#[test]
fn a_function_with_data_in_it_gets_no_breakpoint() {
    let block_starts = |code: &[u8], address| blocks_of_each(&[(address, code)]).concat();
    // test; je +2; ud2; nop; ret
    let code = [0x85, 0xff, 0x74, 0x02, 0x0f, 0x0b, 0x90, 0xc3];
    assert_eq!(block_starts(&code, 100), [100, 104, 106, 107]);
    let jumps_into_an_instruction = [0x74, 0x01, 0xb8, 0xc3, 0, 0, 0, 0xc3];
    assert!(block_starts(&jumps_into_an_instruction, 100).is_empty() && block_starts(&[0xc3, 0x06], 100).is_empty());
}

#[test]
fn a_jump_from_another_function_begins_a_block() {
    // Twice call +0, as before a function that never returns. Then jmp to the second of them.
    let (cold, hot) = ([0xe8, 0, 0, 0, 0, 0xe8, 0, 0, 0, 0], [0xeb, 0xf9]);
    assert_eq!(blocks_of_each(&[(100, &cold), (110, &hot)]), [vec![100, 105], vec![110]]);
}

#[test]
fn lcov_tells_the_lines_that_ran_from_those_that_did_not() {
    let built = Built::new().with("chooser", CHOOSER, &[]).with("bare", CHOOSER, &["-g0"]);
    let tracer = built.tracer("chooser");
    let (_, blocks) = built.trace(&tracer, Extent::All, &["chooser", "5"]);
    let text = lcov(tracer.map().unwrap(), |block| blocks.contains(&block)).unwrap();
    assert!(text.starts_with(&format!("SF:{}\n", built.path("source.c").display())), "{text}");
    assert!(
        text.contains("DA:3,0\nDA:4,1\nDA:5,1\nDA:6,0\nDA:7,1\n") && text.ends_with("LH:8\nend_of_record\n"),
        "{text}"
    );
    let error = lcov(built.tracer("bare").map().unwrap(), |_| true).unwrap_err();
    assert!(error.to_string().contains("build it with -g"));
}

#[test]
fn names_read_as_in_the_source() {
    for (symbol, name) in [
        ("_ZNK3ana12region_model14eval_conditionEPKNS_6svalueE9tree_codeS3_", "ana::region_model::eval_condition"),
        ("_ZN3ana5store4dumpEv.cold", "ana::store::dump"),
        ("_ZN3ana4nameB5cxx11Ev", "ana::name"),
        ("fold.isra.0", "fold"),
        ("camlEva__Cvalue_forward__reinterpret_2712", "Eva.Cvalue_forward.reinterpret"),
        ("f", "f"),
    ] {
        assert_eq!(readable(symbol), name);
    }
}
