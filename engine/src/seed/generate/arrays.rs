//! Arrays, and the library's functions on them.

use super::builder::{Builder, Usage};
use super::types::{INT, Type, ULONG};

impl Builder<'_> {
    /// A constant or a computed index below `length`.
    pub fn any_index(&mut self, length: u32) -> String {
        if length > 1 && self.chance(60) { self.index(length) } else { self.number(0..=length - 1).to_string() }
    }

    /// A constant or an operand.
    pub fn element(&mut self) -> String {
        if self.chance(50) { self.operand().text } else { self.number(0..=99).to_string() }
    }

    fn elements(&mut self, count: u32) -> String {
        (0..count).map(|_| self.element()).collect::<Vec<_>>().join(", ")
    }

    pub fn declare_array(&mut self, ty: Type, length: u32) -> String {
        let (name, given) = (self.name("array"), self.number(2..=length.min(4)));
        let mut elements = self.elements(given);
        let index = self.number(0..=length - 1);
        if index > given && self.chance(50) {
            elements += &format!(", [{index}] = {}", self.element());
        }
        emit!(self, "{} {name}[{length}] = {{{elements}}};", ty.name);
        self.add(format!("{name}[{index}]"), ty, Usage::Part);
        name
    }

    pub fn array(&mut self) {
        let ty = self.integer_type();
        let (name, lengths) = if self.chance(25) {
            let (name, columns) = (self.name("grid"), self.number(2..=3));
            emit!(
                self,
                "{} {name}[2][{columns}] = {{{{{}}}, {{{}}}}};",
                ty.name,
                self.elements(columns),
                self.elements(2)
            );
            self.add(format!("{name}[1][0]"), ty, Usage::Part);
            (name, vec![2, columns])
        } else {
            // Analyzers stop tracking single elements beyond some size.
            let length = if self.chance(30) { self.number(65..=300) } else { self.number(2..=6) };
            (self.declare_array(ty, length), vec![length])
        };
        let element = |this: &mut Self| {
            lengths.iter().fold(name.clone(), |text, &length| format!("{text}[{}]", this.any_index(length)))
        };
        let written = element(self);
        self.update(&written);
        self.statements(1);
        let read = element(self);
        self.keep(&read);
    }

    pub fn variable_array(&mut self) {
        let (length, name, counter, ty) = (self.name("length"), self.name("row"), self.name("i"), self.integer_type());
        emit!(self, "int {length} = ({}) + 1;", self.index(4));
        self.add(&length, INT, Usage::Bounded);
        emit!(self, "{} {name}[{length}];", ty.name);
        emit!(self, "for (int {counter} = 0; {counter} < {length}; {counter}++) {{");
        emit!(self, "{name}[{counter}] = {} ^ {counter};", self.operand());
        self.line("}");
        self.add(format!("{name}[0]"), ty, Usage::Part);
        self.keep(&format!("{name}[{length} - 1]"));
        // The size is fixed at the declaration, whatever becomes of the length.
        if self.chance(40) {
            emit!(self, "{length}{};", self.pick(&["++", "--"]));
        }
        let size = self.pick(&[format!("sizeof({name})"), format!("sizeof({name}) / sizeof({name}[0])")]);
        self.declare(ULONG, &size);
    }
}
