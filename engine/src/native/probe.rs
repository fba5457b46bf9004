//! Writes the observing build of a seed: a probe at each site records the terms' values.

use bstr::BString;

use super::inputs::input_type_under;
use crate::c::Outline;
use crate::c::conventions::{define_checks, input_calls};
use crate::c::edit::{self, Edit};
use crate::question::Type;
use crate::seed::{Seed, Sort, Term};

/// `_Generic` lets the compiler say what type each term has.
const PRELUDE: &str = r"int __sherlock_visit(unsigned), __sherlock_readable(const void *, unsigned long, unsigned long);
void __sherlock_commit(void), __sherlock_stop(void), __sherlock_pointer(const void *), __sherlock_none(int, ...);
void __sherlock_bool(int, _Bool), __sherlock_char(int, char), __sherlock_schar(int, signed char),
  __sherlock_uchar(int, unsigned char), __sherlock_short(int, short), __sherlock_ushort(int, unsigned short),
  __sherlock_int(int, int), __sherlock_uint(int, unsigned), __sherlock_long(int, long long),
  __sherlock_ulong(int, unsigned long long), __sherlock_float(int, float), __sherlock_double(int, double);
long long __sherlock_integer_input(unsigned);
double __sherlock_real_input(unsigned);
#define __sherlock_number(term) _Generic((term), _Bool: __sherlock_bool, char: __sherlock_char, \
  signed char: __sherlock_schar, unsigned char: __sherlock_uchar, short: __sherlock_short, \
  unsigned short: __sherlock_ushort, int: __sherlock_int, unsigned: __sherlock_uint, long long: __sherlock_long, \
  long: __builtin_choose_expr(sizeof(long) == 8, __sherlock_long, __sherlock_int), \
  unsigned long: __builtin_choose_expr(sizeof(long) == 8, __sherlock_ulong, __sherlock_uint), \
  unsigned long long: __sherlock_ulong, \
  float: __sherlock_float, double: __sherlock_double, default: __sherlock_none)(0, term)
#define __sherlock_valid(pointer) __sherlock_readable(pointer, sizeof *(pointer), __alignof__(*(pointer)))
";

/// The instrumented program, and the type of each of its input calls.
pub fn instrument(seed: &Seed) -> (BString, Vec<Type>) {
    let text = seed.with_statements(0..seed.sites.len(), |site| {
        let records: String = seed.sites[site].terms.iter().map(record).collect();
        format!(" if (__sherlock_visit({site})) {{ {records}__sherlock_commit(); }} else {{}} ")
    });
    let calls = input_calls(&Outline::of(&text));
    let typed = calls.iter().filter_map(|call| Some((call, input_type_under(&call.type_name, seed.data_model)?)));
    let (mut edits, mut types) = (Vec::new(), Vec::new());
    for (index, (call, ty)) in typed.enumerate() {
        let source = match ty {
            _ if ty.is_float() => "__sherlock_real_input",
            Type::UnsignedLong => "(unsigned long long)__sherlock_integer_input",
            _ => "__sherlock_integer_input",
        };
        edits.push(Edit::insert(call.range.start, "((__typeof__("));
        edits.push(Edit::insert(call.range.end, format!(")){source}({index}))")));
        types.push(ty);
    }
    let text = edit::apply(&text, edits);
    let (checks, text) = define_checks(&text, &Outline::of(&text), "__sherlock_stop()");
    (bstr::concat([PRELUDE.as_bytes(), checks.as_bytes(), b"#line 1\n", &text]).into(), types)
}

fn record(term: &Term) -> String {
    let call = match term.sort {
        Sort::Pointer => format!("__sherlock_pointer((const void *){}); ", term.text),
        Sort::BitField => format!("__sherlock_number(+{}); ", term.text),
        Sort::Number | Sort::Unknown => format!("__sherlock_number({}); ", term.text),
    };
    if term.pointers.is_empty() {
        return call;
    }
    let checks: Vec<_> = term.pointers.iter().map(|pointer| format!("__sherlock_valid({pointer})")).collect();
    format!("if ({}) {call}else __sherlock_none(0); ", checks.join(" && "))
}
