//! `_Complex`, `__int128` and `long double`. No question is about one, so each result ends in a plainer variable.

use super::builder::Builder;
use super::features::Ingredient;
use super::types::{DOUBLE, FLOATS, INT, LLONG, Type, UINT, ULLONG};

impl Builder<'_> {
    /// From -3 to 4, so that all arithmetic on it is exact.
    fn small_whole_number(&mut self) -> String {
        if self.chance(60) {
            format!("(int)({}) - 3", self.index(8))
        } else {
            self.pick(&["0", "1", "-1", "2", "3"]).into()
        }
    }

    fn declare_complex(&mut self, ty: Type, [real, imaginary]: [&str; 2]) -> String {
        let name = self.name("z");
        if self.chance(50) {
            let unit = if ty == DOUBLE { "1.0i" } else { "1.0fi" };
            emit!(self, "{} _Complex {name} = {real} + ({imaginary}) * {unit};", ty.name);
        } else {
            emit!(self, "{} _Complex {name} = {real};", ty.name);
            emit!(self, "__imag__ {name} = {imaginary};");
        }
        name
    }

    fn any_complex(&mut self) -> String {
        let (ty, parts) = (self.pick(&FLOATS), [(); 2].map(|()| self.small_whole_number()));
        self.declare_complex(ty, [&parts[0], &parts[1]])
    }

    pub fn complex_arithmetic(&mut self) {
        let (left, ty, result) = (self.any_complex(), self.pick(&FLOATS), self.name("z"));
        let value = match self.number(0..=9) {
            0 => format!("{}{left}", self.pick(&["-", "~"])),
            1 => format!("{left} {}", self.pick(&["+ 1", "- 0.5", "* 2", "/ 2"])),
            2 => format!("{} {left}", self.pick(&["-1 *", "2.0f *", "3 +"])),
            // These divisors give exact quotients by every method.
            3 => {
                let parts = self.pick(&[["1", "1"], ["0", "2"], ["1", "-1"], ["-2", "0"]]);
                format!("{left} / {}", self.declare_complex(ty, parts))
            }
            4 => {
                let (operator, right) = (self.pick(&["+=", "-=", "*="]), self.any_complex());
                format!("{left} {operator} {right}")
            }
            _ => format!("{left} {} {}", self.pick(&["+", "-", "*", "*"]), self.any_complex()),
        };
        emit!(self, "{} _Complex {result} = {value};", ty.name);
        // The sign of a zero depends on the method, and adding zero takes it away.
        declare!(self, ty, "__imag__ {result} + 0");
        match self.number(0..=5) {
            0 => declare!(self, INT, "{result} {} {left}", self.pick(&["==", "!="])),
            1 => declare!(self, INT, "{}{result}", self.pick(&["!", "(_Bool)"])),
            2 => declare!(self, INT, "(int){result}"),
            _ => declare!(self, ty, "__real__ {result} + 0"),
        };
    }

    fn declare_int128(&mut self, ty: &str) -> String {
        let (name, source) = (self.name("wide"), self.pick(&[LLONG, ULLONG, INT]));
        let low = self.argument_of(source);
        if self.chance(40) {
            // The high half stays small, so that no signed sum or product overflows.
            emit!(self, "{ty} {name} = ({ty})({}) << 64 | (unsigned long long){low};", self.index(8));
        } else {
            emit!(self, "{ty} {name} = {low};");
        }
        name
    }

    pub fn int128_arithmetic(&mut self) {
        let ty = self.pick(&["__int128", "unsigned __int128"]);
        let (left, result) = (self.declare_int128(ty), self.name("wide"));
        let value = match self.number(0..=6) {
            0 => format!("{}{left}", self.pick(&["-", "~"])),
            1 => format!("{left} * {}", self.pick(&["3", "-1", "4294967296LL", "1000000007"])),
            2 => format!("{left} {} {}", self.pick(&["/", "%"]), self.pick(&["2", "-4", "4294967296LL"])),
            3 => format!("(unsigned __int128){left} << {}", self.edge(&["1", "63", "64", "65", "127"])),
            4 => format!("{left} >> ({})", self.any_index(128)),
            _ => format!("{left} {} {}", self.pick(&["+", "-", "^", "&"]), self.declare_int128(ty)),
        };
        emit!(self, "{ty} {result} = {value};");
        declare!(self, ULLONG, "{result} >> 64");
        match self.number(0..=3) {
            0 => declare!(self, INT, "{result} {} {}", self.pick(&["<", ">", "=="]), self.operand()),
            1 => declare!(self, INT, "(_Bool){result}"),
            _ => declare!(self, LLONG, "{result}"),
        };
        // To tell an overflow, an analyzer must compute in a type that is wider still.
        if self.may_use(Ingredient::OverflowBuiltins) && self.chance(50) {
            self.bring_in(Ingredient::OverflowBuiltins);
            let (operation, right) = (self.pick(&["add", "sub", "mul"]), self.edge_of(LLONG));
            declare!(self, INT, "__builtin_{operation}_overflow({left}, {right}, &{result})");
        }
    }

    /// Its precision differs between targets, so every value and every result here is exact in a `double` too.
    pub fn long_double_arithmetic(&mut self) {
        let (name, source) = (self.name("precise"), self.pick(&[INT, UINT]));
        emit!(self, "long double {name} = ({}){};", source.name, self.argument_of(source));
        for _ in 0..self.number(1..=2) {
            match self.number(0..=4) {
                0 => emit!(self, "{name} = -{name};"),
                1 => emit!(self, "{name}{};", self.pick(&["++", "--"])),
                2 => emit!(self, "{name} -= (short){};", self.operand()),
                _ => emit!(self, "{name} {};", self.pick(&["+= 0.5L", "-= 0.25L", "*= 3", "/= 4", "*= -0.5f"])),
            }
        }
        match self.number(0..=4) {
            0 => declare!(self, LLONG, "{name}"),
            1 => declare!(self, INT, "{name} {} {}", self.pick(&["<", ">=", "=="]), self.real_operand()),
            2 if self.may_use(Ingredient::Libm) => {
                let function = self.pick(&["fabsl", "floorl", "ceill", "truncl", "roundl", "rintl"]);
                declare!(self, DOUBLE, "{}({name})", self.library("long double", function, "long double"))
            }
            _ => declare!(self, DOUBLE, "{name}"),
        };
    }
}
