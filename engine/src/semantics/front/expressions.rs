//! Expressions that have a value.

use super::tree::Node;
use super::{Entity, Lowering, Obstacle, children, unknown};
use crate::semantics::program::{Expression, Operation, Operator, Update};
use crate::semantics::types::{Length, Rank, Type, TypeId};

/// `(WATCH(number), expression)` notes the expression's value under that number, which must be a literal.
pub const WATCH: &str = "__sherlock_note_next";

#[rustfmt::skip]
const CONVERSIONS: &[&str] = &[
    "NoOp", "BitCast", "ToVoid", "NullToPointer", "IntegralCast", "IntegralToBoolean", "IntegralToFloating",
    "IntegralToPointer", "FloatingCast", "FloatingToBoolean", "FloatingToIntegral", "PointerToBoolean",
    "PointerToIntegral",
];

impl<'a> Lowering<'a> {
    pub(super) fn expression(&mut self, node: &'a Node<'a>) -> Expression {
        let (ty, inner) = (self.type_of(node).ty, node.unwrapped());
        let operation = match self.types()[ty] {
            Type::Unsupported { .. } if !node.ty.qual_type.is_empty() => Err(self.types().obstacle(ty)),
            _ => self.operation(inner, ty),
        };
        Expression { operation: operation.unwrap_or_else(Operation::Unsupported), ty, line: inner.line }
    }

    fn operand(&mut self, node: &'a Node<'a>) -> Result<Box<Expression>, Obstacle> {
        let [operand] = children(node)?;
        Ok(self.expression(operand).into())
    }

    pub(super) fn operands<const N: usize>(&mut self, node: &'a Node<'a>) -> Result<Box<[Expression; N]>, Obstacle> {
        Ok(children(node)?.each_ref().map(|operand| self.expression(operand)).into())
    }

    fn operation(&mut self, node: &'a Node<'a>, ty: TypeId) -> Result<Operation, Obstacle> {
        Ok(match node.kind {
            "IntegerLiteral" | "CharacterLiteral" | "TypeTraitExpr" => {
                // Clang writes a negative character as an unsigned number.
                let (value, integer) = node.integer().zip(self.types().integer(ty)).ok_or_else(|| unknown(node))?;
                Operation::Integer(integer.wrapped(value))
            }
            "FloatingLiteral" => {
                let digits = node.value.as_str().unwrap_or_default();
                let is_float = self.types()[ty] == Type::Float;
                let value = if is_float { digits.parse::<f32>().map(f64::from) } else { digits.parse() };
                Operation::Float(value.map_err(|_| unknown(node))?)
            }
            "DeclRefExpr" => match node.referenced_decl.as_ref().and_then(|it| self.entities.get(it.id)) {
                Some(Entity::Constant(value)) => Operation::Integer(*value),
                _ => return Err("a constant of an enum that is declared within an expression".into()),
            },
            "ImplicitCastExpr" | "CStyleCastExpr" => self.cast(node)?,
            "UnaryOperator" => self.unary(node, ty)?,
            "BinaryOperator" => self.binary(node)?,
            "CompoundAssignOperator" => {
                let [target, operand] = children(node)?;
                let operator = node.opcode.trim_end_matches('=').parse().map_err(|_| unknown(node))?;
                let computed_in =
                    self.names.resolve(node.compute_result_type.as_ref().ok_or_else(|| unknown(node))?).ty;
                let (target, operand) = (self.place(target), self.expression(operand));
                Operation::Update(Update { operator, target, operand, computed_in, yields_old_value: false }.into())
            }
            "ConditionalOperator" => Operation::Conditional(self.operands(node)?),
            "BinaryConditionalOperator" => {
                let [first, _, _, second] = children(node)?;
                Operation::OrElse([self.expression(first), self.expression(second)].into())
            }
            "CallExpr" => {
                // The second operand of `va_start` only names a parameter.
                let count = if callee_name(node) == Some("__builtin_va_start") { 2 } else { node.inner.len() };
                Operation::Call(node.inner.iter().take(count).map(|operand| self.expression(operand)).collect())
            }
            "MemberExpr" => Operation::Load(self.place(node).into()),
            "StmtExpr" => Operation::Statements(self.compound(&children::<1>(node)?[0])),
            "VAArgExpr" => Operation::NextArgument(self.operand(node)?),
            "UnaryExprOrTypeTraitExpr" => self.measure(node)?,
            _ => return Err(unknown(node)),
        })
    }

