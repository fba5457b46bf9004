//! Statements about numbers: inputs, assignments, conversions, floats and enumerations.

use super::builder::{Builder, Usage};
use super::expressions::Expr;
use super::features::Ingredient;
use super::omissions::Omission;
use super::types::{BOOL, FLOATS, INT, Kind, LLONG, NARROW, Type, UINT};

impl Builder<'_> {
    pub fn inputs(&mut self) {
        let floats = if self.has(Ingredient::Floats) || self.has(Ingredient::Libm) { self.number(1..=2) } else { 0 };
        for position in 0..self.number(1..=4 - floats) {
            let ty = if position > 0 && self.chance(12) { BOOL } else { self.integer_type() };
            self.input(ty);
        }
        for _ in 0..floats {
            let ty = self.pick(&FLOATS);
            self.input(ty);
        }
    }

    fn input(&mut self, ty: Type) {
        let (name, (result, suffix)) = (self.name("in"), ty.input());
        self.external(&format!("{result} __VERIFIER_nondet_{suffix}(void)"));
        emit!(self, "{} {name} = __VERIFIER_nondet_{suffix}();", ty.name);
        let is_narrowed = ty != BOOL && self.chance(if ty.bits < 32 || ty.is_float() { 25 } else { 55 });
        if is_narrowed {
            let (low, high) = (self.pick(&[0, -1, -8, -100]), self.pick(&[7, 10, 20, 100]));
            let below = (ty.kind != Kind::Unsigned).then(|| format!("{name} < {low}"));
            self.guarded_by_any(below.into_iter().chain([format!("{name} > {high}")]).collect(), "return 0;");
        }
        self.add(name, ty, if is_narrowed { Usage::Bounded } else { Usage::Variable });
    }

    /// `jump` leaves, so that it runs at most once.
    fn guarded_by_any(&mut self, conditions: Vec<String>, jump: &str) {
        let guards = if self.omits(Omission::Logic) { conditions } else { vec![conditions.join(" || ")] };
        guards.iter().for_each(|guard| self.guarded(guard, jump));
    }

    pub fn assignment(&mut self) {
        if self.chance(55) {
            let value = self.value();
            self.keep(&value);
        } else {
            let target = self.target();
            self.update(&target.text);
        }
    }

    /// Stores an integer in a new variable.
    pub fn keep(&mut self, value: &str) {
        let ty = if self.chance(40) { INT } else { self.integer_type() };
        self.declare(ty, value);
    }

    pub fn update(&mut self, target: &str) {
        let value = self.value();
        if value == target {
            emit!(self, "{target} = {};", self.number(0..=9));
        } else if !value.contains(' ') && value.contains(['.', '[', '*']) {
            // A plain copy between objects that partly overlap, as members of a union do, would be undefined.
            emit!(self, "{target} = {value} ^ 1;");
        } else {
            emit!(self, "{target} = {value};");
        }
    }

    pub fn arithmetic(&mut self) {
        let value = self.integer(2);
        self.keep(&value.text);
    }

    pub fn conversion(&mut self) {
        let (through, to, depth) = (self.cast_type(), self.cast_type(), self.number(0..=1));
        let value = self.integer(depth);
        if self.chance(15) {
            let real = self.pick(&FLOATS);
            self.declare(real, &value.text);
            self.truncation();
        } else {
            self.declare(to, &format!("({}){value}", through.name));
        }
    }

    pub fn compound_assignment(&mut self) {
        let target = if self.chance(40) {
            let (ty, value) = (self.one_of_these_types(&NARROW), self.value());
            self.declare(ty, &value)
        } else {
            self.target()
        };
        let (text, ty) = (target.text.clone(), target.ty);
        let (step, operator) =
            (self.pick(&["++", "--"]), self.pick(&["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"]));
        let operator = match operator {
            "<<" if ty.kind == Kind::Signed => ">>",
            "*" if ty.bits >= 32 && !ty.wraps() => "-",
            _ => operator,
        };
        match self.number(0..=9) {
            0 => emit!(self, "{step}{text};"),
            1 if text.starts_with('*') => self.keep(&format!("({text}){step}")),
            1 => self.keep(&format!("{text}{step}")),
            2 => self.keep(&format!("{step}{text}")),
            // The result must fit the target, or converting it back is undefined.
            3 if ty.bits >= 8 => {
                let change = self.pick(&["*= 0.5", "*= 1.5f", "+= 0.75", "-= 0.5f", "/= 2.5"]);
                let low = if ty.kind == Kind::Signed { -50 } else { 0 };
                self.guarded(&format!("{text} > {low} && {text} < 50"), &format!("{text} {change};"));
            }
            _ => emit!(self, "{text} {operator}= {};", self.right_operand(&Expr::from(target), operator).text),
        }
    }

    pub fn float_statement(&mut self) {
        match self.number(0..=5) {
            0 | 1 => self.truncation(),
            2 => self.branch(),
            _ => {
                let (ty, value) = (self.pick(&FLOATS), self.real());
                match self.recent(|place| place.ty.is_float() && place.role != Usage::Bounded) {
                    Some(place) if self.chance(35) => emit!(self, "{} = {value};", place.text),
                    _ => drop(self.declare(ty, &value)),
                }
            }
        }
    }

    /// Converts a float to an integer where it fits, which a NaN never does.
    pub fn truncation(&mut self) {
        let (target, real) = (self.target(), self.real_operand());
        let (ty, low, high) = self.pick(&[
            ("int", "-1000.0", "1000.0"),
            ("long", "-1e9", "1e9"),
            ("unsigned char", "-1.0", "256.0"),
            ("unsigned", "-1.0", "4e9"),
        ]);
        self.guarded(&format!("{real} > {low} && {real} < {high}"), &format!("{} = ({ty}){real};", target.text));
    }

    /// One whose type is not the usual one: it is packed, or an enumerator does not fit an `int`.
    fn unusual_enumeration(&mut self) {
        let (tag, name, low, high) = (self.name("level"), self.name("state"), self.name("LOW"), self.name("HIGH"));
        let is_packed = self.may_use(Ingredient::PackedStructs) && self.chance(50);
        let (attribute, values): (_, &[&str]) = match is_packed {
            true => ("__attribute__((packed)) ", &["127", "128", "255", "256", "65536"]),
            false => ("", &["0x7fffffff", "0x80000000", "0xffffffff", "0x100000000", "'a' + sizeof(int)"]),
        };
        let (first, last) = (self.pick(&[0, 1, -1]), self.pick(values));
        self.definitions.push(format!("enum {attribute}{tag} {{ {low} = {first}, {high} = {last} }};"));
        emit!(self, "enum {tag} {name} = {} ? {low} : {high};", self.condition());
        if self.chance(50) {
            emit!(self, "{name} = {};", self.argument(&["-1", "256", "300"]));
        }
        self.declare(LLONG, &name);
        match self.number(0..=2) {
            0 => declare!(self, UINT, "sizeof({name})"),
            _ => declare!(self, INT, "{name} {}", self.pick(&["> -1", "< 0", "== -1"])),
        };
    }

    pub fn enumeration(&mut self) {
        if self.chance(30) {
            return self.unusual_enumeration();
        }
        let (tag, name) = (self.name("level"), self.name("state"));
        let [low, middle, high] = ["LOW", "MIDDLE", "HIGH"].map(|stem| self.name(stem));
        let (first, last) = (self.pick(&[0, 0, 1, -1, -3]), self.pick(&[3, 7, 255, 256, 70000]));
        self.definitions.push(format!("enum {tag} {{ {low} = {first}, {middle}, {high} = {last} }};"));
        emit!(self, "enum {tag} {name} = {} ? {low} : {middle};", self.condition());
        // Without a negative enumerator, gcc and clang make the type unsigned.
        let kind = if first < 0 { Kind::Signed } else { Kind::Unsigned };
        self.add(&name, Type { kind, ..INT }, Usage::Unaddressed);
        let (condition, next) = (self.condition(), self.pick(&[high.clone(), format!("{name} + 1")]));
        self.guarded(&condition, &format!("{name} = {next};"));
        let (operator, enumerator) = (self.pick(&["-", "+", "<", "==", "&"]), self.pick(&[low, middle, high]));
        self.keep(&format!("{name} {operator} {enumerator}"));
    }
}
