//! Whole structs and arrays: as globals, as literals and as values.

use super::builder::{Builder, Usage};
use super::features::Ingredient;
use super::shapes::{Shape, Storage};
use super::types::{INT, UINT};

impl Builder<'_> {
    pub fn global_aggregate(&mut self) {
        let (shape, name) = (self.shape(2), self.name("table"));
        let storage = self.pick(&["", "static ", "const ", "static const "]);
        let initializer = self.initializer(&shape, Storage::Static);
        if storage.is_empty() && self.chance(25) {
            // A tentative definition.
            self.definitions.push(format!("{};", shape.declaration(&name)));
        }
        self.definitions.push(format!("{storage}{} = {initializer};", shape.declaration(&name)));
        if storage.contains("const") {
            for _ in 0..2 {
                let part = self.any_part(&name, &shape);
                self.keep(&part);
            }
            return;
        }
        if self.chance(50) {
            self.address_constants(&name, &shape);
        }
        self.read_parts(&name, &shape);
    }

    /// A global table that points into `object`, to strings and to itself.
    fn address_constants(&mut self, object: &str, shape: &Shape) {
        let mut places = shape.places(object);
        places.retain(|place| place.role == Usage::Part);
        let Some(ty) = places.last().map(|place| place.ty) else { return };
        places.retain(|place| place.ty == ty);
        let (tag, name) = (format!("struct {}", self.name("entry")), self.name("entries"));
        let members =
            [format!("{} *target", ty.name), "const char *label".into(), "char code[3]".into(), format!("{tag} *next")];
        self.define_record(&tag, members);
        let rest = [
            format!("\"ab\", \"xyz\", &{name}[1]"),
            self.pick(&["\"cde\" + 1".into(), format!("\"fg\", \"h\", {name}")]),
        ];
        let entries = rest.map(|rest| format!("{{&{}, {rest}}}", self.pick(&places).text));
        self.definitions.push(format!("static {tag} {name}[2] = {{{}}};", entries.join(", ")));
        let entry = format!("{name}[{}]", self.any_index(2));
        if self.chance(40) {
            return self.update(&format!("*{entry}.target"));
        }
        match self.number(0..=2) {
            0 => declare!(self, INT, "{entry}.label[{}]", self.any_index(3)),
            1 => declare!(self, INT, "{entry}.code[{}]", self.any_index(3)),
            _ => declare!(self, ty, "{entry}.next ? *{entry}.next->target : 0"),
        };
    }

    pub fn designated_aggregate(&mut self) {
        let name = self.name("item");
        match self.number(0..=7) {
            // The last designator decides which member holds the value.
            0 if self.may_use(Ingredient::Unions) => {
                let (tag, ty) = (format!("union {}", self.name("choice")), self.integer_type());
                let members = [format!("{} one", self.integer_type().name), format!("{} many[3]", ty.name)];
                self.define_record(&tag, members);
                let overridden = if self.chance(50) { format!(".one = {}, ", self.element()) } else { String::new() };
                emit!(self, "{tag} {name} = {{{overridden}.many[{}] = {}}};", self.number(0..=2), self.element());
                declare!(self, ty, "{name}.many[{}]", self.any_index(3));
            }
            // The largest index decides the length.
            1 => {
                let (ty, first, second) = (self.integer_type(), self.number(0..=4), self.number(0..=4));
                let values = [(); 3].map(|()| self.element());
                emit!(
                    self,
                    "{} {name}[] = {{[{first}] = {}, {}, [{second}] = {}}};",
                    ty.name,
                    values[0],
                    values[1],
                    values[2]
                );
                declare!(self, UINT, "sizeof({name}) / sizeof({name}[0])");
                declare!(self, ty, "{name}[{}]", self.any_index(second.max(first + 1) + 1));
            }
            _ => {
                let shape = self.shape(2);
                emit!(
                    self,
                    "{} = {};",
                    shape.declaration(&name),
                    self.designated_initializer(&shape, Storage::Automatic)
                );
                self.read_parts(&name, &shape);
            }
        }
    }

    fn literal_of(&mut self, shape: &Shape) -> String {
        format!("({}){}", shape.declaration(""), self.initializer(shape, Storage::Automatic))
    }

    pub fn compound_literal(&mut self) {
        match self.number(0..=4) {
            0 => {
                let shape = self.shape(1);
                let literal = self.literal_of(&shape);
                let part = self.any_part(&literal, &shape);
                self.keep(&part);
            }
            1 => self.literal_from_its_target(),
            2 => self.literal_as_argument(),
            _ => self.literal_behind_a_pointer(),
        }
    }

    /// The literal is complete before the assignment changes what it reads.
    fn literal_from_its_target(&mut self) {
        let shape = self.struct_shape(1);
        let name = self.declare_aggregate(&shape);
        let swapped: Vec<_> = shape.places(&name).into_iter().rev().take(3).map(|place| place.text).collect();
        emit!(self, "{name} = ({}){{{}}};", shape.declaration(""), swapped.join(", "));
        self.read_parts(&name, &shape);
    }

    fn literal_as_argument(&mut self) {
        let (shape, function) = (self.struct_shape(1), self.name("inspect"));
        self.helper(&format!("int {function}({})", shape.declaration("*item")), |this| {
            this.frame.places.extend(shape.places("(*item)"));
            let target = this.target();
            this.update(&target.text);
            emit!(this, "return {};", this.value());
        });
        declare!(self, INT, "{function}(&{})", self.literal_of(&shape));
    }

    /// Each pass through a loop initialises the literal again.
    fn literal_behind_a_pointer(&mut self) {
        let (result, pointer) = (self.target().text, self.name("p"));
        let shape = if self.chance(30) { Shape::Scalar(self.integer_type()) } else { self.struct_shape(1) };
        self.twice_or_once(|this| {
            let literal = match shape {
                Shape::Scalar(ty) => format!("({}){{{}}}", ty.name, this.element()),
                _ => this.literal_of(&shape),
            };
            emit!(this, "{} = &{literal};", shape.declaration(&format!("*{pointer}")));
            let part = this.any_part(&format!("(*{pointer})"), &shape);
            emit!(this, "{result} = {part} ^ {};", this.operand());
            this.update(&part);
        });
    }

    fn declare_aggregate(&mut self, shape: &Shape) -> String {
        let name = self.name("item");
        emit!(self, "{} = {};", shape.declaration(&name), self.initializer(shape, Storage::Automatic));
        name
    }

    pub fn struct_value(&mut self) {
        let shape = self.struct_shape(1);
        let (first, second) = (self.declare_aggregate(&shape), self.declare_aggregate(&shape));
        let value = match self.number(0..=5) {
            0 | 1 => format!("{} ? {first} : {second}", self.condition()),
            2 => format!("{first} = {second}"),
            3 => format!("({first} = {second}, {first})"),
            _ => {
                let function = self.name("merge");
                let parameters = [shape.declaration("left"), shape.declaration("right")].join(", ");
                self.helper(&format!("{}({parameters})", shape.declaration(&function)), |this| {
                    this.frame.places.extend(shape.places("right"));
                    let part = this.any_part("left", &shape);
                    this.update(&part);
                    emit!(this, "return {} ? left : right;", this.condition());
                });
                let inner = if self.chance(30) { format!("{function}({second}, {first})") } else { second.clone() };
                format!("{function}({first}, {inner})")
            }
        };
        // Constant indices only, since the value may have side effects.
        if self.chance(40) {
            let part = self.pick(&shape.places(&format!("({value})")));
            self.keep(&part.text);
        } else {
            let copy = self.name("item");
            emit!(self, "{} = {value};", shape.declaration(&copy));
            let part = self.any_part(&second, &shape);
            self.update(&part);
            self.read_parts(&copy, &shape);
        }
        let part = self.any_part(&first, &shape);
        self.keep(&part);
    }
}
