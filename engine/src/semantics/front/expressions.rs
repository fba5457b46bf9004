//! Expressions that have a value.

use super::tree::Node;
use super::{Entity, Lowering, Obstacle, children, unknown};
use crate::c::DataModel;
use crate::semantics::program::{Expression, Operation, Operator, Update};
use crate::semantics::types::{Integer, Length, Rank, Type, TypeId};

/// `(WATCH(number), expression)` notes the expression's value under that number, which must be a literal.
pub const WATCH: &str = "__sherlock_note_next";

#[rustfmt::skip]
const CONVERSIONS: &[&str] = &[
    "NoOp", "BitCast", "ToVoid", "NullToPointer", "IntegralCast", "IntegralToBoolean", "IntegralToFloating",
    "IntegralToPointer", "FloatingCast", "FloatingToBoolean", "FloatingToIntegral", "PointerToBoolean",
    "PointerToIntegral", "FloatingRealToComplex", "FloatingComplexToReal", "FloatingComplexToBoolean",
    "FloatingComplexCast",
];

impl<'a> Lowering<'a> {
    pub(super) fn expression(&mut self, node: &'a Node<'a>) -> Expression {
        let (ty, inner) = (self.type_of(node).ty, node.unwrapped());
        let operation = match self.types()[ty] {
            Type::Unsupported(_) if !node.ty.qual_type.is_empty() => Err(self.types().obstacle(ty)),
            _ => self.operation(inner, ty),
        };
        let mut expression =
            Expression { operation: operation.unwrap_or_else(Operation::Unsupported), ty, line: inner.line };
        self.confine_to_wide_bit_fields(inner, &mut expression);
        expression
    }

    /// C leaves a real operand of complex arithmetic real, though Clang may convert it.
    fn arithmetic_operand(&mut self, node: &'a Node<'a>) -> Expression {
        match &node.inner[..] {
            [real] if node.kind == "ImplicitCastExpr" && node.cast_kind == "FloatingRealToComplex" => {
                self.expression(real)
            }
            _ => self.expression(node),
        }
    }

    /// The address of a `va_list`. Where that is an array, it has decayed already.
    fn list_operand(&mut self, node: &'a Node<'a>) -> Expression {
        if self.types().model == DataModel::Lp64 {
            return self.expression(node);
        }
        let place = self.place(node);
        let ty = self.names.types.id_of(Type::Pointer(place.ty.ty));
        Expression { operation: Operation::AddressOf(place.into()), ty, line: node.line }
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
                let value = value.map_err(|_| unknown(node))?;
                let is_known_exact = node.is_spelled_in_own_file && self.long_doubles.contains(&value.to_bits());
                if self.types()[ty] == Type::LongDouble && !is_known_exact {
                    return Err("a long double that no double holds exactly".into());
                }
                Operation::Float(value)
            }
            "ImaginaryLiteral" => {
                let imaginary = *self.operand(node)?;
                Operation::Complex([Expression { operation: Operation::Float(0.0), ..imaginary }, imaginary].into())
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
                let (target, operand) = (self.place(target), self.arithmetic_operand(operand));
                Operation::Update(
                    Update { operator, target, operand, computed_in, yields_old_value: false, narrow: None }.into(),
                )
            }
            "ConditionalOperator" => Operation::Conditional(self.operands(node)?),
            "BinaryConditionalOperator" => {
                let [first, _, _, second] = children(node)?;
                Operation::OrElse([self.expression(first), self.expression(second)].into())
            }
            "CallExpr" => self.call(node),
            "MemberExpr" => Operation::Load(self.place(node).into()),
            "StmtExpr" => Operation::Statements(self.compound(&children::<1>(node)?[0])),
            "VAArgExpr" => Operation::NextArgument(self.list_operand(&children::<1>(node)?[0]).into()),
            "UnaryExprOrTypeTraitExpr" => self.measure(node)?,
            _ => return Err(unknown(node)),
        })
    }

    fn call(&mut self, node: &'a Node<'a>) -> Operation {
        Operation::Call(match (callee_name(node), &node.inner[..]) {
            (Some("__builtin_complex"), [_, real, imaginary]) => {
                return Operation::Complex([self.expression(real), self.expression(imaginary)].into());
            }
            // The second operand of `va_start` only names a parameter.
            (Some("__builtin_va_start" | "__builtin_va_end"), [callee, list, ..]) => {
                vec![self.expression(callee), self.list_operand(list)]
            }
            (Some("__builtin_va_copy"), [callee, list, source]) => {
                vec![self.expression(callee), self.list_operand(list), self.list_operand(source)]
            }
            (_, operands) => operands.iter().map(|operand| self.expression(operand)).collect(),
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
            "__real" | "__imag" => Operation::Load(self.place(node).into()),
            "++" | "--" => {
                let operator = if node.opcode == "++" { Operator::Add } else { Operator::Subtract };
                let bit_field = self.named_member(operand).and_then(|member| member.bit_field);
                let is_promoted = self.types().integer(ty).is_some_and(|integer| {
                    let width = bit_field.map_or(integer.width(), |field| field.width);
                    integer.rank < Rank::Int
                        || width < Integer::INT.width() + u32::from(integer.is_signed && bit_field.is_some())
                });
                let (computed_in, real) = (if is_promoted { TypeId::INT } else { ty }, self.types().real_type(ty));
                let operand = if self.types().is_real_floating(real) {
                    Expression { operation: Operation::Float(1.0), ty: real, line: node.line }
                } else {
                    Expression { operation: Operation::Integer(1), ty: TypeId::INT, line: node.line }
                };
                let (target, yields_old_value) = (self.place(&node.inner[0]), node.is_postfix);
                Operation::Update(
                    Update { operator, target, operand, computed_in, yields_old_value, narrow: None }.into(),
                )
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
            operator => {
                let operands = [self.arithmetic_operand(left), self.arithmetic_operand(right)];
                Operation::Binary(operator.parse().map_err(|_| unknown(node))?, operands.into())
            }
        })
    }

    /// `sizeof` and `_Alignof`.
    fn measure(&mut self, node: &'a Node<'a>) -> Result<Operation, Obstacle> {
        if let Some(size) = self.size_of_typedef(node).filter(|_| node.name == "sizeof") {
            return Ok(size);
        }
        let ty = match &node.arg_type {
            Some(name) => self.names.resolve(name).ty,
            None if node.name == "sizeof" => self.type_of(&children::<1>(node)?[0]).ty,
            None => return Err("the alignment of an expression".into()),
        };
        let measure = match (&*node.name, &self.types()[ty]) {
            ("sizeof", Type::Array(_, Length::Variable)) if node.arg_type.is_none() => {
                return Ok(Operation::SizeOfArray(self.place(&node.inner[0]).into()));
            }
            ("sizeof", _) if node.arg_type.is_some() && self.is_variable(ty) => {
                return self.size_of_type(ty, node.inner.iter().collect());
            }
            ("sizeof", _) => self.types().size(ty),
            ("alignof" | "_Alignof", _) => self.types().alignment(ty),
            ("__alignof", _) => self.types().preferred_alignment(ty),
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
