//! Pointers, byte access and the heap. A pointer only ever points to what is older than itself, so it cannot dangle.

use std::mem;

use super::builder::{Builder, Place, Usage};
use super::types::{INT, INTEGERS, Type, UCHAR};

fn is_addressable(place: &Place) -> bool {
    matches!(place.role, Usage::Variable | Usage::Part) && INTEGERS.contains(&place.ty)
}

fn address(place: &Place) -> String {
    place.text.strip_prefix('*').map_or_else(|| format!("&{}", place.text), String::from)
}

impl Builder<'_> {
    pub fn pointer(&mut self) {
        match self.number(0..=5) {
            0 | 1 => self.pointer_into_array(),
            2 => self.pointer_to_first_member(),
            _ => self.aliases(),
        }
    }

    fn declare_pointer(&mut self, ty: Type, value: &str) -> String {
        let name = self.name("p");
        emit!(self, "{} *{name} = {value};", ty.name);
        self.add(format!("*{name}"), ty, Usage::Part);
        name
    }

    fn aliases(&mut self) {
        let first = self.recent_or_new(INT, is_addressable);
        let ty = first.ty;
        let second =
            self.recent_or_new(ty, |place| is_addressable(place) && place.ty == ty && place.text != first.text);
        let targets = [address(&first), address(&second)];
        let choice = format!("{} ? {} : {}", self.condition(), targets[0], targets[1]);
        let pointer = self.declare_pointer(ty, &choice);
        let mut other = self.pick(&targets);
        match self.number(0..=2) {
            0 => other = self.declare_pointer(ty, &other),
            1 => {
                let handle = self.name("handle");
                emit!(self, "{} **{handle} = &{pointer};", ty.name);
                self.add(format!("**{handle}"), ty, Usage::Part);
                let (condition, target) = (self.condition(), self.pick(&targets));
                self.guarded(&condition, &format!("*{handle} = {target};"));
            }
            _ => {}
        }
        self.update(&format!("*{pointer}"));
        self.statements(1);
        emit!(self, "if ({pointer} {} {other}) {{", self.pick(&["==", "!="]));
        self.block();
        self.line("}");
        self.keep(&format!("{} ^ {}", first.text, second.text));
    }

    fn pointer_into_array(&mut self) {
        let (ty, length) = (self.integer_type(), self.number(3..=5));
        let array = self.declare_array(ty, length);
        let start = format!("{array} + ({})", self.index(length - 1));
        let pointer = self.declare_pointer(ty, &start);
        match self.number(0..=2) {
            0 => emit!(self, "{pointer}++;"),
            1 => self.update(&format!("{pointer}[1]")),
            _ => self.guarded(&format!("{pointer} > {array}"), &format!("{pointer}--;")),
        }
        self.update(&format!("*{pointer}"));
        let (operator, index) = (self.pick(&["-", "==", "!=", "<", ">="]), self.number(0..=length - 1));
        self.keep(&format!("{pointer} {operator} &{array}[{index}]"));
    }

    fn pointer_to_first_member(&mut self) {
        let record = self.define_struct();
        let name = self.declare_struct(&record);
        let (member, ty) = record.members[0];
        let pointer = self.declare_pointer(ty, &format!("({} *)&{name}", ty.name));
        self.update(&format!("*{pointer}"));
        let value = match self.number(0..=2) {
            0 => format!("(void *){pointer} == (void *)&{name}"),
            1 => format!("{pointer} != &{name}.{member}"),
            _ => format!("(({} *){pointer})->{}", record.name, record.members[1].0),
        };
        self.keep(&value);
    }

    pub fn byte_access(&mut self) {
        let object = self.recent_or_new(INT, |place| is_addressable(place) && place.ty.bits > 8);
        let (bytes, size) = (self.name("bytes"), object.ty.least_bytes());
        emit!(self, "unsigned char *{bytes} = (unsigned char *){};", address(&object));
        let byte = self.number(0..=size - 1);
        self.add(format!("{bytes}[{byte}]"), UCHAR, Usage::Part);
        let index = if self.chance(25) { format!("sizeof({}) - 1", object.ty.name) } else { self.any_index(size) };
        self.update(&format!("{bytes}[{index}]"));
        self.keep(&object.text);
    }

    pub fn allocation(&mut self) {
        if self.loops == 0 && self.chance(20) {
            return self.linked_list();
        }
        let result = self.target();
        let (name, ty, length) = (self.name("cells"), self.integer_type(), self.number(1..=3));
        emit!(self, "{} *{name} = {};", ty.name, self.allocate(&format!("{length} * sizeof({})", ty.name)));
        emit!(self, "if ({name}) {{");
        // A jump out of the block would leak.
        let exits = mem::take(&mut self.frame.exits);
        self.scoped(|this| {
            for index in 0..length {
                this.update(&format!("{name}[{index}]"));
                this.add(format!("{name}[{index}]"), ty, Usage::Part);
            }
            this.statements(2);
            emit!(this, "{} = {name}[{}];", result.text, this.any_index(length));
        });
        self.frame.exits = exits;
        self.release(&name);
        self.line("}");
    }
}
