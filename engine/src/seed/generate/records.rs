//! Structs, unions and bit-fields.

use super::builder::{Builder, Usage};
use super::features::Ingredient;
use super::types::{DOUBLE, FLOAT, INT, LLONG, NARROW, Type, UINT, ULLONG};

pub const MEMBERS: [&str; 4] = ["first", "second", "third", "fourth"];

pub struct Record {
    /// With the keyword.
    pub name: String,
    pub members: Vec<(&'static str, Type)>,
}

impl Builder<'_> {
    pub fn define_record(&mut self, name: &str, members: impl IntoIterator<Item = String>) {
        let members: String = members.into_iter().map(|member| format!("  {member};\n")).collect();
        self.definitions.push(format!("{name} {{\n{members}}};"));
    }

    pub fn define_struct(&mut self) -> Record {
        let (name, count) = (format!("struct {}", self.name("record")), self.number(2..=3) as usize);
        let members: Vec<_> = MEMBERS[..count].iter().map(|&member| (member, self.integer_type())).collect();
        self.define_record(&name, members.iter().map(|(member, ty)| format!("{} {member}", ty.name)));
        Record { name, members }
    }

    fn add_members(&mut self, name: &str, record: &Record, role: Usage) {
        for (member, ty) in &record.members {
            self.add(format!("{name}.{member}"), *ty, role);
        }
    }

    pub fn declare_struct(&mut self, record: &Record) -> String {
        let name = self.name("item");
        emit!(self, "{} {name} = {{{}, {}}};", record.name, self.operand(), self.element());
        self.add_members(&name, record, Usage::Part);
        name
    }

    pub fn structure(&mut self) {
        let record = self.define_struct();
        let (original, copy) = (self.declare_struct(&record), self.name("item"));
        if !self.frame.is_helper && self.chance(40) {
            let function = self.name("adjust");
            self.helper(&format!("{0} {function}({0} item)", record.name), |this| {
                this.add_members("item", &record, Usage::Part);
                this.block();
                this.line("return item;");
            });
            emit!(self, "{} {copy} = {function}({original});", record.name);
        } else {
            emit!(self, "{} {copy} = {original};", record.name);
        }
        self.add_members(&copy, &record, Usage::Part);
        let (member, _) = self.pick(&record.members);
        self.update(&format!("{copy}.{member}"));
        if self.chance(50) {
            let condition = self.condition();
            self.guarded(&condition, &format!("{original} = {copy};"));
        }
        self.keep(&format!("{original}.{member} ^ {copy}.{member}"));
    }

    /// All members are the same size, so that no write leaves bytes unspecified.
    pub fn union(&mut self) {
        let (tag, name, part) = (format!("union {}", self.name("view")), self.name("word"), self.pick(&NARROW));
        let (whole, twin, real) = self.pick(&[(UINT, INT, FLOAT), (INT, UINT, FLOAT), (ULLONG, LLONG, DOUBLE)]);
        let twin = if self.chance(if self.has(Ingredient::Floats) { 80 } else { 25 }) { real } else { twin };
        let parts = whole.bits / part.bits;
        let members =
            [format!("{} whole", whole.name), format!("{} twin", twin.name), format!("{} parts[{parts}]", part.name)];
        self.define_record(&tag, members);
        emit!(self, "{tag} {name} = {{{}}};", self.value());
        let index = self.any_index(parts);
        let written = self.pick(&[format!("{name}.twin"), format!("{name}.parts[{index}]")]);
        let index = self.number(0..=parts - 1);
        // Through a pointer, these would break the aliasing rules.
        self.add(format!("{name}.twin"), twin, Usage::Unaddressed);
        self.add(format!("{name}.parts[{index}]"), part, Usage::Unaddressed);
        self.add(format!("{name}.whole"), whole, Usage::Unaddressed);
        self.update(&written);
        self.keep(&format!("{name}.whole"));
    }

    pub fn bit_fields(&mut self) {
        let (tag, name, count) =
            (format!("struct {}", self.name("flags")), self.name("bits"), self.number(2..=4) as usize);
        let mut field = || Type { bits: self.pick(&[1, 2, 3, 4, 5, 7, 9, 17, 31]), ..self.pick(&[INT, UINT]) };
        let members = MEMBERS[..count].iter().map(|&member| (member, field())).collect();
        let record = Record { name: tag, members };
        let declare =
            |(member, ty): &(&str, Type)| format!("{} {member} : {}", ty.name.replace("int", "signed"), ty.bits);
        self.define_record(&record.name, record.members.iter().map(declare));
        emit!(self, "{} {name} = {{{}, {}}};", record.name, self.operand(), self.operand());
        let (member, _) = self.pick(&record.members);
        self.update(&format!("{name}.{member}"));
        self.add_members(&name, &record, Usage::Unaddressed);
        let value = self.value();
        self.keep(&value);
    }
}
