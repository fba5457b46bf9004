//! Branches, loops, jumps and scopes. No jump enters a block or skips a declaration that stays in scope.

use super::builder::{Builder, Usage};
use super::types::{INT, UCHAR, UINT};

impl Builder<'_> {
    pub fn branch(&mut self) {
        // Gives the blocks something to write to.
        self.target();
        emit!(self, "if ({}) {{", self.condition());
        self.block();
        if !self.frame.exits.is_empty() && self.chance(40) {
            let exit = self.pick(&self.frame.exits.clone());
            self.line(&exit);
        } else if self.chance(40) {
            self.line("} else {");
            self.block();
        }
        self.line("}");
    }

    /// A block that may be left by one of `exits`.
    fn block_with_exits(&mut self, exits: &[&str]) {
        let outer = self.frame.exits.len();
        self.frame.exits.extend(exits.iter().map(|exit| exit.to_string()));
        if self.chance(35) {
            let (condition, exit) = (self.condition(), self.pick(exits));
            self.guarded(&condition, exit);
        }
        self.block();
        self.frame.exits.truncate(outer);
    }

    pub fn bounded_loop(&mut self) {
        self.target();
        let (counter, ty, bound) =
            (self.name("i"), self.one_of_these_types(&[INT, INT, UINT, UCHAR]), self.number(2..=5 - self.loops));
        let test = match self.number(0..=3) {
            0 => format!("{counter} < ({})", self.index(4)),
            1 => format!("{counter} < {bound} && ({})", self.condition()),
            _ => format!("{counter} < {bound}"),
        };
        let (declaration, shape) = (format!("{} {counter}", ty.name), self.number(0..=4));
        match shape {
            0 | 1 => emit!(self, "for ({declaration} = 0; {test}; {counter}++) {{"),
            2 => emit!(self, "for ({declaration} = {bound}; {counter} > 0; {counter}--) {{"),
            _ => {
                emit!(self, "{declaration} = 0;");
                if shape == 3 {
                    emit!(self, "while ({test}) {{")
                } else {
                    self.line("do {")
                }
                // First in the body, where `continue` cannot skip it.
                emit!(self, "{counter}++;");
            }
        }
        self.loops += 1;
        self.scoped(|this| {
            this.add(&counter, ty, Usage::Bounded);
            this.block_with_exits(&["break;", "continue;"]);
        });
        self.loops -= 1;
        if shape == 4 {
            emit!(self, "}} while ({test});")
        } else {
            self.line("}")
        }
        if shape >= 3 {
            self.add(counter, ty, Usage::Bounded);
        }
    }

    /// A block, which is mostly the body of a loop with two passes.
    pub fn twice_or_once(&mut self, body: impl FnOnce(&mut Self)) {
        if self.loops >= 2 || self.chance(30) {
            self.line("{");
            self.scoped(body);
            return self.line("}");
        }
        let (counter, outer_exits) = (self.name("i"), self.frame.exits.len());
        emit!(self, "for (int {counter} = 0; {counter} < 2; {counter}++) {{");
        self.frame.exits.extend(["break;".into(), "continue;".into()]);
        self.scoped(|this| {
            this.add(&counter, INT, Usage::Bounded);
            body(this);
        });
        self.frame.exits.truncate(outer_exits);
        self.line("}");
    }

    pub fn switch(&mut self) {
        self.target();
        let subject = if self.chance(60) { self.index(4) } else { format!("{} % 5", self.operand()) };
        emit!(self, "switch ({subject}) {{");
        let mut labels = vec!["case 0", "case 1", "case 2", "case 3", "default"];
        for _ in 0..self.number(2..=4) {
            let label = self.pick(&labels);
            labels.retain(|other| *other != label);
            emit!(self, "{label}: {{");
            self.block();
            if self.chance(55) {
                self.line("break;");
            }
            self.line("}");
        }
        self.line("}");
    }

    pub fn goto_or_scope(&mut self) {
        self.target();
        match self.number(0..=5) {
            0 | 1 => self.forward_goto(),
            2..=4 if self.loops < 2 => self.backward_goto(),
            _ => self.shadow(),
        }
    }

    fn forward_goto(&mut self) {
        let label = self.name("skip");
        let (condition, jump) = (self.condition(), format!("goto {label};"));
        self.guarded(&condition, &jump);
        self.line("{");
        self.block_with_exits(&[&jump]);
        self.line("}");
        emit!(self, "{label}:;");
    }

    fn backward_goto(&mut self) {
        let (label, tries, is_block) = (self.name("again"), self.name("tries"), self.chance(50));
        emit!(self, "int {tries} = 0;");
        self.add(&tries, INT, Usage::Bounded);
        emit!(self, "{label}:");
        emit!(self, "{tries}++;");
        self.loops += 1;
        let jumps = |this: &mut Self| {
            for _ in 0..this.number(1..=2) {
                this.assignment();
                this.statements(1);
                let mut condition = format!("{tries} < {}", this.number(2..=3));
                if this.chance(60) {
                    condition += &format!(" && ({})", this.condition());
                }
                this.guarded(&condition, &format!("goto {label};"));
            }
        };
        if is_block {
            self.line("{");
            self.scoped(|this| {
                jumps(this);
                this.block();
            });
            self.line("}");
        } else {
            jumps(self);
        }
        self.loops -= 1;
    }

    fn shadow(&mut self) {
        let hidden = self.recent_or_new(INT, |place| place.role == Usage::Variable && !place.ty.is_float());
        self.line("{");
        self.scoped(|this| {
            // In its own initialiser, the name already means the new variable.
            this.frame.places.retain(|place| place.text != hidden.text);
            let ty = this.integer_type();
            emit!(this, "{} {} = {};", ty.name, hidden.text, this.value());
            this.add(hidden.text, ty, Usage::Variable);
            this.block();
        });
        self.line("}");
    }
}
