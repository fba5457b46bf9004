//! The size of an array type whose length is variable: in `sizeof`, and as a typedef fixes it.

use super::tree::Node;
use super::{Entity, Lowering, Obstacle};
use crate::semantics::program::{
    Action, Content, Expression, Initializer, Location, Operation, Origin, Part, Place, Variable,
};
use crate::semantics::types::{Length, Type, TypeId};

impl<'a> Lowering<'a> {
    /// Whether it is an array of variable length, or is made from one.
    pub(super) fn is_variable(&self, ty: TypeId) -> bool {
        match self.types()[ty] {
            Type::Array(_, Length::Variable) => true,
            Type::Array(inner, _) | Type::Pointer(inner) => self.is_variable(inner),
            Type::Function(ref signature) => self.is_variable(signature.result),
            _ => false,
        }
    }

    /// A variable's declaration computes them, perhaps with effects, but the tree has only the outermost length.
    pub(super) fn refuse_inner_lengths(&self, ty: TypeId) -> Result<(), Obstacle> {
        match self.types()[ty] {
            Type::Array(inner, _) | Type::Pointer(inner) if self.is_variable(inner) => {
                Err("a pointer to arrays of variable length, or an array of them".into())
            }
            _ => Ok(()),
        }
    }

    /// The tree has the length of each level, down to the first whose size is constant.
    pub(super) fn size_of_type(&mut self, ty: TypeId, lengths: Vec<&'a Node<'a>>) -> Result<Operation, Obstacle> {
        let obstacle = || "this type whose size is variable".to_owned();
        let element = lengths.iter().try_fold(ty, |ty, _| match self.types()[ty] {
            Type::Array(element, _) if self.is_variable(ty) => Some(element),
            _ => None,
        });
        let size =
            element.filter(|it| !self.is_variable(*it)).and_then(|it| self.types().size(it)).ok_or_else(obstacle)?;
        Ok(Operation::SizeOfType(lengths.into_iter().map(|length| self.expression(length)).collect(), size))
    }

    /// The size is computed when the run comes to the typedef, and is kept in a local without a name.
    pub(super) fn variable_typedef(&mut self, node: &'a Node<'a>, array: TypeId) -> Result<Action, Obstacle> {
        let levels = std::iter::successors(node.contents().next(), |level| level.inner.first());
        let lengths =
            levels.take_while(|level| level.kind == "VariableArrayType").filter_map(|level| level.inner.get(1));
        let operation = self.size_of_type(array, lengths.collect())?;
        let (ty, line) = (TypeId::INT, node.line);
        let local = self.add_local(Variable {
            ty,
            qualifiers: Default::default(),
            alignment: None,
            origin: Origin::Declaration,
        });
        self.entities.insert(node.id, Entity::Local(local));
        let size = Part { offset: 0, content: Content::Value(Expression { operation, ty, line }, None) };
        Ok(Action::Declare { local, initializer: Some(Initializer(vec![size])), length: None, cleanup: None, line })
    }

    /// `None` unless the operand of this `sizeof` is the name of such a typedef.
    pub(super) fn size_of_typedef(&self, node: &Node) -> Option<Operation> {
        let &Entity::Local(local) = self.entities.get(node.arg_type.as_ref()?.type_alias_decl_id)? else { return None };
        let (ty, line) = (TypeId::INT, node.line);
        let operation = Operation::Load(Place { location: Location::Local(local), ty: ty.unqualified(), line }.into());
        Some(Operation::Convert(Expression { operation, ty, line }.into()))
    }
}
