//! Statements at the edges of arithmetic.

use rand::Rng;

use super::planter::{Planter, name_of};
use crate::question::{Type, Value};

pub fn division(planter: &mut Planter) -> Option<String> {
    let (ty, dividend) = (planter.integer_type(), planter.one_of(&[0, 1, 100]));
    let (divisor_type, operator) = (planter.one_of(&[ty, Type::Int]), planter.one_of(&["/", "%"]));
    let divisor = planter.integer(divisor_type, 1 - planter.excess());
    if planter.rng.random_ratio(1, 6) {
        return Some(planter.applying(divisor_type, &divisor, operator, &divisor));
    }
    let dividend = planter.integer(ty, dividend);
    Some(planter.applying(ty, &dividend, operator, &divisor))
}

pub fn overflow(planter: &mut Planter) -> Option<String> {
    let (ty, excess, step) = (planter.one_of(&[Type::Int, Type::Long]), planter.excess(), planter.one_of(&[2, 3, 7]));
    let (least, greatest) = ty.limits();
    let (left, operator, right) = match planter.rng.random_range(0..12) {
        0 => (greatest - step + excess, "+", step),
        1 => (least + step - excess, "+", -step),
        2 => (least + step - excess, "-", step),
        3 => (excess - 1, "-", least),
        4 => (greatest / step + excess, "*", step),
        5 => (least / step - excess, "*", step),
        6 if planter.may_use("%") && planter.rng.random() => (least + 1 - excess, "%", -1),
        6 => (least + 1 - excess, planter.one_of(&["/", "*"]), -1),
        7 => ((greatest >> step) + excess, "<<", step),
        8 => {
            let operand = planter.integer(ty, least + 1 - excess);
            return Some(planter.using(ty, &format!("-{operand}")));
        }
        9 if planter.may_use("short") => {
            // Both are promoted to `int`, in which the product does not fit.
            let [left, right] = [46_340 + excess, 46_341].map(|number| planter.integer(Type::UnsignedShort, number));
            return Some(planter.using(Type::Int, &format!("{left} * {right}")));
        }
        _ => {
            let (number, operator) = planter.one_of(&[(greatest - 1 + excess, "++"), (least + 1 - excess, "--")]);
            let operand = planter.integer(ty, number);
            return Some(planter.one_of(&[format!("{operand}{operator};"), format!("{operator}{operand};")]));
        }
    };
    let (left, right) = (planter.integer(ty, left), planter.operand(Value::integer(ty, right)));
    Some(planter.applying(ty, &left, operator, &right))
}

pub fn shift(planter: &mut Planter) -> Option<String> {
    let (ty, excess) = (planter.integer_type(), planter.excess());
    let (width, operator) = (i128::from(ty.promoted().bits()), planter.one_of(&["<<", ">>"]));
    // Within the edge, nothing may be shifted out of a signed type.
    let shifted = if operator == ">>" { planter.one_of(&[0, 100]) } else { 0 };
    let (left, operator, count) = match planter.rng.random_range(0..5) {
        0 if ty.is_signed() => (-excess, "<<", Value::integer(Type::Int, planter.one_of(&[0, 1]))),
        1 => (shifted, operator, Value::integer(Type::Int, -excess)),
        2 if planter.may_use("long") && planter.may_use(operator) => {
            (shifted, operator, Value::integer(Type::Long, (excess << 32) + 1))
        }
        _ => (shifted, operator, Value::integer(planter.integer_type(), width - 1 + excess)),
    };
    let (left, count) = (planter.integer(ty, left), planter.holding(count));
    Some(planter.applying(ty, &left, operator, &count))
}

/// The next value of the floating type `ty`, upwards or downwards.
fn next(ty: Type, number: f64, is_upwards: bool) -> f64 {
    match (ty, is_upwards) {
        (Type::Float, true) => (number as f32).next_up().into(),
        (Type::Float, false) => (number as f32).next_down().into(),
        (_, true) => number.next_up(),
        (_, false) => number.next_down(),
    }
}

pub fn float_to_integer(planter: &mut Planter) -> Option<String> {
    let (from, to, is_upper) = (planter.float_type()?, planter.integer_type(), planter.rng.random());
    let (least, greatest) = to.limits();
    // A fraction is cut off, so the first value that does not fit is a whole one beyond the limit.
    let mut beyond = Value::integer(from, if is_upper { greatest + 1 } else { least - 1 }).as_float()?;
    if !is_upper && beyond as i128 >= least {
        beyond = next(from, beyond, false);
    }
    let number = if planter.is_beyond() { beyond } else { next(from, beyond, !is_upper) };
    let operand = planter.holding(Value::float(from, number));
    Some(converting(planter, &operand, to))
}

pub fn integer_conversion(planter: &mut Planter) -> Option<String> {
    let (to, excess, is_upper) = (planter.integer_type(), planter.excess(), planter.rng.random());
    let number = if is_upper { to.limits().1 + excess } else { to.limits().0 - excess };
    if to < Type::Int && planter.rng.random_ratio(1, 4) {
        let (step, operator) = if is_upper { (1, "++") } else { (-1, "--") };
        return Some(format!("{}{operator};", planter.integer(to, number - step)));
    }
    let holds_it = |ty: &Type| *ty != to && (ty.limits().0..=ty.limits().1).contains(&number);
    let from = std::iter::repeat_with(|| planter.integer_type()).take(8).find(holds_it)?;
    let operand = planter.integer(from, number);
    Some(converting(planter, &operand, to))
}

/// By a cast, an assignment or an initializer.
fn converting(planter: &mut Planter, operand: &str, to: Type) -> String {
    let expression = if planter.rng.random() { format!("({}){operand}", name_of(to)) } else { operand.to_owned() };
    if planter.rng.random() {
        let target = planter.holding(Value::integer(to, 0));
        return format!("{target} = {expression};");
    }
    format!("{} edge = {expression};", name_of(to))
}

pub fn float_overflow(planter: &mut Planter) -> Option<String> {
    let (ty, is_beyond, sign) = (planter.float_type()?, planter.is_beyond(), planter.one_of(&[1.0, -1.0]));
    let greatest = if ty == Type::Float { f32::MAX.into() } else { f64::MAX };
    let (operator, within, beyond) = match planter.rng.random_range(0..5) {
        0 | 1 if ty == Type::Float && planter.may_use("double") => {
            let wide = planter.holding(Value::float(Type::Double, sign * greatest * if is_beyond { 2.0 } else { 1.0 }));
            return Some(converting(planter, &wide, ty));
        }
        0 => ("+", sign, sign * greatest),
        1 | 2 => ("-", -sign, -sign * greatest),
        3 => ("*", 1.0, next(ty, 1.0, true)),
        _ => ("/", 1.0, 0.5),
    };
    let left = planter.holding(Value::float(ty, sign * greatest));
    let right = planter.operand(Value::float(ty, if is_beyond { beyond } else { within }));
    Some(planter.applying(ty, &left, operator, &right))
}
