//! Expressions that evaluate only some of their operands, or only ask for a type.

use super::builder::{Builder, Place, Usage};
use super::omissions::Omission;
use super::types::{INT, UCHAR, UINT};

/// The types that a `_Generic` may tell apart.
#[rustfmt::skip]
const ASSOCIATIONS: [&str; 15] = [
    "_Bool", "char", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long",
    "unsigned long", "long long", "float", "double", "char *", "const char *",
];

impl Builder<'_> {
    /// No bit-field, whose type compilers differ on.
    fn plain_variable(&mut self) -> Place {
        self.recent_or_new(INT, |place| place.role == Usage::Variable && !place.ty.is_float())
    }

    /// A new variable that counts side effects, and cannot overflow.
    fn counter(&mut self) -> String {
        let ty = self.one_of_these_types(&[INT, UINT, UCHAR]);
        declare!(self, ty, "{}", self.any_index(4)).text
    }

    /// An expression whose type takes some rule to tell.
    fn typed_expression(&mut self) -> String {
        let variable = self.plain_variable().text;
        match self.number(0..=9) {
            0 => format!("{}{variable}", self.pick(&["+", "~", "!"])),
            1 => format!("{variable} {} {}", self.pick(&["^", "&", "<"]), self.plain_variable().text),
            2 => format!("{variable} >> {}", self.pick(&["1", "1L", "1u"])),
            3 => format!("{variable} ? {variable} : {}", self.pick(&["0", "0u", "0L", "(char)0"])),
            4 => format!("({variable} = 1)"),
            5 => format!("((void)0, {variable})"),
            6 => {
                self.pick(&["'a'", "2147483648", "0x80000000", "-2147483648", "1u + 1L", "sizeof(int)", "L'a'"]).into()
            }
            7 => format!("({}){variable}", self.pick(&["char", "const short", "_Bool"])),
            _ => variable,
        }
    }

    pub fn generic_selection(&mut self) {
        let subject = match self.number(0..=7) {
            0 => self.pick(&["\"a\"", "1.0f", "1.0f + 1", "1 ? \"a\" : (const char *)0"]).into(),
            1 => {
                let (name, ty) = (self.name("fixed"), self.integer_type());
                emit!(self, "const {} {name} = 1;", ty.name);
                name
            }
            _ => self.typed_expression(),
        };
        let counter = self.counter();
        let mut associations = Vec::new();
        for (number, ty) in ASSOCIATIONS.iter().enumerate() {
            if self.chance(if ["int", "unsigned", "long"].contains(ty) { 75 } else { 30 }) {
                let value = if self.chance(20) { format!("{counter} += {number}") } else { number.to_string() };
                associations.push(format!("{ty}: {value}"));
            }
        }
        associations.insert(self.number(0..=associations.len() as u32) as usize, "default: -1".into());
        declare!(self, INT, "_Generic({subject}, {})", associations.join(", "));
    }

    pub fn type_of_expression(&mut self) {
        let (subject, name) = (self.typed_expression(), self.name("same"));
        let value = self.argument(&["-1", "300", "70000", "4294967296LL"]);
        if self.chance(8) {
            emit!(self, "__auto_type {name} = {subject};");
            emit!(self, "{name} = {value};");
        } else {
            emit!(self, "__typeof__({subject}) {name} = {value};");
        }
        self.keep(&name);
        match self.number(0..=2) {
            0 => declare!(self, INT, "(__typeof__({name}))-1 < 0"),
            1 => declare!(self, INT, "__builtin_types_compatible_p(__typeof__({name}), {})", self.integer_type().name),
            _ => declare!(self, UINT, "sizeof({name})"),
        };
    }

    /// Its operand is not evaluated.
    pub fn size_of_expression(&mut self) {
        let counter = self.counter();
        let operand = match self.number(0..=3) {
            0 => format!("{counter}++"),
            1 => format!("{}[{}]", self.integer_type().name, self.number(1..=5)),
            _ => self.typed_expression(),
        };
        declare!(self, UINT, "sizeof({operand})");
        self.keep(&counter);
    }

    /// Here its operand is evaluated.
    pub fn size_of_variable_type(&mut self) {
        let (counter, ty) = (self.counter(), self.integer_type().name);
        let operand = match self.number(0..=2) {
            0 => format!("{ty}[++{counter}]"),
            1 => format!("{ty}[2][{counter} + 1]"),
            // The length is fixed where the type is declared.
            _ => {
                let name = self.name("line");
                emit!(self, "typedef {ty} {name}[++{counter}];");
                emit!(self, "{counter} += 2;");
                name
            }
        };
        declare!(self, UINT, "sizeof({operand})");
        self.keep(&counter);
    }

    pub fn short_conditional(&mut self) {
        let (counter, ty) = (self.counter(), self.integer_type());
        let first = match self.number(0..=4) {
            0 => format!("{counter}{}", self.pick(&["++", "--"])),
            1 => format!("({counter} -= 1)"),
            2 => format!("({})", self.condition()),
            _ => self.integer(1).to_string(),
        };
        let second = match self.number(0..=3) {
            0 => format!("++{counter}"),
            1 => format!("{counter} ?: 7"),
            _ => self.argument(&["-1", "1u", "-1L", "256"]),
        };
        declare!(self, ty, "{first} ?: {second}");
        self.keep(&counter);
    }

    pub fn statement_expression(&mut self) {
        let (outer, name, ty) = (self.target(), self.name("v"), self.integer_type());
        let (opening, closing) = match self.number(0..=5) {
            0 => (format!("{} ? ", self.condition()), format!(" : {}", self.number(0..=9))),
            1 if !self.omits(Omission::Logic) => {
                (format!("({}) {} ", self.condition(), self.pick(&["&&", "||"])), String::new())
            }
            2 => (self.pick(&["~", "!", "1 ^ "]).into(), String::new()),
            _ => Default::default(),
        };
        emit!(self, "{} {name} = {opening}({{", ty.name);
        self.scoped(|this| {
            this.assignment();
            this.statements(1);
            this.update(&outer.text);
            if !this.frame.exits.is_empty() && this.chance(40) {
                let (condition, exit) = (this.condition(), this.pick(&this.frame.exits.clone()));
                this.guarded(&condition, &exit);
            }
            match this.number(0..=3) {
                0 => emit!(this, "{}++;", this.counter()),
                1 => emit!(this, "({{ int inner = {}; inner ^ 1; }});", this.operand()),
                _ => emit!(this, "{} ^ {};", this.operand(), this.element()),
            }
        });
        emit!(self, "}}){closing};");
        self.add(name, ty, Usage::Variable);
    }
}
