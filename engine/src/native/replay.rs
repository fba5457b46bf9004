//! Writes `reproduce.c`, a program with its inputs built in, and runs it under the sanitizers.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::time::Duration;

use anyhow::Result;
use bstr::{BString, ByteSlice};

use super::faults;
use super::inputs::input_type_name;
use super::toolchain::{Compiled, Compiler, Toolchain, sanitized_child};
use crate::c::Outline;
use crate::c::conventions::{define_checks, input_calls};
use crate::c::edit::{self, Edit};
use crate::process::{self, Confinement, Context, Ending};
use crate::property::{self, Property, Sanitizer};
use crate::question::{Listing, QuestionId, Role};
use crate::seed::Seed;

pub(super) const FILE: &str = "reproduce.c";
/// The report of a run that a signal ends, with no word from a sanitizer.
pub const CRASHES: &str = "it crashes";
const ADDRESS: &str = "-fsanitize=address,undefined,float-cast-overflow,pointer-compare,pointer-subtract";
const MEMORY: &str = "-fsanitize=memory";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rigor {
    /// The interpreter, or else one compiler: enough to choose between the steps of a reduction.
    Quick,
    /// The interpreter, each compiler, and MemorySanitizer too.
    Full,
}

impl Rigor {
    /// Many steps of a reduction make a loop endless, and a witness's run takes milliseconds.
    pub(super) fn cpu_limit(self) -> Duration {
        Duration::from_millis(if self == Self::Quick { 120 } else { 1000 })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunOutcome {
    /// This assertion failed, with nothing undefined before it.
    Fails(QuestionId),
    /// It ended with nothing undefined, and failed none of our assertions.
    Passes,
    /// The same, but it ended by `abort` or a failed check of its own.
    Aborts,
    /// In a replay that looks for faults, this was the first thing to go wrong.
    Commits(Property),
    /// A sanitizer reported this.
    Undefined(String),
    /// It did not build, never ended, or ran differently from build to build.
    Spoilt(String),
}

pub struct Replay {
    pub text: BString,
    /// The line of each assertion in `text`, from 1.
    pub(super) assertions: Vec<(usize, QuestionId)>,
    /// If given, a build with any other worrying warning is not run.
    pub allowed_warnings: Option<BTreeSet<String>>,
    /// Whether to look for faults, and for this one in particular.
    pub sought: Option<Property>,
    /// Whether the interpreter must also try the runs in which allocations fail.
    pub allocations_may_fail: bool,
}

impl std::fmt::Display for RunOutcome {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Fails(id) => write!(f, "fails question {id}"),
            Self::Passes => f.write_str("ends well"),
            Self::Aborts => f.write_str("aborts"),
            Self::Commits(fault) => write!(f, "commits {}", property::traits(*fault).words),
            Self::Undefined(why) | Self::Spoilt(why) => write!(f, "goes wrong ({why})"),
        }
    }
}

impl Replay {
    /// Keeps the listing's assumptions, and of its assertions those in `checked`.
    pub fn new(listing: &Listing, inputs: &[Vec<String>], checked: &BTreeSet<QuestionId>) -> Self {
        let outline = Outline::of(&listing.code);
        let (mut prelude, assert) = if outline.mentions("assert") || outline.mentions("NDEBUG") {
            // The program has an `assert` of its own, and it may mean anything.
            let declaration = "void __assert_fail(const char *, const char *, unsigned, const char *);";
            let definition =
                "#define __sherlock_assert(c) ((c) ? (void)0 : __assert_fail(#c, __FILE__, __LINE__, __func__))";
            (format!("{declaration}\n{definition}\n"), "__sherlock_assert")
        } else {
            ("#include <assert.h>\n".to_owned(), "assert")
        };
        let code = build_in(inputs, &listing.code, &outline, &mut prelude);
        let (checks, code) = define_checks(&code, &Outline::of(&code), "_Exit(0)");
        if !checks.is_empty() || listing.questions.iter().any(|(.., claim)| claim.role == Role::Assumption) {
            prelude += "_Noreturn void _Exit(int);\n";
        }
        prelude += &checks;
        let code = listing.fill(&code, |id, claim| match claim.role {
            Role::Assumption => format!("if (!({})) _Exit(0);", claim.condition),
            Role::Assertion if checked.contains(&id) => format!("{assert}({});", claim.condition),
            Role::Assertion => ";".into(),
        });
        let first_line = prelude.lines().count() + 1;
        let assertions = listing.assertions().map(|(line, id)| (first_line + line, id)).collect();
        Self { assertions, ..Self::of_text(bstr::concat([prelude.as_bytes(), &code]).into()) }
    }

