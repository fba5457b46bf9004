//! The functions that fill and copy the bytes of arrays.

use super::super::builder::{Builder, Usage};
use super::super::features::Ingredient;
use super::SIZE;

impl Builder<'_> {
    pub fn memory_call(&mut self) {
        let (function, ty, length) = (self.function_of(Ingredient::Memory), self.integer_type(), self.number(3..=5));
        let (array, offset) = (self.declare_array(ty, length), self.number(0..=2));
        let (start, room) = (format!("&{array}[{offset}]"), length - offset);
        let size = match self.number(0..=4) {
            0 => self.number(1..=room * ty.least_bytes()).to_string(),
            1 => self.index(room * ty.least_bytes() + 1),
            2 => format!("({}) * sizeof({})", self.index(room + 1), ty.name),
            _ => format!("{} * sizeof({})", self.number(1..=room), ty.name),
        };
        let (source, arguments) = match function {
            "memset" => ("int", format!("{start}, {}", self.argument(&["0", "0xff", "1", "0x180", "-2"]))),
            "memcpy" => ("const void *", format!("{start}, {}", self.declare_array(ty, length))),
            _ => ("const void *", self.pick(&[format!("{start}, {array}"), format!("{array}, {start}")])),
        };
        emit!(self, "{}({arguments}, {size});", self.library("void *", function, &format!("void *, {source}, {SIZE}")));
        self.add(format!("{array}[{offset}]"), ty, Usage::Part);
        let index = self.any_index(length);
        self.keep(&format!("{array}[{index}]"));
    }
}
