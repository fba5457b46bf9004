//! The functions of libm whose results IEEE 754 fixes to the last bit.

use super::super::builder::Builder;
use super::super::features::Ingredient;
use super::super::types::{DOUBLE, FLOAT, INT, LLONG, LONG, Type};

/// Ties, zeros and small whole numbers.
const EDGES: [&str; 12] = ["0.0", "-0.0", "0.5", "-0.5", "1.0", "-1.0", "1.5", "2.5", "-2.5", "3.0", "-0.25", "4.0"];
/// Just below a tie, where the fraction ends, where the integer types end, and the extremes.
const FLOAT_EDGES: [&str; 6] = ["0.49999997", "8388609.0", "-8388607.5", "1e19", "3e38", "1e-45"];
const DOUBLE_EDGES: [&str; 6] =
    ["0.49999999999999994", "4503599627370497.0", "-2147483648.5", "1e19", "1e308", "5e-324"];

fn suffix(ty: Type) -> &'static str {
    if ty == FLOAT { "f" } else { "" }
}

impl Builder<'_> {
    fn real_edge(&mut self, ty: Type) -> String {
        let edges: &[&str] = match self.number(0..=19) {
            0 => return format!("{}__builtin_inf{}()", self.pick(&["", "-"]), suffix(ty)),
            1 => return format!("__builtin_nan{}(\"\")", suffix(ty)),
            2..=6 if ty == FLOAT => &FLOAT_EDGES,
            2..=6 => &DOUBLE_EDGES,
            _ => &EDGES,
        };
        format!("{}{}", self.pick(edges), suffix(ty))
    }

    /// A new variable, so that questions and assumptions can be about it.
    fn real_argument(&mut self, ty: Type) -> String {
        let value = match self.number(0..=9) {
            0..=2 => self.real_operand(),
            3 | 4 => format!("((int)({}) - 8) / {}.0f", self.index(16), self.pick(&[2, 4])),
            5..=7 => format!("{} ? {} : {}", self.condition(), self.real_edge(ty), self.real_edge(ty)),
            _ => self.real_edge(ty),
        };
        self.declare(ty, &value).text
    }

    pub fn libm_call(&mut self) {
        let (function, ty) = (self.function_of(Ingredient::Libm), self.pick(&[DOUBLE, FLOAT]));
        let (name, x, real) = (format!("{function}{}", suffix(ty)), self.real_argument(ty), ty.name);
        match function {
            "lround" | "lrint" | "llround" | "llrint" => {
                let (whole, limit) = if function.starts_with("ll") { (LLONG, "9e18") } else { (LONG, "2e9") };
                let (result, name) = (self.declare(whole, "0").text, self.library(whole.name, &name, real));
                self.guarded(&format!("{x} > -{limit} && {x} < {limit}"), &format!("{result} = {name}({x});"));
            }
            "fmin" | "fmax" | "fdim" | "copysign" | "nextafter" | "fmod" | "remainder" => {
                self.binary_libm_call(function, ty, &x)
            }
            "modf" => {
                let whole = self.declare(ty, "7").text;
                declare!(self, ty, "{}({x}, &{whole})", self.library(real, &name, &format!("{real}, {real} *")));
            }
            // The exponent of an infinity or a NaN is unspecified.
            "frexp" => {
                let (exponent, result) = (self.declare(INT, "7").text, self.declare(ty, "0").text);
                let name = self.library(real, &name, &format!("{real}, int *"));
                self.guarded(&format!("{x} - {x} == 0"), &format!("{result} = {name}({x}, &{exponent});"));
            }
            "ldexp" => {
                let exponent = if self.chance(50) { self.index(8) } else { self.edge(&["-1", "-149", "128", "-1074"]) };
                declare!(self, ty, "{}({x}, {exponent})", self.library(real, &name, &format!("{real}, int")));
            }
            // A product of two unknowns stalls solvers.
            "fma" => {
                let (factor, addend) = (self.pick(&["0.1", "3.0", "-1.0", "0.0", "2.0"]), self.real_argument(ty));
                let name = self.library(real, &name, &[real; 3].join(", "));
                declare!(self, ty, "{name}({x}, {factor}{}, {addend})", suffix(ty));
            }
            "fpclassify" => drop(declare!(self, INT, "__builtin_fpclassify(0, 1, 4, 3, 2, {x})")),
            "signbit" => drop(declare!(self, INT, "{x} == {x} ? __builtin_signbit({x}) != 0 : 2")),
            "isnan" | "isinf" | "isfinite" | "isnormal" => drop(declare!(self, INT, "__builtin_{function}({x}) != 0")),
            _ if function.starts_with("is") => {
                declare!(self, INT, "__builtin_{function}({x}, {}) != 0", self.real_argument(ty));
            }
            _ => drop(declare!(self, ty, "{}({x})", self.library(real, &name, real))),
        }
        if self.chance(30) {
            self.truncation();
        }
    }

    fn binary_libm_call(&mut self, function: &str, ty: Type, x: &str) {
        let y = match function {
            "fmod" | "remainder" if self.chance(75) => {
                format!("{}{}", self.pick(&["1.0", "2.0", "3.0", "-2.5", "360.0", "0.1"]), suffix(ty))
            }
            _ => self.real_argument(ty),
        };
        let name = self.library(ty.name, &format!("{function}{}", suffix(ty)), &[ty.name; 2].join(", "));
        match function {
            // Of two zeros they may return either, and the sum is then the positive one.
            "fmin" | "fmax" => declare!(self, ty, "{name}({x}, {y}) + 0"),
            // The sign of a NaN is unspecified.
            "copysign" => declare!(self, ty, "{y} == {y} ? {name}({x}, {y}) : 0"),
            _ => declare!(self, ty, "{name}({x}, {y})"),
        };
    }
}
