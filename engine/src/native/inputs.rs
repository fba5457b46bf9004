//! A run's inputs, and how new ones are drawn.

use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};

use crate::c::DataModel;
use crate::c::lexer::Constant;
use crate::question::{Type, Value};

/// For each input call of the source, the values that it returns in turn, over and over.
///
/// Tied to calls rather than to one stream, they mean the same in any order of evaluation, and
/// outlive the deletion of other calls.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inputs(pub Vec<Vec<Value>>);

const LONGEST_TAPE: usize = 16;

/// The type of `__VERIFIER_nondet_NAME`'s values, if it is a number.
pub fn input_type(name: &str) -> Option<Type> {
    Some(match name {
        "bool" | "_Bool" => Type::Bool,
        "char" if libc::c_char::MIN == 0 => Type::UnsignedChar,
        "char" | "schar" => Type::SignedChar,
        "uchar" | "u8" | "unsigned_char" => Type::UnsignedChar,
        "short" => Type::Short,
        "ushort" | "u16" => Type::UnsignedShort,
        "int" => Type::Int,
        "uint" | "unsigned" | "u32" | "unsigned_int" => Type::Unsigned,
        "long" | "longlong" | "loff_t" => Type::Long,
        "ulong" | "ulonglong" | "size_t" | "u64" | "unsigned_long" => Type::UnsignedLong,
        "float" => Type::Float,
        "double" => Type::Double,
        _ => return None,
    })
}

/// Under ILP32, `long` and `size_t` are as wide as `int`.
pub(super) fn input_type_under(name: &str, data_model: DataModel) -> Option<Type> {
    Some(match (input_type(name)?, data_model) {
        (Type::Long, DataModel::Ilp32) if !is_long_long(name) => Type::Int,
        (Type::UnsignedLong, DataModel::Ilp32) if !is_long_long(name) => Type::Unsigned,
        (ty, _) => ty,
    })
}

/// How C spells that type, rightly under either data model.
pub(super) fn input_type_name(name: &str) -> Option<String> {
    Some(input_type(name)?.name_under(if is_long_long(name) { DataModel::Ilp32 } else { DataModel::Lp64 }))
}

fn is_long_long(name: &str) -> bool {
    ["longlong", "ulonglong", "loff_t", "u64"].contains(&name)
}

impl Inputs {
    pub(super) fn all(types: &[Type], number: i128) -> Self {
        Self(types.iter().map(|&ty| vec![Value::integer(ty, number)]).collect())
    }

    /// `reads` are calls with the bits that they returned, in order. A call that is not among them returns 0.
    pub(super) fn of_reads(types: &[Type], reads: &[(usize, u64)]) -> Self {
        let tapes = types.iter().enumerate().map(|(call, &ty)| {
            let own = reads.iter().filter(|read| read.0 == call).map(|read| Value::from_object(ty, read.1));
            let tape: Vec<Value> = own.take(LONGEST_TAPE).collect();
            if tape.is_empty() { vec![Value::integer(ty, 0)] } else { tape }
        });
        Self(tapes.collect())
    }

    pub(super) fn random(types: &[Type], constants: &[Constant], rng: &mut impl Rng) -> Self {
        // Programs that check many inputs are passed only if all of them are tame at once.
        let ceiling = *[Some(1), Some(4), Some(12), None, None].choose(rng).unwrap_or(&None);
        let tapes = types.iter().map(|&ty| {
            let values = (0..rng.random_range(1..=6)).map(|_| match ceiling {
                Some(ceiling) => Value::integer(ty, rng.random_range(0..=ceiling)),
                None => draw(ty, constants, rng),
            });
            values.collect()
        });
        Self(tapes.collect())
    }

    /// With `call` returning nothing but `number`.
    pub(super) fn with(mut self, call: usize, number: usize) -> Self {
        self.0[call] = vec![Value::integer(self.0[call][0].ty, number as i128)];
        self
    }

