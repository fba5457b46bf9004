//! Expressions without side effects: integers, floats and conditions.

use std::fmt;

use super::builder::{Builder, Place, Usage};
use super::features::Ingredient;
use super::omissions::Omission;
use super::types::{BOOL, FLOAT, FLOATS, INT, Kind, LONG, NARROW, Type, UINT, ULONG};

const COMPARISONS: [&str; 10] = ["<", "<", "<=", "<=", ">", ">", ">=", ">=", "==", "!="];

/// Those of type `int` come first.
const BOUNDARIES: [(&str, Type); 17] = [
    ("127", INT),
    ("128", INT),
    ("255", INT),
    ("256", INT),
    ("-128", INT),
    ("32767", INT),
    ("65535", INT),
    ("65536", INT),
    ("2147483647", INT),
    ("1u", UINT),
    ("255u", UINT),
    ("0x80000000u", UINT),
    ("4294967295u", UINT),
    ("-1L", LONG),
    ("4294967296L", LONG),
    ("1ul", ULONG),
    ("0x8000000000000000ul", ULONG),
];

const REALS: [&str; 14] = [
    "0.0",
    "-0.0",
    "0.5",
    "1.0",
    "-1.5",
    "0.1",
    "0.1f",
    "2.0f",
    "-3.25f",
    "100.0",
    "16777216.0f",
    "1e-40f",
    "3e38f",
    "1e300",
];

/// An integer expression. It is displayed as an operand, in parentheses if need be.
pub struct Expr {
    pub text: String,
    ty: Type,
    is_atom: bool,
    /// Far enough from the limits of `int` to be added to anything.
    is_small: bool,
}

impl Expr {
    fn atom(text: String, ty: Type) -> Self {
        Self { text, ty, is_atom: true, is_small: ty.bits < 32 }
    }

    fn cast(self, ty: Type) -> Self {
        Self::atom(format!("({}){self}", ty.name), ty)
    }

    fn binary(self, operator: &str, right: &Self) -> Self {
        let ty = if matches!(operator, "<<" | ">>") { self.ty.promoted() } else { self.ty.common(right.ty) };
        let is_small = self.is_small && right.is_small && !ty.wraps() && !matches!(operator, "*" | "<<");
        Self { text: format!("{self} {operator} {right}"), ty, is_atom: false, is_small }
    }

    fn masked(self, mask: u32) -> Self {
        Self { is_small: true, ..self.binary("&", &mask.into()) }
    }
}

impl From<u32> for Expr {
    fn from(number: u32) -> Self {
        Self { is_small: true, ..Self::atom(number.to_string(), INT) }
    }
}

impl From<Place> for Expr {
    fn from(Place { text, ty, role }: Place) -> Self {
        Self { is_small: ty.bits < 32 || role == Usage::Bounded, ..Self::atom(text, ty) }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_atom { write!(f, "{}", self.text) } else { write!(f, "({})", self.text) }
    }
}

