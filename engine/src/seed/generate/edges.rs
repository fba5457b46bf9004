//! Arguments that sit where a function or a type changes its behaviour.

use super::builder::Builder;
use super::types::{Kind, Type};

impl Builder<'_> {
    /// One of `edges`, or a choice between two that depends on a recent result.
    pub fn edge(&mut self, edges: &[&str]) -> String {
        let (first, second) = (self.pick(edges), self.pick(edges));
        if first == second || self.chance(45) {
            first.to_owned()
        } else {
            format!("({} ? {first} : {second})", self.condition())
        }
    }

    /// An edge or a recent result.
    pub fn argument(&mut self, edges: &[&str]) -> String {
        if self.chance(50) { self.edge(edges) } else { self.operand().to_string() }
    }

    pub fn edge_of(&mut self, ty: Type) -> String {
        let largest = u64::MAX >> (64 - ty.bits + u32::from(ty.kind == Kind::Signed));
        let suffix = match (ty.bits > 32, ty.wraps()) {
            (true, true) => "ULL",
            (true, false) => "LL",
            (false, true) => "u",
            (false, false) => "",
        };
        let numbers = [0, 1, 2, 3, 1 << (ty.bits / 2), largest / 2 + 1, largest - 1, largest];
        let mut edges: Vec<_> = numbers.iter().map(|number| format!("{number}{suffix}")).collect();
        if ty.kind == Kind::Signed {
            edges.extend(["-1".into(), "-2".into(), format!("(-{largest}{suffix} - 1)")]);
        }
        self.edge(&Vec::from_iter(edges.iter().map(String::as_str)))
    }

    pub fn argument_of(&mut self, ty: Type) -> String {
        if self.chance(50) { self.edge_of(ty) } else { self.operand().to_string() }
    }
}
