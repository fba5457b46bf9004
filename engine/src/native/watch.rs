//! Shows which values chosen expressions take in a replay, so that a reducer can put them in.

use std::collections::BTreeMap;

use anyhow::Result;
use bstr::ByteSlice;

use super::interpretation::MOST_TREE_BYTES;
use super::replay::{FILE, Replay, Rigor};
use super::toolchain::{Toolchain, sanitized_child};
use crate::c::DataModel;
use crate::process::{self, Confinement, Context};
use crate::question::{Type, Value};
use crate::semantics::{self, Answer, Clang, MOST_WATCHED_VALUES, Rank, Seen, Settings, Source};

/// Wrap an expression as `WATCH(number, expression)`.
pub const WATCH: &str = "__sherlock_watch";
/// Beyond so many, a native build is quicker.
const MOST_STEPS: u64 = 1_000_000;

/// The numbers in `_Generic` are those of [`Type`].
const PRELUDE: &str = r#"int dprintf(int, const char *, ...);
static void __sherlock_note(int number, int type, const void *value, unsigned long size) {
  static unsigned char counts[1 << 20];
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, value, size < 8 ? size : 8);
  if (counts[number] < MOST_VALUES && ++counts[number]) dprintf(1, "\n@watch %d %d %llu\n", number, type, bits);
}
#define __sherlock_watch(number, ...) ({ __auto_type __watched##number = ((void)0, (__VA_ARGS__)); \
  __sherlock_note(number, _Generic(__watched##number, _Bool: 0, char: (char)-1 < 0 ? 1 : 2, signed char: 1, \
    unsigned char: 2, short: 3, unsigned short: 4, int: 5, unsigned: 6, long: sizeof(long) == 8 ? 7 : 5, long long: 7, \
    unsigned long: sizeof(long) == 8 ? 8 : 6, unsigned long long: 8, float: 9, double: 10, default: 11), (const void *)&__watched##number, sizeof __watched##number); \
  __watched##number; })
"#;

/// For each number, its first values; `None` for one that is no number.
pub type Watched = BTreeMap<usize, Vec<Option<Value>>>;

impl Replay {
    /// `None` unless the run is defined.
    pub(super) fn watch_interpreted(
        &self,
        clang: &Clang,
        data_model: DataModel,
        context: &Context,
    ) -> Result<Option<Watched>> {
        let note = semantics::WATCH;
        let prelude = format!("void {note}(int);\n#define {WATCH}(number, ...) ({note}(number), (__VA_ARGS__))\n");
        let source = Source { text: &[prelude.as_bytes(), &self.text].concat(), name: FILE, flags: &["-w".into()] };
        let settings = Settings {
            most_steps: MOST_STEPS,
            most_tree_bytes: MOST_TREE_BYTES,
            data_model,
            allocations_may_fail: false,
        };
        let interpreted = semantics::interpret(clang, source, settings, context)?.ok();
        let interpreted = interpreted.filter(|interpreted| matches!(interpreted.answer, Answer::Defined(_)));
        let values = |(number, seen): (usize, Vec<Seen>)| (number, seen.into_iter().map(value_of).collect());
        Ok(interpreted.map(|interpreted| interpreted.watched.into_iter().map(values).collect()))
    }

    /// `None` if the program does not build.
    pub fn watch(&self, toolchain: &Toolchain, context: &Context) -> Result<Option<Watched>> {
        let Some(compiler) = toolchain.sanitizing().last() else {
            return Ok(None);
        };
        let folder = process::scratch()?;
        let prelude = PRELUDE.replace("MOST_VALUES", &MOST_WATCHED_VALUES.to_string());
        std::fs::write(folder.path().join("watch.c"), [prelude.as_bytes(), &self.text].concat())?;
        if compiler.link(folder.path(), &["watch.c"], &["-w"], context)?.is_err() {
            return Ok(None);
        }
        let child = sanitized_child(folder.path(), Confinement::SingleProcess, "")
            .cpu_limit(Rigor::Quick.cpu_limit())
            .memory(1 << 30);
        let run = child.run(&context.stop, &context.other_cpu)?;
        let mut watched = Watched::new();
        for (number, value) in run.stdout.lines().filter_map(note) {
            watched.entry(number).or_default().push(value);
        }
        Ok(Some(watched))
    }
}

fn value_of(seen: Seen) -> Option<Value> {
    match seen {
        Seen::Integer(integer, number) => {
            let is_alike = |ty: &Type| ty.is_signed() == integer.is_signed && ty.bits() == integer.width();
            let ty = if integer.rank == Rank::Bool { Type::Bool } else { Type::NUMBERS.into_iter().find(is_alike)? };
            Some(Value::integer(ty, number))
        }
        Seen::Float(number) => Some(Value::float(Type::Float, number.into())),
        Seen::Double(number) => Some(Value::float(Type::Double, number)),
        Seen::NoNumber => None,
    }
}

fn note(line: &[u8]) -> Option<(usize, Option<Value>)> {
    let words = line.strip_prefix(b"@watch ")?.to_str().ok()?.split(' ');
    let [number, tag, bits] = words.map(|word| word.parse().ok()).collect::<Option<Vec<u64>>>()?[..] else {
        return None;
    };
    let value = Type::NUMBERS.get(tag as usize).map(|&ty| Value::from_object(ty, bits));
    Some((number as usize, value))
}
