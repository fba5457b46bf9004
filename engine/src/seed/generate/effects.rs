//! Expressions that both change something and give a value. A front end must take them apart in the right order.

use super::builder::{Builder, Place, Usage};
use super::features::Ingredient;
use super::omissions::Omission;
use super::types::{BOOL, INT, NARROW, Type, UINT};

impl Builder<'_> {
    pub fn side_effect(&mut self) {
        match self.number(0..=5) {
            0 | 1 => self.value_of_an_assignment(),
            2 => self.effect_in_a_target(),
            3 => self.effect_in_an_index_of_itself(),
            _ => self.conditional_effects(),
        }
    }

    /// A new place that holds fewer values than an `int`, so that no arithmetic on it overflows.
    fn narrow_place(&mut self) -> Place {
        let value = self.argument(&["0", "1", "-1", "127", "255"]);
        if !self.may_use(Ingredient::BitFields) || self.chance(60) {
            let ty = if self.chance(25) { BOOL } else { self.pick(&NARROW) };
            return self.declare(ty, &value);
        }
        let (tag, name) = (format!("struct {}", self.name("flags")), self.name("bits"));
        let ty = Type { bits: self.pick(&[1, 2, 3, 7]), ..self.pick(&[INT, UINT]) };
        self.define_record(&tag, [format!("{} first : {}", ty.name.replace("int", "signed"), ty.bits)]);
        emit!(self, "{tag} {name} = {{{value}}};");
        let place = Place { text: format!("{name}.first"), ty, role: Usage::Unaddressed };
        self.frame.places.push(place.clone());
        place
    }

    /// A change of `place`, as an operand.
    fn change_of(&mut self, place: &str) -> String {
        let amount = self.pick(&["1", "2", "7", "200", "256"]);
        match self.number(0..=4) {
            0 => format!("{place}{}", self.pick(&["++", "--"])),
            1 => format!("({}{place})", self.pick(&["++", "--"])),
            2 => format!("({place} = {amount})"),
            _ => format!("({place} {}= {amount})", self.pick(&["+", "-", "*", "|", "^", "/"])),
        }
    }

    /// Its value is what the target then holds, and not what was assigned.
    fn value_of_an_assignment(&mut self) {
        let (first, second) = (self.narrow_place().text, self.narrow_place().text);
        let change = self.change_of(&first);
        match self.number(0..=3) {
            0 => declare!(self, INT, "{second} = {change}"),
            1 => declare!(self, INT, "{change} - {}", self.change_of(&second)),
            2 => declare!(self, INT, "{change} {}", self.pick(&["< 0", "== 0", "> 100"])),
            _ => self.declare(INT, &change),
        };
        self.declare(INT, &first);
    }

    /// The target is evaluated once.
    fn effect_in_a_target(&mut self) {
        let (ty, cursor) = (self.pick(&NARROW), self.name("cursor"));
        let array = self.declare_array(ty, 3);
        let (target, position) = if self.may_use(Ingredient::Pointers) && self.chance(50) {
            emit!(self, "{} *{cursor} = {array} + 1;", ty.name);
            (self.pick(&["(*@++)", "(*--@)", "@++[1]", "(*(@ += 1))"]), format!("{cursor} - {array}"))
        } else {
            emit!(self, "int {cursor} = {};", self.any_index(2));
            (self.pick(&["$[@++]", "$[++@]", "$[@ ^= 1]", "$[@++, 0]"]), cursor.clone())
        };
        declare!(self, INT, "{}", self.change_of(&target.replace('@', &cursor).replace('$', &array)));
        self.declare(INT, &position);
        declare!(self, INT, "{array}[{}]", self.any_index(3));
    }

    /// Afterwards, the same text means another element.
    fn effect_in_an_index_of_itself(&mut self) {
        let name = self.name("links");
        emit!(self, "int {name}[3] = {{{}, {}, {}}};", self.any_index(2), self.any_index(3), self.number(0..=2));
        let change = self.pick(&["= 1", "= 2", "^= 1", "+= 1"]);
        declare!(self, INT, "{name}[{name}[0]] {change}");
        declare!(self, INT, "{name}[{name}[0]]");
    }

    /// Each operator here finishes its first operand before it begins another, if it begins it at all.
    fn conditional_effects(&mut self) {
        let (first, second) = (self.narrow_place().text, self.narrow_place().text);
        let other = self.pick(&[&first, &second]);
        let (left, right) = (self.change_of(&first), self.change_of(other));
        let value = match self.number(0..=4) {
            0 | 1 if !self.omits(Omission::Logic) => format!("{left} {} {right}", self.pick(&["&&", "||"])),
            0..=2 => format!("({left}, {right})"),
            3 => format!("{left} ? {right} : {first}"),
            _ => format!("{} ? {left} : {right}", self.condition()),
        };
        match self.number(0..=3) {
            0 => emit!(self, "(void)({value});"),
            1 => self.guarded(&value, &format!("{second} ^= 1;")),
            _ => drop(self.declare(INT, &value)),
        }
        self.declare(INT, other);
    }
}