    /// A `reproduce.c` as it is, none of whose assertions count as ours.
    pub fn of_text(text: BString) -> Self {
        Self { text, assertions: Vec::new(), allowed_warnings: None, sought: None, allocations_may_fail: false }
    }

    /// The same program, but ending as soon as it might evaluate one of the listing's `lines`.
    pub fn stopping_before(listing: &Listing, lines: &BTreeSet<usize>) -> Option<Listing> {
        // A question's line is blank in `code`, and must hold a statement to have a site.
        let code = listing.fill(&listing.code, |_, _| ";".into());
        let starts: Vec<usize> = std::iter::once(0).chain(code.find_iter("\n").map(|end| end + 1)).collect();
        let seed = Seed::parse(code).ok()?;
        let mut sites = BTreeSet::new();
        for &line in lines {
            let before =
                seed.sites_before(&(*starts.get(line)?..starts.get(line + 1).map_or(seed.text.len(), |&next| next)));
            // Outside every function, nothing can stand in its way.
            before.first()?;
            sites.extend(before);
        }
        Some(Listing {
            code: seed.with_statements(sites, |_| " __builtin_trap(); ".into()),
            questions: listing.questions.clone(),
        })
    }

    /// Also returns what the compilers said, and under which sanitizers it ran.
    pub fn run(
        &self,
        toolchain: &Toolchain,
        rigor: Rigor,
        context: &Context,
    ) -> Result<(RunOutcome, Compiled, Vec<String>)> {
        let wanted = faults::sanitizer_for(self.sought);
        let mut builds = Vec::new();
        if wanted != Some(Sanitizer::Memory) {
            builds.extend(toolchain.sanitizing().map(|compiler| (compiler, ADDRESS)));
            // gcc first: it is the quickest to show that there is nothing here.
            builds.reverse();
        }
        if wanted.is_none_or(|sanitizer| sanitizer == Sanitizer::Memory) {
            let able = toolchain.sanitizing().filter(|compiler| compiler.has_memory_sanitizer);
            builds.extend(able.map(|compiler| (compiler, MEMORY)));
        }
        if rigor == Rigor::Quick {
            builds.truncate(1);
        }
        let (mut agreed, mut seen, mut names) = (None, Compiled::default(), Vec::new());
        for (compiler, sanitizers) in builds {
            let outcome = self.run_under(compiler, sanitizers, rigor, &mut seen, context)?;
            let name = format!("{} {}", compiler.family.name(), sanitizers.split(",float").next().unwrap_or_default());
            match (&agreed, &outcome) {
                (_, RunOutcome::Spoilt(_) | RunOutcome::Undefined(_)) => return Ok((outcome, seen, names)),
                (Some(first), _) if *first != outcome => {
                    return Ok((RunOutcome::Spoilt(format!("it runs differently under {name}")), seen, names));
                }
                _ => agreed = Some(outcome),
            }
            names.push(name);
        }
        Ok((agreed.unwrap_or(RunOutcome::Spoilt("no sanitized program runs here".into())), seen, names))
    }

