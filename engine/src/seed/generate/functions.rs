//! `main`, globals and calls. A call is always a whole right-hand side, so the order of evaluation never matters.

use std::mem;

use super::builder::{Builder, Frame, Usage};
use super::features::Ingredient;
use super::types::{INT, Type};

impl Builder<'_> {
    pub fn main_function(&mut self) {
        if self.has(Ingredient::Calls) {
            self.define_globals();
        }
        self.line("int main(void) {");
        self.inputs();
        self.spend_all_fuel();
        emit!(self, "return {};", self.operand());
        self.line("}");
    }

    fn define_globals(&mut self) {
        let mut text = String::new();
        for _ in 0..self.number(1..=2) {
            let (name, ty, storage) = (self.name("global"), self.integer_type(), self.pick(&["", "static "]));
            text += &format!("{storage}{} {name} = {};\n", ty.name, self.number(0..=5));
            self.add(name, ty, Usage::Variable);
        }
        self.definitions.push(text);
        self.globals = self.frame.places.clone();
    }

    /// Defines a function while another is being written.
    pub fn helper(&mut self, signature: &str, body: impl FnOnce(&mut Self)) {
        let caller = mem::replace(&mut self.frame, Frame::helper(self.globals.clone()));
        emit!(self, "static {signature} {{");
        body(self);
        self.line("}");
        self.definitions.push(mem::replace(&mut self.frame, caller).text);
    }

    fn binary_function(&mut self, [result, left, right]: [Type; 3]) -> String {
        let name = self.name("combine");
        self.helper(&format!("{} {name}({} left, {} right)", result.name, left.name, right.name), |this| {
            this.add("left", left, Usage::Variable);
            this.add("right", right, Usage::Variable);
            this.statements(2);
            if !this.globals.is_empty() {
                let global = this.pick(&this.globals.clone());
                this.update(&global.text);
            }
            if this.chance(40) {
                let (condition, value) = (this.condition(), this.value());
                this.guarded(&condition, &format!("return {value};"));
            }
            emit!(this, "return {};", this.integer(1).text);
        });
        name
    }

    /// Twice at times, to see whether the analyzer keeps the calls apart.
    fn call_binary(&mut self, function: &str) {
        for _ in 0..self.number(1..=2) {
            let call = format!("{function}({}, {})", self.operand(), self.element());
            self.keep(&call);
        }
    }

    pub fn call(&mut self) {
        let types = [(); 3].map(|()| self.integer_type());
        let function = self.binary_function(types);
        self.call_binary(&function);
        let value = format!("{} ^ {}", self.pick(&self.globals.clone()).text, self.operand());
        self.keep(&value);
    }

    pub fn indirect_call(&mut self) {
        let (ty, pointer) = (self.integer_type(), self.name("action"));
        let (first, second) = (self.binary_function([ty; 3]), self.binary_function([ty; 3]));
        let declare = |name: &str| format!("{0} (*{name})({0}, {0})", ty.name);
        let callee = match self.number(0..=4) {
            0 => {
                let table = format!(
                    "{} = {{{first}, &{second}}};",
                    declare(&format!("{}{pointer}[2]", self.pick(&["", "const "])))
                );
                if self.chance(50) {
                    self.definitions.push(format!("static {table}"))
                } else {
                    self.line(&table)
                }
                format!("{pointer}[{}]", self.index(2))
            }
            1 => {
                let (tag, name) = (format!("struct {}", self.name("methods")), self.name("item"));
                self.define_record(&tag, ["int mark".into(), declare(&pointer)]);
                emit!(self, "{tag} {name} = {{1, {first}}};");
                let condition = self.condition();
                self.guarded(&condition, &format!("{name}.{pointer} = {second};"));
                format!("{name}.{pointer}")
            }
            2 => {
                let chooser = self.name("choose");
                self.definitions.push(format!("typedef {};", declare(&pointer)));
                self.helper(&format!("{pointer} {chooser}(int which)"), |this| {
                    emit!(this, "return which ? {first} : {second};");
                });
                format!("{chooser}({})", self.index(2))
            }
            _ => {
                emit!(self, "{} = {} ? {first} : {second};", declare(&pointer), self.condition());
                self.pick(&[pointer.clone(), format!("(*{pointer})")])
            }
        };
        self.call_binary(&callee);
        if self.chance(30) {
            declare!(self, INT, "{callee} == {first}");
        }
    }

    pub fn recursion(&mut self) {
        let (name, ty) = (self.name("descend"), self.integer_type());
        self.loops += 1;
        self.helper(&format!("{0} {name}(int depth, {0} carried)", ty.name), |this| {
            this.add("depth", INT, Usage::Bounded);
            this.add("carried", ty, Usage::Variable);
            this.guarded("depth <= 0", "return carried;");
            this.statements(1);
            let call = format!("{name}(depth - 1, {})", this.value());
            let below = this.declare(ty, &call);
            let (operator, other) = (this.pick(&["+", "-", "^"]), this.pick(&["depth", "1", "(short)carried"]));
            emit!(this, "return {} {operator} {other};", below.text);
        });
        self.loops -= 1;
        let call = format!("{name}({}, {})", self.any_index(4), self.operand());
        self.keep(&call);
    }
}