impl Builder<'_> {
    pub fn operand(&mut self) -> Expr {
        self.operand_besides("")
    }

    fn operand_besides(&mut self, other: &str) -> Expr {
        let place = self.recent(|place| !place.ty.is_float() && place.text != other);
        place.map_or_else(|| self.number(1..=9).into(), Expr::from)
    }

    fn constant(&mut self) -> Expr {
        if (self.has(Ingredient::Arithmetic) || self.has(Ingredient::Casts)) && self.chance(35) {
            let ints = BOUNDARIES.iter().filter(|boundary| boundary.1 == INT).count();
            let (text, ty) =
                self.pick(if self.omits(Omission::Conversions) { &BOUNDARIES[..ints] } else { &BOUNDARIES });
            return Expr { is_small: text.len() < 6, ..Expr::atom(text.into(), ty) };
        }
        self.number(1..=9).into()
    }

    /// An index below `length` that depends on a recent result.
    pub fn index(&mut self, length: u32) -> String {
        let operand = self.operand();
        if length.is_power_of_two() {
            operand.masked(length - 1).text
        } else if self.omits(Omission::Conversions) {
            format!("{} % {length}", operand.masked(255))
        } else {
            format!("(unsigned char){operand} % {length}")
        }
    }

    /// An integer to stand as a whole right-hand side or argument.
    pub fn value(&mut self) -> String {
        let depth = self.pick(&[0, 1, 1, 1, 1, 2]);
        self.integer(depth).text
    }

    pub fn integer(&mut self, depth: u32) -> Expr {
        if depth == 0 {
            return self.operand();
        }
        let mut left = self.integer(depth - 1);
        if self.has(Ingredient::Casts) && self.chance(25) {
            left = left.cast(self.cast_type());
        }
        if depth == 1 && self.has(Ingredient::Relations) && self.chance(15) {
            let (condition, right) = (self.comparison(), self.operand_besides(&left.text));
            let text = format!("{condition} ? {left} : {right}");
            return Expr { text, ty: left.ty.common(right.ty), is_atom: false, is_small: false };
        }
        let operator = if self.has(Ingredient::Arithmetic) {
            self.pick(&["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "unary"])
        } else {
            self.pick(&["+", "+", "+", "-", "-", "-", "*", "/", "&", "^"])
        };
        if operator == "unary" {
            let operator = self.pick(&["-", "~", "!"]);
            let ty = if operator == "!" { INT } else { left.ty.promoted() };
            return Expr { text: format!("{operator}{left}"), ty, is_atom: false, ..left };
        }
        if !left.ty.wraps() {
            left = match operator {
                "*" if !left.is_small => self.narrowed(left),
                "<<" if self.omits(Omission::Conversions) => left.masked(255),
                "<<" => left.cast(self.pick(&[UINT, ULONG])),
                _ => left,
            };
        }
        let right = self.right_operand(&left, operator);
        left.binary(operator, &right)
    }

    /// Keeps divisors positive and shifts short, and factors small, for the solvers' sake too.
    pub fn right_operand(&mut self, left: &Expr, operator: &str) -> Expr {
        match operator {
            "*" | "<<" | ">>" if self.chance(25) => self.operand().masked(7),
            "/" | "%" if left.is_small && self.chance(30) => self.operand().masked(7).binary("|", &1.into()),
            "*" | "/" | "%" => self.pick(&[2, 2, 3, 4, 5, 8, 10]).into(),
            "<<" | ">>" => self.number(1..=7).into(),
            _ => {
                let right = if self.chance(55) { self.operand_besides(&left.text) } else { self.constant() };
                let is_safe = right.is_small || left.ty.common(right.ty).wraps() || !matches!(operator, "+" | "-");
                if is_safe || (left.is_small && right.ty.bits == 64) { right } else { self.narrowed(right) }
            }
        }
    }

    /// Makes it small enough to be added to anything.
    fn narrowed(&mut self, expression: Expr) -> Expr {
        if self.omits(Omission::Conversions) { expression.masked(255) } else { expression.cast(self.pick(&NARROW)) }
    }

    pub fn cast_type(&mut self) -> Type {
        if self.chance(10) { BOOL } else { self.integer_type() }
    }

    pub fn real_constant(&mut self) -> &'static str {
        self.pick(&REALS)
    }

    pub fn real_operand(&mut self) -> String {
        match self.recent(|place| place.ty.is_float()) {
            Some(place) if self.chance(80) => place.text,
            _ => format!("({}){}", self.pick(&FLOATS).name, self.operand()),
        }
    }

    pub fn real(&mut self) -> String {
        let left = self.real_operand();
        match self.number(0..=9) {
            0 => format!("-{left}"),
            1 => format!("({}){left}", FLOAT.name),
            2 => format!("{left} {} {}", self.pick(&["*", "/"]), self.pick(&["2.0f", "0.5f", "-4.0f"])),
            3 | 4 => format!("{left} {} {}", self.pick(&["+", "-"]), self.real_operand()),
            5..=7 => format!("{left} {} {}", self.pick(&["+", "-"]), self.real_constant()),
            _ => left,
        }
    }

    fn comparison(&mut self) -> String {
        let operator = self.pick(&COMPARISONS);
        if self.has(Ingredient::Floats) && self.chance(40) {
            let left = self.real_operand();
            let right = if self.chance(35) { self.real_operand() } else { self.real_constant().into() };
            return format!("{left} {operator} {right}");
        }
        let depth = u32::from(self.chance(15) && !self.has(Ingredient::Relations));
        let mut left = self.integer(depth);
        let relates = self.chance(if self.has(Ingredient::Relations) { 70 } else { 20 });
        let other = relates.then(|| self.operand_besides(&left.text));
        if self.has(Ingredient::Casts) && self.chance(40) {
            left = left.cast(self.cast_type());
        }
        // A constant outside the range of the type would leave one branch dead.
        let right = match other {
            Some(other) if self.chance(20) => other.binary(self.pick(&["+", "-"]), &self.number(1..=3).into()),
            Some(other) => other,
            None if left.ty.bits <= 2 => return format!("{left} {} 0", self.pick(&["==", "!="])),
            None if left.ty.bits >= 32 && !left.is_small && self.chance(40) => self.constant(),
            None if left.ty.kind == Kind::Signed && self.chance(40) => {
                Expr::atom(self.pick(&["0", "-1", "-3"]).into(), INT)
            }
            None => self.number(1..=left.ty.bits.min(8) - 1).into(),
        };
        format!("{left} {operator} {right}")
    }

    pub fn condition(&mut self) -> String {
        let first = self.comparison();
        if !self.has(Ingredient::Relations) {
            return first;
        }
        match self.number(0..=6) {
            0 | 1 if self.omits(Omission::Logic) => first,
            0 => format!("{first} && {}", self.comparison()),
            1 => format!("{first} || {}", self.comparison()),
            2 => format!("!({first})"),
            _ => first,
        }
    }
}