    fn run_under(
        &self,
        compiler: &Compiler,
        sanitizers: &str,
        rigor: Rigor,
        seen: &mut Compiled,
        context: &Context,
    ) -> Result<RunOutcome> {
        let folder = process::scratch()?;
        std::fs::write(folder.path().join(FILE), &self.text)?;
        let (mut flags, mut objects) =
            (vec![sanitizers, "-fno-sanitize-recover=all", "-fno-builtin"], vec!["program.o"]);
        flags.extend(faults::compile_flag(self.sought));
        if self.sought == Some(Property::Leak) {
            objects.extend(faults::leak_check(folder.path())?);
        }
        match compiler.compile(folder.path(), FILE, &flags, context)? {
            Ok(compiled) => {
                seen.externals.extend(compiled.externals);
                seen.definitions.extend(compiled.definitions);
                seen.warnings.extend(compiled.warnings);
            }
            Err(refusal) => return Ok(RunOutcome::Spoilt(format!("it does not compile: {refusal}"))),
        }
        if let Some(new) = self.allowed_warnings.as_ref().and_then(|allowed| seen.warnings.difference(allowed).next()) {
            return Ok(RunOutcome::Spoilt(format!("it brings in the warning {new}")));
        }
        if let Err(refusal) = compiler.link(folder.path(), &objects, &[sanitizers], context)? {
            return Ok(RunOutcome::Spoilt(format!("it does not link: {refusal}")));
        }
        let options = format!("detect_invalid_pointer_pairs=1:{}", self.sought.map_or("", |_| faults::ASAN_OPTIONS));
        let child = sanitized_child(folder.path(), Confinement::SingleProcess, &options);
        let run = child.cpu_limit(rigor.cpu_limit()).run(&context.stop, &context.other_cpu)?;
        let errors = run.errors();
        if let Some(report) =
            errors.lines().find(|line| line.contains("runtime error:") || line.contains("Sanitizer: "))
        {
            let fault = property::reported_in(report).filter(|_| self.sought.is_some());
            return Ok(fault.map_or_else(|| RunOutcome::Undefined(report.trim().to_owned()), RunOutcome::Commits));
        }
        let last = errors.lines().last().filter(|line| line.contains(": Assertion `"));
        let failed = self
            .assertions
            .iter()
            .find(|(line, _)| last.is_some_and(|last| last.contains(&format!(" {FILE}:{line}: "))));
        Ok(match (run.ending, failed) {
            (Ending::Signalled(libc::SIGABRT), Some((_, id))) => RunOutcome::Fails(*id),
            (Ending::Exited(_), _) if errors.contains("Sanitizer") => RunOutcome::Undefined("a sanitizer fails".into()),
            (Ending::Exited(_), _) => RunOutcome::Passes,
            (Ending::Signalled(libc::SIGABRT), _) => RunOutcome::Aborts,
            (Ending::Signalled(libc::SIGSEGV | libc::SIGBUS | libc::SIGFPE), None) => {
                RunOutcome::Undefined(CRASHES.into())
            }
            (ending, _) => RunOutcome::Spoilt(format!("it ends with {ending:?}")),
        })
    }
}

/// Replaces each input call with its values, and adds to `prelude` what that needs.
fn build_in(inputs: &[Vec<String>], code: &[u8], outline: &Outline, prelude: &mut String) -> BString {
    let calls = input_calls(outline).into_iter().filter_map(|call| Some((input_type_name(&call.type_name)?, call)));
    let mut edits = Vec::new();
    for (index, (name, call)) in calls.enumerate() {
        if index == 0 {
            // Volatile, so that no compiler folds away what a sanitizer should see.
            *prelude += "#define __sherlock_input(call, value) ((volatile __typeof__(call)){value})\n";
        }
        let value = match inputs.get(index).map_or(&[][..], Vec::as_slice) {
            [] => "0".to_owned(),
            [value] => value.clone(),
            tape => {
                let (values, count) = (tape.join(", "), tape.len());
                let body = format!(
                    "static const {name} values[] = {{{values}}}; static unsigned turn; return values[turn++ % {count}];"
                );
                let _ = writeln!(prelude, "static {name} __sherlock_inputs_{index}(void) {{ {body} }}");
                format!("__sherlock_inputs_{index}()")
            }
        };
        edits.push(Edit::insert(call.range.start, "__sherlock_input("));
        edits.push(Edit::insert(call.range.end, format!(", {value})")));
    }
    edit::apply(code, edits)
}
