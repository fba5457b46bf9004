//! Starts the analyzer as its adapter says, and writes the script that does the same.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result};
use sherlock_config::Adapter;

use super::Analyzer;
use crate::process::{self, Call, Child, Context, Ending, Finished, ForkServers, MachineLock};

const DIR: &str = "{dir}";
const LARGEST_REPORT: u64 = 32 << 20;

pub struct Run {
    pub ending: Ending,
    pub output: String,
    pub wall: Duration,
    pub was_short_of_memory: bool,
}

fn is_plugin(adapter: &Adapter, program: &Path) -> bool {
    adapter.plugin.is_some() && program.extension().is_some_and(|extension| extension == "so")
}

/// For a shell. Unlike `shell_words`, it leaves an option such as `-std=c11` as people write it.
pub fn quoted(word: &str) -> String {
    let is_plain = word.contains('=')
        && word.chars().all(|character| character.is_ascii_alphanumeric() || "_-+=,./:".contains(character));
    if is_plain { word.to_owned() } else { shell_words::quote(word).into_owned() }
}

/// `None` unless the adapter asks for them, and an exec is nothing but a call of `program`.
pub(super) fn fork_servers(adapter: &Adapter, program: &Path) -> Option<ForkServers> {
    let is_plain = adapter.wrapper.0.is_empty() && adapter.prepare.is_none() && !is_plugin(adapter, program);
    let needs_its_own_start = adapter.leads_a_group || adapter.helpers_beside || adapter.memory_gib == 0;
    (adapter.slow_to_load && is_plain && !needs_its_own_start)
        .then(|| ForkServers::new(program.to_owned(), u64::from(adapter.memory_gib) << 30))
}

impl Analyzer {
    /// `None` if the program is not installed. Behind a wrapper, it is taken to be there if the wrapper is.
    pub fn locate(adapter: &Adapter, bin: Option<&Path>) -> Option<PathBuf> {
        let program = bin.unwrap_or(Path::new(&adapter.program));
        match adapter.wrapper.0.first() {
            Some(wrapper) => process::locate(wrapper).map(|_| program.to_owned()),
            None if is_plugin(adapter, program) => std::path::absolute(program).ok().filter(|path| path.is_file()),
            None => process::locate(program),
        }
    }

    /// The commands of one exec, in their order.
    fn commands(&self, file: &str, arguments: &[String]) -> Vec<Vec<String>> {
        let prepare = self.adapter.prepare.iter().map(|words| {
            let words = words.0.iter().map(|word| word.replace("{input}", file));
            self.adapter.wrapper.0.iter().cloned().chain(words).collect()
        });
        prepare.chain([self.command(arguments)]).collect()
    }

    pub(super) fn command(&self, arguments: &[String]) -> Vec<String> {
        let program = self.program.to_string_lossy();
        let start = match self.adapter.plugin.as_ref().filter(|_| is_plugin(&self.adapter, &self.program)) {
            Some(host) => host.0.iter().map(|word| word.replace("{program}", &program)).collect(),
            None => vec![program.into_owned()],
        };
        [&self.adapter.wrapper.0, &start, arguments].concat()
    }

    pub(super) fn launch(&self, input: &[u8], arguments: &[String], limit: Duration, context: &Context) -> Result<Run> {
        self.launch_on(self.input_file(), input, arguments, limit, context)
    }

    /// `input` is written to a file of this name.
    pub(super) fn launch_on(
        &self,
        file: &str,
        input: &[u8],
        arguments: &[String],
        limit: Duration,
        context: &Context,
    ) -> Result<Run> {
        #[cfg(test)]
        if let Some(stand_in) = &self.stand_in {
            return super::stand_in::launch(stand_in, input, arguments, context);
        }
        self.check_file()?;
        let folder = self.scratch_with(file, input)?;
        let _lock = self.adapter.lock.as_ref().map(|name| MachineLock::wait_for(name, &context.stop)).transpose()?;
        let (commands, mut wall) = (self.commands(file, arguments), Duration::ZERO);
        let mut run = Run { ending: Ending::TimedOut, output: String::new(), wall, was_short_of_memory: false };
        for (index, command) in commands.iter().enumerate() {
            let finished = self.run(command, folder.path(), limit.saturating_sub(wall), context);
            // Whatever came of it may be the doing of a file that is half written.
            self.check_file()?;
            let finished = finished?;
            wall += finished.wall;
            let Finished { ending, was_short_of_memory, .. } = finished;
            run = Run { ending, output: finished.text(), wall, was_short_of_memory };
            if index + 1 < commands.len() && !finished.succeeded() {
                // Whatever befell another program, it is no answer and no crash of the analyzer's.
                run.ending = if finished.ending == Ending::TimedOut { Ending::TimedOut } else { Ending::NotStarted };
                break;
            }
        }
        context.execs.increment();
        if let Some(report) = self.adapter.output.file.as_ref().map(|name| folder.path().join(name)) {
            match report.metadata() {
                Ok(metadata) if metadata.len() > LARGEST_REPORT => run.ending = Ending::Flooded,
                _ => run.output += &String::from_utf8_lossy(&std::fs::read(report).unwrap_or_default()),
            }
        }
        // The folder is gone by the time that anyone reads this, and its name differs in each exec.
        let folder = folder.path().to_string_lossy();
        run.output = run.output.replace(&format!("{folder}/"), "").replace(&*folder, ".");
        Ok(run)
    }

    /// A new folder with the input and the adapter's own files in it.
    pub(super) fn scratch_with(&self, file: &str, input: &[u8]) -> Result<tempfile::TempDir> {
        let folder = process::scratch()?;
        let files = self.adapter.files.iter().map(|(name, text)| (&name[..], text.as_bytes()));
        for (name, bytes) in files.chain([(file, input)]) {
            std::fs::write(folder.path().join(name), bytes).context("cannot write the analyzer's input")?;
        }
        Ok(folder)
    }

