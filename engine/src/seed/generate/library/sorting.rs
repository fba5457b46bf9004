//! `qsort` and `bsearch`. No result depends on how often they compare, or on the order of equal elements.

use super::super::builder::{Builder, Usage};
use super::super::features::Ingredient;
use super::super::types::{INT, Type};
use super::SIZE;

const COMPARATOR: &str = "int (*)(const void *, const void *)";

impl Builder<'_> {
    /// It sets `flag`, which an analyzer that knows nothing of the caller must take to be changed.
    fn comparator(&mut self, ty: Type, is_ascending: bool, flag: &str) -> String {
        let name = self.name("order");
        self.helper(&format!("int {name}(const void *first, const void *second)"), |this| {
            emit!(this, "{0} left = *(const {0} *)first;", ty.name);
            emit!(this, "{0} right = *(const {0} *)second;", ty.name);
            emit!(this, "{flag} = 1;");
            this.line(if is_ascending {
                "return left < right ? -1 : left > right;"
            } else {
                "return left > right ? -1 : left < right;"
            });
        });
        name
    }

    pub fn sorting(&mut self) {
        let (function, ty, length) = (self.function_of(Ingredient::Sorting), self.integer_type(), self.number(2..=4));
        let (flag, is_ascending) = (self.name("compared"), function == "bsearch" || self.chance(60));
        self.definitions.push(format!("static int {flag};"));
        let (order, size) = (self.comparator(ty, is_ascending, &flag), format!("sizeof({})", ty.name));
        if function == "qsort" {
            let array = self.declare_array(ty, length);
            let qsort = self.library("void", function, &format!("void *, {SIZE}, {SIZE}, {COMPARATOR}"));
            emit!(self, "{qsort}({array}, {}, {size}, {order});", self.number(2..=length));
            declare!(self, ty, "{array}[{}]", self.any_index(length));
        } else {
            let (array, found, step) = (self.name("sorted"), self.name("found"), self.number(1..=2));
            let elements: Vec<_> = (0..length).map(|index| (1 + index * step).to_string()).collect();
            emit!(self, "{} {array}[{length}] = {{{}}};", ty.name, elements.join(", "));
            let key = declare!(self, ty, "{}", self.any_index(8)).text;
            let parameters = format!("const void *, const void *, {SIZE}, {SIZE}, {COMPARATOR}");
            let bsearch = self.library("void *", function, &parameters);
            emit!(self, "{} *{found} = {bsearch}(&{key}, {array}, {length}, {size}, {order});", ty.name);
            declare!(self, INT, "{found} ? {found} - {array} : -1");
        }
        self.add(&flag, INT, Usage::Bounded);
        self.declare(INT, &flag);
    }
}
