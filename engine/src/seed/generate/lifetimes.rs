//! Variables that outlive their block, or that run a function as it ends.

use super::builder::{Builder, Usage};
use super::types::{INT, UINT};

impl Builder<'_> {
    pub fn static_local(&mut self) {
        let (name, ty, start) = (self.name("kept"), self.integer_type(), self.number(0..=9));
        let declaration = match self.number(0..=2) {
            0 => format!("static {} {name};", ty.name),
            _ => format!("static {} {name} = {start};", ty.name),
        };
        match self.number(0..=3) {
            // It is initialised only once, however often its declaration is reached.
            0 | 1 => {
                let result = self.target().text;
                self.twice_or_once(|this| {
                    this.line(&declaration);
                    emit!(this, "{name} += {};", this.any_index(8));
                    emit!(this, "{result} = {name};");
                });
            }
            2 => {
                let function = self.name("tally");
                self.helper(&format!("{} {function}(int step)", ty.name), |this| {
                    this.line(&declaration);
                    emit!(this, "{name} += step;");
                    emit!(this, "return {name};");
                });
                for _ in 0..2 {
                    declare!(self, ty, "{function}({})", self.any_index(8));
                }
            }
            _ => {
                let function = self.name("slot");
                self.helper(&format!("{} *{function}(void)", ty.name), |this| {
                    this.line(&declaration);
                    emit!(this, "return &{name};");
                });
                emit!(self, "*{function}() += {};", self.any_index(8));
                declare!(self, ty, "*{function}()");
            }
        }
    }

    /// The function appends to a global, so that the number and the order of its calls show.
    pub fn cleanup(&mut self) {
        let (trail, function) = (self.name("trail"), self.name("leave"));
        self.definitions.push(format!("static unsigned {trail};"));
        self.helper(&format!("void {function}(int *value)"), |this| {
            emit!(this, "{trail} = {trail} * 4 + (*value & 3);");
        });
        let guarded_variables = |this: &mut Self| {
            for _ in 0..this.number(1..=2) {
                let name = this.name("held");
                emit!(this, "int {name} __attribute__((cleanup({function}))) = {};", this.element());
                this.add(name, INT, Usage::Variable);
            }
        };
        if self.chance(30) {
            let user = self.name("work");
            self.helper(&format!("unsigned {user}(int given)"), |this| {
                this.add("given", INT, Usage::Variable);
                guarded_variables(this);
                this.assignment();
                // The result is computed before the variables end.
                emit!(this, "return {trail} ^ {};", this.operand());
            });
            declare!(self, UINT, "{user}({})", self.operand());
        } else {
            self.twice_or_once(|this| {
                guarded_variables(this);
                if !this.frame.exits.is_empty() && this.chance(60) {
                    let (condition, exit) = (this.condition(), this.pick(&this.frame.exits.clone()));
                    this.guarded(&condition, &exit);
                }
                this.assignment();
            });
        }
        self.declare(UINT, &trail);
    }
}