    fn run(&self, command: &[String], folder: &Path, time_limit: Duration, context: &Context) -> Result<Finished> {
        let may_fork = context.may_fork && context.analyzer_environment.is_empty();
        let Some(servers) = self.fork_servers.as_ref().filter(|_| may_fork) else {
            return self.child(command, folder, time_limit, context).run(&context.stop, &context.analyzer_cpu);
        };
        let words: Vec<String> = command[1..].iter().map(|word| word.replace(DIR, &folder.to_string_lossy())).collect();
        let args = &words.iter().map(String::as_str).collect::<Vec<_>>();
        let call = Call { folder, args, time_limit, output_limit: process::OUTPUT_LIMIT };
        servers.run(call, &context.stop, &context.analyzer_cpu)
    }

    pub(super) fn child(&self, command: &[String], folder: &Path, limit: Duration, context: &Context) -> Child {
        let mut words = command.iter().map(|word| word.replace(DIR, &folder.to_string_lossy()));
        let first = PathBuf::from(words.next().unwrap_or_default());
        // The child starts in another folder.
        let program = if first.is_absolute() { first } else { process::locate(&first).unwrap_or(first) };
        let mut child = Child::new(program, folder, limit).args(words).in_new_session(!self.adapter.leads_a_group);
        if let Some(helpers) = self.folder_of_helpers() {
            let path = std::env::var("PATH").unwrap_or_default();
            child = child.env("PATH", &format!("{}:{path}", helpers.display()));
        }
        for (name, value) in &context.analyzer_environment {
            child = child.env(name, value);
        }
        if context.fixes_addresses {
            child = child.with_fixed_addresses();
        }
        match self.adapter.memory_gib {
            0 => child,
            gib if context.spares_allocations => child.watched_memory(u64::from(gib) << 30),
            gib => child.memory(u64::from(gib) << 30),
        }
    }

    /// Behind a wrapper, the program's folder is not on this machine.
    fn folder_of_helpers(&self) -> Option<PathBuf> {
        if !self.adapter.helpers_beside || !self.adapter.wrapper.0.is_empty() {
            return None;
        }
        Some(self.program.canonicalize().ok()?.parent()?.to_owned())
    }

    /// The commands of an exec, as a user would type them beside its input.
    pub(super) fn command_line(&self, arguments: &[String]) -> String {
        let commands: Vec<String> = self.commands(self.input_file(), arguments).iter().map(shell_words::join).collect();
        commands.join(" && ").replace(DIR, ".")
    }

    /// An exec on `file`, as anyone would type it in an empty folder: with the program's name, if `PATH` can find it.
    pub fn as_typed(&self, file: &str, arguments: &[String]) -> String {
        let (path, name) =
            (self.program.to_string_lossy(), self.program.file_name().unwrap_or_default().to_string_lossy());
        let quote = |word: &String| {
            // A wrapper or a loader would not find it by its name alone.
            let is_found_by_name =
                self.adapter.wrapper.0.is_empty() && *word == path && !is_plugin(&self.adapter, &self.program);
            let parts = if is_found_by_name { &name } else { &word[..] };
            Vec::from_iter(
                parts.split(DIR).map(|part| if part.is_empty() && !word.is_empty() { "".into() } else { quoted(part) }),
            )
            .join("\"$PWD\"")
        };
        let files =
            self.adapter.files.iter().map(|(name, text)| format!("printf %s {} > {}", quoted(text), quoted(name)));
        let commands =
            self.commands(file, arguments).into_iter().map(|words| Vec::from_iter(words.iter().map(quote)).join(" "));
        // If one of the adapter's arguments names the file with the answer, the command may have lost that argument.
        let names = |words: &[String], report: &str| words.iter().any(|word| word.contains(report));
        let is_written = |report: &&String| {
            names(arguments, report) || !self.adapter.arguments.iter().any(|table| names(&table.args.0, report))
        };
        let report = self.adapter.output.file.iter().filter(is_written).map(|report| format!("cat {}", quoted(report)));
        Vec::from_iter(files.chain(commands).chain(report)).join(" && ")
    }

    /// A script that repeats an exec, on the input beside it or on the file that it is given.
    pub fn script(&self, arguments: &[String]) -> String {
        let quote = |word: &String| match word {
            _ if word == self.input_file() => format!("\"${{1:-{word}}}\""),
            _ if word.contains(DIR) => {
                let parts =
                    word.split(DIR).map(|part| if part.is_empty() { "".into() } else { shell_words::quote(part) });
                parts.collect::<Vec<_>>().join("\"$PWD\"")
            }
            _ => shell_words::quote(word).into_owned(),
        };
        let files = self.adapter.files.iter();
        let files =
            files.map(|(name, text)| format!("printf %s {} > {}", shell_words::quote(text), shell_words::quote(name)));
        let commands = self
            .commands(self.input_file(), arguments)
            .into_iter()
            .map(|words| Vec::from_iter(words.iter().map(quote)).join(" "));
        let report = self.adapter.output.file.iter().map(|file| format!("cat {}", shell_words::quote(file)));
        let steps: Vec<String> = files.chain(commands).chain(report).collect();
        let path = self.folder_of_helpers().map_or(String::new(), |helpers| {
            format!("; PATH={}:$PATH", shell_words::quote(&helpers.to_string_lossy()))
        });
        // A file of the caller's must be found again from the finding's folder.
        let own_file = r#"[ ! -e "${1-}" ] || set -- "$(realpath -s -- "$1")""#;
        format!("{own_file}; cd -- \"$(dirname -- \"$0\")\" || exit{path}\n{}\n", steps.join(" && "))
    }
}
