//! Jumps into and out of scopes, and ranges of cases. What a jump passes is set before it is read.

use super::builder::{Builder, Usage};
use super::features::Ingredient;
use super::types::{INT, Kind};

impl Builder<'_> {
    pub fn scope_jump(&mut self) {
        let result = self.target().text;
        match self.number(0..=5) {
            0 => self.jump_into_block(&result),
            1 => self.jump_into_loop(&result),
            2 => self.jump_into_switch(&result),
            3 => self.cases_in_a_loop(&result),
            4 => self.jump_back_over_initializer(&result),
            _ => self.jump_out_of_loops(&result),
        }
    }

    /// Returns the label, which is yet to be placed.
    fn jump_ahead(&mut self) -> String {
        let (label, condition) = (self.name("inside"), self.condition());
        self.guarded(&condition, &format!("goto {label};"));
        label
    }

    /// Changes `result` so that each pass shows in it.
    fn mark(&mut self, result: &str) {
        emit!(self, "{result} = ({result} & 15) * 2 + {};", self.number(1..=5));
    }

    fn jump_into_block(&mut self, result: &str) {
        let (label, passed, ty) = (self.jump_ahead(), self.name("passed"), self.integer_type());
        let is_static = self.may_use(Ingredient::StaticLocals) && self.chance(30);
        emit!(self, "if ({}) {{", self.condition());
        if is_static {
            emit!(self, "static {} {passed} = {};", ty.name, self.number(1..=9));
        } else {
            emit!(self, "{} {passed};", ty.name);
        }
        self.mark(result);
        emit!(self, "{label}:");
        emit!(self, "{passed} {} {};", if is_static { "^=" } else { "=" }, self.element());
        emit!(self, "{result} ^= {passed};");
        if self.chance(50) {
            self.line("} else {");
            self.mark(result);
        }
        self.line("}");
    }

    fn jump_into_loop(&mut self, result: &str) {
        let (counter, bound) = (self.name("i"), self.number(1..=3));
        emit!(self, "int {counter} = {};", self.any_index(4));
        let (label, is_do) = (self.jump_ahead(), self.chance(40));
        if is_do {
            self.line("do {");
        } else {
            emit!(self, "for ({counter} = 0; {counter} < {bound}; {counter}++) {{");
        }
        self.mark(result);
        emit!(self, "{label}:");
        self.mark(result);
        if is_do {
            emit!(self, "}} while (++{counter} < {bound});");
        } else {
            self.line("}");
        }
        self.add(counter, INT, Usage::Bounded);
    }

    fn jump_into_switch(&mut self, result: &str) {
        let (label, passed) = (self.jump_ahead(), self.name("passed"));
        emit!(self, "switch ({}) {{", self.index(4));
        emit!(self, "int {passed};");
        let mut labels = vec!["case 0", "case 2", "default", &label];
        while !labels.is_empty() {
            let next = labels.remove(self.number(1..=labels.len() as u32) as usize - 1);
            emit!(self, "{next}:");
            emit!(self, "{passed} = {};", self.number(1..=9));
            emit!(self, "{result} = ({result} & 15) + {passed};");
            if self.chance(40) {
                self.line("break;");
            }
        }
        self.line("}");
    }

    /// As in Duff's device.
    fn cases_in_a_loop(&mut self, result: &str) {
        let counter = self.name("i");
        emit!(self, "int {counter} = {};", self.any_index(3));
        emit!(self, "switch ({}) {{", self.index(4));
        self.line("case 0:");
        self.line("do {");
        for label in [self.pick(&["case 1", "case 3"]), self.pick(&["case 2", "default"])] {
            self.mark(result);
            emit!(self, "{label}:");
        }
        self.mark(result);
        if self.chance(40) {
            let (condition, exit) = (self.condition(), self.pick(&["break;", "continue;"]));
            self.guarded(&condition, exit);
        }
        emit!(self, "}} while ({counter}-- > 0);");
        self.line("}");
        self.add(counter, INT, Usage::Bounded);
    }

    /// The variable stays the same object, and is initialised each time.
    fn jump_back_over_initializer(&mut self, result: &str) {
        let (label, tries, pointer, name) =
            (self.name("again"), self.name("tries"), self.name("p"), self.name("fresh"));
        emit!(self, "int {tries} = 0;");
        emit!(self, "int *{pointer} = &{tries};");
        self.line("{");
        emit!(self, "{label}:");
        emit!(self, "{tries}++;");
        let place = if self.chance(50) {
            emit!(self, "int {name} = {tries} + {};", self.number(1..=9));
            name
        } else {
            emit!(self, "int {name}[2] = {{{tries}}};");
            format!("{name}[1]")
        };
        emit!(self, "{result} = *{pointer} + {place};");
        emit!(self, "{pointer} = &{place};");
        emit!(self, "{place} = {};", self.any_index(8));
        let condition = format!("{tries} < {}", self.pick(&[2, 3]));
        self.guarded(&condition, &format!("goto {label};"));
        emit!(self, "{pointer} = 0;");
        self.line("}");
        self.add(tries, INT, Usage::Bounded);
    }

    fn jump_out_of_loops(&mut self, result: &str) {
        let (label, outer, inner) = (self.name("out"), self.name("i"), self.name("i"));
        emit!(self, "for (int {outer} = 0; {outer} < 2; {outer}++) {{");
        emit!(self, "for (int {inner} = 0; {inner} < 2; {inner}++) {{");
        self.mark(result);
        let condition = format!("{outer} + {inner} == ({})", self.index(4));
        self.guarded(&condition, &format!("goto {label};"));
        self.line("}");
        let is_next_pass = self.chance(40);
        if is_next_pass {
            self.mark(result);
            emit!(self, "{label}:;");
        }
        self.line("}");
        if !is_next_pass {
            emit!(self, "{label}:;");
        }
    }

    pub fn case_ranges(&mut self) {
        let (result, ty) = (self.target().text, self.integer_type());
        let subject = declare!(self, ty, "{}", self.value()).text;
        let mut ranges = vec!["0 ... 0", "1 ... 3", "4 ... 9", "'a' ... 'z'", "126 ... 129", "250 ... 260"];
        ranges.extend(match ty.promoted().kind {
            Kind::Signed => ["-8 ... -1", "-130 ... -126"],
            _ => ["2147483646 ... 2147483649u", "4294967288u ... 4294967295u"],
        });
        let mut labels: Vec<_> = ranges.iter().map(|range| format!("case {range}")).collect();
        emit!(self, "switch ({subject}) {{");
        for position in 0..self.number(2..=3) {
            let label = labels.remove(self.number(1..=labels.len() as u32) as usize - 1);
            emit!(self, "{label}:");
            emit!(self, "{result} = {subject} ^ {};", self.number(1..=9));
            if self.chance(70) {
                self.line("break;");
            }
            if position == 0 {
                labels.extend(["default".into(), "case 10".into()]);
            }
        }
        self.line("}");
    }
}
