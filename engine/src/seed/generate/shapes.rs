//! Nested structs and arrays of any shape, and the ways to initialise them.

use super::builder::{Builder, Place, Usage};
use super::features::Ingredient;
use super::records::MEMBERS;
use super::types::{INT, Type, UINT};

#[derive(Clone)]
pub enum Shape {
    Scalar(Type),
    BitField(Type),
    Array(Box<Shape>, u32),
    /// Its name with the keyword, and its members, which are named by their position.
    Struct(String, Vec<Shape>),
}

/// Whether an initialiser may read variables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Automatic,
    Static,
}

impl Shape {
    /// With an empty name, it is the name of the type.
    pub fn declaration(&self, name: &str) -> String {
        let space = if name.is_empty() || name.starts_with('[') { "" } else { " " };
        match self {
            Self::Scalar(ty) => format!("{}{space}{name}", ty.name),
            Self::BitField(ty) => format!("{} {name} : {}", ty.name.replace("int", "signed"), ty.bits),
            Self::Array(element, length) => element.declaration(&format!("{name}[{length}]")),
            Self::Struct(tag, _) => format!("{tag}{space}{name}"),
        }
    }

    /// Its members or elements, each with its designator.
    fn parts(&self) -> Vec<(String, &Self)> {
        match self {
            Self::Scalar(_) | Self::BitField(_) => Vec::new(),
            Self::Array(element, length) => (0..*length).map(|index| (format!("[{index}]"), &**element)).collect(),
            Self::Struct(_, members) => MEMBERS.iter().map(|name| format!(".{name}")).zip(members).collect(),
        }
    }

    /// The scalars in an object of this shape, in order.
    pub fn places(&self, object: &str) -> Vec<Place> {
        match self {
            Self::Scalar(ty) => vec![Place { text: object.into(), ty: *ty, role: Usage::Part }],
            Self::BitField(ty) => vec![Place { text: object.into(), ty: *ty, role: Usage::Unaddressed }],
            _ => self.parts().iter().flat_map(|(step, part)| part.places(&format!("{object}{step}"))).collect(),
        }
    }
}

impl Builder<'_> {
    /// A struct or an array, with others in it up to `depth` levels.
    pub fn shape(&mut self, depth: u32) -> Shape {
        if self.chance(60) { self.struct_shape(depth) } else { self.array_shape(depth) }
    }

    fn array_shape(&mut self, depth: u32) -> Shape {
        Shape::Array(self.part_shape(depth).into(), self.number(2..=3))
    }

    pub fn struct_shape(&mut self, depth: u32) -> Shape {
        let member = |this: &mut Self| {
            if this.may_use(Ingredient::BitFields) && this.chance(if this.has(Ingredient::BitFields) { 40 } else { 8 })
            {
                Shape::BitField(Type { bits: this.pick(&[1, 3, 7, 12]), ..this.pick(&[INT, UINT]) })
            } else {
                this.part_shape(depth)
            }
        };
        let members: Vec<_> = (0..self.number(2..=3)).map(|_| member(self)).collect();
        let tag = format!("struct {}", self.name("record"));
        self.define_record(&tag, members.iter().zip(MEMBERS).map(|(shape, name)| shape.declaration(name)));
        Shape::Struct(tag, members)
    }

    fn part_shape(&mut self, depth: u32) -> Shape {
        if depth > 0 && self.chance(45) { self.shape(depth - 1) } else { Shape::Scalar(self.integer_type()) }
    }

    fn initial_value(&mut self, storage: Storage) -> String {
        match storage {
            Storage::Automatic => self.element(),
            Storage::Static if self.chance(20) => self.pick(&["-1", "255", "256", "-129", "'a'", "1 << 4"]).into(),
            Storage::Static => self.number(1..=99).to_string(),
        }
    }

    /// It often leaves out the last parts, and at times the inner braces.
    pub fn initializer(&mut self, shape: &Shape, storage: Storage) -> String {
        let parts = shape.parts();
        if parts.is_empty() {
            return self.initial_value(storage);
        }
        if self.has(Ingredient::DesignatedInitializers) && self.chance(50) {
            return self.designated_initializer(shape, storage);
        }
        let values: Vec<_> = if self.chance(20) {
            (0..self.number(1..=shape.places("").len() as u32)).map(|_| self.initial_value(storage)).collect()
        } else {
            let given = self.number(1..=parts.len() as u32 + 1) as usize;
            parts.iter().take(given).map(|(_, part)| self.initializer(part, storage)).collect()
        };
        format!("{{{}}}", values.join(", "))
    }

    /// The designators come in any order, so that a later one may override an earlier one, or a part of it.
    pub fn designated_initializer(&mut self, shape: &Shape, storage: Storage) -> String {
        let (parts, places) = (shape.parts(), shape.places(""));
        let mut entries = Vec::new();
        for _ in 0..self.number(1..=3) {
            match (shape, self.number(0..=5)) {
                // gcc 12 and clang 14 fail on a range of aggregates or of variables once a part of it is overridden.
                (Shape::Array(element, length), 0 | 1) if element.parts().is_empty() => {
                    let first = self.number(0..=length - 2);
                    let last = self.number(first + 1..=length - 1);
                    entries.push(format!("[{first} ... {last}] = {}", self.initial_value(Storage::Static)));
                }
                (_, 0..=2) => {
                    let (designator, part) = self.pick(&parts);
                    entries.push(format!("{designator} = {}", self.initializer(part, storage)));
                }
                _ => {
                    let position = self.number(1..=places.len() as u32) as usize;
                    entries.push(format!("{} = {}", places[position - 1].text, self.initial_value(storage)));
                    // A value without a designator goes to the next scalar.
                    if position < places.len() && self.chance(40) {
                        entries.push(self.initial_value(storage));
                    }
                }
            }
        }
        format!("{{{}}}", entries.join(", "))
    }

    /// A scalar in the object, at indices that may be computed.
    pub fn any_part(&mut self, object: &str, shape: &Shape) -> String {
        match shape {
            Shape::Scalar(_) | Shape::BitField(_) => object.to_owned(),
            Shape::Array(element, length) => {
                let index = self.any_index(*length);
                self.any_part(&format!("{object}[{index}]"), element)
            }
            Shape::Struct(..) => {
                let (step, member) = self.pick(&shape.parts());
                self.any_part(&format!("{object}{step}"), member)
            }
        }
    }

    /// Brings a part of the object into scope, and copies two into variables.
    pub fn read_parts(&mut self, object: &str, shape: &Shape) {
        let place = self.pick(&shape.places(object));
        self.frame.places.push(place);
        for _ in 0..2 {
            let part = self.any_part(object, shape);
            self.keep(&part);
        }
    }
}