    fn cast(&mut self, node: &'a Node<'a>) -> Result<Operation, Obstacle> {
        let [operand] = children(node)?;
        Ok(match node.cast_kind {
            "LValueToRValue" => Operation::Load(self.place(operand).into()),
            "ArrayToPointerDecay" => Operation::Decay(self.place(operand).into()),
            "FunctionToPointerDecay" | "BuiltinFnToFnPtr" => self.address_of_function(operand)?,
            kind if CONVERSIONS.contains(&kind) => Operation::Convert(self.operand(node)?),
            _ => return Err(unknown(node)),
        })
    }

    fn address_of_function(&mut self, function: &'a Node<'a>) -> Result<Operation, Obstacle> {
        let function = function.unwrapped();
        match &function.referenced_decl {
            Some(declaration) => {
                self.used_names.insert(&declaration.name);
                Ok(Operation::Function(self.function_named(&declaration.name)))
            }
            None if function.opcode == "*" => Ok(self.operand(function)?.operation),
            None => Err(unknown(function)),
        }
    }

    fn unary(&mut self, node: &'a Node<'a>, ty: TypeId) -> Result<Operation, Obstacle> {
        let [operand] = children(node)?;
        Ok(match node.opcode {
            "+" => self.operand(node)?.operation,
            "-" => Operation::Negate(self.operand(node)?),
            "~" => Operation::Complement(self.operand(node)?),
            "!" => Operation::Not(self.operand(node)?),
            "&" if self.types().pointee(ty).is_some_and(|pointee| self.types().signature(pointee).is_some()) => {
                self.address_of_function(operand)?
            }
            // `&*p` is `p`, whatever that points to.
            "&" if operand.unwrapped().opcode == "*" => self.operand(operand.unwrapped())?.operation,
            "&" => Operation::AddressOf(self.place(operand).into()),
            "++" | "--" => {
                let operator = if node.opcode == "++" { Operator::Add } else { Operator::Subtract };
                let is_promoted = self.types().integer(ty).is_some_and(|integer| integer.rank < Rank::Int);
                let computed_in = if is_promoted { TypeId::INT } else { ty };
                let operand = match self.types()[ty] {
                    Type::Float | Type::Double => Expression { operation: Operation::Float(1.0), ty, line: node.line },
                    _ => Expression { operation: Operation::Integer(1), ty: TypeId::INT, line: node.line },
                };
                let (target, yields_old_value) = (self.place(&node.inner[0]), node.is_postfix);
                Operation::Update(Update { operator, target, operand, computed_in, yields_old_value }.into())
            }
            _ => return Err(unknown(node)),
        })
    }

    fn binary(&mut self, node: &'a Node<'a>) -> Result<Operation, Obstacle> {
        let [left, right] = children(node)?;
        Ok(match node.opcode {
            "=" => Operation::Assign(self.place(left).into(), self.expression(right).into()),
            "&&" => Operation::And(self.operands(node)?),
            "||" => Operation::Or(self.operands(node)?),
            "," if callee_name(left) == Some(WATCH) => {
                let number = left.inner.get(1).and_then(Node::integer).ok_or_else(|| unknown(left))?;
                Operation::Watch(number as usize, self.expression(right).into())
            }
            "," => Operation::Comma(self.operands(node)?),
            operator => Operation::Binary(operator.parse().map_err(|_| unknown(node))?, self.operands(node)?),
        })
    }

    /// `sizeof` and `_Alignof`.
    fn measure(&mut self, node: &'a Node<'a>) -> Result<Operation, Obstacle> {
        let ty = match &node.arg_type {
            Some(name) => self.names.resolve(name).ty,
            None if node.name == "sizeof" => self.type_of(&children::<1>(node)?[0]).ty,
            None => return Err("the alignment of an expression".into()),
        };
        let measure = match (&*node.name, &self.types()[ty]) {
            ("sizeof", Type::Array(_, Length::Variable)) if node.arg_type.is_none() => {
                return Ok(Operation::SizeOfArray(self.place(&node.inner[0]).into()));
            }
            ("sizeof", _) => self.types().size(ty),
            ("alignof" | "_Alignof" | "__alignof", _) => self.types().alignment(ty),
            _ => None,
        };
        let measure = measure.ok_or_else(|| self.types().obstacle(ty))?;
        let is_record = self.types().layout(ty).is_some();
        Ok(if is_record { Operation::Measure(measure) } else { Operation::Integer(measure.into()) })
    }
}

fn callee_name<'a>(call: &'a Node<'a>) -> Option<&'a str> {
    let callee = call.inner.first().filter(|_| call.kind == "CallExpr")?;
    Some(&callee.inner.first()?.referenced_decl.as_ref()?.name)
}
