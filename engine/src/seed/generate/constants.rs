//! Constant expressions, in the places where a front end must work them out by itself.

use super::builder::Builder;
use super::features::Ingredient;
use super::types::{FLOATS, INT, LLONG, UINT};

/// Their types follow from their size, their base and their suffix.
#[rustfmt::skip]
const LITERALS: [&str; 18] = [
    "0", "1", "3", "7", "-1", "-7", "010", "255", "256", "1u", "-1LL", "'\\377'", "0x80000000", "2147483648",
    "0xffffffffu", "-1ULL", "sizeof(short)", "0b101",
];
#[rustfmt::skip]
const REALS: [&str; 10] = [
    "0.1", "0.1f", "0x1.8p1", "16777217", "16777217.0f", "1e-46f", "1.0000000596046448f", "9007199254740993LL", "-0.0", ".5e1",
];

impl Builder<'_> {
    /// No signed operation in it overflows: a sum or a product is of narrow or of unsigned operands.
    fn constant_expression(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.pick(&LITERALS).into();
        }
        let (left, right) = (self.constant_expression(depth - 1), self.constant_expression(0));
        let cast = self.pick(&["signed char", "unsigned char", "short", "unsigned", "_Bool", "unsigned long long"]);
        match self.number(0..=7) {
            0 => format!("({cast}){left}"),
            1 => format!("({}({cast}){left})", self.pick(&["-", "~", "!"])),
            2 => format!("(({cast}){left} {} {})", self.pick(&["+", "-", "*"]), self.pick(&["3", "255", "-2", "1u"])),
            3 => format!("({left} {} {})", self.pick(&["/", "%"]), self.pick(&["2", "-3", "3u", "4LL"])),
            4 => format!("({left} >> {})", self.pick(&["1", "7u", "31LL"])),
            5 => format!("({} ? {left} : {right})", self.constant_expression(0)),
            6 if self.may_use(Ingredient::Floats) => {
                format!("(({cast}){} ^ {left})", self.pick(&["0.5", "2.9f", "1e2"]))
            }
            _ => format!("({left} {} {right})", self.pick(&["<", ">=", "==", "&", "|", "^"])),
        }
    }

    pub fn folded_constant(&mut self) {
        let depth = self.number(1..=2);
        let (value, name) = (self.constant_expression(depth), self.name("folded"));
        let small = format!("({value} & 7) + 1");
        match self.number(0..=6) {
            0 if self.may_use(Ingredient::Enums) => {
                self.definitions.push(format!("enum {{ {name} = (int){value} }};"));
                self.declare(INT, &name);
            }
            1 => {
                emit!(self, "char {name}[{small}] = {{0}};");
                declare!(self, UINT, "sizeof({name})");
            }
            2 => {
                let result = self.target().text;
                emit!(self, "switch (({}) + 1) {{", self.index(8));
                emit!(self, "case {small}:");
                self.update(&result);
                self.line("}");
            }
            3 if self.may_use(Ingredient::Floats) => {
                let (ty, left, right) = (self.pick(&FLOATS), self.pick(&REALS), self.pick(&REALS));
                let operator = self.pick(&["+", "-", "*", "==", "<"]);
                self.definitions.push(format!("static {} {name} = (double){left} {operator} {right};", ty.name));
                self.declare(ty, &name);
            }
            4 => drop(self.declare(LLONG, &value)),
            _ => {
                let ty = self.cast_type();
                self.definitions.push(format!("static {} {name} = {value};", ty.name));
                self.declare(LLONG, &name);
            }
        }
    }
}
