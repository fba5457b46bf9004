//! The built-ins of gcc and clang that check for overflow and that count bits.

use super::super::builder::Builder;
use super::super::features::Ingredient;
use super::super::types::{CHAR, INT, Kind, LLONG, LONG, SHORT, Type, UCHAR, UINT, ULLONG, ULONG, USHORT};

/// Each with the suffix of its built-ins.
const SIGNED: [(Type, &str); 3] = [(INT, ""), (LONG, "l"), (LLONG, "ll")];
const UNSIGNED: [(Type, &str); 3] = [(UINT, ""), (ULONG, "l"), (ULLONG, "ll")];

impl Builder<'_> {
    pub fn overflow_builtin(&mut self) {
        let operation = &self.function_of(Ingredient::OverflowBuiltins)[..3];
        let (name, types) = if self.chance(30) {
            let family = self.pick(&[SIGNED, UNSIGNED]);
            let (ty, suffix) = self.pick(&family);
            (format!("{}{operation}{suffix}", if ty.wraps() { 'u' } else { 's' }), [ty; 3])
        } else {
            let types = [CHAR, UCHAR, SHORT, USHORT, INT, INT, UINT, UINT, LLONG, ULLONG];
            (operation.to_owned(), [(); 3].map(|()| self.pick(&types)))
        };
        let left = self.argument_of(types[0]);
        // A product of two unknowns stalls solvers.
        let right = if operation == "mul" { self.edge_of(types[1]) } else { self.argument_of(types[1]) };
        let (left, right) = (self.declare(types[0], &left).text, self.declare(types[1], &right).text);
        let result =
            if self.chance(20) && types[0] == types[2] { left.clone() } else { self.declare(types[2], "1").text };
        let call = format!("__builtin_{name}_overflow({left}, {right}, &{result})");
        if self.chance(25) {
            emit!(self, "if ({call}) {{");
            self.block();
            self.line("}");
        } else {
            self.declare(INT, &call);
        }
    }

    pub fn bit_builtin(&mut self) {
        let function = self.function_of(Ingredient::BitBuiltins);
        let (ty, suffix) = match function {
            "bswap" => self.pick(&[(USHORT, "16"), (UINT, "32"), (ULLONG, "64")]),
            "ffs" | "clrsb" => self.pick(&SIGNED),
            _ => self.pick(&UNSIGNED),
        };
        // The call converts an argument of another type.
        let given = if self.chance(25) { self.pick(&[CHAR, USHORT, INT, ULLONG]) } else { ty };
        let argument = match self.number(0..=3) {
            0 if given.kind == Kind::Unsigned => format!("1ULL << ({})", self.index(given.bits)),
            _ => self.argument_of(given),
        };
        let argument = self.declare(given, &argument).text;
        let call = format!("__builtin_{function}{suffix}({argument})");
        match function {
            "clz" | "ctz" => declare!(self, INT, "({}){argument} != 0 ? {call} : -1", ty.name),
            "bswap" if self.chance(50) => self.declare(ty, &call),
            "bswap" => self.declare(LLONG, &call),
            _ => self.declare(INT, &call),
        };
    }
}
