//! Mutations of whole statements, and new statements.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::expressions::ARITHMETIC;
use super::operands::{Gap, Mutator};
use crate::c::edit::Edit;
use crate::c::grammar::Construct;
use crate::c::scope::Shape;
use crate::c::syntax::Node;

impl<'t> Mutator<'t, '_> {
    /// One that stands in a block and declares nothing, with the gap before it.
    fn statement(&mut self) -> Option<(Node<'t>, Gap)> {
        let spots = self.walk.spots.iter().filter(|spot| spot.braces.is_none());
        let statements =
            spots.filter_map(|spot| Some((spot.next?, Gap { offset: spot.point.offset, scope: spot.scope })));
        let statements: Vec<_> = statements.filter(|(node, _)| node.kind().is_statement()).collect();
        statements.choose(self.rng).copied()
    }

    /// It also takes a declaration that nothing needs, so that programs do not only grow.
    pub fn delete_statement(&mut self) -> Option<Vec<Edit>> {
        let is_unused = |this: &Self, node: Node| {
            let name = node.declared_name().filter(|_| node.is(Construct::Declaration));
            name.is_some_and(|name| bstr::ByteSlice::find_iter(this.text, name.text()).count() == 1)
        };
        let unused = self.any_node(is_unused).filter(|_| self.chance(50));
        let node = unused.or_else(|| Some(self.statement()?.0))?;
        Some(vec![Edit::delete(node.start()..crate::c::lexer::skip_blanks(self.text, node.end()))])
    }

    pub fn repeat_statement(&mut self) -> Option<Vec<Edit>> {
        let (node, own_gap) = self.statement()?;
        let rest_of_the_block = node.end()..node.parent()?.end();
        let gap = self.gap().filter(|gap| rest_of_the_block.contains(&gap.offset)).unwrap_or(own_gap);
        Some(vec![self.insertion(gap, &[node.text().to_owned()])])
    }

    pub fn wrap_statement(&mut self) -> Option<Vec<Edit>> {
        let (node, Gap { scope, .. }) = self.statement()?;
        let (counter, number) = (self.fresh_name("turn"), self.number(scope));
        let (before, after) = match self.rng.random_range(0..9) {
            0..=2 => (format!("if ({}) {{ ", self.condition(scope)), " }".into()),
            3 => (
                format!("for (int {counter} = 0; {counter} < {}; {counter}++) {{ ", self.rng.random_range(1..4)),
                " }".into(),
            ),
            4 => (format!("for (int {counter} = (long){number} & 3; {counter} > 0; {counter}--) {{ "), " }".into()),
            5 => (format!("switch ((long){number}) {{ case 0: case 2 ... 5: "), " break; case 9: break; }".into()),
            6 => {
                (format!("while ({}) {{ ", self.condition(scope)), self.pick(&[" break; }", " break; }", " }"]).into())
            }
            7 => (
                format!(
                    "{{ void *{counter} = {} ? &&{counter}_in : &&{counter}_out; goto *{counter}; {counter}_in: ",
                    self.condition(scope)
                ),
                format!(" {counter}_out:; }}"),
            ),
            _ => (
                format!("{{ int {counter} = 0; {counter}_again: "),
                format!(" if ({counter}++ < 1) goto {counter}_again; }}"),
            ),
        };
        Some(vec![Edit::insert(node.start(), before), Edit::insert(node.end(), after)])
    }

    pub fn add_assignment(&mut self) -> Option<Vec<Edit>> {
        let gap = self.gap()?;
        let scope = gap.scope;
        let (target, shape) = self.object_like(scope, |shape| !matches!(shape, Shape::Array(..) | Shape::Foreign))?;
        let statement = match shape {
            Shape::Pointer(_) if self.chance(25) => format!("{target} += (long){};", self.number(scope)),
            Shape::Pointer(_) => format!("{target} = (void *){};", self.pointer(scope)),
            Shape::Record(id) => {
                let other = self.object_like(scope, |shape| matches!(shape, Shape::Record(other) if *other == id));
                let other = other.map(|(other, _)| other).filter(|other| *other != target);
                format!("{target} = {};", other.unwrap_or(format!("(__typeof__({target})){{0}}")))
            }
            _ if self.chance(10) => format!(r#"__asm__("" : "=r"({target}) : "r"((long){}));"#, self.number(scope)),
            _ if self.chance(15) => format!("{target}{};", self.pick(&["++", "--"])),
            _ if self.chance(20) => format!("{target} = {};", self.condition(scope)),
            _ => format!("{target} = {} {} {};", self.number(scope), self.pick(ARITHMETIC), self.number(scope)),
        };
        Some(vec![self.insertion(gap, &[statement])])
    }

    /// It reads or writes memory without regard to its type or its bounds, so that an analyzer's checks get work.
    pub fn add_access(&mut self) -> Option<Vec<Edit>> {
        let gap = self.gap()?;
        let (scope, type_name) = (gap.scope, self.pick(&["char", "unsigned char", "char", "short", "int", "long"]));
        let index = if self.chance(50) {
            self.pick(&["0", "0", "1", "-1"]).to_owned()
        } else {
            format!("(long){}", self.number(scope))
        };
        let element = format!("(({type_name} *){})[{index}]", self.pointer(scope));
        let statement = match self.chance(50) {
            true => format!("{element} = {};", self.number(scope)),
            false => format!("{type_name} {} = {element};", self.fresh_name("loaded")),
        };
        Some(vec![self.insertion(gap, &[statement])])
    }
}
