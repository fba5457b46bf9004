//! Steps that C defines, and that analyzers check all the same.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Hazard {
    /// An operation or a conversion gives an infinity from finite operands. A division by zero is none.
    FloatOverflow,
    /// A conversion between integer types, other than to `_Bool`, changes the value. So may a store to a bit-field.
    LossyConversion,
    /// The same in the label of a `case` or the initializer of a static object. Neither is a step of the run.
    LossyConstant,
    /// An infinity or a NaN arises or is read, as it does when a floating value is divided by zero.
    NonFinite,
}
