//! Has Clang parse a program and write its syntax tree.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::disclosure::disclosing;
use crate::c::{DIALECT, DataModel};
use crate::process::{self, Call, Context, Ending, ForkServers};
use crate::release::Package;

const TIME_LIMIT: Duration = Duration::from_secs(60);
/// A program may include an endless file, or expand without end.
const MEMORY_LIMIT: u64 = 4 << 30;

/// The tree has no value for these, but it does have the length of an array.
const MACROS: [&str; 2] = [
    "-D__builtin_offsetof(...)=(sizeof(char[__builtin_offsetof(__VA_ARGS__)+1])-1)",
    "-D__builtin_types_compatible_p(...)=((int)sizeof(char[__builtin_types_compatible_p(__VA_ARGS__)+1])-1)",
];

/// With this, glibc's `<ctype.h>` declares functions, and no macros that look into its tables.
const PLAIN_CTYPE: &str = "-D__NO_CTYPE";

pub struct Clang(ForkServers);

/// A program, and how to compile it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub text: &'a [u8],
    /// The name that `__FILE__` and messages give it. Clang must not take it for an option.
    pub name: &'a str,
    pub flags: &'a [String],
}

pub enum Dump {
    Tree {
        json: String,
        warnings: String,
    },
    TooLarge,
    /// With Clang's messages.
    Refused(String),
}

impl Clang {
    /// The machine's own, or else the newest release that `sherlock get` has installed.
    pub fn locate() -> Option<Self> {
        let installed = || Some(Package::of("clang")?.installed().pop()?.program("clang"));
        process::locate("clang").or_else(installed).map(Self::at)
    }

    pub fn at(path: PathBuf) -> Self {
        Self(ForkServers::new(path, MEMORY_LIMIT))
    }

    pub fn for_one_program(self) -> Self {
        Self(self.0.never_forking())
    }

    pub fn path(&self) -> &Path {
        self.0.program()
    }

    pub fn dump(&self, source: Source, model: DataModel, most_bytes: usize, context: &Context) -> Result<Dump> {
        let folder = process::scratch()?;
        std::fs::write(folder.path().join(source.name), disclosing(source.text))?;
        let mut args = [
            DIALECT,
            model.compiler_flags(),
            &MACROS,
            &[PLAIN_CTYPE, "-fsyntax-only", "-fno-caret-diagnostics", "-Wall"],
        ]
        .concat();
        args.extend(source.flags.iter().map(String::as_str));
        args.extend(["-Xclang", "-ast-dump=json", "-x", "c", source.name]);
        let call = Call { folder: folder.path(), args: &args, time_limit: TIME_LIMIT, output_limit: most_bytes };
        let run = self.0.run(call, &context.stop, &context.other_cpu)?;
        let messages = run.errors();
        Ok(match run.ending {
            Ending::Exited(0) => Dump::Tree { json: String::from_utf8(run.stdout)?, warnings: messages },
            Ending::Flooded | Ending::TimedOut => Dump::TooLarge,
            ending if messages.is_empty() => Dump::Refused(format!("Clang ended with {ending:?}")),
            _ => Dump::Refused(messages),
        })
    }
}

/// What the tree does not show, but a warning does.
pub fn obstacle_in(warnings: &str) -> Option<String> {
    let signs = [
        ("initialization with side effects is here", "an initializer with a side effect that another overrides"),
        ("[-Wvarargs]", "a `va_start` or `va_arg` that Clang warns of"),
    ];
    signs.into_iter().find(|(sign, _)| warnings.contains(sign)).map(|(_, obstacle)| obstacle.to_owned())
}
