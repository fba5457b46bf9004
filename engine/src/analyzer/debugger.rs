//! Gets the stack of a crash that prints none, from GDB.

use std::time::Duration;

use anyhow::Result;

use super::{Analyzer, Exec};
use crate::process::{self, Context};

/// GDB reads the symbols of every library first, which takes seconds for a compiler.
const TIME_LIMIT: Duration = Duration::from_secs(60);
/// It may fetch nothing, load no script, and start no shell.
const SETTINGS: [&str; 3] = ["set debuginfod enabled off", "set auto-load off", "set startup-with-shell off"];

impl Analyzer {
    /// What GDB prints of the stack when `exec` is repeated. `None` without GDB, or if it cannot run the analyzer.
    pub fn stack_in_debugger(&self, exec: &Exec, context: &Context) -> Result<Option<String>> {
        let is_one_local_program = self.adapter.wrapper.0.is_empty() && self.adapter.prepare.is_none();
        let Some((gdb, env)) = process::locate("gdb")
            .zip(process::locate("env"))
            .filter(|_| is_one_local_program && self.program.is_file())
        else {
            return Ok(None);
        };
        let folder = self.scratch_with(self.input_file(), &exec.input)?;
        let mut command = vec![gdb.to_string_lossy().into_owned(), "-nx".into(), "-batch".into()];
        command.extend(SETTINGS.iter().flat_map(|setting| ["-iex", setting]).map(str::to_owned));
        command.extend(["-ex", "run", "-ex", "backtrace 40", "--args"].map(str::to_owned));
        // GDB cannot start a script itself, but follows one to the program that it turns into.
        command.push(env.to_string_lossy().into_owned());
        command.extend(self.command(&exec.arguments));
        let finished =
            self.child(&command, folder.path(), TIME_LIMIT, context).run(&context.stop, &context.other_cpu)?;
        Ok(finished.text().split_once("received signal").map(|(_, stack)| stack.to_owned()))
    }
}