    /// With `number` for every input, but for flags and for the call `kept`.
    pub(super) fn flooded(&self, number: i128, kept: Option<usize>) -> Self {
        let tapes = self.0.iter().enumerate().map(|(call, tape)| match tape[0].ty {
            ty if ty == Type::Bool || Some(call) == kept => tape.clone(),
            ty => vec![Value::integer(ty, number)],
        });
        Self(tapes.collect())
    }

    /// Changes a few of the values that a run read; `reads` lists its calls in order.
    pub(super) fn mutated(&self, reads: &[usize], constants: &[Constant], rng: &mut impl Rng) -> Self {
        let mut inputs = self.clone();
        for _ in 0..*[1, 1, 1, 2, 3].choose(rng).unwrap_or(&1) {
            // What ended a run or sent it astray is most often what it read last.
            let earliest = reads.len().saturating_sub(*[1, 3, usize::MAX].choose(rng).unwrap_or(&1));
            let read = rng.random_range(earliest..reads.len());
            let other = reads.choose(rng).and_then(|&call| self.0[call].choose(rng)).copied();
            let turn = reads[..read].iter().filter(|&&call| call == reads[read]).count();
            let tape = &mut inputs.0[reads[read]];
            *tape = tape.iter().copied().cycle().take(LONGEST_TAPE.min(tape.len().max(turn + 2))).collect();
            let old = tape[turn];
            tape[turn] = match (rng.random_range(0..8), old.as_integer()) {
                (0, _) => other.and_then(|other| other.convert(old.ty)).unwrap_or(old),
                (1, Some(number)) => Value::integer(old.ty, number + rng.random_range(-2..=2)),
                (2, Some(number)) => Value::integer(old.ty, number ^ 1 << rng.random_range(0..old.ty.bits())),
                (3 | 4, _) => match constants.choose(rng) {
                    Some(Constant::Integer(number)) => Value::integer(old.ty, *number),
                    _ => draw(old.ty, constants, rng),
                },
                _ => draw(old.ty, constants, rng),
            };
        }
        inputs
    }

    /// Drops the values that a run did not read.
    pub(super) fn trimmed(mut self, reads: &[usize]) -> Self {
        let mut turns = vec![0; self.0.len()];
        reads.iter().for_each(|&call| turns[call] += 1);
        for (tape, turns) in self.0.iter_mut().zip(turns) {
            tape.truncate(turns.max(1));
        }
        self
    }

    /// Each tape as C constants.
    pub fn spelled(&self) -> Vec<Vec<String>> {
        self.0.iter().map(|tape| tape.iter().map(Value::to_string).collect()).collect()
    }
}

fn draw(ty: Type, constants: &[Constant], rng: &mut impl Rng) -> Value {
    let step = *[0, 0, 1, -1].choose(rng).unwrap_or(&0);
    let sign = if rng.random_ratio(1, 5) { -1 } else { 1 };
    match (rng.random_range(0..10), constants.choose(rng)) {
        (0..4, Some(Constant::Integer(number))) => Value::integer(ty, sign * number + step),
        (0..4, Some(Constant::Float(number))) if ty.is_float() => {
            Value::float(ty, sign as f64 * number + step as f64 / 8.0)
        }
        (0..6, _) if ty.is_float() => Value::float(ty, f64::from(rng.random_range(-64..640)) / 16.0),
        (0..6, _) => Value::integer(ty, sign * rng.random_range(0..12)),
        (6..9, _) if ty.is_float() => {
            let sizes = [0.0, 0.1, 1e-40, 16_777_217.0, 3e9, 1e19, f32::MAX.into(), f64::MAX, f64::INFINITY, f64::NAN];
            Value::float(ty, sign as f64 * sizes.choose(rng).unwrap_or(&0.0))
        }
        (6..9, _) => {
            let widths = [7, 8, 15, 16, 31, 32, 63];
            let edge = 1_i128 << widths.into_iter().filter(|&bit| bit <= ty.bits()).choose(rng).unwrap_or(0);
            Value::integer(ty, sign * edge + step)
        }
        _ => Value::integer(ty, i128::from(rng.random::<i64>() >> rng.random_range(0..56))),
    }
}
